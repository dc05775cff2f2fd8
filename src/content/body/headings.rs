//! The title, an `id` for each heading, and the anchors that the author adds.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd};
use regex::Regex;

use super::run::Run;
use super::{Heading, Node, Spanned};
use crate::base::{edit, slug};
use crate::content::citation::{self, Scanned};

/// Moves each `{#id}` from the end of a heading's text into its tag. The parser's own option would
/// also take the braces of `GET /users/{id}`.
pub fn take_own_ids(nodes: Vec<Spanned>, source: &str) -> Vec<Spanned> {
    static OWN_ID: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[ \t]*(\{(?:: *)? ?#([^\s{}‹]+)(?: +\.[^\s{}]+)* *\})$").expect("the pattern is valid")
    });
    if !nodes.iter().any(|(node, span)| starts_heading(node) && source[span.clone()].contains('{')) {
        return nodes;
    }
    let mut output: Vec<Spanned> = Vec::with_capacity(nodes.len());
    let (mut heading, mut last_markup) = (0, 0);
    for (node, span) in nodes {
        if matches!(node, Node::Event(Event::End(TagEnd::Heading(_)))) {
            let run = Run::starting(&output[last_markup + 1..], source);
            if let Some(own) = OWN_ID.captures(&run.text)
                && own.get(1).is_some_and(|braces| !run.is_escaped(&braces.range()))
            {
                // Also keep the anchor that GitHub gives this heading, with the braces as words, so that
                // links made there still work.
                let on_github = slug::anchor(&heading_text(&output[heading..]).0);
                output.truncate(last_markup + 1);
                output.extend(run.nodes(0..own.get_match().start()));
                output.push((Node::Anchor(on_github), span.end..span.end));
                if let Node::Event(Event::Start(Tag::Heading { id, .. })) = &mut output[heading].0 {
                    *id = Some(usable_id(&own[2]).into());
                }
            }
        } else if starts_heading(&node) {
            heading = output.len();
        }
        if !matches!(node, Node::Event(Event::Text(_))) {
            last_markup = output.len();
        }
        output.push((node, span));
    }
    output
}

/// The first heading's text, for a document with no `given` title. A heading that opens the
/// document and is its title is removed, so that the page does not show it twice.
pub fn take_title(nodes: &mut Vec<Spanned>, given: Option<&str>) -> Option<String> {
    let start = nodes.iter().position(|(node, _)| starts_heading(node))?;
    let (text, length) = heading_text(&nodes[start..]);
    let is_title = given.is_none_or(|given| slug::fold(given) == slug::fold(&text));
    let has_link = nodes[start..start + length]
        .iter()
        .any(|(node, _)| !matches!(node, Node::Event(_) | Node::Tag(_) | Node::Anchor(_)));
    let cites =
        has_link || citation::scan(&text, false).iter().any(|found| matches!(found, Scanned::Label { .. }));
    let opens_document = nodes[..start].iter().all(|(node, _)| may_precede_title(node));
    if opens_document && is_title && !cites {
        let anchor = |(node, span): &Spanned| match node {
            Node::Event(Event::Start(Tag::Heading { id: Some(id), .. })) => {
                Some((Node::Anchor(id.to_string()), span.clone()))
            }
            Node::Anchor(_) => Some((node.clone(), span.clone())),
            _ => None,
        };
        let anchors: Vec<_> = nodes[start..start + length].iter().filter_map(anchor).collect();
        nodes.splice(start..start + length, anchors);
    }
    if given.is_some() || text.is_empty() { None } else { Some(text) }
}

/// Whether a node may be part of an excerpt, or of a block that holds only anchors.
fn may_precede_title(node: &Node) -> bool {
    match node {
        Node::Excerpt(_) | Node::Anchor(_) => true,
        Node::Event(Event::Start(tag)) => matches!(tag, Tag::Paragraph | Tag::HtmlBlock),
        Node::Event(Event::End(end)) => matches!(end, TagEnd::Paragraph | TagEnd::HtmlBlock),
        Node::Event(Event::Text(text)) => text.trim().is_empty(),
        _ => false,
    }
}

