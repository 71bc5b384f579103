//! From Surefire's parameters to a launch that does what Surefire would.

mod classes;
mod parameters;
mod patterns;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use foretest_core::{Error, Result, SuiteKey};

use super::answer::{ModuleMessage, Session, SuiteMessage};
use super::reactor::Relocation;
use crate::build_input::BuildInput;
use crate::model::BuildModel;
use crate::rules::{SHORT_TIME_LIMIT, SuiteRules};
use crate::suite::Suite;
use crate::{BuildOptions, path_list, text};
use foretest_java::{Framework, Inside, Jdk, Launch};

/// What a suite's message is read against.
pub(super) struct Context<'a> {
    pub(super) module: &'a ModuleMessage,
    pub(super) session: &'a Session,
    pub(super) jdk: &'a Jdk,
    pub(super) relocation: &'a Relocation,
    pub(super) options: &'a BuildOptions,
}

pub(super) fn add_suite(message: &SuiteMessage, context: &Context, model: &mut BuildModel) -> Result<()> {
    let parameters = &message.parameters;
    let key =
        SuiteKey { module: context.options.module_name(&message.dir), execution: message.execution.clone() };
    let Some(selection) = &message.selection else {
        // An execution that is skipped in favour of others is no gap.
        if context.module.dir.join("src/test").is_dir() {
            model.not_covered.push(key);
        }
        return Ok(());
    };
    let files = ["systemPropertiesFile", "includesFile", "excludesFile"];
    model.inputs.extend(files.iter().filter_map(|name| parameters.path(name)).map(BuildInput::File));
    let reader = Reader { message, context };
    let mut suite = Suite { launch: reader.launch(key)?, rules: reader.rules(), ..Suite::default() };
    reader.class_path(&mut suite)?;
    reader.select_classes(selection, &mut suite);
    reader.select_tests(selection, &mut suite.launch);
    let class_path = path_list(&suite.launch.class_path);
    suite.launch.system_properties.insert("surefire.test.class.path".into(), class_path);
    suite.folders = vec![context.module.build_dir.clone(), suite.launch.working_dir.clone()];
    suite.reverse_order = parameters.text("runOrder") == Some("reversealphabetical");
    model.suites.push(suite);
    Ok(())
}

struct Reader<'a> {
    message: &'a SuiteMessage,
    context: &'a Context<'a>,
}

