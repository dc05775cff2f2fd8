//! Nodes in the form in which a site keeps them between linking and rendering.
//!
//! A [`Node`] is as large as the largest Markdown event, and most are only a run of text or the
//! edge of a paragraph. Unpacked, they would take several times the memory of the text itself.

use std::io;

use borsh::{BorshDeserialize, BorshSerialize};
use pulldown_cmark::{Event, Tag, TagEnd};

use super::Node;

#[derive(Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Packed {
    items: Box<[PackedNode]>,
    /// The text of the items that have some, end to end.
    text: Box<str>,
    others: Box<[Node]>,
}

/// Numbers are lengths of text, or indices. A file's size limit keeps them small.
#[derive(Clone, Copy, Debug, BorshSerialize, BorshDeserialize)]
enum PackedNode {
    Text(u32),
    Code(u32),
    Anchor(u32),
    ParagraphStart,
    ParagraphEnd,
    CitationStart(u32),
    CitationEnd,
    StatementEnd(u32),
    Other(u32),
}

/// Reads an event back from the cache, which has it as JSON.
pub(super) fn read_event(input: &mut impl io::Read) -> io::Result<Event<'static>> {
    let json = Vec::deserialize_reader(input)?;
    Ok(serde_json::from_slice::<Event>(&json)?.into_static())
}

impl Packed {
    pub fn new(nodes: Vec<Node>) -> Self {
        let (mut text, mut others) = (String::new(), Vec::new());
        let mut store = |piece: &str| {
            text.push_str(piece);
            piece.len() as u32
        };
        let mut item = |node| match node {
            Node::Event(Event::Text(piece)) => PackedNode::Text(store(&piece)),
            Node::Event(Event::Code(piece)) => PackedNode::Code(store(&piece)),
            Node::Anchor(id) => PackedNode::Anchor(store(&id)),
            Node::Event(Event::Start(Tag::Paragraph)) => PackedNode::ParagraphStart,
            Node::Event(Event::End(TagEnd::Paragraph)) => PackedNode::ParagraphEnd,
            Node::CitationStart(index) => PackedNode::CitationStart(index as u32),
            Node::CitationEnd => PackedNode::CitationEnd,
            Node::StatementEnd(index) => PackedNode::StatementEnd(index as u32),
            other => {
                others.push(other);
                PackedNode::Other(others.len() as u32 - 1)
            }
        };
        let mut items = Vec::with_capacity(nodes.len());
        for node in nodes {
            match (items.last_mut(), item(node)) {
                (Some(PackedNode::Text(length)), PackedNode::Text(more)) => *length += more,
                (_, next) => items.push(next),
            }
        }
        // Copy into boxes of the exact size, since the allocator may not free the spare room of a buffer that
        // is shrunk.
        Self { items: items.as_slice().into(), text: text.as_str().into(), others: others.as_slice().into() }
    }

    pub fn unpack(&self) -> Vec<Node> {
        let mut rest = &*self.text;
        let mut take = |length: u32| {
            let piece;
            (piece, rest) = rest.split_at(length as usize);
            piece.to_owned()
        };
        let node = |item: &PackedNode| match *item {
            PackedNode::Text(length) => Node::Event(Event::Text(take(length).into())),
            PackedNode::Code(length) => Node::Event(Event::Code(take(length).into())),
            PackedNode::Anchor(length) => Node::Anchor(take(length)),
            PackedNode::ParagraphStart => Node::Event(Event::Start(Tag::Paragraph)),
            PackedNode::ParagraphEnd => Node::Event(Event::End(TagEnd::Paragraph)),
            PackedNode::CitationStart(index) => Node::CitationStart(index as usize),
            PackedNode::CitationEnd => Node::CitationEnd,
            PackedNode::StatementEnd(index) => Node::StatementEnd(index as usize),
            PackedNode::Other(index) => self.others[index as usize].clone(),
        };
        self.items.iter().map(node).collect()
    }
}
