package foretest.agent;

import java.util.List;

/** One start of a Spring context: how long it takes, and a digest of what comes out. */
final class ContextStart {
  private static final String[] SETTINGS = {
    "locations", "classes", "activeProfiles", "propertySourceProperties"
  };

  /** Where the test thread returns to. */
  final Context outer;

  private final Observation context;
  private final Object configuration;
  private long began = System.nanoTime();

  /** A sum, so that the order of the beans does not matter. */
  private long digest;

  private boolean hasBeans;

  /** Whether it read something that a test had changed. */
  boolean hasMetChange;

  ContextStart(Observation context, Object configuration, Context outer) {
    this.context = context;
    this.configuration = configuration;
    this.outer = outer;
  }

  void addBean(String name, Object bean) {
    hasBeans = true;
    // The name of a nested definition holds its address.
    digest += hash(name.contains("#") ? "" : name, lastingName(bean.getClass()));
  }

  void addAdvisors(Class<?> target, List<?> advisors) {
    for (Object advisor : advisors) {
      digest += hash(lastingName(target), lastingName(advisor.getClass()));
    }
  }

  /** Notes the start, unless the context came from Spring's cache. A parent is not the child's. */
  void end(ContextStart child) {
    long nanos = System.nanoTime() - began;
    if (child != null) {
      child.began += nanos;
    }
    if (!hasBeans) {
      return;
    }
    long settings = digestOfSettings();
    digest += settings;
    Databases.started(context, settings);
    Object testClass = LibraryFields.get(configuration, "testClass");
    String detail =
        nanos / 1_000_000
            + " "
            + (testClass instanceof Class ? ((Class<?>) testClass).getName() : "");
    Recorder.note(
        Observations.of(Observation.Kind.CONTEXT_START, Long.toHexString(digest), detail));
  }

  /**
   * A context that is made from changed state is shared state itself: the test that starts it
   * writes it, and all who get it later read it. Contexts with the same settings share the name.
   */
  void noteResult() {
    StateName result = StateName.of("Spring's contexts", Long.toHexString(digestOfSettings()));
    if (hasBeans && hasMetChange) {
      result.note(StateName.ADDED_TO | StateName.EXACTLY);
    } else if (!result.isUsed(StateName.ADDED_TO)) {
      result.note(StateName.READ);
    }
  }

  private long digestOfSettings() {
    long sum = 0;
    for (String setting : SETTINGS) {
      Object values = LibraryFields.get(configuration, setting);
      for (Object value : values instanceof Object[] ? (Object[]) values : new Object[0]) {
        sum +=
            hash(setting, value instanceof Class ? ((Class<?>) value).getName() : (String) value);
      }
    }
    return sum;
  }

  private static long hash(String first, String second) {
    long hash = (first + ' ' + second).hashCode() * 0x9E3779B97F4A7C15L;
    return hash ^ hash >>> 29;
  }

  /** Says that a class is a proxy, without the number that differs from run to run. */
  private static String lastingName(Class<?> type) {
    String name = type.getName();
    if (name.contains("$Proxy")) {
      return "a proxy";
    }
    int generated = name.contains("$$") ? name.indexOf("$$") : name.indexOf("$Mock");
    return generated < 0 ? name : name.substring(0, generated + 2);
  }
}
