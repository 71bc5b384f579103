package foretest.agent;

import java.io.PrintStream;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TimeZone;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;

/**
 * State that the JDK and loggers keep for the whole JVM: system properties, the default locale and
 * time zone, the defaults for connections, and the rest, which has no hook for its readers and so
 * counts as read by every test.
 */
@SuppressWarnings("removal") // Projects may still have a security manager.
final class JvmSettings {
  static final PrintStream FIRST_OUT = System.out;
  static final PrintStream FIRST_ERR = System.err;

  private static final StateName PROPERTIES = StateName.of("java/lang/System", "properties");
  private static final StateName NETWORK = StateName.of("java/net/URLConnection", "defaults");
  private static final StateName OTHERS = StateName.of("java/lang/System", "settings");

  private static final Map<String, Setting> BY_PROPERTY = new ConcurrentHashMap<>();
  private static final Setting LOCALE =
      new Setting(Locale.class, StateName.of("java/util/Locale", "default"));
  private static final Setting TIME_ZONE =
      new Setting(TimeZone.class, StateName.of("java/util/TimeZone", "default"));
  private static final List<Setting> OF_NETWORK = new CopyOnWriteArrayList<>();
  private static final List<Setting> READ_BY_ALL = new ArrayList<>();
  private static final List<Setting> CHANGING = new ArrayList<>();

  /** The last drain in which code had the table of properties, and could change any. */
  private static int tableTakenIn = -1;

  private JvmSettings() {}

  static void readingProperty(String key) {
    Setting property = BY_PROPERTY.get(key);
    if (property != null) {
      property.read();
    }
    PROPERTIES.readKey(Digests.ofKey(key), StateName.READ_AS_FOUND);
  }

  static void settingProperty(String key) {
    StartProperties.setting(key);
    property(key).isSetByProject |= new Callers().isProject();
    mayChange(key);
  }

  private static void mayChange(String key) {
    // The JDK sets this one when it first needs the time zone.
    if (!key.equals("user.timezone")) {
      property(key).change();
    }
  }

  /** The JDK takes the whole table to look at one of its own keys, so its calls do not count. */
  static void takingProperties() {
    if (tableTakenIn != Wire.drains && new Callers().hasCalled("java.lang.System")) {
      tableTakenIn = Wire.drains;
      PROPERTIES.readAllKeys(StateName.READ_AS_FOUND);
      for (String key : System.getProperties().stringPropertyNames()) {
        property(key).read();
        mayChange(key);
      }
    }
  }

  /** The subject is {@code Locale} or {@code TimeZone}. */
  static void readingDefault(Object subject) {
    Setting setting = subject == Locale.class ? LOCALE : TIME_ZONE;
    setting.read();
    setting.name.use(StateName.READ_AS_FOUND);
  }

  /** The subject is a class whose static setter is called, or a logger. */
  static void changing(Object subject) {
    if (subject == Locale.class || subject == TimeZone.class) {
      Setting setting = subject == Locale.class ? LOCALE : TIME_ZONE;
      setting.isSetByProject |= new Callers().isProject();
      setting.change();
    } else if (subject instanceof Class
        ? !new Callers().isHousekeeping()
        : new Callers().isProject()) {
      among(READ_BY_ALL, subject, OTHERS).change();
    }
  }

  static void readingNetworkSettings() {
    for (Setting setting : OF_NETWORK) {
      setting.read();
    }
    NETWORK.use(StateName.READ_AS_FOUND);
  }

  /** The subject is the class whose static setter is called. */
  static void changingNetworkSetting(Object subject) {
    if (!new Callers().isHousekeeping()) {
      among(OF_NETWORK, subject, NETWORK).change();
    }
  }

  static void drain() {
    synchronized (SharedState.LOCK) {
      if (tableTakenIn == Wire.drains) {
        addNewProperties(System.getProperties());
      }
      OTHERS.use(StateName.READ);
      for (Setting setting : READ_BY_ALL) {
        if (setting.author != null) {
          Recorder.note(setting.author);
        }
      }
      for (Setting setting : CHANGING) {
        setting.settle();
      }
      CHANGING.clear();
    }
  }

