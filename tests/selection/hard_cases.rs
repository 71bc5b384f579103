//! Classes, frameworks and other agents that make recording hard.

use crate::support::{Outcome, Project, has_tool};

const LEDGER: &str = "src/main/java/com/acme/Ledger.java";

#[test]
fn the_tests_of_one_junit_3_suite_are_told_apart() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::fixture("one-big-suite");
    assert_eq!(project.run().exits(0).ran().len(), 5);

    // Discovery constructs every test, but only one class needs what its constructor works out.
    project.edit(LEDGER, "\"opening\"", "\"broken\"");
    project.edit(LEDGER, "\"shared\"", "\"broken\"");
    project.edit("src/test/java/com/acme/PlainCase.java", "extends TestCase {", "extends TestCase { int a;");
    let outcome = project.foretest(&["run", "--no-confirm"]).exits(1);
    assert_eq!(outcome.failed(), ["DecoratedCase#testShared", "FieldCase#testFirst", "FieldCase#testSecond"]);
    assert!(!outcome.ran().contains(&"OtherCase#testOther".to_owned()), "{:?}", outcome.ran());
}

#[test]
fn a_class_that_cannot_be_instrumented_runs_and_counts_whole() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::fixture("uninstrumentable");
    // Each statement takes 3 bytes, which leaves no room under the limit of 65,535.
    let huge = |result| {
        let body = "n++;".repeat(21_844);
        format!(
            "package com.acme; class Huge {{ static void count(int n) {{ {body} }} static int size() {{ return {result}; }} }}"
        )
    };
    project.write("src/main/java/com/acme/Huge.java", huge(1));
    project
        .foretest_human(&["run"])
        .exits(0)
        .says("com.acme.Huge cannot be instrumented")
        .says("com.acme.Isolated cannot be instrumented (its class loader cannot see the agent)");
    assert_eq!(project.run().exits(0).ran(), [""; 0]);

    project.write("src/main/java/com/acme/Huge.java", huge(2));
    project.edit("src/main/java/com/acme/Isolated.java", "\"isolated\"", "\"broken\"");
    let failed = project.foretest(&["run", "--no-confirm"]).exits(1).failed();
    assert_eq!(failed, ["LimitsTest#huge", "LimitsTest#hugeAgain", "LimitsTest#isolated"]);

    // A class from a later Java is never taken to have done nothing.
    let outcome = project.foretest_human(&["run", "--test", "*FutureTest*", "--all", "--", "-Dfuture=true"]);
    outcome.exits(0).says("is compiled for Java 99").says("unrecorded");
    let again = project.foretest(&["run", "--test", "*FutureTest*", "--", "-Dfuture=true"]);
    assert_eq!(again.exits(0).ran(), ["FutureTest#refused"]);
}

#[test]
fn tests_that_share_a_file_or_a_moment_share_their_dependencies() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::fixture("shared-work");
    // The report's writer and its readers are recorded in different JVMs.
    project.foretest(&["run", "--test", "*ReportTest*"]).exits(0);
    project.run().exits(0);
    for value in ["\"exported\"", "\"concurrent\"", "\"report\""] {
        project.edit(LEDGER, value, "\"broken\"");
    }
    let outcome = project.foretest(&["run", "--no-confirm"]).exits(1);
    let in_one_jvm = ["ExportTest#reads", "ParallelTest#left", "ParallelTest#right"];
    let in_two = ["ReviewTest#inBuildFolder", "ReviewTest#inProject"];
    assert_eq!(outcome.failed(), [&in_one_jvm[..], &in_two].concat());
    assert!(!outcome.ran().iter().any(|test| test.starts_with("PlainTest")), "{:?}", outcome.ran());

    // Every test shares the arguments that the JVM takes from its environment.
    let mut command = project.command();
    command.args(["run", "--format=json", "--no-confirm", "--test", "*PlainTest*"]);
    let outcome = Outcome::of(command.env("_JAVA_OPTIONS", "-Dacme.mode=other")).exits(1);
    assert_eq!(outcome.failed(), ["PlainTest#property"]);
}

