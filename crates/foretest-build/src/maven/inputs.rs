//! The inputs of a Maven build as a whole: what it was seen to use, and what its start script reads.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use foretest_core::Result;
use foretest_java::Jdk;
use regex::bytes::Regex;

use super::answer::Session;
use crate::BuildOptions;
use crate::build_input::{BuildInput, is_volatile_variable};
use crate::file_set::FileSet;
use crate::model::BuildModel;
use crate::observer::{Observation, Step};

const START_SCRIPT_VARIABLES: [&str; 5] =
    ["MAVEN_ARGS", "MAVEN_BASEDIR", "MAVEN_CONFIG", "MAVEN_OPTS", "MAVEN_SKIP_RC"];

pub(super) fn add_session(
    session: &Session,
    steps: &[Step],
    jdk: &Jdk,
    options: &BuildOptions,
    model: &mut BuildModel,
) -> Result<()> {
    let dot_mvn = FileSet {
        excludes: vec!["**/*.jar".into(), "**/*.class".into(), ".*/**".into()],
        ..FileSet::all_of(session.base_dir.join(".mvn"))
    };
    let mut places = model.places(options)?;
    places.ignored.extend([jdk.home.clone(), session.home.clone(), dot_mvn.dir.clone()]);
    places.ignored.extend(foretest_sys::os::real_path(session.home.join("conf/logging")));
    places.repository = Some(session.repository.clone());
    model.inputs.extend(session.settings.iter().cloned().map(BuildInput::File));
    model.observed = Observation::new(steps, &places).inputs();
    model.inputs.extend(variables_named_in(interpolated_files(model, &dot_mvn)?));
    for input in &mut model.inputs {
        // A parent pom may have been downloaded just now.
        if let BuildInput::File(path) = input
            && path.starts_with(&session.repository)
        {
            *input = BuildInput::Generated(path.clone());
        }
    }
    model.inputs.push(BuildInput::Logic(dot_mvn));
    model.inputs.extend(start_script_inputs(&session.base_dir, &options.root));
    model.settings = session.settings.clone();
    model.tool_jvm_args = session.jvm_args.clone();
    model.local_folders = [session.repository.clone()].into_iter().chain(dirs::home_dir()).collect();
    Ok(())
}

/// The script takes the nearest folder with a `.mvn` for its base, and else the project's own.
fn start_script_inputs(base_dir: &Path, root: &Path) -> Vec<BuildInput> {
    let mut inputs = Vec::from(START_SCRIPT_VARIABLES.map(|name| BuildInput::Environment(name.into())));
    for dir in root.ancestors() {
        inputs.push(BuildInput::Presence(dir.join(".mvn")));
        if dir == base_dir && dir.join(".mvn").is_dir() {
            break;
        }
    }
    inputs.extend(dirs::home_dir().map(|home| BuildInput::File(home.join(".mavenrc"))));
    inputs.extend(["/etc/mavenrc", "/usr/local/etc/mavenrc"].map(|path| BuildInput::File(path.into())));
    inputs
}

/// The poms, settings and filtered resources.
fn interpolated_files(model: &BuildModel, dot_mvn: &FileSet) -> Result<BTreeSet<PathBuf>> {
    let mut files = BTreeSet::from_iter(dot_mvn.paths()?);
    for input in &model.inputs {
        match input {
            BuildInput::File(path) | BuildInput::Data(path)
                if path.extension().is_some_and(|end| end == "xml" || end == "pom") =>
            {
                files.insert(path.clone());
            }
            BuildInput::Filtered(set) => files.extend(set.paths()?),
            _ => {}
        }
    }
    Ok(files)
}

/// Maven looks some variables up in its own copies of the environment, where no hook sees it.
fn variables_named_in(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<BuildInput> {
    static NAMED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)(?:\$\{|@|>!?)env\.(\w+)").expect("a valid pattern"));
    let mut names = Vec::new();
    for content in files.into_iter().filter_map(|file| std::fs::read(file).ok()) {
        names.extend(
            NAMED.captures_iter(&content).map(|found| String::from_utf8_lossy(&found[1]).into_owned()),
        );
    }
    names.into_iter().filter(|name| !is_volatile_variable(name)).map(BuildInput::Environment).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_are_found_in_poms_and_resources() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs_err::write(&file, "${env.A} <name>!env.B</name> @env.C@ dev.env.x").unwrap();
        let expected = ["A", "B", "C"].map(|name| BuildInput::Environment(name.into()));
        assert_eq!(variables_named_in([&file]), expected);
    }
}
