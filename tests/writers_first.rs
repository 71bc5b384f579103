//! A pass counts only in the shared state that the build would give the test.

use crate::run::NONE;
use crate::support::{Outcome, Project};

const RATES: &str = "src/main/java/com/acme/Rates.java";
const WRITER: &str = "src/test/java/com/acme/AWriterTest.java";
const OTHER: &str = "src/test/java/com/acme/BOtherTest.java";
const READER: &str = "src/test/java/com/acme/CReaderTest.java";

fn recorded() -> Project {
    let project = Project::fixture("writers-first");
    assert_eq!(project.run().exits(0).summary()["passed"], 4);
    project
}

/// The classes in the order in which they started, by their first letters.
fn started(outcome: &Outcome) -> String {
    let starts = outcome.events("start");
    starts.iter().map(|line| &line["id"].as_str().unwrap()["com.acme.".len()..][..1]).collect()
}

fn verdict(outcome: &Outcome) -> String {
    outcome.summary()["verdict"].as_str().unwrap().to_owned()
}

#[test]
fn a_reader_runs_after_its_writer_whatever_splits_the_run() {
    let project = Project::fixture("writers-first");
    // The first run knows of no writer, and gives the classes to several JVMs.
    let first = project.foretest(&["run", "--jobs", "3"]).exits(0);
    assert_eq!((verdict(&first).as_str(), first.with_status("passed").len()), ("passed", 4));
    assert_eq!(project.run().exits(0).ran(), NONE);

    // Each try has a new value, so that no earlier failure helps it.
    let mut standard = "return 10;".to_owned();
    let mut break_the_reader = |value: u32| {
        project.edit(RATES, &standard, &format!("return {value};"));
        standard = format!("return {value};");
    };
    break_the_reader(11);
    let parallel = project.foretest(&["run", "--no-confirm", "--jobs", "3"]).exits(1);
    assert_eq!(parallel.failed(), ["CReaderTest#reads"]);
    parallel
        .says("foretest run --all --test 'com.acme.CReaderTest#reads' --test 'com.acme.AWriterTest#loads'");

    // The reader is red, so it runs whatever the budget. Alone it passes.
    assert_eq!(verdict(&project.foretest(&["run", "--budget", "0s"]).exits(0)), "incomplete");

    break_the_reader(12);
    for shard in ["1/2", "2/2"] {
        let outcome = project.foretest(&["run", "--no-confirm", "--shard", shard]);
        assert!(!outcome.with_status("passed").contains(&"CReaderTest#reads".into()), "{outcome:?}");
    }
    assert_eq!(project.foretest(&["run", "--no-confirm"]).exits(1).failed(), ["CReaderTest#reads"]);
}

#[test]
fn a_test_that_needs_a_clean_writer_gets_it_and_nothing_else() {
    let project = recorded();
    project.edit(RATES, "\"percent\"", "\"per\".concat(\"cent\")");
    project.foretest(&["explain", "AWriterTest#loads"]).exits(0).says("runs all the same");
    let outcome = project.run().exits(0).says("Also running com.acme.AWriterTest#loads");
    assert_eq!((started(&outcome).as_str(), verdict(&outcome).as_str()), ("AD", "passed"));
    project.foretest(&["explain", "needs"]).says("did you mean `com.acme.DNeedsTest#needs`");

    // Without its writer it fails, which is no failure of the build's.
    let alone = project.foretest(&["run", "--all", "--test", "DNeedsTest"]).exits(0);
    assert_eq!((alone.failed().len(), verdict(&alone).as_str()), (0, "incomplete"));
    assert_eq!(verdict(&project.run().exits(0)), "passed");

    let verified = project.foretest(&["run", "--verify", "--jobs", "3"]).exits(0).says("Verified");
    assert_eq!(started(&verified), "ABCD");

    // Neither reader has changed, but the build now gives them other state.
    project.remove(WRITER);
    assert_eq!(project.run().exits(1).failed(), ["DNeedsTest#needs"]);
}

#[test]
fn a_new_test_is_taken_to_share_state_as_its_class_does_and_so_runs_once() {
    let project = Project::fixture("writers-first");
    project.edit(WRITER, "@Test\n  void loads", "@org.junit.jupiter.api.BeforeAll static void setUp");
    project.edit(
        WRITER,
        "class AWriterTest {",
        "class AWriterTest { @Test void a() {} @Test void b() {} @Test void c() {}",
    );
    project.run().exits(0);

    project.edit(READER, "class CReaderTest {", "class CReaderTest { @Test void more() { Rates.rate(); }");
    assert_eq!(started(&project.run().exits(0)), "ACC");

    // The readers now follow another writer.
    project.edit(WRITER, "class AWriterTest {", "class AWriterTest { @Test void d() {}");
    assert_eq!(started(&project.run().exits(0)), "AAAACCD");
}

#[test]
fn a_crash_between_writer_and_reader_does_not_hide_the_reader_s_failure() {
    let project = recorded();
    // It reads the rate, so it is among the tests in order.
    project.edit(OTHER, "1 + 1", "Rates.rate() / 5");
    project.run().exits(0);
    project.edit(OTHER, "assertEquals(2,", "Runtime.getRuntime().halt(Rates.rate()); assertEquals(2,");
    project.edit(RATES, "return 10;", "return 11;");
    let outcome = project.foretest(&["run", "--no-confirm"]).exits(1);
    assert!(outcome.failed().contains(&"CReaderTest#reads".into()), "{outcome:?}");
}

#[test]
fn a_risky_reader_gets_an_early_try_before_a_slow_writer() {
    let project = Project::fixture("writers-first");
    project.edit(WRITER, "void loads() {", "void loads() throws Exception { Thread.sleep(2000);");
    project.run().exits(0);

    project.edit(READER, "<= 10", "< 11");
    let green = project.run().exits(0);
    assert_eq!((started(&green).as_str(), verdict(&green).as_str()), ("CAC", "passed"));

    project.edit(READER, "< 11", "< 1");
    let red = project.foretest(&["run", "--fail-fast"]).exits(1);
    assert_eq!((&started(&red)[..1], red.failed()), ("C", vec!["CReaderTest#reads".to_owned()]));
}

#[test]
fn a_confirmation_does_not_wait_again_for_a_slow_writer_that_the_failure_does_not_need() {
    let project = Project::fixture("writers-first");
    let log = tempfile::NamedTempFile::new().unwrap();
    let slow = format!(
        "void loads() throws Exception {{ Thread.sleep(2500); \
         try (java.io.Writer log = new java.io.FileWriter({:?}, true)) {{ log.write('w'); }}",
        log.path()
    );
    project.edit(WRITER, "void loads() {", &slow);
    project.run().exits(0);
    let writer_runs_until_red = || {
        fs_err::write(log.path(), "").unwrap();
        assert_eq!(project.run().exits(1).failed(), ["CReaderTest#reads"]);
        fs_err::read(log.path()).unwrap().len()
    };

    project.edit(READER, "<= 10", "< -1");
    assert_eq!(writer_runs_until_red(), 1);

    // This failure shows only after the writer.
    project.edit(READER, "< -1", "< 10");
    assert_eq!(writer_runs_until_red(), 2);
}
