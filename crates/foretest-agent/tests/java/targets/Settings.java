package targets;

import java.net.CookieHandler;
import java.net.CookieManager;
import java.net.HttpURLConnection;
import java.net.URL;

/** What the JDK keeps for the whole JVM. */
public class Settings {
  // expect 1: uses one, writes URLConnection.defaults
  public static int changesTheDefaultsForConnections() {
    CookieHandler.setDefault(new CookieManager());
    HttpURLConnection.setFollowRedirects(false);
    return one();
  }

  // expect 0: not one
  public static int makesNoConnection() {
    return 0;
  }

  // expect 0: uses one
  public static int asksForADefault() {
    return CookieHandler.getDefault() == null ? 1 : 0;
  }

  // expect 0: uses one
  public static int preparesAConnection() throws Exception {
    HttpURLConnection unopened = (HttpURLConnection) new URL("http://localhost/").openConnection();
    return unopened.getInstanceFollowRedirects() ? 1 : 0;
  }

  // expect 2: uses two, keeps System.properties
  public static int readsManyPropertiesAndSetsOne() {
    for (int i = 0; i < 100; i++) {
      System.getProperty("absent." + i);
    }
    System.setProperty("present", "yes");
    return two();
  }

  static int one() {
    return 1;
  }

  static int two() {
    return 2;
  }
}
