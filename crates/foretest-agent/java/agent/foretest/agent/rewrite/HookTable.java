package foretest.agent.rewrite;

import foretest.agent.Hooks.Event;
import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The methods through which code reaches files, classes and the world, in JDK 8 and later. */
public final class HookTable {
  /** In place of an argument's slot: there is no such argument. */
  public static final int NONE = -1;

  /** In place of an argument's slot: the hook is called at the end, with the result. */
  static final int RESULT = -2;

  /** In place of an argument's slot: the class that has the method. */
  static final int CLASS = -3;

  private final Map<String, List<Hook>> byClass = new HashMap<>();
  private List<Hook> current;

  private HookTable() {}

  /** The hooks for files, variables, properties, processes and sockets. */
  public static HookTable ofOutsideAccess() {
    HookTable table = new HookTable();
    table.streams();
    table.channels();
    table.outside();
    return table;
  }

  /** Every hook that recording a test needs. */
  static HookTable ofRecording() {
    HookTable table = ofOutsideAccess();
    table.classesAndMembers();
    table.fileSizes();
    table.settings();
    table.fields();
    table.frameworks();
    table.springReads();
    table.meters();
    return table;
  }

  /** The hooks for any library's class that has the methods of a JDBC connection or statement. */
  static List<Hook> ofJdbc() {
    HookTable table = new HookTable();
    table.in();
    String sql = "(Ljava/lang/String;";
    table.add(Event.SQL, 0, 1, "prepareStatement" + sql, "prepareCall" + sql);
    table.add(Event.SQL, 0, 1, "execute" + sql, "executeQuery" + sql);
    table.add(Event.QUERY, 0, NONE, "executeQuery()", "getMetaData()");
    table.add(
        Event.UPDATE, 0, NONE, "execute()", "executeUpdate(", "executeBatch(", "executeLarge");
    return table.current;
  }

  Set<String> classes() {
    return byClass.keySet();
  }

  List<Hook> of(String className) {
    return byClass.get(className);
  }

  private void streams() {
    in("java/io/FileInputStream");
    add(Event.READ, 1, NONE, "open(");
    in("java/io/FileOutputStream");
    add(Event.WRITE, 1, 2, "open(");
    in("java/io/RandomAccessFile");
    add(Event.OPEN_RANDOM, 1, 2, "open(");
    in("java/io/File");
    add(Event.PROBE, 0, NONE, "exists(", "isFile(", "isDirectory(", "canRead(", "lastModified(");
    add(Event.READ, 0, NONE, "length(");
    add(Event.LIST, 0, NONE, "list(", "listFiles(");
    add(Event.MAKE, 0, NONE, "mkdir(", "createNewFile(");
    add(Event.REPLACE, 0, NONE, "delete(");
    add(Event.REPLACE, RESULT, NONE, "createTempFile(");
    add(Event.MOVE, 0, 1, "renameTo(");
    in("java/util/zip/ZipFile");
    add(Event.OPEN_ARCHIVE, 1, NONE, "<init>(Ljava/io/File;ILjava/nio/charset/Charset;");
    add(Event.READ_ENTRY, 0, 1, "getInputStream(");
    add(
        Event.LIST_ARCHIVE,
        0,
        NONE,
        "entries(",
        "stream(",
        "jarEntries(",
        "jarStream(",
        "entryNameStream(");
    in("java/util/ResourceBundle");
    add(Event.BUNDLE, 0, NONE, "getBundle(");
  }

