package foretest.agent;

/**
 * Tells from an object's header that it was never asked for its identity hash, and so is not
 * shared. Asking would cost a call into the JVM for every short-lived object.
 */
final class ObjectHeaders {
  private static final int SAMPLES = 16;
  private static final long HASH_MASK = Integer.MAX_VALUE;
  private static final long LOCK_BITS = 3;
  private static final long UNLOCKED = 1;

  /** A constant, so that the JIT compiler knows its class. */
  private static final Memory MEMORY = Memory.raw;

  /**
   * Where this JVM keeps the hash, with the lock's bits. It is 0 on a JVM that does it another way.
   */
  private static final long TELLING_BITS = findTellingBits();

  private ObjectHeaders() {}

  /** False also for an object whose header says nothing, as while it is locked. */
  static boolean hasNoHash(Object object) {
    return (MEMORY.getLong(object, 0) & TELLING_BITS) == UNLOCKED;
  }

  private static long findTellingBits() {
    for (int shift = 2; shift <= 32; shift++) {
      if (isHashAt(shift)) {
        return HASH_MASK << shift | LOCK_BITS;
      }
    }
    return 0;
  }

  private static boolean isHashAt(int shift) {
    for (int i = 0; i < SAMPLES; i++) {
      Object sample = new long[1];
      int hash = System.identityHashCode(sample);
      long header = Memory.raw.getLong(sample, 0);
      if ((header & LOCK_BITS) != UNLOCKED || (header >>> shift & HASH_MASK) != hash) {
        return false;
      }
    }
    return true;
  }
}