impl Reader<'_> {
    fn launch(&self, suite: SuiteKey) -> Result<Launch> {
        let parameters = &self.message.parameters;
        let java = parameters.path("jvm").or_else(|| self.message.toolchain_java.clone());
        let jdk = java.map(|java| Jdk::of(&java)).transpose()?.unwrap_or_else(|| self.context.jdk.clone());
        let working_dir = PathBuf::from(
            self.resolve(parameters.text("workingDirectory").unwrap_or(&text(&self.message.dir))),
        );
        let mut jvm_args = split_arguments(&self.resolve(parameters.text("argLine").unwrap_or_default()));
        // Surefire sets the default in code, which beats a bare flag. One for a package or class still counts.
        if self.message.assertions {
            jvm_args.retain(|arg| arg != "-da" && arg != "-disableassertions");
            jvm_args.insert(0, "-ea".into());
        } else {
            jvm_args.retain(|arg| arg != "-ea" && arg != "-enableassertions");
        }
        let mut environment: BTreeMap<_, _> = parameters
            .map("environmentVariables")
            .map(|(name, value)| (name, self.resolve(&value.unwrap_or_default())))
            .collect();
        if jdk != *self.context.jdk {
            environment.entry("JAVA_HOME".into()).or_insert_with(|| text(&jdk.home));
        }
        let isolates = parameters.flag("reuseForks") == Some(false)
            || ["always", "pertest"].contains(&parameters.text("forkMode").unwrap_or_default());
        Ok(Launch {
            suite,
            java: jdk.tool("java"),
            java_version: jdk.version,
            jvm_args,
            environment,
            system_properties: self.system_properties(&working_dir)?,
            working_dir,
            framework: self.framework(),
            configuration: self.configuration(),
            forks: self.forks(),
            classes_per_jvm: isolates.into(),
            reruns: parameters.number("rerunFailingTestsCount").unwrap_or(0),
            through_build_tool: self.obstacle(),
            inside: Inside {
                is_recorded: true,
                copies: self.context.relocation.copies.clone(),
                ..Inside::default()
            },
            ..Launch::default()
        })
    }

    fn rules(&self) -> SuiteRules {
        let parameters = &self.message.parameters;
        let fails_without_tests = parameters.is_on("failIfNoTests");
        let needs_named_test =
            parameters.flag("failIfNoSpecifiedTests").or(parameters.flag("failIfNoTests")).unwrap_or(true);
        SuiteRules {
            fail_on_flakes: parameters.number("failOnFlakeCount").unwrap_or(0),
            fails_without_classes: match parameters.text("test") {
                Some(_) => needs_named_test,
                None => fails_without_tests,
            },
            fails_without_tests,
            time_limit: self.time_limit(),
            has_coverage_gate: self.message.has_coverage_gate,
            is_unforked: self.is_unforked(),
            ..SuiteRules::default()
        }
    }

    fn time_limit(&self) -> Option<Duration> {
        let parameters = &self.message.parameters;
        let mut names = vec!["forkedProcessTimeoutInSeconds"];
        if parameters.text("parallel").is_some() {
            names.extend(["parallelTestsTimeoutInSeconds", "parallelTestsTimeoutForcedInSeconds"]);
        }
        let limits =
            names.iter().filter_map(|name| Duration::try_from_secs_f64(parameters.number(name)?).ok());
        limits.filter(|limit| !limit.is_zero()).min()
    }

    /// Every replayed JVM is fork number 1, which is why such a suite gets only one.
    fn resolve(&self, value: &str) -> String {
        self.context
            .relocation
            .text(value)
            .replace("${surefire.forkNumber}", "1")
            .replace("${surefire.threadNumber}", "1")
    }

    fn forks(&self) -> usize {
        let count = self.message.parameters.text("forkCount").unwrap_or("1");
        let cores = std::thread::available_parallelism().map_or(1, usize::from) as f64;
        let per_core = count
            .strip_suffix('C')
            .and_then(|share| share.parse::<f64>().ok())
            .map(|share| (share * cores) as usize);
        let is_numbered = self.message.parameters.mention("${surefire.");
        if is_numbered { 1 } else { per_core.or(count.parse().ok()).unwrap_or(1).max(1) }
    }

    fn system_properties(&self, working_dir: &Path) -> Result<BTreeMap<String, String>> {
        let parameters = &self.message.parameters;
        let defined = |name| parameters.map(name).map(|(name, value)| (name, value.unwrap_or_default()));
        let mut properties: BTreeMap<_, _> = defined("systemProperties").collect();
        if let Some(Ok(content)) = parameters.path("systemPropertiesFile").map(std::fs::read) {
            let read = java_properties::read(&content[..]);
            properties.extend(
                read.map_err(|error| Error::build(format!("Surefire's systemPropertiesFile: {error}")))?,
            );
        }
        properties.extend(defined("systemPropertyVariables"));
        if parameters.flag("promoteUserPropertiesToSystemProperties") != Some(false) {
            let is_users = |name: &String| !super::is_own_property(name) && !name.starts_with("session.");
            properties
                .extend(self.message.user_properties.clone().into_iter().filter(|(name, _)| is_users(name)));
        }
        properties.insert(
            "basedir".into(),
            parameters.text("basedir").map_or_else(|| text(&self.message.dir), String::from),
        );
        properties.insert("user.dir".into(), text(working_dir));
        properties.insert("localRepository".into(), text(&self.context.session.repository));
        Ok(properties.into_iter().map(|(name, value)| (name, self.resolve(&value))).collect())
    }

    fn framework(&self) -> Framework {
        let jar = |name: &str| self.message.jars.iter().find(|jar| jar.name == name);
        let forced = |provider: &str| self.message.plugin_jars.iter().any(|jar| jar.contains(provider));
        if self.message.platform {
            Framework::Platform
        } else if jar("org.testng:testng").is_some() && !forced(":surefire-junit") {
            Framework::TestNg
        } else if jar("junit:junit")
            .or(jar("junit:junit-dep"))
            .is_some_and(|junit| !junit.version.starts_with('3'))
        {
            Framework::JUnit4
        } else {
            Framework::JUnit3
        }
    }

    fn configuration(&self) -> BTreeMap<String, String> {
        let mut properties = self.message.parameters.map("properties");
        let lines =
            properties.find(|(name, _)| name == "configurationParameters").and_then(|(_, lines)| lines);
        let parameters = java_properties::read(lines.unwrap_or_default().as_bytes()).unwrap_or_default();
        parameters.into_iter().map(|(name, value)| (name, self.resolve(value.trim()))).collect()
    }

    fn is_unforked(&self) -> bool {
        let parameters = &self.message.parameters;
        parameters.text("forkCount") == Some("0") || parameters.text("forkMode") == Some("never")
    }

    fn is_quarkus(&self) -> bool {
        self.message.jars.iter().any(|jar| jar.name.starts_with("io.quarkus:quarkus-junit"))
    }

    /// Why this suite cannot be replayed.
    fn obstacle(&self) -> Option<String> {
        let SuiteMessage { parameters, configured, plugin_jars, jars, .. } = self.message;
        let is_provider = |jar: &&String| {
            jar.starts_with("org.apache.maven.surefire:surefire-") && !jar.contains(":surefire-logger")
        };
        let has = |name: &str| jars.iter().any(|jar| jar.name.starts_with(name));
        let harmless_properties =
            ["configurationParameters", "surefire.testng.verbose", "usedefaultlisteners", "reporter"];
        if self.is_unforked() {
            Some("Surefire runs it inside Maven's own JVM".into())
        } else if let Some(name) = configured.iter().find(|name| !parameters::is_known(name)) {
            Some(format!("Surefire's {name} is set"))
        } else if let Some((name, _)) =
            parameters.map("properties").find(|(name, _)| !harmless_properties.contains(&name.as_str()))
        {
            Some(format!("Surefire's provider property {name} is set"))
        } else if self.time_limit().is_some_and(|limit| limit < SHORT_TIME_LIMIT) {
            Some("Surefire gives the whole suite less than a minute".into())
        } else if plugin_jars.iter().filter(is_provider).count() > 1 {
            Some("Surefire is given several providers".into())
        } else if self.framework() == Framework::TestNg && has("junit:junit") {
            Some("Surefire has TestNG run the JUnit tests too".into())
        } else if self.is_quarkus() {
            Some("Quarkus builds its application from Maven's model".into())
        } else if !self.message.platform && !has("junit:junit") && !has("org.testng:testng") {
            Some("it uses no test framework that foretest knows".into())
        } else if self.message.module_path.is_some()
            && self.context.module.test_output.join("module-info.class").is_file()
        {
            Some("its tests are a Java module of their own".into())
        } else {
            None
        }
    }
}

/// Splits an `argLine` as Maven does: quotes group, and a backslash is an ordinary character.
fn split_arguments(line: &str) -> Vec<String> {
    let (mut arguments, mut current, mut quote) = (Vec::new(), String::new(), None);
    for character in line.chars().chain([' ']) {
        match quote {
            Some(open) if character == open => quote = None,
            None if character == '"' || character == '\'' => quote = Some(character),
            None if character.is_whitespace() => {
                if !current.is_empty() {
                    arguments.push(std::mem::take(&mut current));
                }
            }
            _ => current.push(character),
        }
    }
    arguments
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_arg_line_splits_at_spaces_outside_quotes() {
        assert_eq!(
            split_arguments(" -Da=\"b c\"\n\t'-Dd=\"'  -De=C:\\f"),
            ["-Da=b c", "-Dd=\"", "-De=C:\\f"]
        );
    }
}
