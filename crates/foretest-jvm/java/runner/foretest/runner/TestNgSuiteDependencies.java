package foretest.runner;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.testng.xml.XmlClass;

/**
 * What a root needs of its suite's other classes. This errs towards more classes: TestNG itself
 * then works out which of their methods run, and in what order.
 */
final class TestNgSuiteDependencies {
  private final TestNgClass root;
  private final Request request;

  /** The classes with tests that the root's tests depend on, directly or through others. */
  final List<TestNgClass> dependedOn = new ArrayList<>();

  TestNgSuiteDependencies(TestNgClass root, Request request) {
    this.root = root;
    this.request = request;
    if (root.mayDependOnOtherClasses()) {
      List<TestNgClass> others = load(request.allClasses);
      addDependenciesOf(root, others);
      for (int i = 0; i < dependedOn.size(); i++) {
        addDependenciesOf(dependedOn.get(i), others);
      }
    }
  }

  private void addDependenciesOf(TestNgClass dependant, List<TestNgClass> others) {
    for (TestNgClass other : others) {
      if (!dependedOn.contains(other) && !dependant.neededTestsOf(other).isEmpty()) {
        dependedOn.add(other);
      }
    }
  }

  /** The groups of each test that another depends on, in the root or elsewhere. */
  List<Set<String>> groupsOfNeededTests() {
    List<TestNgClass> classes = new ArrayList<>(dependedOn);
    classes.add(root);
    List<Set<String>> groups = new ArrayList<>();
    for (TestNgClass dependant : classes) {
      for (TestNgClass other : classes) {
        for (String id : dependant.neededTestsOf(other)) {
          groups.add(other.tests.get(id));
        }
      }
    }
    return groups;
  }

  /** Those depended on, and without their tests the classes that set up or listen for all. */
  List<XmlClass> classes() {
    List<XmlClass> classes = new ArrayList<>();
    Set<Object> provided = new HashSet<>(root.suiteWide);
    for (TestNgClass other : dependedOn) {
      classes.add(new XmlClass(other.type));
      provided.addAll(other.suiteWide);
    }
    for (TestNgClass other : load(request.setUpClasses)) {
      if (!provided.containsAll(other.suiteWide)) {
        provided.addAll(other.suiteWide);
        XmlClass setUpOnly = new XmlClass(other.type);
        for (String id : other.tests.keySet()) {
          setUpOnly.getExcludedMethods().add(TestNgClass.methodOf(id));
        }
        classes.add(setUpOnly);
      }
    }
    return classes;
  }

  private List<TestNgClass> load(List<String> names) {
    List<TestNgClass> classes = new ArrayList<>();
    for (String name : names) {
      Class<?> type = Reflection.find(name);
      if (type != null && type != root.type && !Modifier.isAbstract(type.getModifiers())) {
        classes.add(new TestNgClass(type));
      }
    }
    return classes;
  }
}
