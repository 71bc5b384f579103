package targets;

import harness.late.Dial;

/** The first use of a library begins before any of its classes is loaded. */
public class LateLibrary {
  // expect 1: writes fields
  public static int changesItAndThenReadsIt() {
    Dial.turn(one());
    return read();
  }

  // expect 1: uses one
  public static int readsTheChange() {
    return read();
  }

  static int read() {
    return Dial.position();
  }

  static int one() {
    return 1;
  }
}
