package foretest.agent.rewrite;

import foretest.agent.KeyProbes;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * A write that any caller would have made in the same way: the method looks at a field or a key,
 * finds it empty, works out a value from that address alone, and answers alike either way. Readers
 * then need only the work between the look and the write, and not the whole test that came first.
 *
 * <p>This only narrows. A write that is not shown to be a fill belongs to its whole test.
 */
final class Fill {
  private static final int DEEPEST_CONTAINER = 3;

  final AbstractInsnNode write;

  /** The reads of the same state. */
  final Set<AbstractInsnNode> reads = new HashSet<>();

  /** The calls that ask how full the container is, only to decide whether to keep the value. */
  final Set<AbstractInsnNode> sizeChecks = new HashSet<>();

  /** The index after which the value is worked out. */
  int start;

  /** The last instruction that was added to close its region. */
  AbstractInsnNode regionEnd;

  private final Flow flow;
  private final AbstractInsnNode[] code;
  private final int end;

  private Fill(Flow flow, AbstractInsnNode[] code, int end) {
    this.flow = flow;
    this.code = code;
    this.end = end;
    this.write = code[end];
  }

  /** Null unless the instruction at this index is a fill. */
  static Fill at(int index, Flow flow, AbstractInsnNode[] code) {
    int effects = KeyedCalls.effectsOf(code[index]);
    int opcode = code[index].getOpcode();
    boolean computes = (effects & KeyProbes.WRITES) != 0 && (effects & KeyProbes.GIVES_VALUE) != 0;
    boolean stores =
        opcode == Opcodes.PUTFIELD
            || opcode == Opcodes.PUTSTATIC
            || isArrayStore(opcode)
            || (effects & KeyProbes.TAKES_VALUE) != 0;
    if (!computes && !stores || flow.operandCount(code[index]) == 0) {
      return null;
    }
    Fill fill = new Fill(flow, code, index);
    fill.findReads();
    if (!(computes ? fill.isComputedFromKey() : fill.isCheckedFirst())) {
      return null;
    }
    fill.findSizeChecks();
    return fill;
  }

  static boolean isArrayLoad(int opcode) {
    return opcode >= Opcodes.IALOAD && opcode <= Opcodes.SALOAD;
  }

  static boolean isArrayStore(int opcode) {
    return opcode >= Opcodes.IASTORE && opcode <= Opcodes.SASTORE;
  }

  Set<AbstractInsnNode> values() {
    return flow.producers(write, flow.operandCount(write) - 1);
  }

  /** The fields that it fills, or whose contents it fills, without their classes. */
  Set<String> fields() {
    Set<String> fields = new HashSet<>();
    for (String state : stateOf(write, 0)) {
      fields.add(state.substring(state.lastIndexOf('.') + 1));
    }
    return fields;
  }

  private void findReads() {
    Set<String> state = stateOf(write, 0);
    for (AbstractInsnNode instruction : code) {
      if (isRead(instruction) && !Collections.disjoint(state, stateOf(instruction, 0))) {
        reads.add(instruction);
      }
    }
  }

  /** A bounded cache asks for its size between working the value out and keeping it. */
  private void findSizeChecks() {
    int lastValue = -1;
    for (AbstractInsnNode value : values()) {
      lastValue = Math.max(lastValue, flow.indexOf(value));
    }
    for (int index = Math.max(start, lastValue) + 1; index < end; index++) {
      AbstractInsnNode call = code[index];
      if (KeyedCalls.isSize(call) && stateOf(call, 0).equals(stateOf(write, 0))) {
        List<AbstractInsnNode> consumers = flow.consumers(call);
        if (consumers.size() == 1 && consumers.get(0) instanceof JumpInsnNode) {
          sizeChecks.add(call);
        }
      }
    }
  }

