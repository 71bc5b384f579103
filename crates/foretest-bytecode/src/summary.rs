//! What is kept of one class file.

use foretest_core::Fingerprint;
use serde::{Deserialize, Serialize};

use crate::names;

/// Changes whenever [`ClassSummary`] or a fingerprint's recipe does. Part of any cache key.
pub const SUMMARY_VERSION: u32 = 5;

/// Access flags, from chapter 4 of the JVM specification.
pub(crate) mod flags {
    pub(crate) const PUBLIC: u16 = 0x0001;
    pub(crate) const PRIVATE: u16 = 0x0002;
    pub(crate) const PROTECTED: u16 = 0x0004;
    pub(crate) const STATIC: u16 = 0x0008;
    pub(crate) const FINAL: u16 = 0x0010;
    pub(crate) const BRIDGE: u16 = 0x0040;
    pub(crate) const INTERFACE: u16 = 0x0200;
    pub(crate) const ABSTRACT: u16 = 0x0400;
    pub(crate) const SYNTHETIC: u16 = 0x1000;
    pub(crate) const ANNOTATION: u16 = 0x2000;
    pub(crate) const ENUM: u16 = 0x4000;
    pub(crate) const MODULE: u16 = 0x8000;
}

pub(crate) const CONSTRUCTOR: &str = "<init>";
pub(crate) const INITIALISER: &str = "<clinit>()V";

/// One class file, normalised.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClassSummary {
    pub(crate) name: String,
    pub(crate) source_file: Option<String>,
    pub(crate) version: u16,
    pub(crate) flags: u16,
    /// The modifiers of a nested class as they were written, which `flags` cannot hold.
    pub(crate) nested_flags: u16,
    /// The superclass, then the interfaces.
    pub(crate) supertypes: Vec<String>,
    /// The class that this one was written in.
    pub(crate) outer: Option<String>,
    /// The numbered classes that may have been written in this one.
    pub(crate) numbered_classes: Vec<String>,
    /// Those of the class and of its members.
    pub(crate) annotation_types: Vec<Text>,
    /// Those of the class alone.
    pub(crate) class_annotations: Vec<Text>,
    /// Which annotations occur on its methods, however often.
    pub(crate) method_annotations: Fingerprint,
    pub(crate) referenced: Vec<Text>,
    pub(crate) fields: Vec<Field>,
    /// Sorted by key.
    pub(crate) methods: Vec<Method>,
    pub(crate) switch_slots: Vec<SwitchSlot>,
    /// What reflection sees of this class, without what it inherits.
    pub(crate) members: Normalised,
    /// The part of that which a framework sees if it goes by annotations.
    pub(crate) annotated: Fingerprint,
    /// The part of that which is about the class itself, and not its members.
    pub(crate) header: Fingerprint,
    /// The members, apart from plain tests and private helpers.
    pub(crate) beside_tests: Fingerprint,
    /// What only a reader of the class file sees: member order, debug names, invisible annotations.
    pub(crate) file_only: Fingerprint,
    pub(crate) api: Fingerprint,
    pub(crate) constants: Fingerprint,
    pub(crate) texts: Vec<String>,
}

impl ClassSummary {
    /// The internal name, such as `com/acme/Cart$Line`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The source file's name without its folder, unless the compiler left it out.
    pub fn source_file(&self) -> Option<&str> {
        self.source_file.as_deref()
    }

    /// The direct supertypes, the superclass first.
    pub fn supertypes(&self) -> &[String] {
        &self.supertypes
    }

    /// Every other class that the file names, those of libraries too, in sorted order.
    pub fn referenced_classes(&self) -> impl Iterator<Item = &str> {
        self.referenced.iter().map(|&class| self.text(class))
    }

    /// What dependants compile against. It is absent for a local class, which has none.
    pub fn api(&self) -> Fingerprint {
        self.api
    }

    /// The values that dependants may have inlined. It is absent if there are none.
    pub fn constants(&self) -> Fingerprint {
        self.constants
    }

    /// Whether this class is anonymous, local, or inside such a class.
    pub fn is_local(&self) -> bool {
        self.outer.is_some() && names::is_numbered(&self.name)
    }

    /// Whether it is written inside another class, and is not static.
    pub fn is_inner(&self) -> bool {
        self.outer.is_some() && self.nested_flags & flags::STATIC == 0
    }

    /// The name and descriptor of every method in the file, those that the compiler made too.
    pub fn raw_methods(&self) -> impl Iterator<Item = &str> {
        self.methods.iter().map(|method| method.key.as_str())
    }

    pub(crate) fn text(&self, text: Text) -> &str {
        self.texts.get(text.0 as usize).map_or("", String::as_str)
    }

    pub(crate) fn method_position(&self, key: &str) -> Option<usize> {
        self.methods.binary_search_by(|method| method.key.as_str().cmp(key)).ok()
    }

    pub(crate) fn method(&self, key: &str) -> Option<&Method> {
        self.method_position(key).map(|position| &self.methods[position])
    }
}

/// A position in [`ClassSummary::texts`], so that a name which many methods use is stored once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Text(pub(crate) u32);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) descriptor: Text,
    pub(crate) flags: u16,
    pub(crate) constant: Option<Fingerprint>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Method {
    /// The name and descriptor.
    pub(crate) key: String,
    pub(crate) flags: u16,
    /// The modifiers, annotations and body.
    pub(crate) content: Normalised,
    /// The modifiers, annotations, signature, exceptions and parameter names.
    pub(crate) declaration: Fingerprint,
    pub(crate) instructions: u32,
    pub(crate) references: Vec<Reference>,
}

impl Method {
    pub(crate) fn role(&self) -> Role {
        Role::of(&self.key, self.flags)
    }
}

/// Why a method exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// It has a lasting name.
    Named,
    /// It is a lambda's body.
    Lambda,
    /// It lets a nested class reach a private member, before Java 11.
    Accessor,
}

impl Role {
    pub(crate) fn of(key: &str, method_flags: u16) -> Self {
        if method_flags & flags::SYNTHETIC == 0 {
            Self::Named
        } else if names::is_lambda(key) {
            Self::Lambda
        } else if names::is_accessor(key) || (key.starts_with(CONSTRUCTOR) && names::is_numbered(key)) {
            Self::Accessor
        } else {
            Self::Named
        }
    }
}

/// Content hashed without the compiler's serial numbers. The links say what each stood for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Normalised {
    pub(crate) fingerprint: Fingerprint,
    pub(crate) links: Vec<Link>,
}

/// A mention of something whose name may change while its meaning does not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Link {
    Class(String),
    Method {
        class: String,
        key: String,
    },
    /// A switch over an enum. Each case is a slot of the switch map, and the instruction it leads to.
    EnumSwitch {
        class: String,
        map: String,
        cases: Vec<(i32, u32)>,
    },
}

/// Says which enum constant a slot of a `$SwitchMap$` array stands for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SwitchSlot {
    pub(crate) map: Text,
    pub(crate) slot: i32,
    pub(crate) constant: Text,
}

/// Something that a method's code names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Reference {
    pub(crate) action: Action,
    pub(crate) class: Text,
    /// A field's name, a method's key, or the class again.
    pub(crate) member: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Action {
    Name,
    Create,
    Read,
    Write,
    CallStatic,
    CallExact,
    CallVirtual,
}
