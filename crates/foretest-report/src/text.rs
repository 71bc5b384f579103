//! Makes text from tests harmless to show, and words numbers.

use std::fmt::Write;

use foretest_core::TestKey;
use foretest_core::event::TestResult;

/// The text on one line. Colour codes are dropped, and other control characters are spelled out.
pub fn one_line(text: &str) -> String {
    spell_out(text, &[])
}

/// Like [`one_line`], but line ends and tabs stay.
pub(crate) fn many_lines(text: &str) -> String {
    spell_out(&text.replace("\r\n", "\n"), &['\n', '\t'])
}

/// Such as `1 test` or `3,573 tests`.
pub fn counted(count: usize, noun: &str) -> String {
    let ending = match (count, noun.ends_with('s')) {
        (1, _) => "",
        (_, true) => "es",
        (_, false) => "s",
    };
    format!("{} {noun}{ending}", number(count))
}

/// Such as `12 ms`, `3.4 s` or `2 min 5 s`.
pub fn duration(seconds: f64) -> String {
    let whole = seconds.round() as u64;
    match seconds {
        ..0.9995 => format!("{:.0} ms", seconds.max(0.0) * 1000.0),
        ..59.95 => format!("{seconds:.1} s"),
        ..3599.5 => format!("{} min {} s", whole / 60, whole % 60),
        _ => format!("{} h {} min", whole / 3600, whole % 3600 / 60),
    }
}

pub(crate) fn number(count: usize) -> String {
    indicatif::HumanCount(count as u64).to_string()
}

/// The id, after its module unless that is the root, and before any unusual execution.
pub(crate) fn test_name(key: &TestKey) -> String {
    let module =
        if matches!(key.module.as_str(), "." | "") { String::new() } else { format!("{}: ", key.module) };
    let is_usual = matches!(key.execution.as_str(), "default-test" | "test" | "");
    let execution = if is_usual { String::new() } else { format!(" ({})", key.execution) };
    one_line(&format!("{module}{}{execution}", key.id))
}

pub(crate) fn case_name(result: &TestResult) -> String {
    match &result.invocation {
        Some(invocation) => format!("{} {}", test_name(&result.key), one_line(invocation)),
        None => test_name(&result.key),
    }
}

/// The first `limit` characters, with a mark if there were more.
pub(crate) fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

fn spell_out(mut text: &str, kept: &[char]) -> String {
    let mut shown = String::with_capacity(text.len());
    while let Some(letter) = text.chars().next() {
        if let Some(rest) = after_colour_code(text) {
            text = rest;
            continue;
        }
        text = &text[letter.len_utf8()..];
        match letter {
            _ if kept.contains(&letter) || !is_unsafe(letter) => shown.push(letter),
            '\n' => shown.push_str("\\n"),
            '\r' => shown.push_str("\\r"),
            '\t' => shown.push_str("\\t"),
            _ => _ = write!(shown, "\\u{:04x}", u32::from(letter)),
        }
    }
    shown
}

// Only colours are dropped: stripping every escape sequence would swallow all that follows an
// unfinished one, and hide a byte that an assertion is about.
fn after_colour_code(text: &str) -> Option<&str> {
    let parameters = text.strip_prefix("\x1b[")?;
    parameters.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == ';').strip_prefix('m')
}

/// Controls, what reorders or breaks a line, and the two characters that XML forbids besides.
fn is_unsafe(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// A chance from 0 to 1. A small one is never shown as none.
pub fn percent(chance: f64) -> String {
    if chance > 0.0 && chance < 0.0001 { "<0.01%".to_owned() } else { format!("{:.2}%", 100.0 * chance) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_go_and_other_controls_are_spelled_out() {
        assert_eq!(one_line("\x1b[1;31mred\x1b[0m é\n\x1b[2J\0\u{202e}"), r"red é\n\u001b[2J\u0000\u202e");
        assert_eq!(many_lines("a\r\n\tb\rc"), "a\n\tb\\rc");
    }

    #[test]
    fn durations_round_into_the_next_unit() {
        let shown = [0.0123, 0.9999, 59.99, 125.0, 3599.9].map(duration);
        assert_eq!(shown, ["12 ms", "1.0 s", "1 min 0 s", "2 min 5 s", "1 h 0 min"]);
    }
}
