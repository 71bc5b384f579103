package foretest.runner;

import java.util.HashMap;
import java.util.Map;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Passes the Platform's events on. They may come from several threads. */
final class PlatformListener implements TestExecutionListener {
  private final Events events;
  private final PlatformSelection selection;
  private final Map<String, Integer> nodes = new HashMap<>();
  private final Map<String, TestName> names = new HashMap<>();

  /** Null if JUnit itself calls the project's listeners. */
  private final PlanListeners planListeners;

  PlatformListener(Events events, PlatformSelection selection, PlanListeners planListeners) {
    this.planListeners = planListeners;
    this.events = events;
    this.selection = selection;
  }

  @Override
  public void testPlanExecutionStarted(TestPlan plan) {
    events.listed(selection.testsIn(plan), false);
    // No node is open now, so all the tests of this JVM depend on what the listeners set up.
    if (planListeners != null) {
      planListeners.add(plan);
    }
    events.started(Events.ROOT);
    for (TestIdentifier engine : plan.getRoots()) {
      declareAll(plan, engine);
    }
  }

  @Override
  public void dynamicTestRegistered(TestIdentifier identifier) {
    node(identifier);
    if (planListeners != null) {
      planListeners.addToWhole(identifier);
    }
  }

  @Override
  public void executionSkipped(TestIdentifier identifier, String reason) {
    events.skipped(node(identifier), reason);
  }

  @Override
  public void executionStarted(TestIdentifier identifier) {
    events.started(node(identifier));
  }

  @Override
  public void executionFinished(TestIdentifier identifier, TestExecutionResult result) {
    int node = node(identifier);
    if (result.getStatus() != TestExecutionResult.Status.SUCCESSFUL) {
      Throwable thrown = result.getThrowable().orElse(null);
      if (thrown == null) {
        thrown = new AssertionError("the engine gave no reason");
      }
      if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
        events.aborted(node, thrown);
      } else {
        events.failed(node, thrown);
      }
    }
    events.ended(node);
    Thread.interrupted();
  }

  private void declareAll(TestPlan plan, TestIdentifier identifier) {
    node(identifier);
    for (TestIdentifier child : plan.getChildren(identifier)) {
      declareAll(plan, child);
    }
  }

  private synchronized int node(TestIdentifier identifier) {
    String uniqueId = identifier.getUniqueId();
    if (!nodes.containsKey(uniqueId)) {
      String parent = identifier.getParentId().orElse("");
      TestName name = names.getOrDefault(parent, selection.rootName());
      if (!PlatformSelection.isEngine(uniqueId)) {
        String label = identifier.getDisplayName();
        name =
            selection.name(name, identifier.getSource().orElse(null), label, identifier.isTest());
      }
      names.put(uniqueId, name);
      int parentNode = nodes.getOrDefault(parent, Events.ROOT);
      nodes.put(uniqueId, events.declare(parentNode, name, identifier.isTest()));
    }
    return nodes.get(uniqueId);
  }
}
