//! Jars for foretest's own use. The build tool is asked for each set only once.

use std::path::PathBuf;

use foretest_core::{Error, Fingerprint, Result};

use foretest_sys::{cache_dir, read_cache, write_cache};

pub(crate) fn remembered(
    coordinates: &[&str],
    transitive: bool,
    ask: impl FnOnce() -> Result<Vec<PathBuf>>,
) -> Result<Vec<PathBuf>> {
    if let Some(bad) = coordinates.iter().find(|text| !(3..=4).contains(&text.split(':').count())) {
        return Err(Error::usage(format!("{bad} is not of the form group:artifact:version")));
    }
    let key = Fingerprint::of(format!("{} {transitive}", coordinates.join(" ")));
    let note = cache_dir()?.join("jars").join(key.to_string());
    let noted = read_cache::<Vec<PathBuf>>(&note).filter(|jars| jars.iter().all(|jar| jar.is_file()));
    let local = || coordinates.iter().map(|text| in_local_repository(text).filter(|_| !transitive)).collect();
    if let Some(jars) = noted.or_else(local) {
        return Ok(jars);
    }
    let jars = ask()?;
    write_cache(&note, &jars)?;
    Ok(jars)
}

/// Where Maven keeps a jar unless it is told otherwise.
fn in_local_repository(coordinates: &str) -> Option<PathBuf> {
    let parts: Vec<_> = coordinates.split(':').collect();
    let mut path = dirs::home_dir()?.join(".m2").join("repository");
    path.extend(parts[0].split('.').chain([parts[1], parts[2]]));
    path.push(format!("{}.jar", parts[1..].join("-")));
    path.is_file().then_some(path)
}
