package foretest.agent.rewrite;

import foretest.agent.Names;
import foretest.agent.ProjectClass;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Reads a class once, to plan the probes of its methods. */
final class ClassSurvey extends ClassVisitor {
  private static final Map<String, Boolean> IS_IN_PROJECT = new ConcurrentHashMap<>();

  final String name;
  final ProjectClass project;

  /** The methods that have code, by name and descriptor. */
  final Map<String, MethodSurvey> methods = new LinkedHashMap<>();

  boolean isInterface;
  boolean isCachedByProxy;

  private final Map<String, State> states = new HashMap<>();
  private final Map<String, Integer> packages = new HashMap<>();
  private final Map<String, Boolean> memoisers = new HashMap<>();
  private boolean hasFrames;
  private boolean hasRegions;

  private ClassSurvey(ProjectClass project) {
    super(Opcodes.ASM9);
    this.project = project;
    this.name = project.name;
  }

  static ClassSurvey of(ProjectClass project, ClassReader reader) {
    ClassSurvey survey = new ClassSurvey(project);
    reader.accept(survey, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    Planner planner = new Planner(survey);
    for (MethodSurvey method : survey.methods.values()) {
      planner.plan(method);
      survey.hasRegions |= method.plan.hasRegion();
    }
    return survey;
  }

  static boolean isCaching(String annotation) {
    return annotation.endsWith("/Cacheable;")
        || annotation.endsWith("/Caching;")
        || annotation.endsWith("/CacheResult;");
  }

  /** Null for a method that gets no probe. */
  Plan planOf(String nameAndDescriptor) {
    MethodSurvey method = methods.get(nameAndDescriptor);
    return method == null ? null : method.plan;
  }

  boolean hasFrames() {
    return hasFrames;
  }

  boolean hasRegions() {
    return hasRegions;
  }

  /** Null for a field that is not the project's, or that a tool or the compiler added. */
  State field(String owner, String field, String descriptor, boolean isStatic) {
    boolean isAdded =
        field.startsWith("$") || field.startsWith("this$") || field.startsWith("class$");
    return isAdded || !isInProject(owner) ? null : state(owner, field, descriptor, isStatic);
  }

  State state(String owner, String field, String descriptor, boolean isStatic) {
    String key = owner.equals(name) ? field : owner + '.' + field;
    State state = states.get(key);
    if (state == null) {
      state = new State(owner, field, descriptor, isStatic);
      states.put(key, state);
    }
    return state;
  }

  boolean isInProject(String type) {
    if (type.startsWith("java/")) {
      return false;
    }
    Boolean known = IS_IN_PROJECT.get(type);
    if (known == null) {
      known = type.equals(name) || ProjectClass.exists(type);
      IS_IN_PROJECT.put(type, known);
    }
    return known;
  }

  /** Whether it is a library's type whose objects may answer from memory. */
  boolean mayMemoise(String type) {
    Boolean known = memoisers.get(type);
    if (known == null) {
      known = Calls.mayMemoise(type) && !isInProject(type);
      memoisers.put(type, known);
    }
    return known;
  }

  /** Whether it is a library's type, such as a logger, whose state does not matter. */
  boolean isInert(String type) {
    return !type.startsWith("java/")
        && !Calls.isExtensionStore(type)
        && !mayMemoise(type)
        && !isInProject(type);
  }

  int packageOf(String type) {
    Integer known = packages.get(type);
    if (known == null) {
      known = Names.packageOf(type);
      packages.put(type, known);
    }
    return known;
  }

  @Override
  public void visit(
      int version, int access, String type, String signature, String parent, String[] interfaces) {
    hasFrames = (version & 0xffff) >= Opcodes.V1_6;
    isInterface = (access & Opcodes.ACC_INTERFACE) != 0;
  }

  @Override
  public AnnotationVisitor visitAnnotation(String type, boolean isVisible) {
    isCachedByProxy |= isCaching(type);
    return null;
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String method, String descriptor, String signature, String[] thrown) {
    if ((access & (Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE)) != 0
        || method.startsWith("$jacoco")) {
      return null;
    }
    MethodSurvey survey = new MethodSurvey(this, access, method, descriptor);
    methods.put(method + descriptor, survey);
    return survey;
  }
}
