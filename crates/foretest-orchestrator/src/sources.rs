//! Which source file a class came from, and which classes a source file gave.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foretest_core::Input;
use foretest_java::{Launch, Module};
use rustc_hash::FxHashMap;

use crate::diff::OutputTree;

const SOURCE_EXTENSIONS: [&str; 4] = [".java", ".kt", ".groovy", ".scala"];

/// The name of a class, if this is the name of its file.
pub(crate) fn without_source_extension(name: &str) -> &str {
    SOURCE_EXTENSIONS.iter().find_map(|extension| name.strip_suffix(extension)).unwrap_or(name)
}

/// The sources of one build, going by its source roots and by what its class files say.
pub(crate) struct Sources {
    modules: Vec<ModuleSources>,
    trees: Vec<Arc<OutputTree>>,
}

#[derive(Clone)]
struct ModuleSources {
    module: Module,
    folder: PathBuf,
    /// Its source files by name. Only one that is not at its package's place needs this.
    by_name: OnceLock<FxHashMap<OsString, Vec<PathBuf>>>,
}

/// A class that has a name in the source.
pub(crate) struct Class<'a> {
    /// Its internal name.
    pub(crate) name: String,
    tree: &'a OutputTree,
}

impl Class<'_> {
    pub(crate) fn is_on_path_of(&self, launch: &Launch) -> bool {
        launch.outputs.iter().any(|output| output.path == self.tree.output.path)
    }

    /// Those that have a body.
    pub(crate) fn methods(&self) -> Vec<Input> {
        let classes = self.tree.index();
        let mut methods = classes.methods(&self.name);
        methods.retain(|method| classes.instructions(method).is_some_and(|count| count > 0));
        methods
    }
}

impl Sources {
    pub(crate) fn new(root: &Path, modules: &[Module], trees: Vec<Arc<OutputTree>>) -> Self {
        let sources_of = |module: &Module| ModuleSources {
            module: module.clone(),
            folder: if module.name == "." { root.to_owned() } else { root.join(&module.name) },
            by_name: OnceLock::new(),
        };
        Self { modules: modules.iter().map(sources_of).collect(), trees }
    }

    /// These, and the class folders that only an earlier build has.
    pub(crate) fn completed_by(&self, earlier: &Self) -> Self {
        let is_built =
            |tree: &OutputTree| self.trees.iter().any(|built| built.output.path == tree.output.path);
        let left_out = earlier.trees.iter().filter(|tree| !is_built(tree));
        Self { modules: self.modules.clone(), trees: self.trees.iter().chain(left_out).cloned().collect() }
    }

    /// Reads the class files now, for a reader that may outlast them.
    pub(crate) fn load(&self) {
        for tree in &self.trees {
            tree.index();
        }
    }

    /// The file of a class, given by its internal name, that this launch loads.
    pub(crate) fn file_of(&self, class: &str, launch: &Launch) -> Option<PathBuf> {
        let class_file = format!("{class}.class");
        let tree_at = |path: &Path| self.trees.iter().find(|tree| tree.output.path == path);
        let mut trees = launch.outputs.iter().filter_map(|output| tree_at(&output.path));
        self.file_in(trees.find(|tree| tree.file(&class_file).is_some())?, class)
    }

    /// Whether the build has this method.
    pub(crate) fn has(&self, method: &Input) -> bool {
        let class_file = format!("{}.class", method.class().unwrap_or_default());
        let mut holders = self.trees.iter().filter(|tree| tree.file(&class_file).is_some());
        holders.any(|tree| tree.index().instructions(method).is_some())
    }

    pub(crate) fn classes_in(&self, file: &Path) -> Vec<Class<'_>> {
        // Only other languages than Java may have a class outside its package's folder.
        let is_java = file.extension().is_some_and(|extension| extension == "java");
        let folder = file.parent().unwrap_or(file);
        let mut classes = self.classes_where(|name| !is_java || folder.ends_with(package_of(name)));
        classes.retain(|class| {
            let summary = class.tree.index().summary(&class.name);
            let is_named = summary.is_some_and(|summary| {
                !summary.is_local() && summary.source_file().is_none_or(|name| file.ends_with(name))
            });
            is_named && self.file_in(class.tree, &class.name).is_some_and(|found| found == file)
        });
        classes
    }

    /// The classes whose name, with a dot before each part, is or ends in this.
    pub(crate) fn classes_named(&self, typed: &str) -> Vec<Class<'_>> {
        let ending = format!(".{}", typed.replace('$', "."));
        self.classes_where(|name| format!(".{}", name.replace(['/', '$'], ".")).ends_with(&ending))
    }

    fn classes_where(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Class<'_>> {
        let mut classes = Vec::new();
        for tree in &self.trees {
            let names = tree.files.iter().filter_map(|(file, _)| file.strip_suffix(".class"));
            classes.extend(
                names.filter(|name| is_wanted(name)).map(|name| Class { name: name.to_owned(), tree }),
            );
        }
        classes
    }

    fn file_in(&self, tree: &OutputTree, class: &str) -> Option<PathBuf> {
        let sources = self.modules.iter().find(|sources| sources.module.name == tree.output.module)?;
        let summary = tree.index().summary(class)?;
        let top_level = class.rsplit('/').next()?.split('$').next()?;
        let name = summary.source_file().map_or_else(|| format!("{top_level}.java"), str::to_owned);
        sources.find(&Path::new(package_of(class)).join(name))
    }
}

impl ModuleSources {
    /// `place` is a file's name in its package's folders.
    fn find(&self, place: &Path) -> Option<PathBuf> {
        let mut in_roots = self.module.source_roots.iter().map(|root| root.join(place));
        if let Some(file) = in_roots.find(|file| file.is_file()) {
            return Some(file);
        }
        let files = self.by_name.get_or_init(|| self.list()).get(place.file_name()?)?;
        match files.as_slice() {
            [only] if place.extension().is_some_and(|extension| extension != "java") => Some(only.clone()),
            _ => files.iter().find(|file| file.ends_with(place)).cloned(),
        }
    }

    /// The module's whole folder counts, since a plugin for another language has its own roots.
    fn list(&self) -> FxHashMap<OsString, Vec<PathBuf>> {
        let mut walk = ignore::WalkBuilder::new(&self.folder);
        for root in self.module.source_roots.iter().filter(|root| !root.starts_with(&self.folder)) {
            walk.add(root);
        }
        let build_dir = self.module.build_dir.clone();
        let mut by_name: FxHashMap<OsString, Vec<PathBuf>> = FxHashMap::default();
        for entry in walk.filter_entry(move |entry| entry.path() != build_dir).build().flatten() {
            let name = entry.file_name().to_string_lossy();
            if without_source_extension(&name) != name {
                by_name.entry(entry.file_name().to_owned()).or_default().push(entry.into_path());
            }
        }
        by_name
    }
}

fn package_of(class: &str) -> &str {
    class.rsplit_once('/').map_or("", |(package, _)| package)
}
