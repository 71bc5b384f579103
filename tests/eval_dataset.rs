//! `eval --dataset` on small data sets. No Java runs.

use std::io::{Read, Write};

use serde_json::{Value, json};

use crate::support::{Outcome, Project};

const EVERY_ORDER: &str =
    "risk,risk-plain,bn,bn-methods,sbrm,history,build-order,random,class-selection,method-selection";

fn test(class: &str, name: &str, seconds: f64, calls: &[u32], outcome: &str) -> Value {
    json!({"class": class, "name": name, "outcome": outcome, "seconds": seconds, "calls": calls,
           "before": {"outcome": "pass", "seconds": seconds}})
}

/// A bug in `Cart.total`, which the fourth test finds. The noisy change also has `Tax.rate`.
fn bug(number: i64) -> Value {
    json!({
        "format": 1, "project": "Shop", "bug": number, "reproduced": true,
        "classes": [{"name": "acme.Cart", "references": [1]}, {"name": "acme.Tax", "references": []},
                    {"name": "acme.Mail", "references": []}],
        "methods": [{"class": 0, "name": "total()J", "instructions": 40}, {"class": 0, "name": "size()I", "instructions": 4},
                    {"class": 1, "name": "rate()D", "instructions": 4}, {"class": 2, "name": "send()V", "instructions": 9}],
        "changed": {"isolated": [0], "noisy": [0, 2]},
        "tests": [
            test("acme.MailTest", "sends", 4.0, &[3, 1], "pass"),
            test("acme.OrderTest", "ships", 1.0, &[0, 1, 1, 50, 3, 50], "pass"),
            test("acme.CartTest", "counts", 2.0, &[1, 1], "pass"),
            test("acme.CartTest", "addsTheTotal", 2.5, &[0, 3], "fail"),
            test("acme.InvoiceTest", "prints", 0.5, &[2, 1, 3, 900], "pass"),
        ],
    })
}

fn packed(mut content: impl Read) -> Vec<u8> {
    let mut encoder = liblzma::write::XzEncoder::new(Vec::new(), 0);
    std::io::copy(&mut content, &mut encoder).unwrap();
    encoder.flush().unwrap();
    encoder.finish().unwrap()
}

fn data_set(files: &[(&str, &Value)]) -> Project {
    let project = Project::empty();
    for (name, file) in files {
        project.write(&format!("bugs/{name}.json.xz"), packed(file.to_string().as_bytes()));
    }
    project
}

fn eval(project: &Project, args: &[&str]) -> Outcome {
    project.foretest(&[&["eval", "--dataset", "bugs"], args].concat())
}

fn orders(project: &Project, args: &[&str]) -> Vec<Vec<usize>> {
    let lines = eval(project, args).exits(0).events("eval");
    lines.iter().map(|line| serde_json::from_value(line["order"].clone()).unwrap()).collect()
}

#[test]
fn json_has_a_whole_order_for_each_file_and_strategy() {
    let mut green = bug(2);
    green["tests"][3]["outcome"] = "pass".into();
    let project = data_set(&[("shop-01", &bug(1)), ("my shöp.02", &green)]);
    project.write("bugs/README.md", "not a data file");
    project.write("bugs/._shop-01.json.xz", "what macOS leaves behind");

    let outcome = eval(&project, &["--strategy", "risk", "--strategy", "bn", "--strategy", "risk"]).exits(0);
    let lines = outcome.events("eval");
    assert_eq!(outcome.stdout.lines().count(), 4);
    let names: Vec<_> =
        lines.iter().map(|line| json!([line["case"], line["strategy"], line["rank"]])).collect();
    let expected = json!([
        ["my shöp.02", "risk", null],
        ["my shöp.02", "bn", null],
        ["shop-01", "risk", 1],
        ["shop-01", "bn", 4]
    ]);
    assert_eq!(json!(names), expected);
    for mut order in orders(&project, &["--strategy", EVERY_ORDER]) {
        order.sort_unstable();
        assert_eq!(order, [0, 1, 2, 3, 4]);
    }
}

