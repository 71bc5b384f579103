package foretest.runner;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Map;

/** Reaches the contexts that Spring's test framework caches. The project may not have Spring. */
final class SpringTests {
  private static final String PACKAGE = "org.springframework.test.context.";

  private SpringTests() {}

  /** Has Spring load and cache the context of a test class, as its first test would. */
  static void loadContext(String className) throws ReflectiveOperationException {
    Class<?> testClass = Class.forName(className, true, Reflection.loader());
    Object manager =
        Class.forName(PACKAGE + "TestContextManager")
            .getConstructor(Class.class)
            .newInstance(testClass);
    Reflection.call(Reflection.call(manager, "getTestContext"), "getApplicationContext");
  }

  static void closeContexts() throws Exception {
    Class<?> delegate = Reflection.find(PACKAGE + "cache.DefaultCacheAwareContextLoaderDelegate");
    if (delegate == null) {
      return;
    }
    Field shared = delegate.getDeclaredField("defaultContextCache");
    shared.setAccessible(true);
    Object cache = shared.get(null);
    Map<?, ?> contexts = (Map<?, ?>) Reflection.field(cache, "contextMap").get(cache);
    for (Object context : new ArrayList<Object>(contexts.values())) {
      ((AutoCloseable) context).close();
    }
    Reflection.call(cache, "reset");
  }
}
