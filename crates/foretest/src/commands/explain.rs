//! `foretest explain`.

use clap::Args;
use foretest_core::{Event, Result, exit_code};
use foretest_orchestrator::config::AtConfidence;
use foretest_orchestrator::{Answer, Chance, Explanation, MethodReach, Pipeline, Question, Selection};
use foretest_report::{JsonLines, counted, duration, one_line, percent};
use foretest_server::ask_session;
use serde::Serialize;
use serde_json::json;

use crate::cli::Format;
use crate::commands::run::may_use_session;
use crate::context::Context;
use crate::flags::{BuildFlags, SelectionFlags};
use crate::previous::PreviousFlags;

/// Dependencies that are listed without `--dependencies`.
const DEPENDENCIES_SHOWN: usize = 8;
/// The same for the tests of each method, where there are several methods.
const TESTS_SHOWN: usize = 10;

/// Say why a test is at risk or clean, and what makes up its priority; or which tests reach a method
#[derive(Debug, Args)]
#[command(after_help = "Examples:\n  foretest explain 'CartTest#addsTax'\n  foretest explain Cart.total")]
pub(crate) struct ExplainArgs {
    /// A test, a test class or a glob; or a method, a class or a source file
    #[arg(value_name = "NAME")]
    name: String,
    /// List all that the test depends on, or all tests of each method
    #[arg(long)]
    dependencies: bool,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    previous: PreviousFlags,
    #[command(flatten)]
    build: BuildFlags,
}

#[derive(Serialize)]
#[serde(tag = "event", rename = "explain")]
struct Line<'a> {
    #[serde(flatten)]
    explanation: &'a Explanation,
    #[serde(flatten)]
    chance: &'a Chance,
}

pub(crate) fn explain(args: &ExplainArgs, context: &Context) -> Result<u8> {
    let previous = args.previous.open(context)?;
    let selection = Selection { previous: previous.folder.clone(), ..args.selection.selection() };
    let workspace = context.workspace(&args.build.build_args)?;
    let workspace = args.selection.configure(workspace, AtConfidence::Stop);
    let question =
        context.file_named(&args.name).map_or_else(|| Question::Name(args.name.clone()), Question::File);
    let emit = &mut |event| {
        if !matches!(event, Event::Timings { .. }) {
            context.show(&event);
        }
    };
    let ask = || ask_session(&workspace, &question, &selection, &context.cancel, emit);
    let answer = match may_use_session(&workspace).then(ask).flatten() {
        Some(answer) => answer?,
        None => Pipeline::open(workspace)?.ask(&question, &selection, &context.cancel, emit)?,
    };
    let (mut json, is_json) = (JsonLines::new(std::io::stdout()), context.format == Format::Json);
    let print = |text: String| foretest_report::print(&mut std::io::stderr(), &text);
    match answer {
        Answer::Tests(tests) if is_json => {
            tests.iter().try_for_each(|(explanation, chance)| json.write(&Line { explanation, chance }))?
        }
        Answer::Tests(tests) => print(
            tests
                .iter()
                .map(|(explanation, chance)| describe(explanation, chance, args.dependencies))
                .collect(),
        )?,
        Answer::Methods(methods) if is_json => {
            methods.iter().try_for_each(|reach| json.write(&reach_line(reach)))?
        }
        Answer::Methods(methods) => {
            let most = if args.dependencies || methods.len() == 1 { usize::MAX } else { TESTS_SHOWN };
            print(methods.iter().map(|reach| describe_reach(reach, most)).collect())?
        }
        Answer::Ranks(..) => {}
    }
    Ok(exit_code::OK)
}

fn reach_line(reach: &MethodReach) -> serde_json::Value {
    json!({
        "event": "reach",
        "class": reach.method.class().map(|class| class.replace('/', ".")),
        "method": reach.method.to_string(),
        "tests": reach.tests,
        "unrecorded": reach.unrecorded,
    })
}

fn describe_reach(reach: &MethodReach, most_tests: usize) -> String {
    let mut lines = vec![match reach.reaching {
        0 => format!("No test is known to reach {}.", reach.method),
        count => format!("{} is reached by {}:", reach.method, counted(count, "test")),
    }];
    for test in reach.tests.iter().take(most_tests) {
        let module = if test.key.module == "." { String::new() } else { format!(" in {}", test.key.module) };
        lines.push(format!("  - {}{module} ({})", test.key.id, test.state.words()));
    }
    if reach.reaching > most_tests {
        lines.push("    (--dependencies lists the rest)".to_owned());
    }
    if reach.unrecorded > 0 {
        lines.push(format!(
            "  It may also be reached by {} with no record.",
            counted(reach.unrecorded, "test")
        ));
    }
    lines.iter().map(|line| format!("{}\n", one_line(line))).collect()
}

fn describe(explanation: &Explanation, chance: &Chance, every_dependency: bool) -> String {
    let Explanation { rank, depends_on, failures, flakes, .. } = explanation;
    let module = if rank.key.module == "." { String::new() } else { format!(" in {}", rank.key.module) };
    let mut lines =
        vec![format!("{}{module} is {}. It:", rank.key.id, if rank.pending { "at risk" } else { "clean" })];
    lines.extend(rank.reasons.iter().map(|reason| format!("  - {reason}")));
    let place = explanation.place.map_or("not selected".to_owned(), |place| format!("number {place} to run"));
    lines.push(format!(
        "  Priority {:.4}, about {}, {place}.",
        rank.priority,
        duration(rank.estimated_seconds)
    ));
    lines.extend(
        explanation.contributions.iter().map(|(change, chance)| format!("    {chance:.4} from {change}")),
    );
    lines.push(format!("  Probability of failure {}.", percent(chance.probability)));
    lines.extend(chance.probability_reasons.iter().map(|reason| format!("    {reason}")));
    if *failures > 0 {
        lines.push(format!(
            "  It has turned red {}, {flakes} of them flaky.",
            counted(*failures as usize, "time")
        ));
    }
    if !depends_on.is_empty() {
        let shown =
            if every_dependency { depends_on.len() } else { DEPENDENCIES_SHOWN.min(depends_on.len()) };
        lines.push(format!("  Its latest record depends on {}:", counted(depends_on.len(), "thing")));
        lines.extend(depends_on[..shown].iter().map(|input| format!("    {input}")));
        lines.extend((shown < depends_on.len()).then(|| "    (--dependencies lists the rest)".to_owned()));
    }
    lines.iter().map(|line| format!("{}\n", one_line(line))).collect()
}
