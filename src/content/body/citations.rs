//! Finds citations and bare addresses in prose: outside code and links, and not after a backslash.

use pulldown_cmark::{Event, Tag, TagEnd};

use super::run::Run;
use super::{Body, Citation, Link, Node, Spanned, text};
use crate::base::diagnostic::{Code, Diagnostic, Source, Span};
use crate::content::citation::{self, Scanned};
use crate::content::{Form, Reference};
use crate::markdown::{self, url};

pub fn add(body: &mut Body, reference: Reference, form: Form, span: Span) -> usize {
    let (anchor, sentence) = (String::new(), String::new());
    body.citations.push(Citation { reference, form, span, anchor, sentence, is_in_front_matter: false });
    body.citations.len() - 1
}

/// Where the labels are written, so that redaction can leave them whole.
pub fn labels(nodes: &[Spanned], source: &Source) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut runs = Runs::new(source);
    let mut add = |run: Run| {
        for found in run.citations(false) {
            if let Scanned::Label { span, .. } = found {
                spans.push(run.source_span(&span));
            }
        }
    };
    for (node, span) in nodes {
        if let Some(run) = runs.take(node, span) {
            add(run);
        }
    }
    add(runs.run);
    spans
}

pub fn apply(
    nodes: Vec<Spanned>,
    source: &Source,
    prose_citations: bool,
    body: &mut Body,
    problems: &mut Vec<Diagnostic>,
) -> Vec<Spanned> {
    let mut scanner =
        Scanner { source, prose_citations, body, problems, output: Vec::with_capacity(nodes.len()) };
    let mut runs = Runs::new(source);
    for (node, span) in nodes {
        let Some(run) = runs.take(&node, &span) else { continue };
        if node == Node::Event(Event::End(TagEnd::Paragraph)) && scanner.embed(&run) {
            continue;
        }
        scanner.scan(&run);
        scanner.output.push((node, span));
    }
    scanner.scan(&runs.run);
    scanner.output
}

/// Gathers the text outside code and links into runs.
struct Runs<'a> {
    run: Run<'a>,
    /// How many links and stretches of code are open.
    depth: usize,
}

impl<'a> Runs<'a> {
    fn new(source: &'a Source) -> Self {
        Self { run: Run::new(&source.text), depth: 0 }
    }

    /// Adds a node to the current run, or else gives the run that the node ends.
    fn take(&mut self, node: &Node, span: &Span) -> Option<Run<'a>> {
        match node {
            Node::Event(Event::Text(piece)) if self.depth == 0 => self.run.push(piece, span),
            Node::Event(Event::SoftBreak) if self.depth == 0 => self.run.push("\n", span),
            _ => {
                self.depth = self.depth.saturating_add_signed(node.link_step() + node.code_step());
                let next = Run::new(self.run.source);
                return Some(std::mem::replace(&mut self.run, next));
            }
        }
        None
    }
}

impl Run<'_> {
    /// The run's citations and bare URLs, in order. A URL comes with `None`. Of two that overlap, the first
    /// is kept.
    fn finds(&self, prose_citations: bool) -> Vec<(Span, Option<Scanned>)> {
        let mut finds: Vec<_> = url::find(&self.text).map(|span| (span, None)).collect();
        for found in citation::scan(&self.text, prose_citations) {
            if !self.is_escaped(found.span()) {
                finds.push((found.span().clone(), Some(found)));
            }
        }
        finds.sort_by_key(|(span, _)| span.start);
        finds.dedup_by(|(next, _), (kept, _)| next.start < kept.end);
        finds
    }

    fn citations(&self, prose_citations: bool) -> impl Iterator<Item = Scanned> {
        self.finds(prose_citations).into_iter().filter_map(|(_, found)| found)
    }
}

/// The backslashes that switch a mention off, as in `\message 12`. Markdown drops only those before punctuation.
/// One within a word is part of a path.
fn mention_escapes(text: &str) -> Vec<usize> {
    if !text.contains('\\') {
        return Vec::new();
    }
    let mut escapes = Vec::new();
    for found in citation::scan(text, true) {
        if let Scanned::Prose { span, .. } = found
            && let Some(before) = text[..span.start].strip_suffix('\\')
            && before.chars().next_back().is_none_or(|c| c.is_whitespace() || "(\"“".contains(c))
        {
            escapes.push(before.len());
        }
    }
    escapes
}

struct Scanner<'a> {
    source: &'a Source,
    prose_citations: bool,
    body: &'a mut Body,
    problems: &'a mut Vec<Diagnostic>,
    output: Vec<Spanned>,
}

