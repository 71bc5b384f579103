//! The main job, and what differs between Linux, macOS and Windows. `.ci/wine` runs these for Windows.

use std::io::Write;
use std::process::Command;

use crate::support::editor::Editor;
use crate::support::watching::Piped;
use crate::support::{Outcome, Project, eventually, has_tool, skip};

const PRICE: &str = "src/main/java/shop/Price.java";
const GRADLE_BUILD: &str = "plugins { id 'java' }
repositories { mavenCentral() }
dependencies {
  testImplementation 'org.junit.jupiter:junit-jupiter:5.10.2'
  testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
}
test { useJUnitPlatform() }
";

fn foretest(project: &Project, args: &[&str]) -> Command {
    let mut command = project.command();
    command.env("GATE", project.root.with_file_name("gate")).args(args);
    command
}

fn run(project: &Project) -> Outcome {
    Outcome::of(&mut foretest(project, &["run", "--format", "json"]))
}

fn add_test(project: &Project, class: &str, body: &str) {
    let text = format!(
        "package shop;\nimport static org.junit.jupiter.api.Assertions.*;\nimport java.nio.file.*;\n\
         class {class} {{ @org.junit.jupiter.api.Test void runs() throws Exception {{ {body} }} }}"
    );
    project.write(&format!("src/test/java/shop/{class}.java"), text);
}

#[test]
fn the_main_job_with_maven() {
    the_main_job(&Project::fixture("triggers"));
}

#[test]
fn the_main_job_with_gradle() {
    if !has_tool("gradle") {
        return;
    }
    let project = Project::fixture("triggers");
    project.remove("pom.xml");
    project.write("settings.gradle", "");
    project.write("build.gradle", GRADLE_BUILD);
    project.edit(PRICE, "cents * 2", "cents *");
    run(&project).exits(3).says("Price.java:7").says("illegal start of expression");
    project.edit(PRICE, "cents *", "cents * 2");
    the_main_job(&project);
}

fn the_main_job(project: &Project) {
    assert_eq!(run(project).exits(0).summary()["passed"], 3);
    assert_eq!(run(project).exits(0).ran(), [""; 0]);
    project.edit(PRICE, "cents * 2", "cents * 3");
    let red = run(project).exits(1);
    assert_eq!((red.ran(), red.failed()), (red.failed(), vec!["PriceTest#doubles".to_owned()]));

    let watcher = Piped::start(&mut foretest(project, &["watch", "--no-confirm", "--format", "json"]));
    watcher.next_round().exits(1);
    project.edit(PRICE, "cents * 3", "2 * cents");
    assert_eq!(watcher.next_round().exits(0).ran(), ["PriceTest#doubles"]);
    let mut borrowing = foretest(project, &["run", "--all", "--test", "*halves", "--format", "json"]);
    assert_eq!(Outcome::of(&mut borrowing).exits(0).says("Borrowing the JVMs").ran(), ["PriceTest#halves"]);

    // No watch and no waiting JVM holds a package's folder.
    let sources = project.root.join("src/main");
    fs_err::rename(sources.join("java"), sources.join("moved")).unwrap();
    fs_err::rename(sources.join("moved"), sources.join("java")).unwrap();
    drop(watcher);

    let mut editor = Editor::start(foretest(project, &[]));
    editor.lenses(PRICE, &["no test reaches this", "1 test", "1 test"]);
    project.edit(PRICE, "cents / 2", "cents / 1");
    let [failures, _] = editor.diagnostics_in(["PriceTest.java", "Price.java"]);
    assert!(failures[0]["message"].as_str().unwrap().contains("expected: <1> but was: <2>"), "{failures:?}");
    editor.hang_up();
    editor.process.exit_code();
}

