package foretest.policy;

import java.io.File;
import java.io.FilePermission;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.security.CodeSource;
import java.security.Permission;
import java.security.PermissionCollection;
import java.security.Policy;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The project's security policy, with two additions: foretest's own jar may do anything, and a
 * class folder of foretest's counts as the build's folder that it stands for.
 */
@SuppressWarnings("removal")
public final class PolicyAgent extends Policy {
  private final Policy original = Policy.getPolicy();
  private final String ownJar;

  /** Pairs of foretest's folder and the build's. One of foretest's may stand for several. */
  private final List<String[]> folders = new ArrayList<>();

  /** The path of each code source, by URL. */
  private final Map<String, String> paths = new ConcurrentHashMap<>();

  private PolicyAgent(String[] paths) throws IOException {
    ownJar = new File(paths[0]).getCanonicalPath();
    for (int i = 1; i + 1 < paths.length; i += 2) {
      folders.add(new String[] {new File(paths[i]).getCanonicalPath(), paths[i + 1]});
    }
  }

  /** The options are paths with a NUL between them, in hexadecimal. */
  public static void premain(String options) throws IOException {
    byte[] bytes = new byte[options.length() / 2];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) Integer.parseInt(options.substring(2 * i, 2 * i + 2), 16);
    }
    if (System.getSecurityManager() != null) {
      Policy.setPolicy(new PolicyAgent(new String(bytes, StandardCharsets.UTF_8).split("\0")));
    }
  }

  @Override
  public boolean implies(ProtectionDomain domain, Permission permission) {
    String location = locationOf(domain);
    if (location.equals(ownJar) || readsOwnJar(permission)) {
      return true;
    }
    boolean isRelocated = false;
    for (String[] folder : folders) {
      if (location.equals(folder[0])) {
        isRelocated = true;
        if (grants(relocated(domain, folder[1]), permission)) {
          return true;
        }
      }
    }
    return !isRelocated && grants(domain, permission);
  }

  @Override
  public PermissionCollection getPermissions(CodeSource source) {
    return original.getPermissions(source);
  }

  @Override
  public PermissionCollection getPermissions(ProtectionDomain domain) {
    return original.getPermissions(domain);
  }

  @Override
  public void refresh() {
    original.refresh();
  }

  /** A framework has to read the jar to find the listener in it. */
  private boolean readsOwnJar(Permission permission) {
    return permission instanceof FilePermission
        && permission.getName().equals(ownJar)
        && permission.getActions().equals("read");
  }

  private boolean grants(ProtectionDomain domain, Permission permission) {
    if (permission instanceof FilePermission) {
      String path = permission.getName();
      for (String[] folder : folders) {
        if (path.equals(folder[0]) || path.startsWith(folder[0] + File.separator)) {
          String inBuild = folder[1] + path.substring(folder[0].length());
          if (original.implies(domain, new FilePermission(inBuild, permission.getActions()))) {
            return true;
          }
        }
      }
    }
    return original.implies(domain, permission);
  }

  private static ProtectionDomain relocated(ProtectionDomain domain, String folder) {
    try {
      String path = new File(folder).getAbsolutePath().replace(File.separatorChar, '/');
      URI uri = new URI("file", null, (path.startsWith("/") ? path : '/' + path) + '/', null);
      URL url = new URI(uri.toASCIIString()).toURL();
      CodeSource source = new CodeSource(url, domain.getCodeSource().getCertificates());
      return new ProtectionDomain(
          source, domain.getPermissions(), domain.getClassLoader(), domain.getPrincipals());
    } catch (IOException | URISyntaxException unnamed) {
      return domain;
    }
  }

  /** Empty for code that is not in a file. Nothing here may need a permission itself. */
  private String locationOf(ProtectionDomain domain) {
    CodeSource source = domain == null ? null : domain.getCodeSource();
    if (source == null || source.getLocation() == null) {
      return "";
    }
    String url = source.getLocation().toString();
    String path = paths.get(url);
    if (path == null) {
      try {
        path = new File(new URI(url)).getPath();
      } catch (URISyntaxException | IllegalArgumentException noFile) {
        path = "";
      }
      paths.put(url, path);
    }
    return path;
  }
}
