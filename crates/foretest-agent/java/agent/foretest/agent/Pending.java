package foretest.agent;

/** Shared state that was used since the last drain, and has to be looked at before the next. */
abstract class Pending {
  /** The drain for which it is on the list. */
  int listedIn = -1;

  /** The initialiser or Spring context that answers for a change, or null for the open scopes. */
  Observation writer;

  /** Finds out whether it has changed, and says by whom. It needs {@link SharedState#LOCK}. */
  abstract void settle();
}
