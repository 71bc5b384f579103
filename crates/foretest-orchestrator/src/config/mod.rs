//! The keys of `pipeline.toml`.

mod confidence;
mod inputs;
mod load;
mod values;

use std::num::NonZeroU16;
use std::path::PathBuf;

use foretest_bn::Parameters;
use foretest_core::Result;
use schemars::JsonSchema;
use serde::Deserialize;

pub use confidence::{AtConfidence, Confidence};
pub use values::{PathGlob, Probability, Span, Strategy, TestGlob};

/// Settings for foretest. Every key is optional.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    /// What orders the tests.
    pub strategy: Option<Strategy>,
    /// Stop once a broken test would have failed with this chance, such as "95%".
    pub confidence: Option<Confidence>,
    /// Arguments for Maven or Gradle.
    pub build_args: Vec<String>,
    /// Whether tests are launched directly where that is possible, or always inside the build tool.
    pub launch: Option<LaunchMode>,
    /// Modules whose integration tests run too.
    pub integration_tests: Vec<String>,
    /// JVMs at once. The default is the build's own number.
    pub jobs: Option<NonZeroU16>,
    /// The limit for each test, such as "60s". The default comes from the test's past times.
    pub timeout: Option<Span>,
    /// Whether a failure is run again, in a fresh JVM and in the build's order. The default is true.
    pub confirm: Option<bool>,
    /// The megabytes that a watcher's two warm JVMs may hold together. The default is 2048, and 0 turns them off.
    pub warm_memory_mb: Option<u32>,
    /// What a test that fails and then passes does to the run.
    pub flaky: Option<FlakyPolicy>,
    /// Tests that run every time.
    pub always: Vec<TestGlob>,
    /// Paths that never put a test at risk.
    pub ignore: Vec<PathGlob>,
    /// The inputs of tests that do what cannot be recorded.
    #[serde(deserialize_with = "inputs::read")]
    #[schemars(with = "Vec<inputs::InputsTable>")]
    pub inputs: Vec<DeclaredInputs>,
    /// The same as in the `[sbrm]` table, which beats this.
    pub trace_source: Option<TraceSource>,
    /// The same as in the `[sbrm]` table, which beats this.
    pub daikon_jar: Option<PathBuf>,
    /// The git hooks.
    pub hook: HookSettings,
    /// The method-level network.
    pub risk: Cutoff,
    /// The class-level network of the Bayesian paper.
    pub bn: Bn,
    /// Similarity to past failures.
    pub sbrm: Sbrm,
    /// How often each test has failed.
    pub history: Cutoff,
    /// Whether a run writes JaCoCo's files. It is no key: only `run --coverage` sets it.
    #[serde(skip)]
    pub coverage: bool,
    /// What `confidence` does. It is no key: each command sets it.
    #[serde(skip)]
    pub at_confidence: AtConfidence,
    /// What the build's arguments ask for. It is no key.
    #[serde(skip)]
    pub(crate) debugger: Option<crate::Debugger>,
}

/// How tests are launched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum LaunchMode {
    /// Replay the build's launch where that gives the same outcome.
    Direct,
    /// Always run tests inside Maven or Gradle.
    BuildTool,
}

/// What a flaky test does to the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FlakyPolicy {
    /// It is reported, and the run passes.
    Pass,
    /// The run fails.
    Fail,
}

/// What some tests depend on beyond what was recorded.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DeclaredInputs {
    /// The tests.
    pub tests: TestGlob,
    /// The files, from the project's root.
    pub files: Vec<PathGlob>,
}

/// The `[hook]` table.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct HookSettings {
    /// Ignored files that the build needs, to copy into the private checkout.
    pub copy: Vec<PathGlob>,
    /// Whether red, and the first green after it, show a desktop notification. The default is true.
    pub notify: Option<bool>,
    /// A shell command to run when a commit's background run has a verdict.
    pub on_finish: Option<String>,
}

