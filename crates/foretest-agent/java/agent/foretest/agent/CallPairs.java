package foretest.agent;

/** Counts how often one method is entered right after another on the test's own thread. */
final class CallPairs {
  /** A constant, so that the JIT removes the check when it is off. */
  static final boolean IS_ON = Boolean.getBoolean("foretest.callPairs");

  private static final int SLOT_BITS = 16;
  private static final int SLOTS = IS_ON ? 1 << SLOT_BITS : 0;
  private static final int NONE = -1;

  private static final long[] PAIRS = new long[SLOTS];
  private static final int[] COUNTS = new int[SLOTS];

  /** Keeps the table half empty. Pairs beyond that, between two drains, are not counted. */
  private static final int[] USED_SLOTS = new int[SLOTS / 2];

  private static int used;
  private static int previous = NONE;

  private CallPairs() {}

  static void entered(int method) {
    ThreadState testThread = ThreadState.testThread;
    if (testThread.thread != Thread.currentThread() || testThread.context.initialiser != null) {
      return;
    }
    if (previous != NONE) {
      count((long) previous << 32 | method);
    }
    previous = method;
  }

  /** Sends the counts, and starts them again. */
  static void drain() {
    for (int i = 0; i < used; i++) {
      int slot = USED_SLOTS[i];
      Wire.pair(
          Observations.get((int) (PAIRS[slot] >>> 32)),
          Observations.get((int) PAIRS[slot]),
          COUNTS[slot]);
      COUNTS[slot] = 0;
    }
    used = 0;
    previous = NONE;
  }

  private static void count(long pair) {
    int slot = (int) (pair * 0x9E3779B97F4A7C15L >>> 64 - SLOT_BITS);
    while (COUNTS[slot] != 0 && PAIRS[slot] != pair) {
      slot = slot + 1 & SLOTS - 1;
    }
    if (COUNTS[slot] == 0) {
      int place = used;
      if (place >= USED_SLOTS.length) {
        return;
      }
      PAIRS[slot] = pair;
      USED_SLOTS[place] = slot;
      used = place + 1;
    }
    if (COUNTS[slot] < Integer.MAX_VALUE) {
      COUNTS[slot]++;
    }
  }
}
