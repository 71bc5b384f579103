package foretest.agent;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What some shared state is called in every JVM. Records say how each test used it, so that a run
 * can put readers after their writers, and can tell when a test begins to write.
 */
final class StateName {
  // The ways to use it. They are those of `StateUse` in `state_use.rs`.
  static final int READ = 1;

  /** Read by code that would not have filled it, had it been empty. */
  static final int READ_AS_FOUND = 2 | READ;

  static final int REPLACED = 4;
  static final int ADDED_TO = 8;

  /** Made sure of, by code that fills it if need be. */
  static final int FILLED = 16;

  /** Given back the value that it had before the last write. */
  static final int PUT_BACK = 32;

  /**
   * The name stands for just what was added to. Otherwise it may stand for more, as a field's does
   * for that field in all objects, and an edit could move the write to any of those unseen.
   */
  static final int EXACTLY = 64;

  /** A test that reads more keys than this counts as reading all, and likewise for writes. */
  private static final int MOST_KEYS = 64;

  private static final Map<String, StateName> BY_NAME = new HashMap<>();
  private static final List<StateName> USED = new ArrayList<>();

  /** All that lies beneath a library's cache. No test is said to write it. */
  static final StateName LIBRARY_CACHES = of("libraries", "caches");

  private final String owner;
  private final String name;
  private Observation observation;
  private int uses;

  /** Whether the open scopes changed more than {@linkplain BufferPools a pool's buffers}. */
  private boolean hasRealWrite;

  /** Whether an earlier scope left it changed. */
  boolean wasWritten;

  boolean wasFilled;

  /** The regions that read it before it was written, and those that a fill would have affected. */
  private final EarlyReaders readBeforeWrite = new EarlyReaders();

  private final EarlyReaders readBeforeFill = new EarlyReaders();

  private StateName anyKey;
  private LongMap<StateName> byKey;
  private int keysRead;
  private int keysWritten;
  private int keysUsedIn;

  private StateName(String owner, String name) {
    this.owner = owner;
    this.name = name;
  }

  static StateName of(String owner, String name) {
    String key = owner + '.' + name;
    synchronized (Wire.LOCK) {
      StateName known = BY_NAME.get(key);
      if (known == null) {
        known = new StateName(owner, name);
        BY_NAME.put(key, known);
      }
      return known;
    }
  }

  /**
   * How a write is reported. An initialiser's counts for the test that set it off, since the reader
   * may not need that class. A Spring context's does not, since all its readers load the context.
   */
  static int useOf(Observation writer, int ways) {
    return writer != null && writer.kind == Observation.Kind.SPRING_CONTEXT ? 0 : ways;
  }

  static void drain() {
    synchronized (Wire.LOCK) {
      for (StateName used : USED) {
        Wire.used(used.observation(), used.uses);
        used.wasWritten |= used.hasRealWrite;
        used.hasRealWrite = false;
        used.wasFilled |= (used.uses & FILLED) != 0;
        used.uses = 0;
        if (used.wasWritten) {
          used.readBeforeWrite.outdate();
        }
        if (used.wasFilled) {
          used.readBeforeFill.outdate();
        }
      }
      USED.clear();
    }
  }

  Observation observation() {
    if (observation == null) {
      observation = Observations.of(Observation.Kind.STATE, owner, name);
    }
    return observation;
  }

  /** Whether this class, or one inside it, declares it. */
  boolean belongsTo(String className) {
    return owner.startsWith(className)
        && (owner.length() == className.length() || owner.charAt(className.length()) == '$');
  }

  void use(int ways) {
    note(ways);
    if ((ways & READ) != 0) {
      KeptResults.read(
          ThreadState.current().context, this, (ways & READ_AS_FOUND) == READ_AS_FOUND);
    }
  }

  void addEarlyReader(Context context, boolean isAsFound) {
    readBeforeWrite.add(context);
    if (isAsFound) {
      readBeforeFill.add(context);
    }
  }

  /** What those who fill it write. {@code state_use.rs} gives it the same name. */
  StateName onceFilled() {
    return of(owner, name + ", once filled");
  }

  /** Whether the open scopes have used it in these ways since the last drain. */
  boolean isUsed(int ways) {
    return (uses & ways) == ways;
  }

  /** Notes a use for the open scopes alone. */
  void note(int ways) {
    if ((ways & (REPLACED | ADDED_TO)) != 0) {
      hasRealWrite = true;
    }
    add(ways);
  }

  /** A result that was worked out in a borrowed buffer is not made from changed state. */
  void noteNewBuffers(int ways) {
    add(ways);
  }

  private void add(int ways) {
    if (!isUsed(ways)) {
      synchronized (Wire.LOCK) {
        if (uses == 0) {
          USED.add(this);
        }
        uses |= ways;
      }
    }
  }

  /** Reads the whole of a container whose keys can also be written one by one. */
  void readAllKeys(int ways) {
    use(ways);
    anyKey().use(ways);
  }

  void readKey(long key, int ways) {
    use(ways);
    StateName one = ofKey(key, false);
    (one != null ? one : anyKey()).use(ways);
  }

  void writeKey(long key, int ways) {
    StateName one = ofKey(key, (ways & (REPLACED | ADDED_TO)) != 0);
    (one != null ? one : this).use(ways);
    anyKey().use(ways);
  }

  StateName anyKey() {
    if (anyKey == null) {
      anyKey = of(owner, name + "[]");
    }
    return anyKey;
  }

  /** Null if the key has no name, or if too many were used. A key may be a secret, so is hashed. */
  private StateName ofKey(long key, boolean isWrite) {
    StateName one = byKey == null ? null : byKey.get(key);
    if (one != null && one.uses != 0) {
      return one;
    } else if (key == Digests.NO_KEY
        || keysUsedIn == Wire.drains && (isWrite ? keysWritten : keysRead) >= MOST_KEYS) {
      return null;
    }
    synchronized (Wire.LOCK) {
      if (keysUsedIn != Wire.drains) {
        keysRead = 0;
        keysWritten = 0;
        keysUsedIn = Wire.drains;
      }
      if (isWrite) {
        keysWritten++;
      } else {
        keysRead++;
      }
      if (byKey == null) {
        byKey = new LongMap<>();
      }
      one = byKey.get(key);
      if (one == null) {
        one = new StateName(owner, name + '[' + Integer.toHexString((int) (key >>> 32)) + ']');
        byKey.add(key, one);
      }
      return one;
    }
  }
}
