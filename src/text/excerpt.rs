//! Text cut down to a stretch: its start, its end, some of its lines, or what is around a match.

use serde::Serialize;

use crate::base::ansi;
use crate::base::diagnostic::Span;

/// `text` with one space for each run of white space, and none at its ends.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `text` on one line, cut between words to about `most` bytes.
pub fn clip(text: &str, most: usize) -> String {
    let mut clipped = String::with_capacity(most.min(text.len()) + '…'.len_utf8());
    for word in text.split_whitespace() {
        if clipped.len() + word.len() > most {
            // Languages without spaces, and paths, have to be cut inside a word.
            if clipped.len() < most / 2 {
                clipped.push_str(&word[..word.floor_char_boundary(most - clipped.len())]);
            }
            clipped.truncate(clipped.trim_end().len());
            return clipped + "…";
        }
        clipped.push_str(word);
        clipped.push(' ');
    }
    clipped.pop();
    clipped
}

/// The start of a log's text on one line of about `most` bytes, with nothing that could drive a terminal.
pub fn plain(text: &str, most: usize) -> String {
    clip(&ansi::printable(enough_for(text, most)), most)
}

/// Enough of a text's start to fill `most` bytes once its marks and escape codes are gone.
pub fn enough_for(text: &str, most: usize) -> &str {
    let text = text.trim_start();
    &text[..text.floor_char_boundary(8 * most)]
}

/// The first `most` bytes at most, cut at a line's end or else at a word's, if there is one.
pub fn start(text: &str, most: usize) -> &str {
    if text.len() <= most {
        return text;
    }
    let start = &text[..text.floor_char_boundary(most)];
    let last_space = start.rfind(' ').filter(|space| *space > 0);
    &start[..start.rfind('\n').or(last_space).unwrap_or(start.len())]
}

/// The last `most` bytes at most, cut at a line's start or else at a word's, if there is one.
fn end(text: &str, most: usize) -> &str {
    match text[text.ceil_char_boundary(text.len().saturating_sub(most))..].split_once('\n') {
        Some((_, whole_lines)) if text.len() > most => whole_lines,
        _ => last_words(text, most),
    }
}

/// The last `most` bytes at most, cut at a word's start if there is one.
pub fn last_words(text: &str, most: usize) -> &str {
    if text.len() <= most {
        return text;
    }
    let end = &text[text.ceil_char_boundary(text.len() - most)..];
    end.split_once(char::is_whitespace).map_or(end, |(_, whole_words)| whole_words)
}

/// The first `count` lines, as far as they fit in `most` bytes.
pub fn first_lines(text: &str, count: usize, most: usize) -> &str {
    let start = &text[..text.floor_char_boundary(most)];
    start.match_indices('\n').nth(count - 1).map_or(start, |(at, _)| &start[..at])
}

/// The first and the last `count` lines, with `gap` in place of any between them.
pub fn both_ends<'a>(text: &'a str, count: usize, gap: &'a str) -> Vec<&'a str> {
    let mut lines = text.lines();
    let mut shown: Vec<_> = lines.by_ref().take(count).collect();
    let last: Vec<_> = lines.by_ref().rev().take(count).collect();
    shown.extend(lines.next().map(|_| gap));
    shown.extend(last.into_iter().rev());
    shown
}

/// A part of an excerpt.
#[derive(Serialize)]
pub struct Stretch<'a> {
    pub text: &'a str,
    pub is_match: bool,
}

/// Each of the `matches`, which are in order, with the words around it. With no match, the start of the text.
pub fn around<'a>(text: &'a str, matches: &[Span]) -> Vec<Stretch<'a>> {
    const CONTEXT_BYTES: usize = 110;
    const LONGEST_MATCH: usize = 400;
    let mut stretches = Vec::new();
    let mut push = |text: &'a str, is_match| {
        if !text.is_empty() {
            stretches.push(Stretch { text, is_match });
        }
    };
    let mut from = 0;
    for span in matches {
        let (Some(before), Some(matched)) = (text.get(from..span.start), text.get(span.clone())) else {
            break;
        };
        let (head, tail) = (start(before, CONTEXT_BYTES), end(before, CONTEXT_BYTES));
        if from > 0 && head.len() + tail.len() >= before.len() {
            push(before, false);
        } else {
            push(if from > 0 { head } else { "" }, false);
            push(if tail.len() < before.len() { " … " } else { "" }, false);
            push(tail, false);
        }
        let shown = start(matched, LONGEST_MATCH);
        push(shown, true);
        push(if shown.len() < matched.len() { " … " } else { "" }, false);
        from = span.end;
    }
    let rest = text[from..].trim_end();
    let after = start(rest, if from == 0 { 3 * CONTEXT_BYTES } else { CONTEXT_BYTES });
    push(after, false);
    push(if after.len() < rest.len() { " …" } else { "" }, false);
    stretches
}

/// How much of a text a search result shows, in characters. The browser gets it from the index's manifest, and
/// `windowIn` in `static/search-text.js` cuts the same way.
#[derive(Clone, Copy, Serialize)]
pub struct Window {
    /// The most that comes before the match.
    pub before: usize,
    pub length: usize,
}

impl Window {
    /// The stretch of `text` to show for a match that starts at `offset`.
    pub fn span(self, text: &str, offset: usize) -> Span {
        let mut start =
            text[..offset].char_indices().rev().take(self.before).last().map_or(offset, |(at, _)| at);
        if start > 0 {
            start += text[start..offset].find(char::is_whitespace).unwrap_or(0);
        }
        start..text[start..].char_indices().nth(self.length).map_or(text.len(), |(at, _)| start + at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clips_between_words_where_it_can() {
        assert_eq!(clip(" one\n two ", 20), "one two");
        assert_eq!(clip("one two three", 9), "one two…");
        assert_eq!(clip("密集密集", 7), "密集…");
    }

    #[test]
    fn a_cut_falls_between_lines_or_else_between_words() {
        let text = "one two\nthree four five";
        assert_eq!([start(text, 5), start(text, 16)], ["one", "one two"]);
        assert_eq!([end(text, 7), end(text, 21)], ["five", "three four five"]);
        assert_eq!([start("密集密集", 7), end("密集密集", 7)], ["密集", "密集"]);
    }

    #[test]
    fn a_gap_stands_only_for_lines_that_are_left_out() {
        assert_eq!(both_ends("a\nb", 1, "…"), ["a", "b"]);
        assert_eq!(both_ends("a\nb\nc\nd", 1, "…"), ["a", "…", "d"]);
    }
}
