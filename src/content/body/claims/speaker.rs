//! Words or an act given to the user or to the assistant.

use borsh::{BorshDeserialize, BorshSerialize};

use super::sentence::{Sentence, SentenceWord, WordKind};
use super::{CitationScope, ClaimKind, Draft};
use crate::text::{english, word};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Party {
    User,
    Assistant,
}

/// That one party said or did what a clause describes.
#[derive(Debug, Hash, BorshSerialize, BorshDeserialize)]
pub struct Act {
    /// From the party's name to its verb.
    pub text: String,
    pub party: Party,
    /// The stems of the rest of the clause.
    pub stems: Vec<String>,
    /// Its verb is one of saying, and not of doing.
    pub is_speech: bool,
    /// The citation is in the clause itself, and so is surely for this act.
    pub is_cited_in_clause: bool,
}

#[rustfmt::skip]
const SPEECH_VERBS: &[&str] = &[
    "acknowledged", "added", "adding", "adds", "admits", "admitted", "advised", "announced", "announces",
    "answered", "answers", "apologised", "apologized", "argued", "asked", "asking", "asks", "blamed",
    "called", "calls", "cautioned", "claimed", "claiming", "claims", "clarified", "commented", "complained",
    "complains", "conceded", "concluded", "concludes", "confirmed", "confirms", "decided", "declared",
    "declares", "declaring", "demanded", "described", "describes", "estimated", "explained", "explaining",
    "explains", "flagged", "guessed", "hypothesised", "hypothesized", "insisted", "insists", "instructed",
    "judged", "laid", "mentioned", "noted", "notes", "noting", "observed", "observes", "offered", "outlined",
    "pasted", "pastes", "pointed", "predicted", "promised", "proposed", "proposes", "provided", "rated",
    "reasoned", "recommended", "recommends", "remarked", "reminded", "replied", "replies", "replying",
    "reported", "reporting", "reports", "requested", "responded", "said", "saying", "says", "sent", "shared",
    "specified", "speculated", "spelled", "stated", "states", "suggested", "suggesting", "suggests",
    "summarised", "summarized", "summed", "supplied", "suspected", "telling", "tells", "theorised",
    "theorized", "told", "typed", "urged", "warned", "warns", "wondered", "writes", "writing", "wrote",
];

const SPEECH_NOUNS: [&str; 10] = [
    "answer",
    "conclusion",
    "diagnosis",
    "instruction",
    "question",
    "reply",
    "request",
    "response",
    "summary",
    "words",
];

/// A verb of response, such as "approved", is not here: its citation may be of what was responded to.
#[rustfmt::skip]
const ACT_VERBS: &[&str] = &[
    "applied", "bisected", "built", "changed", "checked", "committed", "compiled", "converted", "created",
    "deleted", "deployed", "diagnosed", "discovered", "downloaded", "edited", "edits", "executed", "finds",
    "fixed", "fixes", "found", "generated", "grepped", "identified", "implemented", "inspected", "installed",
    "launched", "listed", "located", "measured", "modified", "moved", "noticed", "notices", "patched",
    "patches", "piped", "profiled", "pushed", "ran", "realised", "realized", "rebased", "rebuilt",
    "refactored", "removed", "renamed", "replaced", "reproduced", "reran", "restarted", "restored",
    "reverted", "reworked", "rewrote", "runs", "searched", "spotted", "stashed", "switched", "tested",
    "traced", "tried", "updated", "verified", "worked",
];

impl Party {
    pub fn name(self) -> &'static str {
        match self {
            Self::User => "the user",
            Self::Assistant => "the assistant",
        }
    }

    /// The party that a word in lower case means.
    pub fn named(word: &str) -> Option<Self> {
        match word {
            "user" | "human" => Some(Self::User),
            "assistant" | "agent" | "model" | "claude" | "codex" | "copilot" | "gemini" => {
                Some(Self::Assistant)
            }
            _ => None,
        }
    }
}

