//! The user's cache folder.

use std::path::PathBuf;

use foretest_core::{Error, Result};

use crate::create_private_dir;

/// The user's cache folder for foretest, created if need be. `FORETEST_CACHE` overrides it.
pub fn cache_dir() -> Result<PathBuf> {
    let chosen = std::env::var_os("FORETEST_CACHE").filter(|path| !path.is_empty()).map(PathBuf::from);
    let hint = "set FORETEST_CACHE to a folder that you can write to";
    let folder = chosen.or_else(|| Some(dirs::cache_dir()?.join("foretest")));
    let folder = folder.ok_or_else(|| Error::tool("this user has no cache folder").with_hint(hint))?;
    create_private_dir(&folder).map_err(|error| error.with_hint(hint))?;
    Ok(std::path::absolute(folder)?)
}
