//! Words that a text attributes to messages: those in quotation marks, a block quote, or an excerpt.

use borsh::{BorshDeserialize, BorshSerialize};

use super::sentence::{Sentence, WordKind};
use super::{CitationScope, ClaimKind, Draft, Party, speaker};
use crate::content::body::{Citation, Passage};
use crate::content::{Form, Origin};
use crate::text::{english, word};

/// Fewer words in quotation marks are a term or a label, more often than a quotation.
const FEWEST_WORDS: usize = 4;

#[derive(Debug, Hash, BorshSerialize, BorshDeserialize)]
pub struct Quotation {
    pub text: String,
    /// Who the text says that the words are from.
    pub speaker: Option<Party>,
    /// The words that may name one of a transcript's authors as the speaker, in lower case.
    pub credit: Vec<String>,
    /// It is long enough, and cited closely enough, that not finding it is always a warning. For
    /// the rest, `claims` under `[checks]` decides.
    pub is_plain: bool,
    /// Its statement says nothing else, beyond a few words such as "the second run printed".
    pub stands_alone: bool,
}

/// The quotations in a sentence.
pub fn within<'a>(sentence: &Sentence<'a>, is_in_front_matter: bool) -> Vec<Draft<'a>> {
    let text = &sentence.passage.text;
    let mut drafts = Vec::new();
    let (mut from, mut is_denied) = (sentence.span.start, false);
    for quoted in &sentence.quotations {
        let lead = &text[from.min(quoted.span.start)..quoted.span.start];
        from = quoted.span.end;
        let continues_list = last_words(lead).all(|word| ["or", "nor", "and"].contains(&word.as_str()));
        is_denied = denies(lead) || (is_denied && continues_list);
        if !word::any_in(&quoted.text) {
            continue;
        }

        let word =
            sentence.words.iter().position(|word| word.kind == WordKind::Quoted && word.span == quoted.span);
        let speaker = word.and_then(|word| speaker::of_quotation(sentence, word));
        let is_speech =
            speaker.is_some() || word.is_some_and(|word| speaker::introduces_speech(sentence, word));
        let credit = word.map(|word| speaker::credit(sentence, word)).unwrap_or_default();
        let is_long = word::count(&quoted.text) >= FEWEST_WORDS;
        let is_plain = is_long && !quoted.punctuated_with.is_empty() && !is_in_front_matter;
        let is_meant = (is_speech
            || (is_long && (sentence.scope != CitationScope::Borrowed || is_in_front_matter)))
            && word.is_some_and(|word| !sentence.is_clause_hedged(word) || speaker.is_some());

        let stands_alone = sentence.only_presents_a_quotation();
        let quotation = Quotation { text: quoted.text.clone(), speaker, credit, is_plain, stands_alone };
        let kind = ClaimKind::Quotation(quotation);
        let mut draft = sentence.draft(kind, quoted.span.clone(), is_denied || !(is_plain || is_meant));
        draft.closing_length = text.ceil_char_boundary(quoted.span.end + 1) - quoted.span.end;
        draft.sources = sentence.sources_with(&quoted.punctuated_with);
        drafts.push(draft);
    }
    drafts
}

/// The quotation that a whole block makes, if it is a block quote, an excerpt, or a paragraph in
/// quotation marks. Its source is the citation at its end, or else those of its `introduction`.
pub fn whole_block<'a>(
    block: &'a [Passage],
    citations: &[Citation],
    introduction: Option<&Sentence>,
) -> Option<(Draft<'a>, CitationScope)> {
    let (last, earlier) = block.split_last()?;
    if last.heading.is_some() || !cites_only_at_end(citations, earlier, last) {
        return None;
    }
    let has_own_citation = !last.citations.is_empty();
    // With both a citation and quotation marks, it is a sentence like any other.
    if has_own_citation && !last.quoted().is_empty() {
        return None;
    }
    let before_attribution = if last.is_excerpt { &last.text } else { without_attribution(last) };
    let last_words_said = before_attribution.trim_end_matches([' ', '\n', '(', '—', '–', '-']);
    let is_delimited = last.is_excerpt || is_all_quoted(last, last_words_said);
    if last.block_quote.is_none() && !is_delimited {
        return None;
    }

    let mut text = String::new();
    for passage in earlier {
        text.extend([&passage.text, " … "]);
    }
    text.push_str(last_words_said);
    if !word::any_in(&text) {
        return None;
    }
    let mut end = (last, last_words_said.len());
    if last_words_said.is_empty() {
        // The attribution is a paragraph of its own, so the quotation ends with the one before.
        let passage = earlier.last()?;
        end = (passage, passage.text.trim_end().len());
    }

    let attribution = match introduction {
        Some(sentence) if !has_own_citation => Attribution::by_introduction(sentence, is_delimited),
        _ => Attribution::at_end(last, before_attribution),
    };
    let Attribution { sources, scope, speaker, credit, is_tentative, is_close } = attribution;
    let is_plain = is_close && word::count(&text) >= FEWEST_WORDS && !last.is_excerpt;
    let kind = ClaimKind::Quotation(Quotation { text, speaker, credit, is_plain, stands_alone: true });
    Some((Draft { kind, sources, is_tentative, start: (&block[0], 0), end, closing_length: 0 }, scope))
}

