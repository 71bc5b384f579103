package foretest.listener;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import junit.framework.AssertionFailedError;
import junit.framework.Test;
import junit.framework.TestCase;
import junit.framework.TestListener;
import junit.framework.TestResult;

/** Follows JUnit 3. A decorator's set-up is in no scope, so all tests inherit it. */
public final class JUnit3Listener implements TestListener {
  private static final Set<TestResult> JOINED = Collections.newSetFromMap(new WeakHashMap<>());

  private final Map<Test, Integer> scopes = Collections.synchronizedMap(new IdentityHashMap<>());

  /**
   * The agent calls this whenever the build tool adds a listener. A test's own runs are left alone.
   */
  public static synchronized void join(Object run) {
    if (run instanceof TestResult && !Log.isInScope() && JOINED.add((TestResult) run)) {
      ((TestResult) run).addListener(new JUnit3Listener());
    }
  }

  @Override
  public void startTest(Test test) {
    String method = test instanceof TestCase ? ((TestCase) test).getName() : null;
    scopes.put(
        test,
        Log.open(Log.NO_SCOPE, true, test.getClass().getName(), method == null ? "" : method));
  }

  @Override
  public void endTest(Test test) {
    Integer scope = scopes.remove(test);
    if (scope != null) {
      Log.closeLast(scope);
    }
  }

  @Override
  public void addError(Test test, Throwable thrown) {}

  @Override
  public void addFailure(Test test, AssertionFailedError failure) {}
}
