//! Stretches of debugging: from a command's failure to where that command next passes.

use std::collections::HashMap;

use jiff::Timestamp;

use super::Selection;
use super::moment::{self, FailedCall, LONG_GAP, Moment, MomentEvent};
use crate::transcript::{ErrorText, Message, Number, Range, ToolCall};

/// The model's account is sought in this many messages after the pass, or with none, after the last failure.
const MOST_AFTER_PASS: Number = 10;
const MOST_AFTER_FAILURE: Number = 40;

pub struct FailingStretch<'a> {
    /// In order. There is at least one.
    pub failures: Vec<CommandFailure<'a>>,
    /// The message and the call in which the command passed, if it did.
    pub pass: Option<(Number, &'a ToolCall)>,
    /// The last message that belongs to it.
    pub last: Number,
}

pub struct CommandFailure<'a> {
    pub call: &'a ToolCall,
    pub error: ErrorText,
    pub number: Number,
    pub time: Option<Timestamp>,
}

/// The stretches of a selection, in the order in which they start. Those of two commands may overlap.
pub fn all(selection: &Selection) -> Vec<FailingStretch<'_>> {
    let mut moments = moment::all(selection);
    moments.retain(|moment| !moment.message.abandoned);
    let mut stretches: Vec<FailingStretch> = Vec::new();
    // For each job that is failing, the position of its stretch.
    let mut open = HashMap::new();
    for (position, moment) in moments.iter().enumerate() {
        let number = moment.first();
        match &moment.event {
            MomentEvent::Failure(FailedCall { call, error: Some(error) }) => {
                let Some(job) = moment::jobs(call).pop().filter(|job| !moment::is_bookkeeping(job)) else {
                    continue;
                };
                let own = *open.entry(job).or_insert(stretches.len());
                if own == stretches.len() {
                    stretches.push(FailingStretch { failures: Vec::new(), pass: None, last: number });
                }
                let failure =
                    CommandFailure { call, error: error.clone(), number, time: moment.message.time };
                stretches[own].failures.push(failure);
                stretches[own].last = account(&moments[position..], MOST_AFTER_FAILURE).unwrap_or(number);
            }
            MomentEvent::Pass(call) => {
                for own in moment::jobs(call).iter().filter_map(|job| open.remove(job)) {
                    stretches[own].pass = Some((number, call));
                    stretches[own].last = account(&moments[position..], MOST_AFTER_PASS).unwrap_or(number);
                }
            }
            _ => {}
        }
    }
    stretches
}

/// The conclusion that soon follows the first of `moments`, before the person says anything more.
fn account(moments: &[Moment], most: Number) -> Option<Number> {
    let start = moments.first()?.first();
    let is_near =
        |moment: &&Moment| moment.first() - start <= most && !matches!(moment.event, MomentEvent::Prompt(_));
    let mut near = moments.iter().take_while(is_near);
    Some(near.find(|moment| matches!(moment.event, MomentEvent::Conclusion(_)))?.first())
}

impl Selection {
    pub fn within(&self, range: Range) -> &[Message] {
        let rest = &self.messages[self.messages.partition_point(|message| message.number < range.first)..];
        &rest[..rest.partition_point(|message| message.number <= range.last)]
    }
}

/// The seconds from the first of the messages to the last without any breaks, unless they lack times.
pub fn working_seconds(messages: &[Message]) -> Option<u64> {
    /// An agent that is silent this long is waiting for someone to allow a call.
    const LONGEST_STEP: i64 = 3 * 60 * 60;
    let mut timed = messages.iter().filter_map(|message| Some((message, message.time?)));
    let (_, mut previous) = timed.next()?;
    let mut seconds = 0;
    for (message, time) in timed {
        let wait = time.as_second() - previous.as_second();
        let shortest_break = if message.is_prompt() { LONG_GAP } else { LONGEST_STEP };
        if (0..shortest_break).contains(&wait) {
            seconds += wait.unsigned_abs();
        }
        previous = time;
    }
    Some(seconds)
}
