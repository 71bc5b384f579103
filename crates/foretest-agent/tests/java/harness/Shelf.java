package harness;

/** A library's collection, with names that say nothing about reading and writing. */
public final class Shelf {
  /** A library's own static state. */
  private static Integer marker;

  private Integer[] slots = new Integer[4];

  /** Reads a slot. */
  public Integer at(int slot) {
    return slots[slot];
  }

  /** Writes a slot. */
  public void with(int slot, Integer value) {
    slots[slot] = value;
  }

  /** Empties every slot. */
  public void anew() {
    slots = new Integer[4];
  }

  /** Writes the static state. */
  public static void mark(Integer value) {
    marker = value;
  }

  /** Reads the static state. */
  public static Integer marked() {
    return marker;
  }
}
