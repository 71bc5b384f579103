package foretest.agent.rewrite;

import foretest.agent.Observation;
import foretest.agent.Observations;
import foretest.agent.rewrite.MethodSurvey.Write;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Opcodes;

/**
 * Decides which methods get a region. One needs it if it may do work that a later test is spared:
 * it writes static state, or it looks at some state, takes a decision, and then fills that state,
 * or it replaces a field's object with one that it worked out from the old one.
 */
final class Planner {
  /** How far to follow calls within the class, in search of a getter's or a setter's field. */
  private static final int HELPER_DEPTH = 2;

  private static final int FEW_CALLS = 6;

  private final ClassSurvey owner;
  private final Map<String, Set<State>> helperReads = new HashMap<>();
  private final Map<String, Set<State>> helperWrites = new HashMap<>();

  private Set<State> written;
  private Set<State> consulted;
  private int lastWrite;

  Planner(ClassSurvey owner) {
    this.owner = owner;
  }

  void plan(MethodSurvey method) {
    written = new LinkedHashSet<>();
    consulted = new LinkedHashSet<>();
    lastWrite = -1;
    Plan plan = method.plan;
    boolean isInitialiser = method.name.equals("<clinit>");
    boolean isConstructor = method.name.equals("<init>");
    boolean isSetUp = isInitialiser || isConstructor || method.name.equals("suite");
    boolean isDetached = isInitialiser || isConstructor && owner.project.isTestCase;

    findFills(method, isInitialiser);
    plan.opens = lastWrite >= 0 && method.calls > 0;
    for (Write callback : isInitialiser ? Collections.<Write>emptyList() : method.callbacks) {
      consulted.add(callback.state);
      lastWrite = Math.max(lastWrite, callback.step);
      if (!plan.opens && callback.step > plan.start) {
        plan.callbacks.set(callback.step);
      }
    }
    plan.end = plan.opens ? method.joinAfter(lastWrite) : Plan.NEVER;
    boolean isCached = method.isCachedByProxy || owner.isCachedByProxy && !isSetUp;
    if (isDetached || isCached) {
      plan.opens = true;
      plan.end = Plan.NEVER;
      plan.callbacks.clear();
    }
    // Groovy chooses between several calls of `super`, and then no one place follows them all.
    if (isConstructor && method.superConstructorCalls != 1) {
      isDetached = false;
      plan.opens = false;
      plan.callbacks.clear();
    }

    plan.opensLate = plan.opens && !isDetached && !isCached && method.calls <= FEW_CALLS;

    boolean isStatic = (method.access & Opcodes.ACC_STATIC) != 0;
    int flags = isDetached ? Observation.DETACHED : 0;
    flags |= isStatic || owner.isInterface ? 0 : Observation.NEEDS_INSTANCE;
    flags |= isSetUp && owner.project.isTestCase ? Observation.BELONGS_TO_TESTS : 0;
    Observation observation = owner.project.method(method.name + method.descriptor);
    observation.setCode(
        flags, method.names.toArray(), fieldObservations(method, isCached), consulted.size());
    plan.observation = observation.id;
  }

  private void findFills(MethodSurvey method, boolean isInitialiser) {
    for (Write write : method.writes) {
      if (isInitialiser && write.state.owner.equals(owner.name)) {
        continue;
      }
      boolean isFill = consults(method, write.state, write.step) || updates(method, write);
      if (isFill) {
        fill(write.state, write.step);
      } else if (write.state.isStatic) {
        written.add(write.state);
        lastWrite = write.value == Origins.CONSTANT ? lastWrite : Math.max(lastWrite, write.step);
      }
      boolean takesArguments = !method.descriptor.startsWith("()");
      if (write.state.isStatic
          && write.state.isField()
          && (write.value == Origins.PARAMETER || takesArguments && !isFill)) {
        method.plan.handovers.put(write.step, write);
      }
    }
    for (int i = 0; i < method.ownCalls.size() && !isInitialiser; i++) {
      int step = method.ownCallSteps.get(i);
      if (method.branchesBetween(-1, step)) {
        for (State state : touchedBy(method.ownCalls.get(i), true)) {
          if (consults(method, state, step)) {
            fill(state, step);
          }
        }
      }
    }
    // A flag such as `loaded` answers for the other fields that are set with it.
    if (!consulted.isEmpty()) {
      for (Write write : method.writes) {
        written.add(write.state);
        lastWrite = Math.max(lastWrite, write.step);
      }
    }
  }

  private void fill(State state, int step) {
    consulted.add(state);
    lastWrite = Math.max(lastWrite, step);
  }

  /** As in {@code names = names.with(name)}. A static field's writers count in any case. */
  private static boolean updates(MethodSurvey method, Write write) {
    Integer read = method.reads.get(write.state);
    boolean isWorkedOut = write.value != Origins.CONSTANT && write.value != Origins.PARAMETER;
    boolean holdsObject = !write.state.isStatic && write.state.descriptor.length() > 1;
    return write.assigns && holdsObject && isWorkedOut && read != null && read < write.step;
  }

  /** Whether the method reads the state and then takes a decision, before that step. */
  private boolean consults(MethodSurvey method, State state, int step) {
    Integer read = method.reads.get(state);
    if (read != null && method.branchesBetween(read, step)) {
      return true;
    }
    for (int i = 0; i < method.ownCalls.size() && method.ownCallSteps.get(i) < step; i++) {
      if (touchedBy(method.ownCalls.get(i), false).contains(state)
          && method.branchesBetween(method.ownCallSteps.get(i), step)) {
        return true;
      }
    }
    return false;
  }

  /** What a method of this class writes, or reads, itself or through others. */
  private Set<State> touchedBy(String helper, boolean writes) {
    Map<String, Set<State>> known = writes ? helperWrites : helperReads;
    Set<State> states = known.get(helper);
    if (states == null) {
      states = new HashSet<>();
      collect(helper, writes, HELPER_DEPTH, states);
      known.put(helper, states);
    }
    return states;
  }

  private void collect(String helper, boolean writes, int depth, Set<State> states) {
    MethodSurvey method = owner.methods.get(helper);
    if (method == null || depth == 0) {
      return;
    }
    if (writes) {
      for (Write write : method.writes) {
        states.add(write.state);
      }
    } else {
      states.addAll(method.reads.keySet());
    }
    for (String callee : method.ownCalls) {
      collect(callee, writes, depth - 1, states);
    }
  }

  /** The consulted states come first. */
  private Observation[] fieldObservations(MethodSurvey method, boolean isCached) {
    Set<State> all = new LinkedHashSet<>(consulted);
    all.addAll(written);
    Observation[] observations = new Observation[all.size() + (isCached ? 1 : 0)];
    int next = 0;
    for (State state : all) {
      observations[next++] = state.observation();
    }
    if (isCached) {
      observations[next] =
          Observations.of(Observation.Kind.STATIC_FIELD, "", method.name + method.descriptor);
    }
    return observations;
  }
}
