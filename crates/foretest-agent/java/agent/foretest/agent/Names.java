package foretest.agent;

import java.nio.charset.StandardCharsets;

/** Hashes the names of packages and files, by which code says what it may use. */
public final class Names {
  private Names() {}

  /** The hash of a class's package. Dots and slashes are alike. */
  public static int packageOf(String className) {
    byte[] bytes = className.getBytes(StandardCharsets.UTF_8);
    return packageOf(bytes, 0, bytes.length);
  }

  /** The same for encoded text, which may also be the descriptor of an array. */
  static int packageOf(byte[] bytes, int start, int end) {
    int from = start;
    while (from < end && bytes[from] == '[') {
      from++;
    }
    int hash = 0;
    int result = 0;
    for (int i = from > start ? from + 1 : start; i < end; i++) {
      boolean isSeparator = bytes[i] == '/' || bytes[i] == '.';
      if (isSeparator) {
        result = hash;
      }
      hash = 31 * hash + (isSeparator ? '/' : bytes[i]);
    }
    return result >>> 1;
  }

  /** Whether the text ends as the name of a file with an extension does. */
  public static boolean looksLikeFile(String text) {
    int dot = text.lastIndexOf('.');
    return dot > 0 && dot < text.length() - 1 && text.length() - dot <= 12 && !text.endsWith(";");
  }

  /** The hash of a path as code spells it, less any prefix such as {@code classpath:/}. */
  public static int file(String path) {
    int start = path.indexOf(':') + 1;
    while (path.startsWith("/", start) || path.startsWith("./", start)) {
      start++;
    }
    return ~path.substring(start).hashCode() >>> 1;
  }
}
