package foretest.agent;

/**
 * Programs outside the JVM that run none of the project's code, such as a database server. What
 * tests leave there is shared state, which {@link Databases} follows.
 */
final class Services {
  private static final String[] DATABASE_DRIVERS = {
    "org.postgresql.",
    "com.mysql.",
    "org.mariadb.jdbc.",
    "com.microsoft.sqlserver.jdbc.",
    "oracle.jdbc.",
    "com.ibm.db2.jcc."
  };

  private static final String[] CONTAINER_CLIENTS = {
    "org.testcontainers.", "com.github.dockerjava."
  };

  /** Compose reads the project's files itself. */
  private static final String[] COMPOSE = {
    "org.testcontainers.containers.LocalDockerCompose",
    "org.testcontainers.containers.ContainerisedDockerCompose"
  };

  private Services() {}

  /** Whether the connection that is being made is to such a service. */
  static boolean isConnecting() {
    Callers callers = new Callers();
    return noteEffectIf(
        callers.isBeneath(DATABASE_DRIVERS) || callers.isBeneath(CONTAINER_CLIENTS));
  }

  /** Whether the process that is being started only helps to reach Docker. */
  static boolean isStartingHelper() {
    Callers callers = new Callers();
    return noteEffectIf(callers.isBeneath(CONTAINER_CLIENTS) && !callers.hasFrame(COMPOSE));
  }

  static void mounting(String path) {
    if (Places.of(Places.absolute(path)) != null) {
      noteGivenFiles();
    }
  }

  /**
   * A server that is told a path of the project's, as in {@code COPY ... FROM}, reads it unseen.
   */
  static void sending(String sql) {
    if (Places.mentionsProject(sql)) {
      noteGivenFiles();
    }
  }

  /** Such a test cannot run twice at once, nor before it is due. */
  static void noteEffect() {
    Recorder.note(Observations.of(Observation.Kind.OUTSIDE_EFFECT, ""));
  }

  private static boolean noteEffectIf(boolean hasEffect) {
    if (hasEffect) {
      noteEffect();
    }
    return hasEffect;
  }

  private static void noteGivenFiles() {
    Recorder.note(Observations.of(Observation.Kind.UNSEEN, "gives a service the project's files"));
  }
}
