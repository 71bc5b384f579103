package foretest.maven;

import java.util.List;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;
import org.apache.maven.execution.ProjectExecutionEvent;
import org.apache.maven.execution.ProjectExecutionListener;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.PlexusContainer;

/** Loaded into Maven's core. It passes Maven's events to the job that foretest asked for. */
@Named("foretest")
@Singleton
public final class Extension extends AbstractMavenLifecycleParticipant
    implements ProjectExecutionListener, MojoExecutionListener {
  private final PlexusContainer container;
  private Channel channel;
  private Job job;

  /** Components are looked up late, since some of them depend on listeners such as this one. */
  @Inject
  public Extension(PlexusContainer container) {
    this.container = container;
  }

  /** One reason for starting Maven. */
  interface Job {
    /** Called once the poms are read. */
    void start(MavenSession session) throws Exception;

    /** May change what is going to run in a module. */
    void plan(MavenSession session, MavenProject project, List<MojoExecution> plan)
        throws Exception;

    /** Called with a configured mojo, just before it runs. */
    default void before(MojoExecutionEvent event) throws Exception {}

    /** Called when a mojo has ended, well or not. */
    default void after(MojoExecutionEvent event) throws Exception {}

    /** Called when Maven has nothing left to do. */
    default void finish() throws Exception {}
  }

  @Override
  public void afterProjectsRead(MavenSession session) throws MavenExecutionException {
    try {
      channel = Channel.open();
      channel.send("hello");
      Components components = new Components(container);
      String name = channel.option("job");
      if (name.equals("capture")) {
        job = new Capture(channel, components);
      } else if (name.equals("fetch")) {
        job = new Fetch(channel, components);
      } else {
        job = new TestRun(channel, components);
      }
      job.start(session);
    } catch (Exception e) {
      throw new MavenExecutionException(withCause(e), e);
    }
  }

  @Override
  public void beforeProjectExecution(ProjectExecutionEvent event) {}

  @Override
  public void beforeProjectLifecycleExecution(ProjectExecutionEvent event) {
    try {
      job.plan(event.getSession(), event.getProject(), event.getExecutionPlan());
    } catch (Exception e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  @Override
  public void afterProjectExecutionSuccess(ProjectExecutionEvent event) {
    channel.send("done", "dir", event.getProject().getBasedir());
  }

  @Override
  public void afterProjectExecutionFailure(ProjectExecutionEvent event) {
    channel.send(
        "failed", "dir", event.getProject().getBasedir(), "message", describe(event.getCause()));
  }

  @Override
  public void beforeMojoExecution(MojoExecutionEvent event) throws MojoExecutionException {
    try {
      job.before(event);
    } catch (Exception e) {
      throw new MojoExecutionException(withCause(e), e);
    }
  }

  @Override
  public void afterMojoExecutionSuccess(MojoExecutionEvent event) throws MojoExecutionException {
    try {
      job.after(event);
    } catch (Exception e) {
      throw new MojoExecutionException(withCause(e), e);
    }
  }

  @Override
  public void afterExecutionFailure(MojoExecutionEvent event) {
    try {
      job.after(event);
    } catch (Exception e) {
      event.getCause().addSuppressed(e);
    }
  }

  @Override
  public void afterSessionEnd(MavenSession session) throws MavenExecutionException {
    try {
      if (job != null) {
        job.finish();
      }
    } catch (Exception e) {
      throw new MavenExecutionException(withCause(e), e);
    }
  }

  private static String withCause(Throwable failure) {
    Throwable cause = failure;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    return cause == failure ? failure.toString() : failure.getMessage() + ": " + cause;
  }

  /** Compilers put their messages in the long form. */
  private static String describe(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      Object longMessage = Reflect.field(cause, "longMessage");
      if (longMessage != null) {
        return longMessage.toString();
      }
    }
    return String.valueOf(failure.getMessage());
  }
}
