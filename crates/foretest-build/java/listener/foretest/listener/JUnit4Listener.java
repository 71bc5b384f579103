package foretest.listener;

import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.runner.Description;
import org.junit.runner.Result;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;

/** Follows JUnit 4. Class-level set-up is in no scope, so all tests inherit it. */
public final class JUnit4Listener extends RunListener {
  private static final Set<RunNotifier> JOINED = Collections.newSetFromMap(new WeakHashMap<>());

  private final Map<Description, Integer> scopes = new ConcurrentHashMap<>();

  /**
   * The agent calls this whenever the build tool adds a listener. A test's own runs are left alone.
   */
  public static synchronized void join(Object run) {
    if (run instanceof RunNotifier && !Log.isInScope() && JOINED.add((RunNotifier) run)) {
      ((RunNotifier) run).addFirstListener(new JUnit4Listener());
    }
  }

  @Override
  public void testIgnored(Description test) {
    Log.closeLast(open(test));
  }

  @Override
  public void testStarted(Description test) {
    scopes.put(test, open(test));
  }

  @Override
  public void testFinished(Description test) {
    Integer scope = scopes.remove(test);
    if (scope != null) {
      Log.closeLast(scope);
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
