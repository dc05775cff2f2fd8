//! Finds the words that a text attributes to messages: a quotation in a sentence that has a
//! citation, or a block quote or quoted paragraph that such a sentence introduces.

use pulldown_cmark::Event;

use super::{Body, Node, Passage, Quote, text};
use crate::content::Form;
use crate::diagnostic::{Source, Span};

/// Fewer words in quotation marks are a term or a label, more often than a quotation.
const FEWEST_WORDS: usize = 4;
/// A sentence with more citations than this is a list, and attributes nothing to any of them.
const MOST_CITATIONS: usize = 50;

/// A quotation before it has its place: its words, and the passage and offset at which it ends.
struct Candidate<'a> {
    text: String,
    citations: Vec<usize>,
    is_tentative: bool,
    passage: &'a Passage,
    end: usize,
}

/// The last sentence before a block.
#[derive(Default)]
struct Introduction {
    citations: Vec<usize>,
    /// It ends in a full stop, so what follows may as well be the author's own aside.
    is_complete: bool,
    is_denial: bool,
}

pub fn apply(nodes: Vec<Node>, body: &mut Body, passages: &[Passage], source: &Source) -> Vec<Node> {
    let mut candidates = Vec::new();
    let mut introduction = Introduction::default();
    for block in passages.chunk_by(|a, b| a.block_quote.is_some() && a.block_quote == b.block_quote) {
        match whole_block(body, block, &introduction) {
            Some(candidate) => {
                candidates.push(candidate);
                introduction = Introduction::default();
            }
            None => block
                .iter()
                .for_each(|passage| introduction = within_sentences(body, passage, &mut candidates)),
        }
    }
    candidates.retain(|candidate| {
        (1..=MOST_CITATIONS).contains(&candidate.citations.len())
            && word_count(&candidate.text) >= FEWEST_WORDS
    });

    let mut ends = Vec::new();
    for Candidate { text, citations, is_tentative, passage, end } in candidates {
        let Some((start, node)) =
            passage.pieces[..passage.pieces.partition_point(|(start, _)| *start < end)].last()
        else {
            continue;
        };
        ends.push((*node, end - start));
        let span = locate(&text, &body.citations[citations[0]].span, source);
        body.quotes.push(Quote { text, citations, span, is_tentative });
    }
    if ends.is_empty() { nodes } else { mark_ends(nodes, &ends) }
}

/// A block quote, or a paragraph that is all one quotation. A citation at its end is its source.
fn whole_block<'a>(body: &Body, block: &'a [Passage], introduction: &Introduction) -> Option<Candidate<'a>> {
    let (last, earlier) = block.split_last()?;
    let attribution = last.citations.first().map_or(last.text.len(), |(_, words)| words.start);
    let is_attribution = |(index, _): &(usize, Span)| body.citations[*index].form != Form::Link;
    let after = last.citations.last().map_or("", |(_, words)| &last.text[words.end..]);
    let is_plain = earlier.iter().all(|passage| passage.citations.is_empty())
        && last.citations.iter().all(is_attribution);
    if !is_plain || after.contains(char::is_alphanumeric) || last.heading.is_some() {
        return None;
    }
    // "— the user, msg 12" is not part of what was said.
    let said = &last.text[..attribution];
    let is_signature = |(before, name): &(&str, &str)| {
        before.is_empty()
            || before.ends_with('\n')
            || (!last.citations.is_empty()
                && name.trim_end().ends_with(',')
                && word_count(name) < FEWEST_WORDS)
    };
    let said = said.rsplit_once(['—', '―']).filter(is_signature).map_or(said, |(before, _)| before);
    // In "this was disproved in msg 12", the author is speaking.
    let is_aside = !last.citations.is_empty()
        && said.split_whitespace().next_back().is_some_and(|word| {
            ["in", "at", "by", "from", "of", "see"].iter().any(|lead| word.eq_ignore_ascii_case(lead))
        });
    let said = said.trim_end_matches([' ', '\n', '(', '—', '–', '-']);

    let quoted = last.quoted();
    let is_quoted_paragraph = !last.is_code
        && last.citations.is_empty()
        && matches!(&quoted[..], [only] if !said[..only.start].contains(char::is_alphanumeric) && !said[only.end.min(said.len())..].contains(char::is_alphanumeric));
    if last.block_quote.is_none() && !is_quoted_paragraph {
        return None;
    }
    let own: Vec<_> = last.citations.iter().map(|(index, _)| *index).collect();
    let (passage, end) = if said.is_empty() {
        earlier.last().map(|passage| (passage, passage.text.trim_end().len()))?
    } else {
        (last, said.len())
    };
    // With its own citation and quotation marks, it is a sentence like any other.
    (own.is_empty() || quoted.is_empty()).then(|| Candidate {
        text: earlier
            .iter()
            .map(|passage| passage.text.as_str())
            .chain([said])
            .collect::<Vec<_>>()
            .join(" … "),
        is_tentative: if own.is_empty() {
            introduction.is_denial || (introduction.is_complete && !is_quoted_paragraph)
        } else {
            is_aside
        },
        citations: if own.is_empty() { introduction.citations.clone() } else { own },
        passage,
        end,
    })
}

