//! Redacts text that an author wrote with markup, once it has been parsed.
//!
//! Secrets are sought twice. The source shows a value with the syntax around it. The *reading*,
//! which is the pieces of text end to end as a page would show them, shows a value that marks or
//! escapes broke up. What is found in either is replaced in the pieces, so markup and citations
//! are never harmed.

use std::collections::{BTreeMap, HashSet};

use super::piece::{APART, Authored, AuthoredPiece, PieceRole};
use super::{Redacted, Redactor, Secret, placeholder};
use crate::base::diagnostic::Span;
use crate::base::edit::Edit;

/// What the redactor found in an author's text. Spans are into its source.
#[derive(Default)]
pub struct FoundSecrets {
    /// Every secret, in order and not overlapping, even those that no page would have shown.
    pub secrets: Vec<Edit>,
    /// Those that were replaced in something that goes out, in order.
    pub replaced: Vec<Edit>,
    /// The placeholder of each secret's value.
    pub values: BTreeMap<String, String>,
}

impl Redactor {
    pub fn authored<T: Authored>(&self, mut parsed: T) -> (Redacted<T>, FoundSecrets) {
        let source = parsed.source().to_owned();
        let mut reading = SearchedText::new(&source, parsed.labels(), &parsed.references());
        parsed.visit_text(&mut |piece| {
            reading.push(&piece, &source);
            Vec::new()
        });
        reading.finish(parsed.comments());

        let secrets = self.secrets(&reading.text, |span| reading.is_prose(span));
        if secrets.is_empty() {
            return (Redacted(parsed), FoundSecrets::default());
        }
        let mut replacer = Replacer::new(&reading, &secrets, &source);
        let mut places = reading.places.iter();
        parsed.visit_text(&mut |_| replacer.edits(places.next().expect("both visits meet the same pieces")));
        (Redacted(parsed), replacer.finish())
    }
}

/// The source and then the reading, as one text, so that a value has one placeholder in both.
struct SearchedText {
    text: String,
    /// One for each piece, in the order of the visit.
    places: Vec<PiecePlace>,
    /// The stretches of `text` that are the author's own words.
    prose: Vec<Span>,
    /// The citations in the source that a page shows as written.
    labels: Vec<Span>,
    is_in_quotation: bool,
}

/// Where one piece is, twice over, in [`SearchedText::text`].
struct PiecePlace {
    read: Span,
    written: Span,
    /// Whether the two hold the same bytes, so that offsets carry over.
    is_exact: bool,
    role: PieceRole,
    is_apart: bool,
}

impl PiecePlace {
    fn in_reading(&self, written: &Span) -> Span {
        shifted(written, self.written.start, self.read.start)
    }

    fn in_source(&self, read: &Span) -> Span {
        shifted(read, self.read.start, self.written.start)
    }
}

impl SearchedText {
    fn new(source: &str, labels: Vec<Span>, references: &[Span]) -> Self {
        let mut text = String::with_capacity(2 * source.len());
        text.extend([source, APART]);
        for span in labels.iter().chain(references) {
            // The colon in `[msg reset-password:6191]` gives no value to a name.
            text.replace_range(span.clone(), &source[span.clone()].replace(':', ")"));
        }
        Self { text, places: Vec::new(), prose: Vec::new(), labels, is_in_quotation: false }
    }

    fn push(&mut self, piece: &AuthoredPiece, source: &str) {
        let mut written =
            source.floor_char_boundary(piece.span.start)..source.ceil_char_boundary(piece.span.end);
        let around = &source[written.clone()];
        // Most pieces are written just as they read, and setting up a search is slow.
        let found = if around == piece.text { Some(0) } else { around.rfind(piece.text) };
        self.text.push_str(piece.lead);
        let read = self.text.len()..self.text.len() + piece.text.len();
        match found {
            Some(at) => {
                written = written.start + at..written.start + at + piece.text.len();
                self.text.extend_from_within(written.clone());
            }
            None => self.text.push_str(piece.text),
        }
        let is_apart = piece.lead.contains(APART);
        let place = PiecePlace { read, written, is_exact: found.is_some(), role: piece.role, is_apart };
        if is_apart {
            self.is_in_quotation = false;
        }
        if matches!(piece.role, PieceRole::Prose | PieceRole::Address) {
            self.mark_prose(piece.text, &place);
        }
        self.places.push(place);
    }