  private void channels() {
    in(
        "sun/nio/fs/AbstractFileSystemProvider",
        "sun/nio/fs/UnixFileSystemProvider",
        "sun/nio/fs/WindowsFileSystemProvider");
    add(
        Event.OPEN_CHANNEL,
        1,
        2,
        "newByteChannel(",
        "newFileChannel(",
        "newAsynchronousFileChannel(");
    add(Event.LIST, 1, NONE, "newDirectoryStream(");
    add(Event.PROBE, 1, NONE, "checkAccess(", "exists(", "isDirectory(", "isRegularFile(");
    add(Event.PROBE, 1, NONE, "isReadable(", "readAttributes(", "readAttributesIfExists(");
    add(Event.MAKE, 1, NONE, "createDirectory(", "createSymbolicLink(", "createLink(");
    add(Event.REPLACE, 1, NONE, "implDelete(");
    add(Event.COPY, 1, 2, "copy(");
    add(Event.MOVE, 1, 2, "move(");
    in("java/nio/file/Files");
    add(Event.READ, 0, NONE, "size(");
  }

  private void classesAndMembers() {
    in("java/lang/Class");
    add(null, 0, NONE, "getDeclaredField", "getDeclaredMethod(", "getDeclaredMethods(");
    add(null, 0, NONE, "getField(", "getFields(", "getMethod(", "getMethods(");
    add(null, 0, NONE, "getRecordComponents(", "getNestMembers(");
    add(Event.ANNOTATIONS, 0, NONE, "annotationData(", "getDeclaredClasses(", "getClasses(");
    add(
        Event.ANNOTATIONS,
        0,
        NONE,
        "getDeclaredConstructor",
        "getConstructor(",
        "getConstructors(");
    add(
        Event.ANNOTATIONS,
        0,
        NONE,
        "newInstance(",
        "getTypeParameters(",
        "getPermittedSubclasses(");
    add(Event.ANNOTATIONS, 0, NONE, "getGenericSuperclass(", "getGenericInterfaces(");
    add(Event.ANNOTATIONS, 0, NONE, "getAnnotatedSuperclass(", "getAnnotatedInterfaces(");
    add(Event.ENUM_CONSTANTS, 0, NONE, "getEnumConstantsShared(", "enumConstantDirectory(");
    add(Event.FOR_NAME, 0, NONE, "forName(Ljava/lang/String;");
    add(Event.FOR_NAME, 1, NONE, "forName(Ljava/lang/Module;");
    in("java/lang/invoke/MethodHandles$Lookup");
    add(null, 1, NONE, "findVirtual(", "findSpecial(", "findStatic", "findConstructor(");
    add(null, 1, NONE, "findGetter(", "findSetter(", "findVarHandle(");
    in("java/lang/Package");
    add(Event.PACKAGE_INFO, 0, NONE, "getPackageInfo(");
    in("java/lang/ClassLoader");
    add(Event.LOAD_CLASS, 1, NONE, "loadClass(Ljava/lang/String;)");
    add(Event.FIND_RESOURCE, 1, NONE, "getResource(", "getResources(");
    in("java/lang/ClassNotFoundException");
    add(Event.CLASS_MISSING, 1, NONE, "<init>(Ljava/lang/String;");
  }

  private void fileSizes() {
    byClass
        .get("java/nio/file/Files")
        .add(new Hook("readAttributes(", Event.ATTRIBUTES, RESULT, 0));
    in(
        "sun/nio/fs/UnixFileAttributes$UnixAsBasicFileAttributes",
        "sun/nio/fs/UnixFileAttributes",
        "sun/nio/fs/WindowsFileAttributes");
    add(Event.SIZE, 0, NONE, "size(");
    in("java/nio/file/FileTreeWalker");
    add(Event.ATTRIBUTES, RESULT, 1, "getAttributes(");
  }

