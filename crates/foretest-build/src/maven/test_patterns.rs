//! Surefire's `includes`, `excludes` and `test` patterns.

/// The class files to scan, and the methods to keep or drop among them.
#[derive(Debug, Default, PartialEq)]
pub(super) struct TestPatterns {
    pub(super) includes: Vec<String>,
    pub(super) excludes: Vec<String>,
    pub(super) include_tests: Vec<String>,
    pub(super) exclude_tests: Vec<String>,
}

impl TestPatterns {
    /// None if a pattern picks methods by regular expression.
    pub(super) fn parse(includes: &[String], excludes: &[String]) -> Option<Self> {
        let mut parsed = Self::default();
        let mut whole_classes = Vec::new();
        let listed =
            includes.iter().map(|list| (list, false)).chain(excludes.iter().map(|list| (list, true)));
        for (pattern, excluded) in
            listed.flat_map(|(list, excluded)| list.split(',').map(move |item| (item.trim(), excluded)))
        {
            let (pattern, excluded) =
                pattern.strip_prefix('!').map_or((pattern, excluded), |rest| (rest.trim(), true));
            if pattern.is_empty() {
                continue;
            }
            if pattern.starts_with("%regex[") {
                if pattern.contains('#') {
                    return None;
                }
                if excluded { &mut parsed.excludes } else { &mut parsed.includes }.push(pattern.into());
                whole_classes.extend((!excluded).then(|| "*".to_owned()));
                continue;
            }
            let (class, methods) = pattern.split_once('#').unwrap_or((pattern, ""));
            let path = class_path_pattern(class);
            let ids = |method: &str| id_globs(&path, method);
            match (excluded, methods.is_empty()) {
                (true, true) => parsed.excludes.push(format!("{path}.class")),
                (true, false) => parsed.exclude_tests.extend(methods.split('+').flat_map(ids)),
                (false, true) => whole_classes.extend(ids("*")),
                (false, false) => parsed.include_tests.extend(methods.split('+').flat_map(ids)),
            }
            parsed.includes.extend((!excluded).then(|| format!("{path}.class")));
        }
        if !parsed.include_tests.is_empty() {
            parsed.include_tests.extend(whole_classes);
        }
        Some(parsed)
    }
}

/// Such as `**/com/acme/*Test` for `com.acme.*Test.java`.
fn class_path_pattern(class: &str) -> String {
    let bare =
        [".java", ".class", ".*"].iter().find_map(|suffix| class.strip_suffix(suffix)).unwrap_or(class);
    let mut path = if bare.is_empty() { "*".into() } else { bare.replace(['.', '\\'], "/") };
    if path.ends_with("/**") || path.ends_with('/') {
        path = format!("{}/**/*", path.trim_end_matches("**").trim_end_matches('/'));
    }
    if path.starts_with("**/") { path } else { format!("**/{path}") }
}

/// Globs over test ids, whose `*` also matches dots.
fn id_globs(path: &str, method: &str) -> Vec<String> {
    let class = path.trim_start_matches("**/").replace("/**/", "*.").replace('/', ".");
    let method = method.split('[').next().unwrap_or(method);
    vec![format!("{class}#{method}"), format!("*.{class}#{method}")]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::file_set::Patterns;

    fn scans(pattern: &str, file: &str) -> bool {
        let parsed = TestPatterns::parse(&[pattern.into()], &[]).unwrap();
        Patterns::new(&parsed.includes).unwrap().matches(file)
            && !Patterns::new(&parsed.excludes).unwrap().matches(file)
    }

    #[test]
    fn every_spelling_of_a_class_is_read() {
        for pattern in [
            "CartTest",
            "**/*Test.java",
            "com.acme.CartTest",
            "acme/Cart*.class",
            "com/**",
            "%regex[.*Cart.*]",
            "X, CartTest#adds",
            "**/*Test.*",
        ] {
            assert!(scans(pattern, "com/acme/CartTest.class"), "{pattern}");
        }
        for pattern in ["Cart", "org.acme.CartTest", "*Test, !Cart*"] {
            assert!(!scans(pattern, "com/acme/CartTest.class"), "{pattern}");
        }
    }

    #[test]
    fn naming_methods_of_one_class_leaves_the_others_whole() {
        let parsed = TestPatterns::parse(&["A#x+y, B, !B#z".into()], &[]).unwrap();
        assert!(
            ["*.A#x", "*.A#y", "*.B#*"].iter().all(|glob| parsed.include_tests.contains(&glob.to_string()))
        );
        assert!(parsed.exclude_tests.contains(&"*.B#z".into()) && parsed.excludes.is_empty());
    }
}
