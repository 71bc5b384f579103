//! Puts the agent and ASM in one jar for the boot class path, where classes load fastest.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use foretest_core::{Error, Result};
use foretest_java::{JavaPart, Jdk, java_files, write_jar};
use foretest_sys::{private_temp_dir, run_to_end, shutdown};

const RELOCATOR: JavaPart<'static> =
    JavaPart { name: "relocator", files: java_files!("relocator", ["foretest/relocator/Relocator.java"]) };

const MANIFEST: [(&str, &str); 2] =
    [("Premain-Class", "foretest.agent.Agent"), ("Can-Retransform-Classes", "true")];

/// The finished jar. It is kept beside `compiled`, the jar of the agent's own classes.
pub(crate) fn with_asm(jdk: &Jdk, compiled: &Path, asm: &[PathBuf]) -> Result<PathBuf> {
    let bundle = compiled.with_file_name("foretest-agent-with-asm.jar");
    if bundle.exists() {
        return Ok(bundle);
    }
    let staging = private_temp_dir(compiled.parent().unwrap_or(compiled), "staging-")?;
    let classes = staging.path().join("classes");
    relocate(jdk, compiled, asm, &classes)?;
    let finished = staging.path().join("bundle.jar");
    write_jar(&finished, Some(&classes), &MANIFEST)?;
    // Another process may have been first, which is as good.
    match fs_err::rename(&finished, &bundle) {
        Err(error) if !bundle.exists() => Err(error.into()),
        _ => Ok(bundle),
    }
}

fn relocate(jdk: &Jdk, compiled: &Path, asm: &[PathBuf], classes: &Path) -> Result<()> {
    let relocator = RELOCATOR.classes(jdk, asm)?;
    let class_path = std::env::join_paths(asm.iter().chain([&relocator]))
        .map_err(|error| Error::tool(format!("cannot make a class path: {error}")))?;
    let mut args: Vec<OsString> = vec!["-XX:TieredStopAtLevel=1".into(), "-cp".into(), class_path];
    args.extend(["foretest.relocator.Relocator".into(), classes.into(), compiled.into()]);
    args.extend(asm.iter().map(OsString::from));
    let java = duct::cmd(jdk.tool("java"), args).stdin_null().stderr_to_stdout().stdout_capture();
    let output = run_to_end(&java, &shutdown())?;
    if !output.status.success() {
        let said = foretest_sys::os::printed_text(&output.stdout);
        let message = format!("{} cannot pack foretest's agent:\n{}", jdk.home.display(), said.trim());
        return Err(Error::tool(message).with_hint("run `foretest doctor` to check the JDK"));
    }
    Ok(())
}
