//! Turns an order of tests into requests to JVMs, counting what requests and JVMs cost.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;

use crate::{Cohesion, Slot};

/// How many of the best tests get a request of their own.
const SINGLES: usize = 48;
/// A set-up that takes longer is paid once for its group.
const CHEAP_SETUP_SECONDS: f64 = 0.05;
/// A test this quick may ride along with a better one of its group.
const QUICK_SECONDS: f64 = 0.02;
/// About what it costs to start another suite's JVM, and so how long the first visit to one lasts.
const FIRST_VISIT_SECONDS: f64 = 1.0;

/// Tests of one group that run in one request.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    /// The suite whose JVM runs them.
    pub suite: usize,
    /// The tests, the best first.
    pub tests: Vec<usize>,
    /// Their expected time, with their set-up.
    pub seconds: f64,
    /// Whether one of them runs whatever the budget.
    pub required: bool,
}

/// Batches the tests, keeping as much of their order as is worth its cost.
pub fn schedule(order: &[Slot]) -> Vec<Job> {
    visit_suites(batch(order))
}

/// Moves long jobs forward, just far enough for this many workers to end together. The best stays first.
pub fn balance(jobs: Vec<Job>, workers: usize) -> Vec<Job> {
    balance_by(jobs, workers, |job| job.seconds)
}

/// [`balance`] for anything that takes a known time.
pub fn balance_by<T>(jobs: Vec<T>, workers: usize, seconds: impl Fn(&T) -> f64) -> Vec<T> {
    if workers < 2 {
        return jobs;
    }
    // The workers are filled from the end, which leaves what is uneven to the start, where jobs are short.
    let mut loads = vec![0.0; workers.min(jobs.len())];
    let mut with_time_left = |job: T| {
        let lightest = loads.iter_mut().min_by(|a, b| f64::total_cmp(a, b))?;
        *lightest += seconds(&job);
        Some((*lightest, job))
    };
    let mut timed: Vec<(f64, T)> = jobs.into_iter().rev().filter_map(&mut with_time_left).collect();
    timed.reverse();
    if let Some(rest) = timed.get_mut(1..) {
        rest.sort_by(|a, b| b.0.total_cmp(&a.0));
    }
    timed.into_iter().map(|(_, job)| job).collect()
}

fn batch(order: &[Slot]) -> Vec<Job> {
    let mut jobs: Vec<Job> = Vec::new();
    // For each group, the job that still takes riders, and the slowest rider that it takes.
    let mut open: FxHashMap<usize, (usize, f64)> = FxHashMap::default();
    for slot in order {
        let splits = slot.cohesion == Cohesion::Free && slot.setup_seconds <= CHEAP_SETUP_SECONDS;
        if let Some(&(job, slowest)) = open.get(&slot.group)
            && (slot.seconds <= slowest || !splits)
        {
            jobs[job].tests.push(slot.test);
            jobs[job].seconds += slot.seconds;
            jobs[job].required |= slot.required;
            continue;
        }
        if !splits || jobs.len() >= SINGLES {
            open.insert(slot.group, (jobs.len(), QUICK_SECONDS.max(2.0 * slot.seconds)));
        }
        let seconds = slot.setup_seconds + slot.seconds;
        jobs.push(Job { suite: slot.suite, tests: vec![slot.test], seconds, required: slot.required });
    }
    jobs
}

