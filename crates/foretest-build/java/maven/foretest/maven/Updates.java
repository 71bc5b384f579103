package foretest.maven;

import java.io.File;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.eventspy.AbstractEventSpy;
import org.eclipse.aether.RepositoryEvent;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.metadata.Metadata;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.repository.RepositoryPolicy;

/** Works out when Maven would next ask a repository about a version range or a snapshot. */
@Named("foretest-updates")
@Singleton
public final class Updates extends AbstractEventSpy {
  static final long NEVER = Long.MAX_VALUE;

  private static final AtomicLong NEXT = new AtomicLong(NEVER);

  /** Maven makes the one instance. */
  public Updates() {}

  /** In milliseconds since 1970. */
  static long next() {
    return NEXT.get();
  }

  @Override
  public void onEvent(Object any) {
    if (!(any instanceof RepositoryEvent)) {
      return;
    }
    RepositoryEvent event = (RepositoryEvent) any;
    if (event.getType() != RepositoryEvent.EventType.METADATA_RESOLVING
        || !(event.getRepository() instanceof RemoteRepository)
        || event.getSession().isOffline()) {
      return;
    }
    Metadata.Nature nature = event.getMetadata().getNature();
    if (nature != Metadata.Nature.SNAPSHOT) {
      note(event, false);
    }
    if (nature != Metadata.Nature.RELEASE) {
      note(event, true);
    }
  }

  private static void note(RepositoryEvent event, boolean forSnapshots) {
    RepositoryPolicy own = ((RemoteRepository) event.getRepository()).getPolicy(forSnapshots);
    if (own.isEnabled()) {
      String forced = event.getSession().getUpdatePolicy();
      String policy = forced == null || forced.isEmpty() ? own.getUpdatePolicy() : forced;
      NEXT.accumulateAndGet(nextUpdate(policy, event), Math::min);
    }
  }

  private static long nextUpdate(String policy, RepositoryEvent event) {
    long now = System.currentTimeMillis();
    if (policy.equals(RepositoryPolicy.UPDATE_POLICY_NEVER)) {
      return NEVER;
    } else if (policy.equals(RepositoryPolicy.UPDATE_POLICY_DAILY) || policy.isEmpty()) {
      ZoneId zone = ZoneId.systemDefault();
      return LocalDate.now(zone).plusDays(1).atStartOfDay(zone).toInstant().toEpochMilli();
    } else if (policy.matches("interval:\\d{1,9}")) {
      long interval = TimeUnit.MINUTES.toMillis(Long.parseLong(policy.split(":")[1]));
      long due = lastUpdate(event) + interval;
      return due > now ? due : now + interval;
    }
    return now;
  }

  @SuppressWarnings("deprecation") // Their successors came with Maven 4.
  private static long lastUpdate(RepositoryEvent event) {
    RepositorySystemSession session = event.getSession();
    RemoteRepository repository = (RemoteRepository) event.getRepository();
    String path =
        session
            .getLocalRepositoryManager()
            .getPathForRemoteMetadata(event.getMetadata(), repository, "project");
    File metadata = new File(session.getLocalRepository().getBasedir(), path);
    return new File(metadata.getParent(), "resolver-status.properties").lastModified();
  }
}
