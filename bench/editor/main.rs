//! Times what an editor waits for: the diagnostic after a save, and lenses and hovers while tests run.
//!
//! `cargo bench --bench editor -- --help` lists the options.

mod peer;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Parser;
use foretest_report::{Cell, Format, Table};
use serde_json::json;

use peer::{Editor, Watch};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Nobody saves twice in less time. It is when the spare JVM warms up.
const PAUSE: Duration = Duration::from_secs(3);

#[derive(Parser)]
struct Options {
    /// A git repository that may be edited, such as bench/assemble-project or bench/generate-project makes
    project: PathBuf,
    /// The source file to break, from the project's root. Its lenses are timed too
    file: PathBuf,
    /// Text in that file
    old: String,
    /// What takes its first place there, and makes a test fail
    new: String,
    /// Breaking saves in each turn
    #[arg(long, default_value_t = 5)]
    saves: usize,
    /// How often `watch`, an editor, and both together each have a turn
    #[arg(long, default_value_t = 3)]
    turns: usize,
    /// Further files whose lenses are timed, the largest first
    #[arg(long, default_value_t = 20)]
    files: usize,
    /// The binary to measure
    #[arg(long, default_value = env!("CARGO_BIN_EXE_foretest"))]
    foretest: PathBuf,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

/// Milliseconds, by who hosts the session and by what was waited for.
#[derive(Default)]
struct Figures(BTreeMap<(&'static str, &'static str), Vec<f64>>);

fn main() -> Result<()> {
    let mut options = Options::parse();
    options.project = foretest_sys::os::real_path(&options.project)?;
    options.file = options.project.join(&options.file);
    let Options { foretest, project, .. } = &options;
    // Tests that are red from the start go into the baseline, as a user would put them there.
    duct::cmd!(foretest, "run").dir(project).stderr_null().unchecked().run()?;
    duct::cmd!(foretest, "baseline").dir(project).stderr_null().run()?;

    let mut figures = Figures::default();
    for _ in 0..options.turns {
        time_saves(&options, Some(&mut Watch::start(foretest, project)?), None, &mut figures)?;
        time_saves(&options, None, Some(&mut Editor::start(foretest, project)?), &mut figures)?;
        let mut watch = Watch::start(foretest, project)?;
        let mut editor = Editor::start(foretest, project)?;
        watch.end_of_round()?;
        time_saves(&options, Some(&mut watch), Some(&mut editor), &mut figures)?;
    }
    time_questions(&options, "editor", &mut figures)?;
    let _watch = Watch::start(foretest, project)?;
    time_questions(&options, "watch and editor", &mut figures)?;
    figures.print()
}

fn time_saves(
    options: &Options,
    mut watch: Option<&mut Watch>,
    mut editor: Option<&mut Editor>,
    figures: &mut Figures,
) -> Result<()> {
    let users = match (&watch, &editor) {
        (Some(_), Some(_)) => "watch and editor",
        (Some(_), None) => "watch",
        (None, _) => "editor",
    };
    let original = fs_err::read_to_string(&options.file)?;
    let broken = original.replacen(&options.old, &options.new, 1);
    if broken == original {
        return Err(format!("{} has no `{}`", options.file.display(), options.old).into());
    }
    for (text, is_broken) in [(&broken, true), (&original, false)].repeat(options.saves) {
        std::thread::sleep(if is_broken { PAUSE } else { Duration::ZERO });
        let saved = Instant::now();
        fs_err::write(&options.file, text)?;
        if let Some(watch) = &mut watch {
            if is_broken {
                figures.add(users, "save to red", watch.failure()? - saved);
            }
            watch.end_of_round()?;
        }
        if let Some(editor) = &mut editor {
            if is_broken {
                figures.add(users, "save to diagnostic", editor.failure()? - saved);
            }
            editor.end_of_round()?;
        }
    }
    Ok(())
}

fn time_questions(options: &Options, users: &'static str, figures: &mut Figures) -> Result<()> {
    let mut editor = Editor::start(&options.foretest, &options.project)?;
    editor.run_all()?;
    let mut files = largest_sources(&options.project, options.files)?;
    files.retain(|file| *file != options.file);
    for file in files.iter().chain([&options.file]) {
        let (uri, mut text) = (peer::uri(file), String::from_utf8_lossy(&fs_err::read(file)?).into_owned());
        let document = json!({"uri": uri, "languageId": "java", "version": 0, "text": text});
        editor.notify("textDocument/didOpen", json!({"textDocument": document}))?;
        let mut ask = |editor: &mut Editor, what, method, params| -> Result<_> {
            std::thread::sleep(Duration::from_millis(50));
            let (answer, time) = editor.ask(method, params)?;
            figures.add(users, what, time);
            Ok(answer)
        };
        let whole = json!({"textDocument": {"uri": uri}});
        let lenses = ask(&mut editor, "first lenses of a file", "textDocument/codeLens", whole.clone())?;
        let place = json!({"textDocument": {"uri": uri}, "position": lenses[0]["range"]["start"]});
        if ask(&mut editor, "hover", "textDocument/hover", place)?.is_null() {
            return Err(format!("{} has no hover", file.display()).into());
        }
        text.insert(text.rfind('}').unwrap_or_default(), ' ');
        let change = json!({"textDocument": {"uri": uri, "version": 1}, "contentChanges": [{"text": text}]});
        editor.notify("textDocument/didChange", change)?;
        ask(&mut editor, "lenses after a keystroke", "textDocument/codeLens", whole)?;
    }
    if !editor.is_running {
        return Err("the tests ended before the questions did: ask about fewer --files".into());
    }
    Ok(())
}

fn largest_sources(project: &Path, count: usize) -> Result<Vec<PathBuf>> {
    let listed = duct::cmd!("git", "ls-files", "-z", "*.java").dir(project).read()?;
    let mut files: Vec<PathBuf> = listed.split_terminator('\0').map(|file| project.join(file)).collect();
    files.sort_by_cached_key(|file| std::cmp::Reverse(file.metadata().map_or(0, |found| found.len())));
    files.truncate(count);
    Ok(files)
}

impl Figures {
    fn add(&mut self, users: &'static str, what: &'static str, time: Duration) {
        self.0.entry((what, users)).or_default().push(time.as_secs_f64() * 1000.0);
    }

    fn print(self) -> Result<()> {
        let mut table = Table::new("benchmark", ["wait", "with", "times", "median_ms", "p90_ms", "worst_ms"]);
        for ((what, users), mut times) in self.0 {
            times.sort_by(f64::total_cmp);
            let at = |percent: usize| Cell::Number(times[(times.len() * percent).div_ceil(100) - 1], 1);
            let count = Cell::Count(times.len() as u64);
            table.row([Cell::Text(what.into()), Cell::Text(users.into()), count, at(50), at(90), at(100)]);
        }
        Ok(table.write(Format::Human, &mut std::io::stdout())?)
    }
}
