package foretest.agent;

import java.io.File;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** What the JDK's classes call when they reach for something outside the code. */
public final class Hooks {
  /** What a hooked method is about to do, and with which one or two of its arguments. */
  public enum Event {
    PROBE,
    LIST,
    READ,
    /** A path, and whether to append. */
    WRITE,
    /** A path, and the mode of a {@code RandomAccessFile}. */
    OPEN_RANDOM,
    /** A path, and a set of options. */
    OPEN_CHANNEL,
    MAKE,
    REPLACE,
    COPY,
    MOVE,
    OPEN_ARCHIVE,
    LIST_ARCHIVE,
    READ_ENTRY,
    BUNDLE,
    ENVIRONMENT,
    WHOLE_ENVIRONMENT,
    GET_PROPERTY,
    GET_PROPERTIES,
    SET_PROPERTY,
    FOR_NAME,
    LOAD_CLASS,
    CLASS_MISSING,
    PACKAGE_INFO,
    ENUM_CONSTANTS,
    START_PROCESS,
    LOAD_NATIVE,
    BIND,
    CONNECT,
    SPRING_CONTEXT,
    SPRING_CONTEXT_FOUND
  }

  /** Hears the events in a JVM that records no tests. It must not throw. */
  public interface Listener {
    void on(Event event, Object first, Object second);
  }

  private static final Event[] EVENTS = Event.values();
  private static final int READ_WRITE = 2;

  private static Listener listener;

  private Hooks() {}

  /** Sends every event to the listener, in place of the recording. Call it before adding hooks. */
  public static void divertTo(Listener only) {
    listener = only;
  }

  /** Loads the classes that hooks need, since loading one inside a hook may call that hook. */
  static void prepare() {
    ProjectClass.named("");
    ClassLookups.found("");
    Libraries.defines("");
    Observations.drain();
    SystemProperties.drain();
    handle(Event.PROBE, ".class", null, ThreadState.current());
  }

  /** Reflection is by far the most common event, so it has a path of its own. */
  public static void reflected(Class<?> type) {
    ThreadState state = ThreadState.current();
    boolean isDirect = state.reflects;
    state.reflects = false;
    ProjectClass project = state.busy ? null : ProjectClass.named(type.getName());
    if (project != null) {
      Recorder.note(isDirect ? project.reflected : project.reflectedByLibrary);
    }
  }

  /** Any other event, by its ordinal. */
  public static void on(Object first, Object second, int event) {
    if (listener != null) {
      listener.on(EVENTS[event], first, second);
      return;
    }
    ThreadState state = ThreadState.current();
    if (state.busy || first == null) {
      return;
    }
    state.busy = true;
    try {
      handle(EVENTS[event], first, second, state);
    } catch (RuntimeException badArgument) {
      // Such as an impossible path, or a mock. The JDK is about to give its own answer to that.
    } finally {
      state.busy = false;
    }
  }

  private static void handle(Event event, Object first, Object second, ThreadState state) {
    switch (event) {
      case PROBE:
        FileAccess.used(path(first), FileAccess.Use.PROBE);
        break;
      case LIST:
        FileAccess.used(path(first), FileAccess.Use.LIST);
        break;
      case READ:
        FileAccess.used(path(first), FileAccess.Use.READ);
        break;
      case WRITE:
        FileAccess.wrote(path(first), (Integer) second == 0);
        break;
      case OPEN_RANDOM:
        if (((Integer) second & READ_WRITE) != 0) {
          FileAccess.updated(path(first), true);
        } else {
          FileAccess.openedArchive(path(first));
        }
        break;
      case OPEN_CHANNEL:
        openChannel(path(first), (Set<?>) second);
        break;
      case MAKE:
        FileAccess.making(path(first));
        break;
      case REPLACE:
        FileAccess.wrote(path(first), true);
        break;
      case COPY:
      case MOVE:
        FileAccess.used(path(first), FileAccess.Use.READ);
        FileAccess.making(path(second));
        FileAccess.wrote(path(second), true);
        if (event == Event.MOVE) {
          FileAccess.wrote(path(first), true);
        }
        break;
      case OPEN_ARCHIVE:
        FileAccess.openedArchive(path(first));
        break;
      case LIST_ARCHIVE:
      case READ_ENTRY:
        FileAccess.usedPackedOutput(((ZipFile) first).getName(), (ZipEntry) second);
        if (second == null || isResource(((ZipEntry) second).getName())) {
          FileAccess.usedJar(((ZipFile) first).getName());
        }
        break;
      default:
        handleOther(event, first, state);
    }
  }

