//! The start of a text that only presents a message: "The message at index 13682 reads, in its entirety:",
//! the message itself, and any remark that leans on it. That is no summary of the text.

use super::{Body, Passage, opening};
use crate::base::diagnostic::Span;
use crate::content::Form;
use crate::text::word;

/// The passages that follow such a start, or all of them if there is none.
pub fn after_pointer<'a>(body: &Body, passages: &'a [Passage]) -> &'a [Passage] {
    // The position after the last pointer and its message.
    let mut end = 0;
    let mut is_below_pointer = false;
    for (position, passage) in passages.iter().enumerate() {
        let is_quoted =
            passage.is_code || passage.block_quote.is_some() || passage.text.starts_with(['"', '“']);
        if passage.heading.is_some() {
            is_below_pointer = false;
        } else if (is_quoted && is_below_pointer) || (!is_quoted && is_pointer(body, passage)) {
            (end, is_below_pointer) = (position + 1, true);
        } else if !is_below_pointer || !opening::leans_back(passage) {
            return if end > 0 { &passages[position..] } else { passages };
        }
    }
    &passages[end..]
}

fn is_pointer(body: &Body, passage: &Passage) -> bool {
    /// A sentence that names the subject in no more words than this says nothing else.
    const MOST_WORDS: usize = 12;
    if opening::names_subject(passage) {
        return true;
    }
    let text = passage.text.trim();
    let sentences = passage.sentences();
    let (first, last) = (&sentences[0], &sentences[sentences.len() - 1]);
    let names_message = |sentence| names_message(body, passage, sentence);
    if text.ends_with(':') {
        return names_message(first) || names_message(last);
    }
    let is_bare = word::is_in(text, "subject") && word::count(text) <= MOST_WORDS;
    let quotes_it = text.contains(": ") && word::is_in(text, "reads");
    let is_unfinished = text.ends_with(char::is_alphabetic) && word::is_in(text, "reads");
    sentences.len() == 1 && (is_bare || quotes_it || is_unfinished) && names_message(first)
}

/// Whether a sentence speaks of a message, and does not merely cite one for what it says of something else.
fn names_message(body: &Body, passage: &Passage, sentence: &Span) -> bool {
    let text = &passage.text[sentence.clone()];
    if text.starts_with("The message reads") || text.starts_with("The subject message") {
        return true;
    }
    passage.citations_in(sentence).any(|(index, words)| {
        let before = passage.text[sentence.start..words.start].trim_end_matches([' ', '(', ',']);
        body.citations[*index].form == Form::Prose
            || before.is_empty()
            || before == "The message"
            || word::is_in(text, "subject")
    })
}
