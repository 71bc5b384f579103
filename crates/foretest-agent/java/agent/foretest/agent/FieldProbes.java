package foretest.agent;

/**
 * What the project's code calls around its fields. A holder is an object, or for a static field a
 * class. The agent's own failure must not reach the test, so each probe catches it.
 */
public final class FieldProbes {
  private FieldProbes() {}

  /** A field is read that holds nothing changeable. */
  public static void read(Object holder, int id) {
    if (FieldIds.isWatchedForReads(id) && SharedObjects.mayHave(holder)) {
      readWatched(null, holder, id, false);
    }
  }

  /** A field was read, and the code may do anything with its value. */
  public static void read(Object value, Object holder, int id) {
    if (FieldIds.isWatchedForReads(id) && mayBeShared(value, holder)) {
      readWatched(value, holder, id, false);
    }
  }

  /** A field was read, and each use of its value has a probe of its own. */
  public static void readForKeys(Object value, Object holder, int id) {
    if (FieldIds.isWatchedForReads(id) && mayBeShared(value, holder)) {
      readWatched(value, holder, id, true);
    }
  }

  /** A field is written. */
  public static void assign(Object holder, int id) {
    if (FieldIds.isWatched(id) && SharedObjects.mayHave(holder)) {
      assignWatched(holder, id);
    }
  }

  /** A value goes into a field. If it is shared, that field leads to shared state from now on. */
  public static void hold(Object value, int id) {
    if (!FieldIds.isFullyWatched(id)) {
      SharedObject shared = SharedObjects.findValue(value);
      if (shared != null && shared.hasContents()) {
        FieldIds.watch(id);
      }
    }
  }

  /** The method is about to look at a field, and to fill it if it is empty. */
  public static void visit(Object holder, int id, int method) {
    try {
      SharedField field = FieldIds.isWatched(id) ? find(holder, id) : null;
      if (field != null) {
        field.visit(method);
      }
    } catch (RuntimeException error) {
      Wire.failed(error);
    }
  }

  /** The method has filled the field. */
  public static void filled(Object holder, int id, int method) {
    try {
      SharedField field = FieldIds.isWatched(id) ? find(holder, id) : null;
      if (field != null) {
        ThreadState state = ThreadState.current();
        boolean wasBusy = state.busy;
        state.busy = true;
        try {
          synchronized (SharedState.LOCK) {
            field.filled(
                holder,
                field.isOnlyFiller(method) ? Author.fillingIn(state.context, method) : null);
          }
        } finally {
          state.busy = wasBusy;
        }
      }
    } catch (RuntimeException error) {
      Wire.failed(error);
    }
  }

  /** The code may do anything with this value. */
  public static void use(Object value) {
    try {
      ContentsUse.of(SharedObjects.findValue(value));
    } catch (RuntimeException error) {
      Wire.failed(error);
    }
  }

  /** The JDK is about to copy, print or compare all the fields of an object. */
  public static void readAll(Object holder) {
    useAll(holder, false);
  }

  /** Handles or updaters may read and write any field. */
  public static void assignAny(Object holder) {
    useAll(holder, true);
  }

  /** A method that names a library was entered. */
  public static void useLibrary(int id) {
    try {
      LibraryStatics.use(id);
    } catch (RuntimeException error) {
      Wire.failed(error);
    }
  }

  /** A value goes into JUnit's store, or comes out of it. */
  public static void stored(Object value) {
    Hooks.on(value, null, Hooks.Event.STORED.ordinal());
  }

  /** A static initialiser is about to return. For a library's class, there is no method: -1. */
  public static void initialised(Class<?> type, int method) {
    ThreadState state = ThreadState.current();
    boolean wasBusy = state.busy;
    state.busy = true;
    try {
      SharedState.initialised(type, method < 0 ? null : Observations.get(method));
    } catch (RuntimeException error) {
      Wire.failed(error);
    } finally {
      state.busy = wasBusy;
    }
  }

  private static boolean mayBeShared(Object value, Object holder) {
    return SharedObjects.mayHave(holder) || SharedObjects.mayHave(value);
  }

  @SlowPath
  private static void readWatched(Object value, Object holder, int id, boolean isForKeys) {
    try {
      SharedField first = find(holder, id);
      for (SharedField field = first; field != null; field = field.hidden) {
        field.read();
      }
      if (value != null && (!isForKeys || first == null || !first.isNamed())) {
        ContentsUse.of(SharedObjects.findValue(value));
      }
    } catch (RuntimeException error) {
      Wire.failed(error);
    }
  }

  @SlowPath
  private static void assignWatched(Object holder, int id) {
    try {
      for (SharedField field = find(holder, id); field != null; field = field.hidden) {
        field.assign();
      }
    } catch (RuntimeException error) {
      Wire.failed(error);
    }
  }

  private static void useAll(Object holder, boolean mayWrite) {
    try {
      SharedState.useAllFields(holder, mayWrite);
    } catch (RuntimeException error) {
      Wire.failed(error);
    }
  }

  private static SharedField find(Object holder, int id) {
    if (holder instanceof Class) {
      return SharedState.staticField((Class<?>) holder, id);
    }
    SharedObject shared = holder == null ? null : SharedObjects.find(holder);
    int index = shared == null ? -1 : shared.indexOf(id, 0);
    return index < 0 ? null : shared.field(index, holder);
  }
}
