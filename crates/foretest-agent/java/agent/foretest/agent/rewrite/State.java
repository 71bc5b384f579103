package foretest.agent.rewrite;

import foretest.agent.Observation;
import foretest.agent.Observations;

/** A field, or a getter that stands for one. Within a class there is one object for each. */
final class State {
  final String owner;
  final String name;
  final String descriptor;
  final boolean isStatic;

  State(String owner, String name, String descriptor, boolean isStatic) {
    this.owner = owner;
    this.name = name;
    this.descriptor = descriptor;
    this.isStatic = isStatic;
  }

  boolean isField() {
    return !name.endsWith(")");
  }

  Observation observation() {
    return Observations.of(
        isStatic ? Observation.Kind.STATIC_FIELD : Observation.Kind.INSTANCE_FIELD, owner, name);
  }
}
