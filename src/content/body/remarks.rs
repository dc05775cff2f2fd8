//! The prose in the front matter: `summary`, and each `note` and `why`.
//!
//! A remark may have code spans and citations, and makes claims as a paragraph does. Nothing else in it
//! is Markdown.

use borsh::{BorshDeserialize, BorshSerialize};
use pulldown_cmark::{Event, Options, Parser, Tag};

use super::claims::{self, CitationScope};
use super::{Body, Node, Spanned, citations, packed, passages, text};
use crate::base::diagnostic::{Code, Diagnostic, Severity, Source, Span};
use crate::content::front_matter::{FrontMatter, RemarkKey, WrittenRemark};
use crate::content::{Form, Origin, Reference};

#[derive(Debug, BorshSerialize, BorshDeserialize)]
pub struct Remark {
    pub(super) key: RemarkKey,
    pub(super) nodes: Vec<Node>,
}

impl Remark {
    pub fn nodes(&self) -> Vec<Node> {
        self.nodes.clone()
    }
}

/// Adds the remarks to a body that has `passage_count` passages of its own.
pub fn add(
    front: &FrontMatter,
    mut passage_count: usize,
    source: &Source,
    body: &mut Body,
    problems: &mut Vec<Diagnostic>,
) {
    // A summary that cites nothing is checked against every message that the body cites.
    let cited_in_text: Vec<_> = (0..body.citations.len()).map(Origin::Citation).collect();
    for written in front.remarks() {
        let (known_citations, known_statements) = (body.citations.len(), body.claims.statements.len());
        let nodes = read(&written, &source.text, body);
        // Prose citations are off here: "message 12" may be about a queue, and would publish a message.
        let mut found = Vec::new();
        let nodes = citations::apply(nodes, source, false, body, &mut found);
        problems.extend(found.into_iter().map(as_finding));

        let passages = passages::split(nodes.iter().map(|(node, _)| node));
        for passage in &passages {
            passages::describe_citations(body, passage);
        }
        for citation in &mut body.citations[known_citations..] {
            citation.is_in_front_matter = true;
            written.key.anchor().clone_into(&mut citation.anchor);
        }
        let text = claims::CitingText {
            passages: &passages,
            first_passage: passage_count,
            default_sources: match written.key {
                RemarkKey::Summary => (&cited_in_text, CitationScope::Borrowed),
                RemarkKey::Note(_) | RemarkKey::Why(_) => (&written.beside, CitationScope::Closing),
            },
            is_in_front_matter: true,
            reason_for: match written.key {
                RemarkKey::Why(position) => {
                    let hypothesis = &front.hypotheses[position];
                    Some(format!("{} {}", hypothesis.claim, serde_json::json!(hypothesis.verdict)))
                }
                RemarkKey::Summary | RemarkKey::Note(_) => None,
            },
        };
        let nodes = body.claims.extract(&text, nodes, &body.citations, source);
        let is_plain = nodes.iter().all(|node| matches!(node, Node::Event(Event::Text(_))));
        // Keep even a plain remark if it has a statement, since that refers to the remark's passage by
        // position.
        if !is_plain || body.claims.statements.len() > known_statements {
            passage_count += passages.len();
            body.remarks.push(Remark { key: written.key, nodes: packed::with_text_joined(nodes) });
        }
    }
}

/// Makes a malformed citation only a note, since brackets in front matter must not fail a site.
fn as_finding(problem: Diagnostic) -> Diagnostic {
    Diagnostic { code: Code::DanglingCitation, severity: Severity::Note, ..problem }
}

fn read(written: &WrittenRemark, source: &str, body: &mut Body) -> Vec<Spanned> {
    let mut reader = WordLocator { source, at: written.start, nodes: Vec::new() };
    let mut from = 0;
    if written.text.contains('`') || written.text.contains("](msg:") {
        for (event, span) in Parser::new_ext(written.text, Options::empty()).into_offset_iter() {
            if span.start < from {
                continue;
            }
            let markup = &written.text[span.clone()];
            match event {
                Event::Code(code) => {
                    reader.words(&written.text[from..span.start]);
                    let place = reader.place(markup);
                    reader.nodes.push((Node::Event(Event::Code(code.into_static())), place));
                }
                Event::Start(Tag::Link { dest_url, .. })
                    if let Some(reference) = dest_url.strip_prefix("msg:").and_then(Reference::parse)
                        && let Some((words, _)) = markup[1..].rsplit_once("](") =>
                {
                    reader.words(&written.text[from..span.start]);
                    let place = reader.place(markup);
                    let start =
                        Node::CitationStart(citations::add(body, reference, Form::Link, place.clone()));
                    reader
                        .nodes
                        .extend([start, text(words), Node::CitationEnd].map(|node| (node, place.clone())));
                }
                _ => continue,
            }
            from = span.end;
        }
    }
    reader.words(&written.text[from..]);
    reader.nodes
}

/// Finds where each word of a value is written. YAML may have folded, quoted or escaped it.
struct WordLocator<'a> {
    source: &'a str,
    /// The end of the last word that was found.
    at: usize,
    nodes: Vec<Spanned>,
}

impl WordLocator<'_> {
    fn words(&mut self, words: &str) {
        for word in words.split_inclusive(' ') {
            let bare = word.trim_end_matches(' ');
            let place = self.place(bare);
            self.nodes.push((text(bare), place));
            if bare.len() < word.len() {
                let length = usize::from(self.source[self.at..].starts_with([' ', '\n']));
                self.nodes.push((text(" "), self.at..self.at + length));
            }
        }
    }

    /// Where `word` is next written. The span is empty if the source has it in some other form.
    fn place(&mut self, word: &str) -> Span {
        /// How far ahead to look: enough for indentation, or for a secret that has become a placeholder.
        const REACH: usize = 120;
        let end = self.source.floor_char_boundary(self.at + word.len() + REACH);
        let start = self.source[self.at..end].find(word).map(|skipped| self.at + skipped);
        if let Some(start) = start {
            self.at = start + word.len();
        }
        start.unwrap_or(self.at)..self.at
    }
}
