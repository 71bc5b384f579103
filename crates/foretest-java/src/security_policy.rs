//! Lets foretest's code work in a JVM with a security manager, and leaves the project's under its policy.

use std::path::{Path, PathBuf};

use foretest_core::Result;

use crate::{JavaPart, Jdk, Launch, Output, java_files};

const SOURCES: JavaPart<'static> =
    JavaPart { name: "policy", files: java_files!("policy", ["foretest/policy/PolicyAgent.java"]) };

/// The JVM arguments that give `own_jar` every permission. There are none without a security manager.
pub fn security_policy_args(launch: &Launch, own_jar: &Path, project_root: &Path) -> Result<Vec<String>> {
    if !starts_with_security_manager(launch) {
        return Ok(Vec::new());
    }
    let jdk = Jdk::of(&launch.java).or_else(|_| Jdk::find())?;
    let agent = SOURCES.jar(&jdk, &[], &[("Premain-Class", "foretest.policy.PolicyAgent")])?;
    let mut paths = vec![own_jar.to_string_lossy()];
    for output in &launch.outputs {
        for folder in build_folders(output, &launch.inside.copies, project_root) {
            paths.extend([output.path.to_string_lossy(), folder.to_string_lossy()]);
        }
    }
    // The JVM garbles an agent's options outside ASCII.
    let options: String = paths.join("\0").bytes().map(|byte| format!("{byte:02x}")).collect();
    let agent = agent.to_string_lossy();
    Ok(vec![format!("-Xbootclasspath/a:{agent}"), format!("-javaagent:{agent}={options}")])
}

/// With `allow` or `disallow` the property only says what a test may install later.
fn starts_with_security_manager(launch: &Launch) -> bool {
    let variables = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"]
        .map(|name| launch.environment.get(name).cloned().or_else(|| std::env::var(name).ok()));
    let from_variables = variables.iter().flatten().flat_map(|options| options.split_whitespace());
    let args = launch.jvm_args.iter().map(String::as_str).chain(from_variables);
    args.filter_map(|arg| arg.strip_prefix("-Djava.security.manager"))
        .any(|value| !matches!(value, "=allow" | "=disallow"))
}

/// The build tool's folders that hold what `output` holds: those of its name that lie nearest in its module.
fn build_folders<'a>(output: &Output, copies: &'a [PathBuf], project_root: &Path) -> Vec<&'a PathBuf> {
    let module = project_root.join(&output.module);
    let is_alike = |copy: &&PathBuf| copy.starts_with(&module) && copy.file_name() == output.path.file_name();
    let Some(nearest) = copies.iter().filter(is_alike).min_by_key(|copy| copy.components().count()) else {
        return Vec::new();
    };
    let build_dir = nearest.ancestors().find(|folder| folder.parent() == Some(&module)).unwrap_or(nearest);
    copies.iter().filter(is_alike).filter(|copy| copy.starts_with(build_dir)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_output_stands_for_its_own_module_s_folders_of_the_same_kind() {
        let copies = [
            "build/classes/java/test",
            "build/resources/test",
            "build/resources/main",
            "lib/build/resources/test",
        ]
        .map(|path| Path::new("/p").join(path));
        let output = Output { path: "/work/java/test".into(), module: ".".into(), is_test: true };
        assert_eq!(build_folders(&output, &copies, Path::new("/p")), [&copies[0], &copies[1]]);
    }
}
