//! The formats of logs, each chosen by content and never by file name.
//!
//! A format fixes what counts as one message, and citations depend on that count: no change to a
//! format may move a number. Formats count first and interpret second, so a record or part that
//! they do not understand is never an error. To add a format, write a file that defines a
//! [`Format`] and name it in [`FORMATS`].

pub mod aider;
pub mod casebook;
pub mod chatgpt;
mod claude_ai;
pub mod claude_code;
pub mod cline;
pub mod codex;
mod common;
mod copilot_cli;
pub mod cursor;
pub(super) mod envelope;
mod finish;
mod format;
mod gemini;
pub mod github;
pub mod hook;
mod messages;
mod opencode1;
mod opencode2;
mod opencode_markdown;
mod pi;
mod plain_text;
#[cfg(test)]
mod properties;
pub mod slack;
mod specstory;
mod unreadable;
mod vscode;

pub use self::common::SCRUBBED;
pub use self::common::export::{IMPORT_INSTEAD, refusal};
use self::format::Format;
pub use self::format::{NameSource, Numbering, Reading, WorkingFolder};
use super::LogProblem;
use super::json::{self, Recovery};
use crate::base::diagnostic::Code;

/// In the order in which they are tried. A new format goes last, where it cannot take a log that
/// has numbers already. Cursor's two and Cline's come before the loose formats that would misread them.
const FORMATS: &[Format] = &[
    casebook::FORMAT,
    opencode1::FORMAT,
    opencode2::FORMAT,
    codex::FORMAT,
    gemini::FORMAT,
    claude_code::FORMAT,
    cursor::FORMAT,
    cline::FORMAT,
    messages::FORMAT,
    cursor::MARKDOWN,
    plain_text::FORMAT,
    copilot_cli::FORMAT,
    vscode::FORMAT,
    pi::FORMAT,
    chatgpt::FORMAT,
    claude_ai::FORMAT,
    slack::FORMAT,
    github::FORMAT,
    aider::FORMAT,
    specstory::FORMAT,
    opencode_markdown::FORMAT,
];

const ACCOUNT_FORMATS: &[Format] = &[chatgpt::FORMAT, claude_ai::FORMAT];
/// Markdown that a tool wrote, and in which a line such as `[user]` also makes plain text.
const MARKDOWN_FORMATS: &[Format] = &[aider::FORMAT, specstory::FORMAT, opencode_markdown::FORMAT];

/// The formats, for a hint to list.
pub fn names() -> String {
    FORMATS.iter().map(|format| format.name).collect::<Vec<_>>().join(", ")
}

/// Whether text starts like a log of a known format, where it might also be a note. A note may
/// well start with a tool's Markdown.
pub fn is_log(start: &str) -> bool {
    detect(FORMATS, start)
        .is_some_and(|format| MARKDOWN_FORMATS.iter().all(|other| other.name != format.name))
}

/// Whether text starts like a file that is refused by name.
pub fn is_unreadable(start: &str) -> bool {
    unreadable::refusal(start).is_some()
}

/// Whether text starts like a whole conversation that some tool wrote as Markdown.
pub fn is_markdown_log(start: &str) -> bool {
    detect(MARKDOWN_FORMATS, start).is_some() || (cursor::MARKDOWN.detect)(start)
}

/// The name of the tool's Markdown that text starts like, if any.
pub fn markdown_format(start: &str) -> Option<&'static str> {
    detect_markdown(start).map(|format| format.name)
}

/// A line such as `[user]` inside a message is that message's own. One before any message shows
/// that somebody has converted the file to plain text, and kept its header.
fn detect_markdown(text: &str) -> Option<&'static Format> {
    let format = detect(MARKDOWN_FORMATS, text)?;
    let preamble = plain_text::preamble(text);
    let has_no_message = || match (format.read)(preamble) {
        Ok(reading) => reading.transcript.messages.iter().all(|message| message.parts.is_empty()),
        Err(problem) => problem.code == Code::EmptyTranscript,
    };
    let is_converted = preamble.len() < text.len() && has_no_message();
    (!is_converted).then_some(format)
}

