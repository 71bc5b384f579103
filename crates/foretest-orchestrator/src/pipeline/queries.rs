//! What other commands than `run` ask of the pipeline.

use std::cell::RefCell;
use std::path::PathBuf;

use foretest_bn::ClassNetwork;
use foretest_core::{Cancel, ErrorKind, Event, Result, TestKey};
use rustc_hash::FxHashMap;

use super::{Part, Pipeline, Planned, Request};
use crate::analysis::{Answer, Question, View};
use crate::config::{Strategy, TestGlob};
use crate::parity::Parity;
use crate::plan::{Chance, Explanation};
use crate::run::Clock;
use crate::{Emit, Inspection, RunOptions, Selection};

impl Pipeline {
    /// Builds, and emits the plan and a rank for every test, in running order. No test runs.
    pub fn rank(&mut self, selection: &Selection, cancel: &Cancel, emit: Emit<'_>) -> Result<()> {
        self.without_running(selection, cancel, emit, |planned, emit| planned.announce(true, emit))
    }

    /// [`Pipeline::rank`], where each rank comes with the test's chance of failure.
    pub fn rank_with_probabilities(
        &mut self,
        selection: &Selection,
        cancel: &Cancel,
        emit: &mut dyn FnMut(Event, Option<f64>),
    ) -> Result<()> {
        let probabilities: RefCell<FxHashMap<TestKey, f64>> = RefCell::default();
        let mut with_probability = |event: Event| {
            let probability = match &event {
                Event::Rank(rank) => Some(probabilities.borrow().get(&rank.key).copied().unwrap_or(0.0)),
                _ => None,
            };
            emit(event, probability);
        };
        self.without_running(selection, cancel, &mut with_probability, |planned, emit| {
            probabilities.borrow_mut().extend(planned.probabilities());
            planned.announce(true, emit)
        })
    }

    /// Builds, and says where each of the tests that `glob` names stands.
    pub fn explain(
        &mut self,
        glob: &TestGlob,
        selection: &Selection,
        cancel: &Cancel,
        emit: Emit<'_>,
    ) -> Result<Vec<Explanation>> {
        let explained = self.explain_with_chances(glob, selection, cancel, emit)?;
        Ok(explained.into_iter().map(|(explanation, _)| explanation).collect())
    }

    /// [`Pipeline::explain`], with each test's chance of failure.
    pub fn explain_with_chances(
        &mut self,
        glob: &TestGlob,
        selection: &Selection,
        cancel: &Cancel,
        emit: Emit<'_>,
    ) -> Result<Vec<(Explanation, Chance)>> {
        self.without_running(selection, cancel, emit, |planned, _| {
            planned.plan.explain(planned.run.store, planned.inventory, glob)
        })
    }

    /// Builds, and answers a question.
    #[doc(hidden)]
    pub fn ask(
        &mut self,
        question: &Question,
        selection: &Selection,
        cancel: &Cancel,
        emit: Emit<'_>,
    ) -> Result<Answer> {
        self.without_running(
            selection,
            cancel,
            emit,
            |&Planned { run, inventory, plan, changed_methods, .. }, _| {
                View { store: run.store, sources: run.sources, inventory, plan, changed_methods }
                    .answer(question)
            },
        )
    }

    /// Builds, and lets `look` see every test with its records.
    pub fn inspect<T>(
        &mut self,
        cancel: &Cancel,
        emit: Emit<'_>,
        look: impl FnOnce(&Inspection<'_>) -> Result<T>,
    ) -> Result<T> {
        self.without_running(
            &Selection::default(),
            cancel,
            emit,
            |&Planned { run, jvms, inventory, plan, .. }, _| look(&Inspection { run, jvms, inventory, plan }),
        )
    }

    /// Builds, and returns the network of `bn`. Test classes with no coverage yet are run first.
    pub fn network(
        &mut self,
        previous: Option<PathBuf>,
        cancel: &Cancel,
        emit: Emit<'_>,
    ) -> Result<ClassNetwork> {
        let selection = Selection { strategy: Some(Strategy::Bn), previous, ..Selection::default() };
        let measure = |pipeline: &mut Self, emit: Emit<'_>| {
            pipeline.without_running(&selection, cancel, emit, |planned, _| {
                Ok(planned.plan.classes.clone().expect("a plan under bn has its network"))
            })
        };
        let classes = measure(self, emit)?;
        let Some(options) = classes.run_to_measure(&selection, emit)? else { return Ok(classes.network) };
        let mut last_error = None;
        self.run(&options, cancel, &mut |event| match event {
            Event::Error(error) => last_error = Some(error),
            Event::Step { .. } | Event::Notice { .. } => emit(event),
            _ => {}
        });
        cancel.check()?;
        if let Some(error) = last_error {
            return Err(error);
        }
        Ok(measure(self, emit)?.whole_network(emit))
    }

    /// Runs every test, has the build tool run its own suites too, and compares the two.
    pub fn parity(&mut self, cancel: &Cancel, emit: Emit<'_>) -> Result<Parity> {
        let selection = Selection { all: true, ..Selection::default() };
        let (mut own, mut last_error) = (Vec::new(), None);
        self.run(
            &RunOptions { selection, no_confirm: true, ..RunOptions::default() },
            cancel,
            &mut |event| match event {
                Event::Test(result) => own.push(*result),
                Event::Error(error) => last_error = Some(error),
                Event::Step { .. } | Event::Notice { .. } => emit(event),
                _ => {}
            },
        );
        cancel.check()?;
        if let Some(error) = last_error
            && error.kind != ErrorKind::NoTests
        {
            return Err(error);
        }
        emit(Event::step("Running the build's own tests"));
        let _lock = self.workspace.lock(cancel, emit)?;
        let tests: Vec<_> = own.iter().map(|result| result.key.clone()).collect();
        let mut builds = Vec::new();
        self.builder.run_own_suites(&tests, cancel, &mut |result| builds.push(result))?;
        Ok(Parity::of(&builds, &own))
    }

    fn without_running<T>(
        &mut self,
        selection: &Selection,
        cancel: &Cancel,
        emit: Emit<'_>,
        then: impl FnOnce(&Planned<'_>, Emit<'_>) -> Result<T>,
    ) -> Result<T> {
        let clock = Clock::start();
        let (mut store, _lock) = self.open_store(cancel, &clock, emit)?;
        let request = Request {
            selection,
            targets: &[],
            every_test: true,
            will_run: false,
            follows_a_save: false,
            timeout: None,
            wants_snapshot: false,
            tell: &drop,
            part: Part::Whole,
        };
        let found = self.planned(&request, &mut store, cancel, &clock, emit, then);
        emit(Event::Timings { steps: clock.steps() });
        found
    }
}
