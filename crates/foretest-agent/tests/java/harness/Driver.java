package harness;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;

/** Runs static methods as tests. It writes a drain, the result and another drain for each. */
public final class Driver {
  private Driver() {}

  /** Takes a file with a {@code Class#method} on each line, and the file to write. */
  public static void main(String[] arguments) throws Exception {
    Method drain = Class.forName("foretest.agent.Recorder").getMethod("drain");
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(new FileOutputStream(arguments[1])))) {
      for (String test : Files.readAllLines(Paths.get(arguments[0]))) {
        String[] names = test.split("#");
        Method method = Class.forName(names[0]).getDeclaredMethod(names[1]);
        method.setAccessible(true);
        write(out, (byte[]) drain.invoke(null));
        String result = resultOf(method);
        write(out, (byte[]) drain.invoke(null));
        write(out, result.getBytes(StandardCharsets.UTF_8));
      }
    }
  }

  private static String resultOf(Method test) throws IllegalAccessException {
    try {
      return String.valueOf(test.invoke(null));
    } catch (InvocationTargetException thrown) {
      return "threw " + thrown.getCause();
    }
  }

  private static void write(DataOutputStream out, byte[] bytes) throws Exception {
    out.writeInt(bytes.length);
    out.write(bytes);
  }
}