#[test]
fn the_baselines_and_their_figures_are_as_defined() {
    let project = data_set(&[("shop-01", &bug(1))]);
    let baselines =
        |changes| orders(&project, &["--strategy", "class-selection,method-selection", "--changes", changes]);
    assert_eq!(baselines("isolated"), [[1, 2, 3, 0, 4], [1, 3, 4, 2, 0]]);
    assert_eq!(baselines("noisy"), [[1, 2, 3, 4, 0], [4, 1, 3, 2, 0]]);

    let csv = project
        .foretest_human(&["eval", "--dataset", "bugs", "--strategy", "risk", "--format", "csv"])
        .exits(0);
    let row = |name: &str| -> Vec<f64> {
        let line = csv.stdout.lines().find_map(|line| line.strip_prefix(&format!("Shop,{name},"))).unwrap();
        line.split(',').take(11).map(|cell| (cell.parse::<f64>().unwrap() * 1e3).round() / 1e3).collect()
    };
    assert_eq!(csv.stdout.lines().count(), 6);
    assert_eq!(row("build-order"), [1.0, 4.0, 4.0, 95.0, 95.0, 95.0, 0.3, 0.175, 0.75, 0.421, 0.562]);
    assert_eq!(row("risk"), [1.0, 1.0, 1.0, 25.0, 25.0, 25.0, 0.9, 0.875, 3.0, 1.6, 2.191]);
}

#[test]
fn no_order_sees_the_run_that_it_predicts() {
    let mut other_run = bug(1);
    for (place, test) in other_run["tests"].as_array_mut().unwrap().iter_mut().enumerate() {
        test["before"]["calls"] = test["calls"].take();
        test["calls"] = json!([place % 4, 7]);
        test["seconds"] = json!(place);
        test["trigger"] = (place == 0).into();
        test["in_fix"] = "added".into();
        test["noise"] = (place == 3).into();
    }
    let args = ["--strategy", EVERY_ORDER];
    let honest = orders(&data_set(&[("shop", &bug(1))]), &args);
    assert_eq!(orders(&data_set(&[("shop", &other_run)]), &args), honest);

    // An outcome may change the order only after its own test.
    other_run["tests"][1]["outcome"] = "fail".into();
    for (order, honest) in orders(&data_set(&[("shop", &other_run)]), &args).iter().zip(&honest) {
        let placed = honest.iter().position(|&test| test == 1).unwrap();
        assert_eq!(order[..=placed], honest[..=placed]);
    }
}

/// The bug, with forty more tests of `Cart.total` that get slower and slower.
fn bug_with_many_tests(number: i64) -> Value {
    let mut file = bug(number);
    let more =
        (1..=40).map(|n| test("acme.OrderTest", &format!("case{n}"), f64::from(n), &[0, 1, 3, n], "pass"));
    file["tests"].as_array_mut().unwrap().extend(more);
    file
}

#[test]
fn the_stop_grows_with_the_confidence_and_owes_nothing_to_the_outcomes() {
    let stops = |file: &Value| {
        let project = data_set(&[("shop", file)]);
        ["50%", "0.9", "100%"].map(|confidence| {
            let lines =
                eval(&project, &["--strategy", "risk", "--confidence", confidence]).exits(0).events("eval");
            lines[0]["stop"].as_u64().unwrap()
        })
    };
    let mut file = bug_with_many_tests(1);
    let [half, most, all] = stops(&file);
    assert!(0 < half && half < most && most < all && all == 43, "{half} {most} {all}");
    for (place, test) in file["tests"].as_array_mut().unwrap().iter_mut().enumerate() {
        test["outcome"] = if place % 3 == 1 { "fail" } else { "pass" }.into();
        test["seconds"] = json!(100 - place);
    }
    assert_eq!(stops(&file), [half, most, all]);
}

