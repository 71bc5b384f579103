package foretest.runner;

import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Tells foretest who fills Jupiter's root store and who reads it. A class that gets an entry which
 * an earlier class made depends on all that went into it.
 */
final class RootStore {
  private final Events events;
  private final Map<Object, Object> entries = new ObservedMap();

  /** The numbers of the entries that earlier requests left. */
  private final Map<Object, Integer> earlier = new HashMap<>();

  private final Map<Object, Integer> added = new HashMap<>();
  private int lastNumber;

  RootStore(Events events) {
    this.events = events;
  }

  /** Takes the place of the map inside the store of a context that is still empty. */
  void observe(Object rootContext) throws ReflectiveOperationException {
    Object store = Reflection.field(rootContext, "valuesStore").get(rootContext);
    Field map = Reflection.field(store, "storedValues");
    map.set(store, entries);
  }

  synchronized void endRequest() {
    for (Map.Entry<Object, Integer> entry : added.entrySet()) {
      Object value = valueOf(entries.get(entry.getKey()));
      // What JUnit keeps for itself, such as the threads behind @Timeout, is no test's doing.
      if (value != null && value.getClass().getName().startsWith("org.junit.")) {
        continue;
      }
      earlier.put(entry.getKey(), entry.getValue());
      if (value != null && isResource(value.getClass())) {
        events.storedResource(entry.getValue(), value.getClass().getName());
      }
    }
    added.clear();
  }

  private static boolean isResource(Class<?> type) {
    for (Class<?> supertype : Reflection.hierarchy(type)) {
      if (supertype == AutoCloseable.class || supertype.getName().endsWith("$CloseableResource")) {
        return true;
      }
    }
    return false;
  }

  /** Each version wraps a value in its own way. One whose creator threw has none. */
  private static Object valueOf(Object stored) {
    try {
      if (stored instanceof Supplier) {
        return ((Supplier<?>) stored).get();
      }
      return stored == null ? null : Reflection.call(stored, "evaluate");
    } catch (Exception | LinkageError | AssertionError none) {
      return null;
    }
  }

  private synchronized void noteRead(Object key) {
    Integer number = earlier.get(key);
    if (number != null) {
      events.usedStore(number, false);
    }
  }

  private synchronized void noteWrite(Object key) {
    Integer number = earlier.containsKey(key) ? earlier.get(key) : added.get(key);
    if (number == null) {
      number = ++lastNumber;
    }
    added.put(key, number);
    events.usedStore(number, true);
  }

  @SuppressWarnings("serial")
  private final class ObservedMap extends ConcurrentHashMap<Object, Object> {
    @Override
    public Object get(Object key) {
      noteRead(key);
      return super.get(key);
    }

    @Override
    public Object put(Object key, Object value) {
      noteWrite(key);
      return super.put(key, value);
    }

    @Override
    public Object computeIfAbsent(Object key, Function<? super Object, ?> creator) {
      noteWrite(key);
      return super.computeIfAbsent(key, creator);
    }

    @Override
    public Object compute(Object key, BiFunction<? super Object, ? super Object, ?> creator) {
      noteWrite(key);
      return super.compute(key, creator);
    }
  }
}
