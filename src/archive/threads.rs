//! The threads of a conversation between people, whose messages may be interleaved.

use std::collections::BTreeMap;

use crate::store::MessageOutline;
use crate::transcript::Number;

/// A thread is known by the number of the message that opened it.
pub struct Threads {
    /// The thread of each reply.
    openers: BTreeMap<Number, Number>,
    /// The messages of each thread, in order. An opener that is not shown is not among them.
    members: BTreeMap<Number, Vec<Number>>,
}

impl Threads {
    pub(super) fn new<'a>(shown: impl Iterator<Item = &'a MessageOutline>) -> Self {
        let mut openers = BTreeMap::new();
        let mut members: BTreeMap<Number, Vec<Number>> = BTreeMap::new();
        // In a conversation with a model, `reply_to` marks a branch, and messages have no authors.
        for message in shown.filter(|message| message.author.is_some()) {
            let mut opener = message.number;
            if let Some(answered) = message.reply_to.filter(|answered| *answered < message.number) {
                opener = openers.get(&answered).copied().unwrap_or(answered);
                openers.insert(message.number, opener);
            }
            members.entry(opener).or_default().push(message.number);
        }
        members.retain(|opener, members| *members != [*opener]);
        Self { openers, members }
    }

    /// The opener and the messages of the thread that a message opens or replies in.
    pub fn of(&self, number: Number) -> Option<(Number, &[Number])> {
        let opener = self.openers.get(&number).copied().unwrap_or(number);
        Some((opener, self.members.get(&opener)?))
    }
}
