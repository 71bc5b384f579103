package foretest.runner;

import java.io.IOException;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An order to put new method bodies into the classes that are loaded. */
final class Redefinition {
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
      if (bytes != null && !ProjectLoader.isReplaced(loaded.getClassLoader())) {
        definitions.add(new ClassDefinition(loaded, bytes));
      }
    }
    try {
      instrumentation.redefineClasses(definitions.toArray(new ClassDefinition[0]));
      return true;
    } catch (UnmodifiableClassException | UnsupportedOperationException | LinkageError refused) {
      return false;
    }
  }
}
