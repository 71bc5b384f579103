package foretest.agent;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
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

  private static final List<Observation> BY_ID = new ArrayList<>();
  private static final Map<String, Observation> BY_NAME = new HashMap<>();

  private Observations() {}

  /** The one observation with this kind, name and detail. */
  public static Observation of(Observation.Kind kind, String name, String detail) {
    String key = (char) kind.ordinal() + name + '\0' + detail;
    synchronized (Wire.LOCK) {
      Observation observation = BY_NAME.get(key);
      if (observation == null) {
        int id = BY_ID.size();
        if (id >= FIRST_COUNTS.length && COUNTS[id >>> CHUNK_BITS] == null) {
          COUNTS[id >>> CHUNK_BITS] = new int[CHUNK];
        }
        observation = new Observation(id, kind, name, detail);
        BY_ID.add(observation);
        BY_NAME.put(key, observation);
      }
      return observation;
    }
  }

  static Observation of(Observation.Kind kind, String name) {
    return of(kind, name, "");
  }

  static Observation get(int id) {
    synchronized (Wire.LOCK) {
      return BY_ID.get(id);
    }
  }

  static void count(int id) {
    if (id < FIRST_COUNTS.length) {
      FIRST_COUNTS[id]++;
    } else {
      countLater(id);
    }
  }

  private static void countLater(int id) {
    COUNTS[id >>> CHUNK_BITS][id & CHUNK - 1]++;
  }

  /** Sends the counts, and starts them again. */
  static void drain() {
    synchronized (Wire.LOCK) {
      drainChunk(FIRST_COUNTS, 0);
      for (int first = FIRST_COUNTS.length; first < BY_ID.size(); first += CHUNK) {
        drainChunk(COUNTS[first >>> CHUNK_BITS], first);
      }
    }
  }

  private static void drainChunk(int[] counts, int first) {
    int used = Math.min(counts.length, BY_ID.size() - first);
    for (int i = 0; i < used; i++) {
      int count = counts[i];
      if (count != 0) {
        counts[i] = 0;
        Wire.hit(BY_ID.get(first + i), count);
      }
    }
  }
}
