//! Cuts a text into statements, and works out which citations stand behind each.

use super::sentence::Sentence;
use super::{CitationScope, CitingText, Draft, Position, block, name, number, outcome, quotation, speaker};
use crate::base::diagnostic::Span;
use crate::content::body::{Citation, Passage};
use crate::content::{Form, Origin};
use crate::text::word;

/// A sentence or a paragraph with more citations than this is a list, and attributes nothing to any of them.
pub const MOST_CITATIONS: usize = 50;

/// A statement with its claims, before they have their places in the source.
pub struct StatementDraft<'a> {
    /// The position among the text's passages of the one that it starts in.
    pub passage: usize,
    pub later_passages: usize,
    pub start: Position<'a>,
    pub end: Position<'a>,
    pub sources: Vec<Origin>,
    pub scope: CitationScope,
    pub drafts: Vec<Draft<'a>>,
}

/// The statements that have a citation of their own or a claim.
pub fn find<'a>(text: &CitingText<'a>, citations: &[Citation]) -> Vec<StatementDraft<'a>> {
    let mut found = Vec::new();
    // The last sentence before a block.
    let mut introduction: Option<Sentence> = None;
    let mut position = 0;
    for block in text.passages.chunk_by(|a, b| a.block_quote.is_some() && a.block_quote == b.block_quote) {
        let after = text.passages.get(position + block.len());
        let whole = quotation::whole_block(block, citations, introduction.as_ref())
            .or_else(|| block::of(&block[0], introduction.as_ref(), after));
        match whole {
            Some((draft, scope)) => {
                // A quotation ends before the words that say whose it is, but those are part of the statement.
                let last = &block[block.len() - 1];
                let sources = draft.sources.clone();
                found.push(StatementDraft {
                    passage: position,
                    later_passages: block.len() - 1,
                    start: draft.start,
                    end: (last, last.text.trim_end().len()),
                    sources,
                    scope,
                    drafts: vec![draft],
                });
                introduction = None;
            }
            None => {
                for (offset, passage) in block.iter().enumerate() {
                    let mut sentences = sentences(text, passage, citations);
                    found.extend(
                        sentences.iter().map(|sentence| statement(text, position + offset, sentence)),
                    );
                    introduction = if passage.heading.is_none() { sentences.pop() } else { None };
                }
            }
        }
        position += block.len();
    }
    found.retain_mut(|statement| {
        statement.drafts.retain(|draft| (1..=MOST_CITATIONS).contains(&draft.sources.len()));
        let is_cited = statement.scope != CitationScope::Borrowed && !statement.sources.is_empty();
        is_cited || !statement.drafts.is_empty()
    });
    found
}

fn statement<'a>(text: &CitingText, passage: usize, sentence: &Sentence<'a>) -> StatementDraft<'a> {
    let mut drafts = quotation::within(sentence, text.is_in_front_matter);
    let is_quoted = sentence.passage.block_quote.is_some() && sentence.scope != CitationScope::Own;
    if sentence.passage.heading.is_none() && !is_quoted {
        drafts.extend(name::within(sentence));
        drafts.extend(number::within(sentence));
        drafts.extend(outcome::within(sentence));
        drafts.extend(speaker::within(sentence, &drafts));
    }
    drafts.sort_by_key(|draft| draft.start.1);
    let start = sentence.span.start;
    StatementDraft {
        passage,
        later_passages: 0,
        start: (sentence.passage, start),
        end: (sentence.passage, start + sentence.text().trim_end().len()),
        sources: sentence.sources.clone(),
        scope: sentence.scope,
        drafts,
    }
}

/// The sentences of a passage, unless no citation stands behind it. A table row counts as one.
fn sentences<'a>(text: &CitingText, passage: &'a Passage, citations: &[Citation]) -> Vec<Sentence<'a>> {
    if passage.is_code || (passage.citations.is_empty() && text.default_sources.0.is_empty()) {
        return Vec::new();
    }
    let quoted = passage.quoted();
    // "Look at message 3 again" in quotation marks is part of what was said, and not its source.
    let sources_in = |span: &Span| {
        let mut sources = Vec::new();
        for (index, words) in passage.citations_in(span) {
            let around = quoted.get(quoted.partition_point(|span| span.end <= words.start));
            let is_quoted = around.is_some_and(|span| span.contains(&words.start));
            if citations[*index].form != Form::Prose || !is_quoted {
                sources.push(Origin::Citation(*index));
            }
            if sources.len() > MOST_CITATIONS {
                break;
            }
        }
        sources
    };

    let whole = 0..passage.text.len();
    let as_punctuated = passage.sentences();
    let spans = if passage.is_row {
        vec![whole.clone()]
    } else {
        with_trailing_labels(passage, &as_punctuated, citations)
    };
    let (mut of_paragraph, mut borrowed_scope) = (sources_in(&whole), CitationScope::Borrowed);
    if of_paragraph.is_empty() {
        (of_paragraph, borrowed_scope) = (text.default_sources.0.to_vec(), text.default_sources.1);
    } else if has_closing_labels(passage) {
        borrowed_scope = CitationScope::Closing;
    }

    let mut sentences = Vec::new();
    for span in spans {
        let (mut sources, mut scope) = (sources_in(&span), CitationScope::Own);
        if sources.is_empty() {
            (sources, scope) = (of_paragraph.clone(), borrowed_scope);
        }
        let mut sentence = Sentence::new(passage, span, &quoted, citations, sources, scope);
        for quotation in &mut sentence.quotations {
            let ended = as_punctuated.partition_point(|span| span.end <= quotation.span.start);
            quotation.punctuated_with = as_punctuated.get(ended).map(sources_in).unwrap_or_default();
        }
        sentences.push(sentence);
    }
    if let (Some(sentence), Some(last)) = (sentences.last_mut(), as_punctuated.last()) {
        sentence.ends_with = sources_in(last);
    }
    sentences
}

/// Moves labels that follow a full stop, as in `…why?" ([msg 32]) Nobody knew.`, to the sentence before.
fn with_trailing_labels(passage: &Passage, sentences: &[Span], citations: &[Citation]) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    for sentence in sentences {
        let mut start = sentence.start;
        if let Some(previous) = spans.last_mut() {
            let mut end = start;
            for (index, words) in passage.citations_in(sentence) {
                if citations[*index].form != Form::Label || word::any_in(&passage.text[end..words.start]) {
                    break;
                }
                end = words.end;
            }
            let rest = passage.text[end..sentence.end].trim_start_matches([')', '.', ' ', '\n']);
            if end > start && !rest.starts_with(|c: char| c.is_lowercase() || ",:'’".contains(c)) {
                start = sentence.end - rest.len();
                previous.end = start;
            }
        }
        if start < sentence.end {
            spans.push(start..sentence.end);
        }
    }
    spans
}

/// Whether all of a passage's citations come after the full stop of its last sentence.
fn has_closing_labels(passage: &Passage) -> bool {
    let mut end = passage.text.len();
    for (_, words) in passage.citations.iter().rev() {
        if word::any_in(&passage.text[words.end.min(end)..end]) {
            return false;
        }
        end = words.start;
    }
    passage.text[..end].trim_end_matches([' ', '\n', '(', '"', '”', ')']).ends_with(['.', '?', '!', '。'])
}
