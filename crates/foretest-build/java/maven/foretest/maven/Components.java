package foretest.maven;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.lifecycle.LifecycleExecutor;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;
import org.apache.maven.toolchain.Toolchain;
import org.apache.maven.toolchain.ToolchainManager;
import org.codehaus.plexus.PlexusContainer;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResult;
import org.eclipse.aether.resolution.DependencyRequest;
import org.eclipse.aether.util.filter.DependencyFilterUtils;

/** The services of Maven's that the jobs use. */
final class Components {
  private final PlexusContainer container;

  Components(PlexusContainer container) {
    this.container = container;
  }

  /** What Maven would run in a module to reach a phase. */
  List<MojoExecution> planOf(MavenSession session, MavenProject project, String phase)
      throws Exception {
    MavenSession own = session.clone();
    own.setCurrentProject(project);
    return container
        .lookup(LifecycleExecutor.class)
        .calculateExecutionPlan(own, phase)
        .getMojoExecutions();
  }

  /** The {@code java} of the toolchain that is asked for, or else of the module's; or null. */
  @SuppressWarnings("unchecked")
  String toolchainJava(MavenSession session, Object wanted) throws Exception {
    ToolchainManager manager = container.lookup(ToolchainManager.class);
    if (wanted == null) {
      Toolchain chosen = manager.getToolchainFromBuildContext("jdk", session);
      return chosen == null ? null : chosen.findTool("java");
    }
    List<Toolchain> found = manager.getToolchains(session, "jdk", (Map<String, String>) wanted);
    if (found.isEmpty()) {
      throw new IllegalArgumentException("no toolchain matches " + wanted);
    }
    return found.get(0).findTool("java");
  }

  /** Resolves {@code group:artifact:version[:classifier]}, with the user's mirrors and cache. */
  List<Artifact> resolve(
      MavenSession session, MavenProject project, List<String> coordinates, boolean transitive)
      throws Exception {
    RepositorySystem system = container.lookup(RepositorySystem.class);
    // Maven 4 refuses a list that has a repository twice.
    Map<String, RemoteRepository> byId = new LinkedHashMap<>();
    project.getRemotePluginRepositories().forEach(each -> byId.putIfAbsent(each.getId(), each));
    project.getRemoteProjectRepositories().forEach(each -> byId.putIfAbsent(each.getId(), each));
    List<RemoteRepository> repositories = new ArrayList<>(byId.values());
    CollectRequest graph = new CollectRequest().setRepositories(repositories);
    List<ArtifactRequest> alone = new ArrayList<>();
    for (String text : coordinates) {
      String[] parts = text.split(":");
      String classifier = parts.length > 3 ? parts[3] : "";
      Artifact artifact = new DefaultArtifact(parts[0], parts[1], classifier, "jar", parts[2]);
      graph.addDependency(new Dependency(artifact, "compile"));
      alone.add(new ArtifactRequest(artifact, repositories, null));
    }
    DependencyRequest closure =
        new DependencyRequest(graph, DependencyFilterUtils.classpathFilter("runtime"));
    List<ArtifactResult> results =
        transitive
            ? system
                .resolveDependencies(session.getRepositorySession(), closure)
                .getArtifactResults()
            : system.resolveArtifacts(session.getRepositorySession(), alone);
    List<Artifact> artifacts = new ArrayList<>();
    results.forEach(result -> artifacts.add(result.getArtifact()));
    return artifacts;
  }
}
