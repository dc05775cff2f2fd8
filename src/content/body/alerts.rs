//! Alerts as Obsidian writes them: with a title, a fold mark, or a kind that GitHub does not have.
//!
//! The parser takes `> [!tip]- How to check` for a block quote, which would be checked as a quotation.

use std::sync::LazyLock;

use pulldown_cmark::{BlockQuoteKind, Event, Tag, TagEnd};
use regex::Regex;

use super::run::Run;
use super::{Node, Spanned, raw_html, text};
use crate::base::diagnostic::Span;

/// Authors' own tags lose their `class`, so a tag that equals one of these four can only come from this pass.
const TITLE: &str = "<p class=\"alert-title\">";
const FOLD_TITLE: &str = "<summary class=\"alert-title\">";
const CLOSED_FOLD: &str = "<details class=\"alert-fold\">";
const OPEN_FOLD: &str = "<details class=\"alert-fold\" open>";

impl Node {
    /// Whether this node starts an alert's own title.
    pub(super) fn starts_alert_title(&self) -> bool {
        matches!(self, Self::Tag(tag) if [TITLE, FOLD_TITLE, CLOSED_FOLD, OPEN_FOLD].contains(&tag.as_str()))
    }

    /// The kind of the alert that this node opens, if `next` starts its own title in place of the default one.
    pub fn titled_alert(&self, next: Option<&Self>) -> Option<BlockQuoteKind> {
        match self {
            Self::Event(Event::Start(Tag::BlockQuote(kind))) if next?.starts_alert_title() => *kind,
            _ => None,
        }
    }
}

/// An alert's `[!kind]`, and what stands with it in the first paragraph.
struct Opening {
    /// The nodes that replace the block quote's start and its first paragraph.
    nodes: Vec<Spanned>,
    /// How many nodes that paragraph had.
    replaced: usize,
    /// The nodes that replace the block quote's end.
    end: Vec<Spanned>,
}

/// The nodes that go before an alert's body, and those that go after it. `fold` is `-`, `+` or empty.
pub fn frame(name: &str, fold: &str, mut title: Vec<Spanned>, whole: &Span) -> (Vec<Spanned>, Vec<Spanned>) {
    let kind = Some(nearest_kind(name).unwrap_or(BlockQuoteKind::Note));
    let tag = |tag: &str| (Node::Tag(tag.into()), whole.start..whole.start);
    if title.is_empty() {
        title.push((text(default_title(name)), whole.clone()));
    }
    let mut start = vec![(Node::Event(Event::Start(Tag::BlockQuote(kind))), whole.clone())];
    let mut end = vec![(Node::Event(Event::End(TagEnd::BlockQuote(kind))), whole.clone())];
    if fold.is_empty() {
        start.push(tag(TITLE));
        title.push(tag("</p>"));
    } else {
        start.extend([tag(if fold == "+" { OPEN_FOLD } else { CLOSED_FOLD }), tag(FOLD_TITLE)]);
        title.push(tag("</summary>"));
        end.insert(0, (Node::Tag("</details>".into()), whole.end..whole.end));
    }
    start.append(&mut title);
    (start, end)
}

pub fn apply(nodes: Vec<Spanned>, source: &str) -> Vec<Spanned> {
    if !source.contains("[!") {
        return nodes;
    }
    let mut output = Vec::with_capacity(nodes.len());
    // For each open block quote, the nodes that end it if it has become an alert.
    let mut open = Vec::new();
    let mut next = 0;
    while let Some((node, span)) = nodes.get(next) {
        next += 1;
        match node {
            Node::Event(Event::Start(Tag::BlockQuote(None)))
                if let Some(opening) = Opening::read(&nodes[next..], source, span) =>
            {
                open.push(Some(opening.end));
                output.extend(opening.nodes);
                next += opening.replaced;
            }
            Node::Event(Event::Start(Tag::BlockQuote(_))) => {
                open.push(None);
                output.push((node.clone(), span.clone()));
            }
            Node::Event(Event::End(TagEnd::BlockQuote(_))) => {
                output.extend(open.pop().flatten().unwrap_or_else(|| vec![(node.clone(), span.clone())]));
            }
            _ => output.push((node.clone(), span.clone())),
        }
    }
    output
}

impl Opening {
    /// Reads the alert's opening, if `nodes` start with one. They are the nodes inside a block quote.
    fn read(nodes: &[Spanned], source: &str, whole: &Span) -> Option<Self> {
        static MARK: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^\[!([A-Za-z][A-Za-z-]*)(?:\|[^\]]*)?\]([+-]?)[ \t]*").expect("the pattern is valid")
        });
        let [start @ (Node::Event(Event::Start(Tag::Paragraph)), _), nodes @ ..] = nodes else {
            return None;
        };
        let run = Run::starting(nodes, source);
        let mark = MARK.captures(&run.text).filter(|mark| !run.is_escaped(&mark.get_match().range()))?;
        let end = nodes.iter().position(|(node, _)| *node == Node::Event(Event::End(TagEnd::Paragraph)))?;
        let line_end = first_line_length(&nodes[..end]);

        let mut title = run.nodes(mark[0].len()..run.text.len());
        title.extend_from_slice(&nodes[run.node_count..line_end]);
        let (mut output, closing) = frame(&mark[1], &mark[2], title, whole);
        if line_end < end {
            output.push(start.clone());
            output.extend_from_slice(&nodes[line_end + 1..=end]);
        }
        Some(Self { nodes: output, replaced: end + 2, end: closing })
    }
}

/// How many nodes come before the first line break that is outside all markup.
fn first_line_length(nodes: &[Spanned]) -> usize {
    let mut depth = 0;
    for (position, (node, _)) in nodes.iter().enumerate() {
        depth += match node {
            Node::Event(Event::SoftBreak | Event::HardBreak) if depth == 0 => return position,
            Node::Event(Event::Start(_)) => 1,
            Node::Event(Event::End(_)) => -1,
            Node::Tag(tag) => raw_html::step(tag),
            other => other.link_step(),
        };
    }
    nodes.len()
}

/// The nearest of GitHub's kinds to each of Obsidian's.
fn nearest_kind(name: &str) -> Option<BlockQuoteKind> {
    Some(match name.to_ascii_lowercase().as_str() {
        "note" | "info" | "todo" | "abstract" | "summary" | "tldr" | "quote" | "cite" => BlockQuoteKind::Note,
        "tip" | "hint" | "success" | "check" | "done" => BlockQuoteKind::Tip,
        "important" | "example" => BlockQuoteKind::Important,
        "warning" | "attention" | "question" | "help" | "faq" => BlockQuoteKind::Warning,
        "caution" | "danger" | "error" | "bug" | "failure" | "fail" | "missing" => BlockQuoteKind::Caution,
        _ => return None,
    })
}

/// The title of an alert that has none. An unknown kind stays as typed, since redaction is still to come and
/// must recognise it.
fn default_title(name: &str) -> String {
    if nearest_kind(name).is_none() {
        return name.to_owned();
    }
    let (initial, rest) = name.split_at(1);
    initial.to_ascii_uppercase() + &rest.to_ascii_lowercase()
}
