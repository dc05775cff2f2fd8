//! Assembles messages from a log in which results, and notes that have no number, come separately.

use std::collections::HashMap;

use crate::transcript::{Message, Part, Status, ToolCall};

#[derive(Default)]
pub struct Recorder {
    pub messages: Vec<Message>,
    /// Where each call with this ID is. Scrubbed logs give many calls one ID.
    calls: HashMap<String, Vec<(usize, usize)>>,
    /// Parts that wait for the next message.
    held: Vec<Part>,
}

impl Recorder {
    /// Adds a message, and gives its position.
    pub fn start(&mut self, mut message: Message) -> usize {
        message.parts.splice(0..0, self.held.drain(..));
        self.messages.push(message);
        self.messages.len() - 1
    }

    /// Keeps parts that have no number of their own, to open the next message.
    pub fn hold(&mut self, parts: impl IntoIterator<Item = Part>) {
        self.held.extend(parts);
    }

    /// Adds a call that has no result yet.
    pub fn call(&mut self, position: usize, id: &str, call: ToolCall) {
        let parts = &mut self.messages[position].parts;
        self.calls.entry(id.to_owned()).or_default().push((position, parts.len()));
        parts.push(ToolCall { status: Status::Running, ..call }.into());
    }

    /// The call that a result with this ID belongs to, and its message's position: of the latest
    /// message that has such calls waiting, the first.
    pub fn waiting(&mut self, id: &str) -> Option<(usize, &mut ToolCall)> {
        let places = self.calls.get_mut(id)?;
        let is_waiting = |(message, part): &(usize, usize)| matches!(&self.messages[*message].parts[*part], Part::Tool(call) if call.status == Status::Running);
        places.retain(is_waiting);
        let latest = places.last()?.0;
        let (message, part) = places[places.partition_point(|(message, _)| *message < latest)];
        match &mut self.messages[message].parts[part] {
            Part::Tool(call) => Some((message, call)),
            _ => None,
        }
    }

    /// Gives a result to its call, and says which message that is in. A result whose call is not
    /// in the log is kept as a call of its own.
    pub fn answer(&mut self, id: &str, fill: impl FnOnce(&mut ToolCall)) -> Option<usize> {
        if let Some((position, call)) = self.waiting(id) {
            call.status = Status::Completed;
            fill(call);
            return Some(position);
        }
        let mut orphan = ToolCall { name: ToolCall::ORPHAN.into(), ..ToolCall::default() };
        fill(&mut orphan);
        self.held.push(orphan.into());
        None
    }

    /// Adds parts to the message at `position`, or holds them if there is none.
    pub fn extend(&mut self, position: Option<usize>, parts: impl IntoIterator<Item = Part>) {
        position.map_or(&mut self.held, |position| &mut self.messages[position].parts).extend(parts);
    }

    /// Gives the held parts to a message that has started already.
    pub fn release(&mut self, position: usize) {
        self.messages[position].parts.append(&mut self.held);
    }

    pub fn finish(mut self) -> Vec<Message> {
        if let Some(last) = self.messages.last_mut() {
            last.parts.append(&mut self.held);
        }
        self.messages
    }
}
