package foretest.agent;

/** One of the project's fields, static or of a shared object. Probes see each access to it. */
final class SharedField extends Pending {
  private final SharedObject holder;
  private final Layout.Member member;
  private final boolean isStatic;

  /** A superclass's field of the same name and type, which probes cannot tell from it, or null. */
  final SharedField hidden;

  /** Of its value when it was last settled, and before the write that gave it that. */
  private long digest;

  private long digestBefore;

  /** Who gave it that value. Null if it still has the one that it was shared with. */
  private Observation author;

  private int readIn = -1;
  private Context readFrom;
  private int assignedIn = -1;

  /** The last drain in which code that fills it was about to look at it. */
  private int visitedIn = -1;

  SharedField(SharedObject holder, Layout.Member member, Object object, SharedField hidden) {
    this.hidden = hidden;
    this.holder = holder;
    this.member = member;
    this.isStatic = object instanceof Class;
    this.digest = member.digest(object);
    this.digestBefore = digest;
  }

  /** Whether a container in it can be used key by key. */
  boolean isNamed() {
    return holder.name != null;
  }

  boolean isOnlyFiller(int method) {
    return isNamed() && hidden == null && Fillers.isOnly(method, member.name);
  }

  /** Its class is new, or has just been initialised. */
  void startWith(long first) {
    digest = first;
    digestBefore = first;
    author = null;
    assignedIn = -1;
    readIn = -1;
  }

  void read() {
    Context context = ThreadState.current().context;
    if (readIn != Wire.drains || readFrom != context) {
      noteRead(context);
      readFrom = context;
      readIn = Wire.drains;
      if (context == Context.OUTSIDE && isNamed()) {
        FieldIds.wasRead(member.id, member.name);
      }
    }
  }

  @SlowPath
  void assign() {
    Observation assigner = ThreadState.current().context.writer;
    if (assignedIn != Wire.drains || writer != assigner) {
      FieldIds.watch(member.id);
      synchronized (SharedState.LOCK) {
        // What the scopes assigned stays theirs, so that they can still put the old value back.
        if (assignedIn != Wire.drains || writer != null) {
          writer = assigner;
        }
        SharedState.list(this);
        assignedIn = Wire.drains;
        readIn = -1;
      }
    }
  }

  /** The method will fill it, if it is empty. */
  void visit(int method) {
    if (visitedIn != Wire.drains && isOnlyFiller(method) && Author.agreesWith(author, method)) {
      member.name.use(StateName.FILLED);
      visitedIn = Wire.drains;
    }
  }

  /** It needs {@link SharedState#LOCK}. */
  void filled(Object object, Author fills) {
    if (fills == null || assignedIn == Wire.drains) {
      if (isNamed()) {
        member.name.use(StateName.READ_AS_FOUND);
      }
      for (SharedField field = this; field != null; field = field.hidden) {
        field.assign();
      }
      return;
    }
    FieldIds.watch(member.id);
    Heap.shareFilled(member.reference(object), fills, member.name);
    digest = member.digest(object);
    author = fills;
    readIn = -1;
  }

  @Override
  void settle() {
    Object object = holder.get();
    if (object == null) {
      return;
    }
    Object value = member.reference(object);
    long now = member.digest(object);
    if (now != digest || !isNamed() && Heap.mayChangeUnseen(value)) {
      author = Author.of(writer);
      if (isNamed()) {
        Heap.share(value, author, member.name);
        // The name of an instance field stands for that field in all objects.
        int ways = isStatic ? StateName.REPLACED : StateName.ADDED_TO;
        ways |= now == digestBefore ? StateName.PUT_BACK : 0;
        member.name.use(StateName.useOf(writer, ways));
      }
      digestBefore = digest;
      digest = now;
    } else if (assignedIn == Wire.drains) {
      // It only goes unchanged because of what it held.
      noteAuthor();
    }
    assignedIn = -1;
    readIn = -1;
  }

  @SlowPath
  private void noteRead(Context context) {
    Author.readFill(holder.maker);
    if (assignedIn != Wire.drains) {
      noteAuthor();
    } else if (context != Context.OUTSIDE) {
      Author.readFill(Author.of(writer));
      SpringContexts.readingFrom(Author.of(writer));
    }
    if (!isNamed() && member.isReference() && listedIn != Wire.drains) {
      synchronized (SharedState.LOCK) {
        writer = context.writer;
        SharedState.list(this);
      }
    }
  }

  private void noteAuthor() {
    SpringContexts.readingFrom(author);
    boolean wouldFill = visitedIn == Wire.drains;
    if (wouldFill) {
      Author.readFill(author);
    } else {
      Author.read(author);
    }
    if (isNamed() && !member.isFinal) {
      member.name.use(wouldFill ? StateName.READ : StateName.READ_AS_FOUND);
    }
  }
}
