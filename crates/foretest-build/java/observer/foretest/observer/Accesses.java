package foretest.observer;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What one step used. {@code accesses.rs} reads its description. */
final class Accesses {
  /** foretest sets it for the build tool, and nothing asks for it by name. */
  private static final String OWN_VARIABLE = "FORETEST_UNREAD";

  /** Stands for every variable. */
  static final String ALL_VARIABLES = "*";

  enum Kind {
    READS,
    PROBES,
    LISTINGS,
    /** Files that were written, moved or deleted. */
    WRITES,
    /** Folders and links that were made. */
    CREATIONS,
    VARIABLES,
    /** Each is a list of words. */
    COMMANDS
  }

  /** How often each subject was used. */
  private final Map<Kind, Map<Object, Integer>> uses = new EnumMap<>(Kind.class);

  Accesses() {
    for (Kind kind : Kind.values()) {
      uses.put(kind, new LinkedHashMap<>());
    }
  }

  synchronized void add(Kind kind, Object subject) {
    Map<Object, Integer> counts = uses.get(kind);
    counts.put(subject, counts.getOrDefault(subject, 0) + 1);
  }

  synchronized Map<String, Object> describe(boolean isIncomplete) {
    Map<String, Object> description = new LinkedHashMap<>();
    for (Kind kind : Kind.values()) {
      description.put(
          kind.name().toLowerCase(Locale.ROOT), new ArrayList<>(uses.get(kind).keySet()));
    }
    description.put("variables", variablesAskedByName());
    description.put("is_incomplete", isIncomplete);
    return description;
  }

  /** Copying the whole table asks once for each variable that is set, foretest's own among them. */
  private List<Object> variablesAskedByName() {
    Map<Object, Integer> counts = new LinkedHashMap<>(uses.get(Kind.VARIABLES));
    int copies = counts.getOrDefault(OWN_VARIABLE, 0);
    List<Object> names = new ArrayList<>();
    for (Map.Entry<Object, Integer> variable : counts.entrySet()) {
      if (variable.getValue() > copies || !Listener.isSet((String) variable.getKey())) {
        names.add(variable.getKey());
      }
    }
    return names;
  }
}
