//! The JVM arguments that have a test JVM log JaCoCo's probes, for `run --coverage`.

use std::path::Path;

use crate::Launch;

const FOLDER_PROPERTY: &str = "-Dforetest.probes=";

/// The arguments that start the agent in `jar`, with its logs in `folder`.
pub fn probe_log_args(jar: &Path, folder: &Path) -> [String; 2] {
    [format!("{FOLDER_PROPERTY}{}", folder.display()), format!("-javaagent:{}", jar.display())]
}

/// Those that were added to this launch, if any were.
pub fn probe_log_args_of(launch: &Launch) -> &[String] {
    let mut pairs = launch.jvm_args.windows(2);
    pairs.find(|pair| pair[0].starts_with(FOLDER_PROPERTY)).unwrap_or_default()
}
