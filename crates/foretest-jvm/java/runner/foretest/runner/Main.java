package foretest.runner;

import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;

/** A test JVM. Tests run on the main thread, as in the build, while another one takes commands. */
public final class Main implements Runnable {
  private static final int WARM_UP = 1;
  private static final int REQUEST = 2;
  private static final int DUMP_THREADS = 3;
  private static final int QUIT = 4;
  private static final int WARM_UP_FULLY = 5;
  private static final int PRELOAD = 6;
  private static final int REDEFINE = 7;
  private static final int RELOAD = 8;
  private static final int MEASURE = 9;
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
  private Settings settings;
  private Driver driver;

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
    settings = new Settings(channel);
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
    driver = newDriver();
    channel.send(new Message(Message.READY));
    for (Object next = take(); !next.equals(QUIT); next = take()) {
      if (next instanceof Request) {
        serve((Request) next);
      } else if (next instanceof Errand) {
        ((Errand) next).run();
      } else if (next.equals(WARM_UP_FULLY)) {
        warmUpFully();
      } else {
        warmUp();
      }
    }
    driver.close();
    channel.send(new Message(Message.DONE).flag(true));
    Runtime.getRuntime().removeShutdownHook(shutdown);
    System.exit(0);
  }

  private Driver newDriver() throws ReflectiveOperationException {
    Class<? extends Driver> type = Class.forName(settings.driver).asSubclass(Driver.class);
    return type.getDeclaredConstructor(Settings.class, Events.class).newInstance(settings, events);
  }

  /** To foretest this is a discovery that lists nothing. */
  private void preload(String testClass) throws Exception {
    driver.prepare();
    events.started(Events.DISCOVERY);
    try {
      SpringTests.loadContext(testClass);
    } catch (ReflectiveOperationException | LinkageError thrown) {
      events.requireNewJvm();
    }
    events.ended(Events.DISCOVERY);
    events.done();
  }

  private void reload(List<String> folders) throws Exception {
    if (ProjectLoader.current != null) {
      SpringTests.closeContexts();
      MemoryDatabases.dropAll();
      driver.close();
    }
    ProjectLoader.replace(folders);
    driver = newDriver();
    answer(1);
  }

  private void measure() {
    System.gc();
    long bytes =
        Runtime.getRuntime().totalMemory()
            + ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getCommitted();
    answer((int) (bytes >> 20));
  }

  private void answer(int number) {
    channel.send(new Message(Message.ANSWER).number(number));
  }

  private void serve(Request request) throws Exception {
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

  private void warmUp() {
    try {
      driver.warmUp();
      Stacks.describe(new Message(Message.THREW), new AssertionError());
    } catch (Exception | LinkageError harmless) {
      // The first test is only slower for it.
    }
  }

  /** Repeats the warm-up until its code is compiled, or there is real work. */
  private void warmUpFully() {
    for (; warmUpSteps < WARM_UP_STEPS && isIdle(); warmUpSteps++) {
      warmUp();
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
        } else if (command == PRELOAD) {
          String testClass = channel.readText();
          put((Errand) () -> preload(testClass));
        } else if (command == REDEFINE) {
          Redefinition redefinition = new Redefinition(channel);
          put((Errand) () -> answer(redefinition.apply() ? 1 : 0));
        } else if (command == RELOAD) {
          List<String> folders = channel.readList();
          put((Errand) () -> reload(folders));
        } else if (command == MEASURE) {
          put((Errand) this::measure);
        } else if (command == WARM_UP || command == WARM_UP_FULLY || command == QUIT) {
          put(command);
        }
      }
    } catch (IOException closed) {
      Shutdown.haltWithDescendants();
    }
  }

  /** Work for the main thread that keeps a waiting JVM ready. */
  private interface Errand {
    void run() throws Exception;
  }
}
