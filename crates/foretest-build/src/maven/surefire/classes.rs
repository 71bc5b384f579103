//! The classes that Surefire would load, and those that it would run.

use foretest_core::Result;

use super::{Context, Reader};
use crate::file_set::{FileSet, Patterns};
use crate::maven::answer::Dependency;
use crate::maven::test_patterns::TestPatterns;
use crate::suite::Suite;
use crate::{path_list, text};
use foretest_java::Framework;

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
                suite.scanned_jars.extend(names_artifact(&scanned, jar)?.then(|| path.clone()));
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

    pub(super) fn selection(&self, suite: &mut Suite) -> Result<()> {
        let parameters = &self.message.parameters;
        let listed = |name: &str, default: &[&str]| {
            let file = parameters
                .path(&format!("{name}File"))
                .and_then(|file| std::fs::read(file).ok())
                .unwrap_or_default();
            let mut patterns = parameters.list(name);
            patterns.extend(
                String::from_utf8_lossy(&file)
                    .lines()
                    .map(str::trim)
                    .filter(|line| !line.is_empty() && !line.starts_with('#'))
                    .map(String::from),
            );
            if patterns.is_empty() {
                default.iter().map(|pattern| pattern.to_string()).collect()
            } else {
                patterns
            }
        };
        let usual: &[&str] = if self.message.execution.starts_with("failsafe:") {
            &["IT*", "*IT", "*ITCase"]
        } else {
            &["Test*", "*Test", "*Tests", "*TestCase"]
        };
        let has_suite_files = !parameters.list("suiteXmlFiles").is_empty();
        let patterns = match parameters.text("test") {
            Some(named) => TestPatterns::parse(&[named.into()], &[]),
            // A suite file may name any class.
            None if has_suite_files => TestPatterns::parse(&["*".into()], &["**/*$*".into()]),
            None => TestPatterns::parse(&listed("includes", usual), &listed("excludes", &["**/*$*"])),
        };
        let launch = &mut suite.launch;
        let patterns = patterns
            .filter(|found| Patterns::new(&found.includes).and(Patterns::new(&found.excludes)).is_ok());
        // Surefire's `test` overrides all of these.
        launch.inside.runs_whole = has_suite_files
            || patterns
                .as_ref()
                .is_none_or(|found| !found.include_tests.is_empty() || !found.exclude_tests.is_empty());
        let patterns = patterns.unwrap_or_else(|| {
            launch.through_build_tool =
                Some("one of Surefire's patterns is a regular expression that only Java can read".into());
            TestPatterns { excludes: vec!["**/*$*".into()], ..TestPatterns::default() }
        });
        let (folders, jars): (Vec<_>, _) = suite.scanned_jars.drain(..).partition(|path| !path.is_file());
        suite.scanned_jars = jars;
        suite.scanned.extend(folders.into_iter().map(FileSet::all_of));
        for set in &mut suite.scanned {
            (set.includes, set.excludes) = (patterns.includes.clone(), patterns.excludes.clone());
        }
        (launch.include_tests, launch.exclude_tests) = (patterns.include_tests, patterns.exclude_tests);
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
        Ok(())
    }
}

/// Whether one of these `group[:artifact[:…]]` patterns names the jar.
fn names_artifact(patterns: &[String], jar: &Dependency) -> Result<bool> {
    let head = |text: &str| text.split(':').chain(["*"]).take(2).collect::<Vec<_>>().join("/");
    let patterns: Vec<_> = patterns.iter().map(|pattern| head(pattern)).collect();
    Ok(Patterns::new(&patterns)?.matches(&head(&jar.name)))
}
