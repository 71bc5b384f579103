//! Inputs that stand for just the part of a class, a folder or a resource which a known library uses.
//!
//! [`Input`] is a released enum that cannot grow. So each of these is spelled as one of its variants,
//! with a character that no name can hold.

use std::fmt;

use crate::Input;
use crate::input::simple_name;

const MARK: char = '\0';
const ANNOTATED: &str = "\0annotated";
const BESIDE_TESTS: &str = "\0beside tests";
const DECLARATION: &str = "\0declaration of ";
const FOR_CONTEXT: &str = "\0for context";

/// A part of what an [`Input`] otherwise stands for whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Narrowed<'a> {
    /// A class's annotations, supertypes and constructors, and its annotated members.
    Annotated(&'a str),
    /// All members of a class, where they only decide which beans and proxies a context gets.
    MembersForContext(&'a str),
    /// The members of another test class, apart from its plain tests and private helpers.
    BesideTests(&'a str),
    /// All that reflection shows of one method, which a proxy or a mock of its class goes by.
    Declaration {
        /// The declaring class.
        class: &'a str,
        /// The name and descriptor.
        method: &'a str,
    },
    /// The classes in and below a class-path folder that a scanner may pick.
    Scan {
        /// Empty for the whole class path.
        folder: &'a str,
        /// What it picks.
        filter: ScanFilter<'a>,
    },
    /// The keys of a properties resource, without their values.
    PropertyKeys(&'a str),
    /// The values of a properties resource whose keys have this text.
    PropertyValues {
        /// The resource's name.
        resource: &'a str,
        /// Never empty.
        key: &'a str,
    },
}

/// What a scanner looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScanFilter<'a> {
    /// Classes that have this annotation, or any of this package if it ends in `/`, also indirectly.
    Annotation(&'a str),
    /// The same, for the scan behind `@ComponentScan`, which reads no more than it needs to name the beans.
    Component(&'a str),
    /// This type and its subtypes.
    Subtype(&'a str),
    /// Files whose names end so.
    Suffix(&'a str),
}

impl<'a> ScanFilter<'a> {
    /// Reads the spelling that `Scans.java` uses.
    pub fn parse(text: &'a str) -> Self {
        match text.split_at_checked(1) {
            Some(("@", annotation)) => Self::Annotation(annotation),
            Some(("#", annotation)) => Self::Component(annotation),
            Some(("<", supertype)) => Self::Subtype(supertype),
            Some(("*", suffix)) => Self::Suffix(suffix),
            _ => Self::Suffix(""),
        }
    }

    fn spelling(self) -> String {
        match self {
            Self::Annotation(annotation) => format!("@{annotation}"),
            Self::Component(annotation) => format!("#{annotation}"),
            Self::Subtype(supertype) => format!("<{supertype}"),
            Self::Suffix(suffix) => format!("*{suffix}"),
        }
    }
}

impl<'a> Narrowed<'a> {
    /// `None` for an input that stands for a whole.
    pub fn of(input: &'a Input) -> Option<Self> {
        match input {
            Input::Field { class, field } if field == ANNOTATED => Some(Self::Annotated(class)),
            Input::Field { class, field } if field == BESIDE_TESTS => Some(Self::BesideTests(class)),
            Input::Field { class, field } if field == FOR_CONTEXT => Some(Self::MembersForContext(class)),
            Input::Field { class, field } => {
                Some(Self::Declaration { class, method: field.strip_prefix(DECLARATION)? })
            }
            Input::ResourceListing(name) => {
                let (folder, filter) = name.split_once(MARK)?;
                Some(Self::Scan { folder, filter: ScanFilter::parse(filter) })
            }
            Input::Resource(name) => match name.split_once(MARK)? {
                (resource, "") => Some(Self::PropertyKeys(resource)),
                (resource, key) => Some(Self::PropertyValues { resource, key }),
            },
            _ => None,
        }
    }

    /// The input that a record keeps for it.
    pub fn input(self) -> Input {
        let of_class = |class: &str, part: &str| Input::Field { class: class.into(), field: part.into() };
        match self {
            Self::Annotated(class) => of_class(class, ANNOTATED),
            Self::BesideTests(class) => of_class(class, BESIDE_TESTS),
            Self::MembersForContext(class) => of_class(class, FOR_CONTEXT),
            Self::Scan { folder, filter } => {
                Input::ResourceListing(format!("{folder}{MARK}{}", filter.spelling()))
            }
            Self::Declaration { class, method } => of_class(class, &format!("{DECLARATION}{method}")),
            Self::PropertyKeys(resource) => Input::Resource(format!("{resource}{MARK}")),
            Self::PropertyValues { resource, key } => Input::Resource(format!("{resource}{MARK}{key}")),
        }
    }
}

impl fmt::Display for Narrowed<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Annotated(class) => {
                write!(out, "the annotations and constructors of {}", simple_name(class))
            }
            Self::BesideTests(class) => write!(out, "the set-up of {}", simple_name(class)),
            Self::MembersForContext(class) => write!(out, "what Spring makes of {}", simple_name(class)),
            Self::Scan { folder, filter } => {
                match filter {
                    ScanFilter::Annotation(package) if package.ends_with('/') => {
                        write!(
                            out,
                            "the classes with a {} annotation",
                            package.trim_end_matches('/').replace('/', ".")
                        )
                    }
                    ScanFilter::Annotation(annotation) | ScanFilter::Component(annotation) => {
                        write!(out, "the @{} classes", simple_name(annotation))
                    }
                    ScanFilter::Subtype(supertype) => {
                        write!(out, "the subtypes of {}", simple_name(supertype))
                    }
                    ScanFilter::Suffix(suffix) => write!(out, "the files *{suffix}"),
                }?;
                write!(out, " under /{folder}")
            }
            Self::Declaration { class, method } => {
                write!(out, "the declaration of {}", Input::method(class, method))
            }
            Self::PropertyKeys(resource) => write!(out, "the keys of {resource}"),
            Self::PropertyValues { resource, key } => write!(out, "the value of {key} in {resource}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_is_found_again_in_its_input_and_no_whole_is_taken_for_one() {
        let scan = |filter| Narrowed::Scan { folder: "com/acme", filter };
        for part in [
            Narrowed::Annotated("com/acme/Cart"),
            Narrowed::MembersForContext("com/acme/Cart"),
            Narrowed::BesideTests("com/acme/CartTest"),
            Narrowed::Declaration { class: "com/acme/Cart", method: "total(I)J" },
            scan(ScanFilter::Annotation("jakarta/persistence/")),
            scan(ScanFilter::Component("org/springframework/stereotype/Component")),
            scan(ScanFilter::Subtype("com/acme/Base")),
            scan(ScanFilter::Suffix("Impl.class")),
            Narrowed::PropertyKeys("git.properties"),
            Narrowed::PropertyValues { resource: "git.properties", key: "branch" },
        ] {
            assert_eq!(Narrowed::of(&part.input()), Some(part));
            assert!(!part.input().to_string().contains(MARK));
        }
        assert_eq!(Narrowed::of(&Input::Field { class: "A".into(), field: "annotated".into() }), None);
        assert_eq!(Narrowed::of(&Input::Resource("git.properties".into())), None);
    }
}