#[test]
fn a_change_that_only_shows_after_another_test_is_caught() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::fixture("left-behind");
    let (zone, registry) = ("src/main/java/com/acme/Zone.java", "src/main/java/com/acme/Registry.java");
    assert_eq!(project.run().exits(0).ran().len(), 8);
    a_tear_down_that_has_gone_is_caught(&project);

    // Alone, the test never calls the method. Neither a filter nor a second try may turn that into green.
    project.edit(zone, "name.equals(other.name)", "!name.equals(other.name)");
    let alone = project.foretest(&["run", "--test", "BCompareTest"]).exits(0).says("stays at risk");
    assert_eq!(alone.summary()["verdict"], "incomplete");
    for _ in 0..2 {
        let outcome = project.run().exits(1);
        assert_eq!(outcome.failed(), ["BCompareTest#compares"]);
        assert_eq!(outcome.ran(), ["AReloadTest#reloads", "BCompareTest#compares"]);
    }
    project.edit(zone, "!name.equals(other.name)", "other.name.equals(name)");
    assert_eq!(project.run().exits(0).summary()["verdict"], "passed");
    assert_eq!(project.run().exits(0).ran(), [""; 0]);
    project.edit(zone, "other.name.equals(name)", "false");
    assert_eq!(project.run().exits(1).failed(), ["BCompareTest#compares"]);
    project.edit(zone, "return false", "return true");
    project.run().exits(0);

    // The test that calls the method still passes, but no longer tidies up.
    project.edit(registry, "names.length - 1", "names.length");
    let outcome = project.run().exits(1);
    assert_eq!(outcome.failed(), ["DEmptyTest#isEmpty"]);
    assert_eq!(outcome.ran(), ["CPushTest#pushes", "DEmptyTest#isEmpty"]);
}

fn a_tear_down_that_has_gone_is_caught(project: &Project) {
    let [bold, italic] = ["EBold", "FItalic"].map(|name| format!("src/test/java/com/acme/{name}Test.java"));
    let (bold_before, italic_before) = (project.read(&bold), project.read(&italic));
    project.edit(&italic, "@AfterAll", "");
    assert_eq!(project.run().exits(1).failed(), ["GPlainTest#isPlain"]);

    // With the class between them gone, nothing ties the last test to the first.
    project.remove(&italic);
    project.write(
        "src/test/java/com/acme/GPlainTest.java",
        project.read("src/test/java/com/acme/GPlainTest.java").replace("isPlain", "staysPlain"),
    );
    project.run().exits(0);
    project.edit(&bold, "@AfterEach", "");
    project.foretest(&["run", "--fail-fast"]).exits(1);
    let files = walkdir::WalkDir::new(project.root.join(".foretest")).into_iter().flatten();
    let journal = files.filter(|file| file.file_name() == "last-run.jsonl").last().unwrap();
    let stdout = fs_err::read_to_string(journal.path()).unwrap();
    let ranks = Outcome { code: None, stdout, stderr: String::new() }.events("rank");
    assert_eq!(ranks.last().unwrap()["id"], "com.acme.GPlainTest#staysPlain");
    for _ in 0..2 {
        let outcome = project.run().exits(1).says("now leaves Style.chosen changed");
        assert_eq!(outcome.failed(), ["GPlainTest#staysPlain"]);
        assert_eq!(outcome.ran(), ["EBoldTest#isBold", "GPlainTest#staysPlain"]);
    }
    project.write(&bold, bold_before);
    project.write(&italic, italic_before);
    assert_eq!(project.run().exits(0).summary()["verdict"], "passed");
    assert_eq!(project.run().exits(0).ran(), [""; 0]);
}

#[test]
fn what_hibernate_archunit_lombok_and_mockito_look_at_is_tracked_narrowly() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::fixture("reflective-libraries");
    let with_mocked_statement = |class: &str, sql: &str| {
        let source = format!(
            "package com.acme;\nclass {class} {{ @org.junit.jupiter.api.Test void unrelated() throws Exception {{\n\
             org.mockito.Mockito.mock(java.sql.Statement.class).executeUpdate(\"{sql}\"); }} }}\n"
        );
        project.write(&format!("src/test/java/com/acme/{class}.java"), source);
    };
    with_mocked_statement("SqlOneTest", "drop table a");
    with_mocked_statement("SqlTwoTest", "drop table b");
    let all = project.run().exits(0).ran();
    // A mock is no database, so the later test does not read what the earlier one did.
    with_mocked_statement("SqlOneTest", "drop table c");
    assert_eq!(project.run().exits(0).ran(), ["SqlOneTest#unrelated"]);

    for (file, old, new) in [
        ("Entities", "\"heading\"", "\"title\""),
        ("domain/Order", "\"plain\"", "new com.acme.web.Page()"),
        ("Generated", "\"low\"", "\"high\""),
        ("Generated", "@EqualsAndHashCode.Exclude", ""),
        // Mockito prefers the largest constructor, and then sets no field.
        ("Checkout", "class Checkout {", "class Checkout { Checkout() {} Checkout(String unused) {}"),
    ] {
        project.edit(&format!("src/main/java/com/acme/{file}.java"), old, new);
    }
    let outcome = project.foretest(&["run", "--no-confirm"]).exits(1);
    let broken: Vec<_> = all.into_iter().filter(|test| !test.contains("#unrelated")).collect();
    assert_eq!(broken.len(), 9);
    assert_eq!((outcome.ran(), outcome.failed()), (broken.clone(), broken));
}

