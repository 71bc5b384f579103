//! The methods in a Java source, and which compiled method each of them is.

use foretest_core::Input;
use lsp_types::Range;
use tree_sitter::{Node, Tree};

use crate::documents::Text;

const CLASS_KINDS: [&str; 4] =
    ["class_declaration", "interface_declaration", "enum_declaration", "record_declaration"];
const CONSTRUCTOR: &str = "<init>";

/// A class, or a method or constructor with a body. Those inside a method belong to that method.
#[derive(Debug)]
pub(crate) struct Declaration {
    /// The class's binary name without its package, such as `Cart$Line`.
    pub(crate) class: String,
    /// `None` for the class itself.
    pub(crate) method: Option<String>,
    /// Each parameter's simple type name, and `None` for a type variable.
    parameters: Vec<Option<String>>,
    pub(crate) name_range: Range,
    pub(crate) whole_range: Range,
}

impl Declaration {
    pub(crate) fn is_in(&self, internal_name: &str) -> bool {
        internal_name.rsplit('/').next() == Some(&self.class)
    }

    /// How many of its parameters are known to be those of the compiled method; `None` if it is another.
    fn likeness(&self, class: &str, name: &str, compiled: &[String]) -> Option<usize> {
        if self.method.as_deref() != Some(name) || !self.is_in(class) {
            return None;
        }
        // A constructor of an inner class or an enum gets more parameters in front.
        let added = compiled.len().checked_sub(self.parameters.len())?;
        let is_outer = |first: &String| self.class.rsplit('$').nth(1) == Some(first);
        let are_added = match &compiled[..added] {
            [] => true,
            [first] => name == CONSTRUCTOR && is_outer(first),
            [first, second] => name == CONSTRUCTOR && first == "String" && second == "int",
            _ => false,
        };
        let mut pairs = self.parameters.iter().zip(&compiled[added..]);
        let is_primitive = |name: &str| name.starts_with(char::is_lowercase) && !name.ends_with(']');
        let fit = pairs.all(|(written, compiled)| {
            written.as_ref().map_or(!is_primitive(compiled), |written| written == compiled)
        });
        (are_added && fit).then(|| 3 * self.parameters.iter().flatten().count() + 2 - added)
    }
}

/// The place among `declarations` of a compiled method.
pub(crate) fn find(declarations: &[Declaration], method: &Input) -> Option<usize> {
    let (class, name) = (method.class()?, compiled_name(method)?);
    let shown = method.to_string();
    let listed = shown.split_once('(')?.1.trim_end_matches(')').split(", ").filter(|name| !name.is_empty());
    let parameters: Vec<String> =
        listed.map(|name| name.rsplit('$').next().unwrap_or(name).to_owned()).collect();
    let alike = declarations.iter().enumerate();
    let alike =
        alike.filter_map(|(place, declared)| Some((declared.likeness(class, name, &parameters)?, place)));
    alike.max().map(|(_, place)| place)
}

/// Such as `total` or `<init>`.
pub(crate) fn compiled_name(method: &Input) -> Option<&str> {
    let Input::Method { method: signature, .. } = method else { return None };
    signature.split('(').next()
}

/// What can be made out, also in a source that does not compile.
pub(crate) fn declarations(text: &Text, tree: &Tree) -> Vec<Declaration> {
    let mut reader = Reader { text, found: Vec::new() };
    let mut waiting = vec![(tree.root_node(), Scope::default())];
    while let Some((node, scope)) = waiting.pop() {
        for member in children(node) {
            waiting.extend(reader.read(member, &scope));
        }
    }
    reader.found.sort_by_key(|declared| declared.name_range.start);
    reader.found
}

#[derive(Clone, Default)]
struct Scope<'a> {
    class: String,
    type_variables: Vec<&'a str>,
    /// A record's components, which its compact constructor takes.
    components: Option<Node<'a>>,
}

struct Reader<'a> {
    text: &'a Text,
    found: Vec<Declaration>,
}

