package foretest.maven;

import java.io.File;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.plugin.MojoExecution;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Describes how Kotlin's plugin calls the compiler. */
final class Kotlinc {
  private static final String GROUP = "org.jetbrains.kotlin:";

  /** For each compiler plugin's name in a pom, the build of it that fits the Build Tools API. */
  private static final Map<String, String> PLUGINS = new HashMap<>();

  static {
    for (String name : Arrays.asList("all-open", "spring")) {
      PLUGINS.put(name, "kotlin-allopen-compiler-plugin-embeddable");
    }
    for (String name : Arrays.asList("no-arg", "jpa")) {
      PLUGINS.put(name, "kotlin-noarg-compiler-plugin-embeddable");
    }
    PLUGINS.put("kotlinx-serialization", "kotlin-serialization-compiler-plugin-embeddable");
  }

  private Kotlinc() {}

  /** The versions are those whose Build Tools API {@code KotlinService} can call. */
  static boolean isPlain(MojoExecution step) {
    if (!Role.name(step).matches("kotlin:(test-)?compile")
        || !step.getVersion().matches("2\\.[0-4]\\..*")) {
      return false;
    }
    int alike = 0;
    for (PluginExecution execution : step.getPlugin().getExecutions()) {
      alike += execution.getGoals().contains(step.getGoal()) ? 1 : 0;
    }
    return alike <= 1 && PLUGINS.keySet().containsAll(pluginNames(step));
  }

  static void capture(Channel channel, Components components, MojoExecutionEvent event)
      throws Exception {
    Object mojo = event.getMojo();
    if (Boolean.TRUE.equals(Reflect.field(mojo, "skip"))) {
      return;
    }
    List<File> sourceDirs = new ArrayList<>();
    for (Object path : (List<?>) Reflect.callFirstOf(mojo, "getSourceFilePaths")) {
      File dir = new File(path.toString());
      sourceDirs.add(
          dir.isAbsolute() ? dir : new File(event.getProject().getBasedir(), path.toString()));
    }
    Object arguments = argumentsOf(mojo, sourceDirs);
    Set<File> plugins = new LinkedHashSet<>();
    for (String name : pluginNames(event.getExecution())) {
      plugins.addAll(resolve(components, event, PLUGINS.get(name), false));
    }
    Object friends = Reflect.call(arguments, "getFriendPaths");
    Reflect.set(
        arguments, "pluginClasspaths", plugins.stream().map(File::getPath).toArray(String[]::new));
    Reflect.set(arguments, "destination", null);
    Reflect.set(arguments, "classpath", null);
    Reflect.set(arguments, "friendPaths", new String[0]);
    Class<?> utilities =
        arguments
            .getClass()
            .getClassLoader()
            .loadClass("org.jetbrains.kotlin.compilerRunner.ArgumentUtils");
    channel.send(
        "kotlinc",
        "dir",
        event.getProject().getBasedir(),
        "is_test",
        isTest(event),
        "compiler",
        resolve(components, event, "kotlin-build-tools-impl", true),
        "args",
        Reflect.call(utilities, "convertArgumentsToStringList", arguments),
        "plugins",
        plugins,
        "class_path",
        Reflect.field(mojo, isTest(event) ? "testClasspath" : "classpath"),
        "friends",
        friends == null ? new String[0] : friends,
        "source_dirs",
        sourceDirs);
  }

  static void describeKapt(Channel channel, MojoExecutionEvent event) {
    Object paths = Reflect.field(event.getMojo(), "annotationProcessorPaths");
    channel.send(
        "kapt",
        "dir",
        event.getProject().getBasedir(),
        "step",
        Role.describe(event.getExecution()),
        "names_processors",
        paths instanceof List && !((List<?>) paths).isEmpty(),
        "class_path",
        Reflect.field(event.getMojo(), isTest(event) ? "testClasspath" : "classpath"));
  }

  private static boolean isTest(MojoExecutionEvent event) {
    return event.getExecution().getGoal().startsWith("test-");
  }

  /** The plugin's own code works them out, as it does before it compiles. */
  private static Object argumentsOf(Object mojo, List<File> sourceDirs) throws Exception {
    Object arguments = Reflect.callFirstOf(mojo, "createCompilerArguments");
    Object[] parameters = {arguments, Reflect.callFirstOf(mojo, "createCompiler"), sourceDirs};
    for (Class<?> type = mojo.getClass(); type != null; type = type.getSuperclass()) {
      for (Method method : type.getDeclaredMethods()) {
        if (method.getName().equals("configureCompilerArguments")
            && method.getParameterCount() == parameters.length) {
          // For tests it moves their output folder into the field that it has just taken the main
          // one from.
          Object output = Reflect.field(mojo, "output");
          Reflect.invoke(method, mojo, parameters);
          Reflect.set(mojo, "output", output);
          return arguments;
        }
      }
    }
    throw new NoSuchMethodException("configureCompilerArguments");
  }

  private static List<File> resolve(
      Components components, MojoExecutionEvent event, String artifact, boolean transitive)
      throws Exception {
    List<String> wanted =
        Collections.singletonList(GROUP + artifact + ":" + event.getExecution().getVersion());
    List<File> jars = new ArrayList<>();
    components
        .resolve(event.getSession(), event.getProject(), wanted, transitive)
        .forEach(found -> jars.add(found.getFile()));
    return jars;
  }

  private static List<String> pluginNames(MojoExecution step) {
    List<String> names = new ArrayList<>();
    Xpp3Dom list =
        step.getConfiguration() == null
            ? null
            : step.getConfiguration().getChild("compilerPlugins");
    for (Xpp3Dom plugin : list == null ? new Xpp3Dom[0] : list.getChildren()) {
      names.add(plugin.getValue());
    }
    return names;
  }
}
