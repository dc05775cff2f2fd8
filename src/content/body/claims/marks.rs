//! From a place in a passage's text back to the nodes and the source.

use pulldown_cmark::Event;

use super::Position;
use crate::base::diagnostic::Span;
use crate::content::body::{Node, Spanned, span_of_part, text};

pub struct Locator<'a> {
    pub nodes: &'a [Spanned],
    pub source: &'a str,
}

impl Locator<'_> {
    /// Where the text between two positions is written.
    pub fn span(&self, start: Position, (passage, end): Position) -> Option<Span> {
        let last = self.character(node_at((passage, end.saturating_sub(1)))?);
        let first = node_at(start).map_or(last.clone(), |place| self.character(place));
        Some(first.start..last.end.max(first.end))
    }

    /// Where the character at `offset` in a node's text is written.
    fn character(&self, (node, offset): (usize, usize)) -> Span {
        match &self.nodes[node] {
            (Node::Event(Event::Text(words)), span) => {
                let part = words.floor_char_boundary(offset)..words.ceil_char_boundary(offset + 1);
                span_of_part(words, part, span, self.source)
            }
            (_, span) => span.clone(),
        }
    }
}

/// The index of the node that holds a position, and the offset in that node's text.
fn node_at((passage, offset): Position) -> Option<(usize, usize)> {
    let begun = passage.pieces.partition_point(|(start, _)| *start <= offset);
    let (start, node) = passage.pieces[..begun].last()?;
    Some((*node, offset - start))
}

/// Where the mark of a claim or a statement belongs.
pub struct End {
    node: usize,
    offset: usize,
    mark: Node,
}

impl End {
    pub fn after((passage, end): Position, mark: Node) -> Option<Self> {
        let (node, offset) = node_at((passage, end.saturating_sub(1)))?;
        Some(Self { node, offset: offset + 1, mark })
    }
}

/// Puts each end's mark among the nodes. A mark is a link, so one that falls in a link or in a block of
/// code waits for that to close.
pub fn insert(nodes: Vec<Spanned>, mut ends: Vec<End>) -> Vec<Node> {
    ends.sort_by_key(|end| (end.node, end.offset));
    let mut marked = Vec::with_capacity(nodes.len() + 2 * ends.len());
    let mut ends = ends.into_iter().peekable();
    let mut depth = 0_usize;
    for (position, (node, _)) in nodes.into_iter().enumerate() {
        depth = depth.saturating_add_signed(node.link_step() + node.code_step());
        let mut next_due = || ends.next_if(|end| depth == 0 && end.node <= position);
        if let Node::Event(Event::Text(words)) = &node
            && let Some(first) = next_due()
        {
            let mut from = 0;
            for end in std::iter::once(first).chain(std::iter::from_fn(next_due)) {
                let offset = words.floor_char_boundary(end.offset).max(from);
                marked.extend([text(&words[from..offset]), end.mark]);
                from = offset;
            }
            marked.push(text(&words[from..]));
        } else {
            marked.push(node);
            while let Some(end) = next_due() {
                marked.push(end.mark);
            }
        }
    }
    marked
}
