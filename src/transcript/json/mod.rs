//! JSON and JSON Lines as logs really have them, for all the readers.

mod lines;
mod opening;
mod value;

use std::borrow::Cow;

use serde::Deserialize;

pub use lines::{Recovery, first_records, records};
pub use opening::{opening, opens_with_key};
pub use value::Json;

use super::problem::LogProblem;
use crate::base::diagnostic::Code;
use crate::base::limits;

/// Parses the one JSON document that starts at byte `start` of `text`.
pub fn document<'a, T: Deserialize<'a>>(text: &'a str, start: usize) -> Result<T, LogProblem> {
    // A shell may add a line break after the cut, which in a string would pass for other damage.
    serde_json::from_str(text[start..].trim_ascii_end()).map_err(|error| {
        if !error.is_eof() {
            return damaged(text, start, &error);
        }
        LogProblem::new(Code::TruncatedExport, format!("the file is cut off after {} bytes", text.len()))
            .at(text.len())
            .hint("export it again, and redirect the export to a file (`> session.json`); do not pipe it, since a pipe can cut it short")
    })
}

/// Parses documents that follow each other, as the pages of an API do. Unlike the last line of a
/// log, one that is cut short is an error.
pub fn documents(text: &str) -> Result<Vec<Json<'_>>, LogProblem> {
    let mut documents = Vec::new();
    let mut stream = serde_json::Deserializer::from_str(text).into_iter();
    loop {
        let start = stream.byte_offset();
        match stream.next() {
            None => return Ok(documents),
            Some(Ok(next)) => documents.push(next),
            Some(Err(error)) => {
                return Err(document::<Json>(text, start).err().unwrap_or_else(|| damaged(text, 0, &error)));
            }
        }
    }
}

/// JSON that a log holds inside a string, or the string itself if it is not JSON.
pub fn embedded(text: &str) -> serde_json::Value {
    serde_json::from_str(&mend_surrogates(text)).unwrap_or_else(|_| text.into())
}

const REPAIR: &str =
    "repair the line or copy the log again; skipping it would shift every message number after it";

fn damaged(text: &str, start: usize, error: &serde_json::Error) -> LogProblem {
    let before: usize =
        text[start..].split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let offset = start + before + error.column().saturating_sub(1);
    let cause = error.to_string();
    let cause = cause.rsplit_once(" at line ").map_or(cause.as_str(), |(cause, _)| cause);
    if cause.starts_with("recursion limit") {
        let problem = LogProblem::new(Code::LimitExceeded, limits::too_deep("the JSON", limits::NESTING));
        return problem.at(offset).hint("flatten or remove the nested value");
    }
    let what = if error.is_data() { "unexpected content" } else { "invalid JSON" };
    LogProblem::new(Code::DamagedTranscript, format!("{what}: {cause}")).at(offset).hint(REPAIR)
}

/// Replaces the escape of each lone surrogate, which JavaScript writes when it cuts a string
/// inside a character and which strict parsers refuse, with that of U+FFFD. Offsets are kept.
pub fn mend_surrogates(text: &str) -> Cow<'_, str> {
    let unit = |at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut mended = Cow::Borrowed(text);
    let mut next = 0;
    for at in memchr::memmem::find_iter(text.as_bytes(), b"\\u") {
        let is_escape = || text[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0;
        match unit(at) {
            Some(0xD800..=0xDFFF) if at < next || !is_escape() => {}
            Some(0xD800..=0xDBFF) if matches!(unit(at + 6), Some(0xDC00..=0xDFFF)) => next = at + 12,
            Some(0xD800..=0xDFFF) => mended.to_mut().replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
    }
    mended
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        assert_eq!(
            mend_surrogates(r"\udcb2 \ud83d\ude00 \\ud83d \ud83d\ud83d\ude00"),
            r"\ufffd \ud83d\ude00 \\ud83d \ufffd\ud83d\ude00"
        );
    }
}