fn starts_heading(node: &Node) -> bool {
    matches!(node, Node::Event(Event::Start(Tag::Heading { .. })))
}

/// Gives each heading a unique `id`. The page's title is its only first-level heading, so a body
/// that has more is moved down a level.
pub fn identify(nodes: &mut [Spanned]) -> Vec<Heading> {
    let demote =
        nodes.iter().any(|(node, _)| *node == Node::Event(Event::End(TagEnd::Heading(HeadingLevel::H1))));
    let mut headings = Vec::new();
    let mut taken = HashSet::new();
    let mut repeats: HashMap<String, usize> = HashMap::new();
    // An `id` that the author chose is not given to an earlier heading.
    let mut chosen = HashSet::new();
    for (node, _) in nodes.iter() {
        if let Node::Event(Event::Start(Tag::Heading { id: Some(own), .. })) = node {
            chosen.insert(own.to_string());
        }
    }
    for index in 0..nodes.len() {
        let Node::Event(Event::Start(Tag::Heading { level, id: own, .. })) = &nodes[index].0 else {
            continue;
        };
        let level = HeadingLevel::try_from(*level as usize + usize::from(demote)).unwrap_or(HeadingLevel::H6);
        let (text, length) = heading_text(&nodes[index..]);

        let base = match own {
            Some(own) => {
                chosen.remove(&**own);
                own.to_string()
            }
            None => usable_id(&slug::anchor(&text)),
        };
        let mut id = base.clone();
        while taken.contains(&id) || chosen.contains(&id) {
            let count = repeats.entry(base.clone()).or_default();
            *count += 1;
            id = format!("{base}-{count}");
        }
        taken.insert(id.clone());

        let tag = Tag::Heading { level, id: Some(id.clone().into()), classes: Vec::new(), attrs: Vec::new() };
        nodes[index + length - 1].0 = Node::Event(Event::End(tag.to_end()));
        nodes[index].0 = Node::Event(Event::Start(tag));
        headings.push(Heading { level: level as u8, id, text });
    }
    headings
}

/// Removes the author's anchors whose `id` is taken, and lists the others.
pub fn keep_unique_anchors(nodes: &mut Vec<Spanned>, headings: &[Heading]) -> Vec<String> {
    let mut taken: HashSet<_> = headings.iter().map(|heading| heading.id.clone()).collect();
    let mut anchors = Vec::new();
    nodes.retain_mut(|(node, _)| {
        let Node::Anchor(id) = node else { return true };
        *id = usable_id(id);
        let is_new = taken.insert(id.clone());
        if is_new {
            anchors.push(id.clone());
        }
        is_new
    });
    anchors
}

/// `wanted`, unless it would need escaping or clash with the rest of the page.
fn usable_id(wanted: &str) -> String {
    let is_plain = wanted.chars().all(|c| c.is_alphanumeric() || "-_.:".contains(c));
    let id = if is_plain { wanted.to_owned() } else { slug::anchor(wanted) };
    if id.is_empty() {
        "section".into()
    } else if is_reserved(&id) {
        format!("section-{id}")
    } else {
        id
    }
}

/// Whether the rest of a page may use this `id`.
fn is_reserved(id: &str) -> bool {
    let numbered = |prefix| {
        id.strip_prefix(prefix).is_some_and(|rest: &str| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    id.starts_with("casebook-")
        || ["cite-", "event-", "claim-", "footnote-", "preview-"].into_iter().any(numbered)
}

/// The text of the heading that `nodes` start with, and how many nodes it takes up. Like the running
/// text, it names no transcript.
fn heading_text(nodes: &[Spanned]) -> (String, usize) {
    let mut text = String::new();
    for (index, (node, _)) in nodes.iter().enumerate() {
        match node {
            Node::Event(Event::End(TagEnd::Heading(_))) => {
                let text = edit::apply(&text, &citation::name_removals(&text));
                return (text.trim().to_owned(), index + 1);
            }
            Node::Event(Event::Text(piece) | Event::Code(piece)) => text.push_str(piece),
            Node::Event(Event::SoftBreak | Event::HardBreak) => text.push(' '),
            _ => {}
        }
    }
    (text, nodes.len())
}
