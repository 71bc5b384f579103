//! What the build demands of a suite as a whole.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A limit for a whole suite that is this short may be reached by tests that are each quick.
/// Only the build tool can judge that.
pub(crate) const SHORT_TIME_LIMIT: Duration = Duration::from_secs(60);

/// The build's settings that decide its verdict, or its coverage data, and no single test's outcome.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SuiteRules {
    /// The build fails once this many tests passed only on a rerun; never if 0.
    pub fail_on_flakes: u32,
    /// Whether the build fails if its patterns match no class.
    pub fails_without_classes: bool,
    /// Whether the build fails if the classes that they match have no test to run.
    pub fails_without_tests: bool,
    /// How long the build lets the whole suite run.
    pub time_limit: Option<Duration>,
    /// Where the build's JaCoCo agent writes.
    pub coverage_file: Option<PathBuf>,
    /// Whether the build has a step that fails when coverage is too low.
    pub has_coverage_gate: bool,
    /// Whether its tests run in the build tool's own JVM.
    pub is_unforked: bool,
}
