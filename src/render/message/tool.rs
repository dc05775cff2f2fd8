//! A tool call in the form that suits what it did.

use serde::Serialize;
use serde_json::Value;

use super::MessageWriter;
use super::fold::FoldedText;
use crate::archive::route;
use crate::base::ansi;
use crate::render::code::{self, diff};
use crate::render::html::{Html, Marked};
use crate::render::view::{LinkView, ReferenceView};
use crate::text::excerpt;
use crate::transcript::action::{CallAction, Question, Todo};
use crate::transcript::{Message, Number, Status, ToolCall};

#[derive(Serialize)]
pub struct ToolView<'a> {
    name: &'a str,
    /// `shell`, `read`, `write`, `edit`, `todos`, `subagent`, `question` or `other`.
    form: &'static str,
    /// Beside the name: a description, a file or a pattern.
    subject: String,
    status: Status,
    exit: Option<i64>,
    failed: bool,
    /// How it ended, in a few words, unless it simply completed.
    #[serde(skip_serializing_if = "Option::is_none")]
    ending: Option<String>,
    /// The command, the diff, the file written, the prompt or the JSON.
    input: Option<FoldedText>,
    output: Option<FoldedText>,
    /// Whether the output matters less than the rest, and starts folded away.
    quiet: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    todos: Vec<Todo<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    questions: Vec<Question<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    subagent: Option<SubagentLink<'a>>,
    /// A subagent's answer, which is prose.
    #[serde(skip_serializing_if = "Option::is_none")]
    report: Option<Html>,
    /// Where the command that this call waits on was started.
    #[serde(skip_serializing_if = "Option::is_none")]
    started_in: Option<ReferenceView>,
    /// Where the command that this call left running has the rest of its output.
    #[serde(skip_serializing_if = "Option::is_none")]
    continued_in: Option<ReferenceView>,
    /// Whether `output` is only the start of what the tool gave.
    preview: bool,
}

#[derive(Serialize)]
struct SubagentLink<'a> {
    #[serde(flatten)]
    link: LinkView<'a>,
    /// How many of its shown messages have a failure, and a link to the first.
    failure_count: usize,
    failure_url: Option<String>,
}

impl<'a> MessageWriter<'a> {
    pub(super) fn tool(&mut self, call: &'a ToolCall, message: &Message) -> ToolView<'a> {
        let (mut todos, mut questions) = (Vec::new(), Vec::new());
        let mut subject = call.subject();
        let (form, input) = match call.action() {
            CallAction::Shell { command, description } => {
                subject = description.unwrap_or_default().into();
                ("shell", Some(code::highlight(ansi::plain(&command).into_owned(), "sh")))
            }
            CallAction::Read => ("read", None),
            CallAction::Write { path, content } => {
                ("write", Some(code::highlight(content, path.rsplit(['.', '/']).next().unwrap_or_default())))
            }
            CallAction::Edit { path, change } => ("edit", Some(diff::highlight(change.diff(path).into()))),
            CallAction::Todos(items) => {
                todos = items;
                ("todos", None)
            }
            CallAction::Subagent { prompt, .. } => ("subagent", Some(Marked::plain(prompt))),
            CallAction::Questions(items) => {
                (questions, subject) = (items, "".into());
                ("question", None)
            }
            CallAction::Wait { typed } => ("other", (!typed.is_empty()).then(|| Marked::terminal(typed))),
            CallAction::Other => ("other", json(&call.input)),
        };

        // Why a call was declined matters more than what it would have done.
        let went_well = !call.outcome.is_setback();
        let is_report = form == "subagent" && went_well && call.output.len() <= super::fold::INLINE_BYTES;
        let has_output = !call.output.trim().is_empty();
        let is_answered = form == "question" && !call.answers.is_empty();
        ToolView {
            name: &call.name,
            form,
            subject: excerpt::clip(&subject, 200),
            status: call.status,
            exit: call.exit,
            failed: call.outcome.is_failure(),
            ending: call.ending(),
            input: input.map(|input| self.block(&input)),
            output: (has_output && !is_report).then(|| self.block(&Marked::terminal(&call.output))),
            quiet: message.repeats_result(call)
                || (went_well && (is_answered || ["read", "write", "edit", "todos"].contains(&form))),
            todos,
            questions,
            subagent: call.subagent.as_deref().and_then(|id| self.subagent(id)),
            report: (has_output && is_report).then(|| super::text::html(&call.output)),
            started_in: call.continues.as_ref().map(|started| self.reference(started.message)),
            continued_in: call.continued_in.map(|number| self.reference(number)),
            preview: call.preview,
        }
    }

    fn subagent(&self, id: &str) -> Option<SubagentLink<'a>> {
        let archive = self.view.archive;
        let transcript =
            self.transcript.subagents.iter().map(|transcript| &archive[*transcript]).find(|transcript| {
                transcript.is_listed() && transcript.outline.header.id.as_deref() == Some(id)
            })?;
        let spot = route::Spot { at: "failure", ..route::Spot::default() };
        let failure_url = |number: &Number| self.view.href(&route::spot(&transcript.name, *number, &spot));
        Some(SubagentLink {
            link: LinkView { title: &transcript.title, url: self.view.href(&transcript.opening_address()) },
            failure_count: transcript.failures().len(),
            failure_url: transcript.failures().first().map(failure_url),
        })
    }
}

/// JSON for reading: on one line when it is short, and a bare string as it is.
pub fn json(value: &Value) -> Option<Marked<'_>> {
    const ONE_LINE: usize = 80;
    match value {
        Value::Null => None,
        Value::Object(fields) if fields.is_empty() => None,
        Value::String(text) => Some(Marked::terminal(text)),
        _ => {
            let indented = format!("{value:#}");
            let joined = || indented.lines().map(str::trim_start).collect::<Vec<_>>().join(" ");
            Some(code::highlight(if indented.len() <= ONE_LINE { joined() } else { indented }, "json"))
        }
    }
}
