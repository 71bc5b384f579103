//! Turns the plan's jobs into tasks, so that tests which share state keep the build's order in one JVM.

use foretest_select::{Cohesion, Job};
use foretest_store::KeepOrder;
use rustc_hash::FxHashMap;

use super::context::{Context, Tests};
use super::shared_state::SharedState;

/// A test that would wait less than this for its writers is not worth an early try.
const SHORT_WAIT_SECONDS: f64 = 0.5;
/// Early tries may add this share to the time of the tests in order, and at least a second.
const EARLY_SHARE: f64 = 0.05;

/// A job, with the JVMs that may run it.
#[derive(Clone, Debug)]
pub(super) struct Task {
    pub(super) job: Job,
    pub(super) kind: TaskKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TaskKind {
    /// As far as is known, it shares no state with the other tasks.
    Free,
    /// Risky tests ahead of their writers, for a quick failure. They run again in order.
    EarlyTry,
    /// Tests that share state. Their JVM must have tried none of them early.
    InOrder,
    /// Tests in the build's order, in a JVM that has run nothing.
    Fresh,
}

/// The tasks for the plan's jobs, with the writers that those need as far as flags and budget allow.
/// `readers` are clean tests whose shared state those jobs are expected to change.
pub(super) fn arrange(
    context: &Context<'_>,
    state: &SharedState,
    jobs: Vec<Job>,
    readers: &Tests,
) -> Vec<Task> {
    let writers = missing_tests(context, state, &jobs, readers);
    let batches: Vec<&[usize]> = jobs.iter().chain(&writers).map(|job| &job.tests[..]).collect();
    let mut tasks: Vec<Vec<Task>> =
        jobs.iter().map(|job| vec![Task { job: job.clone(), kind: TaskKind::Free }]).collect();
    for set in state.order().tied_sets(&batches) {
        let planned: Vec<usize> = set.iter().copied().filter(|&batch| batch < jobs.len()).collect();
        let Some(&best) = planned.first() else { continue };
        let tests: Tests = set.iter().flat_map(|&batch| batches[batch]).copied().collect();
        let required = planned.iter().any(|&batch| jobs[batch].required);
        let in_order = Job { required, ..context.job(jobs[best].suite, &tests) };

        let early = worth_trying_early(context, &in_order, planned.iter().map(|&batch| &jobs[batch]));
        for &batch in &planned[..early] {
            tasks[batch][0].kind = TaskKind::EarlyTry;
        }
        for &batch in &planned[early..] {
            tasks[batch].clear();
        }
        let place = planned[early.min(planned.len() - 1)];
        tasks[place].push(Task { job: in_order, kind: TaskKind::InOrder });
    }
    tasks.into_iter().flatten().collect()
}

/// One job for each group of the tests that have to join the plan.
fn missing_tests(context: &Context<'_>, state: &SharedState, jobs: &[Job], readers: &Tests) -> Vec<Job> {
    let mut spare = context.seconds_left().map(|left| left - jobs.iter().map(|job| job.seconds).sum::<f64>());
    let mut planned: Vec<Tests> = vec![Tests::new(); context.inventory.suites.len()];
    for job in jobs {
        planned[job.suite].extend(&job.tests);
    }
    let mut writers = Vec::new();
    for (suite, planned) in planned.iter().enumerate().filter(|(_, planned)| !planned.is_empty()) {
        let readers = readers.iter().copied().filter(|&test| context.inventory.tests[test].suite == suite);
        let mut missing = &state.with_writers(context, &(planned | &readers.collect())) - planned;
        missing.retain(|&test| context.plan.allowed[test]);
        let missing = Vec::from_iter(&context.with_whole_groups(&missing) - planned);
        if let Some(spare) = &mut spare {
            if context.seconds(&missing) > *spare {
                continue;
            }
            *spare -= context.seconds(&missing);
        }
        let slots = &context.plan.slots;
        let groups = missing.chunk_by(|&a, &b| slots[a].group == slots[b].group);
        writers.extend(groups.map(|group| context.job(suite, &group.iter().copied().collect())));
    }
    writers
}

/// How many of the best jobs get an early try. Those that hardly wait for others need none.
fn worth_trying_early<'a>(
    context: &Context<'_>,
    in_order: &Job,
    planned: impl Iterator<Item = &'a Job>,
) -> usize {
    let tests = &context.inventory.tests;
    let suite = &context.inventory.suites[in_order.suite];
    let in_build_tool = suite.launch.through_build_tool.is_some();
    // An early failure may be false, and only its confirmation would show that.
    if in_build_tool
        || context.jvms.warm.is_on() && context.jvms.warm.may_answer(&suite.launch)
        || !context.confirms()
        || context.seconds_left().is_some()
    {
        return 0;
    }
    let (mut waits, mut elapsed) = (FxHashMap::default(), 0.0);
    let mut group = None;
    for slot in in_order.tests.iter().map(|&test| &context.plan.slots[test]) {
        waits.insert(slot.test, elapsed);
        elapsed += slot.seconds;
        if group != Some(slot.group) {
            elapsed += slot.setup_seconds;
        }
        group = Some(slot.group);
    }
    let mut left = (EARLY_SHARE * in_order.seconds).max(1.0);
    let mut count = 0;
    for (place, job) in planned.enumerate() {
        let best = job.tests[0];
        let needs_order =
            |&test: &usize| tests[test].stored.keep_order != KeepOrder::No || tests[test].needs_build_tool;
        if place > 0 && job.seconds > left
            || context.plan.slots[best].cohesion == Cohesion::Loose
            || job.tests.iter().any(needs_order)
        {
            break;
        }
        left -= job.seconds;
        // A set-up that classes share, such as a Spring context, is paid in the early try's JVM too.
        let cost = job.seconds + suite.slowest_setup;
        if waits[&best] - suite.slowest_setup > SHORT_WAIT_SECONDS.max(cost) {
            count = place + 1;
        }
    }
    count
}

/// Each suite whole and in the build's order, with its classes dealt out to as many JVMs as the build has.
pub(super) fn whole_build(context: &Context<'_>, state: &SharedState) -> Vec<Task> {
    let mut tasks = Vec::new();
    for (index, suite) in context.inventory.suites.iter().enumerate() {
        let forks = if suite.launch.through_build_tool.is_some() { 1 } else { suite.launch.forks.max(1) };
        for fork in 0..forks {
            let is_dealt = |&test: &usize| context.inventory.tests[test].roots[0] % forks == fork;
            tasks.extend(fresh(context, state, index, &context.tests_of(index).filter(is_dealt).collect()));
        }
    }
    tasks
}

/// Tasks that run these tests of one suite in the build's order, in new JVMs.
pub(super) fn fresh(context: &Context<'_>, state: &SharedState, suite: usize, tests: &Tests) -> Vec<Task> {
    let parts = state.by_build_jvm(tests);
    parts.iter().map(|part| Task { job: context.job(suite, part), kind: TaskKind::Fresh }).collect()
}
