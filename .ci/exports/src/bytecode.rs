// What `foretest_bytecode` exported at 50c573c. Written by `.ci/exports/generate`.

use crate::*;

const _: fn(Arc<dyn foretest_bytecode::ClassSource>) -> foretest_bytecode::ClassIndex = foretest_bytecode::ClassIndex::new;
const _: fn(&foretest_bytecode::ClassIndex, &str) -> Option<Arc<foretest_bytecode::ClassSummary>> = foretest_bytecode::ClassIndex::summary;
const _: fn(&foretest_bytecode::ClassIndex, &foretest_core::Input) -> foretest_core::Fingerprint = foretest_bytecode::ClassIndex::fingerprint;
const _: fn(&foretest_bytecode::ClassIndex, &str, &str) -> Option<foretest_core::Input> = foretest_bytecode::ClassIndex::fold_method;
const _: fn(&foretest_bytecode::ClassIndex, &str) -> String = foretest_bytecode::ClassIndex::fold_class;
const _: fn(&foretest_bytecode::ClassIndex, &str) -> Vec<String> = foretest_bytecode::ClassIndex::supertypes;
const _: fn(&foretest_bytecode::ClassIndex, &str) -> Vec<foretest_core::Input> = foretest_bytecode::ClassIndex::methods;
const _: fn(&foretest_bytecode::ClassIndex, &foretest_core::Input) -> Option<u32> = foretest_bytecode::ClassIndex::instructions;
const _: fn(&foretest_bytecode::ClassIndex, &foretest_core::Input) -> Vec<foretest_core::Input> = foretest_bytecode::ClassIndex::reachable;
const _: fn(&foretest_bytecode::ClassIndex, &str, &str) -> foretest_bytecode::Uses = foretest_bytecode::ClassIndex::uses;
const _: fn() = { fn has<T: FromIterator<foretest_bytecode::ClassSummary> + Send + Sync>() {} has::<foretest_bytecode::ClassIndex> };

const _: () = {
    struct Implementor;
    impl foretest_bytecode::ClassSource for Implementor {
        fn class(self: &Self, _: &str) -> Option<Arc<foretest_bytecode::ClassSummary>> { unreachable!() }
    }
    const _: fn(&Implementor, &str) -> Option<Arc<foretest_bytecode::ClassSummary>> = foretest_bytecode::ClassSource::class;
};
const _: Option<&dyn foretest_bytecode::ClassSource> = None;

const _: () = { fn names<'this>() { let _: fn(&'this foretest_bytecode::ClassSummary) -> &'this str = foretest_bytecode::ClassSummary::name; } };
const _: () = { fn names<'this>() { let _: fn(&'this foretest_bytecode::ClassSummary) -> Option<&'this str> = foretest_bytecode::ClassSummary::source_file; } };
const _: () = { fn names<'this>() { let _: fn(&'this foretest_bytecode::ClassSummary) -> &'this [String] = foretest_bytecode::ClassSummary::supertypes; } };
const _: () = { fn calls<'this>(this: &'this foretest_bytecode::ClassSummary) -> impl Iterator<Item = &'this str> { foretest_bytecode::ClassSummary::referenced_classes(this) } };
const _: fn(&foretest_bytecode::ClassSummary) -> foretest_core::Fingerprint = foretest_bytecode::ClassSummary::api;
const _: fn(&foretest_bytecode::ClassSummary) -> foretest_core::Fingerprint = foretest_bytecode::ClassSummary::constants;
const _: fn(&foretest_bytecode::ClassSummary) -> bool = foretest_bytecode::ClassSummary::is_local;
const _: fn(&foretest_bytecode::ClassSummary) -> bool = foretest_bytecode::ClassSummary::is_inner;
const _: () = { fn calls<'this>(this: &'this foretest_bytecode::ClassSummary) -> impl Iterator<Item = &'this str> { foretest_bytecode::ClassSummary::raw_methods(this) } };
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + Eq + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_bytecode::ClassSummary> };
const _: fn() = { fn has<T: FromIterator<foretest_bytecode::ClassSummary>>() {} has::<foretest_bytecode::ClassIndex> };

const _: fn(foretest_bytecode::FieldUse) -> (String, String, String, bool, bool, bool) = |foretest_bytecode::FieldUse { class, name, descriptor, is_static, is_final, is_local }| (class, name, descriptor, is_static, is_final, is_local);
const _: fn(&foretest_bytecode::FieldUse) -> Option<foretest_core::Input> = foretest_bytecode::FieldUse::input;
const _: fn() = { fn has<T: Clone + Eq + Ord + PartialEq + PartialOrd + Debug + Hash + Send + Sync>() {} has::<foretest_bytecode::FieldUse> };

const _: u32 = foretest_bytecode::SUMMARY_VERSION;

const _: fn(foretest_bytecode::Uses) -> (BTreeSet<String>, BTreeSet<String>, BTreeSet<foretest_bytecode::FieldUse>, BTreeSet<foretest_bytecode::FieldUse>, BTreeSet<foretest_core::Input>) = |foretest_bytecode::Uses { classes, initialises, reads, writes, calls }| (classes, initialises, reads, writes, calls);
const _: fn() = { fn has<T: Clone + Eq + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_bytecode::Uses> };

const _: fn(&[u8]) -> foretest_core::Result<foretest_bytecode::ClassSummary> = foretest_bytecode::summarise;
