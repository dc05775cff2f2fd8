//! JSON Lines, and the damage that a crash leaves in it.
//!
//! Skipping a message would shift every number after it, so damage is passed over only where it
//! cannot have been one.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Json, REPAIR, damaged};
use crate::base::diagnostic::Code;
use crate::transcript::problem::LogProblem;

/// What a format knows about its records, by which one that was cut short may be skipped.
pub struct Recovery {
    /// Whether the start of a record shows that it had no number, and could not have changed one.
    pub is_unnumbered: fn(&Json) -> bool,
    /// Whether an object is a record, and not something nested in one.
    pub is_record: fn(&Json) -> bool,
    /// Whether the start of a record shows that the next record is the same one, written again whole.
    pub is_same_record: fn(start: &Json, next: &Json) -> bool,
}

impl Recovery {
    /// For a format in which any record may be a message.
    pub const NONE: Self =
        Self { is_unnumbered: |_| false, is_record: |_| false, is_same_record: |_, _| false };
}

/// Calls `each` with every record and the offset at which it starts. Returns the warnings.
pub fn records<'a, T: Deserialize<'a>>(
    text: &'a str,
    recovery: &Recovery,
    mut each: impl FnMut(T, usize) -> Result<(), LogProblem>,
) -> Result<Vec<LogProblem>, LogProblem> {
    let mut warnings = Vec::new();
    let mut start = 0;
    loop {
        let rest = text[start..].trim_ascii_start();
        start = text.len() - rest.len();
        let zeros = rest.len() - rest.trim_start_matches('\0').len();
        if zeros > 0 {
            warnings.push(skipped("a run of NUL bytes, such as a crash leaves, was skipped", start));
            start += zeros;
            continue;
        }

        let mut stream = serde_json::Deserializer::from_str(rest).into_iter::<T>();
        let error = match stream.next() {
            None => return Ok(warnings),
            Some(Ok(record)) => {
                each(record, start)?;
                start += stream.byte_offset();
                continue;
            }
            Some(Err(error)) => error,
        };

        if let Some((record, length)) = with_raw_line_breaks(rest, recovery) {
            each(record, start)?;
            start += length;
            continue;
        }

        let line = rest.split(['\n', '\0']).next().unwrap_or_default().trim_ascii_end();
        let is_last = rest[line.len()..].bytes().all(|byte| byte == 0 || byte.is_ascii_whitespace());
        let fragment = unnumbered_fragment(line, rest, recovery);
        if is_last && stops_short(line) && fragment.is_none_or(|length| length == line.len()) {
            let problem =
                LogProblem::new(Code::PartialLine, "the last line is only half written, and was left out");
            let hint = "if the tool is still running, the line will be read once it is complete";
            warnings.push(problem.at(start).hint(hint));
            return Ok(warnings);
        }
        if let Some(length) = fragment {
            warnings.push(skipped("a record that is cut short was skipped; no message is missing", start));
            start += length;
            continue;
        }
        // A line that stops short runs on into the next one, where the parser would put the blame.
        if error.is_eof() || (line != "{" && stops_short(line)) {
            let problem =
                LogProblem::new(Code::DamagedTranscript, "this line stops in the middle of a record");
            return Err(problem.at(start + line.len()).hint(REPAIR));
        }
        return Err(damaged(text, start, &error));
    }
}

/// The first few records, as far as they parse.
pub fn first_records(text: &str, count: usize) -> impl Iterator<Item = Json<'_>> {
    serde_json::Deserializer::from_str(text).into_iter().map_while(Result::ok).take(count)
}

fn skipped(message: &str, offset: usize) -> LogProblem {
    let hint = "no message's number depends on it; import the log, or remove the damage from this line";
    LogProblem::new(Code::SkippedDamage, message).at(offset).hint(hint)
}

/// Whether text is valid JSON as far as it goes, and ends too soon.
fn stops_short(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_err_and(|error| error.is_eof())
}

