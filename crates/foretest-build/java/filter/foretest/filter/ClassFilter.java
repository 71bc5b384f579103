package foretest.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/** Has the build tool's own code, which is on the class path, match patterns to class files. */
public final class ClassFilter {
  private ClassFilter() {}

  private interface Matcher {
    boolean matches(String classFile) throws Exception;
  }

  /**
   * The arguments are the tool and a folder. The folder has three lists, and gets a fourth with the
   * class files that match.
   */
  public static void main(String[] args) throws Exception {
    Path folder = Paths.get(args[1]);
    List<String> includes = read(folder.resolve("includes"));
    List<String> excludes = read(folder.resolve("excludes"));
    Matcher matcher =
        args[0].equals("Maven") ? surefire(includes, excludes) : gradle(includes, excludes);
    List<String> matching = new ArrayList<>();
    for (String classFile : read(folder.resolve("classes"))) {
      if (matcher.matches(classFile)) {
        matching.add(classFile);
      }
    }
    Files.write(folder.resolve("matching"), String.join("\0", matching).getBytes(UTF_8));
  }

  private static List<String> read(Path file) throws Exception {
    String text = new String(Files.readAllBytes(file), UTF_8);
    return text.isEmpty() ? new ArrayList<>() : Arrays.asList(text.split("\0"));
  }

  private static Matcher surefire(List<String> includes, List<String> excludes) throws Exception {
    Class<?> type;
    try {
      type = Class.forName("org.apache.maven.surefire.api.testset.TestListResolver");
    } catch (ClassNotFoundException beforeVersion3) {
      type = Class.forName("org.apache.maven.surefire.testset.TestListResolver");
    }
    Object resolver =
        type.getConstructor(Collection.class, Collection.class).newInstance(includes, excludes);
    Method shouldRun = type.getMethod("shouldRun", String.class, String.class);
    return classFile -> (Boolean) shouldRun.invoke(resolver, classFile, null);
  }

  /** Gradle walks the tree, and enters only the folders that its patterns accept. */
  private static Matcher gradle(List<String> includes, List<String> excludes) throws Exception {
    Class<?> type = Class.forName("org.gradle.api.tasks.util.PatternSet");
    Object patterns = type.getConstructor().newInstance();
    type.getMethod("include", Iterable.class).invoke(patterns, includes);
    type.getMethod("exclude", Iterable.class).invoke(patterns, excludes);
    Object spec = type.getMethod("getAsSpec").invoke(patterns);
    Method accepts =
        Class.forName("org.gradle.api.specs.Spec").getMethod("isSatisfiedBy", Object.class);
    return classFile -> {
      for (int end = classFile.indexOf('/'); end > 0; end = classFile.indexOf('/', end + 1)) {
        if (!(Boolean) accepts.invoke(spec, treeElement(classFile.substring(0, end), false))) {
          return false;
        }
      }
      return (Boolean) accepts.invoke(spec, treeElement(classFile, true));
    };
  }

  private static Object treeElement(String path, boolean isFile) throws Exception {
    Object relativePath =
        Class.forName("org.gradle.api.file.RelativePath")
            .getMethod("parse", boolean.class, String.class)
            .invoke(null, isFile, path);
    InvocationHandler handler =
        (proxy, method, args) -> {
          if (!method.getName().equals("getRelativePath")) {
            throw new UnsupportedOperationException(method.getName());
          }
          return relativePath;
        };
    Class<?> type = Class.forName("org.gradle.api.file.FileTreeElement");
    return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
  }
}
