package foretest.maven;

import java.util.Collections;
import java.util.Map;

/** Reports what each step used, as foretest's observer in this JVM saw it. */
final class Observation {
  private static final Map<String, Object> UNOBSERVED =
      Collections.singletonMap("is_incomplete", true);

  private final Channel channel;

  /** Null if a start script kept the observer out of this JVM. */
  private final Class<?> observer = findObserver();

  Observation(Channel channel) {
    this.channel = channel;
  }

  private static Class<?> findObserver() {
    try {
      return Class.forName("foretest.observer.Observer", true, null);
    } catch (ClassNotFoundException absent) {
      return null;
    }
  }

  void enter(boolean isGenerator) throws Exception {
    if (observer != null) {
      Reflect.call(observer, "enter", isGenerator);
    }
  }

  /** Ends this thread's step, and returns what it used. */
  Map<?, ?> leave(boolean isGenerator, boolean hasKnownInputs) throws Exception {
    return send(isGenerator ? "generator" : "tool", hasKnownInputs, "leave");
  }

  /** Reports what Maven itself has used. */
  void finish() throws Exception {
    send("tool", true, "drain");
  }

  private Map<?, ?> send(String reader, boolean hasKnownInputs, String method) throws Exception {
    Map<?, ?> accesses = observer == null ? UNOBSERVED : (Map<?, ?>) Reflect.call(observer, method);
    channel.send(
        "step", "reader", reader, "has_known_inputs", hasKnownInputs, "accesses", accesses);
    return accesses;
  }
}
