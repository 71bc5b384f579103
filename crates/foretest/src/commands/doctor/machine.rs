//! The checks that need no project.

use std::path::Path;

use foretest_core::{Cancel, Error, Result};
use foretest_java::Jdk;
use foretest_sys::cache_dir;
use foretest_sys::run_to_end;

use super::Finding;

pub(super) fn foretest() -> Finding {
    let (os, arch) = (std::env::consts::OS, std::env::consts::ARCH);
    Finding::Fine(format!("{} on {os} {arch}", env!("CARGO_PKG_VERSION")))
}

pub(super) fn jdk(cancel: &Cancel) -> Result<Finding> {
    let jdk = Jdk::find()?;
    answer(&duct::cmd!(jdk.tool("javac"), "-version"), "javac", cancel).map_err(|error| {
        error.with_hint("run `unset JAVA_TOOL_OPTIONS _JAVA_OPTIONS`, or install the JDK again")
    })?;
    Ok(Finding::Fine(format!("{} in {}", jdk.full_version, jdk.home.display())))
}

pub(super) fn cache() -> Result<Finding> {
    let folder = cache_dir()?;
    try_writing(&folder).map_err(|error| error.with_hint("export FORETEST_CACHE=<a folder of your own>"))?;
    Ok(Finding::Fine(folder.display().to_string()))
}

pub(super) fn temporary_folder() -> Result<Finding> {
    let folder = std::env::temp_dir();
    try_writing(&folder).map_err(|error| error.with_hint("export TMPDIR=<a folder of your own>"))?;
    Ok(Finding::Fine(folder.display().to_string()))
}

/// The programs that only some commands need. ckjm and JaCoCo come through the build tool.
pub(super) fn optional_tools() -> Vec<(&'static str, Finding)> {
    let program = |name: &str, purpose: &str, fix: &str| match which::which(name) {
        Ok(path) => Finding::Fine(path.display().to_string()),
        Err(_) => Finding::absent(format!("not on PATH; {purpose}"), fix),
    };
    let mut tools = vec![("git", program("git", "the hooks and `eval` need it", "apt install git"))];
    if let Ok(jdk) = Jdk::find() {
        let javap = jdk.tool("javap");
        let found = if javap.is_file() {
            Finding::Fine(javap.display().to_string())
        } else {
            Finding::absent("not in this JDK; `--strategy bn` needs it", "apt install default-jdk")
        };
        tools.push(("javap", found));
    }
    if std::env::consts::OS == "linux" {
        let purpose = "the hook's desktop notifications need it";
        tools.push(("notify-send", program("notify-send", purpose, "apt install libnotify-bin")));
    }
    tools
}

/// Writes a little, since a full disk still lets an empty file be made.
pub(super) fn try_writing(folder: &Path) -> Result<()> {
    let written = tempfile::tempfile_in(folder)
        .and_then(|mut file| std::io::Write::write_all(&mut file, &[0; 1 << 16]));
    written.map_err(|error| Error::tool(format!("cannot write in {}: {error}", folder.display())))
}

/// What a program prints, if it succeeds.
pub(super) fn answer(command: &duct::Expression, name: &str, cancel: &Cancel) -> Result<String> {
    let output = run_to_end(&command.stderr_to_stdout().stdout_capture(), cancel)?;
    let said = foretest_sys::os::printed_text(&output.stdout).trim().to_owned();
    if !output.status.success() {
        return Err(Error::tool(format!("{name} does not start ({}):\n{said}", output.status)));
    }
    Ok(said)
}