/// A strategy's table.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Cutoff {
    /// Run the tests above this priority in place of those at risk.
    pub threshold: Option<Probability>,
}

/// The `[bn]` table.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Bn {
    /// Run the test classes above this priority in place of those at risk.
    pub threshold: Option<Probability>,
    /// How much coupling adds to a changed class's chance of a fault.
    pub alpha: Option<Probability>,
    /// How much fan-out adds to an unchanged class's chance of a fault.
    pub beta: Option<Probability>,
    /// A changed class's least chance of a fault.
    pub delta1: Option<Probability>,
    /// An unchanged class's least chance of a fault.
    pub delta2: Option<Probability>,
    /// A suite with at most this many test classes gives each a JVM of its own. The default is 20.
    pub fresh_jvm_up_to: Option<usize>,
    /// The javap program, in place of the JDK's.
    pub javap: Option<PathBuf>,
    /// ckjm's extended edition and the jars that it needs, in place of a download.
    pub ckjm_jars: Vec<PathBuf>,
    /// JaCoCo's jacocoagent.jar, in place of a download.
    pub jacoco_agent_jar: Option<PathBuf>,
    /// JaCoCo's jacococli.jar, in place of a download.
    pub jacoco_cli_jar: Option<PathBuf>,
}

/// The `[sbrm]` table.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Sbrm {
    /// Run the tests above this priority in place of those at risk.
    pub threshold: Option<Probability>,
    /// What two traces are compared by.
    pub similarity: Option<Similarity>,
    /// Where call traces come from.
    pub trace_source: Option<TraceSource>,
    /// Daikon's daikon.jar, from the project's root.
    pub daikon_jar: Option<PathBuf>,
}

/// What `sbrm` compares two traces by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Similarity {
    /// The methods that they call, as in the paper.
    Calls,
    /// Their pairs of consecutive calls, so that order matters.
    Pairs,
}

impl Sbrm {
    pub(crate) fn compares_pairs(&self) -> bool {
        self.similarity == Some(Similarity::Pairs)
    }
}

/// Where call traces come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TraceSource {
    /// The built-in agent, as the tests run.
    Agent,
    /// Daikon's Chicory, which runs each test once more, alone.
    Daikon,
}

impl Config {
    /// The name of the shared file, at the project's root.
    pub const FILE: &str = "pipeline.toml";
    /// The name of the untracked file that beats it.
    pub const LOCAL_FILE: &str = "pipeline.local.toml";
    /// What `init` writes: the defaults, with their explanation.
    pub const TEMPLATE: &str = include_str!("../../pipeline.toml");

    /// The JSON schema of the file.
    pub fn schema() -> serde_json::Value {
        schemars::schema_for!(Self).to_value()
    }

    /// The globs over tests, each with its key.
    pub(crate) fn test_globs(&self) -> impl Iterator<Item = (&'static str, &TestGlob)> {
        let always = self.always.iter().map(|glob| ("always", glob));
        always.chain(self.inputs.iter().map(|inputs| ("inputs.tests", &inputs.tests)))
    }

    pub(crate) fn threshold(&self, strategy: Strategy) -> Option<Probability> {
        match strategy {
            Strategy::Risk => self.risk.threshold,
            Strategy::Bn => self.bn.threshold,
            Strategy::Sbrm => self.sbrm.threshold,
            Strategy::History => self.history.threshold,
        }
    }
}

impl Bn {
    /// The four parameters, with the paper's value for each that is not set.
    pub fn parameters(&self) -> Result<Parameters> {
        use foretest_bn::Parameter::{Alpha, Beta, Delta1, Delta2};
        let or_paper =
            |set: Option<Probability>, name| set.map_or(Parameters::default().get(name), f64::from);
        Parameters::new(
            or_paper(self.alpha, Alpha),
            or_paper(self.beta, Beta),
            or_paper(self.delta1, Delta1),
            or_paper(self.delta2, Delta2),
        )
    }
}
