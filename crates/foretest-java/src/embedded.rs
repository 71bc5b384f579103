//! foretest's own Java code: embedded as source, and compiled once by the user's JDK.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

use foretest_core::{Error, Fingerprinter, Result};
use zip::write::SimpleFileOptions;

use crate::Jdk;
use foretest_sys::{cache_dir, private_temp_dir, run_to_end, shutdown};

/// Embeds files of `java/<part>/`: `java_files!("agent", ["foretest/agent/Recorder.java"])`.
#[doc(hidden)]
#[macro_export]
macro_rules! java_files {
    ($part:literal, [$($path:literal),* $(,)?]) => {
        &[$(($path, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/java/", $part, "/", $path)))),*]
    };
}

/// What [`java_files`] gives.
pub type Files = &'static [(&'static str, &'static str)];

/// Java 8 sources that are compiled together.
#[derive(Clone, Copy, Debug)]
pub struct JavaPart<'a> {
    /// Names it in the cache and in messages.
    pub name: &'a str,
    /// Paths and texts. A file that is not Java is copied beside the classes.
    pub files: &'a [(&'a str, &'a str)],
}

impl JavaPart<'_> {
    /// The folder of its classes, compiled against `class_path`.
    pub fn classes(&self, jdk: &Jdk, class_path: &[PathBuf]) -> Result<PathBuf> {
        self.cached(jdk, class_path, None)
    }

    /// A jar of its classes, with these manifest attributes.
    pub fn jar(&self, jdk: &Jdk, class_path: &[PathBuf], manifest: &[(&str, &str)]) -> Result<PathBuf> {
        self.cached(jdk, class_path, Some(manifest))
    }

    fn cached(
        &self,
        jdk: &Jdk,
        class_path: &[PathBuf],
        manifest: Option<&[(&str, &str)]>,
    ) -> Result<PathBuf> {
        let parent = cache_dir()?.join("java");
        let folder = parent.join(self.key(class_path, manifest));
        let product =
            if manifest.is_some() { format!("foretest-{}.jar", self.name) } else { "classes".into() };
        if folder.join(&product).exists() {
            return Ok(folder.join(product));
        }
        let staging = private_temp_dir(&parent, "staging-")?;
        let finished = staging.path().join("finished");
        let classes = finished.join("classes");
        self.compile(jdk, class_path, staging.path(), &classes)?;
        if let Some(manifest) = manifest {
            write_jar(&finished.join(&product), Some(&classes), manifest)?;
        }
        // The rename publishes all or nothing. It fails if another process was first, which is as good.
        if fs_err::rename(&finished, &folder).is_err() && !folder.join(&product).exists() {
            fs_err::remove_dir_all(&folder)?;
            fs_err::rename(&finished, &folder)?;
        }
        Ok(folder.join(product))
    }

    /// A jar counts by name and size: hashing its content would delay every start.
    fn key(&self, class_path: &[PathBuf], manifest: Option<&[(&str, &str)]>) -> String {
        let mut key = Fingerprinter::default();
        for (name, text) in self.files.iter().chain(manifest.unwrap_or_default()) {
            key.add(name).add(text);
        }
        for entry in class_path {
            match entry.metadata().ok().filter(std::fs::Metadata::is_file).zip(entry.file_name()) {
                Some((jar, name)) => key.add(name.as_encoded_bytes()).add_number(jar.len()),
                None => key.add(entry.as_os_str().as_encoded_bytes()),
            };
        }
        key.add_number(manifest.is_some().into());
        format!("{}-{}", self.name, key.finish())
    }

    fn compile(&self, jdk: &Jdk, class_path: &[PathBuf], staging: &Path, classes: &Path) -> Result<()> {
        let sources = staging.join("sources");
        let mut args: Vec<OsString> =
            ["-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-proc:none", "-nowarn"]
                .iter()
                .chain(if jdk.version == 8 {
                    ["-source", "8", "-target", "8"].as_slice()
                } else {
                    ["--release", "8"].as_slice()
                })
                .map(OsString::from)
                .collect();
        let class_path = std::env::join_paths(class_path.iter().map(PathBuf::as_path).chain([classes]))
            .map_err(|error| Error::tool(format!("cannot make a class path: {error}")))?;
        args.extend(["-d".into(), classes.into(), "-cp".into(), class_path]);
        fs_err::create_dir_all(classes)?;
        for (name, text) in self.files {
            let is_source = name.ends_with(".java");
            let path = if is_source { sources.join(name) } else { classes.join(name) };
            fs_err::create_dir_all(path.parent().unwrap_or(staging))?;
            fs_err::write(&path, text)?;
            args.extend(is_source.then(|| path.into()));
        }
        tracing::debug!("compiling foretest's {} with {}", self.name, jdk.home.display());
        let javac = duct::cmd(jdk.tool("javac"), args).stderr_to_stdout().stdout_capture();
        let output = run_to_end(&javac, &shutdown())?;
        if !output.status.success() {
            let said = foretest_sys::os::printed_text(&output.stdout);
            let message =
                format!("{} cannot compile foretest's {}:\n{}", jdk.home.display(), self.name, said.trim());
            return Err(Error::tool(message).with_hint("run `foretest doctor` to check the JDK"));
        }
        Ok(())
    }
}

/// Writes an uncompressed jar, which a JVM opens fastest.
pub fn write_jar(jar: &Path, content: Option<&Path>, manifest: &[(&str, &str)]) -> Result<()> {
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let mut zip = zip::ZipWriter::new(fs_err::File::create(jar)?);
    zip.start_file("META-INF/MANIFEST.MF", stored).map_err(std::io::Error::from)?;
    zip.write_all(manifest_text(manifest).as_bytes())?;
    if let Some(folder) = content {
        for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
            let entry = entry.map_err(std::io::Error::from)?;
            if let (true, Ok(name)) = (entry.file_type().is_file(), entry.path().strip_prefix(folder)) {
                zip.start_file(name.to_string_lossy().replace('\\', "/"), stored)
                    .map_err(std::io::Error::from)?;
                zip.write_all(&fs_err::read(entry.path())?)?;
            }
        }
    }
    zip.finish().map_err(std::io::Error::from)?;
    Ok(())
}

/// A manifest's lines hold at most 72 bytes, and go on after a space.
fn manifest_text(attributes: &[(&str, &str)]) -> String {
    let mut text = String::from("Manifest-Version: 1.0\r\n");
    for (name, value) in attributes {
        let mut width = 0;
        for character in format!("{name}: {value}").chars() {
            if width + character.len_utf8() > 70 {
                text.push_str("\r\n ");
                width = 1;
            }
            text.push(character);
            width += character.len_utf8();
        }
        text.push_str("\r\n");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_manifest_values_are_folded() {
        let value = "é".repeat(100);
        let text = manifest_text(&[("Class-Path", &value)]);
        assert!(text.lines().all(|line| line.len() <= 70));
        assert!(text.replace("\r\n ", "").contains(&format!("Class-Path: {value}\r\n")));
    }
}
