package foretest.agent;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The system properties that the project's code set and did not put back. Whoever reads one depends
 * on the whole scope that left it so. What a library sets for itself is left out.
 */
final class SystemProperties {
  /** Stands for no value, which a concurrent map cannot hold. */
  private static final Object ABSENT = new Object();

  /** What each property held before the project first changed it. */
  private static final Map<String, Object> ORIGINAL = new ConcurrentHashMap<>();

  /** What each that was set since the last drain held before. */
  private static final Map<String, Object> CHANGING = new ConcurrentHashMap<>();

  private static final Set<String> POLLUTED = ConcurrentHashMap.newKeySet();

  private SystemProperties() {}

  static void setting(String key) {
    if (!CHANGING.containsKey(key) && new Callers().isProject()) {
      Object before = valueOf(key);
      ORIGINAL.putIfAbsent(key, before);
      CHANGING.putIfAbsent(key, before);
    }
  }

  static void reading(String key) {
    if (POLLUTED.contains(key) && !CHANGING.containsKey(key)) {
      Recorder.note(observationOf(key));
    }
  }

  /** The JDK takes the whole table to look at one of its own keys, so its calls do not count. */
  static void readingAll() {
    if (!POLLUTED.isEmpty() && new Callers().hasCalled("java.lang.System")) {
      for (String key : POLLUTED) {
        reading(key);
      }
    }
  }

  static void drain() {
    for (String key : CHANGING.keySet()) {
      Object before = CHANGING.remove(key);
      Object now = valueOf(key);
      if (now.equals(ORIGINAL.get(key))) {
        POLLUTED.remove(key);
      } else if (!now.equals(before)) {
        POLLUTED.add(key);
        Wire.wrote(observationOf(key), true, null);
      }
    }
  }

  private static Object valueOf(String key) {
    try {
      String value = System.getProperty(key);
      return value == null ? ABSENT : value;
    } catch (SecurityException hidden) {
      return new Object();
    }
  }

  private static Observation observationOf(String key) {
    return Observations.of(Observation.Kind.STATIC_FIELD, "java/lang/System", key);
  }
}
