//! Brings a checkout's files in line with their sources, touching only those that differ.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use foretest_core::{Cancel, Error, Fingerprint, Result};

use super::sources::{Origin, Source, Sources};
use crate::files::{self, Stamp};
use crate::git::trees;

/// File times advance in ticks. After this long, an edit cannot share a stamp with our own write.
const CLOCK_TICK: Duration = Duration::from_millis(12);

/// Every file that we put there, with the version it came from and its stamp once written.
type Manifest = BTreeMap<OsString, Option<(Fingerprint, Stamp)>>;

pub(super) fn sync(sources: &Sources, folder: &Path, top: &Path, cancel: &Cancel) -> Result<()> {
    let manifest_file = folder.join("manifest");
    let mut manifest = load(&manifest_file, top)?;
    let is_current = |path: &Path, source: &Source| {
        let now = Stamp::at(&top.join(path)).map(|stamp| (source.version, stamp));
        now.is_some() && manifest.get(path.as_os_str()) == Some(&now)
    };
    let stale: Vec<_> = sources.files.iter().filter(|(path, source)| !is_current(path, source)).collect();
    let is_gone = |path: &&OsString| !sources.files.contains_key(Path::new(path));
    let gone: Vec<_> = manifest.keys().filter(is_gone).cloned().collect();
    if stale.is_empty() && gone.is_empty() {
        return Ok(());
    }

    let drafts = folder.join("drafts");
    write_drafts(sources, &stale, &drafts, &folder.join("index"))?;
    cancel.check()?;
    // Saved before any change, so that a process killed halfway leaves no file unaccounted for.
    manifest.extend(stale.iter().map(|(path, _)| (path.into(), None)));
    save(&manifest_file, &manifest)?;
    for path in gone {
        remove_with_empty_folders(top, Path::new(&path))?;
        manifest.remove(&path);
    }
    for (path, source) in stale {
        put_in_place(&drafts.join(path), top, path)?;
        manifest.insert(path.into(), Stamp::at(&top.join(path)).map(|stamp| (source.version, stamp)));
    }
    files::remove(&drafts)?;
    std::thread::sleep(CLOCK_TICK);
    save(&manifest_file, &manifest)
}

fn load(file: &Path, top: &Path) -> Result<Manifest> {
    let manifest = std::fs::read(file).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok());
    if manifest.is_none() {
        // Nothing then tells our files from a build's, so start afresh.
        files::remove(top)?;
    }
    fs_err::create_dir_all(top)?;
    Ok(manifest.unwrap_or_default())
}

fn save(file: &Path, manifest: &Manifest) -> Result<()> {
    files::replace(file, postcard::to_stdvec(manifest).map_err(|error| Error::unexpected(&error))?)
}

fn write_drafts(sources: &Sources, stale: &[(&PathBuf, &Source)], drafts: &Path, index: &Path) -> Result<()> {
    files::remove(drafts)?;
    let mut wanted = vec![Vec::new(); sources.trees.len()];
    for (_, source) in stale {
        if let Origin::Blob { tree, entry } = source.origin {
            wanted[tree].push(&sources.trees[tree].entries[entry]);
        }
    }
    for (tree, wanted) in sources.trees.iter().zip(wanted).filter(|(_, wanted)| !wanted.is_empty()) {
        let target = drafts.join(&tree.prefix);
        fs_err::create_dir_all(&target)?;
        trees::write_files(&tree.git_dir, &tree.entries, &wanted, index, &target)?;
    }
    for (path, source) in stale {
        if let Origin::File(file) = &source.origin {
            let draft = drafts.join(path);
            fs_err::create_dir_all(draft.parent().unwrap_or(drafts))?;
            if file.is_symlink() {
                foretest_sys::os::copy_link(file, &draft)?;
            } else {
                fs_err::copy(file, &draft)?;
            }
        }
    }
    Ok(())
}

fn put_in_place(draft: &Path, top: &Path, path: &Path) -> Result<()> {
    let file = top.join(path);
    let mut folder = top.to_owned();
    for part in path.parent().into_iter().flatten() {
        folder.push(part);
        if !folder.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
            files::remove(&folder)?;
            fs_err::create_dir(&folder)?;
        }
    }
    if !are_alike(draft, &file) {
        files::remove(&file)?;
        fs_err::rename(draft, file)?;
    }
    Ok(())
}

fn are_alike(draft: &Path, file: &Path) -> bool {
    let outline = |path: &Path| {
        let metadata = path.symlink_metadata().ok().filter(std::fs::Metadata::is_file)?;
        Some((metadata.len(), metadata.permissions()))
    };
    outline(draft).is_some_and(|draft| outline(file) == Some(draft))
        && matches!((std::fs::read(draft), std::fs::read(file)), (Ok(draft), Ok(file)) if draft == file)
}

fn remove_with_empty_folders(top: &Path, path: &Path) -> Result<()> {
    files::remove(&top.join(path))?;
    for folder in path.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty()) {
        if std::fs::remove_dir(top.join(folder)).is_err() {
            break;
        }
    }
    Ok(())
}
