//! What a build reads outside its own files, and what foretest must leave as it is.

use std::path::PathBuf;

use crate::support::{Outcome, Project, has_tool, skip};

const MODE_TEST: &str = "package demo; public class ModeTest { @org.junit.Test public void isDefault() { \
    org.junit.Assert.assertEquals(\"default\", System.getProperty(\"mode\", \"default\")); } }";
const JUNIT: &str = "<dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency>";

fn pom(coordinates: &str, dependencies: &str, plugins: &str) -> String {
    let [group, artifact, version] = coordinates.split(':').collect::<Vec<_>>()[..] else { unreachable!() };
    format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>{group}</groupId><artifactId>{artifact}</artifactId>
         <version>{version}</version>
         <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
         <dependencies>{JUNIT}{dependencies}</dependencies>
         <build><plugins>{plugins}<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
           <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin></plugins></build></project>"
    )
}

/// Maven's build cache needs 3.9, and Debian has 3.8.
fn path_with_new_maven() -> Option<std::ffi::OsString> {
    let Some(home) = std::env::var_os("FORETEST_MAVEN_3_9") else {
        skip("FORETEST_MAVEN_3_9 does not name an installation of Maven 3.9");
        return None;
    };
    let path = std::env::var_os("PATH").unwrap();
    std::env::join_paths([PathBuf::from(home).join("bin")].into_iter().chain(std::env::split_paths(&path)))
        .ok()
}

#[test]
fn maven_s_build_cache_neither_keeps_a_skipped_run_nor_hides_a_module() {
    let Some(path) = path_with_new_maven() else { return };
    let project = Project::empty();
    project.write("pom.xml", pom("demo:cached:1", "", ""));
    project.write(
        ".mvn/extensions.xml",
        "<extensions><extension><groupId>org.apache.maven.extensions</groupId>
         <artifactId>maven-build-cache-extension</artifactId><version>1.2.0</version></extension></extensions>",
    );
    project.write(".mvn/maven.config", "-Dmaven.build.cache.location=target/cache\n");
    let maven = || Outcome::of(project.program("mvn").env("PATH", &path).args(["--batch-mode", "test"]));
    let foretest = || {
        Outcome::of(project.command().env("PATH", &path).args(["run", "--no-confirm", "--format", "json"]))
    };

    project.write("src/test/java/demo/ModeTest.java", MODE_TEST.replacen("default", "other", 1));
    foretest().exits(1);
    maven().exits(1);

    project.write("src/test/java/demo/ModeTest.java", MODE_TEST);
    maven().exits(0).says("Saved Build");
    fs_err::remove_dir_all(project.root.join(".foretest")).unwrap();
    assert_eq!(foretest().exits(0).ran(), ["ModeTest#isDefault"]);
}

/// Writes a constant from a file, and needs a package that only `.mvn/jvm.config` exports.
const PROCESSOR: &str = r#"package demo;
import javax.annotation.processing.*;
@SupportedAnnotationTypes("*")
public class Generator extends AbstractProcessor {
  boolean isDone;
  public boolean process(java.util.Set<? extends javax.lang.model.element.TypeElement> types, RoundEnvironment round) {
    if (isDone) return false;
    isDone = true;
    try (java.io.Writer out = processingEnv.getFiler().createSourceFile("demo.Limit").openWriter()) {
      processingEnv.getClass().getMethod("getContext").invoke(processingEnv);
      String limit = new java.util.Scanner(new java.io.File("limit.txt")).next();
      out.write("package demo; class Limit { static int get() { return " + limit + "; } }");
    } catch (Exception e) { throw new IllegalStateException(e); }
    return false;
  }
}"#;

#[test]
fn a_processor_runs_as_in_maven_and_its_file_and_a_mvn_folder_above_are_followed() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::empty();
    project.write(".mvn/maven.config", "-Dmode=default");
    project.write(".mvn/jvm.config", "-XX:+IgnoreUnrecognizedVMOptions --add-exports jdk.compiler/com.sun.tools.javac.processing=ALL-UNNAMED");
    let named = "<plugin><artifactId>maven-compiler-plugin</artifactId><executions><execution><id>default-testCompile</id>
        <configuration><annotationProcessors><name>demo.Generator</name></annotationProcessors></configuration>
        </execution></executions><version>3.13.0</version></plugin>";
    let pom = pom("demo:service:1", "", "");
    let (start, end) = (pom.find("<plugin>").unwrap(), pom.find("</plugin>").unwrap() + "</plugin>".len());
    project.write("service/pom.xml", [&pom[..start], named, &pom[end..]].concat());
    project.write("service/src/main/java/demo/Generator.java", PROCESSOR);
    project.write("service/limit.txt", "10");
    project.write("service/src/test/java/demo/ModeTest.java", MODE_TEST);
    project.write(
        "service/src/test/java/demo/LimitTest.java",
        "package demo; public class LimitTest { @org.junit.Test public void isTen() { assert Limit.get() == 10; } }",
    );
    let run = || project.foretest(&["-C", "service", "run", "--no-confirm"]);
    assert_eq!(run().exits(0).ran().len(), 2);

    project.write("service/limit.txt", "11");
    let edited = run().exits(1);
    assert_eq!(edited.ran(), ["LimitTest#isTen"]);
    assert!(!edited.stdout.contains("Asking Maven"), "{}", edited.stdout);

    project.write(".mvn/maven.config", "-Dmode=other");
    assert_eq!(run().exits(1).failed(), ["LimitTest#isTen", "ModeTest#isDefault"]);
}

