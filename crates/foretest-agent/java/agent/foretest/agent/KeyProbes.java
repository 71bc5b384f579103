package foretest.agent;

/**
 * What the project's code calls around the use of one key of a map, one element of an array, or an
 * atomic reference. {@code method} is the caller, if that fills the container, or else -1.
 */
public final class KeyProbes {
  /** What a call does with its key. */
  public static final int READS = 1;

  public static final int WRITES = 2;

  /** It writes only if the container grows. */
  public static final int IF_ABSENT = 4;

  /** Its result, or else its last argument, is what the key holds afterwards. */
  public static final int GIVES_VALUE = 8;

  public static final int TAKES_VALUE = 16;

  /** The container counts as used whole, or is not shared, so the call needs no more probes. */
  private static final int NOT_BY_KEY = -2;

  private KeyProbes() {}

  /** Returns what {@link #after} has to be given. */
  public static int before(Object container, Object key, int effects) {
    try {
      SharedObject shared = byKey(container);
      boolean hasPlace =
          (effects & (GIVES_VALUE | TAKES_VALUE)) != 0 || Digests.ofKey(key) != Digests.NO_KEY;
      if (shared != null && hasPlace) {
        return Contents.sizeOf(container);
      }
      ContentsUse.of(shared);
    } catch (RuntimeException error) {
      Wire.failed(error);
    }
    return NOT_BY_KEY;
  }

  /** The result is null unless it is an object. */
  public static void after(
      Object result,
      Object container,
      Object key,
      Object argument,
      int before,
      int effects,
      int method) {
    if (before == NOT_BY_KEY) {
      return;
    }
    try {
      SharedObject shared = SharedObjects.find(container);
      int filler = onlyFiller(method, shared);
      long name = Digests.ofKey(key);
      boolean hasGrown = before < 0 || Contents.sizeOf(container) != before;
      if ((effects & READS) != 0) {
        read(shared, name, Entries.placeOf(name, result), filler);
      }
      if ((effects & WRITES) != 0 && (hasGrown || (effects & IF_ABSENT) == 0)) {
        Object value = (effects & TAKES_VALUE) != 0 ? argument : result;
        write(shared, name, Entries.placeOf(name, value), key, value, filler);
      }
    } catch (RuntimeException error) {
      Wire.failed(error);
    }
  }

  /** An element of an array that the method fills is read. */
  public static void readElement(Object array, int index, int method) {
    try {
      SharedObject shared = byKey(array);
      if (shared != null) {
        Entries.read(shared, Digests.NO_KEY, 2L * index + 1, onlyFiller(method, shared));
      }
    } catch (RuntimeException error) {
      Wire.failed(error);
    }
  }

  /** The method has filled that element. */
  public static void filledElement(Object array, int index, int method) {
    try {
      SharedObject shared = byKey(array);
      if (shared != null) {
        Object value = array instanceof Object[] ? ((Object[]) array)[index] : null;
        write(shared, Digests.NO_KEY, 2L * index + 1, null, value, onlyFiller(method, shared));
      }
    } catch (RuntimeException error) {
      Wire.failed(error);
    }
  }

  private static int onlyFiller(int method, SharedObject container) {
    return Fillers.isOnly(method, container.name) ? method : -1;
  }

  /** The look that {@code computeIfAbsent} takes is no part of the value that it fills in. */
  private static void read(SharedObject container, long name, long place, int filler) {
    ThreadState state = ThreadState.current();
    Context context = state.context;
    if (context.region instanceof Author && ((Author) context.region).filler().id == filler) {
      state.context = context.parent;
    }
    try {
      Entries.read(container, name, place, filler);
    } finally {
      state.context = context;
    }
  }

  /** Null for a container that is not shared, or that has just been noted as used whole. */
  private static SharedObject byKey(Object container) {
    SharedObject shared = SharedObjects.findValue(container);
    if (shared == null || shared.name == null) {
      return null;
    } else if (shared.isTooLarge || !Contents.hasSeparateKeys(shared, container)) {
      ContentsUse.of(shared);
      return null;
    }
    return shared;
  }

  private static void write(
      SharedObject container, long name, long place, Object key, Object value, int filler) {
    ThreadState state = ThreadState.current();
    boolean wasBusy = state.busy;
    state.busy = true;
    try {
      synchronized (SharedState.LOCK) {
        Observation fills = filler < 0 ? null : Author.fillingIn(state.context, filler);
        Observation author = fills != null ? fills : state.context.writer;
        if (author == null) {
          Entries.of(container).writeForScopes(name, place);
          if (filler >= 0) {
            container.name.readKey(name, StateName.READ_AS_FOUND);
          }
          return;
        }
        Heap.shareFilled(key, author, container.name);
        Heap.shareFilled(value, author, container.name);
        Entries.of(container).commit(name, place, author);
        if (fills == null) {
          container.name.writeKey(name, StateName.useOf(author, StateName.ADDED_TO));
          ContentsUse.of(SharedObjects.findValue(value));
        }
      }
    } finally {
      state.busy = wasBusy;
    }
  }
}
