//! How sure a run has to be before it gives a verdict.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::Deserialize;

/// A chance above 0 and up to 1, such as "95%" or 0.95.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "Typed")]
pub struct Confidence(f64);

/// What a run does on reaching its confidence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum AtConfidence {
    /// Nothing, as for a baseline or an audit, which need every result.
    #[default]
    CarryOn,
    /// It ends, and the tests that are left stay at risk.
    Stop,
    /// It gives an early verdict, and carries on.
    Announce,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "write a number such as 0.95, or \"95%\" in quotes")]
#[schemars(inline)]
enum Typed {
    Number(f64),
    Text(String),
}

const HOW_TO_WRITE: &str = "write a chance above 0 and up to 100%, such as 95% or 0.95";

impl Confidence {
    fn checked(chance: f64) -> Result<Self, String> {
        if chance > 0.0 && chance <= 1.0 { Ok(Self(chance)) } else { Err(HOW_TO_WRITE.to_owned()) }
    }
}

impl FromStr for Confidence {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().replace(',', ".");
        let number = match text.strip_suffix('%') {
            // Dividing would make 99.9% another number than 0.999.
            Some(percent) => format!("{}e-2", percent.trim_end()),
            None => text,
        };
        Self::checked(number.parse().map_err(|_| HOW_TO_WRITE)?)
    }
}

impl TryFrom<Typed> for Confidence {
    type Error = String;

    fn try_from(typed: Typed) -> Result<Self, String> {
        match typed {
            Typed::Number(chance) => Self::checked(chance),
            Typed::Text(text) => text.parse(),
        }
    }
}

impl From<Confidence> for f64 {
    fn from(confidence: Confidence) -> Self {
        confidence.0
    }
}

impl fmt::Display for Confidence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_a_percentage_or_a_share_and_never_a_guess_between_them() {
        for text in ["99.9%", "0.999", " 99,9 % ", ".999"] {
            assert_eq!(text.parse(), Ok(Confidence(0.999)), "{text}");
        }
        for text in ["95", "0", "0%", "101%", "-5%", "NaN", "%", ""] {
            assert!(text.parse::<Confidence>().is_err(), "{text}");
        }
    }
}
