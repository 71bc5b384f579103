package foretest.agent;

import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.reflect.Array;
import java.util.ArrayDeque;

/**
 * A soft reference to a stack of arrays or empty string builders. They have no keys, and the
 * collector may take them at any time, so no test can rely on what another left in them. All that
 * counts is which kinds of buffer the pool has held, since a later test may get one of those.
 */
final class BufferPools {
  static final long NOT_A_POOL = -1;

  private static final long REFERENT = Memory.offsetOf(Reference.class, "referent");
  private static final long ELEMENTS = Memory.offsetOf(ArrayDeque.class, "elements");

  private BufferPools() {}

  /** A few bits for each type and length of buffer in the pool. */
  static long kindsIn(Object object) {
    Object stack =
        object.getClass() == SoftReference.class ? Memory.raw.getReference(object, REFERENT) : null;
    if (stack == null || stack.getClass() != ArrayDeque.class) {
      return NOT_A_POOL;
    }
    long kinds = 0;
    for (Object buffer : (Object[]) Memory.raw.getReference(stack, ELEMENTS)) {
      if (buffer != null) {
        if (!isBuffer(buffer)) {
          return NOT_A_POOL;
        }
        int length = buffer instanceof StringBuilder ? 0 : Array.getLength(buffer);
        long hash = Digests.mix(buffer.getClass().getName().hashCode(), length);
        kinds |= 1L << hash | 1L << (hash >>> 6) | 1L << (hash >>> 12);
      }
    }
    return kinds;
  }

  /** Text that was left in a builder would show in its next user's result. */
  private static boolean isBuffer(Object value) {
    if (value instanceof StringBuilder) {
      return ((StringBuilder) value).length() == 0;
    }
    Class<?> element = value.getClass().getComponentType();
    return element != null && (element.isPrimitive() || element == String.class);
  }
}
