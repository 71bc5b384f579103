//! The few of Surefire's patterns that foretest reads itself. Surefire's own code reads the rest.

/// The Ant pattern for class files that one such as `**/*Test.java` stands for. None for any other shape.
pub(super) fn plain_class_pattern(pattern: &str) -> Option<String> {
    let name = pattern.strip_prefix("**/")?;
    let name = name.strip_suffix(".java").or(name.strip_suffix(".class")).unwrap_or(name);
    let is_plain = !name.is_empty()
        && !name.contains("**")
        && name.chars().all(|character| character.is_alphanumeric() || "*$_".contains(character));
    is_plain.then(|| format!("**/{name}.class"))
}

/// Globs over test ids, for the methods to keep and to drop.
#[derive(Debug, Default, PartialEq)]
pub(super) struct MethodPatterns {
    pub(super) includes: Vec<String>,
    pub(super) excludes: Vec<String>,
}

impl MethodPatterns {
    /// From Surefire's own spelling of its filter, such as `**/CartTest#adds*, !**/*#slow`.
    /// None if a part of it is more than names with `*` and `?`.
    pub(super) fn parse(filter: &str) -> Option<Self> {
        let mut parsed = Self::default();
        for pattern in filter.split(',').map(str::trim).filter(|pattern| !pattern.is_empty()) {
            let (globs, pattern) = match pattern.strip_prefix('!') {
                Some(excluded) => (&mut parsed.excludes, excluded),
                None => (&mut parsed.includes, pattern),
            };
            let (class, method) = pattern.split_once('#').unwrap_or((pattern, "*"));
            let class = class.strip_prefix("**/").unwrap_or(class);
            let class =
                [".java", ".class", ".*"].iter().find_map(|end| class.strip_suffix(end)).unwrap_or(class);
            // In an id `*` matches dots too, so a class pattern that has one would match too much.
            let is_any_class = class.is_empty() || class == "*";
            if !(is_any_class || is_made_of(class, "_$./")) || !is_made_of(method, "_$*?") {
                return None;
            }
            let class = if is_any_class { "*".into() } else { class.replace('/', ".") };
            globs.extend([format!("{class}#{method}"), format!("*.{class}#{method}")]);
        }
        Some(parsed)
    }
}

fn is_made_of(text: &str, marks: &str) -> bool {
    text.chars().all(|character| character.is_alphanumeric() || marks.contains(character))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_in_any_package_is_plain() {
        assert_eq!(plain_class_pattern("**/*Test.java").unwrap(), "**/*Test.class");
        assert_eq!(plain_class_pattern("**/*$*").unwrap(), "**/*$*.class");
        for other in ["**/slow/", "**/slow/**", "CartTest", "**/A,**/B", "%regex[.*]", "**/*Test.*", "!**/A"]
        {
            assert_eq!(plain_class_pattern(other), None, "{other}");
        }
    }

    #[test]
    fn naming_methods_of_one_class_leaves_the_others_whole() {
        let parsed = MethodPatterns::parse("**/A#x, **/A#y, **/B, !**/B#z").unwrap();
        assert!(["*.A#x", "*.A#y", "*.B#*"].iter().all(|glob| parsed.includes.contains(&glob.to_string())));
        assert_eq!(parsed.excludes, ["B#z", "*.B#z"]);
    }

    #[test]
    fn other_method_patterns_are_left_to_surefire() {
        for filter in ["%regex[.*#a.*]", "**/A#x[1]", "**/Cart*#x"] {
            assert_eq!(MethodPatterns::parse(filter), None, "{filter}");
        }
    }
}
