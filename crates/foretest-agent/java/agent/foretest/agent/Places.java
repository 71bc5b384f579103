package foretest.agent;

import java.io.DataInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.InvalidPathException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Says what a path is part of: the project, its outputs, a jar, or something of no interest. */
final class Places {
  enum Role {
    ROOT,
    OUTPUT,
    /** The build tool's own copy of an output, which tests sometimes name. */
    MIRROR,
    BUILD,
    TEMPORARY,
    JAR,
    PRIVATE
  }

  private static final String[] MIRRORS = {
    "classes",
    "test-classes",
    "classes/java/main",
    "classes/java/test",
    "classes/kotlin/main",
    "classes/kotlin/test",
    "resources/main",
    "resources/test"
  };

  private static final Map<String, Place> BY_PATH = new HashMap<>();
  private static final List<Place> OUTPUTS = new ArrayList<>();

  private static String root;

  private Places() {}

  /** Reads triples of role, path and detail, which zero bytes keep apart. */
  static void load(String settings) throws IOException {
    byte[] bytes = new byte[(int) new File(settings).length()];
    try (DataInputStream in = new DataInputStream(new FileInputStream(settings))) {
      in.readFully(bytes);
    }
    Spellings.learnFrom(new File("").getAbsoluteFile());
    add(Role.TEMPORARY, System.getProperty("java.io.tmpdir"), "");
    add(Role.PRIVATE, System.getProperty("java.home"), "");
    // Surefire starts a JVM from a jar in the build folder, which only names the class path.
    String classPath = System.getProperty("java.class.path");
    if (new File(classPath).getName().startsWith("surefirebooter")) {
      add(Role.PRIVATE, classPath, "");
    }
    String[] words = new String(bytes, StandardCharsets.UTF_8).split("\0", -1);
    for (int i = 0; i + 2 < words.length; i += 3) {
      String path = words[i + 1];
      switch (words[i]) {
        case "root":
          root = add(Role.ROOT, path, "").path;
          break;
        case "output":
          OUTPUTS.add(add(Role.OUTPUT, path, words[i + 2]));
          break;
        case "build":
          add(Role.BUILD, path, "");
          for (String mirror : MIRRORS) {
            Place place = new Place(Role.MIRROR, new File(path, mirror).getPath(), "");
            BY_PATH.putIfAbsent(place.path, place);
          }
          break;
        case "mirror":
          add(Role.MIRROR, path, "");
          break;
        case "jar":
          add(Role.JAR, path, words[i + 2]);
          break;
        default:
          add(Role.PRIVATE, path, "");
      }
    }
  }

  /** The innermost place that holds an absolute path, or null. */
  static Place of(String path) {
    for (int end = path.length(); end > 0; end = path.lastIndexOf(File.separatorChar, end - 1)) {
      Place place = BY_PATH.get(path.substring(0, end));
      if (place != null) {
        return place;
      }
    }
    return null;
  }

  static boolean mentionsProject(String text) {
    return root != null && text.contains(root);
  }

  static boolean isPackedOutput(String archive) {
    Place place = BY_PATH.get(absolute(archive));
    return place != null && place.role == Role.MIRROR;
  }

  /** The first output that has this class, or null. */
  static Place outputOf(String className) {
    if (!className.startsWith("java/")) {
      for (Place output : OUTPUTS) {
        if (new File(output.path, className + ".class").isFile()) {
          return output;
        }
      }
    }
    return null;
  }

  static String absolute(String path) {
    File file = new File(path).getAbsoluteFile();
    try {
      boolean hasDots = file.getPath().contains(File.separator + ".");
      return Spellings.usual(hasDots ? file.toPath().normalize().toString() : file.getPath());
    } catch (InvalidPathException impossible) {
      // No such file can exist, which the JDK is about to tell its caller.
      return file.getPath();
    }
  }

  /** Class loaders resolve symbolic links and most other code does not, so both forms count. */
  private static Place add(Role role, String path, String detail) throws IOException {
    String canonical = Spellings.usual(new File(path).getCanonicalPath());
    BY_PATH.put(canonical, new Place(role, canonical, detail));
    Place place = new Place(role, absolute(path), detail);
    BY_PATH.put(place.path, place);
    return place;
  }

  static final class Place {
    final Role role;
    final String path;
    final String detail;

    private Place(Role role, String path, String detail) {
      this.role = role;
      this.path = path;
      this.detail = detail;
    }

    boolean holdsTests() {
      return detail.equals("test");
    }

    /** The rest of a path inside this place, with slashes. */
    String nameOf(String inside) {
      int start = Math.min(inside.length(), path.length() + 1);
      return inside.substring(start).replace(File.separatorChar, '/');
    }
  }
}
