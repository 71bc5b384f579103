//! The little that has to be known about a class of the JDK or of a jar.

use serde::{Deserialize, Serialize};

use crate::ClassSummary;

/// What a project class gets by extending this class, or by being annotated with it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LibraryClass {
    pub(crate) supertypes: Vec<String>,
    pub(crate) annotations: Vec<String>,
    /// The names of its fields and the keys of its methods, sorted. Private ones are left out.
    pub(crate) members: Vec<String>,
}

impl From<&ClassSummary> for LibraryClass {
    fn from(class: &ClassSummary) -> Self {
        let is_inherited = |member_flags: u16| member_flags & crate::summary::flags::PRIVATE == 0;
        let fields = class.fields.iter().filter(|field| is_inherited(field.flags)).map(|field| &field.name);
        let methods =
            class.methods.iter().filter(|method| is_inherited(method.flags)).map(|method| &method.key);
        let mut members: Vec<String> = fields.chain(methods).cloned().collect();
        members.sort_unstable();
        let annotations = class.class_annotations.iter().map(|&name| class.text(name).to_owned()).collect();
        Self { supertypes: class.supertypes.clone(), annotations, members }
    }
}
