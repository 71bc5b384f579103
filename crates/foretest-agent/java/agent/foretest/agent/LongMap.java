package foretest.agent;

/** A map whose look-ups allocate nothing. Adding needs a lock, and a look-up may miss it. */
final class LongMap<V> {
  /** Open addressing. */
  private Entry<V>[] table = newTable(4);

  private int size;

  V get(long key) {
    Entry<V>[] entries = table;
    Entry<V> entry = entries[slotOf(entries, key)];
    return entry != null && entry.key == key ? entry.value : null;
  }

  /** The key must be new. */
  void add(long key, V value) {
    if (2 * (size + 1) > table.length) {
      Entry<V>[] larger = newTable(4 * table.length);
      for (Entry<V> entry : table) {
        if (entry != null) {
          larger[slotOf(larger, entry.key)] = entry;
        }
      }
      table = larger;
    }
    table[slotOf(table, key)] = new Entry<>(key, value);
    size++;
  }

  private static int slotOf(Entry<?>[] entries, long key) {
    int mask = entries.length - 1;
    int slot = (int) (key * 0x9E3779B97F4A7C15L >>> 36) & mask;
    for (Entry<?> entry = entries[slot]; entry != null && entry.key != key; entry = entries[slot]) {
      slot = slot + 1 & mask;
    }
    return slot;
  }

  @SuppressWarnings("unchecked")
  private static <V> Entry<V>[] newTable(int length) {
    return (Entry<V>[]) new Entry<?>[length];
  }

  private static final class Entry<V> {
    final long key;
    final V value;

    Entry(long key, V value) {
      this.key = key;
      this.value = value;
    }
  }
}
