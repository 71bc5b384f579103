//! Finds the places in what a compiler said, directly or through a build tool.

use std::sync::LazyLock;

use regex::Regex;

/// javac writes `A.java:7: error: …`, Maven `A.java:[7,3] …`, Groovy `A.groovy: 7: …`, and Kotlin
/// `e: file:///A.kt:7:3 …` or `A.kt: (7, 3) …`.
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    let file = r"^\s*(?:\[ERROR\] |e: )?(?<file>\S.*?\.(?:java|kts?|groovy|scala))";
    let line = r": ?[\[(]?(?<line>\d+)(?:[,:] ?\d+)?[\])]?:? (?:error: )?(?<message>.*)$";
    Regex::new(&format!("{file}{line}")).expect("the pattern is valid")
});

#[derive(Debug, PartialEq)]
pub(crate) struct CompileError {
    /// A path, absolute or from the project's root, or a URI.
    pub(crate) file: String,
    /// From 1.
    pub(crate) line: u32,
    /// Where javac's caret is, in UTF-16 units from 0. Other columns count a tab in ways of their own.
    pub(crate) column: Option<u32>,
    pub(crate) message: String,
}

pub(crate) fn parse(said: &str) -> Vec<CompileError> {
    let mut errors: Vec<CompileError> = Vec::new();
    let mut is_in_error = false;
    for line in said.lines() {
        let is_warning =
            line.starts_with("[WARNING]") || line.starts_with("w: ") || line.contains(": warning: ");
        if let Some(found) = PLACE.captures(line) {
            is_in_error = !is_warning || said.contains("-Werror");
            if is_in_error {
                let (file, message) = (found["file"].to_owned(), found["message"].to_owned());
                errors.push(CompileError {
                    file,
                    line: found["line"].parse().unwrap_or(1),
                    column: None,
                    message,
                });
            }
        } else if let Some(error) = errors.last_mut().filter(|_| is_in_error) {
            let is_detail = ["symbol:", "location:"].iter().any(|label| line.trim_start().starts_with(label));
            // Groovy's compiler indents the line that it quotes.
            if line.trim() == "^" && error.file.ends_with(".java") {
                error.column = line.find('^').map(|column| column as u32);
            } else if line.starts_with("  ") && (error.column.is_some() || is_detail) {
                error.message = format!("{}\n{}", error.message, line.trim());
            }
        }
    }
    // Build tools say it all twice.
    let mut seen = std::collections::HashSet::new();
    errors.retain(|error| {
        seen.insert((error.file.clone(), error.line, error.message.lines().next().map(str::to_owned)))
    });
    errors
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn javac_s_errors_have_their_column_and_details() {
        let said = "compile error in the project:\nsrc/my é/A.java:7: error: cannot find symbol\n\treturn x;\n        ^\n  symbol:   variable x\nB.java:1: warning: old\n^\n1 error";
        let message = "cannot find symbol\nsymbol:   variable x".to_owned();
        assert_eq!(
            parse(said),
            [CompileError { file: "src/my é/A.java".into(), line: 7, column: Some(8), message }]
        );
    }

    #[test]
    fn other_compilers_errors_have_their_line() {
        for (said, file) in [
            ("src/A.java:[7,3] broken", "src/A.java"),
            ("[ERROR] /p/A.java:[7,3] broken\n[ERROR] /p/A.java:[7,3] broken", "/p/A.java"),
            ("e: file:///p/A.kt:7:3 broken\nw: file:///p/A.kt:1:1 old", "file:///p/A.kt"),
            ("[ERROR] src/A.kt: (7, 3) broken", "src/A.kt"),
            ("src/A.groovy: 7: broken\n   quoted\n   ^", "src/A.groovy"),
        ] {
            let expected =
                CompileError { file: file.into(), line: 7, column: None, message: "broken".into() };
            assert_eq!(parse(said), [expected], "{said}");
        }
        assert_eq!(parse("\tat shop.A.f(A.java:7)\nno such artifact"), []);
    }
}
