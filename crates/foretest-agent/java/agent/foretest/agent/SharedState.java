package foretest.agent;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Type;

/**
 * The state that one test can leave for another. It starts at static fields and at what frameworks
 * keep, and takes in all that can be reached from there.
 */
final class SharedState {
  /** Guards what is known of shared objects. It is taken before {@link Wire#LOCK}, never after. */
  static final Object LOCK = new Object();

  /** Libraries make rows and documents by the thousand, and keep only the odd helper. */
  private static final int MOST_KEPT_OF_A_CLASS = 8;

  private static final List<Pending> PENDING = new ArrayList<>();
  private static final Map<String, int[]> CONSTRUCTED = new HashMap<>();

  private SharedState() {}

  /** It needs {@link #LOCK}. */
  static void list(Pending pending) {
    if (pending.listedIn != Wire.drains) {
      PENDING.add(pending);
      pending.listedIn = Wire.drains;
    }
  }

  /** Settles all, and returns the uses to look at again in the next drain. */
  static List<ContentsUse> drain() {
    LibraryStatics.useThoseNamedEarly();
    List<ContentsUse> again = new ArrayList<>();
    // Entries come last: a container that was also used whole may have changed at any key.
    for (int i = 0; i < PENDING.size(); i++) {
      Pending pending = PENDING.get(i);
      if (!(pending instanceof Entries)) {
        pending.settle();
      }
      // A test's instance is made before its test starts, and may wrap what it is given.
      if (pending instanceof ContentsUse
          && ((ContentsUse) pending).isByScopes
          && !CONSTRUCTED.isEmpty()) {
        again.add((ContentsUse) pending);
      }
    }
    for (int i = 0; i < PENDING.size(); i++) {
      if (PENDING.get(i) instanceof Entries) {
        PENDING.get(i).settle();
      }
    }
    PENDING.clear();
    CONSTRUCTED.clear();
    return again;
  }

  /** An initialiser or a Spring context has ended. What changes from here on is not its work. */
  static void settleFor(Observation writer, Observation outer) {
    synchronized (LOCK) {
      for (int i = 0; i < PENDING.size(); i++) {
        Pending pending = PENDING.get(i);
        if (pending.writer == writer) {
          pending.settle();
          pending.writer = outer;
        }
      }
    }
  }

  /** Until its initialiser ends, a class counts as having no value in any field. */
  static SharedObject staticsOf(Class<?> type) {
    SharedObject statics = SharedObjects.find(type);
    if (statics != null) {
      return statics;
    }
    Layout layout = Layout.ofStatics(type);
    StateName library = ProjectClass.hasProbes(type) ? null : LibraryStatics.nameOf(type);
    if (library == null && layout.kind == Layout.Kind.UNREADABLE) {
      Wire.broken("the fields of " + type.getName() + " cannot be read");
    }
    synchronized (LOCK) {
      statics = SharedObjects.find(type);
      if (statics == null) {
        statics = SharedObjects.add(type, layout);
        statics.name = library != null ? library : StateName.of(Type.getInternalName(type), "");
        for (int index = 0; index < layout.probed.length; index++) {
          statics.field(index, type).startWith(0);
        }
      }
      return statics;
    }
  }

  /** The field that code names through this class, or null. */
  static SharedField staticField(Class<?> type, int id) {
    SharedObject statics = staticsOf(type);
    int index = statics.indexOf(id, 0);
    if (index >= 0) {
      return statics.field(index, type);
    }
    SharedField known = statics.inherited == null ? null : statics.inherited.get(id);
    return known != null ? known : inheritedField(type, statics, id);
  }

  static void initialised(Class<?> type, Observation initialiser) {
    SharedObject statics = staticsOf(type);
    synchronized (LOCK) {
      Heap.shareStatics(type, statics, initialiser);
      for (int index = 0; index < statics.layout.probed.length; index++) {
        statics.field(index, type).startWith(statics.layout.probed[index].digest(type));
      }
    }
  }

  /** A library made an object of the project's, and may keep it where no walk goes. */
  static void constructedByLibrary(Object object) {
    if (!ProjectClass.hasProbes(object.getClass())) {
      return;
    }
    Layout layout = Layout.of(object);
    synchronized (LOCK) {
      String name = object.getClass().getName();
      CONSTRUCTED.putIfAbsent(name, new int[1]);
      int[] count = CONSTRUCTED.get(name);
      count[0]++;
      if (count[0] <= MOST_KEPT_OF_A_CLASS
          && layout.probed.length > 0
          && SharedObjects.find(object) == null) {
        SharedObjects.add(object, layout);
        for (Layout.Member member : layout.probed) {
          FieldIds.watch(member.id);
        }
      }
    }
  }

