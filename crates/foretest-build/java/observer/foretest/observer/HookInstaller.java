package foretest.observer;

import foretest.agent.Hooks.Event;
import foretest.agent.rewrite.HookTable;
import foretest.agent.rewrite.Rewriter;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;

/** Puts the recording agent's hooks for files and variables into the JDK, and a few into Gradle. */
final class HookInstaller implements ClassFileTransformer {
  /** The place of the low byte of a class file's major version. */
  private static final int VERSION = 7;

  private final Rewriter rewriter = new Rewriter(hooks());
  private volatile boolean hasFailed;
  private volatile boolean hasSeenGitLibrary;

  private static HookTable hooks() {
    HookTable table = HookTable.ofOutsideAccess();
    table.in("java/util/Properties");
    table.add(Event.GET_PROPERTY, 1, HookTable.NONE, "getProperty(", "get(", "containsKey(");
    table.in(
        "org/gradle/internal/classpath/AccessTrackingEnvMap",
        "org/gradle/internal/configuration/inputs/AccessTrackingEnvMap");
    table.add(Event.ENVIRONMENT, 1, HookTable.NONE, "get(", "getOrDefault(", "containsKey(");
    table.add(Event.WHOLE_ENVIRONMENT, 0, HookTable.NONE, "entrySet(", "keySet(", "forEach(");
    table.in("org/gradle/api/internal/provider/sources/EnvironmentVariablesPrefixedByValueSource");
    table.add(Event.WHOLE_ENVIRONMENT, 0, HookTable.NONE, "itemsToFilter(");
    return table;
  }

  void install(Instrumentation instrumentation) {
    instrumentation.addTransformer(this, true);
    List<Class<?>> loaded = new ArrayList<>();
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      if (rewriter.hookedClasses().contains(type.getName().replace('.', '/'))) {
        loaded.add(type);
      }
    }
    try {
      instrumentation.retransformClasses(loaded.toArray(new Class<?>[0]));
    } catch (UnmodifiableClassException | RuntimeException | LinkageError error) {
      hasFailed = true;
    }
  }

  boolean hasFailed() {
    return hasFailed;
  }

  boolean hasSeenGitLibrary() {
    return hasSeenGitLibrary;
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    if (name == null) {
      return null;
    }
    if (name.contains("/jgit/")) {
      hasSeenGitLibrary = true;
    }
    try {
      return rewriter.hookedClasses().contains(name) ? withHooks(name, bytes) : null;
    } catch (RuntimeException | LinkageError error) {
      hasFailed = true;
      return null;
    }
  }

  /** ASM refuses a JDK that is newer than itself, although adding a call needs nothing new. */
  private byte[] withHooks(String name, byte[] bytes) {
    byte[] older = bytes.clone();
    older[VERSION] = (byte) Math.min(bytes[VERSION], rewriter.newestVersion());
    byte[] hooked = rewriter.addHooks(name, older);
    hooked[VERSION] = bytes[VERSION];
    return hooked;
  }
}
