//! Walks over every piece of text that came from a log.
//!
//! The patterns are exhaustive, so that a new field does not compile until it is either visited,
//! and so redacted, or ruled out.

use std::collections::HashMap;

use serde_json::Value;

use super::{Attachment, Author, Earlier, Header, Message, Part, Started, ToolCall, Transcript};

/// Takes a piece of text, and what stands before it in JSON: a key as `name: `, the earlier
/// words of a command, or the command that printed it. A password is often known only by that.
pub trait Visitor: FnMut(&mut String, &str) {}

impl<F: FnMut(&mut String, &str)> Visitor for F {}

/// Enough for a program's name and its options.
const LONGEST_LEAD: usize = 400;
/// What stands before the values of a Kubernetes Secret in YAML.
const SECRET_DATA: &str = "kind: Secret\ndata:\n  ";

impl Transcript {
    pub fn visit_text(&mut self, visit: &mut impl Visitor) {
        self.header.visit_text(visit);
        self.messages.iter_mut().for_each(|message| message.visit_text(visit));
    }
}

impl Header {
    pub fn visit_text(&mut self, visit: &mut impl Visitor) {
        let Self { title, source, id, parent, earlier, relation: _ } = self;
        if let Some(Earlier { id, end: _ }) = earlier {
            visit(id, "");
        }
        [title, source, id, parent].into_iter().flatten().for_each(|text| visit(text, ""));
    }
}

impl Message {
    pub fn visit_text(&mut self, visit: &mut impl Visitor) {
        let Self {
            id,
            author,
            badges,
            mentions,
            model,
            error,
            parts,
            number: _,
            role: _,
            reply_to: _,
            abandoned: _,
            time: _,
            kind: _,
            repeats: _,
            usage: _,
            unfinished: _,
        } = self;
        if let Some(Author { name, aliases, is_bot: _ }) = author {
            std::iter::once(name).chain(aliases).for_each(|text| visit(text, ""));
        }
        badges.iter_mut().chain(mentions).for_each(|text| visit(text, ""));
        [id, model, error].into_iter().flatten().for_each(|text| visit(text, ""));
        parts.iter_mut().for_each(|part| part.visit_text(visit));
    }
}

impl Part {
    fn visit_text(&mut self, visit: &mut impl Visitor) {
        match self {
            Self::Text { text } | Self::Reasoning { text } | Self::Interjection { text } => visit(text, ""),
            Self::Injected { text, label } => {
                visit(text, "");
                if let Some(label) = label {
                    visit(label, "");
                }
            }
            Self::Tool(call) => {
                let ToolCall {
                    name,
                    input,
                    output,
                    diff,
                    answers,
                    subagent,
                    stub,
                    continues,
                    status: _,
                    exit: _,
                    preview: _,
                    sibling: _,
                    id: _,
                    continued_in: _,
                    outcome: _,
                } = &mut **call;
                visit_json(input, "", visit);
                visit(name, "");
                visit(output, &lead_of_output(input, output));
                diff.iter_mut()
                    .chain(answers.iter_mut().flatten())
                    .chain(subagent)
                    .chain(stub)
                    .chain(continues.iter_mut().map(|Started { command, message: _ }| command))
                    .for_each(|text| visit(text, ""));
            }
            Self::File(attachment) => {
                let Attachment { name, mime, file, picture: _ } = &mut **attachment;
                [name, mime, file].into_iter().flatten().for_each(|text| visit(text, ""));
            }
            Self::Unknown { name, data } => {
                visit(name, "");
                visit_json(data, "", visit);
            }
        }
    }
}

/// A command may name the secret that is its whole output, as `echo $API_KEY` does.
fn lead_of_output(input: &Value, output: &str) -> String {
    let command = input["command"].as_str().or(input["cmd"].as_str());
    match command {
        Some(command) if command.len() < LONGEST_LEAD && !output.trim_end().contains([' ', '\n']) => {
            format!("{command}\n")
        }
        _ => String::new(),
    }
}

