//! Drawing a module's settings and an edit to it.

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;

use super::sample::{EDITS, Edit};

/// The edit that replaces a module's settings with others.
const OTHER_SETTINGS: &str = "settings change";

/// One build tool: how to write a build for it, run that, and find its reports.
pub(super) struct BuildTool {
    pub(super) program: &'static str,
    /// They make it go on after a module fails.
    pub(super) args: &'static [&'static str],
    pub(super) reports: &'static str,
    pub(super) settings: &'static [Setting],
    /// The name and text of the file that lists the modules.
    pub(super) root_file: fn(&[String]) -> (&'static str, String),
    /// The name and text of a module's build file.
    pub(super) build_file: fn(&str, &[&Setting]) -> (&'static str, String),
    /// Whether the tool's log says that a module failed.
    pub(super) has_failed: fn(log: &str, module: &str) -> bool,
}

pub(super) struct Setting {
    pub(super) name: &'static str,
    /// A module has at most one setting of each topic.
    pub(super) topic: &'static str,
    pub(super) text: &'static str,
    /// The edits that this setting gives an effect.
    pub(super) edits: &'static [&'static str],
}

pub(super) const fn setting(topic: &'static str, name: &'static str, text: &'static str) -> Setting {
    Setting { name, topic, text, edits: &[] }
}

impl Setting {
    pub(super) const fn with_edits(self, edits: &'static [&'static str]) -> Self {
        Self { edits, ..self }
    }
}

pub(super) struct Draw {
    pub(super) settings: Vec<&'static Setting>,
    pub(super) change: Change,
}

pub(super) enum Change {
    File(&'static Edit),
    Settings(Vec<&'static Setting>),
}

impl Draw {
    pub(super) fn named(tool: &BuildTool, settings: &[&str], edit: &str) -> Self {
        let find = |name: &&str| tool.settings.iter().find(|setting| setting.name == *name).unwrap();
        Self { settings: settings.iter().map(find).collect(), change: Change::File(edit_named(edit)) }
    }

    pub(super) fn random(tool: &BuildTool, random: &mut StdRng) -> Self {
        let settings = random_settings(tool, random);
        let mut edits: Vec<&str> = settings.iter().flat_map(|setting| setting.edits).copied().collect();
        if edits.is_empty() || random.random_bool(0.3) {
            edits = EDITS.iter().map(|edit| edit.name).chain([OTHER_SETTINGS; 2]).collect();
        }
        let change = match *edits.choose(random).unwrap() {
            OTHER_SETTINGS => Change::Settings(random_settings(tool, random)),
            name => Change::File(edit_named(name)),
        };
        Self { settings, change }
    }

    pub(super) fn describe(&self) -> String {
        let names = |settings: &[&Setting]| {
            settings.iter().map(|setting| setting.name).collect::<Vec<_>>().join(", ")
        };
        match &self.change {
            Change::File(edit) => format!("[{}], then {}", names(&self.settings), edit.name),
            Change::Settings(others) => format!("[{}], then [{}]", names(&self.settings), names(others)),
        }
    }
}

fn edit_named(name: &str) -> &'static Edit {
    EDITS.iter().find(|edit| edit.name == name).unwrap()
}

fn random_settings(tool: &BuildTool, random: &mut StdRng) -> Vec<&'static Setting> {
    let mut settings: Vec<&Setting> = Vec::new();
    for _ in 0..random.random_range(2..=5) {
        let setting = tool.settings.choose(random).unwrap();
        if settings.iter().all(|other| other.topic != setting.topic) {
            settings.push(setting);
        }
    }
    settings
}

/// The texts of the settings whose topics start so.
pub(super) fn texts(settings: &[&Setting], topic: &str) -> String {
    let chosen = settings.iter().filter(|setting| setting.topic.starts_with(topic));
    chosen.map(|setting| setting.text).collect::<Vec<_>>().join("\n")
}
