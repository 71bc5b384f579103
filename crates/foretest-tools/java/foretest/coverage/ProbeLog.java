package foretest.coverage;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.Set;

/**
 * An agent that empties JaCoCo's probes into a file whenever a scope starts or ends, and when the
 * JVM does. {@code probe_log.rs} reads the file.
 */
public final class ProbeLog extends Thread {
  private static final int DECLARED = 1;
  private static final int PROBES = 4;
  private static final int EXITED = 5;
  private static final int LOST = 6;

  private static final int JACOCO_HEADER = 0x01;
  private static final int JACOCO_SESSION = 0x10;

  private static Set<String> projectClasses;
  private static DataOutputStream out;
  private static Object agent;
  private static Method takeData;

  private ProbeLog() {
    super("foretest-coverage");
  }

  /** Follows JaCoCo's agent on the command line. The folder has a list of the project's classes. */
  public static void premain(String ignored) throws IOException {
    File folder = new File(System.getProperty("foretest.probes"));
    projectClasses = new HashSet<>(Files.readAllLines(new File(folder, "classes").toPath()));
    File file = File.createTempFile("jvm", ".probes", folder);
    out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(file)));
    Runtime.getRuntime().addShutdownHook(new ProbeLog());
  }

  /** Notes that a scope was declared (1), started (2) or ended (3). */
  public static synchronized void note(int kind, int scope, int parent, String name)
      throws IOException {
    if (kind != DECLARED) {
      takeProbes();
    }
    out.writeByte(kind);
    out.writeInt(scope);
    out.writeInt(parent);
    out.writeUTF(name.length() > 10_000 ? name.substring(0, 10_000) : name);
    out.flush();
  }

  @Override
  public void run() {
    try {
      note(EXITED, 0, 0, "");
    } catch (IOException folderIsGone) {
      // Nobody is left to read the file.
    }
  }

  private static void takeProbes() throws IOException {
    try {
      if (takeData == null) {
        agent = Class.forName("org.jacoco.agent.rt.RT").getMethod("getAgent").invoke(null);
        takeData =
            Class.forName("org.jacoco.agent.rt.IAgent")
                .getMethod("getExecutionData", boolean.class);
      }
      copyProbes((byte[]) takeData.invoke(agent, true));
    } catch (ReflectiveOperationException | SecurityException noAgent) {
      out.writeByte(LOST);
    }
  }

  /** Keeps the project's classes, of data in the format of an {@code .exec} file. */
  private static void copyProbes(byte[] data) throws IOException {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(data));
    for (int block = in.read(); block >= 0; block = in.read()) {
      if (block == JACOCO_HEADER) {
        in.readInt();
      } else if (block == JACOCO_SESSION) {
        in.readUTF();
        in.skipBytes(2 * Long.BYTES);
      } else {
        copyClass(in);
      }
    }
  }

  private static void copyClass(DataInputStream in) throws IOException {
    long id = in.readLong();
    String name = in.readUTF();
    int count = readVarInt(in);
    byte[] bits = new byte[(count + 7) / 8];
    in.readFully(bits);
    if (projectClasses.contains(name)) {
      out.writeByte(PROBES);
      out.writeLong(id);
      out.writeUTF(name);
      out.writeInt(count);
      out.write(bits);
    }
  }

  private static int readVarInt(DataInputStream in) throws IOException {
    int low = in.readUnsignedByte();
    return low < 0x80 ? low : low & 0x7f | readVarInt(in) << 7;
  }
}