  /** A framework hands out something that it keeps. */
  static void useKept(Object object, StateName name) {
    SharedObject shared = SharedObjects.findValue(object);
    if (shared == null || shared.name == null) {
      synchronized (LOCK) {
        Heap.share(object, Author.of(ThreadState.current().context.writer), name);
      }
      shared = SharedObjects.findValue(object);
    }
    if (shared != null) {
      // Its users depend on their own context anyway, and another may only have had it first.
      if (shared.maker == null || shared.maker.kind != Observation.Kind.SPRING_CONTEXT) {
        Author.readFill(shared.maker);
      }
      ContentsUse.of(shared);
    }
  }

  /** JUnit's store is given a value, or gives one. Its users depend on who first had it there. */
  static void useStored(Object value) {
    if (value == null || value instanceof Class) {
      return;
    }
    useKept(value, StateName.of("JUnit's store", value.getClass().getName()));
    synchronized (LOCK) {
      SharedObject stored = SharedObjects.find(value);
      if (stored == null) {
        stored = SharedObjects.add(value, Layout.of(value));
      }
      if (stored.maker == null) {
        stored.maker = Author.of(ThreadState.current().context.writer);
      }
      Author.readFill(stored.maker);
    }
  }

  static void useMock(Object mock, boolean isReset) {
    SharedObject shared = SharedObjects.findValue(mock);
    if (shared != null && shared.name != null) {
      shared.mockUse = Wire.drains + 1;
      ContentsUse.of(shared);
      shared.mockUse = isReset ? 0 : shared.mockUse;
    }
  }

  /** Code without probes reads or writes one field. */
  static void useReflectively(Field field, Object holder, boolean isWrite) {
    Class<?> owner = field.getDeclaringClass();
    boolean isStatic = Modifier.isStatic(field.getModifiers());
    if (!ProjectClass.hasProbes(owner)) {
      ContentsUse.of(isStatic ? SharedObjects.find(owner) : SharedObjects.findValue(holder));
      return;
    }
    Object object = isStatic ? owner : holder;
    SharedObject shared = isStatic ? staticsOf(owner) : SharedObjects.findValue(holder);
    if (shared != null) {
      int id = idOf(field);
      if (isWrite) {
        FieldIds.watch(id);
      }
      for (int at = shared.indexOf(id, 0); at >= 0; at = shared.indexOf(id, at + 1)) {
        useField(shared, at, object, isWrite);
      }
    }
  }

  /** Code without probes may read, or also write, every field of an object or class. */
  static void useAllFields(Object object, boolean mayWrite) {
    SharedObject shared =
        object instanceof Class ? staticsOf((Class<?>) object) : SharedObjects.findValue(object);
    if (shared != null) {
      ContentsUse.of(shared);
      for (int index = 0; index < shared.layout.probed.length; index++) {
        useField(shared, index, object, mayWrite && !shared.layout.probed[index].isFinal);
      }
    }
  }

  /** Serialisation reads every field but the transient ones. */
  static void useSerialisedFields(Object object) {
    SharedObject shared = SharedObjects.findValue(object);
    if (shared != null) {
      ContentsUse.of(shared);
      for (int index = 0; index < shared.layout.probed.length; index++) {
        if (!shared.layout.probed[index].isTransient) {
          useField(shared, index, object, false);
        }
      }
    }
  }

  static int idOf(Field field) {
    return FieldIds.of(field.getName(), Type.getDescriptor(field.getType()));
  }

  private static void useField(SharedObject shared, int index, Object object, boolean isWrite) {
    SharedField field = shared.field(index, object);
    field.read();
    ContentsUse.of(SharedObjects.findValue(shared.layout.probed[index].reference(object)));
    if (isWrite) {
      field.assign();
    }
  }

  private static SharedField inheritedField(Class<?> type, SharedObject statics, int id) {
    SharedField field = null;
    for (Class<?> parent : type.getInterfaces()) {
      field = field == null && ProjectClass.hasProbes(parent) ? staticField(parent, id) : field;
    }
    Class<?> parent = type.getSuperclass();
    if (field == null && parent != null && ProjectClass.hasProbes(parent)) {
      field = staticField(parent, id);
    }
    synchronized (LOCK) {
      if (statics.inherited == null) {
        statics.inherited = new LongMap<>();
      }
      if (field != null && statics.inherited.get(id) == null) {
        statics.inherited.add(id, field);
      }
    }
    return field;
  }
}
