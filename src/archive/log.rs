//! A transcript in its place in the archive.

use std::sync::Arc;

use super::{ArticleId, LogId, Names, Origin};
use crate::config::{Config, Exposure};
use crate::load::Named;
use crate::redact::Redacted;
use crate::route;
use crate::transcript::{Message, Number, Range, Transcript};

pub struct Log {
    pub name: String,
    pub title: String,
    pub transcript: Arc<Redacted<Transcript>>,
    pub exposure: Exposure,
    pub parent: Option<LogId>,
    pub subagents: Vec<LogId>,
    /// In order of range.
    pub backlinks: Vec<Backlink>,
    /// How far the widest of them reaches past its first message.
    widest: Number,
}

/// A place in an article that refers to some of a transcript's messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Backlink {
    pub range: Range,
    pub article: ArticleId,
    pub origin: Origin,
}

/// The logs, with no backlinks yet.
pub fn all(transcripts: &[Named], names: &Names, config: &Config) -> Vec<Log> {
    let log = |named: &Named| {
        let own_title = config.transcripts.named(&named.name).and_then(|own| own.title.as_ref());
        Log {
            name: named.name.clone(),
            title: own_title.or(named.transcript.header.title.as_ref()).unwrap_or(&named.name).clone(),
            transcript: Arc::clone(&named.transcript),
            exposure: config.transcripts.exposure(&named.name),
            parent: named.parent.as_deref().and_then(|parent| names.find(parent)),
            subagents: Vec::new(),
            backlinks: Vec::new(),
            widest: 0,
        }
    };
    let mut logs: Vec<_> = transcripts.iter().map(log).collect();
    for index in 0..logs.len() {
        if let Some(parent) = logs[index].parent {
            logs[parent.0].subagents.push(LogId(index));
        }
    }
    logs
}

impl Log {
    /// The messages in `range` that the site shows.
    pub fn messages(&self, range: Range) -> impl DoubleEndedIterator<Item = &Message> {
        self.transcript.within(range).iter()
    }

    /// How many messages the site shows.
    pub fn len(&self) -> usize {
        self.transcript.messages.len()
    }

    /// The first number of each page that has a message on it.
    pub fn pages(&self) -> Vec<Number> {
        let first_from = |first| {
            self.messages(Range { first, last: Number::MAX })
                .next()
                .map(|message| route::page_of(message.number))
        };
        std::iter::successors(first_from(0), |page| first_from(page.last.checked_add(1)?))
            .map(|page| page.first)
            .collect()
    }

    pub(super) fn sort_backlinks(&mut self) {
        self.backlinks.sort_unstable();
        self.widest = self
            .backlinks
            .iter()
            .map(|backlink| backlink.range.last - backlink.range.first)
            .max()
            .unwrap_or(0);
    }

    /// The backlinks to any message in `range`.
    pub fn backlinks(&self, range: Range) -> impl Iterator<Item = &Backlink> {
        let start = self
            .backlinks
            .partition_point(|backlink| backlink.range.first < range.first.saturating_sub(self.widest));
        let near =
            self.backlinks[start..].iter().take_while(move |backlink| backlink.range.first <= range.last);
        near.filter(move |backlink| backlink.range.overlaps(range))
    }

    /// The message whose call started the conversation with this ID.
    pub fn call_of(&self, subagent: &str) -> Option<&Message> {
        self.messages(Range::ALL)
            .find(|message| message.calls().any(|call| call.subagent.as_deref() == Some(subagent)))
    }
}
