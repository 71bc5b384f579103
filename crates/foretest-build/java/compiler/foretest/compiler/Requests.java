package foretest.compiler;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;

/**
 * Compiles on request until its input ends. A request is two lists of strings, options and source
 * files; the answer is a mark and one list, of words that each announce the values after them.
 */
final class Requests {
  /** The JVM may print warnings to the same stream, so an answer starts after this line. */
  private static final String MARK = "\nforetest-answer\n";

  private Requests() {}

  /** Serves standard input. */
  static void serve(BiFunction<List<String>, List<String>, List<String>> compiler)
      throws IOException {
    serve(compiler, () -> false);
  }

  /** The same, with work for the pauses. That does a small step, and says whether more are left. */
  static void serve(
      BiFunction<List<String>, List<String>, List<String>> compiler, BooleanSupplier idleWork)
      throws IOException {
    DataInputStream in = new DataInputStream(new BufferedInputStream(System.in));
    DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
    System.setOut(System.err);

    while (true) {
      boolean hasWork = true;
      while (hasWork && in.available() == 0) {
        hasWork = idleWork.getAsBoolean();
      }
      List<String> options;
      try {
        options = read(in);
      } catch (EOFException done) {
        // Processors may have left threads behind.
        System.exit(0);
        return;
      }
      List<String> answer = compiler.apply(options, read(in));
      out.write(MARK.getBytes(UTF_8));
      out.writeInt(answer.size());
      for (String word : answer) {
        byte[] bytes = word.getBytes(UTF_8);
        out.writeInt(bytes.length);
        out.write(bytes);
      }
      out.flush();
    }
  }

  private static List<String> read(DataInputStream in) throws IOException {
    List<String> words = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      byte[] bytes = new byte[in.readInt()];
      in.readFully(bytes);
      words.add(new String(bytes, UTF_8));
    }
    return words;
  }
}