    /// Words in quotation marks are not the author's, and must be redacted as their message is.
    fn mark_prose(&mut self, text: &str, place: &PiecePlace) {
        const MARKS: [char; 3] = ['"', '“', '”'];
        let mut start = place.read.start;
        for stretch in text.split_inclusive(MARKS) {
            let span = start..start + stretch.len();
            start = span.end;
            if !self.is_in_quotation {
                self.prose.push(if place.is_exact { place.in_source(&span) } else { span.clone() });
                self.prose.push(span);
            }
            if stretch.ends_with(MARKS) {
                self.is_in_quotation =
                    stretch.ends_with('“') || (stretch.ends_with('"') && !self.is_in_quotation);
            }
        }
        // The reading is the better witness for words that are written with escapes.
        if !place.is_exact {
            self.prose.push(place.written.clone());
        }
    }

    fn finish(&mut self, comments: &str) {
        self.text.push_str(comments);
        self.prose.sort_by_key(|span| span.start);
        self.prose.dedup_by(|next, kept| join(kept, next));
    }

    /// Judged at the first letter or digit, since a value in the source may start with markup.
    fn is_prose(&self, span: &Span) -> bool {
        let value = self.text.get(span.clone()).unwrap_or_default();
        let at = span.start + value.find(char::is_alphanumeric).unwrap_or(0);
        overlapping(&self.prose, |span| span, &(at..at + 1)).next().is_some()
    }

    /// The parts of a span of the source that are outside every label. A label shows only what its
    /// link shows, and one that leads nowhere stops the build.
    fn outside_labels(&self, mut span: Span) -> Vec<Span> {
        let mut parts = Vec::new();
        for (index, _) in overlapping(&self.labels, |span| span, &span.clone()) {
            parts.push(span.start..self.labels[index].start);
            span.start = self.labels[index].end;
        }
        parts.push(span);
        parts.retain(|part| !part.is_empty());
        parts
    }
}

/// Turns the secrets of a [`SearchedText`] into edits of its pieces. A secret goes by its index.
struct Replacer<'a> {
    reading: &'a SearchedText,
    secrets: &'a [Secret],
    source: &'a str,
    /// The secrets whose placeholder is in the current block already.
    placed: HashSet<usize>,
    /// The place in the source of each secret that was replaced.
    replaced: BTreeMap<usize, Span>,
    /// Each part of the source that excerpts must not show, and its secret.
    hidden: Vec<(Span, usize)>,
}

/// Part of a piece, as a span of the reading, that belongs to a secret.
struct Hit {
    read: Span,
    written: Span,
    secret: usize,
}

impl<'a> Replacer<'a> {
    fn new(reading: &'a SearchedText, secrets: &'a [Secret], source: &'a str) -> Self {
        let hidden = overlapping(secrets, |secret| &secret.span, &(0..source.len()));
        let hidden = hidden.map(|(secret, span)| (span, secret)).collect();
        Self { reading, secrets, source, placed: HashSet::new(), replaced: BTreeMap::new(), hidden }
    }

    /// A secret that runs over several pieces leaves its placeholder in the first.
    fn edits(&mut self, place: &PiecePlace) -> Vec<Edit> {
        if place.is_apart {
            self.placed = HashSet::new();
        }
        let mut edits: Vec<Edit> = Vec::new();
        for Hit { read, written, secret } in self.hits(place) {
            let placeholder = &self.secrets[secret].placeholder;
            if place.role == PieceRole::Address && placeholder::kind_of(placeholder) == "user" {
                continue;
            }
            let span = shifted(&read, place.read.start, 0);
            let is_first_part = self.placed.insert(secret);
            if edits.last_mut().is_some_and(|last| join(&mut last.span, &span)) {
                continue;
            }
            edits.push(if is_first_part {
                Edit { span, text: placeholder.clone() }
            } else {
                Edit::removal(span)
            });
            if is_first_part && place.role != PieceRole::Lookup {
                self.replaced.entry(secret).or_insert(written);
            }
        }
        edits
    }