#[test]
fn a_cached_spring_context_belongs_to_every_class_that_gets_it() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::fixture("spring-context");
    project.run().exits(0);
    let prices = "src/main/java/com/acme/Prices.java";
    let ran_and_failed = || {
        let outcome = project.foretest(&["run", "--no-confirm"]).exits(1);
        assert_eq!(outcome.ran(), outcome.failed());
        outcome.failed()
    };

    // The scan reads every class file, but a method's body still matters only to those who run it.
    project.edit(prices, "\"cached\"", "\"broken\"");
    assert_eq!(ran_and_failed(), ["FirstTest#cached", "SecondTest#cached"]);

    project.write("src/main/resources/shop.properties", "currency=");
    let in_context = ["FirstTest#cached", "FirstTest#currency", "SecondTest#cached", "SecondTest#currency"];
    assert_eq!(ran_and_failed(), in_context);
}

#[test]
fn a_test_that_begins_to_change_what_a_context_starts_from_reaches_all_its_tests() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::fixture("spring-context");
    let prices = "src/main/java/com/acme/Prices.java";
    project.edit(
        prices,
        "this.currency = currency;",
        "this.currency = Suffix.text == null ? currency : \"\";",
    );
    project.write(
        "src/main/java/com/acme/Suffix.java",
        "package com.acme; class Suffix { static String text; }",
    );
    project.edit("src/test/java/com/acme/FirstTest.java", "assertEquals(\"EUR\", prices.currency());", "");
    let earliest = |body: &str| {
        let class = format!("class EarliestTest {{ @org.junit.jupiter.api.Test void runs() {{ {body} }} }}");
        project.write("src/test/java/com/acme/EarliestTest.java", format!("package com.acme; {class}"));
    };
    let by_name = "junit.jupiter.testclass.order.default=org.junit.jupiter.api.ClassOrderer$ClassName";
    project.write("src/test/resources/junit-platform.properties", by_name);
    earliest("");
    project.run().exits(0);

    // The class that starts the context still passes.
    earliest("Suffix.text = \"!\";");
    assert_eq!(project.run().exits(1).failed(), ["PlainTest#unrelated", "SecondTest#currency"]);
    earliest("");
    project.run().exits(0);
    earliest("System.setProperty(\"currency\", \"X\");");
    assert_eq!(project.run().exits(1).failed(), ["SecondTest#currency"]);
}

