//! From what a build was seen to use, to the inputs whose change means asking it again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foretest_core::Result;
use foretest_sys::cache_dir;
use rustc_hash::FxHashSet;

use super::{Reader, Step};
use crate::BuildOptions;
use crate::build_input::{BuildInput, is_volatile_variable};

/// The folders in which tools keep their own state.
const STATE_FOLDERS: [&str; 4] = [".git", ".gradle", ".kotlin", ".foretest"];
const SYSTEM_FOLDERS: [&str; 4] = ["/dev", "/proc", "/run", "/sys"];

/// The folders of a build that need a rule of their own.
#[derive(Debug, Default)]
pub(crate) struct Places {
    pub(crate) root: PathBuf,
    /// Output folders, caches, the tools' installations, and what is followed as a whole already.
    pub(crate) ignored: Vec<PathBuf>,
    /// The sources and resources that foretest compiles or copies.
    pub(crate) sources: Vec<PathBuf>,
    /// Maven's local repository.
    pub(crate) repository: Option<PathBuf>,
}

impl Places {
    /// With only foretest's own folders ignored.
    pub(crate) fn of(options: &BuildOptions) -> Result<Self> {
        let ignored = vec![options.work_dir.clone(), cache_dir()?];
        Ok(Self { root: options.root.clone(), ignored, ..Self::default() })
    }
}

/// The steps of one run of a build tool or compiler.
pub(crate) struct Observation<'a> {
    steps: &'a [Step],
    places: &'a Places,
    ignored: FxHashSet<&'a Path>,
    sources: FxHashSet<&'a Path>,
    /// What the run wrote, deleted or made.
    changed: FxHashSet<&'a Path>,
}

impl<'a> Observation<'a> {
    pub(crate) fn new(steps: &'a [Step], places: &'a Places) -> Self {
        let ignored = places.ignored.iter().map(PathBuf::as_path).chain(SYSTEM_FOLDERS.map(Path::new));
        let changed =
            steps.iter().flat_map(|step| step.accesses.writes.iter().chain(&step.accesses.creations));
        Self {
            steps,
            places,
            // A hook's checkout lies inside folders of git's and foretest's.
            ignored: ignored.filter(|folder| !places.root.starts_with(folder)).collect(),
            sources: places.sources.iter().map(PathBuf::as_path).collect(),
            changed: changed.map(PathBuf::as_path).collect(),
        }
    }

    /// Each input once, in a fixed order.
    pub(crate) fn inputs(&self) -> Vec<BuildInput> {
        let mut inputs = BTreeSet::new();
        for step in self.steps {
            inputs.extend(self.files_of(step));
            inputs.extend(variables_of(step));
            if step.reader != Reader::Tool {
                inputs.extend(self.listings_of(step));
                inputs.extend(self.programs_of(step));
            }
        }
        if self.steps.is_empty() || self.steps.iter().any(|step| step.accesses.is_incomplete) {
            tracing::debug!("the build was not observed, so any file or variable may be an input");
            let top_files = BuildInput::top_files(&self.places.root);
            inputs.extend([self.whole_project(), top_files, BuildInput::AllVariables]);
        }
        inputs.into_iter().collect()
    }

    fn files_of(&self, step: &Step) -> Vec<BuildInput> {
        let accesses = &step.accesses;
        let mut inputs: Vec<_> =
            accesses.reads.iter().filter_map(|path| self.content(path, step.reader)).collect();
        let listed: FxHashSet<&Path> = accesses.listings.iter().map(PathBuf::as_path).collect();
        for path in &accesses.probes {
            let is_scanned = path.parent().is_some_and(|folder| listed.contains(folder));
            match (self.content(path, step.reader), step.reader) {
                // A generator that finds its output up to date has only looked at its inputs' times.
                (Some(input), Reader::Script | Reader::Generator) => inputs.push(input),
                (Some(BuildInput::File(_)), Reader::Tool) if is_scanned => {}
                (Some(BuildInput::File(path)), Reader::Tool) => inputs.push(BuildInput::Presence(path)),
                (input, _) => inputs.extend(input),
            }
        }
        inputs
    }

    /// The input that stands for a file's content, unless it needs none.
    fn content(&self, path: &Path, reader: Reader) -> Option<BuildInput> {
        if self.places.repository.as_ref().is_some_and(|repository| path.starts_with(repository)) {
            return may_be_replaced(path).then(|| BuildInput::Generated(path.into()));
        }
        let is_source = || path.ancestors().any(|folder| self.sources.contains(folder));
        if self.is_ignored(path)
            || self.places.root.starts_with(path)
            || (reader == Reader::Tool && is_source())
        {
            return None;
        }
        if self.changed.contains(path) {
            // A generator may write among the sources, and read there what it wrote the last time.
            let is_kept = path.starts_with(&self.places.root) && path.is_file();
            return is_kept.then(|| BuildInput::Generated(path.into()));
        }
        Some(match reader {
            Reader::Tool | Reader::Script => BuildInput::File(path.into()),
            Reader::Generator => BuildInput::Data(path.into()),
        })
    }

