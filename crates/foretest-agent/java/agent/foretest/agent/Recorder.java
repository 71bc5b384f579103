package foretest.agent;

/** What the probes in the project's classes call, and what the test runner drains. */
public final class Recorder {
  private Recorder() {}

  /** All that was seen since the last call. */
  public static byte[] drain() {
    Strand strand = Strand.lead();
    boolean wasBusy = strand.busy;
    strand.busy = true;
    try {
      Strand.noteLingering();
      ClassLookups.drain();
      StandingWrites.drain();
      SystemProperties.drain();
      synchronized (Wire.LOCK) {
        Facts.drain();
        CallPairs.drain();
        return Wire.take();
      }
    } finally {
      strand.busy = wasBusy;
    }
  }

  /** A method was entered. */
  public static void hit(int method) {
    if (CallPairs.IS_ON) {
      CallPairs.entered(method);
    }
    see(method);
  }

  private static void see(int fact) {
    Strand lead = Strand.lead;
    if (lead.context == Context.OUTSIDE && lead.thread == Thread.currentThread()) {
      Facts.count(fact);
    } else {
      hitElsewhere(fact);
    }
  }

  /**
   * Opens a method's region. Returns the context that the method was called in, which is {@code
   * saved} unless that is still null.
   */
  public static Object enter(Object saved, int method) {
    Strand strand = Strand.current();
    Context outer = strand.context;
    strand.context = outer.enter(method);
    return saved != null ? saved : outer;
  }

  /** Closes every region that was opened since {@code saved} was current, if any was. */
  public static void leave(Object saved) {
    if (saved != null) {
      Strand.current().context = (Context) saved;
    }
  }

  /** A method is about to put what its caller gave it in a static field. */
  public static void assigns(Object value, Object previous, int field, int method) {
    StandingWrites.assigns(value, previous, field, method);
  }

  /** A method is about to put what its caller gave it in the object that a static field holds. */
  public static void mutates(Object container, int field, int method) {
    StandingWrites.mutates(container, field, method);
  }

  /** The next use of reflection is the project's own, so no library will remember the answer. */
  public static void reflects() {
    Strand.current().reflects = true;
  }

  static void note(Fact fact) {
    see(fact.id);
  }

  static void note(Context context, int fact) {
    if (context.initialiser == null) {
      Facts.count(fact);
    }
    context.mark(fact);
  }

  private static void hitElsewhere(int fact) {
    Strand strand = Strand.current();
    note(strand.context, fact);
    strand.share(fact);
  }
}
