//! Plain text read into nodes, with the structure that its layout shows.
//!
//! Such cases are often Markdown that lost its marks. Only backticks and `[words](address)` are
//! markup within a line; every other character stays as typed.

mod line;
mod table;

use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, LinkType, Tag};
use regex::Regex;

use self::line::PlainLine;
use super::{Node, Spanned, markdown, text};
use crate::base::diagnostic::Span;
use crate::markdown::{Fence, MaskedSpan};

/// Reads `source` from byte `start` on. Its first line is its title, unless it has another.
pub fn read(source: &str, start: usize, title: Option<&str>) -> Vec<Spanned> {
    let lines = line::split(source, start);
    let mut reader = PlainTextParser { source, nodes: Vec::new() };
    let mut at = 0;
    while let Some(line) = lines.get(at)
        && (line.is_blank() || MaskedSpan::excerpt(source, line.span.start).is_some())
    {
        at += reader.block(&lines[at..], false);
    }
    if let Some(first) = lines.get(at)
        && title.is_none_or(|title| title == first.text)
    {
        at += reader.heading(HeadingLevel::H1, first.hashes().map_or(0, |(_, length)| length), &lines[at..]);
    }
    let numbered_headings = numbered_headings(&lines);
    while at < lines.len() {
        let may_head = is_set_off(&lines, at) || numbered_headings.binary_search(&at).is_ok();
        at += reader.block(&lines[at..], may_head);
    }
    reader.nodes
}

/// Whether a line follows a blank one, and so may be a heading. A line after "The output was:" may not:
/// it is that output, however short.
fn is_set_off(lines: &[PlainLine], at: usize) -> bool {
    let is_announced = at >= 2 && lines[at - 2].text.ends_with(':');
    (at == 0 || lines[at - 1].is_blank()) && !is_announced
}

/// The positions, in order, of numbered lines that are headings because a sibling is one. "There
/// were three causes:" may lead into the first, and it is no less a heading than the second.
fn numbered_headings(lines: &[PlainLine]) -> Vec<usize> {
    let mut candidates = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        let starts_block = at == 0 || lines[at - 1].is_blank() || lines[at - 1].text.ends_with(':');
        if let Some(number) = line.marker().and_then(|marker| marker.number)
            && starts_block
            && is_heading(&lines[at..])
        {
            candidates.push((at, number));
        }
    }
    let mut headings = Vec::new();
    for siblings in candidates.chunk_by(|(_, number), (_, next)| number + 1 == *next) {
        if siblings.iter().any(|(at, _)| is_set_off(lines, *at)) {
            headings.extend(siblings.iter().map(|(at, _)| *at));
        }
    }
    headings
}

struct PlainTextParser<'a> {
    source: &'a str,
    nodes: Vec<Spanned>,
}

