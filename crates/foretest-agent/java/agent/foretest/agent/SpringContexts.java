package foretest.agent;

import java.util.ArrayList;
import java.util.List;

/**
 * The contexts that Spring keeps for later tests. Loading one is a region, and its beans are
 * shared.
 */
final class SpringContexts {
  /** For each context that the test thread is looking for, where to return to. A parent is last. */
  private static final List<Context> OUTER = new ArrayList<>();

  /** Those that were found last: one, and its parents. */
  private static final List<Observation> IN_USE = new ArrayList<>();

  private SpringContexts() {}

  static void finding(int configuration) {
    Observation context =
        Observations.of(Observation.Kind.SPRING_CONTEXT, Integer.toString(configuration));
    Recorder.note(context);
    ThreadState state = ThreadState.current();
    synchronized (SharedState.LOCK) {
      if (OUTER.isEmpty()) {
        IN_USE.clear();
      }
      IN_USE.add(context);
      OUTER.add(state.context);
    }
    state.context = state.context.enter(context);
  }

  static void found() {
    synchronized (SharedState.LOCK) {
      if (!OUTER.isEmpty()) {
        Recorder.leave(OUTER.remove(OUTER.size() - 1));
      }
    }
  }

  /** A context that fails to load is never found. */
  static void drain() {
    if (!OUTER.isEmpty()
        && ThreadState.current().context.isInside(Observation.Kind.SPRING_CONTEXT)) {
      Recorder.leave(OUTER.get(0));
    }
    OUTER.clear();
  }

  /** A bean is asked for, by the context or by a test. */
  static void using(Object bean) {
    SharedState.useKept(bean, StateName.of(nameOf(bean), "bean"));
  }

  /** A lazy bean is made by the first test to need it, for all who get the context later. */
  static void keepingSingleton() {
    Context current = ThreadState.current().context;
    if (!current.isInside(Observation.Kind.SPRING_CONTEXT)) {
      synchronized (SharedState.LOCK) {
        for (Observation context : IN_USE) {
          Wire.implies(context, Author.of(current.writer));
        }
      }
    }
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
