//! Text reduced to what matters in a quotation.
//!
//! White space, quotation marks, letter case and Markdown marks go. Other punctuation stays, since
//! `a != b` is no quotation of `a == b`. The sieve relies on this: no letter goes, apart from those
//! that [`without_lettered_markup`] takes out.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use regex::Regex;

use crate::redact::placeholder;
use crate::text::word::is_spaced;
use crate::transcript::Message;

/// The marker of a list item, a fence with its language, the marks of a block quote, the destination
/// of a link, and the slashes of a comment.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^[ \t>]*(?:[-+•]|[0-9]{1,3}[.)]|```\w+$)(?: |$)|^[ \t]*>[ \t>]*|\]\([^)\s]*(?:\)|\z)|(?:^|[ \t])//+ ")
        .expect("the pattern is valid")
});

pub fn of_message(message: &Message) -> String {
    message.readable().iter().map(|piece| of_text(piece) + " ").collect()
}

pub fn of_text(text: &str) -> String {
    reduce(text, |_, _| {})
}

/// For each byte of the reduced text, the offset in `text` of the character that it comes from.
pub fn offsets(text: &str) -> Vec<u32> {
    let mut offsets = Vec::with_capacity(text.len());
    reduce(text, |at, length| offsets.resize(length, at as u32));
    offsets
}

/// Calls `added` with the offset of each character that is kept, and the length of the result after it.
fn reduce(text: &str, mut added: impl FnMut(usize, usize)) -> String {
    let mut skipped: Vec<_> = MARKUP.find_iter(text).map(|markup| markup.range()).collect();
    // Skip the counters of placeholders, since a case and a transcript number those separately.
    for (span, _) in placeholder::find(text) {
        skipped.extend(text[..span.end].rfind(':').map(|counter| counter..span.end - '›'.len_utf8()));
    }
    skipped.sort_by_key(|span| span.start);
    let mut skipped = skipped.into_iter().peekable();

    let mut reduced = String::with_capacity(text.len());
    let mut after_space = false;
    for (at, c) in text.char_indices() {
        while skipped.next_if(|span| span.end <= at).is_some() {}
        if skipped.peek().is_some_and(|span| span.start <= at) {
            after_space = true;
            continue;
        }
        // A string in code writes a line break as `\n`, and a word starts after it.
        after_space |= at >= 2 && matches!(text.as_bytes()[at - 2..at], [b'\\', b'n' | b't']);
        match c {
            // By far the commonest case, which the last arm would handle the same but slower.
            'a'..='z' if !after_space => reduced.push(c),
            '"' | '\'' | '“' | '”' | '‘' | '’' | '`' | '*' | '_' | '~' | '#' | '\\' | '[' | ']' => {
                continue;
            }
            _ if c.is_whitespace() || matches!(c, '|' | '·') => {
                after_space = true;
                continue;
            }
            '-' | '‐' | '‑' | '–' | '—' | '−' => {
                if !reduced.ends_with('-') {
                    reduced.push('-');
                }
            }
            _ => {
                if after_space && needs_space(&reduced, c) {
                    reduced.push(' ');
                }
                if c.is_ascii() {
                    reduced.push(c.to_ascii_lowercase());
                } else {
                    reduced.extend(c.to_lowercase());
                }
            }
        }
        after_space = false;
        added(at, reduced.len());
    }
    reduced
}

/// A space is kept only where it parts two words, or two numbers as in "step 3. 5 more".
fn needs_space(before: &str, next: char) -> bool {
    let parts_numbers = next.is_ascii_digit() && matches!(before.as_bytes(), [.., b'0'..=b'9', b'.']);
    parts_numbers || (is_spaced(next) && before.ends_with(is_spaced))
}

/// `text` without the markup that has letters in it: a fence's language and a link's destination.
pub fn without_lettered_markup(text: &str) -> Cow<'_, str> {
    static OPENINGS: LazyLock<[Finder; 2]> = LazyLock::new(|| ["```", "]("].map(Finder::new));
    if OPENINGS.iter().any(|opening| opening.find(text.as_bytes()).is_some()) {
        MARKUP.replace_all(text, " ")
    } else {
        Cow::Borrowed(text)
    }
}
