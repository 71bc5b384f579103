package foretest.runner;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Map;

/**
 * An in-memory database with a fixed name belongs to its engine, and outlives the project's
 * classes.
 */
final class MemoryDatabases {
  /** HSQLDB's number for closing with no work at the end. */
  private static final int IMMEDIATELY = 1;

  private MemoryDatabases() {}

  static void dropAll() throws ReflectiveOperationException {
    Class<?> hsqldb = Reflection.find("org.hsqldb.DatabaseManager");
    if (hsqldb != null) {
      hsqldb.getMethod("closeDatabases", int.class).invoke(null, IMMEDIATELY);
    }
    Class<?> h2 = Reflection.find("org.h2.engine.Engine");
    if (h2 != null) {
      Field open = h2.getDeclaredField("DATABASES");
      open.setAccessible(true);
      for (Object entry : new ArrayList<Object>(((Map<?, ?>) open.get(null)).values())) {
        // H2 2 wraps each one.
        boolean isHolder = entry.getClass().getSimpleName().equals("DatabaseHolder");
        Object database = isHolder ? Reflection.field(entry, "database").get(entry) : entry;
        if (database != null) {
          Reflection.call(database, "shutdownImmediately");
        }
      }
    }
  }
}
