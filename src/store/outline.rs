//! What is known of a transcript without its text. This is all of it that stays in memory.

use borsh::{BorshDeserialize, BorshSerialize};
use jiff::Timestamp;

use super::WorkOutline;
use crate::base::binary;
use crate::markdown;
use crate::redact::placeholder;
use crate::transcript::{Author, Header, Kind, Message, Number, Range, Role, Transcript, Usage};

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct Outline {
    pub header: Header,
    /// In rising order of number, perhaps with gaps.
    pub messages: Vec<MessageOutline>,
    /// The calls that started other conversations, in order.
    pub subagent_calls: Vec<SubagentCall>,
    /// The messages in which a placeholder stands for a secret, in order. Checks look in this and the next for
    /// every citation on every save, and both are much smaller than `messages`.
    pub with_secrets: Vec<Number>,
    /// The markers of compactions, in order.
    pub compactions: Vec<Number>,
    pub task: Option<Task>,
    pub work: WorkOutline,
}

/// What a subagent was first asked to do.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct Task {
    /// The message that sets the task. The title may be published only if that message is.
    pub number: Number,
    /// The first words of that message. They are cut after redaction, which might not know half a secret.
    pub title: String,
}

/// The fields mean what those of a [`Message`], or its methods, mean.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct MessageOutline {
    pub number: Number,
    pub id: Option<Box<str>>,
    pub role: Role,
    pub author: Option<Box<Author>>,
    pub reply_to: Option<Number>,
    #[borsh(serialize_with = "binary::write_time", deserialize_with = "binary::read_time")]
    pub time: Option<Timestamp>,
    pub kind: Option<Kind>,
    pub repeats: Option<Number>,
    pub usage: Usage,
    pub is_request: bool,
    pub has_answer: bool,
    /// Whether it is a task, if this is a subagent's transcript.
    pub may_be_task: bool,
    pub has_failure: bool,
    pub has_parts: bool,
    /// Whether the sender said anything in words.
    pub has_text: bool,
}

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct SubagentCall {
    pub number: Number,
    /// How many calls of that message come before it.
    pub position: usize,
    /// The ID of the conversation that it started.
    pub subagent: String,
    /// Whether that conversation is named after the topmost one, and not after this one.
    pub sibling: bool,
}

impl Outline {
    pub(super) fn of(transcript: &Transcript) -> Self {
        let (mut subagent_calls, mut with_secrets, mut compactions) = (Vec::new(), Vec::new(), Vec::new());
        for message in &transcript.messages {
            if message.readable().iter().any(|text| placeholder::has_secret(text)) {
                with_secrets.push(message.number);
            }
            if message.kind == Some(Kind::Compaction) {
                compactions.push(message.number);
            }
            for (position, call) in message.calls().enumerate() {
                if let Some(subagent) = call.subagent.clone() {
                    subagent_calls.push(SubagentCall {
                        number: message.number,
                        position,
                        subagent,
                        sibling: call.sibling,
                    });
                }
            }
        }
        let messages = transcript.messages.iter().map(MessageOutline::of).collect();
        Self {
            header: transcript.header.clone(),
            messages,
            subagent_calls,
            with_secrets,
            compactions,
            task: Task::of(transcript),
            work: WorkOutline::of(transcript),
        }
    }

    pub fn message(&self, number: Number) -> Option<&MessageOutline> {
        self.within(Range::single(number)).first()
    }

    /// The messages whose numbers are in `range`.
    pub fn within(&self, range: Range) -> &[MessageOutline] {
        &self.messages[self.positions(range)]
    }

    /// Where in `messages` the numbers in `range` are.
    pub(super) fn positions(&self, range: Range) -> std::ops::Range<usize> {
        let Some(all) = self.extent().filter(|all| all.overlaps(range) && range.first <= range.last) else {
            return 0..0;
        };
        // With no gaps, a number is a position. Linking asks for every citation, on every save.
        if (all.last - all.first) as usize + 1 == self.messages.len() {
            let start = range.first.saturating_sub(all.first) as usize;
            return start..(range.last.min(all.last) - all.first) as usize + 1;
        }
        let start = self.messages.partition_point(|message| message.number < range.first);
        start..self.messages.partition_point(|message| message.number <= range.last)
    }

    /// From the first number to the last, unless there are no messages.
    pub fn extent(&self) -> Option<Range> {
        Some(Range { first: self.messages.first()?.number, last: self.messages.last()?.number })
    }

    pub(super) fn renumber(&mut self, new: impl Fn(Number) -> Number) {
        for message in &mut self.messages {
            message.number = new(message.number);
            message.repeats = message.repeats.map(&new);
            message.reply_to = message.reply_to.map(&new);
        }
        for call in &mut self.subagent_calls {
            call.number = new(call.number);
        }
        for number in self.with_secrets.iter_mut().chain(&mut self.compactions) {
            *number = new(*number);
        }
        if let Some(task) = &mut self.task {
            task.number = new(task.number);
        }
        self.work.renumber(new);
    }
}

impl Task {
    fn of(transcript: &Transcript) -> Option<Self> {
        const TITLE_BYTES: usize = 80;
        if !transcript.header.is_subagent() {
            return None;
        }
        let (number, text) =
            transcript.messages.iter().find_map(|message| Some((message.number, message.task()?)))?;
        let title = markdown::plain_start(text, TITLE_BYTES);
        if title.is_empty() { None } else { Some(Self { number, title }) }
    }
}

impl MessageOutline {
    fn of(message: &Message) -> Self {
        Self {
            number: message.number,
            id: message.id.as_deref().map(Box::from),
            role: message.role,
            author: message.author.clone().map(Box::new),
            reply_to: message.reply_to,
            time: message.time,
            kind: message.kind,
            repeats: message.repeats,
            usage: message.usage,
            is_request: message.is_request(),
            has_answer: message.has_answer(),
            may_be_task: message.task().is_some(),
            has_failure: message.has_failure(),
            has_parts: !message.parts.is_empty(),
            has_text: message.texts().next().is_some(),
        }
    }

    /// Whether a model took this step in this conversation.
    pub fn is_step(&self) -> bool {
        self.role == Role::Assistant && self.kind.is_none()
    }

    /// Whether a person sent this.
    pub fn is_prompt(&self) -> bool {
        self.role == Role::User
            && self.kind.is_none()
            && !self.author.as_ref().is_some_and(|author| author.is_bot)
    }
}
