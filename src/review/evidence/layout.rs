//! A whole message as numbered lines, from which some can be chosen.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use foldhash::HashMap;
use jiff::Timestamp;
use serde_json::Value;

use super::{CallSummary, EvidenceLine, EvidencePart, EvidenceText, TextKind, choice};
use crate::base::diagnostic::Span;
use crate::base::{ansi, json};
use crate::text::excerpt;
use crate::transcript::action::CallAction;
use crate::transcript::{Message, Outcome, Part, Role, ToolCall};

pub struct MessageLayout {
    pub speaker: String,
    pub time: Option<Timestamp>,
    /// For each part, its call if it is one.
    calls: Vec<Option<CallSummary>>,
    pub texts: Vec<LaidText>,
    /// Where each line that is not blank is in its text. A long line counts as several, or it would have most
    /// of any sentence's words by its length alone.
    lines: Vec<Span>,
    /// The lines that say how a call went, and the first that an edit changed.
    pub outcomes: Vec<usize>,
    /// For each term, the lines that have it. It is made on first use, since most messages fit whole.
    index: OnceCell<HashMap<String, Vec<usize>>>,
}

pub struct LaidText {
    pub part: usize,
    pub kind: TextKind,
    text: String,
    /// Its positions among the message's lines. Never empty.
    pub lines: std::ops::Range<usize>,
}

impl MessageLayout {
    pub fn new(message: &Message, is_prompted_by_model: bool) -> Self {
        let mut layout = Self {
            speaker: speaker(message, is_prompted_by_model),
            time: message.time,
            calls: Vec::new(),
            texts: Vec::new(),
            lines: Vec::new(),
            outcomes: Vec::new(),
            index: OnceCell::new(),
        };
        for part in &message.parts {
            match part {
                Part::Text { text } => layout.add_part(TextKind::Prose, text),
                Part::Reasoning { text } => layout.add_part(TextKind::Reasoning, text),
                Part::Injected { text, .. } => layout.add_part(TextKind::Inserted, text),
                Part::Interjection { text } => layout.add_part(TextKind::Answer, text),
                Part::Tool(call) => layout.add_call(call),
                Part::File(file) => {
                    layout.add_part(TextKind::Inserted, file.name.as_deref().unwrap_or_default())
                }
                Part::Unknown { data, .. } => layout.add_part(TextKind::Inserted, &strings_of(data)),
            }
        }
        layout.add_part(TextKind::Error, message.error.as_deref().unwrap_or_default());
        layout
    }

