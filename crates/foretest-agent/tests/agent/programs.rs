//! A grammar of small programs whose tests share state: holders, containers, ways to use them, and orders.
//!
//! One compilation stands for every edit, since a method behaves as edited when `Edit.ON` is its number.

use rand::prelude::*;

pub(crate) const TESTS: usize = 6;
const SOURCES: usize = 5;
pub(crate) const EDITS: usize = SOURCES + TESTS;

pub(crate) const EDIT_CLASS: &str = r#"package made;
final class Edit { static final int ON = Integer.getInteger("edit", -1); }"#;

/// Declarations, and an expression for the container. `T` is its type, `NEW` makes one, `#` is the cell.
const HOLDERS: &[(&str, &str)] = &[
    ("static final T# X# = NEW#;", "X#"),
    ("static T# X# = NEW#;", "X#"),
    ("static T# x#; static T# x#() { if (x# == null) x# = NEW#; return x#; }", "x#()"),
    ("static class H# { static final T# X = NEW#; }", "H#.X"),
    ("static class H# { static final H# IT = new H#(); final T# x = NEW#; }", "H#.IT.x"),
    ("enum H# { ONE; T# x = NEW#; }", "H#.ONE.x"),
    ("static class H# { T# x = NEW#; }", "harness.Container.bean(H#.class, H#::new).x"),
    ("static final ThreadLocal<T#> X# = ThreadLocal.withInitial(() -> NEW#);", "X#.get()"),
    ("static final T# X# = NEW#; static class H# { final T# x; H#(T# x) { this.x = x; } }", "new H#(X#).x"),
    ("static class B# { static T# x = NEW#; } static class H# extends B# {}", "H#.x"),
    ("static final Map<String, T#> X# = new HashMap<>();", "X#.computeIfAbsent(\"n\", n -> NEW#)"),
    ("static final List<T#> X# = Collections.singletonList(NEW#);", "X#.get(0)"),
    ("static final Supplier<T#> X# = keep(NEW#);", "X#.get()"),
    (
        "static final T# X# = NEW#; static class H# { static final T# ALIAS = X#; }",
        "(Turn.of(k) ? X# : H#.ALIAS)",
    ),
];

/// A type, a new one, the value at `k` in `C`, and a statement that makes that `v`, which may be null.
const CONTAINERS: &[[&str; 4]] = &[
    ["Box", "new Box()", "C.value", "C.value = v;"],
    ["Box", "new Box()", "C.read()", "C.write(v);"],
    ["Box", "new Box()", "C.reflect()", "C.reflect(v);"],
    ["Integer[]", "new Integer[2]", "C[k]", "C[k] = v;"],
    ["Integer[][]", "new Integer[2][2]", "C[1][k]", "Arrays.fill(C[1], k, k + 1, v);"],
    ["Map<Integer, Integer>", "new HashMap<Integer, Integer>()", "C.get(k)", "C.put(k, v);"],
    [
        "Map<String, Integer>",
        "new LinkedHashMap<String, Integer>()",
        "C.get(\"k\" + k)",
        "C.put(\"k\" + k, v);",
    ],
    ["Map<Key, Integer>", "new HashMap<Key, Integer>()", "C.get(new Key(k))", "C.put(new Key(k), v);"],
    ["Map<Integer, Integer>", "new TreeMap<Integer, Integer>()", "C.get(k)", "C.put(k, v);"],
    [
        "Map<Integer, Integer>",
        "new ConcurrentHashMap<Integer, Integer>()",
        "C.get(k)",
        "if (v == null) C.remove(k); else C.put(k, v);",
    ],
    [
        "Map<Integer, Integer>",
        "new HashMap<Integer, Integer>()",
        "new TreeMap<>(C).get(k)",
        "if (v == null) C.keySet().remove(k); else C.put(k, v);",
    ],
    ["List<Integer>", "new ArrayList<Integer>(Arrays.asList(null, null))", "C.get(k)", "C.set(k, v);"],
    ["AtomicReference<Integer>", "new AtomicReference<Integer>()", "C.get()", "C.set(v);"],
    ["Table", "new Table()", "C.get(k)", "C.put(k, v);"],
    ["harness.Shelf", "new harness.Shelf()", "C.at(k)", "C.with(k, v);"],
    ["Box", "new Box()", "field#", "field# = v;"],
    ["Box", "new Box()", "Integer.getInteger(NAME + #)", "property(NAME + #, v);"],
    ["Box", "new Box()", "harness.Shelf.marked(NAME + #)", "harness.Shelf.mark(NAME + #, v);"],
];

