//! Task items, which are a document's actions.

use std::sync::LazyLock;

use borsh::{BorshDeserialize, BorshSerialize};
use jiff::civil::Date;
use pulldown_cmark::{Event, Tag, TagEnd};
use regex::Regex;

use super::{Body, Node, Passage, Spanned, passages};
use crate::base::binary;
use crate::base::diagnostic::{Code, Diagnostic, Source, Span};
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
    /// Without its `@`.
    pub owner: Option<String>,
    #[borsh(serialize_with = "binary::write_json", deserialize_with = "binary::read_json")]
    pub due: Option<Date>,
}

/// Adds the actions to `body`, and an anchor for each to the nodes.
pub fn apply(
    nodes: Vec<Spanned>,
    source: &Source,
    body: &mut Body,
    problems: &mut Vec<Diagnostic>,
) -> Vec<Spanned> {
    let mut anchors = Vec::new();
    // A task list in a block quote is somebody else's, such as an agent's plan.
    let mut quoting_depth = 0_usize;
    for (position, (node, span)) in nodes.iter().enumerate() {
        match node {
            Node::Event(Event::Start(Tag::BlockQuote(None))) => quoting_depth += 1,
            Node::Event(Event::End(TagEnd::BlockQuote(None))) => quoting_depth -= 1,
            Node::Event(Event::Start(Tag::Item)) if quoting_depth == 0 => {
                let line = first_line(&nodes, position + 1);
                let Some(mark) = nodes[line.clone()].iter().position(|(node, _)| is_content(node)) else {
                    continue;
                };
                let Some(mut action) = read(&nodes[line.start + mark..line.end], &source.text, body) else {
                    continue;
                };
                action.due = due_date(&action, span, source, problems);
                anchors.push((line.start + mark, action.anchor.clone()));
                body.actions.push(action);
            }
            _ => {}
        }
    }
    if anchors.is_empty() {
        return nodes;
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
    output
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
fn read(line: &[Spanned], source: &str, body: &Body) -> Option<Action> {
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
    let text = excerpt::one_line(&passage.without_labels(body, start..passage.text.len()));
    if text.is_empty() {
        return None;
    }

    let code = find_code(&passage, &text);
    let anchor = format!("casebook-action-{}", body.actions.len() + 1);
    let mut action = Action { anchor, text, code, is_done, owner: None, due: None };
    action.owner = owner(&action.prose());
    Some(action)
}

/// Where a passage's code is in `text`, which has lost labels and white space.
fn find_code(passage: &Passage, text: &str) -> Vec<Span> {
    let mut code = Vec::new();
    let (mut in_passage, mut in_text) = (0, 0);
    for span in &passage.code_spans {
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

/// The `@name` after the word "owner", or else the first.
fn owner(prose: &str) -> Option<String> {
    static MENTION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?<label>[Oo]wner:? *)?(?:^|[^A-Za-z0-9_/.@›])@(?<name>\w+(?:[./-]\w+)*)")
            .expect("the pattern is valid")
    });
    if !prose.contains('@') {
        return None;
    }
    let mention = MENTION.captures_iter(prose).min_by_key(|mention| mention.name("label").is_none())?;
    Some(mention["name"].to_owned())
}

fn due_date(action: &Action, item: &Span, source: &Source, problems: &mut Vec<Diagnostic>) -> Option<Date> {
    // The calendar is how Obsidian's Tasks writes it.
    static DUE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:(?i-u:\bdue(?: date| by| on)?):*|📅) *([0-9]+[-/.][0-9]+[-/.][0-9]+)")
            .expect("the pattern is valid")
    });
    let prose = action.prose();
    let written = &DUE.captures(&prose)?[1];
    if let Ok(date) = written.parse() {
        return Some(date);
    }
    let span = match source.text[item.clone()].find(written) {
        Some(at) => item.start + at..item.start + at + written.len(),
        None => item.clone(),
    };
    let message = format!("`{written}` is not read as a date, so this action has none");
    problems.push(source.diagnostic(Code::IgnoredDate, span, message).hint("write it as `due 2026-04-01`"));
    None
}
