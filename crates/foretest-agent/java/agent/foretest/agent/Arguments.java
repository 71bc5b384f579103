package foretest.agent;

import java.io.File;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Reads what hooks are given. It may be a subclass, a spy or a mock, so it is never called. */
final class Arguments {
  private static final long FILE_PATH = Memory.offsetOf(File.class, "path");
  private static final long ENTRY_NAME = Memory.offsetOf(ZipEntry.class, "name");
  private static final long ARCHIVE_NAME = archiveName();

  private Arguments() {}

  /** Null for a mock, and for a path of another file system, such as one inside a zip file. */
  static String path(Object file) {
    if (file instanceof Path) {
      return file.getClass().getName().startsWith("sun.nio.fs.") ? file.toString() : null;
    }
    return (String) (file instanceof File ? Memory.raw.getReference(file, FILE_PATH) : file);
  }

  static String nameOf(ZipFile archive) {
    return (String) Memory.raw.getReference(archive, ARCHIVE_NAME);
  }

  static String nameOf(ZipEntry entry) {
    return entry == null ? null : (String) Memory.raw.getReference(entry, ENTRY_NAME);
  }

  private static long archiveName() {
    try {
      return Memory.offsetOf(ZipFile.class, "name");
    } catch (IllegalStateException renamedInJava22) {
      return Memory.offsetOf(ZipFile.class, "filePath");
    }
  }
}
