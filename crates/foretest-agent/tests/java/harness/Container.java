package harness;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Keeps beans where no static field of the project leads to them, as a framework does. */
public final class Container {
  private Container() {}

  /** The one bean of this type. */
  public static <T> T bean(Class<T> type, Supplier<T> maker) {
    return type.cast(Hidden.BEANS.computeIfAbsent(type, missing -> maker.get()));
  }

  private static final class Hidden {
    static final Map<Class<?>, Object> BEANS = new HashMap<>();
  }
}
