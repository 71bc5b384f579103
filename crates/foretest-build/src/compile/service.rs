//! A JVM that runs a compiler on request.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use foretest_core::{Cancel, Error, Fingerprint, Fingerprinter, Result};
use serde::{Deserialize, Serialize};

use crate::javac::{Javac, paths_in};
use crate::observer::{Accesses, Observer, Start};
use crate::{BuildOptions, remove, text};
use foretest_java::Jdk;
use foretest_java::{JavaPart, java_files, would_lock_built_jars};
use foretest_sys::{POLL, ProcessGroup};
use foretest_trace::READ_BY_THE_JVM;

const SERVICE: JavaPart = JavaPart {
    name: "compiler",
    files: java_files!(
        "compiler",
        [
            "foretest/compiler/Compilations.java",
            "foretest/compiler/Observation.java",
            "foretest/compiler/Processors.java",
            "foretest/compiler/Requests.java",
            "foretest/compiler/Service.java"
        ]
    ),
};
const MARK: &[u8] = b"foretest-answer\n";
/// Has `Compilations.java` close the jars after a compile.
const CLOSE_JARS: &str = "--close-jars";
/// The packages that javac plugins such as Error Prone reach into.
const JAVAC_PACKAGES: [&str; 11] =
    ["api", "code", "comp", "file", "jvm", "main", "model", "parser", "processing", "tree", "util"];

/// What one run of javac did.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Answer {
    /// The compiler's messages, if it failed.
    pub(super) failure: Option<String>,
    /// Each file written, and its source unless a processor wrote it.
    pub(super) outputs: Vec<(PathBuf, PathBuf)>,
    /// The top-level classes that processors generated from, or `*`.
    pub(super) origins: Vec<String>,
    /// Whether a remote compiler did nothing, because there are processors.
    pub(super) is_declined: bool,
    /// What the compile used, if it was observed and processors or plugins took part.
    pub(super) accesses: Option<Accesses>,
}

impl Answer {
    fn of(words: Vec<String>) -> Self {
        let (mut answer, mut words) = (Self::default(), words.into_iter());
        while let (Some(kind), Some(value)) = (words.next(), words.next()) {
            match kind.as_str() {
                "output" => answer.outputs.push((value.into(), words.next().unwrap_or_default().into())),
                "origin" => answer.origins.push(value),
                "declined" => answer.is_declined = true,
                "failed" => answer.failure = Some(value.replace("\r\n", "\n")),
                kind => answer.accesses.get_or_insert_default().add(kind, value),
            }
        }
        answer
    }
}

pub(super) struct Service {
    /// See [`Service::kind_for`].
    pub(super) kind: Fingerprint,
    group: ProcessGroup,
    child: Child,
    requests: Option<ChildStdin>,
    answers: Receiver<Vec<String>>,
    unanswered: usize,
    log: PathBuf,
    /// The archive that it writes as it exits, and where that belongs.
    new_archive: Option<(PathBuf, PathBuf)>,
}

impl Service {
    /// JVMs of one kind compile alike, whichever process started them.
    pub(super) fn kind_for(javac: &Javac) -> Result<Fingerprint> {
        let mut kind = Fingerprinter::default();
        for (_, source) in SERVICE.files {
            kind.add(source);
        }
        for variable in READ_BY_THE_JVM {
            kind.add(std::env::var_os(variable).unwrap_or_default().as_encoded_bytes());
        }
        kind.add(text(&javac.java)).add(jvm_args(javac)?.join("\0")).add_number(javac.is_observed.into());
        Ok(kind.finish())
    }

    pub(super) fn start(
        javac: &Javac,
        kind: Fingerprint,
        observer: Option<&Observer>,
        build: &BuildOptions,
        stays_warm: bool,
    ) -> Result<Self> {
        let (java, args) = (&javac.java, jvm_args(javac)?);
        let jdk = Jdk::of(java)?;
        let jar = SERVICE.jar(&jdk, &[], &[])?;
        let mut command = Command::new(java);
        command.args(foretest_java::QUICK_START).args([
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-Xms128m",
            "-Xss4m",
            "-Xshare:auto",
        ]);
        let installation = Fingerprinter::default().add(text(&jdk.home)).add(&jdk.full_version).finish();
        let archive = jar.with_file_name(format!("{installation}.jsa"));
        let mut new_archive = None;
        if let Some(observer) = observer {
            // An archive does not fit a JVM with another boot class path.
            command.args(observer.jvm_args(Start::WithTheJvm));
        } else if archive.is_file() {
            command.arg(format!("-XX:SharedArchiveFile={}", text(&archive)));
        } else if jdk.version >= 17 && args.is_empty() && !stays_warm && has_base_archive(&jdk) {
            let partial = archive.with_extension(format!("{}.part", std::process::id()));
            command.arg(format!("-XX:ArchiveClassesAtExit={}", text(&partial)));
            new_archive = Some((partial, archive));
        }

        let class_path = [jar]
            .into_iter()
            .chain(Some(jdk.home.join("lib/tools.jar")).filter(|tools| tools.is_file()))
            .collect::<Vec<_>>();
        command.args(&args).arg("-cp").arg(crate::path_list(&class_path)).arg("foretest.compiler.Service");
        let mut service = Self::spawn(command, kind, build, "compiler.log")?;
        service.new_archive = new_archive;
        Ok(service)
    }

