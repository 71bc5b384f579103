package foretest.agent;

import java.util.LinkedHashMap;
import java.util.Map;

/** Classes that were asked for by name. */
final class ClassLookups {
  private static final int LONGEST_NAME = 250;
  private static final String[] JDK_PREFIXES = {"java.", "jdk.", "sun.", "com.sun.", "foretest."};

  /** A class loader often fails before its child succeeds, so these wait for the drain. */
  private static final Map<String, Context> MISSING = new LinkedHashMap<>();

  private ClassLookups() {}

  /** A class loader is asked, by code or by the JVM. Only a class that is loaded needs noting. */
  static void loading(String name) {
    ProjectClass project = ProjectClass.named(name);
    if (project != null) {
      Recorder.note(project.loaded);
    }
  }

  static void wanted(String name) {
    ProjectClass project = ProjectClass.named(name);
    if (project != null) {
      Recorder.note(project.wanted);
    } else if (!isOfJdk(name) && isClassName(name)) {
      if (!Libraries.defines(name) && ProjectClass.exists(name.replace('.', '/'))) {
        Recorder.note(Observations.of(Observation.Kind.WANTED_CLASS, name.replace('.', '/')));
      } else {
        Libraries.lookedUp(name);
      }
    }
  }

  /** A look for a class file is otherwise taken for a class loader's. */
  static void findingFile(String resource) {
    if (resource.endsWith(".class") && new Callers().isProject()) {
      Recorder.note(Observations.of(Observation.Kind.RESOURCE, resource));
    }
  }

  /** A package's annotations are in a class that the JDK looks for once, and with no exception. */
  static void wantedPackageInfo(String packageName) {
    String name = packageName + ".package-info";
    if (!isOfJdk(name) && !Libraries.defines(name)) {
      Recorder.note(Observations.of(Observation.Kind.WANTED_CLASS, name.replace('.', '/')));
    }
  }

  static void missed(String name, Context context) {
    if (!isOfJdk(name) && isClassName(name)) {
      synchronized (Wire.LOCK) {
        Context earlier = MISSING.put(name.replace('.', '/'), context);
        if (earlier != null && earlier != context) {
          Recorder.note(
              earlier, Observations.of(Observation.Kind.WANTED_CLASS, name.replace('.', '/')));
        }
      }
    }
  }

  static void found(String internalName) {
    synchronized (Wire.LOCK) {
      MISSING.remove(internalName);
    }
  }

  static void drain() {
    synchronized (Wire.LOCK) {
      for (Map.Entry<String, Context> missing : MISSING.entrySet()) {
        Recorder.note(
            missing.getValue(), Observations.of(Observation.Kind.WANTED_CLASS, missing.getKey()));
      }
      MISSING.clear();
    }
  }

  private static boolean isOfJdk(String name) {
    for (String prefix : JDK_PREFIXES) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isClassName(String name) {
    char previous = '.';
    for (int i = 0; i < name.length(); i++) {
      char letter = name.charAt(i);
      if (letter == '.' ? previous == '.' : !Character.isJavaIdentifierPart(letter)) {
        return false;
      }
      previous = letter;
    }
    return previous != '.' && name.length() <= LONGEST_NAME;
  }
}
