package foretest.agent;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.SocketAddress;
import java.net.URL;
import java.net.URLConnection;
import java.nio.channels.NetworkChannel;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Tells a connection to a server in this JVM, whose work is recorded, from any other. */
final class Connections {
  private static final List<WeakReference<Object>> SERVERS = new CopyOnWriteArrayList<>();

  private Connections() {}

  /** The port may not be chosen yet, so the socket is asked for it later. */
  static void binding(Object socket, Object address) {
    if (address instanceof InetSocketAddress && ((InetSocketAddress) address).getPort() != 0) {
      Services.noteEffect();
    }
    SERVERS.add(new WeakReference<>(socket));
  }

  /** {@code target} is an address, a packet or a URL's connection. */
  static boolean leavesJvm(Object target) {
    if (target instanceof URLConnection) {
      URL url = ((URLConnection) target).getURL();
      return !isServed(url.getPort() < 0 ? url.getDefaultPort() : url.getPort());
    }
    if (target instanceof DatagramPacket) {
      DatagramPacket packet = (DatagramPacket) target;
      return packet.getAddress() != null && leavesJvm(packet.getSocketAddress());
    }
    if (target instanceof InetSocketAddress) {
      InetSocketAddress address = (InetSocketAddress) target;
      return !isServed(address.getPort()) || !isThisMachine(address.getAddress());
    }
    for (WeakReference<Object> server : SERVERS) {
      if (target.equals(addressOf(server.get()))) {
        return false;
      }
    }
    return true;
  }

  private static boolean isServed(int port) {
    for (WeakReference<Object> server : SERVERS) {
      Object socket = server.get();
      SocketAddress address = addressOf(socket);
      if (socket == null) {
        SERVERS.remove(server);
      } else if (address instanceof InetSocketAddress
          && ((InetSocketAddress) address).getPort() == port) {
        return true;
      }
    }
    return false;
  }

  private static SocketAddress addressOf(Object socket) {
    if (socket instanceof ServerSocket) {
      return ((ServerSocket) socket).getLocalSocketAddress();
    } else if (socket instanceof DatagramSocket) {
      return ((DatagramSocket) socket).getLocalSocketAddress();
    }
    try {
      return socket instanceof NetworkChannel ? ((NetworkChannel) socket).getLocalAddress() : null;
    } catch (IOException closed) {
      return null;
    }
  }

  private static boolean isThisMachine(InetAddress address) {
    try {
      return address != null
          && (address.isLoopbackAddress()
              || address.isAnyLocalAddress()
              || NetworkInterface.getByInetAddress(address) != null);
    } catch (IOException unknown) {
      return false;
    }
  }
}
