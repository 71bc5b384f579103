package foretest.listener;

import java.util.ArrayDeque;
import java.util.Deque;
import org.testng.IInvokedMethod;
import org.testng.IInvokedMethodListener;
import org.testng.ISuite;
import org.testng.ISuiteListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;

/** Follows TestNG, which finds it as a service. */
public final class TestNgListener implements IInvokedMethodListener, ISuiteListener {
  private final ThreadLocal<Deque<Integer>> scopes = ThreadLocal.withInitial(ArrayDeque::new);

  @Override
  public void beforeInvocation(IInvokedMethod invoked, ITestResult result) {
    ITestNGMethod method = invoked.getTestMethod();
    if (servesOneClass(invoked)) {
      String className = method.getTestClass().getRealClass().getName();
      String name = invoked.isTestMethod() ? method.getMethodName() : "";
      scopes.get().push(Log.open(Log.NO_SCOPE, true, className, name));
    }
  }

  @Override
  public void afterInvocation(IInvokedMethod invoked, ITestResult result) {
    if (servesOneClass(invoked) && !scopes.get().isEmpty()) {
      Log.close(scopes.get().pop());
    }
  }

  @Override
  public void onStart(ISuite suite) {}

  @Override
  public void onFinish(ISuite suite) {
    Log.finished();
  }

  /** Wider set-up stays in no scope, so all tests inherit it. */
  private static boolean servesOneClass(IInvokedMethod invoked) {
    ITestNGMethod method = invoked.getTestMethod();
    return method.getTestClass() != null
        && (invoked.isTestMethod()
            || method.isBeforeMethodConfiguration()
            || method.isAfterMethodConfiguration()
            || method.isBeforeClassConfiguration()
            || method.isAfterClassConfiguration());
  }
}