/// Each method that takes lines reads one block from their start, and says how many it used.
impl PlainTextParser<'_> {
    fn block(&mut self, lines: &[PlainLine], may_head: bool) -> usize {
        let first = &lines[0];
        if first.is_blank() {
            1
        } else if let Some(MaskedSpan::Excerpt { whole, content }) =
            MaskedSpan::excerpt(self.source, first.span.start)
        {
            self.nodes.push((markdown::excerpt(&self.source[content]), whole.clone()));
            lines.iter().take_while(|line| line.whole.start < whole.end).count()
        } else if let Some(fence) = Fence::opening(first.text) {
            let inside = lines[1..].iter().take_while(|line| !fence.is_closed_by(line.text)).count();
            self.code(first.text[fence.length..].trim(), &lines[1..=inside]);
            lines.len().min(inside + 2)
        } else if first.is_rule() {
            self.nodes.push((Node::Event(Event::Rule), first.span.clone()));
            1
        } else if let Some((level, length)) = first.hashes() {
            self.heading(HeadingLevel::try_from(level.max(2)).unwrap_or(HeadingLevel::H6), length, lines)
        } else if may_head && is_heading(lines) {
            self.heading(HeadingLevel::H2, 0, lines)
        } else if first.marker().is_some() {
            self.list(lines, 0)
        } else if first.indent >= 4 && !reads_as_prose(first) {
            let length = lines.iter().take_while(|line| line.indent >= 4 && !line.is_blank()).count();
            self.code("", &lines[..length]);
            length
        } else {
            let length = self.paragraph_length(lines);
            self.prose(first.span.start..lines[length - 1].span.end, true);
            length
        }
    }

    fn paragraph_length(&self, lines: &[PlainLine]) -> usize {
        let interrupts = |line: &PlainLine| {
            line.is_blank()
                || line.marker().is_some()
                || Fence::opening(line.text).is_some()
                || MaskedSpan::excerpt(self.source, line.span.start).is_some()
        };
        1 + lines[1..].iter().take_while(|line| !interrupts(line)).count()
    }

    fn heading(&mut self, level: HeadingLevel, skip: usize, lines: &[PlainLine]) -> usize {
        let span = lines[0].span.start + skip..lines[0].span.end;
        let tag = Tag::Heading { level, id: None, classes: Vec::new(), attrs: Vec::new() };
        self.wrap(tag, span.clone(), |reader| reader.inline(span));
        let is_underlined = lines.get(1).is_some_and(PlainLine::is_rule);
        if is_underlined { 2 } else { 1 }
    }

    fn code(&mut self, language: &str, lines: &[PlainLine]) {
        let span =
            lines.first().map_or(0, |line| line.whole.start)..lines.last().map_or(0, |line| line.whole.end);
        let tag = Tag::CodeBlock(CodeBlockKind::Fenced(language.to_owned().into()));
        self.wrap(tag, span.clone(), |reader| reader.text(span));
    }

    fn list(&mut self, lines: &[PlainLine], depth: usize) -> usize {
        const DEEPEST: usize = 8;
        let (indent, start) = (lines[0].indent, lines[0].marker().and_then(|marker| marker.number));
        let mut expected = start;
        let mut used = 0;
        self.wrap(Tag::List(start), lines[0].span.clone(), |reader| {
            loop {
                let at = used + lines[used..].iter().take_while(|line| line.is_blank()).count();
                let Some(line) = lines.get(at) else { break };
                let Some(marker) = line.marker() else { break };
                // The browser numbers the items, so a number out of sequence starts a new list.
                let starts_section = at > used && is_heading(&lines[at..]) && !lines[0].reads_as_heading();
                if marker.number != expected || line.indent < indent || starts_section {
                    break;
                }
                expected = expected.map(|number| number + 1);
                used = at + reader.paragraph_length(&lines[at..]);
                reader.wrap(Tag::Item, line.span.clone(), |reader| {
                    reader.prose(line.span.start + marker.length..lines[used - 1].span.end, false);
                    while depth < DEEPEST
                        && let Some(next) = lines.get(used)
                        && next.marker().is_some()
                        && next.indent > indent + 1
                    {
                        used += reader.list(&lines[used..], depth + 1);
                    }
                });
            }
        });
        used
    }

    /// Reads text that may hold tables.
    fn prose(&mut self, mut span: Span, in_paragraphs: bool) {
        let words = |reader: &mut Self, span: Span| {
            if span.is_empty() {
                return;
            }
            if in_paragraphs {
                reader.wrap(Tag::Paragraph, span.clone(), |reader| reader.lines(span));
            } else {
                reader.lines(span);
            }
        };
        while let Some(table) = table::find(self.source, span.clone()) {
            words(self, table.before);
            self.wrap(Tag::Table(table.alignments), span.clone(), |reader| {
                for (position, row) in table.rows.into_iter().enumerate() {
                    let tag = if position == 0 { Tag::TableHead } else { Tag::TableRow };
                    reader.wrap(tag, span.clone(), |reader| {
                        for cell in row {
                            reader.wrap(Tag::TableCell, cell.clone(), |reader| reader.inline(cell));
                        }
                    });
                }
            });
            span = table.after;
        }
        words(self, span);
    }

    /// Keeps line breaks, except where a long line was merely wrapped.
    fn lines(&mut self, span: Span) {
        // Editors wrap at 72 columns or more, so the author chose to end a line that is shorter than this.
        const WRAPPED: usize = 60;
        let lines = line::split(&self.source[..span.end], span.start);
        for (position, line) in lines.iter().enumerate() {
            self.inline(line.span.clone());
            if let Some(next) = lines.get(position + 1) {
                let is_long = line.text.len() >= WRAPPED
                    && next.text.starts_with(|c: char| c.is_alphabetic() || "(\"“".contains(c));
                let is_wrapped =
                    (is_long && next.indent <= line.indent + 3) || ends_inside_citation(line.text);
                let event = if is_wrapped { Event::SoftBreak } else { Event::HardBreak };
                self.nodes.push((Node::Event(event), line.span.end..next.span.start));
                if !is_wrapped && next.indent > 0 {
                    // A stack trace or a column of figures is unreadable without its indentation.
                    self.nodes.push((text("\u{a0}".repeat(next.indent)), next.span.start..next.span.start));
                }
            }
        }
    }

    fn inline(&mut self, span: Span) {
        static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"`(?<code>[^`]+)`|\[(?<words>[^\[\]]+)\]\((?<url>(?:msg:|https?://)[^\s()]+|[^\s()]+\.(?:md|txt)(?:#[^\s()]*)?)\)")
                .expect("the pattern is valid")
        });
        let shifted = |found: regex::Match| span.start + found.start()..span.start + found.end();
        let mut from = span.start;
        for parts in MARKUP.captures_iter(&self.source[span.clone()]) {
            let whole = shifted(parts.get_match());
            if self.source[..whole.start].ends_with('\\') {
                continue;
            }
            self.text(from..whole.start);
            from = whole.end;
            if let Some(words) = parts.name("words") {
                let link = Tag::Link {
                    link_type: LinkType::Inline,
                    dest_url: parts["url"].to_owned().into(),
                    title: "".into(),
                    id: "".into(),
                };
                self.wrap(link, whole, |reader| reader.text(shifted(words)));
            } else {
                self.nodes.push((Node::Event(Event::Code(parts["code"].to_owned().into())), whole));
            }
        }
        self.text(from..span.end);
    }

    fn text(&mut self, span: Span) {
        if !span.is_empty() {
            self.nodes.push((text(&self.source[span.clone()]), span));
        }
    }

    fn wrap(&mut self, tag: Tag<'static>, span: Span, inside: impl FnOnce(&mut Self)) {
        let end = tag.to_end();
        self.nodes.push((Node::Event(Event::Start(tag)), span.clone()));
        inside(self);
        self.nodes.push((Node::Event(Event::End(end)), span));
    }
}

