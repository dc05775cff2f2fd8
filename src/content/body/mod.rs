//! The text of a case or an incident, as a flat list of nodes with its references picked out.
//!
//! Markdown and plain text are each read into the same nodes. Small passes then refine them, in
//! the order of [`ParsedBody::read`] and, after redaction, [`ParsedBody::finish`].
//! Nothing here knows what exists in the site.

mod actions;
mod admonitions;
mod alerts;
mod citations;
pub mod claims;
pub mod clues;
pub mod comments;
pub mod conflicts;
mod emoji;
mod fields;
mod footnotes;
mod headings;
mod links;
mod markdown;
mod opening;
mod packed;
mod passages;
mod plain_text;
mod pointer;
mod raw_html;
mod remarks;
mod run;
pub mod timeline;
mod visit;
mod wiki_links;

use borsh::{BorshDeserialize, BorshSerialize};
use pulldown_cmark::{Event, Tag, TagEnd};

pub use actions::Action;
pub use footnotes::FootnoteNumbers;
pub use packed::Packed;
pub use passages::Passage;
pub use remarks::Remark;

use self::claims::{CitationScope, Claims};
use super::front_matter::{FrontMatter, RemarkKey};
use super::{AsWritten, Form, Reference, citation};
use crate::base::diagnostic::{Diagnostic, Severity, Source, Span};
use crate::config::Config;
use crate::text::time::When;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Markdown,
    PlainText,
}

#[derive(Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Body {
    /// The nodes. The cache keeps them apart from the rest.
    #[borsh(skip)]
    pub packed: Packed,
    pub headings: Vec<Heading>,
    /// The other places that a link may lead to, such as an `<a id>`.
    pub anchors: Vec<String>,
    pub citations: Vec<Citation>,
    pub links: Vec<Link>,
    pub actions: Vec<Action>,
    /// What the document may have in common with others, by which related cases are found.
    pub clues: Vec<clues::Clue>,
    pub claims: Claims,
    /// Changes whenever `claims` or a citation's sentence does.
    pub claims_revision: u64,
    /// The prose in the front matter that has code, a citation or a claim, in order of key. Its
    /// citations and claims come last in the lists above.
    remarks: Vec<Remark>,
    /// The first heading, when the front matter gives no title.
    pub title: Option<String>,
    /// The start of the first paragraph that can be read alone.
    pub opening: String,
    pub timeline: timeline::TextTimeline,
    pub labelled_blocks: Vec<fields::LabelledBlock>,
}

/// Indices refer to the lists in [`Body`].
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub enum Node {
    /// Never raw HTML, a link or a picture.
    Event(
        #[borsh(serialize_with = "packed::write_event", deserialize_with = "packed::read_event")]
        Event<'static>,
    ),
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
    Picture(Box<Image>),
    /// Follows a quotation or a block.
    ClaimEnd(usize),
    StatementEnd(usize),
}

#[derive(Clone, Debug, Default, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Image {
    pub link: usize,
    pub alt: String,
    pub width: Option<String>,
    pub height: Option<String>,
}

#[derive(Debug, BorshSerialize, BorshDeserialize)]
pub struct Heading {
    pub level: u8,
    pub id: String,
    pub text: String,
}

#[derive(Debug, BorshSerialize, BorshDeserialize)]
pub struct Citation {
    pub reference: Reference,
    pub form: Form,
    pub span: Span,
    /// The `id` of the paragraph that holds it.
    pub anchor: String,
    /// The sentence that holds it.
    pub sentence: String,
    pub is_in_front_matter: bool,
}

/// The destination of a link or a picture.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct Link {
    pub url: String,
    pub written_url: AsWritten,
    pub title: String,
    pub is_picture: bool,
    pub form: LinkForm,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum LinkForm {
    Ordinary,
    /// An HTML tag with an attribute that is not on the list, and so is dropped.
    Trimmed,
    /// `[[name]]`, `[[name|label]]` or `![[name]]`. The link's `url` is the name.
    Wiki {
        is_embed: bool,
        has_label: bool,
    },
}

