package foretest.redefiner;

import java.lang.instrument.Instrumentation;

/** An agent that changes nothing. It only lets the runner put edited classes into a waiting JVM. */
public final class Redefiner {
  /** The runner reads it by reflection, since most JVMs do not have this class. */
  public static Instrumentation instrumentation;

  private Redefiner() {}

  /** Called by the JVM as it starts. */
  public static void premain(String options, Instrumentation given) {
    instrumentation = given;
  }
}
