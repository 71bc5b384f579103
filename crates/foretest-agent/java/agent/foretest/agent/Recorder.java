package foretest.agent;

/** What the probes in the project's classes call, and what the test runner drains. */
public final class Recorder {
  private Recorder() {}

  /** All that was seen since the last call. */
  public static byte[] drain() {
    ThreadState state = ThreadState.testThread();
    boolean wasBusy = state.busy;
    state.busy = true;
    try {
      ThreadState.noteRunningMethods();
      ClassLookups.drain();
      StaticWrites.drain();
      SystemProperties.drain();
      synchronized (Wire.LOCK) {
        Observations.drain();
        CallPairs.drain();
        return Wire.take();
      }
    } finally {
      state.busy = wasBusy;
    }
  }

  /** A method was entered. */
  public static void hit(int method) {
    if (CallPairs.IS_ON) {
      CallPairs.entered(method);
    }
    see(method);
  }

  private static void see(int observation) {
    ThreadState testThread = ThreadState.testThread;
    if (testThread.context == Context.OUTSIDE && testThread.thread == Thread.currentThread()) {
      Observations.count(observation);
    } else {
      hitElsewhere(observation);
    }
  }

  /**
   * Opens a method's region. Returns the context that the method was called in, which is {@code
   * saved} unless that is still null.
   */
  public static Object enter(Object saved, int method) {
    ThreadState state = ThreadState.current();
    Context outer = state.context;
    state.context = outer.enter(method);
    return saved != null ? saved : outer;
  }

  /** Closes every region that was opened since {@code saved} was current, if any was. */
  public static void leave(Object saved) {
    if (saved != null) {
      ThreadState.current().context = (Context) saved;
    }
  }

  /** A method is about to put what its caller gave it in a static field. */
  public static void assigns(Object value, Object previous, int field, int method) {
    StaticWrites.assigns(value, previous, field, method);
  }

  /** A method is about to put what its caller gave it in the object that a static field holds. */
  public static void mutates(Object container, int field, int method) {
    StaticWrites.mutates(container, field, method);
  }

  /** The next use of reflection is the project's own, so no library will remember the answer. */
  public static void reflects() {
    ThreadState.current().reflects = true;
  }

  static void note(Observation observation) {
    see(observation.id);
  }

  static void note(Context context, int observation) {
    if (context.initialiser == null) {
      Observations.count(observation);
    }
    context.mark(observation);
  }

  private static void hitElsewhere(int observation) {
    ThreadState state = ThreadState.current();
    note(state.context, observation);
    state.share(observation);
  }
}
