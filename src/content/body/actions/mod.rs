//! A document's actions: its task items, and the rows of its tables of actions.

mod due;
mod table;

use std::sync::LazyLock;

use borsh::{BorshDeserialize, BorshSerialize};
use jiff::civil::Date;
use pulldown_cmark::{Event, Tag, TagEnd};
use regex::Regex;

pub use self::due::WrittenDue;
use super::{Body, Node, Passage, Spanned, passages};
use crate::base::binary;
use crate::base::diagnostic::Span;
use crate::markdown;
use crate::text::excerpt;

#[derive(Debug, BorshSerialize, BorshDeserialize)]
pub struct Action {
    /// The `id` of its place on the page.
    pub anchor: String,
    pub text: String,
    /// The parts of `text` that are code.
    pub code: Vec<Span>,
    pub is_done: bool,
    /// Each without its `@`.
    pub owners: Vec<String>,
    #[borsh(serialize_with = "binary::write_json", deserialize_with = "binary::read_json")]
    pub due: Option<Date>,
}

/// An action as it is found, before its date is settled.
struct FoundAction {
    action: Action,
    /// The position of the node that its anchor follows.
    position: usize,
    due: Option<WrittenDue>,
}

/// Adds the actions to `body`, and an anchor for each to the nodes. A date with no year needs the document's own,
/// so each action's is given back as it is written.
pub fn apply(nodes: Vec<Spanned>, source: &str, body: &mut Body) -> (Vec<Spanned>, Vec<Option<WrittenDue>>) {
    let mut found = Vec::new();
    // A task list in a block quote is somebody else's, such as an agent's plan.
    let mut quoting_depth = 0_usize;
    let mut headings = body.headings.iter();
    let mut heading = "";
    for (position, (node, span)) in nodes.iter().enumerate() {
        match node {
            Node::Event(Event::Start(Tag::BlockQuote(None))) => quoting_depth += 1,
            Node::Event(Event::End(TagEnd::BlockQuote(None))) => quoting_depth -= 1,
            Node::Event(Event::Start(Tag::Heading { .. })) => {
                heading = headings.next().map_or("", |heading| &heading.text);
            }
            Node::Event(Event::Start(Tag::Item)) if quoting_depth == 0 => {
                let line = first_line(&nodes, position + 1);
                if let Some(mark) = line.clone().find(|position| is_content(&nodes[*position].0))
                    && let Some(action) = task(&nodes[mark..line.end], source, body)
                {
                    let due = WrittenDue::in_task(&action.prose(), span);
                    found.push(FoundAction { action, position: mark, due });
                }
            }
            Node::Event(Event::Start(Tag::Table(_))) if quoting_depth == 0 => {
                found.extend(table::read(&nodes, position, heading, body));
            }
            _ => {}
        }
    }
    let (mut anchors, mut dues) = (Vec::new(), Vec::new());
    for FoundAction { mut action, position, due } in found {
        action.anchor = format!("casebook-action-{}", body.actions.len() + 1);
        anchors.push((position, action.anchor.clone()));
        dues.push(due);
        body.actions.push(action);
    }
    if anchors.is_empty() {
        return (nodes, dues);
    }
    let mut output = Vec::with_capacity(nodes.len() + anchors.len());
    let mut anchors = anchors.into_iter().peekable();
    for (position, (node, span)) in nodes.into_iter().enumerate() {
        output.push((node, span.clone()));
        // The anchor follows the check box, which the styles expect to be the first in its item.
        if let Some((_, id)) = anchors.next_if(|(mark, _)| *mark == position) {
            output.push((Node::Anchor(id), span.end..span.end));
        }
    }
    (output, dues)
}

/// The positions of an item's own words, given that of its first node. Nested blocks are not among them.
fn first_line(nodes: &[Spanned], start: usize) -> Span {
    let mut has_paragraph = false;
    let mut end = start;
    while let Some((node, _)) = nodes.get(end) {
        match node {
            Node::Event(Event::Start(Tag::Paragraph)) if !has_paragraph => has_paragraph = true,
            Node::Event(Event::Start(tag)) if !markdown::is_inline(tag.to_end()) => break,
            Node::Event(Event::End(tag)) if !markdown::is_inline(*tag) => break,
            _ => {}
        }
        end += 1;
    }
    start..end
}

