package foretest.maven;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.maven.model.Build;
import org.apache.maven.project.MavenProject;

/** The files that one step wrote and left. */
final class Written {
  private final Build build;
  private final Set<Path> files;
  private final Set<Path> reads;

  Written(MavenProject project, Map<?, ?> accesses) {
    build = project.getBuild();
    files = paths(accesses.get("writes"));
    files.removeIf(file -> !Files.isRegularFile(file));
    reads = paths(accesses.get("reads"));
  }

  private static Set<Path> paths(Object names) {
    Set<Path> paths = new HashSet<>();
    if (names != null) {
      ((List<?>) names).forEach(name -> paths.add(Paths.get(name.toString())));
    }
    return paths;
  }

  /** The entries of the build's own folder that hold some of them. */
  Set<Path> inBuildFolder() {
    Path folder = Paths.get(build.getDirectory());
    Set<Path> entries = new TreeSet<>();
    for (Path file : files) {
      if (file.startsWith(folder)) {
        entries.add(folder.resolve(folder.relativize(file).getName(0)));
      }
    }
    return entries;
  }

  /**
   * A step may note in the build's folder that it is done, while its products went to the staged
   * folders. The user's next build would then skip it, so that build gets the products too.
   */
  void completeUsualOutputs(String[] usualOutputs) throws IOException {
    if (!inBuildFolder().isEmpty()) {
      copy(Paths.get(build.getOutputDirectory()), Paths.get(usualOutputs[0]));
      copy(Paths.get(build.getTestOutputDirectory()), Paths.get(usualOutputs[1]));
    }
  }

  private void copy(Path staged, Path usual) throws IOException {
    for (Path file : files) {
      // A class that was only rewritten would make its source look compiled.
      boolean isRewrittenClass = file.toString().endsWith(".class") && reads.contains(file);
      if (file.startsWith(staged) && !isRewrittenClass) {
        Path copy = usual.resolve(staged.relativize(file));
        Files.createDirectories(copy.getParent());
        Files.copy(file, copy, StandardCopyOption.REPLACE_EXISTING);
      }
    }
  }
}
