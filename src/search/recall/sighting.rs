//! Reads the text of one item, and finds the line in it that best matches a question.

use super::likeness::{self, ENOUGH, Likeness};
use super::question::{Question, Sought};
use crate::search::item::{Head, Item, SYMPTOMS_LABEL};
use crate::text::error_line::reduced::{self, ReducedLine, Weight};

/// In characters, the most of a line that an answer shows.
const LONGEST_SHOWN: usize = 300;
/// Where a line is cut, this many words are kept before the match.
const WORDS_BEFORE: usize = 8;

/// An error, seen in an item.
pub struct Sighting {
    pub merit: Merit,
    pub line: String,
}

/// Each field breaks the ties of the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Merit {
    /// That of the shared words, over all the lines of the question.
    pub weight: Weight,
    /// How many words of the whole question the item has, such as the names in a trace's frames.
    context: usize,
    is_symptom: bool,
    is_whole: bool,
}

struct Passage {
    text: String,
    lower: String,
    is_symptom: bool,
}

pub fn find(question: &Question, item: &Item) -> Option<Sighting> {
    let passages = passages(item);
    let mut matches = question.sought.iter().filter_map(|sought| best_match(sought, &passages));
    let (passage, likeness, first_word) = matches.next()?;
    let is_held = |key: &&String| passages.iter().any(|passage| passage.lower.contains(*key));
    let merit = Merit {
        weight: likeness.weight + matches.map(|(_, other, _)| other.weight).sum::<Weight>(),
        context: question.context.iter().filter(is_held).count(),
        is_symptom: passage.is_symptom,
        is_whole: likeness.is_whole,
    };
    Some(Sighting { merit, line: excerpt(&passage.text, &first_word) })
}

/// The item's lines. Prose may be wrapped in mid-error, so an article also gives each pair of lines.
fn passages(item: &Item) -> Vec<Passage> {
    let passage =
        |text: &str, is_symptom| Passage { text: text.to_owned(), lower: text.to_lowercase(), is_symptom };
    let (mut passages, mut pairs) = (Vec::new(), Vec::new());
    if let Head::Article { title, .. } = &item.head {
        passages.push(passage(title, false));
    }
    for section in &item.sections {
        let text = section.text();
        let is_article = matches!(item.head, Head::Article { .. });
        if is_article && let Some(symptoms) = text.strip_prefix(SYMPTOMS_LABEL) {
            passages.extend(symptoms.split('\n').map(|line| passage(line, true)));
            continue;
        }
        let lines: Vec<_> = text.split('\n').collect();
        passages.extend(lines.iter().map(|line| passage(line, false)));
        if is_article {
            pairs.extend(lines.windows(2).map(|pair| passage(&pair.join(" "), false)));
        }
    }
    passages.append(&mut pairs);
    passages
}

/// The first of the passages that are most like a line, and the first word that the two share.
fn best_match<'a>(sought: &Sought, passages: &'a [Passage]) -> Option<(&'a Passage, Likeness, String)> {
    let words = sought.line.message();
    let needed = reduced::weight(words).min(ENOUGH);
    let rank =
        |passage: &Passage, likeness: &Likeness| (likeness.weight, passage.is_symptom, likeness.is_whole);
    let mut best: Option<(&Passage, Likeness, String)> = None;
    for passage in passages {
        // Parsing is slow, and few lines have the words at all.
        let held = words.iter().filter(|word| passage.lower.contains(&word.key));
        if held.map(|word| word.weight).sum::<Weight>() < needed {
            continue;
        }
        let known = ReducedLine::parse(&passage.text);
        let compare = if passage.is_symptom { likeness::compare_with_symptom } else { likeness::compare };
        if let Some(likeness) = compare(sought, &known)
            && best.as_ref().is_none_or(|(other, its, _)| rank(passage, &likeness) > rank(other, its))
        {
            let first_word = known.words[likeness.run.start].written.clone();
            best = Some((passage, likeness, first_word));
        }
    }
    best
}

/// The line without control characters, and if it is long, from a little before `first_word`.
fn excerpt(line: &str, first_word: &str) -> String {
    let is_space = |c: char| c == ' ' || c.is_control();
    let words: Vec<_> = line.split(is_space).filter(|word| !word.is_empty()).collect();
    let mut shown = words.join(" ");
    let position = words.iter().position(|word| word.contains(first_word)).unwrap_or(0);
    if shown.chars().count() > LONGEST_SHOWN && position > WORDS_BEFORE {
        shown = format!("…{}", words[position - WORDS_BEFORE..].join(" "));
    }
    if shown.chars().count() > LONGEST_SHOWN {
        shown = shown.chars().take(LONGEST_SHOWN).chain(['…']).collect();
    }
    shown
}