/// Each is a method that takes a key `k` and a number `x`. `@` is the other cell.
const WAYS: &[&str] = &[
    "Integer v = GET; return v == null ? 0 : v;",
    "Integer v = x; PUT return 0;",
    "Integer v = null; PUT return 0;",
    "Integer v = GET; if (v == null) { v = source0() + k; PUT } return v;",
    "Integer v = GET; if (v != null) return v; v = source1() + k; PUT return v;",
    "if (GET == null) { Integer v = source2(); PUT } return GET;",
    "Integer v = GET; if (v == null) { v = source3() + x; PUT } return v;",
    "if (GET != null) return 0; Integer v = source4(); PUT return 1;",
    "Integer v = GET; v = v == null ? x : v + x; PUT return 0;",
    "Integer v = GET; if (v == null) { v = 7 + cell@way0(k, 0); PUT } return v;",
    "if (cell#way0(k, 0) == 0) cell#way1(k, source0()); return cell#way0(k, 0);",
    "if (!done#) { done# = true; cell#way1(k, source1()); } return cell#way0(k, 0);",
    "Integer old = GET; Integer v = x; PUT try { return cell@way9(k, 0); } finally { v = old; PUT }",
    "Integer old = GET; Integer v = x; PUT try { return Copy#.VALUE; } finally { v = old; PUT }",
    "return Copy#.VALUE;",
    "return Plugin#.VALUE;",
    "return onThread(() -> cell#way3(k, x));",
    "return MEMO#.computeIfAbsent(k, key -> source2() + key);",
    "return MEMO#.computeIfAbsent(k, key -> x);",
    "Integer old = GET; if (old == null) { Integer v = source3(); PUT } return old == null ? 0 : old;",
];

/// The ways that other ways call.
const ALWAYS_THERE: [usize; 4] = [0, 1, 3, 9];

const HELPERS: &str = r#"
  static final class Box {
    Integer value;
    Integer read() { return value; }
    void write(Integer v) { value = v; }
    Integer reflect() { try { return (Integer) Box.class.getDeclaredField("value").get(this); } catch (Exception e) { throw new Error(e); } }
    void reflect(Integer v) { try { Box.class.getDeclaredField("value").set(this, v); } catch (Exception e) { throw new Error(e); } }
  }
  static final class Key {
    final int k;
    Key(int k) { this.k = k; }
    public int hashCode() { return k; }
    public boolean equals(Object other) { return ((Key) other).k == k; }
  }
  static final class Table extends HashMap<Integer, Integer> {}
  static final class Turn { static boolean of(int k) { return k == 0; } }
  static <T> Supplier<T> keep(T kept) { return () -> kept; }
  static void property(String key, Integer v) { if (v == null) System.clearProperty(key); else System.setProperty(key, "" + v); }
  static int onThread(IntSupplier work) {
    int[] result = {0};
    Thread thread = new Thread(() -> result[0] = work.getAsInt());
    thread.start();
    try { thread.join(); } catch (InterruptedException e) { throw new Error(e); }
    return result[0];
  }
"#;

#[derive(Clone, Debug)]
pub(crate) struct Program {
    /// For each cell, its holder and its container.
    cells: [(usize, usize); 2],
    tests: Vec<Vec<Step>>,
}

#[derive(Clone, Copy, Debug)]
struct Step {
    cell: usize,
    way: usize,
    key: usize,
    /// The method that gives the number.
    source: usize,
    /// Whether the step is only there with its test's edit, or only without it.
    with_edit: Option<bool>,
}

impl Program {
    pub(crate) fn draw(random: &mut impl Rng) -> Self {
        let cells = [(); 2]
            .map(|()| (random.random_range(0..HOLDERS.len()), random.random_range(0..CONTAINERS.len())));
        // With few ways in a program, its tests meet often, and not always through a plain write.
        let mut ways = vec![0];
        ways.extend((0..3).map(|_| random.random_range(0..WAYS.len())));
        let mut step = |with_edit| Step {
            cell: usize::from(random.random_ratio(1, 3)),
            way: *ways.choose(random).unwrap(),
            key: random.random_range(0..2),
            source: random.random_range(0..SOURCES),
            with_edit,
        };
        let tests = (0..TESTS).map(|test| vec![step(None), step(Some(test % 2 == 0))]).collect();
        Self { cells, tests }
    }

