package foretest.agent.rewrite;

import foretest.agent.Fillers;
import foretest.agent.Observation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/**
 * Adds one method's probes. A method with a region keeps the context that it was called in, in one
 * more local variable, and returns to that context however it ends.
 */
final class MethodProbes {
  private static final int PROBE_STACK = 8;

  private final ClassProbes owner;
  private final MethodNode method;
  private final AbstractInsnNode[] code;
  private final Observation observation;

  /** The slot for the context. */
  private final int saved;

  /** The index after which {@code this} is initialised, or -1 if that holds from the start. */
  private int start = -1;

  private int superConstructorCalls;

  MethodProbes(ClassProbes owner, MethodNode method) {
    this.owner = owner;
    this.method = method;
    this.code = method.instructions.toArray();
    this.observation = owner.project.method(method.name + method.desc);
    this.saved = method.maxLocals;
  }

  void add() {
    boolean isInitialiser = method.name.equals("<clinit>");
    boolean isConstructor = method.name.equals("<init>");
    if (isConstructor) {
      findSuperConstructorCall();
    }
    // Groovy chooses between several calls of `super`, and then no one place follows them all.
    boolean isDetached =
        isInitialiser || isConstructor && owner.project.isTestCase && superConstructorCalls == 1;
    Mentions mentions = new Mentions(owner, code);
    observation.setCode(flags(isDetached), mentions.names.toArray());

    StateAccesses accesses = new StateAccesses(owner.project.name, method, code);
    boolean hasRegion = isDetached || !accesses.fills.isEmpty();
    method.maxLocals += hasRegion ? 1 : 0;
    StateProbes probes = new StateProbes(owner, method, accesses, observation.id);
    for (Fill fill : accesses.fills) {
      addRegion(fill);
      for (String field : fill.fields()) {
        Fillers.add(observation, field);
      }
    }
    for (int index = 0; index < code.length; index++) {
      probes.addTo(code[index], index > start);
      addToCallOrReturn(code[index], isInitialiser, hasRegion && index > start);
    }

    Code libraries = new Code();
    for (int library : mentions.libraries.toArray()) {
      libraries.push(library).call(Code.FIELDS, "useLibrary", "(I)V");
    }
    Code entry = new Code().push(observation.id).call(Code.RECORDER, "hit", "(I)V");
    Code opening = hasRegion ? openRegion(isDetached) : new Code();
    (isDetached ? opening : entry).list.add(libraries.list);
    if (start < 0) {
      entry.list.add(opening.list);
    } else {
      method.instructions.insert(code[start], opening.list);
    }
    method.instructions.insert(entry.list);
    method.maxStack += PROBE_STACK;
  }

  private int flags(boolean isDetached) {
    boolean isStatic = (method.access & Opcodes.ACC_STATIC) != 0;
    boolean isSetUp = method.name.startsWith("<") || method.name.equals("suite");
    int flags = isDetached ? Observation.DETACHED : 0;
    flags |= isStatic || owner.isInterface ? 0 : Observation.NEEDS_INSTANCE;
    return flags | (isSetUp && owner.project.isTestCase ? Observation.BELONGS_TO_TESTS : 0);
  }

  private void findSuperConstructorCall() {
    int unfinishedObjects = 0;
    for (int index = 0; index < code.length; index++) {
      if (code[index].getOpcode() == Opcodes.NEW) {
        unfinishedObjects++;
      } else if (code[index] instanceof MethodInsnNode
          && ((MethodInsnNode) code[index]).name.equals("<init>")) {
        if (unfinishedObjects > 0) {
          unfinishedObjects--;
        } else {
          superConstructorCalls++;
          start = index;
        }
      }
    }
  }

