//! JaCoCo's execution data for each test class, as test JVMs write it down.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foretest_core::Result;

use foretest_java::JavaPart;
use foretest_java::Jdk;

const ARGUMENT: &str = "-Dforetest.coverage=";

/// Has a test JVM, which must also have JaCoCo's agent, write its coverage into `folder`.
pub fn argument(folder: &Path) -> String {
    format!("{ARGUMENT}{}", folder.display())
}

/// Whether this is an [`argument`].
pub fn is_argument(argument: &str) -> bool {
    argument.starts_with(ARGUMENT)
}

/// The content of an `.exec` file for each top-level test class that ran.
pub fn read(folder: &Path) -> Result<BTreeMap<String, Vec<u8>>> {
    let mut classes = BTreeMap::<_, Vec<u8>>::new();
    for file in fs_err::read_dir(folder)? {
        let bytes = fs_err::read(file?.path())?;
        let mut rest = bytes.as_slice();
        // A record is cut off only if its JVM died, and then its test did not end.
        while let Some((class, data)) = next_part(&mut rest).zip(next_part(&mut rest)) {
            let class = String::from_utf8_lossy(class);
            classes.entry(class.split('$').next().unwrap_or_default().to_owned()).or_default().extend(data);
        }
    }
    Ok(classes)
}

/// The folder of the classes of one Java source, given as its path and text, compiled once against JaCoCo.
pub fn compile_reporter(source: (&str, &str), jacoco: &[PathBuf], jdk: &Jdk) -> Result<PathBuf> {
    JavaPart { name: "coverage", files: &[source] }.classes(jdk, jacoco)
}

fn next_part<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = std::mem::take(bytes).split_first_chunk()?;
    let (part, rest) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
    *bytes = rest;
    Some(part)
}
