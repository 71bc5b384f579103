package foretest.agent;

import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;

/**
 * The resources in which a build leaves its time and its commit. Spring Boot reads them for every
 * context, but a value matters only to code that asks for it.
 */
final class BuildStamps {
  private static final String[] READERS = {
    "org.springframework.boot.autoconfigure.info.ProjectInfoAutoConfiguration"
  };

  private static final String[] CONDITIONS = {
    "org.springframework.boot.autoconfigure.condition.OnResourceCondition"
  };

  private static final Set<String> RESOURCES = new CopyOnWriteArraySet<>();

  private BuildStamps() {}

  /** Notes the use of a resource and returns true, if it is by code that asks for no value yet. */
  static boolean covers(String name, FileAccess.Use use) {
    if (!name.endsWith(".properties")
        || !ThreadState.current().context.isInside(Observation.Kind.SPRING_CONTEXT)) {
      return false;
    }
    Callers callers = new Callers();
    if (callers.isBeneath(READERS)) {
      RESOURCES.add(name);
    } else if (use != FileAccess.Use.PROBE || !callers.isBeneath(CONDITIONS)) {
      return false;
    }
    Recorder.note(Observations.of(Observation.Kind.PROPERTIES, name, ""));
    return true;
  }

  /** With no key, all values are used. */
  static void using(String key) {
    for (String resource : RESOURCES) {
      if (key == null || key.isEmpty()) {
        Recorder.note(Observations.of(Observation.Kind.RESOURCE, resource));
      } else {
        // Spring Boot works each form of the commit id out from the others.
        String family = key.startsWith("commit.id") ? "commit.id" : key;
        Recorder.note(Observations.of(Observation.Kind.PROPERTIES, resource, family));
      }
    }
  }
}
