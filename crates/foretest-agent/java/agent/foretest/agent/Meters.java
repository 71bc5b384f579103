package foretest.agent;

/**
 * The meters in a Spring context's registry. Nearly every test changes them and few look at them,
 * so they are not compared. A test that can reach the registry counts as adding to it, and only one
 * that asks for a meter's value reads it.
 */
final class Meters {
  static final StateName NAME =
      StateName.of("io/micrometer/core/instrument/MeterRegistry", "meters");

  /** The registry that Spring Boot gives to tests. The hooks know only its kinds of meter. */
  private static final String REGISTRY = "io.micrometer.core.instrument.simple.SimpleMeterRegistry";

  /** A new timer takes a snapshot of itself. */
  private static final String[] MAKING = {
    "io.micrometer.core.instrument.MeterRegistry.getOrCreateMeter"
  };

  private Meters() {}

  static boolean isRegistryOfNewContext(Object object) {
    return object.getClass().getName().equals(REGISTRY) && SpringContexts.starting() != null;
  }

  /** The writer is the initialiser or context that got hold of the registry, or null. */
  static void reachedBy(Observation writer) {
    NAME.note(StateName.useOf(writer, StateName.ADDED_TO));
  }

  /** A test that has reached no context's registry must be reading another, which is compared. */
  static void read() {
    if (NAME.isUsed(StateName.ADDED_TO)
        && (NAME.isUsed(StateName.READ) || !new Callers().isBeneath(MAKING))) {
      NAME.use(StateName.READ_AS_FOUND);
    }
  }
}
