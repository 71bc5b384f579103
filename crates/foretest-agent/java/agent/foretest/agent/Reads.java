package foretest.agent;

/** Notes a read, and guesses which later tests a library may answer from memory. */
final class Reads {
  private Reads() {}

  static void note(Fact.Kind kind, String name) {
    note(Facts.of(kind, name), null);
  }

  /** {@code callers} may be null, if the stack has not been taken yet. */
  static void note(Fact fact, Callers callers) {
    Recorder.note(fact);
    // A Spring context has a region of its own, which says exactly who shares it.
    if (fact.inspected >= Wire.drains
        || Strand.current().context.isInside(Fact.Kind.SPRING_CONTEXT)) {
      return;
    }
    fact.inspected = Wire.drains;
    Callers asking = callers != null ? callers : new Callers();
    if (asking.isJdkService()) {
      Wire.sticky(fact);
    }
    if (!asking.isLibrary()) {
      return;
    }
    fact.inspected = Integer.MAX_VALUE;
    boolean isFile =
        fact.kind == Fact.Kind.FILE
            || fact.kind == Fact.Kind.PRESENCE
            || fact.kind == Fact.Kind.LISTING;
    // What the project asked for by name goes with that name. Anything else is the library's own
    // configuration, or the result of a scan, and goes with the library.
    boolean isTheProjects = rememberByName(fact) || isFile;
    if (!isTheProjects || asking.isInitialisingLibrary()) {
      for (int library : asking.libraryPackages()) {
        Wire.remembered(library, fact);
      }
    }
  }

  private static boolean rememberByName(Fact fact) {
    boolean isNamed = false;
    int start = 0;
    do {
      int name = Names.file(fact.name.substring(start));
      if (ProjectClass.spellsFile(name)) {
        Wire.remembered(name, fact);
        isNamed = true;
      }
      start = fact.name.indexOf('/', start) + 1;
    } while (start > 0);
    return isNamed;
  }
}
