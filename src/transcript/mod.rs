//! The one model of a conversation that every format is read into.
//!
//! Only [`formats`] knows how a tool writes its log. The serde attributes here define casebook's
//! own format, version 1, which users store: fields may be added, but never renamed or removed.

pub mod action;
mod author;
pub mod changes;
mod diff;
pub mod formats;
pub mod json;
mod outcome;
mod part;
mod picture;
mod problem;
mod range;
pub mod script;
mod text;
mod usage;
mod visit;

use std::borrow::Cow;

use borsh::{BorshDeserialize, BorshSerialize};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use author::Author;
pub use outcome::{ErrorText, Outcome};
pub use part::{Attachment, Part, Started, Status, ToolCall};
pub use picture::Picture;
pub use problem::LogProblem;
pub use range::Range;
pub use text::{Piece, Voice};
pub use usage::Usage;

use crate::base::binary;

/// A message's number within its transcript.
pub type Number = u32;

/// The number that a format gives the message at `position`.
fn number_at(position: usize) -> Number {
    Number::try_from(position + 1).unwrap_or(Number::MAX)
}

/// One recorded conversation. Its messages are in rising order of number, perhaps with gaps.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transcript {
    pub header: Header,
    pub messages: Vec<Message>,
}

#[derive(
    Clone, Debug, Default, PartialEq, Serialize, Deserialize, Hash, BorshSerialize, BorshDeserialize,
)]
pub struct Header {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The tool that recorded the conversation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The ID that the tool gave the conversation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// For a subagent, the ID of the conversation that started it, or empty if the log does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    /// Set where the conversation has a parent, and yet is no subagent's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relation: Option<Relation>,
    /// Where the beginning of the conversation is, if its tool kept that in another log.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier: Option<Earlier>,
}

/// What a conversation is to its parent.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Hash, BorshSerialize, BorshDeserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum Relation {
    /// What was said before the parent was forked or reverted.
    EarlierPart,
    /// The tool asking a model whether one of the parent's commands may run.
    ApprovalReview,
}

/// The log in which a forked or reverted conversation begins.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Hash, BorshSerialize, BorshDeserialize)]
pub struct Earlier {
    pub id: String,
    /// The ordinal of the first record of that log that is no part of this conversation.
    #[serde(skip)]
    pub end: Option<i64>,
}

/// One thing a person sent, or one step of the model with its tool calls and their results.
#[derive(Clone, Debug, Default, PartialEq, Serialize, BorshSerialize, BorshDeserialize)]
pub struct Message {
    pub number: Number,
    /// The ID that the tool gave it. Scrubbed logs repeat IDs, so it need not be unique.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub role: Role,
    #[serde(flatten)]
    pub author: Option<Author>,
    /// The message that it answers, where that is not simply the one before: the start of its
    /// thread, or the place where its branch leaves another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply_to: Option<Number>,
    /// It is on a branch that the person went back from.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub abandoned: bool,
    /// What its source shows beside it, in a word or two each: `edited`, `approved`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub badges: Vec<String>,
    /// The names of the people that its text mentions, by which redaction finds them there.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mentions: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[borsh(serialize_with = "binary::write_time", deserialize_with = "binary::read_time")]
    pub time: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    /// For a [`Kind::Repeat`], the message that it repeats.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Usage::is_empty")]
    pub usage: Usage,
    /// Why the step failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The tool was still writing this message when the log was read.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unfinished: bool,
    #[serde(flatten, serialize_with = "part::serialize_content")]
    pub parts: Vec<Part>,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, BorshSerialize, BorshDeserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
    #[default]
    System,
    Tool,
}

/// What marks a message that nobody typed or that did not finish.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Hash, BorshSerialize, BorshDeserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Compaction,
    Summary,
    Synthetic,
    Aborted,
    Error,
    Repeat,
    Inherited,
}

impl Header {
    /// Whether another conversation started this one, to do a task.
    pub fn is_subagent(&self) -> bool {
        self.parent.is_some() && self.relation.is_none()
    }
}

impl Transcript {
    /// The IDs of the conversations that its calls started.
    pub fn subagents(&self) -> impl Iterator<Item = &str> {
        self.messages.iter().flat_map(Message::calls).filter_map(|call| call.subagent.as_deref())
    }

    /// Drops the content of its pictures, and keeps the fact that each is there.
    pub fn empty_pictures(&mut self) {
        for part in self.messages.iter_mut().flat_map(|message| &mut message.parts) {
            if let Part::File(attachment) = part
                && let Some(picture) = &mut attachment.picture
            {
                picture.bytes.clear();
            }
        }
    }

    /// What the person first asked for, passing over commands such as `/clear` if there is more.
    pub fn first_request(&self) -> Option<&str> {
        let prompts = || self.messages.iter().filter(|message| message.is_prompt());
        let request = prompts().find(|prompt| prompt.is_request());
        request.or_else(|| prompts().next())?.texts().next()
    }
}

impl Message {
    pub fn new(role: Role) -> Self {
        Self { role, ..Self::default() }
    }

