//! Reads a match as it is written, for what the reduced text hides: who said it, its signs, and what an
//! ellipsis drops.

use std::cell::OnceCell;

use super::reduced;
use super::wording::{Fragment, QuotationWording};
use crate::archive::Origin;
use crate::archive::claim_result::MessagePlace;
use crate::base::diagnostic::Span;
use crate::check::claims::speaker::party_of;
use crate::content::body::claims::Party;
use crate::text::{english, word};
use crate::transcript::{Message, Number, Piece, Voice};

pub struct QuotationMatch {
    pub place: MessagePlace,
    pub flaw: Option<Flaw>,
}

/// Who a quotation is said to be from, or who a piece of text is from, as far as that is known.
#[derive(Clone, Copy)]
pub struct Speaker<'a> {
    pub party: Option<Party>,
    pub author: Option<&'a str>,
}

pub enum Flaw {
    Speaker {
        claimed: String,
        actual: String,
    },
    /// The quotation is given to a party, but is in a tool's output or in inserted text.
    UnsureSpeaker,
    DroppedNegation(String),
    /// The quotation drops or changes a sign. This is the text as the message has it.
    Signs(String),
}

/// One or more messages as one reduced text, with the way back to what they say.
#[derive(Default)]
pub struct ReducedMessages<'a> {
    pub reduced: String,
    pieces: Vec<ReducedPiece<'a>>,
}

struct ReducedPiece<'a> {
    number: Number,
    /// The piece's position among those of its message.
    position: usize,
    piece: Piece<'a>,
    speaker: Speaker<'a>,
    /// Where the piece starts in the reduced text.
    start: usize,
    /// For each byte of the piece's reduced text, the offset in its written text.
    offsets: OnceCell<Vec<u32>>,
}

impl<'a> ReducedMessages<'a> {
    pub fn push(&mut self, message: &'a Message, is_of_subagent: bool) {
        for (position, piece) in message.pieces().into_iter().enumerate() {
            let start = self.reduced.len();
            self.reduced.extend([&reduced::of_text(&piece.text), " "]);
            let author = message.author.as_ref().map(|author| author.name.as_str());
            let speaker = Speaker { party: party_of(piece.voice, is_of_subagent), author };
            self.pieces.push(ReducedPiece {
                number: message.number,
                position,
                piece,
                speaker,
                start,
                offsets: OnceCell::new(),
            });
        }
    }

    /// The first match with no flaw, or else the first match. The search begins at `start`, where there is
    /// known to be one.
    pub fn best_match(
        &self,
        wording: &QuotationWording,
        speaker: Speaker,
        start: usize,
        origin: Origin,
    ) -> Option<QuotationMatch> {
        /// The same words may stand more than once, as when the model repeats what the user said.
        const MOST_TRIES: usize = 20;
        let mut first = None;
        let mut from = start;
        for _ in 0..MOST_TRIES {
            let Some(starts) = wording.starts_in(&self.reduced, from) else { break };
            from = self.reduced.ceil_char_boundary(starts[0] + 1);
            let found = self.examine(wording, speaker, &starts, origin);
            if found.flaw.is_none() {
                return Some(found);
            }
            first.get_or_insert(found);
        }
        first
    }

    /// The match that starts at `start`.
    pub fn first_match(
        &self,
        wording: &QuotationWording,
        speaker: Speaker,
        start: usize,
        origin: Origin,
    ) -> Option<QuotationMatch> {
        Some(self.examine(wording, speaker, &wording.starts_in(&self.reduced, start)?, origin))
    }

    /// Finds the place and any flaw of a match. `starts` has the offset of each fragment in the reduced text.
    fn examine(
        &self,
        wording: &QuotationWording,
        speaker: Speaker,
        starts: &[usize],
        origin: Origin,
    ) -> QuotationMatch {
        let mut spans = Vec::new();
        let mut flaw = None;
        let first = self.piece_at(starts[0]);
        // The piece of the fragment before, and where that ends in it.
        let mut previous: Option<(&ReducedPiece, usize)> = None;
        for (position, (fragment, &start)) in wording.fragments().iter().zip(starts).enumerate() {
            let piece = self.piece_at(start);
            let (span, is_whole) = piece.span_of(start, fragment);
            let dropped_from =
                previous.filter(|(before, _)| std::ptr::eq(*before, piece)).map_or(0, |(_, end)| end);
            let written = wording.written(position);
            // A label such as `User:` names no speaker if the message has it too.
            let is_label_quoted =
                written.speaker.is_some() && piece.piece.text[..span.start].trim_end().ends_with(':');
            let party = if is_label_quoted { speaker.party } else { written.speaker.or(speaker.party) };
            flaw = flaw
                .or_else(|| speaker_flaw(Speaker { party, ..speaker }, piece.speaker))
                .or_else(|| {
                    if written.follows_ellipsis {
                        negation_flaw(piece, dropped_from.min(span.start)..span.start)
                    } else {
                        None
                    }
                })
                .or_else(|| if is_whole { sign_flaw(&written.text, &piece.piece.text, &span) } else { None });
            previous = Some((piece, span.end));
            if std::ptr::eq(piece, first) {
                spans.push(span);
            }
        }
        QuotationMatch {
            place: MessagePlace { origin, number: first.number, piece: first.position, spans },
            flaw,
        }
    }

    fn piece_at(&self, offset: usize) -> &ReducedPiece<'a> {
        &self.pieces[self.pieces.partition_point(|piece| piece.start <= offset) - 1]
    }
}

