package targets;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.time.format.DateTimeFormatterBuilder;

/** State inside the JDK's objects, and in a library's static fields. */
public class Libraries {
  static final CharsetDecoder DECODER = StandardCharsets.UTF_8.newDecoder();
  static final DateTimeFormatterBuilder FORMAT = new DateTimeFormatterBuilder();

  // expect 1: writes Libraries.DECODER Libraries.FORMAT
  public static int changesObjectsThatLookLikeValues() {
    DECODER.onMalformedInput(CodingErrorAction.REPLACE);
    FORMAT.appendLiteral('x');
    return one();
  }

  // expect 1: uses one
  public static int decodes() throws CharacterCodingException {
    return DECODER.decode(ByteBuffer.wrap(new byte[] {-1})).length();
  }

  // expect 0: writes nothing
  public static int initialisesALibraryThatNoLoadedClassNames() throws ClassNotFoundException {
    Class.forName("harness.Shelf");
    return 0;
  }

  // expect 0: writes nothing
  public static int isTheFirstToReadIt() {
    return User.read();
  }

  // expect 2: writes fields
  public static int changesIt() {
    return User.write(two());
  }

  // expect 2: uses two
  public static int readsTheChange() {
    return User.read();
  }

  static final class User {
    static int read() {
      Integer value = harness.Shelf.marked("a");
      return value == null ? 0 : value;
    }

    static int write(int value) {
      harness.Shelf.mark("a", value);
      return value;
    }
  }

  static int one() {
    return 1;
  }

  static int two() {
    return 2;
  }
}
