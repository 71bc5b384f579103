package foretest.agent;

import java.io.File;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The jars that classes were loaded from. Their code has no probes, and a class is loaded only
 * once, so a test is taken to use the jars that its code names, and the jars that those name.
 */
final class Libraries {
  private static final Map<String, Jar> BY_NAME = new HashMap<>();
  private static final Map<String, Jar> BY_LOCATION = new HashMap<>();
  private static final Map<Integer, Jar> BY_PACKAGE = new ConcurrentHashMap<>();
  private static final IntSet MENTIONED = new IntSet();

  private Libraries() {}

  /** Null for a location that is none of the launch's jars. */
  static Jar at(URL location) {
    String path = location.getPath();
    synchronized (Wire.LOCK) {
      if (BY_LOCATION.containsKey(path)) {
        return BY_LOCATION.get(path);
      }
    }
    Jar jar = null;
    try {
      if (location.getProtocol().equals("file")) {
        jar = at(new File(location.toURI()).getPath());
      }
    } catch (URISyntaxException | IllegalArgumentException notEscaped) {
      jar = at(new File(path).getPath());
    }
    synchronized (Wire.LOCK) {
      BY_LOCATION.put(path, jar);
    }
    return jar;
  }

  static Jar at(String path) {
    Places.Place place = Places.of(Places.absolute(path));
    if (place == null || place.role != Places.Role.JAR) {
      return null;
    }
    synchronized (Wire.LOCK) {
      Jar jar = BY_NAME.get(place.detail);
      if (jar == null) {
        jar = new Jar(Observations.of(Observation.Kind.JAR, place.detail));
        BY_NAME.put(place.detail, jar);
      }
      return jar;
    }
  }

  static void loaded(Jar jar, String className, int[] mentioned) {
    Recorder.note(jar.observation);
    int own = Names.packageOf(className);
    synchronized (Wire.LOCK) {
      // No code names it, so there is no telling who will use it next.
      if (!jar.hasLoaded && !MENTIONED.contains(own)) {
        Wire.forAllLaterTests(jar.observation);
      }
      jar.hasLoaded = true;
      if (jar.defined.add(own)) {
        BY_PACKAGE.putIfAbsent(own, jar);
        Wire.defines(jar.observation, own);
      }
      for (int other : mentioned) {
        if (other != own && jar.mentioned.add(other)) {
          MENTIONED.add(other);
          Wire.mentions(jar.observation, other);
        }
      }
    }
  }

  static void mentionedByProject(int[] packages) {
    for (int mentioned : packages) {
      MENTIONED.add(mentioned);
    }
  }

  /** A class is looked up by its name, as a driver or a service is. */
  static void lookedUp(String className) {
    int name = Names.packageOf(className);
    Observation observation =
        Observations.of(Observation.Kind.LIBRARY_PACKAGE, Integer.toString(name));
    synchronized (Wire.LOCK) {
      observation.names = new int[] {name};
      MENTIONED.add(name);
    }
    reached(observation);
  }

  /** Whoever found a jar without naming it may keep what it found, for all who use it later. */
  static void reached(Observation observation) {
    Recorder.note(observation);
    if (observation.inspected >= Wire.drains) {
      return;
    }
    observation.inspected = Wire.drains;
    Callers callers = new Callers();
    if (callers.isJdkService()) {
      Wire.forAllLaterTests(observation);
      observation.inspected = Integer.MAX_VALUE;
    } else if (!callers.isTestFramework()) {
      for (int library : callers.libraryPackages()) {
        Wire.implies(BY_PACKAGE.get(library).observation, observation);
      }
    }
  }

  static boolean defines(String className) {
    return BY_PACKAGE.containsKey(Names.packageOf(className));
  }

  static final class Jar {
    final Observation observation;
    private final IntSet defined = new IntSet();
    private final IntSet mentioned = new IntSet();
    private boolean hasLoaded;

    private Jar(Observation observation) {
      this.observation = observation;
    }
  }
}
