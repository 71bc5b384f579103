package foretest.agent.rewrite;

import foretest.agent.IntSet;
import foretest.agent.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** What one method does with state that can outlive a test, step by step as in a {@link Plan}. */
final class MethodSurvey extends Origins {
  final int access;
  final String name;
  final String descriptor;
  final Plan plan = new Plan();

  /** The packages and files that it names. */
  final IntSet names = new IntSet();

  /** The first step at which each state is read. */
  final Map<State, Integer> reads = new IdentityHashMap<>();

  final List<Write> writes = new ArrayList<>();

  /** The calls that may be answered from the memory of a library's object. */
  final List<Write> callbacks = new ArrayList<>();

  /** The steps that call methods of the same class, and the names and descriptors of those. */
  final List<Integer> ownCallSteps = new ArrayList<>();

  final List<String> ownCalls = new ArrayList<>();

  boolean isCachedByProxy;
  int superConstructorCalls;

  /** How many calls there are that can reach code of the project. */
  int calls;

  private final ClassSurvey owner;
  private final List<Integer> branches = new ArrayList<>();
  private final List<Integer> jumpSteps = new ArrayList<>();
  private final List<Label> jumpTargets = new ArrayList<>();
  private final Map<Label, Integer> labelSteps = new HashMap<>();
  private int step;
  private int unfinishedObjects;

  MethodSurvey(ClassSurvey owner, int access, String name, String descriptor) {
    super((access & Opcodes.ACC_STATIC) != 0, descriptor);
    this.owner = owner;
    this.access = access;
    this.name = name;
    this.descriptor = descriptor;
  }

  /** Whether the code takes a decision after step {@code from} and before step {@code to}. */
  boolean branchesBetween(int from, int to) {
    for (int branch : branches) {
      if (branch > from && branch < to) {
        return true;
      }
    }
    return false;
  }

  /** The step at which the paths that avoid {@code lastWrite} join the one that makes it. */
  int joinAfter(int lastWrite) {
    int join = -1;
    for (int i = 0; i < jumpSteps.size(); i++) {
      int target = labelSteps.get(jumpTargets.get(i));
      if (jumpSteps.get(i) < lastWrite) {
        join = Math.max(join, target);
      } else if (target <= lastWrite) {
        return Plan.NEVER;
      }
    }
    return join > lastWrite ? join : Plan.NEVER;
  }

  @Override
  public AnnotationVisitor visitAnnotation(String type, boolean isVisible) {
    isCachedByProxy |= ClassSurvey.isCaching(type);
    return null;
  }

  @Override
  public void visitMaxs(int stack, int locals) {
    plan.locals = locals;
  }

  @Override
  public void visitLabel(Label label) {
    super.visitLabel(label);
    labelSteps.put(label, step);
  }

  @Override
  public void visitJumpInsn(int opcode, Label target) {
    super.visitJumpInsn(opcode, target);
    if (opcode != Opcodes.GOTO) {
      branches.add(step);
    }
    jumpSteps.add(step++);
    jumpTargets.add(target);
  }