  private static void handleOther(Event event, Object subject, ThreadState state) {
    switch (event) {
      case BUNDLE:
        Recorder.note(
            Observations.of(Observation.Kind.BUNDLE, ((String) subject).replace('.', '/')));
        break;
      case ENVIRONMENT:
        Reads.note(Observation.Kind.ENVIRONMENT, (String) subject);
        break;
      case WHOLE_ENVIRONMENT:
        if (new Callers().isProject()) {
          Recorder.note(Observations.of(Observation.Kind.WHOLE_ENVIRONMENT, ""));
        }
        break;
      case GET_PROPERTY:
        SystemProperties.reading((String) subject);
        break;
      case GET_PROPERTIES:
        SystemProperties.readingAll();
        break;
      case SET_PROPERTY:
        SystemProperties.setting((String) subject);
        break;
      case PACKAGE_INFO:
        ClassLookups.wantedPackageInfo(((Package) subject).getName());
        break;
      case FOR_NAME:
        ClassLookups.wanted((String) subject);
        break;
      case LOAD_CLASS:
        ClassLookups.loading((String) subject);
        break;
      case CLASS_MISSING:
        ClassLookups.missed(((String) subject).replace('/', '.'), state.context);
        break;
      case ENUM_CONSTANTS:
        ClassLookups.wanted(((Class<?>) subject).getName());
        break;
      case START_PROCESS:
        unseen("starts a process");
        break;
      case LOAD_NATIVE:
        if (!(subject instanceof Class)
            || ProjectClass.named(((Class<?>) subject).getName()) != null) {
          unseen("loads native code");
        }
        break;
      case BIND:
        Connections.binding(subject);
        break;
      case CONNECT:
        if (Connections.leavesJvm(subject)) {
          unseen("opens a connection to something outside its JVM");
        }
        break;
      case SPRING_CONTEXT:
        leaveSpring(state);
        Observation context =
            Observations.of(Observation.Kind.SPRING_CONTEXT, Integer.toString(subject.hashCode()));
        Recorder.note(context);
        state.beforeSpring = (Context) Recorder.enter(null, context.id);
        break;
      default:
        leaveSpring(state);
    }
  }

  private static void leaveSpring(ThreadState state) {
    if (state.beforeSpring != null) {
      state.context = state.beforeSpring;
      state.beforeSpring = null;
    }
  }

  private static void openChannel(String path, Set<?> options) {
    if (options.contains(StandardOpenOption.WRITE) || options.contains(StandardOpenOption.APPEND)) {
      if (options.contains(StandardOpenOption.TRUNCATE_EXISTING)) {
        FileAccess.wrote(path, true);
      } else {
        FileAccess.updated(path, options.contains(StandardOpenOption.READ));
      }
    } else {
      FileAccess.used(path, FileAccess.Use.READ);
    }
  }

  /** Whether it is more than what a class loader reads from every jar that it opens. */
  private static boolean isResource(String entry) {
    boolean describesJar =
        entry.startsWith("META-INF/")
            && (entry.endsWith(".MF")
                || entry.endsWith(".SF")
                || entry.endsWith(".RSA")
                || entry.endsWith(".DSA")
                || entry.endsWith(".LIST"));
    return !describesJar && !entry.endsWith(".class");
  }

  private static void unseen(String reason) {
    if (!new Callers().isHousekeeping()) {
      Recorder.note(Observations.of(Observation.Kind.UNSEEN, reason));
    }
  }

  private static String path(Object file) {
    if (file instanceof Path) {
      // This refuses a path of another file system, such as one inside a zip file.
      return ((Path) file).toFile().getPath();
    }
    return file instanceof File ? ((File) file).getPath() : (String) file;
  }
}
