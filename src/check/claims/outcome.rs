//! What is said to have passed or failed did so, by the status and the output of the cited runs.

use super::evidence::CitedMessage;
use super::{ClaimCheck, Presence, contradiction};
use crate::archive::claim_result::{Contradiction, MessagePlace};
use crate::base::diagnostic::Code;
use crate::content::body::claims::OutcomeClaim;
use crate::text::error_line::{self, LineKind};
use crate::text::{english, excerpt, word};
use crate::transcript::{Outcome, Piece, Role, Status, ToolCall, Voice};

/// A command that a cited message ran, or output that was pasted into one.
struct CitedRun<'a> {
    source: &'a CitedMessage,
    /// The position of its output among the pieces, or else of its command.
    piece: usize,
    outcome: Outcome,
    exit: Option<i64>,
    /// How many of the claim's words its command has.
    relevance: usize,
    /// Whether part of it passed, although it failed.
    is_mixed: bool,
}

/// Whether the messages show such a run at all. One that went the other way is for [`contradict`].
pub fn look_for(claim: &OutcomeClaim, messages: &[CitedMessage]) -> Presence {
    let runs = runs_meant(claim, messages);
    if has_passed(&runs) == Some(claim.is_pass) {
        return Presence::Exact(None);
    }
    let may_have_run = |source: &CitedMessage| {
        let has_run = source.message.calls().any(ToolCall::runs_a_program);
        has_run
            || source.has_fenced_call
            || source.message.role != Role::Assistant
            || source.message.has_failure()
    };
    if messages.iter().any(may_have_run) || is_said_in(claim, messages) {
        Presence::Loose
    } else {
        Presence::Absent
    }
}

pub fn contradict(claim: &OutcomeClaim, check: &ClaimCheck) -> Option<Contradiction> {
    let runs = runs_meant(claim, check.cited);
    if has_passed(&runs)? == claim.is_pass {
        return None;
    }
    let is_of_the_other_part = claim.is_pass && claim.is_partial && runs.iter().any(|run| run.is_mixed);
    // A script that shows how something fails may itself end well.
    let is_of_something_else = !claim.is_pass && !claim.is_of_a_run;
    if check.claim.is_tentative
        || is_of_something_else
        || is_of_the_other_part
        || is_said_in(claim, check.cited)
    {
        return None;
    }

    let first = &runs[0];
    let (label, place) = (check.evidence.label(first.source), first.place());
    let message = match (&first.outcome, first.exit) {
        (Outcome::Passed { .. }, _) => {
            format!("this says that it failed, but the run in {label} passed")
        }
        (Outcome::Failed { only_in_output: false, .. }, Some(exit)) => {
            format!("this says that it passed, but the run in {label} ended with status {exit}")
        }
        _ => format!("this says that it passed, but the output in {label} shows a failure"),
    };
    let hint = match place.spans.first() {
        Some(span) => {
            format!(
                "it printed “{}”",
                excerpt::clip(&first.source.pieces[place.piece].text[span.clone()], 120)
            )
        }
        None => "say what happened, or cite the run that you mean".to_owned(),
    };
    Some(contradiction(Code::WrongOutcome, message, hint, Some(place)))
}

/// The runs that are most like the claim's subject.
fn runs_meant<'a>(claim: &OutcomeClaim, messages: &'a [CitedMessage]) -> Vec<CitedRun<'a>> {
    let mut runs: Vec<_> = messages.iter().flat_map(|source| runs(claim, source)).collect();
    let best_relevance = runs.iter().map(|run| run.relevance).max().unwrap_or(0);
    runs.retain(|run| run.relevance == best_relevance && (best_relevance > 0 || claim.is_of_a_run));
    runs
}

/// How the runs went, if there are any and all are known to have gone the same way.
fn has_passed(runs: &[CitedRun]) -> Option<bool> {
    let has_passed = runs.first()?.outcome.has_passed()?;
    if runs.iter().all(|run| run.outcome.has_passed() == Some(has_passed)) { Some(has_passed) } else { None }
}

