//! A remote compiler: a watcher serves its warm compiler to other runs of the project, such as a hook's.
//!
//! The server's JVM works in another folder, so it takes only plain compiles, with no processor.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use foretest_core::{Cancel, Fingerprint, Result};
use serde::{Deserialize, Serialize};

use super::service::Answer;
use super::services::Idle;
use crate::{BuildOptions, remove, text};
use foretest_sys::{Connection, Listener, private_temp_dir};

const TOPIC: &str = "compiler";
/// Goes before the options, and has `Compilations.java` decline a compile with processors.
const REMOTE: &str = "--remote";
/// The server's own next compile waits for a client's, so that has to be short.
const MOST_SOURCES: usize = 50;
const LONGEST_WAIT: Duration = Duration::from_secs(10);

#[derive(Serialize, Deserialize)]
struct Request {
    /// The kind of JVM that the client would start.
    kind: Fingerprint,
    options: Vec<String>,
    sources: BTreeSet<PathBuf>,
}

/// Serves the idle JVMs, for as long as the listener lives.
pub(super) fn serve(build: &BuildOptions, idle: Idle) -> Option<Listener> {
    Listener::open(TOPIC, &build.shared_dir, move |mut line, closed| {
        let Some(request) = line.receive::<Request>(|| closed.is_requested()) else { return };
        let Ok(mut idle) = idle.try_lock() else { return };
        let Some(service) = idle.iter_mut().find(|service| service.kind == request.kind) else { return };
        service.send(&request.options, &request.sources);
        let answer = service.last_answer(&closed, Duration::ZERO);
        drop(idle);
        if let Ok(answer) = answer {
            let _ = line.send(&answer);
        }
    })
}

/// Has a server compile, if there is one that can.
pub(super) fn compile(
    build: &BuildOptions,
    kind: Fingerprint,
    options: &[String],
    sources: &BTreeSet<PathBuf>,
    cancel: &Cancel,
) -> Result<Option<Answer>> {
    let destination = plain_destination(options).filter(|_| sources.len() <= MOST_SOURCES);
    let Some(destination) = destination else { return Ok(None) };
    let Some(mut line) = Connection::to(TOPIC, &build.shared_dir) else { return Ok(None) };
    // A server goes on writing after its client is killed, which must not touch the next run's classes.
    let scratches = build.work_dir.join("remote");
    remove(&scratches).ok();
    let scratch = private_temp_dir(&scratches, "classes-")?;
    let mut remote_options = options.to_vec();
    remote_options[destination] = text(scratch.path());
    remote_options.insert(0, REMOTE.into());

    let asked = std::time::Instant::now();
    let sent = line.send(&Request { kind, options: remote_options, sources: sources.clone() }).ok();
    let answer = sent.and_then(|()| line.receive(|| cancel.is_requested() || asked.elapsed() > LONGEST_WAIT));
    cancel.check()?;
    let Some(mut answer): Option<Answer> = answer else { return Ok(None) };
    if answer.is_declined {
        tracing::debug!("a watcher declined to compile with processors");
        return Ok(None);
    }
    tracing::debug!("borrowed a watcher's compiler");
    for (file, _) in answer.outputs.iter_mut().filter(|(file, _)| file.is_file()) {
        let Ok(name) = file.strip_prefix(scratch.path()) else { return Ok(None) };
        let home = Path::new(&options[destination]).join(name);
        fs_err::create_dir_all(home.parent().unwrap_or(&home))?;
        fs_err::rename(&*file, &home)?;
        *file = home;
    }
    Ok(Some(answer))
}

/// The place of the class folder among the options, if they give the same classes from any working
/// folder and into any class folder. A modular compile, which has no source path, reads its class folder.
fn plain_destination(options: &[String]) -> Option<usize> {
    const SWITCHES: [&str; 11] = [
        "-g",
        "-nowarn",
        "-parameters",
        "-deprecation",
        "-Werror",
        "-Xlint",
        "-Xdoclint",
        "-XD",
        "-proc:",
        "-implicit:",
        "--enable-preview",
    ];
    let is_rooted = |path: PathBuf| path.is_absolute() || path.as_os_str().is_empty();
    let mut words = options.iter();
    while let Some(word) = words.next() {
        let is_plain = match word.as_str() {
            "-classpath" | "-cp" | "--class-path" | "-sourcepath" | "-d" | "-s" => {
                std::env::split_paths(words.next()?).all(is_rooted)
            }
            "-source" | "-target" | "--release" | "-encoding" => words.next().is_some(),
            other => SWITCHES.iter().any(|switch| other.starts_with(switch)),
        };
        if !is_plain {
            return None;
        }
    }
    options.iter().find(|word| *word == "-sourcepath")?;
    Some(options.iter().rposition(|word| word == "-d")? + 1)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_options_that_mean_the_same_in_any_folder_are_sent() {
        let destination =
            |options: &str| plain_destination(&options.split(' ').map(String::from).collect::<Vec<_>>());
        let plain = "-cp /a:/b.jar: -d /a --release 17 -g -Xlint:all -sourcepath /none";
        assert_eq!(destination(plain), Some(3));
        for more in ["-cp /a:lib/b.jar", "@more", "-h /headers", "-Aout=x", "-Xplugin:P", "-processorpath /p"]
        {
            assert_eq!(destination(&format!("{plain} {more}")), None, "{more}");
        }
        assert_eq!(destination("-cp /a -d /a"), None);
    }
}
