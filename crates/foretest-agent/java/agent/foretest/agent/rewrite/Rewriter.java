package foretest.agent.rewrite;

import foretest.agent.ProjectClass;
import java.io.IOException;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Rewrites classes with ASM. It adds no member, so reflection sees what the compiler wrote. */
public final class Rewriter {
  private final HookTable hooks;

  /** A rewriter for the life of the JVM. */
  public Rewriter() {
    this(HookTable.ofRecording());
  }

  /** A rewriter that adds these hooks. */
  public Rewriter(HookTable hooks) {
    this.hooks = hooks;
  }

  /** Does the work of adding probes to a class of the JDK. */
  public void warmUp(ProjectClass sample) throws IOException {
    addProbes(sample, new ClassReader(sample.name));
  }

  /** Adds probes to a class of the project. */
  public byte[] addProbes(ProjectClass project, byte[] bytes) {
    return addProbes(project, new ClassReader(bytes));
  }

  private static byte[] addProbes(ProjectClass project, ClassReader reader) {
    final ClassSurvey survey = ClassSurvey.of(project, reader);
    ClassWriter writer = new ClassWriter(reader, 0);
    ClassVisitor probes =
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] thrown) {
            MethodVisitor next = super.visitMethod(access, name, descriptor, signature, thrown);
            Plan plan = survey.planOf(name + descriptor);
            return plan == null ? next : new ProbeWriter(next, plan, survey.hasFrames());
          }
        };
    reader.accept(probes, survey.hasRegions() ? ClassReader.EXPAND_FRAMES : 0);
    return writer.toByteArray();
  }

  /** The internal names of the JDK's and libraries' classes that get hooks. */
  public Set<String> hookedClasses() {
    return hooks.classes();
  }

  /** Adds the hooks to one of those classes. */
  public byte[] addHooks(String name, byte[] bytes) {
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(new HookWriter(writer, hooks.of(name)), 0);
    return writer.toByteArray();
  }

  /** The newest major version of class files that can be rewritten. */
  public int newestVersion() {
    return Opcodes.V26;
  }
}
