package foretest.agent;

/** Numbers that stand for values. They call no object that a test could have made or mocked. */
final class Digests {
  /** In place of a key's digest: only the key's own code can tell which keys are equal. */
  static final long NO_KEY = 0;

  private static final long ODD = 0x9E3779B97F4A7C15L;

  private Digests() {}

  /** Whether it is text or a boxed primitive, whose identity does not matter. */
  static boolean isPlain(Object value) {
    return value instanceof String
        || value instanceof Integer
        || value instanceof Long
        || value instanceof Boolean
        || value instanceof Character
        || value instanceof Double
        || value instanceof Float
        || value instanceof Short
        || value instanceof Byte;
  }

  /** By value for a plain object, by identity for any other, and 0 for null alone. */
  static long of(Object value) {
    if (value == null) {
      return 0;
    } else if (value instanceof String) {
      return (long) value.hashCode() << 32 | (long) ((String) value).length() << 2 | 1;
    } else if (value instanceof Long) {
      return (Long) value * ODD | 1;
    }
    return isPlain(value)
        ? (long) value.hashCode() << 2 | 3
        : (long) System.identityHashCode(value) << 2 | 2;
  }

  /** The same for equal keys, in every JVM. It is odd, or else {@link #NO_KEY}. */
  static long ofKey(Object key) {
    if (key instanceof String) {
      return ofText((String) key);
    } else if (key instanceof Enum) {
      return ofText(((Enum<?>) key).name()) + 2;
    } else if (key instanceof Class) {
      return ofText(((Class<?>) key).getName()) + 4;
    } else if (key == null) {
      return 1;
    }
    return isPlain(key) ? mix(of(key), 1) | 1 : NO_KEY;
  }

  static long mix(long soFar, long next) {
    long product = (soFar ^ next) * ODD;
    return product ^ product >>> 29;
  }

  /** Takes a primitive array. */
  static long ofElements(Object array) {
    long digest = 1;
    if (array instanceof byte[]) {
      for (byte element : (byte[]) array) {
        digest = digest * ODD + element;
      }
    } else if (array instanceof char[]) {
      for (char element : (char[]) array) {
        digest = digest * ODD + element;
      }
    } else if (array instanceof int[]) {
      for (int element : (int[]) array) {
        digest = digest * ODD + element;
      }
    } else if (array instanceof long[]) {
      for (long element : (long[]) array) {
        digest = mix(digest, element);
      }
    } else if (array instanceof double[]) {
      for (double element : (double[]) array) {
        digest = mix(digest, Double.doubleToRawLongBits(element));
      }
    } else if (array instanceof float[]) {
      for (float element : (float[]) array) {
        digest = digest * ODD + Float.floatToRawIntBits(element);
      }
    } else if (array instanceof short[]) {
      for (short element : (short[]) array) {
        digest = digest * ODD + element;
      }
    } else {
      for (boolean element : (boolean[]) array) {
        digest = digest * ODD + (element ? 1 : 0);
      }
    }
    return digest;
  }

  private static long ofText(String text) {
    long digest = text.length();
    for (int i = 0; i < text.length(); i++) {
      digest = mix(digest, text.charAt(i)) + 1;
    }
    return digest | 1;
  }
}
