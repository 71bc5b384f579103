package foretest.agent;

import foretest.agent.rewrite.MemoryWriter;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.security.AllPermission;
import java.security.Permissions;
import java.security.ProtectionDomain;
import java.util.Collections;
import java.util.Map;
import java.util.Set;

/**
 * Reads any field without calling its object. The JDK's {@code Unsafe} does the work, through a
 * subclass that is made at the start, since its name depends on the JDK.
 */
public abstract class Memory {
  /** Set once, before any probe or hook can run. */
  static Memory raw;

  /** For the subclass. */
  protected Memory() {}

  static void open(Instrumentation instrumentation) throws ReflectiveOperationException {
    Loader loader = new Loader();
    Class<?> unsafeClass;
    Object unsafe;
    if (System.getProperty("java.specification.version").startsWith("1.")) {
      unsafeClass = Class.forName("sun.misc.Unsafe");
      Field instance = unsafeClass.getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      unsafe = instance.get(null);
    } else {
      unsafeClass = Class.forName("jdk.internal.misc.Unsafe");
      exportTo(loader, instrumentation);
      unsafe = null;
    }
    Class<?> made = loader.define(MemoryWriter.subclassOn(unsafeClass, unsafe == null));
    raw = (Memory) made.getConstructor(Object.class).newInstance(unsafe);
  }

  /** The offset of a field that the JDK's class is known to have. */
  static long offsetOf(Class<?> type, String name) {
    try {
      return raw.objectFieldOffset(type.getDeclaredField(name));
    } catch (NoSuchFieldException missing) {
      throw new IllegalStateException(type.getName() + " has no field " + name, missing);
    }
  }

  /** Only this loader gets the package, so tests can do no more than without the agent. */
  private static void exportTo(ClassLoader loader, Instrumentation instrumentation)
      throws ReflectiveOperationException {
    Class<?> module = Class.forName("java.lang.Module");
    Object base = Class.class.getMethod("getModule").invoke(Object.class);
    Object own = ClassLoader.class.getMethod("getUnnamedModule").invoke(loader);
    Set<?> none = Collections.emptySet();
    Map<?, ?> exports = Collections.singletonMap("jdk.internal.misc", Collections.singleton(own));
    Instrumentation.class
        .getMethod("redefineModule", module, Set.class, Map.class, Map.class, Set.class, Map.class)
        .invoke(
            instrumentation,
            base,
            none,
            exports,
            Collections.emptyMap(),
            none,
            Collections.emptyMap());
  }

  protected abstract Object getReference(Object holder, long offset);

  protected abstract long getLong(Object holder, long offset);

  protected abstract int getInt(Object holder, long offset);

  protected abstract short getShort(Object holder, long offset);

  protected abstract byte getByte(Object holder, long offset);

  protected abstract long objectFieldOffset(Field field);

  protected abstract long staticFieldOffset(Field field);

  protected abstract Object staticFieldBase(Field field);

  private static final class Loader extends ClassLoader {
    Loader() {
      super(null);
    }

    Class<?> define(byte[] bytes) {
      // The project's security policy knows nothing of this class.
      Permissions all = new Permissions();
      all.add(new AllPermission());
      return defineClass(null, bytes, 0, bytes.length, new ProtectionDomain(null, all));
    }
  }
}
