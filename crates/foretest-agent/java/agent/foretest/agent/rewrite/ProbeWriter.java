package foretest.agent.rewrite;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Adds the probes of a {@link Plan} to a method. One with a region keeps the context that it was
 * called in, in one more local variable, and returns to that context however it ends.
 */
final class ProbeWriter extends MethodVisitor {
  private static final String RECORDER = "foretest/agent/Recorder";
  private static final String OBJECT = "Ljava/lang/Object;";
  private static final String PRIMITIVES = "ZCBSIJFD";
  private static final String[] BOXES = {
    "Boolean", "Character", "Byte", "Short", "Integer", "Long", "Float", "Double"
  };
  private static final int PROBE_STACK = 4;

  private final Plan plan;
  private final boolean hasFrames;
  private Label regionStart;
  private int step;

  ProbeWriter(MethodVisitor next, Plan plan, boolean hasFrames) {
    super(Opcodes.ASM9, next);
    this.plan = plan;
    this.hasFrames = hasFrames;
  }

  /** Turns the value on the stack, of that type, into an object. */
  static void box(MethodVisitor out, String descriptor) {
    int primitive = PRIMITIVES.indexOf(descriptor.charAt(0));
    if (primitive >= 0) {
      String box = "java/lang/" + BOXES[primitive];
      out.visitMethodInsn(
          Opcodes.INVOKESTATIC, box, "valueOf", "(" + descriptor + ")L" + box + ";", false);
    }
  }

  @Override
  public void visitCode() {
    super.visitCode();
    push(plan.observation);
    call("hit", "(I)V");
    if (plan.start < 0) {
      start();
    }
  }

  @Override
  public void visitFrame(int type, int count, Object[] locals, int depth, Object[] stack) {
    if (regionStart == null) {
      super.visitFrame(type, count, locals, depth, stack);
    } else {
      Object[] widened = withContext(Arrays.asList(locals).subList(0, count));
      super.visitFrame(type, widened.length, widened, depth, stack);
    }
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
      leave();
    } else if (opcode >= Opcodes.IASTORE && opcode <= Opcodes.SASTORE) {
      noteMutation();
    }
    super.visitInsn(opcode);
  }

  @Override
  public void visitJumpInsn(int opcode, Label target) {
    nextStep();
    super.visitJumpInsn(opcode, target);
  }

  @Override
  public void visitTableSwitchInsn(int least, int most, Label otherwise, Label... cases) {
    nextStep();
    super.visitTableSwitchInsn(least, most, otherwise, cases);
  }

  @Override
  public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] cases) {
    nextStep();
    super.visitLookupSwitchInsn(otherwise, keys, cases);
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
    MethodSurvey.Write handover = opcode == Opcodes.PUTSTATIC ? plan.handovers.get(step) : null;
    if (handover != null && handover.assigns) {
      super.visitInsn(
          descriptor.equals("J") || descriptor.equals("D") ? Opcodes.DUP2 : Opcodes.DUP);
      box(mv, descriptor);
      pushState(handover.state);
      call("assigns", "(" + OBJECT + OBJECT + "II)V");
    }
    nextStep();
    super.visitFieldInsn(opcode, owner, name, descriptor);
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    int current = step;
    noteMutation();
    nextStep();
    boolean isCallback = plan.callbacks.get(current);
    if (isCallback) {
      enter();
    } else {
      enterLate(current);
    }
    if (Calls.reflects(owner, name)) {
      call("reflects", "()V");
    }
    super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
    if (isCallback) {
      leave();
    } else if (current == plan.start) {
      start();
    }
  }

  @Override
  public void visitInvokeDynamicInsn(String name, String descriptor, Handle made, Object... with) {
    enterLate(step - 1);
    super.visitInvokeDynamicInsn(name, descriptor, made, with);
  }

  @Override
  public void visitMaxs(int stack, int locals) {
    if (regionStart != null) {
      // It goes last in the table, so that the method's own handlers come first.
      Label handler = new Label();
      super.visitTryCatchBlock(regionStart, handler, handler, null);
      super.visitLabel(handler);
      if (hasFrames) {
        Object[] context = withContext(new ArrayList<>());
        super.visitFrame(
            Opcodes.F_NEW, context.length, context, 1, new Object[] {"java/lang/Throwable"});
      }
      leave();
      super.visitInsn(Opcodes.ATHROW);
    }
    super.visitMaxs(stack + PROBE_STACK, regionStart != null ? locals + 1 : locals);
  }

  private void start() {
    if (plan.hasRegion()) {
      super.visitInsn(Opcodes.ACONST_NULL);
      super.visitVarInsn(Opcodes.ASTORE, plan.locals);
      regionStart = new Label();
      super.visitLabel(regionStart);
      if (plan.opens && !plan.opensLate) {
        enter();
      }
    }
  }

  private void enter() {
    super.visitVarInsn(Opcodes.ALOAD, plan.locals);
    push(plan.observation);
    call("enter", "(" + OBJECT + "I)" + OBJECT);
    super.visitVarInsn(Opcodes.ASTORE, plan.locals);
  }

  private void enterLate(int callStep) {
    if (plan.opensLate && regionStart != null && callStep < plan.end) {
      enter();
    }
  }

  private void leave() {
    if (regionStart != null) {
      super.visitVarInsn(Opcodes.ALOAD, plan.locals);
      call("leave", "(" + OBJECT + ")V");
    }
  }

  private void nextStep() {
    if (step++ == plan.end) {
      leave();
    }
  }

  private void noteMutation() {
    MethodSurvey.Write handover = plan.handovers.isEmpty() ? null : plan.handovers.get(step);
    if (handover != null && !handover.assigns) {
      pushState(handover.state);
      call("mutates", "(" + OBJECT + "II)V");
    }
  }

  private void pushState(State state) {
    super.visitFieldInsn(Opcodes.GETSTATIC, state.owner, state.name, state.descriptor);
    box(mv, state.descriptor);
    push(state.observation().id);
    push(plan.observation);
  }

  private Object[] withContext(List<Object> locals) {
    List<Object> widened = new ArrayList<>(locals);
    int slots = 0;
    for (Object type : locals) {
      slots += Opcodes.LONG.equals(type) || Opcodes.DOUBLE.equals(type) ? 2 : 1;
    }
    for (; slots < plan.locals; slots++) {
      widened.add(Opcodes.TOP);
    }
    widened.add("java/lang/Object");
    return widened.toArray();
  }

  private void push(int number) {
    if (number <= Short.MAX_VALUE) {
      super.visitIntInsn(Opcodes.SIPUSH, number);
    } else {
      super.visitLdcInsn(number);
    }
  }

  private void call(String name, String descriptor) {
    super.visitMethodInsn(Opcodes.INVOKESTATIC, RECORDER, name, descriptor, false);
  }
}