/// What a text says about where a block comes from.
struct Attribution {
    sources: Vec<Origin>,
    scope: CitationScope,
    speaker: Option<Party>,
    credit: Vec<String>,
    is_tentative: bool,
    /// The citations are in the block, or between the last full stop and the block.
    is_close: bool,
}

impl Attribution {
    /// `said` is the start of the passage, up to an ending such as "— the user, msg 12".
    fn at_end(passage: &Passage, said: &str) -> Self {
        Self {
            sources: passage.citations.iter().map(|(index, _)| Origin::Citation(*index)).collect(),
            scope: CitationScope::Own,
            speaker: last_words(&passage.text[said.len()..]).find_map(|word| Party::named(&word)),
            credit: speaker::name_words(passage.text[said.len()..].split(',').next().unwrap_or_default()),
            is_tentative: runs_into_citation(said),
            is_close: true,
        }
    }

    fn by_introduction(sentence: &Sentence, is_delimited: bool) -> Self {
        let text = sentence.passage.text.trim_end();
        // After a full stop, a block quote may as well be the author's own aside.
        let may_be_aside = text.ends_with(['.', '。']) && !is_delimited;
        let is_close = !sentence.ends_with.is_empty();
        let is_announced = is_close || text.ends_with(':');
        Self {
            sources: sentence.sources_with(&sentence.ends_with),
            scope: sentence.scope,
            speaker: speaker::of_quotation(sentence, sentence.words.len()),
            credit: speaker::credit(sentence, sentence.words.len()),
            is_tentative: denies(text) || may_be_aside || !is_announced,
            is_close,
        }
    }
}

/// Whether a block's citations, if it has any, are labels or mentions that no word follows.
fn cites_only_at_end(citations: &[Citation], earlier: &[Passage], last: &Passage) -> bool {
    if earlier.iter().any(|passage| !passage.citations.is_empty()) {
        return false;
    }
    let Some((_, last_citation)) = last.citations.last() else { return true };
    let has_link = last.citations.iter().any(|(index, _)| citations[*index].form == Form::Link);
    !has_link && !word::any_in(&last.text[last_citation.end..])
}

/// Whether the citation after `words` completes their sentence, as in "this was disproved in msg 12".
/// The author is then the one speaking.
fn runs_into_citation(words: &str) -> bool {
    let last_word = words.split_whitespace().next_back().unwrap_or_default();
    ["in", "at", "by", "from", "of", "see"].iter().any(|lead| last_word.eq_ignore_ascii_case(lead))
}

/// The text of a quotation's last passage, less an ending such as "— the user, msg 12".
fn without_attribution(passage: &Passage) -> &str {
    let first_citation = passage.citations.first().map_or(passage.text.len(), |(_, words)| words.start);
    let said = &passage.text[..first_citation];
    let Some((before, name)) = said.rsplit_once(['—', '―']) else { return said };
    let starts_line = before.is_empty() || before.ends_with('\n');
    let leads_to_citation =
        !passage.citations.is_empty() && name.trim_end().ends_with(',') && word::count(name) < FEWEST_WORDS;
    if starts_line || leads_to_citation { before } else { said }
}

/// Whether `said`, which starts the passage, is one stretch in quotation marks and nothing else.
fn is_all_quoted(passage: &Passage, said: &str) -> bool {
    if passage.is_code || !passage.citations.is_empty() {
        return false;
    }
    // An attribution may name a work in quotation marks of its own.
    let mut quoted = passage.quoted();
    quoted.retain(|span| span.start < said.len());
    let [only] = &quoted[..] else { return false };
    !word::any_in(&said[..only.start]) && !word::any_in(said.get(only.end..).unwrap_or_default())
}

/// Whether the words before a quotation say that it was not said, or only might have been.
fn denies(lead: &str) -> bool {
    const HEDGES: [&str; 2] = ["implicitly", "effectively"];
    const MODALS: [&str; 5] = ["could", "would", "should", "might", "if"];
    const SPEECH: [&str; 8] = ["say", "said", "saying", "ask", "asked", "write", "wrote", "written"];
    // `It could not start: "…"` denies nothing, but `It never said: "…"` does.
    let is_speech = last_words(lead).next().is_some_and(|word| SPEECH.contains(&word.as_str()));
    let lead = if is_speech { lead.trim_end_matches(|c: char| !c.is_alphabetic()) } else { lead };
    let clause = lead.rsplit([',', ':', ';', '(', '—']).next().unwrap_or_default();

    let mut is_supposed = false;
    for word in last_words(clause).take(4) {
        if english::is_negation(&word) || english::is_contrast(&word) || HEDGES.contains(&word.as_str()) {
            return true;
        }
        // In `It said it would "…"`, the "would" is part of what was said.
        is_supposed = MODALS.contains(&word.as_str()) || (is_supposed && !SPEECH.contains(&word.as_str()));
    }
    is_supposed
}

/// The folded words of `text`, from the last to the first.
fn last_words(text: &str) -> impl Iterator<Item = String> {
    word::split(text).into_iter().rev().map(word::fold)
}
