//! After a save that calls for the build tool, the suites that it cannot change run first.

use crate::support::watching::Piped;
use crate::support::{Outcome, Project, eventually, has_tool};

const PRICES: &str = "core/src/main/java/demo/Prices.java";
const GENERATOR: &str = "generator/src/main/java/demo/Generator.java";
const LOWEST: &str = "PricesTest#lowestIsPositive";
const OFFER: &str = "OfferTest#hasTheLowestPrice";

fn watch(project: &Project, flags: &[&str]) -> Piped {
    let watcher = Piped::start(project.command().args(["watch", "--format", "json"]).args(flags));
    watcher.next_round().exits(0);
    watcher
}

/// The tests that had a result before the build tool was asked.
fn ran_before_asking(round: &Outcome) -> Vec<String> {
    let lines: Vec<&str> = round.stdout.lines().take_while(|line| !line.contains("Asking ")).collect();
    assert!(round.mentions("Asking "), "{}", round.stdout);
    Outcome { code: None, stdout: lines.join("\n"), stderr: String::new() }.ran()
}

fn counts(round: &Outcome) -> [u64; 4] {
    ["passed", "failed", "clean", "pending"].map(|name| round.summary()[name].as_u64().unwrap())
}

#[test]
fn a_library_is_tested_before_the_generator_that_uses_it_runs() {
    if !has_tool("gradle") {
        return;
    }
    let project = Project::fixture("gradle-generator");
    let watcher = watch(&project, &["--no-confirm"]);

    project.edit(PRICES, "return 5", "return 0");
    let round = watcher.next_round().exits(1);
    assert_eq!(ran_before_asking(&round), [LOWEST]);
    assert_eq!((round.events("test").len(), counts(&round)), (2, [0, 2, 2, 0]));
    let plans: Vec<_> =
        round.events("plan").iter().map(|plan| (plan["selected"].as_u64(), plan["total"].as_u64())).collect();
    assert_eq!(plans, [(Some(1), Some(2)), (Some(2), Some(4))]);

    // Only the generated code shows this fault.
    project.edit(PRICES, "return 0", "return 6");
    let round = watcher.next_round().exits(1);
    assert_eq!((ran_before_asking(&round), round.failed()), (vec![LOWEST.into()], vec![OFFER.into()]));
    assert_eq!(counts(&round), [1, 1, 2, 0]);

    project.edit(PRICES, "return 6", "return six");
    assert!(!watcher.next_round().exits(3).mentions("Asking "));
    project.edit(PRICES, "return six", "return 2 + 3");
    assert_eq!(counts(&watcher.next_round().exits(0)), [1, 0, 3, 0]);

    a_save_that_interrupts_gradle_keeps_its_last_answer(&project, &watcher);

    // Only Gradle can put this resource into its jar.
    project.edit("texts/src/main/resources/title.txt", "Shop", "Stall");
    assert_eq!(watcher.next_round().exits(1).failed(), ["OfferTest#hasATitle"]);
}

fn a_save_that_interrupts_gradle_keeps_its_last_answer(project: &Project, watcher: &Piped) {
    let (before, held) = (project.read(GENERATOR), project.root.with_file_name("held"));
    let hold = format!(
        "Files.createFile(Paths.get({held:?}));
        while (Files.exists(Paths.get({held:?}))) {{ java.util.concurrent.locks.LockSupport.parkNanos(10_000_000); }}
        String offer"
    );
    project.edit(GENERATOR, "String offer", &hold);
    eventually("the generator runs", || held.exists());
    project.write(GENERATOR, before);
    assert_eq!(watcher.next_round().summary()["verdict"], "cancelled");
    fs_err::remove_file(held).unwrap();
    let round = watcher.next_round().exits(0);
    assert!(
        round.mentions(
            "(a file in generator/src/main/java changed)"
                .replace('/', std::path::MAIN_SEPARATOR_STR)
                .as_str()
        ),
        "{}",
        round.stdout
    );
}

#[test]
fn fail_fast_leaves_maven_out_once_a_module_that_does_not_wait_is_red() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::fixture("maven-reactor");
    let runs_classes = "<build><plugins><plugin><artifactId>maven-antrun-plugin</artifactId><version>3.1.0</version>
        <executions><execution><phase>generate-sources</phase><goals><goal>run</goal></goals><configuration><target>
        <available classname='shop.Tax' classpathref='maven.compile.classpath' property='has.tax'/>
        </target></configuration></execution></executions></plugin></plugins></build></project>";
    project.edit("app/pom.xml", "</project>", runs_classes);
    let watcher = watch(&project, &["--fail-fast"]);

    project.edit("core/src/main/resources/greeting.txt", "hello", "bye");
    let round = watcher.next_round().exits(1);
    assert_eq!((round.failed(), counts(&round)), (vec!["GreetingTest#greets".into()], [0, 1, 1, 3]));
    assert!(!round.mentions("Asking "), "{}", round.stdout);

    project.edit("core/src/main/resources/greeting.txt", "bye", "hello there");
    let round = watcher.next_round().exits(0);
    assert_eq!(ran_before_asking(&round), ["GreetingTest#greets"]);
    assert_eq!(counts(&round), [1, 0, 4, 0]);

    // The second part runs a test under `always` again, and the plan still counts it once.
    project.write("pipeline.toml", "always = ['*GreetingTest*']");
    watcher.next_round().exits(0);
    project.edit("core/src/main/resources/greeting.txt", "hello there", "hello you");
    let round = watcher.next_round().exits(0);
    assert_eq!((round.events("plan")[1]["selected"].as_u64(), counts(&round)), (Some(1), [1, 0, 4, 0]));
}

#[test]
fn classes_that_were_gradle_s_stay_once_foretest_compiles_them() {
    if !has_tool("gradle") {
        return;
    }
    let project = Project::fixture("gradle-sibling");
    project.write("lib/build.gradle", "plugins { id 'java-library' }\ncompileJava.doLast { }\n");
    project.foretest(&["rank"]).exits(0).says("has to compile the main sources of the module lib");
    let site = "jar.from(new File(projectDir, 'build/site')) { into 'static' }";
    project.write("lib/build.gradle", format!("plugins {{ id 'java-library' }}\n{site}\n"));
    project.foretest(&["rank"]).exits(0).says("because of the task :lib:jar");
    // A licence in its jar is no reason to leave the module to Gradle.
    project.write("lib/LICENSE.md", "Free");
    let licensed = "jar.from(projectDir) { include 'LICENSE.md'; into 'META-INF' }";
    project.write("lib/build.gradle", format!("plugins {{ id 'java-library' }}\n{licensed}\n"));
    project.foretest(&["rank"]).exits(0).says("Compiling 1 file of lib");
}
