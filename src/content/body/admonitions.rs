//! MkDocs' admonitions, which become alerts: `!!! note "Title"`, and a body that is indented by four.
//!
//! The parser would take that body for code. A list item holds indented blocks in just the same way, so the
//! parser is shown one in place of each admonition. Its mark has the same length, and no offset moves.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use regex::Regex;

use super::{Node, Spanned, alerts, text};
use crate::base::diagnostic::Span;
use crate::markdown;

/// A list item that opens with a heading, which keeps the first line apart from the body.
const DISGUISE: &str = "+ # ";

pub struct Admonition {
    kind: String,
    /// With its place in the text.
    title: Option<(String, Span)>,
    /// `-` if it starts folded and `+` if it can be folded, as an alert has it.
    fold: &'static str,
}

/// The text as the parser is to see it, and its admonitions by their offsets. `start` is the text's own offset.
pub fn disguise(text: &str, start: usize) -> (Cow<'_, str>, BTreeMap<usize, Admonition>) {
    /// One inside another looks like code until the outer one is disguised.
    const DEEPEST: usize = 3;
    let (mut text, mut found) = (Cow::Borrowed(text), BTreeMap::new());
    for _ in 0..DEEPEST {
        if !text.contains("!!! ") && !text.contains("??? ") && !text.contains("???+ ") {
            break;
        }
        let mut marks = Vec::new();
        let mut is_in_code = false;
        for (event, span) in Parser::new_ext(&text, markdown::OPTIONS).into_offset_iter() {
            match event {
                Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
                Event::End(TagEnd::CodeBlock) => is_in_code = false,
                Event::Text(_) if !is_in_code => {
                    let before = text[..span.start].trim_end_matches(' ');
                    if before.is_empty() || before.ends_with('\n') {
                        let admonition = Admonition::read(&text[span.start..], start + span.start);
                        marks.extend(admonition.map(|admonition| (span.start, admonition)));
                    }
                }
                _ => {}
            }
        }
        if marks.is_empty() {
            break;
        }
        for (at, admonition) in marks {
            text.to_mut().replace_range(at..at + DISGUISE.len(), DISGUISE);
            found.insert(start + at, admonition);
        }
    }
    (text, found)
}

impl Admonition {
    /// The one that `text` starts with, at the offset `start`.
    fn read(text: &str, start: usize) -> Option<Self> {
        static OPENING: LazyLock<Regex> = LazyLock::new(|| {
            let pattern =
                r#"^(!!!|\?\?\?\+?) +([A-Za-z][A-Za-z-]*)(?: inline(?: end)?)?(?: +"(.*)")? *(?:\n|$)"#;
            Regex::new(pattern).expect("the pattern is valid")
        });
        let parts = OPENING.captures(text)?;
        let title =
            parts.get(3).map(|title| (title.as_str().to_owned(), start + title.start()..start + title.end()));
        let has_body = text[parts[0].len()..].trim_start_matches('\n').starts_with("    ");
        let fold = match &parts[1] {
            "???" => "-",
            "???+" => "+",
            _ => "",
        };
        (has_body || title.is_some()).then(|| Self { kind: parts[2].to_owned(), title, fold })
    }
}

/// What the nodes so far are inside.
enum OpenBlock {
    /// Its start is held back until it has an item of its own.
    List {
        start: Spanned,
        is_started: bool,
    },
    /// With the nodes that end it. An item of a tight list has no paragraphs, so they are added.
    Admonition {
        end: Vec<Spanned>,
        has_added_paragraph: bool,
    },
    Other,
}

/// Turns the list items that stand for admonitions into alerts.
pub fn restore(nodes: Vec<Spanned>, source: &str, admonitions: &BTreeMap<usize, Admonition>) -> Vec<Spanned> {
    if admonitions.is_empty() {
        return nodes;
    }
    let mut output = Vec::with_capacity(nodes.len());
    let mut open = Vec::new();
    let mut nodes = nodes.into_iter();
    while let Some((mut node, span)) = nodes.next() {
        // A line that is indented too far starts no list item, so it is text and gets its own mark back.
        if let Node::Event(Event::Text(words) | Event::Code(words) | Event::Html(words)) = &mut node {
            for (&at, _) in admonitions.range(span.clone()) {
                *words = words.replacen(DISGUISE, &source[at..at + DISGUISE.len()], 1).into();
            }
        }
        let here = |event| (Node::Event(event), span.start..span.start);
        let is_block = match &node {
            Node::Event(Event::Start(tag)) => !markdown::is_inline(tag.to_end()),
            Node::Event(Event::End(end)) => !markdown::is_inline(*end),
            Node::Event(Event::Rule) | Node::Excerpt(_) => true,
            _ => false,
        };
        if let Some(OpenBlock::Admonition { has_added_paragraph, .. }) = open.last_mut()
            && *has_added_paragraph == is_block
        {
            *has_added_paragraph = !is_block;
            output.push(here(if is_block {
                Event::End(TagEnd::Paragraph)
            } else {
                Event::Start(Tag::Paragraph)
            }));
        }
        match &node {
            Node::Event(Event::Start(Tag::List(_))) => {
                open.push(OpenBlock::List { start: (node, span), is_started: false })
            }
            Node::Event(Event::Start(Tag::Item)) => {
                let mark = span.end - source[span.clone()].trim_start().len();
                let admonition = admonitions.get(&mark);
                if let Some(OpenBlock::List { start, is_started }) = open.last_mut()
                    && *is_started == admonition.is_some()
                {
                    output.push(if *is_started {
                        here(Event::End(TagEnd::List(false)))
                    } else {
                        start.clone()
                    });
                    *is_started = admonition.is_none();
                }
                let Some(Admonition { kind, title, fold }) = admonition else {
                    open.push(OpenBlock::Other);
                    output.push((node, span));
                    continue;
                };
                nodes.find(|(node, _)| matches!(node, Node::Event(Event::End(TagEnd::Heading(_)))));
                let title = title
                    .iter()
                    .filter(|(words, _)| !words.is_empty())
                    .map(|(words, at)| (text(words), at.clone()));
                let (start, end) = alerts::frame(kind, fold, title.collect(), &span);
                output.extend(start);
                open.push(OpenBlock::Admonition { end, has_added_paragraph: false });
            }
            Node::Event(Event::Start(_)) if is_block => {
                open.push(OpenBlock::Other);
                output.push((node, span));
            }
            Node::Event(Event::End(_)) if is_block => match open.pop() {
                Some(OpenBlock::List { is_started: false, .. }) => {}
                Some(OpenBlock::Admonition { end, .. }) => output.extend(end),
                _ => output.push((node, span)),
            },
            _ => output.push((node, span)),
        }
    }
    output
}
