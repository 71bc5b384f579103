//! Java class bytes to fingerprints and references.
//!
//! [`summarise`] reduces one class file to a [`ClassSummary`], which depends on nothing else and so
//! can be cached by content. A [`ClassIndex`] joins summaries: it folds lambdas, anonymous classes,
//! accessors and switch maps into the methods that they were written in, so that the numbers which
//! the compiler gave them do not matter. Nothing here does I/O.

mod dispatch;
mod folding;
mod index;
mod library;
mod mutable_statics;
mod names;
mod parse;
mod reachable;
mod scanning;
mod summary;
mod uses;

pub use index::{ClassIndex, ClassSource};
#[doc(hidden)]
pub use library::LibraryClass;
pub use parse::summarise;
pub use summary::{ClassSummary, SUMMARY_VERSION};
pub use uses::{FieldUse, Uses};
