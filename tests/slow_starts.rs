//! The early JVM of a suite that has no Spring context, but is slow to come to its first test.

use crate::support::Project;
use crate::support::watching::{Hold, WarmWatcher};

const PRICES: &str = "src/main/java/com/acme/Prices.java";

#[test]
fn an_edit_to_code_whose_result_is_cached_fails_early() {
    let project = Project::empty();
    project.write("pom.xml", Project::fixture("writers-first").read("pom.xml"));
    project.write(
        PRICES,
        "package com.acme; class Prices {
          static Integer lowest;
          static int lowest() { if (lowest == null) { lowest = compute(); } return lowest; }
          static int compute() { return 5; }
        }",
    );
    project.write(
        "src/test/java/com/acme/ATest.java",
        "package com.acme; import org.junit.jupiter.api.*; class ATest {
          @BeforeAll static void startsSlowly() throws Exception { Thread.sleep(400); }
          @Test void runs() { Assertions.assertEquals(5, Prices.lowest()); }
        }",
    );
    let watcher = WarmWatcher::start(&project, 1);

    let hold = Hold::new(&project);
    let round = hold.until_early_failure(|| {
        project.edit(PRICES, "return 5;", &format!("{} return 6;", hold.statement_in("Prices")));
        &watcher.rounds
    });
    assert_eq!(round.exits(1).failed_early(), ["ATest#runs"]);

    // The early JVM has now cached the wrong value.
    project.edit(PRICES, "return 6;", "return 2 + 3;");
    assert_eq!(watcher.rounds.next_round().exits(0).failed_early(), [""; 0]);
}
