package foretest.compiler;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** What processors and plugins have used, as foretest's observer in this JVM saw it. */
final class Observation {
  /** Null if this JVM has no observer, because the build has no processors. */
  private final Class<?> observer = findObserver();

  private static Class<?> findObserver() {
    try {
      return Class.forName("foretest.observer.Observer", true, null);
    } catch (ClassNotFoundException absent) {
      return null;
    }
  }

  /** What was used since the last call, as alternating kinds and values. */
  List<String> drain() throws ReflectiveOperationException {
    List<String> words = new ArrayList<>();
    if (observer == null) {
      return words;
    }
    Map<?, ?> accesses = (Map<?, ?>) observer.getMethod("drain").invoke(null);
    for (Map.Entry<?, ?> kind : accesses.entrySet()) {
      if (kind.getValue() instanceof List) {
        for (Object subject : (List<?>) kind.getValue()) {
          Collections.addAll(words, kind.getKey().toString(), text(subject));
        }
      } else if (Boolean.TRUE.equals(kind.getValue())) {
        Collections.addAll(words, kind.getKey().toString(), "");
      }
    }
    return words;
  }

  private static String text(Object subject) {
    if (!(subject instanceof List)) {
      return subject.toString();
    }
    List<String> words = new ArrayList<>();
    ((List<?>) subject).forEach(word -> words.add(word.toString()));
    return String.join("\0", words);
  }
}
