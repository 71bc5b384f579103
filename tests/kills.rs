//! foretest is killed at random moments, and the next run is right all the same.
//!
//! `FORETEST_KILLS` sets the number of trials, and `FORETEST_KILL_SEED` the seed. The seed alone decides
//! each edit and each moment, so a failure's seed replays it.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::support::{Outcome, Project, processes};

/// An edit that can be made and undone, and the tests that fail while it stands.
struct Edit {
    file: &'static str,
    texts: [&'static str; 2],
    breaks: &'static [&'static str],
}

const EDITS: [Edit; 4] = [
    Edit {
        file: "src/main/java/com/acme/Rates.java",
        texts: ["= 10", "= 20"],
        breaks: &["CartTest#addsTax"],
    },
    Edit {
        file: "src/main/java/com/acme/Cart.java",
        texts: ["count * 2", "count * 3"],
        breaks: &["CartTest#doubles", "GateTest#waits"],
    },
    Edit { file: "src/main/resources/currency.txt", texts: ["EUR", "USD"], breaks: &["CurrencyTest#isEuro"] },
    Edit { file: "pom.xml", texts: ["<version>1<", "<version>2<"], breaks: &[] },
];
const BUILD_FILE: usize = 3;

/// A stage of a run: its name, the output that begins it, and the longest wait within it.
type Stage = (&'static str, &'static str, Duration);

const OPENING: Stage = ("opening the store", "", Duration::from_millis(30));
const CAPTURING: Stage = ("capturing", "Asking Maven", Duration::from_secs(2));
const AFTER_AN_EDIT: [Stage; 3] = [
    ("compiling or discovering", r#""event":"step""#, Duration::from_millis(500)),
    ("starting tests", r#""event":"plan""#, Duration::from_millis(300)),
    ("running or recording", r#""event":"test""#, Duration::from_millis(10)),
];

/// One kill. A moment is counted from a stage's start, which holds on a slow machine as on a quick one.
#[derive(Debug)]
struct Kill {
    edit: usize,
    is_store_new: bool,
    stage: Stage,
    delay: Duration,
    /// Undoing the edit makes the sources match what was recorded, while the classes may not.
    is_undone: bool,
}

impl Kill {
    fn draw(random: &mut StdRng) -> Self {
        let edit = if random.random_ratio(1, 12) { BUILD_FILE } else { random.random_range(0..BUILD_FILE) };
        let is_store_new = random.random_ratio(1, 10);
        let stage = if is_store_new {
            // A new store is migrated in a run's first moments.
            OPENING
        } else if edit == BUILD_FILE {
            CAPTURING
        } else {
            AFTER_AN_EDIT[random.random_range(0..AFTER_AN_EDIT.len())]
        };
        let delay = stage.2.mul_f64(random.random());
        Self { edit, is_store_new, stage, delay, is_undone: random.random_bool(0.5) }
    }
}

struct Trial {
    project: Project,
    is_made: [bool; EDITS.len()],
}

impl Trial {
    fn toggle(&mut self, edit: usize) {
        let (Edit { file, texts, .. }, was_made) = (&EDITS[edit], self.is_made[edit]);
        self.project.edit(file, texts[usize::from(was_made)], texts[usize::from(!was_made)]);
        self.is_made[edit] = !was_made;
    }

    /// Checks that a run fails what a full run would.
    fn verify(&self, args: &[&str], when: &str) -> Outcome {
        let made = EDITS.iter().zip(self.is_made).filter(|(_, is_made)| *is_made);
        let mut broken: Vec<&str> = made.flat_map(|(edit, _)| edit.breaks).copied().collect();
        broken.sort_unstable();
        let run = self.project.foretest(args);
        let said = format!("{when}\n{}\n{}", run.stdout, run.stderr);
        assert_eq!(run.failed(), broken, "{said}");
        assert_eq!(run.code, Some(i32::from(!broken.is_empty())), "{said}");
        assert_eq!(run.summary()["pending"], 0, "{said}");
        assert!(!run.stdout.contains("damaged"), "{said}");
        run
    }

    /// Starts a run and kills it. False if it had ended by then.
    fn kill(&self, kill: &Kill) -> bool {
        let mut command = self.project.command();
        command.args(["run", "--format", "json"]).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut run = command.spawn().unwrap();
        let mut lines = BufReader::new(run.stdout.take().unwrap()).lines();
        let (_, mark, _) = kill.stage;
        if !mark.is_empty() {
            lines.find(|line| line.as_ref().unwrap().contains(mark));
        }
        std::thread::sleep(kill.delay);
        run.kill().unwrap();
        run.wait().unwrap().code().is_none()
    }

    fn remove_store(&self) {
        for suffix in ["", "-wal", "-shm"] {
            let _ = std::fs::remove_file(self.project.root.join(format!(".foretest/store.sqlite{suffix}")));
        }
    }
}

#[test]
fn after_a_kill_at_any_moment_the_next_run_is_right() {
    let setting = |name: &str, usual: u64| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let (wanted, seed) = (setting("FORETEST_KILLS", 6), setting("FORETEST_KILL_SEED", 1));
    let mut random = StdRng::seed_from_u64(seed);
    let mut trial = Trial { project: Project::fixture("interrupted"), is_made: [false; EDITS.len()] };
    trial.verify(&["run"], "at first");
    trial.toggle(0);
    trial.verify(&["run"], "after an edit");

    let mut kills = BTreeMap::<&str, u64>::new();
    for number in 1..=wanted {
        let kill = Kill::draw(&mut random);
        trial.toggle(kill.edit);
        if kill.is_store_new {
            trial.remove_store();
        }
        if trial.kill(&kill) {
            *kills.entry(kill.stage.0).or_default() += 1;
        }
        if kill.is_undone {
            trial.toggle(kill.edit);
        }
        let when = format!("FORETEST_KILL_SEED={seed} FORETEST_KILLS={number} replays this: {kill:?}");
        let next = trial.verify(&["run"], &when);
        // The passes from before the kill are still there.
        let is_reached =
            |test: &String| kill.is_store_new || EDITS[kill.edit].breaks.contains(&test.as_str());
        assert!(next.with_status("passed").iter().all(is_reached), "{when}\n{}", next.stdout);
    }
    trial.verify(&["run", "--all"], "at last");
    processes::wait_until_none_in(&trial.project);
    assert!(!kills.is_empty(), "every run had ended before its kill");
    println!("survived these kills in {wanted} trials: {kills:?}");
}
