//! Random histories, held against a model that reruns everything.

use foretest_select::Outcome;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::world::World;

const TESTS: usize = 5;

#[derive(Clone, Debug)]
enum Step {
    Edit(usize, u64),
    /// Goes back to an earlier state, as a revert or a branch switch does.
    Switch(prop::sample::Index),
    /// Runs those of the tests at risk that the mask allows.
    Run(u8),
    /// A test fails although the model says that it passes.
    Fluke(usize),
    /// Another machine runs everything on today's code, and its records are imported.
    Import,
    Prune,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        4 => (0..8usize, 1..5u64).prop_map(|(method, version)| Step::Edit(method, version)),
        2 => any::<prop::sample::Index>().prop_map(Step::Switch),
        2 => Just(Step::Run(u8::MAX)),
        2 => any::<u8>().prop_map(Step::Run),
        1 => (0..TESTS).prop_map(Step::Fluke),
        1 => Just(Step::Import),
        1 => Just(Step::Prune),
    ];
    prop::collection::vec(step, 1..40)
}

/// What a test calls depends on the code that it has met so far, and so does its outcome.
fn execute(test: usize, versions: &[u64]) -> (Vec<usize>, Outcome) {
    let mut calls = vec![test];
    for step in 0..2 {
        calls.push((calls[step] + versions[calls[step]] as usize) % versions.len());
    }
    let sum: u64 = calls.iter().map(|&method| versions[method]).sum();
    (calls, if sum.is_multiple_of(4) { Outcome::Failed } else { Outcome::Passed })
}

fn run(world: &World, test: usize) {
    let (calls, outcome) = execute(test, &world.versions);
    world.run(&test.to_string(), &calls, outcome);
    assert_eq!(world.standing(&test.to_string()).is_pending(), outcome == Outcome::Failed);
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_test_is_clean_when_it_fails(steps in steps()) {
        let mut world = World::new();
        let mut states = vec![world.versions.clone()];
        // The states in which a test has failed and not passed since.
        let mut flukes: Vec<(usize, Vec<u64>)> = Vec::new();
        for step in steps {
            match step {
                Step::Edit(method, version) => {
                    world.versions[method] = version;
                    states.push(world.versions.clone());
                }
                Step::Switch(state) => world.versions = state.get(&states).clone(),
                Step::Run(mask) => {
                    for test in (0..TESTS).filter(|test| mask >> test & 1 == 1) {
                        if world.standing(&test.to_string()).is_pending() {
                            run(&world, test);
                            let calls = execute(test, &world.versions).0;
                            let is_today = |state: &[u64]| calls.iter().all(|&m| state[m] == world.versions[m]);
                            flukes.retain(|(flaky, state)| *flaky != test || !is_today(state));
                        }
                    }
                }
                Step::Fluke(test) => {
                    world.run(&test.to_string(), &execute(test, &world.versions).0, Outcome::Failed);
                    flukes.push((test, world.versions.clone()));
                }
                Step::Import => {
                    let other = World { versions: world.versions.clone(), ..World::new() };
                    (0..TESTS).for_each(|test| run(&other, test));
                    world.store.import(&[other.export()]).unwrap();
                }
                Step::Prune => world.store.prune().unwrap(),
            }
            for test in 0..TESTS {
                let fails = execute(test, &world.versions).1 == Outcome::Failed;
                if fails || flukes.contains(&(test, world.versions.clone())) {
                    prop_assert!(world.standing(&test.to_string()).is_pending(), "test {test}");
                }
            }
        }
    }
}
