package foretest.agent;

import java.util.ArrayList;
import java.util.List;

/**
 * Code has got hold of a shared array or a library's object, and may have done anything with it. So
 * it has read all that is beneath the object, and wrote whatever differs afterwards.
 */
final class ContentsUse extends Pending {
  private final SharedObject object;
  private Context lastFrom;

  /** Whether it was used outside initialisers. */
  boolean isByScopes;

  /** Stands in the regions that used it for the authors that the next walk finds, or null. */
  Author inRegions;

  /** Those regions, for {@link KeptResults}. */
  final List<Context> contexts = new ArrayList<>(0);

  private ContentsUse(SharedObject object) {
    this.object = object;
  }

  /** It takes null, for a value that is not shared. */
  static void of(SharedObject object) {
    if (object != null && object.hasContents()) {
      ContentsUse use = object.use;
      Context context = ThreadState.current().context;
      if (use == null || use.listedIn != Wire.drains || use.lastFrom != context) {
        begin(object, context);
      }
    }
  }

  /** Looks at it once more in the next drain, only to see whether it changes. */
  void carryOver() {
    isByScopes = false;
    inRegions = null;
    contexts.clear();
    lastFrom = null;
    SharedState.list(this);
  }

  @Override
  void settle() {
    Heap.compare(object, this);
  }

  @SlowPath
  private static void begin(SharedObject object, Context context) {
    if (object.name == Meters.NAME) {
      // It must be known before the test can ask for a value.
      Meters.reachedBy(context.writer);
    }
    synchronized (SharedState.LOCK) {
      if (object.use == null) {
        object.use = new ContentsUse(object);
      }
      object.use.from(context);
    }
  }

  private void from(Context context) {
    if (listedIn != Wire.drains) {
      writer = context.writer;
      isByScopes = false;
      inRegions = null;
      contexts.clear();
      SharedState.list(this);
    } else if (context == Context.OUTSIDE) {
      writer = null;
    } else if (Heap.mayHaveChanged(object)) {
      Author.readFill(Author.of(writer));
    } else {
      writer = context.writer;
    }
    isByScopes |= context.initialiser == null;
    if (context != Context.OUTSIDE || ThreadState.testThread.context != Context.OUTSIDE) {
      if (inRegions == null) {
        inRegions = Author.group();
      }
      Recorder.note(inRegions);
      if (!contexts.contains(context)) {
        contexts.add(context);
      }
    }
    lastFrom = context;
  }
}
