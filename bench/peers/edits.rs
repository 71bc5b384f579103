//! Draws the edits, from a seed and the project's own text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use foretest_sys::relative_name;
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use regex::bytes::Regex;

use crate::ours::Cold;
use crate::{BuildTool, Options, Result};

/// A statement that changes a method's bytecode and nothing else.
const IDLE_STATEMENT: &[u8] = b" Thread.currentThread();";
const NEW_MEMBERS: &[u8] = b"private static int added; private static int added() { return added; }\n";
/// A project with no more test classes than this is run whole to see what an edit breaks.
const FEW_TEST_CLASSES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    FirstRun,
    Nothing,
    Break,
    BreakWithMembers,
    Harmless,
    Signature,
    WidelyUsed,
    Test,
    Resource,
}

impl Kind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::FirstRun => "first run",
            Self::Nothing => "no change",
            Self::Break => "breaking edit",
            Self::BreakWithMembers => "the same with new members",
            Self::Harmless => "harmless edit",
            Self::Signature => "signature change",
            Self::WidelyUsed => "widely used method",
            Self::Test => "test edit",
            Self::Resource => "resource edit",
        }
    }
}

pub(crate) struct Edit {
    pub(crate) kind: Kind,
    pub(crate) description: String,
    /// New contents, by path from the root.
    files: BTreeMap<String, Vec<u8>>,
    /// The folder of the edited module.
    pub(crate) module: String,
    /// A test that the edit breaks, for the peers that are told the answer.
    pub(crate) answer: Option<String>,
}

impl Edit {
    pub(crate) fn apply(&self, root: &Path) -> Result<()> {
        Ok(self.files.iter().try_for_each(|(path, content)| fs_err::write(root.join(path), content))?)
    }

    pub(crate) fn undo(&self, root: &Path) -> Result<()> {
        Ok(duct::cmd!("git", "checkout", "--quiet", "--", ".").dir(root).run().map(drop)?)
    }

    /// The same edit, and a field and a method at the end of each Java file that it changes.
    fn with_new_members(&self) -> Self {
        let extended = |(path, content): (&String, &Vec<u8>)| {
            let end = content.iter().rposition(|&byte| byte == b'}').unwrap_or(content.len());
            (path.clone(), [&content[..end], NEW_MEMBERS, &content[end..]].concat())
        };
        Self {
            kind: Kind::BreakWithMembers,
            description: self.description.clone(),
            files: self.files.iter().map(extended).collect(),
            module: self.module.clone(),
            answer: self.answer.clone(),
        }
    }

    /// Puts `text` in place of a range of one file.
    fn splice(kind: Kind, (path, content): File<'_>, range: std::ops::Range<usize>, text: &[u8]) -> Self {
        let line = content[..range.start].iter().filter(|&&byte| byte == b'\n').count() + 1;
        let edited = [&content[..range.start], text, &content[range.end..]].concat();
        let module = path.split_once("src/").map_or("", |(module, _)| module).trim_end_matches('/');
        let module = if module.is_empty() { "." } else { module }.to_owned();
        Self {
            kind,
            description: format!("{path}:{line}"),
            files: [(path.clone(), edited)].into(),
            module,
            answer: None,
        }
    }
}

type File<'a> = (&'a String, &'a Vec<u8>);

struct Sources {
    files: BTreeMap<String, Vec<u8>>,
    /// The head of a method with a body. The group is its name.
    method: Regex,
    random: StdRng,
}

pub(crate) fn draw(options: &Options, cold: &Cold, tool: &dyn BuildTool) -> Result<Vec<Edit>> {
    let mut files = BTreeMap::new();
    for path in duct::cmd!("git", "ls-files", "-z").dir(&cold.root).read()?.split_terminator('\0') {
        files.insert(relative_name(&cold.root, &cold.root.join(path)), fs_err::read(cold.root.join(path))?);
    }
    let method = Regex::new(
        r"(?m-u)^[ \t]+public (?:static )?[\w<>\[\], ?]+ ([a-z]\w*)\([^()\n]*\)(?: throws [\w, ]+)? \{",
    )?;
    let mut sources = Sources { files, method, random: StdRng::seed_from_u64(options.seed) };
    let mut edits = sources.breaks(options.breaks, tool)?;
    if edits.is_empty() && options.breaks > 0 {
        return Err("no negated condition broke a test class that is named after its class".into());
    }
    if options.new_members {
        edits.extend(edits.iter().map(Edit::with_new_members).collect::<Vec<_>>());
    }
    let count = options.harmless;
    if count > 0 {
        edits.extend(sources.idle_edits(Kind::Harmless, "src/main/java/", count));
        edits.extend(sources.renamings(count)?);
        edits.extend(sources.widely_used(&cold.tests_by_method()?, count));
        edits.extend(sources.idle_edits(Kind::Test, "src/test/java/", count));
        edits.extend(sources.resource_edits(count));
    }
    Ok(edits)
}

impl Sources {
    fn shuffled(&mut self, folder: &str) -> Vec<String> {
        let mut paths: Vec<String> =
            self.files.keys().filter(|path| path.contains(folder)).cloned().collect();
        paths.shuffle(&mut self.random);
        paths
    }

