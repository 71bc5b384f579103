package foretest.agent;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The static fields of one library's classes. Code that names the library uses them all. */
public final class LibraryStatics {
  private static final Map<String, LibraryStatics> BY_NAME = new HashMap<>();
  private static final Map<Integer, Integer> ID_OF_PACKAGE = new HashMap<>();
  private static final Map<Integer, LibraryStatics> BY_PACKAGE = new HashMap<>();

  /** By the number of a package that the project names. Null until a class of it is loaded. */
  private static volatile LibraryStatics[] byId = new LibraryStatics[64];

  /** The packages that code has named since the last drain, before a class of theirs was loaded. */
  private static volatile IntSet namedEarly = new IntSet();

  private final StateName name;
  private final List<LoadedClass> classes = new ArrayList<>();
  private SharedObject shared;
  private boolean isNamedByProject;

  private LibraryStatics(String name) {
    this.name = StateName.of(name, "static fields");
  }

  /** The number by which probes name the package of a library's class. */
  public static int idOf(String className) {
    int name = Names.packageOf(className);
    synchronized (Wire.LOCK) {
      Integer id = ID_OF_PACKAGE.get(name);
      if (id == null) {
        id = ID_OF_PACKAGE.size();
        ID_OF_PACKAGE.put(name, id);
        if (id == byId.length) {
          byId = Arrays.copyOf(byId, 2 * id);
        }
        link(name, BY_PACKAGE.get(name));
      }
      return id;
    }
  }

  /** Says whether the project names the library, so that the class's initialiser needs a probe. */
  static boolean loading(String library, ClassLoader loader, String className, boolean hasState) {
    int packageName = Names.packageOf(className);
    synchronized (Wire.LOCK) {
      LibraryStatics statics = BY_NAME.get(library);
      if (statics == null) {
        statics = new LibraryStatics(library);
        BY_NAME.put(library, statics);
      }
      if (BY_PACKAGE.putIfAbsent(packageName, statics) == null) {
        link(packageName, statics);
      }
      if (hasState) {
        statics.classes.add(new LoadedClass(loader, className.replace('/', '.')));
      }
      return hasState && statics.isNamedByProject;
    }
  }

  static void use(int id) {
    LibraryStatics statics = byId[id];
    if (statics != null) {
      if (statics.shared == null && !statics.wasNamedEarly()) {
        statics.takeAsFound();
      }
      ContentsUse.of(statics.shared());
    } else if (!namedEarly.contains(id)) {
      synchronized (Wire.LOCK) {
        namedEarly.add(id);
      }
    }
  }

  /** The probe of a library's first user runs before there is a library to find. */
  static void useThoseNamedEarly() {
    int[] ids;
    synchronized (Wire.LOCK) {
      ids = namedEarly.toArray();
      if (ids.length > 0) {
        namedEarly = new IntSet();
      }
    }
    for (int id : ids) {
      if (byId[id] != null) {
        ContentsUse.of(byId[id].shared());
      }
    }
  }

  /** The name for a library class's static fields, or null. */
  static StateName nameOf(Class<?> type) {
    synchronized (Wire.LOCK) {
      LibraryStatics statics = BY_PACKAGE.get(Names.packageOf(type.getName()));
      return statics == null ? null : statics.name;
    }
  }

  /** A class that is initialised without a probe counts as changed by the next to look at it. */
  void addClassesTo(List<Object> held) {
    for (Class<?> type : loadedClasses()) {
      SharedState.staticsOf(type);
      held.add(type);
    }
  }

  private boolean wasNamedEarly() {
    synchronized (Wire.LOCK) {
      for (int id : namedEarly.toArray()) {
        if (byId[id] == this) {
          return true;
        }
      }
      return false;
    }
  }

  /** The project is about to use the library for the first time, so it has changed nothing yet. */
  private void takeAsFound() {
    ThreadState state = ThreadState.current();
    boolean wasBusy = state.busy;
    state.busy = true;
    try {
      List<Class<?>> types = loadedClasses();
      synchronized (SharedState.LOCK) {
        for (Class<?> type : types) {
          if (shared == null && SharedObjects.find(type) == null) {
            SharedState.initialised(type, null);
          }
        }
        shared();
      }
    } finally {
      state.busy = wasBusy;
    }
  }

  private List<Class<?>> loadedClasses() {
    LoadedClass[] all;
    synchronized (Wire.LOCK) {
      all = classes.toArray(new LoadedClass[0]);
    }
    List<Class<?>> types = new ArrayList<>();
    for (LoadedClass loaded : all) {
      Class<?> type = loaded.find();
      if (type != null) {
        types.add(type);
      }
    }
    return types;
  }

  private SharedObject shared() {
    if (shared == null) {
      synchronized (SharedState.LOCK) {
        if (shared == null) {
          SharedObject made = SharedObjects.add(this, Layout.LIBRARY);
          made.name = name;
          shared = made;
        }
      }
    }
    return shared;
  }

  private static void link(int packageName, LibraryStatics statics) {
    Integer id = ID_OF_PACKAGE.get(packageName);
    if (id != null && statics != null) {
      byId[id] = statics;
      statics.isNamedByProject = true;
    }
  }

  private static final class LoadedClass {
    private final WeakReference<ClassLoader> loader;
    private final String name;
    private WeakReference<Class<?>> type;

    LoadedClass(ClassLoader loader, String name) {
      this.loader = new WeakReference<>(loader);
      this.name = name;
    }

    /** Null if the JVM refused the class, or has unloaded it. */
    Class<?> find() {
      if (type == null) {
        Class<?> found;
        try {
          found = Class.forName(name, false, loader.get());
        } catch (ClassNotFoundException | LinkageError refused) {
          found = null;
        }
        type = new WeakReference<Class<?>>(found);
      }
      return type.get();
    }
  }
}
