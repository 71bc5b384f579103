package foretest.listener;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Follows the JUnit Platform, which finds it as a service. */
public final class PlatformListener implements TestExecutionListener {
  private final Map<String, Integer> scopes = new ConcurrentHashMap<>();

  @Override
  public void executionSkipped(TestIdentifier identifier, String reason) {
    Log.close(open(identifier));
  }

  @Override
  public void executionStarted(TestIdentifier identifier) {
    scopes.put(identifier.getUniqueId(), open(identifier));
  }

  @Override
  public void executionFinished(TestIdentifier identifier, TestExecutionResult result) {
    Integer scope = scopes.remove(identifier.getUniqueId());
    if (scope != null) {
      Log.close(scope);
    }
  }

  @Override
  public void testPlanExecutionFinished(TestPlan plan) {
    Log.finished();
  }

  private int open(TestIdentifier identifier) {
    int parent = scopes.getOrDefault(identifier.getParentId().orElse(""), Log.NO_SCOPE);
    TestSource source = identifier.getSource().orElse(null);
    if (source instanceof MethodSource) {
      MethodSource method = (MethodSource) source;
      return Log.open(parent, identifier.isTest(), method.getClassName(), method.getMethodName());
    }
    String className = source instanceof ClassSource ? ((ClassSource) source).getClassName() : "";
    return Log.open(parent, identifier.isTest(), className, "");
  }
}