/// `others` are the sentence's other claims. A quotation with a speaker already makes this one.
pub fn within<'a>(sentence: &Sentence<'a>, others: &[Draft]) -> Vec<Draft<'a>> {
    let mut drafts: Vec<Draft> = Vec::new();
    let has_speaker =
        |draft: &Draft| matches!(&draft.kind, ClaimKind::Quotation(quotation) if quotation.speaker.is_some());
    if sentence.scope == CitationScope::Borrowed || others.iter().any(has_speaker) {
        return drafts;
    }
    for index in 0..sentence.words.len() {
        let Some((party, verb)) = subject_at(sentence, index) else { continue };
        let sources = sentence.sources_near(index);
        // Of two acts before one citation, the later is what it is for.
        if sentence.scope == CitationScope::Own {
            drafts.retain(|earlier| earlier.sources != sources);
        }
        let stems = sentence.stems(verb + 1..sentence.clause(verb).end.max(verb + 1));
        let is_cited_in_clause = !sentence.sources_in_clause(index).is_empty();
        let span = sentence.words[index].span.start..sentence.words[verb].span.end;
        let is_speech = SPEECH_VERBS.contains(&sentence.word(verb, 0));
        let draft = sentence.draft(
            ClaimKind::Speaker(Act {
                text: sentence.passage.text[span.clone()].to_owned(),
                party,
                stems,
                is_speech,
                is_cited_in_clause,
            }),
            span,
            sentence.is_verb_hedged(verb),
        );
        drafts.push(Draft { sources, ..draft });
    }
    drafts
}

/// If the word at `index` names a party that says or does something, the party and its verb's position.
fn subject_at(sentence: &Sentence, index: usize) -> Option<(Party, usize)> {
    let party = Party::named(sentence.word(index, 0))?;
    // "The SSH agent" and "a data model" are neither party.
    let is_proper_name = !["agent", "model", "user", "human"].contains(&sentence.word(index, 0));
    if !is_proper_name && index > 0 && sentence.word(index, -1) != "the" {
        return None;
    }
    let mut verb = index + 1;
    while is_between(sentence.word(verb, 0)) {
        verb += 1;
    }
    let word = sentence.word(verb, 0);
    let is_verb = SPEECH_VERBS.contains(&word) || ACT_VERBS.contains(&word);
    // In "it told the user, adding that…", the verb is not the user's.
    let is_apart = sentence.words.get(index + 1)?.mark_before != ' ' && sentence.word(index, 1) != "who";
    if is_verb && !is_apart { Some((party, verb)) } else { None }
}

/// Whether a word may stand between a subject and its verb.
fn is_between(word: &str) -> bool {
    const WORDS: [&str; 11] =
        ["also", "already", "first", "had", "has", "itself", "later", "next", "now", "then", "who"];
    WORDS.contains(&word) || (word.ends_with("ly") && word != "reply")
}

/// The few words that end with the name of whoever is said to have said what is at position `quotation`.
/// Only the transcript can tell whether they are a name.
pub fn credit(sentence: &Sentence, quotation: usize) -> Vec<String> {
    const LONGEST_NAME: usize = 4;
    let is_speech = |index: &usize| SPEECH_VERBS.contains(&sentence.word(*index, 0));
    // `"…," on-call wrote.`
    let verb_after = || {
        let is_last = sentence.words.iter().skip(quotation + 1).all(|word| word.kind != WordKind::Quoted);
        let is_joined = |verb: &usize| {
            (quotation + 1..*verb).all(|index| !english::is_function_word(sentence.word(index, 0)))
        };
        (quotation + 2..=quotation + 1 + LONGEST_NAME)
            .find(is_speech)
            .filter(|verb| is_last && is_joined(verb))
    };
    let Some(mut end) = speech_verb_before(sentence, quotation).or_else(verb_after) else {
        return Vec::new();
    };
    // A participle or a later verb has its subject further back: "it told on-call, adding…".
    if sentence.words[end].mark_before != ' ' {
        return Vec::new();
    }
    // A name may end as an adverb does, but it has a capital.
    while end > 0
        && is_between(sentence.word(end, -1))
        && sentence.written(end - 1).starts_with(char::is_lowercase)
    {
        end -= 1;
    }
    let start = end.saturating_sub(LONGEST_NAME);
    if start == end {
        return Vec::new();
    }
    name_words(&sentence.passage.text[sentence.words[start].span.start..sentence.words[end - 1].span.end])
}

