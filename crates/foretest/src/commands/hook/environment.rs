//! Gives a hook's run the environment of the user's terminal, and nothing of git's.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use foretest_core::Result;
use foretest_trigger::{GitDirs, HOOK_VARIABLES};

/// Where the tools are, which a git client started from the desktop does not know. None is a secret.
const FOLDERS: [&str; 7] = [
    "JAVA_HOME",
    "MAVEN_HOME",
    "M2_HOME",
    "GRADLE_HOME",
    "GRADLE_USER_HOME",
    "XDG_CACHE_HOME",
    "FORETEST_CACHE",
];

/// These decide how the JVM reads file names.
const LOCALE: [&str; 3] = ["LANG", "LC_ALL", "LC_CTYPE"];

fn file(dirs: &GitDirs) -> PathBuf {
    dirs.common_dir.join("foretest/hook-environment.json")
}

/// Remembers the `PATH`, the locale and the tools' folders of this shell.
pub(super) fn save(dirs: &GitDirs) -> Result<()> {
    let names = ["PATH"].into_iter().chain(FOLDERS).chain(LOCALE);
    let values: serde_json::Map<_, _> =
        names.filter_map(|name| Some((name.into(), env::var(name).ok()?.into()))).collect();
    foretest_sys::create_private_dir(&dirs.common_dir.join("foretest"))?;
    Ok(fs_err::write(file(dirs), format!("{:#}\n", serde_json::Value::Object(values)))?)
}

/// Takes git's variables out, and fills in what is missing from what `hook install` saw.
///
/// # Safety
/// No other thread may be running.
pub(super) unsafe fn restore(dirs: &GitDirs) {
    let saved = std::fs::read(file(dirs)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    // By name, since Windows finds `PATH` where it lists `Path`.
    let names = ["PATH", "GIT_EXEC_PATH"].into_iter().chain(FOLDERS).chain(LOCALE);
    let current = names.filter_map(|name| Some((name.to_owned(), env::var(name).ok()?)));
    let additions = additions(&saved.unwrap_or_default(), &current.collect());
    // SAFETY: the caller's promise.
    unsafe {
        HOOK_VARIABLES.iter().for_each(|name| env::remove_var(name));
        additions.iter().for_each(|(name, value)| env::set_var(name, value));
    }
}

type Variables = BTreeMap<String, String>;

fn additions(saved: &Variables, current: &Variables) -> Variables {
    let has_locale = LOCALE.iter().any(|name| current.contains_key(*name));
    let is_missing = |name: &str, value: &str| match name {
        _ if current.contains_key(name) => false,
        _ if LOCALE.contains(&name) => !has_locale,
        _ => FOLDERS.contains(&name) && Path::new(value).is_dir(),
    };
    let mut additions = saved.clone();
    additions.retain(|name, value| is_missing(name, value));

    let path_of =
        |variables: &Variables| variables.get("PATH").into_iter().flat_map(env::split_paths).collect();
    let (mut now, then): (Vec<_>, Vec<_>) = (path_of(current), path_of(saved));
    // Git puts its own folder first.
    if now
        .first()
        .is_some_and(|first| current.get("GIT_EXEC_PATH").is_some_and(|git| first == Path::new(git)))
    {
        now.remove(0);
    }
    // A shell that names a JDK has chosen it on purpose. A bare PATH may well lead to the wrong one.
    let (mut path, rest) = if current.contains_key("JAVA_HOME") { (now, then) } else { (then, now) };
    let rest: Vec<_> = rest.into_iter().filter(|folder| !path.contains(folder)).collect();
    path.extend(rest);
    let joined = env::join_paths(path).ok().and_then(|path| path.into_string().ok());
    additions.extend(joined.map(|path| ("PATH".to_owned(), path)));
    additions
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn variables(pairs: &[(&str, &str)]) -> Variables {
        pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect()
    }

    #[test]
    fn a_bare_client_gets_the_terminals_tools_and_a_terminal_keeps_its_own() {
        let saved =
            variables(&[("PATH", "/jdk/bin:/bin"), ("JAVA_HOME", "/"), ("M2_HOME", "/no/longer/there")]);
        let bare = variables(&[("PATH", "/git-core:/bin"), ("GIT_EXEC_PATH", "/git-core")]);
        assert_eq!(additions(&saved, &bare), variables(&[("PATH", "/jdk/bin:/bin"), ("JAVA_HOME", "/")]));
        let terminal = variables(&[("PATH", "/new/bin:/bin"), ("JAVA_HOME", "/new")]);
        assert_eq!(additions(&saved, &terminal), variables(&[("PATH", "/new/bin:/bin:/jdk/bin")]));
    }
}