  @Override
  public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] cases) {
    super.visitLookupSwitchInsn(otherwise, keys, cases);
    branches.add(step);
    for (int i = 0; i <= cases.length; i++) {
      jumpSteps.add(step);
      jumpTargets.add(i < cases.length ? cases[i] : otherwise);
    }
    step++;
  }

  @Override
  public void visitTypeInsn(int opcode, String type) {
    super.visitTypeInsn(opcode, type);
    unfinishedObjects += opcode == Opcodes.NEW ? 1 : 0;
    mention(type);
  }

  @Override
  public void visitLdcInsn(Object value) {
    super.visitLdcInsn(value);
    if (value instanceof Type) {
      mention(((Type) value).getInternalName());
    } else if (value instanceof String && Names.looksLikeFile((String) value)) {
      names.add(Names.file((String) value));
    }
  }

  @Override
  public void visitInvokeDynamicInsn(String method, String type, Handle made, Object... with) {
    super.visitInvokeDynamicInsn(method, type, made, with);
    mention(Type.getReturnType(type).getInternalName());
    // Joining strings calls `toString`.
    calls += method.startsWith("makeConcat") ? 1 : 0;
    for (Object argument : with) {
      if (argument instanceof Handle) {
        mention(((Handle) argument).getOwner());
      }
    }
  }

  @Override
  public void visitFieldInsn(int opcode, String holder, String field, String type) {
    mention(holder);
    boolean isStatic = opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC;
    int width = type.equals("J") || type.equals("D") ? 2 : 1;
    State state = owner.field(holder, field, type, isStatic);
    if (opcode == Opcodes.GETSTATIC || opcode == Opcodes.GETFIELD) {
      read(state);
      replace(isStatic ? 0 : 1, width, state);
    } else {
      // A count that is only raised or lowered saves no later test any work.
      boolean isCount = peek(0) == state && type.length() == 1;
      if (state != null && !isCount && (isStatic || !isNew(peek(width)))) {
        writes.add(new Write(step, state, peek(0)));
      }
      replace(isStatic ? width : width + 1, 0, null);
    }
    step++;
  }

  @Override
  void storesElement(Object array, Object value) {
    if (array instanceof State) {
      writes.add(new Write(step, (State) array, value, false));
    }
  }

  @Override
  public void visitMethodInsn(
      int opcode, String holder, String method, String type, boolean isInterface) {
    mention(holder);
    boolean isStatic = opcode == Opcodes.INVOKESTATIC;
    int sizes = Type.getArgumentsAndReturnSizes(type);
    int arguments = (sizes >> 2) - 1;
    Object receiver = isStatic ? null : peek(arguments);
    if (method.equals("<init>") && unfinishedObjects-- == 0) {
      unfinishedObjects = 0;
      superConstructorCalls++;
      plan.start = step;
    }
    if (holder.equals(owner.name)) {
      ownCallSteps.add(step);
      ownCalls.add(method.concat(type));
    }
    if (Calls.isExtensionStore(holder)) {
      receiver = owner.state(holder, "store()", type, true);
      read((State) receiver);
    }
    if (Calls.decides(type)) {
      branches.add(step);
    }
    calls += holder.startsWith("java/lang/Math") ? 0 : 1;
    judgeCall(receiver, holder, method, type, arguments);
    Object result = receiver instanceof State ? receiver : null;
    if (result == null && arguments == 0 && (sizes & 3) == 1 && !method.startsWith("$")) {
      result = getter(isStatic, receiver, holder, method, type);
    }
    boolean isObject =
        type.endsWith(";") && !type.endsWith(")Ljava/lang/String;") || type.contains(")[");
    replace(isStatic ? arguments : arguments + 1, sizes & 3, isObject ? result : null);
    step++;
  }

  private void judgeCall(
      Object receiver, String holder, String method, String type, int arguments) {
    if (Calls.fills(method, type) && !isNew(receiver)) {
      boolean isKnown = receiver instanceof State;
      State unknown = isKnown ? null : owner.state(owner.name, name + "(its arguments)", "", true);
      callbacks.add(new Write(step, isKnown ? (State) receiver : unknown, null));
    } else if (receiver instanceof State) {
      if (owner.mayMemoise(holder)) {
        callbacks.add(new Write(step, (State) receiver, null));
      }
      if (Calls.mutates(holder, method) && !owner.isInert(holder)) {
        writes.add(new Write(step, (State) receiver, arguments > 0 ? peek(0) : null, false));
      }
    }
    for (int depth = 0; depth < arguments; depth++) {
      if (peek(depth) instanceof State) {
        String given = ((State) peek(depth)).descriptor;
        if (given.startsWith("L")
            && type.contains(given)
            && owner.mayMemoise(given.substring(1, given.length() - 1))) {
          callbacks.add(new Write(step, (State) peek(depth), null));
        }
      }
    }
  }

  /** What a getter of the project returns may be shared, so it stands for a field. */
  private State getter(
      boolean isStatic, Object receiver, String holder, String method, String type) {
    if (!isStatic && (receiver != THIS || isNew(receiver)) || !owner.isInProject(holder)) {
      return null;
    }
    State state = owner.state(holder, method + "()", type.substring(2), isStatic);
    read(state);
    return state;
  }

  private void read(State state) {
    if (state != null && !reads.containsKey(state)) {
      reads.put(state, step);
    }
  }

  private boolean isNew(Object origin) {
    return origin == FRESH || origin == THIS && name.equals("<init>");
  }

  private void mention(String type) {
    if (!type.startsWith("java/") && !type.equals(owner.name)) {
      names.add(owner.packageOf(type));
    }
  }

  /** A step that changes some state, or what that state holds. */
  static final class Write {
    final int step;
    final State state;
    final Object value;

    /** False if it changes the object that the state holds. */
    final boolean assigns;

    Write(int step, State state, Object value) {
      this(step, state, value, true);
    }

    Write(int step, State state, Object value, boolean assigns) {
      this.step = step;
      this.state = state;
      this.value = value;
      this.assigns = assigns;
    }
  }
}
