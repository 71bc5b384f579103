package foretest.agent.rewrite;

/** What a call does to its receiver, judged by names alone. */
final class Calls {
  private static final String[] MUTATORS = {
    "put",
    "add",
    "set",
    "offer",
    "push",
    "insert",
    "append",
    "register",
    "store",
    "cache",
    "save",
    "keep",
    "remember",
    "memo",
    "remove",
    "replace",
    "compareAnd",
    "weakCompareAnd",
    "getAndSet",
    "lazySet",
    "load",
    "init",
    "complete"
  };

  /** They look for a value, and may run a function that they are given to make it. */
  private static final String[] FILLERS = {
    "compute", "getOrCompute", "getOrPut", "merge", "updateAndGet", "getAndUpdate"
  };

  /** The JDK's types that may run code once and keep the result. */
  private static final String[] JDK_MEMOISERS = {
    "java/util/function/Supplier",
    "java/lang/ThreadLocal",
    "java/lang/InheritableThreadLocal",
    "java/lang/ClassValue",
    "java/lang/StableValue",
    "java/lang/LazyConstant",
    "java/util/ServiceLoader",
    "java/util/concurrent/Future",
    "java/util/concurrent/CompletableFuture",
    "java/util/concurrent/Callable",
    "java/net/http/HttpClient",
    "java/sql/"
  };

  /** Libraries' types that keep nothing which a test's outcome rests on. */
  private static final String[] INERT = {
    "java/", "[", "org/slf4j/", "org/apache/log", "org/apache/commons/logging/",
        "org/jboss/logging/",
    "org/junit/", "junit/", "org/hamcrest/", "org/assertj/", "org/mockito/", "org/testng/",
    "kotlin/jvm/", "kotlin/collections/", "kotlin/text/", "com/google/common/collect/"
  };

  private static final String[] IMMUTABLE = {
    "java/lang/String", "java/math/", "java/time/", "java/lang/Class", "java/util/regex/"
  };

  private Calls() {}

  static boolean mutates(String owner, String name) {
    return startsWithAny(name, MUTATORS)
        && (owner.startsWith("java/lang/StringB") || !startsWithAny(owner, IMMUTABLE));
  }

  static boolean fills(String name, String descriptor) {
    return startsWithAny(name, FILLERS) && descriptor.contains("/function");
  }

  /** Whether it may run a supplier only if a value is missing, as {@code orElseGet} does. */
  static boolean decides(String descriptor) {
    return descriptor.contains("/Supplier;)Ljava/lang/Object;");
  }

  /** Whether an object of this type, if it is not the project's, may answer from memory. */
  static boolean mayMemoise(String type) {
    return startsWithAny(type, JDK_MEMOISERS) || !startsWithAny(type, INERT);
  }

  /** JUnit's extensions share their state through this. */
  static boolean isExtensionStore(String owner) {
    return owner.equals("org/junit/jupiter/api/extension/ExtensionContext$Store");
  }

  /** Whether it asks {@code Class} about members, and so is seen by a hook. */
  static boolean reflects(String owner, String name) {
    return owner.equals("java/lang/Class")
        && (name.startsWith("getDeclared")
            || name.startsWith("getField")
            || name.startsWith("getMethod")
            || name.startsWith("getConstructor")
            || name.startsWith("getAnnotation")
            || name.equals("isAnnotationPresent"));
  }

  private static boolean startsWithAny(String name, String[] prefixes) {
    for (String prefix : prefixes) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
