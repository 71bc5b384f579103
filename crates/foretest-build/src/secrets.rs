//! Keeps passwords out of the saved capture, by noting where each value came from in its place.

use std::collections::BTreeMap;
use std::path::PathBuf;

use foretest_core::{Error, Fingerprint, Fingerprinter, Result};
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::build_input::BuildInput;
use crate::model::BuildModel;

const SHORTEST_SECRET: usize = 4;
const TELLING_NAMES: [&str; 7] =
    ["PASS", "SECRET", "TOKEN", "KEY", "CREDENTIAL", "AUTH", "ORG_GRADLE_PROJECT"];
/// Variables that hold more arguments for the build tool.
const ARGUMENT_VARIABLES: [&str; 4] = ["MAVEN_ARGS", "MAVEN_OPTS", "GRADLE_OPTS", "JAVA_TOOL_OPTIONS"];

/// JSON text with a label between two NULs wherever a value from outside the project stood.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Masked {
    text: String,
    settings: Vec<PathBuf>,
    /// Of the whole text, so that a changed value is noticed.
    fingerprint: Fingerprint,
}

impl Masked {
    pub(crate) fn new(json: &str, build_args: &[String], model: &BuildModel) -> Result<Self> {
        let is_hidden = |label: &str| match label.strip_prefix("$") {
            Some(name) => {
                TELLING_NAMES.iter().any(|word| name.to_uppercase().contains(word))
                    || model.inputs.contains(&BuildInput::Environment(name.into()))
            }
            None => true,
        };
        let mut labels = BTreeMap::new();
        for (label, value) in outside_values(build_args, &model.settings) {
            let is_trivial = value.len() < SHORTEST_SECRET || ["true", "false"].contains(&value.as_str());
            if !is_trivial && is_hidden(&label) && json.contains(&value) {
                labels.insert(value, label);
            }
        }
        // In reverse order a value comes before those that it starts with.
        let pattern = labels.keys().rev().map(|value| regex::escape(value)).collect::<Vec<_>>().join("|");
        let mut text = json.to_owned();
        if !labels.is_empty() {
            let values =
                Regex::new(&pattern).map_err(|_| Error::tool("a property of the build is too long"))?;
            text = values
                .replace_all(json, |found: &regex::Captures| format!("\0{}\0", labels[&found[0]]))
                .into();
        }
        Ok(Self {
            text,
            settings: model.settings.clone(),
            fingerprint: Fingerprinter::default().add(json).finish(),
        })
    }

    /// The text again, unless one of the values is no longer the same.
    pub(crate) fn reveal(self, build_args: &[String]) -> Option<String> {
        if !self.text.contains('\0') {
            return Some(self.text);
        }
        let values = outside_values(build_args, &self.settings);
        let mut json = String::new();
        for (index, part) in self.text.split('\0').enumerate() {
            json.push_str(if index % 2 == 0 { part } else { values.get(part)? });
        }
        (Fingerprint::of(&json) == self.fingerprint).then_some(json)
    }
}

/// Each value as it is spelled inside a JSON string, by label.
fn outside_values(build_args: &[String], settings: &[PathBuf]) -> BTreeMap<String, String> {
    let mut values = Vec::new();
    for (name, value) in std::env::vars_os() {
        values.push((format!("${}", name.to_string_lossy()), value.to_string_lossy().into_owned()));
    }
    let inherited =
        ARGUMENT_VARIABLES.iter().filter_map(|name| shell_words::split(&std::env::var(name).ok()?).ok());
    for (index, arg) in build_args.iter().cloned().chain(inherited.flatten()).enumerate() {
        let definition = arg.strip_prefix("--define=").unwrap_or(&arg);
        values.extend(
            definition.split_once('=').map(|(_, value)| (format!("argument {index}"), value.to_owned())),
        );
    }
    for (file, path) in settings.iter().enumerate() {
        let content = std::fs::read(path).unwrap_or_default();
        let found = if path.extension().is_some_and(|extension| extension == "xml") {
            xml_values(&content)
        } else {
            let properties = java_properties::read(&content[..]).unwrap_or_default();
            properties.into_iter().collect::<BTreeMap<_, _>>().into_values().collect()
        };
        values.extend(
            found.into_iter().enumerate().map(|(index, value)| (format!("setting {file} {index}"), value)),
        );
    }
    let spelled = |value: String| {
        let quoted = serde_json::Value::String(value).to_string();
        quoted[1..quoted.len() - 1].to_owned()
    };
    values.into_iter().map(|(label, value)| (label, spelled(value))).collect()
}

/// The text of every element that has no children.
fn xml_values(content: &[u8]) -> Vec<String> {
    let content = String::from_utf8_lossy(content);
    let leaves =
        Regex::new(r"(?s)<[\w.-]+>\s*(?:<!\[CDATA\[(.*?)\]\]>|([^<]*))\s*</").expect("a valid pattern");
    let value = |found: regex::Captures| match found.get(1) {
        Some(verbatim) => Some(verbatim.as_str().to_owned()),
        None => quick_xml::escape::unescape(found[2].trim()).ok().map(Into::into),
    };
    leaves.captures_iter(&content).filter_map(value).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_from_arguments_and_settings_are_not_saved() {
        let settings = tempfile::Builder::new().suffix(".xml").tempfile().unwrap();
        fs_err::write(&settings, "<s><db.password>a&amp;b-c-d</db.password></s>").unwrap();
        let model = BuildModel { settings: vec![settings.path().into()], ..BuildModel::default() };
        let args = ["-Dshort=hunter".to_owned(), "-Dlong=hunter\"2".to_owned()];
        let json = serde_json::to_string(&["x=hunter\"2;", "hunter", "a&b-c-d"]).unwrap();
        let masked = || Masked::new(&json, &args, &model).unwrap();

        assert!(!masked().text.contains("hunter") && !masked().text.contains("b-c-d"));
        assert_eq!(masked().reveal(&args), Some(json.clone()));
        assert_eq!(masked().reveal(&["-Dshort=hunter".into(), "-Dlong=other".into()]), None);
    }
}
