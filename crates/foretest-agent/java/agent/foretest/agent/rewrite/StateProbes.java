package foretest.agent.rewrite;

import static foretest.agent.rewrite.Code.FIELDS;
import static foretest.agent.rewrite.Code.KEYS;
import static foretest.agent.rewrite.Code.OBJECT;

import foretest.agent.FieldIds;
import foretest.agent.KeyProbes;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Adds the probes around one method's fields, keys and elements. Receivers stay on the stack, so
 * that the message of a {@code NullPointerException} still says where the null came from.
 */
final class StateProbes implements Opcodes {
  private static final String STORE = "org/junit/jupiter/api/extension/ExtensionContext$Store";

  private final ClassProbes owner;
  private final MethodNode method;
  private final StateAccesses accesses;
  private final int id;

  /** The first slot for values that are put aside during one instruction. */
  private final int spare;

  private Code before;
  private Code after;

  StateProbes(ClassProbes owner, MethodNode method, StateAccesses accesses, int id) {
    this.owner = owner;
    this.method = method;
    this.accesses = accesses;
    this.id = id;
    this.spare = method.maxLocals;
  }

  /** Until a constructor has called its superclass's, its object cannot be passed to a probe. */
  void addTo(AbstractInsnNode instruction, boolean isInitialised) {
    int opcode = instruction.getOpcode();
    boolean isElement = Fill.isArrayLoad(opcode) || Fill.isArrayStore(opcode);
    if (!isElement && (opcode < GETSTATIC || opcode > INVOKEDYNAMIC)) {
      return;
    }
    before = new Code();
    after = new Code();
    if (instruction instanceof FieldInsnNode) {
      field((FieldInsnNode) instruction, isInitialised);
    } else if (!accesses.isByKey(instruction)) {
      otherCall(instruction);
    } else if (isElement) {
      element(instruction);
    } else {
      keyedCall((MethodInsnNode) instruction);
    }
    method.instructions.insertBefore(instruction, before.list);
    method.instructions.insert(instruction, after.list);
  }

  private void field(FieldInsnNode field, boolean isInitialised) {
    boolean isStatic = field.getOpcode() == GETSTATIC || field.getOpcode() == PUTSTATIC;
    boolean isRead = field.getOpcode() == GETSTATIC || field.getOpcode() == GETFIELD;
    boolean holdsObject = field.desc.length() > 1 && !field.desc.equals("Ljava/lang/String;");
    if (!owner.isInProject(field.owner)
        || FieldIds.isAddedByTool(field.name, isStatic)
        || !holdsObject && owner.isOwnFinal(field)) {
      return;
    }
    int number = FieldIds.of(field.name, field.desc);
    if (isRead) {
      read(field, number, isStatic, holdsObject);
    } else if (accesses.fillAt(field) != null) {
      fill(field, number, isStatic, holdsObject);
    } else if (isStatic) {
      if (!method.name.equals("<clinit>") || !owner.isOwnStatic(field)) {
        after.pushClass(field.owner).push(number).call(FIELDS, "assign", "(" + OBJECT + "I)V");
      }
    } else {
      if (holdsObject) {
        before.add(DUP).push(number).call(FIELDS, "hold", "(" + OBJECT + "I)V");
      }
      if (isInitialised && !owner.isOwnFinal(field)) {
        copyHolder(field).push(number).call(FIELDS, "assign", "(" + OBJECT + "I)V");
      }
    }
  }

  private void read(FieldInsnNode field, int number, boolean isStatic, boolean holdsObject) {
    // A static field's probes come after it, when its class is initialised.
    Code first = isStatic ? after : before;
    if (accesses.isFillRead(field)) {
      (isStatic ? first.pushClass(field.owner) : first.add(DUP)).push(number).push(id);
      first.call(FIELDS, "visit", "(" + OBJECT + "II)V");
    }
    if (!holdsObject) {
      (isStatic ? first.pushClass(field.owner) : first.add(DUP)).push(number);
      first.call(FIELDS, "read", "(" + OBJECT + "I)V");
      return;
    }
    if (isStatic) {
      after.add(DUP).pushClass(field.owner);
    } else {
      before.add(DUP);
      after.add(DUP_X1, SWAP);
    }
    String probe = accesses.escapes(field) ? "read" : "readForKeys";
    after.push(number).call(FIELDS, probe, "(" + OBJECT + OBJECT + "I)V");
  }

