package foretest.agent;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/**
 * Walks from shared state to what it holds: to find the objects that have become shared, and the
 * contents that have changed. All of it needs {@link SharedState#LOCK}.
 */
final class Heap {
  /** How much one walk may read, in references. What is larger counts as changed by any use. */
  private static final int MOST_WORK = 500_000;

  /** How much may be read between two drains, to tell whether a region saw a scope's changes. */
  private static final int MOST_CHECKING = 2_000_000;

  private static final Contents CONTENTS = new Contents();
  private static final ArrayDeque<SharedObject> TO_COMPARE = new ArrayDeque<>();
  private static final ArrayDeque<Object> TO_SHARE = new ArrayDeque<>();
  private static final ArrayDeque<StateName> NAMES_TO_SHARE = new ArrayDeque<>();
  private static final List<Object> FOUND = new ArrayList<>();

  private static int walks;
  private static int checking;
  private static int checkingIn;

  private Heap() {}

  /** Makes a value shared, with all that is beneath it. It may be null, or shared already. */
  static void share(Object value, Observation maker, StateName name) {
    SharedObject shared = SharedObjects.findValue(value);
    if (value == null || shared != null && shared.name != null) {
      return;
    }
    TO_SHARE.clear();
    NAMES_TO_SHARE.clear();
    toShare(value, name);
    int work = 0;
    while (!TO_SHARE.isEmpty() && work < MOST_WORK) {
      work += shareOne(TO_SHARE.poll(), maker, NAMES_TO_SHARE.poll());
    }
    if (!TO_SHARE.isEmpty()) {
      SharedObjects.find(value).isTooLarge = true;
      TO_SHARE.clear();
    }
    CONTENTS.held.clear();
  }

  /** The same for a cache's value, of which there may be millions. */
  static void shareFilled(Object value, Observation maker, StateName name) {
    if (value != null && !Layout.of(value).isConstant()) {
      share(value, maker, name);
    }
  }

  /** Takes what the static fields of a class hold now as its starting state. */
  static void shareStatics(Class<?> type, SharedObject statics, Observation maker) {
    for (Layout.Member member : statics.layout.probed) {
      Object value = member.reference(type);
      share(value, maker, member.name);
      watchIfChangeable(member, value);
    }
    statics.digest = CONTENTS.digest(type, statics.layout);
    for (Object value : CONTENTS.held.toArray()) {
      share(value, maker, statics.name);
    }
    CONTENTS.held.clear();
  }

  /** Whether the value can change, and yet is not shared. */
  static boolean mayChangeUnseen(Object value) {
    if (value == null || Layout.of(value).kind == Layout.Kind.VALUE) {
      return false;
    }
    SharedObject shared = SharedObjects.find(value);
    return shared == null || shared.name == null;
  }

  /** Reads all the contents beneath an object for a use, and lays what differs to that use. */
  static void compare(SharedObject head, ContentsUse use) {
    boolean isRead = use.isByScopes || use.inRegions != null;
    int work = 0;
    startAt(head);
    while (!TO_COMPARE.isEmpty() && work < MOST_WORK) {
      SharedObject shared = TO_COMPARE.poll();
      Object object = shared.get();
      if (object == null) {
        continue;
      } else if (shared.name == Meters.NAME) {
        Meters.reachedBy(use.writer);
        continue;
      }
      long digest = digestOf(shared, object);
      long buffers = shared.buffers | CONTENTS.buffers;
      work += CONTENTS.work;
      if (isRead) {
        read(shared, head, use);
      }
      boolean hasChanged = digest != shared.digest || isRead && isBeyondComparing(shared);
      followHeld(true);
      if (hasChanged) {
        write(shared, head, use);
      } else if (buffers != shared.buffers) {
        addBuffers(shared, head, use);
      }
      shareFound(shared, use.writer);
      shared.digest = digest;
      shared.buffers = buffers;
    }
    if (!TO_COMPARE.isEmpty()) {
      head.isTooLarge = true;
      write(head, head, use);
    }
  }

  /** Takes a container as it now is, and says whether that is news. */
  static boolean accept(SharedObject container) {
    Object object = container.get();
    if (object == null) {
      return false;
    }
    long digest = digestOf(container, object);
    boolean hasChanged = digest != container.digest;
    if (hasChanged) {
      followHeld(false);
      shareFound(container, null);
    }
    CONTENTS.held.clear();
    container.digest = digest;
    return hasChanged;
  }

  /** Whether the contents beneath an object may differ from when they were last compared. */
  static boolean mayHaveChanged(SharedObject head) {
    if (checkingIn != Wire.drains) {
      checking = 0;
      checkingIn = Wire.drains;
    }
    startAt(head);
    while (!TO_COMPARE.isEmpty()) {
      SharedObject shared = TO_COMPARE.poll();
      Object object = shared.get();
      if (checking > MOST_CHECKING || isBeyondComparing(shared)) {
        return true;
      } else if (object != null && shared.name != Meters.NAME) {
        boolean differs = digestOf(shared, object) != shared.digest;
        checking += CONTENTS.work;
        followHeld(true);
        FOUND.clear();
        if (differs) {
          return true;
        }
      }
    }
    return false;
  }

