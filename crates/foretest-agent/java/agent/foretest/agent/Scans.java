package foretest.agent;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The class-path scanners whose filters are known. Such a scan depends on the classes that it may
 * pick. Any other depends on each folder that it lists, and on each class file that it reads.
 */
final class Scans {
  private static final String SPRING = "org.springframework.";
  private static final String FILTERS = SPRING + "core.type.filter.";
  private static final String REPOSITORIES =
      SPRING + "data.repository.config.RepositoryComponentProvider";

  private static final String PROVIDER =
      SPRING + "context.annotation.ClassPathScanningCandidateComponentProvider";

  private static final String[] COMPONENT_SCAN = {
    SPRING + "context.annotation.ComponentScanAnnotationParser.parse"
  };

  private static final List<String> ENTITIES =
      Arrays.asList("@jakarta/persistence/", "@javax/persistence/", "*package-info.class");

  /** The hooked methods that do the scanning. */
  private static final String[] SCANNERS = {
    PROVIDER + ".findCandidateComponents",
    SPRING + "orm.jpa.persistenceunit.PersistenceManagedTypesScanner.scanPackage",
    SPRING + "orm.jpa.persistenceunit.DefaultPersistenceUnitManager.scanPackage",
    "org.hibernate.boot.archive.scan.spi.AbstractScannerImpl.scan"
  };

  /** What walks the folders for them. A condition that looks for a resource uses none of these. */
  private static final String[] WALKERS = {
    SPRING + "core.io.support.PathMatchingResourcePatternResolver.findPathMatchingResources",
    "org.hibernate.boot.archive.internal.ExplodedArchiveDescriptor."
  };

  private Scans() {}

  static void findingComponents(Object provider, String basePackage) {
    note(basePackage, filtersOf(provider));
  }

  static void findingEntities(String basePackage) {
    note(basePackage, ENTITIES);
  }

  /** Hibernate also looks for mappings in XML, and for its own annotations. */
  static void findingMappings() {
    List<String> filters = new ArrayList<>(ENTITIES);
    filters.add("@org/hibernate/annotations/");
    filters.add("*.xml");
    note("", filters);
  }

  /** Whether the scan that was noted last on this thread accounts for this use of a path. */
  static boolean covers(String name, FileAccess.Use use) {
    ThreadState state = ThreadState.current();
    String folder = state.scannedFolder;
    boolean isClass = name.endsWith(".class");
    if (folder == null || use == FileAccess.Use.READ && !isClass) {
      return false;
    }
    Callers callers = new Callers();
    if (!callers.isBeneath(SCANNERS)) {
      state.scannedFolder = callers.hasFrame(SCANNERS) ? folder : null;
      return false;
    }
    return isClass
        ? callers.readsOnlyMetadata()
        : name.startsWith(folder) && callers.isBeneath(WALKERS);
  }

  /** With no filters, the scanner is not a known one. */
  private static void note(String basePackage, List<String> filters) {
    String folder = filters == null ? null : folderOf(basePackage);
    ThreadState.current().scannedFolder = folder;
    if (folder != null) {
      for (String filter : filters) {
        Reads.note(Observations.of(Observation.Kind.SCAN, folder, filter), null);
      }
    }
  }

  /** The part before any wildcard or placeholder. */
  private static String folderOf(String basePackage) {
    int end = 0;
    for (int at = 0; at < basePackage.length(); at++) {
      char letter = basePackage.charAt(at);
      if (letter == '.') {
        end = at;
      } else if (letter == '$' || !Character.isJavaIdentifierPart(letter)) {
        return basePackage.substring(0, end).replace('.', '/');
      }
    }
    return basePackage.replace('.', '/');
  }

  /** The filters that exclude can be left aside, since they only take away from these. */
  private static List<String> filtersOf(Object provider) {
    Object pattern = LibraryFields.get(provider, "resourcePattern");
    Object includes = LibraryFields.get(provider, "includeFilters");
    if (picksWithoutFilters(provider.getClass())
        || !(pattern instanceof String && ((String) pattern).endsWith(".class"))
        || !(includes instanceof List)) {
      return null;
    }
    List<String> filters = new ArrayList<>();
    boolean findsBeans = new Callers().isBeneath(COMPONENT_SCAN);
    for (Object include : (List<?>) includes) {
      filters.add(spelling(include, findsBeans));
    }
    if (!filters.contains(null)) {
      return filters;
    }
    // Spring Data takes whatever is named like a repository's implementation.
    String suffix = ((String) pattern).substring(((String) pattern).lastIndexOf('*') + 1);
    boolean isName = !suffix.equals(".class") && suffix.indexOf('?') < 0 && suffix.indexOf('{') < 0;
    return isName ? Arrays.asList("*" + suffix) : null;
  }

  /** Whether a subclass gets to see the classes before its filters have passed them. */
  private static boolean picksWithoutFilters(Class<?> provider) {
    for (Class<?> type = provider; !type.getName().equals(PROVIDER); type = type.getSuperclass()) {
      for (Method method : type.getDeclaredMethods()) {
        for (Class<?> parameter : method.getParameterTypes()) {
          if (parameter.getName().endsWith(".MetadataReader")) {
            return true;
          }
        }
      }
    }
    return false;
  }

  /** {@code ScanFilter} in {@code narrowed.rs} reads this. Null for a filter that is not known. */
  private static String spelling(Object filter, boolean findsBeans) {
    String kind = LibraryFields.classOf(filter);
    if (kind.equals(FILTERS + "AnnotationTypeFilter")) {
      return spelling(findsBeans ? "#" : "@", LibraryFields.get(filter, "annotationType"));
    }
    boolean isByType =
        kind.equals(FILTERS + "AssignableTypeFilter")
            || kind.equals(REPOSITORIES + "$InterfaceTypeFilter");
    return isByType ? spelling("<", LibraryFields.get(filter, "targetType")) : null;
  }

  private static String spelling(String mark, Object type) {
    return type instanceof Class ? mark + ((Class<?>) type).getName().replace('.', '/') : null;
  }
}
