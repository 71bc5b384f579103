//! Asking the build tool's own code which class files its test patterns match.
//!
//! It runs in a small JVM, without the build, and is asked about each name only once.

use std::collections::BTreeSet;
use std::path::PathBuf;

use foretest_core::{Cancel, Error, Fingerprint, Result};
use foretest_java::{JavaPart, Jdk, java_files};
use foretest_sys::{private_temp_dir, read_cache, run_to_end, write_cache};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::tool::Tool;
use crate::{BuildOptions, path_list};

const PROGRAM: JavaPart =
    JavaPart { name: "filter", files: java_files!("filter", ["foretest/filter/ClassFilter.java"]) };

/// A suite's patterns, with the code that understands them.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct ClassFilter {
    pub(crate) tool: Tool,
    /// Surefire's jars, or Gradle's.
    pub(crate) class_path: Vec<PathBuf>,
    pub(crate) includes: Vec<String>,
    pub(crate) excludes: Vec<String>,
}

impl ClassFilter {
    /// Those of the class files that the patterns match. Each is a path such as `com/acme/CartTest.class`.
    pub(crate) fn matching(
        &self,
        class_files: &BTreeSet<&str>,
        options: &BuildOptions,
        jdk: &Jdk,
        cancel: &Cancel,
    ) -> Result<BTreeSet<String>> {
        let key = Fingerprint::of(serde_json::to_vec(self).map_err(std::io::Error::from)?);
        let cache = options.work_dir.join("class-filters").join(key.to_string());
        let mut answers: FxHashMap<String, bool> = read_cache(&cache).unwrap_or_default();
        let new: Vec<&str> =
            class_files.iter().copied().filter(|file| !answers.contains_key(*file)).collect();
        if !new.is_empty() {
            let matching = self.ask(&new, options, jdk, cancel)?;
            answers.extend(new.iter().map(|file| (file.to_string(), matching.contains(*file))));
            write_cache(&cache, &answers)?;
        }
        Ok(answers.into_iter().filter(|(_, matches)| *matches).map(|(file, _)| file).collect())
    }

    fn ask(
        &self,
        class_files: &[&str],
        options: &BuildOptions,
        jdk: &Jdk,
        cancel: &Cancel,
    ) -> Result<BTreeSet<String>> {
        let folder = private_temp_dir(&options.work_dir.join("channels"), "")?;
        fs_err::write(folder.path().join("includes"), self.includes.join("\0"))?;
        fs_err::write(folder.path().join("excludes"), self.excludes.join("\0"))?;
        fs_err::write(folder.path().join("classes"), class_files.join("\0"))?;
        let program = PROGRAM.jar(jdk, &[], &[])?;
        let class_path = path_list([&program].into_iter().chain(&self.class_path));
        let java = duct::cmd!(
            jdk.tool("java"),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            class_path,
            "foretest.filter.ClassFilter",
            self.tool.name(),
            folder.path()
        );
        let output = run_to_end(&java.stderr_to_stdout().stdout_capture(), cancel)?;
        if !output.status.success() {
            let said = foretest_sys::os::printed_text(&output.stdout);
            return Err(Error::tool(format!("{} cannot match its test patterns:\n{said}", self.tool.name())));
        }
        let matching = fs_err::read_to_string(folder.path().join("matching"))?;
        Ok(matching.split('\0').map(String::from).collect())
    }
}
