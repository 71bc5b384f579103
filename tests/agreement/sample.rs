//! The module that every draw starts from, whose tests show how they were built and launched.

use crate::support::Project;

pub(super) struct Edit {
    pub(super) name: &'static str,
    pub(super) file: &'static str,
    /// None deletes the file.
    pub(super) content: Option<&'static str>,
    /// Whether no setting may make it a reason to ask the build tool.
    pub(super) is_ordinary: bool,
}

const fn write(name: &'static str, file: &'static str, content: &'static str) -> Edit {
    Edit { name, file, content: Some(content), is_ordinary: false }
}

const fn delete(name: &'static str, file: &'static str) -> Edit {
    Edit { name, file, content: None, is_ordinary: false }
}

const fn ordinary(edit: Edit) -> Edit {
    Edit { is_ordinary: true, ..edit }
}

const LIMIT: &str = "src/main/java/demo/Limit.java";
const NEW_TEST: &str = "package demo.slow; public class NewTest { @org.junit.jupiter.api.Test \
                        public void fails() { throw new AssertionError(); } }";

pub(super) const EDITS: [Edit; 15] = [
    ordinary(write(
        "main code changes",
        LIMIT,
        "package demo; public class Limit { public static int get() { return 11; } }",
    )),
    ordinary(write("new test class", "src/test/java/demo/slow/NewTest.java", NEW_TEST)),
    ordinary(delete("test class goes", "src/test/java/demo/TestPrefix.java")),
    write("resource changes", "src/main/resources/limit.txt", "11"),
    delete("resource goes", "src/main/resources/limit.txt"),
    write("new resource", "src/main/resources/more/extra.txt", "11"),
    write("Java resource changes", "src/test/resources/Sample.java", "11"),
    write("overlay changes", "src/main/overlay/limit.txt", "11"),
    delete("overlay goes", "src/main/overlay/limit.txt"),
    write("new overlay", "src/main/overlay/plain.txt", "11"),
    write("optional file appears", "local.properties", "mode=other"),
    write("values change", "config/values.properties", "mode=other"),
    write("spec changes", "specs/spec.txt", "11"),
    write("new spec", "specs/more/extra.txt", "11"),
    ordinary(write("notes change", "NOTES.md", "other")),
];

const FILES: [(&str, &str); 9] = [
    (LIMIT, "package demo; public class Limit { public static int get() { return 10; } }"),
    ("src/main/resources/limit.txt", "10"),
    ("src/main/resources/plain.txt", "10"),
    ("src/main/resources/mode.txt", "${mode}"),
    ("src/main/overlay/limit.txt", "10"),
    ("src/test/resources/Sample.java", "10"),
    ("config/values.properties", "mode=default"),
    ("specs/spec.txt", "10"),
    ("NOTES.md", "notes"),
];

const PROBES: &str = r#"package demo;
import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*;
public class ProbeTest {
  String resource(String name) throws Exception {
    java.io.InputStream in = getClass().getResourceAsStream("/" + name);
    return in == null ? "missing" : new java.util.Scanner(in).nextLine();
  }
  @Test void hasAssertions() { assertTrue(Limit.class.desiredAssertionStatus()); }
  @Test void hasSmallHeap() { assertTrue(Runtime.getRuntime().maxMemory() < 600_000_000); }
  @Test void hasDefaultProperty() { assertEquals("default", System.getProperty("mode", "default")); }
  @Test void hasNoVariable() { assertNull(System.getenv("DRAWN")); }
  @Test void runsInTheModule() { assertTrue(new java.io.File("specs").isDirectory()); }
  @Test void usesTheSystemLoader() { assertSame(ClassLoader.getSystemClassLoader(), getClass().getClassLoader()); }
  @Test void readsLimit() throws Exception { assertEquals("10", resource("limit.txt")); }
  @Test void readsPlain() throws Exception { assertEquals("10", resource("plain.txt")); }
  @Test void readsJava() throws Exception { assertEquals("10", resource("Sample.java")); }
  @Test void readsMode() throws Exception { assertFalse(resource("mode.txt").contains("other")); }
  @Test void readsSpec() throws Exception { assertNotEquals("11", resource("spec.txt")); }
  @Test void findsNoExtra() throws Exception { assertEquals("missing", resource("more/extra.txt")); }
}"#;

pub(super) fn write_module(project: &Project, module: &str) {
    let write = |file: &str, content: &str| project.write(&format!("{module}/{file}"), content);
    for (file, content) in FILES {
        write(file, content);
    }
    write("src/test/java/demo/ProbeTest.java", PROBES);
    let methods = "@Test void one() { Assertions.assertEquals(10, demo.Limit.get()); } @Test @Tag(\"slow\") void two() {}";
    for (package, class) in [("demo", "TestPrefix"), ("demo", "CartSpec"), ("demo.slow", "SlowTest")] {
        let source = format!(
            "package {package}; import org.junit.jupiter.api.*; public class {class} {{ {methods} }}"
        );
        write(&format!("src/test/java/{}/{class}.java", package.replace('.', "/")), &source);
    }
}
