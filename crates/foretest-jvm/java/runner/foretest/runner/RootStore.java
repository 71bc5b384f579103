package foretest.runner;

import java.lang.reflect.Field;
import java.util.Collection;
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
  private final Map<String, Field> fields = new HashMap<>();
  private int lastNumber;

  /** The key that the latest look-up did not find, or null. */
  private Object missed;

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
    missed = null;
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

  private synchronized void noteLookUp(Object key, boolean isMiss) {
    missed = isMiss ? key : null;
    reportKey(key, false);
  }

  /** Filling a key that was just found empty is what any test would do, so it ties none to this. */
  private synchronized void noteReplacement(Object key) {
    if (!key.equals(missed)) {
      reportKey(key, true);
    }
    missed = null;
  }

  /** The name leaves out the namespace, and comes about without calling the project's code. */
  private void reportKey(Object compositeKey, boolean isWrite) {
    try {
      if (isBookkeeping(valueOfField(compositeKey, "namespace"))) {
        return;
      }
      Object key = valueOfField(compositeKey, "key");
      Class<?> type = key instanceof Class ? (Class<?>) key : key.getClass();
      events.usedKey(key instanceof String ? (String) key : type.getName(), isWrite);
    } catch (ReflectiveOperationException | RuntimeException otherInternals) {
      events.usedKey("", isWrite);
    }
  }

  /** Jupiter looks up its own settings for each test, and Spring keeps notes on each class. */
  private boolean isBookkeeping(Object namespace) throws ReflectiveOperationException {
    Object parts = valueOfField(namespace, "parts");
    for (Object part :
        parts instanceof Object[] ? (Object[]) parts : ((Collection<?>) parts).toArray()) {
      String name =
          part instanceof Class
              ? ((Class<?>) part).getName()
              : part instanceof String ? (String) part : "";
      if (part instanceof Class && name.startsWith("org.junit.")
          || name.startsWith("org.springframework.test.context.junit.jupiter.SpringExtension")) {
        return true;
      }
    }
    return false;
  }

  private Object valueOfField(Object owner, String name) throws ReflectiveOperationException {
    if (!fields.containsKey(name)) {
      fields.put(name, Reflection.field(owner, name));
    }
    return fields.get(name).get(owner);
  }

  @SuppressWarnings("serial")
  private final class ObservedMap extends ConcurrentHashMap<Object, Object> {
    @Override
    public Object get(Object key) {
      noteRead(key);
      Object value = super.get(key);
      noteLookUp(key, value == null);
      return value;
    }

    @Override
    public Object put(Object key, Object value) {
      noteWrite(key);
      noteReplacement(key);
      return super.put(key, value);
    }

    @Override
    public Object remove(Object key) {
      Object value = super.remove(key);
      if (value != null) {
        noteReplacement(key);
      }
      return value;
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
