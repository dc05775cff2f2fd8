//! Finds the claims that something which was run passed or failed.

use borsh::{BorshDeserialize, BorshSerialize};

use super::quantity;
use super::sentence::{Sentence, WordKind};
use super::{CitationScope, ClaimKind, Draft};

#[derive(Debug, Hash, BorshSerialize, BorshDeserialize)]
pub struct OutcomeClaim {
    pub text: String,
    pub is_pass: bool,
    /// The stems of the words that say what passed or failed.
    pub subject: Vec<String>,
    /// One of those words means something that is run, such as "test" or "build".
    pub is_of_a_run: bool,
    /// It is said of only some tests, so others in the same run may have gone the other way.
    pub is_partial: bool,
}

#[rustfmt::skip]
const RUN_NOUNS: &[&str] = &[
    "benchmark", "build", "builds", "call", "check", "checker", "checking", "checks", "ci", "command",
    "commands", "commit", "compilation", "compile", "conversion", "deploy", "encode", "install",
    "installation", "job", "jobs", "lint", "linter", "linting", "migration", "pipeline", "push", "rerun",
    "run", "runs", "script", "spec", "specs", "step", "suite", "test", "tests",
];

pub fn within<'a>(sentence: &Sentence<'a>) -> Vec<Draft<'a>> {
    let mut drafts: Vec<Draft> = Vec::new();
    for index in 0..sentence.words.len() {
        let Some((is_pass, length)) = verb_at(sentence, index) else { continue };
        let clause = sentence.clause(index);
        // In "the linter, which failed", the subject is in the clause before.
        let is_relative = sentence.word(clause.start, 0) == "which" && clause.start > 0;
        let subject =
            if is_relative { sentence.clause(clause.start - 1).start..index } else { clause.start..index };
        let is_of_a_run = sentence.passage.is_row
            || subject.clone().any(|other| {
                RUN_NOUNS.contains(&sentence.word(other, 0)) || sentence.words[other].kind == WordKind::Code
            });
        let span = sentence.words[index].span.start..sentence.words[index + length - 1].span.end;
        let outcome = OutcomeClaim {
            text: sentence.passage.text[span.clone()].to_owned(),
            is_pass,
            subject: sentence.stems(subject),
            is_of_a_run,
            is_partial: is_partial(sentence, index),
        };

        let is_tentative = sentence.is_hedged(index) || sentence.scope == CitationScope::Borrowed;
        let draft = sentence.draft(ClaimKind::Outcome(outcome), span, is_tentative);
        drafts.push(Draft { sources: sentence.sources_near(index), ..draft });
    }

    // In "it failed in CI but passed here", the citation may be for only one of the two, so both are
    // tentative.
    let polarity = |draft: &Draft| matches!(&draft.kind, ClaimKind::Outcome(outcome) if outcome.is_pass);
    for position in 0..drafts.len() {
        let draft = &drafts[position];
        if drafts.iter().any(|other| polarity(other) != polarity(draft) && other.sources == draft.sources) {
            drafts[position].is_tentative = true;
        }
    }
    drafts
}

/// If the words at `index` state an outcome: whether it is a pass, and how many words state it.
fn verb_at(sentence: &Sentence, index: usize) -> Option<(bool, usize)> {
    let (before, after) = (sentence.word(index, -1), sentence.word(index, 1));
    let next = sentence.words.get(index + 1).filter(|next| next.mark_before == ' ');
    let follows_be = ["are", "back", "been", "is", "stayed", "was", "went", "were"].contains(&before);
    let is_cell = sentence.passage.is_row && sentence.words[index].mark_before == '·' && next.is_none();
    match sentence.word(index, 0) {
        "passed" | "passes" => {
            // "Passed a flag to it" and "was passed" are about an argument, and not an outcome.
            let has_object = next.is_some_and(|next| next.kind == WordKind::Code)
                || ["a", "an", "as", "into", "it", "its", "over", "the", "them", "through", "to"]
                    .contains(&after);
            if follows_be || (has_object && next.is_some()) { None } else { Some((true, 1)) }
        }
        "succeeded" | "succeeds" => Some((true, 1)),
        "went" if after == "through" && !has_object_at(sentence, index + 2) => Some((true, 2)),
        "pass" if is_cell || ["all", "checks", "now", "tests"].contains(&before) => Some((true, 1)),
        "clean" | "green" | "passing" if follows_be => Some((true, 1)),
        "no" if ["errors", "failures", "issues"].contains(&after) => Some((true, 2)),
        "failed" | "fails" | "errored" => {
            // A test that "failed to reproduce" the bug has passed, and "a failed build" is only mentioned.
            let is_figurative = after == "to"
                && !["build", "compile", "install", "run", "start"].contains(&sentence.word(index, 2));
            let is_adjective = ["a", "an", "its", "the"].contains(&before);
            if is_figurative || is_adjective { None } else { Some((false, 1)) }
        }
        "fail" if is_cell || ["all", "checks", "now", "still", "tests"].contains(&before) => Some((false, 1)),
        "failing" | "red" | "rejected" if follows_be => Some((false, 1)),
        _ => None,
    }
}

/// Whether the claim is about only some tests, as "three tests passed" is and "all 52 tests passed" is not.
fn is_partial(sentence: &Sentence, verb: usize) -> bool {
    const REACH: usize = 4;
    let subject = sentence.clause(verb).start.max(verb.saturating_sub(REACH))..verb;
    if subject.clone().any(|index| sentence.word(index, 0) == "all") {
        return false;
    }
    subject.into_iter().any(|index| {
        let word = sentence.word(index, 0);
        // A number in another cell of a row counts something else.
        let is_count = !quantity::scan(word).is_empty() && sentence.words[verb].mark_before != '·';
        is_count || ["most", "new", "one", "other", "rest", "some", "test"].contains(&word)
    })
}

/// Whether an object follows a verb at `index`. "It went through" is a pass, and "it went through the logs"
/// is not.
fn has_object_at(sentence: &Sentence, index: usize) -> bool {
    let word = sentence.words.get(index);
    word.is_some_and(|word| word.mark_before == ' ' && !matches!(word.kind, WordKind::Citation(_)))
}
