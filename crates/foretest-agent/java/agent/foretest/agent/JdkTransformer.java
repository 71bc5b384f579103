package foretest.agent;

import foretest.agent.rewrite.Rewriter;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Puts hooks in the JDK's classes, and puts them back when a mocking library redefines one. */
final class JdkTransformer implements ClassFileTransformer {
  private final Rewriter rewriter;
  private final Set<String> hooked;

  private JdkTransformer(Rewriter rewriter) {
    this.rewriter = rewriter;
    this.hooked = rewriter.hookedClasses();
  }

  static void install(Instrumentation instrumentation, Rewriter rewriter) {
    JdkTransformer transformer = new JdkTransformer(rewriter);
    Hooks.prepare();
    instrumentation.addTransformer(transformer, true);
    List<Class<?>> loaded = new ArrayList<>();
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      if (transformer.hooked.contains(type.getName().replace('.', '/'))) {
        loaded.add(type);
      }
    }
    try {
      instrumentation.retransformClasses(loaded.toArray(new Class<?>[0]));
    } catch (UnmodifiableClassException error) {
      throw new IllegalStateException(error);
    }
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    if (name == null || !hooked.contains(name)) {
      return null;
    }
    ThreadState state = ThreadState.current();
    boolean wasBusy = state.busy;
    state.busy = true;
    try {
      return ProjectTransformer.isTooNew(rewriter, name, bytes)
          ? null
          : rewriter.addHooks(name, bytes);
    } catch (RuntimeException | Error error) {
      // The JVM would drop the exception, and the recording would have a gap that nobody knew of.
      Wire.broken(name.replace('/', '.') + " cannot be watched (" + error + ")");
      return null;
    } finally {
      state.busy = wasBusy;
    }
  }
}
