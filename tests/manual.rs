//! The manual, shell completions and man pages.

use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::support::{Outcome, Project, has_tool};

#[test]
fn bash_completes_commands_and_stages() {
    if !has_tool("bash") {
        return;
    }
    let project = Project::empty();
    let complete = |words: &str| {
        let script = format!(
            "eval \"$(foretest completions bash)\"; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             _foretest foretest \"${{COMP_WORDS[COMP_CWORD]}}\" \"${{COMP_WORDS[COMP_CWORD-1]}}\"; echo \"${{COMPREPLY[@]}}\""
        );
        Outcome::of(project.program("bash").args(["-c", &script])).exits(0).stdout
    };
    assert_eq!(complete("foretest wat"), "watch\n");
    assert_eq!(complete("foretest hook install --stage pre"), "pre-commit pre-push\n");
}

#[test]
fn there_is_a_man_page_for_each_command() {
    let project = Project::empty();
    project.foretest_human(&["man"]).exits(0).says(".TH foretest 1").says("foretest\\-watch(1)");
    project.foretest_human(&["man", "--output", "man1"]).exits(0);
    assert!(project.read("man1/foretest-hook-install.1").contains("\\-\\-stage"));
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The text inside each element that `is_wanted` accepts.
fn texts(page: &Path, is_wanted: impl Fn(&Tag<'_>) -> bool) -> Vec<String> {
    let (mut texts, mut end): (Vec<String>, Option<TagEnd>) = (Vec::new(), None);
    for event in Parser::new(&fs_err::read_to_string(page).unwrap()) {
        match event {
            Event::Start(tag) if is_wanted(&tag) => {
                end = Some(tag.to_end());
                texts.push(String::new());
            }
            Event::Text(text) | Event::Code(text) if end.is_some() => *texts.last_mut().unwrap() += &text,
            Event::End(tag) if end == Some(tag) => end = None,
            _ => {}
        }
    }
    texts
}

fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &String| {
        let kept = heading.chars().filter(|&letter| letter.is_alphanumeric() || " -_".contains(letter));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    texts(page, |tag| matches!(tag, Tag::Heading { .. })).iter().map(anchor).collect()
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let mut pages = vec![repository().join("README.md"), repository().join("CONTRIBUTING.md")];
    let docs = walkdir::WalkDir::new(repository().join("docs")).into_iter();
    pages.extend(
        docs.map(|entry| entry.unwrap().into_path()).filter(|path| path.extension() == Some("md".as_ref())),
    );
    let (mut checked, mut broken) = (0, Vec::new());
    for page in &pages {
        for event in Parser::new_ext(&fs_err::read_to_string(page).unwrap(), Options::ENABLE_TABLES) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event else {
                continue;
            };
            if dest_url.starts_with("https://") {
                continue;
            }
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            checked += 1;
            if !target.exists() || !anchor.is_empty() && !anchors(&target).iter().any(|known| known == anchor)
            {
                broken.push(format!("{}: {dest_url}", page.display()));
            }
        }
    }
    assert!(checked > pages.len(), "hardly any link was found");
    assert_eq!(broken, [""; 0]);
}

#[test]
fn the_guide_s_first_commands_work() {
    if !has_tool("bash") || !has_tool("mvn") {
        return;
    }
    let is_shell =
        |tag: &Tag<'_>| matches!(tag, Tag::CodeBlock(CodeBlockKind::Fenced(name)) if &**name == "sh");
    let script = texts(&repository().join("docs/getting-started.md"), is_shell).concat();
    let project = Project::fixture("cart");
    let outcome = Outcome::of(project.program("bash").args(["-ec", &script])).exits(0);
    outcome.says("No problems found").says("4 passed").says("4 clean, 0 still at risk");
}
