//! Checks the fingerprints against what javac really emits.

mod damaged;
mod edits;
mod generated;
mod questions;

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use foretest_bytecode::{ClassIndex, ClassSummary, summarise};
use foretest_core::Input;

const CART: &str = include_str!("sources/Cart.java");

/// The class files of one version of a source.
struct Compiled(Vec<Vec<u8>>);

impl Compiled {
    fn summaries(&self) -> impl Iterator<Item = ClassSummary> {
        self.0.iter().map(|bytes| summarise(bytes).unwrap())
    }

    fn index(&self) -> ClassIndex {
        self.summaries().collect()
    }

    /// The methods, class shapes and member lists of this version that differ in the next.
    fn changed_in(&self, next: &Self) -> BTreeSet<String> {
        let (before, after) = (self.index(), next.index());
        let classes = self.summaries().filter(|class| !class.is_local()).map(|class| class.name().to_owned());
        classes
            .flat_map(|class| {
                [before.methods(&class), vec![Input::Class(class.clone()), Input::Members(class)]]
            })
            .flatten()
            .filter(|input| before.fingerprint(input) != after.fingerprint(input))
            .map(|input| input.to_string())
            .collect()
    }
}

/// The `javac` on the path. Without one, the test is reported as skipped.
fn javac() -> Option<PathBuf> {
    which::which("javac").ok().or_else(|| skip("javac is not installed"))
}

/// A `javac` that knows `release`, from the path, `FORETEST_JDKS`, or where Linux distributions put JDKs.
fn javac_for(release: u32) -> Option<PathBuf> {
    let installed = std::fs::read_dir("/usr/lib/jvm").into_iter().flatten().flatten();
    let named = std::env::var_os("FORETEST_JDKS").unwrap_or_default();
    which::which("javac")
        .into_iter()
        .chain(std::env::split_paths(&named).map(|home| home.join("bin/javac")))
        .chain(installed.map(|jdk| jdk.path().join("bin/javac")))
        .find(|javac| {
            let probe = duct::cmd!(javac, "--release", release.to_string(), "-version");
            probe.stdout_null().stderr_null().run().is_ok()
        })
        .or_else(|| skip(&format!("no javac for Java {release} is installed")))
}

#[expect(clippy::explicit_write, reason = "the harness would capture `eprintln!`")]
fn skip<T>(reason: &str) -> Option<T> {
    let thread = std::thread::current();
    writeln!(std::io::stderr(), "SKIPPED {}: {reason}", thread.name().unwrap_or("a test")).unwrap();
    None
}

/// Compiles versions of a source in package `shop`. So that one start of javac serves them all, each
/// goes into a package of its own, whose name is as long as `shop` and is put back in the bytes.
fn compile(javac: &Path, release: u32, versions: &[impl AsRef<str>]) -> Vec<Compiled> {
    let folder = tempfile::tempdir().unwrap();
    let packages: Vec<_> = (0..versions.len()).map(|number| format!("q{number:03}")).collect();
    let mut arguments: Vec<_> = ["-J-XX:TieredStopAtLevel=1", "-g", "--release"].map(String::from).into();
    arguments.push(release.to_string());
    for (package, source) in packages.iter().zip(versions) {
        let source = source.as_ref().replace("package shop;", &format!("package {package};"));
        std::fs::create_dir(folder.path().join(package)).unwrap();
        std::fs::write(folder.path().join(package).join("Cart.java"), source).unwrap();
        arguments.push(format!("{package}/Cart.java"));
    }
    let run = duct::cmd(javac, arguments).dir(folder.path()).stderr_capture().unchecked().run().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    packages.iter().map(|package| read_classes(&folder.path().join(package), package)).collect()
}

fn read_classes(folder: &Path, package: &str) -> Compiled {
    let paths: BTreeSet<_> = std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    let classes = paths.iter().filter(|path| path.extension().is_some_and(|ending| ending == "class"));
    let renamed = classes.map(|path| {
        let mut bytes = std::fs::read(path).unwrap();
        for at in 0..bytes.len() {
            if bytes[at..].starts_with(package.as_bytes()) {
                bytes[at..at + 4].copy_from_slice(b"shop");
            }
        }
        bytes
    });
    Compiled(renamed.collect())
}

/// `source` with its one `old` replaced.
fn edited(source: &str, old: &str, new: &str) -> String {
    assert_eq!(source.matches(old).count(), 1, "{old} should occur once");
    source.replace(old, new)
}
