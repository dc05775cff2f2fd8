//! A figure in the author's own words.

use borsh::{BorshDeserialize, BorshSerialize};

use super::quantity::{self, Quantity, QuantityUnit};
use super::sentence::{Sentence, WordKind};
use super::{ClaimKind, Draft};
use crate::text::english;

#[derive(Debug, Hash, BorshSerialize, BorshDeserialize)]
pub struct NumberClaim {
    pub text: String,
    pub quantity: Quantity,
    pub bound: Bound,
    /// The stems of the words after it that say what it counts: "branch refs".
    pub nouns: Vec<String>,
    /// The stem of the word before it that names it: "line", "port", "width".
    pub label: Option<String>,
    /// The figure is a time between two events, and so is to be found in no message.
    pub is_elapsed: bool,
    /// The figure is a command's exit status, which a log keeps apart from the text.
    pub is_status: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Bound {
    Exactly,
    About,
    Under,
    Over,
}

/// After one of these words a number is a name or a date, as in "step 3" or "March 9", and is no claim.
#[rustfmt::skip]
const LABELS_OF_NAMES: [&str; 29] = [
    "april", "attempt", "august", "december", "february", "figure", "fix", "hypothesis", "index", "item", "january",
    "july", "june", "lesson", "march", "may", "message", "messages", "msg", "november", "october", "option", "part",
    "phase", "round", "section", "september", "step", "table",
];

/// Words that say that the author worked a figure out, so that no message need have it.
const SUM_WORDS: [&str; 6] = ["altogether", "average", "combined", "overall", "together", "total"];

pub fn within<'a>(sentence: &Sentence<'a>) -> Vec<Draft<'a>> {
    let mut drafts = Vec::new();
    if !sentence.words.iter().any(|word| quantity::may_be_in(&word.text)) {
        return drafts;
    }
    for (span, quantity) in quantity::scan(sentence.text()) {
        let span = sentence.span.start + span.start..sentence.span.start + span.end;
        let first = sentence.words.partition_point(|word| word.span.end <= span.start);
        let after = sentence.words.partition_point(|word| word.span.start < span.end);
        let words = sentence.words.get(first..after).unwrap_or_default();
        if words.is_empty() || words.iter().any(|word| word.kind != WordKind::Plain) {
            continue;
        }
        if LABELS_OF_NAMES.contains(&sentence.word(first, -1))
            || ["message", "messages"].contains(&sentence.word(after, 0))
        {
            continue;
        }
        let is_approximate = sentence.passage.text[..span.start].ends_with(['~', '≈']);
        let figure = NumberClaim {
            text: sentence.passage.text[span.clone()].to_owned(),
            quantity,
            bound: if is_approximate { Bound::About } else { bound(sentence, first, after) },
            nouns: nouns(sentence, after),
            label: label(sentence, first),
            is_elapsed: matches!(quantity.unit, QuantityUnit::Time(_)) && is_elapsed(sentence, after),
            is_status: quantity.unit == QuantityUnit::None && is_status(sentence, first),
        };
        let is_computed = matches!(quantity.unit, QuantityUnit::Percent | QuantityUnit::Times)
            || sentence.word(after, 0) == "times"
            || sentence.clause(first).any(|index| SUM_WORDS.contains(&sentence.word(index, 0)));
        drafts.push(sentence.draft(
            ClaimKind::Number(figure),
            span,
            is_computed || sentence.is_hedged(first),
        ));
    }
    drafts
}

fn bound(sentence: &Sentence, first: usize, after: usize) -> Bound {
    match (sentence.word(first, -2), sentence.word(first, -1)) {
        (_, "about" | "almost" | "approximately" | "around" | "nearly" | "roughly" | "some") => Bound::About,
        ("close", "to") => Bound::About,
        (_, "below" | "under" | "within") | ("fewer" | "less", "than") | ("at", "most") => Bound::Under,
        (_, "above" | "over") | ("more", "than") | ("at", "least") => Bound::Over,
        _ if (sentence.word(after, 0), sentence.word(after, 1)) == ("or", "so") => Bound::About,
        _ => Bound::Exactly,
    }
}

fn nouns(sentence: &Sentence, after: usize) -> Vec<String> {
    const MOST: usize = 3;
    let mut nouns = Vec::new();
    for (index, word) in sentence.words.iter().enumerate().skip(after).take(MOST) {
        let is_noun = word.kind == WordKind::Code
            || (word.kind == WordKind::Plain && !english::is_function_word(&word.text));
        if !is_noun || word.mark_before != ' ' || word.text.starts_with(|c: char| c.is_ascii_digit()) {
            break;
        }
        nouns.extend(sentence.stems(index..index + 1));
    }
    nouns
}

fn label(sentence: &Sentence, first: usize) -> Option<String> {
    let mut index = first;
    // In "a width of 80" and "heights up to 720px", small words stand between.
    while ["of", "to", "up", "is", "was"].contains(&sentence.word(index, -1)) {
        index -= 1;
    }
    if index == 0 || !" :".contains(sentence.words[index].mark_before) {
        return None;
    }
    sentence.stems(index - 1..index).pop()
}

fn is_elapsed(sentence: &Sentence, after: usize) -> bool {
    ["after", "afterwards", "apart", "before", "earlier", "into", "later"].contains(&sentence.word(after, 0))
}

/// Whether the number is an exit status: "exit 1" or "exited with code 1". A bare "status 500" may be HTTP's.
fn is_status(sentence: &Sentence, first: usize) -> bool {
    let mut index = first;
    while ["code", "of", "status", "was", "with"].contains(&sentence.word(index, -1)) {
        index -= 1;
    }
    ["exit", "exited", "exiting", "exits"].contains(&sentence.word(index, -1))
}
