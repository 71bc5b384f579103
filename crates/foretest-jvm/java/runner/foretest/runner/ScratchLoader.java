package foretest.runner;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;

/**
 * Shows what the build's agents make of a class file. JaCoCo adds members to a class when it is
 * loaded, but leaves a redefinition alone, which the JVM then refuses for lacking them.
 */
final class ScratchLoader extends ClassLoader implements ClassFileTransformer {
  private byte[] transformed;

  private ScratchLoader(ClassLoader parent) {
    super(parent);
  }

  /** The bytes that the JVM would get, if it were loading this class for the first time. */
  static byte[] asIfLoaded(Instrumentation instrumentation, Class<?> loaded, byte[] bytes) {
    ScratchLoader loader = new ScratchLoader(loaded.getClassLoader());
    loader.transformed = bytes;
    instrumentation.addTransformer(loader);
    try {
      loader.defineClass(loaded.getName(), bytes, 0, bytes.length, loaded.getProtectionDomain());
    } catch (LinkageError unlinkable) {
      // Such as a superclass that only its own package may see. The agents have run by then.
    } finally {
      instrumentation.removeTransformer(loader);
    }
    return loader.transformed;
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    if (loader == this) {
      transformed = bytes.clone();
    }
    return null;
  }
}
