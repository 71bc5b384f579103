//! Has Gradle's daemon run compile tasks, with the build's own settings such as its configuration cache.

use std::collections::BTreeMap;

use foretest_core::{Cancel, Result};

use super::log::{self, TaskLog};
use super::{init_script, program};
use crate::channel::Channel;
use crate::{BuildOptions, text};

const SCRIPT: &str = concat!(
    include_str!("../../java/gradle/checks.gradle"),
    include_str!("../../java/gradle/compile.gradle")
);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum TaskOutcome {
    Compiled,
    /// With what the task printed.
    Failed(String),
}

/// Says how each of the tasks ended, as far as that is known.
pub(crate) fn compile(
    options: &BuildOptions,
    tasks: &[String],
    cancel: &Cancel,
) -> Result<BTreeMap<String, TaskOutcome>> {
    let mut args = vec!["--init-script".to_owned(), text(&init_script(SCRIPT)?)];
    args.extend(["--console=plain", "--continue", "--warning-mode=none"].map(String::from));
    args.extend(options.build_args.iter().chain(tasks).cloned());
    let gradle = crate::script(&program(options)?, args).dir(&options.root);
    let reply = Channel::open(options, &[])?.keeping_daemon(true).run(&gradle, cancel, &mut || Ok(()))?;
    let outcome = |task: &String| match reply.succeeded {
        true => Some(TaskOutcome::Compiled),
        false => outcome_in(&reply.log, task),
    };
    Ok(tasks.iter().filter_map(|task| Some((task.clone(), outcome(task)?))).collect())
}

/// Reads the log of a build that failed. One that was cut short says nothing.
fn outcome_in(whole: &str, task: &str) -> Option<TaskOutcome> {
    let (_, report) = whole.split_once("\nFAILURE: ")?;
    let TaskLog { has_failed, printed } =
        log::of_task(whole, task).filter(|_| report.contains("BUILD FAILED"))?;
    if !has_failed {
        return Some(TaskOutcome::Compiled);
    }
    printed.contains("e: ").then_some(TaskOutcome::Failed(printed))
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOG: &str = "> Task :a:compileKotlin UP-TO-DATE
> Task :b:compileKotlin
e: B.kt:1:1 first
> Task :c:compileKotlin FAILED
> Task :b:compileKotlin FAILED
e: B.kt:2:1 second

FAILURE: Build failed with an exception.
BUILD FAILED in 1s";

    #[test]
    fn a_failed_build_says_which_tasks_compiled() {
        assert_eq!(outcome_in(LOG, ":a:compileKotlin"), Some(TaskOutcome::Compiled));
        let errors = "e: B.kt:1:1 first\ne: B.kt:2:1 second\n".to_owned();
        assert_eq!(outcome_in(LOG, ":b:compileKotlin"), Some(TaskOutcome::Failed(errors)));
        assert_eq!(outcome_in(LOG, ":c:compileKotlin"), None);
        assert_eq!(outcome_in(LOG, ":b:compileTestKotlin"), None);
        assert_eq!(outcome_in(&LOG.replace("BUILD FAILED", ""), ":a:compileKotlin"), None);
        let only_quoted = LOG.replace("BUILD FAILED", "").replace("first", "BUILD FAILED");
        assert_eq!(outcome_in(&only_quoted, ":a:compileKotlin"), None);
    }
}
