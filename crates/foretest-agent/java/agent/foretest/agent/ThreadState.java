package foretest.agent;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** What the agent knows about one thread. */
final class Strand {
  private static final InheritableThreadLocal<Strand> OF_THREAD =
      new InheritableThreadLocal<Strand>() {
        @Override
        protected Strand initialValue() {
          return new Strand(null);
        }

        @Override
        protected Strand childValue(Strand creator) {
          return new Strand(creator);
        }
      };

  /** The threads that have run code of the project, and have not been seen to end. */
  private static final List<Strand> WORKERS = new ArrayList<>();

  /** The thread that drained last. It runs the tests, so it is found without a look-up. */
  static Strand lead = new Strand(null);

  Thread thread;
  Context context = Context.OUTSIDE;

  /** Whether the agent itself is at work on this thread, so that hooks have to keep quiet. */
  boolean busy;

  /** Whether code of the project is about to use reflection itself. */
  boolean reflects;

  /** Where to return to when Spring has found a test's context, or null. */
  Context beforeSpring;

  private Strand creator;
  private final Context birthplace;
  private boolean runsTests;
  private boolean hasWorked;
  private boolean isInProject;

  private Strand(Strand creator) {
    this.creator = creator;
    this.birthplace = creator == null ? Context.OUTSIDE : creator.context;
  }

  static Strand current() {
    Strand strand = lead;
    return strand.thread == Thread.currentThread() ? strand : OF_THREAD.get();
  }

  /** Makes the current thread the lead. */
  static Strand lead() {
    Strand strand = current();
    strand.thread = Thread.currentThread();
    strand.runsTests = true;
    lead = strand;
    return strand;
  }

  /** Another thread may be waiting for this one, so the fact counts for its regions too. */
  void share(int fact) {
    if (runsTests) {
      return;
    }
    lead.context.mark(fact);
    Strand parent = creator;
    if (parent != null) {
      parent.context.mark(fact);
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
  static void noteLingering() {
    Strand[] workers;
    synchronized (Wire.LOCK) {
      if (WORKERS.isEmpty()) {
        return;
      }
      forgetEnded();
      workers = WORKERS.toArray(new Strand[0]);
    }
    for (Strand worker : workers) {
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
      for (Fact method : project.methodsNamed(frame.getMethodName())) {
        if (birthplace == Context.OUTSIDE) {
          isInProject = true;
          Facts.count(method.id);
        } else {
          birthplace.mark(method.id);
        }
      }
    }
  }

  private static void forgetEnded() {
    for (Iterator<Strand> workers = WORKERS.iterator(); workers.hasNext(); ) {
      Strand worker = workers.next();
      if (worker.runsTests || !worker.thread.isAlive()) {
        worker.creator = null;
        workers.remove();
      }
    }
  }
}