    /// This message as a pointer to the one at `position`, of which it is a copy.
    fn repeating(self, position: usize) -> Self {
        Self { kind: Some(Kind::Repeat), repeats: Some(number_at(position)), parts: Vec::new(), ..self }
    }

    /// Changes its number, and those by which it points to other messages.
    pub fn renumber(&mut self, new: impl Fn(Number) -> Number) {
        self.number = new(self.number);
        self.repeats = self.repeats.map(&new);
        self.reply_to = self.reply_to.map(&new);
        for call in self.calls_mut() {
            call.continued_in = call.continued_in.map(&new);
            if let Some(started) = &mut call.continues {
                started.message = new(started.message);
            }
        }
    }

    pub fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.parts.iter().filter_map(Part::as_call)
    }

    pub fn calls_mut(&mut self) -> impl Iterator<Item = &mut ToolCall> {
        self.parts.iter_mut().filter_map(|part| match part {
            Part::Tool(call) => Some(&mut **call),
            _ => None,
        })
    }

    /// What the sender said in words, leaving out reasoning, tools and injected text.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| match part {
            Part::Text { text } => Some(text.as_str()),
            _ => None,
        })
    }

    /// Whether a person sent this.
    pub fn is_prompt(&self) -> bool {
        self.role == Role::User && self.kind.is_none() && !self.is_from_bot()
    }

    /// Whether its text is just what a person typed or pasted to a model. What people write to each other
    /// in a thread is Markdown, as the model's replies are.
    pub fn is_typed(&self) -> bool {
        self.is_prompt() && self.author.is_none()
    }

    pub fn author_name(&self) -> Option<&str> {
        Some(&self.author.as_ref()?.name)
    }

    pub fn is_from_bot(&self) -> bool {
        self.author.as_ref().is_some_and(|author| author.is_bot)
    }

    /// Whether a person sent this to the model, and not to the client as with `/clear` or `! ls`.
    pub fn is_request(&self) -> bool {
        if !self.is_prompt() {
            return false;
        }
        let Some(text) = self.texts().next() else { return false };
        let first_word = text.split_whitespace().next().unwrap_or_default();
        let is_slash_command = first_word.strip_prefix('/').is_some_and(|name| !name.contains(['/', '.']));
        !is_slash_command && !formats::claude_code::is_shell_escape(text)
    }

    /// Whether `call` is a result that is a message of its own, and is kept with its call as well.
    pub fn repeats_result(&self, call: &ToolCall) -> bool {
        self.role == Role::Tool && call.input.is_null() && call.name != ToolCall::ORPHAN
    }

    /// Whether a program wrote all that it holds.
    fn is_all_injected(&self) -> bool {
        !self.parts.is_empty() && self.parts.iter().all(|part| matches!(part, Part::Injected { .. }))
    }

    /// In a subagent's transcript, what its parent asked of it here.
    pub fn task(&self) -> Option<&str> {
        let is_from_parent = self.role == Role::User && matches!(self.kind, None | Some(Kind::Synthetic));
        if is_from_parent { self.texts().next() } else { None }
    }

    /// Whether a person answered a question, or typed something, during this step.
    pub fn has_answer(&self) -> bool {
        let has_interjection = self.parts.iter().any(|part| matches!(part, Part::Interjection { .. }));
        has_interjection || self.calls().any(|call| !call.answers.is_empty())
    }

    /// Whether the step, or a call in it, went wrong. A failure counts only in the message where it happened.
    pub fn has_failure(&self) -> bool {
        match self.kind {
            Some(Kind::Error | Kind::Aborted) => true,
            Some(Kind::Inherited | Kind::Repeat) => false,
            _ => {
                let has_failed = |call: &ToolCall| call.outcome.is_failure() && !self.repeats_result(call);
                self.error.is_some() || self.calls().any(has_failed)
            }
        }
    }

    /// What a message that has a kind really is, to follow "message 12 is".
    pub fn meaning(&self) -> Option<Cow<'static, str>> {
        match self.repeats {
            Some(original) => Some(format!("message {original} again, as the tool wrote it twice").into()),
            None => Some(self.kind?.meaning().into()),
        }
    }
}

impl Role {
    pub const ALL: [Self; 4] = [Self::User, Self::Assistant, Self::System, Self::Tool];

    pub fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::System => "system",
            Self::Tool => "tool",
        }
    }
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Compaction => "compaction",
            Self::Summary => "summary",
            Self::Synthetic => "synthetic",
            Self::Aborted => "aborted",
            Self::Error => "error",
            Self::Repeat => "repeat",
            Self::Inherited => "inherited",
        }
    }

    /// What a message of this kind really is, to follow "message 12 is".
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Compaction => "a marker that the tool wrote when it compacted the context; nobody typed it",
            Self::Summary => "the summary that the model wrote when its context was compacted",
            Self::Synthetic => "text that the tool inserted; nobody typed it",
            Self::Aborted => "a step that was interrupted before it finished",
            Self::Error => "a step that failed",
            Self::Repeat => "an earlier message, which the tool wrote into its log again",
            Self::Inherited => "inherited from the conversation that started this one, and not its own work",
        }
    }
}
