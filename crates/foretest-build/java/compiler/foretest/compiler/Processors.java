package foretest.compiler;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;
import javax.annotation.processing.Completion;
import javax.annotation.processing.ProcessingEnvironment;
import javax.annotation.processing.Processor;
import javax.annotation.processing.RoundEnvironment;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;

/** Loads annotation processors as javac would, and learns which classes they generate from. */
final class Processors {
  private final ClassLoader parent;

  /** Loaders over jars alone are kept, so that a processor such as Lombok stays warm. */
  private final Map<List<File>, URLClassLoader> loaders = new HashMap<>();

  private final List<Observed> attached = new ArrayList<>();
  private URLClassLoader disposable;
  private Observed running;
  private boolean unattributedOutput;

  Processors(ClassLoader parent) {
    this.parent = parent;
  }

  void attach(
      JavaCompiler.CompilationTask task,
      StandardJavaFileManager files,
      List<String> options,
      boolean closesJars)
      throws Exception {
    attached.clear();
    running = null;
    unattributedOutput = false;
    if (!isOn(options) || options.contains("--processor-module-path")) {
      return;
    }
    boolean hasOwnPath = files.hasLocation(StandardLocation.ANNOTATION_PROCESSOR_PATH);
    Iterable<? extends File> path =
        files.getLocation(
            hasOwnPath ? StandardLocation.ANNOTATION_PROCESSOR_PATH : StandardLocation.CLASS_PATH);
    ClassLoader loader = loader(path, closesJars);
    int named = options.indexOf("-processor");
    if (named >= 0) {
      for (String name : options.get(named + 1).split(",")) {
        Object processor = loader.loadClass(name).getConstructor().newInstance();
        attached.add(new Observed((Processor) processor));
      }
    } else {
      ServiceLoader.load(Processor.class, loader).forEach(each -> attached.add(new Observed(each)));
    }
    task.setProcessors(attached);
  }

  boolean areAttached() {
    return !attached.isEmpty();
  }

  boolean isRunning() {
    return running != null;
  }

  void noteOutput() {
    if (running == null) {
      unattributedOutput = true;
    } else {
      running.generated = true;
    }
  }

  /** Names the top-level classes that generated files come from; {@code *} stands for all. */
  void finish(List<String> answer) throws IOException {
    for (Observed processor : attached) {
      if (processor.generated) {
        processor.origins.forEach(origin -> Collections.addAll(answer, "origin", origin));
      }
    }
    if (unattributedOutput) {
      Collections.addAll(answer, "origin", "*");
    }
    if (disposable != null) {
      disposable.close();
      disposable = null;
    }
  }

  /** From JDK 23 on, javac looks for processors only when an option asks for them. */
  private static boolean isOn(List<String> options) {
    boolean asked = options.stream().anyMatch(o -> o.matches("--?processor.*|-proc:(full|only)"));
    return !options.contains("-proc:none") && (asked || SourceVersion.latest().ordinal() < 23);
  }

  private ClassLoader loader(Iterable<? extends File> path, boolean closesJars) throws IOException {
    List<URL> urls = new ArrayList<>();
    List<File> jars = new ArrayList<>();
    for (File entry : path) {
      urls.add(entry.toURI().toURL());
      if (entry.isFile()) {
        jars.add(entry);
      }
    }
    boolean changeable = closesJars || jars.size() < urls.size();
    URLClassLoader loader = changeable ? null : loaders.get(jars);
    if (loader == null) {
      loader = new URLClassLoader(urls.toArray(new URL[0]), parent);
      if (changeable) {
        disposable = loader;
      } else {
        loaders.put(jars, loader);
      }
    }
    return loader;
  }

  private final class Observed implements Processor {
    private final Processor processor;
    private final Set<String> origins = new TreeSet<>();
    private boolean generated;

    Observed(Processor processor) {
      this.processor = processor;
    }

    @Override
    public void init(ProcessingEnvironment environment) {
      running = this;
      processor.init(environment);
      running = null;
    }

    @Override
    public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
      if (getSupportedAnnotationTypes().contains("*")) {
        origins.add("*");
      }
      for (TypeElement annotation : annotations) {
        round.getElementsAnnotatedWith(annotation).forEach(each -> origins.add(topLevel(each)));
      }
      running = this;
      boolean claimed = processor.process(annotations, round);
      running = null;
      return claimed;
    }

    private String topLevel(Element element) {
      Element outer = element.getEnclosingElement();
      if (element.getKind() == ElementKind.PACKAGE || outer == null) {
        return "*";
      }
      return outer.getKind() == ElementKind.PACKAGE ? element.toString() : topLevel(outer);
    }

    @Override
    public Set<String> getSupportedOptions() {
      return processor.getSupportedOptions();
    }

    @Override
    public Set<String> getSupportedAnnotationTypes() {
      return processor.getSupportedAnnotationTypes();
    }

    @Override
    public SourceVersion getSupportedSourceVersion() {
      return processor.getSupportedSourceVersion();
    }

    @Override
    public Iterable<? extends Completion> getCompletions(
        Element element, AnnotationMirror annotation, ExecutableElement member, String text) {
      return processor.getCompletions(element, annotation, member, text);
    }
  }
}
