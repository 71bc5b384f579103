package foretest.maven;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/** Reaches into plugins, whose classes an extension cannot link against. */
final class Reflect {
  private Reflect() {}

  /** A mojo's parameter is the field of the same name. Null if this version has none. */
  static Object field(Object target, String name) {
    Field field = find(target, name);
    try {
      return field == null ? null : field.get(target);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Sets a field, and says whether there is one. */
  static boolean set(Object target, String name, Object value) throws IllegalAccessException {
    Field field = find(target, name);
    if (field != null) {
      field.set(target, value);
    }
    return field != null;
  }

  static Field find(Object target, String name) {
    for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (field.getName().equals(name)) {
          field.setAccessible(true);
          return field;
        }
      }
    }
    return null;
  }

  /** Calls a public method; a static one if the target is a class. */
  static Object call(Object target, String name, Object... args) throws Exception {
    Class<?> type = target instanceof Class ? (Class<?>) target : target.getClass();
    for (Method method : type.getMethods()) {
      if (method.getName().equals(name) && accepts(method, args)) {
        return invoke(method, target, args);
      }
    }
    throw new NoSuchMethodException(type.getName() + "." + name);
  }

  /** Calls the first of these methods without parameters that this version has, even if private. */
  static Object callFirstOf(Object target, String... names) throws Exception {
    for (String name : names) {
      for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
        for (Method method : type.getDeclaredMethods()) {
          if (method.getName().equals(name) && method.getParameterCount() == 0) {
            return invoke(method, target, new Object[0]);
          }
        }
      }
    }
    throw new NoSuchMethodException(target.getClass().getName() + "." + names[0]);
  }

  static Object invoke(Method method, Object target, Object[] args) throws Exception {
    try {
      method.setAccessible(true);
      return method.invoke(target, args);
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof Exception ? (Exception) e.getCause() : e;
    }
  }

  private static boolean accepts(Method method, Object[] args) {
    Class<?>[] types = method.getParameterTypes();
    boolean fits = types.length == args.length;
    for (int i = 0; fits && i < args.length; i++) {
      fits = types[i].isPrimitive() || types[i].isInstance(args[i]);
    }
    return fits;
  }
}
