//! The fingerprint of what decides linking and dispatch in a class.
//!
//! A plain new member is left out: only code that has itself changed can use it. A member that
//! overrides or hides another changes what unchanged code does, so it is counted.

use std::collections::BTreeMap;
use std::sync::Arc;

use foretest_core::{Fingerprint, Fingerprinter};

use crate::summary::{Field, INITIALISER, Method, Role, flags};
use crate::{ClassIndex, ClassSummary, LibraryClass};

const LINKING_FLAGS: u16 =
    flags::PUBLIC | flags::PROTECTED | flags::PRIVATE | flags::STATIC | flags::ABSTRACT;

/// What the JDK looks for in any class: `Object`'s methods, and the members that steer serialisation.
const ALWAYS_LOOKED_UP: &[&str] = &[
    "clone()Ljava/lang/Object;",
    "equals(Ljava/lang/Object;)Z",
    "finalize()V",
    "hashCode()I",
    "toString()Ljava/lang/String;",
    "readObject(Ljava/io/ObjectInputStream;)V",
    "readObjectNoData()V",
    "readResolve()Ljava/lang/Object;",
    "writeObject(Ljava/io/ObjectOutputStream;)V",
    "writeReplace()Ljava/lang/Object;",
    "serialPersistentFields",
    "serialVersionUID",
];

/// What else a subtype can override, for the commonest library types, which this spares a look-up.
fn overridable_in(library_type: &str) -> Option<&'static [&'static str]> {
    Some(match library_type {
        "java/lang/Object"
        | "java/lang/Enum"
        | "java/lang/Record"
        | "java/lang/Cloneable"
        | "java/io/Serializable"
        | "java/rmi/Remote"
        | "java/util/EventListener"
        | "java/util/RandomAccess" => &[],
        "java/lang/annotation/Annotation" => &["annotationType()Ljava/lang/Class;"],
        "java/lang/Comparable" => &["compareTo(Ljava/lang/Object;)I"],
        "java/lang/Runnable" => &["run()V"],
        "java/lang/AutoCloseable" | "java/io/Closeable" => &["close()V"],
        _ => return None,
    })
}

/// `lineage` is the class followed by all its project supertypes. They are taken together, because a
/// superclass's method can override the default method of an interface that only the subclass has.
pub(crate) fn fingerprint(lineage: &[Arc<ClassSummary>], index: &ClassIndex) -> Fingerprint {
    let mut hash = Fingerprinter::default();
    let mut library = Library::default();
    let mut declarations: BTreeMap<&str, Vec<Declaration>> = BTreeMap::new();
    for class in lineage {
        hash.add(&class.name).add(class.supertypes.join(";"));
        for number in
            [class.version, class.flags, class.nested_flags, class.method(INITIALISER).is_some().into()]
        {
            hash.add_number(number.into());
        }
        for supertype in &class.supertypes {
            if lineage.iter().all(|known| known.name != *supertype) {
                library.add(supertype, index);
            }
        }
        let fields = class.fields.iter().map(|field| Declaration::of_field(class, field));
        let methods = class.methods.iter().filter_map(|method| Declaration::of_method(class, method));
        for declaration in fields.chain(methods) {
            declarations.entry(declaration.key).or_default().push(declaration);
        }
    }
    for (key, rivals) in declarations {
        let is_contested = rivals.len() > 1 && rivals.iter().skip(1).any(Declaration::is_inherited);
        if is_contested || rivals.iter().any(|declaration| library.may_declare(declaration)) {
            hash.add(key);
            for rival in rivals {
                hash.add(rival.class).add_number((rival.flags & LINKING_FLAGS).into());
                hash.add_number(rival.serial_version.0);
            }
        }
    }
    hash.finish()
}

struct Declaration<'a> {
    class: &'a str,
    key: &'a str,
    flags: u16,
    /// Whether it could take the place of a member of a library type.
    could_replace: bool,
    serial_version: Fingerprint,
}

impl<'a> Declaration<'a> {
    fn of_field(class: &'a ClassSummary, field: &'a Field) -> Self {
        Self {
            class: &class.name,
            key: &field.name,
            flags: field.flags,
            // A private field hides as well as any. A constant is inlined, which changes its users.
            could_replace: field.constant.is_none() && field.flags & flags::SYNTHETIC == 0,
            serial_version: field.constant.filter(|_| field.name == "serialVersionUID").unwrap_or_default(),
        }
    }

    fn of_method(class: &'a ClassSummary, method: &'a Method) -> Option<Self> {
        (method.role() == Role::Named && !method.key.starts_with('<')).then(|| Self {
            class: &class.name,
            key: &method.key,
            flags: method.flags,
            could_replace: method.flags & flags::PRIVATE == 0,
            serial_version: Fingerprint::ABSENT,
        })
    }

    fn is_inherited(&self) -> bool {
        self.flags & flags::PRIVATE == 0
    }
}

/// The members of a class's library supertypes.
#[derive(Default)]
struct Library {
    known: Vec<&'static str>,
    found: BTreeMap<String, Arc<LibraryClass>>,
    has_unknown: bool,
}

impl Library {
    fn add(&mut self, library_type: &str, index: &ClassIndex) {
        if let Some(members) = overridable_in(library_type) {
            self.known.extend(members);
        } else if !self.found.contains_key(library_type) {
            let Some(class) = index.library_class(library_type) else {
                self.has_unknown = true;
                return;
            };
            self.found.insert(library_type.to_owned(), Arc::clone(&class));
            class.supertypes.iter().for_each(|supertype| self.add(supertype, index));
        }
    }

    fn may_declare(&self, declaration: &Declaration) -> bool {
        let declares = |class: &Arc<LibraryClass>| {
            class.members.binary_search_by(|key| key.as_str().cmp(declaration.key)).is_ok()
        };
        (declaration.could_replace && (self.has_unknown || self.found.values().any(declares)))
            || ALWAYS_LOOKED_UP.contains(&declaration.key)
            || self.known.contains(&declaration.key)
    }
}
