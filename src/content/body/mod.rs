//! The text of a case or an incident, as a flat list of nodes with its references picked out.
//!
//! Markdown and plain text are each read into the same nodes. Small passes then refine them, in
//! the order of [`Body::parse`]. Nothing here knows what exists in the site.

mod citations;
mod headings;
mod links;
mod markdown;
mod packed;
mod passages;
mod plain_text;
mod quotes;
mod raw_html;

use pulldown_cmark::Event;

pub use passages::Passage;

use super::{Form, Reference};
use crate::diagnostic::{Diagnostic, Source, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Markdown,
    PlainText,
}

#[derive(Debug, Default)]
pub struct Body {
    nodes: packed::Packed,
    pub headings: Vec<Heading>,
    pub citations: Vec<Citation>,
    pub links: Vec<Link>,
    pub quotes: Vec<Quote>,
    /// The first heading, when the front matter gives no title.
    pub title: Option<String>,
    /// The start of the first paragraph.
    pub opening: String,
}

/// Indices refer to the lists in [`Body`].
#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// Never raw HTML, a link or a picture.
    Event(Event<'static>),
    /// A harmless tag, rebuilt from its name and attributes.
    Tag(String),
    /// A `<conversation_data>` block.
    Excerpt(String),
    /// Gives an `id` to the paragraph or list item that follows, or else to this spot.
    Anchor(String),
    CitationStart(usize),
    CitationEnd,
    Embed(usize),
    LinkStart(usize),
    LinkEnd,
    Picture(Box<Picture>),
    QuoteEnd(usize),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Picture {
    pub link: usize,
    pub alt: String,
    pub width: Option<String>,
    pub height: Option<String>,
}

#[derive(Debug)]
pub struct Heading {
    pub level: u8,
    pub id: String,
    pub text: String,
}

#[derive(Debug)]
pub struct Citation {
    pub reference: Reference,
    pub form: Form,
    pub span: Span,
    /// The `id` of the paragraph that holds it.
    pub anchor: String,
    /// The sentence that holds it.
    pub sentence: String,
}

/// Words that the text attributes to messages.
#[derive(Debug)]
pub struct Quote {
    pub text: String,
    pub citations: Vec<usize>,
    pub span: Span,
    /// The text may not claim that these words were said, so not finding them is no fault.
    pub is_tentative: bool,
}

/// The destination of a link or a picture, as written.
#[derive(Debug)]
pub struct Link {
    pub url: String,
    pub title: String,
    pub is_picture: bool,
    pub span: Span,
}

/// A node with its bytes in the source, which the passes need and pages do not.
type Spanned = (Node, Span);

/// What the passes need to know beyond the text.
pub struct Settings<'a> {
    pub syntax: Syntax,
    pub title: Option<&'a str>,
    pub prose_citations: bool,
}

impl Body {
    /// Reads `source` from byte `start` on.
    pub fn parse(source: &Source, start: usize, settings: &Settings, problems: &mut Vec<Diagnostic>) -> Self {
        let mut body = Self::default();
        let nodes = match settings.syntax {
            Syntax::Markdown => raw_html::apply(markdown::read(source, start, problems), &mut body.links),
            Syntax::PlainText => plain_text::read(&source.text, start, settings.title),
        };
        let mut nodes = links::apply(nodes, source, &mut body, problems);
        body.title = headings::take_title(&mut nodes, settings.title);
        body.headings = headings::identify(&mut nodes);
        let nodes = citations::apply(nodes, source, settings.prose_citations, &mut body, problems);
        let nodes = citations::anchor(nodes, &mut body.citations);
        let passages = passages::split(&nodes);
        passages::describe(&mut body, &passages);
        body.citations.shrink_to_fit();
        body.nodes = packed::Packed::new(quotes::apply(nodes, &mut body, &passages, source));
        body
    }

    pub fn nodes(&self) -> Vec<Node> {
        self.nodes.unpack()
    }

    /// The plain text of each paragraph, heading, table row and block of code, in order.
    pub fn passages(&self) -> Vec<Passage> {
        passages::split(&self.nodes())
    }
}

fn text(text: impl Into<String>) -> Node {
    Node::Event(Event::Text(text.into().into()))
}
