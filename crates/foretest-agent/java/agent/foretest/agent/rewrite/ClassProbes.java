package foretest.agent.rewrite;

import foretest.agent.FieldIds;
import foretest.agent.ProjectClass;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Adds probes to each method of one of the project's classes. */
final class ClassProbes extends ClassVisitor {
  private static final Map<String, Boolean> IS_IN_PROJECT = new ConcurrentHashMap<>();

  final ProjectClass project;
  boolean isInterface;
  boolean hasFrames;

  private final Set<String> finalFields = new HashSet<>();
  private final Set<String> staticFields = new HashSet<>();

  ClassProbes(ClassVisitor next, ProjectClass project) {
    super(Opcodes.ASM9, next);
    this.project = project;
  }

  /** Code can name a class as a constant only since Java 5. */
  static int withClassConstants(int version) {
    return (version & 0xffff) < Opcodes.V1_5 ? Opcodes.V1_5 : version;
  }

  boolean isInProject(String type) {
    if (type.equals(project.name)) {
      return true;
    } else if (type.startsWith("java/") || type.startsWith("[")) {
      return false;
    }
    Boolean known = IS_IN_PROJECT.get(type);
    if (known == null) {
      known = ProjectClass.exists(type);
      IS_IN_PROJECT.put(type, known);
    }
    return known;
  }

  boolean isOwnFinal(FieldInsnNode field) {
    return field.owner.equals(project.name) && finalFields.contains(field.name);
  }

  boolean isOwnStatic(FieldInsnNode field) {
    return field.owner.equals(project.name) && staticFields.contains(field.name);
  }

  @Override
  public void visit(
      int version, int access, String name, String signature, String parent, String[] interfaces) {
    hasFrames = (version & 0xffff) >= Opcodes.V1_6;
    isInterface = (access & Opcodes.ACC_INTERFACE) != 0;
    super.visit(withClassConstants(version), access, name, signature, parent, interfaces);
  }

  @Override
  public FieldVisitor visitField(
      int access, String name, String descriptor, String signature, Object value) {
    boolean isStatic = (access & Opcodes.ACC_STATIC) != 0;
    if (isStatic) {
      staticFields.add(name);
    }
    if ((access & Opcodes.ACC_FINAL) != 0) {
      finalFields.add(name);
    } else if (isStatic) {
      FieldIds.watchUnwritten(FieldIds.of(name, descriptor));
    }
    return super.visitField(access, name, descriptor, signature, value);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] thrown) {
    if ((access & (Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE)) != 0 || name.startsWith("$jacoco")) {
      return super.visitMethod(access, name, descriptor, signature, thrown);
    }
    return new MethodNode(Opcodes.ASM9, access, name, descriptor, signature, thrown) {
      @Override
      public void visitEnd() {
        new MethodProbes(ClassProbes.this, this).add();
        accept(ClassProbes.this.cv);
      }
    };
  }
}