impl<'a> Reader<'a> {
    /// Notes a member, and gives the node that holds further ones.
    fn read(&mut self, node: Node<'a>, scope: &Scope<'a>) -> Option<(Node<'a>, Scope<'a>)> {
        if node.kind() == "enum_body_declarations" || node.is_error() {
            return Some((node, scope.clone()));
        }
        let (name, body) = (node.child_by_field_name("name")?, node.child_by_field_name("body")?);
        let mut scope = scope.clone();
        let variables = node.child_by_field_name("type_parameters").into_iter().flat_map(children);
        let variables = variables.flat_map(children).filter(|part| part.kind() == "type_identifier");
        scope.type_variables.extend(variables.map(|variable| self.source(variable)));
        let mut parameters = node.child_by_field_name("parameters");
        let method = match node.kind() {
            "method_declaration" => Some(self.source(name)),
            "constructor_declaration" => Some(CONSTRUCTOR),
            "compact_constructor_declaration" => {
                parameters = scope.components;
                Some(CONSTRUCTOR)
            }
            kind if CLASS_KINDS.contains(&kind) => {
                let separator = if scope.class.is_empty() { "" } else { "$" };
                scope.class = format!("{}{separator}{}", scope.class, self.source(name));
                scope.components = parameters.take();
                None
            }
            _ => return None,
        };
        let parameters = parameters.into_iter().flat_map(children);
        let parameters = parameters
            .filter(|parameter| matches!(parameter.kind(), "formal_parameter" | "spread_parameter"));
        self.found.push(Declaration {
            class: scope.class.clone(),
            method: method.map(str::to_owned),
            parameters: parameters.map(|parameter| self.type_of(parameter, &scope)).collect(),
            name_range: self.text.range(name.byte_range()),
            whole_range: self.text.range(node.byte_range()),
        });
        method.is_none().then_some((body, scope))
    }

    fn type_of(&self, parameter: Node<'a>, scope: &Scope<'a>) -> Option<String> {
        let is_type =
            |node: &Node<'_>| node.kind().ends_with("_type") || node.kind().ends_with("type_identifier");
        let brackets = |node: Node<'a>| {
            node.child_by_field_name("dimensions").map_or(0, |found| self.source(found).matches('[').count())
        };
        let mut dimensions = brackets(parameter) + usize::from(parameter.kind() == "spread_parameter");
        let mut node = children(parameter).into_iter().find(is_type)?;
        dimensions += brackets(node);
        // Arrays, generics, annotations and qualified names all hold the simple name last.
        while let Some(inner) = children(node).into_iter().rfind(is_type) {
            node = inner;
        }
        let name = self.source(node);
        (!scope.type_variables.contains(&name)).then(|| format!("{name}{}", "[]".repeat(dimensions)))
    }

    fn source(&self, node: Node<'_>) -> &'a str {
        &self.text.content()[node.byte_range()]
    }
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

#[cfg(test)]
mod tests {
    use lsp_types::Position;

    use super::*;

    const SOURCE: &str = "package shop;\r
class Cart<T extends Number> {\r
  void add(int count) {}\r
  void add(java.util.Map.Entry<String, T>[] lines, String... notes) {}\r
  void add(T item) {}\r
\t/* é😀 */ void add(final String name) { new Object() { void add(long inner) {} }; }\r
  abstract void none();\r
  class Line { Line(int a[]) {} }\r
  enum Size { S(1); Size(int width) {} }\r
  record Box(int width) { Box {} }\r
}";

    fn place(class: &str, method: &str) -> Option<Position> {
        let declarations = declarations(&Text::new(SOURCE), &crate::syntax::parse(SOURCE, None)?);
        Some(declarations[find(&declarations, &Input::method(class, method))?].name_range.start)
    }

    #[test]
    fn each_compiled_method_finds_its_own_declaration() {
        for (class, method, line) in [
            ("shop/Cart", "add(I)V", 2),
            ("shop/Cart", "add([Ljava/util/Map$Entry;[Ljava/lang/String;)V", 3),
            ("shop/Cart", "add(Ljava/lang/Number;)V", 4),
            ("shop/Cart$Line", "<init>(Lshop/Cart;[I)V", 7),
            ("shop/Cart$Size", "<init>(Ljava/lang/String;II)V", 8),
            ("shop/Cart$Box", "<init>(I)V", 9),
        ] {
            assert_eq!(place(class, method).map(|place| place.line), Some(line), "{method}");
        }
        assert_eq!(place("shop/Cart", "add(Ljava/lang/String;)V"), Some(Position::new(5, 16)));
        for absent in ["add(J)V", "none()V", "<init>()V", "<clinit>()V"] {
            assert_eq!(place("shop/Cart", absent), None, "{absent}");
        }
    }
}
