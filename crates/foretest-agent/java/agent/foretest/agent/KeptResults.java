package foretest.agent;

/**
 * An initialiser or a fill runs once, and keeps a result that it may have made from shared state.
 * If a test had changed that state, it matters which test came to make the result. So the result is
 * shared state too: its maker writes it, and all who use it read it.
 */
final class KeptResults {
  private static final int MADE_FROM_CHANGED_STATE =
      StateName.READ_AS_FOUND | StateName.ADDED_TO | StateName.EXACTLY;

  private KeptResults() {}

  /** Code inside these regions reads the state. */
  static void read(Context context, StateName state, boolean isAsFound) {
    if (context != Context.OUTSIDE && context.region.kind != Observation.Kind.SPRING_CONTEXT) {
      if (state.wasWritten) {
        context.markWritersOf(state.observation());
      }
      boolean isChanged = state.wasWritten || isAsFound && state.wasFilled;
      made(context, isChanged);
      if (!isChanged) {
        state.addEarlyReader(context, isAsFound);
      }
    }
  }

  /**
   * State that these regions read has since changed, so a later test would make other results. From
   * here on, those who use them need their makers to have run.
   */
  static void outdate(Context context) {
    for (Context in = context; in != Context.OUTSIDE; in = in.parent) {
      StateName result = methodOf(in).keptResult;
      if (result != null) {
        in.mark(result.onceFilled().observation());
      }
    }
  }

  /** Code inside these regions meets a change that the open scopes made, and may yet take back. */
  static void metOwnChange(Context context) {
    for (Context in = context; in != Context.OUTSIDE; in = in.parent) {
      if (in.region instanceof Author) {
        ((Author) in.region).dependsOnCaller = true;
      } else if (in.region.kind == Observation.Kind.METHOD) {
        made(in, true);
      }
    }
  }

  /** One of these fills has gone into shared state. */
  static void keep(Author fills) {
    synchronized (Wire.LOCK) {
      fills.isKept = true;
      if (fills.usesOfResult != 0) {
        fills.filler().keptResult.note(fills.usesOfResult);
      }
    }
  }

  private static void made(Context context, boolean isFromChangedState) {
    for (Context in = context; in != Context.OUTSIDE; in = in.parent) {
      Observation method = methodOf(in);
      // A JUnit 3 test's constructor has a region too, but runs for each test.
      if (method.kind == Observation.Kind.METHOD && !method.detail.startsWith("<init>")) {
        if (method.keptResult == null) {
          method.keptResult = StateName.of(method.name, nameOfResult(method.detail));
        }
        noteMaking(
            in.region, StateName.FILLED | (isFromChangedState ? MADE_FROM_CHANGED_STATE : 0));
        in.mark(method.keptResult.observation());
      }
    }
  }

  /** Code that looks like a fill mostly works on its own objects, as an iterator's does. */
  private static void noteMaking(Observation region, int ways) {
    if (!(region instanceof Author)) {
      region.keptResult.note(ways);
      return;
    }
    Author fills = (Author) region;
    if ((fills.usesOfResult & ways) != ways) {
      synchronized (Wire.LOCK) {
        fills.usesOfResult |= ways;
      }
    }
    if (fills.isKept) {
      fills.filler().keptResult.note(fills.usesOfResult);
    }
  }

  private static Observation methodOf(Context context) {
    return context.region instanceof Author ? ((Author) context.region).filler() : context.region;
  }

  private static String nameOfResult(String method) {
    return method.substring(0, method.indexOf('(')) + "()";
  }
}
