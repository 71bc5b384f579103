package foretest.maven;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.model.Build;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.model.Resource;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;

/**
 * Goes through the build up to the test phase, and notes how each module is compiled and tested. No
 * test runs, and javac runs only where another step needs the classes.
 */
final class Capture implements Extension.Job {
  private final Channel channel;
  private final Components components;
  private final Observation observation;
  private final Map<MavenProject, Boolean> needsClasses = new IdentityHashMap<>();
  private final Map<MavenProject, String[]> usualOutputs = new IdentityHashMap<>();

  private final Map<MavenProject, Set<Path>> beforeKotlin = new ConcurrentHashMap<>();

  Capture(Channel channel, Components components) {
    this.channel = channel;
    this.components = components;
    this.observation = new Observation(channel);
  }

  @Override
  public void start(MavenSession session) throws Exception {
    Set<File> settings = new HashSet<>();
    Collections.addAll(
        settings,
        session.getRequest().getUserSettingsFile(),
        session.getRequest().getGlobalSettingsFile(),
        session.getRequest().getUserToolchainsFile());
    settings.remove(null);
    channel.send(
        "session",
        "java_home",
        System.getProperty("java.home"),
        "home",
        System.getProperty("maven.home", ""),
        "base_dir",
        System.getProperty(
            "maven.multiModuleProjectDirectory", session.getExecutionRootDirectory()),
        "jvm_args",
        Javac.inheritedJvmArgs(session),
        "repository",
        session.getLocalRepository().getBasedir(),
        "settings",
        settings);
    for (MavenProject project : session.getProjects()) {
      Build build = project.getBuild();
      usualOutputs.put(
          project, new String[] {build.getOutputDirectory(), build.getTestOutputDirectory()});
      Staging.redirect(project, new File(channel.option("staging")));
    }
    for (MavenProject project : session.getProjects()) {
      describe(session, project);
    }
  }

  private void describe(MavenSession session, MavenProject project) {
    // For the main code and the test code, the step that keeps foretest from compiling it.
    String[] builtByMaven = new String[2];
    boolean usesUpstream = false;
    int compilations = 0;
    boolean hasKotlin = false;
    try {
      for (MojoExecution step : components.planOf(session, project, "test")) {
        if (Mojos.isSkipped(session, project, step)) {
          continue;
        }
        Role role = Role.of(step);
        compilations += role == Role.JAVAC ? 1 : 0;
        hasKotlin |= role == Role.KOTLINC || role == Role.KAPT;
        boolean isForTests = (step.getLifecyclePhase() + step.getGoal()).matches(".*[tT]est.*");
        if (role == Role.COMPILER || role == Role.MAKES_CLASSES) {
          // Anything but a compiler may change the main classes even as late as this.
          int last = isForTests ? 1 : 0;
          for (int code = role == Role.COMPILER ? last : 0; code <= last; code++) {
            builtByMaven[code] =
                builtByMaven[code] != null ? builtByMaven[code] : Role.describe(step);
          }
        }
        usesUpstream |= role == Role.GENERATOR_USING_CLASSES || role == Role.MAKES_CLASSES;
      }
    } catch (Exception notYet) {
      // If the plugin is simply missing, Maven says so when it gets to this module.
      Arrays.fill(builtByMaven, "a plugin of this build");
      usesUpstream = true;
    }
    // A later compilation sets itself up from the classes of an earlier one.
    boolean compiles =
        builtByMaven[0] != null || builtByMaven[1] != null || hasKotlin || compilations > 2;
    // What goes on the module path is decided from compiled module descriptors.
    boolean modular =
        new File(project.getBuild().getSourceDirectory(), "module-info.java").isFile()
            || new File(project.getBuild().getTestSourceDirectory(), "module-info.java").isFile();
    List<File> upstream = new ArrayList<>();
    for (MavenProject other :
        session.getProjectDependencyGraph().getUpstreamProjects(project, true)) {
      upstream.add(other.getBasedir());
      if (compiles || usesUpstream || modular) {
        needsClasses.put(other, true);
      }
    }
    if (compiles || modular) {
      needsClasses.put(project, true);
    }
    channel.send(
        "module",
        "dir",
        project.getBasedir(),
        "build_dir",
        project.getBuild().getDirectory(),
        "main_output",
        project.getBuild().getOutputDirectory(),
        "test_output",
        project.getBuild().getTestOutputDirectory(),
        "usual_outputs",
        usualOutputs.get(project),
        "poms",
        poms(project),
        "built_by_maven",
        builtByMaven,
        "reads_upstream",
        usesUpstream,
        "upstream",
        upstream);
  }

  @Override
  public void plan(MavenSession session, MavenProject project, List<MojoExecution> plan)
      throws Exception {
    List<String> uncovered = new ArrayList<>();
    Plugin failsafe = project.getPlugin("org.apache.maven.plugins:maven-failsafe-plugin");
    if (channel.list("integration").contains(project.getBasedir().getCanonicalPath())) {
      plan.addAll(Role.integrationTests(components.planOf(session, project, "integration-test")));
    } else if (failsafe != null && !"pom".equals(project.getPackaging())) {
      for (PluginExecution execution : failsafe.getExecutions()) {
        if (execution.getGoals().contains("integration-test")
            && !"test".equals(execution.getPhase())) {
          uncovered.add("failsafe:" + execution.getId());
        }
      }
    }
    List<String> covered = new ArrayList<>();
    for (MojoExecution step : plan) {
      if (Role.of(step) == Role.OTHER_TESTS) {
        uncovered.add(Role.name(step));
      } else if (Role.of(step) == Role.TESTS) {
        covered.add(Role.suiteName(step));
      }
    }
    plan.removeIf(step -> Role.of(step) == Role.CHECK || Role.of(step) == Role.OTHER_TESTS);
    channel.send(
        "planned", "dir", project.getBasedir(), "covered", covered, "uncovered", uncovered);
  }

