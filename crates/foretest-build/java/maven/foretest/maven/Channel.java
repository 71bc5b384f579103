package foretest.maven;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.StringJoiner;

/** A private folder with foretest's request, and the answer as one JSON object a line. */
final class Channel {
  private final Properties request = new Properties();
  private final Path answer;

  private Channel(Path folder) throws IOException {
    try (InputStream in = Files.newInputStream(folder.resolve("request.properties"))) {
      request.load(in);
    }
    answer = folder.resolve("answer.jsonl");
  }

  static Channel open() throws IOException {
    return new Channel(Paths.get(System.getenv("FORETEST_CHANNEL")));
  }

  File file(String name) {
    return answer.resolveSibling(name).toFile();
  }

  String option(String name) {
    return request.getProperty(name, "");
  }

  List<String> list(String name) {
    String lines = option(name);
    return lines.isEmpty() ? new ArrayList<>() : Arrays.asList(lines.split("\n"));
  }

  /** Writes a record from alternating names and values. */
  synchronized void send(String kind, Object... namesAndValues) {
    Map<Object, Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      fields.put(namesAndValues[i], namesAndValues[i + 1]);
    }
    String line = json(Collections.singletonMap(kind, fields)) + "\n";
    try {
      Files.write(
          answer, line.getBytes(UTF_8), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String json(Object value) {
    if (value == null || value instanceof Boolean || value instanceof Long) {
      return String.valueOf(value);
    }
    if (value instanceof Object[]) {
      return json(Arrays.asList((Object[]) value));
    }
    if (value instanceof Iterable && !(value instanceof Path)) {
      StringJoiner items = new StringJoiner(",", "[", "]");
      ((Iterable<?>) value).forEach(item -> items.add(json(item)));
      return items.toString();
    }
    if (value instanceof Map) {
      StringJoiner entries = new StringJoiner(",", "{", "}");
      ((Map<?, ?>) value).forEach((key, item) -> entries.add(json("" + key) + ":" + json(item)));
      return entries.toString();
    }
    StringBuilder text = new StringBuilder("\"");
    for (char c : value.toString().toCharArray()) {
      if (c < ' ' || c == '"' || c == '\\') {
        text.append(String.format("\\u%04x", (int) c));
      } else {
        text.append(c);
      }
    }
    return text.append('"').toString();
  }
}