  /** As in {@code computeIfAbsent}, with a lambda that captures nothing but the address. */
  private boolean isComputedFromKey() {
    start = end - 1;
    Set<AbstractInsnNode> address = address();
    for (AbstractInsnNode function : values()) {
      if (!(function instanceof InvokeDynamicInsnNode)
          || !address.containsAll(flow.producers(function))) {
        return false;
      }
    }
    return reads.contains(write);
  }

  private boolean isCheckedFirst() {
    start = end - 1;
    while (start >= 0 && !isCheck(code[start])) {
      start--;
    }
    return start >= 0 && isWorkedOutFromAddress() && answersAlike();
  }

  private boolean isCheck(AbstractInsnNode instruction) {
    return instruction instanceof JumpInsnNode && derivesFrom(flow.producers(instruction), reads);
  }

  private boolean isWorkedOutFromAddress() {
    Set<AbstractInsnNode> address = address();
    for (int index = start + 1; index <= end; index++) {
      for (AbstractInsnNode producer : flow.producers(code[index])) {
        int at = flow.indexOf(producer);
        // What a look gave may still be in the variable that gets the value, or be returned.
        if ((at <= start || at > end) && !address.contains(producer) && !reads.contains(producer)) {
          return false;
        }
      }
    }
    for (AbstractInsnNode value : values()) {
      int at = flow.indexOf(value);
      // A flag, a count or a value that was given says that the method ran, which is no cache.
      if (isConstant(value) || at <= start || at > end) {
        return false;
      }
    }
    return !derivesFrom(values(), reads);
  }

  private boolean isConstant(AbstractInsnNode value) {
    if (value.getOpcode() == Opcodes.INVOKESTATIC && isConversion(value)) {
      return flow.producers(value).isEmpty()
          || flow.producers(value).get(0).getOpcode() <= Opcodes.LDC;
    }
    return value.getOpcode() <= Opcodes.LDC || value.getOpcode() == Opcodes.GETSTATIC;
  }

  /** Whether the caller gets the same, and no other code runs, if the state is there already. */
  private boolean answersAlike() {
    int first = 0;
    while (!isCheck(code[first])) {
      first++;
    }
    BitSet afterCheck = flow.reachedFrom(first);
    BitSet afterWrite = flow.reachedFrom(end);
    Set<AbstractInsnNode> filled = new HashSet<>(values());
    for (AbstractInsnNode read : reads) {
      if (flow.indexOf(read) > end) {
        filled.add(read);
      }
    }
    for (int at = afterCheck.nextSetBit(0); at >= 0; at = afterCheck.nextSetBit(at + 1)) {
      int opcode = code[at].getOpcode();
      if (opcode >= Opcodes.IRETURN && opcode < Opcodes.RETURN) {
        if (!derivesFrom(flow.producers(code[at]), afterWrite.get(at) ? filled : reads)) {
          return false;
        }
      } else if (!afterWrite.get(at) && !isHarmless(code[at]) && !isWork(at)) {
        return false;
      }
    }
    return !afterWrite.get(start);
  }

  /** Whether it only runs if the state is empty. The check jumps past that work, or to it. */
  boolean isWork(int index) {
    if (!(code[start] instanceof JumpInsnNode)) {
      return false;
    }
    int target = flow.indexOf(((JumpInsnNode) code[start]).label);
    return index > (target > end ? start : target) && index < end;
  }

  private boolean isHarmless(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    if (instruction instanceof MethodInsnNode) {
      return reads.contains(instruction)
          || ((MethodInsnNode) instruction).owner.startsWith("java/");
    }
    return opcode != Opcodes.ATHROW
        && opcode != Opcodes.PUTFIELD
        && opcode != Opcodes.PUTSTATIC
        && !isArrayStore(opcode);
  }

