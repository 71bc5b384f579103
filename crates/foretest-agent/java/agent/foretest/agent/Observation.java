package foretest.agent;

/** Something that can be seen to happen. It is described to foretest once, then goes by its id. */
public class Observation {
  /** What an observation is about. The order is that of {@code Kind} in {@code wire.rs}. */
  public enum Kind {
    METHOD,
    /** A {@link StateName}. */
    STATE,
    /** The three kinds of {@link Author}. */
    SCOPES,
    FILLS,
    GROUP,
    LOADED_CLASS,
    /** A class was looked up by name, whether or not it exists. */
    WANTED_CLASS,
    REFLECTION,
    LIBRARY_REFLECTION,
    /** A class file was read by a library that skips the code. */
    CLASS_METADATA,
    CLASS_FILE,
    UNINSTRUMENTED,
    RESOURCE,
    RESOURCE_LISTING,
    BUNDLE,
    FILE,
    LISTING,
    PRESENCE,
    /** A file that this JVM wrote earlier. */
    WRITTEN_FILE,
    /** A file that the build, or a test in another JVM, may have written. */
    LEFTOVER_FILE,
    JAR,
    LIBRARY_PACKAGE,
    ENVIRONMENT,
    /** The project's own code went through all the variables. */
    WHOLE_ENVIRONMENT,
    SPRING_CONTEXT,
    UNSEEN,
    /** A folder, and one of the filters of {@link Scans}. */
    SCAN,
    /** A resource, and the key whose value was used. With no key, only the keys count. */
    PROPERTIES,
    /** A digest of what came out, then the milliseconds and the test class. */
    CONTEXT_START,
    OUTSIDE_EFFECT
  }

  /** A method that needs an object which one of its class's constructors made. */
  public static final int NEEDS_INSTANCE = 1;

  /** A class that holds tests, or the set-up that discovery runs for one. */
  public static final int BELONGS_TO_TESTS = 2;

  /** A method beneath which everything is recorded only in its region. */
  public static final int DETACHED = 4;

  /** The detail of reflection that sees only annotations, constructors and annotated members. */
  static final String ANNOTATED = "annotated";

  private static final int[] NO_PACKAGES = {};

  public final int id;
  final Kind kind;
  final String name;
  final String detail;
  int flags;

  /** The {@link Names} of the packages and files that it names. */
  int[] names = NO_PACKAGES;

  /** For a method: the region of its latest fills. */
  Author fills;

  /** For a method: whether another fills the same state. */
  boolean hasRivalFiller;

  /** For an initialiser or a method that fills: see {@link KeptResults}. */
  StateName keptResult;

  /** For an author: the last drain that was told of it. */
  int countedIn = -1;

  boolean isDescribed;

  /** The last drain in which the stack was searched for a library that reads this. */
  int inspected = -1;

  Observation(int id, Kind kind, String name, String detail) {
    this.id = id;
    this.kind = kind;
    this.name = name;
    this.detail = detail;
  }

  /** Says what a method's code does. */
  public void setCode(int flags, int[] names) {
    this.flags = flags;
    this.names = names;
  }

  boolean isDetached() {
    return (flags & DETACHED) != 0;
  }
}