/// The record that `text` starts with, and its length, if the tool left line breaks unescaped in its strings.
fn with_raw_line_breaks<'a, T: Deserialize<'a>>(text: &str, recovery: &Recovery) -> Option<(T, usize)> {
    let mut escaped = String::new();
    let mut length = 0;
    let mut in_string = false;
    for line in text.split_inclusive('\n') {
        // The next record starts here, so the one before it was cut short.
        if in_string && line.starts_with("{\"") {
            return None;
        }
        length += line.len();
        let quotes = line.replace("\\\\", "").replace("\\\"", "").matches('"').count();
        in_string ^= quotes % 2 == 1;
        if !in_string {
            escaped.push_str(line);
            break;
        }
        escaped.push_str(&line.replace('\r', "\\r").replace('\n', "\\n"));
    }
    if !(recovery.is_record)(&serde_json::from_str(&escaped).ok()?) {
        return None;
    }
    // Reading it as a stream makes the record copy its strings, which cannot be borrowed from the log.
    let record = T::deserialize(&mut serde_json::Deserializer::from_reader(escaped.as_bytes())).ok()?;
    Some((record, length))
}

/// The length of the cut record that `line` starts with, if that record had no number or was written
/// again. The tool may have written its next record straight after it. `rest` is the log from `line` on.
fn unnumbered_fragment(line: &str, rest: &str, recovery: &Recovery) -> Option<usize> {
    let mut starts = line.match_indices("{\"").map(|(at, _)| at).filter(|at| *at > 0);
    let is_next_record =
        |at: &usize| serde_json::from_str(&line[*at..]).is_ok_and(|object| (recovery.is_record)(&object));
    let fragment = &line[..starts.find(is_next_record).unwrap_or(line.len())];
    // After the cut, a whole record that also reads as the next element of a list may be either.
    let is_ambiguous =
        fragment.len() < line.len() && fragment.trim_end().ends_with(['[', ',']) && stops_short(line);
    if is_ambiguous || !stops_short(fragment) {
        return None;
    }
    let closed = closed(fragment);
    let record: Json = serde_json::from_str(&closed).ok()?;
    let is_written_again =
        || first_records(&rest[fragment.len()..], 1).any(|next| (recovery.is_same_record)(&record, &next));
    ((recovery.is_unnumbered)(&record) || is_written_again()).then_some(fragment.len())
}

