//! Which text the built-in templates show word for word. A browser reads that from the page, in
//! `static/search-text.js`, so the index need not hold it.

use std::borrow::Cow;

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use super::item::LONGEST_READ;
use crate::content::body::{Body, LinkForm, Node};
use crate::markdown::{self, Masked};
use crate::transcript::action::CallAction;
use crate::transcript::{Message, Part, Piece, Voice};

/// Whether the page shows the body's passages and nothing else, in their order.
pub fn has_body(body: &Body, nodes: &[Node]) -> bool {
    let is_altered =
        |node: &Node| matches!(node, Node::Tag(_) | Node::Event(Event::Start(Tag::FootnoteDefinition(_))));
    // A picture or a wiki link that leads nowhere gets words of its own.
    body.links.iter().all(|link| !link.is_picture && !matches!(link.form, LinkForm::Wiki { .. }))
        && !nodes.iter().any(is_altered)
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
    let is_markdown = matches!(
        (voice, action),
        (Voice::Said | Voice::Inserted, _) | (Voice::Output, Some(CallAction::Subagent { .. }))
    );
    // A page leaves a huge text to a file, which is too much to fetch for its two ends. HTML drops a NUL.
    text.len() <= LONGEST_READ
        && memchr::memchr(0, text.as_bytes()).is_none()
        && (!is_markdown || survives_markdown(text))
}

/// Whether a browser that puts the Markdown back gets every letter and digit of `text`, in order.
fn survives_markdown(text: &str) -> bool {
    if !may_lose_letters(text.as_bytes()) {
        return true;
    }
    // An escape is lost too, and with it the place where a word such as `a\_b` is cut.
    let has_escape =
        text.split('\\').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_punctuation()));
    let is_kept = |c: &char| c.is_alphanumeric();
    !has_escape && read_back(text).chars().filter(is_kept).eq(text.chars().filter(is_kept))
}

/// Whether the text has a link, an entity, an escape, a fence or a list's number. Only these take a letter or a
/// digit out of it, and most text has none.
fn may_lose_letters(text: &[u8]) -> bool {
    let is_fence = |at: usize| matches!(text[at..], [b'`', b'`', b'`', ..] | [b'~', b'~', b'~', ..]);
    let ends_number = |at: usize| {
        text[..at].last().is_some_and(u8::is_ascii_digit)
            && text.get(at + 1).is_none_or(u8::is_ascii_whitespace)
    };
    memchr::memchr3(b'[', b'&', b'\\', text).is_some()
        || memchr::memchr2_iter(b'`', b'~', text).any(is_fence)
        || memchr::memchr2_iter(b'.', b')', text).any(ends_number)
}

/// The words that `asWritten` in `static/search-text.js` makes of a message's page.
fn read_back(text: &str) -> String {
    let masked = Masked::message(text);
    let mut read = String::with_capacity(text.len());
    // The next number of each open list, and the address of each open link with where its words start.
    let (mut lists, mut links) = (Vec::new(), Vec::new());
    for event in markdown::message_events(&masked) {
        match event {
            Event::Text(words) | Event::Code(words) | Event::Html(words) | Event::InlineHtml(words) => {
                read.push_str(&words);
            }
            // A language alone is not worth a copy of the message, so it counts as read.
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label)))
                if label.chars().all(char::is_alphanumeric) =>
            {
                read.push_str(&label);
            }
            Event::Start(Tag::List(first)) => lists.push(first),
            Event::End(TagEnd::List(_)) => _ = lists.pop(),
            Event::Start(Tag::Item) => {
                if let Some(Some(number)) = lists.last_mut() {
                    read.push_str(&number.to_string());
                    *number += 1;
                }
            }
            Event::Start(Tag::Link { dest_url, .. }) => links.push((dest_url, read.len())),
            Event::End(TagEnd::Link) => {
                if let Some((address, start)) = links.pop()
                    && read[start..] != *address
                {
                    read.push_str(&address);
                }
            }
            _ => {}
        }
    }
    read
}