/// Adds the quotations of a passage, and gives its last sentence.
fn within_sentences<'a>(
    body: &Body,
    passage: &'a Passage,
    candidates: &mut Vec<Candidate<'a>>,
) -> Introduction {
    if passage.citations.is_empty() {
        return Introduction::default();
    }
    let all_quoted = passage.quoted();
    // "Look at message 3 again" in quotation marks is part of what was said, and not its source.
    let is_source = |(index, words): &&(usize, Span)| {
        let around = all_quoted.get(all_quoted.partition_point(|span| span.end <= words.start));
        body.citations[*index].form != Form::Prose || !around.is_some_and(|span| span.contains(&words.start))
    };
    let mut citations = Vec::new();
    let mut quoted = all_quoted.iter().peekable();
    for sentence in passage.sentences() {
        let sources = passage.citations_in(&sentence).filter(is_source);
        citations = sources.map(|(index, _)| *index).take(MOST_CITATIONS + 1).collect();
        let (mut from, mut is_denied) = (sentence.start, false);
        while let Some(span) = quoted.next_if(|span| span.start < sentence.end) {
            let lead = &passage.text[from.min(span.start)..span.start];
            let continues_list = last_words(lead).all(|word| ["or", "nor", "and"].contains(&word.as_str()));
            is_denied = denies(lead) || (is_denied && continues_list);
            let labels =
                passage.citations_in(span).filter(|(index, _)| body.citations[*index].form == Form::Label);
            let mut text = passage.text[span.clone()].to_owned();
            labels.collect::<Vec<_>>().iter().rev().for_each(|(_, words)| {
                text.replace_range(words.start - span.start..words.end - span.start, "…")
            });
            let end = passage.text.ceil_char_boundary(span.end + 1);
            candidates.push(Candidate {
                text,
                citations: citations.clone(),
                is_tentative: is_denied,
                passage,
                end,
            });
            from = span.end;
        }
    }
    citations.retain(|_| passage.heading.is_none());
    let text = passage.text.trim_end();
    Introduction { citations, is_complete: text.ends_with(['.', '。']), is_denial: denies(text) }
}

/// Whether the words before a quotation say that it was not said, or only might have been.
fn denies(lead: &str) -> bool {
    const CUES: [&str; 13] = [
        "not",
        "never",
        "nobody",
        "instead",
        "rather",
        "without",
        "could",
        "would",
        "should",
        "might",
        "if",
        "implicitly",
        "effectively",
    ];
    const SPEECH: [&str; 8] = ["say", "said", "saying", "ask", "asked", "write", "wrote", "written"];
    // `It could not start: "…"` denies nothing, but `It never said: "…"` does.
    let is_speech = last_words(lead).next().is_some_and(|word| SPEECH.contains(&word.as_str()));
    let lead = if is_speech { lead.trim_end_matches(|c: char| !c.is_alphabetic()) } else { lead };
    let clause = lead.rsplit([',', ':', ';', '(', '—']).next().unwrap_or_default();
    last_words(clause)
        .take(4)
        .any(|word| CUES.contains(&word.as_str()) || word.ends_with("n't") || word.ends_with("n’t"))
}

/// From the last to the first, in lower case.
fn last_words(text: &str) -> impl Iterator<Item = String> {
    text.rsplit(|c: char| !c.is_alphabetic() && !"'’".contains(c))
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

/// Chinese and Japanese have no spaces, and about two characters to a word.
fn word_count(text: &str) -> usize {
    let unspaced = text.chars().filter(|c| ('\u{3040}'..='\u{9fff}').contains(c)).count();
    text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).count().max(unspaced / 2)
}

/// Where the quotation is written, as far as its first words show. Failing that, its citation.
fn locate(quote: &str, citation: &Span, source: &Source) -> Span {
    const REACH: usize = 2000;
    let text = &source.text;
    let near = text.floor_char_boundary(citation.start.saturating_sub(REACH))
        ..text.floor_char_boundary(citation.end + REACH);
    let first_line = quote.lines().next().unwrap_or_default();
    let starts = [first_line, &first_line[..first_line.floor_char_boundary(16)]];
    let nearest = |start: &str| {
        text[near.clone()]
            .match_indices(start)
            .map(|(at, _)| near.start + at..near.start + at + start.len())
            .min_by_key(|span| span.start.abs_diff(citation.start))
    };
    starts.into_iter().filter(|start| !start.is_empty()).find_map(nearest).unwrap_or(citation.clone())
}

/// `ends` are a node's index and an offset in its text, one for each quotation and in order.
fn mark_ends(nodes: Vec<Node>, ends: &[(usize, usize)]) -> Vec<Node> {
    let mut marked = Vec::with_capacity(nodes.len() + 2 * ends.len());
    let mut ends = ends.iter().enumerate().peekable();
    let mut in_code = Vec::new();
    for (position, node) in nodes.into_iter().enumerate() {
        let here: Vec<_> = std::iter::from_fn(|| ends.next_if(|(_, (node, _))| *node == position)).collect();
        let is_in_code =
            matches!(marked.last(), Some(Node::Event(Event::Start(pulldown_cmark::Tag::CodeBlock(_)))))
                || !in_code.is_empty();
        match node {
            Node::Event(Event::Text(words)) if !here.is_empty() && !is_in_code => {
                let mut from = 0;
                for (quote, (_, offset)) in here {
                    let offset = words.floor_char_boundary(*offset).max(from);
                    marked.extend([text(&words[from..offset]), Node::QuoteEnd(quote)]);
                    from = offset;
                }
                marked.push(text(&words[from..]));
            }
            other => {
                let is_text = matches!(other, Node::Event(Event::Text(_)));
                marked.push(other);
                // A block of code must stay in one piece, so a mark inside one waits for its end.
                in_code.extend(here.into_iter().map(|(quote, _)| Node::QuoteEnd(quote)));
                if !is_text {
                    marked.append(&mut in_code);
                }
            }
        }
    }
    marked
}
