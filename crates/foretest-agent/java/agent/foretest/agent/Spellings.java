package foretest.agent;

import java.io.File;
import java.text.Normalizer;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Gives each path one spelling, where the disk takes {@code Data.json} for {@code data.json}. */
final class Spellings {
  private static final Map<String, String> FIRST_SEEN = new ConcurrentHashMap<>();

  private static boolean diskIgnoresCase;

  private Spellings() {}

  /** Tries the disk with the innermost name of this folder that has letters. */
  static void learnFrom(File folder) {
    for (File at = folder; at != null; at = at.getParentFile()) {
      String upper = at.getName().toUpperCase(Locale.ROOT);
      String lower = at.getName().toLowerCase(Locale.ROOT);
      if (!upper.equals(lower)) {
        File parent = at.getParentFile();
        diskIgnoresCase = new File(parent, upper).exists() && new File(parent, lower).exists();
        return;
      }
    }
  }

  /** An absolute path, with each of its names as this JVM first saw it. */
  static String usual(String path) {
    if (!diskIgnoresCase) {
      return path;
    }
    String folded = composed(path).toLowerCase(Locale.ROOT);
    String known = FIRST_SEEN.get(folded);
    if (known != null) {
      return known;
    }
    int end = path.lastIndexOf(File.separatorChar);
    FIRST_SEEN.putIfAbsent(
        folded, end > 0 ? usual(path.substring(0, end)).concat(path.substring(end)) : path);
    return FIRST_SEEN.get(folded);
  }

  /** The normaliser loads its tables first, which most paths have no need of. */
  private static String composed(String path) {
    for (int at = 0; at < path.length(); at++) {
      if (Character.getType(path.charAt(at)) == Character.NON_SPACING_MARK) {
        return Normalizer.normalize(path, Normalizer.Form.NFC);
      }
    }
    return path;
  }
}
