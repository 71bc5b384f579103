package foretest.agent.rewrite;

import foretest.agent.KeyProbes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * What is known of how one method uses state: its fills, and the containers that it uses by key.
 */
final class StateAccesses {
  /** Following values through a longer method takes too long. */
  private static final int LONGEST_METHOD = 2000;

  final List<Fill> fills = new ArrayList<>();

  private final Flow flow;
  private final Map<AbstractInsnNode, Fill> fillsByWrite = new HashMap<>();
  private final Set<AbstractInsnNode> fillReads = new HashSet<>();
  private final Set<AbstractInsnNode> sizeChecks = new HashSet<>();

  StateAccesses(String owner, MethodNode method, AbstractInsnNode[] code) {
    boolean isWorthIt = code.length <= LONGEST_METHOD && mayNarrow(code);
    flow = isWorthIt ? Flow.of(owner, method, code) : null;
    // An initialiser has a region already, and a constructor's object is not shared yet.
    for (int index = 0;
        flow != null && !method.name.startsWith("<") && index < code.length;
        index++) {
      Fill fill = Fill.at(index, flow, code);
      if (fill != null) {
        fills.add(fill);
        fillsByWrite.put(fill.write, fill);
        fillReads.addAll(fill.reads);
        sizeChecks.addAll(fill.sizeChecks);
      }
    }
  }

  /** Null unless the instruction is a fill's write. */
  Fill fillAt(AbstractInsnNode write) {
    return fillsByWrite.get(write);
  }

  /** Whether it reads state that the method fills, and is not some other write to that state. */
  boolean isFillRead(AbstractInsnNode read) {
    return fillReads.contains(read) && (KeyedCalls.effectsOf(read) & KeyProbes.WRITES) == 0;
  }

  /** Whether the instruction gets a probe for one key or element. */
  boolean isByKey(AbstractInsnNode access) {
    int opcode = access.getOpcode();
    if (Fill.isArrayLoad(opcode) || Fill.isArrayStore(opcode)) {
      return fillReads.contains(access) || fillsByWrite.containsKey(access);
    } else if (flow == null || KeyedCalls.effectsOf(access) == 0) {
      return false;
    }
    for (AbstractInsnNode container : flow.producers(access, 0)) {
      int from = container.getOpcode();
      if (from == Opcodes.GETFIELD || from == Opcodes.GETSTATIC || mayBeByKey(container)) {
        return true;
      }
    }
    return fillsByWrite.containsKey(access);
  }

  boolean isUsed(AbstractInsnNode producer) {
    return flow == null || !flow.consumers(producer).isEmpty();
  }

  /** Whether the value may be used in some way that has no probe of its own. */
  boolean escapes(AbstractInsnNode producer) {
    if (flow == null) {
      return true;
    }
    for (AbstractInsnNode consumer : flow.consumers(producer)) {
      if (!onlyLooksAtIdentity(consumer.getOpcode())
          && !sizeChecks.contains(consumer)
          && !(isByKey(consumer) && isOnlyContainer(producer, consumer))) {
        return true;
      }
    }
    return false;
  }

  /** Whether the value that a fill wrote may be used in some other way afterwards. */
  boolean escapesAfter(Fill fill) {
    for (AbstractInsnNode value : fill.values()) {
      for (AbstractInsnNode consumer : flow.consumers(value)) {
        if (flow.indexOf(consumer) > flow.indexOf(fill.write)
            && !onlyLooksAtIdentity(consumer.getOpcode())
            && !(isByKey(consumer) && isOnlyContainer(value, consumer))) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean mayBeByKey(AbstractInsnNode access) {
    return fillReads.contains(access) || KeyedCalls.effectsOf(access) != 0;
  }

  private boolean isOnlyContainer(AbstractInsnNode producer, AbstractInsnNode consumer) {
    for (int operand = 1; operand < flow.operandCount(consumer); operand++) {
      if (flow.producers(consumer, operand).contains(producer)) {
        return false;
      }
    }
    return true;
  }

  private static boolean onlyLooksAtIdentity(int opcode) {
    return opcode == Opcodes.IFNULL
        || opcode == Opcodes.IFNONNULL
        || opcode == Opcodes.IF_ACMPEQ
        || opcode == Opcodes.IF_ACMPNE
        || opcode == Opcodes.INSTANCEOF
        || opcode == Opcodes.ARRAYLENGTH
        || opcode == Opcodes.MONITORENTER
        || opcode == Opcodes.MONITOREXIT;
  }

  /** Whether it uses a key, or reads some state and writes it again after a branch. */
  private static boolean mayNarrow(AbstractInsnNode[] code) {
    Set<String> read = new HashSet<>();
    Set<String> checked = new HashSet<>();
    for (AbstractInsnNode instruction : code) {
      int opcode = instruction.getOpcode();
      if (opcode == Opcodes.GETFIELD || opcode == Opcodes.GETSTATIC) {
        read.add(((FieldInsnNode) instruction).name);
      } else if (Fill.isArrayLoad(opcode) && !read.isEmpty()) {
        read.add("[]");
      } else if (instruction.getType() == AbstractInsnNode.JUMP_INSN) {
        checked.addAll(read);
      } else if (instruction instanceof FieldInsnNode
          ? checked.contains(((FieldInsnNode) instruction).name)
          : Fill.isArrayStore(opcode) && checked.contains("[]")) {
        return true;
      } else if (!read.isEmpty() && KeyedCalls.effectsOf(instruction) != 0) {
        return true;
      }
    }
    return false;
  }
}