  private void settings() {
    current = byClass.get("java/lang/System");
    add(Event.GET_PROPERTIES, CLASS, NONE, "setProperties(");
    add(Event.CHANGE_SETTING, CLASS, NONE, "setIn(", "setOut(", "setErr(", "setSecurityManager(");
    in("java/util/Locale");
    add(Event.GET_DEFAULT, CLASS, NONE, "getDefault(");
    add(Event.CHANGE_SETTING, CLASS, NONE, "setDefault(");
    in("java/util/TimeZone");
    add(Event.GET_DEFAULT, CLASS, NONE, "getDefaultRef(");
    add(Event.CHANGE_SETTING, CLASS, NONE, "setDefault(");
    in("java/lang/Thread", "sun/security/jca/Providers");
    add(
        Event.CHANGE_SETTING,
        CLASS,
        NONE,
        "setDefaultUncaughtExceptionHandler(",
        "setProviderList(");
    in(
        "java/net/Authenticator",
        "java/net/CookieHandler",
        "java/net/HttpURLConnection",
        "java/net/ProxySelector",
        "java/net/ResponseCache",
        "javax/net/ssl/HttpsURLConnection",
        "javax/net/ssl/SSLContext");
    add(Event.CHANGE_NETWORK_SETTING, CLASS, NONE, "setDefault", "setFollowRedirects(");
    add(Event.GET_NETWORK_SETTING, CLASS, NONE, "getDefault", "getFollowRedirects(");
    add(
        Event.GET_NETWORK_SETTING,
        CLASS,
        NONE,
        "requestPasswordAuthentication(",
        "<init>(Ljava/net/URL;");
    in(
        "java/util/logging/Logger",
        "ch/qos/logback/classic/Logger",
        "org/apache/log4j/Category",
        "org/apache/logging/log4j/core/Logger");
    add(Event.CHANGE_SETTING, 0, NONE, "setLevel(", "setFilter(", "setUseParentHandlers(");
    add(Event.CHANGE_SETTING, 0, NONE, "addHandler(", "removeHandler(", "addAppender(");
  }

  /** The ways to the project's fields that pass no probe. */
  private void fields() {
    in("java/lang/reflect/Field");
    for (String type : "/Boolean/Byte/Char/Short/Int/Long/Float/Double".split("/")) {
      add(Event.GET_FIELD, 0, 1, "get" + type + "(Ljava/lang/Object;");
      add(Event.SET_FIELD, 0, 1, "set" + type + "(Ljava/lang/Object;");
    }
    add(Event.FIELD_VALUE, 0, 2, "set(");
    in("java/lang/reflect/Constructor");
    add(Event.CONSTRUCTED, RESULT, NONE, "newInstance(");
    byClass.get("java/lang/Class").add(new Hook("newInstance(", Event.CONSTRUCTED, RESULT, NONE));
    in("java/io/ObjectOutputStream");
    add(Event.SERIALISE, 1, NONE, "writeObject0(");
  }

  /** The doors to what frameworks keep, since {@code Exemptions} keeps walks out of them. */
  private void frameworks() {
    in("org/springframework/test/context/cache/DefaultCacheAwareContextLoaderDelegate");
    add(Event.SPRING_CONTEXT, 1, NONE, "loadContext(");
    add(Event.SPRING_CONTEXT_FOUND, RESULT, NONE, "loadContext(");
    in("org/springframework/beans/factory/support/AbstractBeanFactory");
    add(Event.SPRING_BEAN, RESULT, NONE, "doGetBean(");
    add(Event.SPRING_BEAN, 2, NONE, "registerDisposableBeanIfNecessary(");
    in("org/springframework/beans/factory/support/DefaultSingletonBeanRegistry");
    add(Event.SPRING_SINGLETON, 1, 2, "addSingleton(");
    in(
        "org/springframework/cache/support/AbstractCacheManager",
        "org/springframework/cache/concurrent/ConcurrentMapCacheManager",
        "org/springframework/cache/caffeine/CaffeineCacheManager");
    add(Event.SPRING_CACHE, RESULT, 1, "getCache(");
    in("org/mockito/internal/creation/bytebuddy/MockMethodInterceptor");
    add(Event.USE_MOCK, 1, NONE, "doIntercept(");
    if (System.getProperty("foretest.listener") != null) {
      in("junit/framework/TestResult", "org/junit/runner/notification/RunNotifier");
      add(Event.ADD_LISTENER, 0, NONE, "addListener(");
    }
    in("com/github/dockerjava/api/model/Bind");
    add(Event.MOUNT, 1, NONE, "<init>(Ljava/lang/String;");
    in("org/mockito/internal/util/MockUtil");
    add(Event.RESET_MOCK, 0, NONE, "resetMock(Ljava/lang/Object;");
  }