  /** The region opens only once the state has proved empty, so that finding it costs nothing. */
  private void addRegion(Fill fill) {
    boolean mayBeClosed = true;
    for (int index = fill.start + 1; ; index++) {
      AbstractInsnNode instruction = code[index];
      mayBeClosed |=
          instruction instanceof FrameNode || !owner.hasFrames && instruction instanceof LabelNode;
      int opcode = instruction.getOpcode();
      boolean works = opcode >= Opcodes.GETSTATIC && opcode <= Opcodes.INVOKEDYNAMIC;
      if (mayBeClosed && fill.isWork(index) && works || instruction == fill.write) {
        Code enter = new Code().local(Opcodes.ALOAD, saved).push(observation.id);
        enter.call(Code.RECORDER, "enterFill", "(" + Code.OBJECT + "I)" + Code.OBJECT);
        method.instructions.insertBefore(instruction, enter.local(Opcodes.ASTORE, saved).list);
        mayBeClosed = false;
      }
      if (instruction == fill.write) {
        Code leave = leave().add(Opcodes.ACONST_NULL).local(Opcodes.ASTORE, saved);
        fill.regionEnd = leave.list.getLast();
        method.instructions.insert(instruction, leave.list);
        return;
      }
    }
  }

  private void addToCallOrReturn(
      AbstractInsnNode instruction, boolean isInitialiser, boolean isInRegion) {
    int opcode = instruction.getOpcode();
    if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
      if (isInitialiser) {
        Code end = new Code().pushClass(owner.project.name).push(observation.id);
        end.call(Code.FIELDS, "initialised", "(Ljava/lang/Class;I)V");
        method.instructions.insertBefore(instruction, end.list);
      }
      if (isInRegion) {
        method.instructions.insertBefore(instruction, leave().list);
      }
    } else if (instruction instanceof FrameNode && isInRegion) {
      FrameNode frame = (FrameNode) instruction;
      frame.local = withContext(frame.local);
    } else if (instruction instanceof MethodInsnNode && reflects((MethodInsnNode) instruction)) {
      method.instructions.insertBefore(
          instruction, new Code().call(Code.RECORDER, "reflects", "()V").list);
    }
  }

  /** Returns the code for the start, and adds a handler after the method's own. */
  private Code openRegion(boolean isDetached) {
    Code opening = new Code();
    if (isDetached) {
      opening.push(observation.id).call(Code.RECORDER, "enterInitialiser", "(I)" + Code.OBJECT);
    } else {
      opening.add(Opcodes.ACONST_NULL);
    }
    LabelNode from = new LabelNode();
    opening.local(Opcodes.ASTORE, saved).list.add(from);

    LabelNode handler = new LabelNode();
    method.tryCatchBlocks.add(new TryCatchBlockNode(from, handler, handler, null));
    method.instructions.add(handler);
    if (owner.hasFrames) {
      Object[] locals = withContext(Collections.emptyList()).toArray();
      method.instructions.add(
          new FrameNode(
              Opcodes.F_NEW, locals.length, locals, 1, new Object[] {"java/lang/Throwable"}));
    }
    method.instructions.add(leave().add(Opcodes.ATHROW).list);
    return opening;
  }

  private Code leave() {
    return new Code()
        .local(Opcodes.ALOAD, saved)
        .call(Code.RECORDER, "leave", "(" + Code.OBJECT + ")V");
  }

  private List<Object> withContext(List<Object> locals) {
    List<Object> widened = new ArrayList<>(locals);
    int slots = 0;
    for (Object type : locals) {
      slots += Opcodes.LONG.equals(type) || Opcodes.DOUBLE.equals(type) ? 2 : 1;
    }
    for (; slots < saved; slots++) {
      widened.add(Opcodes.TOP);
    }
    widened.add("java/lang/Object");
    return widened;
  }

  /** Whether it asks {@code Class} about members, and so is seen by a hook. */
  private static boolean reflects(MethodInsnNode call) {
    String name = call.name;
    return call.owner.equals("java/lang/Class")
        && (name.startsWith("getDeclared")
            || name.startsWith("getField")
            || name.startsWith("getMethod")
            || name.startsWith("getConstructor")
            || name.startsWith("getAnnotation")
            || name.equals("isAnnotationPresent"));
  }
}
