//! Looks around a place in a text: along its line, and at the lines below without their margins.
//!
//! A margin is what a tool puts before each line: a number, a time, a file or pod name, a diff's
//! sign. Margins are not listed. One is whatever two lines start with alike, numbers aside.

use crate::base::diagnostic::Span;

/// How far back and ahead a rule looks. One line may run to megabytes and hold thousands of keywords.
const REACH_BACK: usize = 256;
pub const REACH: usize = 1024;

/// Where `part`, which is a slice of `text`, stands in it.
pub fn span_in(text: &str, part: &str) -> Span {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// The line up to `at`, as far as is in reach.
pub fn before(text: &str, at: usize) -> &str {
    let near = &text[text.ceil_char_boundary(at.saturating_sub(REACH_BACK))..at];
    memchr::memrchr2(b'\n', b'\r', near.as_bytes()).map_or(near, |end| &near[end + 1..])
}

/// The line from `at`, as far as is in reach.
pub fn after(text: &str, at: usize) -> &str {
    first(ahead(text, at, REACH))
}

/// At most `length` bytes from `at`, over any number of lines.
pub fn ahead(text: &str, at: usize, length: usize) -> &str {
    &text[at..text.floor_char_boundary(at + length)]
}

/// At most `length` bytes up to `at`, over any number of lines.
pub fn behind(text: &str, at: usize, length: usize) -> &str {
    &text[text.ceil_char_boundary(at.saturating_sub(length))..at]
}

/// The first line, however long.
pub fn first(text: &str) -> &str {
    memchr::memchr2(b'\n', b'\r', text.as_bytes()).map_or(text, |end| &text[..end])
}

/// The start of `text`, for as long as its characters pass.
pub fn leading(text: &str, passes: impl Fn(char) -> bool) -> &str {
    &text[..text.len() - text.trim_start_matches(passes).len()]
}

/// The end of `text`, from where all its characters pass.
pub fn trailing(text: &str, passes: impl Fn(char) -> bool) -> &str {
    &text[text.trim_end_matches(passes).len()..]
}

/// A line with the margin and the indentation that it shares with an earlier line taken off.
pub struct LineBelow<'a> {
    pub text: &'a str,
    /// Whether it is indented further than the place that it is below.
    pub is_deeper: bool,
}

/// The lines below the one that holds `at`. No margin reaches further right than `at`.
pub fn below(text: &str, at: usize) -> impl Iterator<Item = LineBelow<'_>> {
    below_line(text, before(text, at), at + after(text, at).len())
}

/// The lines below the one that starts with `model` and ends at `end`.
pub fn below_line<'a>(text: &'a str, model: &'a str, end: usize) -> impl Iterator<Item = LineBelow<'a>> {
    let rest = &text[end..];
    let rest = rest.strip_prefix('\r').unwrap_or(rest).strip_prefix('\n').unwrap_or_default();
    rest.lines().map(move |line| {
        let (model_margin, margin) = margins(model, line);
        let indentation = |text| leading(text, |c| matches!(c, ' ' | '\t' | '-')).len();
        let text = &line[margin..];
        let is_indented = text.starts_with([' ', '\t']);
        LineBelow { text, is_deeper: is_indented && indentation(text) > indentation(&model[model_margin..]) }
    })
}

/// The width in each line of the margin that the two have in common.
fn margins(upper: &str, lower: &str) -> (usize, usize) {
    let (mut left, mut right) = (upper, lower);
    let mut widths = (0, 0);
    let mut is_after_number = false;
    loop {
        if let (Some(left_rest), Some(right_rest)) = (without_number(left), without_number(right)) {
            (left, right, is_after_number) = (left_rest, right_rest, true);
            continue;
        }
        let (Some(a), Some(b)) = (left.chars().next(), right.chars().next()) else { return widths };
        let are_both = |marks: &str| marks.contains(a) && marks.contains(b);
        let are_signs = left.len() == upper.len() && are_both("+- ");
        // `grep` writes `file:12:` before a match and `file-13-` before its context.
        let are_separators = are_both(":-") && (a != b || is_after_number);
        if a != b && !are_signs && !are_separators {
            return widths;
        }
        (left, right, is_after_number) = (&left[a.len_utf8()..], &right[b.len_utf8()..], false);
        if are_signs || are_separators || a.is_whitespace() || ":|│→>]#+".contains(a) {
            widths = (upper.len() - left.len(), lower.len() - right.len());
        }
    }
}

/// What follows a number, with its padding, or a commit hash.
fn without_number(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(' ');
    let hash = leading(text, |c| c.is_ascii_hexdigit());
    let number = if (7..=40).contains(&hash.len()) { hash } else { leading(text, |c| c.is_ascii_digit()) };
    (!number.is_empty()).then(|| &text[number.len()..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_margin_comes_off_the_line_below() {
        for (upper, lower) in [
            ("", ""),
            ("     9→", "    10→"),
            ("9: ", "10: "),
            ("a/b.yml:9:", "a/b.yml-10-"),
            ("2026-05-04T09:30:59.9Z ", "2026-05-04T09:31:00.12Z "),
            ("[pod/web-7d/app] ", "[pod/web-7d/app] "),
            ("db-1  | ", "db-1  | "),
            (" ", "+"),
            ("3fce3b5b (ci 2026-01-02  9) ", "a51e0280 (ci 2026-03-04 10) "),
        ] {
            let text = format!("{upper}data:\n{lower}  inner\n{lower}next");
            let lines: Vec<_> = below(&text, upper.len()).map(|line| (line.text, line.is_deeper)).collect();
            assert_eq!(lines, [("  inner", true), ("next", false)], "{text}");
        }
    }
}
