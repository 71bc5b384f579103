package harness;

import java.util.HashMap;
import java.util.Map;

/** A library's collection, with names that say nothing about reading and writing. */
public final class Shelf {
  /** A library's own static state. */
  private static final Map<String, Integer> MARKS = new HashMap<>();

  private Integer[] slots = new Integer[4];

  /** Reads a slot. */
  public Integer at(int slot) {
    return slots[slot];
  }

  /** Writes a slot. */
  public void with(int slot, Integer value) {
    slots[slot] = value;
  }

  /** Writes the static state. */
  public static void mark(String name, Integer value) {
    MARKS.put(name, value);
  }

  /** Reads the static state. */
  public static Integer marked(String name) {
    return MARKS.get(name);
  }
}
