//! `foretest eval --dataset`.

use std::path::Path;

use foretest_core::{Event, Result};
use foretest_eval::dataset::{
    self, Assessment, Calibration, Case, Dataset, ForecastOptions, ForecastSummary, Options, Score,
    SimilarityTable, Strategy, StrategySummary,
};
use foretest_report::{Cell, Table, counted};
use serde::Serialize;

use super::{Changes, EvalArgs, print_json};
use crate::cli::Format;
use crate::context::Context;

#[derive(Serialize)]
#[serde(tag = "event", rename = "eval")]
struct Line<'a> {
    case: &'a str,
    strategy: &'a str,
    order: &'a [usize],
    #[serde(skip_serializing_if = "Option::is_none")]
    stop: Option<usize>,
    #[serde(flatten)]
    score: Option<Score>,
    #[serde(skip_serializing_if = "Option::is_none")]
    brier: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    log_loss: Option<f64>,
}

pub(super) fn eval(folder: &Path, args: &EvalArgs, context: &Context) -> Result<()> {
    let dataset = Dataset::load(folder, &context.cancel)?;
    if args.similarity_table {
        return print_similarity_table(&dataset.similarity_table()?, context);
    }
    let mut options = Options {
        changes: match args.changes {
            Some(Changes::Isolated) => dataset::Changes::Isolated,
            Some(Changes::Noisy) | None => dataset::Changes::Noisy,
        },
        strategies: args.strategies(),
        seeded: args.seeded.then(|| args.caught_by.map_or(usize::MAX, usize::from)),
        whole_orders: context.format == Format::Json,
    };
    let mut wanted = ForecastOptions::default();
    wanted.confidence = args.confidence.map(f64::from);
    wanted.learns = args.learn;
    wanted.as_library = args.as_library;
    if args.reliability {
        options.strategies.clear();
    } else if context.format == Format::Json {
        return dataset.assess(&options, wanted, &context.cancel, &mut print_orders);
    } else {
        options.strategies.retain(|strategy| !Strategy::BASELINES.contains(strategy));
        options.strategies.extend(Strategy::BASELINES);
    }
    let (mut cases, mut forecasts) = (Vec::new(), ForecastSummary::default());
    dataset.assess(&options, wanted, &context.cancel, &mut |mut case, assessment| {
        forecasts.add(&case, &assessment);
        case.replays.iter_mut().for_each(|replay| replay.order = Vec::new());
        cases.push(case);
        Ok(())
    })?;
    if args.reliability {
        return context.print(&reliability_table(&forecasts));
    }
    context.print(&summary_table(&dataset::summarise(&cases), &forecasts, args.confidence.is_some()))?;
    explain_table(&cases, context);
    if context.format == Format::Human && options.strategies.contains(&Strategy::Risk) {
        context.show(&Event::notice(
            "The chances of failure, given that the change broke a test, beside what happened:",
        ));
        context.print(&reliability_table(&forecasts))?;
    }
    Ok(())
}

fn print_orders(case: Case, assessment: Assessment) -> Result<()> {
    for (place, replay) in case.replays.iter().enumerate() {
        let calibration = Some(&assessment.calibration).filter(|_| replay.strategy == Strategy::Risk);
        print_json(&Line {
            case: &case.name,
            strategy: replay.strategy.name(),
            order: &replay.order,
            stop: assessment.stops.get(place).map(|stop| stop.tests),
            score: replay.score,
            brier: calibration.and_then(Calibration::brier),
            log_loss: calibration.and_then(Calibration::log_loss),
        })?;
    }
    Ok(())
}

fn reliability_table(forecasts: &ForecastSummary) -> Table {
    let mut table =
        Table::new("eval_reliability", ["project", "chance_up_to_%", "tests", "predicted_%", "failed_%"]);
    for (project, calibration) in forecasts.calibrations() {
        for (end, bin) in calibration.reliability() {
            let percent = |sum: f64| Cell::Number(100.0 * sum / bin.tests as f64, 2);
            let end = Cell::Number(100.0 * end, 1);
            table.row([
                project.as_str().into(),
                end,
                bin.tests.into(),
                percent(bin.expected),
                percent(bin.failed as f64),
            ]);
        }
    }
    table
}

