package foretest.agent;

import java.util.Collections;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The system properties that Spring Boot and its servers set for themselves, such as {@code PID}.
 * Each start sets those that it needs, so they do not make one context depend on an earlier one.
 */
final class StartProperties {
  private static final String[] SETTERS = {
    "com.zaxxer.hikari.HikariConfig.",
    "org.apache.catalina.",
    "org.springframework.boot.SpringApplication.configure",
    "org.springframework.boot.logging."
  };

  private static final Set<String> KEYS =
      Collections.newSetFromMap(new ConcurrentHashMap<String, Boolean>());

  /** Where the JDK keeps the properties, from Java 9 on. */
  private static volatile Object table;

  private StartProperties() {}

  /** Once other code sets one of them, it is a property like any other. */
  static void setting(String key) {
    if (SpringContexts.starting() != null && new Callers().isBeneath(SETTERS)) {
      Properties properties = System.getProperties();
      table = LibraryFields.get(properties, "map");
      KEYS.add(key);
    } else {
      KEYS.remove(key);
    }
  }

  static boolean has(Object key) {
    return key instanceof String && KEYS.contains(key);
  }

  static boolean areIn(Object map) {
    return map == table;
  }
}
