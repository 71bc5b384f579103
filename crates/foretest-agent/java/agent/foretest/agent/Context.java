package foretest.agent;

import java.util.Arrays;

/** The regions that a thread is inside. There is one object for each way of nesting them. */
final class Context {
  static final Context OUTSIDE = new Context(0, null, -1, null);

  /** Past this many, nesting is flattened. That costs precision, and bounds the memory. */
  private static final int MOST = 100_000;

  private static int count = 1;

  private final int id;
  private final Context parent;
  private final int region;

  /** The initialiser that everything here belongs to, in place of the open scopes, or null. */
  final Observation initialiser;

  private final IntSet marked = new IntSet();

  /** Open addressing, by region. */
  private Step[] steps = new Step[2];

  private int stepCount;

  private Context(int id, Context parent, int region, Observation initialiser) {
    this.id = id;
    this.parent = parent;
    this.region = region;
    this.initialiser = initialiser;
  }

  /** Adds an observation to all of these regions. */
  void mark(int observation) {
    if (this != OUTSIDE && !marked.contains(observation)) {
      synchronized (Wire.LOCK) {
        Wire.mark(id, Observations.get(observation));
        marked.add(observation);
      }
    }
  }

  /** The context inside this one and {@code inner}. */
  Context enter(int inner) {
    Step[] table = steps;
    Step step = table[slotOf(table, inner)];
    return step != null && step.region == inner ? step.target : addStep(inner);
  }

  /** Whether one of these regions, other than {@code except}, is known to fill the field. */
  boolean fills(Observation field, int except) {
    for (Context context = this; context != OUTSIDE; context = context.parent) {
      if (context.region != except
          && Arrays.asList(Observations.get(context.region).written).contains(field)) {
        return true;
      }
    }
    return false;
  }

  boolean isInside(Observation.Kind kind) {
    return this != OUTSIDE && (Observations.get(region).kind == kind || parent.isInside(kind));
  }

  private Context addStep(int inner) {
    synchronized (Wire.LOCK) {
      Step known = steps[slotOf(steps, inner)];
      if (known != null) {
        return known.target;
      }
      Step step = new Step(inner, targetOf(inner));
      if (2 * (stepCount + 1) > steps.length) {
        Step[] larger = new Step[4 * steps.length];
        for (Step old : steps) {
          if (old != null) {
            larger[slotOf(larger, old.region)] = old;
          }
        }
        steps = larger;
      }
      steps[slotOf(steps, inner)] = step;
      stepCount++;
      return step.target;
    }
  }

  private Context targetOf(int inner) {
    Observation observation = Observations.get(inner);
    boolean isDetached = (observation.flags & Observation.DETACHED) != 0;
    if (isDetached && this != OUTSIDE) {
      return OUTSIDE.enter(inner);
    }
    for (Context context = this; context != OUTSIDE; context = context.parent) {
      if (context.region == inner) {
        return this;
      }
    }
    if (count >= MOST && this != OUTSIDE) {
      Wire.nested(id, observation);
      return OUTSIDE.enter(inner);
    }
    Context target = new Context(count++, this, inner, isDetached ? observation : initialiser);
    Wire.context(target.id, id, observation);
    return target;
  }

  private static int slotOf(Step[] table, int region) {
    int mask = table.length - 1;
    int slot = region & mask;
    for (Step step = table[slot]; step != null && step.region != region; step = table[slot]) {
      slot = slot + 1 & mask;
    }
    return slot;
  }

  private static final class Step {
    final int region;
    final Context target;

    Step(int region, Context target) {
      this.region = region;
      this.target = target;
    }
  }
}
