package foretest.agent;

import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;

/** A file's attributes only show that it is there, until they are asked for its size. */
final class FileSizes {
  /** The JDK's attributes are equal only to themselves. */
  private static final Map<Object, String> PATHS =
      Collections.synchronizedMap(new WeakHashMap<Object, String>());

  private FileSizes() {}

  static void read(Object attributes, String path) {
    if (path == null) {
      return;
    } else if (attributes.getClass().getName().startsWith("sun.nio.fs.")) {
      PATHS.put(attributes, path);
    } else {
      // They were asked for by name, and came as a map.
      FileAccess.used(path, FileAccess.Use.READ);
    }
  }

  static void asked(Object attributes) {
    String path = PATHS.get(attributes);
    if (path != null) {
      FileAccess.used(path, FileAccess.Use.READ);
    }
  }
}
