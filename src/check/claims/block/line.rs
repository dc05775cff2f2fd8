//! One line of a block, compared with one line of a message.

use crate::redact::placeholder;
use crate::text::{english, word};

/// The line with single spaces and no counters in its placeholders, since a case and a log number those
/// separately.
pub fn squeezed(line: &str) -> String {
    let mut text = String::with_capacity(line.len());
    for word in line.split_whitespace() {
        text.extend([if text.is_empty() { "" } else { " " }, word]);
    }
    if text.contains('‹') { placeholder::without_counters(&text) } else { text }
}

/// A blank line, or one that stands for those left out: `…`, `// ...`, `[... 40 lines ...]`.
pub fn is_elision(line: &str) -> bool {
    let line = line.trim().trim_start_matches(['/', '#', '*', '[', '(', '<', '-', ' ']);
    let inside = line.trim_end_matches([']', ')', '>', '*', '/', ' ']);
    let has_dots = inside == "..." || (inside.starts_with("... ") && inside.ends_with("..."));
    let has_ellipsis = line.starts_with(['…', '⋮', '⋯']) && !line.contains(['(', '=', ':']);
    line.is_empty() || has_dots || has_ellipsis
}

/// A line without a prompt or a diff's sign.
pub fn without_margin(line: &str) -> &str {
    ["$ ", "❯ ", "> ", "% ", "+", "-"]
        .iter()
        .find_map(|margin| line.strip_prefix(margin))
        .unwrap_or(line)
        .trim_start()
}

pub fn elided_parts(line: &str) -> impl Iterator<Item = &str> {
    line.split('…')
        .flat_map(|part| part.split("[...]"))
        .flat_map(|part| part.split("..."))
        .map(str::trim)
        .filter(|part| !part.is_empty())
}

/// Whether `claimed` is `line`, less a prefix and any parts that it says it leaves out.
pub fn is_copy(claimed: &str, line: &str) -> bool {
    let unprompted = ["$ ", "❯ "].iter().find_map(|prompt| claimed.strip_prefix(prompt)).unwrap_or(claimed);
    if let Some(prefix) = line.strip_suffix(claimed).or_else(|| line.strip_suffix(unprompted)) {
        // In `-5` the dash is a minus and not a diff's sign, so `5` is no copy of it.
        let is_minus = prefix.ends_with('-') && claimed.starts_with(|c: char| c.is_ascii_digit());
        return is_prefix(prefix) && !is_minus;
    }
    // Ignore any indentation between a diff's sign and its line.
    if let Some(sign) = claimed.chars().next().filter(|sign| "+-".contains(*sign))
        && let Some(rest) = line.strip_prefix(sign)
    {
        return rest.trim_start() == claimed[1..].trim_start();
    }
    if !unprompted.contains('…') && !unprompted.contains("...") {
        return false;
    }
    let mut rest = line;
    for (position, part) in elided_parts(unprompted).enumerate() {
        let Some((skipped, after)) = rest.split_once(part) else { return false };
        let follows_ellipsis = position > 0 || !unprompted.starts_with(part);
        let is_negated =
            word::split(skipped).pop().is_some_and(|word| english::is_negation(&word::fold(word)));
        if is_negated || (!follows_ellipsis && !is_prefix(skipped)) {
            return false;
        }
        rest = after;
    }
    rest.len() < line.len() && (rest.is_empty() || unprompted.ends_with(['…', '.', ']']))
}

/// Whether what was dropped from the start of a line is a tool's margin, and no part of what it says.
fn is_prefix(dropped: &str) -> bool {
    let last = dropped.split_whitespace().next_back().unwrap_or_default();
    let is_margin = last.ends_with([':', '→', '|', '│', ']', '>', '❯', '$', '+', '-'])
        || (dropped.ends_with(' ') && last.starts_with(|c: char| c.is_ascii_digit()));
    dropped.is_empty() || is_margin
}

/// The end of `line` that is most like `claimed`, so that a dropped prefix does not count as a difference.
pub fn like_end<'a>(line: &'a str, claimed: &str) -> &'a str {
    const LONGEST_PREFIX: usize = 200;
    let shared_start = |end: &str| end.bytes().zip(claimed.bytes()).take_while(|(a, b)| a == b).count();
    let mut best = line;
    for (at, _) in line.char_indices().skip(1).take(LONGEST_PREFIX) {
        if shared_start(&line[at..]) > shared_start(best) && is_prefix(&line[..at]) {
            best = &line[at..];
        }
    }
    best
}

/// `line` up to the first of some marks.
pub fn before_any<'a>(line: &'a str, marks: &[&str]) -> &'a str {
    let end = marks.iter().filter_map(|mark| line.find(mark)).min();
    &line[..end.unwrap_or(line.len())]
}
