//! How the JVM with Kotlin's compiler is started, and what it is told. The other end is `KotlinService.java`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;

use foretest_core::{Fingerprint, Fingerprinter, Result};
use foretest_java::{JavaPart, Jdk, QUICK_START, java_files};

use super::kotlin::is_kotlin;
use crate::kotlinc::Kotlinc;
use crate::{path_list, text};

const SERVICE: JavaPart = JavaPart {
    name: "kotlin",
    files: java_files!(
        "compiler",
        ["foretest/compiler/KotlinService.java", "foretest/compiler/Requests.java"]
    ),
};

pub(super) struct KotlinRequest {
    /// The incremental compiler's own folder.
    pub(super) caches: PathBuf,
    pub(super) destination: PathBuf,
    /// The sources that were modified, and those that were removed. Without them all are compiled.
    pub(super) changes: Option<(Vec<PathBuf>, Vec<PathBuf>)>,
    /// One file for each entry of the class path. The JVM makes those that are missing.
    pub(super) snapshots: Vec<PathBuf>,
    /// For a warm-up, the folder with the unit's real classes. The JVM then answers at once, and compiles
    /// several times whenever it is idle.
    pub(super) warm_up_against: Option<PathBuf>,
}

impl KotlinRequest {
    pub(super) fn words(&self, kotlinc: &Kotlinc, sources: &BTreeSet<PathBuf>) -> Vec<String> {
        let lines = |paths: &[PathBuf]| paths.iter().map(|path| text(path)).collect::<Vec<_>>().join("\n");
        let with_extra =
            |paths: &[PathBuf]| paths.iter().chain(&self.warm_up_against).cloned().collect::<Vec<_>>();
        let (modified, removed) = self.changes.clone().unwrap_or_default();
        let mut words = vec![text(&self.caches), text(&self.destination), self.changes.is_some().to_string()];
        words.extend([&modified, &removed, &kotlinc.class_path, &self.snapshots].map(|paths| lines(paths)));
        words.push(self.warm_up_against.is_some().to_string());
        words.extend(kotlinc.options.iter().cloned());
        for source in sources.iter().filter(|source| is_kotlin(source)) {
            let holders = kotlinc.fragments.iter().filter(|(_, dir)| source.starts_with(dir));
            let nearest = holders.max_by_key(|(_, dir)| dir.components().count());
            words.extend(nearest.map(|(name, _)| format!("-Xfragment-sources={name}:{}", text(source))));
        }
        words.extend([
            "-d".into(),
            text(&self.destination),
            "-classpath".into(),
            path_list(&with_extra(&kotlinc.class_path)),
        ]);
        let friends = with_extra(&kotlinc.friends);
        if !friends.is_empty() {
            words.push(format!("-Xfriend-paths={}", lines(&friends).replace('\n', ",")));
        }
        words
    }
}

pub(super) fn kind_for(kotlinc: &Kotlinc) -> Fingerprint {
    Fingerprinter::default().add(text(&kotlinc.java)).add(path_list(&kotlinc.compiler)).finish()
}

pub(super) fn command(kotlinc: &Kotlinc) -> Result<Command> {
    let is_api = |jar: &&PathBuf| {
        let name = jar.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("kotlin-build-tools-api") || name.starts_with("kotlin-stdlib")
    };
    let mut class_path: Vec<PathBuf> = kotlinc.compiler.iter().filter(is_api).cloned().collect();
    class_path.push(SERVICE.jar(&Jdk::of(&kotlinc.java)?, &class_path, &[])?);
    let mut command = Command::new(&kotlinc.java);
    command.args(QUICK_START).args(["-XX:+UseSerialGC", "-XX:-UsePerfData"]);
    command
        .args(["-Xms256m", "-Xss4m", "-Dkotlin.environment.keepalive=true", "-cp"])
        .arg(path_list(&class_path));
    command.arg("foretest.compiler.KotlinService").args(&kotlinc.compiler);
    Ok(command)
}
