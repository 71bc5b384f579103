//! Fits the forecast's constants on a data set, and scores each project with constants from the others.
//!
//!     cargo run --release -p foretest-eval --example fit -- FOLDER

use std::path::PathBuf;

use foretest_bn::Constants;
use foretest_core::{Cancel, Error, Result};
use foretest_eval::dataset::Dataset;
use foretest_eval::dataset::fit::{Group, fit};

const CONFIDENCES: [f64; 3] = [0.9, 0.95, 0.99];

fn main() -> Result<()> {
    let folder = std::env::args_os().nth(1).ok_or_else(|| Error::usage("name the data set's folder"))?;
    let groups = Dataset::load(&PathBuf::from(folder), &Cancel::default())?.groups();
    let mut widest_margin: f64 = 0.0;
    for project in groups.chunk_by(|a, b| a.project == b.project) {
        let others: Vec<&Group> = groups.iter().filter(|group| group.project != project[0].project).collect();
        if !others.is_empty() {
            let constants = fit(&others);
            widest_margin = widest_margin.max(constants.margin);
            report(&format!("Fitted without {}", project[0].project), constants, project);
        }
    }
    let mut constants = fit(&groups.iter().collect::<Vec<_>>());
    // A new project may be like any of these, so it gets the most cautious of the margins.
    constants.margin = constants.margin.max(widest_margin);
    report("Fitted on all", constants, &groups);
    Ok(())
}

fn report(title: &str, constants: Constants, groups: &[Group]) {
    println!("{title}: {constants:.2?}");
    for group in groups {
        let figures = group.figures(constants, &CONFIDENCES);
        let kind = if group.is_seeded { "seeded faults" } else { "real bugs" };
        let (brier, log_loss) = (figures.calibration.brier(), figures.calibration.log_loss());
        println!(
            "  {}, {} {kind}: lead {:.2}, Brier score {:.4}, log loss {:.4}",
            group.project,
            figures.cases,
            figures.lead,
            brier.unwrap_or_default(),
            log_loss.unwrap_or_default()
        );
        for (confidence, (caught, time)) in CONFIDENCES.iter().zip(figures.stops) {
            let share = 100.0 * caught as f64 / figures.cases as f64;
            println!(
                "    at {confidence:.2}: caught {caught} ({share:.1}%) in {:.1}% of the time",
                100.0 * time
            );
        }
    }
}