fn is_content(node: &Node) -> bool {
    !matches!(node, Node::Anchor(_) | Node::Event(Event::Start(Tag::Paragraph)))
}

/// The action, but for its date, if the line starts with a check box and has some words.
fn task(line: &[Spanned], source: &str, body: &Body) -> Option<Action> {
    let (is_done, typed_box) = match &line[0] {
        (Node::Event(Event::TaskListMarker(is_done)), _) => (*is_done, ""),
        // Plain text shows its boxes as they are typed.
        (Node::Event(Event::Text(_)), span) if !source[..span.start].ends_with('\\') => {
            let typed =
                ["[ ] ", "[x] ", "[X] "].into_iter().find(|typed| source[span.start..].starts_with(typed))?;
            (typed != "[ ] ", typed)
        }
        _ => return None,
    };
    let passage = passages::split(line.iter().map(|(node, _)| node)).into_iter().next()?;
    let start = passage.text.len() - passage.text.strip_prefix(typed_box)?.len();
    let mut action = Action::new(&passage, start..passage.text.len(), body)?;
    (action.is_done, action.owners) = (is_done, mentioned_owners(&action.prose()));
    Some(action)
}

/// Where the code in a part of a passage is in that part's `text`, which has lost labels and white space.
fn find_code(passage: &Passage, part: &Span, text: &str) -> Vec<Span> {
    let mut code = Vec::new();
    let (mut in_passage, mut in_text) = (part.start, 0);
    for span in passage.code_spans.iter().filter(|span| part.contains(&span.start)) {
        let piece = excerpt::one_line(&passage.text[span.clone()]);
        // The words before the code may have the same letters in them.
        let earlier = passage.text[in_passage..span.start].matches(&piece).count();
        let Some((skipped, _)) = text[in_text..].match_indices(&piece).nth(earlier) else { break };
        let start = in_text + skipped;
        (in_passage, in_text) = (span.end, start + piece.len());
        code.push(start..in_text);
    }
    code
}

impl Action {
    /// An open action with the words of a part of a passage, if that has any.
    fn new(passage: &Passage, part: Span, body: &Body) -> Option<Self> {
        let text = excerpt::one_line(&passage.without_labels(body, part.clone()));
        if text.is_empty() {
            return None;
        }
        let code = find_code(passage, &part, &text);
        Some(Self { anchor: String::new(), text, code, is_done: false, owners: Vec::new(), due: None })
    }

    /// The text in order, as pieces that are code or not.
    pub fn pieces(&self) -> Vec<(&str, bool)> {
        let mut pieces = Vec::new();
        let mut from = 0;
        for span in &self.code {
            pieces.extend([(&self.text[from..span.start], false), (&self.text[span.clone()], true)]);
            from = span.end;
        }
        pieces.push((&self.text[from..], false));
        pieces
    }

    /// The text without its code, in which `@retry` is nobody.
    fn prose(&self) -> String {
        self.pieces().into_iter().map(|(text, is_code)| if is_code { " " } else { text }).collect()
    }
}

/// The `@name` after the word "owner", or else the first, with those that are listed beside it.
fn mentioned_owners(prose: &str) -> Vec<String> {
    static MENTION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?<label>[Oo]wners?:? *)?(?:^|[^A-Za-z0-9_/.@›])@(?<name>\w+(?:[./-]\w+)*)")
            .expect("the pattern is valid")
    });
    static NEXT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^[ ,&/+]*(?:and )?@(\w+(?:[./-]\w+)*)").expect("the pattern is valid"));
    if !prose.contains('@') {
        return Vec::new();
    }
    let Some(first) = MENTION.captures_iter(prose).min_by_key(|mention| mention.name("label").is_none())
    else {
        return Vec::new();
    };
    let mut owners = vec![first["name"].to_owned()];
    let mut rest = &prose[first.get_match().end()..];
    while let Some(next) = NEXT.captures(rest) {
        owners.push(next[1].to_owned());
        rest = &rest[next.get_match().end()..];
    }
    owners
}
