package targets;

import java.util.function.IntSupplier;

final class Java8 {
  private static Integer lazy;
  private static long wide;

  // expect 1: uses one, not two
  static int branch() {
    return "".isEmpty() ? one() : two();
  }

  // expect 2: uses two, not one
  static int lambda() {
    IntSupplier unused = () -> one();
    IntSupplier used = Java8::two;
    return used.getAsInt();
  }

  // expect 1: uses one, not two
  static int anonymousClass() {
    return new IntSupplier() {
      @Override
      public int getAsInt() {
        return one();
      }
    }.getAsInt();
  }

  // expect 2: uses fail two, not one
  static int exception() {
    try {
      fail();
      return one();
    } catch (IllegalStateException expected) {
      return two();
    }
  }

  // expect 1: uses close one
  static int resource() {
    try (Resource resource = new Resource()) {
      return one();
    }
  }

  // expect 2: uses two, not one
  static int stringSwitch() {
    switch ("b".trim()) {
      case "a":
        return one();
      default:
        return two();
    }
  }

  // expect 1: uses one, not two
  static int enumConstant() {
    return Level.LOW.value;
  }

  // expect 1: uses one, not two
  static int enumConstantAgain() {
    switch (Level.LOW) {
      case LOW:
        return Level.LOW.value;
      default:
        return 0;
    }
  }

  // expect 2: uses fallback two
  static int defaultMethod() {
    return new Resource().fallback();
  }

  // expect 3: uses one two
  static int argumentOfSuperConstructor() {
    return new Derived().value;
  }

  // expect 1: uses one
  static int lazyField() {
    return lazyValue();
  }

  // expect 1: uses one, not two
  static int lazyFieldAgain() {
    return lazyValue();
  }

  // expect 2: uses two, writes Java8.wide
  static long wideField() {
    assignWide(two());
    return wide;
  }

  // expect 2: uses two, reads Java8.wide
  static long wideFieldAgain() {
    return wide;
  }

  // expect 1: uses one
  static int otherThread() throws InterruptedException {
    int[] result = {0};
    Thread thread = new Thread(() -> result[0] = one());
    thread.start();
    thread.join();
    return result[0];
  }

  // expect 0: not one two, writes nothing
  static int nothing() {
    return 0;
  }

  private static void assignWide(long value) {
    wide = value;
  }

  private static int lazyValue() {
    synchronized (Java8.class) {
      if (lazy == null) {
        lazy = one();
      }
      return lazy;
    }
  }

  static int one() {
    return 1;
  }

  static int two() {
    return 2;
  }

  private static void fail() {
    throw new IllegalStateException();
  }

  enum Level {
    LOW(one());

    final int value;

    Level(int value) {
      this.value = value;
    }
  }

  interface WithDefault {
    default int fallback() {
      return two();
    }
  }

  static final class Resource implements AutoCloseable, WithDefault {
    @Override
    public void close() {}
  }

  static class Base {
    int value;

    Base(int value) {
      this.value = value;
    }
  }

  static final class Derived extends Base {
    Derived() {
      super(lazy == null ? one() : 0);
      value += two();
    }
  }
}
