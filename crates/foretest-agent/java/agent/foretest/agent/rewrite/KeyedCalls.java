package foretest.agent.rewrite;

import static foretest.agent.KeyProbes.GIVES_VALUE;
import static foretest.agent.KeyProbes.IF_ABSENT;
import static foretest.agent.KeyProbes.READS;
import static foretest.agent.KeyProbes.TAKES_VALUE;
import static foretest.agent.KeyProbes.WRITES;

import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * The calls that concern one key of the JDK's maps, or an atomic reference. This only narrows: any
 * other call, and any of these on another class of object, uses the whole container.
 */
final class KeyedCalls {
  private static final String REFERENCE = "java/util/concurrent/atomic/AtomicReference";

  private KeyedCalls() {}

  /** What the instruction does with its key, or 0 if it is no such call. */
  static int effectsOf(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    if (opcode != Opcodes.INVOKEVIRTUAL && opcode != Opcodes.INVOKEINTERFACE) {
      return 0;
    }
    MethodInsnNode call = (MethodInsnNode) instruction;
    switch (call.owner) {
      case "java/util/Map":
      case "java/util/HashMap":
      case "java/util/LinkedHashMap":
      case "java/util/concurrent/ConcurrentMap":
      case "java/util/concurrent/ConcurrentHashMap":
        return ofMap(call);
      case REFERENCE:
        return ofReference(call.name);
      default:
        return 0;
    }
  }

  static boolean isSize(AbstractInsnNode instruction) {
    return instruction instanceof MethodInsnNode
        && ((MethodInsnNode) instruction).owner.startsWith("java/util/")
        && ((MethodInsnNode) instruction).name.equals("size");
  }

  static boolean hasKey(MethodInsnNode call) {
    return !call.owner.equals(REFERENCE);
  }

  private static int ofMap(MethodInsnNode call) {
    switch (call.name) {
      case "get":
      case "getOrDefault":
        return READS | GIVES_VALUE;
      case "containsKey":
        return READS;
      case "put":
        return READS | WRITES | TAKES_VALUE;
      case "putIfAbsent":
        return READS | WRITES | IF_ABSENT | TAKES_VALUE;
      case "computeIfAbsent":
        return READS | WRITES | IF_ABSENT | GIVES_VALUE;
      case "remove":
        return READS | WRITES;
      default:
        return 0;
    }
  }

  private static int ofReference(String method) {
    switch (method) {
      case "get":
        return READS | GIVES_VALUE;
      case "set":
        return WRITES | TAKES_VALUE;
      case "compareAndSet":
        return READS | WRITES | TAKES_VALUE;
      default:
        return 0;
    }
  }
}