    /// Negates one condition in each of `count` classes. The build tool, not foretest, says whether that
    /// breaks the test class which is named after the class.
    fn breaks(&mut self, count: usize, tool: &dyn BuildTool) -> Result<Vec<Edit>> {
        let condition = Regex::new(r"(?m-u)^[ \t]+if (\([^\n]*\)) \{")?;
        let mut edits = Vec::new();
        for path in [self.shuffled("src/main/java/"), self.shuffled("src/main/kotlin/")].concat() {
            let conditions: Vec<_> =
                condition.captures_iter(&self.files[&path]).filter_map(|found| found.get(1)).collect();
            let chosen = conditions.choose(&mut self.random);
            let Some((chosen, test_file)) = chosen.filter(|_| edits.len() < count).zip(self.test_of(&path))
            else {
                continue;
            };
            let negated = [b"(!", chosen.as_bytes(), b")"].concat();
            let mut edit = Edit::splice(Kind::Break, (&path, &self.files[&path]), chosen.range(), &negated);
            let class =
                test_file.rsplit("src/test/java/").next().unwrap_or_default().trim_end_matches(".java");
            edit.answer = Some(class.replace('/', "."));
            edit.answer = tool.first_broken_test(&edit)?;
            eprintln!(
                "  {} breaks {}",
                edit.description,
                edit.answer.as_deref().unwrap_or("nothing, or hangs")
            );
            edits.extend(edit.answer.is_some().then_some(edit));
        }
        Ok(edits)
    }

    /// The file of the class's own tests, or an empty name for all tests.
    fn test_of(&self, path: &str) -> Option<String> {
        if self.files.keys().filter(|path| path.contains("src/test/")).count() <= FEW_TEST_CLASSES {
            return Some(String::new());
        }
        let (module, class) =
            (path.split_once("src/main/")?.0, path.strip_suffix(".java")?.rsplit_once('/')?.1);
        let names =
            [format!("/{class}Test.java"), format!("/{class}Tests.java"), format!("/Test{class}.java")];
        let is_its_test = |file: &&String| {
            file.starts_with(&format!("{module}src/test/")) && names.iter().any(|name| file.ends_with(name))
        };
        self.files.keys().find(is_its_test).cloned()
    }

    fn idle_edits(&mut self, kind: Kind, folder: &str, count: usize) -> Vec<Edit> {
        let paths = self.shuffled(folder);
        let edit = |path: &String| {
            let heads: Vec<_> = self.method.find_iter(&self.files[path]).collect();
            let end = heads.choose(&mut self.random)?.end();
            Some(Edit::splice(kind, (path, &self.files[path]), end..end, IDLE_STATEMENT))
        };
        paths.iter().filter_map(edit).take(count).collect()
    }

    /// Edits the methods that the most tests depend on, every overload of each.
    fn widely_used(&self, tests_by_method: &BTreeMap<String, usize>, count: usize) -> Vec<Edit> {
        let mut methods: Vec<_> = tests_by_method.iter().collect();
        methods.sort_by_key(|&(_, tests)| std::cmp::Reverse(tests));
        let edit = |(method, _): (&String, &usize)| {
            let (class, name) = method.split_once('.')?;
            let is_its_file =
                |path: &str| path.contains("src/main/java/") && path.ends_with(&format!("/{class}.java"));
            let (path, content) = self.files.iter().find(|(path, _)| is_its_file(path))?;
            let edited = self.method.replace_all(content, |head: &regex::bytes::Captures<'_>| {
                [&head[0], if &head[1] == name.as_bytes() { IDLE_STATEMENT } else { b"" }].concat()
            });
            let edit = Edit::splice(Kind::WidelyUsed, (path, content), 0..content.len(), &edited);
            (*edited != **content).then(|| Edit { description: method.clone(), ..edit })
        };
        methods.into_iter().filter_map(edit).take(count).collect()
    }

    /// Renames a static method whose long name no other method has, with all its callers.
    fn renamings(&mut self, count: usize) -> Result<Vec<Edit>> {
        let mut edits = Vec::new();
        for path in self.shuffled("src/main/java/") {
            let is_static =
                |head: &regex::bytes::Captures<'_>| head[0].trim_ascii_start().starts_with(b"public static");
            let heads = self
                .method
                .captures_iter(&self.files[&path])
                .filter(|head| is_static(head) && head[1].len() > 15);
            let names: BTreeSet<String> =
                heads.map(|head| String::from_utf8_lossy(&head[1]).into_owned()).collect();
            let Some(name) = names.first().filter(|_| edits.len() < count) else { continue };
            let word = Regex::new(&format!(r"(?-u)\b{name}\b"))?;
            let users =
                self.files.iter().filter(|(path, content)| path.ends_with(".java") && word.is_match(content));
            let renamed = format!("{name}Renamed");
            let files: BTreeMap<_, _> = users
                .map(|(path, content)| {
                    (path.clone(), word.replace_all(content, renamed.as_bytes()).into_owned())
                })
                .collect();
            let edit = Edit::splice(Kind::Signature, (&path, &self.files[&path]), 0..0, b"");
            edits.extend((files.len() > 1).then(|| Edit { description: name.clone(), files, ..edit }));
        }
        Ok(edits)
    }

    /// Adds an empty line to a resource that is text.
    fn resource_edits(&mut self, count: usize) -> Vec<Edit> {
        let paths = self.shuffled("/resources/");
        let edit = |path: &String| {
            let content = &self.files[path];
            Edit::splice(Kind::Resource, (path, content), content.len()..content.len(), b"\n")
        };
        let suits = |path: &&String| {
            let content = &self.files[*path];
            !path.contains("src/site/") && content.ends_with(b"\n") && !content.contains(&0)
        };
        paths.iter().filter(suits).map(edit).take(count).collect()
    }
}
