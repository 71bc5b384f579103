package foretest.maven;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.model.Dependency;
import org.apache.maven.project.MavenProject;

/** Notes one execution of Surefire or Failsafe, and keeps it from running. */
final class Suites {
  private static final String PLATFORM = "org.junit.platform:junit-platform-";
  private static final String JUPITER = "org.junit.jupiter:junit-jupiter-";
  private static final String VINTAGE = "org.junit.vintage:junit-vintage-engine";
  private static final String TESTNG_ENGINE = "org.junit.support:testng-engine";
  private static final String TESTNG_ENGINE_VERSION = "1.0.6";
  private static final String JUPITER_FOR_JAVA_8 = "5.10.2";

  private final Channel channel;
  private final Components components;
  private final MojoExecutionEvent event;
  private final Object mojo;

  /** The test class path's jars, by group, artifact and classifier. */
  private final Map<String, Map<String, Object>> jars = new LinkedHashMap<>();

  Suites(Channel channel, Components components, MojoExecutionEvent event) {
    this.channel = channel;
    this.components = components;
    this.event = event;
    this.mojo = event.getMojo();
  }

  void capture() throws Exception {
    MavenProject project = event.getProject();
    Map<String, Object> parameters = Mojos.parameters(event);
    if (!Reflect.set(mojo, "skip", true)) {
      throw new IllegalStateException("this version of Surefire cannot be told to skip its tests");
    }
    parameters.computeIfPresent("argLine", (name, line) -> withLateProperties("" + line, project));
    for (Artifact jar : project.getArtifacts()) {
      if (jar.getArtifactHandler().isAddedToClasspath() && jar.getFile() != null) {
        String classifier = jar.hasClassifier() ? jar.getClassifier() : "";
        add(
            jar.getGroupId(),
            jar.getArtifactId(),
            classifier,
            jar.getBaseVersion(),
            jar.getScope(),
            jar.getFile());
      }
    }
    List<String> pluginJars = new ArrayList<>();
    for (Dependency jar : event.getExecution().getPlugin().getDependencies()) {
      pluginJars.add(jar.getGroupId() + ":" + jar.getArtifactId() + ":" + jar.getVersion());
    }
    boolean platform = addPlatform(pluginJars);
    channel.send(
        "suite",
        "dir",
        project.getBasedir(),
        "execution",
        Role.suiteName(event.getExecution()),
        "version",
        event.getExecution().getVersion(),
        "parameters",
        parameters,
        "configured",
        Mojos.configured(event),
        "user_properties",
        event.getSession().getUserProperties(),
        "jars",
        jars.values(),
        "plugin_jars",
        pluginJars,
        "platform",
        platform,
        "toolchain_java",
        components.toolchainJava(event.getSession(), Reflect.field(mojo, "jdkToolchain")),
        "module_path",
        modulePath(parameters),
        "assertions",
        Reflect.callFirstOf(mojo, "effectiveIsEnableAssertions"),
        "selection",
        isSkipped(parameters) ? null : selection(),
        "has_coverage_gate",
        hasCoverageGate());
  }

  private static boolean isSkipped(Map<String, Object> parameters) {
    return Stream.of("skip", "skipTests", "skipExec", "skipITs")
        .anyMatch(flag -> Boolean.TRUE.equals(parameters.get(flag)));
  }

  /** Surefire's own account of its patterns, from all its parameters, files and defaults. */
  private Map<String, Object> selection() throws Exception {
    Map<String, Object> selection = new LinkedHashMap<>();
    selection.put("includes", Reflect.callFirstOf(mojo, "getIncludedScanList", "getIncludeList"));
    selection.put("excludes", Reflect.callFirstOf(mojo, "getExcludedScanList", "getExcludeList"));
    Object specific = Reflect.callFirstOf(mojo, "getSpecificTests");
    boolean namesMethods = (Boolean) Reflect.call(specific, "hasMethodPatterns");
    selection.put("methods", namesMethods ? Reflect.call(specific, "getPluginParameterTest") : "");
    List<File> jars = new ArrayList<>();
    for (URL jar : ((URLClassLoader) mojo.getClass().getClassLoader()).getURLs()) {
      jars.add(new File(jar.toURI()));
    }
    selection.put("class_path", jars);
    return selection;
  }

  /** Any module may check the coverage of the others. */
  private boolean hasCoverageGate() {
    return event.getSession().getProjects().stream()
        .map(project -> project.getPlugin("org.jacoco:jacoco-maven-plugin"))
        .filter(Objects::nonNull)
        .flatMap(jacoco -> jacoco.getExecutions().stream())
        .anyMatch(execution -> execution.getGoals().contains("check"));
  }

  /** Replaces {@code @{name}}, which Surefire reads when the test starts. */
  static String withLateProperties(String argLine, MavenProject project) {
    Properties properties = project.getModel().getProperties();
    for (String name : properties.stringPropertyNames()) {
      argLine = argLine.replace("@{" + name + "}", properties.getProperty(name));
    }
    return argLine;
  }

