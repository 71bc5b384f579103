package harness;

/** Lets one compilation stand for many edits: a method behaves as edited when its number is on. */
public final class Edit {
  /** The number of the edited method in every program, or -1. */
  public static final int ON = Integer.getInteger("harness.edit", -1);

  private Edit() {}
}
