package foretest.runner;

import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** The JUnit Platform, through the part of its API that versions 1.0 to 6 share. */
final class PlatformDriver extends Driver {
  /** Up to this many tests, naming their methods is quicker than discovering their class. */
  private static final int FEW_TESTS = 8;

  private final JupiterRoot jupiterRoot;
  private PlanListeners planListeners;
  private Launcher launcher;
  private AutoCloseable session;

  PlatformDriver(Settings settings, Events events) {
    super(settings, events);
    jupiterRoot = new JupiterRoot(events);
  }

  @Override
  void warmUp() throws ReflectiveOperationException {
    Class<?> sample = Class.forName("foretest.runner.JupiterSample");
    for (String own : new String[] {"PlatformListener", "PlatformSelection", "TestName"}) {
      Class.forName("foretest.runner." + own);
    }
    Thread.currentThread().setContextClassLoader(new OnlyJupiter());
    try {
      LauncherFactory.create()
          .execute(
              LauncherDiscoveryRequestBuilder.request()
                  .selectors(
                      DiscoverySelectors.selectMethod(sample, sample.getDeclaredMethod("fails")),
                      DiscoverySelectors.selectClass(sample))
                  .build());
    } finally {
      Thread.currentThread().setContextClassLoader(Reflection.loader());
    }
  }

  /** One session spans the JVM, as in the build, so its listeners set up only once. */
  @Override
  void prepare() throws IOException, ReflectiveOperationException {
    if (launcher != null) {
      return;
    }
    Class<?> configType = Reflection.find("org.junit.platform.launcher.core.LauncherConfig");
    Class<?> sessionType = Reflection.find("org.junit.platform.launcher.LauncherSession");
    if (configType == null) {
      launcher = LauncherFactory.create();
      return;
    }
    Object builder = configType.getMethod("builder").invoke(null);
    if (PlanListeners.areRegistered()) {
      Reflection.call(builder, "enableTestExecutionListenerAutoRegistration", false);
      planListeners = new PlanListeners(newRequest().build().getConfigurationParameters());
    }
    Object config = Reflection.call(builder, "build");
    if (sessionType == null) {
      launcher =
          (Launcher) LauncherFactory.class.getMethod("create", configType).invoke(null, config);
    } else {
      session =
          (AutoCloseable)
              LauncherFactory.class.getMethod("openSession", configType).invoke(null, config);
      launcher = (Launcher) sessionType.getMethod("getLauncher").invoke(session);
    }
  }

  private LauncherDiscoveryRequestBuilder newRequest() {
    return LauncherDiscoveryRequestBuilder.request()
        .configurationParameters(settings.configuration)
        // GraalVM's plugin turns it on, and would take the ids of each request for its next build.
        .configurationParameter("junit.platform.listeners.uid.tracking.enabled", "false");
  }

  @Override
  void serve(Class<?> root, Request request) {
    PlatformSelection selection = new PlatformSelection(settings, request, jupiterRoot);
    LauncherDiscoveryRequestBuilder builder =
        newRequest().selectors(selectors(root, request)).filters(selection);
    if (!settings.includeEngines.isEmpty()) {
      builder.filters(EngineFilter.includeEngines(settings.includeEngines));
    }
    if (!settings.excludeEngines.isEmpty()) {
      builder.filters(EngineFilter.excludeEngines(settings.excludeEngines));
    }
    LauncherDiscoveryRequest discovery = builder.build();
    if (request.runs) {
      List<TestExecutionListener> listeners = new ArrayList<>();
      if (planListeners != null) {
        listeners.addAll(planListeners.forOneRequest());
      }
      listeners.add(new PlatformListener(events, selection, planListeners));
      launcher.execute(discovery, listeners.toArray(new TestExecutionListener[0]));
      jupiterRoot.endRequest();
    } else {
      events.listed(
          selection.testsIn(launcher.discover(discovery)),
          selection.mustStayWhole(discovery.getConfigurationParameters()));
    }
  }

  @Override
  void close() throws Exception {
    try {
      jupiterRoot.close();
    } finally {
      if (planListeners != null) {
        planListeners.finish();
      }
      if (session != null) {
        session.close();
      }
    }
  }

  private static List<DiscoverySelector> selectors(Class<?> root, Request request) {
    List<DiscoverySelector> selectors = new ArrayList<>();
    if (!request.wantsAll && request.ids.size() <= FEW_TESTS) {
      for (String id : request.ids) {
        Method method = plainJupiterTest(root, id);
        if (method != null) {
          selectors.add(DiscoverySelectors.selectMethod(root, method));
        }
      }
    }
    if (selectors.isEmpty() || selectors.size() < request.ids.size()) {
      selectors.clear();
      selectors.add(DiscoverySelectors.selectClass(root));
    }
    return selectors;
  }

  /** The root's only method with this id, if that is an ordinary Jupiter test; or else null. */
  private static Method plainJupiterTest(Class<?> root, String id) {
    String prefix = root.getName() + '#';
    if (!id.startsWith(prefix)) {
      return null;
    }
    String name = id.substring(prefix.length());
    List<Method> named = new ArrayList<>();
    for (Method method : Reflection.methods(root)) {
      if (method.getName().equals(name)) {
        named.add(method);
      }
    }
    boolean isPlain =
        named.size() == 1 && Reflection.direct(named.get(0), "org.junit.jupiter.api.Test") != null;
    return isPlain ? named.get(0) : null;
  }

  /** Hides the project's configuration, listeners and other engines from the warm-up. */
  private static final class OnlyJupiter extends ClassLoader {
    OnlyJupiter() {
      super(Reflection.loader());
    }

    @Override
    public URL getResource(String name) {
      return null;
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
      List<URL> shown = new ArrayList<>();
      if (name.endsWith(".TestEngine")) {
        for (URL url : Collections.list(super.getResources(name))) {
          if (url.getPath().contains("junit-jupiter-engine")) {
            shown.add(url);
          }
        }
      }
      return Collections.enumeration(shown);
    }
  }
}
