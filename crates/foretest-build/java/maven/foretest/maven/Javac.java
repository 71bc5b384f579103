package foretest.maven;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.execution.MojoExecutionEvent;

/** Stands between the compiler plugin and its compiler, to see the finished command line. */
final class Javac {
  private Javac() {}

  static void capture(Channel channel, MojoExecutionEvent event, boolean reallyCompile)
      throws Exception {
    Object mojo = event.getMojo();
    File dir = event.getProject().getBasedir();
    boolean isTest = event.getExecution().getGoal().equals("testCompile");
    channel.send("sources", "dir", dir, "is_test", isTest, "parameters", Mojos.parameters(event));

    // Otherwise the plugin would overwrite the bookkeeping of the user's own builds in target/.
    if (Boolean.TRUE.equals(Reflect.field(mojo, "useIncrementalCompilation"))) {
      // That mode would also compile what an earlier execution has just compiled.
      Reflect.set(mojo, "staleMillis", -Integer.MAX_VALUE);
    }
    Reflect.set(mojo, "useIncrementalCompilation", false);
    String generated = isTest ? "generatedTestSourcesDirectory" : "generatedSourcesDirectory";
    File staging = new File(event.getProject().getBuild().getOutputDirectory()).getParentFile();
    Object original = Reflect.field(mojo, generated);
    Reflect.set(mojo, generated, new File(staging, generated));
    if (original != null && Reflect.field(mojo, "compileSourceRoots") instanceof List) {
      List<Object> roots = new ArrayList<>((List<?>) Reflect.field(mojo, "compileSourceRoots"));
      if (roots.remove(original.toString())) {
        Reflect.set(mojo, "compileSourceRoots", roots);
      }
    }
    if (Role.of(event.getExecution()) != Role.JAVAC) {
      return;
    }
    Reflect.set(mojo, "createMissingPackageInfoClasses", false);
    Object manager = Reflect.field(mojo, "compilerManager");
    InvocationHandler lookUp =
        (self, getCompiler, id) -> {
          Object compiler = Reflect.invoke(getCompiler, manager, id);
          InvocationHandler compile =
              (proxy, method, args) -> {
                if (!method.getName().equals("performCompile")) {
                  return Reflect.invoke(method, compiler, args);
                }
                describe(channel, dir, isTest, compiler, args[0]);
                if (!reallyCompile) {
                  return method.getReturnType().getConstructor().newInstance();
                }
                Set<Path> before = Staging.files(event.getProject());
                Object result = Reflect.invoke(method, compiler, args);
                Set<Path> written = Staging.files(event.getProject());
                written.removeAll(before);
                channel.send("compiled", "dir", dir, "files", written);
                return result;
              };
          return proxy(getCompiler.getReturnType(), compile);
        };
    Reflect.set(
        mojo, "compilerManager", proxy(Reflect.find(mojo, "compilerManager").getType(), lookUp));
  }

  private static void describe(
      Channel channel, File dir, boolean isTest, Object compiler, Object configuration)
      throws Exception {
    String[] commandLine = (String[]) Reflect.call(compiler, "createCommandLine", configuration);
    Set<String> sources = new HashSet<>();
    for (Object file : (Set<?>) Reflect.call(configuration, "getSourceFiles")) {
      sources.add(((File) file).getAbsolutePath());
    }
    List<String> args = new ArrayList<>(Arrays.asList(commandLine));
    args.removeAll(sources);
    boolean forks = (Boolean) Reflect.call(configuration, "isFork");
    Map<?, ?> custom = (Map<?, ?>) Reflect.call(configuration, "getCustomCompilerArgumentsAsMap");
    for (Object key : custom.keySet()) {
      if (forks && String.valueOf(key).startsWith("-J")) {
        args.add(key.toString());
      }
    }
    Object javac = forks ? Reflect.call(configuration, "getExecutable") : null;
    if (!forks && !args.contains("-encoding")) {
      args.addAll(Arrays.asList("-encoding", Charset.defaultCharset().name()));
    }
    channel.send("javac", "dir", dir, "is_test", isTest, "args", args, "program", javac);
  }

  /** Processors run in Maven's JVM, with its arguments and with the user's properties. */
  static List<String> inheritedJvmArgs(MavenSession session) {
    List<String> args = new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
    session.getUserProperties().forEach((name, value) -> args.add("-D" + name + "=" + value));
    args.removeIf(arg -> arg.matches("(?s)-D(maven|classworlds|library\\.j\\w+|session)\\..*"));
    return args;
  }

  private static Object proxy(Class<?> type, InvocationHandler handler) {
    return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
  }
}
