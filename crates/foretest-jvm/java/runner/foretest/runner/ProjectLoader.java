package foretest.runner;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/** Holds the project's classes in a JVM that outlives them, while the libraries stay warm. */
final class ProjectLoader extends URLClassLoader {
  /** Null in an ordinary test JVM. */
  static volatile ProjectLoader current;

  static {
    registerAsParallelCapable();
  }

  private ProjectLoader(URL[] folders) {
    super(folders, ProjectLoader.class.getClassLoader());
  }

  static void replace(List<String> folders) throws IOException {
    URL[] urls = new URL[folders.size()];
    for (int i = 0; i < urls.length; i++) {
      urls[i] = new File(folders.get(i)).toURI().toURL();
    }
    current = new ProjectLoader(urls);
    Thread.currentThread().setContextClassLoader(current);
  }

  static boolean isReplaced(ClassLoader loader) {
    return loader instanceof ProjectLoader && loader != current;
  }

  /** The project comes before its jars on the build's class path. */
  @Override
  public URL getResource(String name) {
    URL own = findResource(name);
    return own != null ? own : super.getResource(name);
  }

  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    List<URL> all = Collections.list(findResources(name));
    all.addAll(Collections.list(getParent().getResources(name)));
    return Collections.enumeration(all);
  }
}
