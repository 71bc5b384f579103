package foretest.agent;

import foretest.agent.rewrite.Rewriter;
import java.io.IOException;

/** Lets a waiting JVM compile the rewriter, which otherwise takes most of a first test's time. */
public final class Rehearsal {
  /** No probe is ever hit in these, so their facts reach no record. */
  private static final String[] SAMPLES = {
    "java/util/ArrayList", "java/util/Calendar", "java/util/Collections", "java/util/Scanner"
  };

  private Rehearsal() {}

  /** Adds probes to one of the JDK's classes, and drops the result. */
  public static void step(int step) throws IOException {
    Strand strand = Strand.current();
    boolean wasBusy = strand.busy;
    strand.busy = true;
    try {
      new Rewriter().rehearse(ProjectClass.sample(SAMPLES[step % SAMPLES.length]));
    } finally {
      strand.busy = wasBusy;
    }
  }
}
