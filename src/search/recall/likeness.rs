//! Whether two lines are the same error.
//!
//! They must share a run of words, in order. What either has outside that run decides the rest: a
//! wrapper or a sentence around an error leaves it the same, and another word inside it does not.

use std::ops::Range;

use super::question::SoughtLine;
use crate::text::error_line::reduced::{DISTINCTIVE, ReducedLine, WordWeight, weight};

/// What a run must weigh to name an error when one of the lines says more.
pub const ENOUGH: WordWeight = 2 * DISTINCTIVE;
/// What a run must weigh when there is a reason for doubt.
pub const AMPLE: WordWeight = 4 * DISTINCTIVE;

pub struct Likeness {
    /// The weight of the shared words.
    pub weight: WordWeight,
    /// Neither message says anything that the other does not.
    pub is_whole: bool,
    /// Where the shared words are in the known line.
    pub run: Range<usize>,
}

/// How one line lies around the shared run.
struct Fit {
    run: Range<usize>,
    /// The run is made of whole clauses.
    is_clauses: bool,
    /// The weight of the message before the run, and after it.
    before: WordWeight,
    after: WordWeight,
}

/// Compares a line of the question with a line that the site has.
pub fn compare(sought: &SoughtLine, known: &ReducedLine) -> Option<Likeness> {
    let (likeness, asked_fit, known_fit) = align(sought, known)?;
    let (asked, shared) = (&sought.line, likeness.weight);
    let kind_weight = kind_weight(asked, known);

    let is_same = if likeness.is_whole {
        kind_weight > 0 || likeness.run.len() > 1
    } else if asked_fit.is_all() {
        // Within a sentence any place will do. Within another error, it may be half of a longer phrase.
        let is_doubtful = asked.is_labelled && known.is_labelled && !known_fit.is_clauses;
        if is_doubtful { shared >= AMPLE } else { shared + kind_weight >= ENOUGH }
    } else if !asked_fit.is_clauses || !known_fit.is_clauses || !is_most(shared, asked) {
        false
    } else if asked_fit.after > 0 {
        // The end of a message gives its cause, so two that end differently are two errors.
        known_fit.after == 0 && shared >= AMPLE
    } else if known_fit.is_all() {
        shared >= ENOUGH
    } else {
        // Two wrappers may hold one error. But two that begin alike differ in a name between.
        shared >= AMPLE && !begin_alike(asked, known)
    };
    if is_same { Some(likeness) } else { None }
}

/// Compares a line of the question with a symptom. Its author chose those words to know the error by,
/// so it is enough that the question has them all.
pub fn compare_with_symptom(sought: &SoughtLine, symptom: &ReducedLine) -> Option<Likeness> {
    let (likeness, _, fit) = align(sought, symptom)?;
    if fit.is_all() && likeness.weight >= ENOUGH {
        Some(likeness)
    } else {
        compare_with_quoted(sought, symptom)
    }
}

/// Compares a line of the question with one of an article, whose author may have quoted only the start of
/// a long error, even to the middle of a word.
pub fn compare_with_quoted(sought: &SoughtLine, quoted: &ReducedLine) -> Option<Likeness> {
    if let Some(likeness) = compare(sought, quoted) {
        return Some(likeness);
    }
    let (likeness, asked_fit, quoted_fit) = align(sought, quoted)?;
    let asked = &sought.line;
    let is_cut_short = match (&quoted.words[likeness.run.end..], asked.words.get(asked_fit.run.end)) {
        ([], _) => true,
        ([cut], Some(next)) => next.key.starts_with(&cut.key),
        _ => false,
    };
    let is_start = quoted_fit.before == 0 && asked.breaks_at(asked_fit.run.start);
    let is_ample = likeness.weight + kind_weight(asked, quoted) >= AMPLE;
    if is_start && is_cut_short && is_ample { Some(likeness) } else { None }
}

/// What a shared type or code adds to the weight of a run.
fn kind_weight(asked: &ReducedLine, known: &ReducedLine) -> WordWeight {
    if asked.kinds.iter().any(|kind| known.kinds.contains(kind)) { DISTINCTIVE } else { 0 }
}

/// Whether words of this weight are at least half of the line's message.
pub fn is_most(shared: WordWeight, line: &ReducedLine) -> bool {
    2 * shared >= weight(line.message())
}

fn begin_alike(one: &ReducedLine, other: &ReducedLine) -> bool {
    let first_key =
        |line: &ReducedLine| line.message().iter().find(|word| word.weight > 0).map(|word| word.key.clone());
    first_key(one) == first_key(other)
}

/// What the lines share and how each fits around that, unless they plainly differ.
fn align(sought: &SoughtLine, known: &ReducedLine) -> Option<(Likeness, Fit, Fit)> {
    let asked = &sought.line;
    let has_own_kind =
        |one: &ReducedLine, other: &ReducedLine| one.kinds.iter().any(|kind| !other.kinds.contains(kind));
    if has_own_kind(asked, known) && has_own_kind(known, asked) {
        return None;
    }
    let (in_asked, in_known) = heaviest_run(asked, known)?;
    let shared = weight(&asked.words[in_asked.clone()]);
    if !sought.is_main && shared < AMPLE {
        return None;
    }
    let (asked_fit, known_fit) = (Fit::new(asked, &in_asked), Fit::new(known, &in_known));
    let is_whole = asked_fit.is_all() && known_fit.is_all();
    Some((Likeness { weight: shared, is_whole, run: in_known }, asked_fit, known_fit))
}

/// Where the first of the heaviest runs of shared words is in each line.
fn heaviest_run(asked: &ReducedLine, known: &ReducedLine) -> Option<(Range<usize>, Range<usize>)> {
    let mut heaviest = None;
    let mut most = 0;
    for asked_start in asked.start..asked.words.len() {
        for known_start in 0..known.words.len() {
            // The tail of a run is no heavier, and a line of one repeated word has very many.
            if asked_start > asked.start
                && known_start > 0
                && asked.words[asked_start - 1].key == known.words[known_start - 1].key
            {
                continue;
            }
            let pairs = asked.words[asked_start..].iter().zip(&known.words[known_start..]);
            let length = pairs.take_while(|(one, other)| one.key == other.key).count();
            let shared = weight(&asked.words[asked_start..asked_start + length]);
            if shared > most {
                most = shared;
                heaviest = Some((asked_start..asked_start + length, known_start..known_start + length));
            }
        }
    }
    heaviest
}

impl Fit {
    fn new(line: &ReducedLine, run: &Range<usize>) -> Self {
        Self {
            run: run.clone(),
            is_clauses: line.breaks_at(run.start) && line.breaks_at(run.end),
            before: weight(&line.words[line.start.min(run.start)..run.start]),
            after: weight(&line.words[run.end..]),
        }
    }

    /// Whether the run is all that the message says.
    fn is_all(&self) -> bool {
        self.is_clauses && self.before == 0 && self.after == 0
    }
}
