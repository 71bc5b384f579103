package foretest.runner;

import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;

/** A test JVM. Tests run on the main thread, as in the build, while another one takes commands. */
public final class Main implements Runnable {
  private static final int WARM_UP = 1;
  private static final int REQUEST = 2;
  private static final int DUMP_THREADS = 3;
  private static final int QUIT = 4;
  private static final int WARM_UP_FULLY = 5;
  private static final int WARM_UP_STEPS = 24;

  /** Given up when memory runs out, so that there is room to say so. */
  private byte[] reserve = new byte[256 * 1024];

  private final Channel channel;
  private final Events events;
  private final Thread shutdown;
  private final PrintStream out;
  private final PrintStream err;
  private final Queue<Object> work = new ArrayDeque<>();
  private int warmUpSteps;

  private Main(Channel channel) throws IOException {
    this.channel = channel;
    events = new Events(channel);
    shutdown = new Shutdown(channel);
    out = new Capture(events);
    err = new Capture(events);
  }

  /** Serves foretest through the channel in the folder {@code args[0]}. */
  public static void main(String[] args) throws IOException {
    Main main = new Main(Channel.open(new File(args[0])));
    try {
      main.serve();
    } catch (Throwable fatal) {
      main.reserve = null;
      main.events.die(fatal instanceof InvocationTargetException ? fatal.getCause() : fatal);
    }
  }

  private void serve() throws Exception {
    Settings settings = new Settings(channel);
    for (Map.Entry<String, String> property : settings.systemProperties.entrySet()) {
      System.setProperty(property.getKey(), property.getValue());
    }
    captureOutput();
    Runtime.getRuntime().addShutdownHook(shutdown);
    // Outside the main group, which tests count and interrupt.
    Thread listener = new Thread(Thread.currentThread().getThreadGroup().getParent(), this);
    listener.setName("foretest-commands");
    listener.setDaemon(true);
    listener.start();
    Class<? extends Driver> type = Class.forName(settings.driver).asSubclass(Driver.class);
    Driver driver =
        type.getDeclaredConstructor(Settings.class, Events.class).newInstance(settings, events);
    channel.send(new Message(Message.READY));
    for (Object next = take(); !next.equals(QUIT); next = take()) {
      if (next instanceof Request) {
        serve(driver, (Request) next);
      } else if (next.equals(WARM_UP_FULLY)) {
        warmUpFully(driver);
      } else {
        warmUp(driver);
      }
    }
    driver.close();
    channel.send(new Message(Message.DONE).flag(true));
    Runtime.getRuntime().removeShutdownHook(shutdown);
    System.exit(0);
  }

  private void serve(Driver driver, Request request) throws Exception {
    captureOutput();
    driver.prepare();
    events.started(Events.DISCOVERY);
    try {
      driver.serve(Class.forName(request.root, false, Reflection.loader()), request);
    } catch (OutOfMemoryError fatal) {
      throw fatal;
    } catch (Throwable thrown) {
      Throwable cause = thrown instanceof InvocationTargetException ? thrown.getCause() : thrown;
      events.failed(Events.ROOT, cause);
    }
    events.ended(Events.DISCOVERY);
    events.ended(Events.ROOT);
    events.done();
  }

  private static void warmUp(Driver driver) {
    try {
      driver.warmUp();
      Stacks.describe(new Message(Message.THREW), new AssertionError());
    } catch (Exception | LinkageError harmless) {
      // The first test is only slower for it.
    }
  }

  /** Repeats the warm-up until its code is compiled, or there is real work. */
  private void warmUpFully(Driver driver) {
    for (; warmUpSteps < WARM_UP_STEPS && isIdle(); warmUpSteps++) {
      warmUp(driver);
      try {
        Class.forName("foretest.agent.InstrumenterWarmup")
            .getMethod("step", int.class)
            .invoke(null, warmUpSteps);
      } catch (ReflectiveOperationException noAgentOrTooNewJdk) {
        // The first test is only slower for it.
      }
    }
  }

  private synchronized boolean isIdle() {
    return work.isEmpty();
  }

  private void captureOutput() {
    System.setOut(out);
    System.setErr(err);
  }

  private synchronized Object take() {
    while (work.isEmpty()) {
      try {
        wait();
      } catch (InterruptedException byATest) {
        // Only foretest ends this JVM.
      }
    }
    Thread.interrupted();
    return work.remove();
  }

  private synchronized void put(Object item) {
    work.add(item);
    notifyAll();
  }

  /** Takes commands. It ends before the JVM does, whose exit would wait for a blocked read. */
  @Override
  public void run() {
    try {
      for (int command = 0; command != QUIT; ) {
        command = channel.readByte();
        if (command == DUMP_THREADS) {
          events.dumpThreads(Integer.parseInt(channel.readText()));
        } else if (command == REQUEST) {
          put(new Request(channel));
        } else if (command == WARM_UP || command == WARM_UP_FULLY || command == QUIT) {
          put(command);
        }
      }
    } catch (IOException closed) {
      Shutdown.haltWithDescendants();
    }
  }
}
