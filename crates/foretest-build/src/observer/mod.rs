//! Observing which files, variables and programs a build tool or a compiler uses.

mod accesses;
mod inputs;

use std::path::PathBuf;

pub(crate) use accesses::{Accesses, Reader, Step};
use foretest_agent::Agent;
use foretest_core::Result;
use foretest_java::{JavaPart, Jdk, java_files};
pub(crate) use inputs::{Observation, Places};

use crate::{path_list, text};

const SOURCES: JavaPart = JavaPart {
    name: "observer",
    files: java_files!(
        "observer",
        [
            "foretest/observer/Accesses.java",
            "foretest/observer/HookInstaller.java",
            "foretest/observer/Listener.java",
            "foretest/observer/Observer.java",
        ]
    ),
};
const MANIFEST: [(&str, &str); 2] =
    [("Premain-Class", "foretest.observer.Observer"), ("Can-Retransform-Classes", "true")];

/// The compiled Java agent. It uses the hooks of the recording agent.
#[derive(Clone, Debug)]
pub(crate) struct Observer {
    hooks: PathBuf,
    jar: PathBuf,
}

/// When an observer adds its hooks.
#[derive(Clone, Copy)]
pub(crate) enum Start {
    WithTheJvm,
    /// When foretest's code in that JVM says so. Other JVMs that inherit the arguments stay as they are.
    OnRequest,
}

impl Observer {
    /// Compiles it, unless that was done before. `asm` holds the files of [`Agent::JARS`].
    pub(crate) fn prepare(jdk: &Jdk, asm: &[PathBuf]) -> Result<Self> {
        let hooks = Agent::prepare(jdk, asm)?.jar().to_owned();
        // Its key must follow the hooks' jar, which may change and keep its name and size.
        let origin = text(&hooks);
        let manifest = [MANIFEST[0], MANIFEST[1], ("Compiled-Against", origin.as_str())];
        Ok(Self { jar: SOURCES.jar(jdk, std::slice::from_ref(&hooks), &manifest)?, hooks })
    }

    pub(crate) fn jvm_args(&self, start: Start) -> [String; 2] {
        let option = match start {
            Start::WithTheJvm => "=now",
            Start::OnRequest => "",
        };
        [
            format!("-Xbootclasspath/a:{}", path_list([&self.hooks, &self.jar])),
            format!("-javaagent:{}{option}", text(&self.jar)),
        ]
    }

    /// The same, for a variable such as `JAVA_TOOL_OPTIONS`, which knows quotes and no escapes.
    pub(crate) fn tool_options(&self, start: Start) -> String {
        quoted_options(&self.jvm_args(start))
    }
}

pub(crate) fn quoted_options(arguments: &[String]) -> String {
    let quoted = |arg: &String| if arg.contains('"') { format!("'{arg}'") } else { format!("\"{arg}\"") };
    arguments.iter().map(quoted).collect::<Vec<_>>().join(" ")
}

/// `JAVA_TOOL_OPTIONS` for a build tool's JVM: the one way in that leaves the project's own arguments in place.
pub(crate) fn java_tool_options(own: &[&str]) -> String {
    let users = std::env::var("JAVA_TOOL_OPTIONS").unwrap_or_default();
    [own, &[users.as_str()]].concat().join(" ").trim().to_owned()
}
