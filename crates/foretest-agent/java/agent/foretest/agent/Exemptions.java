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

  /** Parts of names, among those, of classes whose objects do change. */
  private static final String[] NOT_VALUES = {
    "Builder", "Encoder", "Decoder", "Connection", "CallSite", "Watch", "DirectoryStream"
  };

  /** The fields that these classes declare are bookkeeping, or are watched in another way. */
  private static final String[] OBJECTS = {
    "foretest/",
    "java/lang/Enum.",
    "java/lang/Throwable.",
    "java/lang/Thread.",
    "java/lang/ThreadGroup.",
    "java/lang/ref/ReferenceQueue",
    "java/lang/ref/SoftReference.",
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
    "org/springframework/scheduling/concurrent/ExecutorLifecycleDelegate.",
    "org/springframework/security/core/annotation/",
    "org/springframework/test/context/",
    "org/springframework/test/web/servlet/",
    "org/springframework/transaction/",
    "org/springframework/validation/",
    "org/springframework/web/method/",
    "org/springframework/web/context/",
    "org/springframework/web/servlet/",
    "org/springframework/expression/spel/ast/",
    "org/apache/catalina/",
    "org/thymeleaf/",
    // They hold meters, which hooks see being read.
    "io/micrometer/core/instrument/binder/",
    // Netty's threads, sockets and spare buffers. A channel's handlers are still compared.
    "io/netty/buffer/AdaptiveByteBufAllocator",
    "io/netty/buffer/PooledByteBufAllocator",
    "io/netty/buffer/UnpooledByteBufAllocator",
    "io/netty/channel/DefaultMaxMessagesRecvByteBufAllocator",
    "io/netty/channel/SingleThreadEventLoop",
    "io/netty/channel/SingleThreadIoEventLoop",
    "io/netty/channel/nio/",
    "io/netty/channel/socket/",
    "io/netty/util/concurrent/AbstractScheduledEventExecutor",
    "io/netty/util/concurrent/DefaultEventExecutorChooserFactory",
    "io/netty/util/concurrent/DefaultThreadFactory",
    "io/netty/util/concurrent/SingleThreadEventExecutor",
    "io/netty/util/Recycler",

    // What a language's runtime knows about classes.
    "groovy/lang/MetaClass",
    "org/codehaus/groovy/",
    "kotlin/reflect/"
  };

  /**
   * Beside those, their static fields hold only constants, spare buffers and facts about classes.
   */
  private static final String[] STATICS = {
    "java/",
    "io/netty/",
    "jakarta/persistence/spi/",
    "jakarta/servlet/",
    "jakarta/validation/",
    "javax/servlet/",
    "javax/validation/",
    "org/apache/coyote/",
    "org/apache/juli/",
    "org/apache/tomcat/",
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
    "okio/SegmentPool.",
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

  /** But these only keep the values of their annotation. */
  private static final String BUILT_IN_VALIDATORS =
      "org/hibernate/validator/internal/constraintvalidators/";

  /** Counters of changes, views and scratch space, in classes of the JDK. */
  private static final Set<String> JDK_FIELDS =
      new HashSet<>(
          Arrays.asList(
              "modCount", "keySet", "entrySet", "navigableKeySet", "digitList", "toStringCache"));

  /** Fields of other classes that hold only what was worked out from their objects' settings. */
  private static final Set<String> FIELDS =
      new HashSet<>(
          Arrays.asList(
              "org/springframework/format/support/FormattingConversionService.cachedParsers",
              "org/springframework/format/support/FormattingConversionService.cachedPrinters",
              "org/springframework/security/authorization/method/AbstractExpressionAttributeRegistry.cachedAttributes",
              "org/springframework/util/AntPathMatcher.stringMatcherCache",
              "org/springframework/util/AntPathMatcher.tokenizedPatternCache",
              "org/springframework/util/MimeType.toStringValue"));

  /**
   * Jackson's caches keep books on which entry to drop next. Only these fields hold the entries.
   */
  private static final String EVICTING_MAP = "/jackson/databind/util/internal/PrivateMaxEntriesMap";

  private static final Set<String> ENTRY_FIELDS =
      new HashSet<>(Arrays.asList("data", "key", "value"));

  /** A mock gets a new one when it is reset. Hooks see its use. */
  private static final String MOCK_HANDLER = "mockitoInterceptor";

  /**
   * Fields that hold a cache which any test would fill alike. The project's code may have had a
   * part in that, so its changes are still compared. They just call for no order among tests.
   */
  private static final Set<String> CACHES =
      new HashSet<>(
          Arrays.asList(
              "com/google/gson/Gson.typeTokenCache",
              "jackson/core/JsonFactory._byteSymbolCanonicalizer",
              "jackson/core/JsonFactory._recyclerPool",
              "jackson/core/JsonFactory._rootCharSymbols",
              "jackson/core/TokenStreamFactory._recyclerPool",
              "jackson/core/json/JsonFactory._byteSymbolCanonicalizer",
              "jackson/core/json/JsonFactory._rootCharSymbols",
              "jackson/databind/ObjectMapper._rootDeserializers",
              "jackson/databind/deser/DeserializerCache._cachedDeserializers",
              "jackson/databind/deser/DeserializerCache._incompleteDeserializers",
              "jackson/databind/ser/SerializerCache._readOnlyMap",
              "jackson/databind/ser/SerializerCache._sharedMap",
              "jackson/databind/util/LRUMap._map",
              "jackson/databind/util/SimpleLookupCache._map"));

  private Exemptions() {}

  /** Whether a library class's static fields are left out. */
  public static boolean coversStatics(String name) {
    return coversFields(name) || startsWithAny(name, STATICS) && !isException(name);
  }

  static boolean isValue(String name) {
    return startsWithAny(name, VALUES) && !containsAny(name, NOT_VALUES);
  }

  /** Whether the instance fields that the class itself declares are left out. */
  static boolean coversFields(String name) {
    return startsWithAny(name, OBJECTS) && !isException(name);
  }

  static boolean coversField(String owner, String field) {
    if (owner.equals("java/lang/ref/Reference")) {
      return !field.equals("referent");
    } else if (FIELDS.contains(owner + '.' + field) || field.equals(MOCK_HANDLER)) {
      return true;
    } else if (owner.contains(EVICTING_MAP)) {
      return !ENTRY_FIELDS.contains(field);
    }
    return owner.startsWith("java/")
        && (JDK_FIELDS.contains(field) || field.equals("values") && owner.contains("Map"));
  }

  /** Jackson 2 and 3 differ in the first part of their packages, and others shade it. */
  static boolean isCache(String owner, String field) {
    return CACHES.contains(owner.substring(owner.indexOf("/jackson/") + 1) + '.' + field);
  }

  private static boolean isException(String name) {
    return !name.startsWith(BUILT_IN_VALIDATORS) && containsAny(name, EXCEPTIONS);
  }

  private static boolean containsAny(String name, String[] parts) {
    for (String part : parts) {
      if (name.contains(part)) {
        return true;
      }
    }
    return false;
  }

  /** A prefix that ends with a dot stands for that one class. */
  static boolean startsWithAny(String name, String[] prefixes) {
    String whole = name.concat(".");
    for (String prefix : prefixes) {
      if (whole.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