impl Citation {
    /// Whether this is a label that names its transcript. The body's own text leaves the name out, and the
    /// page adds it.
    pub fn is_named_label(&self) -> bool {
        self.form == Form::Label && self.reference.transcript.is_some()
    }
}

impl Link {
    fn new(url: String, title: String, is_picture: bool, span: Span) -> Self {
        Self { written_url: AsWritten(url.clone()), url, title, is_picture, form: LinkForm::Ordinary, span }
    }

    /// How grave it is if the link leads nowhere. Other generators show the unusual forms as text, so
    /// those must not fail a site.
    pub fn severity(&self) -> Severity {
        if self.form == LinkForm::Ordinary { Severity::Warning } else { Severity::Note }
    }
}

impl Node {
    /// 1 where the node opens a link or a citation, and -1 where it closes one.
    fn link_step(&self) -> isize {
        match self {
            Self::LinkStart(_) | Self::CitationStart(_) => 1,
            Self::LinkEnd | Self::CitationEnd => -1,
            _ => 0,
        }
    }

    /// 1 where the node opens code, and -1 where it closes it.
    fn code_step(&self) -> isize {
        match self {
            Self::Event(Event::Start(Tag::CodeBlock(_))) => 1,
            Self::Event(Event::End(TagEnd::CodeBlock)) => -1,
            Self::Tag(tag) if ["code", "pre", "kbd", "samp"].contains(&raw_html::name_of(tag)) => {
                if tag.starts_with("</") { -1 } else { 1 }
            }
            _ => 0,
        }
    }
}

/// A node with its bytes in the source, which the passes need and pages do not.
type Spanned = (Node, Span);

/// A body whose markup has been read, and whose text is still to be redacted.
pub struct ParsedBody {
    nodes: Vec<Spanned>,
    /// The body so far, which has only the links and the citations that are written as links.
    body: Body,
}

impl ParsedBody {
    /// Reads `source` from byte `start` on. `title` is the one that the page has already.
    pub(super) fn read(
        source: &Source,
        start: usize,
        syntax: Syntax,
        title: Option<&str>,
        problems: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut body = Body::default();
        let nodes = match syntax {
            Syntax::Markdown => {
                raw_html::apply(markdown::read(source, start, problems), &source.text, &mut body.links)
            }
            Syntax::PlainText => plain_text::read(&source.text, start, title),
        };
        let mut nodes = links::apply(nodes, source, &mut body, problems);
        if syntax == Syntax::Markdown {
            nodes = wiki_links::apply(alerts::apply(nodes, &source.text), &source.text, &mut body.links);
        }
        Self { nodes, body }
    }

    /// The spans of the labels, such as `[msg 12]` and `<msg:12>`, in order.
    pub(super) fn labels(&self, source: &Source) -> Vec<Span> {
        let mut spans = citations::labels(&self.nodes, source);
        let autolinks = self.body.citations.iter().filter(|citation| citation.form == Form::Label);
        spans.extend(autolinks.map(|citation| citation.span.clone()));
        spans.sort_by_key(|span| span.start);
        spans
    }

    /// Where the addresses of `[words](msg:12)` links are.
    pub(super) fn citing_addresses(&self, source: &Source) -> Vec<Span> {
        let mut spans = Vec::new();
        for Citation { span, .. } in &self.body.citations {
            spans.extend(source.text[span.clone()].rfind("](msg:").map(|at| span.start + at..span.end));
        }
        spans
    }