  private static void addNewProperties(Properties now) {
    for (String key : now.stringPropertyNames()) {
      if (!BY_PROPERTY.containsKey(key) && !key.equals("user.timezone")) {
        Setting added = property(key);
        added.change();
        added.before = 0;
        added.original = 0;
      }
    }
  }

  private static Setting property(String key) {
    if (!BY_PROPERTY.containsKey(key)) {
      BY_PROPERTY.putIfAbsent(key, new Setting(key));
    }
    return BY_PROPERTY.get(key);
  }

  private static Setting among(List<Setting> settings, Object subject, StateName name) {
    synchronized (SharedState.LOCK) {
      for (Setting setting : settings) {
        if (setting.subject.get() == subject) {
          return setting;
        }
      }
      Setting setting = new Setting(subject, name);
      settings.add(setting);
      return setting;
    }
  }

  private static long valueOf(Object subject) {
    if (subject == Locale.class) {
      return Digests.ofKey(
          Locale.getDefault()
              + " "
              + Locale.getDefault(Locale.Category.DISPLAY)
              + " "
              + Locale.getDefault(Locale.Category.FORMAT));
    } else if (subject == TimeZone.class) {
      TimeZone zone = TimeZone.getDefault();
      return Digests.ofKey(zone.getID()) + zone.getRawOffset();
    } else if (subject == System.class) {
      return valueOfAll(System.in, System.out, System.err, System.getSecurityManager());
    } else if (subject == Thread.class) {
      return Digests.of(Thread.getDefaultUncaughtExceptionHandler());
    } else if (subject instanceof Class) {
      return new Contents().digest(subject, Layout.ofStatics((Class<?>) subject));
    } else if (subject != null && subject.getClass().getName().startsWith("java.util.logging.")) {
      Logger logger = (Logger) subject;
      return valueOfAll(logger.getLevel(), logger.getFilter(), logger.getUseParentHandlers())
          + valueOfAll((Object[]) logger.getHandlers());
    }
    // What cannot be compared has changed.
    return System.nanoTime();
  }

  private static long valueOfAll(Object... parts) {
    long digest = 0;
    for (Object part : parts) {
      digest = Digests.mix(digest + 1, Digests.of(part));
    }
    return digest;
  }

  private static final class Setting {
    /** Either a property's key, or else a subject. */
    final String key;

    final WeakReference<Object> subject;
    final StateName name;

    /** Who gave it its value, or null. */
    Observation author;

    /** Frameworks set some for themselves, which must not make every context count as changed. */
    volatile boolean isSetByProject;

    long original;
    long before;
    private boolean hasOriginal;
    private int changingIn = -1;
    private Observation writer;

    Setting(String key) {
      this.key = key;
      this.subject = null;
      this.name = PROPERTIES;
    }

    Setting(Object subject, StateName name) {
      this.key = null;
      this.subject = new WeakReference<>(subject);
      this.name = name;
    }

    void read() {
      if (StartProperties.has(key)) {
        return;
      }
      Author.readFill(author);
      if (changingIn == Wire.drains) {
        Author.readFill(Author.of(writer));
      }
      if (isSetByProject) {
        SpringContexts.readingFrom(author);
      }
    }

    void change() {
      Observation changer = ThreadState.current().context.writer;
      synchronized (SharedState.LOCK) {
        if (changingIn != Wire.drains) {
          before = value();
          original = hasOriginal ? original : before;
          hasOriginal = true;
          writer = changer;
          CHANGING.add(this);
          changingIn = Wire.drains;
        } else if (writer != changer) {
          writer = null;
        }
      }
    }

    void settle() {
      long now = value();
      if (StartProperties.has(key)) {
        return;
      } else if (now == before) {
        Author.readFill(author);
        return;
      }
      // A property has one value. The others have parts, of which a write may set only one.
      author = Author.both(key == null && now != original ? author : null, Author.of(writer));
      int putBack = now == original ? StateName.PUT_BACK : 0;
      int ways = StateName.useOf(writer, StateName.ADDED_TO | StateName.EXACTLY | putBack);
      if (key != null) {
        name.writeKey(Digests.ofKey(key), ways);
      } else {
        name.use(ways);
      }
    }

    private long value() {
      return key != null ? Digests.of(System.getProperty(key)) : valueOf(subject.get());
    }
  }
}
