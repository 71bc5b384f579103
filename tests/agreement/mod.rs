//! foretest and the build tool run the same tests with the same outcomes, whatever the build's settings.
//!
//! A draw is one module with some settings and one edit. `FORETEST_DRAWS` sets the number of random
//! draws for each tool, and `FORETEST_DRAW_SEED` the seed.

mod compare;
mod draw;
mod gradle;
mod maven;
mod sample;

use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::support::has_tool;
use draw::{BuildTool, Draw};

/// Each start of the tool serves this many draws.
const MODULES_A_BUILD: usize = 10;

fn number(variable: &str) -> Option<u64> {
    Some(std::env::var(variable).ok()?.parse().unwrap())
}

/// Without `FORETEST_DRAWS`, the chosen draws and two random ones.
fn agrees(tool: &BuildTool, chosen: &[(&[&str], &str)]) {
    if !has_tool(tool.program) {
        return;
    }
    let seed = number("FORETEST_DRAW_SEED").unwrap_or(1);
    let mut random = StdRng::seed_from_u64(seed);
    let mut draws = Vec::new();
    if number("FORETEST_DRAWS").is_none() {
        draws.extend(chosen.iter().map(|(settings, edit)| Draw::named(tool, settings, edit)));
    }
    draws.extend((0..number("FORETEST_DRAWS").unwrap_or(2)).map(|_| Draw::random(tool, &mut random)));
    let mut differences = Vec::new();
    for (index, batch) in draws.chunks(MODULES_A_BUILD).enumerate() {
        differences.extend(compare::differences(tool, batch));
        println!("{}: build {}, {} differences so far", tool.program, index + 1, differences.len());
    }
    assert!(differences.is_empty(), "with seed {seed}:\n{}", differences.join("\n"));
}

#[test]
fn with_maven() {
    agrees(
        &maven::MAVEN,
        &[
            (
                &["assertions off by -da", "exclude ends in a slash", "two resource folders"],
                "overlay changes",
            ),
            (
                &["profile by optional file", "fails without tests", "include matches nothing"],
                "new test class",
            ),
            (&["copies specs", "old Surefire", "include by regex"], "new spec"),
        ],
    );
}

#[test]
#[ignore = "slow: starts Gradle many times"]
fn with_gradle() {
    agrees(
        &gradle::GRADLE,
        &[
            (&["optional file", "exclude names a folder"], "optional file appears"),
            (&["exclude by closure"], "main code changes"),
            (&["copies specs"], "Java resource changes"),
            (&["filter matches nothing"], "main code changes"),
            (&["filter matches nothing", "exclude names a folder"], "main code changes"),
        ],
    );
}
