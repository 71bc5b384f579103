package foretest.agent;

import java.util.ArrayList;
import java.util.List;

/**
 * The contexts that Spring keeps for later tests. Loading one is a region, and its beans are
 * shared.
 */
final class SpringContexts {
  /** The contexts that the test thread is looking for. A parent is last. */
  private static final List<ContextStart> STARTS = new ArrayList<>();

  /** Those that were found last: one, and its parents. */
  private static final List<Observation> IN_USE = new ArrayList<>();

  private SpringContexts() {}

  static void finding(Object configuration) {
    Observation context =
        Observations.of(
            Observation.Kind.SPRING_CONTEXT, Integer.toString(configuration.hashCode()));
    Recorder.note(context);
    ThreadState state = ThreadState.current();
    synchronized (SharedState.LOCK) {
      if (STARTS.isEmpty()) {
        IN_USE.clear();
      }
      IN_USE.add(context);
      STARTS.add(new ContextStart(context, configuration, state.context));
    }
    state.context = state.context.enter(context);
  }

  static void found() {
    synchronized (SharedState.LOCK) {
      if (!STARTS.isEmpty()) {
        ContextStart start = STARTS.remove(STARTS.size() - 1);
        start.end(latest());
        start.noteResult();

        Recorder.leave(start.outer);
      }
    }
  }

  /** A context that fails to load is never found. */
  static void drain() {
    if (!STARTS.isEmpty()
        && ThreadState.current().context.isInside(Observation.Kind.SPRING_CONTEXT)) {
      Recorder.leave(STARTS.get(0).outer);
    }
    STARTS.clear();
  }

  /** The context that this thread is starting, or null. */
  static Observation starting() {
    Observation writer = ThreadState.current().context.writer;
    return writer != null && writer.kind == Observation.Kind.SPRING_CONTEXT ? writer : null;
  }

  /** This thread reads what this author left in a field, a map or a setting of the JVM. */
  static void readingFrom(Observation author) {
    if (Author.isOfTests(author) && starting() != null) {
      synchronized (SharedState.LOCK) {
        if (latest() != null) {
          latest().hasMetChange = true;
        }
      }
    }
  }

  /** A bean is asked for, by the context or by a test. */
  static void using(Object bean) {
    SharedState.useKept(bean, StateName.of(nameOf(bean), "bean"));
  }

  /** A lazy bean is made by the first test to need it, for all who get the context later. */
  static void keepingSingleton(String name, Object bean) {
    synchronized (SharedState.LOCK) {
      if (latest() != null && bean != null) {
        latest().addBean(name, bean);
      }
    }
    if (bean != null) {
      // Else the first test to ask for a bean that was registered ready-made would be its maker.
      using(bean);
    }
    Context current = ThreadState.current().context;
    if (!current.isInside(Observation.Kind.SPRING_CONTEXT)) {
      synchronized (SharedState.LOCK) {
        for (Observation context : IN_USE) {
          Wire.implies(context, Author.of(current.writer));
        }
      }
    }
  }

  static void advising(Class<?> target, List<?> advisors) {
    synchronized (SharedState.LOCK) {
      if (latest() != null) {
        latest().addAdvisors(target, advisors);
      }
    }
  }

  private static ContextStart latest() {
    return STARTS.isEmpty() ? null : STARTS.get(STARTS.size() - 1);
  }

  /** The names of proxies and lambdas differ from run to run. */
  private static String nameOf(Object bean) {
    String name = bean.getClass().getName();
    int generated = name.indexOf('$');
    return name.contains("$Proxy")
        ? "java/lang/reflect/Proxy"
        : name.substring(0, generated < 1 ? name.length() : generated).replace('.', '/');
  }
}