/// A name as it is compared: its folded words, with `dana.kim` and `dana_kim` each cut in two.
pub fn name_words(name: &str) -> Vec<String> {
    word::split(&name.replace(['.', '_'], " ")).into_iter().map(word::fold).collect()
}

/// Whether the words before position `quotation` lead up to something said or printed.
pub fn introduces_speech(sentence: &Sentence, quotation: usize) -> bool {
    const OUTPUT_VERBS: [&str; 6] = ["printed", "prints", "read", "reads", "showed", "with"];
    speech_verb_before(sentence, quotation).is_some() || OUTPUT_VERBS.contains(&sentence.word(quotation, -1))
}

/// Who is said to have said what comes at position `quotation`, which may be the sentence's end.
pub fn of_quotation(sentence: &Sentence, quotation: usize) -> Option<Party> {
    const REACH: usize = 8;
    // `"…," the user said.`
    if let Some((party, verb)) = subject_at(sentence, quotation + 2)
        && sentence.word(quotation, 1) == "the"
        && SPEECH_VERBS.contains(&sentence.word(verb, 0))
        && !sentence.words[verb..].iter().any(|word| word.kind == WordKind::Quoted)
        && speech_verb_before(sentence, quotation).is_none()
    {
        return Some(party);
    }
    for index in (quotation.saturating_sub(REACH)..quotation).rev() {
        let word = sentence.word(index, 0);
        if let Some(party) = word.strip_suffix("'s").and_then(Party::named)
            && let Some(noun) =
                (index + 1..=index + 2).find(|other| SPEECH_NOUNS.contains(&sentence.word(*other, 0)))
            && is_plain_lead(
                sentence,
                noun + 1..quotation,
                usize::from(["is", "was"].contains(&sentence.word(noun, 1))),
            )
        {
            return Some(party);
        }
        if let Some(party) = Party::named(word)
            && ["from", "according"]
                .iter()
                .any(|lead| [-2, -3].iter().any(|steps| sentence.word(index, *steps) == *lead))
            && is_plain_lead(sentence, index + 1..quotation, 0)
        {
            return Some(party);
        }
    }

    subject_of(sentence, speech_verb_before(sentence, quotation)?)
}

/// The party whose verb is at position `verb`, as its first or as a later one: "ran it and said".
fn subject_of(sentence: &Sentence, verb: usize) -> Option<Party> {
    let is_participle = sentence.word(verb, 0).ends_with("ing") && sentence.words[verb].mark_before == ',';
    let is_later_verb = is_participle || ["and", "then"].contains(&sentence.word(verb, -1));
    for index in (sentence.clause(verb).start.saturating_sub(1)..verb).rev() {
        if let Some((party, first_verb)) = subject_at(sentence, index) {
            return if first_verb == verb || is_later_verb { Some(party) } else { None };
        }
        // Another subject has come between.
        if ["it", "that"].contains(&sentence.word(index, 0)) {
            break;
        }
    }
    None
}

/// The position of the verb of speech whose object is at position `quotation`.
fn speech_verb_before(sentence: &Sentence, quotation: usize) -> Option<usize> {
    /// Room for whoever is addressed, as in "told the user that".
    const MOST_BETWEEN: usize = 3;
    let verb = (0..quotation).rev().find(|index| SPEECH_VERBS.contains(&sentence.word(*index, 0)))?;
    if is_plain_lead(sentence, verb + 1..quotation, MOST_BETWEEN) { Some(verb) } else { None }
}

/// Whether some words, citations aside, are at most `most` and do not make the quotation someone else's,
/// as "asked what" and "complained about" do.
fn is_plain_lead(sentence: &Sentence, positions: std::ops::Range<usize>, most: usize) -> bool {
    const DIVERSIONS: [&str; 8] = ["about", "at", "how", "what", "where", "whether", "which", "why"];
    let is_citation = |index: usize| {
        matches!(sentence.words.get(index), Some(SentenceWord { kind: WordKind::Citation(_), .. }))
    };
    let mut count = 0;
    for index in positions {
        if DIVERSIONS.contains(&sentence.word(index, 0)) {
            return false;
        }
        let is_part_of_citation =
            is_citation(index) || (sentence.word(index, 0) == "in" && is_citation(index + 1));
        count += usize::from(!is_part_of_citation);
    }
    count <= most
}