    pub fn part_count(&self) -> usize {
        self.calls.len()
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    pub fn length_of(&self, line: usize) -> usize {
        self.lines[line].len()
    }

    pub fn text_with(&self, line: usize) -> &LaidText {
        &self.texts[self.texts.partition_point(|text| text.lines.end <= line)]
    }

    pub fn lines_with(&self, term: &str) -> &[usize] {
        let index = self.index.get_or_init(|| {
            let mut index = HashMap::<_, Vec<_>>::default();
            for text in &self.texts {
                for line in text.lines.clone() {
                    for term in choice::terms(&text.text[self.lines[line].clone()]) {
                        index.entry(term).or_default().push(line);
                    }
                }
            }
            index
        });
        index.get(term).map_or(&[], Vec::as_slice)
    }

    /// The lines where `words`, which have no line break, first stand. A diff or an output comes before a
    /// text that only names them.
    pub fn lines_holding(&self, words: &str) -> std::ops::Range<usize> {
        let (results, others): (Vec<_>, Vec<_>) =
            self.texts.iter().partition(|text| matches!(text.kind, TextKind::Diff | TextKind::Output));
        for text in results.into_iter().chain(others) {
            if let Some(start) = text.text.find(words) {
                return self.overlapping(text, start..start + words.len());
            }
        }
        0..0
    }

    /// The parts that have any of the `chosen` lines, and the calls that have no lines at all.
    pub fn parts_with(&self, chosen: &BTreeSet<usize>) -> Vec<EvidencePart> {
        let mut parts = Vec::new();
        let mut texts = self.texts.iter().peekable();
        for (position, call) in self.calls.iter().enumerate() {
            let own: Vec<_> = std::iter::from_fn(|| texts.next_if(|text| text.part == position)).collect();
            if own.is_empty() || own.iter().any(|text| chosen.range(text.lines.clone()).next().is_some()) {
                let texts = own.into_iter().map(|text| self.cut(text, chosen)).collect();
                parts.push(EvidencePart { call: call.clone(), texts });
            }
        }
        parts
    }

    fn cut(&self, laid: &LaidText, chosen: &BTreeSet<usize>) -> EvidenceText {
        let text = laid.text.as_str();
        let starts_line = |at: usize| at == 0 || text[..at].ends_with('\n');
        let ends_line = |at: usize| at == text.len() || text[at..].starts_with('\n');
        // Chosen pieces of one long line are put together again.
        let mut spans: Vec<Span> =
            chosen.range(laid.lines.clone()).map(|line| self.lines[*line].clone()).collect();
        spans.dedup_by(|next, kept| {
            let touches = kept.end == next.start;
            kept.end = if touches { next.end } else { kept.end };
            touches
        });

        let mut lines = Vec::new();
        let mut from = 0;
        for span in spans.into_iter().map(Some).chain([None]) {
            let gap = from..span.as_ref().map_or(text.len(), |span| span.start);
            let skipped = &self.lines[self.overlapping(laid, gap.clone())];
            let ends_in_gap = span.as_ref().is_none_or(|span| starts_line(span.start));
            let begun = skipped.iter().filter(|line| starts_line(line.start)).count();
            // A line that is shown in part is not counted.
            let left_out = begun.saturating_sub(usize::from(!ends_in_gap));
            if left_out > 0 {
                lines.push(EvidenceLine::LeftOut(left_out));
            }
            let Some(span) = span else { break };
            let before = if starts_line(span.start) { "" } else { "…" };
            let after = if ends_line(span.end) { "" } else { "…" };
            lines.push(EvidenceLine::Shown(format!("{before}{}{after}", text[span.clone()].trim_end())));
            from = span.end;
        }
        EvidenceText { kind: laid.kind.clone(), lines }
    }

    /// The positions of the lines of `text` that overlap `span`.
    fn overlapping(&self, text: &LaidText, span: Span) -> std::ops::Range<usize> {
        let own = &self.lines[text.lines.clone()];
        let first = own.partition_point(|line| line.end <= span.start);
        let end = own.partition_point(|line| line.start < span.end).max(first);
        text.lines.start + first..text.lines.start + end
    }

    fn add_part(&mut self, kind: TextKind, text: &str) {
        let known = self.texts.len();
        self.add_text(kind, text);
        if self.texts.len() > known {
            self.calls.push(None);
        }
    }

    fn add_call(&mut self, call: &ToolCall) {
        let mut output = call.output.as_str();
        match (call.command(), call.action()) {
            (Some(command), action) => {
                self.add_text(TextKind::Command, &command);
                if let CallAction::Wait { typed } = action {
                    self.add_text(TextKind::Argument("typed".into()), typed);
                }
            }
            (None, CallAction::Read) => self.add_text(TextKind::File, &call.subject()),
            (None, CallAction::Write { path, content }) => {
                self.add_text(TextKind::File, path);
                self.add_text(TextKind::Argument("content".into()), content);
                output = without_receipt(call, path);
            }
            (None, CallAction::Edit { path, change }) => {
                self.add_text(TextKind::File, path.unwrap_or_default());
                self.add_diff(&change.diff(path));
                output = path.map_or(output, |path| without_receipt(call, path));
            }
            (None, _) => {
                self.add_arguments(&call.input);
                self.add_diff(call.diff.as_deref().unwrap_or_default());
            }
        }
        self.add_text(TextKind::Output, output);
        if let Some(outcome) = call.error().map(|error| error.line).or_else(|| call.result()) {
            self.outcomes.extend(self.line_in_last_text(&outcome));
        }
        self.add_text(TextKind::Answer, &call.answers.concat().join("\n"));
        self.calls.push(Some(CallSummary::new(call)));
    }

    fn add_diff(&mut self, diff: &str) {
        const MOST_CHANGES: usize = 4;
        let first = self.lines.len();
        self.add_text(TextKind::Diff, diff);
        let Some(laid) = self.texts.last() else { return };
        let is_change = |line: &usize| laid.text[self.lines[*line].clone()].starts_with(['+', '-']);
        let changes: Vec<_> = (first..self.lines.len()).filter(is_change).take(MOST_CHANGES).collect();
        self.outcomes.extend(changes);
    }

    fn line_in_last_text(&self, words: &str) -> Option<usize> {
        let text = self.texts.last()?;
        let start = text.text.rfind(words)?;
        self.overlapping(text, start..start + words.len()).next()
    }

    fn add_arguments(&mut self, input: &Value) {
        let Value::Object(fields) = input else {
            return self.add_text(TextKind::Argument("input".into()), &strings_of(input));
        };
        for (name, value) in fields {
            let strings = strings_of(value);
            let text = if strings.is_empty() && !value.is_string() { value.to_string() } else { strings };
            self.add_text(TextKind::Argument(excerpt::plain(name, LONGEST_NAME)), &text);
        }
    }

    /// Adds a text to the part that is being laid out, unless it is blank.
    fn add_text(&mut self, kind: TextKind, text: &str) {
        const LONGEST_LINE: usize = 240;
        let text = ansi::printable(text);
        let first = self.lines.len();
        let mut line_start = 0;
        for line in text.split('\n') {
            let mut at = if line.trim().is_empty() { line.len() } else { 0 };
            while at < line.len() {
                let length = excerpt::start(&line[at..], LONGEST_LINE).len();
                self.lines.push(line_start + at..line_start + at + length);
                at += length;
            }
            line_start += line.len() + 1;
        }
        if self.lines.len() > first {
            self.texts.push(LaidText { part: self.calls.len(), kind, text, lines: first..self.lines.len() });
        }
    }
}

/// The most bytes in the name of a person, a tool or an argument.
const LONGEST_NAME: usize = 80;

fn strings_of(value: &Value) -> String {
    let mut strings = Vec::new();
    json::strings(value, &mut strings);
    strings.join("\n")
}

/// The output of a change to a file, less a first line that only names the file again to say that all went well.
fn without_receipt<'a>(call: &'a ToolCall, path: &str) -> &'a str {
    let (first, rest) = call.output.split_once('\n').unwrap_or((&call.output, ""));
    if first.contains(path) && !call.outcome.is_setback() { rest } else { &call.output }
}

