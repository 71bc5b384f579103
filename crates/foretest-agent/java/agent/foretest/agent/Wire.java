package foretest.agent;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * The messages that wait for the next drain. {@code wire.rs} reads them, and says what they mean.
 */
final class Wire {
  /** Guards all of the agent's shared state. No code of the project runs while it is held. */
  static final Object LOCK = new Object();

  private static final int DESCRIBE = 0;
  private static final int HIT = 1;
  private static final int CONTEXT = 2;
  private static final int MARK = 3;
  private static final int USED = 4;
  private static final int WROTE = 5;
  private static final int REMEMBERED = 6;
  private static final int DEFINES = 7;
  private static final int MENTIONS = 8;
  private static final int FOR_ALL_LATER_TESTS = 9;
  private static final int BROKEN = 10;
  private static final int NESTED = 11;
  private static final int IMPLIES = 12;
  private static final int PAIR = 13;
  private static final int MARK_WRITERS = 14;

  private static byte[] bytes = new byte[1 << 16];

  /**
   * Where the last whole message ends. A test may overflow its stack in the middle of one, and the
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

  static void hit(Observation observation, int count) {
    send(HIT, describe(observation), count);
  }

  static void pair(Observation first, Observation second, int count) {
    send(PAIR, describe(first), describe(second), count);
  }

  static void context(int id, int parent, Observation region) {
    send(CONTEXT, id, parent, describe(region));
  }

  static void mark(int context, Observation observation) {
    send(MARK, context, describe(observation));
  }

  static void markWriters(int context, Observation state) {
    send(MARK_WRITERS, context, describe(state));
  }

  static void nested(int context, Observation region) {
    send(NESTED, context, describe(region));
  }

  static void wrote(Observation state, boolean replaces, Observation initialiser) {
    int author = initialiser == null ? -1 : describe(initialiser);
    send(WROTE, describe(state), replaces ? 1 : 0, author);
  }

  static void used(Observation state, int ways) {
    send(USED, describe(state), ways);
  }

  static void remembered(int name, Observation observation) {
    send(REMEMBERED, name, describe(observation));
  }

  static void defines(Observation jar, int packageName) {
    send(DEFINES, describe(jar), packageName);
  }

  static void mentions(Observation jar, int packageName) {
    send(MENTIONS, describe(jar), packageName);
  }

  static void forAllLaterTests(Observation observation) {
    send(FOR_ALL_LATER_TESTS, describe(observation));
  }

  static void implies(Observation cause, Observation effect) {
    send(IMPLIES, describe(cause), describe(effect));
  }

  /** What the agent missed may matter to any later test, so this ends the recording. */
  static void failed(Throwable error) {
    StackTraceElement[] frames = error.getStackTrace();
    broken(
        "the recording agent failed ("
            + error
            + (frames.length > 0 ? " at " + frames[0] : "")
            + ")");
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

  static int describe(Observation observation) {
    synchronized (LOCK) {
      if (!observation.isDescribed) {
        begin(DESCRIBE);
        putNumber(observation.id);
        putByte(observation.kind.ordinal());
        putByte(observation.flags);
        putText(observation.name);
        putText(observation.detail);
        putNumber(observation.names.length);
        for (int name : observation.names) {
          putNumber(name);
        }
        end = position;
        observation.isDescribed = true;
      }
      return observation.id;
    }
  }

  private static void send(int tag, int... numbers) {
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
