package foretest.compiler;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jetbrains.kotlin.buildtools.api.CompilationResult;
import org.jetbrains.kotlin.buildtools.api.CompilationService;
import org.jetbrains.kotlin.buildtools.api.KotlinLogger;
import org.jetbrains.kotlin.buildtools.api.ProjectId;
import org.jetbrains.kotlin.buildtools.api.SharedApiClassesClassLoader;
import org.jetbrains.kotlin.buildtools.api.SourcesChanges;
import org.jetbrains.kotlin.buildtools.api.jvm.ClassSnapshotGranularity;
import org.jetbrains.kotlin.buildtools.api.jvm.ClasspathSnapshotBasedIncrementalCompilationApproachParameters;
import org.jetbrains.kotlin.buildtools.api.jvm.ClasspathSnapshotBasedIncrementalJvmCompilationConfiguration;
import org.jetbrains.kotlin.buildtools.api.jvm.JvmCompilationConfiguration;

/** A JVM that runs Kotlin's incremental compiler on request, as {@code kotlin_request.rs} asks. */
@SuppressWarnings("deprecation") // Its successor does not reach back to Kotlin 2.0.
public final class KotlinService {
  private static final int CACHES = 0;
  private static final int DESTINATION = 1;
  private static final int KNOWS_CHANGES = 2;
  private static final int MODIFIED = 3;
  private static final int REMOVED = 4;
  private static final int CLASS_PATH = 5;
  private static final int SNAPSHOTS = 6;
  private static final int IS_WARM_UP = 7;
  private static final int FIRST_ARGUMENT = 8;

  /** After about this many compiles, the JIT makes them no quicker. */
  private static final int WARM_UPS = 15;

  private final CompilationService service;
  private final ProjectId project = new ProjectId.ProjectUUID(UUID.randomUUID());

  /** For each folder of caches, what its last good compile saw of the class path. */
  private final Map<File, List<Object>> compiledAgainst = new HashMap<>();

  /** The requests that only serve to warm the compiler up. They wait for a pause. */
  private final List<Runnable> exercises = new ArrayList<>();

  private int warmUps;

  private KotlinService(CompilationService service) {
    this.service = service;
  }

  /** Serves standard input. The arguments are the compiler's jars. */
  public static void main(String[] jars) throws IOException {
    URL[] urls = new URL[jars.length];
    for (int i = 0; i < jars.length; i++) {
      urls[i] = new File(jars[i]).toURI().toURL();
    }
    ClassLoader loader = new URLClassLoader(urls, SharedApiClassesClassLoader.newInstance());
    KotlinService service = new KotlinService(CompilationService.loadImplementation(loader));
    Requests.serve(service::answer, service::warmUp);
  }

  private boolean warmUp() {
    boolean isDue = !exercises.isEmpty() && warmUps < WARM_UPS;
    if (isDue) {
      exercises.get(warmUps++ % exercises.size()).run();
    }
    return isDue;
  }

  private List<String> answer(List<String> words, List<String> sources) {
    if (Boolean.parseBoolean(words.get(IS_WARM_UP))) {
      exercises.add(() -> outcomeOf(words, sources));
      return new ArrayList<>();
    }
    return outcomeOf(words, sources);
  }

  private List<String> outcomeOf(List<String> words, List<String> sources) {
    Errors errors = new Errors();
    try {
      if (compile(words, files(sources), errors) == CompilationResult.COMPILATION_SUCCESS) {
        return new ArrayList<>();
      }
    } catch (IOException | RuntimeException failure) {
      errors.error("the Kotlin compiler failed", failure);
    }
    return Arrays.asList("failed", errors.text.toString());
  }

