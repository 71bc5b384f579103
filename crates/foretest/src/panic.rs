//! A bug in foretest, on any thread, ends the process with exit code 70 and the path of a log.

use std::backtrace::Backtrace;
use std::io::Write;
use std::panic::PanicHookInfo;
use std::path::PathBuf;

use foretest_core::event::Summary;
use foretest_core::{Error, Event, Result};
use foretest_report::{JsonLines, Reporter, Terminal, TerminalOptions};
use foretest_sys::create_private_dir;

/// Nothing has to be unwound: the store is transactional, and locks and JVMs end with the process.
pub(crate) fn exit_on_panic(is_json: bool) {
    std::panic::set_hook(Box::new(move |panic| {
        let hint = match write_log(panic) {
            Ok(log) => format!("please report it, with the log {}", log.display()),
            Err(error) => format!("please report it; no log could be written ({error})"),
        };
        let cause = panic.payload_as_str().unwrap_or("a panic");
        let error = Error::tool(format!("foretest has hit a bug of its own: {cause}")).with_hint(hint);
        let mut summary = Summary::default();
        summary.end_with(error.kind);
        let code = summary.exit_code;
        let error = Event::Error(error);
        let _ = Terminal::new(TerminalOptions::detect()).event(&error);
        // Held to the end, so that no other thread's line follows the summary.
        let _last_word = std::io::stdout().lock();
        if is_json {
            let mut lines = JsonLines::new(std::io::stdout());
            let _ = lines.event(&error).and_then(|()| lines.event(&Event::Summary(summary)));
        }
        std::process::exit(code.into());
    }));
}

/// The command line and the environment are left out, since they may hold passwords.
fn write_log(panic: &PanicHookInfo<'_>) -> Result<PathBuf> {
    let logs = foretest_sys::cache_dir().map(|cache| cache.join("logs"));
    let folder = logs.and_then(|logs| create_private_dir(&logs).map(|()| logs));
    let file = tempfile::Builder::new()
        .prefix("foretest-panic-")
        .suffix(".log")
        .tempfile_in(folder.unwrap_or_else(|_| std::env::temp_dir()))?;
    let (mut file, path) = file.keep().map_err(|refusal| refusal.error)?;
    let (os, arch) = (std::env::consts::OS, std::env::consts::ARCH);
    writeln!(file, "foretest {} on {os} {arch}", env!("CARGO_PKG_VERSION"))?;
    writeln!(file, "thread {} {panic}", std::thread::current().name().unwrap_or("unnamed"))?;
    writeln!(file, "{}", Backtrace::force_capture())?;
    Ok(path)
}

#[cfg(test)]
mod tests {
    const IS_CHILD: &str = "FORETEST_TEST_PANICS";

    /// The hook ends its process, so the test starts itself again for the panic.
    #[test]
    fn a_panic_on_any_thread_gives_70_a_summary_and_a_log() {
        if std::env::var_os(IS_CHILD).is_some() {
            super::exit_on_panic(true);
            let _ = std::thread::spawn(|| panic!("out of cheese")).join();
            return;
        }
        let cache = tempfile::tempdir().unwrap();
        let child = duct::cmd!(std::env::current_exe().unwrap(), "a_panic_on_any_thread", "--nocapture");
        let child = child.env(IS_CHILD, "1").env("FORETEST_CACHE", cache.path());
        let output = child.stdout_capture().stderr_capture().unchecked().run().unwrap();
        assert_eq!(output.status.code(), Some(70));
        let stdout = String::from_utf8(output.stdout).unwrap();
        assert!(stdout.lines().last().unwrap().contains(r#""verdict":"error""#), "{stdout}");
        let log = fs_err::read_dir(cache.path().join("logs")).unwrap().next().unwrap().unwrap().path();
        assert!(String::from_utf8(output.stderr).unwrap().contains(log.to_str().unwrap()));
        assert!(fs_err::read_to_string(log).unwrap().contains("out of cheese"));
    }
}
