//! Finds the methods whose results may end up in static state.
//!
//! It goes by the sources alone. Going by the records would hide the state that the agent fails to see.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::java::{self, Syntax};

struct Method<'a> {
    file: usize,
    name: &'a [u8],
    range: Range<usize>,
    /// Whether it assigns to a static field of its file, calls one, or passes one to a call.
    may_write_static: bool,
    calls: BTreeSet<&'a [u8]>,
}

/// For each source: the methods that may write static state, and those that they call.
pub(super) fn methods_beneath(sources: &[&[u8]]) -> Vec<Vec<Range<usize>>> {
    let trees: Vec<_> = sources.iter().map(|source| java::parse(source)).collect();
    let mut methods = Vec::new();
    for (file, (tree, source)) in trees.iter().zip(sources).enumerate() {
        if let Some(tree) = tree {
            methods.extend(methods_in(Syntax::root(tree, source), file));
        }
    }
    let mut by_name: BTreeMap<&[u8], Vec<&Method<'_>>> = BTreeMap::new();
    for method in &methods {
        by_name.entry(method.name).or_default().push(method);
    }

    let mut ranges = vec![Vec::new(); sources.len()];
    for writer in methods.iter().filter(|method| method.may_write_static) {
        ranges[writer.file].push(writer.range.clone());
        for namesakes in writer.calls.iter().filter_map(|name| by_name.get(name)) {
            // A name that several other files declare, such as `get`, says nothing about the target.
            let is_in_one_file = namesakes.iter().all(|method| method.file == namesakes[0].file);
            for called in namesakes.iter().filter(|method| is_in_one_file || method.file == writer.file) {
                ranges[called.file].push(called.range.clone());
            }
        }
    }
    ranges
}

fn methods_in(root: Syntax<'_>, file: usize) -> Vec<Method<'_>> {
    let all = root.descendants();
    let is_static_state = |field: &&Syntax<'_>| {
        field.kind() == "field_declaration" && field.has_modifier("static") && !java::is_constant(**field)
    };
    let declarators = all.iter().filter(is_static_state).flat_map(|field| field.children());
    let statics: BTreeSet<&[u8]> = declarators.filter_map(|one| Some(one.field("name")?.text())).collect();

    let declarations =
        all.iter().filter(|node| matches!(node.kind(), "method_declaration" | "constructor_declaration"));
    let mut methods = Vec::new();
    for declaration in declarations {
        let Some(name) = declaration.field("name") else { continue };
        let inside = declaration.descendants();
        let mut written = inside.iter().flat_map(|&node| possibly_written(node));
        methods.push(Method {
            file,
            name: name.text(),
            range: declaration.range(),
            may_write_static: written.any(|target| statics.contains(target.text())),
            calls: inside.iter().filter_map(|&node| called_name(node)).collect(),
        });
    }
    methods
}

fn possibly_written(node: Syntax<'_>) -> Vec<Syntax<'_>> {
    match node.kind() {
        "assignment_expression" => {
            let target = node.field("left");
            target
                .map(|target| target.field("array").or(target.field("field")).unwrap_or(target))
                .into_iter()
                .collect()
        }
        "method_invocation" => node.field("object").into_iter().collect(),
        "argument_list" => node.children().collect(),
        _ => Vec::new(),
    }
}

fn called_name(node: Syntax<'_>) -> Option<&[u8]> {
    match node.kind() {
        "method_invocation" => Some(node.field("name")?.text()),
        "object_creation_expression" => Some(node.field("type")?.text()),
        "method_reference" => Some(node.children().last()?.text()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_writers_of_static_state_count_with_what_they_call() {
        let cache = "class Cache { static final int MOST = 2; static Map<K, V> all; static int[] hits; \
                     V find(K k) { return all.computeIfAbsent(k, Maker::make); } \
                     void count() { hits[0] = get(); } int get() { return 1; } \
                     int most() { return Math.abs(MOST); } }";
        let maker = "class Maker { static V make(K k) { return null; } int get() { return 2; } }";
        let sources = [cache, maker];
        let ranges = methods_beneath(&sources.map(str::as_bytes));
        let heads = |file: usize| -> BTreeSet<&str> {
            ranges[file].iter().map(|range| sources[file][range.clone()].split('(').next().unwrap()).collect()
        };
        assert_eq!(heads(0), ["V find", "int get", "void count"].into());
        assert_eq!(heads(1), ["static V make"].into());
    }
}
