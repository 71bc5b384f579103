package foretest.maven;

import java.util.List;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.artifact.Artifact;

/** Resolves jars for foretest's own use, and builds nothing. */
final class Fetch implements Extension.Job {
  private final Channel channel;
  private final Components components;

  Fetch(Channel channel, Components components) {
    this.channel = channel;
    this.components = components;
  }

  @Override
  @SuppressWarnings("deprecation") // getPath() came with Maven 4.
  public void start(MavenSession session) throws Exception {
    MavenProject project = session.getProjects().get(0);
    boolean transitive = Boolean.parseBoolean(channel.option("transitive"));
    for (Artifact jar :
        components.resolve(session, project, channel.list("coordinates"), transitive)) {
      channel.send("fetched", "file", jar.getFile());
    }
  }

  @Override
  public void plan(MavenSession session, MavenProject project, List<MojoExecution> plan) {
    plan.clear();
  }
}