    /// The programs with one step less, or with a plainer cell.
    pub(crate) fn smaller(&self) -> Vec<Self> {
        let mut all = Vec::new();
        for (test, steps) in self.tests.iter().enumerate() {
            for step in 0..steps.len() {
                let mut smaller = self.clone();
                smaller.tests[test].remove(step);
                all.push(smaller);
            }
        }
        for (cell, &(holder, container)) in self.cells.iter().enumerate() {
            for plainer in
                [(0, container), (holder, 0)].into_iter().filter(|&plainer| plainer != (holder, container))
            {
                let mut smaller = self.clone();
                smaller.cells[cell] = plainer;
                all.push(smaller);
            }
        }
        all
    }

    /// The method that has this edit.
    pub(crate) fn edited_method(edit: usize) -> String {
        if edit < SOURCES { format!("source{edit}()I") } else { format!("test{}()I", edit - SOURCES) }
    }

    pub(crate) fn source(&self, class: &str) -> String {
        let mut lines = vec![
            "package made;".to_owned(),
            "import java.util.*; import java.util.concurrent.*;".to_owned(),
            "import java.util.concurrent.atomic.*; import java.util.function.*;".to_owned(),
            format!("final class {class} extends Helpers {{ static final String NAME = \"{class}\";"),
        ];
        for source in 0..SOURCES {
            let value = 10 * (source + 1);
            lines.push(format!(
                "  static int source{source}() {{ return Edit.ON == {source} ? {value}3 : {value}; }}"
            ));
        }
        lines.extend((0..2).map(|cell| self.cell(cell)));
        for (test, steps) in self.tests.iter().enumerate() {
            let steps: Vec<_> = steps.iter().map(|step| step.source(SOURCES + test)).collect();
            lines.push(format!(
                "  static int test{test}() {{ int sum = 0; {} return sum; }}",
                steps.join(" ")
            ));
        }
        lines.push("}".to_owned());
        lines.join("\n")
    }

    fn cell(&self, cell: usize) -> String {
        let (holder, container) = self.cells[cell];
        let (declarations, held) = HOLDERS[holder];
        let [kind, new, get, put] = CONTAINERS[container];
        let mut lines = vec![
            format!("  {declarations}"),
            "  static Integer field#; static boolean done#;".to_owned(),
            "  static final Map<Integer, Integer> MEMO# = new ConcurrentHashMap<>();".to_owned(),
            "  static class Copy# { static final int VALUE = cell#way0(0, 0); }".to_owned(),
            "  static class Plugin# { static final int VALUE = cell#way1(0, source4()); }".to_owned(),
        ];
        for (way, body) in WAYS.iter().enumerate() {
            let is_used = self.tests.iter().flatten().any(|step| step.cell == cell && step.way == way);
            if is_used || ALWAYS_THERE.contains(&way) {
                lines.push(format!("  static int cell#way{way}(int k, int x) {{ {body} }}"));
            }
        }
        let on_container = |code: &str| {
            code.replace("C.", &format!("{held}."))
                .replace("C[", &format!("{held}["))
                .replace("(C)", &format!("({held})"))
        };
        let text = lines.join("\n").replace("GET", &on_container(get)).replace("PUT", &on_container(put));
        let text = text.replace("NEW#", new).replace("T#", kind);
        text.replace('#', &cell.to_string()).replace('@', &(1 - cell).to_string())
    }
}

/// What all programs use. It has no state of its own.
pub(crate) fn helpers() -> String {
    format!("package made;\nimport java.util.*; import java.util.function.*;\nclass Helpers {{{HELPERS}}}")
}

impl Step {
    fn source(self, edit: usize) -> String {
        let Self { cell, way, key, source, with_edit } = self;
        let call = format!("sum = 31 * sum + cell{cell}way{way}({key}, source{source}());");
        match with_edit {
            None => call,
            Some(true) => format!("if (Edit.ON == {edit}) {call}"),
            Some(false) => format!("if (Edit.ON != {edit}) {call}"),
        }
    }
}
