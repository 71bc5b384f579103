//! What a failure is shown with: its source lines, the changes that it reached, and how to run it again.

use foretest_core::TestKey;
use foretest_core::event::TestResult;
use foretest_sys::relative_name;

use crate::plan::Plan;
use crate::run::Run;

/// Parts of the names of properties whose values are not to be shown.
const SECRET_NAMES: [&str; 7] = ["pass", "pwd", "secret", "token", "key", "credential", "auth"];
const HIDDEN: &str = "...";

/// `test` is `None` for one that discovery did not find. `writers` are the ids of the tests that it needs before it.
pub(crate) fn complete(
    run: &Run<'_>,
    plan: &Plan,
    test: Option<usize>,
    writers: &[&str],
    result: &mut TestResult,
) {
    let Some(failure) = &mut result.failure else { return };
    failure.reached = test.map(|test| plan.changes_reached(test)).unwrap_or_default();
    failure.rerun = rerun_command(&result.key, writers, &run.workspace.extra_build_args);
    let suite = result.key.suite();
    let Some(launch) = run.build.launches.iter().find(|launch| launch.suite == suite) else { return };
    for frame in failure.frames.iter_mut().filter(|frame| !frame.file.is_empty()) {
        if let Some(file) = run.sources.file_of(&frame.class.replace('.', "/"), launch) {
            frame.file = relative_name(&run.workspace.root, &file);
        }
    }
}

/// The command as it may be kept in a file. Any value in it might be a password.
pub(crate) fn without_values(command: &str) -> String {
    let words = shell_words::split(command).unwrap_or_default();
    shell_words::join(words.iter().map(|word| hide_value(word, |_, _| true)))
}

fn rerun_command(key: &TestKey, writers: &[&str], build_args: &[String]) -> String {
    let mut words = ["foretest", "run", "--all", "--test", &key.id].map(String::from).to_vec();
    for writer in writers {
        words.extend(["--test", writer].map(String::from));
    }
    if key.module != "." {
        words.extend(["--module".to_owned(), key.module.clone()]);
    }
    if !build_args.is_empty() {
        words.push("--".to_owned());
        words.extend(build_args.iter().map(|argument| hide_value(argument, looks_secret)));
    }
    shell_words::join(words)
}

fn hide_value(argument: &str, is_hidden: fn(&str, &str) -> bool) -> String {
    match argument.split_once('=') {
        Some((name, value)) if is_hidden(name, value) => format!("{name}={HIDDEN}"),
        _ => argument.to_owned(),
    }
}

/// A value may hold further properties, as `argLine` does, or be an address with a login.
fn looks_secret(name: &str, value: &str) -> bool {
    let names = format!("{name} {}", value.rsplit_once('=').map_or("", |(inner, _)| inner)).to_lowercase();
    SECRET_NAMES.iter().any(|word| names.contains(word)) || (value.contains(':') && value.contains('@'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_build_s_arguments_are_kept_and_secrets_are_not() {
        let key = TestKey { module: ".".into(), execution: "test".into(), id: "A".into() };
        let args = ["-Pfast", "-Dmode=a b", "-Ddb.Password=x", "-DargLine=-Dtoken=y", "-Durl=db://me:z@host"];
        let command = rerun_command(&key, &[], &args.map(String::from));
        let after_dashes = |command: &str| shell_words::split(command).unwrap().split_off(6);
        assert_eq!(
            after_dashes(&command),
            ["-Pfast", "-Dmode=a b", "-Ddb.Password=...", "-DargLine=...", "-Durl=..."]
        );
        assert_eq!(after_dashes(&without_values(&command))[..2], ["-Pfast", "-Dmode=..."]);
    }
}
