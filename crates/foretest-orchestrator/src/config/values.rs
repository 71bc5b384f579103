//! Values that are checked as they are read, from a file or from a flag.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use foretest_select::TestPattern;
use globset::{GlobBuilder, GlobMatcher};
use schemars::JsonSchema;
use serde::Deserialize;

/// What gives each test its priority.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    /// The method-level network.
    #[default]
    Risk,
    /// The class-level network of the Bayesian paper.
    Bn,
    /// Similarity to the call traces of past failures.
    Sbrm,
    /// How often each test has failed.
    History,
}

impl Strategy {
    /// Every strategy.
    pub const ALL: [Self; 4] = [Self::Risk, Self::Bn, Self::Sbrm, Self::History];

    /// Its name in flags, files and events.
    pub fn name(self) -> &'static str {
        match self {
            Self::Risk => "risk",
            Self::Bn => "bn",
            Self::Sbrm => "sbrm",
            Self::History => "history",
        }
    }
}

impl FromStr for Strategy {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = Self::ALL.into_iter().find(|strategy| strategy.name().eq_ignore_ascii_case(text));
        named.ok_or_else(|| format!("choose one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}

/// A number from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
#[schemars(extend("minimum" = 0, "maximum" = 1))]
pub struct Probability(f64);

impl TryFrom<f64> for Probability {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        let in_range = (0.0..=1.0).contains(&value);
        in_range
            .then_some(Self(value))
            .ok_or_else(|| format!("{value} is out of range: it must be from 0 to 1"))
    }
}

impl FromStr for Probability {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse::<f64>().map_err(|_| "write a number from 0 to 1, such as 0.3".to_owned())?.try_into()
    }
}

impl From<Probability> for f64 {
    fn from(probability: Probability) -> Self {
        probability.0
    }
}

/// A length of time with its unit, such as "500ms", "30s" or "2m".
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Span(#[schemars(with = "String")] Duration);

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const LONGEST: Duration = Duration::from_secs(365 * 24 * 60 * 60);
        match humantime::parse_duration(&text.to_lowercase()) {
            Ok(duration) if duration <= LONGEST => Ok(Self(duration)),
            _ => Err("write a time of up to a year with its unit, such as 500ms, 30s or 2m".to_owned()),
        }
    }
}

impl Span {
    /// Refuses a time of zero as the limit for each test.
    pub fn as_timeout(self) -> Result<Self, String> {
        match self.0.is_zero() {
            true => Err("a timeout of 0s would fail every test; give a longer time, such as 60s, or 24h for no real limit".into()),
            false => Ok(self),
        }
    }
}

impl TryFrom<String> for Span {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Duration> for Span {
    fn from(duration: Duration) -> Self {
        Self(duration)
    }
}

impl From<Span> for Duration {
    fn from(span: Span) -> Self {
        span.0
    }
}

/// A glob over test ids or classes, with or without the package, such as "*SmokeTest".
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct TestGlob(#[schemars(with = "String")] pub(crate) TestPattern);

impl FromStr for TestGlob {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse().map(Self)
    }
}

impl TryFrom<String> for TestGlob {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// A glob over paths from the project's root, such as "docs/**". A folder stands for all in it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct PathGlob(#[schemars(with = "String")] GlobMatcher);

impl PathGlob {
    /// Whether this `/`-separated path from the root, or a folder above it, matches.
    pub fn matches(&self, path: &str) -> bool {
        self.0.is_match(path) || path.match_indices('/').any(|(end, _)| self.0.is_match(&path[..end]))
    }

    /// The deepest path that holds all that can match.
    pub(crate) fn base(&self) -> String {
        let is_literal = |part: &&str| !part.contains(['*', '?', '[', '{']);
        self.0.glob().glob().split('/').take_while(is_literal).collect::<Vec<_>>().join("/")
    }
}

impl TryFrom<String> for PathGlob {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let slashed = text.replace('\\', "/");
        if slashed.starts_with('/') || slashed.get(1..3) == Some(":/") {
            return Err(format!("`{text}` is absolute: write it from the project's root"));
        }
        let relative = slashed.trim_start_matches("./").trim_end_matches('/');
        let glob =
            GlobBuilder::new(relative).literal_separator(true).build().map_err(|error| error.to_string())?;
        Ok(Self(glob.compile_matcher()))
    }
}

macro_rules! display {
    ($($kind:ty => |$value:ident| $shown:expr),* $(,)?) => {$(
        impl fmt::Display for $kind {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                let $value = self;
                $shown.fmt(out)
            }
        }
    )*};
}

display! {
    Strategy => |strategy| strategy.name(),
    Probability => |probability| probability.0,
    Span => |span| humantime::format_duration(span.0),
    TestGlob => |glob| glob.0,
    PathGlob => |glob| glob.0.glob(),
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_glob_may_name_a_folder_and_be_typed_as_on_windows() {
        for text in ["docs", "docs/", "./docs/**", r"docs\**\*.md"] {
            let glob = PathGlob::try_from(text.to_owned()).unwrap();
            assert!(glob.matches("docs/a/b.md") && !glob.matches("src/docs.md"), "{text}");
            assert_eq!(glob.base(), "docs");
        }
        assert!(PathGlob::try_from(r"C:\docs".to_owned()).is_err());
    }

    #[test]
    fn an_upper_case_m_is_minutes_and_not_months() {
        assert_eq!("2M".parse(), Ok(Span(Duration::from_secs(120))));
        assert!("30".parse::<Span>().is_err());
    }
}
