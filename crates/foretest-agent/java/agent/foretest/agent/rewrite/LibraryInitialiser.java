package foretest.agent.rewrite;

import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Adds a probe to the end of a library's static initialiser, whose work is no test's change. */
final class LibraryInitialiser extends ClassVisitor {
  private String owner;

  LibraryInitialiser(ClassVisitor next) {
    super(Opcodes.ASM9, next);
  }

  @Override
  public void visit(
      int version, int access, String name, String signature, String parent, String[] interfaces) {
    owner = name;
    int kept = ClassProbes.withClassConstants(version);
    super.visit(kept, access, name, signature, parent, interfaces);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] thrown) {
    MethodVisitor next = super.visitMethod(access, name, descriptor, signature, thrown);
    return name.equals("<clinit>") ? new BeforeReturn(next) : next;
  }

  private final class BeforeReturn extends MethodVisitor {
    BeforeReturn(MethodVisitor next) {
      super(Opcodes.ASM9, next);
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode == Opcodes.RETURN) {
        super.visitLdcInsn(Type.getObjectType(owner));
        super.visitInsn(Opcodes.ICONST_M1);
        super.visitMethodInsn(
            Opcodes.INVOKESTATIC, Code.FIELDS, "initialised", "(Ljava/lang/Class;I)V", false);
      }
      super.visitInsn(opcode);
    }

    @Override
    public void visitMaxs(int stack, int locals) {
      super.visitMaxs(stack + 2, locals);
    }
  }
}
