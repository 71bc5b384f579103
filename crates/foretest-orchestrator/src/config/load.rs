//! Reads the two configuration files, and says what is wrong with them.

use std::io::Read;
use std::path::Path;

use foretest_core::{Error, Result};
use toml::{Table, Value};

use super::Config;

const LARGEST_FILE: u64 = 1 << 20;

impl Config {
    /// Reads `pipeline.toml` and `pipeline.local.toml` at `root`. Either may be missing.
    pub fn load(root: &Path) -> Result<Self> {
        let mut merged = Table::new();
        for name in [Self::FILE, Self::LOCAL_FILE] {
            if let Some(text) = read(&root.join(name))? {
                toml::from_str::<Self>(&text).map_err(|error| explain(name, &text, &error))?;
                merge(&mut merged, text.parse().map_err(|error| explain(name, &text, &error))?);
            }
        }
        let config: Self = merged.try_into().map_err(|error| explain(Self::FILE, "", &error))?;
        config
            .bn
            .parameters()
            .map_err(|error| Error { message: format!("[bn]: {}", error.message), ..error })?;
        Ok(config)
    }
}

fn read(path: &Path) -> Result<Option<String>> {
    if !path.exists() {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    fs_err::File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)).map_err(
        |error| Error::usage(error.to_string()).with_hint("make it a readable file, or remove it"),
    )?;
    let shown = path.display();
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(
            Error::usage(format!("{shown} is larger than 1 MiB")).with_hint("use globs to shorten it")
        );
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed || text.contains('\0') {
        return Err(Error::usage(format!("{shown} is not UTF-8 text")).with_hint("save it as UTF-8"));
    }
    Ok(Some(text.into_owned()))
}

fn merge(base: &mut Table, over: Table) {
    for (key, value) in over {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(inner)), Value::Table(value)) => merge(inner, value),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

fn explain(name: &str, text: &str, error: &toml::de::Error) -> Error {
    let before = error.span().and_then(|span| text.get(..span.start));
    let line = before.map(|before| before.matches('\n').count());
    let place = line.map_or_else(|| name.to_owned(), |line| format!("{name}, line {}", line + 1));
    let source = line.and_then(|line| text.lines().nth(line)).unwrap_or_default();
    // serde lists the wrong name and then the right ones, each in backticks.
    let message = error.message();
    let mut names = message.split('`').skip(1).step_by(2);
    let kind = [("unknown field", "key"), ("unknown variant", "value")]
        .into_iter()
        .find_map(|(start, kind)| message.starts_with(start).then_some(kind));
    if let (Some(kind), Some(wrong)) = (kind, names.next()) {
        let hint = suggestion(wrong, &names.collect::<Vec<_>>(), kind);
        return Error::usage(format!("{place}: unknown {kind} `{wrong}`")).with_hint(hint);
    }
    let hint = if source.contains(['“', '”', '‘', '’']) {
        "replace the curly quotes with straight ones"
    } else if source.contains('\u{a0}') {
        "replace the no-break space with a plain one"
    } else if source.contains('\\') {
        "write paths with /, or put them in single quotes"
    } else {
        "correct that line; `foretest init --print` shows every key"
    };
    Error::usage(format!("{place}: {message}")).with_hint(hint)
}

