//! `--confidence`, each test's probability, and what a project teaches the forecast.

use crate::support::Project;

const PRICES: &str = "src/main/java/shop/Prices.java";

/// Thirty tests of one method. The last one is slow, and alone checks large amounts.
fn project() -> Project {
    let project = Project::fixture("cart");
    let code = "package shop; class Prices { static int net(int n) { return n > 99 ? n - 1 : n; } }";
    project.write(PRICES, code);
    let check = "org.junit.jupiter.api.Assertions.assertEquals";
    let test = |name: String, body: String| {
        format!("@org.junit.jupiter.api.Test void {name}() throws Exception {{ {body} }}")
    };
    let quick: String =
        (0..29).map(|n| test(format!("small{n}"), format!("{check}({n}, Prices.net({n}));"))).collect();
    project
        .write("src/test/java/shop/PricesTest.java", format!("package shop; class PricesTest {{ {quick} }}"));
    let slow = test("large".into(), format!("Thread.sleep(300); {check}(99, Prices.net(100));"));
    project.write("src/test/java/shop/BulkTest.java", format!("package shop; class BulkTest {{ {slow} }}"));
    project.committed()
}

fn chance_of_bulk(project: &Project) -> f64 {
    let ranks = project.foretest(&["rank"]).exits(0).events("rank");
    let rank = ranks.iter().find(|rank| rank["id"] == "shop.BulkTest#large").unwrap();
    rank["probability"].as_f64().unwrap()
}

#[test]
fn a_run_stops_when_it_is_sure_enough_and_learns_from_what_it_missed() {
    let project = project();
    project.write("pipeline.toml", "confidence = '90%'");
    assert_eq!(project.run().exits(0).summary()["verdict"], "passed", "a first run knows nothing");

    project.edit(PRICES, "n - 1", "n - 2");
    let at_first = chance_of_bulk(&project);
    project.foretest_human(&["explain", "BulkTest"]).exits(0).says("that the fault is in Prices.net(int)");
    let stopped = project.run().exits(0).says("would have failed by now is 9");
    assert_eq!(stopped.summary()["verdict"], "incomplete");
    assert_eq!(stopped.summary()["pending"], 30 - stopped.ran().len());
    assert!(stopped.ran().len() > 15, "{:?}", stopped.ran());
    assert_eq!(project.foretest(&["run", "--confidence", "1"]).exits(1).failed(), ["BulkTest#large"]);

    project.edit(PRICES, "n - 2", "n - 1");
    project.run().exits(0);
    project.edit(PRICES, "n - 1", "n - 3");
    project.foretest(&["run", "--confidence", "100%"]).exits(1);
    project.edit(PRICES, "n - 3", "n - 1");
    project.run().exits(0);
    project.foretest(&["store", "export", "records.foretest"]).exits(0);
    project.remove(".git/foretest/store.sqlite");
    project.foretest(&["store", "import", "records.foretest"]).exits(0);
    project.edit(PRICES, "n - 1", "n + -1");
    assert!(chance_of_bulk(&project) > 1.5 * at_first);

    project.git(&["add", PRICES]);
    let hook = project.foretest(&["hook", "run", "--stage", "pre-commit", "--confidence", "50%"]);
    let summary = hook.exits(0).says("Early verdict: incomplete").summary();
    assert_eq!((&summary["verdict"], &summary["passed"]), (&"passed".into(), &30.into()));
}

#[test]
fn planted_faults_teach_the_forecast_and_stay_out_of_the_history() {
    let project = Project::fixture("cart").committed();
    project.run().exits(0);
    project.foretest(&["audit", "--faults", "2", "--kind", "body"]).exits(0);
    assert_eq!(project.foretest(&["store", "info"]).exits(0).events("store")[0]["failures"], 0);
    project.edit(crate::run::CART, "total / 10", "total / 5 / 2");
    let explained = project.foretest_human(&["explain", "CartTest#addsTax"]).exits(0);
    explained.says("planted faults learnt from: 2").says("50.0% that a change breaks any test");
}
