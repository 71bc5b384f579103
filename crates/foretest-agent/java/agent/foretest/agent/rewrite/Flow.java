package foretest.agent.rewrite;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.objectweb.asm.tree.analysis.SourceValue;

/**
 * Which instructions produce the operands of which, in one method. Variables, copies and casts pass
 * a value on. A parameter's producer is an instruction that is not in the method.
 */
final class Flow extends SourceInterpreter {
  private final Map<AbstractInsnNode, List<? extends SourceValue>> operands = new HashMap<>();
  private final Map<AbstractInsnNode, List<AbstractInsnNode>> consumers = new HashMap<>();
  private final Map<AbstractInsnNode, Integer> indexes = new HashMap<>();
  private final BitSet[] successors;

  private Flow(AbstractInsnNode[] code) {
    super(Opcodes.ASM9);
    successors = new BitSet[code.length];
    for (int index = 0; index < code.length; index++) {
      indexes.put(code[index], index);
    }
  }

  /** Null for code that cannot be followed, which then gets the probes that assume nothing. */
  static Flow of(String owner, MethodNode method, AbstractInsnNode[] code) {
    final Flow flow = new Flow(code);
    try {
      new Analyzer<SourceValue>(flow) {
        @Override
        protected void newControlFlowEdge(int from, int to) {
          if (flow.successors[from] == null) {
            flow.successors[from] = new BitSet();
          }
          flow.successors[from].set(to);
        }
      }.analyze(owner, method);
    } catch (AnalyzerException unusual) {
      return null;
    }
    for (AbstractInsnNode consumer : code) {
      for (AbstractInsnNode producer : flow.producers(consumer)) {
        flow.consumers.putIfAbsent(producer, new ArrayList<AbstractInsnNode>());
        flow.consumers.get(producer).add(consumer);
      }
    }
    return flow;
  }

  /** It is -1 for a parameter. */
  int indexOf(AbstractInsnNode instruction) {
    return indexes.getOrDefault(instruction, -1);
  }

  int operandCount(AbstractInsnNode consumer) {
    return operands.containsKey(consumer) ? operands.get(consumer).size() : 0;
  }

  /** The producers of one operand. A call's receiver comes first. */
  Set<AbstractInsnNode> producers(AbstractInsnNode consumer, int operand) {
    return operand < operandCount(consumer)
        ? operands.get(consumer).get(operand).insns
        : Collections.<AbstractInsnNode>emptySet();
  }

  List<AbstractInsnNode> producers(AbstractInsnNode consumer) {
    List<AbstractInsnNode> all = new ArrayList<>();
    for (int operand = 0; operand < operandCount(consumer); operand++) {
      all.addAll(producers(consumer, operand));
    }
    return all;
  }

  List<AbstractInsnNode> consumers(AbstractInsnNode producer) {
    return consumers.getOrDefault(producer, Collections.<AbstractInsnNode>emptyList());
  }

  /** The indexes that can follow this one, itself included, unless something is thrown. */
  BitSet reachedFrom(int start) {
    BitSet reached = new BitSet();
    BitSet waiting = new BitSet();
    for (int index = start; index >= 0; index = waiting.nextSetBit(0)) {
      reached.set(index);
      if (successors[index] != null) {
        waiting.or(successors[index]);
      }
      waiting.andNot(reached);
    }
    return reached;
  }

  @Override
  public SourceValue newParameterValue(boolean isInstanceMethod, int slot, Type type) {
    return new SourceValue(type.getSize(), new InsnNode(Opcodes.NOP));
  }

  @Override
  public SourceValue copyOperation(AbstractInsnNode instruction, SourceValue value) {
    return value;
  }

  @Override
  public SourceValue unaryOperation(AbstractInsnNode instruction, SourceValue value) {
    if (instruction.getOpcode() == Opcodes.CHECKCAST) {
      return value;
    }
    operands.put(instruction, Collections.singletonList(value));
    return super.unaryOperation(instruction, value);
  }

  @Override
  public SourceValue binaryOperation(
      AbstractInsnNode instruction, SourceValue first, SourceValue second) {
    operands.put(instruction, Arrays.asList(first, second));
    return super.binaryOperation(instruction, first, second);
  }

  @Override
  public SourceValue ternaryOperation(
      AbstractInsnNode instruction, SourceValue first, SourceValue second, SourceValue third) {
    operands.put(instruction, Arrays.asList(first, second, third));
    return super.ternaryOperation(instruction, first, second, third);
  }

  @Override
  public SourceValue naryOperation(
      AbstractInsnNode instruction, List<? extends SourceValue> values) {
    operands.put(instruction, values);
    return super.naryOperation(instruction, values);
  }
}
