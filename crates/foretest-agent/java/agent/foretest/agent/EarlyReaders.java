package foretest.agent;

import java.util.ArrayList;
import java.util.List;

/** The regions that read some shared state before any test had changed it. */
final class EarlyReaders {
  /** Most state has none, so these are made when first needed. */
  private volatile IntSet ids;

  private List<Context> contexts;

  void add(Context context) {
    IntSet known = ids;
    if (known == null || !known.contains(context.id)) {
      synchronized (Wire.LOCK) {
        if (ids == null) {
          contexts = new ArrayList<>();
          ids = new IntSet();
        }
        ids.add(context.id);
        contexts.add(context);
      }
    }
  }

  /** The state has now changed. The caller holds the wire's lock. */
  void outdate() {
    if (ids != null) {
      for (Context context : contexts) {
        KeptResults.outdate(context);
      }
      ids = null;
      contexts = null;
    }
  }
}
