package foretest.runner;

import java.lang.annotation.Annotation;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.testng.annotations.Factory;
import org.testng.annotations.Listeners;
import org.testng.annotations.Test;

/** What a class's annotations say. TestNG cannot list tests without running their set-up. */
final class TestNgClass {
  private static final String ANNOTATIONS = "org.testng.annotations.";

  final Class<?> type;

  /** The groups of each enabled test, by id. Those of nested classes count, as for TestNG. */
  final Map<String, Set<String>> tests = new TreeMap<>();

  /** The patterns in its tests' {@code dependsOnGroups} and {@code dependsOnMethods}. */
  private final Set<String> neededGroups = new HashSet<>();

  private final Set<String> neededMethods = new HashSet<>();

  /** Its set-up methods and listener classes that also serve the tests of other classes. */
  final Set<Object> suiteWide = new HashSet<>();

  /** Whether some tests must follow others, or cannot be picked out. */
  boolean mustStayWhole;

  TestNgClass(Class<?> type) {
    this.type = type;
    addSuiteWide(type);
    if (hasFactory()) {
      // Only running a factory tells which tests it makes, so they are all cases of one.
      tests.put(type.getName(), Collections.<String>emptySet());
      mustStayWhole = true;
      return;
    }
    addTestsOf(type);
    for (Class<?> nested : type.getClasses()) {
      addSuiteWide(nested);
      mustStayWhole |= addTestsOf(nested);
    }
    mustStayWhole |= !neededGroups.isEmpty() || !neededMethods.isEmpty() || hasInstanceFields();
  }

  /** One instance serves all of a class's tests, so each finds its fields as the last left them. */
  private boolean hasInstanceFields() {
    for (Class<?> declaring : Reflection.hierarchy(type)) {
      for (Field field : declaring.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
          return true;
        }
      }
    }
    return false;
  }

  static String methodOf(String id) {
    return id.substring(id.indexOf('#') + 1);
  }

  /** TestNG takes a dollar sign as part of a name, unless it ends the pattern. */
  static boolean matchesAny(Collection<String> patterns, Collection<String> names) {
    for (String pattern : patterns) {
      String regex = pattern.replaceAll("(?<!\\\\)\\$(?=.)", "\\\\\\$");
      for (String name : names) {
        if (name.equals(pattern) || Pattern.matches(regex, name)) {
          return true;
        }
      }
    }
    return false;
  }

  /** A method's name with no dot means a method of the same class. */
  boolean mayDependOnOtherClasses() {
    return !neededGroups.isEmpty() || neededMethods.stream().anyMatch(name -> name.contains("."));
  }

  /** The ids of those tests of a class, which may be this one, that this one's tests depend on. */
  List<String> neededTestsOf(TestNgClass other) {
    List<String> needed = new ArrayList<>();
    for (Map.Entry<String, Set<String>> test : other.tests.entrySet()) {
      String method = methodOf(test.getKey());
      List<String> names = new ArrayList<>();
      names.add(test.getKey().replace('#', '.'));
      // An inherited test also goes by the name of the class that declares it.
      for (Class<?> declaring : Reflection.hierarchy(other.type)) {
        if (!declaring.isAssignableFrom(type)) {
          names.add(declaring.getName() + '.' + method);
        }
      }
      if (other == this) {
        names.add(method);
      }
      if (matchesAny(neededGroups, test.getValue()) || matchesAny(neededMethods, names)) {
        needed.add(test.getKey());
      }
    }
    return needed;
  }

  private void addSuiteWide(Class<?> owner) {
    for (Class<?> declaring : Reflection.hierarchy(owner)) {
      Listeners listeners = declaring.getDeclaredAnnotation(Listeners.class);
      if (listeners != null) {
        Collections.addAll(suiteWide, listeners.value());
      }
    }
    for (Method method : Reflection.methods(owner)) {
      String role = setUpRole(method);
      if (role != null && !role.endsWith("Class") && !role.endsWith("Method")) {
        suiteWide.add(method);
      }
    }
  }

  /** Says whether the class has any. */
  private boolean addTestsOf(Class<?> owner) {
    if (Modifier.isAbstract(owner.getModifiers()) || isIgnored(owner)) {
      return false;
    }
    int before = tests.size();
    Set<String> seen = new HashSet<>();
    for (Method method : Reflection.methods(owner)) {
      Test test = testAnnotation(method);
      boolean isFirst =
          test != null && seen.add(method.getName() + Arrays.toString(method.getParameterTypes()));
      if (isFirst
          && test.enabled()
          && method.getReturnType() == void.class
          && Reflection.direct(method, ANNOTATIONS + "Ignore") == null) {
        addTest(owner, method, test);
      }
    }
    return tests.size() > before;
  }

  /**
   * A test has the groups and dependencies of its own annotation, and of every class's above it.
   */
  private void addTest(Class<?> owner, Method method, Test own) {
    List<Test> annotations = new ArrayList<>();
    annotations.add(own);
    for (Class<?> level = owner; level != null; level = level.getSuperclass()) {
      Test ofClass = level.getDeclaredAnnotation(Test.class);
      if (ofClass != null) {
        annotations.add(ofClass);
      }
    }
    Set<String> groups =
        tests.computeIfAbsent(owner.getName() + '#' + method.getName(), id -> new TreeSet<>());
    for (Test annotation : annotations) {
      Collections.addAll(groups, annotation.groups());
      Collections.addAll(neededGroups, annotation.dependsOnGroups());
      Collections.addAll(neededMethods, annotation.dependsOnMethods());
    }
    mustStayWhole |= own.priority() != 0;
  }

  private static boolean isIgnored(Class<?> owner) {
    return Reflection.inherited(owner, ANNOTATIONS + "Ignore") != null
        || owner.getPackage() != null
            && Reflection.direct(owner.getPackage(), ANNOTATIONS + "Ignore") != null;
  }

  /** The method's own annotation, or its class's if that makes it a test; or null. */
  private static Test testAnnotation(Method method) {
    Test own = method.getAnnotation(Test.class);
    if (own != null || setUpRole(method) != null || !Modifier.isPublic(method.getModifiers())) {
      return own;
    }
    return (Test) Reflection.inherited(method.getDeclaringClass(), Test.class.getName());
  }

  /** The name of its {@code Before…} or {@code After…} annotation, or null. */
  private static String setUpRole(Method method) {
    for (Annotation annotation : method.getDeclaredAnnotations()) {
      String name = annotation.annotationType().getName();
      if (name.startsWith(ANNOTATIONS + "Before") || name.startsWith(ANNOTATIONS + "After")) {
        return name;
      }
    }
    return null;
  }

  private boolean hasFactory() {
    for (Method method : type.getMethods()) {
      if (method.isAnnotationPresent(Factory.class)) {
        return true;
      }
    }
    for (Constructor<?> constructor : type.getDeclaredConstructors()) {
      if (constructor.isAnnotationPresent(Factory.class)) {
        return true;
      }
    }
    return false;
  }
}
