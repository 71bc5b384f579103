package foretest.agent;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Numbers fields by name and type, since code may name a field through any subclass. A probe
 * returns at once unless its number is watched, which it is once some shared state is behind it.
 */
public final class FieldIds {
  private static final int MASK = (1 << 16) - 1;

  private static final byte UNWATCHED = 0;

  /** As the next, when the open scopes have been noted as its readers. */
  private static final byte READ_ALREADY = 1;

  /** No shared object has had it written, or has contents in it. One read then stands for all. */
  private static final byte UNWRITTEN = 2;

  private static final byte WATCHED = 3;

  /** Numbers that share a place only cost each other time. */
  private static final byte[] WATCHING = new byte[MASK + 1];

  /** The one changeable field at each place, or {@link #SEVERAL}. */
  private static final Object[] FIELDS = new Object[MASK + 1];

  private static final Object SEVERAL = new Object();
  private static final List<Integer> READ = new ArrayList<>();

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
  static void watch(int id) {
    if (WATCHING[id & MASK] != WATCHED) {
      synchronized (Wire.LOCK) {
        WATCHING[id & MASK] = WATCHED;
      }
    }
  }

  /**
   * The same for fields that could be written, where it is enough to know who reads any of them.
   */
  public static void watchUnwritten(int id) {
    if (WATCHING[id & MASK] == UNWATCHED) {
      change(id, UNWATCHED, UNWRITTEN);
    }
  }

  /** Says that this changeable field has that number. */
  static void add(int id, StateName field) {
    synchronized (Wire.LOCK) {
      Object known = FIELDS[id & MASK];
      if (known != field) {
        FIELDS[id & MASK] = known == null ? field : SEVERAL;
        change(id, READ_ALREADY, UNWRITTEN);
      }
    }
  }

  /** The open scopes have been noted as readers of this field. */
  static void wasRead(int id, StateName field) {
    if (WATCHING[id & MASK] == UNWRITTEN && FIELDS[id & MASK] == field) {
      synchronized (Wire.LOCK) {
        change(id, UNWRITTEN, READ_ALREADY);
        READ.add(id);
      }
    }
  }

  static void drain() {
    synchronized (Wire.LOCK) {
      for (int i = 0; i < READ.size(); i++) {
        change(READ.get(i), READ_ALREADY, UNWRITTEN);
      }
      READ.clear();
    }
  }

  static boolean isWatched(int id) {
    return WATCHING[id & MASK] != UNWATCHED;
  }

  static boolean isFullyWatched(int id) {
    return WATCHING[id & MASK] == WATCHED;
  }

  /** A region needs to know its own reads. */
  static boolean isWatchedForReads(int id) {
    byte watching = WATCHING[id & MASK];
    return watching > READ_ALREADY
        || watching == READ_ALREADY && ThreadState.testThread.context != Context.OUTSIDE;
  }

  private static void change(int id, byte from, byte to) {
    synchronized (Wire.LOCK) {
      if (WATCHING[id & MASK] == from) {
        WATCHING[id & MASK] = to;
      }
    }
  }
}