#[test]
fn the_chances_are_scored_and_older_bugs_improve_them_on_request() {
    let project = data_set(&[("new", &bug_with_many_tests(1)), ("old", &bug_with_many_tests(2))]);
    let scores = |flags: &[&str], name: &str| -> Vec<f64> {
        let lines = eval(&project, &[&["--strategy", "risk"], flags].concat()).exits(0).events("eval");
        assert!(lines.iter().all(|line| line.get("stop").is_none()));
        lines.iter().map(|line| line[name].as_f64().unwrap()).collect()
    };
    for name in ["brier", "log_loss"] {
        let (first_day, learnt) = (scores(&[], name), scores(&["--learn"], name));
        assert!(learnt[0] < first_day[0] && learnt[1] == first_day[1], "{first_day:?} {learnt:?}");
        assert!(scores(&["--as-library"], name)[0] > first_day[0]);
    }
    let rows = eval(&project, &["--reliability"]).exits(0).events("eval_reliability");
    assert_eq!(rows.iter().map(|row| row["tests"].as_u64().unwrap()).sum::<u64>(), 2 * 43);
}

#[test]
fn a_test_that_inherits_a_change_is_at_risk_and_waits_for_its_callers() {
    let mut file = bug(1);
    file["tests"][2]["inherits"] = json!([0]);
    file["tests"][2]["before"]["seconds"] = 0.001.into();
    let args = ["--strategy", "risk", "--changes", "isolated"];
    assert_eq!(orders(&data_set(&[("shop", &file)]), &args)[0][..3], [3, 1, 2]);
}

#[test]
fn history_comes_from_the_same_projects_older_bugs() {
    let first_tests = |files: &[(&str, &Value)]| -> Vec<usize> {
        orders(&data_set(files), &["--strategy", "history,sbrm"]).iter().map(|order| order[0]).collect()
    };
    let (mut one, mut two) = (bug(1), bug(2));
    assert_eq!(first_tests(&[("a", &one), ("b", &two)]), [3, 3, 0, 0]);
    (one["sequence"], two["sequence"]) = (1.into(), 2.into());
    assert_eq!(first_tests(&[("a", &one), ("b", &two)]), [0, 0, 3, 3]);
    two["project"] = "Other".into();
    assert_eq!(first_tests(&[("a", &one), ("b", &two)]), [0, 0, 0, 0]);
}

#[test]
fn a_changed_initialiser_reaches_every_user_of_its_class_and_a_new_test_comes_first() {
    let mut file = bug(1);
    file["methods"]
        .as_array_mut()
        .unwrap()
        .push(json!({"class": 1, "name": "<clinit>()V", "instructions": 9}));
    file["changed"]["noisy"] = json!([4]);
    file["tests"][4]["before"]["seconds"] = 1000.into();
    file["tests"][2]["before"] = Value::Null;
    assert_eq!(orders(&data_set(&[("shop", &file)]), &["--strategy", "risk"])[0][..2], [2, 4]);
}

#[test]
fn seeded_faults_are_cases_and_call_pairs_tell_orders_apart() {
    let mut file = bug(1);
    let project = data_set(&[("shop", &file)]);
    eval(&project, &["--seeded"]).exits(2).says("no such seeded faults");
    eval(&project, &["--strategy", "sbrm-pairs"]).exits(2).says("shop has no call pairs");

    file["mutants"] = json!([{"method": 0, "failing": [3]}, {"method": 3, "failing": [0, 1, 4]}, {"method": 1, "failing": [2]}]);
    for (test, pairs) in [(1, [1, 0, 1]), (2, [0, 1, 1]), (3, [0, 1, 1])] {
        file["tests"][test]["calls"] = json!([0, 1, 1, 1]);
        file["tests"][test]["pairs"] = json!(pairs);
    }
    let lines = eval(
        &data_set(&[("shop", &file)]),
        &["--seeded", "--caught-by", "1", "--strategy", "sbrm,sbrm-pairs"],
    );
    let ranks: Vec<_> =
        lines.exits(0).events("eval").iter().map(|line| json!([line["case"], line["rank"]])).collect();
    assert_eq!(json!(ranks), json!([["shop#0", 4], ["shop#0", 4], ["shop#2", 2], ["shop#2", 1]]));
}

