//! Measures foretest and its peers in one run, on the same seeded edits to one real project.
//!
//! `cargo bench --bench peers -- --help` lists the options. Each contender works in its own copy.

mod build_tools;
mod edits;
mod figures;
mod floor;
mod ours;
mod timed;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Parser, ValueEnum};

use build_tools::{Gradle, MavenTest, Selector, TunedMaven};
use edits::{Edit, Kind};
use figures::Figures;
use timed::Measurement;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
struct Options {
    /// A Maven or Gradle project, such as bench/assemble-project makes
    project: PathBuf,
    /// Edits that break a test, each in another class
    #[arg(long, default_value_t = 10)]
    breaks: usize,
    /// Make each of those edits again, with a new field and method in its class
    #[arg(long)]
    new_members: bool,
    /// Seconds between two saves, in which a watcher warms its JVMs up
    #[arg(long, default_value_t = 3)]
    pause: u64,
    /// The goals of tuned Maven, for a build with executions of its own
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "compiler:compile,compiler:testCompile,surefire:test"
    )]
    goals: Vec<String>,
    /// Edits of each of the five kinds that break nothing
    #[arg(long, default_value_t = 2)]
    harmless: usize,
    /// How often foretest and `mvn test` start from a fresh clone
    #[arg(long, default_value_t = 1)]
    first_runs: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Who takes part beside a cold `foretest run` and the project's own build tool
    #[arg(long, value_enum, value_delimiter = ',', default_value = "watch,floor,mvn-test,gradle")]
    with: Vec<Extra>,
    /// Let `mvn test` run to its end, and check that foretest reports each of its failures
    #[arg(long)]
    check: bool,
    /// The home of a JDK that Ekstazi supports, for all contenders
    #[arg(long)]
    jdk: Option<PathBuf>,
    /// The binary to measure
    #[arg(long, default_value = env!("CARGO_BIN_EXE_foretest"))]
    foretest: PathBuf,
    /// Another foretest binary, whose `run` and `watch` take part too
    #[arg(long)]
    against: Option<PathBuf>,
    /// Draw the times to the first failure as SVG
    #[arg(long)]
    chart: Option<PathBuf>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Extra {
    Watch,
    Floor,
    MvnTest,
    Gradle,
    Ekstazi,
    Starts,
}

/// One way to learn whether an edit broke something.
trait Contender {
    fn name(&self) -> &'static str;
    /// Builds and runs whatever it needs before the first edit. Returns that run, if it ran all tests.
    fn prepare(&mut self) -> Result<Option<Measurement>>;
    /// Makes the edit, runs, and undoes the edit. `None` if it has no answer to such an edit.
    fn measure(&mut self, edit: &Edit) -> Result<Option<Measurement>>;
}

/// A build tool, which says what an edit breaks and can then be told that test.
trait BuildTool: Contender {
    fn run_told(&self, edit: &Edit) -> Result<Measurement>;

    fn first_broken_test(&self, edit: &Edit) -> Result<Option<String>>;
}

fn main() -> Result<()> {
    let options = Options::parse();
    if let Some(jdk) = &options.jdk {
        // SAFETY: no other thread has been started yet.
        unsafe { std::env::set_var("JAVA_HOME", jdk) };
    }
    // Ekstazi records no class that lies under /tmp.
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let copy = |name: &str| copy_project(&options.project, &scratch.path().join(name));
    let mut figures = Figures::default();
    let cold_in = |root| ours::Cold { name: ours::COLD, binary: options.foretest.clone(), root };
    let mut cold = cold_in(copy("cold")?);
    let mut tuned: Box<dyn BuildTool> = match options.project.join("pom.xml").is_file() {
        true => Box::new(TunedMaven { root: copy("tuned")?, goals: options.goals.clone() }),
        false => Box::new(Gradle { root: copy("tuned")? }),
    };
    let pause = Duration::from_secs(options.pause);
    prepare(&mut cold, &mut figures)?;
    prepare(&mut *tuned, &mut figures)?;
    let edits = edits::draw(&options, &cold, &*tuned)?;

    let mut contenders: Vec<Box<dyn Contender>> = Vec::new();
    for extra in &options.with {
        let mut contender: Box<dyn Contender> = match extra {
            Extra::Watch => Box::new(ours::Watch::new("foretest watch", copy("watch")?, &cold, pause)?),
            Extra::Floor => Box::new(floor::Floor::new(copy("floor")?)?),
            Extra::MvnTest => Box::new(MavenTest { root: copy("maven")?, to_the_end: options.check }),
            Extra::Gradle => Box::new(Gradle { root: copy("gradle")? }),
            Extra::Ekstazi => Box::new(Selector::ekstazi(copy("ekstazi")?)),
            Extra::Starts => Box::new(Selector::starts(copy("starts")?)),
        };
        match prepare(&mut *contender, &mut figures) {
            Ok(()) => contenders.push(contender),
            Err(error) => println!("{} could not run: {error}", contender.name()),
        }
    }
    let mut other = None;
    if let Some(binary) = options.against.clone() {
        let mut cold = ours::Cold { name: "the other binary's run", binary, root: copy("other-cold")? };
        prepare(&mut cold, &mut figures)?;
        let mut watch = ours::Watch::new("the other binary's watch", copy("other-watch")?, &cold, pause)?;
        prepare(&mut watch, &mut figures)?;
        contenders.push(Box::new(watch));
        other = Some(cold);
    }
    for round in 1..options.first_runs {
        prepare(&mut cold_in(copy(&format!("cold-{round}"))?), &mut figures)?;
        prepare(&mut MavenTest { root: copy(&format!("maven-{round}"))?, to_the_end: true }, &mut figures)?;
    }
    if let Some(edit) = edits.iter().find(|edit| edit.kind == Kind::Break) {
        for _ in 0..5 {
            figures.add(Kind::Nothing, cold.name(), cold.run()?);
            if let Some(other) = &other {
                figures.add(Kind::Nothing, other.name(), other.run()?);
            }
            figures.add(Kind::Nothing, tuned.name(), tuned.run_told(edit)?);
        }
    }
    contenders.splice(0..0, [Box::new(cold) as Box<dyn Contender>, tuned]);
    contenders.extend(other.map(|other| Box::new(other) as Box<dyn Contender>));
    for edit in &edits {
        eprintln!("{}: {}", edit.kind.name(), edit.description);
        for contender in &mut contenders {
            if let Some(measurement) = contender.measure(edit)? {
                figures.add(edit.kind, contender.name(), measurement);
            }
        }
    }
    figures.print()?;
    if let Some(path) = &options.chart {
        fs_err::write(path, figures.chart())?;
    }
    if options.check { figures.check(ours::COLD, build_tools::MAVEN_TEST) } else { Ok(()) }
}

fn prepare(contender: &mut dyn Contender, figures: &mut Figures) -> Result<()> {
    eprintln!("preparing {}", contender.name());
    if let Some(first) = contender.prepare()? {
        figures.add(Kind::FirstRun, contender.name(), first);
    }
    Ok(())
}

fn copy_project(project: &Path, to: &Path) -> Result<PathBuf> {
    duct::cmd!("git", "-c", "advice.detachedHead=false", "clone", "--quiet", project, to).run()?;
    Ok(foretest_sys::os::real_path(to)?)
}