    fn listings_of(&self, step: &Step) -> Vec<BuildInput> {
        let is_in_repository = |dir: &Path| {
            self.places.repository.as_ref().is_some_and(|repository| dir.starts_with(repository))
        };
        let is_temporary = |dir: &Path| self.changed.contains(dir) && !dir.starts_with(&self.places.root);
        let listed = step.accesses.listings.iter();
        let listed =
            listed.filter(|dir| !self.is_ignored(dir) && !is_in_repository(dir) && !is_temporary(dir));
        listed.map(|dir| BuildInput::Listing { dir: dir.clone(), except: self.outputs_in(dir) }).collect()
    }

    /// The names in a folder that come and go with the tools' own work.
    fn outputs_in(&self, dir: &Path) -> Vec<String> {
        let inside = self.ignored.iter().chain(&self.changed).filter(|path| path.parent() == Some(dir));
        let names = inside.filter_map(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
        names.chain(STATE_FOLDERS.map(String::from)).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Nothing is known of what another program reads, but it most likely reads what its arguments name.
    fn programs_of(&self, step: &Step) -> Vec<BuildInput> {
        let mut inputs = Vec::new();
        for command in step.accesses.opaque_commands() {
            tracing::debug!("the build starts {}", command.first().map_or("", String::as_str));
            let named = command.iter().map(|word| self.places.root.join(word)).filter(|path| path.is_file());
            inputs.extend(named.filter_map(|path| self.content(&path, Reader::Generator)));
            if !step.has_known_inputs {
                inputs.push(self.whole_project());
            }
        }
        inputs
    }

    fn whole_project(&self) -> BuildInput {
        let root = &self.places.root;
        let except = self.ignored.iter().chain(&self.sources).filter(|folder| folder.starts_with(root));
        let except: BTreeSet<PathBuf> = except.map(|folder| folder.to_path_buf()).collect();
        BuildInput::Project { root: root.clone(), except: except.into_iter().collect() }
    }

    fn is_ignored(&self, path: &Path) -> bool {
        let mut below_the_root_s_path =
            path.ancestors().take_while(|folder| !self.places.root.starts_with(folder));
        below_the_root_s_path.any(|folder| {
            self.ignored.contains(folder) || STATE_FOLDERS.iter().any(|name| folder.ends_with(name))
        })
    }
}

fn variables_of(step: &Step) -> impl Iterator<Item = BuildInput> {
    // Maven also tries each of its properties as a variable, and no shell can set a name with a dot.
    let names =
        step.accesses.variables.iter().filter(|name| !is_volatile_variable(name) && !name.contains('.'));
    names.map(
        |name| if name == "*" { BuildInput::AllVariables } else { BuildInput::Environment(name.clone()) },
    )
}

/// A release that was downloaded stays as it is. Lists of versions, snapshots and local builds do not.
fn may_be_replaced(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if name.starts_with("maven-metadata") {
        return name.ends_with(".xml");
    }
    let Some(version) = path.parent() else { return false };
    (name.ends_with(".pom") || name.ends_with(".jar"))
        && (version.to_string_lossy().ends_with("-SNAPSHOT")
            || version.with_file_name("maven-metadata-local.xml").is_file())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::observer::Accesses;

    const ROOT: &str = "/repo/.git/foretest/checkout/app";

    fn paths(names: &[&str]) -> Vec<PathBuf> {
        names.iter().map(|name| Path::new(ROOT).join(name)).collect()
    }

    fn inputs(reader: Reader, accesses: Accesses) -> Vec<BuildInput> {
        let places = Places {
            root: ROOT.into(),
            ignored: paths(&["target", "/repo/.git/foretest"]),
            sources: paths(&["src/main/java"]),
            repository: Some("/m2".into()),
        };
        Observation::new(&[Step { reader, has_known_inputs: false, accesses }], &places).inputs()
    }

    #[test]
    fn a_source_is_an_input_only_if_a_generator_reads_it() {
        let reads = || Accesses {
            reads: paths(&["src/main/java/A.java", "target/x", ".git/HEAD", "/proc/stat", "/m2/a/1/a-1.jar"]),
            ..Accesses::default()
        };
        assert_eq!(inputs(Reader::Tool, reads()), []);
        let source = Path::new(ROOT).join("src/main/java/A.java");
        assert_eq!(inputs(Reader::Generator, reads()), [BuildInput::Data(source)]);
    }

    #[test]
    fn a_missing_file_and_a_list_of_versions_are_inputs() {
        let probes =
            paths(&["/m2/a/maven-metadata-local.xml", "/repo/.git/foretest/checkout/local.properties"]);
        let expected = [BuildInput::File(probes[1].clone()), BuildInput::Generated(probes[0].clone())];
        assert_eq!(inputs(Reader::Script, Accesses { probes, ..Accesses::default() }), expected);
    }

    #[test]
    fn an_unknown_program_may_read_anything_but_the_sources() {
        let accesses = Accesses { commands: vec![vec!["make".into()]], ..Accesses::default() };
        let whole = BuildInput::Project { root: ROOT.into(), except: paths(&["src/main/java", "target"]) };
        assert_eq!(inputs(Reader::Generator, accesses), [whole]);
    }

    #[test]
    fn a_gap_in_the_observation_makes_everything_an_input() {
        let found = inputs(Reader::Tool, Accesses { is_incomplete: true, ..Accesses::default() });
        assert!(found.contains(&BuildInput::AllVariables));
        assert!(found.iter().any(|input| matches!(input, BuildInput::Project { .. })));
    }
}
