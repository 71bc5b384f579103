package foretest.agent;

import foretest.agent.rewrite.Rewriter;
import java.io.IOException;

/** Lets a waiting JVM compile the rewriter, which otherwise takes most of a first test's time. */
public final class InstrumenterWarmup {
  /** No probe is ever hit in these, so their observations reach no record. */
  private static final String[] SAMPLES = {
    "java/util/ArrayList", "java/util/Calendar", "java/util/Collections", "java/util/Scanner"
  };

  private InstrumenterWarmup() {}

  /** Adds probes to one of the JDK's classes, and drops the result. */
  public static void step(int step) throws IOException {
    ThreadState state = ThreadState.current();
    boolean wasBusy = state.busy;
    state.busy = true;
    try {
      new Rewriter().warmUp(ProjectClass.sample(SAMPLES[step % SAMPLES.length]));
    } finally {
      state.busy = wasBusy;
    }
  }
}
