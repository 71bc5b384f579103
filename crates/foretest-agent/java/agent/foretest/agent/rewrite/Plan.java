package foretest.agent.rewrite;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/**
 * The probes that one method gets. A <em>step</em> is the number of an instruction among the
 * method's jumps, field accesses and calls.
 */
final class Plan {
  static final int NEVER = Integer.MAX_VALUE;

  int observation;
  int locals;

  /** The step after which {@code this} is initialised, or -1 if that holds from the start. */
  int start = -1;

  /** Whether the method's region opens at the start. */
  boolean opens;

  /** Whether it waits for a call instead, so that finding a value in a cache costs nothing. */
  boolean opensLate;

  /** The step before which the region can close, because nothing more is filled. */
  int end = NEVER;

  /** The steps that the region is open around, if it does not open at the start. */
  final BitSet callbacks = new BitSet();

  /** The steps that store what the caller gave in static state. */
  final Map<Integer, MethodSurvey.Write> handovers = new HashMap<>();

  boolean hasRegion() {
    return opens || !callbacks.isEmpty();
  }
}
