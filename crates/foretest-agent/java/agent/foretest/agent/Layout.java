package foretest.agent;

import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicReference;
import org.objectweb.asm.Type;

/**
 * Where the state of a class's objects lies. The project's own fields have probes. All else is an
 * object's <em>contents</em>, which can only be compared. It holds no class, so classes can unload.
 */
@SuppressWarnings("removal") // Projects may still have a security manager.
final class Layout {
  enum Kind {
    /** It never changes. */
    VALUE,
    FIELDS,
    OBJECT_ARRAY,
    PRIMITIVE_ARRAY,
    ARRAY_LIST,
    HASH_MAP,
    LINKED_HASH_MAP,
    CONCURRENT_HASH_MAP,
    ATOMIC_REFERENCE,
    /** The collector may clear it at any time, which is no test's doing. */
    WEAK_REFERENCE,
    THREAD_LOCAL,
    THREAD_POOL,
    LIBRARY,
    /** Its state is not on the heap, or cannot be read. Any use counts as a change. */
    UNREADABLE
  }

  private static final Member[] NONE = {};
  private static final Layout VALUE = new Layout(Kind.VALUE, NONE, NONE);
  private static final Layout UNREADABLE = new Layout(Kind.UNREADABLE, NONE, NONE);
  static final Layout LIBRARY = new Layout(Kind.LIBRARY, NONE, NONE);

  private static final ClassValue<Layout> OF_OBJECTS =
      new ClassValue<Layout>() {
        @Override
        protected Layout computeValue(Class<?> type) {
          return AccessController.doPrivileged(new Survey(type, false));
        }
      };

  final Kind kind;
  final Member[] probed;
  final int[] probedIds;
  final Member[] contents;

  /** Whether there is anything to compare. */
  final boolean hasContents;

  private Layout(Kind kind, Member[] probed, Member[] contents) {
    this.kind = kind;
    this.probed = probed;
    this.probedIds = new int[probed.length];
    for (int index = 0; index < probed.length; index++) {
      probedIds[index] = probed[index].id;
    }
    this.contents = contents;
    this.hasContents = kind == Kind.FIELDS ? contents.length > 0 : kind != Kind.VALUE;
  }

  static Layout of(Object object) {
    return Digests.isPlain(object) ? VALUE : OF_OBJECTS.get(object.getClass());
  }

  static Layout ofStatics(Class<?> type) {
    return AccessController.doPrivileged(new Survey(type, true));
  }

  /** Whether its objects hold nothing but final numbers. */
  boolean isConstant() {
    for (Member member : probed) {
      if (!member.isFinal || member.isReference()) {
        return false;
      }
    }
    return !hasContents;
  }

  /** One field. */
  static final class Member {
    final long offset;
    final boolean isFinal;
    final boolean isTransient;

    /** See {@link Exemptions#isCache}. */
    final boolean isCache;

    /**
     * The number by which probes name it, and its name in records. Only the project's have these.
     */
    final int id;

    final StateName name;

    /** In bytes, or 0 for a reference. */
    private final int size;

    private Member(Field field, String owner, boolean isProbed) {
      boolean isStatic = Modifier.isStatic(field.getModifiers());
      String descriptor = Type.getDescriptor(field.getType());
      offset = isStatic ? Memory.raw.staticFieldOffset(field) : Memory.raw.objectFieldOffset(field);
      isFinal = Modifier.isFinal(field.getModifiers());
      isTransient = Modifier.isTransient(field.getModifiers());
      isCache = !isProbed && Exemptions.isCache(owner, field.getName());
      id = isProbed ? FieldIds.of(field.getName(), descriptor) : -1;
      name = isProbed ? StateName.of(owner, field.getName()) : null;
      if (isProbed && !isFinal) {
        FieldIds.add(id, name);
      }
      int primitive = "ZBCSIFJD".indexOf(descriptor.charAt(0));
      size = primitive < 0 ? 0 : 1 << primitive / 2;
    }

    boolean isReference() {
      return size == 0;
    }

    /** Null for a primitive. */
    Object reference(Object holder) {
      return size == 0 ? Memory.raw.getReference(holder, offset) : null;
    }

