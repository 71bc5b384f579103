package foretest.maven;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.PluginParameterExpressionEvaluator;
import org.apache.maven.plugin.descriptor.Parameter;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluationException;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Reads the parameters of a configured mojo. */
final class Mojos {
  private Mojos() {}

  /** The text of one element of the step's configuration, or null. */
  static String setting(MojoExecution step, String name) {
    Xpp3Dom element = step.getConfiguration().getChild(name);
    return element == null ? null : element.getValue();
  }

  /** Whether the step has a parameter {@code skip} that is switched on. */
  static boolean isSkipped(MavenSession session, MavenProject project, MojoExecution step)
      throws ExpressionEvaluationException {
    String skip = step.getConfiguration() == null ? null : setting(step, "skip");
    MavenSession own = session.clone();
    own.setCurrentProject(project);
    return "true"
        .equals(String.valueOf(new PluginParameterExpressionEvaluator(own, step).evaluate(skip)));
  }

  /** Every parameter whose value is plain data. */
  static Map<String, Object> parameters(MojoExecutionEvent event) {
    Map<String, Object> values = new TreeMap<>();
    for (Parameter parameter : declared(event)) {
      Object value = Reflect.field(event.getMojo(), parameter.getName());
      if (isPlain(value)) {
        values.put(parameter.getName(), value instanceof Number ? value.toString() : value);
      }
    }
    return values;
  }

  /** The parameters that the user moved from their defaults, in a pom or through a property. */
  static List<String> configured(MojoExecutionEvent event) {
    List<String> names = new ArrayList<>();
    for (Parameter parameter : declared(event)) {
      Xpp3Dom element = event.getExecution().getConfiguration().getChild(parameter.getName());
      if (element == null || !parameter.isEditable()) {
        continue;
      }
      String value = element.getValue();
      boolean set = element.getChildCount() > 0 || value != null;
      if (value != null && value.equals(parameter.getExpression())) {
        String property = value.replaceAll("^\\$\\{|}$", "");
        set =
            event.getSession().getUserProperties().containsKey(property)
                || event.getSession().getSystemProperties().containsKey(property)
                || event.getProject().getProperties().containsKey(property);
      }
      if (set && !isDefault(Reflect.field(event.getMojo(), parameter.getName()), parameter)) {
        names.add(parameter.getName());
      }
    }
    return names;
  }

  /** A parameter with no declared default is at its default while it is off, zero or empty. */
  private static boolean isDefault(Object value, Parameter parameter) {
    String text = value instanceof Object[] ? Arrays.toString((Object[]) value) : "" + value;
    String declared = parameter.getDefaultValue();
    return declared != null
        ? declared.equals(text)
        : Arrays.asList("null", "false", "0", "0.0", "", "[]", "{}").contains(text);
  }

  /**
   * The existing files and folders that a step's parameters name, which its programs may well read.
   */
  static Set<File> mentionedPaths(MojoExecutionEvent event) {
    List<String> words = new ArrayList<>();
    for (Object value : parameters(event).values()) {
      if (value instanceof File) {
        words.add(value.toString());
      } else if (value instanceof File[]) {
        Arrays.asList((File[]) value).forEach(file -> words.add(file.toString()));
      }
    }
    collect(event.getExecution().getConfiguration(), words);
    Set<File> paths = new TreeSet<>();
    for (String word : words) {
      File file = new File(word.replaceFirst("^file:", "").replaceFirst("[*].*", ""));
      file = file.isAbsolute() ? file : new File(event.getProject().getBasedir(), file.getPath());
      try {
        if (file.exists()) {
          paths.add(file.getCanonicalFile());
        }
      } catch (IOException notAPath) {
        continue;
      }
    }
    return paths;
  }

  private static void collect(Xpp3Dom element, List<String> words) {
    if (element.getValue() != null) {
      words.add(element.getValue());
      words.addAll(Arrays.asList(element.getValue().split("[\\s,=]+")));
    }
    for (String attribute : element.getAttributeNames()) {
      words.add(String.valueOf(element.getAttribute(attribute)));
    }
    for (Xpp3Dom child : element.getChildren()) {
      collect(child, words);
    }
  }

  private static List<Parameter> declared(MojoExecutionEvent event) {
    List<Parameter> parameters = event.getExecution().getMojoDescriptor().getParameters();
    return parameters == null ? new ArrayList<>() : parameters;
  }

  private static boolean isPlain(Object value) {
    if (value instanceof Object[]) {
      return isPlain(Arrays.asList((Object[]) value));
    } else if (value instanceof Map) {
      return isPlain(((Map<?, ?>) value).values());
    } else if (value instanceof java.util.Collection) {
      return ((java.util.Collection<?>) value).stream().allMatch(v -> v == null || isPlain(v));
    }
    return value instanceof String
        || value instanceof Boolean
        || value instanceof Number
        || value instanceof File;
  }
}
