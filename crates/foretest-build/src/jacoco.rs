//! The build's own JaCoCo agent among a JVM's arguments.

use std::path::{Path, PathBuf};

/// Lets the agent run, but keeps a partial run away from its coverage file. Returns that file.
pub(crate) fn silence(jvm_args: &mut [String], working_dir: &Path) -> Option<PathBuf> {
    let mut coverage_file = None;
    for arg in jvm_args {
        let Some(agent) = arg.strip_prefix("-javaagent:") else { continue };
        let (jar, settings) = agent.split_once(".jar=").unwrap_or((agent.trim_end_matches(".jar"), ""));
        if !jar.rsplit(['/', '\\']).next().is_some_and(|name| name.contains("jacoco")) {
            continue;
        }
        let (mut file, mut kept) = ("jacoco.exec", Vec::new());
        for setting in settings.split(',') {
            match setting.split_once('=') {
                Some(("destfile", value)) => file = value,
                Some(("output", _)) => {}
                _ if setting.is_empty() => {}
                _ => kept.push(setting),
            }
        }
        kept.push("output=none");
        coverage_file = Some(working_dir.join(file));
        *arg = format!("-javaagent:{jar}.jar={}", kept.join(","));
    }
    coverage_file
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_jacoco_s_agent_is_silenced() {
        let silenced = |arg: &str| {
            let mut args = [arg.to_owned()];
            silence(&mut args, Path::new("/work"));
            args.concat()
        };
        assert_eq!(silenced("-javaagent:/r/jacocoagent.jar"), "-javaagent:/r/jacocoagent.jar=output=none");
        assert_eq!(
            silenced("-javaagent:/r/org.jacoco.agent-1-runtime.jar=destfile=x,includes=a.*,output=file"),
            "-javaagent:/r/org.jacoco.agent-1-runtime.jar=includes=a.*,output=none"
        );
        assert_eq!(silenced("-javaagent:/jacoco/mockito.jar"), "-javaagent:/jacoco/mockito.jar");
    }

    #[test]
    fn the_coverage_file_is_found_from_the_working_folder() {
        let file = |arg: &str| silence(&mut [arg.to_owned()], Path::new("app"));
        assert_eq!(file("-javaagent:jacoco.jar=destfile=build/t.exec"), Some("app/build/t.exec".into()));
        assert_eq!(file("-javaagent:jacoco.jar"), Some("app/jacoco.exec".into()));
        assert_eq!(file("-Xmx1g"), None);
    }
}
