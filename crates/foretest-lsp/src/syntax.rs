//! Parses Java. After a keystroke in a large file, only what changed is parsed again.

use tree_sitter::{InputEdit, Parser, Point, Tree};

/// `earlier` is another text of the same file, with its tree.
pub(crate) fn parse(text: &str, earlier: Option<(&str, &Tree)>) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_java::LANGUAGE.into()).ok()?;
    let edited = earlier.map(|(old, tree)| {
        let mut tree = tree.clone();
        tree.edit(&edit_between(old.as_bytes(), text.as_bytes()));
        tree
    });
    parser.parse(text, edited.as_ref())
}

/// One edit, from the first byte that differs to the last.
fn edit_between(old: &[u8], new: &[u8]) -> InputEdit {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let from_the_end = old[start..].iter().rev().zip(new[start..].iter().rev());
    let same_end = from_the_end.take_while(|(a, b)| a == b).count();
    let (old_end, new_end) = (old.len() - same_end, new.len() - same_end);
    InputEdit {
        start_byte: start,
        old_end_byte: old_end,
        new_end_byte: new_end,
        start_position: end_of(&old[..start]),
        old_end_position: end_of(&old[..old_end]),
        new_end_position: end_of(&new[..new_end]),
    }
}

fn end_of(text: &[u8]) -> Point {
    let row = text.iter().filter(|&&byte| byte == b'\n').count();
    Point::new(row, text.iter().rev().take_while(|&&byte| byte != b'\n').count())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_after_edits_is_that_of_the_text_alone() {
        let texts = [
            "class A {\n void é() {}\n}",
            "class A {\n void è() {}\n}",
            "class A {\n void è() {}\n void è() {}\n}",
            "class A {\n /* void è() {}\n*/ void è() {}\n}",
            "",
            "class A {\r\n void b(int c) {}\r\n}",
        ];
        let members = |tree: &Tree| {
            let body = tree.root_node().child(0)?.child_by_field_name("body")?;
            let members: Vec<_> =
                body.children(&mut body.walk()).map(|node| (node.to_sexp(), node.range())).collect();
            Some(members)
        };
        let mut tree = parse(texts[0], None).unwrap();
        for pair in texts.windows(2) {
            tree = parse(pair[1], Some((pair[0], &tree))).unwrap();
            assert_eq!(members(&tree), members(&parse(pair[1], None).unwrap()), "{}", pair[1]);
        }
    }
}
