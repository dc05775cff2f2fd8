//! Hides from the parser the few things that it would swallow.
//!
//! A line that starts with a tag opens an HTML block, which eats the Markdown after it, and
//! `[msg 12]: failed` is a link definition, which vanishes. Masking swaps single bytes for inert
//! ones, so offsets do not move and the original can be put back afterwards.

use std::borrow::Cow;

use pulldown_cmark::{CodeBlockKind, CowStr, Event, Tag};

use super::full_width;
use crate::base::diagnostic::Span;

/// What a masked byte becomes. It is punctuation, as the byte was, but has no meaning in Markdown.
const INERT: u8 = b';';
const EXCERPT_OPEN: &str = "<conversation_data>";
const EXCERPT_CLOSE: &str = "</conversation_data>";

/// A text as the parser is to see it, beside the original.
pub struct Masked<'a> {
    original: &'a str,
    text: Cow<'a, str>,
    /// Whether `text` has substitutes for full-width punctuation.
    has_substitutes: bool,
    /// In order of position.
    pub masked_spans: Vec<MaskedSpan>,
}

/// Something masked that the caller must still turn into a node or a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MaskedSpan {
    /// A `<conversation_data>` block, which the parser sees as a horizontal rule.
    Excerpt { whole: Span, content: Span },
    /// The `[msg 12]:` of a line that would have been a link definition.
    Definition(Span),
}

impl MaskedSpan {
    /// The excerpt that starts at `start`, if its closing tag ends a line.
    pub fn excerpt(text: &str, start: usize) -> Option<Self> {
        let inside = text[start..].strip_prefix(EXCERPT_OPEN)?;
        let from = start + EXCERPT_OPEN.len();
        // Stopping at the next opening tag keeps a text of unclosed ones linear.
        let length = inside[..inside.find(EXCERPT_OPEN).unwrap_or(inside.len())].find(EXCERPT_CLOSE)?;
        let end = from + length + EXCERPT_CLOSE.len();
        let ends_line = text[end..].lines().next().is_none_or(|rest| rest.trim().is_empty());
        if !ends_line {
            return None;
        }
        Some(Self::Excerpt { whole: start..end, content: from..from + length })
    }
}

impl<'a> Masked<'a> {
    /// Masks a message, in which no tag is markup and no line may vanish.
    pub fn message(text: &'a str) -> Self {
        let mut masked = Vec::new();
        if text.contains('<') || text.contains("]:") {
            for start in content_starts(text) {
                let line = text[start..].lines().next().unwrap_or_default();
                if opens_tag(line) {
                    masked.push(start);
                } else if let Some(colon) = definition(line) {
                    masked.push(start + colon);
                }
            }
        }
        Self::new(text, &masked, Vec::new())
    }

    /// Masks a case. `is_markup` says whether a line starts with HTML to be honoured.
    pub fn case(text: &'a str, is_markup: impl Fn(&str) -> bool) -> Self {
        let (mut masked, mut masked_spans) = (Vec::new(), Vec::new());
        let mut resume = 0;
        for start in content_starts(text) {
            if start < resume {
                continue;
            }
            let line = text[start..].lines().next().unwrap_or_default();
            if let Some(excerpt) = MaskedSpan::excerpt(text, start) {
                if let MaskedSpan::Excerpt { whole, .. } = &excerpt {
                    resume = whole.end;
                }
                masked_spans.push(excerpt);
            } else if opens_tag(line) && !is_markup(&text[start..]) {
                masked.push(start);
            } else if let Some(colon) = definition(line)
                && line.get(..5).is_some_and(|word| word.eq_ignore_ascii_case("[msg "))
            {
                masked.push(start + colon);
                masked_spans.push(MaskedSpan::Definition(start..start + colon + 1));
            }
        }
        Self::new(text, &masked, masked_spans)
    }

    fn new(original: &'a str, masked: &[usize], masked_spans: Vec<MaskedSpan>) -> Self {
        let with_substitutes = full_width::mask(original);
        let has_substitutes = with_substitutes.is_some();
        if masked.is_empty() && masked_spans.is_empty() && !has_substitutes {
            return Self { original, text: Cow::Borrowed(original), has_substitutes, masked_spans };
        }
        let mut bytes = with_substitutes.unwrap_or_else(|| original.to_owned()).into_bytes();
        for &at in masked {
            bytes[at] = INERT;
        }
        for masked_span in &masked_spans {
            if let MaskedSpan::Excerpt { whole, .. } = masked_span {
                bytes[whole.clone()].fill(b'_');
            }
        }
        let text = String::from_utf8(bytes).expect("only whole characters were replaced");
        Self { original, text: Cow::Owned(text), has_substitutes, masked_spans }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn original(&self) -> &'a str {
        self.original
    }

