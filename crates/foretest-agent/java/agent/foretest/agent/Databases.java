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

  /** H2, and libraries that only pass statements on. Any other may be another database's driver. */
  private static final String[] H2_AND_WRAPPERS = {
    "org/h2/",
    "com/zaxxer/hikari/",
    "liquibase/",
    "org/flywaydb/",
    "org/hibernate/",
    "org/springframework/"
  };

  /** It opens and checks pooled connections, at moments that have nothing to do with the tests. */
  private static final String[] POOL = {"com.zaxxer.hikari.pool.PoolBase"};

  /** The last context that opened a database while it started. */
  private static volatile Observation lastOpener;

  /** Whether any database may be open but those that belong to one context each. */
  private static volatile boolean mayBeShared;

  private Databases() {}

  /** A class that runs SQL is being loaded. */
  static void loading(String className) {
    boolean isKnown = false;
    for (String prefix : H2_AND_WRAPPERS) {
      isKnown |= className.startsWith(prefix);
    }
    if (!isKnown) {
      mayBeShared = true;
    }
  }

  /** Spring Boot gives each context a database of its own, named by a UUID. */
  static void opening(String url) {
    boolean isRandom =
        url.matches("jdbc:h2:mem:\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}(;.*)?");

    if (!isRandom) {
      mayBeShared = true;
    } else if (SpringContexts.starting() != null) {
      lastOpener = SpringContexts.starting();
    }
  }

  static void read() {
    if (isPoolUpkeep(StateName.READ_AS_FOUND)) {
      return;
    }
    Observation starting = SpringContexts.starting();
    if (starting != null && starting == lastOpener && !mayBeShared) {
      // No test has had this database yet.
      return;
    }
    Author.readFill(authors);
    NAME.use(StateName.READ_AS_FOUND);
  }

  /** A rollback undoes none of this, since sequences and changes to the schema survive it. */
  static void write() {
    if (isPoolUpkeep(StateName.ADDED_TO)) {
      return;
    }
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

  /** The stack is only searched if the use would be news. */
  private static boolean isPoolUpkeep(int ways) {
    return !NAME.isUsed(ways) && SpringContexts.starting() == null && new Callers().hasFrame(POOL);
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
