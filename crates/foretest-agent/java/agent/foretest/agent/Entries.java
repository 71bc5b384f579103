package foretest.agent;

import java.util.ArrayList;
import java.util.List;

/**
 * Who wrote each entry of a shared map or array that code uses key by key. An entry whose key only
 * the key's own code could compare is known by its value instead.
 */
final class Entries extends Pending {
  private final SharedObject container;
  private final LongMap<Entry> byPlace = new LongMap<>();

  /** The entries that the open scopes wrote. If the container ends as it was, they did not. */
  private final List<Entry> written = new ArrayList<>();

  private Observation lastAuthor;

  private Entries(SharedObject container) {
    this.container = container;
  }

  /** Places by key are odd, and those by value even. */
  static long placeOf(long key, Object value) {
    return key != Digests.NO_KEY ? key : Digests.of(value) << 1;
  }

  /** {@code filler} is the method, if it would fill the entry, or else -1. */
  static void read(SharedObject container, long key, long place, int filler) {
    Entries entries = container.entries;
    Entry entry = entries == null ? null : entries.byPlace.get(place);
    if (entry == null || !entry.isReadAlready(key, filler)) {
      noteRead(container, key, entry, filler);
    }
    // Code that has the whole container may have changed it since it was last compared.
    ContentsUse whole = container.use;
    if (whole != null && whole.listedIn == Wire.drains) {
      ContentsUse.of(container);
    }
  }

  @SlowPath
  private static void noteRead(SharedObject container, long key, Entry entry, int filler) {
    Observation author = entry == null ? null : entry.author;
    boolean wouldFill = filler >= 0 && Author.agreesWith(author, filler);
    Author.readFill(container.authorsOfWhole);
    SpringContexts.readingFrom(container.authorsOfWhole);
    SpringContexts.readingFrom(author);
    if (wouldFill) {
      Author.readFill(author);
      container.name.writeKey(key, StateName.FILLED);
    } else {
      Author.read(author);
    }
    if (entry == null || !entry.isWritten || entry.isByValue) {
      container.name.readKey(key, wouldFill ? StateName.READ : StateName.READ_AS_FOUND);
    }
  }

  /** It needs {@link SharedState#LOCK}. */
  static Entries of(SharedObject container) {
    if (container.entries == null) {
      container.entries = new Entries(container);
    }
    SharedState.list(container.entries);
    return container.entries;
  }

  /** A fill, or an initialiser's write. Neither is taken back. */
  void commit(long key, long place, Observation author) {
    entryAt(key, place).setAuthor(author);
    addAuthor(author);
  }

  void writeForScopes(long key, long place) {
    Entry entry = entryAt(key, place);
    if (!entry.isWritten) {
      written.add(entry);
      entry.before = entry.author;
      entry.isWritten = true;
      entry.setAuthor(Author.scope());
    }
  }

  @Override
  void settle() {
    boolean hasChanged = Heap.accept(container) || container.changedIn == Wire.drains;
    for (Entry entry : written) {
      if (hasChanged) {
        container.name.writeKey(entry.key, StateName.ADDED_TO);
        addAuthor(Author.scope());
      } else {
        entry.author = entry.before;
        Author.read(entry.author);
        container.name.readKey(entry.key, StateName.READ_AS_FOUND);
      }
      entry.isWritten = false;
    }
    written.clear();
  }

  private void addAuthor(Observation author) {
    if (author != lastAuthor) {
      container.authors = Author.both(container.authors, author);
      lastAuthor = author;
    }
  }

  private Entry entryAt(long key, long place) {
    Entry entry = byPlace.get(place);
    if (entry == null) {
      entry = new Entry(key, (place & 1) == 0);
      byPlace.add(place, entry);
    }
    return entry;
  }

  private static final class Entry {
    final long key;
    final boolean isByValue;
    Observation author;
    Observation before;
    boolean isWritten;

    private int readIn = -1;
    private Context readFrom;
    private int readBy;

    Entry(long key, boolean isByValue) {
      this.key = key;
      this.isByValue = isByValue;
    }

    /** Whether the last read was the same as this one, which it now remembers. */
    boolean isReadAlready(long readKey, int filler) {
      Context context = ThreadState.current().context;
      if (readIn == Wire.drains && readFrom == context && readBy == filler && readKey == key) {
        return true;
      }
      readIn = Wire.drains;
      readFrom = context;
      readBy = filler;
      return false;
    }

    /** Several keys can have the same value. */
    void setAuthor(Observation next) {
      readIn = -1;
      author = isByValue && author != null && author != next ? Author.both(author, next) : next;
    }
  }
}