/// Whether the first line stands alone, reads as a heading, and has something to head.
fn is_heading(lines: &[PlainLine]) -> bool {
    let stands_alone = lines.get(1).is_some_and(|next| next.is_blank() || next.is_rule());
    if !stands_alone {
        return false;
    }
    let Some(next) = lines[1..].iter().find(|line| !line.is_blank()) else { return false };
    // "1. Restart" before "2. Retry" is a list with blank lines between its items.
    let number = |line: &PlainLine| line.marker().and_then(|marker| marker.number);
    let is_item = number(&lines[0]).is_some_and(|own| number(next) == Some(own + 1));
    lines[0].reads_as_heading() && !is_item
}

/// An indented line is code, unless it is plainly the first line of a paragraph.
fn reads_as_prose(line: &PlainLine) -> bool {
    line.text.starts_with(char::is_uppercase) && line.text.ends_with('.') && line.text.split(' ').count() > 12
}

fn ends_inside_citation(line: &str) -> bool {
    static OPEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?i)(?:\[msg[^\]]*|<msg[^>]*|messages?(?: \(?(?:at )?index| at| [0-9]+ (?:through|and))?)$",
        )
        .expect("the pattern is valid")
    });
    OPEN.is_match(line)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::arbitrary;

    /// Marks become structure, so only letters are compared.
    #[test]
    fn every_letter_is_kept_in_order() {
        const PIECES: &[&str] = &[
            "\n",
            "\n\n",
            "\n• ",
            "\n  - ",
            "\n1. ",
            "\n2. ",
            "\n    ",
            "\n## ",
            "\n---\n",
            "\n```",
            "`",
            "|",
            "|--|",
            "| a | b | |--|--| ",
            "\\",
            ":",
            "Title",
            "[msg 1]",
            "[words](msg:1)",
            "\n<conversation_data>",
            "</conversation_data>\n",
        ];
        let letters = |text: &str| {
            let letters: String = text.chars().filter(|c| c.is_alphabetic()).collect();
            letters.replace("conversationdata", "")
        };
        for mut random in arbitrary::seeds(2000) {
            let source = arbitrary::text(&mut random, PIECES);
            let (mut shown, mut address) = (String::new(), String::new());
            for (node, span) in read(&source, 0, random.bool().then_some("Given")) {
                assert!(source.get(span).is_some(), "{source:?}");
                match node {
                    Node::Event(
                        Event::Text(text)
                        | Event::Code(text)
                        | Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(text))),
                    ) => shown.push_str(&text),
                    Node::Event(Event::Start(Tag::Link { dest_url, .. })) => address = dest_url.into_string(),
                    Node::Event(Event::End(pulldown_cmark::TagEnd::Link)) => shown.push_str(&address),
                    Node::Excerpt(text) => shown.push_str(&text),
                    _ => {}
                }
            }
            assert_eq!(letters(&shown), letters(&source), "{source:?}");
        }
    }
}