fn summary_table(summaries: &[StrategySummary], forecasts: &ForecastSummary, has_stops: bool) -> Table {
    // An early failure comes after far less than a hundredth of a percent.
    let share = |share: f64| Cell::Number(share * 100.0, 3);
    let columns = [
        "project",
        "strategy",
        "cases",
        "rank",
        "rank_p90",
        "time_%",
        "time_p90_%",
        "time_worst_%",
        "apfd",
        "apfdc",
        "rank_lead",
        "time_lead",
        "lead",
        "brier",
        "log_loss",
    ];
    let stop_columns: &[&str] = if has_stops { &["caught_%", "stop_time_%"] } else { &[] };
    let mut table = Table::new("eval_summary", columns.iter().chain(stop_columns).copied());
    for summary in summaries {
        let StrategySummary { rank, time_share, lead, .. } = summary;
        let leads = lead.iter().flat_map(|lead| [lead.rank, lead.time, lead.overall()]);
        let cells = [
            summary.project.as_str().into(),
            summary.strategy.name().into(),
            summary.cases.into(),
            Cell::Number(rank.median, 1),
            Cell::Number(rank.p90, 1),
            share(time_share.median),
            share(time_share.p90),
            share(time_share.worst),
            Cell::Number(summary.apfd, 3),
            Cell::Number(summary.apfdc, 3),
        ];
        let mut cells: Vec<Cell> = cells.into_iter().chain(leads.map(|lead| Cell::Number(lead, 2))).collect();
        let calibration =
            forecasts.calibrations().get(&summary.project).filter(|_| summary.strategy == Strategy::Risk);
        for score in [Calibration::brier, Calibration::log_loss] {
            cells.push(calibration.and_then(score).map(|score| Cell::Number(score, 4)).into());
        }
        if let Some((caught, time)) = forecasts.caught_and_time(&summary.project, summary.strategy) {
            cells.extend([caught, time].map(|share| Cell::Number(100.0 * share, 1)));
        }
        table.row(cells);
    }
    table
}

fn explain_table(cases: &[Case], context: &Context) {
    context.show(&Event::notice(
        "rank and time_% are medians: the first failure's place, and the share of suite time up to its end.",
    ));
    context.show(&Event::notice(
        "A lead says how many times sooner than method-selection, as a geometric mean.",
    ));
    let unscored =
        cases.iter().filter(|case| case.replays.iter().all(|replay| replay.score.is_none())).count();
    if unscored > 0 {
        context
            .show(&Event::notice(format!("Left out: {} with no reproduced bug.", counted(unscored, "file"))));
    }
}

fn print_similarity_table(found: &SimilarityTable, context: &Context) -> Result<()> {
    let columns = [
        "project",
        "bug",
        "in_paper",
        "tests",
        "paper_tests",
        "sbrm",
        "paper_sbrm",
        "history",
        "paper_history",
        "test",
    ];
    let mut table = Table::new("similarity_rank", columns);
    for row in &found.rows {
        table.row([
            row.project.into(),
            Cell::Count(row.bug.unsigned_abs()),
            row.printed.is_some().into(),
            row.found.tests.into(),
            row.printed.map(|printed| printed.tests).into(),
            row.found.sbrm.into(),
            row.printed.and_then(|printed| printed.sbrm).into(),
            row.found.history.into(),
            row.printed.and_then(|printed| printed.history).into(),
            row.test.as_str().into(),
        ]);
    }
    context.print(&table)?;
    let (rows, exact, near) = (found.printed_rows(), found.rows_within(0), found.rows_within(2));
    context.show(&Event::notice(format!(
        "Of the paper's {rows} rows, {exact} are exact and {near} within two ranks."
    )));
    context.show(&Event::notice(
        "Where more tests fail than it has rows, those that fit worst are marked as not in it.",
    ));
    Ok(())
}
