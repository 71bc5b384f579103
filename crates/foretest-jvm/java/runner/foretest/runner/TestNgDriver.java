package foretest.runner;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.testng.ITestNGListener;
import org.testng.TestNG;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlInclude;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

/** TestNG. Each request is a suite of its own, with what its root needs of other classes. */
final class TestNgDriver extends Driver {
  /**
   * The tag of a test that depends on one which the group filters leave out. What happens then
   * differs between the build tools. {@code runner.rs} has the same text.
   */
  private static final String NEEDS_BUILD_TOOL = "foretest:build-tool";

  private boolean hasRunTests;

  TestNgDriver(Settings settings, Events events) {
    super(settings, events);
  }

  @Override
  void warmUp() {
    new XmlTest(new XmlSuite());
    new TestNG(false);
  }

  @Override
  void serve(Class<?> type, Request request) {
    TestNgClass root = new TestNgClass(type);
    TestNgSuiteDependencies dependencies = new TestNgSuiteDependencies(root, request);
    if (request.runs && !dependencies.dependedOn.isEmpty()) {
      // The build runs each test once in a JVM, and here those depended on would run twice.
      events.requireNewJvm();
      if (hasRunTests) {
        return;
      }
    }
    boolean isReproducible =
        dependencies.groupsOfNeededTests().stream().allMatch(this::passesGroupFilters);
    Map<String, Set<String>> tests = new TreeMap<>();
    for (Map.Entry<String, Set<String>> test : root.tests.entrySet()) {
      boolean isFactory = test.getKey().equals(request.root);
      if (request.wants(test.getKey()) && (isFactory || passesGroupFilters(test.getValue()))) {
        Set<String> tags = new TreeSet<>(test.getValue());
        if (!isReproducible) {
          tags.add(NEEDS_BUILD_TOOL);
        }
        tests.put(test.getKey(), tags);
      }
    }
    events.listed(tests, root.mustStayWhole);
    if (request.runs && !tests.isEmpty()) {
      hasRunTests = true;
      events.started(Events.ROOT);
      List<XmlClass> classes = dependencies.classes();
      TestNG testng = new TestNG(false);
      testng.setVerbose(0);
      ITestNGListener listener = new TestNgListener(events, root, classes);
      testng.addListener(listener);
      classes.add(selection(root, request));
      testng.setXmlSuites(Collections.singletonList(suiteOf(classes, request.root)));
      testng.run();
    }
  }

  private XmlSuite suiteOf(List<XmlClass> classes, String name) {
    XmlSuite suite = new XmlSuite();
    suite.setName("foretest");
    // Surefire offers the system properties to @Parameters.
    suite.setParameters(new TreeMap<>(settings.systemProperties));
    XmlTest test = new XmlTest(suite);
    test.setName(name);
    test.setIncludedGroups(new ArrayList<>(settings.includeTags));
    test.setExcludedGroups(new ArrayList<>(settings.excludeTags));
    test.setXmlClasses(classes);
    return suite;
  }

  private static XmlClass selection(TestNgClass root, Request request) {
    XmlClass selected = new XmlClass(root.type);
    if (!root.mustStayWhole && !request.wantsAll) {
      for (String id : request.ids) {
        selected.getIncludedMethods().add(new XmlInclude(TestNgClass.methodOf(id)));
      }
    }
    return selected;
  }

  private boolean passesGroupFilters(Set<String> groups) {
    return (settings.includeTags.isEmpty() || TestNgClass.matchesAny(settings.includeTags, groups))
        && !TestNgClass.matchesAny(settings.excludeTags, groups);
  }
}