/// A library of this test's own in Maven's local repository, as `mvn install` would leave it.
struct Installed(PathBuf);

impl Installed {
    fn add_version(&self, group: &str, versions: &[&str], limit: &str) {
        let version = versions.last().unwrap();
        let folder = self.0.join("lib").join(version);
        fs_err::create_dir_all(&folder).unwrap();
        fs_err::write(
            folder.join(format!("lib-{version}.pom")),
            pom(&format!("{group}:lib:{version}"), "", ""),
        )
        .unwrap();
        let mut jar =
            zip::ZipWriter::new(fs_err::File::create(folder.join(format!("lib-{version}.jar"))).unwrap());
        jar.start_file("limit.txt", zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut jar, limit.as_bytes()).unwrap();
        jar.finish().unwrap();
        let listed: String = versions.iter().map(|version| format!("<version>{version}</version>")).collect();
        let metadata = format!("<metadata><versioning><versions>{listed}</versions></versioning></metadata>");
        fs_err::write(self.0.join("lib/maven-metadata-local.xml"), metadata).unwrap();
    }
}

impl Drop for Installed {
    fn drop(&mut self) {
        std::fs::remove_dir_all(&self.0).ok();
    }
}

#[test]
fn a_newer_version_in_a_range_is_found_and_an_unpacked_jar_reaches_the_next_build_too() {
    if !has_tool("mvn") {
        return;
    }
    let group = format!("foretest-range-{}", std::process::id());
    let installed = Installed(std::env::home_dir().unwrap().join(".m2/repository").join(&group));
    installed.add_version(&group, &["1.0"], "10");
    let project = Project::empty();
    let lib = format!("<groupId>{group}</groupId><artifactId>lib</artifactId>");
    let unpack = format!(
        "<plugin><artifactId>maven-dependency-plugin</artifactId><version>3.6.1</version><executions><execution>
         <phase>generate-resources</phase><goals><goal>unpack</goal></goals><configuration>
         <artifactItems><artifactItem>{lib}<version>1.0</version></artifactItem></artifactItems>
         <outputDirectory>${{project.build.outputDirectory}}/unpacked</outputDirectory>
         </configuration></execution></executions></plugin>"
    );
    project.write(
        "pom.xml",
        pom("demo:app:1", &format!("<dependency>{lib}<version>[1.0,2.0)</version></dependency>"), &unpack),
    );
    project.write(
        "src/test/java/demo/LimitTest.java",
        r#"package demo; public class LimitTest {
          void isTen(String name) { assert new java.util.Scanner(getClass().getResourceAsStream(name)).nextInt() == 10; }
          @org.junit.Test public void inRange() { isTen("/limit.txt"); }
          @org.junit.Test public void unpacked() { isTen("/unpacked/limit.txt"); } }"#,
    );
    project.run().exits(0);
    assert!(!project.run().exits(0).stdout.contains("Asking Maven"));
    Outcome::of(project.program("mvn").args(["--batch-mode", "test"])).exits(0);

    installed.add_version(&group, &["1.0", "1.1"], "11");
    assert_eq!(project.foretest(&["run", "--no-confirm"]).exits(1).failed(), ["LimitTest#inRange"]);
}

#[test]
fn a_goal_that_makes_a_resource_is_not_taken_for_a_check() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::empty();
    let license = "<plugin><groupId>org.codehaus.mojo</groupId><artifactId>license-maven-plugin</artifactId>
        <version>2.4.0</version><executions><execution><goals><goal>add-third-party</goal></goals></execution>
        </executions></plugin>";
    project.write("pom.xml", pom("demo:licensed:1", "", license));
    project.write(
        "src/test/java/demo/NoticeTest.java",
        "package demo; public class NoticeTest { @org.junit.Test public void isThere() { \
         assert getClass().getResource(\"/THIRD-PARTY.txt\") != null; } }",
    );
    assert_eq!(project.foretest(&["run", "--no-confirm"]).exits(0).ran(), ["NoticeTest#isThere"]);
}

