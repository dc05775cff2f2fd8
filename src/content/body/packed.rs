//! Nodes in the form in which a site keeps them between linking and rendering.
//!
//! A [`Node`] is as large as the largest Markdown event, and most are only a run of text or the
//! edge of a paragraph. Unpacked, they would take several times the memory of the text itself.

use std::borrow::Cow;
use std::io::{self, Read, Write};

use borsh::{BorshDeserialize, BorshSerialize};
use pulldown_cmark::{Event, Tag, TagEnd};

use super::{Node, text};

/// A body's nodes as bytes.
pub enum Packed {
    Held(Box<[u8]>),
    /// The bytes are most of a document, so those that the cache has are fetched each time they are wanted.
    Lent(Box<dyn Fn() -> Vec<u8> + Send + Sync>),
}

impl Packed {
    pub(super) fn new(nodes: Vec<Node>) -> Self {
        let bytes = borsh::to_vec(&with_text_joined(nodes)).expect("a vector takes any bytes");
        // Copy into a box of the exact size, since the allocator may not free the spare room of a buffer that
        // is shrunk.
        Self::Held(bytes.as_slice().into())
    }

    pub fn bytes(&self) -> Cow<'_, [u8]> {
        match self {
            Self::Held(bytes) => Cow::Borrowed(bytes),
            Self::Lent(fetch) => Cow::Owned(fetch()),
        }
    }

    pub(super) fn unpack(&self) -> Vec<Node> {
        borsh::from_slice(&self.bytes()).expect("the bytes are those that `new` wrote")
    }
}

impl Default for Packed {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

impl std::fmt::Debug for Packed {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.unpack().fmt(f)
    }
}

/// The same nodes, with each run of text made one.
pub(super) fn with_text_joined(nodes: Vec<Node>) -> Vec<Node> {
    let mut joined = Vec::new();
    let mut run: Option<String> = None;
    for node in nodes {
        if let Node::Event(Event::Text(piece)) = &node {
            run.get_or_insert_default().push_str(piece);
        } else {
            joined.extend(run.take().map(text));
            joined.push(node);
        }
    }
    joined.extend(run.map(text));
    joined
}

/// Events have no binary form of their own, and JSON would be slow for the commonest.
#[derive(BorshSerialize, BorshDeserialize)]
enum PackedEvent<'a> {
    Text(Cow<'a, str>),
    Code(Cow<'a, str>),
    ParagraphStart,
    ParagraphEnd,
    SoftBreak,
    Json(Vec<u8>),
}

pub(super) fn write_event(event: &Event, out: &mut impl Write) -> io::Result<()> {
    let packed = match event {
        Event::Text(words) => PackedEvent::Text(Cow::Borrowed(words)),
        Event::Code(code) => PackedEvent::Code(Cow::Borrowed(code)),
        Event::Start(Tag::Paragraph) => PackedEvent::ParagraphStart,
        Event::End(TagEnd::Paragraph) => PackedEvent::ParagraphEnd,
        Event::SoftBreak => PackedEvent::SoftBreak,
        other => PackedEvent::Json(serde_json::to_vec(other)?),
    };
    packed.serialize(out)
}

pub(super) fn read_event(input: &mut impl Read) -> io::Result<Event<'static>> {
    Ok(match PackedEvent::deserialize_reader(input)? {
        PackedEvent::Text(words) => Event::Text(words.into_owned().into()),
        PackedEvent::Code(code) => Event::Code(code.into_owned().into()),
        PackedEvent::ParagraphStart => Event::Start(Tag::Paragraph),
        PackedEvent::ParagraphEnd => Event::End(TagEnd::Paragraph),
        PackedEvent::SoftBreak => Event::SoftBreak,
        PackedEvent::Json(json) => serde_json::from_slice::<Event>(&json)?.into_static(),
    })
}
