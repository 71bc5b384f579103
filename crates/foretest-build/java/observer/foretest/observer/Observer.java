package foretest.observer;

import foretest.agent.Hooks;
import java.lang.instrument.Instrumentation;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * An agent for a build tool's or a compiler's JVM. It notes which files, variables and programs
 * each step of the build uses. It is on the boot class path, where callers find it by name.
 */
public final class Observer {
  private static final ThreadLocal<Step> CURRENT = new ThreadLocal<>();

  /** The running steps that may have handed work to other threads. */
  private static final List<Step> DELEGATING = new CopyOnWriteArrayList<>();

  private static volatile Accesses betweenSteps = new Accesses();
  private static Instrumentation instrumentation;
  private static HookInstaller installer;

  private Observer() {}

  private static final class Step {
    final Accesses accesses = new Accesses();
    final Step outer = CURRENT.get();
  }

  /** With the option {@code now} it starts at once, and else when {@link #start} is called. */
  public static void premain(String options, Instrumentation given) {
    instrumentation = given;
    if ("now".equals(options)) {
      start();
    }
  }

  /** Adds the hooks, unless that was done before. */
  public static synchronized void start() {
    if (installer == null) {
      installer = new HookInstaller();
      Hooks.divertTo(new Listener(installer));
      installer.install(instrumentation);
    }
  }

  /**
   * Begins a step on this thread. One that delegates also gets what is done by threads that are in
   * no step of their own.
   */
  public static void enter(boolean delegates) {
    Step step = new Step();
    CURRENT.set(step);
    if (delegates) {
      DELEGATING.add(step);
    }
  }

  /** Ends this thread's innermost step, and returns what it used. */
  public static Map<String, Object> leave() {
    Step step = CURRENT.get();
    CURRENT.set(step.outer);
    DELEGATING.remove(step);
    return step.accesses.describe(installer.hasFailed());
  }

  /** What was used outside every step since the last call. */
  public static Map<String, Object> drain() {
    Accesses drained = betweenSteps;
    betweenSteps = new Accesses();
    return drained.describe(installer.hasFailed());
  }

  static void note(Accesses.Kind kind, Object subject) {
    Step own = CURRENT.get();
    if (own != null) {
      own.accesses.add(kind, subject);
    } else if (DELEGATING.isEmpty()) {
      betweenSteps.add(kind, subject);
    } else {
      for (Step step : DELEGATING) {
        step.accesses.add(kind, subject);
      }
    }
  }
}
