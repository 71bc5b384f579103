package foretest.relocator;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;

/**
 * Moves ASM to a package of the agent's, so that a project still gets the copy that it brings. It
 * also renames {@code SlowPath} to an annotation of the JDK's, which no source may name.
 */
public final class Relocator extends Remapper {
  private static final String ASM = "org/objectweb/asm/";
  private static final String MOVED = "foretest/agent/asm/";
  private static final String SLOW_PATH = "foretest/agent/SlowPath";

  private Relocator() {
    super(Opcodes.ASM9);
  }

  /** Takes a folder, and the jars whose classes to write there. */
  public static void main(String[] arguments) throws IOException {
    Path folder = Paths.get(arguments[0]);
    for (int i = 1; i < arguments.length; i++) {
      try (ZipFile jar = new ZipFile(arguments[i])) {
        for (ZipEntry entry : Collections.list(jar.entries())) {
          if (isNeeded(entry.getName())) {
            try (InputStream bytes = jar.getInputStream(entry)) {
              new Relocator().write(new ClassReader(bytes), folder);
            }
          }
        }
      }
    }
  }

  @Override
  public String map(String name) {
    if (name.equals(SLOW_PATH)) {
      return "jdk/internal/vm/annotation/DontInline";
    }
    return name.startsWith(ASM) ? MOVED + name.substring(ASM.length()) : name;
  }

  private static boolean isNeeded(String entry) {
    boolean isOnlyUsedHere = entry.startsWith(ASM + "commons/") || entry.startsWith(SLOW_PATH);
    return entry.endsWith(".class")
        && !isOnlyUsedHere
        && (entry.startsWith(ASM) || entry.startsWith("foretest/"));
  }

  private void write(ClassReader reader, Path folder) throws IOException {
    ClassWriter writer = new ClassWriter(0);
    reader.accept(new ClassRemapper(writer, this), 0);
    Path file = folder.resolve(map(reader.getClassName()) + ".class");
    Files.createDirectories(file.getParent());
    Files.write(file, writer.toByteArray());
  }
}
