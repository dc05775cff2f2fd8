//! Finds a `draft: true` that a typing mistake has kept from being read, so that the file is not published by
//! accident.
//!
//! A case may well quote such a line. It counts only where front matter could have been meant: in the block
//! itself, or at the head of the text and outside code.

use std::sync::LazyLock;

use regex::Regex;

use super::{FrontMatterBlock, KEYS, field, private};
use crate::base::diagnostic::{self, Code, Diagnostic, Source, Span};
use crate::markdown::Fence;
use crate::text::state::is_among;

/// Looks through a file that was not read as a draft. `block` is its front matter, if it has any.
pub fn find(source: &Source, block: Option<&FrontMatterBlock>) -> Option<Diagnostic> {
    let text = source.text.as_str();
    let in_block = block.and_then(|block| in_block(text, &block.inside));
    let (span, hint) = match in_block {
        Some(span) => (span, "write `draft: true` once and unindented, outside any table or other value"),
        None => (
            at_head(text, block)?,
            "start the file with `---`, lines such as `key: value`, and `---` again; \
             to show this line on the page, put it in a block of code",
        ),
    };
    let message = "this looks as if it is to keep the file back, but is not read as its `draft` setting";
    Some(source.diagnostic(Code::InvalidFrontMatter, span, message).hint(hint))
}

/// Finds the line in the front matter itself. An indented one counts only under a key that is about the
/// file, since it may be another generator's setting for something else, such as a cover picture.
fn in_block(text: &str, inside: &Span) -> Option<Span> {
    let mut parent = "";
    for (line, span) in lines(text, inside.clone()) {
        let is_top_level = !line.starts_with([' ', '\t', '-']);
        if is_top_level {
            parent = line.split(':').next().unwrap_or_default();
        }
        let is_about_the_file =
            is_top_level || KEYS.contains(&parent) || ["extra", "params"].contains(&parent);
        if is_about_the_file && keeps_back(line) {
            return Some(span);
        }
    }
    None
}

/// Finds the line at the head of the text. The head ends with the first line of prose, except that in a
/// file with no front matter a fence may follow a few such lines.
fn at_head(text: &str, block: Option<&FrontMatterBlock>) -> Option<Span> {
    let most_prose_lines = if block.is_some() { 0 } else { 10 };
    let start = block.map_or(0, |block| block.end.unwrap_or(text.len()));
    let mut prose_lines = 0;
    let mut is_between_fences = false;
    // A draft setting that was found below prose. It counts only if a fence closes its paragraph.
    let mut doubtful = None;
    let mut comment_end = start;
    let mut previous = "";
    let filled_lines = lines(text, start..text.len()).filter(|(line, _)| !line.is_empty());
    for (position, (line, span)) in filled_lines.enumerate() {
        let content = line.trim_start();
        let above = std::mem::replace(&mut previous, content);
        if text[..span.start].ends_with("\n\n") {
            doubtful = None;
        }
        if span.start < comment_end {
            continue;
        }
        if !is_between_fences && let Some(length) = comment_length(&text[span.start..]) {
            comment_end = span.start + length;
        } else if keeps_back(content) {
            let is_code = line.starts_with("    ") && !is_setting(above);
            if is_between_fences || (prose_lines == 0 && !is_code) {
                return Some(span);
            }
            doubtful = Some(span);
        } else if Fence::opening(content).is_some() || content.starts_with("<conversation_data>") {
            // A model often hands over a whole file, or its front matter, in a block of code.
            let language = content.trim_matches(['`', '~']);
            let may_hold_front_matter = ["", "yaml", "yml", "toml", "md", "markdown"].contains(&language);
            if position > 0 || block.is_some() || !may_hold_front_matter {
                return None;
            }
        } else if is_fence(content) {
            let is_quoted = position > 1 && prose_lines > 0 && above.ends_with(':') && !is_between_fences;
            if is_quoted || doubtful.is_some() {
                return doubtful;
            }
            is_between_fences = !is_between_fences;
        } else if is_between_fences {
            // A sentence here shows that the fence was really a rule or a heading's underline.
            if content.ends_with(['.', ':']) && !is_setting(line) {
                is_between_fences = false;
                prose_lines += 1;
            }
        } else {
            let is_leading_comment =
                block.is_none() && (content.starts_with('#') || content.starts_with("//"));
            if !is_setting(line) && !is_leading_comment {
                prose_lines += 1;
            }
        }
        if prose_lines > most_prose_lines {
            return None;
        }
    }
    None
}

