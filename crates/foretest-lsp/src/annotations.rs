//! What there is to say about each class, method and test of a file: lenses, hovers and actions.

use foretest_orchestrator::{FileReach, MethodReach, Target, TestInfo, TestState};
use foretest_report::{counted, one_line};
use lsp_types::{CodeLens, Command, Position, Range};

use crate::commands;
use crate::outline::{self, Declaration};
use crate::problems::{Problems, method_name, short_name};

/// The tests whose reasons or output a hover gives.
const MOST_IN_A_HOVER: usize = 15;
const MOST_OUTPUT_LINES: usize = 30;

/// One declaration, with its tests.
pub(crate) struct Annotation<'a> {
    pub(crate) declaration: &'a Declaration,
    pub(crate) subject: Subject<'a>,
}

pub(crate) enum Subject<'a> {
    Method(&'a MethodReach),
    /// One method is several tests if subclasses or suites each run it.
    Test(Vec<&'a TestInfo>),
    TestClass(Vec<&'a TestInfo>),
}

pub(crate) fn annotate<'a>(declarations: &'a [Declaration], reach: &'a FileReach) -> Vec<Annotation<'a>> {
    let mut methods: Vec<Option<&MethodReach>> = vec![None; declarations.len()];
    for method in &reach.methods {
        // A bridge method may fit the same declaration, and fewer tests pass through it.
        if let Some(place) = outline::find(declarations, &method.method)
            && methods[place].is_none_or(|other| other.reaching < method.reaching)
        {
            methods[place] = Some(method);
        }
    }
    let annotation = |(declaration, method): (&'a Declaration, Option<&'a MethodReach>)| {
        let nested = format!("{}$", declaration.class);
        let tests = reach.tests.iter().filter(|declared| match &declaration.method {
            Some(name) => method_name(&declared.test.key) == name && declaration.is_in(&declared.class),
            None => {
                declaration.is_in(&declared.class)
                    || declared.class.rsplit('/').next().is_some_and(|own| own.starts_with(&nested))
            }
        });
        let tests: Vec<&TestInfo> = tests.map(|declared| &declared.test).collect();
        let subject = match &declaration.method {
            _ if tests.is_empty() => Subject::Method(method?),
            Some(_) => Subject::Test(tests),
            None => Subject::TestClass(tests),
        };
        Some(Annotation { declaration, subject })
    };
    declarations.iter().zip(methods).filter_map(annotation).collect()
}

impl Annotation<'_> {
    pub(crate) fn has_name_at(&self, position: Position) -> bool {
        let Range { start, end } = self.declaration.name_range;
        (start..=end).contains(&position)
    }

    pub(crate) fn lenses(&self, problems: &Problems) -> Vec<CodeLens> {
        let mut commands = vec![self.command(commands::RUN, self.title(problems))];
        if !matches!(self.subject, Subject::Method(_)) {
            commands.push(self.command(commands::DEBUG, "debug".into()));
        }
        commands.extend(self.show_output(problems, "output"));
        let lens =
            |command| CodeLens { range: self.declaration.name_range, command: Some(command), data: None };
        commands.into_iter().map(lens).collect()
    }

    /// For editors that show no lens.
    pub(crate) fn actions(&self, problems: &Problems) -> Vec<Command> {
        let what = match &self.subject {
            Subject::Method(method) if method.reaching == 0 => return Vec::new(),
            Subject::Method(method) => format!("the tests that reach {}", method.method),
            Subject::Test(tests) => format!("the test {}", method_name(&tests[0].key)),
            Subject::TestClass(_) => format!("the tests of {}", self.declaration.class),
        };
        let run = self.command(commands::RUN, format!("Run {what}"));
        let debug = self.command(commands::DEBUG, format!("Debug {what}"));
        [run, debug].into_iter().chain(self.show_output(problems, "Show the failing test's output")).collect()
    }

    /// Markdown, in which all that comes from the project stands as code.
    pub(crate) fn hover(&self, problems: &Problems) -> String {
        let (tests, total): (Vec<&TestInfo>, usize) = match &self.subject {
            Subject::Method(method) => (method.tests.iter().collect(), method.reaching),
            Subject::Test(tests) | Subject::TestClass(tests) => (tests.clone(), tests.len()),
        };
        let mut lines = Vec::new();
        for test in tests.iter().take(MOST_IN_A_HOVER) {
            let (name, state) = (short_name(&test.key), state_of(test, problems));
            lines.push(one_line(&format!("{}  {name}: {}", state.words(), test.reasons.join("; "))));
            let Some(problem) = problems.of(&test.key).first() else { continue };
            lines.extend(problem.message().lines().map(|line| format!("  {line}")));
            if let (Subject::Test(_), Some(failure)) = (&self.subject, &problem.result.failure) {
                let output: Vec<&str> = failure.output.lines().collect();
                let last = &output[output.len().saturating_sub(MOST_OUTPUT_LINES)..];
                lines.extend(last.iter().map(|line| format!("  | {}", one_line(line))));
            }
        }
        if total > MOST_IN_A_HOVER {
            lines.push(format!("and {} more", total - MOST_IN_A_HOVER));
        }
        let (title, text) = (format!("**foretest:** {}", self.title(problems)), lines.join("\n"));
        let fence = "`".repeat(3 + text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0));
        if text.is_empty() { title } else { format!("{title}\n\n{fence}text\n{text}\n{fence}") }
    }

    fn title(&self, problems: &Problems) -> String {
        let count = |tests: &[&TestInfo], state| {
            tests.iter().filter(|test| state_of(test, problems) == state).count()
        };
        let (total, failing, at_risk) = match &self.subject {
            Subject::Method(method) if method.reaching + method.unrecorded == 0 => {
                return "no test reaches this".into();
            }
            Subject::Method(method) if method.reaching == 0 => {
                return format!(
                    "no recorded test reaches this; {} not recorded",
                    counted(method.unrecorded, "test")
                );
            }
            Subject::Method(method) => (method.reaching, method.failing, method.at_risk),
            Subject::Test(tests) if tests.len() == 1 => return state_of(tests[0], problems).words().into(),
            Subject::Test(tests) | Subject::TestClass(tests) => {
                (tests.len(), count(tests, TestState::Failed), count(tests, TestState::AtRisk))
            }
        };
        let troubled = [(failing, TestState::Failed), (at_risk, TestState::AtRisk)]
            .into_iter()
            .filter(|&(count, _)| count > 0);
        let troubled: String =
            troubled.map(|(count, state)| format!(", {count} {}", state.words())).collect();
        counted(total, "test") + &troubled
    }

    fn command(&self, name: &str, title: String) -> Command {
        let targets = match &self.subject {
            Subject::Method(method) => vec![Target::Reaching(vec![method.method.clone()])],
            Subject::Test(tests) | Subject::TestClass(tests) => {
                tests.iter().map(|test| Target::Test(test.key.clone())).collect()
            }
        };
        commands::with_arguments(name, title, &targets)
    }

    fn show_output(&self, problems: &Problems, title: &str) -> Option<Command> {
        let Subject::Test(tests) = &self.subject else { return None };
        let failing = tests.iter().find(|test| !problems.of(&test.key).is_empty())?;
        Some(commands::with_arguments(commands::SHOW_OUTPUT, title.into(), &[&failing.key]))
    }
}

/// A failure of the run that is under way is not in the analysis yet.
fn state_of(test: &TestInfo, problems: &Problems) -> TestState {
    if problems.of(&test.key).is_empty() { test.state } else { TestState::Failed }
}
