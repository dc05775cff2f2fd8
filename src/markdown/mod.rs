//! CommonMark as debugging text needs it, for cases and for messages alike.
//!
//! Such text is full of things that look like markup and are not: `Vec<String>`, `~/a`,
//! `__init__.py`. [`parse`] gives them back exactly as typed.

mod full_width;
mod literal;
mod mask;
pub mod url;

use std::borrow::Cow;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, TagEnd};
use regex::Regex;

pub use mask::{Fence, Masked, MaskedSpan};

use crate::base::ansi;
use crate::base::diagnostic::Span;
use crate::text::{excerpt, word};

/// Math and metadata blocks stay off: they match in `$HOME/$USER` and around any `---`.
pub const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM);

/// The events of a masked text, each with its bytes in the original.
pub fn parse<'a>(masked: &'a Masked, options: Options) -> impl Iterator<Item = (Event<'a>, Span)> {
    let mut emphases = literal::EmphasisStack::default();
    Parser::new_ext(masked.text(), options).into_offset_iter().map(move |(event, span)| {
        let (event, span) = emphases.undo_if_literal(event, span, masked.original());
        (masked.restore(event, &span), span)
    })
}

/// The events of a message. A row with more cells than its table's head would lose them, as one does that has
/// a pipe in a command, so then no table in the message is taken for one.
pub fn message_events<'a>(masked: &'a Masked) -> impl Iterator<Item = Event<'a>> {
    let options = if drops_cells(masked) { OPTIONS.difference(Options::ENABLE_TABLES) } else { OPTIONS };
    parse(masked, options).map(|(event, _)| event)
}

fn drops_cells(masked: &Masked) -> bool {
    /// The row under a table's head has one of these.
    static RULE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\|[ \t:]*-|-[ \t:]*\|").expect("the pattern is valid"));
    if !masked.text().contains('|') || !RULE.is_match(masked.text()) {
        return false;
    }
    let mut cells_end = 0;
    for (event, span) in parse(masked, OPTIONS) {
        match event {
            Event::End(TagEnd::TableCell) => cells_end = span.end,
            Event::End(TagEnd::TableRow)
                if masked.text().get(cells_end..span.end).is_some_and(word::any_in) =>
            {
                return true;
            }
            _ => {}
        }
    }
    false
}

/// As [`excerpt::plain`], for a text in Markdown.
pub fn plain_start(text: &str, most: usize) -> String {
    excerpt::plain(&without_marks(&ansi::plain(excerpt::enough_for(text, most))), most)
}

/// Plain words in which only backticks are marks, as each stretch of text and the code that follows it. If a
/// backtick has no partner, none is a mark.
pub fn split_at_code(text: &str) -> Vec<(&str, Option<&str>)> {
    let pieces: Vec<_> = text.split('`').collect();
    if pieces.len().is_multiple_of(2) {
        return vec![(text, None)];
    }
    pieces.chunks(2).map(|pair| (pair[0], pair.get(1).copied())).collect()
}

/// A run of at least `fewest` backticks that no run in `text` can close.
pub fn backticks_around(text: &str, fewest: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(fewest.max(longest + 1))
}

/// `code` as a fenced block that nothing in it can close.
pub fn fenced(language: &str, code: &str) -> String {
    let fence = backticks_around(code, 3);
    format!("{fence}{language}\n{}\n{fence}", code.trim_matches('\n'))
}

/// Text with its Markdown marks left out, for excerpts. The result is plain text, with no layout.
pub fn without_marks(text: &str) -> Cow<'_, str> {
    if !text.contains(['*', '`', '#', '[']) {
        return Cow::Borrowed(text);
    }
    let masked = Masked::message(text);
    let mut plain = String::with_capacity(text.len());
    for event in message_events(&masked) {
        match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                plain.push_str(&text)
            }
            Event::SoftBreak | Event::HardBreak => plain.push(' '),
            Event::End(end) if !is_inline(end) => plain.push(' '),
            _ => {}
        }
    }
    Cow::Owned(plain)
}

pub fn is_inline(end: TagEnd) -> bool {
    use pulldown_cmark::TagEnd::{Emphasis, Image, Link, Strikethrough, Strong};
    matches!(end, Emphasis | Strong | Strikethrough | Link | Image)
}
