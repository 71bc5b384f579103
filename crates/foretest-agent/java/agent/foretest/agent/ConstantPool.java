package foretest.agent;

import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;

/** Reads the names in a class file, much faster than ASM can in a JVM that has just started. */
final class ConstantPool {
  private static final int TEXT = 1;
  private static final int LONG = 5;
  private static final int DOUBLE = 6;
  private static final int CLASS = 7;

  /** The size of an entry, by its tag. */
  private static final int[] SIZES = {
    0, 3, 0, 5, 5, 9, 9, 3, 3, 5, 5, 5, 5, 0, 0, 4, 3, 5, 5, 3, 3
  };

  private final byte[] bytes;
  private final int[] offsets;
  private final int header;

  ConstantPool(byte[] bytes) {
    this.bytes = bytes;
    this.offsets = new int[number(8)];
    int offset = 10;
    for (int index = 1; index < offsets.length; index++) {
      offsets[index] = offset;
      int tag = bytes[offset];
      offset += SIZES[tag] + (tag == TEXT ? number(offset + 1) : 0);
      if (tag == LONG || tag == DOUBLE) {
        index++;
      }
    }
    this.header = offset;
  }

  /** Null for bytes that are no class file, which the JVM is about to refuse itself. */
  static ConstantPool of(byte[] bytes) {
    try {
      ConstantPool pool = new ConstantPool(bytes);
      return pool.name() == null ? null : pool;
    } catch (IndexOutOfBoundsException cutShort) {
      return null;
    }
  }

  String name() {
    return className(number(header + 2));
  }

  /** Null for a class that has none. */
  String superclass() {
    return number(header + 4) == 0 ? null : className(number(header + 4));
  }

  /** The packages of the superclass and the interfaces. */
  int[] supertypePackages() {
    int[] packages = new int[1 + number(header + 6)];
    for (int i = 0; i < packages.length; i++) {
      packages[i] = packageAt(offsets[number(header + (i == 0 ? 4 : 6 + 2 * i))]);
    }
    return packages;
  }

  /** The packages of all the classes that it links to. */
  int[] packages() {
    IntSet packages = new IntSet();
    for (int offset : offsets) {
      if (offset != 0 && bytes[offset] == CLASS) {
        packages.add(packageAt(offset));
      }
    }
    return packages.toArray();
  }

  /** Whether the class declares a static field that is not a plain constant. */
  boolean hasStaticState() {
    int offset = header + 8 + 2 * number(header + 6);
    int fields = number(offset);
    offset += 2;
    for (int i = 0; i < fields; i++) {
      int access = number(offset);
      String type = (access & Modifier.STATIC) == 0 ? null : text(number(offset + 4));
      if (type != null
          && !FieldIds.isAddedByTool(text(number(offset + 2)), true)
          && (!Modifier.isFinal(access)
              || type.length() > 1 && !type.equals("Ljava/lang/String;"))) {
        return true;
      }
      int attributes = number(offset + 6);
      offset += 8;
      for (int j = 0; j < attributes; j++) {
        offset += 6 + (number(offset + 2) << 16 | number(offset + 4));
      }
    }
    return false;
  }

  /** Whether one of its entries is this text, which must be ASCII. */
  boolean hasText(String text) {
    for (int offset : offsets) {
      if (offset != 0 && bytes[offset] == TEXT && number(offset + 1) == text.length()) {
        int same = 0;
        while (same < text.length() && bytes[offset + 3 + same] == text.charAt(same)) {
          same++;
        }
        if (same == text.length()) {
          return true;
        }
      }
    }
    return false;
  }

  int size() {
    return offsets.length;
  }

  /** Null for an entry that is not text. */
  String text(int index) {
    int offset = offsets[index];
    return offset == 0 || bytes[offset] != TEXT
        ? null
        : new String(bytes, offset + 3, number(offset + 1), StandardCharsets.UTF_8);
  }

  private String className(int index) {
    return text(number(offsets[index] + 1));
  }

  private int packageAt(int classOffset) {
    int text = offsets[number(classOffset + 1)];
    return Names.packageOf(bytes, text + 3, text + 3 + number(text + 1));
  }

  private int number(int offset) {
    return (bytes[offset] & 0xff) << 8 | bytes[offset + 1] & 0xff;
  }
}
