package foretest.agent;

import foretest.agent.rewrite.Rewriter;
import java.lang.instrument.ClassFileTransformer;
import java.net.URL;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;

/** Sees every class being defined. The project's get probes, and a library's are only noted. */
final class ProjectTransformer implements ClassFileTransformer {
  private static final int JAVA_0 = 44;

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
    if (loader == null) {
      return null;
    }
    ThreadState state = ThreadState.current();
    boolean wasBusy = state.busy;
    state.busy = true;
    try {
      return define(loader, name != null ? name : new ConstantPool(bytes).name(), domain, bytes);
    } catch (RuntimeException notAClassFile) {
      // The JVM is about to refuse these bytes itself.
      return null;
    } catch (Error error) {
      Wire.broken("the recording agent failed while " + name + " was loaded (" + error + ")");
      return null;
    } finally {
      state.busy = wasBusy;
    }
  }

  private byte[] define(ClassLoader loader, String name, ProtectionDomain domain, byte[] bytes) {
    ClassLookups.found(name);
    CodeSource source = domain == null ? null : domain.getCodeSource();
    URL location = source == null ? null : source.getLocation();
    Libraries.Jar jar = location == null ? null : Libraries.at(location);
    if (jar != null) {
      Libraries.loaded(jar, name, bytes);
      return null;
    }
    Places.Place output = Places.outputOf(name);
    if (output == null || isTooNew(rewriter, name, bytes)) {
      return null;
    }
    String problem = "its class loader cannot see the agent";
    try {
      ProjectClass project = ProjectClass.define(name, output.holdsTests(), bytes);
      Recorder.note(project.loaded);
      if (seesAgent(loader)) {
        return rewriter.addProbes(project, bytes);
      }
    } catch (RuntimeException error) {
      problem = error.getMessage() != null ? error.getMessage() : error.toString();
    }
    Observation whole = Observations.of(Observation.Kind.UNINSTRUMENTED, name, problem);
    Wire.forAllLaterTests(whole);
    return null;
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
