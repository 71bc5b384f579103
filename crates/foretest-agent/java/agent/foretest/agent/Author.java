package foretest.agent;

/**
 * Work that left some state behind, and that whoever reads the state depends on: the scopes of one
 * drain, the fills that one method made for one writer, or two authors together.
 */
final class Author extends Observation {
  private static Author scope;

  private final int drain = Wire.drains;

  /** For fills: the method, and who called it. */
  private final int method;

  private final Observation caller;

  /** For fills: whether they saw state that the open scopes had changed. */
  boolean dependsOnCaller;

  /** For fills: whether any went into shared state. Others leave nothing for a later test. */
  boolean isKept;

  /** For fills: the ways in which they use their kept result, once they have one. */
  int usesOfResult;

  /** Whether tests had a part in it, other than by calling for a fill. */
  private boolean isOfTests;

  private Author(int id, Kind kind, int method, Observation caller) {
    super(id, kind, "", "");
    this.method = method;
    this.caller = caller;
    this.isOfTests = kind == Kind.SCOPES;
  }

  /** The scopes that are open now. */
  static Author scope() {
    Author known = scope;
    if (known != null && known.drain == Wire.drains) {
      return known;
    }
    synchronized (Wire.LOCK) {
      if (scope == null || scope.drain != Wire.drains) {
        Author made = make(Kind.SCOPES, -1, null);
        // The drain that describes it says which scopes it stands for.
        Wire.describe(made);
        scope = made;
      }
      return scope;
    }
  }

  /** Who answers for a write, given the initialiser that it is made in, or null. */
  static Observation of(Observation initialiser) {
    return initialiser != null ? initialiser : scope();
  }

  /** The region for what this method fills now. */
  static Author ofFills(Observation method, Context context) {
    Observation caller = of(context.writer);
    Author known = method.fills;
    if (known == null || known.caller != caller) {
      known = make(Kind.FILLS, method.id, caller);
      method.fills = known;
    }
    return known;
  }

  /** Stands for whatever it is later said to imply. */
  static Author group() {
    return make(Kind.GROUP, -1, null);
  }

  /** The first may be null. The second is taken with its caller, if it is a fill. */
  static Observation both(Observation earlier, Observation later) {
    Observation caller = callerOf(later);
    if (caller == null && (earlier == null || earlier == later)) {
      return later;
    }
    Author both = group();
    for (Observation part : new Observation[] {earlier, callerOf(earlier), later, caller}) {
      if (part != null) {
        Wire.implies(both, part);
        both.isOfTests |= isOfTests(part);
      }
    }
    return both;
  }

  /** Notes the reading of what it wrote, by one who would not have filled it in the same way. */
  static void read(Observation author) {
    readFill(author);
    readFill(callerOf(author));
  }

  /** Notes the reading of what it wrote, without whoever happened to call for the fill. */
  static void readFill(Observation author) {
    if (author == null) {
      return;
    }
    Recorder.note(author);

    if (author == scope && scope.drain == Wire.drains) {
      KeptResults.metOwnChange(ThreadState.current().context);
    }
  }

  /** Whether it is anything but a fill by another method. */
  static boolean agreesWith(Observation author, int method) {
    return callerOf(author) == null || ((Author) author).method == method;
  }

  /**
   * The method is filling shared state. This gives its fills, or null if they depend on more than
   * their address.
   */
  static Author fillingIn(Context context, int method) {
    Author fills = context.region instanceof Author ? (Author) context.region : null;
    if (fills == null || fills.method != method) {
      // A method that calls itself through another is in its region already.
      fills = Observations.get(method).fills;
    }
    if (fills == null || fills.dependsOnCaller) {
      return null;
    }
    KeptResults.keep(fills);
    return fills;
  }

  /** For fills: the method that makes them. */
  Observation filler() {
    return Observations.get(method);
  }

  /** It takes null. */
  static boolean isOfTests(Observation author) {
    return author instanceof Author && ((Author) author).isOfTests;
  }

  private static Observation callerOf(Observation author) {
    return author instanceof Author ? ((Author) author).caller : null;
  }

  private static Author make(Kind kind, int method, Observation caller) {
    return new Author(Observations.nextAuthorId(), kind, method, caller);
  }
}