  private CompilationResult compile(List<String> words, List<File> sources, Errors errors)
      throws IOException {
    JvmCompilationConfiguration configuration =
        service.makeJvmCompilationConfiguration().useLogger(errors);
    File caches = new File(words.get(CACHES));
    Files.createDirectories(caches.toPath());
    boolean knowsChanges = Boolean.parseBoolean(words.get(KNOWS_CHANGES));
    List<File> modified = lines(words.get(MODIFIED));
    List<File> removed = lines(words.get(REMOVED));
    List<File> snapshots = snapshots(lines(words.get(CLASS_PATH)), lines(words.get(SNAPSHOTS)));
    List<Object> view = viewOf(lines(words.get(CLASS_PATH)), lines(words.get(SNAPSHOTS)));
    // Even a compile with nothing to do takes its time to find that out.
    if (knowsChanges
        && modified.isEmpty()
        && removed.isEmpty()
        && view.equals(compiledAgainst.get(caches))) {
      return CompilationResult.COMPILATION_SUCCESS;
    }
    compiledAgainst.remove(caches);
    ClasspathSnapshotBasedIncrementalJvmCompilationConfiguration incremental =
        configuration.makeClasspathSnapshotBasedIncrementalCompilationConfiguration();
    // These two have a compile that fails leave the classes and the caches as they were.
    incremental.usePreciseCompilationResultsBackup(true);
    incremental.keepIncrementalCompilationCachesInMemory(true);
    incremental.useOutputDirs(Arrays.asList(new File(words.get(DESTINATION)), caches));
    incremental.forceNonIncrementalMode(!knowsChanges);
    configuration.useIncrementalCompilation(
        caches,
        new SourcesChanges.Known(modified, removed),
        new ClasspathSnapshotBasedIncrementalCompilationApproachParameters(
            snapshots, new File(caches, "shrunk-classpath-snapshot.bin")),
        incremental);
    CompilationResult result =
        service.compileJvm(
            project,
            service.makeCompilerExecutionStrategyConfiguration().useInProcessStrategy(),
            configuration,
            sources,
            words.subList(FIRST_ARGUMENT, words.size()));
    if (result == CompilationResult.COMPILATION_SUCCESS) {
      compiledAgainst.put(caches, view);
    }
    return result;
  }

  /** A jar's snapshot is named for its content. A folder's only holds what other code can see. */
  private static List<Object> viewOf(List<File> classPath, List<File> snapshots)
      throws IOException {
    List<Object> view = new ArrayList<>();
    for (int i = 0; i < snapshots.size(); i++) {
      File snapshot = snapshots.get(i);
      if (classPath.get(i).isDirectory()) {
        view.add(ByteBuffer.wrap(Files.readAllBytes(snapshot.toPath())));
      } else if (classPath.get(i).exists()) {
        view.add(snapshot);
      }
    }
    return view;
  }

  /** Another project may be making the same snapshot, so each appears whole or not at all. */
  private List<File> snapshots(List<File> classPath, List<File> snapshots) throws IOException {
    List<File> made = new ArrayList<>();
    for (int i = 0; i < snapshots.size(); i++) {
      File entry = classPath.get(i);
      File snapshot = snapshots.get(i);
      if (entry.exists() && !snapshot.exists()) {
        Files.createDirectories(snapshot.getParentFile().toPath());
        File partial = File.createTempFile("partial", "", snapshot.getParentFile());
        ClassSnapshotGranularity detail =
            entry.isDirectory()
                ? ClassSnapshotGranularity.CLASS_MEMBER_LEVEL
                : ClassSnapshotGranularity.CLASS_LEVEL;
        service.calculateClasspathSnapshot(entry, detail).saveSnapshot(partial);
        Files.move(partial.toPath(), snapshot.toPath(), StandardCopyOption.ATOMIC_MOVE);
      }
      if (entry.exists()) {
        made.add(snapshot);
      }
    }
    return made;
  }

  private static List<File> lines(String paths) {
    return files(paths.isEmpty() ? new ArrayList<>() : Arrays.asList(paths.split("\n")));
  }

  private static List<File> files(List<String> paths) {
    List<File> files = new ArrayList<>();
    paths.forEach(path -> files.add(new File(path)));
    return files;
  }

  /** The interface differs between versions, so none of these is marked as overriding. */
  private static final class Errors implements KotlinLogger {
    final StringWriter text = new StringWriter();

    public boolean isDebugEnabled() {
      return false;
    }

    public void error(String message, Throwable cause) {
      text.append("e: ").append(message).append('\n');
      if (cause != null) {
        cause.printStackTrace(new PrintWriter(text));
      }
    }

    public void warn(String message) {}

    public void warn(String message, Throwable cause) {}

    public void info(String message) {}

    public void debug(String message) {}

    public void lifecycle(String message) {}
  }
}
