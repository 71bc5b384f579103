package foretest.listener;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.runner.Description;
import org.junit.runner.Result;
import org.junit.runner.notification.RunListener;

/** Follows JUnit 4 for Surefire. Class-level set-up is in no scope, so all tests inherit it. */
public final class JUnit4Listener extends RunListener {
  private final Map<Description, Integer> scopes = new ConcurrentHashMap<>();

  @Override
  public void testIgnored(Description test) {
    Log.close(open(test));
  }

  @Override
  public void testStarted(Description test) {
    scopes.put(test, open(test));
  }

  @Override
  public void testFinished(Description test) {
    Integer scope = scopes.remove(test);
    if (scope != null) {
      Log.close(scope);
    }
  }

  @Override
  public void testRunFinished(Result result) {
    Log.finished();
  }

  private static int open(Description test) {
    String method = test.getMethodName();
    return Log.open(Log.NO_SCOPE, true, test.getClassName(), method == null ? "" : method);
  }
}
