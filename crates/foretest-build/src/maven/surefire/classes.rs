//! The classes that Surefire would load, and those that it would run.

use foretest_core::Result;

use super::patterns::{MethodPatterns, plain_class_pattern};
use super::{Context, Reader};
use crate::class_filter::ClassFilter;
use crate::file_set::{FileSet, Patterns};
use crate::maven::answer::{Dependency, Selection};
use crate::suite::Suite;
use crate::tool::Tool;
use crate::{path_list, text};
use foretest_java::{Framework, Launch};

impl Reader<'_> {
    pub(super) fn class_path(&self, suite: &mut Suite) -> Result<()> {
        let Context { module, relocation, .. } = self.context;
        let parameters = &self.message.parameters;
        let tests =
            relocation.path(&parameters.path("testClassesDirectory").unwrap_or(module.test_output.clone()));
        let main =
            relocation.path(&parameters.path("classesDirectory").unwrap_or(module.main_output.clone()));
        let excluded_scopes = match parameters.text("classpathDependencyScopeExclude").unwrap_or_default() {
            "compile" => "compile provided system",
            "runtime" => "compile runtime",
            "compile+runtime" => "compile provided system runtime",
            "runtime+system" => "compile runtime system",
            "test" => "compile provided system runtime test",
            _ => "",
        };
        let (excluded, scanned) =
            (parameters.list("classpathDependencyExcludes"), parameters.list("dependenciesToScan"));
        let mut entries = vec![tests.clone(), main.clone()];
        for jar in &self.message.jars {
            if !excluded_scopes.split(' ').any(|scope| scope == jar.scope) && !names_artifact(&excluded, jar)?
            {
                let path = relocation.path(&jar.file);
                if names_artifact(&scanned, jar)? {
                    suite.scanned_jars.push(path.clone());
                }
                suite.jar_names.insert(path.clone(), jar.name.clone());
                entries.push(path);
            }
        }
        let added = parameters.list("additionalClasspathElements");
        entries.extend(
            added
                .iter()
                .flat_map(|list| list.split(','))
                .map(|path| module.dir.join(self.resolve(path.trim()))),
        );
        for entry in entries {
            if !suite.launch.class_path.contains(&entry) {
                suite.launch.class_path.push(entry);
            }
        }
        if let Some(modular) = &self.message.module_path {
            let named: Vec<_> = modular.entries.iter().map(|entry| relocation.path(entry)).collect();
            let (mut modules, rest): (Vec<_>, _) = suite
                .launch
                .class_path
                .drain(..)
                .partition(|entry| *entry == main || *entry == tests || named.contains(entry));
            suite.module_path = modules.clone();
            suite.launch.class_path = rest;
            modules.retain(|entry| *entry != tests);
            let name = &modular.name;
            let roots = if self.message.version.starts_with("2.") { name } else { "ALL-MODULE-PATH" };
            suite.launch.jvm_args.extend([
                "--module-path".into(),
                path_list(&modules),
                format!("--patch-module={name}={}", text(&tests)),
                format!("--add-reads={name}=ALL-UNNAMED"),
                format!("--add-modules={roots}"),
            ]);
            suite.opened_module = Some(name.clone());
        }
        suite.scanned.push(FileSet::all_of(tests));
        Ok(())
    }

    pub(super) fn select_classes(&self, selection: &Selection, suite: &mut Suite) {
        let (folders, jars): (Vec<_>, _) = suite.scanned_jars.drain(..).partition(|path| !path.is_file());
        suite.scanned_jars = jars;
        suite.scanned.extend(folders.into_iter().map(FileSet::all_of));
        let plain = |patterns: &[String]| -> Option<Vec<String>> {
            patterns.iter().map(|pattern| plain_class_pattern(pattern)).collect()
        };
        // A suite file may name any class.
        let plain_patterns = if self.has_suite_files() {
            Some((Vec::new(), vec!["**/*$*".into()]))
        } else {
            plain(&selection.includes).zip(plain(&selection.excludes))
        };
        let Some((includes, excludes)) = plain_patterns else {
            suite.class_filter = Some(ClassFilter {
                tool: Tool::Maven,
                class_path: selection.class_path.clone(),
                includes: selection.includes.clone(),
                excludes: selection.excludes.clone(),
            });
            return;
        };
        for set in &mut suite.scanned {
            (set.includes, set.excludes) = (includes.clone(), excludes.clone());
        }
    }

    fn has_suite_files(&self) -> bool {
        let parameters = &self.message.parameters;
        !parameters.list("suiteXmlFiles").is_empty() && parameters.text("test").is_none()
    }

    pub(super) fn select_tests(&self, selection: &Selection, launch: &mut Launch) {
        let parameters = &self.message.parameters;
        // Naming classes to Surefire would override both.
        launch.inside.runs_whole = self.has_suite_files() || !selection.methods.is_empty();
        match MethodPatterns::parse(&selection.methods) {
            Some(methods) => {
                (launch.include_tests, launch.exclude_tests) = (methods.includes, methods.excludes)
            }
            None => {
                launch.through_build_tool = Some("only Surefire can match its patterns for methods".into());
            }
        }
        let split = |name| {
            parameters
                .text(name)
                .unwrap_or_default()
                .split(',')
                .map(|item| item.trim().to_owned())
                .filter(|item| !item.is_empty())
                .collect::<Vec<_>>()
        };
        (launch.include_tags, launch.exclude_tags) = (split("groups"), split("excludedGroups"));
        let is_expression = |group: &String| group.contains(['!', '&', '|', '(', ' ', '*']);
        if launch.framework != Framework::Platform
            && launch.include_tags.iter().chain(&launch.exclude_tags).any(is_expression)
        {
            launch.through_build_tool = Some("Surefire's groups are an expression".into());
        }
        (launch.include_engines, launch.exclude_engines) =
            (parameters.list("includeJUnit5Engines"), parameters.list("excludeJUnit5Engines"));
    }
}

/// Whether one of these `group[:artifact[:…]]` patterns names the jar.
fn names_artifact(patterns: &[String], jar: &Dependency) -> Result<bool> {
    let head = |text: &str| text.split(':').chain(["*"]).take(2).collect::<Vec<_>>().join("/");
    let patterns: Vec<_> = patterns.iter().map(|pattern| head(pattern)).collect();
    Ok(Patterns::new(&patterns)?.matches(&head(&jar.name)))
}
