package foretest.agent;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/**
 * The reviewed table of state that need not be compared between tests. It can only narrow: whatever
 * is missing from it is compared, which costs time and never a failure. Names are internal ones.
 */
public final class Exemptions {
  /** Their objects never change, but for what they work out from themselves and keep. */
  private static final String[] VALUES = {
    "java/math/",
    "java/time/",
    "java/util/regex/Pattern",
    "java/util/Locale",
    "java/util/UUID",
    "java/util/Currency",
    "java/net/URI",
    "java/net/URL",
    "java/net/Inet",
    "java/io/File.",
    "java/nio/charset/",
    "sun/nio/cs/",
    "sun/nio/fs/",
    "java/lang/Module",
    "java/lang/Package",
    "java/lang/invoke/",
    "java/lang/reflect/AccessibleObject",
    "sun/reflect/",
    "java/security/ProtectionDomain"
  };

  /** The fields that these classes declare are bookkeeping, or are watched in another way. */
  private static final String[] OBJECTS = {
    "foretest/",
    "java/lang/Enum.",
    "java/lang/Throwable.",
    "java/lang/Thread.",
    "java/lang/ThreadGroup.",
    "java/lang/ref/ReferenceQueue",
    "java/lang/ref/Cleaner",
    "jdk/internal/ref/",
    "java/security/SecureRandom.",
    "java/util/ResourceBundle.",
    "sun/util/locale/",
    "sun/util/calendar/",
    "java/util/concurrent/locks/",
    "java/util/concurrent/ForkJoinPool",
    // Of a pool, only whether it was shut down is compared.
    "java/util/concurrent/ThreadPoolExecutor",
    "java/util/concurrent/ScheduledThreadPoolExecutor",
    // Test frameworks. Hooks see their instances, their stores and the use of their mocks.
    "org/junit/",
    "junit/",
    "org/opentest4j/",
    "org/testng/",
    "org/spockframework/",
    "org/apache/maven/surefire/",
    "org/gradle/",
    "org/jacoco/",
    "org/mockito/",
    "net/bytebuddy/",
    "org/objenesis/",
    // Logging. Hooks see a logger being given a level or an appender.
    "java/util/logging/Logger",
    "java/util/logging/LogManager",
    "jdk/internal/logger/",
    "org/slf4j/",
    "ch/qos/logback/classic/",
    "org/apache/log4j/",
    "org/apache/logging/",
    "org/apache/commons/logging/",
    "org/jboss/logging/",
    // Databases and the ways to them. Hooks see each statement.
    "org/h2/",
    "org/hsqldb/",
    "org/apache/derby/",
    "org/sqlite/",
    "com/zaxxer/hikari/",
    "org/hibernate/",
    // Spring's own machinery. Hooks see each bean and each cache.
    "org/springframework/aop/",
    "org/springframework/beans/",
    "org/springframework/boot/",
    "org/springframework/cache/interceptor/",
    "org/springframework/cache/support/AbstractCacheManager.",
    "org/springframework/cache/concurrent/ConcurrentMapCacheManager.",
    "org/springframework/cache/caffeine/CaffeineCacheManager.",
    "org/springframework/cglib/",
    "org/springframework/context/",
    "org/springframework/core/",
    "org/springframework/data/",
    "org/springframework/jdbc/",
    "org/springframework/orm/",
    "org/springframework/test/context/",
    "org/springframework/test/web/servlet/",
    "org/springframework/transaction/",
    "org/springframework/validation/",
    "org/springframework/web/context/",
    "org/springframework/web/servlet/",
    "org/apache/catalina/",
    "org/thymeleaf/",
    // What a language's runtime knows about classes.
    "groovy/lang/MetaClass",
    "org/codehaus/groovy/",
    "kotlin/reflect/"
  };

  /** Beside those, their static fields hold only constants and what they learnt about classes. */
  private static final String[] STATICS = {
    "java/",
    "org/springframework/",
    "org/hamcrest/",
    "org/assertj/core/api/",
    "org/assertj/core/internal/",
    "org/assertj/core/error/",
    "org/assertj/core/util/",
    "com/fasterxml/jackson/",
    "tools/jackson/",
    "com/google/gson/",
    "ch/qos/logback/",
    "groovy/",
    "kotlin/",
    "scala/"
  };

  /** Parts of names, in the packages above, of classes that do keep their users' state. */
  private static final String[] EXCEPTIONS = {
    "MDC",
    "ThreadContext",
    "ContextHolder",
    "org/springframework/core/env/",
    "org/hibernate/validator/"
  };

  /** Counters of changes, views and scratch space, in classes of the JDK. */
  private static final Set<String> JDK_FIELDS =
      new HashSet<>(
          Arrays.asList(
              "modCount", "keySet", "entrySet", "navigableKeySet", "digitList", "toStringCache"));

  private Exemptions() {}

  /** Whether a library class's static fields are left out. */
  public static boolean coversStatics(String name) {
    return coversFields(name) || startsWithAny(name, STATICS) && !isException(name);
  }

  static boolean isValue(String name) {
    return startsWithAny(name, VALUES);
  }

  /** Whether the instance fields that the class itself declares are left out. */
  static boolean coversFields(String name) {
    return startsWithAny(name, OBJECTS) && !isException(name);
  }

  static boolean coversField(String owner, String field) {
    if (owner.equals("java/lang/ref/Reference")) {
      return !field.equals("referent");
    }
    return owner.startsWith("java/")
        && (JDK_FIELDS.contains(field) || field.equals("values") && owner.contains("Map"));
  }

  private static boolean isException(String name) {
    for (String part : EXCEPTIONS) {
      if (name.contains(part)) {
        return true;
      }
    }
    return false;
  }

  /** A prefix that ends with a dot stands for that one class. */
  private static boolean startsWithAny(String name, String[] prefixes) {
    String whole = name.concat(".");
    for (String prefix : prefixes) {
      if (whole.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
