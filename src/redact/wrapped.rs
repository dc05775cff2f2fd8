//! Tells where a terminal broke a token at the end of a line. Nothing marks such a break, so it is
//! known by the width of the line, and by a next line that starts with scraps and not with a word.

use super::rules::hinted;
use super::{lines, shape};

/// Few terminals are narrower or wider, in characters.
const WIDTHS: std::ops::RangeInclusive<usize> = 40..=250;

/// The start of each line whose last word goes on in the line below, in order.
pub fn first_lines(text: &str) -> Vec<usize> {
    let mut starts = Vec::new();
    let mut from = 0;
    // Generated words are rare, and one side of a broken token is nearly always long enough to be one.
    while let Some(core) = hinted::next_core(text, from) {
        let at = lines::span_in(text, core).start;
        from = at + lines::first(&text[at..]).len();
        let start = at - lines::before(text, at).len();
        let end_above =
            text[..start].strip_suffix('\n').map(|above| above.strip_suffix('\r').unwrap_or(above).len());
        for end in end_above.into_iter().chain([from]) {
            let line = lines::before(text, end);
            if lines::below_line(text, line, end)
                .next()
                .is_some_and(|next| breaks_token(text, line, next.text))
            {
                starts.push(end - line.len());
            }
        }
    }
    starts
}

/// Whether the word that ends `line` goes on in `next`. Both are slices of `text`.
pub fn breaks_token(text: &str, line: &str, next: &str) -> bool {
    let is_in_token = |c: char| c.is_ascii_alphanumeric() || "_-.+/".contains(c);
    let (line, next) = (line.trim_end(), next.trim());
    let (head, tail) = (lines::trailing(line, is_in_token), lines::leading(next, is_in_token));
    if head.is_empty() || tail.is_empty() {
        return false;
    }
    let width = lines::before(text, lines::span_in(text, line).end).chars().count();
    let after_tail = &next[tail.len()..];
    let starts_field = after_tail.starts_with([':', '=']) && !after_tail.trim_start_matches('=').is_empty();
    let is_next_in_list = head.get(..4).is_some_and(|mark| tail.starts_with(mark));
    let is_commit =
        shape::is_commit_hash(tail) && !shape::is_hex(lines::trailing(head, char::is_alphanumeric));
    if !WIDTHS.contains(&width)
        || next.chars().count() > width
        || starts_field
        || is_next_in_list
        || is_commit
    {
        return false;
    }

    let tail = tail.trim_end_matches('.');
    if shape::is_name_like(tail)
        || shape::is_file_name(tail)
        || shape::is_path(tail)
        || !tail.contains(char::is_alphabetic)
    {
        return false;
    }
    // A short tail says little, so then the head must look generated.
    let is_scraps = shape::is_random(tail) || shape::words(tail).count() * 4 > tail.len();
    (is_scraps && shape::is_random(head)) || (tail.len() >= 16 && shape::is_random(tail))
}