    /// In order. Of two that start together, one that has begun in an earlier piece comes first.
    fn hits(&mut self, place: &PiecePlace) -> Vec<Hit> {
        let mut hits = Vec::new();
        let in_reading = overlapping(self.secrets, |secret| &secret.span, &place.read);
        if place.is_exact {
            let in_source = overlapping(self.secrets, |secret| &secret.span, &place.written);
            let in_reading = in_reading.map(|(secret, read)| (secret, place.in_source(&read)));
            for (secret, written) in in_source.chain(in_reading) {
                self.hidden.push((written.clone(), secret));
                for written in self.reading.outside_labels(written) {
                    hits.push(Hit { read: place.in_reading(&written), written, secret });
                }
            }
        } else {
            let mut rest = place.written.clone();
            let mut is_lost = false;
            for (secret, read) in in_reading {
                let value = &self.reading.text[read.clone()];
                let found = if is_lost { None } else { self.source[rest.clone()].find(value) };
                // A value that is written with escapes may be anywhere in the rest of its piece.
                let mut written = rest.clone();
                match found {
                    Some(at) => {
                        written = rest.start + at..rest.start + at + value.len();
                        rest.start = written.end;
                    }
                    None => is_lost = true,
                }
                self.hidden.push((written.clone(), secret));
                hits.push(Hit { read, written, secret });
            }
        }
        hits.sort_by_key(|hit| (hit.read.start, !self.placed.contains(&hit.secret), hit.secret));
        hits
    }

    fn finish(mut self) -> FoundSecrets {
        let edit = |span, secret: usize| Edit { span, text: self.secrets[secret].placeholder.clone() };
        self.hidden.retain(|(span, _)| !span.is_empty());
        self.hidden.sort_by_key(|(span, secret)| (span.start, *secret));
        self.hidden.dedup_by(|(next, _), (kept, _)| join(kept, next));
        let secrets = self.hidden.into_iter().map(|(span, secret)| edit(span, secret)).collect();

        let mut replaced: Vec<_> =
            self.replaced.into_iter().map(|(secret, span)| edit(span, secret)).collect();
        replaced.sort_by_key(|edit| edit.span.start);
        replaced.dedup_by(|next, kept| next.span == kept.span && next.text == kept.text);

        let mut values = BTreeMap::new();
        for Secret { span, placeholder } in self.secrets {
            values.insert(self.reading.text[span.clone()].to_owned(), placeholder.clone());
        }
        FoundSecrets { secrets, replaced, values }
    }
}

/// The index of each item that overlaps `span`, and the part that the two share. The items are in
/// order and do not overlap each other.
fn overlapping<'a, T>(
    items: &'a [T],
    span_of: fn(&T) -> &Span,
    span: &Span,
) -> impl Iterator<Item = (usize, Span)> + use<'a, T> {
    let Span { start, end } = *span;
    let first = items.partition_point(|item| span_of(item).end <= start);
    let last = if start < end { items.partition_point(|item| span_of(item).start < end) } else { first };
    (first..last).map(move |index| {
        let own = span_of(&items[index]);
        (index, own.start.max(start)..own.end.min(end))
    })
}

/// Widens `kept` over `next`, which starts no earlier, if the two overlap. Says whether they did.
fn join(kept: &mut Span, next: &Span) -> bool {
    let overlaps = next.start < kept.end;
    if overlaps {
        kept.end = kept.end.max(next.end);
    }
    overlaps
}

/// `span` moved as an offset would be that went from `from` to `to`.
fn shifted(span: &Span, from: usize, to: usize) -> Span {
    span.start - from + to..span.end - from + to
}
