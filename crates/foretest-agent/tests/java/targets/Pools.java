package targets;

import java.lang.ref.SoftReference;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;

/** Buffers that tests borrow in turn. */
public class Pools {
  static final SoftReference<ArrayDeque<char[]>> ARRAYS = new SoftReference<>(new ArrayDeque<>());
  static final SoftReference<ArrayDeque<StringBuilder>> BUILDERS =
      new SoftReference<>(new ArrayDeque<>());

  static final ThreadLocal<SoftReference<ArrayDeque<char[]>>> OF_THREADS =
      ThreadLocal.withInitial(() -> new SoftReference<>(new ArrayDeque<>()));

  // expect 4: uses size, writes Pools.ARRAYS
  public static int makesTheArray() {
    return borrowArray(0);
  }

  // expect 4: uses size, writes nothing
  public static int leavesItDirty() {
    return borrowArray(one());
  }

  // expect 4: uses size, not one
  public static int getsTheDirtyArray() {
    return borrowArray(2);
  }

  // expect 0: writes Pools.BUILDERS
  public static int makesTheBuilder() {
    return borrowBuilder(0, true);
  }

  // expect 0: writes nothing
  public static int emptiesItAgain() {
    return borrowBuilder(one(), true);
  }

  // expect 0: not one, writes Pools.BUILDERS
  public static int leavesTextInIt() {
    return borrowBuilder(two(), false);
  }

  // expect 1: uses two
  public static int findsTheText() {
    return borrowBuilder(0, true);
  }

  // expect 4: uses size, writes Pools.OF_THREADS
  public static int makesThisThreadsArray() {
    return borrow(OF_THREADS.get().get(), 0);
  }

  // expect 1: writes nothing
  public static int borrowsInAThreadThatLivesOn() throws Exception {
    Executor background =
        task -> {
          Thread thread =
              new Thread(
                  () -> {
                    task.run();
                    LockSupport.park();
                  });
          thread.setDaemon(true);
          thread.start();
        };
    return CompletableFuture.supplyAsync(() -> borrow(OF_THREADS.get().get(), 0), background).get()
        / 4
        * one();
  }

  // expect 4: uses size, not one
  public static int borrowsInThisThreadAgain() {
    return borrow(OF_THREADS.get().get(), 0);
  }

  // expect 4: keeps Late.<clinit>()
  public static int initialisesAClassThatBorrows() {
    return Late.LENGTH;
  }

  static final class Late {
    static final int LENGTH = borrow(OF_THREADS.get().get(), 0);
  }

  private static int borrowArray(int value) {
    return borrow(ARRAYS.get(), value);
  }

  private static int borrow(ArrayDeque<char[]> pool, int value) {
    char[] array = pool.isEmpty() ? new char[size()] : pool.pop();
    array[0] = (char) value;
    pool.push(array);
    return array.length;
  }

  private static int borrowBuilder(int value, boolean empties) {
    ArrayDeque<StringBuilder> pool = BUILDERS.get();
    StringBuilder builder = pool.isEmpty() ? new StringBuilder() : pool.pop();
    int found = builder.length();
    builder.append(value).setLength(empties ? 0 : 1);
    pool.push(builder);
    return found;
  }

  static int size() {
    return 4;
  }

  static int one() {
    return 1;
  }

  static int two() {
    return 2;
  }
}
