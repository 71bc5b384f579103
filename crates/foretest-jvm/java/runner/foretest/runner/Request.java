package foretest.runner;

import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** An order to list the tests of one root class, and perhaps to run some. */
final class Request {
  final String root;
  final boolean runs;
  final boolean wantsAll;

  /** In the build's order. */
  final Set<String> ids;

  /** The TestNG classes with set-up or listeners for the whole suite. */
  final List<String> setUpClasses;

  /** All of the suite's classes, if any TestNG test depends on another. */
  final List<String> allClasses;

  Request(Channel channel) throws IOException {
    root = channel.readText();
    runs = channel.readByte() != 0;
    wantsAll = channel.readByte() != 0;
    ids = new LinkedHashSet<>(channel.readList());
    setUpClasses = channel.readList();
    allClasses = channel.readList();
  }

  boolean wants(String id) {
    return wantsAll || ids.contains(id);
  }
}
