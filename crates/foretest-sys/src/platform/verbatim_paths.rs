//! Windows gives canonical paths with `\\?\` in front, which `cmd`, git and Java do not take.

pub(super) const VERBATIM_SHARE: &str = r"\\?\UNC\";
const VERBATIM: &str = r"\\?\";

/// The usual form of a canonical path, however long. `drives` has the canonical path of each mapped drive.
pub(super) fn plain(verbatim: &str, drives: &[(char, String)]) -> String {
    for (letter, share) in drives {
        let below = verbatim.strip_prefix(share.trim_end_matches('\\'));
        if let Some(below) = below.filter(|below| below.is_empty() || below.starts_with('\\')) {
            return format!(r"{letter}:\{}", below.trim_start_matches('\\'));
        }
    }
    if let Some(share) = verbatim.strip_prefix(VERBATIM_SHARE) {
        return format!(r"\\{share}");
    }
    // A volume that has no letter has no other name.
    verbatim.strip_prefix(VERBATIM).filter(|path| path.get(1..2) == Some(":")).unwrap_or(verbatim).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_loses_its_prefix_and_a_mapped_share_becomes_its_drive() {
        let drives = [('H', r"\\?\UNC\nas\home\".to_owned())];
        let long = r"C:\é".to_owned() + &r"\folder".repeat(60);
        assert_eq!(plain(&format!(r"\\?\{long}"), &drives), long);
        assert_eq!(plain(r"\\?\UNC\nas\home\shop", &drives), r"H:\shop");
        assert_eq!(plain(r"\\?\UNC\nas\home", &drives), r"H:\");
        assert_eq!(plain(r"\\?\UNC\nas\homework\shop", &drives), r"\\nas\homework\shop");
        assert_eq!(plain(r"\\?\Volume{1}\shop", &drives), r"\\?\Volume{1}\shop");
    }
}