  /** The ways to the values in Micrometer's simple registry. */
  private void meters() {
    String meters = "io/micrometer/core/instrument/";
    in(meters + "MeterRegistry");
    add(Event.READ_METER, 0, NONE, "getMeters(", "forEachMeter(");
    for (String kind :
        new String[] {
          "Counter", "DistributionSummary", "FunctionCounter", "FunctionTimer", "Timer"
        }) {
      in(meters + "cumulative/Cumulative" + kind, meters + "step/Step" + kind);
      add(Event.READ_METER, 0, NONE, "count(", "max(", "total");
    }
    in(meters + "internal/DefaultGauge", meters + "internal/DefaultLongTaskTimer");
    add(Event.READ_METER, 0, NONE, "value(", "activeTasks(", "duration(", "max(");
  }

  /** The places that show what Spring takes from the classes and resources that it reads. */
  private void springReads() {
    in("org/springframework/context/annotation/ClassPathScanningCandidateComponentProvider");
    add(Event.SCAN_COMPONENTS, 0, 1, "findCandidateComponents(Ljava/lang/String;)");
    in("org/springframework/orm/jpa/persistenceunit/PersistenceManagedTypesScanner");
    add(Event.SCAN_ENTITIES, 1, NONE, "scanPackage(Ljava/lang/String;");
    in("org/springframework/orm/jpa/persistenceunit/DefaultPersistenceUnitManager");
    add(Event.SCAN_ENTITIES, 2, NONE, "scanPackage(Lorg/springframework/orm/jpa/persistenceunit/");
    in("org/hibernate/boot/archive/scan/spi/AbstractScannerImpl");
    add(Event.SCAN_MAPPINGS, 0, NONE, "scan(");
    // It caches the members, so the JDK would only show who asked first.
    in("org/springframework/util/ReflectionUtils");
    add(
        null,
        0,
        NONE,
        "getDeclaredMethods(Ljava/lang/Class;",
        "getDeclaredFields(Ljava/lang/Class;");
    in("org/springframework/aop/support/AopUtils");
    add(Event.SPRING_POINTCUT, 0, NONE, "canApply(Lorg/springframework/aop/Pointcut;");
    add(Event.SPRING_ADVISORS, RESULT, 1, "findAdvisorsThatCanApply(");
    in("org/springframework/scheduling/config/ScheduledTaskRegistrar");
    add(Event.SCHEDULE, 0, NONE, "scheduleCronTask(", "scheduleFixed", "scheduleTriggerTask(");
    in("org/h2/Driver");
    add(Event.OPEN_DATABASE, 1, NONE, "connect(Ljava/lang/String;");
    in("org/springframework/boot/info/InfoProperties");
    add(Event.BUILD_STAMP, 0, 1, "get(Ljava/lang/String;)");
    add(Event.BUILD_STAMP, 0, NONE, "iterator(", "toPropertySource(");
  }

