package foretest.runner;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The private connection to foretest. Its other end is {@code run/protocol.rs}. */
final class Channel {
  private static final int TOKEN_BYTES = 32;

  private final DataInputStream in;
  private final OutputStream out;

  private Channel(InputStream in, OutputStream out) {
    this.in = new DataInputStream(new BufferedInputStream(in));
    this.out = out;
  }

  /** Connects through a private folder, which holds two named pipes or the key to a socket. */
  static Channel open(File folder) throws IOException {
    File key = new File(folder, "socket");
    if (key.exists()) {
      return connect(key);
    }
    InputStream in = new FileInputStream(new File(folder, "commands"));
    return new Channel(in, new FileOutputStream(new File(folder, "messages")));
  }

  private static Channel connect(File key) throws IOException {
    try (DataInputStream fields = new DataInputStream(new FileInputStream(key))) {
      Socket socket = new Socket(Proxy.NO_PROXY);
      socket.setTcpNoDelay(true);
      InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
      socket.connect(new InetSocketAddress(loopback, fields.readUnsignedShort()));
      byte[] token = new byte[TOKEN_BYTES];
      fields.readFully(token);
      socket.getOutputStream().write(token);
      return new Channel(socket.getInputStream(), socket.getOutputStream());
    }
  }

  /** One write for each message, so that a stack overflow cannot leave half of one behind. */
  synchronized void send(Message message) {
    try {
      message.writeTo(out);
    } catch (IOException closed) {
      Shutdown.haltWithDescendants();
    }
  }

  int readByte() throws IOException {
    return in.readUnsignedByte();
  }

  byte[] readBytes() throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return bytes;
  }

  String readText() throws IOException {
    return new String(readBytes(), StandardCharsets.UTF_8);
  }

  List<String> readList() throws IOException {
    List<String> texts = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      texts.add(readText());
    }
    return texts;
  }

  Map<String, String> readMap() throws IOException {
    Map<String, String> entries = new LinkedHashMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      entries.put(readText(), readText());
    }
    return entries;
  }
}
