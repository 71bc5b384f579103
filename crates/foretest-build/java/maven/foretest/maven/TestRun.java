package foretest.maven;

import java.io.File;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;

/** The project's ordinary build, with its tests narrowed and their reports sent to foretest. */
final class TestRun implements Extension.Job {
  private final Channel channel;
  private final Components components;
  private final Deque<String> waves = new ArrayDeque<>();
  private int suites;

  TestRun(Channel channel, Components components) {
    this.channel = channel;
    this.components = components;
  }

  @Override
  public void start(MavenSession session) {
    List<String> classes = new ArrayList<>(channel.list("classes"));
    classes.replaceAll(name -> name.replace('.', '/') + ".class");
    int first = Integer.parseInt(channel.option("first"));
    waves.add(String.join(",", classes.subList(0, first)));
    waves.add(String.join(",", classes.subList(first, classes.size())));
    waves.removeIf(String::isEmpty);
  }

  @Override
  public void plan(MavenSession session, MavenProject project, List<MojoExecution> plan)
      throws Exception {
    if (channel.list("integration").contains(project.getBasedir().getCanonicalPath())) {
      plan.addAll(Role.integrationTests(components.planOf(session, project, "integration-test")));
    }
    String module = channel.option("module");
    boolean wanted = module.isEmpty() || module.equals(project.getBasedir().getCanonicalPath());
    String execution = channel.option("execution");
    plan.removeIf(
        step -> {
          Role role = Role.of(step);
          boolean chosen =
              wanted && (execution.isEmpty() || execution.equals(Role.suiteName(step)));
          return role == Role.TESTS ? !chosen : role == Role.CHECK || role == Role.OTHER_TESTS;
        });
    // Surefire cannot be given an order, so it runs twice: the riskiest classes, and then the rest.
    for (int at = plan.size() - 1; at >= 0 && waves.size() > 1; at--) {
      if (Role.of(plan.get(at)) == Role.TESTS) {
        plan.add(at, plan.get(at));
      }
    }
  }

  @Override
  public synchronized void before(MojoExecutionEvent event) throws Exception {
    if (Role.of(event.getExecution()) != Role.TESTS) {
      return;
    }
    Object mojo = event.getMojo();
    String name = "reports-" + ++suites;
    String unwatched = channel.option("unwatched");
    File reports = unwatched.isEmpty() ? channel.file(name) : new File(unwatched, name);
    Reflect.set(mojo, "reportsDirectory", reports);
    Reflect.set(mojo, "summaryFile", new File(reports, "summary"));
    Reflect.set(mojo, "disableXmlReport", false);
    Reflect.set(mojo, "trimStackTrace", false);
    Reflect.set(mojo, "skipAfterFailureCount", 0);
    Reflect.set(mojo, "failIfNoSpecifiedTests", false);
    Reflect.set(mojo, "failIfNoTests", false);
    Reflect.set(mojo, "testFailureIgnore", true);
    // Reports must name classes and methods, not display names.
    Reflect.set(mojo, "statelessTestsetReporter", null);
    if (!waves.isEmpty()) {
      Reflect.set(mojo, "test", waves.remove());
    }
    Reflect.set(mojo, "argLine", argLine(Reflect.field(mojo, "argLine"), event.getProject()));
    if (!channel.option("jar").isEmpty()) {
      addListener(mojo);
    }
    channel.send(
        "reports",
        "dir",
        event.getProject().getBasedir(),
        "execution",
        Role.suiteName(event.getExecution()),
        "folder",
        reports);
    startAgent();
  }

  private String argLine(Object given, MavenProject project) {
    String resolved = given == null ? "" : Suites.withLateProperties(given.toString(), project);
    // A partial run must leave the project's coverage file alone.
    StringBuilder line =
        new StringBuilder(
            resolved.replaceAll("(jacoco[^=\\s]*\\.jar=)(?:output=\\w+,)?", "$1output=none,"));
    List<String> added = new ArrayList<>(channel.list("probe_log_args"));
    added.addAll(channel.list("jvm_args"));
    for (String arg : added) {
      line.append(" \"").append(arg).append('"');
    }
    return line.length() == 0 ? null : line.toString();
  }

  private void addListener(Object mojo) throws IllegalAccessException {
    String name = "additionalClasspathElements";
    Object given = Reflect.field(mojo, name);
    List<Object> entries = new ArrayList<>();
    if (given != null) {
      entries.addAll(given instanceof List ? (List<?>) given : Arrays.asList((Object[]) given));
    }
    entries.add(channel.option("jar"));
    boolean isArray = Reflect.find(mojo, name).getType().isArray();
    Reflect.set(mojo, name, isArray ? entries.toArray(new String[0]) : entries);
  }

  /** The agent waits in Maven's own JVM until now, if the tests are going to run there. */
  private static void startAgent() throws Exception {
    if (Boolean.getBoolean("foretest.startsOnRequest")) {
      Reflect.call(Class.forName("foretest.agent.Agent", true, null), "startInBuildTool");
    }
  }
}
