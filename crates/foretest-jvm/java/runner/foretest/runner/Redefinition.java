package foretest.runner;

import java.io.IOException;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An order to put new method bodies into the classes that are loaded. */
final class Redefinition {
  /** Before Java 11, JaCoCo keeps a class's probes here. The new code may need more of them. */
  private static final String JACOCO_PROBES = "$jacocoData";

  private final Map<String, byte[]> bytesByName = new HashMap<>();

  Redefinition(Channel channel) throws IOException {
    for (String name : channel.readList()) {
      bytesByName.put(name, channel.readBytes());
    }
  }

  /** Returns false, and changes nothing, if more than the bodies of a loaded class differ. */
  boolean apply() throws ReflectiveOperationException {
    Instrumentation instrumentation =
        (Instrumentation)
            Class.forName("foretest.redefiner.Redefiner").getField("instrumentation").get(null);
    List<ClassDefinition> definitions = new ArrayList<>();
    for (Class<?> loaded : instrumentation.getAllLoadedClasses()) {
      byte[] bytes = bytesByName.get(loaded.getName());
      ClassLoader loader = loaded.getClassLoader();
      if (bytes != null
          && !ProjectLoader.isReplaced(loader)
          && !(loader instanceof ScratchLoader)) {
        definitions.add(new ClassDefinition(loaded, bytes));
      }
    }
    return redefine(instrumentation, definitions)
        || redefineAsIfLoaded(instrumentation, definitions);
  }

  private static boolean redefineAsIfLoaded(
      Instrumentation instrumentation, List<ClassDefinition> plain)
      throws ReflectiveOperationException {
    List<ClassDefinition> definitions = new ArrayList<>();
    List<Field> probeArrays = new ArrayList<>();
    for (ClassDefinition definition : plain) {
      Class<?> loaded = definition.getDefinitionClass();
      byte[] bytes =
          ScratchLoader.asIfLoaded(instrumentation, loaded, definition.getDefinitionClassFile());
      definitions.add(new ClassDefinition(loaded, bytes));
      for (Field field : loaded.getDeclaredFields()) {
        if (field.getName().equals(JACOCO_PROBES)) {
          probeArrays.add(field);
        }
      }
    }
    boolean canReset =
        probeArrays.stream().noneMatch(field -> Modifier.isFinal(field.getModifiers()));
    if (!canReset || !redefine(instrumentation, definitions)) {
      return false;
    }
    for (Field field : probeArrays) {
      field.setAccessible(true);
      field.set(null, null);
    }
    return true;
  }

  private static boolean redefine(
      Instrumentation instrumentation, List<ClassDefinition> definitions)
      throws ClassNotFoundException {
    try {
      instrumentation.redefineClasses(definitions.toArray(new ClassDefinition[0]));
      return true;
    } catch (UnmodifiableClassException | UnsupportedOperationException | LinkageError refused) {
      return false;
    }
  }
}
