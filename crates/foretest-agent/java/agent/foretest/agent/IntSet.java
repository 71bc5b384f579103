package foretest.agent;

/** A set of numbers. Adding needs a lock. Without one, a look-up may miss a recent addition. */
public final class IntSet {
  /** Open addressing. A slot holds its number's complement, so that 0 is free and -1 cannot be. */
  private int[] slots = new int[8];

  private int size;

  /** An empty set. */
  public IntSet() {}

  boolean contains(int number) {
    int[] table = slots;
    return table[slotOf(table, ~number)] == ~number;
  }

  /** Returns whether the number is new. */
  public boolean add(int number) {
    if (contains(number)) {
      return false;
    }
    if (2 * (size + 1) > slots.length) {
      int[] larger = new int[4 * slots.length];
      for (int stored : slots) {
        if (stored != 0) {
          larger[slotOf(larger, stored)] = stored;
        }
      }
      slots = larger;
    }
    slots[slotOf(slots, ~number)] = ~number;
    size++;
    return true;
  }

  /** The numbers, in no particular order. */
  public int[] toArray() {
    int[] numbers = new int[size];
    int next = 0;
    for (int stored : slots) {
      if (stored != 0) {
        numbers[next++] = ~stored;
      }
    }
    return numbers;
  }

  private static int slotOf(int[] table, int stored) {
    int mask = table.length - 1;
    int slot = stored * 0x9E3779B1 >>> 12 & mask;
    while (table[slot] != stored && table[slot] != 0) {
      slot = slot + 1 & mask;
    }
    return slot;
  }
}