/// Stays with a suite for long enough to pay for its JVM, and four times longer on each return.
fn visit_suites(jobs: Vec<Job>) -> Vec<Job> {
    let mut queues: BTreeMap<usize, VecDeque<(usize, Job)>> = BTreeMap::new();
    for (place, job) in jobs.into_iter().enumerate() {
        queues.entry(job.suite).or_default().push_back((place, job));
    }
    let mut waiting: BTreeMap<usize, (VecDeque<(usize, Job)>, f64)> =
        queues.into_values().map(|queue| (queue[0].0, (queue, FIRST_VISIT_SECONDS))).collect();
    let mut visited = Vec::new();
    while let Some((_, (mut queue, allowance))) = waiting.pop_first() {
        let mut spent = 0.0;
        while let Some((place, job)) = queue.pop_front() {
            if spent > 0.0 && spent + job.seconds > allowance {
                queue.push_front((place, job));
                waiting.insert(place, (queue, 4.0 * allowance));
                break;
            }
            spent += job.seconds;
            visited.push(job);
        }
    }
    visited
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::slot::arbitrary_slots;

    fn tests_of(order: &[Slot]) -> Vec<Vec<usize>> {
        schedule(order).into_iter().map(|job| job.tests).collect()
    }

    #[test]
    fn the_best_tests_run_singly_unless_their_set_up_is_costly() {
        let slot = |test, group, setup_seconds| Slot { test, group, setup_seconds, ..Slot::default() };
        let order = [slot(0, 0, 0.0), slot(1, 1, 3.0), slot(2, 0, 0.0), slot(3, 1, 3.0)];
        assert_eq!(tests_of(&order), [vec![0], vec![1, 3], vec![2]]);
    }

    #[test]
    fn another_jvm_is_started_for_a_slow_test_but_not_for_a_quick_one() {
        let slot = |test, suite, seconds| Slot { test, suite, group: test, seconds, ..Slot::default() };
        let order = [slot(0, 0, 0.1), slot(1, 1, 0.1), slot(2, 0, 0.1), slot(3, 0, 30.0)];
        assert_eq!(tests_of(&order), [[0], [2], [1], [3]]);
    }

    fn jobs_taking(seconds: &[f64]) -> Vec<Job> {
        let job = |(test, &seconds)| Job { suite: 0, tests: vec![test], seconds, required: false };
        seconds.iter().enumerate().map(job).collect()
    }

    /// When the last worker ends, if each takes the next job once it is free.
    fn end_of(jobs: &[Job], workers: usize) -> f64 {
        let mut ends = vec![0.0; workers];
        jobs.iter()
            .for_each(|job| *ends.iter_mut().min_by(|a, b| f64::total_cmp(a, b)).unwrap() += job.seconds);
        ends.into_iter().fold(0.0, f64::max)
    }

    #[test]
    fn a_long_job_starts_no_sooner_than_it_must() {
        let jobs = jobs_taking(&[1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 4.0]);
        let balanced = balance(jobs.clone(), 2);
        assert_eq!(balanced.iter().map(|job| job.tests[0]).collect::<Vec<_>>(), [0, 1, 2, 6, 3, 4, 5]);
        assert_eq!((end_of(&jobs, 2), end_of(&balanced, 2)), (7.0, 5.0));
        assert_eq!(balance(jobs.clone(), 1), jobs);
    }

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn balancing_keeps_every_job_and_the_best_first(
            seconds in prop::collection::vec(0.0..9.0, 0..30),
            workers in 1..5usize,
        ) {
            let jobs = jobs_taking(&seconds);
            let mut balanced = balance(jobs.clone(), workers);
            prop_assert_eq!(balanced.first(), jobs.first());
            balanced.sort_by_key(|job| job.tests[0]);
            prop_assert_eq!(balanced, jobs);
        }

        #[test]
        fn each_test_runs_once_with_the_best_first_and_whole_groups_in_one_job(order in arbitrary_slots()) {
            let jobs = tests_of(&order);
            prop_assert_eq!(jobs.first().map(|job| job[0]), order.first().map(|slot| slot.test));
            for job in &jobs {
                let first = order[job[0]];
                prop_assert!(job.iter().all(|&test| order[test].group == first.group));
                let size = order.iter().filter(|slot| slot.group == first.group).count();
                prop_assert!(first.cohesion == Cohesion::Free || job.len() == size);
            }
            let mut all = jobs.concat();
            all.sort_unstable();
            prop_assert_eq!(all, (0..order.len()).collect::<Vec<_>>());
        }
    }
}