    /** Stands for the value without keeping it alive. A field that was never set gives 0. */
    long digest(Object holder) {
      switch (size) {
        case 0:
          return Digests.of(reference(holder));
        case 1:
          return Memory.raw.getByte(holder, offset);
        case 2:
          return Memory.raw.getShort(holder, offset);
        case 4:
          return Memory.raw.getInt(holder, offset);
        default:
          return Memory.raw.getLong(holder, offset);
      }
    }
  }

  private static final class Survey implements PrivilegedAction<Layout> {
    private final Class<?> type;
    private final boolean isOfStatics;
    private final List<Member> probed = new ArrayList<>();
    private final List<Member> contents = new ArrayList<>();

    Survey(Class<?> type, boolean isOfStatics) {
      this.type = type;
      this.isOfStatics = isOfStatics;
    }

    @Override
    public Layout run() {
      ThreadState state = ThreadState.current();
      boolean wasBusy = state.busy;
      state.busy = true;
      try {
        Kind kind = isOfStatics ? Kind.FIELDS : kind();
        if (isOfStatics) {
          addFields(type);
        } else if (kind == Kind.VALUE) {
          return VALUE;
        } else {
          for (Class<?> part = type; part != null; part = part.getSuperclass()) {
            addFields(part);
          }
        }
        return new Layout(kind, probed.toArray(NONE), contents.toArray(NONE));
      } catch (LinkageError | SecurityException | UnsupportedOperationException hidden) {
        // Such as a field whose type is not on the class path.
        return UNREADABLE;
      } finally {
        state.busy = wasBusy;
      }
    }

    private Kind kind() {
      if (type.isArray()) {
        return type.getComponentType().isPrimitive() ? Kind.PRIMITIVE_ARRAY : Kind.OBJECT_ARRAY;
      } else if (type == ArrayList.class) {
        return Kind.ARRAY_LIST;
      } else if (type == HashMap.class) {
        return Kind.HASH_MAP;
      } else if (type == LinkedHashMap.class) {
        return Kind.LINKED_HASH_MAP;
      } else if (type == ConcurrentHashMap.class) {
        return Kind.CONCURRENT_HASH_MAP;
      } else if (type == AtomicReference.class) {
        return Kind.ATOMIC_REFERENCE;
      }
      for (Class<?> part = type; part != null; part = part.getSuperclass()) {
        String name = Type.getInternalName(part);
        if (part == Class.class || Exemptions.isValue(name) && part.getClassLoader() == null) {
          return type.getClassLoader() == null ? Kind.VALUE : Kind.FIELDS;
        } else if (part == ClassLoader.class && !ProjectClass.hasProbes(type)) {
          return Kind.VALUE;
        } else if (part == Reference.class) {
          return Kind.WEAK_REFERENCE;
        } else if (part == ThreadLocal.class) {
          return Kind.THREAD_LOCAL;
        } else if (part == ThreadPoolExecutor.class) {
          return Kind.THREAD_POOL;
        } else if (part == ClassValue.class
            || name.equals("java/nio/MappedByteBuffer")
            || name.equals("java/io/FileDescriptor")) {
          return Kind.UNREADABLE;
        }
      }
      return Kind.FIELDS;
    }

    private void addFields(Class<?> part) {
      String owner = Type.getInternalName(part);
      boolean isProbed = ProjectClass.hasProbes(part);
      if (!isProbed && !isOfStatics && (Exemptions.coversFields(owner) || isOutOfReach(part))) {
        return;
      }
      for (Field field : part.getDeclaredFields()) {
        if (Modifier.isStatic(field.getModifiers()) != isOfStatics
            || FieldIds.isAddedByTool(field.getName(), isOfStatics)
            || Exemptions.coversField(owner, field.getName())) {
          continue;
        }
        if (isOfStatics && Memory.raw.staticFieldBase(field) != part) {
          throw new UnsupportedOperationException("static fields lie outside their class");
        }
        Member member = new Member(field, owner, isProbed);
        boolean isConstant = !member.isReference() || field.getType() == String.class;
        if (isProbed) {
          probed.add(member);
        } else if (!(isOfStatics && member.isFinal && isConstant)) {
          contents.add(member);
        }
      }
    }

    private static boolean isOutOfReach(Class<?> part) {
      return part.getName().endsWith("ClassLoader")
          || part.getClassLoader() == null && Exemptions.isValue(Type.getInternalName(part));
    }
  }
}
