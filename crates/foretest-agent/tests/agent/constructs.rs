//! One example of each language construct, with what is expected of it written in its source.
//!
//! A comment such as `// expect 3: uses a b, not c, reads T.X, writes T.Y, keeps T.Z` stands above each test.
//! It gives the result, methods that the test must and must not depend on, and its use of shared state.

use crate::harness::{Compiled, Ran};

fn check(least_java: u32, class: &str, source: &str) {
    let Some(compiled) = Compiled::new(least_java, &[(format!("{class}.java"), source.to_owned())]) else {
        return;
    };
    let lines: Vec<_> = source.lines().map(str::trim).collect();
    let mut tests = Vec::new();
    let mut expectations = Vec::new();
    for pair in lines.windows(2) {
        if let Some(expected) = pair[0].strip_prefix("// expect ") {
            let method = pair[1].split('(').next().unwrap().rsplit(' ').next().unwrap();
            tests.push(format!("targets.{class}#{method}"));
            expectations.push(expected);
        }
    }
    assert!(!tests.is_empty());
    let mut faults = Vec::new();
    for ((test, expected), ran) in tests.iter().zip(expectations).zip(compiled.run(&tests, &[])) {
        faults.extend(faults_of(&ran, expected).into_iter().map(|fault| format!("{test}: {fault}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn faults_of(ran: &Ran, expected: &str) -> Vec<String> {
    let (result, clauses) = expected.split_once(": ").unwrap_or((expected, ""));
    let mut faults = ran.notices.clone();
    if ran.result != result {
        faults.push(format!("gave {}, not {result}", ran.result));
    }
    for clause in clauses.split(", ").filter(|clause| !clause.is_empty()) {
        let (verb, names) = clause.split_once(' ').unwrap();
        for name in names.split(' ') {
            let holds = match (verb, name) {
                ("uses", _) => ran.depends_on(name),
                ("not", _) => !ran.depends_on(name),
                ("reads", _) => ran.reads().iter().any(|state| state.ends_with(name)),
                ("writes", "nothing") => ran.writes().is_empty(),
                ("writes", _) => ran.writes().iter().any(|state| state.ends_with(name)),
                ("keeps", _) => !ran.writes().iter().any(|state| state.ends_with(name)),
                _ => panic!("`{verb}` means nothing"),
            };
            if !holds {
                faults.push(format!("`{verb} {name}` is false; {:?} {:?}", ran.reads(), ran.writes()));
            }
        }
    }
    faults
}

#[test]
fn the_constructs_of_java_8() {
    check(8, "Java8", include_str!("../java/targets/Java8.java"));
}

#[test]
fn the_constructs_of_java_17() {
    check(17, "Java17", include_str!("../java/targets/Java17.java"));
}

#[test]
fn a_pool_of_buffers_only_passes_on_its_making_and_leftover_text() {
    check(8, "Pools", include_str!("../java/targets/Pools.java"));
}

#[test]
fn a_setting_of_the_jvm_only_reaches_those_who_may_read_it() {
    check(8, "Settings", include_str!("../java/targets/Settings.java"));
}

#[test]
fn state_inside_libraries_is_followed_from_the_project_s_first_use() {
    check(8, "Libraries", include_str!("../java/targets/Libraries.java"));
    check(8, "LateLibrary", include_str!("../java/targets/LateLibrary.java"));
}
