package foretest.agent;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Static state that a setter takes from its caller. No region holds the work that went into the
 * value, so whoever reads it depends on the whole scope, unless that put the old value back.
 */
final class StaticWrites {
  private static final long UNKNOWN = Long.MIN_VALUE;
  private static Map<Observation, Change> changes = new HashMap<>();

  private StaticWrites() {}

  static void assigns(Object value, Object previous, int field, int method) {
    Change change = changeOf(field, method, null, identity(previous));
    if (change != null) {
      change.after = identity(value);
    }
  }

  static void mutates(Object container, int field, int method) {
    if (container != null) {
      changeOf(field, method, container, content(container));
    }
  }

  static void drain() {
    Map<Observation, Change> drained;
    synchronized (Wire.LOCK) {
      if (changes.isEmpty()) {
        return;
      }
      drained = changes;
      changes = new HashMap<>();
    }
    for (Map.Entry<Observation, Change> entry : drained.entrySet()) {
      Change change = entry.getValue();
      long after = change.container == null ? change.after : content(change.container);
      if (after == UNKNOWN || after != change.before) {
        Wire.wrote(entry.getKey(), holdsOneValue(change.container), null);
      }
    }
  }

  /** Null if a region answers for this write. */
  private static Change changeOf(int fieldId, int method, Object container, long before) {
    Context context = ThreadState.current().context;
    synchronized (Wire.LOCK) {
      Observation field = Observations.get(fieldId);
      if (context.initialiser != null) {
        Wire.wrote(field, false, context.initialiser);
        return null;
      }
      if (context.fills(field, method)) {
        return null;
      }
      Change change = changes.get(field);
      if (change == null) {
        change = new Change(container, before);
        changes.put(field, change);
      }
      return change;
    }
  }

  private static boolean holdsOneValue(Object container) {
    return container == null
        || container instanceof AtomicReference
        || container instanceof ThreadLocal;
  }

  /** A summary of what a container holds, found without running code of the project. */
  private static long content(Object container) {
    if (container instanceof AtomicReference) {
      return identity(((AtomicReference<?>) container).get());
    } else if (container.getClass() == ThreadLocal.class) {
      return identity(((ThreadLocal<?>) container).get());
    } else if (container.getClass().getClassLoader() != null) {
      return UNKNOWN;
    } else if (container instanceof AtomicBoolean) {
      return ((AtomicBoolean) container).get() ? 1 : 0;
    } else if (container instanceof Number) {
      return ((Number) container).longValue();
    } else if (container instanceof Map) {
      return ((Map<?, ?>) container).size();
    }
    return container instanceof Collection ? ((Collection<?>) container).size() : UNKNOWN;
  }

  /** Stands for a value without keeping it alive. */
  private static long identity(Object value) {
    boolean isPlain =
        value instanceof String
            || value instanceof Character
            || value instanceof Number && value.getClass().getClassLoader() == null;
    return isPlain ? value.hashCode() + (1L << 32) : System.identityHashCode(value);
  }

  private static final class Change {
    final Object container;
    final long before;
    long after;

    Change(Object container, long before) {
      this.container = container;
      this.before = before;
    }
  }
}
