package foretest.agent;

import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Reads an object's contents from memory, since even a list of the JDK's may be a spy. Common
 * collections count by their elements, so that adding one and removing it again changes nothing.
 */
final class Contents {
  private static final long ELEMENTS = Memory.offsetOf(ArrayList.class, "elementData");
  private static final long LIST_SIZE = Memory.offsetOf(ArrayList.class, "size");
  private static final long TABLE = Memory.offsetOf(HashMap.class, "table");
  private static final long MAP_SIZE = Memory.offsetOf(HashMap.class, "size");
  private static final long KEY = offsetOf("java.util.HashMap$Node", "key");
  private static final long VALUE = offsetOf("java.util.HashMap$Node", "value");
  private static final long NEXT = offsetOf("java.util.HashMap$Node", "next");
  private static final long HEAD = Memory.offsetOf(LinkedHashMap.class, "head");
  private static final long ACCESS_ORDER = Memory.offsetOf(LinkedHashMap.class, "accessOrder");
  private static final long AFTER = offsetOf("java.util.LinkedHashMap$Entry", "after");

  private static final String CONCURRENT = "java.util.concurrent.ConcurrentHashMap";
  private static final long BINS = Memory.offsetOf(ConcurrentHashMap.class, "table");
  private static final long COUNT = Memory.offsetOf(ConcurrentHashMap.class, "baseCount");
  private static final long CELLS = Memory.offsetOf(ConcurrentHashMap.class, "counterCells");
  private static final long BIN_KEY = offsetOf(CONCURRENT + "$Node", "key");
  private static final long BIN_VALUE = offsetOf(CONCURRENT + "$Node", "val");
  private static final long BIN_NEXT = offsetOf(CONCURRENT + "$Node", "next");
  private static final Class<?> TREE = classNamed(CONCURRENT + "$TreeBin");
  private static final long TREE_FIRST = Memory.offsetOf(TREE, "first");

  private static final String LOCALS = "java.lang.ThreadLocal$ThreadLocalMap";
  private static final long[] LOCAL_MAPS = {
    Memory.offsetOf(Thread.class, "threadLocals"),
    Memory.offsetOf(Thread.class, "inheritableThreadLocals")
  };
  private static final long LOCAL_TABLE = offsetOf(LOCALS, "table");
  private static final long LOCAL_VALUE = offsetOf(LOCALS + "$Entry", "value");
  private static final long REFERENT = Memory.offsetOf(Reference.class, "referent");
  private static final long POOL_STATE = Memory.offsetOf(ThreadPoolExecutor.class, "ctl");
  private static final long ATOMIC_INT = Memory.offsetOf(AtomicInteger.class, "value");

  /** Another thread may tie a chain of entries into a loop while it is read. */
  private static final int LONGEST_CHAIN = 1 << 22;

  /** It differs from the digest of a soft reference that is no pool. */
  private static final long ANY_POOL = 1;

  /** The objects that the last digest met, and how much reading it took. */
  final List<Object> held = new ArrayList<>();

  int work;

  /** The {@linkplain BufferPools kinds of buffer} in the pools that the last digest met. */
  long buffers;

  /** Whether a look-up leaves the container as it is, and calls nothing but the key. */
  static boolean hasSeparateKeys(SharedObject shared, Object container) {
    switch (shared.layout.kind) {
      case HASH_MAP:
      case CONCURRENT_HASH_MAP:
      case ATOMIC_REFERENCE:
      case OBJECT_ARRAY:
      case PRIMITIVE_ARRAY:
        return shared.mockUse == 0;
      case LINKED_HASH_MAP:
        return shared.mockUse == 0 && Memory.raw.getByte(container, ACCESS_ORDER) == 0;
      default:
        return false;
    }
  }

  /** The size of a map with separate keys, or -1 if that takes more than a look. */
  static int sizeOf(Object map) {
    if (map instanceof HashMap) {
      return Memory.raw.getInt(map, MAP_SIZE);
    }
    boolean isCounted = map instanceof ConcurrentHashMap && at(map, CELLS) == null;
    return isCounted ? (int) Memory.raw.getLong(map, COUNT) : -1;
  }

