package foretest.agent;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Numbers the observations, and counts how often each is seen between two drains. */
public final class Observations {
  private static final int CHUNK_BITS = 10;
  private static final int CHUNK = 1 << CHUNK_BITS;

  /** Chunks never move, so counting needs no lock. A race can lose a count, but never the last. */
  private static final int[][] COUNTS = new int[1 << 14][];

  /**
   * The counts of the first observations. The JIT compiler makes counting here a single
   * instruction.
   */
  private static final int[] FIRST_COUNTS = new int[1 << 16];

  /** There are new authors in every drain, so they have numbers apart and no counters. */
  private static final int FIRST_AUTHOR = 1 << 24;

  private static final Map<String, Observation> BY_NAME = new HashMap<>();

  private static volatile Observation[] byId = new Observation[CHUNK];
  private static int size;
  private static int nextAuthor = FIRST_AUTHOR;

  private Observations() {}

  /** The one observation with this kind, name and detail. */
  public static Observation of(Observation.Kind kind, String name, String detail) {
    String key = (char) kind.ordinal() + name + '\0' + detail;
    synchronized (Wire.LOCK) {
      Observation observation = BY_NAME.get(key);
      if (observation == null) {
        int id = size;
        if (id >= FIRST_COUNTS.length && COUNTS[id >>> CHUNK_BITS] == null) {
          COUNTS[id >>> CHUNK_BITS] = new int[CHUNK];
        }
        observation = new Observation(id, kind, name, detail);
        Observation[] all = id < byId.length ? byId : Arrays.copyOf(byId, 2 * id);
        all[id] = observation;
        byId = all;
        size++;
        BY_NAME.put(key, observation);
      }
      return observation;
    }
  }

  static Observation of(Observation.Kind kind, String name) {
    return of(kind, name, "");
  }

  static Observation get(int id) {
    return byId[id];
  }

  static int nextAuthorId() {
    synchronized (Wire.LOCK) {
      return nextAuthor++;
    }
  }

  static void count(Observation observation) {
    if (observation.id < FIRST_AUTHOR) {
      count(observation.id);
    } else if (observation.countedIn != Wire.drains) {
      synchronized (Wire.LOCK) {
        Wire.hit(observation, 1);
        observation.countedIn = Wire.drains;
      }
    }
  }

  static void count(int id) {
    if (id < FIRST_COUNTS.length) {
      FIRST_COUNTS[id]++;
    } else {
      countLater(id);
    }
  }

  @SlowPath
  private static void countLater(int id) {
    COUNTS[id >>> CHUNK_BITS][id & CHUNK - 1]++;
  }

  /** Sends the counts, and starts them again. */
  static void drain() {
    synchronized (Wire.LOCK) {
      drainChunk(FIRST_COUNTS, 0);
      for (int first = FIRST_COUNTS.length; first < size; first += CHUNK) {
        drainChunk(COUNTS[first >>> CHUNK_BITS], first);
      }
    }
  }

  private static void drainChunk(int[] counts, int first) {
    int used = Math.min(counts.length, size - first);
    for (int i = 0; i < used; i++) {
      int count = counts[i];
      if (count != 0) {
        counts[i] = 0;
        Wire.hit(byId[first + i], count);
      }
    }
  }
}
