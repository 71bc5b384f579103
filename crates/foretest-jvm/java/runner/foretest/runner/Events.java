package foretest.runner;

import java.io.IOException;
import java.lang.reflect.Method;
import java.security.AccessController;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/**
 * What a driver tells foretest. The work of one request is a tree of numbered nodes, each declared
 * before it starts. foretest turns these events into outcomes.
 */
final class Events {
  /** The node in which a root class is searched for tests. */
  static final int DISCOVERY = 1;

  /** The container of all that a request runs. */
  static final int ROOT = 2;

  /** What the log of probes calls a scope's events. */
  private static final int DECLARED = 1;

  private static final int STARTED = 2;
  private static final int ENDED = 3;

  private final Channel channel;
  private final Method drain = findRecorder();
  private final Method probeLog = findProbeLog();
  private final Coverage coverage = Coverage.ifWanted();
  private final Map<Integer, Thread> threads = new HashMap<>();
  private final ThreadLocal<Integer> nodeOfThread = new ThreadLocal<>();
  private int lastNode = ROOT;
  private boolean needsNewJvm;

  Events(Channel channel) {
    this.channel = channel;
  }

  private static Method findRecorder() {
    try {
      return Class.forName("foretest.agent.Recorder").getMethod("drain");
    } catch (ReflectiveOperationException notRecording) {
      return null;
    }
  }

  /** Null unless this is a run with {@code --coverage}. */
  private static Method findProbeLog() {
    try {
      return System.getProperty("foretest.probes") == null
          ? null
          : Class.forName("foretest.coverage.ProbeLog")
              .getMethod("note", int.class, int.class, int.class, String.class);
    } catch (ReflectiveOperationException noAgent) {
      throw new IllegalStateException("the log of probes was not started", noAgent);
    }
  }

  /** Ends the discovery, with each test's id and tags. */
  void listed(Map<String, ? extends Collection<String>> tests, boolean keepWhole) {
    Message message = new Message(Message.LISTED).flag(keepWhole).number(tests.size());
    for (Map.Entry<String, ? extends Collection<String>> test : tests.entrySet()) {
      message.text(test.getKey()).number(test.getValue().size());
      for (String tag : test.getValue()) {
        message.text(tag);
      }
    }
    channel.send(message);
    ended(DISCOVERY);
  }

  /** Declares a container, or with {@code isCase} something that has an outcome of its own. */
  synchronized int declare(int parent, TestName name, boolean isCase) {
    Message message = new Message(Message.DECLARED).number(++lastNode).number(parent).flag(isCase);
    channel.send(message.text(name.className).text(name.id).text(name.invocation));
    if (coverage != null) {
      coverage.declared(lastNode, name.className);
    }
    logProbes(DECLARED, lastNode, parent, name.id.isEmpty() ? name.className : name.id);
    return lastNode;
  }

  synchronized void started(int node) {
    threads.put(node, Thread.currentThread());
    nodeOfThread.set(node);
    if (node == DISCOVERY) {
      // What the search covers counts for the whole request.
      logProbes(DECLARED, ROOT, 0, "");
    }
    logProbes(STARTED, Math.max(node, ROOT), 0, "");
    forwardRecording();
    channel.send(new Message(Message.STARTED).number(node).now());
  }

  void failed(int node, Throwable thrown) {
    channel.send(Stacks.describe(new Message(Message.THREW).number(node).flag(false), thrown));
  }

  /** An assumption did not hold. */
  void aborted(int node, Throwable thrown) {
    channel.send(Stacks.describe(new Message(Message.THREW).number(node).flag(true), thrown));
  }

  /** The node is disabled. */
  void skipped(int node, String reason) {
    channel.send(new Message(Message.SKIPPED).number(node).text(reason));
  }

  synchronized void ended(int node) {
    Message message = new Message(Message.ENDED).number(node).now();
    threads.remove(node);
    nodeOfThread.remove();
    saveCoverage(node);
    logProbes(ENDED, node, 0, "");
    forwardRecording();
    channel.send(message);
  }

  /** An entry of Jupiter's root store was written, or one that an earlier request left was read. */
  void usedStore(int entry, boolean isWrite) {
    channel.send(new Message(Message.USED_STORE).number(entry).flag(isWrite));
  }

  /**
   * A key of the root store, by a name that is the same in every JVM, was looked up or given a
   * value.
   */
  void usedKey(String name, boolean isWrite) {
    channel.send(new Message(Message.USED_KEY).text(name).flag(isWrite));
  }

  /** The entry holds something that is closed when the JVM ends. */
  void storedResource(int entry, String className) {
    channel.send(new Message(Message.STORED_RESOURCE).number(entry).text(className));
  }

  /** Asks that the next request go to another JVM. */
  synchronized void requireNewJvm() {
    needsNewJvm = true;
  }

  /** The request is over. */
  synchronized void done() {
    threads.clear();
    forwardRecording();
    channel.send(new Message(Message.DONE).flag(needsNewJvm));
  }

  void printed(byte[] bytes, int offset, int length) {
    Integer node = nodeOfThread.get();
    Message message = new Message(Message.OUTPUT).number(node == null ? 0 : node);
    channel.send(message.bytes(bytes, offset, length));
  }

  void dumpThreads(int stuckNode) {
    Thread stuck;
    synchronized (this) {
      stuck = threads.get(stuckNode);
    }
    channel.send(Stacks.dumpThreads(new Message(Message.THREADS), stuck));
  }

  private void saveCoverage(int endedNode) {
    try {
      if (coverage != null && endedNode == ROOT) {
        coverage.reset();
      } else if (coverage != null) {
        coverage.ended(endedNode);
      }
    } catch (IOException | ReflectiveOperationException lost) {
      die(lost);
    }
  }

  private void logProbes(int event, int node, int parent, String name) {
    try {
      if (probeLog != null) {
        probeLog.invoke(null, event, node, parent, name);
      }
    } catch (ReflectiveOperationException lost) {
      die(lost);
    }
  }

  private void forwardRecording() {
    if (drain == null) {
      return;
    }
    try {
      byte[] seen = drainRecorder();
      if (seen != null && seen.length > 0) {
        channel.send(new Message(Message.RECORDED).bytes(seen, 0, seen.length));
      }
    } catch (ReflectiveOperationException lost) {
      // Going on would store a pass with some of its dependencies missing.
      die(lost.getCause() == null ? lost : lost.getCause());
    }
  }

  /** The framework's code is on the stack, and a security policy may grant that little. */
  @SuppressWarnings("removal")
  private byte[] drainRecorder() throws ReflectiveOperationException {
    if (System.getSecurityManager() == null) {
      return (byte[]) drain.invoke(null);
    }
    try {
      return (byte[])
          AccessController.doPrivileged(
              (PrivilegedExceptionAction<Object>) () -> drain.invoke(null));
    } catch (PrivilegedActionException wrapped) {
      throw (ReflectiveOperationException) wrapped.getException();
    }
  }

  /** Ends a JVM that can no longer be trusted. foretest blames what was running. */
  void die(Throwable cause) {
    try {
      channel.send(Stacks.describe(new Message(Message.DYING), cause));
    } finally {
      Shutdown.haltWithDescendants();
    }
  }
}