#[test]
fn the_similarity_table_sets_found_ranks_beside_the_printed_ones() {
    eval(&data_set(&[("shop", &bug(1))]), &["--similarity-table"])
        .exits(2)
        .says("no `alone` traces of Lang 11");

    // In each version five tests fail and rank 1 to 5, and a sixth passes and shares no method.
    let project = Project::empty();
    for (name, number) in
        ["Lang", "Time"].into_iter().flat_map(|name| (1..=11).map(move |number| (name, number)))
    {
        let run = |place: u32| {
            let (calls, outcome) = if place < 5 { ([0, 9 - place], "fail") } else { ([1, 99], "pass") };
            let mut test = test("acme.CartTest", &format!("case{place}of{number}"), 1.0, &[], outcome);
            test["alone"] = json!({"outcome": outcome, "calls": calls});
            test
        };
        let mut file = bug(number);
        (file["project"], file["tests"]) = (name.into(), (0..6).map(run).collect());
        project.write(&format!("bugs/{name}-{number}.json.xz"), packed(file.to_string().as_bytes()));
    }
    let table =
        eval(&project, &["--similarity-table"]).exits(0).says("30 rows, 17 are exact and 18 within two");
    let rows = table.events("similarity_rank");
    let time_6 = rows.iter().filter(|row| row["project"] == "Time" && row["bug"] == 6);
    let ranks: Vec<_> = time_6.map(|row| json!([row["sbrm"], row["paper_sbrm"], row["history"]])).collect();
    assert_eq!(
        json!(ranks),
        json!([[1, null, null], [2, 2, null], [3, 3, null], [4, 4, null], [5, 5, null]])
    );
}

#[test]
fn a_bad_file_is_refused_by_name_before_anything_is_printed() {
    let project = data_set(&[("a-good", &bug(1))]);
    let refused = |bytes: &[u8], problem: &str| {
        project.write("bugs/bad.json.xz", bytes);
        assert_eq!(eval(&project, &[]).exits(2).says("bad.json.xz").says(problem).events("eval").len(), 0);
    };
    let whole = packed(bug(1).to_string().as_bytes());
    refused(b"", "not a whole xz file");
    refused(bug(1).to_string().as_bytes(), "not a whole xz file");
    refused(&whole[..whole.len() / 2], "not a whole xz file");
    refused(&packed(&b"{\"format\": 1,\n\"project\""[..]), "line 2");
    refused(&packed(&b"{\"format\": 2}"[..]), "it has format 2");
    refused(&packed(std::io::repeat(b'[').take(100_000)), "line 1");
    for (place, value, problem) in [
        ("/tests/1/calls", json!([9, 1]), "tests[1].calls has the index 9, but there are 4 methods"),
        ("/tests/1/calls", json!([0]), "tests[1].calls has 1 numbers"),
        ("/tests/1/calls", json!([1, 1, 0, 1]), "tests[1].calls is not sorted"),
        ("/tests/2/before/seconds", json!(-1), "tests[2].before.seconds is -1.0"),
        ("/tests/0/outcome", json!("maybe"), "unknown variant `maybe`"),
        ("/methods/3/class", json!(3), "methods[3].class has the index 3"),
        ("/classes/0/references", json!([7]), "classes[0].references has the index 7"),
        ("/changed/noisy", json!([4]), "changed.noisy has the index 4"),
    ] {
        let mut file = bug(1);
        *file.pointer_mut(place).unwrap() = value;
        refused(&packed(file.to_string().as_bytes()), problem);
    }
    project.foretest(&["eval", "--dataset", "nowhere"]).exits(2).says("nowhere");
    project.foretest(&["eval", "--dataset", "."]).exits(2).says("has no data files");
}

#[test]
fn a_suite_with_no_tests_or_no_change_is_no_error() {
    let (mut no_tests, mut no_change) = (bug(1), bug(2));
    no_tests["tests"] = json!([]);
    no_change["changed"]["noisy"] = json!([]);
    let project = data_set(&[("a", &no_tests), ("b", &no_change)]);
    assert_eq!(orders(&project, &["--strategy", "risk"]), [vec![], vec![4, 1, 2, 3, 0]]);
    project.foretest_human(&["eval", "--dataset", "bugs"]).exits(0).says("Left out: 1 file");
}
