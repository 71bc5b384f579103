//! Puts the agent and ASM in one jar for the boot class path, where classes load fastest.

use std::io::Read;
use std::path::{Path, PathBuf};

use foretest_core::Result;

use foretest_java::write_jar;
use foretest_sys::private_temp_dir;

/// ASM moves to a package of the agent's, so that a project still gets the copy that it brings.
/// The names are equally long, which lets a class file be changed in place.
const ASM: &[u8; 18] = b"org/objectweb/asm/";
const MOVED: &[u8; 18] = b"foretest/agent/as/";

const MANIFEST: [(&str, &str); 2] =
    [("Premain-Class", "foretest.agent.Agent"), ("Can-Retransform-Classes", "true")];

/// The finished jar. It is kept beside `compiled`, the jar of the agent's own classes.
pub(crate) fn with_asm(compiled: &Path, asm: &[PathBuf]) -> Result<PathBuf> {
    let bundle = compiled.with_file_name("foretest-agent-with-asm.jar");
    if bundle.exists() {
        return Ok(bundle);
    }
    let staging = private_temp_dir(compiled.parent().unwrap_or(compiled), "staging-")?;
    let classes = staging.path().join("classes");
    for jar in asm.iter().map(PathBuf::as_path).chain([compiled]) {
        let mut archive = zip::ZipArchive::new(fs_err::File::open(jar)?).map_err(std::io::Error::from)?;
        for index in 0..archive.len() {
            let mut entry = archive.by_index(index).map_err(std::io::Error::from)?;
            let Some(name) = entry.enclosed_name() else { continue };
            let name = moved(name.to_string_lossy().replace('\\', "/").into_bytes());
            let name = String::from_utf8_lossy(&name);
            if name.starts_with("foretest/") && name.ends_with(".class") {
                let mut bytes = Vec::new();
                entry.read_to_end(&mut bytes)?;
                let path = classes.join(&*name);
                fs_err::create_dir_all(path.parent().unwrap_or(&classes))?;
                fs_err::write(path, moved(bytes))?;
            }
        }
    }
    let finished = staging.path().join("bundle.jar");
    write_jar(&finished, Some(&classes), &MANIFEST)?;
    // Another process may have been first, which is as good.
    match fs_err::rename(&finished, &bundle) {
        Err(error) if !bundle.exists() => Err(error.into()),
        _ => Ok(bundle),
    }
}

fn moved(mut bytes: Vec<u8>) -> Vec<u8> {
    for start in 0..bytes.len() {
        if bytes[start..].starts_with(ASM) {
            bytes[start..start + MOVED.len()].copy_from_slice(MOVED);
        }
    }
    bytes
}
