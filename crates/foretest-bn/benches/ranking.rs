//! Times a whole order, with an update after each result: `cargo bench -p foretest-bn`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use foretest_bn::{Candidate, Change, Evidence, Ranker, Standing};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

const CALLS_PER_TEST: usize = 100;
const ROUNDS: usize = 9;

fn main() {
    println!("{:>8} {:>8} {:>10} {:>10} {:>10}", "tests", "changes", "links", "risk ms", "sbrm ms");
    for (tests, changes) in [(5_000, 10), (5_000, 100), (20_000, 10), (100_000, 10)] {
        let evidence = suite(tests, changes);
        let links: usize = evidence.tests.iter().map(|test| test.changes.len()).sum();
        let [risk, sbrm] =
            [Ranker::risk, Ranker::sbrm].map(|rank| median_time(&evidence, rank).as_secs_f64() * 1e3);
        println!("{tests:>8} {changes:>8} {links:>10} {risk:>10.1} {sbrm:>10.1}");
    }
}

fn median_time(evidence: &Evidence, rank: fn(&Evidence) -> Ranker) -> Duration {
    let mut times = [Duration::ZERO; ROUNDS].map(|_| {
        let start = Instant::now();
        let mut ranker = rank(evidence);
        while let Some(test) = ranker.next() {
            ranker.observe(black_box(test), false);
        }
        start.elapsed()
    });
    times.sort_unstable();
    times[ROUNDS / 2]
}

/// Every test is at risk, since the changed methods are the most called ones.
fn suite(tests: u32, changes: u32) -> Evidence {
    let mut random = StdRng::seed_from_u64(1);
    let change = |node| Change {
        node,
        class: format!("com/acme/Part{node}"),
        name: format!("computeTotal{node}()J"),
        instructions: Some(10 + node),
    };
    let test = |index: u32| {
        let mut calls = vec![(0, 1)];
        calls.extend((1..CALLS_PER_TEST).map(|_| {
            ((random.random::<f64>().powi(3) * f64::from(tests)) as u32, random.random_range(1..50))
        }));
        calls.sort_unstable();
        calls.dedup_by_key(|&mut (node, _)| node);
        Candidate {
            class: format!("com.acme.Part{}Test", index / 20),
            name: format!("computesTheTotal{index}"),
            seconds: 10_f64.powf(random.random_range(-4.0..0.0)),
            standing: Standing::Pending,
            times_failed: 0,
            changes: calls.iter().map(|&(node, _)| node).filter(|&node| node < changes).collect(),
            calls,
        }
    };
    let tests: Vec<Candidate> = (0..tests).map(test).collect();
    let failures = tests.iter().take(50).map(|test| test.calls.clone()).collect();
    Evidence { changes: (0..changes).map(change).collect(), tests, failures }
}
