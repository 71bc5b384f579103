package foretest.agent;

import java.util.HashMap;
import java.util.Map;

/**
 * The methods that fill some state. It does not matter which test comes first to a fill, as long as
 * no other method could fill that state with something else.
 */
public final class Fillers {
  private static final Map<String, Observation> FIRST_BY_STATE = new HashMap<>();

  private Fillers() {}

  /** The method has code that fills what a field of this name holds. */
  public static void add(Observation method, String field) {
    int nested = method.name.indexOf('$');
    String state = (nested < 0 ? method.name : method.name.substring(0, nested)) + '.' + field;
    synchronized (Wire.LOCK) {
      Observation first = FIRST_BY_STATE.putIfAbsent(state, method);
      if (first != null && first != method) {
        first.hasRivalFiller = true;
        method.hasRivalFiller = true;
      }
    }
  }

  /**
   * Whether only this method fills the state. The state has to be its class's own, since another
   * class that fills it may not be loaded yet.
   */
  static boolean isOnly(int method, StateName state) {
    if (method < 0) {
      return false;
    }
    Observation filler = Observations.get(method);
    return !filler.hasRivalFiller && state.belongsTo(filler.name);
  }
}
