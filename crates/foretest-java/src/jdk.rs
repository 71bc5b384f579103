//! Finding a JDK and its version, without starting a JVM.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use foretest_core::{Error, Fingerprint, Result};
use foretest_sys::{cache_dir, read_cache, write_cache};

const OLDEST_VERSION: u32 = 8;
const SHOW_SETTINGS: &str = "-XshowSettings:properties";
const INSTALL: &str = "install a JDK (such as `apt install default-jdk` or `brew install openjdk`), \
                       then point JAVA_HOME at it or put its bin folder on PATH";

/// Options for a JVM that ends before the second JIT tier would pay for itself. The first alone would also cut
/// the code cache to a fifth, which a compiler or a large application overflows.
pub const QUICK_START: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=240m"];

/// A Java installation that has a compiler.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Jdk {
    /// The folder that holds `bin` and `release`.
    pub home: PathBuf,
    /// Its feature release, such as 17.
    pub version: u32,
    /// Its version as the `release` file gives it, such as `17.0.15`.
    pub full_version: String,
}

impl Jdk {
    /// The JDK that Maven and Gradle would use: `JAVA_HOME`, or else `java` on `PATH`, or else their own.
    pub fn find() -> Result<Self> {
        if let Some(home) = std::env::var_os("JAVA_HOME").filter(|home| !home.is_empty()) {
            let java = tool_in(Path::new(&home), "java");
            if !java.is_file() {
                let message = format!("JAVA_HOME is {}, which has no bin/java", home.display());
                return Err(Error::tool(message).with_hint(INSTALL));
            }
            return Self::of(&java);
        }
        let java = which::which("java")
            .map_err(|cause| Error::tool("no JDK was found").with_hint(INSTALL).caused_by(&cause));
        java.and_then(|java| Self::of(&java))
            .or_else(|error| ["mvn", "gradle"].into_iter().find_map(Self::behind_build_tool).ok_or(error))
    }

    /// Homebrew's scripts name a JDK that the `java` of macOS does not know. Asking one starts a JVM,
    /// so the answer is kept for as long as the script is the same.
    fn behind_build_tool(name: &str) -> Option<Self> {
        let script = which::which(name).ok()?;
        let saved_at =
            cache_dir().ok()?.join(format!("jdk-of-{}", Fingerprint::of(std::fs::read(&script).ok()?)));
        if let Some(jdk) = read_cache::<PathBuf>(&saved_at).and_then(|java| Self::of(&java).ok()) {
            return Some(jdk);
        }
        let version = duct::cmd!(&script, "--version")
            .env("MAVEN_OPTS", SHOW_SETTINGS)
            .env("GRADLE_OPTS", SHOW_SETTINGS);
        let java = tool_in(&home_shown_by(&script, &version).ok()?, "java");
        write_cache(&saved_at, &java).ok()?;
        Self::of(&java).ok()
    }

    /// The JDK that this `java` program belongs to.
    pub fn of(java: &Path) -> Result<Self> {
        let java = foretest_sys::os::real_path(java)
            .map_err(|error| Error::tool(format!("{}: {error}", java.display())).with_hint(INSTALL))?;
        let home = match home_of(&java) {
            Some(home) => home,
            // The `java` of macOS, asdf or jenv only passes the call on, so it has to be asked.
            None => home_shown_by(&java, &duct::cmd!(&java, SHOW_SETTINGS, "-version"))?,
        };
        if !tool_in(&home, "javac").is_file() {
            let message = format!("{} is only a JRE: it has no Java compiler", home.display());
            return Err(Error::tool(message).with_hint(INSTALL));
        }
        let Some((version, full_version)) = version_of(&home) else {
            let message = format!("{} has no `release` file that gives its version", home.display());
            return Err(Error::tool(message).with_hint(INSTALL));
        };
        if version < OLDEST_VERSION {
            let message = format!("{} is Java {version}, and foretest needs 8 or later", home.display());
            return Err(Error::tool(message).with_hint(INSTALL));
        }
        Ok(Self { home, version, full_version })
    }

    /// One of its programs, such as `java` or `javac`.
    pub fn tool(&self, name: &str) -> PathBuf {
        tool_in(&self.home, name)
    }
}

fn tool_in(home: &Path, name: &str) -> PathBuf {
    home.join("bin").join(format!("{name}{EXE_SUFFIX}"))
}

