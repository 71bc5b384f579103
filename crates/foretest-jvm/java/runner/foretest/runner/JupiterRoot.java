package foretest.runner;

import java.lang.reflect.Method;
import java.util.ArrayList;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.support.descriptor.AbstractTestDescriptor;
import org.junit.platform.engine.support.hierarchical.EngineExecutionContext;
import org.junit.platform.engine.support.hierarchical.Node;

/**
 * One root extension context for the whole JVM. The build runs Jupiter once, so its root store
 * lasts until every class has run. Here each request runs Jupiter anew. So a node between the
 * engine and its classes hands them a root context that no request closes.
 */
final class JupiterRoot {
  private final RootStore store;
  private Node<EngineExecutionContext> engine;
  private EngineExecutionContext lasting;

  JupiterRoot(Events events) {
    store = new RootStore(events);
  }

  /** Puts the node into an engine's tree, if that is Jupiter's. */
  void insertInto(TestDescriptor top) {
    if (top.getUniqueId().toString().equals("[engine:junit-jupiter]") && top instanceof Node) {
      TestDescriptor node = new ContextNode(top);
      for (TestDescriptor child : new ArrayList<TestDescriptor>(top.getChildren())) {
        top.removeChild(child);
        node.addChild(child);
      }
      top.addChild(node);
    }
  }

  void endRequest() {
    store.endRequest();
  }

  /** Has Jupiter close the store's resources, by the rules of its own version. */
  void close() throws ReflectiveOperationException {
    Method cleanUp = Reflection.method(Node.class, "cleanUp", 1);
    // Jupiter 5.0 closes nothing.
    if (lasting != null && cleanUp != null) {
      cleanUp.invoke(engine, lasting);
    }
  }

  @SuppressWarnings("unchecked")
  private EngineExecutionContext withLastingRoot(TestDescriptor top, EngineExecutionContext given)
      throws Exception {
    extendRequestStore(given);
    if (lasting == null) {
      engine = (Node<EngineExecutionContext>) top;
      lasting = engine.prepare(given);
      store.observe(Reflection.call(lasting, "getExtensionContext"));
    }
    Object builder = Reflection.call(given, "extend");
    Reflection.call(
        builder, "withExtensionContext", Reflection.call(lasting, "getExtensionContext"));
    Reflection.call(
        builder, "withExtensionRegistry", Reflection.call(lasting, "getExtensionRegistry"));
    return (EngineExecutionContext) Reflection.call(builder, "build");
  }

  /**
   * Since 5.13 the root store lies in one that ends with the request. The session's replaces it.
   */
  private static void extendRequestStore(Object context) throws ReflectiveOperationException {
    if (Reflection.method(context.getClass(), "getLauncherStoreFacade", 0) != null) {
      Object stores = Reflection.call(context, "getLauncherStoreFacade");
      Object ofSession = Reflection.field(stores, "sessionLevelStore").get(stores);
      Reflection.field(stores, "requestLevelStore").set(stores, ofSession);
    }
  }

  /** Its id is that of an engine, so that it is no part of any test's name. */
  private final class ContextNode extends AbstractTestDescriptor
      implements Node<EngineExecutionContext> {
    private final TestDescriptor top;

    ContextNode(TestDescriptor top) {
      super(top.getUniqueId().append("engine", "foretest"), top.getDisplayName());
      this.top = top;
    }

    @Override
    public Type getType() {
      return Type.CONTAINER;
    }

    @Override
    public EngineExecutionContext prepare(EngineExecutionContext given) throws Exception {
      try {
        return withLastingRoot(top, given);
      } catch (ReflectiveOperationException | RuntimeException otherInternals) {
        // The store then ends with the request. A test that minds is tried in the build tool.
        return given;
      }
    }
  }
}