    /// Puts back whatever was masked in an event's text.
    pub fn restore<'b>(&'b self, event: Event<'b>, span: &Span) -> Event<'b> {
        if matches!(self.text, Cow::Borrowed(_)) {
            return event;
        }
        let restore = |text: CowStr<'b>| {
            let (masked, original) = (&self.text[span.clone()], &self.original[span.clone()]);
            if *text == *masked {
                return original.into();
            }
            // A code span is not a slice of the source, but it has the same inert bytes in order.
            let mut originals = masked
                .bytes()
                .zip(original.bytes())
                .filter(|(byte, _)| *byte == INERT)
                .map(|(_, byte)| char::from(byte));
            self.without_substitutes(text)
                .chars()
                .map(|c| if c == char::from(INERT) { originals.next().unwrap_or(c) } else { c })
                .collect::<String>()
                .into()
        };
        match event {
            Event::Text(text) => Event::Text(restore(text)),
            Event::Code(text) => Event::Code(restore(text)),
            Event::Html(text) => Event::Html(restore(text)),
            Event::InlineHtml(text) => Event::InlineHtml(restore(text)),
            Event::Start(mut tag) => {
                let strings = match &mut tag {
                    Tag::Link { dest_url, title, .. } | Tag::Image { dest_url, title, .. } => {
                        vec![dest_url, title]
                    }
                    Tag::CodeBlock(CodeBlockKind::Fenced(label)) => vec![label],
                    _ => Vec::new(),
                };
                for string in strings {
                    *string = self.without_substitutes(string.clone());
                }
                Event::Start(tag)
            }
            other => other,
        }
    }

    fn without_substitutes<'b>(&self, text: CowStr<'b>) -> CowStr<'b> {
        if self.has_substitutes {
            text.chars().map(full_width::unmask).collect::<String>().into()
        } else {
            text
        }
    }
}

/// Where each line's content starts, after any quote and list markers, outside fenced code.
fn content_starts(text: &str) -> impl Iterator<Item = usize> {
    let mut next = 0;
    let mut open: Option<Fence> = None;
    text.split_inclusive('\n').filter_map(move |line| {
        next += line.len();
        let content = without_markers(line);
        match (open, Fence::opening(content)) {
            (Some(fence), _) if fence.is_closed_by(content) => open = None,
            (Some(_), _) => {}
            (None, Some(fence)) => open = Some(fence),
            (None, None) => return Some(next - content.len()),
        }
        None
    })
}

fn without_markers(mut line: &str) -> &str {
    loop {
        line = line.trim_start_matches([' ', '\t', '>']);
        let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
        let marker = if after_number.len() < line.len() {
            after_number.strip_prefix(['.', ')'])
        } else {
            line.strip_prefix(['-', '*', '+'])
        };
        match marker {
            Some(rest) if rest.starts_with([' ', '\t']) => line = rest,
            _ => return line,
        }
    }
}

/// Whether a line starts with a tag, as opposed to an autolink or a less-than sign.
fn opens_tag(line: &str) -> bool {
    let Some(rest) = line.strip_prefix('<') else { return false };
    let after_name = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '-');
    let is_named = after_name.len() < rest.len()
        && (after_name.is_empty() || after_name.starts_with([' ', '\t', '>', '/']));
    is_named || rest.starts_with(['/', '!', '?'])
}

/// The offset of the colon, if a line starts like a link definition.
fn definition(line: &str) -> Option<usize> {
    let close = line.strip_prefix('[')?.find(']')? + 1;
    if line[close..].starts_with("]:") { Some(close + 1) } else { None }
}

/// The run of backticks or tildes that opens a block of code.
#[derive(Clone, Copy)]
pub struct Fence {
    mark: char,
    pub length: usize,
}

impl Fence {
    pub fn opening(line: &str) -> Option<Self> {
        let mark = line.chars().next().filter(|c| ['`', '~'].contains(c))?;
        let info = line.trim_start_matches(mark);
        let length = line.len() - info.len();
        if length < 3 || info.contains('`') {
            return None;
        }
        Some(Self { mark, length })
    }

    pub fn is_closed_by(self, line: &str) -> bool {
        let line = line.trim();
        line.len() >= self.length && line.chars().all(|c| c == self.mark)
    }
}
