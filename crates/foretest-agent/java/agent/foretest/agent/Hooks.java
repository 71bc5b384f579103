package foretest.agent;

import java.io.File;
import java.nio.file.StandardOpenOption;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.Collections;
import java.util.HashMap;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** What the JDK's classes call when they reach for something outside the code. */
@SuppressWarnings("removal") // Projects may still have a security manager.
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
    FIND_RESOURCE,
    CLASS_MISSING,
    PACKAGE_INFO,
    ENUM_CONSTANTS,
    START_PROCESS,
    LOAD_NATIVE,
    BIND,
    CONNECT,
    SPRING_CONTEXT,
    SPRING_CONTEXT_FOUND,
    SPRING_BEAN,
    /** A name, and its bean. */
    SPRING_SINGLETON,
    /** The advisors that apply, and the bean's class. */
    SPRING_ADVISORS,
    SPRING_POINTCUT,
    /** A scanner, and its base package. */
    SCAN_COMPONENTS,
    SCAN_ENTITIES,
    SCAN_MAPPINGS,
    /** Spring Boot's view of a generated resource, and a key. */
    BUILD_STAMP,
    /**
     * Reflection that shows a class's annotations, supertypes or constructors, and no other member.
     */
    ANNOTATIONS,
    /** Work that goes on by the clock, for as long as the JVM lives. */
    SCHEDULE,
    /** What JUnit 3 or 4 tells of a run. */
    ADD_LISTENER,
    /** A path on this machine that a container gets to see. */
    MOUNT,
    READ_METER,
    /** A cache, and its name. */
    SPRING_CACHE,
    /** A file's attributes, and its path. */
    ATTRIBUTES,
    /** Attributes that are asked for the size. */
    SIZE,
    GET_DEFAULT,
    CHANGE_SETTING,
    GET_NETWORK_SETTING,
    CHANGE_NETWORK_SETTING,
    /** A field, and its object. */
    GET_FIELD,
    SET_FIELD,
    /** A field, and its new value. */
    FIELD_VALUE,
    CONSTRUCTED,
    SERIALISE,
    STORED,
    USE_MOCK,
    RESET_MOCK,
    /** A connection or statement, and its SQL. */
    SQL,
    QUERY,
    UPDATE,
    /** The URL of a connection to H2. */
    OPEN_DATABASE,
    /** Any unmodifiable map, and a key. They count only for the map of variables. */
    MAP_ENTRY,
    WHOLE_MAP
  }

  /** Hears the events in a JVM that records no tests. It must not throw. */
  public interface Listener {
    void on(Event event, Object first, Object second);
  }

  private static final Event[] EVENTS = Event.values();
  private static final int READ_WRITE = 2;

  private static final Object VARIABLES = System.getenv();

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
    MemberLookups.tryingPointcut(null);
    Callers.startsWithAny("", new String[0]);
    Libraries.defines("");
    Observations.drain();
    SharedState.useKept(
        new HashMap<>(Collections.singletonMap("", new int[0])), StateName.of("foretest", "start"));
    KeyProbes.before(null, null, 0);
    Fillers.isOnly(-1, null);
    FieldProbes.use(Author.scope());
    JvmSettings.readingProperty("");
    Recorder.note(Context.OUTSIDE, Author.group());
    StateHooks.handle(Event.SERIALISE, "", null);
    new Privileged(Event.PROBE, ".class", null, ThreadState.current()).run();
    Arguments.path(new File(""));
  }

  /** Reflection is by far the most common event, so it has a path of its own. */
  public static void reflected(Class<?> type) {
    reflected(type, true);
  }

  private static void reflected(Class<?> type, boolean showsMembers) {
    ThreadState state = ThreadState.current();
    boolean isDirect = state.reflects;
    state.reflects = false;
    ProjectClass project = state.busy || type == null ? null : ProjectClass.named(type.getName());
    if (project == null) {
      return;
    }
    if (!showsMembers) {
      Recorder.note(isDirect ? project.annotationsRead : project.annotationsReadByLibrary);
    } else if (isDirect || project.isFullyReflected) {
      Recorder.note(isDirect ? project.reflected : project.reflectedByLibrary);
    } else {
      state.busy = true;
      try {
        Recorder.note(MemberLookups.byLibrary(project, state));
      } finally {
        state.busy = false;
      }
    }
  }

  /** Any other event, by its ordinal. */
  public static void on(Object first, Object second, int event) {
    if (event == Event.ANNOTATIONS.ordinal()) {
      reflected((Class<?>) first, false);
      return;
    }
    if (event >= Event.MAP_ENTRY.ordinal()) {
      if (first == VARIABLES && event == Event.WHOLE_MAP.ordinal()) {
        on(first, null, Event.WHOLE_ENVIRONMENT.ordinal());
      } else if (first == VARIABLES && second instanceof String) {
        on(second, null, Event.ENVIRONMENT.ordinal());
      }
      return;
    }
    if (listener != null) {
      listener.on(EVENTS[event], first, second);
      return;
    }
    ThreadState state = ThreadState.current();
    if (state.busy || first == null || Agent.awaitsTests && event != Event.ADD_LISTENER.ordinal()) {
      return;
    }
    state.busy = true;
    try {
      if (System.getSecurityManager() == null) {
        handle(EVENTS[event], first, second, state);
      } else {
        AccessController.doPrivileged(new Privileged(EVENTS[event], first, second, state));
      }
    } catch (SecurityException refused) {
      Recorder.note(
          Observations.of(
              Observation.Kind.UNSEEN, "has a security manager that hides what it does"));
    } catch (RuntimeException | LinkageError error) {
      Wire.failed(error);
    } finally {
      state.busy = false;
    }
  }

  private static void handle(Event event, Object first, Object second, ThreadState state) {
    if (event.compareTo(Event.OPEN_ARCHIVE) > 0) {
      handleOther(event, first, second, state);
      return;
    }
    String path = Arguments.path(first);
    if (path != null) {
      handleFile(event, path, second);
    }
  }

  private static void handleFile(Event event, String path, Object second) {
    switch (event) {
      case PROBE:
        FileAccess.used(path, FileAccess.Use.PROBE);
        break;
      case LIST:
        FileAccess.used(path, FileAccess.Use.LIST);
        break;
      case READ:
        FileAccess.used(path, FileAccess.Use.READ);
        break;
      case WRITE:
        FileAccess.wrote(path, (Integer) second == 0);
        break;
      case OPEN_RANDOM:
        if (((Integer) second & READ_WRITE) != 0) {
          FileAccess.updated(path, true);
        } else {
          FileAccess.openedArchive(path);
        }
        break;
      case OPEN_CHANNEL:
        openChannel(path, (Set<?>) second);
        break;
      case MAKE:
        FileAccess.making(path);
        break;
      case REPLACE:
        FileAccess.wrote(path, true);
        break;
      case COPY:
      case MOVE:
        FileAccess.used(path, FileAccess.Use.READ);
        String target = Arguments.path(second);
        if (target != null) {
          FileAccess.making(target);
          FileAccess.wrote(target, true);
        }
        if (event == Event.MOVE) {
          FileAccess.wrote(path, true);
        }
        break;
      default:
        FileAccess.openedArchive(path);
    }
  }

  private static void handleOther(Event event, Object subject, Object second, ThreadState state) {
    switch (event) {
      case LIST_ARCHIVE:
      case READ_ENTRY:
        readArchive(Arguments.nameOf((ZipFile) subject), Arguments.nameOf((ZipEntry) second));
        break;
      case ATTRIBUTES:
        FileSizes.read(subject, Arguments.path(second));
        break;
      case SIZE:
        FileSizes.asked(subject);
        break;
      case BUNDLE:
        Recorder.note(
            Observations.of(Observation.Kind.BUNDLE, ((String) subject).replace('.', '/')));
        break;
      case ENVIRONMENT:
        if (subject instanceof String && !isCopiedFromShell((String) subject)) {
          Reads.note(Observation.Kind.ENVIRONMENT, (String) subject);
        }
        break;
      case WHOLE_ENVIRONMENT:
        if (new Callers().isProject()) {
          Recorder.note(Observations.of(Observation.Kind.WHOLE_ENVIRONMENT, ""));
        }
        break;
      case GET_PROPERTY:
        JvmSettings.readingProperty((String) subject);
        break;
      case GET_PROPERTIES:
        JvmSettings.takingProperties();
        break;
      case SET_PROPERTY:
        JvmSettings.settingProperty((String) subject);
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
      case FIND_RESOURCE:
        ClassLookups.findingFile((String) subject);
        break;
      case CLASS_MISSING:
        ClassLookups.missed(((String) subject).replace('/', '.'), state.context);
        break;
      case ENUM_CONSTANTS:
        ClassLookups.wanted(((Class<?>) subject).getName());
        break;
      case START_PROCESS:
        if (!Services.isStartingHelper()) {
          unseen("starts a process");
        }
        break;
      case ADD_LISTENER:
        joinRun(subject);
        break;
      case SCHEDULE:
        Services.noteEffect();
        break;
      case MOUNT:
        Services.mounting((String) subject);
        break;
      case LOAD_NATIVE:
        if (!(subject instanceof Class)
            || ProjectClass.named(((Class<?>) subject).getName()) != null) {
          unseen("loads native code");
        }
        break;
      case BIND:
        Connections.binding(subject, second);
        break;
      case CONNECT:
        // The JDK keeps what it has made of those settings, and may not ask for them again.
        JvmSettings.readingNetworkSettings();
        if (Connections.leavesJvm(subject) && !Services.isConnecting()) {
          unseen("opens a connection to something outside its JVM");
        }
        break;
      default:
        StateHooks.handle(event, subject, second);
    }
  }

  /**
   * A library only meets these as it copies every variable, and they differ from one command to the
   * next.
   */
  private static boolean isCopiedFromShell(String variable) {
    return ("_".equals(variable) || "SHLVL".equals(variable) || "OLDPWD".equals(variable))
        && new Callers().isLibrary();
  }

  /** Has foretest's listener follow a run that the build tool has started. */
  private static void joinRun(Object run) {
    String listener = System.getProperty("foretest.listener");
    try {
      if (listener != null) {
        Class.forName(listener, true, run.getClass().getClassLoader())
            .getMethod("join", Object.class)
            .invoke(null, run);
      }
    } catch (ReflectiveOperationException unreachable) {
      Wire.failed(unreachable);
    }
  }

  /** With no entry, the archive is being listed. */
  private static void readArchive(String archive, String entry) {
    if (archive != null) {
      FileAccess.usedPackedOutput(archive, entry);
      if (entry == null || isResource(entry)) {
        FileAccess.usedJar(archive);
      }
    }
  }

  private static void openChannel(String path, Set<?> options) {
    if (options == null) {
      return;
    }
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

  private static final class Privileged implements PrivilegedAction<Void> {
    private final Event event;
    private final Object first;
    private final Object second;
    private final ThreadState state;

    Privileged(Event event, Object first, Object second, ThreadState state) {
      this.event = event;
      this.first = first;
      this.second = second;
      this.state = state;
    }

    @Override
    public Void run() {
      handle(event, first, second, state);
      return null;
    }
  }
}
