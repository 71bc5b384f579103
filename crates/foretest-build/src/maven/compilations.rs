//! The executions that compile into one of a module's class folders, as units.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use foretest_core::Result;
use foretest_java::Jdk;
use foretest_sys::relative_name;
use regex::Regex;

use super::answer::{JavacMessage, KotlincMessage};
use super::reactor::Relocation;
use crate::build_input::BuildInput;
use crate::file_set::FileSet;
use crate::javac::Javac;
use crate::kotlinc::Kotlinc;
use crate::model::Unit;
use crate::text;

/// One execution of the compiler plugin.
#[derive(Default)]
pub(super) struct Execution {
    pub(super) sources: Vec<FileSet>,
    /// None if it found nothing to compile.
    pub(super) javac: Option<JavacMessage>,
}

/// All that compiles a module's main code, or its test code.
#[derive(Default)]
pub(super) struct Compilations {
    /// In the build's order.
    pub(super) executions: Vec<Execution>,
    pub(super) kotlinc: Option<KotlincMessage>,
}

impl Compilations {
    pub(super) fn sources(&self) -> Vec<FileSet> {
        let of_java = self.executions.iter().flat_map(|execution| execution.sources.iter().cloned());
        of_java.chain(self.kotlinc.iter().flat_map(kotlin_sources)).collect()
    }

    /// The units that fill `whole`, which is among them, in the order of their work.
    pub(super) fn units(
        &self,
        mut whole: Unit,
        jdk: &Jdk,
        relocation: &Relocation,
        inputs: &mut Vec<BuildInput>,
    ) -> Result<Vec<Unit>> {
        let kotlin = self.kotlinc.as_ref().map(|message| Unit {
            kotlinc: Some(kotlinc(message, &whole.output, jdk, relocation)),
            ..whole.merged_part("kotlin", String::new())
        });
        let (mut later, mut compiled): (Vec<Unit>, Vec<&FileSet>) = Default::default();
        for (number, Execution { sources, javac }) in self.executions.iter().enumerate() {
            let Some(message) = javac else {
                // With no sources there were no options to see, so the first source means asking again.
                let unseen = sources.iter().filter(|set| !compiled.contains(set));
                inputs.extend(unseen.cloned().map(BuildInput::Files));
                continue;
            };
            compiled.extend(sources);
            inputs.extend(sources.iter().map(|set| BuildInput::File(set.dir.join("module-info.java"))));
            let (mut javac, prefix) =
                (direct_javac(message, sources, jdk, relocation)?, prefix_of(message, &whole.staged));
            if whole.javac.is_none() && later.is_empty() && prefix.is_empty() {
                whole.javac = Some(javac);
            } else {
                patch_module(&mut javac, &whole.output);
                later.push(Unit {
                    javac: Some(javac),
                    ..whole.merged_part(&(number + 1).to_string(), prefix)
                });
            }
        }
        Ok(kotlin.into_iter().chain([whole]).chain(later).collect())
    }
}

fn direct_javac(
    message: &JavacMessage,
    sources: &[FileSet],
    jdk: &Jdk,
    relocation: &Relocation,
) -> Result<Javac> {
    let program = message.program.as_ref().filter(|path| path.is_absolute());
    let toolchain =
        program.map(|javac| Jdk::of(&javac.with_file_name(format!("java{EXE_SUFFIX}")))).transpose()?;
    let args = message.args.iter().map(|arg| relocation.text(arg)).collect();
    Ok(Javac::new(toolchain.as_ref().unwrap_or(jdk), args, sources.to_vec()))
}

/// Where in the class folder the execution writes, such as `META-INF/versions/11/`.
fn prefix_of(message: &JavacMessage, class_folder: &Path) -> String {
    let destination =
        message.args.windows(2).find(|pair| pair[0] == "-d").map(|pair| PathBuf::from(&pair[1]));
    let inside = destination.map(|folder| relative_name(class_folder, &folder)).unwrap_or_default();
    if inside.is_empty() { inside } else { inside + "/" }
}

/// javac looks for a module's other classes where it writes, and here it writes to a folder of its own.
fn patch_module(javac: &mut Javac, class_folder: &Path) {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^[^*/\n]*\bmodule\s+([\w.]+)\s*\{").expect("a valid pattern"));
    let paths = javac.sources.iter().filter_map(|set| set.paths().ok()).flatten();
    let descriptor =
        paths.filter(|path| path.ends_with("module-info.java")).find_map(|path| std::fs::read(path).ok());
    let descriptor = String::from_utf8_lossy(&descriptor.unwrap_or_default()).into_owned();
    let is_patched = javac.options.iter().any(|option| option.starts_with("--patch-module"));
    if let Some(found) = NAME.captures(&descriptor).filter(|_| !is_patched) {
        javac.options.extend(["--patch-module".to_owned(), format!("{}={}", &found[1], text(class_folder))]);
    }
}

fn kotlin_sources(message: &KotlincMessage) -> impl Iterator<Item = FileSet> {
    let includes = ["**/*.kt", "**/*.java"].map(String::from);
    message.source_dirs.iter().map(move |dir| FileSet { includes: includes.to_vec(), ..FileSet::all_of(dir) })
}

fn kotlinc(message: &KotlincMessage, class_folder: &Path, jdk: &Jdk, relocation: &Relocation) -> Kotlinc {
    let relocated = |paths: &[PathBuf]| {
        paths.iter().map(|path| relocation.path(path)).filter(|path| path != class_folder).collect()
    };
    Kotlinc {
        java: jdk.tool("java"),
        compiler: message.compiler.clone(),
        options: message.args.clone(),
        plugins: message.plugins.clone(),
        class_path: relocated(&message.class_path),
        friends: relocated(&message.friends),
        sources: kotlin_sources(message).collect(),
        ..Kotlinc::default()
    }
}