  private void fill(FieldInsnNode field, int number, boolean isStatic, boolean holdsObject) {
    if (holdsObject) {
      before.add(DUP).push(number).call(FIELDS, "hold", "(" + OBJECT + "I)V");
      before.add(DUP).local(ASTORE, slot(1));
    }
    if (isStatic) {
      after.pushClass(field.owner);
    } else {
      copyHolder(field).local(ASTORE, slot(0));
      after.local(ALOAD, slot(0));
    }
    after.push(number).push(id).call(FIELDS, "filled", "(" + OBJECT + "II)V");
    if (holdsObject) {
      useIfItEscapes(field, slot(1));
    }
  }

  /** Copies the object whose field is about to be written to the top of the stack. */
  private Code copyHolder(FieldInsnNode field) {
    boolean isWide = Type.getType(field.desc).getSize() == 2;
    return isWide ? before.add(DUP2_X1, POP2, DUP_X2) : before.add(DUP2, POP);
  }

  private void element(AbstractInsnNode access) {
    String descriptor = "(" + OBJECT + "II)V";
    int opcode = access.getOpcode();
    if (Fill.isArrayLoad(opcode)) {
      before.add(DUP2).push(id).call(KEYS, "readElement", descriptor);
      if (opcode == AALOAD && accesses.escapes(access)) {
        after.useTop();
      }
      return;
    }
    // The first five kinds of array are in the order of the kinds of variable. The rest take ints.
    int kind = opcode <= AASTORE ? opcode - IASTORE : 0;
    before.local(ISTORE + kind, slot(2)).add(DUP2).local(ISTORE, slot(1)).local(ASTORE, slot(0));
    before.local(ILOAD + kind, slot(2));
    after.local(ALOAD, slot(0)).local(ILOAD, slot(1)).push(id);
    after.call(KEYS, "filledElement", descriptor);
    if (opcode == AASTORE) {
      useIfItEscapes(access, slot(2));
    }
  }

  private void keyedCall(MethodInsnNode call) {
    int effects = KeyedCalls.effectsOf(call);
    if (call.name.equals("put") && !accesses.isUsed(call)) {
      effects &= ~KeyProbes.READS;
    }
    int arguments = Type.getArgumentCount(call.desc);
    int container = slot(0);
    int size = slot(1);
    for (int argument = arguments - 1; argument >= 0; argument--) {
      before.local(ASTORE, slot(2 + argument));
    }
    before.add(DUP, DUP).local(ASTORE, container);
    pushKey(before, call).push(effects).call(KEYS, "before", "(" + OBJECT + OBJECT + "I)I");
    before.local(ISTORE, size);
    for (int argument = 0; argument < arguments; argument++) {
      before.local(ALOAD, slot(2 + argument));
    }

    boolean givesObject = call.desc.endsWith(";");
    boolean takesValue = (effects & KeyProbes.TAKES_VALUE) != 0;
    Fill fill = accesses.fillAt(call);
    pushKey(after.add(givesObject ? DUP : ACONST_NULL).local(ALOAD, container), call);
    if (takesValue) {
      after.local(ALOAD, slot(1 + arguments));
    } else {
      after.add(ACONST_NULL);
    }
    after
        .local(ILOAD, size)
        .push(effects)
        .push(fill != null || accesses.isFillRead(call) ? id : -1);
    after.call(KEYS, "after", "(" + OBJECT + OBJECT + OBJECT + OBJECT + "III)V");
    Code last = new Code();
    if (givesObject && accesses.escapes(call)) {
      last.useTop();
    }
    insertAfterRegion(call, last);
    if (fill != null && takesValue) {
      useIfItEscapes(call, slot(1 + arguments));
    }
  }

