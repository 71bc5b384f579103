package foretest.runner;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** One message to foretest: its length, its kind, then its fields. */
final class Message {
  static final int READY = 1;
  static final int RECORDED = 2;
  static final int OUTPUT = 3;
  static final int LISTED = 4;
  static final int DECLARED = 5;
  static final int STARTED = 6;
  static final int THREW = 7;
  static final int SKIPPED = 8;
  static final int ENDED = 9;
  static final int DONE = 10;
  static final int DYING = 11;
  static final int THREADS = 12;
  static final int USED_STORE = 13;
  static final int STORED_RESOURCE = 14;
  static final int USED_KEY = 15;
  static final int ANSWER = 16;

  private static final int LENGTH_BYTES = 4;
  private static final int LONGEST_TEXT = 128 * 1024;

  private byte[] bytes = new byte[64];
  private int size = LENGTH_BYTES;

  Message(int kind) {
    bytes[size++] = (byte) kind;
  }

  Message flag(boolean value) {
    return number(value ? 1 : 0);
  }

  Message number(int value) {
    reserve(4);
    put(size, value);
    size += 4;
    return this;
  }

  Message now() {
    long nanos = System.nanoTime();
    return number((int) (nanos >>> 32)).number((int) nanos);
  }

  Message bytes(byte[] source, int offset, int length) {
    number(length).reserve(length);
    System.arraycopy(source, offset, bytes, size, length);
    size += length;
    return this;
  }

  /** Null is sent as empty, and a very long text loses its middle. */
  Message text(String text) {
    String kept = text == null ? "" : text;
    if (kept.length() > LONGEST_TEXT) {
      int half = LONGEST_TEXT / 2;
      kept = kept.substring(0, half) + "\n[...]\n" + kept.substring(kept.length() - half);
    }
    byte[] encoded = kept.getBytes(StandardCharsets.UTF_8);
    return bytes(encoded, 0, encoded.length);
  }

  void writeTo(OutputStream out) throws IOException {
    put(0, size - LENGTH_BYTES);
    out.write(bytes, 0, size);
  }

  private void reserve(int more) {
    if (size + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(size + more, 2 * bytes.length));
    }
  }

  private void put(int at, int value) {
    for (int i = 0; i < 4; i++) {
      bytes[at + i] = (byte) (value >>> (24 - 8 * i));
    }
  }
}
