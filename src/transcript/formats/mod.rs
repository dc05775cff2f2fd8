//! One reader for each format of log, chosen by content and never by file name.
//!
//! A reader fixes what counts as one message, and citations depend on that count: no change to a
//! reader may move a number. Readers count first and interpret second, so a record or part that
//! they do not understand is never an error. To add a format, write a file that defines a
//! [`Format`] and name it in [`FORMATS`].

pub mod casebook;
mod chatgpt;
mod claude_ai;
pub mod claude_code;
pub mod codex;
mod common;
mod copilot_cli;
pub mod cursor;
pub(super) mod envelope;
mod finish;
mod format;
mod gemini;
mod github;
mod messages;
mod opencode1;
mod opencode2;
mod pi;
mod plain_text;
#[cfg(test)]
mod properties;
pub mod slack;
mod vscode;

pub use self::common::SCRUBBED;
pub use self::common::export::{IMPORT_INSTEAD, refusal};
use self::format::Format;
pub use self::format::{NameSource, Numbering, Reading, WorkingFolder};
use super::Problem;
use super::json::{self, Recovery};
use crate::base::diagnostic::Code;

/// In the order in which they are tried. A new format goes last, where it cannot take a log that
/// has numbers already. Cursor's two come before the loose formats that would misread them.
const FORMATS: &[Format] = &[
    casebook::FORMAT,
    opencode1::FORMAT,
    opencode2::FORMAT,
    codex::FORMAT,
    gemini::FORMAT,
    claude_code::FORMAT,
    cursor::FORMAT,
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
];

const ACCOUNT_FORMATS: &[Format] = &[chatgpt::FORMAT, claude_ai::FORMAT];

/// The formats, for a hint to list.
pub fn names() -> String {
    FORMATS.iter().map(|format| format.name).collect::<Vec<_>>().join(", ")
}

/// Whether text starts like a log of a known format.
pub fn is_log(start: &str) -> bool {
    detect(FORMATS, start).is_some()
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

/// Reads a log of any known format.
pub fn read(text: &str) -> Result<Reading, Problem> {
    read_as_one_of(FORMATS, text)
}

/// Reads one conversation of an account's export. Trying every format would parse it a dozen times.
pub fn read_from_account(text: &str) -> Result<Reading, Problem> {
    read_as_one_of(ACCOUNT_FORMATS, text)
}

fn read_as_one_of(formats: &'static [Format], text: &str) -> Result<Reading, Problem> {
    if text.trim().is_empty() {
        return Err(Problem::new(Code::EmptyTranscript, "the file is empty")
            .hint("export the conversation again, or delete the file"));
    }
    let mended = json::mend_surrogates(text);
    let format = detect(formats, &mended);
    let is_json = format.is_some_and(|format| format.is_json);
    if !is_json && text.bytes().take(4096).filter(|byte| *byte == 0).count() > 1 {
        return Err(Problem::new(Code::NotText, "this is not a text file")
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
    if is_object
        && let Err(problem) = json::records(text, &Recovery::NONE, |_: serde::de::IgnoredAny, _| Ok(()))
    {
        return problem;
    }
    Problem::new(Code::UnknownFormat, "this is not a transcript in a format that casebook reads")
        .hint(format!("move it out of `content/transcripts/`, or convert it to one of: {}", names()))
}
