package foretest.agent;

/** All that is reached through JDBC, as one piece of state. Any statement but a query writes it. */
final class Databases {
  private static final StateName NAME = StateName.of("java/sql/Connection", "database");
  private static final String[] QUERIES = {"select", "with", "values", "show"};

  /** With one of these, even a query may change something. */
  private static final String[] CHANGES = {
    "insert", "update", "delete", "merge", "into", "next", "nextval", "setval", "create", "drop"
  };

  private static Observation authors;
  private static Observation lastAuthor;

  private Databases() {}

  /** Spring Boot gives each context a database of its own, named by a UUID. */
  static void opening(String url) {
    boolean isRandom =
        url.matches("jdbc:h2:mem:\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}(;.*)?");
    Recorder.note(Observations.of(Observation.Kind.DATABASE, isRandom ? "random" : "fixed"));
  }

  static void read() {
    Author.readFill(authors);
    NAME.use(StateName.READ_AS_FOUND);
  }

  /** A rollback undoes none of this, since sequences and changes to the schema survive it. */
  static void write() {
    read();
    Observation writer = ThreadState.current().context.writer;
    Observation author = Author.of(writer);
    synchronized (SharedState.LOCK) {
      if (author != lastAuthor) {
        authors = Author.both(authors, author);
        lastAuthor = author;
      }
    }
    NAME.use(StateName.useOf(writer, StateName.ADDED_TO));
  }

  static void run(String sql) {
    Services.sending(sql);
    if (isQuery(sql)) {
      read();
    } else {
      write();
    }
  }

  private static boolean isQuery(String sql) {
    boolean isFirst = true;
    int start = 0;
    for (int end = 0; end <= sql.length(); end++) {
      if (end < sql.length() && Character.isJavaIdentifierPart(sql.charAt(end))) {
        continue;
      }
      if (end > start) {
        if (isFirst ? !isAmong(QUERIES, sql, start, end) : isAmong(CHANGES, sql, start, end)) {
          return false;
        }
        isFirst = false;
      }
      isFirst |= end < sql.length() && sql.charAt(end) == ';';
      start = end + 1;
    }
    return true;
  }

  private static boolean isAmong(String[] words, String sql, int start, int end) {
    for (String word : words) {
      if (word.length() == end - start && sql.regionMatches(true, start, word, 0, end - start)) {
        return true;
      }
    }
    return false;
  }
}
