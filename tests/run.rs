//! The main job: record, edit, and run only what the edit puts at risk.

use serde_json::json;

use crate::support::Project;

pub(crate) const CART: &str = "src/main/java/shop/Cart.java";
pub(crate) const CART_TEST: &str = "src/test/java/shop/CartTest.java";
pub(crate) const TAX_TESTS: [&str; 2] = ["CartTest#addsTax", "CartTest#taxesTheTotal"];
pub(crate) const NONE: [&str; 0] = [];

/// The cart project after its first run.
pub(crate) fn recorded_cart() -> Project {
    let project = Project::fixture("cart").committed();
    assert_eq!(project.run().exits(0).ran().len(), 4);
    project
}

#[test]
fn only_the_tests_at_risk_run_and_a_red_one_stays_red() {
    let project = recorded_cart();
    let idle = project.foretest(&["run", "-v"]).exits(0);
    assert_eq!((idle.ran(), &idle.summary()["clean"]), (vec![], &json!(4)));
    assert!(!idle.stderr.contains("starting a test JVM") && idle.events("step").is_empty(), "{idle:?}");

    project.edit(CART, "public final", "// A comment moves every line.\n\npublic final");
    assert_eq!(project.run().exits(0).ran(), NONE);

    project.edit(CART, "total / 10", "total / 20");
    let red = project.foretest(&["run", "--junit", "target/out/report.xml"]).exits(1);
    assert_eq!(
        (red.ran(), red.failed()),
        (TAX_TESTS.map(String::from).to_vec(), TAX_TESTS.map(String::from).to_vec())
    );
    assert_eq!(red.events("plan")[0]["changes"], json!([{"name": "Cart.tax(int)", "tests": 2}]));
    assert!(red.stdout.lines().last().unwrap().contains(r#""verdict":"failed""#));
    assert_eq!(project.read("target/out/report.xml").matches("<failure").count(), 2);

    project
        .foretest_human(&["run", "--no-confirm"])
        .exits(1)
        .says("expected: <10> but was: <5>")
        .says("src/test/java/shop/CartTest.java:17")
        .says("working out the tax")
        .says("Cart.tax(int)")
        .says("foretest run --all --test 'shop.CartTest#addsTax'");

    project.git(&["checkout", "-q", "."]);
    assert_eq!(project.run().exits(0).ran(), TAX_TESTS);
    assert_eq!(project.run().exits(0).ran(), NONE);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn ranking_a_clean_suite_neither_revives_a_failure_nor_hides_the_next() {
    let project = recorded_cart();
    project.edit(CART, "total / 10", "total / 20");
    project.foretest(&["run", "--no-confirm"]).exits(1);
    project.edit(CART, "total / 20", "total / 10");
    project.run().exits(0);

    let ranks = project.foretest(&["rank"]).exits(0).events("rank");
    assert_eq!(ranks.iter().map(|rank| &rank["selected"]).collect::<Vec<_>>(), [&json!(false); 4]);

    project.edit("src/test/java/shop/LabelTest.java", "\"cart\"", "\"basket\"");
    assert_eq!(project.foretest(&["run", "--no-confirm"]).exits(1).failed(), ["LabelTest#isNamed"]);
}

#[test]
fn tests_that_were_cut_stay_pending() {
    let project = recorded_cart();
    project.edit(CART, "total / 10", "total / 5 / 2");
    for flags in [["--budget", "0s"], ["--threshold", "1"]] {
        let cut = project.foretest(&[&["run"], &flags[..]].concat()).exits(0).summary();
        assert_eq!((&cut["verdict"], &cut["pending"]), (&json!("incomplete"), &json!(2)));
    }
    project.foretest(&["run", "--budget", "0s", "--fail-on-pending"]).exits(5);
    assert_eq!(project.foretest(&["run", "--exclude-tag", "slow"]).ran(), ["CartTest#addsTax"]);
    assert_eq!(project.foretest(&["run", "--module", "."]).exits(0).ran(), ["CartTest#taxesTheTotal"]);
    assert_eq!(project.foretest(&["run", "--all", "--test", "Label*"]).ran(), ["LabelTest#isNamed"]);

    project.git(&["stash", "-q"]);
    assert_eq!(project.run().exits(0).ran(), NONE, "both versions have passed");

    // The second tax test keeps the JVM busy while the first one's failure is taken in.
    let slowly = "java.util.concurrent.locks.LockSupport.parkNanos(1_000_000_000L); return total / 20";
    project.edit(CART, "return total / 10", slowly);
    let stopped = project.foretest(&["run", "--all", "--fail-fast"]).exits(1);
    assert!(TAX_TESTS.contains(&stopped.failed()[0].as_str()));
    assert!(!stopped.ran().contains(&"LabelTest#isNamed".to_owned()), "{stopped:?}");
}

#[test]
fn rank_and_explain_give_the_plan_with_reasons_and_run_nothing() {
    let project = recorded_cart();
    project.edit(CART, "price * count", "count * price");
    project.edit(CART, "return 1;", "return 2;");
    project.edit("src/test/java/shop/LabelTest.java", "\"cart\", Cart.label()", "4, Cart.label().length()");
    let ranked = project.foretest(&["rank"]).exits(0);
    let ranks = ranked.events("rank");
    assert_eq!((ranks.len(), ranked.ran().len()), (4, 0));
    assert_eq!(
        (&ranks[0]["id"], &ranks[0]["reasons"][0]),
        (&json!("shop.LabelTest#isNamed"), &json!("was edited"))
    );
    assert_eq!(ranks[1]["reasons"], json!(["calls Cart.total(int, int), changed"]));
    assert!(ranks[2]["priority"].as_f64().unwrap() > 0.0);
    assert_eq!((&ranks[3]["priority"], &ranks[3]["selected"]), (&json!(0.0), &json!(false)));
    assert_eq!(ranked.events("plan")[0]["unreached"], json!(["Cart.unused()"]));

    project.foretest_human(&["rank", "--format", "csv"]).exits(0).says("module,execution,id,priority");
    project
        .foretest_human(&["explain", "CartTest#multiplies"])
        .exits(0)
        .says("is at risk")
        .says("from Cart.total");
    project.foretest_human(&["explain", "CartTest#addsTax"]).exits(0).says("is clean");

    project.edit(CART_TEST, "class CartTest {", "class CartTest { @Test void isNew() {}");
    assert_eq!(project.foretest(&["run", "--budget", "0s"]).ran(), ["CartTest#isNew", "LabelTest#isNamed"]);
}

#[test]
fn it_works_outside_git_from_a_subfolder_and_follows_the_configuration() {
    let project = Project::fixture("cart");
    project.foretest(&["-C", "src/main/java", "run"]).exits(0);
    assert!(project.root.join(".foretest/store.sqlite").is_file());
    project.foretest(&["-C", "src", "init"]).exits(0);
    project.foretest(&["init"]).exits(2).says("exists already");
    assert_eq!(project.run().exits(0).ran(), NONE);

    project.write("pipeline.toml", "\u{feff}always = [\"LabelTest\"]\r\n[risk]\r\nthreshold = 1\r\n");
    project.edit(CART, "total / 10", "total / 5 / 2");
    assert_eq!(project.run().exits(0).ran(), ["LabelTest#isNamed"]);
    project.write("pipeline.local.toml", "always = []\n[risk]\nthreshold = 0.99\n");
    assert_eq!(project.run().exits(0).ran(), NONE);
    assert_eq!(project.foretest(&["run", "--threshold", "0"]).exits(0).ran(), TAX_TESTS);
}

#[test]
fn known_failures_come_last_and_do_not_fail_the_run() {
    let project = recorded_cart();
    project.edit(CART, "\"cart\"", "\"trolley\"");
    project.foretest(&["baseline"]).exits(0);
    project.edit(CART, "total / 10", "total / 5 / 2");
    let lines = project.run().exits(0).events("test");
    assert_eq!(lines.iter().map(|line| line["known"] == true).collect::<Vec<_>>(), [false, false, true]);

    project.edit(CART, "\"trolley\"", "\"cart\"");
    project.run().exits(0);
    project.edit(CART, "\"cart\"", "\"trolley\"");
    project.run().exits(1);
}
