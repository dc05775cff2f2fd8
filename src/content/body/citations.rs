//! Finds citations and bare addresses in prose: outside code and links, and not after a backslash.

use pulldown_cmark::{Event, Tag, TagEnd};

use super::{Body, Citation, Link, Node, Spanned, text};
use crate::content::citation::{self, Found};
use crate::content::{Form, Reference};
use crate::diagnostic::{Code, Diagnostic, Source, Span};
use crate::markdown::{self, url};

pub fn add(body: &mut Body, reference: Reference, form: Form, span: Span) -> usize {
    body.citations.push(Citation { reference, form, span, anchor: String::new(), sentence: String::new() });
    body.citations.len() - 1
}

pub fn apply(
    nodes: Vec<Spanned>,
    source: &Source,
    prose: bool,
    body: &mut Body,
    problems: &mut Vec<Diagnostic>,
) -> Vec<Node> {
    let mut scanner = Scanner { source, prose, body, problems, output: Vec::with_capacity(nodes.len()) };
    let mut run = Run::default();
    let mut shielded = 0_usize;
    for (node, span) in nodes {
        match &node {
            Node::Event(Event::Text(piece)) if shielded == 0 => run.push(piece, span),
            Node::Event(Event::SoftBreak) if shielded == 0 => run.push("\n", span),
            _ => {
                let ends_paragraph = node == Node::Event(Event::End(TagEnd::Paragraph));
                let run = std::mem::take(&mut run);
                if ends_paragraph && scanner.embed(&run) {
                    continue;
                }
                scanner.scan(run);
                shielded = shielded.saturating_add_signed(shielding(&node));
                scanner.output.push(node);
            }
        }
    }
    scanner.scan(run);
    scanner.output
}

/// 1 where a node opens code or a link, and -1 where it closes one.
fn shielding(node: &Node) -> isize {
    let is_code = |tag: &str| {
        ["code", "pre", "kbd", "samp"]
            .contains(&tag.trim_start_matches(['<', '/']).split([' ', '>']).next().unwrap_or_default())
    };
    match node {
        Node::LinkStart(_) | Node::CitationStart(_) | Node::Event(Event::Start(Tag::CodeBlock(_))) => 1,
        Node::LinkEnd | Node::CitationEnd | Node::Event(Event::End(TagEnd::CodeBlock)) => -1,
        Node::Tag(tag) if is_code(tag) => {
            if tag.starts_with("</") {
                -1
            } else {
                1
            }
        }
        _ => 0,
    }
}

/// Neighbouring pieces of text, joined: the parser splits `[msg 12]` in three.
#[derive(Default)]
struct Run {
    text: String,
    /// Where each piece starts in `text`, and its bytes in the source.
    pieces: Vec<(usize, Span)>,
}

impl Run {
    fn push(&mut self, piece: &str, span: Span) {
        self.pieces.push((self.text.len(), span));
        self.text.push_str(piece);
    }

    fn source_span(&self, span: &Span) -> Span {
        let offset = |at: usize| {
            let (start, source) = &self.pieces[self.pieces.partition_point(|(start, _)| *start <= at) - 1];
            (source.start + at - start).min(source.end)
        };
        offset(span.start)..offset(span.end - 1) + 1
    }

    /// Whether the author wrote a backslash or a character reference to switch this text off.
    fn is_escaped(&self, span: &Span, source: &Source) -> bool {
        let (before, after) =
            source.text.as_bytes().split_at(self.source_span(span).start.min(source.text.len()));
        before.ends_with(b"\\") || after.starts_with(b"&")
    }
}

struct Scanner<'a> {
    source: &'a Source,
    prose: bool,
    body: &'a mut Body,
    problems: &'a mut Vec<Diagnostic>,
    output: Vec<Node>,
}

