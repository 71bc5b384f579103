package foretest.agent;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** What the agent knows about one thread. */
final class ThreadState {
  private static final InheritableThreadLocal<ThreadState> OF_THREAD =
      new InheritableThreadLocal<ThreadState>() {
        @Override
        protected ThreadState initialValue() {
          return new ThreadState(null);
        }

        @Override
        protected ThreadState childValue(ThreadState creator) {
          return new ThreadState(creator);
        }
      };

  /** The threads that have run code of the project, and have not been seen to end. */
  private static final List<ThreadState> WORKERS = new ArrayList<>();

  /** The thread that drained last. It runs the tests, so it is found without a look-up. */
  static ThreadState testThread = new ThreadState(null);

  Thread thread;
  Context context = Context.OUTSIDE;

  /** Whether the agent itself is at work on this thread, so that hooks have to keep quiet. */
  boolean busy;

  /** Whether code of the project is about to use reflection itself. */
  boolean reflects;

  /** The folder of the known scan that began last, or null. See {@link Scans}. */
  String scannedFolder;

  /** Whether the pointcut that Spring tried last can only match annotated methods. */
  boolean pointcutGoesByAnnotations;

  private ThreadState creator;
  private final Context startedIn;
  private boolean runsTests;
  private boolean hasWorked;
  private boolean isInProject;

  private ThreadState(ThreadState creator) {
    this.creator = creator;
    this.startedIn = creator == null ? Context.OUTSIDE : creator.context;
  }

  static ThreadState current() {
    ThreadState state = testThread;
    return state.thread == Thread.currentThread() ? state : OF_THREAD.get();
  }

  /** Makes the current thread the one that runs the tests. */
  static ThreadState testThread() {
    ThreadState state = current();
    state.thread = Thread.currentThread();
    state.runsTests = true;
    testThread = state;
    return state;
  }

  /** The threads that run the project's code. */
  static List<Thread> threads() {
    List<Thread> threads = new ArrayList<>();
    if (testThread.thread != null) {
      threads.add(testThread.thread);
    }
    synchronized (Wire.LOCK) {
      for (ThreadState worker : WORKERS) {
        if (!worker.runsTests) {
          threads.add(worker.thread);
        }
      }
    }
    return threads;
  }

  /** Another thread may be waiting for this one, so the observation counts for its regions too. */
  void share(Observation observation) {
    if (runsTests) {
      return;
    }
    testThread.context.mark(observation);
    ThreadState parent = creator;
    if (parent != null) {
      parent.context.mark(observation);
    }
    hasWorked = true;
    if (thread == null) {
      synchronized (Wire.LOCK) {
        thread = Thread.currentThread();
        if (WORKERS.size() % 1024 == 1023) {
          forgetEnded();
        }
        WORKERS.add(this);
      }
    }
  }

  /**
   * Notes the methods that other threads are still inside. A worker's loop is entered once, and
   * then serves every later test. If a region started the thread, the loop belongs to that region.
   */
  static void noteRunningMethods() {
    ThreadState[] workers;
    synchronized (Wire.LOCK) {
      if (WORKERS.isEmpty()) {
        return;
      }
      forgetEnded();
      workers = WORKERS.toArray(new ThreadState[0]);
    }
    for (ThreadState worker : workers) {
      if (worker.hasWorked || worker.isInProject) {
        worker.noteStack();
      }
    }
  }

  private void noteStack() {
    hasWorked = false;
    isInProject = false;
    for (StackTraceElement frame : thread.getStackTrace()) {
      ProjectClass project = ProjectClass.named(frame.getClassName());
      if (project == null) {
        continue;
      }
      for (Observation method : project.methodsNamed(frame.getMethodName())) {
        if (startedIn == Context.OUTSIDE) {
          isInProject = true;
          Observations.count(method.id);
        } else {
          startedIn.mark(method);
        }
      }
    }
  }

  private static void forgetEnded() {
    for (Iterator<ThreadState> workers = WORKERS.iterator(); workers.hasNext(); ) {
      ThreadState worker = workers.next();
      if (worker.runsTests || !worker.thread.isAlive()) {
        worker.creator = null;
        workers.remove();
      }
    }
  }
}
