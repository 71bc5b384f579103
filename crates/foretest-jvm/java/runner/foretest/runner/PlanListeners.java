package foretest.runner;

import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.ServiceLoader;
import org.junit.platform.engine.ConfigurationParameters;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/**
 * The listeners that the project registers as services. As in the build, they hear of one test plan
 * for the whole JVM: it starts with the first request, grows with each, and finishes at the end.
 */
final class PlanListeners {
  private final List<TestExecutionListener> listeners = new ArrayList<>();
  private TestPlan whole;

  /** Whether any but JUnit's own are registered. It loads none. */
  static boolean areRegistered() throws IOException {
    String service = "META-INF/services/" + TestExecutionListener.class.getName();
    for (URL url : Collections.list(Reflection.loader().getResources(service))) {
      if (!url.getPath().matches(".*/junit-platform-[^/]*\\.jar!/.*")) {
        return true;
      }
    }
    return false;
  }

  PlanListeners(ConfigurationParameters configuration) {
    String deactivated =
        configuration.get("junit.platform.execution.listeners.deactivate").orElse("");
    for (TestExecutionListener listener : ServiceLoader.load(TestExecutionListener.class)) {
      if (!matchesAny(deactivated, listener.getClass().getName())) {
        listeners.add(listener);
      }
    }
  }

  /** Patterns have commas between them. A dot also stands for a dollar sign. */
  private static boolean matchesAny(String patterns, String className) {
    for (String pattern : patterns.split(",")) {
      String regex = pattern.trim().replace("$", "\\$").replace(".", "[.$]").replace("*", ".+");
      if (className.matches(regex)) {
        return true;
      }
    }
    return false;
  }

  /** Stand-ins that pass on all that is said about tests, and nothing about a request's plan. */
  List<TestExecutionListener> forOneRequest() {
    List<TestExecutionListener> standIns = new ArrayList<>();
    for (TestExecutionListener listener : listeners) {
      Object standIn =
          Proxy.newProxyInstance(
              Reflection.loader(),
              new Class<?>[] {TestExecutionListener.class},
              (proxy, method, args) ->
                  method.getName().startsWith("testPlan") ? null : method.invoke(listener, args));
      standIns.add((TestExecutionListener) standIn);
    }
    return standIns;
  }

  void add(TestPlan plan) {
    if (whole == null) {
      whole = plan;
      for (TestExecutionListener listener : listeners) {
        quietly(() -> listener.testPlanExecutionStarted(plan));
      }
      return;
    }
    for (TestIdentifier engine : plan.getRoots()) {
      for (TestIdentifier identifier : plan.getDescendants(engine)) {
        addToWhole(identifier);
      }
    }
  }

  synchronized void addToWhole(TestIdentifier identifier) {
    Method internal = Reflection.method(TestPlan.class, "addInternal", 1);
    try {
      Reflection.call(whole, internal == null ? "add" : "addInternal", identifier);
    } catch (ReflectiveOperationException unmodifiable) {
      // A listener that looks this test up in the plan does not find it.
    }
  }

  void finish() {
    for (int i = listeners.size() - 1; i >= 0 && whole != null; i--) {
      TestExecutionListener listener = listeners.get(i);
      quietly(() -> listener.testPlanExecutionFinished(whole));
    }
  }

  /** JUnit too only logs what a listener throws. */
  private static void quietly(Runnable call) {
    try {
      call.run();
    } catch (RuntimeException | LinkageError | AssertionError thrown) {
      thrown.printStackTrace();
    }
  }
}
