package foretest.agent;

/** The regions that a thread is inside. There is one object for each way of nesting them. */
final class Context {
  static final Context OUTSIDE = new Context(0, null, null);

  /** Past this many, nesting is flattened. That costs precision, and bounds the memory. */
  private static final int MOST = 100_000;

  private static int count = 1;

  final int id;
  final Context parent;
  final Observation region;

  /** The initialiser that everything here belongs to, in place of the open scopes, or null. */
  final Observation initialiser;

  /** The initialiser or Spring context that answers for writes here, or null. */
  final Observation writer;

  private final IntSet marked = new IntSet();

  /** By the id of the region that is entered. */
  private final LongMap<Context> steps = new LongMap<>();

  private Context(int id, Context parent, Observation region) {
    this.id = id;
    this.parent = parent;
    this.region = region;
    if (parent == null) {
      initialiser = null;
      writer = null;
    } else {
      initialiser = region.isDetached() ? region : parent.initialiser;
      writer = region.kind == Observation.Kind.FILLS ? parent.writer : region;
    }
  }

  /** Adds an observation to all of these regions. */
  void mark(Observation observation) {
    if (this != OUTSIDE && !marked.contains(observation.id)) {
      synchronized (Wire.LOCK) {
        Wire.mark(id, observation);
        marked.add(observation.id);
      }
    }
  }

  /** Adds the tests that have so far changed a part of the state to all of these regions. */
  void markWritersOf(Observation state) {
    if (!marked.contains(state.id)) {
      synchronized (Wire.LOCK) {
        Wire.markWriters(id, state);
        marked.add(state.id);
      }
    }
  }

  /** The context inside this one and {@code inner}. */
  Context enter(Observation inner) {
    Context known = steps.get(inner.id);
    return known != null ? known : addStep(inner);
  }

  boolean isInside(Observation.Kind kind) {
    return this != OUTSIDE && (region.kind == kind || parent.isInside(kind));
  }

  private Context addStep(Observation inner) {
    synchronized (Wire.LOCK) {
      Context target = steps.get(inner.id);
      if (target == null) {
        target = targetOf(inner);
        steps.add(inner.id, target);
      }
      return target;
    }
  }

  private Context targetOf(Observation inner) {
    if (inner.isDetached() && this != OUTSIDE) {
      return OUTSIDE.enter(inner);
    }
    for (Context context = this; context != OUTSIDE; context = context.parent) {
      if (context.region == inner) {
        return this;
      }
    }
    if (count >= MOST && this != OUTSIDE) {
      Wire.nested(id, inner);
      return OUTSIDE.enter(inner);
    }
    Context target = new Context(count++, this, inner);
    Wire.context(target.id, id, inner);
    return target;
  }
}