    pub(super) fn finish(
        self,
        source: &Source,
        page_title: Option<&str>,
        front: &mut FrontMatter,
        config: &Config,
        problems: &mut Vec<Diagnostic>,
    ) -> Body {
        let Self { nodes, mut body } = self;
        // Keep a copy with the transcripts' names, since the citations in remarks are resolved by them.
        let written_front = front.clone();
        if config.transcripts.may_withhold() {
            front.visit_text("", &mut |piece| citation::name_removals(piece.text));
        }
        let title = front.title.as_deref().or(page_title);
        let mut nodes = headings::take_own_ids(nodes, &source.text);
        body.title = headings::take_title(&mut nodes, title);
        body.headings = headings::identify(&mut nodes);
        if Syntax::of(&source.path) == Some(Syntax::Markdown) {
            nodes = emoji::apply(nodes, &source.text, &mut body);
        }
        body.anchors = headings::keep_unique_anchors(&mut nodes, &body.headings);
        let nodes = citations::apply(nodes, source, config.citations.prose, &mut body, problems);
        let nodes = citations::anchor(nodes, &mut body.citations);
        let (nodes, dues) = actions::apply(nodes, &source.text, &mut body);
        let passages = passages::split(nodes.iter().map(|(node, _)| node));
        passages::describe(&mut body, &passages);
        let page_title = title.or(body.title.as_deref()).unwrap_or_default();
        body.timeline = timeline::read(&body, page_title, front.date.is_some(), &passages, &nodes);
        body.clues = clues::find(page_title, front, &passages);
        fields::apply(&mut body, &passages, &config.timezone, front);
        for (action, due) in body.actions.iter_mut().zip(dues) {
            let written_on = || front.date.or_else(|| When::in_file_name(&source.path, &config.timezone));
            action.due = due.and_then(|due| due.settle(written_on().map(|when| when.date), source, problems));
        }
        let text = claims::CitingText {
            passages: &passages,
            first_passage: 0,
            default_sources: (&[], CitationScope::Borrowed),
            is_in_front_matter: false,
            reason_for: None,
        };
        body.packed = Packed::new(body.claims.extract(&text, nodes, &body.citations, source));
        remarks::add(&written_front, passages.len(), source, &mut body, problems);
        body.citations.shrink_to_fit();
        body.claims.statements.shrink_to_fit();
        body.claims.list.shrink_to_fit();
        body
    }
}

impl Body {
    pub(super) fn spans_mut(&mut self) -> impl Iterator<Item = &mut Span> {
        let citations = self.citations.iter_mut().map(|citation| &mut citation.span);
        let links = self.links.iter_mut().map(|link| &mut link.span);
        let rows = self.timeline.rows.iter_mut().map(|row| &mut row.span);
        citations.chain(rows).chain(links).chain(self.claims.spans_mut())
    }

    pub fn nodes(&self) -> Vec<Node> {
        self.packed.unpack()
    }

    /// The plain text of each paragraph, heading, table row and block of code, in order.
    pub fn passages(&self) -> Vec<Passage> {
        passages::split(&self.nodes())
    }

    /// The passages of its `nodes` as a page shows them. `label` gives the words of each [named
    /// label](Citation::is_named_label).
    pub fn labelled_passages(&self, mut nodes: Vec<Node>, label: impl Fn(usize) -> String) -> Vec<Passage> {
        for position in 1..nodes.len() {
            if let Node::CitationStart(index) = nodes[position - 1]
                && self.citations[index].is_named_label()
            {
                nodes[position] = text(label(index));
            }
        }
        passages::split(&nodes)
    }

    /// The passages of the text, and then those of the remarks.
    pub fn all_passages(&self) -> Vec<Passage> {
        let mut passages = self.passages();
        for remark in &self.remarks {
            passages.extend(passages::split(&remark.nodes));
        }
        passages
    }

    /// A value of the front matter, unless it is plain words with nothing to link or to mark.
    pub fn remark(&self, key: RemarkKey) -> Option<&Remark> {
        Some(&self.remarks[self.remarks.binary_search_by_key(&key, |remark| remark.key).ok()?])
    }
}

fn text(text: impl Into<String>) -> Node {
    Node::Event(Event::Text(text.into().into()))
}

/// Where `part` of a node's text is written, given the span of the whole. In a placeholder, or in
/// text that is written with marks or escapes, no part has a place of its own.
fn span_of_part(text: &str, part: Span, whole: &Span, source: &str) -> Span {
    let span = whole.start + part.start..whole.start + part.end;
    // Compare only the lengths, since comparing the bytes would take quadratic time over a long text with
    // many parts.
    if text.len() == whole.len() && source.get(span.clone()).is_some() { span } else { whole.clone() }
}