  /**
   * Adds the engines that Surefire would, and a launcher. False if it would not use the Platform.
   */
  private boolean addPlatform(List<String> pluginJars) throws Exception {
    boolean addsEngines = !event.getExecution().getVersion().matches("2\\..*|3\\.0\\.0-M[1-3]");
    List<String> engines = new ArrayList<>(pluginJars);
    engines.removeIf(jar -> !jar.matches("[^:]*:[^:]*-engine:.*"));
    boolean forced =
        pluginJars.stream()
            .anyMatch(
                jar ->
                    jar.matches(
                        ".*:(surefire-junit-platform|junit-platform-surefire-provider):.*"));
    boolean otherForced =
        pluginJars.stream().anyMatch(jar -> jar.matches(".*:surefire-(junit[347]+|testng):.*"));
    boolean present =
        addsEngines
            ? (version(PLATFORM + "commons") != null || !engines.isEmpty())
                && version(PLATFORM + "runner") == null
            : version(PLATFORM + "engine") != null || !engines.isEmpty();
    boolean hasJUnit4 = version("junit:junit") != null;
    boolean hasTestNg = version("org.testng:testng") != null;
    boolean isUnified = addsEngines && !event.getExecution().getVersion().matches("3\\.[0-5]\\..*");
    // TestNG's provider runs JUnit's tests too, and from 3.6 on the Platform's runs everything.
    boolean isMixed = hasJUnit4 && hasTestNg && !present && testSourcesUseJUnit();
    // Up to 3.0.0-M4, TestNG's provider is preferred to the Platform's.
    boolean testNgWins =
        hasTestNg
            && !isMixed
            && event.getExecution().getVersion().matches("2\\..*|3\\.0\\.0-M[1-4]");
    if (!forced && (otherForced || testNgWins || !(present || isMixed))) {
      return false;
    }
    String jupiter = version(JUPITER + "api");
    if (addsEngines
        && engines.isEmpty()
        && jupiter != null
        && version(JUPITER + "engine") == null) {
      engines.add(JUPITER + "engine:" + jupiter);
      if (version("junit:junit") != null && version(VINTAGE) == null) {
        engines.add(VINTAGE + ":" + jupiter);
      }
    }
    if (isUnified || isMixed) {
      if (hasJUnit4 && version(VINTAGE) == null) {
        engines.add(VINTAGE + ":" + (jupiter == null ? JUPITER_FOR_JAVA_8 : jupiter));
      }
      if (hasTestNg && version(TESTNG_ENGINE) == null) {
        engines.add(TESTNG_ENGINE + ":" + TESTNG_ENGINE_VERSION);
      }
    }
    addMissing(engines);
    // A dependency may exclude the Platform's engine. The launcher then brings it.
    String platform =
        version(PLATFORM + (version(PLATFORM + "engine") != null ? "engine" : "commons"));
    if (platform != null && version(PLATFORM + "launcher") == null) {
      addMissing(Arrays.asList(PLATFORM + "launcher:" + platform));
    }
    return true;
  }

  private boolean testSourcesUseJUnit() throws IOException {
    Path sources = Paths.get(event.getProject().getBuild().getTestSourceDirectory());
    if (!Files.isDirectory(sources)) {
      return false;
    }
    try (Stream<Path> files = Files.walk(sources)) {
      for (Path file : (Iterable<Path>) files.filter(Files::isRegularFile)::iterator) {
        String text = new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1);
        if (text.contains("org.junit.Test") || text.contains("junit.framework.TestCase")) {
          return true;
        }
      }
    }
    return false;
  }

  @SuppressWarnings("deprecation") // getPath() came with Maven 4.
  private void addMissing(List<String> coordinates) throws Exception {
    for (org.eclipse.aether.artifact.Artifact jar :
        components.resolve(event.getSession(), event.getProject(), coordinates, true)) {
      add(
          jar.getGroupId(),
          jar.getArtifactId(),
          jar.getClassifier(),
          jar.getBaseVersion(),
          "provider",
          jar.getFile());
    }
  }

  private void add(
      String group, String artifact, String classifier, String version, String scope, File file) {
    Map<String, Object> jar = new LinkedHashMap<>();
    String name = group + ":" + artifact + (classifier.isEmpty() ? "" : ":" + classifier);
    jar.put("name", name);
    jar.put("version", version);
    jar.put("scope", scope);
    jar.put("file", file);
    jars.putIfAbsent(name, jar);
  }

  private String version(String name) {
    return jars.containsKey(name) ? (String) jars.get(name).get("version") : null;
  }

  /** What Surefire's own library puts on the module path; null if the tests are not modular. */
  private Map<String, Object> modulePath(Map<String, Object> parameters) throws Exception {
    File main = new File(event.getProject().getBuild().getOutputDirectory());
    File descriptor = new File(main, "module-info.class");
    if (!descriptor.isFile() || Boolean.FALSE.equals(parameters.get("useModulePath"))) {
      return null;
    }
    List<String> entries = new ArrayList<>(Arrays.asList(main.getPath()));
    for (Map<String, Object> jar : jars.values()) {
      if (!"provider".equals(jar.get("scope"))) {
        entries.add(jar.get("file").toString());
      }
    }
    String library = "org.codehaus.plexus.languages.java.jpms.";
    ClassLoader loader = mojo.getClass().getClassLoader();
    Object request =
        Reflect.call(
            loader.loadClass(library + "ResolvePathsRequest"),
            event.getExecution().getVersion().startsWith("2.") ? "withStrings" : "ofStrings",
            entries);
    Reflect.set(request, "includeAllProviders", true);
    Reflect.call(request, "setMainModuleDescriptor", descriptor.getPath());
    Object manager = loader.loadClass(library + "LocationManager").getConstructor().newInstance();
    Object result = Reflect.call(manager, "resolvePaths", request);
    Collection<?> found = ((Map<?, ?>) Reflect.call(result, "getModulepathElements")).keySet();
    Map<String, Object> answer = new LinkedHashMap<>();
    answer.put("name", Reflect.call(Reflect.call(result, "getMainModuleDescriptor"), "name"));
    answer.put("entries", found);
    return answer;
  }
}
