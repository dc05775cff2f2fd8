//! What a tool answers, and the one page of it that a call returns.

use anyhow::{Result, bail};

use crate::base::diagnostic::{Diagnostic, report};
use crate::base::{ansi, display};
use crate::text::excerpt;
use crate::text::quoted::{CLOSING_TAG, OPENING_TAG, disarmed};

/// The most that a page may take, by [`size`]. Codex cuts the middle out of an answer of over 12,000
/// bytes, and counts the JSON and the heading that it puts around the text.
const PAGE_BYTES: usize = 11_850;
/// What a page needs for the tags of its quotation, its number, and the blank lines between its parts.
const FRAME_BYTES: usize = 220;
/// The most that an opening and a closing may take, which leaves room to quote something.
const OPENING_BYTES: usize = 9500;
const CLOSING_BYTES: usize = 1000;
/// The most bytes of an error's message, which may repeat an argument of any length.
const ERROR_BYTES: usize = 1500;
/// The most bytes of a block's first line that are repeated where the block goes on.
const HEADING_BYTES: usize = 200;

/// A tool's whole answer. Whatever comes from a log or a case belongs in `quoted`. The rest is casebook's own
/// words.
#[derive(Default)]
pub struct Reply {
    pub opening: String,
    /// Each block is a message, a result or a problem, and its first line says which.
    pub quoted: Vec<String>,
    /// What to do next.
    pub closing: String,
    pub is_error: bool,
}

pub struct ReplyPage {
    pub text: String,
    pub is_error: bool,
}

impl Reply {
    pub fn says(opening: impl Into<String>) -> Self {
        Self { opening: opening.into(), ..Self::default() }
    }

    /// The tool could not do its work because of these problems in the site.
    pub fn stopped_by(problems: &[Diagnostic]) -> Self {
        Self {
            quoted: problems.iter().map(problem).collect(),
            is_error: true,
            ..Self::says("These problems are in the way. Mend them, and call again.")
        }
    }

    /// One page of the reply. `number` is counted from 1.
    pub fn page(&self, number: usize) -> Result<ReplyPage> {
        let pages = pages(&self.quoted, self.room());
        let last = pages.len().max(1);
        if number > last {
            bail!("there is no page {number}; this answer has {}", display::count(last, "page"));
        }
        let mut parts = vec![shortened(&self.opening, OPENING_BYTES)];
        if let Some(quoted) = pages.get(number - 1) {
            parts.push(format!("{OPENING_TAG}\n{quoted}\n{CLOSING_TAG}"));
        }
        if number < last {
            parts.push(format!(
                "Page {number} of {last}. For the next, call again with `page: {}`.",
                number + 1
            ));
        } else if last > 1 {
            parts.push(format!("Page {number} of {last}."));
        }
        parts.push(shortened(&self.closing, CLOSING_BYTES));
        parts.retain(|part| !part.is_empty());
        Ok(ReplyPage { text: parts.join("\n\n"), is_error: self.is_error })
    }

    pub fn has_one_page(&self) -> bool {
        pages(&self.quoted, self.room()).len() <= 1
    }

    /// How much quoted text a page holds beside casebook's own words, by [`size`].
    fn room(&self) -> usize {
        PAGE_BYTES
            - FRAME_BYTES
            - size(&self.opening).min(OPENING_BYTES)
            - size(&self.closing).min(CLOSING_BYTES)
    }
}

impl ReplyPage {
    pub fn error(message: &str) -> Self {
        Self { text: excerpt::clip(&ansi::plain(message), ERROR_BYTES), is_error: true }
    }
}

/// A diagnostic as a block. It may quote a case or a log.
pub fn problem(problem: &Diagnostic) -> String {
    ansi::plain(&report::human(problem)).into_owned()
}

/// The bytes that text takes in a JSON string.
pub fn size(text: &str) -> usize {
    text.chars().map(size_of_character).sum()
}

fn size_of_character(character: char) -> usize {
    character.len_utf8() + usize::from(matches!(character, '"' | '\\' | '\n' | '\t'))
}

/// As much of the start of `text` as fits in `room`.
fn start_within(text: &str, room: usize) -> &str {
    let mut used = 0;
    for (offset, character) in text.char_indices() {
        used += size_of_character(character);
        if used > room {
            return &text[..offset];
        }
    }
    text
}

fn shortened(text: &str, room: usize) -> String {
    if size(text) <= room {
        text.to_owned()
    } else {
        format!("{}…", start_within(text, room - size("…")))
    }
}

/// Fills pages with whole blocks. Only a block that no page could hold is cut.
fn pages(blocks: &[String], room: usize) -> Vec<String> {
    let mut pages: Vec<String> = Vec::new();
    let mut used = 0;
    for block in blocks {
        for piece in pieces(&disarmed(block), room) {
            used += size("\n\n") + size(&piece);
            match pages.last_mut() {
                Some(page) if used <= room => page.extend(["\n\n", &piece]),
                _ => {
                    used = size(&piece);
                    pages.push(piece);
                }
            }
        }
    }
    pages
}

/// Cuts a block into pieces that each fit in `room`, between lines where it can. Each repeats the first
/// line, so that no text is read without its citation.
fn pieces(block: &str, room: usize) -> Vec<String> {
    let first_line = excerpt::clip(block.lines().next().unwrap_or_default(), HEADING_BYTES);
    let mut pieces = Vec::new();
    let (mut heading, mut rest) = (String::new(), block);
    loop {
        let start = start_within(rest, room - size(&heading));
        if start.len() == rest.len() {
            pieces.push(heading + rest);
            return pieces;
        }
        let end = start.rfind('\n').filter(|end| *end > start.len() / 2).unwrap_or(start.len());
        pieces.push(heading + &rest[..end]);
        rest = rest[end..].strip_prefix('\n').unwrap_or(&rest[end..]);
        heading = format!("{first_line} (continued)\n");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_page_is_within_the_limit_as_json() {
        for (own_words, quoted) in [("Read on.", "a \"b\"\n"), ("é\"", "\\"), ("", "é")] {
            for length in [1, 30_000] {
                let reply = Reply {
                    quoted: vec![quoted.repeat(20_000), "last".into()],
                    closing: own_words.repeat(length),
                    ..Reply::says(own_words.repeat(length))
                };
                let pages: Vec<_> = (1..).map_while(|number| reply.page(number).ok()).collect();
                assert!(pages.last().unwrap().text.contains("last\n</quoted-material>"));
                for page in pages {
                    assert!(serde_json::to_string(&page.text).unwrap().len() <= PAGE_BYTES);
                }
            }
        }
    }

    #[test]
    fn the_guide_is_not_cut() {
        let guide = crate::mcp::write_up::guide(&std::path::PathBuf::from("a/".repeat(100)));
        assert_eq!(Reply::says(guide.clone()).page(1).unwrap().text, guide);
    }
}
