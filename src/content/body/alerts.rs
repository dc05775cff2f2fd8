//! Alerts as Obsidian writes them: with a title, a fold mark, or a kind that GitHub does not have.
//!
//! The parser takes `> [!tip]- How to check` for a block quote, which would be checked as a quotation.

use std::sync::LazyLock;

use pulldown_cmark::{BlockQuoteKind, Event, Tag, TagEnd};
use regex::Regex;

use super::run::Run;
use super::{Node, Spanned, raw_html, text};

/// Authors' own tags lose their `class`, so a tag that equals one of these four can only come from this pass.
const TITLE: &str = "<p class=\"alert-title\">";
const FOLD_TITLE: &str = "<summary class=\"alert-title\">";
const CLOSED_FOLD: &str = "<details class=\"alert-fold\">";
const OPEN_FOLD: &str = "<details class=\"alert-fold\" open>";

impl Node {
    /// Whether this node starts an alert's own title, so that the page must not add the default one.
    pub fn starts_alert_title(&self) -> bool {
        matches!(self, Self::Tag(tag) if [TITLE, FOLD_TITLE, CLOSED_FOLD, OPEN_FOLD].contains(&tag.as_str()))
    }
}

/// An alert's `[!kind]`, and what stands with it in the first paragraph.
struct Opening {
    kind: BlockQuoteKind,
    /// The tag that folds the alert.
    fold: Option<&'static str>,
    /// The nodes that replace the first paragraph.
    nodes: Vec<Spanned>,
    /// How many nodes that paragraph had.
    replaced: usize,
}

pub fn apply(nodes: Vec<Spanned>, source: &str) -> Vec<Spanned> {
    if !source.contains("[!") {
        return nodes;
    }
    let mut output = Vec::with_capacity(nodes.len());
    // For each open block quote, its kind and its fold.
    let mut open = Vec::new();
    let mut next = 0;
    while let Some((node, span)) = nodes.get(next) {
        next += 1;
        match node {
            Node::Event(Event::Start(Tag::BlockQuote(None)))
                if let Some(opening) = Opening::read(&nodes[next..], source) =>
            {
                open.push((Some(opening.kind), opening.fold));
                output.push((Node::Event(Event::Start(Tag::BlockQuote(Some(opening.kind)))), span.clone()));
                output.extend(opening.nodes);
                next += opening.replaced;
            }
            Node::Event(Event::Start(Tag::BlockQuote(kind))) => {
                open.push((*kind, None));
                output.push((node.clone(), span.clone()));
            }
            Node::Event(Event::End(TagEnd::BlockQuote(_))) => {
                let (kind, fold) = open.pop().unwrap_or_default();
                if fold.is_some() {
                    output.push((Node::Tag("</details>".into()), span.end..span.end));
                }
                output.push((Node::Event(Event::End(TagEnd::BlockQuote(kind))), span.clone()));
            }
            _ => output.push((node.clone(), span.clone())),
        }
    }
    output
}

impl Opening {
    /// Reads the alert's opening, if `nodes` start with one. They are the nodes inside a block quote.
    fn read(nodes: &[Spanned], source: &str) -> Option<Self> {
        static MARK: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^\[!([A-Za-z][A-Za-z-]*)(?:\|[^\]]*)?\]([+-]?)[ \t]*").expect("the pattern is valid")
        });
        let [start @ (Node::Event(Event::Start(Tag::Paragraph)), paragraph), nodes @ ..] = nodes else {
            return None;
        };
        let run = Run::starting(nodes, source);
        let mark = MARK.captures(&run.text).filter(|mark| !run.is_escaped(&mark.get_match().range()))?;
        let end = nodes.iter().position(|(node, _)| *node == Node::Event(Event::End(TagEnd::Paragraph)))?;
        let line_end = first_line_length(&nodes[..end]);

        let mut title = run.nodes(mark[0].len()..run.text.len());
        title.extend_from_slice(&nodes[run.node_count..line_end]);
        if title.is_empty() {
            title.push((text(default_title(&mark[1])), run.source_span(&mark.get_match().range())));
        }
        let fold = match &mark[2] {
            "-" => Some(CLOSED_FOLD),
            "+" => Some(OPEN_FOLD),
            _ => None,
        };

        let tag = |tag: &str| (Node::Tag(tag.into()), paragraph.start..paragraph.start);
        let (mut output, closing) = match fold {
            Some(fold) => (vec![tag(fold), tag(FOLD_TITLE)], "</summary>"),
            None => (vec![tag(TITLE)], "</p>"),
        };
        output.extend(title);
        output.push(tag(closing));
        if line_end < end {
            output.push(start.clone());
            output.extend_from_slice(&nodes[line_end + 1..=end]);
        }
        let kind = nearest_kind(&mark[1]).unwrap_or(BlockQuoteKind::Note);
        Some(Self { kind, fold, nodes: output, replaced: end + 2 })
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