impl Scanner<'_> {
    /// Replaces a paragraph that holds nothing but `![msg 12]`, one to a line.
    fn embed(&mut self, run: &Run) -> bool {
        if !run.text.starts_with("![")
            || self.output.last() != Some(&Node::Event(Event::Start(Tag::Paragraph)))
        {
            return false;
        }
        let mut embeds = Vec::new();
        let mut from = 0;
        for found in citation::scan(&run.text, false) {
            let Found::Label { span, references } = found else { return false };
            if run.text[from..span.start].trim_start() != "!"
                || run.is_escaped(&span, self.source)
                || run.is_escaped(&(span.start - 1..span.end), self.source)
            {
                return false;
            }
            embeds.extend(references.into_iter().map(|(reference, _)| (reference, run.source_span(&span))));
            from = span.end;
        }
        if from < run.text.trim_end().len() {
            return false;
        }
        self.output.pop();
        self.output.extend(
            embeds
                .into_iter()
                .map(|(reference, span)| Node::Embed(add(self.body, reference, Form::Embed, span))),
        );
        true
    }

    fn scan(&mut self, run: Run) {
        let mut found: Vec<(Span, Option<Found>)> = url::find(&run.text).map(|span| (span, None)).collect();
        let citations = citation::scan(&run.text, self.prose)
            .into_iter()
            .filter(|found| !run.is_escaped(found.span(), self.source));
        found.extend(citations.map(|found| (found.span().clone(), Some(found))));
        if found.is_empty() {
            return self.output.extend((!run.text.is_empty()).then(|| text(run.text)));
        }
        found.sort_by_key(|(span, _)| span.start);

        let mut from = 0;
        for (span, found) in found {
            if span.start < from {
                continue;
            }
            self.push_text(&run.text[from..span.start]);
            from = span.end;
            let (written, place) = (&run.text[span.clone()], run.source_span(&span));
            match found {
                None => {
                    self.body.links.push(Link {
                        url: written.to_owned(),
                        title: String::new(),
                        is_picture: false,
                        span: place,
                    });
                    self.output.extend([
                        Node::LinkStart(self.body.links.len() - 1),
                        text(written),
                        Node::LinkEnd,
                    ]);
                }
                Some(Found::Prose { reference, .. }) => {
                    self.push_citation(reference, Form::Prose, place, written.to_owned())
                }
                Some(Found::Label { references, .. }) => {
                    let is_list = references.len() > 1;
                    for (position, (reference, item)) in references.into_iter().enumerate() {
                        self.push_text(if position > 0 { ", " } else { "" });
                        let (place, label) =
                            (if is_list { run.source_span(&item) } else { place.clone() }, reference.label());
                        self.push_citation(reference, Form::Label, place, label);
                    }
                }
                Some(Found::Malformed { .. }) => {
                    let problem = self.source.diagnostic(
                        Code::MalformedCitation,
                        place,
                        format!("`{written}` looks like a citation, but is not one"),
                    );
                    self.problems.push(problem.hint(
                        "write `[msg 12]`, `[msg 12-15]` or `[msg 3, 7]`, or put a backslash before it",
                    ));
                    self.push_text(written);
                }
            }
        }
        self.push_text(&run.text[from..]);
    }

    fn push_text(&mut self, piece: &str) {
        self.output.extend((!piece.is_empty()).then(|| text(piece)));
    }

    fn push_citation(&mut self, reference: Reference, form: Form, span: Span, label: String) {
        self.output.extend([
            Node::CitationStart(add(self.body, reference, form, span)),
            text(label),
            Node::CitationEnd,
        ]);
    }
}

/// Puts the citations in reading order, and gives each block that holds one an anchor for the
/// message to link back to.
pub fn anchor(mut nodes: Vec<Node>, citations: &mut Vec<Citation>) -> Vec<Node> {
    let mut unordered: Vec<_> = std::mem::take(citations).into_iter().map(Some).collect();
    let mut anchors: Vec<(usize, String)> = Vec::new();
    // Where the innermost block starts, or its text resumes after a nested one.
    let mut block = 0;
    for (position, node) in nodes.iter_mut().enumerate() {
        match node {
            Node::Event(Event::Start(Tag::Paragraph | Tag::Item)) | Node::Embed(_) => block = position,
            Node::Event(Event::Start(tag)) if !markdown::is_inline(tag.to_end()) => block = position + 1,
            Node::Event(Event::End(end)) if !markdown::is_inline(*end) => block = position + 1,
            Node::Tag(tag)
                if ["<td", "<th", "<li", "<summary", "</summary"]
                    .iter()
                    .any(|name| tag.starts_with(name)) =>
            {
                block = position + 1
            }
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
    for (position, node) in nodes.into_iter().enumerate() {
        output.extend(anchors.next_if(|(at, _)| *at == position).map(|(_, id)| Node::Anchor(id)));
        output.push(node);
    }
    output
}