impl Scanner<'_> {
    /// Replaces a paragraph that holds nothing but embeds such as `![msg 12]`, and says whether it did.
    fn embed(&mut self, run: &Run) -> bool {
        let starts_paragraph =
            matches!(self.output.last(), Some((Node::Event(Event::Start(Tag::Paragraph)), _)));
        if !starts_paragraph || !run.text.starts_with("![") {
            return false;
        }
        let mut embeds = Vec::new();
        let mut from = 0;
        for found in run.citations(false) {
            let Scanned::Label { span, references } = found else { return false };
            if run.text[from..span.start].trim_start() != "!" || run.is_escaped(&(span.start - 1..span.end)) {
                return false;
            }
            embeds.extend(references.into_iter().map(|(reference, _)| (reference, run.source_span(&span))));
            from = span.end;
        }
        if from < run.text.trim_end().len() {
            return false;
        }
        self.output.pop();
        for (reference, span) in embeds {
            self.output.push((Node::Embed(add(self.body, reference, Form::Embed, span.clone())), span));
        }
        true
    }

    fn scan(&mut self, run: &Run) {
        let mut from = 0;
        for (span, found) in run.finds(self.prose_citations) {
            self.push_text(run, from..span.start);
            from = span.end;
            let (written, place) = (&run.text[span.clone()], run.source_span(&span));
            match found {
                None => {
                    self.output.push((Node::LinkStart(self.body.links.len()), place.clone()));
                    self.body.links.push(Link::new(written.to_owned(), String::new(), false, place.clone()));
                    self.push_text(run, span);
                    self.output.push((Node::LinkEnd, place));
                }
                Some(Scanned::Prose { reference, .. }) => {
                    self.push_citation(reference, Form::Prose, place, written.to_owned());
                }
                Some(Scanned::Label { references, .. }) => {
                    let is_list = references.len() > 1;
                    for (position, (reference, item)) in references.into_iter().enumerate() {
                        let place = if is_list { run.source_span(&item) } else { place.clone() };
                        if position > 0 {
                            self.output.push((text(", "), place.start..place.start));
                        }
                        let label = reference.target.label();
                        self.push_citation(reference, Form::Label, place, label);
                    }
                }
                Some(Scanned::Malformed { .. }) => {
                    let message = format!("`{written}` looks like a citation, but is not one");
                    let hint =
                        "write `[msg 12]`, `[msg 12-15]` or `[msg 3, 7]`, or put a backslash before it";
                    self.problems
                        .push(self.source.diagnostic(Code::MalformedCitation, place, message).hint(hint));
                    self.push_text(run, span);
                }
            }
        }
        self.push_text(run, from..run.text.len());
    }

    fn push_text(&mut self, run: &Run, span: Span) {
        let mut from = span.start;
        if self.prose_citations {
            for backslash in mention_escapes(&run.text[span.clone()]) {
                self.output.extend(run.nodes(from..span.start + backslash));
                from = span.start + backslash + 1;
            }
        }
        self.output.extend(run.nodes(from..span.end));
    }

    fn push_citation(&mut self, reference: Reference, form: Form, span: Span, label: String) {
        let start = Node::CitationStart(add(self.body, reference, form, span.clone()));
        self.output.extend([start, text(label), Node::CitationEnd].map(|node| (node, span.clone())));
    }
}

/// Puts the citations in reading order, and gives each block that holds one an anchor for the
/// message to link back to.
pub fn anchor(mut nodes: Vec<Spanned>, citations: &mut Vec<Citation>) -> Vec<Spanned> {
    let mut unordered: Vec<_> = std::mem::take(citations).into_iter().map(Some).collect();
    let mut anchors: Vec<(usize, String)> = Vec::new();
    // Where the innermost block starts, or its text resumes after a nested one.
    let mut block = 0;
    for (position, (node, _)) in nodes.iter_mut().enumerate() {
        match node {
            Node::Event(Event::Start(Tag::Paragraph | Tag::Item)) | Node::Embed(_) => block = position,
            Node::Event(Event::Start(tag)) if !markdown::is_inline(tag.to_end()) => block = position + 1,
            Node::Event(Event::End(end)) if !markdown::is_inline(*end) => block = position + 1,
            Node::Tag(tag) if precedes_block(tag) => block = position + 1,
            Node::Tag(_) if node.starts_alert_title() => block = position + 1,
            _ => {}
        }
        let (Node::CitationStart(index) | Node::Embed(index)) = node else { continue };
        let Some(citation) = unordered[*index].take() else { continue };
        if anchors.last().is_none_or(|(at, _)| *at != block) {
            anchors.push((block, format!("cite-{}", anchors.len() + 1)));
        }
        *index = citations.len();
        citations.push(Citation { anchor: format!("cite-{}", anchors.len()), ..citation });
    }

    let mut output = Vec::with_capacity(nodes.len() + anchors.len());
    let mut anchors = anchors.into_iter().peekable();
    for (position, (node, span)) in nodes.into_iter().enumerate() {
        if let Some((_, id)) = anchors.next_if(|(at, _)| *at == position) {
            output.push((Node::Anchor(id), span.start..span.start));
        }
        output.push((node, span));
    }
    output
}

/// Whether the text after an HTML tag is a block of its own, and so needs its own anchor.
fn precedes_block(tag: &str) -> bool {
    ["<td", "<th", "<li", "<summary", "</summary"].iter().any(|start| tag.starts_with(start))
}
