package foretest.agent.rewrite;

import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/** A short run of instructions, to put before or after one of a method's own. */
final class Code {
  static final String RECORDER = "foretest/agent/Recorder";
  static final String FIELDS = "foretest/agent/FieldProbes";
  static final String KEYS = "foretest/agent/KeyProbes";
  static final String OBJECT = "Ljava/lang/Object;";

  final InsnList list = new InsnList();

  Code add(int... opcodes) {
    for (int opcode : opcodes) {
      list.add(new InsnNode(opcode));
    }
    return this;
  }

  Code local(int opcode, int slot) {
    list.add(new VarInsnNode(opcode, slot));
    return this;
  }

  Code push(int number) {
    list.add(
        number <= Short.MAX_VALUE
            ? new IntInsnNode(Opcodes.SIPUSH, number)
            : new LdcInsnNode(number));
    return this;
  }

  Code pushClass(String name) {
    list.add(new LdcInsnNode(Type.getObjectType(name)));
    return this;
  }

  Code call(String owner, String name, String descriptor) {
    list.add(new MethodInsnNode(Opcodes.INVOKESTATIC, owner, name, descriptor, false));
    return this;
  }

  /** Tells the agent that the value on the stack may be used in any way, and keeps it there. */
  Code useTop() {
    return add(Opcodes.DUP).call(FIELDS, "use", "(" + OBJECT + ")V");
  }
}