#[test]
fn a_killed_run_leaves_neither_its_jvm_nor_that_one_s_child() {
    let project = Project::fixture("triggers");
    let hold = "java.nio.channels.FileChannel.open(Paths.get(\"../lock\"), StandardOpenOption.WRITE).lock(); \
        Files.createFile(Paths.get(\"../held\")); Thread.sleep(600_000);";
    project.write(
        "src/test/java/shop/Child.java",
        format!("package shop; import java.nio.file.*; class Child {{ public static void main(String[] a) throws Exception {{ {hold} }} }}"),
    );
    let start_child = "new ProcessBuilder(System.getProperty(\"java.home\") + \"/bin/java\", \"-cp\", \
        System.getProperty(\"java.class.path\"), \"shop.Child\").start().waitFor();";
    add_test(&project, "ParentTest", start_child);
    project.write("../lock", "");
    let running = Piped::start(&mut foretest(&project, &["run", "--format", "json"]));
    eventually("the child held its lock", || project.root.with_file_name("held").exists());
    drop(running);

    // Java's locks and Rust's do not see each other on Unix, but a new child waits for the old one.
    project.remove("../held");
    let _again = Piped::start(&mut foretest(&project, &["run", "--format", "json"]));
    eventually("a second child got the lock", || project.root.with_file_name("held").exists());
}

#[test]
fn what_a_test_reads_counts_however_it_asks() {
    let project = Project::fixture("triggers");
    add_test(
        &project,
        "DefaultTest",
        "assertEquals(\"a\", System.getenv().getOrDefault(\"SHOP_A\", \"a\"));",
    );
    add_test(
        &project,
        "EachTest",
        "System.getenv().forEach((name, value) -> assertNotEquals(\"SHOP_B\", name));",
    );
    add_test(&project, "KeysTest", "assertFalse(System.getenv().keySet().contains(\"SHOP_C\"));");
    // The pom names the class folder with a slash, also on Windows.
    let classes = "<plugins><plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version>\
        <executions><execution><phase>generate-resources</phase><goals><goal>copy-resources</goal></goals>\
        <configuration><outputDirectory>target/classes/copied</outputDirectory>\
        <resources><resource><directory>data</directory></resource></resources>\
        </configuration></execution></executions></plugin>";
    project.edit("pom.xml", "<plugins>", classes);
    add_test(&project, "CopiedTest", "assertNotNull(getClass().getResource(\"/copied/rate.txt\"));");
    // Linux finds neither, but cannot know that of every disk.
    project.write("src/test/resources/menu/café.txt", "1");
    let misspelt = "java.io.InputStream in = getClass().getResourceAsStream(\"/Menu/CAF\\u00c9.txt\"); \
        assertTrue(in == null || in.read() == '1');";
    add_test(&project, "ResourceTest", misspelt);
    let misspelt = "Path file = Paths.get(\"DATA/Rate.txt\"); \
        assertTrue(!Files.exists(file) || Files.readAllLines(file).contains(\"20\"));";
    add_test(&project, "FileTest", misspelt);
    let first = run(&project).exits(0);
    assert!(!first.stdout.contains("build tool"), "{}", first.stdout);

    let mut with_variables = foretest(&project, &["run", "--no-confirm", "--format", "json"]);
    with_variables.envs([("SHOP_A", "b"), ("SHOP_B", "b"), ("SHOP_C", "c")]);
    assert_eq!(
        Outcome::of(&mut with_variables).exits(1).failed(),
        ["DefaultTest#runs", "EachTest#runs", "KeysTest#runs"]
    );

    let watcher = Piped::start(&mut foretest(&project, &["watch", "--no-confirm", "--format", "json"]));
    watcher.next_round().exits(0);
    project.write("src/test/resources/menu/café.txt", "2");
    assert_eq!(watcher.next_round().ran(), ["ResourceTest#runs"]);
    project.write("data/rate.txt", "21");
    let ignores_case = project.root.join("POM.XML").exists();
    assert_eq!(watcher.next_round().exits(1).failed().contains(&"FileTest#runs".into()), ignores_case);
}

