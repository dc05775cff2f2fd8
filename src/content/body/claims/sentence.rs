//! A sentence as words and clauses, which is all the grammar that finding claims takes.

use std::borrow::Cow;

use super::{CitationScope, ClaimKind, Draft};
use crate::base::diagnostic::Span;
use crate::content::body::{Citation, Passage};
use crate::content::{Form, Origin};
use crate::text::{english, word};

/// Longer runs of text are data and not prose. The bound also keeps the time for a passage linear.
const MOST_WORDS: usize = 300;

/// Each starts a clause.
const CONJUNCTIONS: [&str; 10] =
    ["although", "because", "but", "though", "until", "when", "whereas", "which", "while", "yet"];
/// Each starts a clause after a comma.
const LOOSE_CONJUNCTIONS: [&str; 7] = ["after", "and", "before", "since", "so", "then", "where"];

/// Each makes the rest of its sentence a supposition, a proposal or a comparison.
#[rustfmt::skip]
const SUPPOSITIONS: [&str; 22] = [
    "consider", "could", "e.g", "example", "i'd", "ideally", "if", "imagine", "maybe", "might", "ought", "perhaps",
    "presumably", "probably", "should", "such", "suppose", "todo", "unless", "we'd", "will", "would",
];

pub struct Sentence<'a> {
    pub passage: &'a Passage,
    pub span: Span,
    pub sources: Vec<Origin>,
    pub scope: CitationScope,
    /// Empty if there are more than [`MOST_WORDS`].
    pub words: Vec<SentenceWord<'a>>,
    pub quotations: Vec<Quoted>,
    /// The citations between its end and the full stop before that.
    pub ends_with: Vec<Origin>,
}

pub struct SentenceWord<'a> {
    /// In lower case. Empty unless the word is plain.
    pub text: Cow<'a, str>,
    pub span: Span,
    pub kind: WordKind,
    /// The last punctuation mark since the word before, or a space.
    pub mark_before: char,
    pub clause: usize,
}

/// A code span, a quotation and a citation are each one word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WordKind {
    Plain,
    Code,
    Quoted,
    Citation(usize),
}

/// The text between a pair of quotation marks.
pub struct Quoted {
    pub span: Span,
    /// With `…` for any label in it.
    pub text: String,
    /// The citations between the full stops on either side of it.
    pub punctuated_with: Vec<Origin>,
}

impl<'a> Sentence<'a> {
    /// `quoted` is what the whole passage has in quotation marks.
    pub fn new(
        passage: &'a Passage,
        span: Span,
        quoted: &[Span],
        citations: &[Citation],
        sources: Vec<Origin>,
        scope: CitationScope,
    ) -> Self {
        let mut special: Vec<(Span, WordKind)> = Vec::new();
        let mut quotations = Vec::new();
        for words in starting_in(quoted, &span) {
            special.push((words.clone(), WordKind::Quoted));
            let text = without_labels(passage, words, citations);
            quotations.push(Quoted { span: words.clone(), text, punctuated_with: Vec::new() });
        }
        special.extend(
            starting_in(&passage.code_spans, &span).iter().map(|code| (code.clone(), WordKind::Code)),
        );
        for (index, words) in passage.citations_in(&span) {
            // The words of a link are the author's own.
            let start = if citations[*index].form == Form::Link { words.end } else { words.start };
            special.push((start..words.end, WordKind::Citation(*index)));
        }
        special.sort_by_key(|(words, _)| (words.start, std::cmp::Reverse(words.end)));
        let words = split(&passage.text, &span, special);
        Self { passage, span, sources, scope, words, quotations, ends_with: Vec::new() }
    }

