package foretest.observer;

import foretest.agent.Hooks;
import foretest.observer.Accesses.Kind;
import java.io.File;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/** Turns the events of the JDK's hooks into accesses. */
final class Listener implements Hooks.Listener {
  /** Maven gives plugins each variable as a property with this prefix. */
  private static final String VARIABLE_PROPERTY = "env.";

  private static final int READ_WRITE = 2;
  private static final Set<String> SET_VARIABLES = new HashSet<>(System.getenv().keySet());

  private final ThreadLocal<Boolean> isBusy = new ThreadLocal<>();
  private final HookInstaller installer;

  Listener(HookInstaller installer) {
    this.installer = installer;
  }

  static boolean isSet(String variable) {
    return SET_VARIABLES.contains(variable);
  }

  @Override
  public void on(Hooks.Event event, Object first, Object second) {
    boolean isOtherProperty =
        event == Hooks.Event.GET_PROPERTY
            && !(first instanceof String && ((String) first).startsWith(VARIABLE_PROPERTY));
    if (first == null || isOtherProperty || isBusy.get() != null) {
      return;
    }
    isBusy.set(true);
    try {
      if (!isGitLibrary()) {
        handle(event, first, second);
      }
    } catch (RuntimeException notAFile) {
      // Such as a path inside a zip file, which was itself read as a file.
    } finally {
      isBusy.set(null);
    }
  }

  private static void handle(Hooks.Event event, Object first, Object second) {
    switch (event) {
      case PROBE:
        // Class loaders look for every class in every folder of their path.
        if (!first.toString().endsWith(".class")) {
          notePath(Kind.PROBES, first);
        }
        break;
      case LIST:
        notePath(Kind.LISTINGS, first);
        break;
      case READ:
      case OPEN_ARCHIVE:
        notePath(Kind.READS, first);
        break;
      case WRITE:
      case REPLACE:
        notePath(Kind.WRITES, first);
        break;
      case MAKE:
        notePath(Kind.CREATIONS, first);
        break;
      case OPEN_RANDOM:
        notePath(((Integer) second & READ_WRITE) == 0 ? Kind.READS : Kind.WRITES, first);
        break;
      case OPEN_CHANNEL:
        notePath(writes((Set<?>) second) ? Kind.WRITES : Kind.READS, first);
        break;
      case COPY:
      case MOVE:
        notePath(event == Hooks.Event.COPY ? Kind.READS : Kind.WRITES, first);
        notePath(Kind.WRITES, second);
        break;
      case ENVIRONMENT:
        Observer.note(Kind.VARIABLES, (String) first);
        break;
      case GET_PROPERTY:
        Observer.note(Kind.VARIABLES, ((String) first).substring(VARIABLE_PROPERTY.length()));
        break;
      case WHOLE_ENVIRONMENT:
        // The tools copy the JDK's table all the time. Gradle's view of it is only for scripts.
        if (first.getClass().getName().startsWith("org.gradle.")) {
          Observer.note(Kind.VARIABLES, Accesses.ALL_VARIABLES);
        }
        break;
      case START_PROCESS:
        Observer.note(Kind.COMMANDS, Arrays.asList(((String[]) first).clone()));
        break;
      default:
    }
  }

  private static boolean writes(Set<?> options) {
    return options.contains(StandardOpenOption.WRITE)
        || options.contains(StandardOpenOption.APPEND);
  }

  private static void notePath(Kind kind, Object subject) {
    File file = subject instanceof Path ? ((Path) subject).toFile() : new File(subject.toString());
    Observer.note(kind, file.getAbsoluteFile().toPath().normalize().toString());
  }

  /** It reads the whole tree to tell whether that is dirty, so every edit would count. */
  private boolean isGitLibrary() {
    if (installer.hasSeenGitLibrary()) {
      for (StackTraceElement frame : new Throwable().getStackTrace()) {
        if (frame.getClassName().contains(".jgit.")) {
          return true;
        }
      }
    }
    return false;
  }
}