#[test]
fn a_long_class_path_with_accents_reaches_the_jvm_and_its_jars_can_be_replaced() {
    let project = Project::fixture("triggers");
    let empty_jar = zip::ZipWriter::new(std::io::Cursor::new(Vec::new())).finish().unwrap().into_inner();
    let name = |number: usize| format!("lib/{}/{number}.jar", "é-folder".repeat(16));
    let count = foretest_sys::os::LONGEST_COMMAND_LINE / name(0).len();
    let mut dependencies = String::from("<dependencies>");
    for number in 0..count {
        project.write(&name(number), &empty_jar);
        dependencies += &format!(
            "<dependency><groupId>local</groupId><artifactId>n{number}</artifactId><version>1</version>\
             <scope>system</scope><systemPath>${{basedir}}/{}</systemPath></dependency>",
            name(number)
        );
    }
    project.edit("pom.xml", "<dependencies>", &dependencies);
    let watcher = Piped::start(&mut foretest(&project, &["watch", "--format", "json"]));
    assert_eq!(watcher.next_round().exits(0).summary()["passed"], 3);
    project.edit(PRICE, "cents * 2", "2 * cents");
    assert_eq!(watcher.next_round().exits(0).ran(), ["PriceTest#doubles"]);
    project.remove(&name(0));
    fs_err::File::create_new(project.root.join(name(0))).unwrap().write_all(&empty_jar).unwrap();
}

/// It calls foretest as the hook's script does, since a git may come without a shell.
#[test]
fn a_commit_with_a_long_path_is_tested_in_the_background_while_git_s_pipes_are_closed() {
    let project = Project::fixture("triggers");
    let depth = 250_usize.saturating_sub(project.root.as_os_str().len());
    let deep = format!("data/{}", "d".repeat(depth - "/data/".len()));
    project.write(&deep, "");
    add_test(&project, "DeepTest", &format!("assertTrue(Files.exists(Paths.get(\"{deep}\")));"));
    let project = project.committed();
    project.write("../gate", "");

    // This returns once the output's pipes are closed, and the gate holds the run until after that.
    Outcome::of(&mut foretest(&project, &["hook", "run", "--stage", "post-commit"]))
        .exits(0)
        .says("in the background");
    project.edit(PRICE, "cents * 2", "does not compile");
    eventually("the gated test began", || project.root.with_file_name("gate.reached").exists());
    project.remove("../gate");
    assert_eq!(project.foretest(&["status", "--wait"]).exits(0).summary()["passed"], 4);
}

#[test]
fn the_build_tool_s_own_jdk_serves_where_java_is_a_stub() {
    if cfg!(windows) {
        return skip("only Homebrew's scripts bring their own JDK");
    }
    let project = Project::fixture("cart");
    let (jdk, maven) = (foretest_java::Jdk::find().unwrap(), which::which("mvn").unwrap());
    let homebrew = format!("JAVA_HOME=\"${{JAVA_HOME:-{}}}\" exec {maven:?} \"$@\"", jdk.home.display());
    let folder = project.root.with_file_name("bin");
    for (name, script) in [("java", "echo 'Unable to locate a Java Runtime.'; exit 1"), ("mvn", &homebrew)] {
        project.write(&format!("../bin/{name}"), format!("#!/bin/sh\n{script}\n"));
        foretest_sys::os::make_executable(&folder.join(name)).unwrap();
    }
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let mut command = foretest(&project, &["run", "--format", "json"]);
    assert!(!Outcome::of(command.env_remove("JAVA_HOME").env("PATH", path)).exits(0).ran().is_empty());
}

/// A default clone on Windows checks a symbolic link out as a line of text.
#[test]
fn the_embedded_files_are_true_copies() {
    let read =
        |path: &str| fs_err::read_to_string(format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    assert_eq!(read("crates/foretest-trigger/src/install/hook.sh"), read("hooks/post-commit"));
    assert_eq!(read("crates/foretest-orchestrator/pipeline.toml"), read("pipeline.toml"));
}