fn visit_json(value: &mut Value, lead: &str, visit: &mut impl Visitor) {
    match value {
        Value::String(text) => visit(text, lead),
        Value::Number(number) if !lead.is_empty() => {
            let mut text = number.to_string();
            visit(&mut text, lead);
            if text != number.to_string() {
                *value = text.into();
            }
        }
        Value::Array(items) => {
            let mut words = String::new();
            for item in items {
                visit_json(item, if words.is_empty() { lead } else { &words }, visit);
                let word = item.as_str().filter(|word| words.len() + word.len() < LONGEST_LEAD);
                match word {
                    Some(word) => words.extend([word, " "]),
                    None => words.clear(),
                }
            }
        }
        Value::Object(fields) => {
            // `{"name": "DB_PASSWORD", "value": "…"}` is an assignment too.
            let name = ["name", "key", "Name", "Key"]
                .iter()
                .find_map(|key| fields.get(*key)?.as_str())
                .filter(|name| name.len() < LONGEST_LEAD)
                .map(str::to_owned);
            let is_secret = fields.get("kind").is_some_and(|kind| kind == "Secret");
            let mut renamed = Vec::new();
            for (key, item) in fields.iter_mut() {
                let item_lead = match (key.as_str(), &name) {
                    ("data" | "stringData", _) if is_secret => SECRET_DATA.to_owned(),
                    _ if lead == SECRET_DATA => format!("{lead}{key}: "),
                    ("value" | "Value", Some(name)) => format!("{name}: "),
                    ("value" | "Value" | "default", None) if lead.ends_with(": ") => lead.to_owned(),
                    _ => [key, ": "].concat(),
                };
                visit_json(item, &item_lead, visit);
                let mut visited = key.clone();
                visit(&mut visited, "");
                renamed.extend((visited != *key).then(|| (key.clone(), visited)));
            }
            if !renamed.is_empty() {
                let mut renamed: HashMap<_, _> = renamed.into_iter().collect();
                *fields = std::mem::take(fields)
                    .into_iter()
                    .map(|(key, item)| (renamed.remove(&key).unwrap_or(key), item))
                    .collect();
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

// The same walk, for those who only read.

impl Transcript {
    /// Gives each piece of text that [`Transcript::visit_text`] visits.
    pub fn read_text(&self, read: &mut impl FnMut(&str)) {
        let Header { title, source, id, parent, earlier, relation: _ } = &self.header;
        let earlier = earlier.as_ref().map(|Earlier { id, end: _ }| id);
        [title, source, id, parent].into_iter().flatten().chain(earlier).for_each(|text| read(text));
        for Message { id, author, badges, mentions, model, error, parts, .. } in &self.messages {
            author.iter().flat_map(Author::names).for_each(&mut *read);
            badges.iter().chain(mentions).for_each(|text| read(text));
            [id, model, error].into_iter().flatten().for_each(|text| read(text));
            parts.iter().for_each(|part| part.read_text(read));
        }
    }
}

impl Part {
    fn read_text(&self, read: &mut impl FnMut(&str)) {
        match self {
            Self::Text { text } | Self::Reasoning { text } | Self::Interjection { text } => read(text),
            Self::Injected { text, label } => [text].into_iter().chain(label).for_each(|text| read(text)),
            Self::Tool(call) => {
                read_json(&call.input, read);
                let command = call.continues.as_ref().map(|started| &started.command);
                let optional = [&call.diff, &call.subagent, &call.stub].into_iter().flatten().chain(command);
                let answers = call.answers.iter().flatten();
                [&call.name, &call.output]
                    .into_iter()
                    .chain(optional)
                    .chain(answers)
                    .for_each(|text| read(text));
            }
            Self::File(file) => {
                [&file.name, &file.mime, &file.file].into_iter().flatten().for_each(|text| read(text))
            }
            Self::Unknown { name, data } => {
                read(name);
                read_json(data, read);
            }
        }
    }
}

fn read_json(value: &Value, read: &mut impl FnMut(&str)) {
    match value {
        Value::String(text) => read(text),
        Value::Array(items) => items.iter().for_each(|item| read_json(item, read)),
        Value::Object(fields) => {
            for (key, item) in fields {
                read(key);
                read_json(item, read);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
