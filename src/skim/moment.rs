//! The things that happen in a conversation, picked out of its messages and not yet shortened.

use std::collections::HashSet;

use super::Selection;
use crate::transcript::action::CallAction;
use crate::transcript::script::{self, Script};
use crate::transcript::{ErrorText, Kind, Message, Number, Outcome, Part, Role, Status, ToolCall};

/// A silence of this many seconds is worth telling of.
pub const LONG_GAP: i64 = 30 * 60;
/// How many prompts, and how much of each, are searched for the name of a command that passes.
const RECENT_PROMPTS: usize = 5;
const PROMPT_BYTES: usize = 2000;

#[derive(Clone)]
pub struct Moment<'a> {
    /// The message that it is in. There are several, in order, once repeats have been [`merged`].
    pub numbers: Vec<Number>,
    /// The first of those messages.
    pub message: &'a Message,
    pub event: MomentEvent<'a>,
}

#[derive(Clone)]
pub enum MomentEvent<'a> {
    /// What a person sent.
    Prompt(&'a str),
    /// What a subagent was asked to do.
    Task(&'a str),
    /// What the model said on its way to a call, or what a bot posted in a thread.
    Remark(&'a str),
    /// What the model said when it had no call left to make.
    Conclusion(&'a str),
    Failure(FailedCall<'a>),
    /// A command passed that had failed before. Or a test, or a command that the person named, was the
    /// first to pass after an edit.
    Pass(&'a ToolCall),
    /// The files that were changed, each with how often it was changed.
    Edit(Vec<(&'a str, usize)>),
    Subagent(&'a ToolCall),
    /// A question that the person answered.
    Answer(&'a ToolCall),
    Declined(&'a ToolCall),
    /// The step was interrupted or failed, perhaps with a reason.
    Stop(Option<&'a str>),
    Compaction,
    /// The seconds since the message before.
    Gap(u64),
}

#[derive(Clone)]
pub struct FailedCall<'a> {
    pub call: &'a ToolCall,
    pub error: Option<ErrorText>,
}

impl Moment<'_> {
    pub fn first(&self) -> Number {
        self.numbers[0]
    }

    pub fn last(&self) -> Number {
        self.numbers[self.numbers.len() - 1]
    }
}

impl FailedCall<'_> {
    /// Equal for two failures that would read the same.
    pub fn identity(&self) -> (String, Option<i64>, Option<&str>) {
        let line = self.error.as_ref().map(|error| error.line.as_str());
        (self.call.subject().into_owned(), self.call.exit, line)
    }
}

/// The moments of a selection, in order.
pub fn all(selection: &Selection) -> Vec<Moment<'_>> {
    let mut finder = EventFinder { is_subagent: selection.header.parent.is_some(), ..EventFinder::default() };
    let mut moments: Vec<Moment> = Vec::new();
    let mut previous = None;
    for message in &selection.messages {
        // A repeated or an inherited message is not this conversation's own work.
        if matches!(message.kind, Some(Kind::Repeat | Kind::Inherited)) {
            continue;
        }
        let gap = previous.and_then(|previous| gap(previous, message));
        for event in gap.into_iter().chain(finder.events(message)) {
            moments.push(Moment { numbers: vec![message.number], message, event });
        }
        previous = Some(message);
    }
    moments
}

/// A long silence. It counts only between neighbours, since messages that were left out may have filled the time.
fn gap(previous: &Message, message: &Message) -> Option<MomentEvent<'static>> {
    let seconds = message.time?.as_second() - previous.time?.as_second();
    if previous.number + 1 == message.number && seconds >= LONG_GAP {
        return Some(MomentEvent::Gap(seconds.unsigned_abs()));
    }
    None
}

/// Finds the events of each message in turn, and remembers what makes a later pass worth reporting.
#[derive(Default)]
struct EventFinder<'a> {
    /// The start of each prompt so far.
    prompts: Vec<&'a str>,
    is_subagent: bool,
    /// The jobs that have failed and not passed since.
    failing: HashSet<String>,
    has_untested_edit: bool,
}

impl<'a> EventFinder<'a> {
    fn events(&mut self, message: &'a Message) -> Vec<MomentEvent<'a>> {
        match message.kind {
            Some(Kind::Compaction | Kind::Summary) => return vec![MomentEvent::Compaction],
            Some(Kind::Synthetic) if self.is_subagent && message.role == Role::User => {
                return message.texts().take(1).map(MomentEvent::Task).collect();
            }
            _ => {}
        }
        let has_stopped =
            matches!(message.kind, Some(Kind::Aborted | Kind::Error)) || message.error.is_some();
        let is_complete = !has_stopped && message.kind.is_none();
        let last_call = message.parts.iter().rposition(|part| part.as_call().is_some());

        let mut events = Vec::new();
        for (position, part) in message.parts.iter().enumerate() {
            match part {
                Part::Text { text } if message.is_prompt() => events.push(MomentEvent::Prompt(text)),
                Part::Text { text } if message.role == Role::Assistant => {
                    let is_final = is_complete && last_call.is_none_or(|call| call < position);
                    events.push(if is_final {
                        MomentEvent::Conclusion(text)
                    } else {
                        MomentEvent::Remark(text)
                    });
                }
                Part::Text { text } if message.is_from_bot() => events.push(MomentEvent::Remark(text)),
                Part::Interjection { text } => events.push(MomentEvent::Prompt(text)),
                Part::Tool(call) if !message.repeats_result(call) => events.extend(self.call(call)),
                _ => {}
            }
        }
        if has_stopped {
            events.push(MomentEvent::Stop(message.error.as_deref()));
        }
        for event in &events {
            if let MomentEvent::Prompt(text) = event {
                self.prompts.push(&text[..text.floor_char_boundary(PROMPT_BYTES)]);
            }
        }
        events
    }

    fn call(&mut self, call: &'a ToolCall) -> Option<MomentEvent<'a>> {
        match call.outcome {
            Outcome::Failed { .. } => {
                self.failing.extend(jobs(call).pop());
                return Some(MomentEvent::Failure(FailedCall { call, error: call.error() }));
            }
            Outcome::Passed { .. } => return self.pass(call),
            Outcome::Declined => return Some(MomentEvent::Declined(call)),
            Outcome::Cancelled => return None,
            Outcome::Unknown => {}
        }
        let files = call.changed_files();
        if !files.is_empty() && call.status == Status::Completed {
            self.has_untested_edit = true;
            return Some(MomentEvent::Edit(files.into_iter().map(|file| (file, 1)).collect()));
        }
        if call.subagent.is_some() || matches!(call.action(), CallAction::Subagent { .. }) {
            return Some(MomentEvent::Subagent(call));
        }
        if call.answers.is_empty() { None } else { Some(MomentEvent::Answer(call)) }
    }

    fn pass(&mut self, call: &'a ToolCall) -> Option<MomentEvent<'a>> {
        let mut is_news = false;
        for job in jobs(call) {
            is_news |= self.failing.remove(&job);
        }
        if self.has_untested_edit && (call.outcome.line().is_some() || self.was_named(call)) {
            (is_news, self.has_untested_edit) = (true, false);
        }
        if is_news { Some(MomentEvent::Pass(call)) } else { None }
    }

    /// Whether a recent prompt names the command, as one does that reports its failure. A program's
    /// name alone, such as `make`, may be an ordinary word.
    fn was_named(&self, call: &ToolCall) -> bool {
        let is_named =
            |job: &String| self.prompts.iter().rev().take(RECENT_PROMPTS).any(|text| text.contains(job));
        jobs(call).iter().any(|job| job.contains(' ') && !is_bookkeeping(job) && is_named(job))
    }
}

/// Whether a job only records work, so that its success says nothing of that work.
pub fn is_bookkeeping(job: &str) -> bool {
    // `git` may stand behind a wrapper.
    job.split(' ').any(|word| word == "git")
}

/// What each program in a call was run for, as `go test` or `npm run lint`. Options and further
/// arguments are left out, since a second try often changes them.
pub fn jobs(call: &ToolCall) -> Vec<String> {
    let Some(command) = call.command() else { return Vec::new() };
    let job = |run: &&str| {
        let words: Vec<_> = script::words(run).filter(|word| !word.starts_with('-')).take(3).collect();
        let length = if matches!(words.get(1), Some(&("run" | "exec"))) { 3 } else { 2 };
        words[..length.min(words.len())].join(" ")
    };
    Script::parse(&command).runs.iter().map(job).collect()
}

/// Makes one moment of a run of edits, of a compaction and its summary, and of a failure that comes
/// again with nothing but edits in between.
pub fn merged<'a>(moments: impl IntoIterator<Item = Moment<'a>>) -> Vec<Moment<'a>> {
    let mut merged: Vec<Moment> = Vec::new();
    for moment in moments {
        let earlier = match (&moment.event, &mut merged[..]) {
            (MomentEvent::Failure(_), [.., earlier, Moment { event: MomentEvent::Edit(_), .. }]) => {
                Some(earlier)
            }
            (_, [.., earlier]) => Some(earlier),
            (_, []) => None,
        };
        if !earlier.is_some_and(|earlier| absorb(earlier, &moment)) {
            merged.push(moment);
        }
    }
    merged
}

/// Adds `later` to `earlier` if they are the same thing twice, and says whether they were.
pub fn absorb<'a>(earlier: &mut Moment<'a>, later: &Moment<'a>) -> bool {
    let is_adjacent = earlier.last().saturating_add(1) == later.first();
    match (&mut earlier.event, &later.event) {
        (MomentEvent::Edit(files), MomentEvent::Edit(more)) => {
            for (file, count) in more {
                match files.iter_mut().find(|(known, _)| known == file) {
                    Some((_, total)) => *total += count,
                    None => files.push((file, *count)),
                }
            }
        }
        (MomentEvent::Failure(one), MomentEvent::Failure(other)) if one.identity() == other.identity() => {}
        (MomentEvent::Compaction, MomentEvent::Compaction) if is_adjacent => {}
        _ => return false,
    }
    earlier.numbers.extend(&later.numbers);
    earlier.numbers.dedup();
    true
}