    pub(super) fn spawn(
        mut command: Command,
        kind: Fingerprint,
        build: &BuildOptions,
        log: &str,
    ) -> Result<Self> {
        let log = build.work_dir.join(log);
        command.current_dir(&build.root).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.stderr(fs_err::File::create(&log)?.into_parts().0);
        let mut group = ProcessGroup::new()?;
        let mut child = group.spawn(&mut command)?;
        let (sender, answers) = channel();
        if let Some(mut stream) = child.stdout.take().map(BufReader::new) {
            std::thread::spawn(move || {
                while read_answer(&mut stream).is_ok_and(|answer| sender.send(answer).is_ok()) {}
            });
        }
        Ok(Self {
            kind,
            group,
            requests: child.stdin.take(),
            child,
            answers,
            unanswered: 0,
            log,
            new_archive: None,
        })
    }

    pub(super) fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// A JVM that has died shows when its answer is awaited.
    pub(super) fn send(&mut self, options: &[String], sources: &BTreeSet<PathBuf>) {
        let mut options = options.to_vec();
        if would_lock_built_jars(paths_in(&options)) {
            options.push(CLOSE_JARS.into());
        }
        self.send_words(options, sources);
    }

    pub(super) fn send_words(&mut self, options: Vec<String>, sources: &BTreeSet<PathBuf>) {
        let mut bytes = Vec::new();
        for list in [options, sources.iter().map(|path| text(path)).collect()] {
            bytes.extend((list.len() as u32).to_be_bytes());
            for word in list {
                bytes.extend((word.len() as u32).to_be_bytes());
                bytes.extend(word.as_bytes());
            }
        }
        self.requests = self.requests.take().filter(|mut pipe| pipe.write_all(&bytes).is_ok());
        self.unanswered += 1;
    }

    pub(super) fn last_answer(&mut self, cancel: &Cancel, grace: Duration) -> Result<Answer> {
        let mut cancelled_at = None;
        loop {
            match self.answers.recv_timeout(POLL) {
                Ok(answer) => {
                    self.unanswered -= 1;
                    if self.unanswered == 0 {
                        return Ok(Answer::of(answer));
                    }
                }
                Err(RecvTimeoutError::Timeout) => {
                    if cancel.is_requested()
                        && cancelled_at.get_or_insert_with(Instant::now).elapsed() >= grace
                    {
                        cancel.check()?;
                    }
                }
                Err(RecvTimeoutError::Disconnected) => {
                    let said = std::fs::read(&self.log).unwrap_or_default();
                    let said: Vec<_> =
                        foretest_sys::os::printed_text(&said).lines().take(20).map(String::from).collect();
                    return Err(Error::tool(format!("the compiler's JVM ended:\n{}", said.join("\n")))
                        .with_hint("try again; if it ran out of memory, close other programs"));
                }
            }
        }
    }

    pub(super) fn finish(mut self, cancel: &Cancel) {
        let Some((partial, archive)) = self.new_archive.take() else { return };
        self.requests = None;
        while self.is_running() && !cancel.is_requested() {
            std::thread::sleep(POLL);
        }
        let is_complete = matches!(self.child.try_wait(), Ok(Some(status)) if status.success());
        drop(self);
        // The archive only saves time, so a failure here is no one's concern.
        if !is_complete || std::fs::rename(&partial, archive).is_err() {
            remove(&partial).ok();
        }
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.group.kill();
        self.child.wait().ok();
    }
}

fn jvm_args(javac: &Javac) -> Result<Vec<String>> {
    let mut args = javac.jvm_args.clone();
    if javac.options.iter().any(|option| option.starts_with("-Xplugin")) && Jdk::of(&javac.java)?.version > 8
    {
        let open = |name: &str| format!("--add-opens=jdk.compiler/com.sun.tools.javac.{name}=ALL-UNNAMED");
        args.extend(JAVAC_PACKAGES.map(open));
    }
    Ok(args)
}

/// Without it, a JVM that is asked for an archive of its own does not start.
fn has_base_archive(jdk: &Jdk) -> bool {
    ["lib", "bin"].iter().any(|dir| jdk.home.join(dir).join("server/classes.jsa").is_file())
}

fn read_answer(stream: &mut impl BufRead) -> io::Result<Vec<String>> {
    let mut line = Vec::new();
    while line != MARK {
        line.clear();
        if stream.read_until(b'\n', &mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let read_word = |stream: &mut dyn Read| {
        let mut word = String::new();
        let length = read_number(stream)?;
        stream.take(length.into()).read_to_string(&mut word)?;
        Ok(word)
    };
    (0..read_number(stream)?).map(|_| read_word(stream)).collect()
}

fn read_number(stream: &mut dyn Read) -> io::Result<u32> {
    let mut bytes = [0; 4];
    stream.read_exact(&mut bytes)?;
    Ok(u32::from_be_bytes(bytes))
}
