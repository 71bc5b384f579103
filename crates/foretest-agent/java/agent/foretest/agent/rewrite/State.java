package foretest.agent.rewrite;

import foretest.agent.Fact;
import foretest.agent.Facts;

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

  Fact fact() {
    return Facts.of(isStatic ? Fact.Kind.STATIC_FIELD : Fact.Kind.INSTANCE_FIELD, owner, name);
  }
}