/// In JDK 8, `java` may be the copy in `jre/bin`.
fn home_of(java: &Path) -> Option<PathBuf> {
    let runtime = java.parent()?.parent()?;
    let outer =
        runtime.parent().filter(|outer| runtime.ends_with("jre") && tool_in(outer, "javac").is_file());
    let home = outer.unwrap_or(runtime);
    ["release", "lib/jrt-fs.jar", "lib/tools.jar"]
        .iter()
        .any(|mark| home.join(mark).is_file())
        .then(|| home.to_owned())
}

/// The home of the JVM that this command starts with [`SHOW_SETTINGS`].
fn home_shown_by(program: &Path, command: &duct::Expression) -> Result<PathBuf> {
    let output = command.stdin_null().stderr_to_stdout().stdout_capture().unchecked().run()?;
    let text = foretest_sys::os::printed_text(&output.stdout);
    let Some(runtime) = text.lines().find_map(|line| line.trim().strip_prefix("java.home = ")) else {
        let message = format!("{} does not start a JVM: {}", program.display(), text.trim());
        return Err(Error::tool(message).with_hint(INSTALL));
    };
    Ok(home_of(&tool_in(Path::new(runtime), "java")).unwrap_or_else(|| runtime.into()))
}

/// Some distributions leave the `release` file out, and then one of the JDK's own jars has to tell.
fn version_of(home: &Path) -> Option<(u32, String)> {
    let from_release = || version_in(&std::fs::read(home.join("release")).ok()?, "JAVA_VERSION=");
    let from_jar = || {
        let mut jar = zip::ZipArchive::new(std::fs::File::open(home.join("lib/jrt-fs.jar")).ok()?).ok()?;
        let manifest = std::io::read_to_string(jar.by_name("META-INF/MANIFEST.MF").ok()?).ok()?;
        version_in(manifest.as_bytes(), "Implementation-Version:")
    };
    from_release()
        .or_else(from_jar)
        .or_else(|| home.join("lib/tools.jar").is_file().then(|| (8, "1.8".into())))
}

fn version_in(text: &[u8], key: &str) -> Option<(u32, String)> {
    let text = String::from_utf8_lossy(text);
    let full = text.lines().find_map(|line| line.strip_prefix(key))?.trim().trim_matches('"');
    let feature = full.strip_prefix("1.").unwrap_or(full).split(|c: char| !c.is_ascii_digit()).next()?;
    Some((feature.parse().ok()?, full.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn installation(version: &str, programs: &[&str]) -> tempfile::TempDir {
        let home = tempfile::tempdir().unwrap();
        fs_err::write(home.path().join("release"), format!("A=\"b\"\r\nJAVA_VERSION=\"{version}\"\r\n"))
            .unwrap();
        for program in programs {
            let path = home.path().join(format!("{program}{EXE_SUFFIX}"));
            fs_err::create_dir_all(path.parent().unwrap()).unwrap();
            fs_err::write(path, "").unwrap();
        }
        home
    }

    #[test]
    fn every_style_of_version_is_read() {
        for (text, version) in [("1.8.0_412", 8), ("11", 11), ("17.0.15", 17), ("26-ea", 26)] {
            let home = installation(text, &["bin/java", "bin/javac"]);
            assert_eq!(Jdk::of(&tool_in(home.path(), "java")).unwrap().version, version);
        }
    }

    #[test]
    fn the_runtime_inside_jdk_8_leads_to_the_jdk() {
        let home = installation("1.8.0", &["jre/bin/java", "bin/javac"]);
        assert!(Jdk::of(&tool_in(&home.path().join("jre"), "java")).unwrap().tool("javac").is_file());
    }

    #[test]
    fn without_a_release_file_the_version_comes_from_a_jar() {
        let home = installation("17", &["bin/java", "bin/javac", "lib/other"]);
        fs_err::remove_file(home.path().join("release")).unwrap();
        let manifest = [("Implementation-Version", "11.0.9")];
        crate::embedded::write_jar(&home.path().join("lib/jrt-fs.jar"), None, &manifest).unwrap();
        assert_eq!(Jdk::of(&tool_in(home.path(), "java")).unwrap().version, 11);
    }

    #[test]
    fn a_jre_is_refused() {
        let home = installation("17", &["bin/java"]);
        assert!(Jdk::of(&tool_in(home.path(), "java")).unwrap_err().message.contains("only a JRE"));
    }
}
