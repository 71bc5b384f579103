package foretest.compiler;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticListener;
import javax.tools.FileObject;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** Runs javac, and notes every file that it or a processor writes. */
final class Compilations {
  private static final int KEPT_FILE_MANAGERS = 8;

  /** Marks a compile for another folder than this JVM's, in which a processor must not run. */
  private static final String REMOTE = "--remote";

  /** Marks a compile with a jar that the user's build may want to replace. */
  private static final String CLOSE_JARS = "--close-jars";

  private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
  private final Processors processors = new Processors(javac.getClass().getClassLoader());
  private final Observation observation = new Observation();

  /**
   * All that this JVM's processors have used. One may remember a file from an earlier compile, even
   * of another module, and never open it again.
   */
  private final Set<List<String>> used = new LinkedHashSet<>();

  /** A file manager keeps its jars open, which is most of what makes a warm compile quick. */
  private final Map<List<String>, StandardJavaFileManager> fileManagers = new LinkedHashMap<>();

  private final StringBuilder errors = new StringBuilder();
  private final StringBuilder warnings = new StringBuilder();
  private final DiagnosticListener<JavaFileObject> listener =
      found -> {
        if (found.getKind() != Diagnostic.Kind.NOTE) {
          (found.getKind() == Diagnostic.Kind.ERROR ? errors : warnings).append(found).append('\n');
        }
      };

  List<String> compile(List<String> options, List<String> sources) {
    boolean isRemote = options.remove(REMOTE);
    // Nothing tells this JVM when a client's jars change.
    boolean closesJars = options.remove(CLOSE_JARS) || isRemote;
    List<String> answer = new ArrayList<>();
    StringWriter printed = new StringWriter();
    errors.setLength(0);
    warnings.setLength(0);
    boolean compiled = false;
    try {
      StandardJavaFileManager files = fileManagers.remove(options);
      files = files != null ? files : javac.getStandardFileManager(listener, null, null);
      JavaCompiler.CompilationTask task =
          javac.getTask(
              printed,
              observed(files, answer),
              listener,
              options,
              null,
              files.getJavaFileObjectsFromStrings(sources));
      observation.drain();
      processors.attach(task, files, options, closesJars);
      if (isRemote && processors.areAttached()) {
        Collections.addAll(answer, "declined", "");
        compiled = true;
      } else {
        compiled = task.call();
      }
      processors.finish(answer);
      if (processors.areAttached() || options.stream().anyMatch(o -> o.startsWith("-Xplugin"))) {
        reportUsed(answer);
      }
      if (closesJars) {
        files.close();
      } else {
        keep(options, files);
      }
    } catch (IllegalArgumentException badOption) {
      printed.append(badOption.getMessage());
    } catch (Exception | LinkageError | java.util.ServiceConfigurationError crash) {
      crash.printStackTrace(new PrintWriter(printed));
    }
    if (!compiled) {
      boolean warningsCount = options.contains("-Werror") && errors.indexOf("-Werror") >= 0;
      Collections.addAll(answer, "failed", (warningsCount ? warnings : "") + "" + errors + printed);
    }
    return answer;
  }

  private void reportUsed(List<String> answer) throws ReflectiveOperationException {
    List<String> words = observation.drain();
    for (int at = 0; at < words.size(); at += 2) {
      // javac reads these for itself, and foretest follows them already.
      if (!words.get(at + 1).matches("(?s).*\\.(java|class|jar)")) {
        used.add(new ArrayList<>(words.subList(at, at + 2)));
      }
    }
    used.forEach(answer::addAll);
  }

  private void keep(List<String> options, StandardJavaFileManager files) throws IOException {
    // A file manager remembers the modules that it found, and takes their options only once.
    if (options.stream().anyMatch(option -> option.contains("-module"))) {
      files.close();
      return;
    }
    fileManagers.put(options, files);
    if (fileManagers.size() > KEPT_FILE_MANAGERS) {
      fileManagers.remove(fileManagers.keySet().iterator().next()).close();
    }
  }

  /** A proxy covers the methods that newer JDKs added, which a subclass built for 8 cannot. */
  private StandardJavaFileManager observed(StandardJavaFileManager files, List<String> answer) {
    InvocationHandler handler =
        (proxy, method, args) -> {
          Object result;
          try {
            result = method.invoke(files, args);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
          if (method.getName().contains("ForOutput")) {
            // Only javac's own class files have one source as their sibling.
            boolean isCompiled = args[3] instanceof FileObject && !processors.isRunning();
            if (!isCompiled) {
              processors.noteOutput();
            }
            Collections.addAll(answer, "output", path(result), isCompiled ? path(args[3]) : "");
          }
          return result;
        };
    Class<?>[] type = {StandardJavaFileManager.class};
    return (StandardJavaFileManager)
        Proxy.newProxyInstance(getClass().getClassLoader(), type, handler);
  }

  private static String path(Object file) {
    java.net.URI uri = ((FileObject) file).toUri();
    return "file".equals(uri.getScheme()) ? new File(uri).getPath() : "";
  }
}