#[test]
fn a_context_s_meters_only_tie_the_tests_that_look_at_them() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::fixture("spring-context");
    let micrometer =
        "<groupId>io.micrometer</groupId><artifactId>micrometer-core</artifactId><version>1.16.3</version>";
    project.edit(
        "pom.xml",
        "<dependencies>",
        &format!("<dependencies><dependency>{micrometer}</dependency>"),
    );
    let source = |steps: u32| {
        format!(
            "package com.acme;
            import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
            import org.junit.jupiter.api.*;
            @org.springframework.test.context.junit.jupiter.SpringJUnitConfig(SimpleMeterRegistry.class)
            @TestMethodOrder(MethodOrderer.MethodName.class)
            class MetersTest {{
              @org.springframework.beans.factory.annotation.Autowired SimpleMeterRegistry meters;
              @Test void a() {{ meters.counter(\"sales\").increment(Step.size()); }}
              @Test void b() {{ meters.counter(\"sales\").increment(); meters.timer(\"new\"); }}
              @Test void c() {{ Assertions.assertEquals(2, meters.counter(\"sales\").count()); }}
            }}
            class Step {{ static int size() {{ return {steps}; }} }}"
        )
    };
    project.write("src/test/java/com/acme/MetersTest.java", source(1));
    project.run().exits(0);
    project.write("src/test/java/com/acme/MetersTest.java", source(2));
    let outcome = project.run().exits(1);
    assert_eq!(outcome.events("plan")[0]["at_risk"], 2);
    assert_eq!(outcome.failed(), ["MetersTest#c"]);
}

#[test]
fn a_new_method_on_a_library_s_subclass_counts_only_if_it_overrides() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::empty();
    project.write("pom.xml", Project::fixture("one-big-suite").read("pom.xml"));
    let write = |in_list: &str, in_rule: &str| {
        let list = format!("class Names extends java.util.ArrayList<String> {{ {in_list} }}");
        let rule = format!("class Quiet extends org.junit.rules.TestName {{ {in_rule} }}");
        project.write("src/test/java/Names.java", list + &rule);
    };
    let test = "public class NamesTest {
        @org.junit.Test public void list() { org.junit.Assert.assertTrue(new Names().isEmpty()); }
        @org.junit.Test public void rule() { org.junit.Assert.assertNull(new Quiet().getMethodName()); } }";
    project.write("src/test/java/NamesTest.java", test);
    write("", "");
    project.run().exits(0);
    write("public String first() { return get(0); }", "public void hush() {}");
    assert_eq!(project.run().exits(0).ran(), [""; 0]);
    write("public boolean isEmpty() { return false; }", "public String getMethodName() { return \"\"; }");
    assert_eq!(
        project.foretest(&["run", "--no-confirm"]).exits(1).failed(),
        ["NamesTest#list", "NamesTest#rule"]
    );
}

#[test]
fn a_proxy_goes_by_the_declarations_of_the_methods_that_are_called() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::empty();
    project.write("pom.xml", Project::fixture("one-big-suite").read("pom.xml"));
    project.write("src/main/java/Store.java", "public interface Store { void save() throws Exception; }");
    let test = "public class StoreTest { @org.junit.Test(expected = java.io.IOException.class) public void fails() throws Exception {
        ((Store) java.lang.reflect.Proxy.newProxyInstance(Store.class.getClassLoader(), new Class<?>[] {Store.class},
            (proxy, method, args) -> { throw new java.io.IOException(); })).save(); } }";
    project.write("src/test/java/StoreTest.java", test);
    project.run().exits(0);
    project.edit("src/main/java/Store.java", "{", "{ void load();");
    assert_eq!(project.run().exits(0).ran(), [""; 0]);
    project.edit("src/main/java/Store.java", " throws Exception", "");
    assert_eq!(project.foretest(&["run", "--no-confirm"]).exits(1).failed(), ["StoreTest#fails"]);
}

#[test]
fn a_new_test_beside_a_writer_only_matters_to_the_readers_if_it_writes() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::empty();
    let pom = Project::fixture("triggers").read("pom.xml");
    project.write(
        "pom.xml",
        pom.replace("</properties>", "<surefire.runOrder>alphabetical</surefire.runOrder></properties>"),
    );
    project.write("src/main/java/Mode.java", "public class Mode { static String now; }");
    let writer = "src/test/java/ATest.java";
    project.write(
        writer,
        "import org.junit.jupiter.api.*; public class ATest { @Test public void a() { Mode.now = \"on\"; } }",
    );
    let reader = "import org.junit.jupiter.api.*; public class BTest { @Test public void reads() { Assertions.assertEquals(\"on\", Mode.now); } }";
    project.write("src/test/java/BTest.java", reader);
    project.run().exits(0);
    project.edit(writer, "ATest {", "ATest { private void helps() {} @Test public void b() { helps(); }");
    assert_eq!(project.run().exits(0).ran(), ["ATest#a", "ATest#b"]);
    let harmless = project.read(writer);
    for member in
        ["@Test public void c() { Mode.now = null; }", "@AfterEach public void resets() { Mode.now = null; }"]
    {
        project.edit(writer, "ATest {", &format!("ATest {{ {member}"));
        assert_eq!(project.foretest(&["run", "--no-confirm"]).exits(1).failed(), ["BTest#reads"]);
        project.write(writer, &harmless);
        project.run().exits(0);
    }
}