  private void outside() {
    in("java/lang/ProcessEnvironment");
    add(Event.ENVIRONMENT, 0, NONE, "getenv(Ljava/lang/String;");
    add(Event.ENVIRONMENT, 1, NONE, "get(", "containsKey(");
    add(Event.WHOLE_ENVIRONMENT, 0, NONE, "containsValue(");
    in("java/lang/ProcessEnvironment$StringEnvironment");
    add(Event.ENVIRONMENT, 1, NONE, "get(", "containsKey(");
    add(Event.WHOLE_ENVIRONMENT, 0, NONE, "containsValue(");
    in("java/lang/ProcessEnvironment$StringKeySet", "java/lang/ProcessEnvironment$CheckedKeySet");
    add(Event.ENVIRONMENT, 1, NONE, "contains(");
    add(Event.WHOLE_ENVIRONMENT, 0, NONE, "iterator(");
    in(
        "java/lang/ProcessEnvironment$StringEntrySet",
        "java/lang/ProcessEnvironment$StringValues",
        "java/lang/ProcessEnvironment$CheckedEntrySet",
        "java/lang/ProcessEnvironment$CheckedValues");
    add(Event.WHOLE_ENVIRONMENT, 0, NONE, "iterator(", "contains(");
    // On Windows the variables are a HashMap, which answers these without calling its own methods.
    if (File.separatorChar == '\\') {
      in("java/util/Collections$UnmodifiableMap");
      add(Event.MAP_ENTRY, 0, 1, "getOrDefault(");
      add(Event.WHOLE_MAP, 0, NONE, "forEach(");
    }
    in("java/lang/System");
    add(Event.GET_PROPERTY, 0, NONE, "getProperty(");
    add(Event.GET_PROPERTIES, RESULT, NONE, "getProperties(");
    add(Event.SET_PROPERTY, 0, NONE, "setProperty(", "clearProperty(");
    in("java/lang/ProcessImpl");
    add(Event.START_PROCESS, 0, NONE, "start(");
    in("java/lang/Runtime");
    add(Event.LOAD_NATIVE, 1, NONE, "load0(", "loadLibrary0(");
    in("java/lang/foreign/SymbolLookup");
    add(Event.LOAD_NATIVE, 0, NONE, "libraryLookup(");
    in("com/sun/jna/NativeLibrary");
    add(Event.LOAD_NATIVE, 0, NONE, "getInstance(Ljava/lang/String;Ljava/util/Map;");
    in(
        "java/net/Socket",
        "java/net/ServerSocket",
        "java/net/DatagramSocket",
        "sun/nio/ch/SocketChannelImpl",
        "sun/nio/ch/ServerSocketChannelImpl",
        "sun/nio/ch/DatagramChannelImpl",
        "sun/nio/ch/AsynchronousServerSocketChannelImpl",
        "sun/nio/ch/UnixAsynchronousSocketChannelImpl",
        "sun/nio/ch/WindowsAsynchronousSocketChannelImpl");
    add(Event.BIND, 0, 1, "bind(Ljava/net/SocketAddress;");
    add(
        Event.CONNECT,
        1,
        NONE,
        "connect(Ljava/net/SocketAddress;",
        "implConnect(Ljava/net/SocketAddress;");
    add(Event.CONNECT, 1, NONE, "blockingConnect(", "send(Ljava/net/DatagramPacket;");
    add(Event.CONNECT, 2, NONE, "send(Ljava/nio/ByteBuffer;Ljava/net/SocketAddress;");
    // A connection that is kept alive serves later tests without a new socket.
    in("sun/net/www/protocol/http/HttpURLConnection");
    add(Event.CONNECT, 0, NONE, "plainConnect(");
  }

  /** Names the classes that the next hooks go into. They must have none yet. */
  public void in(String... classes) {
    current = new ArrayList<>();
    for (String name : classes) {
      byClass.put(name, current);
    }
  }

  /** Hooks each method whose name and descriptor start with one of the prefixes. */
  public void add(Event event, int first, int second, String... prefixes) {
    for (String prefix : prefixes) {
      current.add(new Hook(prefix, event, first, second));
    }
  }

  /** One call to add to each method whose name and descriptor start with {@code prefix}. */
  static final class Hook {
    final String prefix;

    /** Null for reflection. */
    final Event event;

    /** The slot of an object. */
    final int first;

    /** The slot of an object or an int. */
    final int second;

    Hook(String prefix, Event event, int first, int second) {
      this.prefix = prefix;
      this.event = event;
      this.first = first;
      this.second = second;
    }
  }
}