  private static int shareOne(Object object, Observation maker, StateName name) {
    Layout layout = Layout.of(object);
    SharedObject shared = layout.kind == Layout.Kind.VALUE ? null : SharedObjects.find(object);
    if (layout.kind == Layout.Kind.VALUE || shared != null && shared.name != null) {
      return 1;
    }
    if (shared == null) {
      shared = SharedObjects.add(object, layout);
      shared.maker = maker;
    }
    if (Meters.isRegistryOfNewContext(object)) {
      shared.name = Meters.NAME;
      return 1;
    }
    // What is printed goes nowhere that a test reads, unless that test put its own stream there.
    if (object != JvmSettings.FIRST_OUT && object != JvmSettings.FIRST_ERR) {
      shared.digest = digestOf(shared, object);
      shared.buffers = CONTENTS.buffers;
      for (Layout.Member member : layout.contents) {
        if (member.isCache) {
          toShare(member.reference(object), StateName.LIBRARY_CACHES);
        }
      }
      for (Object value : CONTENTS.held) {
        toShare(value, name);
      }
      shared.name = name;
    }
    for (Layout.Member member : layout.probed) {
      Object value = member.reference(object);
      toShare(value, member.name);
      watchIfChangeable(member, value);
    }
    return CONTENTS.work + layout.probed.length;
  }

  private static void toShare(Object value, StateName name) {
    if (value != null && !Digests.isPlain(value)) {
      TO_SHARE.add(value);
      NAMES_TO_SHARE.add(name);
    }
  }

  private static void watchIfChangeable(Layout.Member member, Object value) {
    SharedObject shared = SharedObjects.findValue(value);
    if (value != null && Layout.of(value).hasContents || shared != null && shared.isTooLarge) {
      FieldIds.watch(member.id);
    } else if (!member.isFinal) {
      FieldIds.watchUnwritten(member.id);
    }
  }

  private static long digestOf(SharedObject shared, Object object) {
    return CONTENTS.digest(object, shared.layout) + shared.mockUse;
  }

  private static boolean isBeyondComparing(SharedObject shared) {
    return shared.isTooLarge || shared.layout.kind == Layout.Kind.UNREADABLE;
  }

  private static void startAt(SharedObject head) {
    TO_COMPARE.clear();
    FOUND.clear();
    head.lastWalk = ++walks;
    TO_COMPARE.add(head);
  }

  /** Sorts what the last digest met into what is new, and what has contents to compare. */
  private static void followHeld(boolean goesDeeper) {
    List<Object> held = CONTENTS.held;
    for (int i = 0; i < held.size(); i++) {
      Object value = held.get(i);
      SharedObject shared = SharedObjects.find(value);
      if (shared == null || shared.name == null) {
        if (Layout.of(value).kind != Layout.Kind.VALUE) {
          FOUND.add(value);
        }
      } else if (goesDeeper && shared.lastWalk != walks && shared.hasContents()) {
        shared.lastWalk = walks;
        TO_COMPARE.add(shared);
      }
    }
    held.clear();
  }

  private static void shareFound(SharedObject holder, Observation initialiser) {
    for (int i = 0; i < FOUND.size(); i++) {
      share(FOUND.get(i), Author.of(initialiser), holder.name);
    }
    FOUND.clear();
  }

  private static void read(SharedObject shared, SharedObject head, ContentsUse use) {
    if (shared == head || shared.name != head.name || shared.entries != null) {
      readAllKeys(shared.name, use);
    }
    if (shared.authors != null) {
      if (use.isByScopes) {
        Recorder.note(Context.OUTSIDE, shared.authors);
      }
      if (use.inRegions != null) {
        Wire.implies(use.inRegions, shared.authors);
      }
    }
  }

  private static void readAllKeys(StateName name, ContentsUse use) {
    if (name == StateName.LIBRARY_CACHES) {
      return;
    }
    name.note(StateName.READ_AS_FOUND);
    name.anyKey().note(StateName.READ_AS_FOUND);
    for (int i = 0; i < use.contexts.size(); i++) {
      KeptResults.read(use.contexts.get(i), name, true);
      KeptResults.read(use.contexts.get(i), name.anyKey(), true);
    }
  }

  private static void addBuffers(SharedObject shared, SharedObject head, ContentsUse use) {
    shared.changedBy(Author.of(use.writer));
    int ways = StateName.useOf(use.writer, StateName.ADDED_TO);
    shared.name.noteNewBuffers(ways);
    head.name.noteNewBuffers(ways);
  }

  private static void write(SharedObject shared, SharedObject head, ContentsUse use) {
    int ways = StateName.useOf(use.writer, StateName.ADDED_TO);
    shared.changedBy(Author.of(use.writer));
    if (shared.name != StateName.LIBRARY_CACHES) {
      shared.name.use(ways);
      head.name.use(ways);
    }
  }
}
