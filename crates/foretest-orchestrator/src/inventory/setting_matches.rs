//! What the settings that name tests can find in a suite. It is cached, so that a clean suite stays unread.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Test;
use crate::Config;

#[derive(Serialize, Deserialize)]
pub(crate) struct SettingMatches {
    /// The configuration's globs that match a test.
    pub(crate) globs: BTreeSet<String>,
    /// Every tag that a test has.
    pub(crate) tags: BTreeSet<String>,
}

impl SettingMatches {
    pub(crate) fn among(tests: &[Test], config: &Config) -> Self {
        let globs = config.test_globs().map(|(_, glob)| glob);
        let matching = globs.filter(|glob| tests.iter().any(|test| glob.0.matches(&test.id)));
        Self {
            globs: matching.map(ToString::to_string).collect(),
            tags: tests.iter().flat_map(|test| &test.tags).cloned().collect(),
        }
    }
}
