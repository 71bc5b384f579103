package foretest.agent;

import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.List;

/** What the probes in the project's methods call, and what the test runner drains. */
@SuppressWarnings("removal") // Projects may still have a security manager.
public final class Recorder {
  private Recorder() {}

  /** All that was seen since the last call. */
  public static byte[] drain() {
    ThreadState state = ThreadState.testThread();
    boolean wasBusy = state.busy;
    state.busy = true;
    try {
      return AccessController.doPrivileged(new Drain());
    } catch (RuntimeException | LinkageError error) {
      Wire.failed(error);
      return Wire.take();
    } finally {
      state.busy = wasBusy;
    }
  }

  /** A method was entered. */
  public static void hit(int method) {
    if (CallPairs.IS_ON) {
      CallPairs.entered(method);
    }
    ThreadState testThread = ThreadState.testThread;
    if (testThread.context == Context.OUTSIDE && testThread.thread == Thread.currentThread()) {
      Observations.count(method);
    } else {
      hitElsewhere(method);
    }
  }

  /** Opens an initialiser's region. Returns the context that it was called in. */
  public static Object enterInitialiser(int method) {
    ThreadState state = ThreadState.current();
    Context outer = state.context;
    state.context = outer.enter(Observations.get(method));
    return outer;
  }

  /**
   * Opens the region for a method's fills, unless {@code saved} says that it is open. Returns the
   * context that the method was called in.
   */
  @SlowPath
  public static Object enterFill(Object saved, int method) {
    if (saved != null) {
      return saved;
    }
    ThreadState state = ThreadState.current();
    Context outer = state.context;
    Observation filler = Observations.get(method);
    state.context = outer.enter(Author.ofFills(filler, outer));
    state.context.mark(filler);
    return outer;
  }

  /** Closes every region that was opened since {@code saved} was current, if any was. */
  public static void leave(Object saved) {
    if (saved != null) {
      ThreadState state = ThreadState.current();
      Context inner = state.context;
      Context outer = (Context) saved;
      try {
        if (inner.writer != outer.writer && inner.writer != null) {
          settle(state, inner.writer, outer.writer);
        }
      } finally {
        state.context = outer;
      }
    }
  }

  /** The next use of reflection is the project's own, so no library will remember the answer. */
  public static void reflects() {
    ThreadState.current().reflects = true;
  }

  /** In a region, or on another thread. */
  @SlowPath
  private static void hitElsewhere(int method) {
    note(Observations.get(method));
  }

  static void note(Observation observation) {
    ThreadState state = ThreadState.current();
    note(state.context, observation);
    state.share(observation);
  }

  static void note(Context context, Observation observation) {
    if (context.initialiser == null) {
      Observations.count(observation);
    }
    context.mark(observation);
  }

  @SlowPath
  private static void settle(ThreadState state, Observation writer, Observation outer) {
    boolean wasBusy = state.busy;
    state.busy = true;
    try {
      SharedState.settleFor(writer, outer);
    } catch (RuntimeException error) {
      Wire.failed(error);
    } finally {
      state.busy = wasBusy;
    }
  }

  private static final class Drain implements PrivilegedAction<byte[]> {
    @Override
    public byte[] run() {
      ThreadState.noteRunningMethods();
      ClassLookups.drain();
      synchronized (SharedState.LOCK) {
        SpringContexts.drain();
        JvmSettings.drain();
        List<ContentsUse> again = SharedState.drain();
        byte[] taken;
        synchronized (Wire.LOCK) {
          StateName.drain();
          FieldIds.drain();
          Observations.drain();
          CallPairs.drain();
          taken = Wire.take();
        }
        for (ContentsUse use : again) {
          use.carryOver();
        }
        return taken;
      }
    }
  }
}
