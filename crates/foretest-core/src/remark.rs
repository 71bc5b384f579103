//! What a record says about how its test ran. Each remark is spelled as an [`Input`] that never changes.

use crate::Input;

const CONTEXT: &str = "the Spring context ";
const OUTSIDE_EFFECT: &str = "having an effect outside its JVM";
const LOADED_TOO_EARLY: &str = "a context that was loaded ahead of the test's set-up";

/// Something that was true of one run of a test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remark {
    /// It used this Spring context.
    Context(ContextStart),
    /// It reached a service, bound a fixed port, started a process, scheduled a task or wrote a lasting file.
    OutsideEffect,
    /// Its set-up changed state that a context had read when it was loaded ahead of need.
    LoadedTooEarly,
}

/// One start of a Spring context.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ContextStart {
    /// A digest of the context's configuration, and of the beans and proxies that came out.
    pub outcome: String,
    /// The binary name of the test class that started it.
    pub class: String,
    /// How long that took.
    pub millis: u32,
}

impl Remark {
    /// `None` for any other input.
    pub fn of(input: &Input) -> Option<Self> {
        let Input::LeftBehind { class, field, .. } = input else { return None };
        match field.as_str() {
            _ if !class.is_empty() => None,
            OUTSIDE_EFFECT => Some(Self::OutsideEffect),
            LOADED_TOO_EARLY => Some(Self::LoadedTooEarly),
            words => {
                let (outcome, rest) = words.strip_prefix(CONTEXT)?.split_once(", which ")?;
                let (class, millis) = rest.strip_suffix(" ms")?.rsplit_once(" started in ")?;
                let (outcome, class) = (outcome.to_owned(), class.to_owned());
                Some(Self::Context(ContextStart { outcome, class, millis: millis.parse().ok()? }))
            }
        }
    }

    /// The input that a record keeps for it.
    pub fn input(&self) -> Input {
        let field = match self {
            Self::Context(ContextStart { outcome, class, millis }) => {
                format!("{CONTEXT}{outcome}, which {class} started in {millis} ms")
            }
            Self::OutsideEffect => OUTSIDE_EFFECT.into(),
            Self::LoadedTooEarly => LOADED_TOO_EARLY.into(),
        };
        Input::LeftBehind { class: String::new(), field, times: 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_remark_is_found_again_in_its_input() {
        let start =
            ContextStart { outcome: "1f".into(), class: "com.acme.ShopTest$Inner".into(), millis: 4200 };
        for remark in [Remark::Context(start), Remark::OutsideEffect, Remark::LoadedTooEarly] {
            assert_eq!(Remark::of(&remark.input()), Some(remark));
        }
    }
}