fn suggestion(wrong: &str, right: &[&str], kind: &str) -> String {
    let schema = Config::schema();
    let has_key = |table: &serde_json::Value| kind == "key" && table["properties"].get(wrong).is_some();
    if has_key(&schema) {
        return format!("move `{wrong}` above the first [table]");
    }
    let tables = schema["properties"].as_object().into_iter().flatten().filter(|(_, table)| {
        let definition = table["$ref"].as_str().and_then(|path| schema.pointer(path.trim_start_matches('#')));
        definition.is_some_and(has_key)
    });
    let tables: Vec<String> = tables.map(|(name, _)| format!("[{name}]")).collect();
    if !tables.is_empty() {
        return format!("`{wrong}` belongs in {}", tables.join(" or "));
    }
    let distance = |name: &&&str| strsim::damerau_levenshtein(&wrong.to_lowercase(), name);
    right
        .iter()
        .min_by_key(distance)
        .map_or_else(|| "remove it".into(), |name| format!("did you mean `{name}`?"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Strategy;

    fn load(shared: impl AsRef<[u8]>, local: &str) -> Result<Config> {
        let root = tempfile::tempdir().unwrap();
        fs_err::write(root.path().join(Config::FILE), shared).unwrap();
        fs_err::write(root.path().join(Config::LOCAL_FILE), local).unwrap();
        Config::load(root.path())
    }

    fn refusal(shared: impl AsRef<[u8]>) -> String {
        let error = load(shared, "").unwrap_err();
        assert_eq!(error.kind, foretest_core::ErrorKind::Usage);
        format!("{} | {}", error.message, error.hint.unwrap())
    }

    #[test]
    fn the_template_loads_with_and_without_its_examples() {
        assert_eq!(load(Config::TEMPLATE, "").unwrap().bn.parameters().unwrap(), Default::default());
        let is_example = |line: &&str| line.contains(" = ") || line.starts_with("# [");
        let lines = Config::TEMPLATE.lines().filter(|line| !line.starts_with('#') || is_example(line));
        let uncommented: Vec<_> = lines.map(|line| line.trim_start_matches("# ")).collect();
        assert_eq!(load(uncommented.join("\n"), "").unwrap().inputs.len(), 1);
    }

    #[test]
    fn the_local_file_wins_key_by_key() {
        let config = load("strategy = 'bn'\n[bn]\nalpha = 0.5\nthreshold = 1", "[bn]\nalpha = 0.6").unwrap();
        assert_eq!(config.strategy, Some(Strategy::Bn));
        assert_eq!(config.bn.alpha.map(f64::from), Some(0.6));
        assert_eq!(config.bn.threshold.map(f64::from), Some(1.0));
    }

    #[test]
    fn declared_inputs_take_one_glob_of_tests_or_a_list() {
        let tables = "[[inputs]]\ntests = ['A*', 'B*']\nfiles = ['x']\n[[inputs]]\ntests = 'C*'\nfiles = []";
        let inputs = load(tables, "").unwrap().inputs;
        let read: Vec<_> =
            inputs.iter().map(|inputs| format!("{} {}", inputs.tests, inputs.files.len())).collect();
        assert_eq!(read, ["A* 1", "B* 1", "C* 0"]);
        assert!(refusal("[[inputs]]\ntests = []\nfiles = []").contains("line 2: the list names no test"));
        assert!(refusal("[[inputs]]\ntests = 3\nfiles = []").contains("line 2: write a glob in quotes"));
    }

    #[test]
    fn files_saved_on_windows_read_the_same() {
        let text = "\u{feff}strategy = \"sbrm\"\r\nbuild_args = [\"-Dé=1\"]\r\n";
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), &utf16] {
            assert_eq!(load(bytes, "").unwrap().build_args, ["-Dé=1"]);
        }
        assert!(refusal(b"build_args = [\"\xe9\"]").contains("not UTF-8"));
    }

    #[test]
    fn a_mistake_is_named_with_its_line_and_the_next_step() {
        for (text, expected) in [
            ("\nstratgy = 'bn'", "pipeline.toml, line 2: unknown key `stratgy` | did you mean `strategy`?"),
            ("strategy = 'RISK'", "unknown value `RISK` | did you mean `risk`?"),
            ("alpha = 0.5", "`alpha` belongs in [bn]"),
            ("[bn]\nstrategy = 'bn'", "move `strategy` above the first [table]"),
            ("[risk]\nthreshold = 1.5", "line 2: 1.5 is out of range"),
            ("[bn]\nalpha = 0.95", "alpha + delta1 <= 1"),
            ("strategy = “bn”", "curly quotes"),
            ("timeout = 'soon'", "such as 500ms"),
        ] {
            assert!(refusal(text).contains(expected), "{}", refusal(text));
        }
    }

    #[test]
    fn huge_and_deeply_nested_files_are_refused() {
        assert!(refusal("#".repeat(2 << 20)).contains("larger than"));
        assert!(refusal(format!("always = {}", "[".repeat(100_000))).contains("line 1"));
    }
}
