package foretest.agent.rewrite;

import foretest.agent.Exemptions;
import foretest.agent.IntSet;
import foretest.agent.LibraryStatics;
import foretest.agent.Names;
import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** The packages, files and libraries that one method's code names. */
final class Mentions {
  final IntSet names = new IntSet();

  /** Those whose static fields are compared, by {@link LibraryStatics#idOf}. */
  final IntSet libraries = new IntSet();

  private final ClassProbes owner;
  private final Set<String> types = new HashSet<>();

  Mentions(ClassProbes owner, AbstractInsnNode[] code) {
    this.owner = owner;
    for (AbstractInsnNode instruction : code) {
      if (instruction instanceof MethodInsnNode) {
        addType(((MethodInsnNode) instruction).owner);
      } else if (instruction instanceof FieldInsnNode) {
        addType(((FieldInsnNode) instruction).owner);
      } else if (instruction instanceof TypeInsnNode) {
        addType(((TypeInsnNode) instruction).desc);
      } else if (instruction instanceof LdcInsnNode) {
        addConstant(((LdcInsnNode) instruction).cst);
      } else if (instruction instanceof InvokeDynamicInsnNode) {
        addDynamicCall((InvokeDynamicInsnNode) instruction);
      }
    }
  }

  private void addConstant(Object value) {
    if (value instanceof Type) {
      addType(((Type) value).getInternalName());
    } else if (value instanceof String && Names.looksLikeFile((String) value)) {
      names.add(Names.file((String) value));
    }
  }

  private void addDynamicCall(InvokeDynamicInsnNode call) {
    Type made = Type.getReturnType(call.desc);
    if (made.getSort() >= Type.ARRAY) {
      addType(made.getInternalName());
    }
    for (Object argument : call.bsmArgs) {
      if (argument instanceof Handle) {
        addType(((Handle) argument).getOwner());
      }
    }
  }

  private void addType(String type) {
    if (type.startsWith("java/") || type.equals(owner.project.name) || !types.add(type)) {
      return;
    }
    names.add(Names.packageOf(type));
    if (!type.startsWith("[") && !owner.isInProject(type) && !Exemptions.coversStatics(type)) {
      libraries.add(LibraryStatics.idOf(type));
    }
  }
}
