//! What has to wait for the build tool after an edit, and what foretest can build and test without it.

use std::hash::Hash;
use std::path::{Path, PathBuf};

use foretest_core::SuiteKey;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::build_input::BuildInput;
use crate::model::BuildModel;

/// Work that only the build tool can do, such as that of a generator or of another language's compiler.
#[derive(Debug, Default)]
pub(crate) struct ToolStep {
    /// The inputs whose change has it run again.
    pub(crate) inputs: Vec<BuildInput>,
    /// The class folders that the build fills after it.
    pub(crate) class_folders: Vec<PathBuf>,
    /// The suites that the build runs after it.
    pub(crate) suites: Vec<SuiteKey>,
}

/// A step by indexes into the model. In a large build, each step may name most of the others' inputs.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct IndexedStep {
    inputs: Vec<usize>,
    units: Vec<usize>,
    suites: Vec<usize>,
}

/// What may come out differently once the build tool has been asked.
#[derive(Debug)]
pub(crate) struct Waiting {
    pub(crate) class_folders: FxHashSet<PathBuf>,
    pub(crate) suites: Vec<SuiteKey>,
}

impl BuildModel {
    /// Call it once the inputs are final.
    pub(crate) fn index_tool_steps(&mut self) {
        // The observer does not say which step read an input, so no step may answer for it.
        let observed: FxHashSet<&BuildInput> = self.observed.iter().collect();
        let mut inputs: FxHashMap<&BuildInput, usize> = self.inputs.iter().zip(0..).collect();
        inputs.retain(|input, _| input.is_edit() && !observed.contains(input));
        let units: FxHashMap<&PathBuf, usize> = self.units.iter().map(|unit| &unit.output).zip(0..).collect();
        let suites: FxHashMap<&SuiteKey, usize> =
            self.suites.iter().map(|suite| &suite.launch.suite).zip(0..).collect();
        let indexed = self.tool_steps.iter().map(|step| IndexedStep {
            inputs: [indexes(&step.inputs, &inputs), self.files_in_folders_of(step)].concat(),
            units: indexes(&step.class_folders, &units),
            suites: indexes(&step.suites, &suites),
        });
        self.indexed_steps = indexed.filter(|step| !step.inputs.is_empty()).collect();
        self.tool_steps = Vec::new();
    }

    /// A compiler that works beside a generator has its sources counted as that generator's data.
    /// The steps that declare their folder answer for those.
    fn files_in_folders_of(&self, step: &ToolStep) -> Vec<usize> {
        let folders = step.inputs.iter().filter_map(|input| match input {
            BuildInput::Files(files) => Some(files.dir.as_path()),
            _ => None,
        });
        let folders: FxHashSet<&Path> = folders.collect();
        let is_inside = |&index: &usize| match &self.inputs[index] {
            BuildInput::Data(file) => file.ancestors().any(|dir| folders.contains(dir)),
            _ => false,
        };
        if folders.is_empty() { Vec::new() } else { (0..self.inputs.len()).filter(is_inside).collect() }
    }

    /// What waits if these inputs are stale. None if one of them belongs to no step, and so may change anything.
    pub(crate) fn waiting_after(&self, stale: &[usize]) -> Option<Waiting> {
        let compiled_by_tool = self.units.iter().filter(|unit| unit.is_built_by_tool);
        let mut class_folders: FxHashSet<PathBuf> =
            compiled_by_tool.map(|unit| unit.output.clone()).collect();
        let mut suites: FxHashSet<usize> = FxHashSet::default();
        // Only what the tool compiles depends on untouched sources.
        for input in stale.iter().filter(|&&input| !matches!(self.inputs[input], BuildInput::Untouched(_))) {
            let mut steps = self.indexed_steps.iter().filter(|step| step.inputs.contains(input)).peekable();
            if steps.peek().is_none() {
                tracing::debug!(input = ?self.inputs[*input], "all suites wait, since no step answers for this");
                return None;
            }
            for step in steps {
                class_folders.extend(step.units.iter().map(|&unit| self.units[unit].output.clone()));
                suites.extend(&step.suites);
            }
        }
        for unit in &self.units {
            if unit.upstream.iter().any(|&index| class_folders.contains(self.units[index].class_folder())) {
                class_folders.insert(unit.class_folder().to_owned());
            }
        }
        let waiting = self.suites.iter().enumerate().filter(|(index, suite)| {
            suites.contains(index)
                || suite.launch.outputs.iter().any(|output| class_folders.contains(&output.path))
        });
        Some(Waiting {
            suites: waiting.map(|(_, suite)| suite.launch.suite.clone()).collect(),
            class_folders,
        })
    }
}

fn indexes<T: Eq + Hash>(items: &[T], known: &FxHashMap<&T, usize>) -> Vec<usize> {
    items.iter().filter_map(|item| known.get(item).copied()).collect()
}

#[cfg(test)]
mod tests {
    use foretest_java::Output;

    use super::*;
    use crate::file_set::FileSet;
    use crate::model::Unit;
    use crate::suite::Suite;

    /// `api` is generated from a schema, `app` uses `api` and `core`, and the tool compiles `scripts`.
    fn model() -> BuildModel {
        let mut model = BuildModel::default();
        for (name, upstream) in [("core", vec![]), ("api", vec![]), ("app", vec![0, 1]), ("scripts", vec![0])]
        {
            model.units.push(Unit {
                output: name.into(),
                upstream,
                is_built_by_tool: name == "scripts",
                ..Unit::default()
            });
            let mut suite = Suite::default();
            suite.launch.suite.module = name.into();
            suite.launch.outputs.push(Output { path: name.into(), module: name.into(), is_test: false });
            model.suites.push(suite);
        }
        model.tool_steps.push(ToolStep {
            inputs: vec![
                data("a.xsd"),
                data("shared.xsd"),
                BuildInput::Files(FileSet::all_of(Path::new("src"))),
            ],
            class_folders: vec!["api".into()],
            suites: Vec::new(),
        });
        model.observed.extend(["shared.xsd", "src/A.kt"].map(data));
        model.inputs.extend(["a.xsd", "shared.xsd", "src/A.kt", "version.txt"].map(data));
        model.index_tool_steps();
        model
    }

    fn data(path: &str) -> BuildInput {
        BuildInput::Data(path.into())
    }

    fn waiting_modules(stale: &[BuildInput]) -> Option<Vec<String>> {
        let model = model();
        let stale =
            Vec::from_iter((0..model.inputs.len()).filter(|&input| stale.contains(&model.inputs[input])));
        Some(model.waiting_after(&stale)?.suites.into_iter().map(|suite| suite.module).collect())
    }

    #[test]
    fn what_the_tool_compiles_always_waits() {
        assert_eq!(waiting_modules(&[]).unwrap(), ["scripts"]);
    }

    #[test]
    fn all_that_is_downstream_of_a_stale_step_waits() {
        assert_eq!(waiting_modules(&[data("a.xsd")]).unwrap(), ["api", "app", "scripts"]);
    }

    #[test]
    fn a_step_answers_for_an_observed_file_in_a_folder_that_it_declares() {
        assert_eq!(waiting_modules(&[data("src/A.kt")]).unwrap(), ["api", "app", "scripts"]);
    }

    #[test]
    fn an_input_of_no_step_may_change_anything() {
        assert_eq!(waiting_modules(&[data("a.xsd"), data("version.txt")]), None);
        assert_eq!(waiting_modules(&[data("shared.xsd")]), None);
    }
}