/// How many words of the claim's subject a command has.
fn relevance(claim: &OutcomeClaim, command: &str) -> usize {
    let stems = english::stems(command);
    // "Lint" is in `eslint`, and "tests" in `pytest`.
    let is_in = |word: &&String| stems.contains(word) || (word.len() > 3 && command.contains(word.as_str()));
    claim.subject.iter().filter(is_in).count()
}

fn runs<'a>(claim: &OutcomeClaim, source: &'a CitedMessage) -> Vec<CitedRun<'a>> {
    let mut runs = Vec::new();
    for (position, call) in source.message.calls().enumerate() {
        let Some(command) = call.command() else { continue };
        let is_own = |piece: &Piece, voice| piece.call == Some(position) && piece.voice == voice;
        let piece = [Voice::Output, Voice::Command]
            .into_iter()
            .find_map(|voice| source.pieces.iter().position(|piece| is_own(piece, voice)));
        let (outcome, relevance) = (call.outcome.clone(), relevance(claim, &command));
        let is_known = outcome.has_passed().is_some();
        // A long command takes several calls. One that only waits for it, or fails to, says nothing of its end.
        let is_waiting = call.continued_in.is_some() && !is_known;
        if is_waiting || (call.continues.is_some() && call.exit.is_none() && call.status == Status::Error) {
            continue;
        }
        // A command that only shows a file is no run, unless it is the one that is meant.
        if let Some(piece) = piece
            && (is_known || (relevance > 0 && call.runs_a_program()))
        {
            let is_mixed = outcome.is_failure() && (reports_pass(&call.output) || command.contains("&&"));
            runs.push(CitedRun { source, piece, outcome, exit: call.exit, relevance, is_mixed });
        }
    }
    for (piece, text) in source.pieces.iter().enumerate() {
        let is_pasted = text.call.is_none() && matches!(text.voice, Voice::Typed | Voice::Output);
        let outcome = if is_pasted { Outcome::of_pasted(&text.text) } else { Outcome::Unknown };
        if outcome != Outcome::Unknown {
            let first_lines = text.text.lines().take(5).collect::<Vec<_>>().join("\n");
            runs.push(CitedRun {
                source,
                piece,
                outcome,
                exit: None,
                relevance: relevance(claim, &first_lines),
                is_mixed: reports_pass(&text.text),
            });
        }
    }
    runs
}

/// Whether any line of an output says that something passed, as `1 failed, 4 passed` does too.
fn reports_pass(output: &str) -> bool {
    error_line::classify(output)
        .iter()
        .any(|line| line.kind == LineKind::Passed || line.text.contains(" passed"))
}

/// Whether someone in the cited messages says the same, and so may be what is cited.
fn is_said_in(claim: &OutcomeClaim, cited: &[CitedMessage]) -> bool {
    let verbs: &[&str] = if claim.is_pass {
        &["clean", "green", "passed", "passing", "succeeded", "successfully"]
    } else {
        &["failed", "failing", "failure"]
    };
    let mut said = cited.iter().flat_map(|source| &source.pieces).filter(|piece| piece.voice == Voice::Said);
    said.any(|piece| word::parts(&piece.text).iter().any(|word| verbs.contains(&word.as_str())))
}

impl CitedRun<'_> {
    /// The line that says how it went, or else the last of its output.
    fn place(&self) -> MessagePlace {
        let piece = &self.source.pieces[self.piece];
        if piece.voice == Voice::Command {
            return self.source.place(self.piece, None);
        }
        let output = piece.text.trim_end();
        let last_line = output.lines().next_back().unwrap_or_default().trim_start();
        let line = self.outcome.line().unwrap_or(output.len() - last_line.len()..output.len());
        self.source.place(self.piece, Some(line))
    }
}
