//! From a captured suite to a [`Launch`].

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use foretest_core::{Fingerprint, Fingerprinter, Result};
use foretest_java::{Jar, Jdk, Launch, Output};
use foretest_sys::FileHashes;
use regex::Regex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::build_input::BuildInput;
use crate::class_filter::ClassFilter;
use crate::compile::mirror;
use crate::file_set::FileSet;
use crate::javac::{paths_in, release_file};
use crate::model::{Unit, UnitsByOutput};
use crate::rules::SuiteRules;
use crate::test_classes::TestClasses;
use crate::{BuildOptions, jacoco, text};

/// One way that the build runs tests.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Suite {
    /// Without its test classes, which follow the sources.
    pub(crate) launch: Launch,
    /// The class files that the build hands to the framework.
    pub(crate) scanned: Vec<FileSet>,
    /// Narrows those, where only the build tool's own code can say what its patterns match.
    pub(crate) class_filter: Option<ClassFilter>,
    pub(crate) rules: SuiteRules,
    /// Jars that the build looks through too, with the patterns of the first folder.
    pub(crate) scanned_jars: Vec<PathBuf>,
    /// Entries that are on the module path or patched into a module.
    pub(crate) module_path: Vec<PathBuf>,
    /// The module whose test packages are opened to the framework.
    pub(crate) opened_module: Option<String>,
    /// Folders that the build creates before the tests start.
    pub(crate) folders: Vec<PathBuf>,
    pub(crate) reverse_order: bool,
    /// The content of the project's build files.
    pub(crate) build_logic: Fingerprint,
    /// The versionless names of those jars that come from a repository.
    #[serde(skip)]
    pub(crate) jar_names: FxHashMap<PathBuf, String>,
}

impl Suite {
    /// Sorts the class path into folders and jars, and fingerprints the launch.
    pub(crate) fn finish(
        &mut self,
        units: &[Unit],
        outputs: &UnitsByOutput,
        local_folders: &[PathBuf],
        options: &BuildOptions,
        hashes: &FileHashes,
    ) -> Result<()> {
        let launch = &mut self.launch;
        self.rules.coverage_file = jacoco::silence(&mut launch.jvm_args, &launch.working_dir);
        for path in self.module_path.iter().chain(&launch.class_path).cloned() {
            if let Some(unit) = outputs.get(&path).map(|&index| &units[index]) {
                launch.outputs.push(Output { path, module: unit.module.clone(), is_test: unit.is_test });
            } else if path.is_file() {
                let mut name = self.jar_names.get(&path).cloned().unwrap_or_else(|| versionless(&path));
                while launch.jars.iter().any(|jar| jar.name == name) {
                    name.push('+');
                }
                launch.jars.push(Jar { fingerprint: hashes.hash(&path)?, path, name });
            } else {
                launch.outputs.push(Output { path, module: launch.suite.module.clone(), is_test: true });
            }
        }
        launch.fingerprint = portable_fingerprint(launch, local_folders, options)?;

        Ok(())
    }

    /// Notes whether a setting names one of the build's own class folders.
    pub(crate) fn look_for_build_folders(&self, options: &BuildOptions) -> Result<()> {
        let (launch, own) = (&self.launch, text(&options.output_dir()));
        let Some(tests) = self.scanned.first() else { return Ok(()) };
        let settings = launch
            .jvm_args
            .iter()
            .chain(launch.system_properties.values())
            .chain(launch.environment.values());
        for setting in settings.filter(|setting| !setting.contains(&own)) {
            mirror::look_for_mention(setting.as_bytes(), &tests.dir)?;
        }
        Ok(())
    }

    /// Its JDK and its jars.
    pub(crate) fn inputs(&self) -> Vec<BuildInput> {
        let mut files: Vec<PathBuf> = self.launch.jars.iter().map(|jar| jar.path.clone()).collect();
        files.push(release_file(&self.launch.java));
        // Such as an agent that the build copied to its own folder, and that a clean removes.
        let is_jar = |path: &PathBuf| path.extension().is_some_and(|end| end == "jar") && path.is_file();
        files.extend(paths_in(&self.launch.jvm_args).filter(is_jar));
        files.into_iter().map(BuildInput::Generated).collect()
    }

