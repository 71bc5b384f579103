//! Static fields through which one test can change what the next one finds.

use crate::ClassSummary;
use crate::summary::{Action, Method, Reference, flags};

/// How the names of the JDK's methods begin that change a collection or a holder.
const CHANGING: [&str; 12] = [
    "put",
    "add",
    "set",
    "compute",
    "merge",
    "offer",
    "push",
    "remove",
    "clear",
    "compareAnd",
    "getAnd",
    "increment",
];

impl ClassSummary {
    /// Whether this field is static, and can be given another value or is filled by a method of its class.
    #[doc(hidden)]
    pub fn is_mutable_static(&self, name: &str) -> bool {
        let Some(field) = self.fields.iter().find(|field| field.name == name) else { return false };
        let reads = |used: &Reference| used.action == Action::Read && self.text(used.member) == name;
        let changes = |used: &Reference| {
            used.action == Action::CallVirtual
                && self.text(used.class).starts_with("java/")
                && self.text(field.descriptor).contains(self.text(used.class))
                && CHANGING.iter().any(|start| self.text(used.member).starts_with(start))
        };
        let fills = |method: &Method| {
            !method.key.starts_with("<clinit>")
                && method.references.iter().any(reads)
                && method.references.iter().any(changes)
        };
        field.flags & flags::STATIC != 0
            && (field.flags & flags::FINAL == 0 || self.methods.iter().any(fills))
    }
}
