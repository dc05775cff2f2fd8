//! What is true of every tool's log, applied once its reader is done.

use crate::base::diagnostic::Code;
use crate::transcript::{Kind, LogProblem, Message, Part, Role, Status, Transcript};

/// How each tool starts the error of a call that the person did not allow.
const REFUSALS: &[&str] = &[
    // Claude Code
    "The user doesn't want to proceed with this tool use",
    "The user doesn't want to take this action right now",
    "Permission to use ",
    // Codex
    "exec command rejected by user",
    "patch rejected by user",
    "user rejected MCP tool call",
    // Copilot CLI
    "The user rejected this tool call",
    // Gemini CLI
    "[Operation Cancelled] Reason: User denied execution",
    "[Operation Cancelled] Reason: User did not allow tool call",
    // opencode
    "The user rejected permission to use this specific tool call",
    "The user dismissed this question",
];

pub fn is_refusal(error: &str) -> bool {
    let error = error.trim_start_matches("Error: ");
    REFUSALS.iter().any(|refusal| error.starts_with(refusal))
}

/// Numbers the messages, and marks what nobody typed, what was declined and what is unfinished.
pub fn finish(transcript: &mut Transcript) {
    // A subagent's prompts come from the agent that started it.
    let is_subagent = transcript.header.parent.is_some();
    transcript.messages.shrink_to_fit();
    for (message, number) in transcript.messages.iter_mut().zip(1..) {
        message.number = number;
        if message.is_prompt() && (is_subagent || (message.is_all_injected() && message.author.is_none())) {
            message.kind = Some(Kind::Synthetic);
        }
        for call in message.calls_mut() {
            if call.status == Status::Error && call.exit.is_none() && is_refusal(&call.output) {
                call.status = Status::Declined;
            }
        }
        let is_waiting = message.calls().any(|call| call.status == Status::Running);
        message.unfinished |= is_waiting;
        message.parts.shrink_to_fit();
    }
}

/// When a tool changes its format, its replies come out empty, or unknown, or not at all.
pub fn newer_format(transcript: &Transcript) -> Option<LogProblem> {
    /// Fewer prompts than this may really have gone unanswered.
    const UNANSWERED_PROMPTS: usize = 3;
    let (mut read, mut unread, mut prompts) = (0, 0, 0);
    for message in &transcript.messages {
        let is_unknown = |part: &Part| matches!(part, Part::Unknown { .. });
        prompts += usize::from(message.is_prompt() && message.error.is_none());
        if message.role != Role::Assistant {
            unread += usize::from(message.parts.iter().any(is_unknown));
        } else if !message.parts.iter().all(is_unknown) {
            read += 1;
        } else if !has_reason_to_be_empty(message) {
            unread += 1;
        }
    }
    // People who write to each other wait for no model.
    let has_replies =
        transcript.messages.iter().any(|message| message.role == Role::Assistant || message.author.is_some());
    let sign = if unread > read {
        format!("{unread} of its {} replies are empty or of an unknown kind", read + unread)
    } else if !has_replies && prompts >= UNANSWERED_PROMPTS && transcript.header.source.is_some() {
        format!("it has {prompts} prompts and no replies")
    } else {
        return None;
    };
    let message = format!("this log's format may be newer than this casebook: {sign}");
    let hint = "upgrade casebook, and import the log again if it was imported; that moves no number";
    Some(LogProblem::new(Code::NewerFormat, message).hint(hint))
}

fn has_reason_to_be_empty(reply: &Message) -> bool {
    reply.parts.is_empty() && (reply.unfinished || reply.kind.is_some())
}
