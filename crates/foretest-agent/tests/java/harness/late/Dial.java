package harness.late;

/** A library's class with static state and no initialiser, in a package that loads late. */
public final class Dial {
  private static int position;

  private Dial() {}

  /** Writes the static state. */
  public static void turn(int to) {
    position = to;
  }

  /** Reads the static state. */
  public static int position() {
    return position;
  }
}
