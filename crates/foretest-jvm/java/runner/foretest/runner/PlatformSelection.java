package foretest.runner;

import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.platform.engine.ConfigurationParameters;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.TestTag;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Gives ids to what the engines discovered, and keeps the tests that a request wants. */
final class PlatformSelection implements PostDiscoveryFilter {
  private final Request request;
  private final JupiterRoot jupiterRoot;
  private final List<PostDiscoveryFilter> tagFilters = new ArrayList<>();
  private final Map<String, Set<String>> parameterLists = new HashMap<>();
  private final Map<TestDescriptor, TestName> names = new HashMap<>();
  private final List<TestDescriptor> kept = new ArrayList<>();

  PlatformSelection(Settings settings, Request request, JupiterRoot jupiterRoot) {
    this.request = request;
    this.jupiterRoot = jupiterRoot;
    if (!settings.includeTags.isEmpty()) {
      tagFilters.add(TagFilter.includeTags(settings.includeTags));
    }
    if (!settings.excludeTags.isEmpty()) {
      tagFilters.add(TagFilter.excludeTags(settings.excludeTags));
    }
  }

  @Override
  public FilterResult apply(TestDescriptor descriptor) {
    if (!names.containsKey(descriptor)) {
      // An engine's whole tree is named at first sight, while nothing has been removed from it.
      TestDescriptor top = descriptor;
      while (top.getParent().isPresent()) {
        top = top.getParent().get();
      }
      if (request.runs) {
        jupiterRoot.insertInto(top);
      }
      noteOverloads(top);
      nameAll(top, rootName());
    }
    String id = names.get(descriptor).id;
    if (id.isEmpty()) {
      return FilterResult.included("a container");
    }
    boolean wanted = request.wants(id);
    for (PostDiscoveryFilter filter : tagFilters) {
      wanted = wanted && filter.apply(descriptor).included();
    }
    if (wanted) {
      kept.add(descriptor);
    }
    return wanted ? FilterResult.included("selected") : FilterResult.excluded("not selected");
  }

  TestName rootName() {
    return TestName.ofContainer(request.root);
  }

  /** In a container's name, the invocation holds the labels that its tests' names will need. */
  TestName name(TestName parent, TestSource source, String label, boolean isTest) {
    String labels = parent.invocation.isEmpty() ? label : parent.invocation + " > " + label;
    if (!parent.id.isEmpty()) {
      return new TestName(parent.className, parent.id, labels);
    }
    if (source instanceof MethodSource) {
      MethodSource method = (MethodSource) source;
      String id = plainId(method);
      Set<String> overloads = parameterLists.get(id);
      if (overloads != null && overloads.size() > 1) {
        id += '(' + parameters(method) + ')';
      }
      boolean isInRepeat = parent.invocation.startsWith("[");
      return new TestName(method.getClassName(), id, isInRepeat ? parent.invocation : "");
    }
    if (isTest) {
      return new TestName(parent.className, parent.className + '#' + labels, "");
    }
    if (source instanceof ClassSource) {
      String className = ((ClassSource) source).getClassName();
      boolean isRepeat = className.equals(parent.className) && label.startsWith("[");
      return new TestName(className, "", isRepeat ? labels : parent.invocation);
    }
    return new TestName(parent.className, "", labels);
  }

  /** The ids and tags of the tests that no filter removed. */
  Map<String, Set<String>> testsIn(TestPlan plan) {
    Set<String> planned = new HashSet<>();
    for (TestIdentifier engine : plan.getRoots()) {
      for (TestIdentifier node : plan.getDescendants(engine)) {
        planned.add(node.getUniqueId());
      }
    }
    Map<String, Set<String>> tests = new LinkedHashMap<>();
    for (TestDescriptor descriptor : kept) {
      String uniqueId = descriptor.getUniqueId().toString();
      // The methods of a parameterized class join the plan only when it runs.
      if (planned.contains(uniqueId) || uniqueId.contains("class-template:")) {
        String id = names.get(descriptor).id;
        tests.putIfAbsent(id, new TreeSet<String>());
        for (TestTag tag : descriptor.getTags()) {
          tests.get(id).add(tag.getName());
        }
      }
    }
    return tests;
  }

  /** Whether the tests may rely on each other, or their engine may be unable to run one alone. */
  boolean mustStayWhole(ConfigurationParameters configuration) {
    String lifecycle = configuration.get("junit.jupiter.testinstance.lifecycle.default").orElse("");
    String order = configuration.get("junit.jupiter.testmethod.order.default").orElse("Random");
    if (lifecycle.trim().equalsIgnoreCase("per_class") || !order.trim().endsWith("Random")) {
      return true;
    }
    Set<String> classNames = new HashSet<>();
    classNames.add(request.root);
    for (TestDescriptor descriptor : kept) {
      String uniqueId = descriptor.getUniqueId().toString();
      if (!uniqueId.contains("[engine:junit-jupiter]")
          && !uniqueId.contains("[engine:junit-vintage]")) {
        return true;
      }
      classNames.add(names.get(descriptor).className);
    }
    for (String className : classNames) {
      Class<?> type = Reflection.find(className);
      if (type != null && sharesStateOrOrder(type)) {
        return true;
      }
    }
    return false;
  }

  private static boolean sharesStateOrOrder(Class<?> type) {
    Annotation lifecycle = Reflection.inherited(type, "org.junit.jupiter.api.TestInstance");
    return lifecycle != null && Reflection.value(lifecycle).toString().equals("PER_CLASS")
        || Reflection.inherited(type, "org.junit.jupiter.api.TestMethodOrder") != null
        || Reflection.inherited(type, "org.junit.jupiter.api.TestClassOrder") != null
        || Reflection.hasJUnit4Order(type)
        // The Vintage engine cannot filter a nested JUnit 3 suite.
        || Reflection.suiteMethod(type) != null;
  }

  private void noteOverloads(TestDescriptor descriptor) {
    TestSource source = descriptor.getSource().orElse(null);
    if (source instanceof MethodSource) {
      String id = plainId((MethodSource) source);
      parameterLists.putIfAbsent(id, new HashSet<String>());
      parameterLists.get(id).add(parameters((MethodSource) source));
      return;
    }
    for (TestDescriptor child : descriptor.getChildren()) {
      noteOverloads(child);
    }
  }

  private void nameAll(TestDescriptor descriptor, TestName name) {
    names.put(descriptor, name);
    for (TestDescriptor child : descriptor.getChildren()) {
      TestSource source = child.getSource().orElse(null);
      boolean isEngine = isEngine(child.getUniqueId().toString());
      nameAll(child, isEngine ? name : name(name, source, child.getDisplayName(), child.isTest()));
    }
  }

  /** A suite holds engines of its own, whose names are no part of an id. */
  static boolean isEngine(String uniqueId) {
    return uniqueId.startsWith("[engine:", uniqueId.lastIndexOf('['));
  }

  private static String plainId(MethodSource method) {
    return method.getClassName() + '#' + method.getMethodName();
  }

  private static String parameters(MethodSource method) {
    String types = method.getMethodParameterTypes();
    return types == null ? "" : types.replace(" ", "");
  }
}