/// The start of a JSON value made whole: what was cut in the middle goes, and brackets are closed.
fn closed(fragment: &str) -> String {
    let mut closers = Vec::new();
    let (mut in_string, mut is_escaped) = (false, false);
    // Everything before this offset is complete.
    let mut complete = 0;
    let mut expects_value = false;
    for (at, byte) in fragment.bytes().enumerate() {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' if in_string => is_escaped = true,
            b'"' => {
                in_string = !in_string;
                if !in_string && expects_value {
                    complete = at + 1;
                }
            }
            _ if in_string => {}
            b':' => expects_value = true,
            b',' => (complete, expects_value) = (at, false),
            b'{' | b'[' => {
                closers.push(if byte == b'{' { '}' } else { ']' });
                (complete, expects_value) = (at + 1, false);
            }
            b'}' | b']' => {
                closers.pop();
                complete = at + 1;
            }
            _ => {}
        }
    }
    fragment[..complete].chars().chain(closers.into_iter().rev()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives each record's `n` and the warnings, or the error and its line.
    fn read(text: &str) -> Result<(Vec<i64>, Vec<Code>), (Code, usize)> {
        let recovery = Recovery {
            is_unnumbered: |record| record["note"]["kind"].text() == "aside",
            is_record: |object| object["n"].exists(),
            is_same_record: |start, next| start["id"].exists() && start["id"] == next["id"],
        };
        let mut numbers = Vec::new();
        let outcome = records(text, &recovery, |record: Json, _| {
            numbers.extend(record["n"].integer());
            Ok(())
        });
        match outcome {
            Ok(warnings) => Ok((numbers, warnings.iter().map(|warning| warning.code).collect())),
            Err(problem) => Err((problem.code, text[..problem.offset.unwrap()].matches('\n').count() + 1)),
        }
    }

    #[test]
    fn blank_lines_and_joined_records_are_read() {
        assert_eq!(read("\n{\"n\":1}{\"n\":2}\n\n{\"n\":3}"), Ok((vec![1, 2, 3], vec![])));
    }

    #[test]
    fn a_half_written_last_line_is_left_out() {
        for tail in ["{", "{\"n\":", "{\"n\":2,\"s\":\"ab", "{\"s\":\"ab\n", "{\"s\":\"ab\0\0\0"] {
            assert_eq!(
                read(&format!("{{\"n\":1}}\n{tail}")),
                Ok((vec![1], vec![Code::PartialLine])),
                "{tail}"
            );
        }
    }

    #[test]
    fn damage_that_may_hide_a_message_is_blamed_on_its_own_line() {
        for line in [
            "{\"n\":",
            "{\"n\":2,\"s\":\"ab",
            "oops",
            "{\"n\":2,}",
            "{\"n\":2,\"s\0\0\0",
            "\0\0\0ab\"}",
            "{\"note\":{\"kind\":\"asi",
            "{\"note\":{\"kind\":\"aside\",\"s\":\"a{\"n\":2,\"s\":\"b{\"n\":3}",
        ] {
            let text = format!("{{\"n\":1}}\n{line}\n{{\"n\":4}}\n");
            assert_eq!(read(&text), Err((Code::DamagedTranscript, 2)), "{line}");
        }
    }

    #[test]
    fn a_record_with_no_number_is_skipped_wherever_it_is_cut() {
        let (known, rest) = ("{\"note\":{\"kind\":\"aside\"", r#","list":[1,"a\"]",{"b":{}}],"é":true}}"#);
        for (length, _) in rest.char_indices() {
            let is_in_list = rest[..length].ends_with(['[', ',']) && (9..=20).contains(&length);
            for gap in ["\n", if is_in_list { "\n" } else { "" }] {
                let text = format!("{{\"n\":1}}\n{known}{}{gap}{{\"n\":2}}\n", &rest[..length]);
                assert_eq!(read(&text), Ok((vec![1, 2], vec![Code::SkippedDamage])), "{text}");
            }
        }
    }

    #[test]
    fn a_cut_record_is_skipped_if_the_next_is_the_same_one() {
        for gap in ["", "\n"] {
            let log = |id: &str| format!(r#"{{"id":"a","n":1,"s":"ab{gap}{{"id":"{id}","n":1}}"#);
            assert_eq!(read(&log("a")), Ok((vec![1], vec![Code::SkippedDamage])));
            assert_eq!(read(&log("b")), Err((Code::DamagedTranscript, 1)));
        }
    }

    #[test]
    fn raw_line_breaks_in_a_string_are_read_and_swallow_no_record() {
        let broken = "{\"n\":1,\"s\":\"a \\\" b\r\n\n{\\\"n\\\":9}\nc\\\\\",\"t\":\"d\ne\"}";
        assert_eq!(read(&format!("{broken}\n{{\"n\":2}}")), Ok((vec![1, 2], vec![])));
        for between in ["{\"n\":2}", " {\"n\":2}"] {
            let text = format!("{{\"n\":1,\"s\":\"a\n{between}\nb\"}}\n");
            assert_eq!(read(&text), Err((Code::DamagedTranscript, 1)));
        }
    }

    #[test]
    fn nul_bytes_between_records_are_skipped() {
        for text in ["{\"n\":1}\n\0\0{\"n\":2}", "\0\0\n{\"n\":1}{\"n\":2}", "{\"n\":1}{\"n\":2}\n\0\0"] {
            assert_eq!(read(text), Ok((vec![1, 2], vec![Code::SkippedDamage])), "{text:?}");
        }
    }
}
