//! Walks a Java source and collects the faults that fit it.

use tree_sitter::{Node, Parser, Tree};

use super::{Edit, FaultKind, code, declarations};

/// Every fault that can be planted in a source. Test code only gets faults in its annotations.
pub(super) fn edits(source: &[u8], is_test: bool) -> Vec<Edit> {
    let tree = parse(source);
    let mut waiting: Vec<_> = tree.iter().map(|tree| (tree.root_node(), None)).collect();
    let mut edits = Vec::new();
    while let Some((node, around)) = waiting.pop() {
        let syntax = Syntax { node, source };
        if node.is_error() || declarations::is_for_the_compiler(syntax) {
            continue;
        }
        edits.extend(around.and_then(|kind| code::edit(syntax, kind)));
        edits.extend(declarations::edits(syntax));
        let inside = kind_inside(syntax).or(around);
        waiting.extend(syntax.children().map(|child| (child.node, inside)));
    }
    edits.retain(|edit| !is_test || edit.kind == FaultKind::Annotation);
    edits
}

pub(super) fn parse(source: &[u8]) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_java::LANGUAGE.into()).ok()?;
    parser.parse(source, None)
}

/// The kind of the faults below a node, if the node settles it.
fn kind_inside(syntax: Syntax<'_>) -> Option<FaultKind> {
    match syntax.kind() {
        "method_declaration" | "constructor_declaration" | "compact_constructor_declaration" => {
            Some(FaultKind::Body)
        }
        "annotation" | "annotation_type_element_declaration" => Some(FaultKind::Annotation),
        "field_declaration" | "constant_declaration" if is_constant(syntax) => Some(FaultKind::Constant),
        "field_declaration" | "constant_declaration" | "static_initializer" | "enum_constant" => {
            Some(FaultKind::Initialiser)
        }
        _ => None,
    }
}

pub(super) fn is_constant(field: Syntax<'_>) -> bool {
    let is_final = field.kind() == "constant_declaration" || field.has_modifier("final");
    let value = field.field("declarator").and_then(|declarator| declarator.field("value"));
    is_final && value.is_some_and(is_constant_expression)
}

fn is_constant_expression(value: Syntax<'_>) -> bool {
    let mut waiting = vec![value];
    while let Some(part) = waiting.pop() {
        match part.kind() {
            "binary_expression" | "unary_expression" | "parenthesized_expression" => {
                waiting.extend(part.children())
            }
            "true" | "false" | "identifier" => {}
            "class_literal" | "null_literal" => return false,
            kind if kind.ends_with("_literal") => {}
            _ => return false,
        }
    }
    true
}

/// A node of the syntax tree, with its source.
#[derive(Clone, Copy)]
pub(super) struct Syntax<'a> {
    node: Node<'a>,
    source: &'a [u8],
}

impl<'a> Syntax<'a> {
    pub(super) fn root(tree: &'a Tree, source: &'a [u8]) -> Self {
        Self { node: tree.root_node(), source }
    }

    /// This node and all that is inside it.
    pub(super) fn descendants(self) -> Vec<Self> {
        let (mut all, mut waiting) = (Vec::new(), vec![self]);
        while let Some(syntax) = waiting.pop() {
            waiting.extend(syntax.children());
            all.push(syntax);
        }
        all
    }

    pub(super) fn kind(self) -> &'a str {
        self.node.kind()
    }

    pub(super) fn range(self) -> std::ops::Range<usize> {
        self.node.byte_range()
    }

    pub(super) fn text(self) -> &'a [u8] {
        &self.source[self.range()]
    }

    /// The source between the end of this node and the start of a later one.
    pub(super) fn text_until(self, later: Self) -> &'a [u8] {
        &self.source[self.range().end..later.range().start]
    }

    pub(super) fn field(self, name: &str) -> Option<Self> {
        self.node.child_by_field_name(name).map(|node| Self { node, ..self })
    }

    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        let nodes: Vec<_> = self.node.named_children(&mut self.node.walk()).collect();
        nodes.into_iter().map(move |node| Self { node, ..self })
    }

    pub(super) fn is_named(self, name: &str) -> bool {
        self.field("name").is_some_and(|own| own.text() == name.as_bytes())
    }

    /// Whether a declaration has this keyword, or this annotation with its `@`.
    pub(super) fn has_modifier(self, modifier: &str) -> bool {
        self.children().filter(|child| child.kind() == "modifiers").any(|modifiers| {
            let mut cursor = modifiers.node.walk();
            modifiers
                .node
                .children(&mut cursor)
                .any(|node| Self { node, ..self }.text() == modifier.as_bytes())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn faulty(source: &str, kind: FaultKind, is_test: bool) -> Vec<String> {
        let edits = edits(source.as_bytes(), is_test).into_iter().filter(|edit| edit.kind == kind);
        let mut sources: Vec<_> = edits
            .map(|edit| String::from_utf8(edit.applied_to(source.as_bytes()).unwrap()).unwrap())
            .collect();
        sources.sort();
        sources
    }

    /// The faulty versions of a class's members.
    fn members(members: &str, kind: FaultKind) -> Vec<String> {
        let sources = faulty(&format!("enum É {{; {members} }}"), kind, false);
        sources.iter().map(|source| source["enum É {; ".len()..source.len() - 2].to_owned()).collect()
    }

    #[test]
    fn bodies_get_wrong_conditions_operators_literals_and_calls() {
        assert_eq!(
            members("void f() { if (a < b) g(\"é\"); /* 1 < 2 */ }", FaultKind::Body),
            [
                "void f() { if (!(a < b)) g(\"é\"); /* 1 < 2 */ }",
                "void f() { if (a < b) g(\"xé\"); /* 1 < 2 */ }",
                "void f() { if (a < b) {} /* 1 < 2 */ }",
                "void f() { if (a >= b) g(\"é\"); /* 1 < 2 */ }",
            ]
        );
        assert_eq!(members("String f() { return \"\"\"\n a\"\"\" + b; }", FaultKind::Body), [""; 0]);
    }

    #[test]
    fn constants_are_told_from_other_initialisers() {
        let fields = "static final long A = -0x1FL; static final int[] B = {9}; static boolean c = true;";
        assert_eq!(members(fields, FaultKind::Constant), [fields.replace("0x1FL", "(0x1FL ^ 1)")]);
        assert_eq!(
            members(fields, FaultKind::Initialiser),
            [fields.replace('9', "10"), fields.replace("true", "false")]
        );
        assert_eq!(faulty("enum E { A(x), B }", FaultKind::Initialiser, false), ["enum E { B, A(x) }"]);
    }

    #[test]
    fn overrides_are_removed_and_added() {
        let source = "class A { @Override public int hashCode() { return h; } }";
        assert_eq!(
            faulty(source, FaultKind::Override, false),
            [
                "class A {  }".to_owned(),
                source.replace("} }", "} public String toString() { return \"planted\"; } }"),
                source.replace("} }", "} public boolean equals(Object other) { return false; } }"),
            ]
        );
    }

    #[test]
    fn tests_get_faults_only_in_annotations_that_matter_when_they_run() {
        let source = "class T { @Test @SuppressWarnings(\"all\") @Timeout(5) void t() { f(1); } }";
        assert_eq!(
            faulty(source, FaultKind::Annotation, true),
            [source.replace("@Timeout(5)", ""), source.replace('5', "6")]
        );
        assert_eq!(faulty(source, FaultKind::Body, true), [""; 0]);
    }
}
