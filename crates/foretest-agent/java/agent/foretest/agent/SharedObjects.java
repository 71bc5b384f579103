package foretest.agent;

/**
 * The objects that can outlive a test, by identity. Look-ups need no lock, and allocate nothing.
 */
final class SharedObjects {
  /** Open addressing. The entries of collected objects go when it is rebuilt. */
  private static volatile SharedObject[] table = new SharedObject[1 << 12];

  private static int size;

  private SharedObjects() {}

  /**
   * False for most objects that are not shared. A class is added when its fields are first used.
   */
  static boolean mayHave(Object object) {
    return object != null && (!ObjectHeaders.hasNoHash(object) || object instanceof Class);
  }

  /** For a class, it finds the class's static fields. */
  static SharedObject find(Object object) {
    if (ObjectHeaders.hasNoHash(object)) {
      return null;
    }
    SharedObject[] entries = table;
    int hash = System.identityHashCode(object);
    int mask = entries.length - 1;
    for (int slot = hash & mask; ; slot = slot + 1 & mask) {
      SharedObject entry = entries[slot];
      if (entry == null || entry.hash == hash && entry.get() == object) {
        return entry;
      }
    }
  }

  /** The same for what a field or a container holds, which may be null, plain or a class. */
  static SharedObject findValue(Object value) {
    return value == null || value instanceof Class ? null : find(value);
  }

  /** It needs {@link SharedState#LOCK}. */
  static SharedObject add(Object object, Layout layout) {
    if (2 * (size + 1) > table.length) {
      rebuild();
    }
    SharedObject entry = new SharedObject(object, layout);
    put(table, entry);
    size++;
    return entry;
  }

  private static void rebuild() {
    int alive = 0;
    for (SharedObject entry : table) {
      alive += entry != null && entry.get() != null ? 1 : 0;
    }
    SharedObject[] rebuilt =
        new SharedObject[4 * alive > table.length ? 4 * table.length : table.length];
    for (SharedObject entry : table) {
      if (entry != null && entry.get() != null) {
        put(rebuilt, entry);
      }
    }
    table = rebuilt;
    size = alive;
  }

  private static void put(SharedObject[] entries, SharedObject entry) {
    int mask = entries.length - 1;
    int slot = entry.hash & mask;
    while (entries[slot] != null) {
      slot = slot + 1 & mask;
    }
    entries[slot] = entry;
  }
}
