//! A figure that is given as an exit status is that of a cited command.

use super::evidence::CitedMessage;
use super::{ClaimCheck, Presence, contradiction};
use crate::archive::claim_result::{Contradiction, MessagePlace};
use crate::base::diagnostic::Code;
use crate::content::body::claims::{CitationScope, NumberClaim};
use crate::transcript::Voice;

/// Whether a cited command ended with this status. `None` if none did, or the figure is no status.
pub fn look_for(figure: &NumberClaim, messages: &[CitedMessage]) -> Option<Presence> {
    if !figure.is_status {
        return None;
    }
    let statuses = statuses(messages);
    let is_claimed = |status: i64| status as f64 == figure.quantity.amount;
    statuses.iter().find(|(status, ..)| is_claimed(*status))?;
    // Among commands that ended differently, the sentence may be about another.
    if statuses.iter().all(|(status, ..)| is_claimed(*status)) {
        Some(Presence::Exact(None))
    } else {
        Some(Presence::Loose)
    }
}

pub fn contradict(figure: &NumberClaim, check: &ClaimCheck) -> Option<Contradiction> {
    let (status, source, place) =
        statuses(check.cited).into_iter().max_by_key(|(status, ..)| *status != 0)?;
    // With status 0, a pipe may have hidden the one that is meant.
    let is_hidden = status == 0 && source.message.calls().any(|call| call.outcome.is_failure());
    if check.scope == CitationScope::Borrowed || is_hidden {
        return None;
    }
    let label = check.evidence.label(source);
    let message = format!("the command in {label} ended with status {status}, not {}", figure.text);
    Some(contradiction(
        Code::NumberNotFound,
        message,
        "correct it, or cite the run that you mean",
        Some(place),
    ))
}

/// Each exit status, with the place of its command.
fn statuses(messages: &[CitedMessage]) -> Vec<(i64, &CitedMessage, MessagePlace)> {
    let mut statuses = Vec::new();
    for source in messages {
        for (position, piece) in source.pieces.iter().enumerate() {
            if piece.voice == Voice::Command
                && let Some(status) = piece.call.and_then(|call| source.message.calls().nth(call)?.exit)
            {
                statuses.push((status, source, source.place(position, [])));
            }
        }
    }
    statuses
}