  private Code pushKey(Code code, MethodInsnNode call) {
    return KeyedCalls.hasKey(call) ? code.local(ALOAD, slot(2)) : code.add(ACONST_NULL);
  }

  private void useIfItEscapes(AbstractInsnNode write, int value) {
    if (accesses.escapesAfter(accesses.fillAt(write))) {
      insertAfterRegion(
          write, new Code().local(ALOAD, value).call(FIELDS, "use", "(" + OBJECT + ")V"));
    }
  }

  /** What happens to a value after it was filled in is not the fill's work. */
  private void insertAfterRegion(AbstractInsnNode access, Code code) {
    Fill fill = accesses.fillAt(access);
    if (fill == null) {
      after.list.add(code.list);
    } else {
      method.instructions.insert(fill.regionEnd, code.list);
    }
  }

  /** The calls through which the JDK or JUnit reaches state with no probe on the way. */
  private void otherCall(AbstractInsnNode instruction) {
    if (instruction instanceof InvokeDynamicInsnNode) {
      if (((InvokeDynamicInsnNode) instruction).bsm.getOwner().endsWith("/ObjectMethods")) {
        readAllOfArguments(((InvokeDynamicInsnNode) instruction).desc);
      }
      return;
    } else if (!(instruction instanceof MethodInsnNode)) {
      return;
    }
    MethodInsnNode call = (MethodInsnNode) instruction;
    if (call.getOpcode() == INVOKESPECIAL
        && call.name.equals("clone")
        && call.desc.startsWith("()")) {
      before.add(DUP).call(FIELDS, "readAll", "(" + OBJECT + ")V");
    } else if (call.owner.equals(STORE) && call.name.equals("put")) {
      before.add(DUP).call(FIELDS, "stored", "(" + OBJECT + ")V");
    } else if (call.owner.equals(STORE) && call.desc.endsWith(")" + OBJECT)) {
      after.add(DUP).call(FIELDS, "stored", "(" + OBJECT + ")V");
    } else if (call.getOpcode() == INVOKEVIRTUAL && reachesFields(call.owner)) {
      assignAnyOfFirstArgument(call.desc);
      before.pushClass(owner.project.name).call(FIELDS, "assignAny", "(" + OBJECT + ")V");
    }
  }

  /** A record's methods take the record, and {@code equals} also the other one. */
  private void readAllOfArguments(String descriptor) {
    int arguments = Type.getArgumentCount(descriptor);
    before.add(arguments == 2 ? DUP2 : DUP);
    for (int i = 0; i < arguments; i++) {
      before.call(FIELDS, "readAll", "(" + OBJECT + ")V");
    }
  }

  private void assignAnyOfFirstArgument(String descriptor) {
    Type[] arguments = Type.getArgumentTypes(descriptor);
    if (arguments.length == 0 || arguments[0].getSort() != Type.OBJECT) {
      return;
    }
    for (int i = arguments.length - 1; i > 0; i--) {
      before.local(arguments[i].getOpcode(ISTORE), slot(2 * i));
    }
    before.add(DUP).call(FIELDS, "assignAny", "(" + OBJECT + ")V");
    for (int i = 1; i < arguments.length; i++) {
      before.local(arguments[i].getOpcode(ILOAD), slot(2 * i));
    }
  }

  private static boolean reachesFields(String type) {
    return type.equals("java/lang/invoke/VarHandle")
        || type.equals("java/lang/invoke/MethodHandle")
        || type.endsWith("FieldUpdater")
        || type.endsWith("misc/Unsafe");
  }

  /** Makes room for a spare slot, wide enough for any value, and gives its number. */
  private int slot(int index) {
    method.maxLocals = Math.max(method.maxLocals, spare + index + 2);
    return spare + index;
  }
}