#[test]
fn a_test_finds_its_files_in_target_and_leaves_no_class_there_for_maven_to_run() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::empty();
    project.write("pom.xml", pom("demo:mirrored:1", "", ""));
    project.write("src/test/resources/limit.txt", "10");
    project.write("target/test-classes/limit.txt", "9");
    project.write(
        "src/test/java/demo/LimitTest.java",
        r#"package demo; public class LimitTest { @org.junit.Test public void isTen() throws Exception {
          assert new java.util.Scanner(new java.io.File("target/test-classes/limit.txt")).nextInt() == 10; } }"#,
    );
    let run = || project.foretest(&["run", "--no-confirm"]);
    assert_eq!(run().exits(0).ran(), ["LimitTest#isTen"]);
    let folder_time = || project.root.join("target/test-classes").metadata().unwrap().modified().unwrap();
    let after_first_run = folder_time();
    assert!(run().exits(0).ran().is_empty());
    assert_eq!(folder_time(), after_first_run, "a run with nothing to do copies nothing");
    assert_eq!(project.read("target/test-classes/limit.txt"), "9");
    assert!(!project.root.join("target/test-classes/demo").exists());

    project.write("src/test/resources/limit.txt", "11");
    assert_eq!(run().exits(1).failed(), ["LimitTest#isTen"]);
}

const GRADLE_BUILD: &str = "plugins { id 'java' }
    repositories { mavenCentral() }
    dependencies { testImplementation 'junit:junit:4.13.2' }
    sourceSets.main.resources.srcDir(tasks.register('specs', Copy) { from 'specs'; into layout.buildDirectory.dir('specs') })
    test.systemProperty 'mode', System.getenv()['TEST' + '_MODE'] ?: 'default'";

fn gradle_project() -> Project {
    let project = Project::empty();
    project.write("settings.gradle", "");
    project.write("build.gradle", GRADLE_BUILD);
    project.write("specs/limit.txt", "10");
    project.write("src/test/java/demo/ModeTest.java", MODE_TEST);
    project.write(
        "src/test/java/demo/LimitTest.java",
        "package demo; public class LimitTest { @org.junit.Test public void isTen() { \
         assert new java.util.Scanner(getClass().getResourceAsStream(\"/limit.txt\")).nextInt() == 10; } }",
    );
    project
}

#[test]
#[ignore = "slow: starts Gradle many times"]
fn a_hook_follows_a_gradle_generator_s_input_and_a_variable_that_the_script_reads() {
    if !has_tool("gradle") {
        return;
    }
    let project = gradle_project().committed();
    project.foretest_human(&["hook", "install", "--stage", "pre-commit", "--no-confirm"]).exits(0);
    let commit = |mode: &str| {
        Outcome::of(project.program("git").env("TEST_MODE", mode).args([
            "commit",
            "--allow-empty",
            "-am",
            "Next",
        ]))
    };
    project.write("specs/limit.txt", "10\n");
    commit("default").exits(0).says("2 passed");

    project.write("specs/limit.txt", "11\n");
    commit("default").exits(1).says("specs/limit.txt changed").says("LimitTest#isTen");
    commit("other").exits(1).says("a variable or a tool changed").says("ModeTest#isDefault");
}

#[test]
#[ignore = "slow: starts Gradle many times"]
fn gradle_s_verification_lets_foretest_fetch_its_jars_and_a_failure_stays_one_for_gradle() {
    if !has_tool("gradle") {
        return;
    }
    let project = gradle_project();
    project.write("specs/limit.txt", "11");
    project.write(
        "gradle/verification-metadata.xml",
        r#"<verification-metadata xmlns="https://schema.gradle.org/dependency-verification"><configuration>
           <verify-metadata>false</verify-metadata><verify-signatures>false</verify-signatures>
           <trusted-artifacts><trust group="junit"/><trust group="org.hamcrest"/></trusted-artifacts>
           </configuration></verification-metadata>"#,
    );
    // With no home and no cache, foretest's own jars have to come through Gradle.
    let (home, gradle_home) = (tempfile::tempdir().unwrap(), std::env::home_dir().unwrap().join(".gradle"));
    let mut parity = project.command();
    parity.env("HOME", home.path()).env("FORETEST_CACHE", home.path()).env("GRADLE_USER_HOME", gradle_home);
    let compared = Outcome::of(parity.args(["--format", "json", "doctor", "--parity"])).exits(0);
    assert_eq!(compared.events("parity")[0]["failed"], 1);

    Outcome::of(project.program("gradle").args(["--no-daemon", "test"])).exits(1).says("1 failed");
}
