package foretest.agent;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * The records that wait for the next drain. {@code wire.rs} reads them, and says what they mean.
 */
final class Wire {
  /** Guards all of the agent's shared state. No code of the project runs while it is held. */
  static final Object LOCK = new Object();

  private static final int FACT = 0;
  private static final int HIT = 1;
  private static final int CONTEXT = 2;
  private static final int MARK = 3;
  private static final int WRITER = 4;
  private static final int WROTE = 5;
  private static final int REMEMBERED = 6;
  private static final int DEFINES = 7;
  private static final int MENTIONS = 8;
  private static final int STICKY = 9;
  private static final int BROKEN = 10;
  private static final int NESTED = 11;
  private static final int IMPLIES = 12;
  private static final int PAIR = 13;

  private static byte[] bytes = new byte[1 << 16];

  /**
   * Where the last whole record ends. A test may overflow its stack in the middle of one, and the
   * next then starts here again.
   */
  private static int end;

  private static int position;
  private static boolean isBroken;

  /** How many drains there have been. */
  static volatile int drains;

  private Wire() {}

  static byte[] take() {
    synchronized (LOCK) {
      byte[] taken = Arrays.copyOf(bytes, end);
      end = 0;
      drains++;
      return taken;
    }
  }

  static void hit(Fact fact, int count) {
    record(HIT, describe(fact), count);
  }

  static void pair(Fact first, Fact second, int count) {
    record(PAIR, describe(first), describe(second), count);
  }

  static void context(int id, int parent, Fact region) {
    record(CONTEXT, id, parent, describe(region));
  }

  static void mark(int context, Fact fact) {
    record(MARK, context, describe(fact));
  }

  static void nested(int context, Fact region) {
    record(NESTED, context, describe(region));
  }

  static void wrote(Fact state, boolean replaces, Fact initialiser) {
    int author = initialiser == null ? -1 : describe(initialiser);
    record(WROTE, describe(state), replaces ? 1 : 0, author);
  }

  static void remembered(int name, Fact fact) {
    record(REMEMBERED, name, describe(fact));
  }

  static void defines(Fact jar, int packageName) {
    record(DEFINES, describe(jar), packageName);
  }

  static void mentions(Fact jar, int packageName) {
    record(MENTIONS, describe(jar), packageName);
  }

  static void sticky(Fact fact) {
    record(STICKY, describe(fact));
  }

  static void implies(Fact cause, Fact effect) {
    record(IMPLIES, describe(cause), describe(effect));
  }

  static void broken(String reason) {
    synchronized (LOCK) {
      if (!isBroken) {
        begin(BROKEN);
        putText(reason);
        end = position;
        isBroken = true;
      }
    }
  }

  private static int describe(Fact fact) {
    synchronized (LOCK) {
      if (!fact.isDescribed) {
        begin(FACT);
        putNumber(fact.id);
        putByte(fact.kind.ordinal());
        putByte(fact.flags);
        putText(fact.name);
        putText(fact.detail);
        putNumber(fact.names.length);
        for (int name : fact.names) {
          putNumber(name);
        }
        end = position;
        for (int i = 0; i < fact.written.length; i++) {
          record(WRITER, fact.id, describe(fact.written[i]), i < fact.consulted ? 1 : 0);
        }
        fact.isDescribed = true;
      }
      return fact.id;
    }
  }

  private static void record(int tag, int... numbers) {
    synchronized (LOCK) {
      begin(tag);
      for (int number : numbers) {
        putNumber(number);
      }
      end = position;
    }
  }

  private static void begin(int tag) {
    position = end;
    putByte(tag);
  }

  private static void putText(String text) {
    byte[] encoded = text.getBytes(StandardCharsets.UTF_8);
    putNumber(encoded.length);
    reserve(encoded.length);
    System.arraycopy(encoded, 0, bytes, position, encoded.length);
    position += encoded.length;
  }

  private static void putNumber(int number) {
    reserve(4);
    for (int shift = 24; shift >= 0; shift -= 8) {
      bytes[position++] = (byte) (number >>> shift);
    }
  }

  private static void putByte(int value) {
    reserve(1);
    bytes[position++] = (byte) value;
  }

  private static void reserve(int length) {
    if (position + length > bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * (position + length));
    }
  }
}