/// The length of the comment that `text` starts with, if it is closed.
fn comment_length(text: &str) -> Option<usize> {
    const MARKS: [(&str, &str); 4] =
        [("<!--", "-->"), ("%%", "%%"), ("/*", "*/"), ("{% comment", "endcomment")];
    let (opening, closing) = MARKS.iter().find(|(opening, _)| text.starts_with(opening))?;
    Some(opening.len() + text[opening.len()..].find(closing)? + closing.len())
}

fn lines(text: &str, span: Span) -> impl Iterator<Item = (&str, Span)> {
    let mut next = span.start;
    text[span].split_inclusive('\n').map(move |line| {
        let start = next;
        next += line.len();
        (line.trim_end(), start..start + line.trim_end().len())
    })
}

/// Whether a line is a row of marks, as in `--`, `----`, `—` or `---yaml`.
fn is_fence(line: &str) -> bool {
    let marks = line.trim_end_matches(|c: char| c.is_ascii_lowercase());
    let is_mark = |c: char| "-+=_*;.—–‐‑−\u{feff}\u{200b}".contains(c);
    marks.starts_with(is_mark)
        && marks.chars().all(|c| is_mark(c) || c == ' ')
        && !(marks.len() < line.len() && marks.len() < 3)
}

/// Whether a line could be part of front matter, with or without its colon.
fn is_setting(line: &str) -> bool {
    static SETTING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^(?:["']?[\w.-]+["']?\s*[:=]|[\s\[\]{}]|- )"#).expect("the pattern is valid")
    });
    SETTING.is_match(line) || KEYS.contains(&line.split(' ').next().unwrap_or_default())
}

/// Whether a line says `draft: true`, `published: false` or the like, however it is spelled or punctuated.
fn keeps_back(line: &str) -> bool {
    static FLAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r#"(?xi) ^[\s+{-]* ["']? (?:is[_-]?)? (?<key>[a-z]{4,13}) ["']?
            (?: \s*[:=：;]\s* ["']? (?<value>[a-z01]+) | \s+ (?<bare>true|false) )
            ["']? [\s,}+-]* (?: $ | \# )"#,
        )
        .expect("the pattern is valid")
    });
    let is_flag = |setting: &str| {
        let Some(flag) = FLAG.captures(setting) else { return false };
        let key = flag["key"].to_lowercase();
        let value = flag.name("value").or(flag.name("bare")).map_or("", |value| value.as_str());
        match meant_word(&key) {
            Some("published" | "publish" | "public") => field::truth(value) == Some(false),
            Some("status" | "visibility") => {
                meant_word(&value.to_lowercase()).is_some_and(|word| private::WORDS.contains(&word))
            }
            Some(_) => field::truth(value) == Some(true),
            None => false,
        }
    };
    // An object may have all its keys on one line.
    if line.starts_with('{') { line.split(',').any(is_flag) } else { is_flag(line) }
}

/// The key or the status that keeps a file back, if `typed` is one or is a slip for one.
fn meant_word(typed: &str) -> Option<&'static str> {
    /// Words in their own right that are spelled much like one of those.
    const OTHER_WORDS: &str =
        "craft drift graft kraft raft publisher state enlisted unlimited unlinked untested";
    if is_among(typed, OTHER_WORDS) {
        return None;
    }
    let keys = ["published", "publish", "public", "status", "visibility"];
    diagnostic::nearest(typed, private::WORDS.into_iter().chain(keys))
}