    pub fn text(&self) -> &'a str {
        &self.passage.text[self.span.clone()]
    }

    /// A word as it is written.
    pub fn written(&self, index: usize) -> &'a str {
        &self.passage.text[self.words[index].span.clone()]
    }

    /// The plain word that is `steps` away from the one at `index`, or an empty string.
    pub fn word(&self, index: usize, steps: isize) -> &str {
        let word = index.checked_add_signed(steps).and_then(|index| self.words.get(index));
        word.map_or("", |word| &word.text)
    }

    /// The positions of the words in the same clause as the one at `index`.
    pub fn clause(&self, index: usize) -> std::ops::Range<usize> {
        let clause = self.words[index].clause;
        let start = self.words.partition_point(|word| word.clause < clause);
        start..self.words.partition_point(|word| word.clause <= clause)
    }

    /// The stems of the plain words and the code among some words.
    pub fn stems(&self, positions: std::ops::Range<usize>) -> Vec<String> {
        let mut stems = Vec::new();
        for index in positions {
            if !matches!(self.words[index].kind, WordKind::Citation(_)) {
                stems.extend(english::stems(self.written(index)));
            }
        }
        stems
    }

    /// Whether the word at `index` is only supposed, proposed, asked about or denied.
    pub fn is_hedged(&self, index: usize) -> bool {
        self.is_supposed(index) || self.is_denied(index)
    }

    /// Whether a verb of saying or doing is hedged. Only the words before it count: "said it would" is not.
    pub fn is_verb_hedged(&self, verb: usize) -> bool {
        self.supposes(self.start_of_part(verb)..verb) || self.is_denied(verb)
    }

    /// Whether a word is hedged within its own clause. An author seldom makes up a quotation, so a
    /// supposition elsewhere in the sentence casts no doubt on one.
    pub fn is_clause_hedged(&self, index: usize) -> bool {
        self.supposes(self.clause(index)) || self.is_denied(index)
    }

    pub fn is_supposed(&self, index: usize) -> bool {
        self.supposes(self.start_of_part(index)..self.clause(index).end)
    }

    /// The position of the first word after the last semicolon before `index`.
    fn start_of_part(&self, index: usize) -> usize {
        self.words[..=index].iter().rposition(|word| word.mark_before == ';').unwrap_or(0)
    }

    /// Whether the sentence is a question, or one of some words supposes.
    fn supposes(&self, positions: std::ops::Range<usize>) -> bool {
        for other in positions {
            let (word, next) = (self.word(other, 0), self.word(other, 1));
            // "Could not connect" reports what happened.
            if SUPPOSITIONS.contains(&word) && (word, next) != ("could", "not") {
                return true;
            }
        }
        self.text().trim_end().ends_with('?')
    }

    fn is_denied(&self, index: usize) -> bool {
        let denies = |word: &str| english::is_negation(word) || english::is_contrast(word) || word == "like";
        let before = &self.words[self.clause(index).start..index];
        before.iter().any(|word| denies(&word.text))
    }

    /// Whether the sentence is one quotation and a few words that present it, with no room for a second claim.
    pub fn only_presents_a_quotation(&self) -> bool {
        const MOST_OTHER_WORDS: usize = 5;
        let others =
            || self.words.iter().filter(|word| matches!(word.kind, WordKind::Plain | WordKind::Code));
        let joins = |word: &SentenceWord| {
            word.clause > 0 || word.mark_before != ' ' || LOOSE_CONJUNCTIONS.contains(&&*word.text)
        };
        self.quotations.len() == 1
            && !self.words.is_empty()
            && others().count() <= MOST_OTHER_WORDS
            && !others().any(joins)
    }

    /// The citations of the clause at `index`, if it has any.
    pub fn sources_in_clause(&self, index: usize) -> Vec<Origin> {
        if self.scope != CitationScope::Own {
            return Vec::new();
        }
        self.words[self.clause(index)].iter().filter_map(SentenceWord::origin).collect()
    }

    /// The citations that the clause at `index` most likely rests on: its own, or else those of the
    /// next clause that has some, or else all.
    pub fn sources_near(&self, index: usize) -> Vec<Origin> {
        let cited_word =
            (self.clause(index).start..self.words.len()).find(|other| self.words[*other].origin().is_some());
        match cited_word {
            Some(other) if self.scope == CitationScope::Own => self.sources_in_clause(other),
            _ => self.sources.clone(),
        }
    }

    /// The sources of a quotation that has `punctuated_with` between the same full stops. A label that
    /// follows a full stop may be meant for either sentence, so it stands behind the quotations of both.
    pub fn sources_with(&self, punctuated_with: &[Origin]) -> Vec<Origin> {
        let mut sources = punctuated_with.to_vec();
        if self.scope == CitationScope::Own || sources.is_empty() {
            sources.extend(&self.sources);
        }
        sources.sort_unstable();
        sources.dedup();
        sources
    }

    /// A claim about the text in `span` that rests on all the sentence's citations.
    pub fn draft(&self, kind: ClaimKind, span: Span, is_tentative: bool) -> Draft<'a> {
        let (start, end) = ((self.passage, span.start), (self.passage, span.end));
        Draft { kind, sources: self.sources.clone(), is_tentative, start, end, closing_length: 0 }
    }
}