  /** The producers that decide which object and key are written. */
  private Set<AbstractInsnNode> address() {
    Set<AbstractInsnNode> address = new HashSet<>();
    boolean hasHolder = write.getOpcode() != Opcodes.PUTSTATIC;
    boolean hasKey =
        isArrayStore(write.getOpcode())
            || write instanceof MethodInsnNode && KeyedCalls.hasKey((MethodInsnNode) write);
    if (hasHolder) {
      addHolders(flow.producers(write, 0), address);
    }
    if (hasKey) {
      addKeys(flow.producers(write, 1), address);
    }
    return address;
  }

  private void addHolders(Set<AbstractInsnNode> holders, Set<AbstractInsnNode> address) {
    for (AbstractInsnNode holder : holders) {
      if (address.add(holder) && isRead(holder)) {
        addHolders(flow.producers(holder, 0), address);
        addKeys(flow.producers(holder, 1), address);
      }
    }
  }

  /** A key that is only a part of an object, such as its id, does not stand for that object. */
  private void addKeys(Collection<AbstractInsnNode> keys, Set<AbstractInsnNode> address) {
    for (AbstractInsnNode key : keys) {
      if (!address.add(key)) {
        continue;
      }
      int opcode = key.getOpcode();
      if (opcode == Opcodes.NEW) {
        addKeys(constructorArguments(key), address);
      } else if (opcode >= Opcodes.IADD && opcode <= Opcodes.I2S || isConversion(key)) {
        addKeys(flow.producers(key), address);
      }
    }
  }

  private Set<AbstractInsnNode> constructorArguments(AbstractInsnNode made) {
    Set<AbstractInsnNode> arguments = new HashSet<>();
    for (AbstractInsnNode call : flow.consumers(made)) {
      if (call.getOpcode() == Opcodes.INVOKESPECIAL && flow.producers(call, 0).contains(made)) {
        arguments.addAll(flow.producers(call));
      }
    }
    return arguments;
  }

  /** Boxing, and the joining of text. */
  private static boolean isConversion(AbstractInsnNode instruction) {
    if (instruction instanceof InvokeDynamicInsnNode) {
      return ((InvokeDynamicInsnNode) instruction).name.startsWith("makeConcat");
    } else if (!(instruction instanceof MethodInsnNode)) {
      return false;
    }
    MethodInsnNode call = (MethodInsnNode) instruction;
    return call.owner.equals("java/lang/StringBuilder")
        || call.owner.startsWith("java/lang/") && call.name.equals("valueOf");
  }

  private boolean derivesFrom(Collection<AbstractInsnNode> values, Set<AbstractInsnNode> sources) {
    Set<AbstractInsnNode> seen = new HashSet<>(values);
    ArrayDeque<AbstractInsnNode> waiting = new ArrayDeque<>(values);
    while (!waiting.isEmpty()) {
      AbstractInsnNode value = waiting.poll();
      if (sources.contains(value)) {
        return true;
      }
      boolean isNew = value.getOpcode() == Opcodes.NEW;
      for (AbstractInsnNode part : isNew ? constructorArguments(value) : flow.producers(value)) {
        if (seen.add(part)) {
          waiting.add(part);
        }
      }
    }
    return false;
  }

  private static boolean isRead(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    return opcode == Opcodes.GETFIELD
        || opcode == Opcodes.GETSTATIC
        || isArrayLoad(opcode)
        || (KeyedCalls.effectsOf(instruction) & KeyProbes.READS) != 0;
  }

  /** Names what an instruction reads or writes, by the fields that lead there. */
  private Set<String> stateOf(AbstractInsnNode access, int depth) {
    if (access instanceof FieldInsnNode) {
      FieldInsnNode field = (FieldInsnNode) access;
      return Collections.singleton(field.owner + '.' + field.name);
    }
    Set<String> names = new HashSet<>();
    for (AbstractInsnNode container : flow.producers(access, 0)) {
      if (isRead(container) && depth < DEEPEST_CONTAINER) {
        for (String name : stateOf(container, depth + 1)) {
          names.add(name + "[]");
        }
      }
    }
    return names;
  }
}
