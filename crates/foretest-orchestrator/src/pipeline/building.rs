//! The build step, and what starts beside it.

use foretest_agent::Agent;
use foretest_build::BuiltPart;
use foretest_core::{Cancel, ErrorKind, Event, Result};
use foretest_java::Launch;
use foretest_store::Store;
use foretest_sys::read_cache;

use super::planned::FIRST_SUITE;
use super::{Pipeline, Request};
use crate::inventory::Records;
use crate::{Debugger, Emit};

impl Pipeline {
    /// While the compiler works, the likely suite's JVM starts and its records are read.
    pub(super) fn build(
        &mut self,
        request: &Request<'_>,
        store: &mut Store,
        cancel: &Cancel,
        emit: Emit<'_>,
    ) -> Result<(BuiltPart, Option<Records>)> {
        let likely = if request.will_run { self.likely_launches(cancel) } else { Vec::new() };
        let mut idle_store = Some(store);
        let (build, records) = std::thread::scope(|scope| {
            let (mut reading, mut likely) = (None, likely.as_slice());
            let build = request.part.build(&mut self.builder, cancel, &mut |event| {
                // A step means that there is something to compile, so tests are likely to follow.
                let Event::Step { module, .. } = &event else { return emit(event) };
                if module.is_none() {
                    // The build tool is at work, and may change the launches.
                    likely = &[];
                }
                let launch = likely.iter().min_by_key(|launch| Some(&launch.suite.module) != module.as_ref());
                emit(event);
                let Some((launch, store)) = launch.zip(idle_store.take()) else { return };
                reading = Some(scope.spawn(move || Records::read(store, &launch.suite)));
                if let Err(error) = self.jvms.start_spare(launch) {
                    tracing::debug!("no JVM was started beside the compiler: {error}");
                }
            });
            // After an error they are read again, which reports it.
            (build, reading.and_then(|thread| thread.join().ok()?.ok()))
        });
        let build =
            build.inspect_err(|error| self.watched.is_complete &= error.kind == ErrorKind::Interrupted)?;
        self.watched.add_build(&build.build, self.builder.watch_list());
        if !build.build.launches.is_empty() {
            self.jvms.use_asm(self.builder.fetch(Agent::JARS, false, cancel)?);
        }
        Ok((build, records))
    }

    /// The suites whose JVMs can start early: the one that ran first the last time, then in the build's order.
    pub(super) fn likely_launches(&self, cancel: &Cancel) -> Vec<Launch> {
        let mut launches = self.builder.last_launches();
        launches.retain(|launch| launch.through_build_tool.is_none());
        Debugger::take_from_launches(&mut launches);
        if launches.is_empty() {
            return launches;
        }
        let Ok(asm) = self.builder.fetch(Agent::JARS, false, cancel) else { return Vec::new() };
        self.jvms.use_asm(asm);
        let first = read_cache(&self.workspace.work_dir().join(FIRST_SUITE));
        launches.sort_by_key(|launch| Some(&launch.suite) != first.as_ref());
        launches
    }
}
