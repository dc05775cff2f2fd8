//! Which messages of a conversation to keep. Every message is numbered first, so a filter comes down
//! to ranges of numbers, and those are all that the stored file remembers of it.

use std::str::FromStr;

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::session::Session;
use crate::text::time::{When, WrittenTime};
use crate::transcript::formats::slack;
use crate::transcript::{Message, Number, Range};

/// A message is kept if it meets all that is given.
#[derive(Clone, Default, PartialEq)]
pub struct MessageFilter {
    pub range: Option<Range>,
    pub since: Option<Timestamp>,
    /// The first moment that is left out.
    pub before: Option<Timestamp>,
    pub thread: Option<ThreadLink>,
}

/// A Slack thread, as a permalink or a `ts` names it.
#[derive(Clone, PartialEq)]
pub struct ThreadLink {
    /// The ID that a permalink gives.
    pub channel: Option<String>,
    /// The time of any message in it.
    pub sent: Timestamp,
}

impl MessageFilter {
    /// Keeps what was sent from one date or time up to and including another. Both are in `zone`
    /// unless they name an offset.
    pub fn between(since: Option<&str>, until: Option<&str>, zone: &TimeZone) -> Result<Self> {
        let parse = |text: &str| {
            let when = When::parse(text, zone).ok();
            when.with_context(|| {
                format!("`{text}` is not a date or a time such as `2026-03-09` or `2026-03-09 14:30`")
            })
        };
        let mut filter = Self::default();
        if let Some(text) = since {
            filter.since = Some(parse(text)?.time);
        }
        if let Some(text) = until {
            filter.before = Some(end_of(text, parse(text)?, zone).context("`--until` is too far ahead")?);
        }
        if filter.since.zip(filter.before).is_some_and(|(since, before)| since >= before) {
            bail!("`--since` is later than `--until`");
        }
        Ok(filter)
    }

    /// The numbers to keep, or none for all. `messages` are in the log's order, under their frozen numbers.
    pub fn ranges(&self, messages: &[&Message]) -> Result<Vec<Range>> {
        if let Some(range) = self.range {
            check_range(messages, range)?;
        }
        let has_span = self.since.is_some() || self.before.is_some();
        if !has_span && self.thread.is_none() {
            return Ok(Vec::from_iter(self.range));
        }
        let opener = self.thread.as_ref().map(|thread| thread.opener(messages)).transpose()?;
        let mut ranges = Vec::new();
        let mut time = None;
        for message in messages {
            // Some tools give a time only to prompts.
            time = message.time.or(time);
            let is_in_span = !has_span || time.is_some_and(|time| self.is_in_span(time));
            let is_in_thread =
                opener.is_none_or(|opener| opener == message.reply_to.unwrap_or(message.number));
            if is_in_span && is_in_thread && self.range.is_none_or(|range| range.contains(message.number)) {
                ranges.push(Range::single(message.number));
            }
        }
        if ranges.is_empty() {
            let times = || messages.iter().filter_map(|message| message.time);
            let Some((first, last)) = times().min().zip(times().max()) else {
                bail!("the conversation's messages have no times; choose them with `--range`");
            };
            bail!(
                "no message meets all that was asked for; the conversation runs from {first:.0} to {last:.0}"
            );
        }
        Range::join(&mut ranges);
        Ok(ranges)
    }

    /// Whether a conversation went on at any time between `since` and `before`.
    pub fn overlaps(&self, session: &Session) -> bool {
        let (first, last) = (session.started.or(session.updated), session.updated.or(session.started));
        self.since.is_none_or(|since| last.is_some_and(|last| since <= last))
            && self.before.is_none_or(|before| first.is_some_and(|first| first < before))
    }

    fn is_in_span(&self, time: Timestamp) -> bool {
        self.since.is_none_or(|since| since <= time) && self.before.is_none_or(|before| time < before)
    }
}

/// The end of the day, minute or second that `text` names.
fn end_of(text: &str, when: When, zone: &TimeZone) -> Option<Timestamp> {
    let Some(clock) = WrittenTime::in_value(text)?.clock else {
        return zone.to_timestamp(when.date.tomorrow().ok()?.into()).ok();
    };
    Timestamp::from_second(when.time.as_second() + if clock.second.is_some() { 1 } else { 60 }).ok()
}

fn check_range(messages: &[&Message], range: Range) -> Result<()> {
    let numbers = || messages.iter().map(|message| message.number);
    if !numbers().any(|number| range.contains(number)) {
        let (first, last) = (numbers().min().unwrap_or(0), numbers().max().unwrap_or(0));
        bail!("the conversation has no messages in {range}; its numbers run from {first} to {last}");
    }
    Ok(())
}

impl ThreadLink {
    /// The number of the message that opens it.
    fn opener(&self, messages: &[&Message]) -> Result<Number> {
        match messages.iter().find(|message| message.time == Some(self.sent)) {
            Some(message) => Ok(message.reply_to.unwrap_or(message.number)),
            None => bail!(
                "the conversation has no message from {}, which `--thread` names; it may be in another channel, or outside the export's dates",
                self.sent
            ),
        }
    }
}

impl FromStr for ThreadLink {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const DECIMALS: usize = 6;
        let path = text.trim().split(['?', '#']).next().unwrap_or_default().trim_end_matches('/');
        let (folders, last) = path.rsplit_once('/').unwrap_or(("", path));
        // A permalink ends with `p` and the `ts` without its point.
        let ts = match last
            .strip_prefix('p')
            .and_then(|digits| digits.split_at_checked(digits.len().checked_sub(DECIMALS)?))
        {
            Some((seconds, fraction)) => format!("{seconds}.{fraction}"),
            None => last.to_owned(),
        };
        let sent = slack::time(&ts)
            .ok_or("give the link that Slack's \"Copy link\" makes, or a `ts` such as `1773054127.000200`")?;
        Ok(Self { channel: folders.split_once("/archives/").map(|(_, id)| id.to_owned()), sent })
    }
}
