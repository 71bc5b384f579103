package foretest.runner;

import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.testng.IConfigurationListener;
import org.testng.ITestContext;
import org.testng.ITestListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.SkipException;
import org.testng.xml.XmlClass;

/** Passes TestNG's events on. Set-up methods run outside the tests, so all tests inherit them. */
final class TestNgListener implements ITestListener, IConfigurationListener {
  private static final int NO_NODE = 0;

  private final Events events;
  private final TestNgClass root;
  private final Set<String> otherClasses = new HashSet<>();
  private final Map<ITestResult, Integer> running = new IdentityHashMap<>();
  private final Map<String, Integer> casesSoFar = new HashMap<>();

  TestNgListener(Events events, TestNgClass root, List<XmlClass> otherClasses) {
    this.events = events;
    this.root = root;
    for (XmlClass other : otherClasses) {
      this.otherClasses.add(other.getName());
    }
  }

  @Override
  public synchronized void onTestStart(ITestResult result) {
    String className = result.getTestClass().getRealClass().getName();
    if (otherClasses.contains(className)) {
      // It runs as set-up, and has its own outcome elsewhere.
      running.put(result, NO_NODE);
      return;
    }
    String id = className + '#' + result.getMethod().getMethodName();
    int count = casesSoFar.getOrDefault(id, 0) + 1;
    casesSoFar.put(id, count);
    // The arguments are not printed: their toString() is the project's code.
    String invocation = result.getParameters().length > 0 ? "[" + count + "]" : "";
    TestName name =
        root.tests.containsKey(root.type.getName())
            ? new TestName(className, root.type.getName(), id + invocation)
            : new TestName(className, id, invocation);
    int node = events.declare(Events.ROOT, name, true);
    running.put(result, node);
    events.started(node);
  }

  @Override
  public void onTestSuccess(ITestResult result) {
    end(result, null, false);
  }

  @Override
  public void onTestFailure(ITestResult result) {
    end(result, thrownBy(result), false);
  }

  @Override
  public void onTestSkipped(ITestResult result) {
    end(result, thrownBy(result), true);
  }

  @Override
  public void onTestFailedButWithinSuccessPercentage(ITestResult result) {
    end(result, null, false);
  }

  @Override
  public void onConfigurationFailure(ITestResult result) {
    onConfigurationSuccess(result);
    events.failed(Events.ROOT, thrownBy(result));
  }

  @Override
  public void onConfigurationSuccess(ITestResult result) {
    ITestNGMethod method = result.getMethod();
    boolean servesOneClass =
        method.isBeforeMethodConfiguration()
            || method.isAfterMethodConfiguration()
            || method.isBeforeClassConfiguration()
            || method.isAfterClassConfiguration();
    if (!servesOneClass) {
      // The build runs it once in a JVM, and a second time might find its port taken.
      events.requireNewJvm();
    }
  }

  @Override
  public void onConfigurationSkip(ITestResult result) {}

  @Override
  public void onStart(ITestContext context) {}

  @Override
  public void onFinish(ITestContext context) {}

  /** Some versions end a test with another result than they started it with, or never start it. */
  private synchronized int node(ITestResult result) {
    if (!running.containsKey(result)) {
      for (ITestResult started : running.keySet()) {
        if (started.getMethod().equals(result.getMethod())) {
          return running.remove(started);
        }
      }
      onTestStart(result);
    }
    return running.remove(result);
  }

  private void end(ITestResult result, Throwable thrown, boolean isSkip) {
    int node = node(result);
    if (node == NO_NODE) {
      return;
    }
    if (isSkip) {
      events.aborted(node, thrown);
    } else if (thrown != null) {
      events.failed(node, thrown);
    }
    events.ended(node);
    Thread.interrupted();
  }

  private static Throwable thrownBy(ITestResult result) {
    Throwable thrown = result.getThrowable();
    return thrown == null ? new SkipException("TestNG gave no reason") : thrown;
  }
}
