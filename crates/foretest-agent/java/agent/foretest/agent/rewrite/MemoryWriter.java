package foretest.agent.rewrite;

import foretest.agent.Memory;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Writes the subclass of {@link Memory} that passes each call on to an {@code Unsafe}. */
public final class MemoryWriter {
  private static final String PARENT = "foretest/agent/Memory";
  private static final String NAME = "foretest/memory/UnsafeMemory";

  private MemoryWriter() {}

  /** Its constructor takes the {@code Unsafe}, or ignores its argument and asks for it. */
  public static byte[] subclassOn(Class<?> unsafe, boolean asksForIt) {
    String owner = Type.getInternalName(unsafe);
    String type = Type.getDescriptor(unsafe);
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    writer.visit(Opcodes.V1_8, Opcodes.ACC_PUBLIC | Opcodes.ACC_FINAL, NAME, null, PARENT, null);
    writer.visitField(Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC, "unsafe", type, null, null);

    MethodVisitor code =
        writer.visitMethod(Opcodes.ACC_PUBLIC, "<init>", "(Ljava/lang/Object;)V", null, null);
    code.visitVarInsn(Opcodes.ALOAD, 0);
    code.visitMethodInsn(Opcodes.INVOKESPECIAL, PARENT, "<init>", "()V", false);
    if (asksForIt) {
      code.visitMethodInsn(Opcodes.INVOKESTATIC, owner, "getUnsafe", "()" + type, false);
    } else {
      code.visitVarInsn(Opcodes.ALOAD, 1);
      code.visitTypeInsn(Opcodes.CHECKCAST, owner);
    }
    code.visitFieldInsn(Opcodes.PUTSTATIC, NAME, "unsafe", type);
    code.visitInsn(Opcodes.RETURN);
    code.visitMaxs(0, 0);

    for (Method method : Memory.class.getDeclaredMethods()) {
      if (Modifier.isAbstract(method.getModifiers())) {
        passOn(writer, method, unsafe);
      }
    }
    return writer.toByteArray();
  }

  private static void passOn(ClassWriter writer, Method method, Class<?> unsafe) {
    String descriptor = Type.getMethodDescriptor(method);
    MethodVisitor code =
        writer.visitMethod(Opcodes.ACC_PROTECTED, method.getName(), descriptor, null, null);
    code.visitFieldInsn(Opcodes.GETSTATIC, NAME, "unsafe", Type.getDescriptor(unsafe));
    int slot = 1;
    for (Type argument : Type.getArgumentTypes(descriptor)) {
      code.visitVarInsn(argument.getOpcode(Opcodes.ILOAD), slot);
      slot += argument.getSize();
    }
    String name = method.getName();
    if (name.equals("getReference") && isBeforeJava12()) {
      name = "getObject";
    }
    code.visitMethodInsn(
        Opcodes.INVOKEVIRTUAL, Type.getInternalName(unsafe), name, descriptor, false);
    code.visitInsn(Type.getReturnType(descriptor).getOpcode(Opcodes.IRETURN));
    code.visitMaxs(0, 0);
  }

  private static boolean isBeforeJava12() {
    String version = System.getProperty("java.specification.version");
    return version.startsWith("1.") || Integer.parseInt(version) < 12;
  }
}
