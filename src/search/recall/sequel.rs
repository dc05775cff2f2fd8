//! What followed an error that nobody has written up: the edits, and the command that then passed.
//!
//! The files of texts hold each message's [`SequelEvent`]s, so that the browser can tell the same.

use borsh::{BorshDeserialize, BorshSerialize};
use serde::Serialize;

use crate::archive::LinkedTranscript;
use crate::base::diagnostic::Diagnostic;
use crate::skim::{self, line};
use crate::text::excerpt;
use crate::transcript::{Kind, Message, Number, Outcome, Range, Status};

/// A pass is looked for in this many messages, the first of which has the error.
const MOST_MESSAGES: Number = 100;
const LONGEST_TEXT: usize = 200;

#[derive(Serialize, BorshSerialize, BorshDeserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum SequelEvent {
    Prompt,
    /// A job is what a command was run for, such as `go test`.
    Failure {
        job: String,
    },
    Edit {
        file: String,
    },
    Pass {
        jobs: Vec<String>,
        command: String,
        has_result: bool,
    },
}

pub struct Sequel {
    /// The files that were changed before the pass, in order and each once.
    pub edited: Vec<String>,
    /// The message that has the pass, and its command.
    pub number: Number,
    pub command: String,
}

impl SequelEvent {
    pub fn all_in(message: &Message) -> Vec<Self> {
        if matches!(message.kind, Some(Kind::Repeat | Kind::Inherited)) {
            return Vec::new();
        }
        let mut events = Vec::from_iter(message.is_prompt().then_some(Self::Prompt));
        for call in message.calls().filter(|call| !message.repeats_result(call)) {
            match call.outcome {
                Outcome::Failed { .. } => {
                    events.extend(skim::jobs(call).pop().map(|job| Self::Failure { job }))
                }
                Outcome::Passed { .. } => events.push(Self::Pass {
                    jobs: skim::jobs(call),
                    command: line::command(&call.command().unwrap_or_default(), LONGEST_TEXT),
                    has_result: call.outcome.line().is_some(),
                }),
                Outcome::Unknown if call.status == Status::Completed => {
                    for path in call.changed_files() {
                        events
                            .push(Self::Edit { file: excerpt::plain(line::short_path(path), LONGEST_TEXT) });
                    }
                }
                Outcome::Unknown | Outcome::Declined | Outcome::Cancelled => {}
            }
        }
        events
    }
}

impl Sequel {
    /// What followed the message with this number, if a command failed in it or a person sent it.
    ///
    /// It ends where all that failed has passed. Failing that, it ends at the first run that reports a pass
    /// after an edit, unless the person spoke first or the failure came back.
    pub fn after(transcript: &LinkedTranscript, first: Number) -> Result<Option<Self>, Diagnostic> {
        let messages = transcript.read(Range { first, last: first.saturating_add(MOST_MESSAGES - 1) })?;
        let mut events = Vec::new();
        // A message that is not shown may have had an edit, so nothing after it is told.
        for (_, message) in (0..).zip(&messages).take_while(|(step, message)| message.number - first == *step)
        {
            events.extend(SequelEvent::all_in(message).into_iter().map(|event| (message.number, event)));
        }

        let mut failing = Vec::new();
        let mut start = None;
        for (position, (_, event)) in
            events.iter().enumerate().take_while(|(_, (number, _))| *number == first)
        {
            match event {
                SequelEvent::Failure { job } => failing.push(job),
                SequelEvent::Prompt => {}
                SequelEvent::Edit { .. } | SequelEvent::Pass { .. } => continue,
            }
            start = Some(position + 1);
        }
        let Some(start) = start else { return Ok(None) };

        let mut edited = Vec::new();
        let mut other_pass = None;
        let mut is_same_turn = true;
        for (number, event) in &events[start..] {
            match event {
                SequelEvent::Prompt => is_same_turn = false,
                SequelEvent::Failure { job } if failing.contains(&job) => other_pass = None,
                SequelEvent::Edit { file } if !edited.contains(file) => edited.push(file.clone()),
                SequelEvent::Failure { .. } | SequelEvent::Edit { .. } => {}
                SequelEvent::Pass { jobs, command, has_result } => {
                    let sequel = Self { edited: edited.clone(), number: *number, command: command.clone() };
                    if !failing.is_empty() && failing.iter().all(|job| jobs.contains(job)) {
                        return Ok(Some(sequel));
                    }
                    failing.retain(|job| !jobs.contains(job));
                    if *has_result && is_same_turn && !edited.is_empty() {
                        other_pass.get_or_insert(sequel);
                    }
                }
            }
        }
        Ok(other_pass)
    }
}
