package foretest.agent;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A class of the project that has been loaded, by one class loader or by several. */
public final class ProjectClass {
  private static final int DEEPEST_HIERARCHY = 64;
  private static final Map<String, ProjectClass> BY_BINARY_NAME = new ConcurrentHashMap<>();

  /** The {@link Names} of the files that loaded classes spell out, in code or in annotations. */
  private static final IntSet FILES = new IntSet();

  public final String name;

  /** Whether it extends JUnit 3's {@code TestCase}, so that discovery constructs it. */
  public final boolean isTestCase;

  /** Whether its fields are seen by probes. If not, they are compared, as a library's are. */
  volatile boolean hasProbes;

  final Observation loaded;
  final Observation wanted;
  final Observation reflected;
  final Observation reflectedByLibrary;
  final Observation annotationsRead;
  final Observation annotationsReadByLibrary;
  final Observation reflectedForContext;
  final Observation proxied;

  /** Whether a library has seen all of its members, so that it no longer matters who asks. */
  volatile boolean isFullyReflected;

  private final Set<Observation> methods = new LinkedHashSet<>();

  private ProjectClass(String name, boolean isTestCase, boolean holdsTests, int[] supertypes) {
    this.name = name;
    this.isTestCase = isTestCase;
    loaded = Observations.of(Observation.Kind.LOADED_CLASS, name);
    wanted = Observations.of(Observation.Kind.WANTED_CLASS, name);
    reflected = Observations.of(Observation.Kind.REFLECTION, name);
    reflectedByLibrary = Observations.of(Observation.Kind.LIBRARY_REFLECTION, name);
    annotationsRead = Observations.of(Observation.Kind.REFLECTION, name, Observation.ANNOTATED);
    annotationsReadByLibrary =
        Observations.of(Observation.Kind.LIBRARY_REFLECTION, name, Observation.ANNOTATED);
    reflectedForContext = Observations.of(Observation.Kind.REFLECTION, name, "for context");
    proxied = Observations.of(Observation.Kind.LIBRARY_REFLECTION, name, "proxied");
    loaded.names = supertypes;
    loaded.flags = holdsTests ? Observation.BELONGS_TO_TESTS : 0;
    reflected.flags = loaded.flags;
    reflectedByLibrary.flags = loaded.flags;
    annotationsRead.flags = loaded.flags;
    annotationsReadByLibrary.flags = loaded.flags;
  }

  /** Null unless it is a loaded class of the project. */
  static ProjectClass named(String binaryName) {
    return BY_BINARY_NAME.get(binaryName);
  }

  static boolean hasProbes(Class<?> type) {
    ProjectClass project = named(type.getName());
    return project != null && project.hasProbes;
  }

  /** A class to warm up on, which no lookup finds. */
  static ProjectClass sample(String name) {
    return new ProjectClass(name, false, false, new int[0]);
  }

  static boolean spellsFile(int name) {
    return FILES.contains(name);
  }

  static ProjectClass define(String name, boolean isTestCode, byte[] bytes) {
    ConstantPool pool = new ConstantPool(bytes);
    boolean isTestCase = isTestCode && isTestCase(pool.superclass());
    boolean holdsTests = isTestCase;
    synchronized (Wire.LOCK) {
      for (int index = 1; index < pool.size(); index++) {
        String text = pool.text(index);
        if (text != null && Names.looksLikeFile(text)) {
          FILES.add(Names.file(text));
        } else if (isTestCode && "Lorg/junit/Test;".equals(text)) {
          holdsTests = true;
        }
      }
      Libraries.mentionedByProject(pool.packages());
      // Another class loader defines it too, or it is being redefined after an edit.
      ProjectClass known = named(name.replace('/', '.'));
      if (known != null) {
        return known;
      }
      ProjectClass project =
          new ProjectClass(name, isTestCase, holdsTests, pool.supertypePackages());
      BY_BINARY_NAME.put(name.replace('/', '.'), project);
      return project;
    }
  }

  /** The observation of entering one of its methods. */
  public Observation method(String nameAndDescriptor) {
    synchronized (Wire.LOCK) {
      Observation method = Observations.of(Observation.Kind.METHOD, name, nameAndDescriptor);
      methods.add(method);
      return method;
    }
  }

  /** Whether a class, loaded or not, is one of the project's. */
  public static boolean exists(String internalName) {
    return Places.outputOf(internalName) != null;
  }

  List<Observation> methodsNamed(String methodName) {
    List<Observation> named = new ArrayList<>();
    String prefix = methodName + '(';
    synchronized (Wire.LOCK) {
      for (Observation method : methods) {
        if (method.detail.startsWith(prefix)) {
          named.add(method);
        }
      }
    }
    return named;
  }

  /** A superclass is loaded only after its subclass was transformed, so its file has to be read. */
  private static boolean isTestCase(String superclass) {
    String name = superclass;
    for (int depth = 0; name != null && depth < DEEPEST_HIERARCHY; depth++) {
      ProjectClass known = named(name.replace('/', '.'));
      Places.Place output = known == null ? Places.outputOf(name) : null;
      if (output == null) {
        return known != null ? known.isTestCase : name.equals("junit/framework/TestCase");
      }
      try {
        File file = new File(output.path, name + ".class");
        name = new ConstantPool(Files.readAllBytes(file.toPath())).superclass();
      } catch (IOException unreadable) {
        return false;
      }
    }
    return false;
  }
}
