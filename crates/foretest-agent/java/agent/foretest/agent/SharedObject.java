package foretest.agent;

import java.lang.ref.WeakReference;

/** What is known of one object that can outlive a test, or of one class's static fields. */
final class SharedObject extends WeakReference<Object> {
  final int hash;
  final Layout layout;

  /**
   * The state through which it was first reached. It is null for an object that only a library
   * holds, such as a test's instance. Most of those die with their test, so nothing is looked for
   * beneath them, and any use of what their fields hold counts as a change.
   */
  StateName name;

  /** Who shared it, or null. */
  Observation maker;

  /** Of its contents, when they were last compared. */
  long digest;

  /** The {@linkplain BufferPools kinds of buffer} that it has ever been seen to hold. */
  long buffers;

  /** Who changed its contents, and the same without those who changed single keys. */
  Observation authors;

  Observation authorsOfWhole;
  Entries entries;

  /** Whether more is beneath it than can be compared, so that any use counts as a change. */
  boolean isTooLarge;

  /** A mock keeps its stubs and calls elsewhere. This is 1 + the drain of its last use, or 0. */
  int mockUse;

  int lastWalk;
  int changedIn = -1;

  /** Null until its contents are first used. */
  ContentsUse use;

  /** In the order of the layout. */
  private SharedField[] fields;

  /** For a class: the static fields that code names through it, and a supertype declares. */
  LongMap<SharedField> inherited;

  SharedObject(Object object, Layout layout) {
    super(object);
    this.hash = System.identityHashCode(object);
    this.layout = layout;
  }

  boolean hasContents() {
    return name != null && (layout.hasContents || isTooLarge || mockUse != 0);
  }

  /** Where the field is in the layout, or -1. A field may hide another, so there can be several. */
  int indexOf(int id, int from) {
    int[] ids = layout.probedIds;
    for (int index = from; index < ids.length; index++) {
      if (ids[index] == id) {
        return index;
      }
    }
    return -1;
  }

  /** A field's value is noted when it is first asked for, which is before its first write. */
  SharedField field(int index, Object object) {
    SharedField[] known = fields;
    SharedField field = known == null ? null : known[index];
    if (field != null) {
      return field;
    }
    synchronized (SharedState.LOCK) {
      if (fields == null) {
        fields = new SharedField[layout.probed.length];
      }
      if (fields[index] == null) {
        int next = indexOf(layout.probed[index].id, index + 1);
        SharedField hidden = next < 0 ? null : field(next, object);
        fields[index] = new SharedField(this, layout.probed[index], object, hidden);
      }
      return fields[index];
    }
  }

  void changedBy(Observation author) {
    if (changedIn != Wire.drains || authorsOfWhole != author) {
      boolean hasKeys = authors != authorsOfWhole;
      authorsOfWhole = Author.both(authorsOfWhole, author);
      authors = hasKeys ? Author.both(authors, author) : authorsOfWhole;
    }
    changedIn = Wire.drains;
  }
}
