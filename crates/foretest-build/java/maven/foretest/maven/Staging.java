package foretest.maven;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.HashSet;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.model.Build;
import org.apache.maven.model.ConfigurationContainer;
import org.apache.maven.model.Plugin;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Moves a module's class folders to empty ones, where nothing is stale and no IDE writes. */
final class Staging {
  private Staging() {}

  static void redirect(MavenProject project, File staging) {
    File target =
        new File(staging, project.getGroupId() + "." + project.getArtifactId() + "/target");
    Build build = project.getBuild();
    String main = new File(target, "classes").getPath();
    String test = new File(target, "test-classes").getPath();
    rename(project, build.getOutputDirectory(), main);
    rename(project, build.getTestOutputDirectory(), test);
    build.setOutputDirectory(main);
    build.setTestOutputDirectory(test);
  }

  /**
   * The dependency plugin notes what it has unpacked, and then never does so again. For what goes
   * to the staged folders, its notes must come and go with those.
   */
  static void redirectMarkers(MojoExecutionEvent event) throws IllegalAccessException {
    File target = new File(event.getProject().getBuild().getOutputDirectory()).getParentFile();
    String configuration = event.getExecution().getConfiguration().toString();
    Object output = Reflect.field(event.getMojo(), "outputDirectory");
    if (Pattern.compile(anySeparator(target.getPath())).matcher(configuration + output).find()) {
      Reflect.set(event.getMojo(), "markersDirectory", new File(target, "markers"));
    }
  }

  /** All that is in the module's staged folders. */
  static Set<Path> files(MavenProject project) throws IOException {
    Path folder = Paths.get(project.getBuild().getOutputDirectory()).getParent();
    Files.createDirectories(folder);
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(Files::isRegularFile).collect(Collectors.toCollection(HashSet::new));
    }
  }

  /** The poms are already interpolated, so the old path is spelled out wherever they used it. */
  private static void rename(MavenProject project, String from, String to) {
    String base = project.getBasedir().getPath() + File.separator;
    String path = new File(from).getPath();
    String relative = path.startsWith(base) ? path.substring(base.length()) : path;
    Pattern old =
        Pattern.compile(
            "(" + anySeparator(from) + "|^" + anySeparator(relative) + "(?=$|[/\\\\]))(?![\\w-])");
    // A folder with a bare name such as `bin` would match any such word.
    Pattern used =
        relative.contains(File.separator)
            ? old
            : Pattern.compile(anySeparator(from) + "(?![\\w-])");
    UnaryOperator<String> renamed =
        text -> used.matcher(text).replaceAll(Matcher.quoteReplacement(to));
    for (String name : project.getProperties().stringPropertyNames()) {
      project
          .getProperties()
          .setProperty(name, renamed.apply(project.getProperties().getProperty(name)));
    }
    for (Plugin plugin : project.getBuildPlugins()) {
      rename(plugin, renamed);
      plugin.getExecutions().forEach(execution -> rename(execution, renamed));
    }
  }

  /** A pattern for the path. Poms write a slash on Windows too, even after a backslash. */
  private static String anySeparator(String path) {
    StringJoiner pattern = new StringJoiner("[/\\\\]");
    for (String name : path.split("[/\\\\]", -1)) {
      pattern.add(Pattern.quote(name));
    }
    return pattern.toString();
  }

  private static void rename(ConfigurationContainer holder, UnaryOperator<String> renamed) {
    if (holder.getConfiguration() != null) {
      Xpp3Dom copy = new Xpp3Dom((Xpp3Dom) holder.getConfiguration());
      if (rename(copy, renamed)) {
        holder.setConfiguration(copy);
      }
    }
  }

  private static boolean rename(Xpp3Dom element, UnaryOperator<String> renamed) {
    boolean changed = false;
    String value = element.getValue();
    if (value != null && !renamed.apply(value).equals(value)) {
      element.setValue(renamed.apply(value));
      changed = true;
    }
    for (String name : element.getAttributeNames()) {
      String attribute = element.getAttribute(name);
      if (attribute != null && !renamed.apply(attribute).equals(attribute)) {
        element.setAttribute(name, renamed.apply(attribute));
        changed = true;
      }
    }
    for (Xpp3Dom child : element.getChildren()) {
      changed |= rename(child, renamed);
    }
    return changed;
  }
}
