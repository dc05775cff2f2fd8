//! Which text the built-in templates show word for word. A browser reads that from the page, in
//! `static/search-text.js`, so the index need not hold it.

use std::borrow::Cow;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Tag};
use regex::Regex;

use super::item::LONGEST_READ;
use crate::content::body::{Body, LinkForm, Node};
use crate::transcript::action::CallAction;
use crate::transcript::{Message, Part, Piece, Voice};

/// Whether the page shows the body's passages and nothing else, in their order.
pub fn has_body(body: &Body) -> bool {
    let is_altered =
        |node: &Node| matches!(node, Node::Tag(_) | Node::Event(Event::Start(Tag::FootnoteDefinition(_))));
    // A picture or a wiki link that leads nowhere gets words of its own.
    body.links.iter().all(|link| !link.is_picture && !matches!(link.form, LinkForm::Wiki { .. }))
        && !body.nodes().iter().any(is_altered)
}

/// The pieces of a message that its page shows whole, and then the others.
pub fn split(message: &Message) -> (Vec<Cow<'_, str>>, Vec<Cow<'_, str>>) {
    let actions: Vec<_> = message.calls().map(|call| call.action()).collect();
    let is_inserted = |text: &str| {
        message.parts.iter().any(|part| match part {
            Part::Text { text: own } | Part::Injected { text: own, .. } => own == text,
            _ => false,
        })
    };
    let action = |piece: &Piece| piece.call.map(|position| &actions[position]);
    let pieces = message.pieces();
    let are_intact = pieces.iter().all(|piece| is_intact(piece, action(piece)));
    let (mut shown, mut others) = (Vec::new(), Vec::new());
    for piece in pieces {
        let is_shown = match (piece.voice, action(&piece)) {
            _ if !are_intact => false,
            (Voice::Output | Voice::Said, _) | (Voice::Typed, None) => true,
            (Voice::Inserted, _) => is_inserted(&piece.text),
            (_, Some(CallAction::Shell { command, .. })) => piece.text == *command,
            (
                _,
                Some(CallAction::Write { content: text, .. } | CallAction::Subagent { prompt: text, .. }),
            ) => piece.text == *text,
            _ => false,
        };
        if is_shown { shown.push(piece.text) } else { others.push(piece.text) }
    }
    (shown, others)
}

/// Whether the text can be had back from its markup, at a fair cost. A browser reads all of a message or none.
fn is_intact(Piece { text, voice, .. }: &Piece, action: Option<&CallAction>) -> bool {
    /// What Markdown drops: a backslash, a character reference, or the words after a fence's language.
    static DROPPED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\\[[:punct:]]|&#?[[:alnum:]]+;|```[!-_a-~]+ [!-~]").expect("the pattern is valid")
    });
    let is_markdown = matches!(
        (voice, action),
        (Voice::Said | Voice::Inserted, _) | (Voice::Output, Some(CallAction::Subagent { .. }))
    );
    // A page leaves a huge text to a file, which is too much to fetch for its two ends. HTML drops a NUL.
    text.len() <= LONGEST_READ
        && memchr::memchr(0, text.as_bytes()).is_none()
        && !(is_markdown && DROPPED.is_match(text))
}
