package foretest.agent;

import java.util.ArrayList;
import java.util.List;

/** Who is asking, as far as the current stack tells. */
final class Callers {
  private static final String[] TEST_FRAMEWORKS = {"org.junit.", "junit.", "org.testng."};

  /** Their runners stand in for foretest's when tests run inside the build tool. */
  private static final String[] BUILD_TOOLS = {
    "org.apache.maven.surefire.", "org.gradle.", "worker.org.gradle."
  };

  /** They read a class file for its members and annotations, and skip the code. */
  private static final String[] METADATA_READERS = {
    "org.springframework.core.type.classreading.",
    "org.springframework.core.LocalVariableTableParameterNameDiscoverer",
    "org.hibernate.boot.archive.",
    "org.jboss.jandex.",
    "io.quarkus.deployment.index.",
    "io.quarkus.deployment.steps.ApplicationIndexBuildStep",
    "io.quarkus.test.common.TestClassIndexer",
    "net.bytebuddy.pool.",
    "com.thoughtworks.paranamer."
  };

  /** They start a process, or open a socket, only to attach an agent to this JVM. */
  private static final String[] ATTACHERS = {
    "net.bytebuddy.agent.", "mockit.", "sun.tools.attach."
  };

  /** Quarkus works the build's model out again. A launch already stands for all of that. */
  private static final String[] MODEL_READERS = {"io.quarkus.bootstrap.BootstrapAppModelFactory."};

  private static final String[] JDK_SERVICES = {
    "java.sql.",
    "java.nio.charset.",
    "java.nio.file.spi.",
    "java.time.",
    "java.util.logging.",
    "java.util.prefs.",
    "java.lang.System$LoggerFinder",
    "javax.imageio.spi.",
    "javax.naming.",
    "sun.security.",
    "sun.util.locale.",
    "jdk.internal.logger."
  };

  private final StackTraceElement[] frames = new Throwable().getStackTrace();

  /** The frames of libraries, innermost first, down to the project or the test framework. */
  private final List<StackTraceElement> libraries = new ArrayList<>();

  /** The index of the innermost frame that is a library's, the project's or the test runner's. */
  private int first = -1;

  Callers() {
    for (int i = 0; i < frames.length; i++) {
      String name = frames[i].getClassName();
      boolean isOwn = ProjectClass.named(name) != null || isRunner(name);
      if (!isOwn && !Libraries.defines(name)) {
        continue;
      }
      first = first < 0 ? i : first;
      if (isOwn || !libraries.isEmpty() && startsWithAny(name, TEST_FRAMEWORKS)) {
        return;
      }
      libraries.add(frames[i]);
    }
    first = first < 0 ? frames.length - 1 : first;
  }

  boolean isLibrary() {
    return !libraries.isEmpty();
  }

  boolean isProject() {
    return ProjectClass.named(frames[first].getClassName()) != null;
  }

  /** Whether the caller called that class of the JDK itself. */
  boolean hasCalled(String className) {
    return first > 0 && frames[first - 1].getClassName().equals(className);
  }

  boolean isTestFramework() {
    return isLibrary() && startsWithAny(libraries.get(0).getClassName(), TEST_FRAMEWORKS);
  }

  /** Whether a part of the JDK that keeps its providers, such as JDBC, is looking for them. */
  boolean isJdkService() {
    boolean isLoading = false;
    for (int i = 0; i < first; i++) {
      isLoading |= frames[i].getClassName().startsWith("java.util.ServiceLoader");
      if (isLoading && startsWithAny(frames[i].getClassName(), JDK_SERVICES)) {
        return true;
      }
    }
    return false;
  }

  boolean isDefiningClass() {
    // A library's own class loader may have a helper that does the reading.
    int last = libraries.size() > 1 && frames[first + 1] == libraries.get(1) ? first + 1 : first;
    for (int i = 0; i <= last; i++) {
      String method = frames[i].getMethodName();
      if (method.startsWith("findClass")
          || method.startsWith("loadClass")
          || method.equals("defineClass")) {
        return true;
      }
    }
    return false;
  }

  boolean readsOnlyMetadata() {
    for (StackTraceElement frame : libraries) {
      if (startsWithAny(frame.getClassName(), METADATA_READERS)) {
        return true;
      }
    }
    return false;
  }

  boolean isInitialisingLibrary() {
    for (StackTraceElement frame : libraries) {
      if (frame.getMethodName().equals("<clinit>")) {
        return true;
      }
    }
    return false;
  }

  /** Whether a library, or foretest, is doing something for itself and not for a test. */
  boolean isHousekeeping() {
    for (StackTraceElement frame : frames) {
      if (startsWithAny(frame.getClassName(), ATTACHERS)) {
        return true;
      }
    }
    return isInitialisingLibrary()
        || hasFrame(MODEL_READERS)
        || isRunner(frames[first].getClassName());
  }

  /** The packages of the libraries that are asking. */
  int[] libraryPackages() {
    IntSet packages = new IntSet();
    for (StackTraceElement frame : libraries) {
      packages.add(Names.packageOf(frame.getClassName()));
    }
    return packages.toArray();
  }

  private static boolean isRunner(String className) {
    if (startsWithAny(className, BUILD_TOOLS)) {
      return ProjectClass.named(className) == null && !Libraries.defines(className);
    }
    return className.startsWith("foretest.") && !className.startsWith("foretest.agent.");
  }

  /** Whether one of these methods has led here through libraries alone. */
  boolean isBeneath(String[] methods) {
    for (StackTraceElement frame : libraries) {
      if (startsWithAny(nameOf(frame), methods)) {
        return true;
      }
    }
    return false;
  }

  boolean hasFrame(String[] methods) {
    for (StackTraceElement frame : frames) {
      if (startsWithAny(nameOf(frame), methods)) {
        return true;
      }
    }
    return false;
  }

  boolean hasProjectFrame() {
    for (StackTraceElement frame : frames) {
      if (ProjectClass.named(frame.getClassName()) != null) {
        return true;
      }
    }
    return false;
  }

  static String nameOf(StackTraceElement frame) {
    return frame.getClassName() + '.' + frame.getMethodName();
  }

  static boolean startsWithAny(String name, String[] prefixes) {
    for (String prefix : prefixes) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
