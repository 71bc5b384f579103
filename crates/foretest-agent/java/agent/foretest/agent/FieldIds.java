package foretest.agent;

import java.util.HashMap;
import java.util.Map;

/**
 * Numbers fields by name and type, since code may name a field through any subclass. A probe
 * returns at once unless its number is watched, which it is once some shared state is behind it.
 */
public final class FieldIds {
  private static final int MASK = (1 << 16) - 1;

  /** Numbers that share a place only cost each other time. */
  private static final boolean[] IS_WATCHED = new boolean[MASK + 1];

  private static final Map<String, Integer> BY_NAME = new HashMap<>();

  private FieldIds() {}

  /** The number for all fields with this name and descriptor. */
  public static int of(String name, String descriptor) {
    String key = name.concat(descriptor);
    synchronized (Wire.LOCK) {
      Integer id = BY_NAME.get(key);
      if (id == null) {
        id = BY_NAME.size();
        BY_NAME.put(key, id);
      }
      return id;
    }
  }

  /** Whether a compiler or a coverage tool added the field for itself. */
  public static boolean isAddedByTool(String name, boolean isStatic) {
    return isStatic
        && (name.startsWith("$") && !name.startsWith("$$")
            || name.startsWith("class$")
            || name.startsWith("__$"));
  }

  /** Lets the probes of these fields look at their objects from now on. */
  public static void watch(int id) {
    IS_WATCHED[id & MASK] = true;
  }

  static boolean isWatched(int id) {
    return IS_WATCHED[id & MASK];
  }
}
