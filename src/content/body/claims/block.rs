//! A fenced block that a sentence with a citation introduces.

use borsh::{BorshDeserialize, BorshSerialize};

use super::sentence::Sentence;
use super::{CitationScope, ClaimKind, Draft};
use crate::content::Origin;
use crate::content::body::Passage;
use crate::text::word;

#[derive(Debug, Hash, BorshSerialize, BorshDeserialize)]
pub struct BlockClaim {
    pub text: String,
}

/// `after` is the passage that follows, which may be a citation on a line of its own.
pub fn of<'a>(
    passage: &'a Passage,
    introduction: Option<&Sentence>,
    after: Option<&Passage>,
) -> Option<(Draft<'a>, CitationScope)> {
    if !passage.is_code || passage.block_quote.is_some() {
        return None;
    }
    let (sources, scope, is_tentative) = match (after.and_then(caption), introduction) {
        (Some(sources), _) => (sources, CitationScope::Own, false),
        (None, Some(sentence)) => {
            // "It did not compile:" does introduce output, but "Write this instead:" does not.
            let is_other = sentence.words.iter().rev().take(2).any(|word| word.text == "instead");
            let last = sentence.words.len().checked_sub(1);
            let is_hedged = is_other || last.is_some_and(|last| sentence.is_supposed(last));
            (sentence.sources.clone(), sentence.scope, is_hedged)
        }
        (None, None) => return None,
    };
    let text = passage.text.trim_end();
    let (start, end) = ((passage, 0), (passage, text.len()));
    let kind = ClaimKind::Block(BlockClaim { text: text.to_owned() });
    Some((Draft { kind, sources, is_tentative, start, end, closing_length: 0 }, scope))
}

/// The citations of a passage that has no other words.
fn caption(passage: &Passage) -> Option<Vec<Origin>> {
    let mut from = 0;
    let mut sources = Vec::new();
    for (index, words) in &passage.citations {
        if word::any_in(&passage.text[from..words.start]) {
            return None;
        }
        sources.push(Origin::Citation(*index));
        from = words.end;
    }
    if sources.is_empty() || word::any_in(&passage.text[from..]) { None } else { Some(sources) }
}
