package foretest.agent;

/** Notes a read, and guesses which later tests a library may answer from memory. */
final class Reads {
  private Reads() {}

  static void note(Observation.Kind kind, String name) {
    note(Observations.of(kind, name), null);
  }

  /** {@code callers} may be null, if the stack has not been taken yet. */
  static void note(Observation observation, Callers callers) {
    Recorder.note(observation);
    // A Spring context has a region of its own, which says exactly who shares it.
    if (observation.inspected >= Wire.drains
        || ThreadState.current().context.isInside(Observation.Kind.SPRING_CONTEXT)) {
      return;
    }
    observation.inspected = Wire.drains;
    Callers asking = callers != null ? callers : new Callers();
    if (asking.isJdkService()) {
      Wire.forAllLaterTests(observation);
    }
    if (!asking.isLibrary()) {
      return;
    }
    observation.inspected = Integer.MAX_VALUE;
    boolean isFile =
        observation.kind == Observation.Kind.FILE
            || observation.kind == Observation.Kind.PRESENCE
            || observation.kind == Observation.Kind.LISTING;
    // What the project asked for by name goes with that name. Anything else is the library's own
    // configuration, or the result of a scan, and goes with the library.
    boolean isTheProjects = rememberByName(observation) || isFile;
    if (!isTheProjects || asking.isInitialisingLibrary()) {
      for (int library : asking.libraryPackages()) {
        Wire.remembered(library, observation);
      }
    }
  }

  private static boolean rememberByName(Observation observation) {
    boolean isNamed = false;
    int start = 0;
    do {
      int name = Names.file(observation.name.substring(start));
      if (ProjectClass.spellsFile(name)) {
        Wire.remembered(name, observation);
        isNamed = true;
      }
      start = observation.name.indexOf('/', start) + 1;
    } while (start > 0);
    return isNamed;
  }
}
