//! aider's `.aider.chat.history.md`, to which every run adds a conversation. One message is a prompt,
//! or all that follows one up to the next.
//!
//! aider starts each line of a prompt with `####` and each of its own notices with `>`, and ends both
//! with two spaces. Replies are written as they came, so their headings and quotations look much alike.

use std::collections::HashMap;
use std::sync::LazyLock;

use jiff::civil::DateTime;
use regex::{Captures, Regex};

use super::common::export;
use super::common::sections::{self, CodeBlocks};
use super::format::{Format, Numbering, Reading};
use crate::base::diagnostic::Code;
use crate::transcript::{Header, Kind, LogProblem, Message, Part, Role, Transcript};

pub const NAME: &str = "aider";
const OPENING: &str = "# aider chat started at ";

pub(super) const FORMAT: Format =
    Format { name: NAME, numbering: Numbering::Counted, is_json: false, detect, read };

fn detect(text: &str) -> bool {
    text.trim_start().starts_with(OPENING)
}

/// The part of a history that one run of aider wrote. It is a log in its own right.
pub struct AiderRun<'a> {
    /// When it started, and a count if others started in the same second.
    pub id: String,
    /// By the clock of its machine, whose zone the history does not give.
    pub started: Option<DateTime>,
    text: &'a str,
}

/// The runs in which the person sent something.
pub fn runs(history: &str) -> Vec<AiderRun<'_>> {
    static HEADING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"(?:\A\s*|\n *\n){OPENING}(?m:([0-9-]+) ([0-9:]+) *$)"))
            .expect("the pattern is valid")
    });
    // Replies are often cut short inside a fence, so a fence alone does not show that a heading is quoted.
    let code = CodeBlocks::of(history);
    let mut headings: Vec<Captures> = Vec::new();
    for heading in HEADING.captures_iter(history) {
        let is_later = headings.last().is_none_or(|last| (&heading[1], &heading[2]) > (&last[1], &last[2]));
        if is_later || !code.contain(heading.get_match().start()) {
            headings.push(heading);
        }
    }

    let mut counts = HashMap::new();
    let mut runs = Vec::new();
    for (heading, text) in sections::split_at(history, headings).1 {
        if passages(text).iter().all(|(writer, _)| *writer != LineWriter::Person) {
            continue;
        }
        let time = format!("{}T{}", &heading[1], &heading[2]);
        let count = counts.entry(time.clone()).or_insert(0);
        *count += 1;
        let started = time.parse().ok();
        runs.push(AiderRun { id: if *count == 1 { time } else { format!("{time}-{count}") }, started, text });
    }
    runs
}

fn read(history: &str) -> Result<Reading, LogProblem> {
    match &runs(history)[..] {
        [only] => Ok(only.read()),
        [] => Err(LogProblem::new(Code::EmptyTranscript, "this is aider's history, but it has no prompt")
            .hint("delete the file, or copy it again once it has a conversation")),
        several => {
            Err(export::refusal(&format!("aider's history, with {} conversations in it", several.len())))
        }
    }
}

impl AiderRun<'_> {
    /// The run as a log of its own, with its messages numbered.
    pub fn read(&self) -> Reading {
        let mut messages: Vec<Message> = Vec::new();
        let mut start_up = Vec::new();
        for (writer, lines) in passages(self.text) {
            let text = lines.join("\n");
            let text = text.trim_end().trim_start_matches('\n');
            if writer == LineWriter::Person {
                // aider writes this for an empty prompt.
                start_up.extend(Part::text(text).filter(|_| text != "<blank>"));
                messages.push(Message { parts: std::mem::take(&mut start_up), ..Message::new(Role::User) });
                continue;
            }
            let is_reply = writer == LineWriter::Model && !messages.is_empty();
            let Some(part) = (if is_reply { Part::text(text) } else { Part::injected(text) }) else {
                continue;
            };
            match messages.last_mut() {
                None => start_up.push(part),
                Some(response) if response.role == Role::Assistant => response.parts.push(part),
                Some(_) => messages.push(Message { parts: vec![part], ..Message::new(Role::Assistant) }),
            }
        }
        for response in messages.iter_mut().filter(|message| message.role == Role::Assistant) {
            response.kind = response.is_all_injected().then_some(Kind::Synthetic);
        }
        // aider writes a prompt whole, and a response bit by bit.
        if let Some(last) = messages.last_mut() {
            last.unfinished = last.role == Role::Assistant;
        }
        let header = Header { id: Some(self.id.clone()), source: Some(NAME.into()), ..Header::default() };
        let mut transcript = Transcript { header, messages };
        super::finish::finish(&mut transcript);
        Reading::new(transcript, Vec::new())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum LineWriter {
    Person,
    Aider,
    Model,
}

/// The stretches of a run that each have one writer, without aider's marks. Blank lines are the model's.
fn passages(run: &str) -> Vec<(LineWriter, Vec<&str>)> {
    use LineWriter::{Aider, Model, Person};
    // Editors and commit hooks take the spaces off the ends of lines.
    let is_trimmed =
        run.lines().find(|line| line.starts_with("> Aider v")).is_some_and(|line| !line.ends_with(' '));
    // Otherwise the marks are a surer sign than fences, which a reply may leave open.
    let code = (is_trimmed || run.contains(OPENING)).then(|| CodeBlocks::of(run));

    let mut passages: Vec<(LineWriter, Vec<&str>)> = Vec::new();
    // The writers of the last two lines, or `None` for a blank one.
    let (mut before_last, mut last) = (None, None);
    // Of a notice that has several lines, only the first has the `>` and only the last has the spaces.
    let mut is_in_notice = false;
    let mut offset = 0;
    for line in run.split('\n') {
        let is_marked =
            (line.ends_with("  ") || is_trimmed) && !code.as_ref().is_some_and(|code| code.contain(offset));
        offset += line.len() + 1;
        let is_blank = line.trim().is_empty();
        let unspaced = line.strip_suffix("  ").unwrap_or(line);
        // A reply ends with a blank line, and a prompt starts with another.
        let may_be_prompt =
            last == Some(Person) || (last.is_none() && (before_last != Some(Model) || is_trimmed));
        // The count of tokens is the one notice of several lines that follows a reply directly.
        let may_open_notice = passages.len() < 2 || line.starts_with("> Tokens: ");
        // A reply starts with a blank line too.
        let is_attached = matches!(last, Some(Person | Aider)) && !is_blank;

        let (writer, text) = match (after_mark(unspaced, "####"), after_mark(unspaced, ">")) {
            _ if is_in_notice => (Aider, unspaced),
            (Some(typed), _) if is_marked && may_be_prompt => (Person, typed),
            (_, Some(notice)) if is_marked || may_open_notice || is_attached => (Aider, notice),
            _ if is_attached => (Aider, unspaced),
            _ => (Model, line),
        };
        is_in_notice = writer == Aider && (is_blank || !line.ends_with("  ")) && !is_trimmed;
        (before_last, last) = (last, (!is_blank).then_some(writer));
        match passages.last_mut() {
            Some((previous, lines)) if *previous == writer => lines.push(text),
            _ => passages.push((writer, vec![text])),
        }
    }
    passages
}

/// What a line says after `mark`, if it starts with that.
fn after_mark<'a>(line: &'a str, mark: &str) -> Option<&'a str> {
    let rest = line.strip_prefix(mark)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix(' ') }
}
