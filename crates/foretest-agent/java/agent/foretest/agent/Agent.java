package foretest.agent;

import foretest.agent.rewrite.Rewriter;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;

/** Starts recording. Everything here is on the boot class path, so every class can call it. */
public final class Agent {
  /** Whether the JVM is the build tool's own, and has loaded nothing of the project yet. */
  static volatile boolean awaitsTests;

  private static String waitingOptions;
  private static Instrumentation waitingInstrumentation;

  private Agent() {}

  /** {@code options} is the path of the settings file, in hexadecimal UTF-8. */
  public static void premain(String options, Instrumentation instrumentation) {
    if (Boolean.getBoolean("foretest.startsOnRequest")) {
      waitingOptions = options;
      waitingInstrumentation = instrumentation;
    } else {
      start(options, instrumentation);
    }
  }

  /** Starts in a JVM that has so far been busy with building, just before it runs the tests. */
  public static void startInBuildTool() {
    if (waitingOptions != null) {
      awaitsTests = true;
      start(waitingOptions, waitingInstrumentation);
      waitingOptions = null;
    }
  }

  private static void start(String options, Instrumentation instrumentation) {
    ThreadState state = ThreadState.testThread();
    state.busy = true;
    try {
      Places.load(fromHexadecimal(options));
      Memory.open(instrumentation);
      Rewriter rewriter = new Rewriter();
      JdkTransformer.install(instrumentation, rewriter);
      instrumentation.addTransformer(new ProjectTransformer(rewriter));
    } catch (IOException | ReflectiveOperationException | RuntimeException | LinkageError error) {
      Wire.broken("the recording agent could not start (" + error + ")");
    } finally {
      state.busy = false;
    }
  }

  private static String fromHexadecimal(String digits) {
    byte[] bytes = new byte[digits.length() / 2];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) Integer.parseInt(digits.substring(2 * i, 2 * i + 2), 16);
    }
    return new String(bytes, StandardCharsets.UTF_8);
  }
}
