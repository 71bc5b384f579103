//! The things that a test can depend on.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Something whose change puts a test at risk, as seen from one suite's class path.
///
/// Classes have their internal names (`com/acme/Cart$Line`). Paths use `/`, start at the project's
/// root and are never absolute. Stores hold these values, so variants are only ever appended.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Input {
    /// A method's modifiers, annotations and body, with its lambdas and anonymous classes.
    Method {
        /// The declaring class.
        class: String,
        /// The name and descriptor, such as `total(I)J`.
        method: String,
    },
    /// A field's type, modifiers and constant value.
    Field {
        /// The declaring class.
        class: String,
        /// The field's name.
        field: String,
    },
    /// What decides linking and dispatch: whether the class exists, its modifiers and supertypes,
    /// whether it has an initialiser, and the members that override or hide others.
    Class(String),
    /// All that reflection can tell about a class.
    Members(String),
    /// All of a class, normalised, for one that was read as data or could not be instrumented.
    WholeClass(String),
    /// The content of a class-path resource in the project's output folders, and which jars have it.
    Resource(String),
    /// The names in a folder of the class path, in every one of the project's output folders.
    ResourceListing(String),
    /// The content of a file.
    File(String),
    /// The names in a folder.
    Listing(String),
    /// Whether a path is a file, a folder or absent.
    Presence(String),
    /// The names and content of the files that match a glob.
    Glob(String),
    /// The content of a class-path jar, named without its version.
    Jar(String),
    /// The value of an environment variable.
    Environment(String),
    /// The JDK, the JVM's arguments and properties, which jars there are, and the recorder's version.
    Launch,
    /// Every class, resource, jar and file of the module and of the modules that it uses.
    Everything,
    /// One method entered right after another, each as its class and method. It is only ever counted
    /// among a test's calls: no test depends on it.
    CallPair(Box<[[String; 2]; 2]>),
    /// The names and values of all environment variables.
    WholeEnvironment,
    /// The test's use of state that outlives it, such as a static field. This never changes: a record
    /// has it so that a run can tell which tests must run before which.
    LeftBehind {
        /// The declaring class. If it is empty, `field` says in words how the test ran.
        class: String,
        /// The field's name, or another that is the same in every JVM.
        field: String,
        /// 0 if the test read it, 255 if it only added to it, and else it may have changed it.
        times: u8,
    },
}

impl Input {
    /// A [`Input::Method`].
    pub fn method(class: impl Into<String>, method: impl Into<String>) -> Self {
        Self::Method { class: class.into(), method: method.into() }
    }

    /// The [`Input::CallPair`] of two methods.
    pub fn call_pair(first: &Self, second: &Self) -> Option<Self> {
        let names = |input: &Self| match input {
            Self::Method { class, method } => Some([class.clone(), method.clone()]),
            _ => None,
        };
        Some(Self::CallPair(Box::new([names(first)?, names(second)?])))
    }

    /// The two methods of an [`Input::CallPair`].
    pub fn paired_methods(&self) -> Option<[Self; 2]> {
        let Self::CallPair(pair) = self else { return None };
        Some(pair.each_ref().map(|[class, method]| Self::method(class, method)))
    }

    /// The class that this is part of, if it is bytecode.
    pub fn class(&self) -> Option<&str> {
        match self {
            Self::Method { class, .. }
            | Self::Field { class, .. }
            | Self::Class(class)
            | Self::Members(class)
            | Self::WholeClass(class) => Some(class),
            _ => None,
        }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(part) = crate::Narrowed::of(self) {
            return part.fmt(out);
        }
        match self {
            Self::Method { class, method } => write_method(out, simple_name(class), method),
            Self::Field { class, field } => write!(out, "{}.{field}", simple_name(class)),
            Self::Class(class) => write!(out, "the shape of {}", simple_name(class)),
            Self::Members(class) => write!(out, "the members of {}", simple_name(class)),
            Self::WholeClass(class) => write!(out, "the class file of {}", simple_name(class)),
            Self::Resource(name) => write!(out, "the resource {name}"),
            Self::ResourceListing(name) => write!(out, "the class-path folder /{name}"),
            Self::File(path) => write!(out, "the file {path}"),
            Self::Listing(path) => write!(out, "the folder {path}"),
            Self::Presence(path) => write!(out, "the presence of {path}"),
            Self::Glob(glob) => write!(out, "the files {glob}"),
            Self::Jar(name) => write!(out, "the jar {name}"),
            Self::Environment(name) => write!(out, "the environment variable {name}"),
            Self::CallPair(pair) => {
                let [first, second] = pair.each_ref().map(|[class, method]| Self::method(class, method));
                write!(out, "{first} followed by {second}")
            }
            Self::WholeEnvironment => out.write_str("the environment as a whole"),
            Self::LeftBehind { class, field, .. } if class.is_empty() => out.write_str(field),
            Self::LeftBehind { class, field, times: 0 } => {
                write!(out, "the shared state in {}.{field}", simple_name(class))
            }
            Self::LeftBehind { class, field, .. } => {
                write!(out, "its change to {}.{field}", simple_name(class))
            }
            Self::Launch => out.write_str("the launch (JDK, arguments or dependencies)"),
            Self::Everything => out.write_str("everything in its module and those that it uses"),
        }
    }
}

pub(crate) fn simple_name(class: &str) -> &str {
    class.rsplit('/').next().unwrap_or(class)
}

fn write_method(out: &mut fmt::Formatter<'_>, class: &str, method: &str) -> fmt::Result {
    let (name, descriptor) = method.split_once('(').unwrap_or((method, ""));
    let parameters = parameter_names(descriptor).join(", ");
    match name {
        "<clinit>" => write!(out, "the static initialiser of {class}"),
        "<init>" => write!(out, "new {class}({parameters})"),
        _ => write!(out, "{class}.{name}({parameters})"),
    }
}

fn parameter_names(descriptor: &str) -> Vec<String> {
    let mut names = Vec::new();
    let mut dimensions = 0;
    let mut letters = descriptor.chars();
    while let Some(letter) = letters.next() {
        let class: String;
        let name = match letter {
            '[' => {
                dimensions += 1;
                continue;
            }
            'L' => {
                class = letters.by_ref().take_while(|&letter| letter != ';').collect();
                simple_name(&class)
            }
            'B' => "byte",
            'C' => "char",
            'D' => "double",
            'F' => "float",
            'I' => "int",
            'J' => "long",
            'S' => "short",
            'Z' => "boolean",
            _ => break,
        };
        names.push(format!("{name}{}", "[]".repeat(std::mem::take(&mut dimensions))));
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn methods_read_as_they_do_in_source() {
        let shown = |method| Input::method("com/acme/Cart", method).to_string();
        assert_eq!(shown("total()J"), "Cart.total()");
        assert_eq!(shown("add([[ILjava/lang/String;Z)V"), "Cart.add(int[][], String, boolean)");
        assert_eq!(shown("<init>(D)V"), "new Cart(double)");
        assert_eq!(shown("<clinit>()V"), "the static initialiser of Cart");
    }
}
