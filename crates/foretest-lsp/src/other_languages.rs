//! Where a method is declared in Kotlin, Groovy or Scala, for which there is no parser here.

use foretest_core::Input;
use lsp_types::Range;
use regex::Regex;

use crate::documents::Text;
use crate::outline::compiled_name;

/// The name in the file's only `fun` or `def` that has it. Overloads cannot be told apart this way.
pub(crate) fn find(text: &Text, method: &Input) -> Option<Range> {
    let name = regex::escape(compiled_name(method)?);
    // Type parameters and a receiver may stand before the name.
    let pattern = format!(r"(?m)^[\w \t@]*\b(?:fun|def) (?:[^(=\n]*[ .])?`?(?<name>{name})`?\s*[(\[]");
    let pattern = Regex::new(&pattern).ok()?;
    let mut names = pattern.captures_iter(text.content()).filter_map(|found| found.name("name"));
    match (names.next(), names.next()) {
        (Some(only), None) => Some(text.range(only.range())),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "// fun tax(old: Int)
private fun tax(total: Int) = surtax(total)
fun <T> List<T>.surtax(total: Int) = tax(total)
    fun `adds é`() {}
fun twice(a: Int) = 1
fun twice(a: Long) = 2
def label(name) { name }";

    #[test]
    fn only_a_name_with_one_declaration_is_found() {
        let place = |name: &str| {
            let start = find(&Text::new(SOURCE), &Input::method("A", format!("{name}()V")))?.start;
            Some((start.line, start.character))
        };
        assert_eq!(place("tax"), Some((1, 12)));
        assert_eq!(place("surtax"), Some((2, 16)));
        assert_eq!(place("adds é"), Some((3, 9)));
        assert_eq!(place("label"), Some((6, 4)));
        assert_eq!((place("twice"), place("<init>")), (None, None));
    }
}
