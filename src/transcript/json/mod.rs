//! JSON and JSON Lines as logs really have them, for all the readers.

mod opening;
mod value;

use std::borrow::Cow;

use serde::Deserialize;

pub use opening::opening;
pub use value::Json;

use super::formats::Problem;
use crate::diagnostic::Code;
use crate::limits;

/// Parses the one JSON document that starts at byte `start` of `text`.
pub fn document<'a, T: Deserialize<'a>>(text: &'a str, start: usize) -> Result<T, Problem> {
    // A shell may add a line break after the cut, which in a string would pass for other damage.
    serde_json::from_str(text[start..].trim_ascii_end()).map_err(|error| {
        if !error.is_eof() {
            return damaged(text, start, &error);
        }
        Problem::new(Code::TruncatedExport, format!("the file is cut off after {} bytes", text.len()))
            .at(text.len())
            .hint("export it again, and redirect the export to a file (`> session.json`); do not pipe it, since a pipe can cut it short")
    })
}

/// Calls `each` with every record of a JSON Lines file and the offset at which it starts. A last
/// line that is still being written is left out, with the warning returned. Any other damage is
/// an error, since skipping a record would shift the numbers after it.
pub fn records<'a, T: Deserialize<'a>>(
    text: &'a str,
    mut each: impl FnMut(T, usize) -> Result<(), Problem>,
) -> Result<Option<Problem>, Problem> {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<T>();
    loop {
        let rest = text[stream.byte_offset()..].trim_ascii_start();
        let start = text.len() - rest.len();
        match stream.next() {
            None => return Ok(None),
            Some(Ok(record)) => each(record, start)?,
            Some(Err(error)) => return diagnose::<T>(text, start, &error),
        }
    }
}

/// The first few records, as far as they parse.
pub fn first_records(text: &str, count: usize) -> impl Iterator<Item = Json<'_>> {
    serde_json::Deserializer::from_str(text).into_iter().map_while(Result::ok).take(count)
}

/// JSON that a log holds inside a string, or the string itself if it is not JSON.
pub fn embedded(text: &str) -> serde_json::Value {
    serde_json::from_str(&mend_surrogates(text)).unwrap_or_else(|_| text.into())
}

/// Explains why the record at `start` did not parse.
fn diagnose<'a, T: Deserialize<'a>>(
    text: &'a str,
    start: usize,
    error: &serde_json::Error,
) -> Result<Option<Problem>, Problem> {
    let rest = text[start..].trim_end();
    let line = rest.lines().next().unwrap_or_default();
    // A line that stops short runs on into the next one, where the parser would put the blame.
    let stops_short =
        line.trim() != "{" && serde_json::from_str::<T>(line).is_err_and(|error| error.is_eof());
    if !stops_short && !error.is_eof() {
        return Err(damaged(text, 0, error));
    }
    if line.len() == rest.len() {
        let problem = Problem::new(Code::PartialLine, "the last line is only half written, and was left out");
        return Ok(Some(
            problem.at(start).hint("if the tool is still running, the line will be read once it is complete"),
        ));
    }
    Err(Problem::new(Code::DamagedTranscript, "this line stops in the middle of a record")
        .at(start + line.len())
        .hint(REPAIR))
}

const REPAIR: &str =
    "repair the line or copy the log again; skipping it would shift every message number after it";

fn damaged(text: &str, start: usize, error: &serde_json::Error) -> Problem {
    let before: usize =
        text[start..].split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let offset = start + before + error.column().saturating_sub(1);
    let cause = error.to_string();
    let cause = cause.rsplit_once(" at line ").map_or(cause.as_str(), |(cause, _)| cause);
    if cause.starts_with("recursion limit") {
        let problem = Problem::new(Code::LimitExceeded, limits::too_deep("the JSON", limits::NESTING));
        return problem.at(offset).hint("flatten or remove the nested value");
    }
    let what = if error.is_data() { "unexpected content" } else { "invalid JSON" };
    Problem::new(Code::DamagedTranscript, format!("{what}: {cause}")).at(offset).hint(REPAIR)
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

    fn read(text: &str) -> Result<(Vec<i64>, Option<Code>), (Code, usize)> {
        let mut numbers = Vec::new();
        let outcome = records(text, |record: Json, _| {
            numbers.extend(record["n"].integer());
            Ok(())
        });
        match outcome {
            Ok(warning) => Ok((numbers, warning.map(|warning| warning.code))),
            Err(problem) => Err((problem.code, text[..problem.offset.unwrap()].matches('\n').count() + 1)),
        }
    }

    #[test]
    fn blank_lines_and_joined_records_are_read() {
        assert_eq!(read("\n{\"n\":1}{\"n\":2}\n\n{\"n\":3}"), Ok((vec![1, 2, 3], None)));
    }

    #[test]
    fn a_half_written_last_line_is_left_out() {
        for tail in ["{", "{\"n\":", "{\"n\":2,\"s\":\"ab", "{\"s\":\"ab\n"] {
            assert_eq!(
                read(&format!("{{\"n\":1}}\n{tail}")),
                Ok((vec![1], Some(Code::PartialLine))),
                "{tail}"
            );
        }
    }

    #[test]
    fn damage_in_the_middle_is_blamed_on_its_own_line() {
        for line in ["{\"n\":", "{\"n\":2,\"s\":\"ab", "oops", "{\"n\":2,}"] {
            assert_eq!(
                read(&format!("{{\"n\":1}}\n{line}\n{{\"n\":3}}\n")),
                Err((Code::DamagedTranscript, 2)),
                "{line}"
            );
        }
    }

    #[test]
    fn only_lone_surrogates_are_replaced() {
        assert_eq!(
            mend_surrogates(r"\udcb2 \ud83d\ude00 \\ud83d \ud83d\ud83d\ude00"),
            r"\ufffd \ud83d\ude00 \\ud83d \ufffd\ud83d\ude00"
        );
    }
}