  @Override
  public void before(MojoExecutionEvent event) throws Exception {
    String name = Role.name(event.getExecution());
    Role role = Role.of(event.getExecution());
    observation.enter(isGenerator(event));
    if (name.startsWith("compiler:") || role == Role.TESTS || role == Role.KOTLINC) {
      channel.send("aliases", "paths", reactorOutputs(event));
    }
    if (role == Role.TESTS) {
      new Suites(channel, components, event).capture();
    } else if (name.startsWith("compiler:")) {
      Javac.capture(channel, event, needsClasses.containsKey(event.getProject()));
    } else if (role == Role.KAPT) {
      Kotlinc.describeKapt(channel, event);
    } else if (role == Role.KOTLINC) {
      Kotlinc.capture(channel, components, event);
      beforeKotlin.put(event.getProject(), Staging.files(event.getProject()));
    } else if (role == Role.SETUP && name.startsWith("resources:")) {
      describeResources(event);
    } else {
      Staging.redirectMarkers(event);
    }
  }

  @Override
  public void after(MojoExecutionEvent event) throws Exception {
    Role role = Role.of(event.getExecution());
    Map<?, ?> accesses = observation.leave(isGenerator(event), Role.isKnown(event.getExecution()));
    if (role == Role.KOTLINC) {
      Set<Path> compiled = Staging.files(event.getProject());
      compiled.removeAll(beforeKotlin.remove(event.getProject()));
      channel.send("compiled", "dir", event.getProject().getBasedir(), "files", compiled);
    }
    if (!isGenerator(event)) {
      return;
    }
    Written written = new Written(event.getProject(), accesses);
    written.completeUsualOutputs(usualOutputs.get(event.getProject()));
    if (role != Role.SETUP) {
      Object commands = accesses.get("commands");
      channel.send(
          "generator",
          "dir",
          event.getProject().getBasedir(),
          "named",
          Mojos.mentionedPaths(event),
          "starts_programs",
          commands == null || !((List<?>) commands).isEmpty(),
          "outputs",
          written.inBuildFolder());
    }
  }

  @Override
  public void finish() throws Exception {
    observation.finish();
    if (Updates.next() != Updates.NEVER) {
      channel.send("expiry", "at", Updates.next());
    }
  }

  /** Whether foretest has no other way to know which sources and resources the step uses. */
  private static boolean isGenerator(MojoExecutionEvent event) {
    Role role = Role.of(event.getExecution());
    boolean copiesResources =
        role == Role.SETUP && Role.name(event.getExecution()).startsWith("resources:");
    return !copiesResources
        && role != Role.TESTS
        && role != Role.JAVAC
        && role != Role.KAPT
        && role != Role.KOTLINC
        && role != Role.COMPILER;
  }

  private void describeResources(MojoExecutionEvent event) {
    Object mojo = event.getMojo();
    List<Object> folders = new ArrayList<>();
    for (Object item : (List<?>) Reflect.field(mojo, "resources")) {
      Resource resource = (Resource) item;
      Map<String, Object> folder = new LinkedHashMap<>();
      folder.put("directory", resource.getDirectory());
      folder.put("target", resource.getTargetPath());
      folder.put("filtered", resource.isFiltering());
      folder.put("includes", resource.getIncludes());
      folder.put("excludes", resource.getExcludes());
      folders.add(folder);
    }
    channel.send(
        "resources",
        "dir",
        event.getProject().getBasedir(),
        "parameters",
        Mojos.parameters(event),
        "folders",
        folders);
  }

  /** Maven 4 hands out the jar of an earlier build for a module of the reactor. */
  private static Map<File, String> reactorOutputs(MojoExecutionEvent event) {
    Map<String, MavenProject> reactor = new LinkedHashMap<>();
    for (MavenProject project : event.getSession().getProjects()) {
      reactor.put(project.getGroupId() + project.getArtifactId() + project.getVersion(), project);
    }
    Map<File, String> outputs = new LinkedHashMap<>();
    for (Artifact jar : event.getProject().getArtifacts()) {
      MavenProject maker =
          reactor.get(jar.getGroupId() + jar.getArtifactId() + jar.getBaseVersion());
      if (maker == null || jar.getFile() == null || !jar.getFile().getName().endsWith(".jar")) {
        continue;
      }
      if ("tests".equals(jar.getClassifier())) {
        outputs.put(jar.getFile(), maker.getBuild().getTestOutputDirectory());
      } else if (!jar.hasClassifier()) {
        outputs.put(jar.getFile(), maker.getBuild().getOutputDirectory());
      }
    }
    return outputs;
  }

  private static List<File> poms(MavenProject project) {
    List<File> poms = new ArrayList<>();
    for (MavenProject each = project; each != null; each = each.getParent()) {
      File pom = each.getFile() != null ? each.getFile() : each.getArtifact().getFile();
      if (pom != null) {
        poms.add(pom);
      }
    }
    return poms;
  }
}
