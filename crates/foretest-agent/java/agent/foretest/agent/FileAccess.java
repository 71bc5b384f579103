package foretest.agent;

import java.io.File;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Turns the use of a path into an observation. */
final class FileAccess {
  enum Use {
    PROBE,
    LIST,
    READ
  }

  private static final String CLASS = ".class";

  /** They read a class file for its annotations, its supertypes and its {@code @Bean} methods. */
  private static final String[] READ_ANNOTATIONS = {
    "org.springframework.context.annotation.ConfigurationClassParser",
    "org.springframework.data.repository.config."
  };

  /** For each path that this JVM changed, the last drain in which it did. */
  private static final Map<String, Integer> WRITTEN = new ConcurrentHashMap<>();

  /** The folders that this JVM made. Nothing in them is older than they are. */
  private static final Set<String> MADE = ConcurrentHashMap.newKeySet();

  private FileAccess() {}

  static void used(String given, Use use) {
    // Class loaders probe for every class, and report those that they miss in another way.
    if (use == Use.PROBE && given.endsWith(CLASS)) {
      return;
    }
    String path = Places.absolute(given);
    Integer written = WRITTEN.get(path);
    if (written != null) {
      if (written != Wire.drains) {
        Recorder.note(Observations.of(Observation.Kind.WRITTEN_FILE, path));
      }
      return;
    }
    Places.Place place = Places.of(path);
    if (place == null || isInMadeFolder(path)) {
      return;
    }
    String name = place.nameOf(path);
    switch (place.role) {
      case OUTPUT:
      case MIRROR:
        usedOutput(name, use);
        break;
      case ROOT:
        Observation.Kind kind =
            use == Use.READ
                ? Observation.Kind.FILE
                : use == Use.LIST ? Observation.Kind.LISTING : Observation.Kind.PRESENCE;
        Reads.note(kind, name.isEmpty() ? "." : name);
        break;
      case BUILD:
      case TEMPORARY:
        boolean isThere = use == Use.READ && new File(path).isFile();
        if (isThere && isForATest(new Callers())
            || place.role == Places.Role.BUILD && use == Use.LIST) {
          Recorder.note(Observations.of(Observation.Kind.LEFTOVER_FILE, path));
        }
        break;
      case JAR:
        if (use == Use.READ) {
          usedJar(path);
        }
        break;
      default:
    }
  }

  /** A zip file is being opened, which for the launch's own jars says nothing yet. */
  static void openedArchive(String path) {
    if (Libraries.at(path) == null) {
      used(path, Use.READ);
    }
  }

  /** Something other than a class was read from a zip file, or its entries were listed. */
  static void usedJar(String path) {
    Libraries.Jar jar = Libraries.at(path);
    if (jar != null) {
      Libraries.reached(jar.observation);
    }
  }

  /** The build tool hands a sibling module over as a jar. With no entry, it is being listed. */
  static void usedPackedOutput(String path, String entry) {
    if (Places.isPackedOutput(path)) {
      if (entry == null) {
        Recorder.note(Observations.of(Observation.Kind.LEFTOVER_FILE, ""));
      } else {
        usedOutput(entry, Use.READ);
      }
    }
  }

  static void wrote(String given, boolean replaces) {
    String path = Places.absolute(given);
    Places.Place place = Places.of(path);
    if (place != null && place.role == Places.Role.PRIVATE) {
      return;
    }
    if (place == null || place.role != Places.Role.TEMPORARY) {
      Services.noteEffect();
    }
    Integer earlier = WRITTEN.put(path, Wire.drains);
    if (earlier == null || earlier != Wire.drains) {
      Observation initialiser = ThreadState.current().context.initialiser;
      Wire.wrote(Observations.of(Observation.Kind.WRITTEN_FILE, path), replaces, initialiser);
    }
  }

  /** The file is opened in a way that keeps what it holds. */
  static void updated(String path, boolean reads) {
    if (reads && new File(path).exists()) {
      used(path, Use.READ);
    }
    wrote(path, false);
  }

  /** A file or folder is about to be made, unless it is there already. */
  static void making(String path) {
    if (!new File(path).exists()) {
      wrote(path, true);
      MADE.add(Places.absolute(path));
    }
  }

  private static boolean isForATest(Callers callers) {
    return !callers.isDefiningClass() && !callers.isHousekeeping();
  }

  private static boolean isInMadeFolder(String path) {
    int end = MADE.isEmpty() ? -1 : path.lastIndexOf(File.separatorChar);
    for (; end > 0; end = path.lastIndexOf(File.separatorChar, end - 1)) {
      if (MADE.contains(path.substring(0, end))) {
        return true;
      }
    }
    return false;
  }

  private static void usedOutput(String name, Use use) {
    if (Scans.covers(name, use) || BuildStamps.covers(name, use)) {
      return;
    }
    if (use == Use.LIST) {
      Reads.note(Observation.Kind.RESOURCE_LISTING, name);
    } else if (!name.endsWith(CLASS)) {
      if (!name.isEmpty()) {
        Reads.note(Observation.Kind.RESOURCE, name);
      }
    } else {
      Callers callers = new Callers();
      if (!callers.isDefiningClass() && !name.equals("module-info.class")) {
        Observation.Kind kind =
            callers.readsOnlyMetadata()
                ? Observation.Kind.CLASS_METADATA
                : Observation.Kind.CLASS_FILE;
        String detail = callers.isBeneath(READ_ANNOTATIONS) ? Observation.ANNOTATED : "";
        Reads.note(
            Observations.of(kind, name.substring(0, name.length() - CLASS.length()), detail),
            callers);
      }
    }
  }
}