/// Whether text starts like the list of all the conversations of an account.
pub fn is_account_export(start: &str) -> bool {
    let is_of_account = |format: &Format| ACCOUNT_FORMATS.iter().any(|known| known.name == format.name);
    start.trim_start().starts_with('[') && detect(FORMATS, start).is_some_and(is_of_account)
}

fn detect(formats: &'static [Format], text: &str) -> Option<&'static Format> {
    // A crash may leave NUL bytes even before the first record.
    let start = text.trim_start_matches('\0');
    formats.iter().find(|format| (format.detect)(start))
}

/// Reads a log of any known format that lies in a site, where its numbers may be cited already.
pub fn read(text: &str) -> Result<Reading, LogProblem> {
    let mut reading = read_as_one_of(FORMATS, text)?;
    // Of all the formats that such a text fits, only plain text names no source.
    if reading.transcript.header.source.is_none()
        && let Some(format) = detect_markdown(text)
    {
        let message = format!(
            "this line makes the file plain text, though it is also a log in another format ({})",
            format.name
        );
        let hint = "to have it read in that format, with other numbers, move it out of the site and use `casebook import`";
        reading.warnings.push(
            LogProblem::new(Code::AmbiguousFormat, message).at(plain_text::preamble(text).len()).hint(hint),
        );
    }
    Ok(reading)
}

/// Reads a log of any known format for `import`, which never takes a tool's Markdown for plain text.
pub fn read_for_import(text: &str) -> Result<Reading, LogProblem> {
    read_as_one_of(detect_markdown(text).map_or(FORMATS, std::slice::from_ref), text)
}

/// Reads one conversation of an account's export. Trying every format would parse it a dozen times.
pub fn read_from_account(text: &str) -> Result<Reading, LogProblem> {
    read_as_one_of(ACCOUNT_FORMATS, text)
}

fn read_as_one_of(formats: &'static [Format], text: &str) -> Result<Reading, LogProblem> {
    if text.trim().is_empty() {
        return Err(LogProblem::new(Code::EmptyTranscript, "the file is empty")
            .hint("export the conversation again, or delete the file"));
    }
    let mended = json::mend_surrogates(text);
    let format = detect(formats, &mended);
    let is_json = format.is_some_and(|format| format.is_json);
    if !is_json && text.bytes().take(4096).filter(|byte| *byte == 0).count() > 1 {
        return Err(LogProblem::new(Code::NotText, "this is not a text file")
            .hint("save it as UTF-8 text, or move it out of the site"));
    }
    let Some(format) = format else { return Err(unknown(&mended)) };

    // Outside JSON, `\udcb2` is six ordinary characters.
    let mut reading = (format.read)(if is_json { &mended } else { text })?;
    reading.numbering = format.numbering;
    if format.numbering == Numbering::Counted {
        reading.transcripts_mut().for_each(finish::finish);
    }
    // What a person wrote by hand may be as empty as they like.
    let is_recorded = format.numbering == Numbering::Counted || reading.transcript.header.source.is_some();
    if is_json && is_recorded {
        reading.warnings.extend(finish::newer_format(&reading.transcript));
    }
    Ok(reading)
}

/// Explains a file that no format claims. Damage near the start hides a format, so broken JSON is
/// reported as such.
fn unknown(text: &str) -> LogProblem {
    if let Some(problem) = unreadable::refusal(text) {
        return problem;
    }
    let is_object = text.trim_start().starts_with('{');
    if (is_object
        || text.trim_start().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{')))
        && let Err(problem) = json::document::<json::Json>(text, 0)
        && problem.code != Code::DamagedTranscript
    {
        return problem;
    }
    if is_object
        && let Err(problem) = json::records(text, &Recovery::NONE, |_: serde::de::IgnoredAny, _| Ok(()))
    {
        return problem;
    }
    LogProblem::new(Code::UnknownFormat, "this is not a transcript in a format that casebook reads")
        .hint(format!("move it out of `content/transcripts/`, or convert it to one of: {}", names()))
}
