package foretest.agent;

import foretest.agent.rewrite.Rewriter;
import java.lang.instrument.ClassFileTransformer;
import java.net.URL;
import java.security.AccessController;
import java.security.CodeSource;
import java.security.PrivilegedAction;
import java.security.ProtectionDomain;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Sees every class being defined. The project's get probes, and a library's at most a few hooks.
 */
@SuppressWarnings("removal") // Projects may still have a security manager.
final class ProjectTransformer implements ClassFileTransformer {
  private static final int JAVA_0 = 44;
  private static final int JDBC = Names.packageOf("java/sql/Statement");
  private static final String MOCK = "org/mockito/internal/creation/bytebuddy/MockAccess";

  private final Rewriter rewriter;
  private final Map<ClassLoader, Boolean> seesAgent =
      Collections.synchronizedMap(new WeakHashMap<ClassLoader, Boolean>());

  ProjectTransformer(Rewriter rewriter) {
    this.rewriter = rewriter;
    seesAgent.put(ClassLoader.getSystemClassLoader(), true);
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    if (loader == null || isOwn(loader.getClass().getName())) {
      return null;
    }
    ThreadState state = ThreadState.current();
    boolean wasBusy = state.busy;
    state.busy = true;
    try {
      return AccessController.doPrivileged(
          new PrivilegedAction<byte[]>() {
            @Override
            public byte[] run() {
              ConstantPool pool = ConstantPool.of(bytes);
              return pool == null ? null : define(loader, pool, domain, bytes, redefined == null);
            }
          });
    } catch (RuntimeException | Error error) {
      Wire.broken("the recording agent failed while " + name + " was loaded (" + error + ")");
      return null;
    } finally {
      state.busy = wasBusy;
    }
  }

  private static boolean isOwn(String loaderClass) {
    return loaderClass.startsWith("foretest.agent.")
        || loaderClass.equals("foretest.runner.ScratchLoader");
  }

  private byte[] define(
      ClassLoader loader, ConstantPool pool, ProtectionDomain domain, byte[] bytes, boolean isNew) {
    String name = pool.name();
    ClassLookups.found(name);
    CodeSource source = domain == null ? null : domain.getCodeSource();
    URL location = source == null ? null : source.getLocation();
    Libraries.Jar jar = location == null ? null : Libraries.at(location);
    if (jar != null) {
      int[] mentioned = pool.packages();
      Libraries.loaded(jar, name, mentioned);
      return defineOfLibrary(loader, jar.observation.name, pool, mentioned, bytes);
    }
    Places.Place output = Places.outputOf(name);
    if (output == null) {
      // A library may also be a folder of classes. Generated classes have no file there.
      boolean isInFolder =
          location != null
              && location.getProtocol().equals("file")
              && location.getPath().endsWith("/")
              && !name.contains("$$")
              && !name.contains("$Mock");
      return isInFolder
          ? defineOfLibrary(loader, "other classes", pool, pool.packages(), bytes)
          : null;
    }
    if (isTooNew(rewriter, name, bytes)) {
      return null;
    }
    Agent.awaitsTests = false;
    String problem = "its class loader cannot see the agent";
    try {
      ProjectClass project = ProjectClass.define(name, output.holdsTests(), bytes);
      if (isNew) {
        Recorder.note(project.loaded);
      }
      if (seesAgent(loader)) {
        byte[] probed = rewriter.addProbes(project, bytes);
        project.hasProbes = true;
        return probed;
      }
    } catch (RuntimeException error) {
      problem = error.getMessage() != null ? error.getMessage() : error.toString();
    }
    Observation whole = Observations.of(Observation.Kind.UNINSTRUMENTED, name, problem);
    Wire.forAllLaterTests(whole);
    return null;
  }

  private byte[] defineOfLibrary(
      ClassLoader loader, String library, ConstantPool pool, int[] mentioned, byte[] bytes) {
    String name = pool.name();
    boolean hasState =
        !Exemptions.coversStatics(name)
            && LibraryStatics.loading(library, loader, name, pool.hasStaticState());
    boolean runsSql = false;
    for (int other : mentioned) {
      runsSql |=
          other == JDBC && (pool.hasText("executeQuery") || pool.hasText("prepareStatement"));
    }
    // A mock holds no data. One that passes a call on reaches a class that has the hooks.
    runsSql = runsSql && !pool.hasText(MOCK) && !Databases.isWrapper(name);
    if (!hasState && !runsSql || !seesAgent(loader) || isTooNew(rewriter, name, bytes)) {
      return null;
    }
    return rewriter.addToLibrary(bytes, hasState, runsSql);
  }

  private boolean seesAgent(ClassLoader loader) {
    Boolean sees = seesAgent.get(loader);
    if (sees == null) {
      try {
        sees = Class.forName(Recorder.class.getName(), false, loader) == Recorder.class;
      } catch (ClassNotFoundException | RuntimeException | LinkageError refused) {
        sees = false;
      }
      seesAgent.put(loader, sees);
    }
    return sees;
  }

  /** If the class file is too new to be rewritten, says so, which ends the recording. */
  static boolean isTooNew(Rewriter rewriter, String name, byte[] bytes) {
    int version = (bytes[6] & 0xff) << 8 | bytes[7] & 0xff;
    if (version <= rewriter.newestVersion()) {
      return false;
    }
    Wire.broken(
        name.replace('/', '.')
            + " is compiled for Java "
            + (version - JAVA_0)
            + ", and this version of foretest can record up to Java "
            + (rewriter.newestVersion() - JAVA_0));
    return true;
  }
}