    pub(crate) fn launch(&self, options: &BuildOptions) -> Launch {
        let mut launch = self.launch.clone();
        if options.force_build_tool {
            launch.through_build_tool = Some("launch = \"build-tool\" is set".into());
        }
        if launch.through_build_tool.is_some() {
            // The tool may act on settings that a launch does not hold.
            let mut both = Fingerprinter::default();
            launch.fingerprint =
                both.add_number(launch.fingerprint.0).add_number(self.build_logic.0).finish();
        }
        launch
    }

    /// The launch for today's classes.
    pub(crate) fn launch_with(&self, classes: TestClasses, options: &BuildOptions) -> Launch {
        let mut launch = self.launch(options);
        if !classes.is_filtered {
            launch.through_build_tool = Some("only the build tool can match its test patterns".into());
            launch.inside.runs_whole = true;
        }
        if let Some(module) = &self.opened_module {
            let packages: BTreeSet<&str> =
                classes.names.iter().filter_map(|class| Some(class.rsplit_once('.')?.0)).collect();
            let opens = packages.iter().map(|package| format!("--add-opens={module}/{package}=ALL-UNNAMED"));
            launch.jvm_args.extend(opens);
        }
        launch.test_classes = classes.names;
        launch
    }

    /// A JVM reads its modules, and drops the folders that are missing, as it starts.
    pub(crate) fn can_start_early(&self) -> bool {
        let mut needed = self.launch.outputs.iter().map(|output| &output.path).chain(&self.folders);
        self.module_path.is_empty() && needed.all(|folder| folder.is_dir())
    }

    pub(crate) fn create_folders(&self) -> Result<()> {
        Ok(self.folders.iter().try_for_each(fs_err::create_dir_all)?)
    }
}

fn versionless(jar: &Path) -> String {
    static VERSION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(-[0-9].*)?\.[a-z]+$").expect("a valid pattern"));
    VERSION.replace(&jar.file_name().unwrap_or_default().to_string_lossy(), "").into()
}

/// Equal in two clones and on two machines, and blind to the versions of the jars.
fn portable_fingerprint(
    launch: &Launch,
    local_folders: &[PathBuf],
    options: &BuildOptions,
) -> Result<Fingerprint> {
    let jdk = Jdk::of(&launch.java)?;
    let jar_names: FxHashMap<_, _> = launch.jars.iter().map(|jar| (text(&jar.path), &jar.name)).collect();
    let folders = [&options.work_dir, &options.root, &jdk.home]
        .into_iter()
        .chain(local_folders)
        .map(|folder| text(folder));
    let mut folders: Vec<_> = folders.enumerate().filter(|(_, folder)| folder.len() > 1).collect();
    folders.sort_by_key(|(_, folder)| std::cmp::Reverse(folder.len()));
    let portable = |value: &String| {
        let entries = value
            .split(foretest_sys::os::PATH_LIST_SEPARATOR)
            .map(|entry| jar_names.get(entry).map_or(entry, |name| name));
        let value = entries.collect::<Vec<_>>().join(":");
        folders.iter().fold(value, |value, (index, folder)| {
            value
                .replace(folder, &format!("<{index}>"))
                .replace(&folder.replace(' ', "%20"), &format!("<{index}>"))
        })
    };
    let paths = launch.class_path.iter().chain([&launch.working_dir]);
    let maps = [&launch.environment, &launch.system_properties, &launch.configuration];
    let settings = (
        launch.jvm_args.iter().map(portable).collect::<Vec<_>>(),
        paths.map(|path| portable(&text(path))).collect::<Vec<_>>(),
        maps.map(|map| map.iter().map(|(name, value)| (name, portable(value))).collect::<Vec<_>>()),
        [&launch.include_tests, &launch.exclude_tests, &launch.include_tags, &launch.exclude_tags],
        [&launch.include_engines, &launch.exclude_engines],
        (jdk.full_version, launch.framework, launch.classes_per_jvm, launch.reruns),
    );
    Ok(Fingerprint::of(serde_json::to_vec(&settings).map_err(std::io::Error::from)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loose_jar_is_named_without_its_version() {
        assert_eq!(versionless(Path::new("lib/ojdbc-driver-12.1-b3.jar")), "ojdbc-driver");
        assert_eq!(versionless(Path::new("tools.jar")), "tools");
    }
}
