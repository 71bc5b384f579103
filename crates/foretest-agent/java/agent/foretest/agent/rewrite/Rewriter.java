package foretest.agent.rewrite;

import foretest.agent.ProjectClass;
import java.io.IOException;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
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
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(new ClassProbes(writer, project), ClassReader.EXPAND_FRAMES);
    return writer.toByteArray();
  }

  /** Lets a library's class say when it is initialised, or when it runs SQL, or both. */
  public byte[] addToLibrary(byte[] bytes, boolean hasState, boolean runsSql) {
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(reader, 0);
    ClassVisitor visitor = hasState ? new LibraryInitialiser(writer) : writer;
    reader.accept(runsSql ? new HookWriter(visitor, HookTable.ofJdbc(), true) : visitor, 0);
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
    reader.accept(new HookWriter(writer, hooks.of(name), false), 0);
    return writer.toByteArray();
  }

  /** The newest major version of class files that can be rewritten. */
  public int newestVersion() {
    return Opcodes.V26;
  }
}
