// What `foretest_report` exported at 50c573c. Written by `.ci/exports/generate`.

use crate::*;

const _: fn(foretest_report::Cell) = |value| {
    use foretest_report::Cell as Enum;
    use Enum::Text as _;
    match value {
        Enum::Text(field0) => { let _: (String,) = (field0,); }
        Enum::Count(field0) => { let _: (u64,) = (field0,); }
        Enum::Number(field0, field1) => { let _: (f64, usize) = (field0, field1); }
        Enum::Share(field0) => { let _: (f64,) = (field0,); }
        Enum::Flag(field0) => { let _: (bool,) = (field0,); }
        Enum::Empty => {}
    }
};
const _: fn() = { fn has<T: Clone + PartialEq + From<&'static str> + From<bool> + From<f64> + From<Option<usize>> + From<String> + From<usize> + Debug + Send + Sync>() {} has::<foretest_report::Cell> };

const _: fn(foretest_report::Format) = |value| {
    use foretest_report::Format as Enum;
    use Enum::Human as _;
    match value {
        Enum::Human => {}
        Enum::Json => {}
        Enum::Csv => {}
    }
};
const _: fn() = { fn has<T: Clone + Eq + PartialEq + Default + Debug + Copy + Send + Sync>() {} has::<foretest_report::Format> };

const _: fn(&Path) -> Option<foretest_report::Github> = foretest_report::Github::from_environment;
const _: () = { fn calls(log: impl std::io::Write + Send + 'static, summary_file: Option<PathBuf>, project_folder: &Path) -> foretest_report::Github { foretest_report::Github::new(log, summary_file, project_folder) } };
const _: fn() = { fn has<T: foretest_report::Reporter + Send>() {} has::<foretest_report::Github> };

const _: fn(foretest_report::HtmlReport) -> (String, Vec<foretest_core::event::Event>, Vec<foretest_report::PastRun>, Vec<foretest_report::TestPast>) = |foretest_report::HtmlReport { project, events, runs, tests }| (project, events, runs, tests);
const _: fn(&foretest_report::HtmlReport, &Path) -> foretest_core::Result<()> = foretest_report::HtmlReport::write;
const _: fn() = { fn has<T: Clone + Default + Debug + Send + Sync>() {} has::<foretest_report::HtmlReport> };

const _: () = { fn names<W: std::io::Write>() { let _: fn(W) -> foretest_report::JsonLines<W> = foretest_report::JsonLines::new; } };
const _: () = { fn names<W: std::io::Write>() { let _: fn(foretest_report::JsonLines<W>, u64) -> foretest_report::JsonLines<W> = foretest_report::JsonLines::with_round; } };
const _: () = { fn calls<W: std::io::Write>(this: &mut foretest_report::JsonLines<W>, fields: &impl serde::Serialize) -> foretest_core::Result<()> { foretest_report::JsonLines::write(this, fields) } };
const _: fn() = { fn has<T: Debug + Send + Sync>() {} has::<foretest_report::JsonLines<usize>> };
const _: fn() = { fn has<T: foretest_report::Reporter>() {} has::<foretest_report::JsonLines<Vec<u8>>> };

const _: () = { fn calls(path: impl Into<PathBuf>) -> foretest_report::JunitFile { foretest_report::JunitFile::new(path) } };
const _: fn() = { fn has<T: foretest_report::Reporter + Debug + Send + Sync>() {} has::<foretest_report::JunitFile> };

const _: fn(foretest_report::PastRun) -> (u64, foretest_core::event::Summary) = |foretest_report::PastRun { ended_at, summary }| (ended_at, summary);
const _: fn() = { fn has<T: Clone + Debug + Send + Sync>() {} has::<foretest_report::PastRun> };

const _: () = {
    struct Implementor;
    impl foretest_report::Reporter for Implementor {
        fn event(self: &mut Self, _: &foretest_core::event::Event) -> foretest_core::Result<()> { unreachable!() }
    }
    const _: fn(&mut Implementor, &foretest_core::event::Event) -> foretest_core::Result<()> = foretest_report::Reporter::event;
};
const _: Option<&dyn foretest_report::Reporter> = None;

const _: () = { fn calls(event: &str, columns: impl IntoIterator<Item = impl Into<String>>) -> foretest_report::Table { foretest_report::Table::new(event, columns) } };
const _: () = { fn calls(this: &mut foretest_report::Table, cells: impl IntoIterator<Item = foretest_report::Cell>) { foretest_report::Table::row(this, cells) } };
const _: fn(&foretest_report::Table, foretest_report::Format) -> foretest_core::Result<String> = foretest_report::Table::render;
const _: fn(&foretest_report::Table, foretest_report::Format, &mut dyn std::io::Write) -> foretest_core::Result<()> = foretest_report::Table::write;
const _: fn() = { fn has<T: Clone + Debug + Send + Sync>() {} has::<foretest_report::Table> };

const _: fn(foretest_report::TerminalOptions) -> foretest_report::Terminal = foretest_report::Terminal::new;
const _: () = { fn calls(out: impl std::io::Write + Send + 'static, options: foretest_report::TerminalOptions) -> foretest_report::Terminal { foretest_report::Terminal::writing_to(out, options) } };
const _: fn() = { fn has<T: foretest_report::Reporter + Send>() {} has::<foretest_report::Terminal> };

const _: fn(foretest_report::TerminalOptions) -> (bool, bool, bool, bool, bool) = |foretest_report::TerminalOptions { color, progress_bar, ranks, timings, ci_log }| (color, progress_bar, ranks, timings, ci_log);
const _: fn() -> foretest_report::TerminalOptions = foretest_report::TerminalOptions::detect;
const _: fn() = { fn has<T: Clone + Default + Debug + Copy + Send + Sync>() {} has::<foretest_report::TerminalOptions> };

const _: fn(foretest_report::TestPast) -> (foretest_core::TestKey, f64, u32) = |foretest_report::TestPast { key, seconds, flakes }| (key, seconds, flakes);
const _: fn() = { fn has<T: Clone + Debug + Send + Sync>() {} has::<foretest_report::TestPast> };

const _: fn(foretest_report::Wording) -> (bool,) = |foretest_report::Wording { color }| (color,);
const _: foretest_report::Wording = foretest_report::Wording::PLAIN;
const _: fn(foretest_report::Wording, &foretest_core::event::Plan) -> String = foretest_report::Wording::plan;
const _: fn(foretest_report::Wording, &foretest_core::event::TestResult) -> String = foretest_report::Wording::failure;
const _: fn(foretest_report::Wording, &foretest_core::event::TestResult) -> String = foretest_report::Wording::result;
const _: fn(foretest_report::Wording, &foretest_core::Error) -> String = foretest_report::Wording::error;
const _: fn(foretest_report::Wording, &str) -> String = foretest_report::Wording::notice;
const _: fn(foretest_report::Wording, &foretest_core::event::Summary) -> String = foretest_report::Wording::summary;
const _: fn() = { fn has<T: Clone + Debug + Copy + Send + Sync>() {} has::<foretest_report::Wording> };

const _: fn(usize, &str) -> String = foretest_report::counted;

const _: fn(f64) -> String = foretest_report::duration;

const _: fn(&foretest_bn::ClassNetwork) -> String = foretest_report::network::dot;

const _: fn(&foretest_bn::ClassNetwork) -> foretest_core::Result<String> = foretest_report::network::prob_model_xml;

const _: fn(&foretest_bn::ClassNetwork, foretest_bn::Parameter, &[foretest_bn::Parameters]) -> foretest_report::Table = foretest_report::network::sweep;

const _: fn(&foretest_bn::ClassNetwork, foretest_report::Format) -> foretest_core::Result<String> = foretest_report::network::tables;

const _: fn(&str) -> String = foretest_report::one_line;

const _: fn(&mut dyn std::io::Write, &str) -> foretest_core::Result<()> = foretest_report::print;

const _: fn(&Path, &str) -> foretest_core::Result<()> = foretest_report::write_file;
