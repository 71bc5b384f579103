package foretest.listener;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.security.AccessController;
import java.security.PrivilegedAction;

/**
 * Writes down, in a JVM that the build tool started, when each test ran and what the agent saw in
 * between. {@code log.rs} reads the file, and trusts it only if its last entry says that the
 * framework finished.
 */
final class Log {
  static final int NO_SCOPE = 0;

  private static final int SEEN = 1;
  private static final int OPENED = 2;
  private static final int CLOSED = 3;
  private static final int FINISHED = 4;

  /** What the log of probes calls a scope's events. */
  private static final int DECLARED = 1;

  private static final int STARTED = 2;
  private static final int ENDED = 3;

  private static Method drain;
  private static Method probeLog;
  private static DataOutputStream out;
  private static int lastScope;
  private static int openScopes;

  private Log() {}

  static {
    withOwnPermissions(Log::start);
  }

  private static void start() {
    try {
      drain = Class.forName("foretest.agent.Recorder").getMethod("drain");
      if (System.getProperty("foretest.probes") != null) {
        probeLog =
            Class.forName("foretest.coverage.ProbeLog")
                .getMethod("note", int.class, int.class, int.class, String.class);
      }
      File file = File.createTempFile("jvm", ".log", new File(System.getProperty("foretest.logs")));
      out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(file)));
    } catch (IOException | ReflectiveOperationException notRecorded) {
      // Such as a JVM that a test started with its own class path.
    }
  }

  /** Returns the new scope's number. The names may be empty. */
  static synchronized int open(int parent, boolean isTest, String className, String method) {
    openScopes++;
    write(OPENED, ++lastScope, parent, isTest ? 1 : 0, className + '#' + method);
    return lastScope;
  }

  static synchronized void close(int scope) {
    openScopes--;
    write(CLOSED, scope, NO_SCOPE, 0, "");
  }

  /** For a framework that does not say which test is the last. */
  static synchronized void closeLast(int scope) {
    close(scope);
    finished();
  }

  static synchronized boolean isInScope() {
    return openScopes > 0;
  }

  /** The framework has finished what it was given. */
  static synchronized void finished() {
    write(FINISHED, NO_SCOPE, NO_SCOPE, 0, "");
  }

  private static void write(int kind, int scope, int parent, int flag, String name) {
    if (out != null) {
      withOwnPermissions(() -> append(kind, scope, parent, flag, name));
    }
  }

  /** The framework's code is on the stack, and a security policy may grant that little. */
  @SuppressWarnings("removal")
  private static void withOwnPermissions(Runnable action) {
    AccessController.doPrivileged(
        (PrivilegedAction<Void>)
            () -> {
              action.run();
              return null;
            });
  }

  private static void append(int kind, int scope, int parent, int flag, String name) {
    try {
      logProbes(kind, scope, parent, name);
      entry(SEEN, NO_SCOPE, NO_SCOPE, 0, (byte[]) drain.invoke(null));
      entry(kind, scope, parent, flag, name.getBytes(StandardCharsets.UTF_8));
      out.flush();
    } catch (IOException | ReflectiveOperationException lost) {
      // The file now does not end as a finished one.
      out = null;
    }
  }

  private static void logProbes(int kind, int scope, int parent, String name)
      throws ReflectiveOperationException {
    if (probeLog != null && kind == OPENED) {
      probeLog.invoke(null, DECLARED, scope, parent, name);
      probeLog.invoke(null, STARTED, scope, parent, "");
    } else if (probeLog != null) {
      probeLog.invoke(null, ENDED, scope, parent, "");
    }
  }

  private static void entry(int kind, int scope, int parent, int flag, byte[] body)
      throws IOException {
    for (int number : new int[] {kind, scope, parent, flag, body.length}) {
      out.writeInt(number);
    }
    out.write(body);
  }
}
