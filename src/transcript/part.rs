//! What a message is made of.

use borsh::{BorshDeserialize, BorshSerialize};
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use super::{Number, Outcome, Picture};
use crate::base::binary;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, BorshSerialize, BorshDeserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Part {
    /// What the sender said, in Markdown.
    Text {
        text: String,
    },
    Reasoning {
        text: String,
    },
    /// Text that a program put into the conversation, whatever role it used.
    Injected {
        text: String,
        /// What it is, where the log says: `File crash.log`.
        #[serde(skip_serializing_if = "Option::is_none")]
        label: Option<String>,
    },
    /// Something that the person typed during a step, and that has no number of its own.
    Interjection {
        text: String,
    },
    Tool(Box<ToolCall>),
    File(Box<Attachment>),
    /// A part of a type that casebook does not know, kept whole.
    Unknown {
        name: String,
        #[borsh(serialize_with = "binary::write_json", deserialize_with = "binary::read_json")]
        data: Box<Value>,
    },
}

/// A call together with its result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, BorshSerialize, BorshDeserialize)]
pub struct ToolCall {
    pub name: String,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    #[borsh(serialize_with = "binary::write_json", deserialize_with = "binary::read_json")]
    pub input: Value,
    /// For a call that failed, the error.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub output: String,
    #[serde(default, skip_serializing_if = "Status::is_completed")]
    pub status: Status,
    /// A command's exit status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit: Option<i64>,
    /// The change that the call made, as a unified diff, where the tool recorded one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// What the person chose or typed for each question asked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub answers: Vec<Vec<String>>,
    /// The ID of the conversation that the call started.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subagent: Option<String>,
    /// Whether `subagent` is named after the conversation that the person started, and not after this one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sibling: bool,
    /// The tool's ID for a call that may have started a subagent, which a side file can name.
    #[serde(skip)]
    #[borsh(skip)]
    pub id: Option<String>,
    /// The tool saved the output in a file that is missing, so `output` is only the start of it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub preview: bool,
    /// What the log has in place of `output`, when `output` was read from a file that the tool saved it in.
    #[serde(skip)]
    #[borsh(skip)]
    pub stub: Option<String>,
    /// For a call that waits on a command which an earlier call left running, that command.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub continues: Option<Started>,
    /// For a command that was left running, the last message that has more of its output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub continued_in: Option<Number>,
    /// Whether it failed, which `status` and `exit` alone do not say. The store decides it, and no
    /// transcript's file holds it, so a better rule corrects old transcripts too.
    #[serde(skip)]
    pub outcome: Outcome,
}

/// A command, and the message that started it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, BorshSerialize, BorshDeserialize)]
pub struct Started {
    pub message: Number,
    pub command: String,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, BorshSerialize, BorshDeserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Completed,
    Error,
    /// The person did not allow the call, so it never ran.
    Declined,
    /// The log holds no result yet.
    Running,
    /// The tool does not log such results, so how the call ended is not known.
    Unrecorded,
}

/// A file or picture in a message.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, BorshSerialize, BorshDeserialize)]
pub struct Attachment {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mime: Option<String>,
    /// Where an imported picture is kept, relative to the transcript's file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The picture itself. It cannot be redacted, so it is never written as text.
    #[serde(skip)]
    pub picture: Option<Picture>,
}

impl Part {
    /// The values of `type` in casebook's own format.
    pub const TYPES: [&str; 7] = ["text", "reasoning", "injected", "interjection", "tool", "file", "unknown"];

    /// A text part, unless the text is blank.
    pub fn text(text: &str) -> Option<Self> {
        non_blank(text).map(|text| Self::Text { text })
    }

    pub fn reasoning(text: &str) -> Option<Self> {
        non_blank(text).map(|text| Self::Reasoning { text })
    }

    pub fn injected(text: &str) -> Option<Self> {
        non_blank(text).map(|text| Self::Injected { text, label: None })
    }

    pub fn as_call(&self) -> Option<&ToolCall> {
        match self {
            Self::Tool(call) => Some(call),
            _ => None,
        }
    }

    pub fn unknown(data: Value) -> Self {
        let name = data["type"].as_str().unwrap_or("untyped").to_owned();
        Self::Unknown { name, data: Box::new(data) }
    }

    /// An attachment. `source` is base64 or a `data:` URL, or else says only where the file was.
    pub fn file(name: Option<String>, mime: Option<String>, source: &str) -> Self {
        let picture = Picture::decode(source);
        let mime = picture.as_ref().map(Picture::mime).or(mime);
        let address = || (source.contains("://") && source.len() < 2048).then(|| source.to_owned());
        Self::File(Box::new(Attachment { name: name.or_else(address), mime, file: None, picture }))
    }
}

impl From<ToolCall> for Part {
    fn from(call: ToolCall) -> Self {
        Self::Tool(Box::new(call))
    }
}

impl ToolCall {
    /// The name of a result whose call is not in the log.
    pub const ORPHAN: &str = "result";

    /// The start of a result whose call is not in the log.
    pub fn orphan() -> Self {
        Self { name: Self::ORPHAN.into(), ..Self::default() }
    }

    /// Links a subagent that the log does not name in the call's result. Citations know such a
    /// subagent by the name of the topmost conversation, so the link must not rename it.
    pub fn link_sibling(&mut self, id: &str) {
        if self.subagent.is_none() {
            (self.subagent, self.sibling) = (Some(id.to_owned()), true);
        }
    }
}

impl Status {
    fn is_completed(&self) -> bool {
        *self == Self::Completed
    }
}

fn non_blank(text: &str) -> Option<String> {
    (!text.trim().is_empty()).then(|| text.to_owned())
}

/// Writes a lone text part in the short form, `"text":"…"`.
pub(super) fn serialize_content<S: Serializer>(parts: &[Part], serializer: S) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(None)?;
    match parts {
        [] => {}
        [Part::Text { text }] => map.serialize_entry("text", text)?,
        _ => map.serialize_entry("parts", parts)?,
    }
    map.end()
}
