package foretest.agent;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What is reached through JDBC. Any statement but a query writes it. It is all one piece of state,
 * apart from the H2 database that Spring Boot makes up for each context.
 */
final class Databases {
  private static final String OWNER = "java/sql/Connection";
  private static final String[] QUERIES = {"select", "with", "values", "show"};

  /** With one of these, even a query may change something. */
  private static final String[] CHANGES = {
    "insert", "update", "delete", "merge", "into", "next", "nextval", "setval", "create", "drop"
  };

  /** They only pass statements on to a driver, which has the hooks too. */
  private static final String[] WRAPPERS = {
    "com/zaxxer/hikari/", "liquibase/", "org/flywaydb/", "org/hibernate/", "org/springframework/"
  };

  /** It opens and checks pooled connections, at moments that have nothing to do with the tests. */
  private static final String[] POOL = {"com.zaxxer.hikari.pool.PoolBase"};

  private static final String RANDOM_URL =
      "jdbc:h2:mem:\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";

  private static final Database COMMON = new Database(null, StateName.of(OWNER, "database"));

  /** It only counts for the class that starts the context in the build: see start_reads.rs. */
  private static final StateName AT_A_START = StateName.of(OWNER, "database, as a context starts");

  private static final Map<String, Database> BY_URL = new ConcurrentHashMap<>();

  private Databases() {}

  static boolean isWrapper(String className) {
    return Exemptions.startsWithAny(className, WRAPPERS);
  }

  static void opening(String url) {
    String plain = withoutSettings(url);
    if (plain.matches(RANDOM_URL)) {
      Observation starting = SpringContexts.starting();
      BY_URL.putIfAbsent(plain, starting == null ? COMMON : new Database(starting, null));
    }
  }

  /** The digest is that of the context's settings, which names its database in every JVM. */
  static void started(Observation context, long digest) {
    for (Database database : BY_URL.values()) {
      if (database.context == context && database.name == null) {
        database.name = StateName.of(OWNER, "database of the context " + Long.toHexString(digest));
      }
    }
  }

  /** Each of these takes the driver's connection or statement. */
  static void read(Object user) {
    databaseOf(user).read();
  }

  static void write(Object user) {
    databaseOf(user).write();
  }

  static void run(Object user, String sql) {
    Services.sending(sql);
    if (isQuery(sql)) {
      read(user);
    } else {
      write(user);
    }
  }

  private static Database databaseOf(Object user) {
    if (BY_URL.isEmpty() || !user.getClass().getName().startsWith("org.h2.")) {
      return COMMON;
    }
    Object connection = LibraryFields.get(user, "conn");
    Object url = LibraryFields.get(connection != null ? connection : user, "url");
    if (url == null) {
      // It is one of the engine's own commands.
      Object engine = LibraryFields.get(LibraryFields.get(user, "session"), "database");
      url = LibraryFields.get(engine, "databaseURL");
    }
    return url instanceof String
        ? BY_URL.getOrDefault(withoutSettings((String) url), COMMON)
        : COMMON;
  }

  private static String withoutSettings(String url) {
    int end = url.indexOf(';');
    return end < 0 ? url : url.substring(0, end);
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

  private static final class Database {
    /** The context that made it, or null. */
    final Observation context;

    /** Null until that context has started. No test has the database before then. */
    volatile StateName name;

    private Observation authors;
    private Observation lastAuthor;

    Database(Observation context, StateName name) {
      this.context = context;
      this.name = name;
    }

    void read() {
      if (name != null && !isPoolUpkeep(StateName.READ_AS_FOUND)) {
        // The start left no author, and a static field may lead here from another context.
        Author.readFill(context);
        Author.readFill(authors);
        if (this != COMMON || SpringContexts.starting() == null) {
          name.use(StateName.READ_AS_FOUND);
        } else if (new Callers().hasProjectFrame()) {
          // A framework only sets the database up, but a bean may keep what it finds there.
          name.use(StateName.READ_AS_FOUND);
          SpringContexts.readingFrom(authors);
        } else {
          AT_A_START.use(StateName.READ);
        }
      }
    }

    /** A rollback undoes none of this, since sequences and changes to the schema survive it. */
    void write() {
      if (name == null || isPoolUpkeep(StateName.ADDED_TO)) {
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
      name.use(StateName.useOf(writer, StateName.ADDED_TO));
    }

    /** The stack is only searched if the use would be news. */
    private boolean isPoolUpkeep(int ways) {
      return !name.isUsed(ways)
          && SpringContexts.starting() == null
          && new Callers().hasFrame(POOL);
    }
  }
}
