package foretest.agent.rewrite;

import foretest.agent.rewrite.HookTable.Hook;
import java.util.List;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Adds the calls that a {@link HookTable} asks for. Other methods are copied unread. */
final class HookWriter extends ClassVisitor {
  private static final String HOOKS = "foretest/agent/Hooks";

  private final List<Hook> hooks;

  /** Whether the hooks are only for instance methods. */
  private final boolean needsInstance;

  private String owner;

  HookWriter(ClassVisitor next, List<Hook> hooks, boolean needsInstance) {
    super(Opcodes.ASM9, next);
    this.hooks = hooks;
    this.needsInstance = needsInstance;
  }

  @Override
  public void visit(
      int version, int access, String name, String signature, String parent, String[] interfaces) {
    owner = name;
    super.visit(version, access, name, signature, parent, interfaces);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] thrown) {
    MethodVisitor visitor = super.visitMethod(access, name, descriptor, signature, thrown);
    String key = name.concat(descriptor);
    boolean isStatic = (access & Opcodes.ACC_STATIC) != 0;
    for (Hook hook : hooks) {
      if (key.startsWith(hook.prefix) && !(isStatic && needsInstance)) {
        visitor = new Call(visitor, hook, descriptor, isStatic);
      }
    }
    return visitor;
  }

  private final class Call extends MethodVisitor {
    private final Hook hook;
    private final String descriptor;
    private final boolean isStatic;

    Call(MethodVisitor next, Hook hook, String descriptor, boolean isStatic) {
      super(Opcodes.ASM9, next);
      this.hook = hook;
      this.descriptor = descriptor;
      this.isStatic = isStatic;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      if (hook.first == HookTable.CLASS) {
        super.visitLdcInsn(Type.getObjectType(owner));
        call();
      } else if (hook.first != HookTable.RESULT) {
        super.visitVarInsn(Opcodes.ALOAD, hook.first);
        call();
      }
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode == Opcodes.ARETURN && hook.first == HookTable.RESULT) {
        super.visitInsn(Opcodes.DUP);
        call();
      }
      super.visitInsn(opcode);
    }

    @Override
    public void visitMaxs(int stack, int locals) {
      super.visitMaxs(stack + 3, locals);
    }

    private void call() {
      if (hook.event == null) {
        super.visitMethodInsn(
            Opcodes.INVOKESTATIC, HOOKS, "reflected", "(Ljava/lang/Class;)V", false);
        return;
      }
      if (hook.second == HookTable.NONE) {
        super.visitInsn(Opcodes.ACONST_NULL);
      } else if (Type.getArgumentTypes(descriptor)[hook.second - (isStatic ? 0 : 1)].getSort()
          == Type.OBJECT) {
        super.visitVarInsn(Opcodes.ALOAD, hook.second);
      } else {
        super.visitVarInsn(Opcodes.ILOAD, hook.second);
        super.visitMethodInsn(
            Opcodes.INVOKESTATIC, "java/lang/Integer", "valueOf", "(I)Ljava/lang/Integer;", false);
      }
      super.visitIntInsn(Opcodes.BIPUSH, hook.event.ordinal());
      super.visitMethodInsn(
          Opcodes.INVOKESTATIC, HOOKS, "on", "(Ljava/lang/Object;Ljava/lang/Object;I)V", false);
    }
  }
}
