package foretest.agent.rewrite;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Follows where each value on the stack came from, in one pass and in the order of the code. An
 * origin is a {@link State}, one of the constants here, or null. Fields and calls are a subclass's.
 */
abstract class Origins extends MethodVisitor {
  static final Object THIS = "this";
  static final Object PARAMETER = "parameter";
  static final Object FRESH = "fresh";
  static final Object CONSTANT = "constant";

  /** The slots that each opcode without operands pops and pushes, fifty opcodes to a line. */
  private static final String POPS =
      "0000000000000000..............................2222"
          + "2222.........................3434333312.......2424"
          + "24242424242424241212232323242424.11122211122211142"
          + "244...................121210............11..11";

  private static final String PUSHES =
      "0111111112211122..............................1212"
          + "1111.........................0000000000.......1212"
          + "12121212121212121212121212121212.21211212212111111"
          + "111...................000000............10..00";

  private List<Object> stack = new ArrayList<>();
  private final Map<Integer, Object> locals = new HashMap<>();
  private final Map<Label, List<Object>> stackAt = new HashMap<>();
  private boolean fallsThrough = true;

  Origins(boolean isStatic, String descriptor) {
    super(Opcodes.ASM9);
    int slots = Type.getArgumentsAndReturnSizes(descriptor) >> 2;
    for (int slot = 0; slot < (isStatic ? slots - 1 : slots); slot++) {
      locals.put(slot, slot == 0 && !isStatic ? THIS : PARAMETER);
    }
  }

  /** A value is being stored in an array. */
  abstract void storesElement(Object array, Object value);

  /** The origin of the slot so far below the top. */
  final Object peek(int depth) {
    return depth < stack.size() ? stack.get(stack.size() - 1 - depth) : null;
  }

  final void replace(int popped, int pushed, Object origin) {
    for (int i = 0; i < popped && !stack.isEmpty(); i++) {
      stack.remove(stack.size() - 1);
    }
    for (int i = 0; i < pushed; i++) {
      stack.add(origin);
    }
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode >= Opcodes.DUP && opcode <= Opcodes.DUP2_X2) {
      int width = (opcode - Opcodes.DUP) / 3 + 1;
      int at = stack.size() - width - (opcode - Opcodes.DUP) % 3;
      if (at >= 0) {
        stack.addAll(at, new ArrayList<>(stack.subList(stack.size() - width, stack.size())));
      }
    } else if (opcode == Opcodes.SWAP) {
      Object top = peek(0);
      Object below = peek(1);
      replace(2, 1, top);
      replace(0, 1, below);
    } else {
      int popped = POPS.charAt(opcode) - '0';
      if (opcode >= Opcodes.IASTORE && opcode <= Opcodes.SASTORE) {
        storesElement(peek(popped - 1), peek(0));
      }
      // An element is part of its array, and a sum goes on from its first term.
      boolean derives =
          opcode == Opcodes.AALOAD || opcode >= Opcodes.IADD && opcode <= Opcodes.DSUB;
      Object first = derives && peek(popped - 1) instanceof State ? peek(popped - 1) : null;
      replace(popped, PUSHES.charAt(opcode) - '0', popped == 0 ? CONSTANT : first);
      fallsThrough =
          opcode != Opcodes.ATHROW && (opcode < Opcodes.IRETURN || opcode > Opcodes.RETURN);
    }
  }

  @Override
  public void visitIntInsn(int opcode, int operand) {
    boolean isArray = opcode == Opcodes.NEWARRAY;
    replace(isArray ? 1 : 0, 1, isArray ? FRESH : CONSTANT);
  }

  @Override
  public void visitVarInsn(int opcode, int slot) {
    int type = opcode - (opcode >= Opcodes.ISTORE ? Opcodes.ISTORE : Opcodes.ILOAD);
    int width = type == 1 || type == 3 ? 2 : 1;
    if (opcode <= Opcodes.ALOAD) {
      replace(0, width, locals.get(slot));
    } else if (opcode != Opcodes.RET) {
      // In `v = CACHE.get(k); if (v == null) v = new V();` the variable may still be the cache's.
      if (peek(0) != FRESH || !(locals.get(slot) instanceof State)) {
        locals.put(slot, peek(0) == CONSTANT ? null : peek(0));
      }
      replace(width, 0, null);
    }
  }

  @Override
  public void visitTypeInsn(int opcode, String type) {
    if (opcode != Opcodes.CHECKCAST) {
      replace(opcode == Opcodes.NEW ? 0 : 1, 1, opcode == Opcodes.INSTANCEOF ? null : FRESH);
    }
  }

  @Override
  public void visitLdcInsn(Object value) {
    int width = value instanceof Long || value instanceof Double ? 2 : 1;
    replace(
        0,
        value instanceof ConstantDynamic ? ((ConstantDynamic) value).getSize() : width,
        CONSTANT);
  }

  @Override
  public void visitInvokeDynamicInsn(String name, String descriptor, Handle made, Object... with) {
    int sizes = Type.getArgumentsAndReturnSizes(descriptor);
    replace((sizes >> 2) - 1, sizes & 3, null);
  }

  @Override
  public void visitMultiANewArrayInsn(String descriptor, int dimensions) {
    replace(dimensions, 1, FRESH);
  }

  @Override
  public void visitJumpInsn(int opcode, Label target) {
    boolean isUnconditional = opcode == Opcodes.GOTO || opcode == Opcodes.JSR;
    boolean compares = opcode >= Opcodes.IF_ICMPEQ && opcode <= Opcodes.IF_ACMPNE;
    replace(isUnconditional ? 0 : compares ? 2 : 1, 0, null);
    stackAt.put(target, new ArrayList<>(stack));
    fallsThrough = opcode != Opcodes.GOTO;
  }

  @Override
  public void visitTableSwitchInsn(int least, int most, Label otherwise, Label... cases) {
    visitLookupSwitchInsn(otherwise, null, cases);
  }

  @Override
  public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] cases) {
    replace(1, 0, null);
    List<Object> rest = new ArrayList<>(stack);
    stackAt.put(otherwise, rest);
    for (Label label : cases) {
      stackAt.put(label, rest);
    }
    fallsThrough = false;
  }

  @Override
  public void visitLabel(Label label) {
    List<Object> jumped = stackAt.get(label);
    if (!fallsThrough) {
      stack = jumped == null ? new ArrayList<>() : new ArrayList<>(jumped);
    } else if (jumped != null && jumped.size() == stack.size()) {
      for (int i = 0; i < stack.size(); i++) {
        if (stack.get(i) != jumped.get(i) && !(stack.get(i) instanceof State)) {
          stack.set(i, jumped.get(i) instanceof State ? jumped.get(i) : null);
        }
      }
    }
    fallsThrough = true;
  }
}
