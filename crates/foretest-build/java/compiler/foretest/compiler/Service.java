package foretest.compiler;

import java.io.IOException;

/** A JVM that runs javac on request. */
public final class Service {
  private Service() {}

  /** Serves standard input. */
  public static void main(String[] args) throws IOException {
    Requests.serve(new Compilations()::compile);
  }
}
