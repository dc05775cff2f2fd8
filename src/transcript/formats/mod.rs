//! One reader for each format of log, chosen by content and never by file name.
//!
//! A reader fixes what counts as one message, and citations depend on that count: no change to a
//! reader may move a number. Readers count first and interpret second, so a record or part that
//! they do not understand is never an error. To add a format, write a file that defines a
//! [`Format`] and name it in [`FORMATS`].

pub mod casebook;
mod claude_code;
mod codex;
mod common;
mod gemini;
mod messages;
mod opencode1;
mod opencode2;
mod plain_text;
#[cfg(test)]
mod properties;

use super::{Kind, Part, Status, Transcript, json};
use crate::diagnostic::Code;

/// In the order in which they are tried: the loosest tests come last.
const FORMATS: &[Format] = &[
    casebook::FORMAT,
    opencode1::FORMAT,
    opencode2::FORMAT,
    codex::FORMAT,
    gemini::FORMAT,
    claude_code::FORMAT,
    messages::FORMAT,
    plain_text::FORMAT,
];

struct Format {
    /// What users call it.
    name: &'static str,
    numbering: Numbering,
    detect: fn(&str) -> bool,
    read: fn(&str) -> Result<Reading, Problem>,
}

/// Where a format's message numbers come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Numbering {
    /// From each message's position, starting at 1 unless the site says otherwise.
    #[default]
    Counted,
    /// From the file itself.
    Stored,
}

/// What one file holds.
#[derive(Debug, Default)]
pub struct Reading {
    pub transcript: Transcript,
    /// Subagents' conversations that the tool wrote into the same file.
    pub subagents: Vec<Transcript>,
    pub numbering: Numbering,
    pub warning: Option<Problem>,
}

impl Reading {
    fn new(transcript: Transcript, warning: Option<Problem>) -> Self {
        Self { transcript, warning, ..Self::default() }
    }
}

/// Something wrong in a log. The message may quote the log, so it is not yet fit to show.
#[derive(Debug)]
pub struct Problem {
    pub code: Code,
    pub message: String,
    pub hint: Option<String>,
    pub offset: Option<usize>,
}

impl Problem {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None, offset: None }
    }

    #[must_use]
    pub fn at(self, offset: usize) -> Self {
        Self { offset: Some(offset), ..self }
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

/// Whether text starts like a log of a known format.
pub fn is_log(start: &str) -> bool {
    FORMATS.iter().any(|format| (format.detect)(start))
}

/// Reads a log of any known format.
pub fn read(text: &str) -> Result<Reading, Problem> {
    if text.trim().is_empty() {
        return Err(Problem::new(Code::EmptyTranscript, "the file is empty")
            .hint("export the conversation again, or delete the file"));
    }
    let mended = json::mend_surrogates(text);
    let Some(format) = FORMATS.iter().find(|format| (format.detect)(&mended)) else {
        return Err(unknown(&mended));
    };
    // Outside JSON, `\udcb2` is six ordinary characters.
    let mut reading = (format.read)(if format.name == plain_text::FORMAT.name { text } else { &mended })?;
    reading.numbering = format.numbering;
    if format.numbering == Numbering::Counted {
        std::iter::once(&mut reading.transcript).chain(&mut reading.subagents).for_each(finish);
    }
    Ok(reading)
}

/// What is true of every tool's log.
fn finish(transcript: &mut Transcript) {
    transcript.number_from(1);
    transcript.messages.shrink_to_fit();
    for message in &mut transcript.messages {
        // A subagent's prompts come from the agent that started it.
        let is_typed = transcript.header.parent.is_none()
            && (message.parts.is_empty()
                || !message.parts.iter().all(|part| matches!(part, Part::Injected { .. })));
        if message.is_prompt() && !is_typed {
            message.kind = Some(Kind::Synthetic);
        }
        let is_waiting = message.calls().any(|call| call.status == Status::Running);
        message.unfinished |= is_waiting;
        message.parts.shrink_to_fit();
    }
}

/// Explains a file that no reader claims. Damage near the start hides a format, so broken JSON is
/// reported as such.
fn unknown(text: &str) -> Problem {
    let is_object = text.trim_start().starts_with('{');
    if (is_object
        || text.trim_start().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{')))
        && let Err(problem) = json::document::<json::Json>(text, 0)
        && problem.code != Code::DamagedTranscript
    {
        return problem;
    }
    if is_object && let Err(problem) = json::records(text, |_: serde::de::IgnoredAny, _| Ok(())) {
        return problem;
    }
    let names: Vec<_> = FORMATS.iter().map(|format| format.name).collect();
    Problem::new(Code::UnknownFormat, "this is not a transcript in a format that casebook reads")
        .hint(format!("move it out of `content/transcripts/`, or convert it to one of: {}", names.join(", ")))
}