impl ReducedPiece<'_> {
    /// Where a fragment that starts in this piece is written, and whether it also ends in it.
    fn span_of(&self, start: usize, fragment: &Fragment) -> (Span, bool) {
        let text = &self.piece.text;
        let offsets = self.offsets.get_or_init(|| reduced::offsets(text));
        let written_at = |offset: usize| offsets.get(offset - self.start).map(|at| *at as usize);
        let first = written_at(start).unwrap_or(text.len());
        match written_at(start + fragment.text.len() - 1) {
            Some(last) => (first..text.ceil_char_boundary(last + 1), true),
            None => (first..text.len(), false),
        }
    }
}

fn speaker_flaw(claimed: Speaker, actual: Speaker) -> Option<Flaw> {
    let (claimed, actual) = match (claimed.author, claimed.party) {
        // A message with no author may be from that person, in another transcript, unless it is the model's.
        (Some(author), _) => {
            let assistant = actual.party.filter(|party| *party == Party::Assistant).map(Party::name);
            (author, actual.author.or(assistant))
        }
        (None, Some(party)) => (party.name(), actual.party.map(Party::name)),
        (None, None) => return None,
    };
    match actual {
        Some(actual) if actual == claimed => None,
        Some(actual) => Some(Flaw::Speaker { claimed: claimed.to_owned(), actual: actual.to_owned() }),
        None => Some(Flaw::UnsureSpeaker),
    }
}

/// A negation that is dropped from the clause which the next fragment goes on with.
fn negation_flaw(piece: &ReducedPiece, dropped: Span) -> Option<Flaw> {
    /// A negation further back than this is about something else.
    const REACH_BYTES: usize = 80;
    let text = &piece.piece.text;
    // In "I can't see why it hangs", it does hang.
    if ["why ", "how ", "where "].iter().any(|word| text[dropped.end..].starts_with(word)) {
        return None;
    }
    let dropped = &text
        [text.ceil_char_boundary(dropped.end.saturating_sub(REACH_BYTES)).max(dropped.start)..dropped.end];
    // Prose may be wrapped in the middle of a clause, but a program's lines stand apart.
    let is_prose = matches!(piece.piece.voice, Voice::Typed | Voice::Said);
    let line_ends: &[&str] = if is_prose { &["\n\n", "\n- ", "\n* "] } else { &["\n"] };
    let ends = [". ", ".\n", "; ", ": ", "! ", "? ", " but ", " so ", ", and "].iter().chain(line_ends);
    let start = ends.filter_map(|end| Some(dropped.rfind(end)? + end.len())).max().unwrap_or(0);
    let negation =
        word::split(&dropped[start..]).into_iter().find(|word| english::is_negation(&word::fold(word)))?;
    Some(Flaw::DroppedNegation(negation.to_owned()))
}

/// Reduced text has no `*` or `_`, and a match may start after a sign or in the middle of a sum.
fn sign_flaw(quoted: &str, text: &str, span: &Span) -> Option<Flaw> {
    let (before, matched, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
    let is_digit = |c: char| c.is_ascii_digit();
    let mut wider = span.clone();

    let signs: &[char] = if matched.starts_with(is_digit) {
        &['-', '−', '~', '<', '>', '≤', '≥', '!']
    } else {
        &['!', '¬']
    };
    if let Some(rest) = before.strip_suffix(signs)
        && !rest.ends_with(|c: char| c.is_alphanumeric() || signs.contains(&c))
        && !quoted.trim_start().starts_with(&before[rest.len()..])
    {
        wider.start = rest.len();
    }
    const OPERATORS: [char; 3] = ['*', '/', '^'];
    if matched.starts_with(is_digit)
        && let Some(rest) = before.strip_suffix(OPERATORS)
        && rest.ends_with(is_digit)
    {
        wider.start = rest.trim_end_matches(is_digit).len();
    }
    if matched.ends_with(is_digit)
        && let Some(rest) = after.strip_prefix(OPERATORS)
        && rest.starts_with(is_digit)
    {
        wider.end = text.len() - rest.trim_start_matches(is_digit).len();
    }
    if wider == *span && inner_signs(quoted) == inner_signs(matched) {
        None
    } else {
        Some(Flaw::Signs(text[wider].to_owned()))
    }
}

/// The marks that reduced text lacks, where they are no Markdown: inside a word, or between two numbers.
fn inner_signs(text: &str) -> Vec<(char, char, char)> {
    // A quotation may leave out a link's destination.
    let text = reduced::without_lettered_markup(text);
    let mut signs = Vec::new();
    for (at, sign) in text.char_indices().filter(|(_, c)| "*_~".contains(*c)) {
        let (before, after) = (&text[..at], &text[at + 1..]);
        let sides = |before: &str, after: &str| before.chars().next_back().zip(after.chars().next());
        match (sides(before, after), sides(before.trim_end_matches(' '), after.trim_start_matches(' '))) {
            (Some((left, right)), _) if left.is_ascii_alphanumeric() && right.is_ascii_alphanumeric() => {
                signs.push((left.to_ascii_lowercase(), sign, right.to_ascii_lowercase()));
            }
            (Some((' ', ' ')), Some((left, right))) if left.is_ascii_digit() && right.is_ascii_digit() => {
                signs.push((left, sign, right))
            }
            _ => {}
        }
    }
    signs
}