  /** Static fields that were never set give 0. */
  long digest(Object object, Layout layout) {
    held.clear();
    work = 1;
    buffers = 0;
    if (isPool(object)) {
      return ANY_POOL;
    }
    switch (layout.kind) {
      case OBJECT_ARRAY:
        return ofElements((Object[]) object, Integer.MAX_VALUE);
      case PRIMITIVE_ARRAY:
        work += Array.getLength(object) / 16;
        return Digests.ofElements(object);
      case ARRAY_LIST:
        return ofElements((Object[]) at(object, ELEMENTS), Memory.raw.getInt(object, LIST_SIZE));
      case HASH_MAP:
        return ofBins(object, TABLE, KEY, VALUE, NEXT);
      case CONCURRENT_HASH_MAP:
        return ofBins(object, BINS, BIN_KEY, BIN_VALUE, BIN_NEXT);
      case LINKED_HASH_MAP:
        return ofLinkedEntries(object);
      case THREAD_LOCAL:
        return ofFields(object, layout) + ofThreads(object);
      case THREAD_POOL:
        Object state = at(object, POOL_STATE);
        return state != null && Memory.raw.getInt(state, ATOMIC_INT) >= 0 ? 1 : 0;
      case LIBRARY:
        ((LibraryStatics) object).addClassesTo(held);
        return 0;
      default:
        return ofFields(object, layout);
    }
  }

  private long ofFields(Object object, Layout layout) {
    long digest = 0;
    for (Layout.Member member : layout.contents) {
      long part = member.isReference() ? hold(member.reference(object)) : member.digest(object);
      if (layout.kind != Layout.Kind.WEAK_REFERENCE || member.offset != REFERENT) {
        digest += Digests.mix(0, part * (2 * member.offset + 1));
      }
    }
    return digest;
  }

  private long ofElements(Object[] elements, int most) {
    int length = elements == null ? 0 : Math.min(most, elements.length);
    long digest = length;
    for (int i = 0; i < length; i++) {
      if (elements[i] != null) {
        digest = Digests.mix(digest + i, hold(elements[i]));
      }
    }
    work += length / 16;
    return digest;
  }

  private long ofBins(Object map, long table, long key, long value, long next) {
    Object[] bins = (Object[]) at(map, table);
    boolean isProperties = StartProperties.areIn(map);
    long digest = 0;
    for (int i = 0; bins != null && i < bins.length; i++) {
      Object entry = TREE.isInstance(bins[i]) ? at(bins[i], TREE_FIRST) : bins[i];
      for (; entry != null && work < LONGEST_CHAIN; entry = at(entry, next)) {
        if (!isProperties || !StartProperties.has(at(entry, key))) {
          digest += Digests.mix(Digests.mix(1, hold(at(entry, key))), hold(at(entry, value)));
        }
      }
    }
    return digest;
  }

  private long ofLinkedEntries(Object map) {
    long digest = 0;
    Object entry = at(map, HEAD);
    for (; entry != null && work < LONGEST_CHAIN; entry = at(entry, AFTER)) {
      digest = Digests.mix(Digests.mix(digest + 1, hold(at(entry, KEY))), hold(at(entry, VALUE)));
    }
    return digest;
  }

  /** The values that a thread-local has in the threads that run the project's code. */
  private long ofThreads(Object local) {
    long digest = 0;
    for (Thread thread : ThreadState.threads()) {
      for (long map : LOCAL_MAPS) {
        Object locals = at(thread, map);
        Object[] entries = locals == null ? null : (Object[]) at(locals, LOCAL_TABLE);
        for (int i = 0; entries != null && i < entries.length; i++) {
          Object entry = entries[i];
          if (entry != null && at(entry, REFERENT) == local) {
            Object value = at(entry, LOCAL_VALUE);
            // Which threads have a pool is down to chance.
            digest += value != null && isPool(value) ? 0 : hold(value);
          }
        }
      }
    }
    return digest;
  }

  /** If so, it adds to {@link #buffers}. */
  private boolean isPool(Object object) {
    long kinds = BufferPools.kindsIn(object);
    buffers |= kinds == BufferPools.NOT_A_POOL ? 0 : kinds;
    return kinds != BufferPools.NOT_A_POOL;
  }

  private long hold(Object value) {
    work++;
    if (value != null && !(value instanceof Class) && !Digests.isPlain(value)) {
      held.add(value);
    }
    return Digests.of(value);
  }

  private static Object at(Object holder, long offset) {
    return Memory.raw.getReference(holder, offset);
  }

  private static long offsetOf(String className, String field) {
    return Memory.offsetOf(classNamed(className), field);
  }

  private static Class<?> classNamed(String name) {
    try {
      return Class.forName(name, false, null);
    } catch (ClassNotFoundException missing) {
      throw new IllegalStateException(missing);
    }
  }
}
