package foretest.agent;

import java.lang.reflect.Field;

/** Reads a field of a library's object by name, without calling the object. */
final class LibraryFields {
  private LibraryFields() {}

  /** Null if this version of the library has no such field. The field must hold an object. */
  static Object get(Object holder, String name) {
    Class<?> type = holder == null ? null : holder.getClass();
    for (; type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (field.getName().equals(name) && !field.getType().isPrimitive()) {
          return Memory.raw.getReference(holder, Memory.raw.objectFieldOffset(field));
        }
      }
    }
    return null;
  }

  /** The binary name of the object's class, which is empty for null. */
  static String classOf(Object value) {
    return value == null ? "" : value.getClass().getName();
  }
}
