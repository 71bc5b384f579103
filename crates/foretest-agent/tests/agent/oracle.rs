//! Holds the records of generated programs against whole runs.
//!
//! After an edit, every test whose result differs in a whole run must be selected. And a test that runs
//! after only the writers which its record names must give the result that it gives in a whole run,
//! unless its new record shows that a writer was missing.
//!
//! `FORETEST_ORACLE_EDITS` and `FORETEST_ORACLE_SEED` choose a longer or another run.

use std::collections::BTreeSet;

use foretest_core::Input;
use rand::prelude::*;

use crate::harness::{Compiled, Ran};
use crate::programs::{self, EDITS, Program, TESTS};

const PROGRAMS_IN_A_JVM: usize = 130;

#[derive(Default)]
struct Tally {
    edits: usize,
    failing: usize,
    selected: usize,
    misses: Vec<Finding>,
    other_states: Vec<Finding>,
}

struct Finding {
    program: Program,
    what: String,
}

#[test]
fn every_test_that_an_edit_changes_is_selected() {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let edits: usize = setting("FORETEST_ORACLE_EDITS", 2 * PROGRAMS_IN_A_JVM * EDITS);
    let mut random = StdRng::seed_from_u64(setting("FORETEST_ORACLE_SEED", 1) as u64);
    let mut tally = Tally::default();
    while tally.edits < edits {
        let programs: Vec<_> = (0..PROGRAMS_IN_A_JVM).map(|_| Program::draw(&mut random)).collect();
        if check(&programs, &mut tally).is_none() {
            return;
        }
    }
    let Tally { edits, failing, selected, misses, other_states } = tally;
    println!(
        "{edits} edits changed {failing} results and selected {selected} of {} tests: {} missed, {} met another state",
        edits * TESTS,
        misses.len(),
        other_states.len()
    );
    assert!(failing > edits / 4, "the edits hardly change anything");
    for Finding { program, what } in misses.iter().chain(&other_states).take(10) {
        eprintln!("{what} in\n{}", program.source("Program"));
    }
    if let Some(finding) = misses.into_iter().chain(other_states).next() {
        let Finding { program, what } = shrink(finding);
        panic!("{what} in\n{}", program.source("Program"));
    }
}

fn shrink(mut finding: Finding) -> Finding {
    loop {
        let mut tally = Tally::default();
        check(&finding.program.smaller(), &mut tally);
        match tally.misses.into_iter().chain(tally.other_states).next() {
            Some(smaller) => finding = smaller,
            None => return finding,
        }
    }
}

/// There is no answer if a tool is missing.
fn check(programs: &[Program], tally: &mut Tally) -> Option<()> {
    let mut sources = vec![
        ("Edit.java".to_owned(), programs::EDIT_CLASS.to_owned()),
        ("Helpers.java".to_owned(), programs::helpers()),
    ];
    sources.extend(
        programs
            .iter()
            .enumerate()
            .map(|(n, program)| (format!("P{n}.java"), program.source(&format!("P{n}")))),
    );
    let compiled = Compiled::new(8, &sources)?;
    let name = |program, test| format!("made.P{program}#test{test}");
    let all: Vec<_> = (0..programs.len()).flat_map(|n| (0..TESTS).map(move |test| name(n, test))).collect();
    let before = compiled.run(&all, &[]);
    let before: Vec<&[Ran]> = before.chunks(TESTS).collect();

    for edit in 0..EDITS {
        let after = compiled.run(&all, &[format!("-Dedit={edit}")]);
        for (n, after) in after.chunks(TESTS).enumerate() {
            let changed = Input::method(format!("made/P{n}"), Program::edited_method(edit));
            let selected = selected(before[n], after, &changed);
            tally.edits += 1;
            tally.selected += selected.len();
            for test in (0..TESTS).filter(|&test| before[n][test].result != after[test].result) {
                tally.failing += 1;
                if !selected.contains(&test) {
                    let what = format!("edit {edit} changes test{test}, which is not selected,");
                    tally.misses.push(Finding { program: programs[n].clone(), what });
                }
            }
        }
    }

    for test in [TESTS / 2, TESTS - 1] {
        let needed: Vec<_> = before.iter().map(|records| with_writers(records, test)).collect();
        let names =
            needed.iter().enumerate().flat_map(|(n, tests)| tests.iter().map(move |&test| name(n, test)));
        let mut ran = compiled.run(&names.collect::<Vec<_>>(), &[]).into_iter();
        for (n, tests) in needed.iter().enumerate() {
            let ran: Vec<Ran> = ran.by_ref().take(tests.len()).collect();
            let differs = ran.last().unwrap().result != before[n][test].result;
            if differs && !shows_another_state(before[n], tests, &ran) {
                let what = format!("test{test} gives another result after only {tests:?}");
                tally.other_states.push(Finding { program: programs[n].clone(), what });
            }
        }
    }
    Some(())
}

/// Those that depend on the change, and the later readers of what one of them begins or ceases to write.
fn selected(before: &[Ran], after: &[Ran], changed: &Input) -> BTreeSet<usize> {
    let mut selected = BTreeSet::new();
    let mut unsettled = BTreeSet::new();
    for (test, (old, new)) in before.iter().zip(after).enumerate() {
        let meets_other_state = !old.reads().is_disjoint(&unsettled);
        if meets_other_state || old.inputs().any(|input| input == changed) {
            selected.insert(test);
            unsettled.extend(old.writes().symmetric_difference(&new.writes()).cloned());
        }
        if meets_other_state {
            unsettled.extend(new.writes());
        }
    }
    selected
}

fn with_writers(records: &[Ran], test: usize) -> BTreeSet<usize> {
    let mut tests = BTreeSet::from([test]);
    let mut read = records[test].reads();
    for earlier in (0..test).rev() {
        if !records[earlier].writes().is_disjoint(&read) {
            tests.insert(earlier);
            read.extend(records[earlier].reads());
        }
    }
    tests
}

/// Whether one of the tests read state that a test which was left out writes. It would then run again.
fn shows_another_state(records: &[Ran], tests: &BTreeSet<usize>, ran: &[Ran]) -> bool {
    tests.iter().zip(ran).any(|(&test, ran)| {
        let mut left_out = (0..test).filter(|earlier| !tests.contains(earlier));
        left_out.any(|earlier| !records[earlier].writes().is_disjoint(&ran.reads()))
    })
}
