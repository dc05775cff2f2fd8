//! Messages in less space than they take: as a story, in brief, or as the facts for a draft.
//!
//! Everything here works from the message model alone and does no I/O. Where a log has no times or
//! statuses, nothing is said about them.

mod brief;
pub mod draft;
mod entry;
mod episode;
pub mod line;
mod moment;
pub mod print;
mod prompt;
mod story;
pub mod stretch;

use std::collections::BTreeMap;

use jiff::tz::TimeZone;

pub use self::brief::{Brief, BriefPart};
pub use self::entry::StoryEntry;
pub use self::moment::jobs;
pub use self::prompt::typed_line;
pub use self::story::Story;
use crate::transcript::{Header, Message, Part, Role};

/// Some messages of one transcript, redacted.
pub struct Selection {
    /// What citations call the transcript.
    pub name: String,
    pub header: Header,
    /// In rising order of number, perhaps with gaps.
    pub messages: Vec<Message>,
    /// The names of its subagents' transcripts, by their IDs.
    pub subagents: BTreeMap<String, String>,
    /// The zone that times are shown in.
    pub zone: TimeZone,
}

impl Selection {
    /// Keeps the messages that have one of these roles. A person sent none of the text that a tool
    /// inserts in their name, so that is the system's here; what they typed during a step is theirs.
    pub fn keep_roles(&mut self, roles: &[Role]) {
        self.messages.retain(|message| {
            let is_inserted = message.role == Role::User && message.kind.is_some();
            let role = if is_inserted { Role::System } else { message.role };
            roles.contains(&role) || (roles.contains(&Role::User) && has_interjection(message))
        });
    }

    /// Keeps the messages in which the step or a call failed.
    pub fn keep_failed(&mut self) {
        self.messages.retain(Message::has_failure);
    }
}

fn has_interjection(message: &Message) -> bool {
    message.parts.iter().any(|part| matches!(part, Part::Interjection { .. }))
}
