//! Cursor's agent transcripts, and the Markdown that its Export Chat saves. One message is a line
//! whose `role` is `user` or `assistant`, or in Markdown, a speaker's line after a rule.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::common::{blocks, inside};
use super::format::{Format, Numbering, Reading};
use crate::text::time::When;
use crate::transcript::json::{self, Json, Recovery};
use crate::transcript::{Header, LogProblem, Message, Part, Role, Status, ToolCall, Transcript};

pub const NAME: &str = "Cursor";

pub(super) const FORMAT: Format =
    Format { name: NAME, numbering: Numbering::Counted, is_json: true, detect, read };

pub(super) const MARKDOWN: Format = Format {
    name: "Cursor's exported Markdown",
    numbering: Numbering::Counted,
    is_json: false,
    detect: is_markdown,
    read: read_markdown,
};

fn detect(text: &str) -> bool {
    // `jq --slurp` makes a list of the lines.
    let first = match text.trim_start().strip_prefix('[') {
        Some(list) => Some(json::opening(list)),
        None => json::first_records(text, 5).find(|line| line["role"].exists()),
    };
    first.is_some_and(|line| {
        line["role"].exists()
            && line["message"]["content"].exists()
            && ["type", "content", "parts"].iter().all(|key| !line[*key].exists())
    })
}

fn read(text: &str) -> Result<Reading, LogProblem> {
    let mut messages = Vec::new();
    let mut warnings = Vec::new();
    if text.trim_start().starts_with('[') {
        for line in json::document::<Vec<Json>>(text, 0)? {
            add(&mut messages, &line);
        }
    } else {
        warnings = json::records(text, &Recovery::NONE, |line: Json, _| {
            add(&mut messages, &line);
            Ok(())
        })?;
    }
    let header = Header { source: Some(NAME.into()), ..Header::default() };
    Ok(Reading::new(Transcript { header, messages }, warnings))
}

fn add(messages: &mut Vec<Message>, line: &Json) {
    if let Some(message) = message(line) {
        messages.push(message);
    } else if line["type"].text() == "turn_ended"
        && let Some(error) = line["error"].string()
        && let Some(last) = messages.last_mut()
    {
        last.error = Some(error);
    }
}

/// Gives a transcript the IDs that only the names of its file and folder hold.
pub fn identify(transcript: &mut Transcript, id: &str, parent: Option<&str>) {
    transcript.header.id = Some(id.to_owned());
    transcript.header.parent = parent.map(str::to_owned);
    super::finish::finish(transcript);
}

fn message(line: &Json) -> Option<Message> {
    let mut message = Message::new(match line["role"].text() {
        "user" => Role::User,
        "assistant" => Role::Assistant,
        _ => return None,
    });
    message.id = line["id"].string();
    message.time = line["timestamp"].as_str().and_then(|time| time.parse().ok());
    for block in blocks::list(&line["message"]["content"]) {
        match (blocks::call(block), blocks::text(block)) {
            (Some(call), _) => message.parts.push(ToolCall { status: Status::Unrecorded, ..call }.into()),
            (_, Some(text)) if message.role == Role::User => add_prompt(&mut message, text),
            // Cursor writes this where the model's reasoning was.
            (_, Some(text)) => {
                message.parts.extend(Part::text(text.trim_end_matches("[REDACTED]").trim_end()))
            }
            _ => message.parts.extend(blocks::part(block)),
        }
    }
    Some(message)
}

/// What was typed is inside `<user_query>`, and Cursor wrote the rest.
fn add_prompt(message: &mut Message, text: &str) {
    let query = text.split_once("<user_query>").and_then(|(before, rest)| {
        let (typed, after) = rest.rsplit_once("</user_query>")?;
        Some((before, typed, after))
    });
    let (before, typed, after) = match query {
        Some(pieces) => pieces,
        None if text.starts_with("<timestamp>") => (text, "", ""),
        None => ("", text, ""),
    };
    let mut before = before.to_owned();
    if let Some(stamp) = inside(&before, "timestamp")
        && let Some(time) = time(stamp)
    {
        message.time = Some(time);
        before = before.replacen(&format!("<timestamp>{stamp}</timestamp>"), "", 1);
    }
    message.parts.extend(Part::injected(before.trim()));
    message.parts.extend(Part::text(typed.trim_matches('\n')));
    message.parts.extend(Part::injected(after.trim()));
}

/// Reads `Saturday, May 2, 2026, 3:21 PM (UTC-5)`. Without the brackets, nothing says which zone it is in.
fn time(stamp: &str) -> Option<Timestamp> {
    let (_weekday, rest) = stamp.split_once(", ").filter(|_| stamp.contains("(UTC"))?;
    Some(When::parse(rest, &TimeZone::UTC).ok()?.time)
}

fn is_markdown(text: &str) -> bool {
    let mut lines = text.trim_start().lines();
    let has_title = lines.next().is_some_and(|title| title.starts_with('#'));
    let is_dated = |line: &str| line.starts_with("_Exported on ") && line.contains(" from Cursor");
    has_title
        && lines.find(|line| !line.trim().is_empty()).is_some_and(is_dated)
        && !starts(&Vec::from_iter(lines)).is_empty()
}

/// The position of the rule that starts each message, and its speaker.
fn starts(lines: &[&str]) -> Vec<(usize, Role)> {
    let mut starts = Vec::new();
    for (position, window) in lines.windows(3).enumerate() {
        match [window[0].trim_end(), window[1].trim_end(), window[2].trim_end()] {
            ["---", "", "**User**"] => starts.push((position, Role::User)),
            ["---", "", "**Cursor**"] => starts.push((position, Role::Assistant)),
            _ => {}
        }
    }
    starts
}

fn read_markdown(text: &str) -> Result<Reading, LogProblem> {
    let lines: Vec<_> = text.trim_start().lines().collect();
    let starts = starts(&lines);
    let mut messages = Vec::new();
    for (index, &(start, role)) in starts.iter().enumerate() {
        let end = starts.get(index + 1).map_or(lines.len(), |(next, _)| *next);
        let said = lines[start + 3..end].join("\n");
        let parts = Vec::from_iter(Part::text(said.trim_end().trim_start_matches('\n')));
        // A later export may have more of the last reply.
        let unfinished = end == lines.len() && role == Role::Assistant;
        messages.push(Message { parts, unfinished, ..Message::new(role) });
    }
    let title = lines[0].trim_start_matches('#').trim();
    let title = (!title.is_empty()).then(|| title.to_owned());
    let header = Header { title, source: Some(NAME.into()), ..Header::default() };
    Ok(Reading::new(Transcript { header, messages }, Vec::new()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompts_time_has_its_offset() {
        let utc = |stamp| time(stamp).map(|time| time.to_string()).unwrap_or_default();
        assert_eq!(utc("Saturday, May 2, 2026, 3:21 PM (UTC-5)"), "2026-05-02T20:21:00Z");
        assert_eq!(utc("Monday, Jan 5, 2026, 12:05\u{202f}AM (UTC+5:30)"), "2026-01-04T18:35:00Z");
        assert_eq!(utc("Monday, January 5, 2026, 9:00 AM (UTC)"), "2026-01-05T09:00:00Z");
        assert_eq!(utc("Monday, Jan 5, 2026, 9:00 AM"), "");
    }
}
