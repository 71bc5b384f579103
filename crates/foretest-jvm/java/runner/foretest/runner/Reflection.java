package foretest.runner;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Questions about test classes. Annotations go by name, since old frameworks lack some. */
final class Reflection {
  private Reflection() {}

  static ClassLoader loader() {
    ClassLoader project = ProjectLoader.current;
    return project != null ? project : Reflection.class.getClassLoader();
  }

  /** The class, not initialised, or null. */
  static Class<?> find(String name) {
    try {
      return Class.forName(name, false, loader());
    } catch (ClassNotFoundException | LinkageError absent) {
      return null;
    }
  }

  /** The type, then its superclasses and interfaces, without {@code Object}. */
  static Set<Class<?>> hierarchy(Class<?> type) {
    Set<Class<?>> types = new LinkedHashSet<>();
    if (type != null && type != Object.class) {
      types.add(type);
      types.addAll(hierarchy(type.getSuperclass()));
      for (Class<?> implemented : type.getInterfaces()) {
        types.addAll(hierarchy(implemented));
      }
    }
    return types;
  }

  /** The methods declared anywhere in the hierarchy, overridden ones too. */
  static List<Method> methods(Class<?> type) {
    List<Method> methods = new ArrayList<>();
    for (Class<?> declaring : hierarchy(type)) {
      Collections.addAll(methods, declaring.getDeclaredMethods());
    }
    return methods;
  }

  /** The first method in the hierarchy with this name and number of parameters, or null. */
  static Method method(Class<?> type, String name, int parameters) {
    for (Method method : methods(type)) {
      if (method.getName().equals(name) && method.getParameterCount() == parameters) {
        return method;
      }
    }
    return null;
  }

  /** Calls a method that not every version of a framework has, or that it keeps to itself. */
  static Object call(Object target, String name, Object... args)
      throws ReflectiveOperationException {
    Method method = method(target.getClass(), name, args.length);
    if (method == null) {
      throw new NoSuchMethodException(name);
    }
    method.setAccessible(true);
    return method.invoke(target, args);
  }

  static Field field(Object target, String name) throws NoSuchFieldException {
    for (Class<?> declaring : hierarchy(target.getClass())) {
      for (Field field : declaring.getDeclaredFields()) {
        if (field.getName().equals(name)) {
          field.setAccessible(true);
          return field;
        }
      }
    }
    throw new NoSuchFieldException(name);
  }

  /** The annotation on the type or a supertype, directly or through another annotation; or null. */
  static Annotation inherited(Class<?> type, String name) {
    Set<Class<?>> seen = new HashSet<>();
    for (Class<?> declaring : hierarchy(type)) {
      Annotation found = composed(declaring, name, seen);
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  private static Annotation composed(Class<?> type, String name, Set<Class<?>> seen) {
    Annotation found = direct(type, name);
    for (Annotation other : type.getDeclaredAnnotations()) {
      if (found == null && seen.add(other.annotationType())) {
        found = composed(other.annotationType(), name, seen);
      }
    }
    return found;
  }

  static Annotation direct(AnnotatedElement element, String name) {
    for (Annotation annotation : element.getDeclaredAnnotations()) {
      if (annotation.annotationType().getName().equals(name)) {
        return annotation;
      }
    }
    return null;
  }

  static Object value(Annotation annotation) {
    try {
      return annotation.annotationType().getMethod("value").invoke(annotation);
    } catch (ReflectiveOperationException unreadable) {
      throw new IllegalStateException("cannot read " + annotation.annotationType(), unreadable);
    }
  }

  /** JUnit 3's {@code public static Test suite()}, or null. */
  static Method suiteMethod(Class<?> type) {
    try {
      Method suite = type.getMethod("suite");
      Class<?> test = find("junit.framework.Test");
      boolean makesTests = test != null && test.isAssignableFrom(suite.getReturnType());
      return makesTests && Modifier.isStatic(suite.getModifiers()) ? suite : null;
    } catch (NoSuchMethodException none) {
      return null;
    }
  }

  /** Whether a JUnit 4 class sets the order of its methods, which may then rely on it. */
  static boolean hasJUnit4Order(Class<?> type) {
    return inherited(type, "org.junit.FixMethodOrder") != null
        || inherited(type, "org.junit.runner.OrderWith") != null;
  }

  /** The JUnit 4 categories of a method and its class, with their supertypes. */
  static Set<String> categories(Class<?> type, Iterable<Annotation> ofMethod) {
    String category = "org.junit.experimental.categories.Category";
    List<Annotation> annotations = new ArrayList<>();
    for (Annotation annotation : ofMethod) {
      annotations.add(annotation);
    }
    for (Class<?> level = type; level != null; level = level.getSuperclass()) {
      Collections.addAll(annotations, level.getDeclaredAnnotations());
    }
    Set<String> names = new LinkedHashSet<>();
    for (Annotation annotation : annotations) {
      if (annotation.annotationType().getName().equals(category)) {
        for (Class<?> named : (Class<?>[]) value(annotation)) {
          for (Class<?> implied : hierarchy(named)) {
            names.add(implied.getName());
          }
        }
      }
    }
    return names;
  }
}
