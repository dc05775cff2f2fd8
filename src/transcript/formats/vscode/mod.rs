//! Copilot's chats in VS Code: exported, stored as one document, or stored as a log of changes.
//! Each request takes two numbers in order of first appearance, one for its prompt and one for its
//! whole response, even if it is removed later.

mod calls;
mod request;
mod text;

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::format::{Format, Numbering, Reading};
use crate::base::diagnostic::Code;
use crate::base::limits;
use crate::transcript::json::{self, Json, Recovery};
use crate::transcript::{Header, LogProblem, Transcript};

const NAME: &str = "Copilot in VS Code";

pub(super) const FORMAT: Format =
    Format { name: NAME, numbering: Numbering::Counted, is_json: true, detect, read };

/// Only a change to the unsent draft is sure not to add or alter a request.
const RECOVERY: Recovery = Recovery {
    is_unnumbered: |start| start["k"][0].text() == "inputState",
    is_record: |object| object["kind"].exists() && object["k"].exists(),
    ..Recovery::NONE
};

fn detect(text: &str) -> bool {
    let has = |key| json::opens_with_key(text, key);
    has("responderUsername")
        || (has("requests") && json::opening(text)["requests"][0]["requestId"].exists())
        || is_log(text)
}

fn is_log(text: &str) -> bool {
    json::opens_with_key(text, "kind")
        && json::opens_with_key(text, "v")
        && json::opening(text)["kind"].integer() == Some(0)
}

fn read(text: &str) -> Result<Reading, LogProblem> {
    let mut session = ChatHistory::default();
    let mut warnings = Vec::new();
    if is_log(text) {
        warnings = json::records(text, &RECOVERY, |change: Json, offset| {
            session.apply(&change).ok_or_else(|| {
                LogProblem::new(
                    Code::DamagedTranscript,
                    "this change does not fit the chat as the lines before it left it",
                )
                .at(offset)
                .hint("copy the log again, or save the chat with the command \"Chat: Export Chat\"")
            })
        })?;
    } else {
        session.replace(&json::document(text, 0)?);
    }

    let live: HashSet<_> = session.live.iter().collect();
    let mut messages = Vec::new();
    for (position, fields) in session.requests.iter().enumerate() {
        let fields: Json = serde::Deserialize::deserialize(fields).unwrap_or_default();
        for mut message in [request::prompt(&fields), request::response(&fields)] {
            message.abandoned = !live.contains(&position);
            messages.push(message);
        }
    }
    let header = Header { source: Some(NAME.into()), ..session.header };
    Ok(Reading::new(Transcript { header, messages }, warnings))
}

/// A chat's changes, applied in such a way that no request is ever forgotten.
#[derive(Default)]
struct ChatHistory {
    header: Header,
    /// In order of first appearance.
    requests: Vec<Value>,
    /// The position of each request, by its ID.
    positions: HashMap<String, usize>,
    /// The positions of the requests that the chat has now. Changes count in this list.
    live: Vec<usize>,
}

const WHOLE: i64 = 0;
const SET: i64 = 1;
const APPEND: i64 = 2;
const REMOVE: i64 = 3;

impl ChatHistory {
    fn replace(&mut self, whole: &Json) {
        self.header.id = whole["sessionId"].string();
        self.header.title = whole["customTitle"].string();
        self.keep_and_add(0, &whole["requests"]);
    }

    /// Gives nothing if the change is to a request that is not there, or lies deeper than JSON may.
    fn apply(&mut self, change: &Json) -> Option<()> {
        let (kind, value) = (change["kind"].integer()?, &change["v"]);
        match (kind, change["k"].items()) {
            (WHOLE, _) => self.replace(value),
            (SET, [key]) if key.text() == "customTitle" => self.header.title = value.string(),
            (_, [key, ..]) if key.text() != "requests" => {}
            (APPEND, [_]) => self.keep_and_add(index(&change["i"]).unwrap_or(usize::MAX), value),
            (SET | REMOVE, [_]) => self.keep_and_add(0, value),
            (SET, [_, place]) => {
                let position = self.admit(value);
                match self.live.get_mut(index(place)?) {
                    Some(live) => *live = position,
                    None => self.live.push(position),
                }
            }
            // The places of the other requests stay as they are.
            (REMOVE, [_, place]) => *self.live.get_mut(index(place)?)? = usize::MAX,
            (_, path) if path.len() > limits::NESTING => return None,
            (SET | APPEND | REMOVE, [_, place, path @ ..]) => {
                let request = self.requests.get_mut(*self.live.get(index(place)?)?)?;
                edit(request, path, change);
            }
            _ => {}
        }
        Some(())
    }

    fn keep_and_add(&mut self, kept: usize, added: &Json) {
        self.live.truncate(kept);
        for request in added.items() {
            let position = self.admit(request);
            self.live.push(position);
        }
    }

    /// Records the newest form of a request, and gives its position.
    fn admit(&mut self, request: &Json) -> usize {
        let next = self.requests.len();
        let position = match request["requestId"].string() {
            Some(id) => *self.positions.entry(id).or_insert(next),
            None => next,
        };
        match self.requests.get_mut(position) {
            Some(known) => *known = request.to_value(),
            None => self.requests.push(request.to_value()),
        }
        position
    }
}

fn index(value: &Json) -> Option<usize> {
    value.integer()?.try_into().ok()
}

/// Applies a change to what `path` leads to within a request.
fn edit(request: &mut Value, path: &[Json], change: &Json) {
    let mut target = request;
    for step in path {
        target = match (target, index(step)) {
            (Value::Array(items), Some(index)) => {
                let index = index.min(items.len());
                if index == items.len() {
                    items.push(Value::Null);
                }
                &mut items[index]
            }
            (target @ (Value::Object(_) | Value::Null), None) => &mut target[step.text()],
            _ => return,
        };
    }
    if change["kind"].integer() != Some(APPEND) {
        *target = change["v"].to_value();
        return;
    }
    let mut items = if let Value::Array(items) = target.take() { items } else { Vec::new() };
    items.truncate(index(&change["i"]).unwrap_or(usize::MAX));
    items.extend(change["v"].items().iter().map(Json::to_value));
    *target = items.into();
}