fn speaker(message: &Message, is_prompted_by_model: bool) -> String {
    let mut notes = Vec::from_iter(message.meaning());
    if message.is_from_bot() {
        notes.push("bot".into());
    }
    if is_prompted_by_model && message.role == Role::User {
        notes.push("the model that started this subagent, and no person".into());
    }
    if message.abandoned {
        notes.push("on a branch that was taken back".into());
    }
    let name = excerpt::plain(message.author_name().unwrap_or(message.role.name()), LONGEST_NAME);
    if notes.is_empty() { name } else { format!("{name} ({})", notes.join("; ")) }
}

impl CallSummary {
    fn new(call: &ToolCall) -> Self {
        const LONGEST_INPUT: usize = 160;
        let ending = match (&call.outcome, call.exit, call.ending(), call.continued_in) {
            (Outcome::Failed { only_in_output: true, .. }, Some(exit), ..) => {
                format!("exit {exit}, but the output shows a failure")
            }
            (_, _, Some(ending), _) => ending,
            (_, Some(exit), ..) => format!("exit {exit}"),
            (.., Some(number)) => format!("left running, and continued in message {number}"),
            _ => "completed".to_owned(),
        };
        Self {
            tool: excerpt::plain(&call.name, LONGEST_NAME),
            input: excerpt::plain(&call.subject(), LONGEST_INPUT),
            exit: call.exit,
            passed: call.outcome.has_passed(),
            ending,
        }
    }
}