impl SentenceWord<'_> {
    fn origin(&self) -> Option<Origin> {
        if let WordKind::Citation(index) = self.kind { Some(Origin::Citation(index)) } else { None }
    }
}

/// Those of `spans`, which are in order, that start `within` another.
fn starting_in<'a>(spans: &'a [Span], within: &Span) -> &'a [Span] {
    let spans = &spans[spans.partition_point(|span| span.start < within.start)..];
    &spans[..spans.partition_point(|span| span.start < within.end)]
}

fn without_labels(passage: &Passage, span: &Span, citations: &[Citation]) -> String {
    let mut text = String::new();
    let mut from = span.start;
    for (index, words) in passage.citations_in(span) {
        if citations[*index].form == Form::Label {
            text.extend([&passage.text[from..words.start], "…"]);
            from = words.end;
        }
    }
    text + &passage.text[from..span.end]
}

/// The words in `span`. `special` has those that are not plain, in order.
fn split<'a>(text: &'a str, span: &Span, special: Vec<(Span, WordKind)>) -> Vec<SentenceWord<'a>> {
    let mut words = Vec::new();
    let mut from = span.start;
    for (place, kind) in special.into_iter().chain([(span.end..span.end, WordKind::Plain)]) {
        // It lies inside the one before, as code may in a quotation.
        if place.start < from {
            continue;
        }
        while let Some(found) = word::first(&text[from..place.start]) {
            let plain = from + found.start..from + found.end;
            push(&mut words, text, from, plain.clone(), WordKind::Plain);
            from = plain.end;
        }
        if kind != WordKind::Plain {
            push(&mut words, text, from, place.clone(), kind);
            from = place.end;
        }
        if words.len() > MOST_WORDS {
            return Vec::new();
        }
    }
    words
}

/// `from` is where the word before ends.
fn push<'a>(words: &mut Vec<SentenceWord<'a>>, text: &'a str, from: usize, span: Span, kind: WordKind) {
    let mark_before =
        text[from..span.start].chars().rfind(|c| matches!(c, ',' | ';' | ':' | '—' | '·')).unwrap_or(' ');
    let written = if kind == WordKind::Plain { &text[span.clone()] } else { "" };
    let lower = if english::is_plain(written) { Cow::Borrowed(written) } else { word::fold(written).into() };
    let starts_clause = matches!(mark_before, ';' | '—')
        || CONJUNCTIONS.contains(&&*lower)
        || (mark_before == ',' && LOOSE_CONJUNCTIONS.contains(&&*lower));
    let clause = words.last().map_or(0, |last| last.clause + usize::from(starts_clause));
    words.push(SentenceWord { text: lower, span, kind, mark_before, clause });
}
