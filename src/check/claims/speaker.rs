//! Checks that what the user or the assistant is said to have said or done is in a message of theirs.

use super::evidence::CitedMessage;
use super::{ClaimCheck, contradiction};
use crate::archive::claim_result::Contradiction;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::content::body::claims::{Act, Party};
use crate::transcript::Voice;

/// The party that speaks in this voice, if that is sure. A subagent's "user" is the model that started it,
/// and so is neither.
pub fn party_of(voice: Voice, is_of_subagent: bool) -> Option<Party> {
    match voice {
        Voice::Typed if !is_of_subagent => Some(Party::User),
        Voice::Said | Voice::Command | Voice::Input => Some(Party::Assistant),
        Voice::Typed | Voice::Output | Voice::Inserted => None,
    }
}

pub fn contradict(act: &Act, check: &ClaimCheck) -> Result<Option<Contradiction>, Diagnostic> {
    const REACH: u32 = 4;
    let senders: Vec<_> = check.cited.iter().map(sender).collect();
    let Some(sender) = senders[0].filter(|_| senders.iter().all(|other| *other == senders[0])) else {
        return Ok(None);
    };
    if sender == act.party {
        return Ok(None);
    }
    let Some(source) = check.cited.iter().max_by_key(|source| source.shares(&act.stems)) else {
        return Ok(None);
    };

    // The citation may be for something else in the sentence, and the act in a message nearby.
    let shared = source.shares(&act.stems);
    if check.claim.is_tentative || (!act.is_cited_in_clause && shared < 2) {
        return Ok(None);
    }
    for other in check.evidence.nearby(check.cited, REACH) {
        let other = other?;
        let has_party = other.pieces.iter().any(|piece| party_of(piece.voice, false) == Some(act.party));
        let is_its_call = act.party == Party::Assistant && !act.is_speech && is_call_before(&other, source);
        let is_likelier = other.shares(&act.stems) > shared
            || (!act.is_speech && shared > 0 && other.shares(&act.stems) == shared);
        if has_party && (is_likelier || is_its_call) {
            return Ok(None);
        }
    }
    let message =
        format!("this is given to {}, but {} is from {}", act.party.name(), check.label(), sender.name());
    let hint = format!("write “{}”, or cite the message that you mean", sender.name());
    Ok(Some(contradiction(Code::WrongSpeaker, message, hint, Some(source.place(0, [])))))
}

/// The party that sent a message, unless both speak in it. A step of the model may hold the user's answer to
/// a question.
fn sender(source: &CitedMessage) -> Option<Party> {
    let mut parties = source.pieces.iter().filter_map(|piece| party_of(piece.voice, source.is_of_subagent));
    let first = parties.next()?;
    if parties.all(|party| party == first) { Some(first) } else { None }
}

/// Whether `output` is the result of a command in `call`. Some agents write one in a fenced block, and are
/// given its output as the user's next message.
fn is_call_before(call: &CitedMessage, output: &CitedMessage) -> bool {
    let has_fence = call.pieces.iter().any(|piece| piece.text.contains("```"));
    call.message.number + 1 == output.message.number && call.message.calls().next().is_none() && has_fence
}
