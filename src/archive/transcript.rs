//! A transcript in its place in the archive.

use std::sync::{Arc, OnceLock};

use jiff::Timestamp;

use super::backlinks::{Backlink, Backlinks};
use super::incident_spans::IncidentSpan;
use super::threads::Threads;
use super::{Audience, Chapter, Names, SeriesEntry, Spending, TranscriptId, route};
use crate::base::diagnostic::Diagnostic;
use crate::base::fingerprint;
use crate::config::{Config, Exposure, Publish};
use crate::store::{MessageOutline, NamedTranscript, Outline, SubagentCall};
use crate::transcript::{Kind, Message, Number, Range, Relation};

pub struct LinkedTranscript {
    /// What addresses, pages and the index call it. This is `citation_name`, unless that would give
    /// away something that is not published.
    pub name: String,
    /// What the author calls it.
    pub citation_name: String,
    /// Its file, relative to the site's root.
    pub path: String,
    pub title: String,
    /// Covers every message, published or not.
    pub outline: Arc<Outline>,
    /// Private, so that text leaves the archive only through [`LinkedTranscript::read`].
    pub(super) source: Arc<NamedTranscript>,
    pub exposure: Exposure,
    pub parent: Option<TranscriptId>,
    pub subagents: Vec<TranscriptId>,
    /// The transcript in which this one begins, if it was forked or reverted.
    pub earlier: Option<TranscriptId>,
    pub backlinks: Backlinks,
    /// The cases of its series, in order of place and then of slug.
    pub series: Vec<SeriesEntry>,
    pub(super) chapters: OnceLock<Vec<Chapter>>,
    pub(super) incident_spans: OnceLock<Vec<IncidentSpan>>,
    threads: OnceLock<Threads>,
    /// The numbers that go out, in order and not touching.
    published: Vec<Range>,
    /// The numbers that this archive shows: all of them to the author, and `published` to anyone else.
    shown: Vec<Range>,
    summary: OnceLock<ShownFacts>,
    /// Changes whenever its messages, or which of them go out, may have.
    pub revision: u64,
}

/// Facts about all the shown messages. Every page of the transcript needs them, so they are worked out once.
struct ShownFacts {
    started: Option<Timestamp>,
    pages: Vec<Number>,
    failures: Vec<Number>,
    spending: Option<Spending>,
}

/// The transcripts, with no backlinks yet.
pub fn all(transcripts: &[Arc<NamedTranscript>], names: &Names, config: &Config) -> Vec<LinkedTranscript> {
    let transcript = |source: &Arc<NamedTranscript>| {
        let own_title = config.transcripts.named(&source.name).and_then(|own| own.title.as_ref());
        let task = source.outline.task.as_ref().map(|task| &task.title);
        let mut exposure = config.transcripts.exposure(&source.name);
        // An approval review repeats its parent's history, so it stays out unless a case cites it.
        if source.outline.header.relation == Some(Relation::ApprovalReview) {
            exposure.publish = Publish::Cited;
        }
        LinkedTranscript {
            name: source.name.clone(),
            citation_name: source.name.clone(),
            path: source.path.clone(),
            title: own_title
                .or(source.outline.header.title.as_ref())
                .or(task)
                .unwrap_or(&source.name)
                .clone(),
            outline: Arc::clone(&source.outline),
            source: Arc::clone(source),
            exposure,
            parent: source.parent.as_deref().and_then(|parent| names.find(parent)),
            subagents: Vec::new(),
            earlier: source.earlier.as_deref().and_then(|earlier| names.find(earlier)),
            backlinks: Backlinks::default(),
            series: Vec::new(),
            chapters: OnceLock::new(),
            incident_spans: OnceLock::new(),
            threads: OnceLock::new(),
            summary: OnceLock::new(),
            published: vec![Range::ALL],
            shown: vec![Range::ALL],
            revision: fingerprint::of(&(source.revision, &source.name, &source.parent, &source.earlier)),
        }
    };
    let mut transcripts: Vec<_> = transcripts.iter().map(transcript).collect();
    for index in 0..transcripts.len() {
        if let Some(parent) = transcripts[index].parent {
            transcripts[parent.0].subagents.push(TranscriptId(index));
        }
    }
    transcripts
}

impl LinkedTranscript {
    /// With `publish = "cited"`, publishes only what the backlinks that `publishes` accepts lead to.
    pub(super) fn limit_to_published(&mut self, audience: Audience, publishes: impl Fn(&Backlink) -> bool) {
        if self.exposure.publish != Publish::Cited {
            return;
        }
        self.published = self.published_by(publishes);
        if audience != Audience::Author {
            self.shown.clone_from(&self.published);
            self.summary.take();
        }
        self.revision = fingerprint::of(&(self.revision, &self.published));
    }

    /// The numbers that the backlinks which `publishes` accepts would publish, in order and not touching.
    pub(super) fn published_by(&self, publishes: impl Fn(&Backlink) -> bool) -> Vec<Range> {
        let mut cited = Vec::new();
        for backlink in self.backlinks.all() {
            if publishes(backlink) {
                cited.push(backlink.range);
            }
        }
        self.published_with(cited)
    }

    /// What goes out when `cited` is cited: those messages, their context, and the original of each
    /// cited repeat, which has no text of its own. In order and not touching.
    fn published_with(&self, mut cited: Vec<Range>) -> Vec<Range> {
        Range::join(&mut cited);
        let context = self.exposure.context;
        let mut published = Vec::new();
        for range in cited {
            published.push(Range {
                first: range.first.saturating_sub(context),
                last: range.last.saturating_add(context),
            });
            let originals = self.outline.within(range).iter().filter_map(|message| message.repeats);
            published.extend(originals.map(Range::single));
        }
        Range::join(&mut published);
        published
    }

    /// How many messages a citation of `range` publishes that are not among `published`.
    pub(super) fn added_by(&self, range: Range, published: &[Range]) -> usize {
        let mut added = 0;
        for range in self.published_with(vec![range]) {
            let already: usize = self.runs(published, range).map(<[_]>::len).sum();
            added += self.outline.within(range).len() - already;
        }
        added
    }

    /// The text of the messages in `range` that the archive shows. Pages and the index get text only
    /// from here, so this is where `publish` applies.
    pub fn read(&self, range: Range) -> Result<Vec<Message>, Diagnostic> {
        let mut messages = Vec::new();
        for run in clipped(&self.shown, range) {
            messages.append(&mut self.source.read(run)?);
        }
        // A call that waits on a command has a copy of it, from a message that may not be published.
        if self.exposure.publish == Publish::Cited {
            for call in messages.iter_mut().flat_map(Message::calls_mut) {
                if let Some(started) = &mut call.continues {
                    started.command = format!("(the command of message {})", started.message);
                }
            }
        }
        Ok(messages)
    }

    pub fn read_one(&self, number: Number) -> Result<Option<Message>, Diagnostic> {
        Ok(self.read(Range::single(number))?.pop())
    }

    /// Reads no more than the first `most` of the messages in `range`.
    pub fn read_first(&self, range: Range, most: usize) -> Result<Vec<Message>, Diagnostic> {
        match self.shown(range).take(most).last() {
            Some(last) => self.read(Range { last: last.number, ..range }),
            None => Ok(Vec::new()),
        }
    }

    /// Changes whenever what [`LinkedTranscript::read`] gives for `range` does. It costs no reading.
    pub fn fingerprint(&self, range: Range) -> u64 {
        let runs: Vec<_> = clipped(&self.shown, range).map(|run| self.source.fingerprint(run)).collect();
        fingerprint::of(&runs)
    }

    /// The outlines of the messages in `range` that the archive shows.
    pub fn shown(&self, range: Range) -> impl DoubleEndedIterator<Item = &MessageOutline> {
        self.runs(&self.shown, range).flatten()
    }

    /// From the first to the last of the numbers in `range` that the archive shows.
    pub fn shown_extent(&self, range: Range) -> Option<Range> {
        Some(Range { first: self.shown(range).next()?.number, last: self.shown(range).next_back()?.number })
    }

    /// How many messages in `range` the archive shows.
    pub fn count(&self, range: Range) -> usize {
        self.runs(&self.shown, range).map(<[_]>::len).sum()
    }

    /// The runs of messages that the public sees.
    pub fn published(&self) -> impl Iterator<Item = &[MessageOutline]> {
        self.runs(&self.published, Range::ALL).filter(|run| !run.is_empty())
    }

    fn runs<'a>(
        &'a self,
        ranges: &'a [Range],
        within: Range,
    ) -> impl DoubleEndedIterator<Item = &'a [MessageOutline]> {
        clipped(ranges, within).map(|range| self.outline.within(range))
    }

    pub fn published_count(&self) -> usize {
        self.published().map(<[_]>::len).sum()
    }

    pub fn is_published(&self, number: Number) -> bool {
        self.runs(&self.published, Range::single(number)).next().is_some()
    }

    /// How many messages the archive shows.
    pub fn len(&self) -> usize {
        self.count(Range::ALL)
    }

    /// The first time that a shown message has.
    pub fn started(&self) -> Option<Timestamp> {
        self.summary().started
    }

    /// The numbers of the shown messages in which something went wrong, in order.
    pub fn failures(&self) -> &[Number] {
        &self.summary().failures
    }

    /// What the shown messages took.
    pub fn spending(&self) -> Option<Spending> {
        self.summary().spending
    }

    /// The address of the first shown message that is not inherited, or else of the front page.
    pub fn opening_address(&self) -> String {
        match self.shown(Range::ALL).find(|message| message.kind != Some(Kind::Inherited)) {
            Some(first) => route::messages(&self.name, Range::single(first.number)),
            None => route::transcript(&self.name),
        }
    }

    /// Whether it has a page. A transcript that publishes nothing has none, so not even its title goes out.
    pub fn is_listed(&self) -> bool {
        !self.shown.is_empty()
    }

    /// Whether an address below the transcript's own, such as `100/#m160`, leads somewhere.
    pub(super) fn has_page(&self, address: &str) -> bool {
        if let Some((_, digits)) = address.rsplit_once("#m")
            && let Ok(number) = digits.parse()
        {
            return self.count(Range::single(number)) > 0;
        }
        let page = address.split_once('/').map_or(address, |(page, _)| page);
        match page.parse() {
            Ok(first) => self.count(route::page_of(first)) > 0,
            Err(_) => self.is_listed(),
        }
    }

    /// The first number of each page that has a message on it.
    pub fn pages(&self) -> &[Number] {
        &self.summary().pages
    }

    fn summary(&self) -> &ShownFacts {
        self.summary.get_or_init(|| ShownFacts {
            started: self.shown(Range::ALL).find_map(|message| message.time),
            pages: self.find_pages(),
            failures: self
                .shown(Range::ALL)
                .filter(|shown| shown.has_failure)
                .map(|shown| shown.number)
                .collect(),
            spending: Spending::of(self.shown(Range::ALL)),
        })
    }

    fn find_pages(&self) -> Vec<Number> {
        let mut pages = Vec::new();
        let mut rest = Range::ALL;
        while let Some(message) = self.shown(rest).next() {
            let page = route::page_of(message.number);
            pages.push(page.first);
            let Some(next) = page.last.checked_add(1) else { break };
            rest.first = next;
        }
        pages
    }

    /// The call, in a shown message, that started the conversation with this ID.
    pub fn call_of(&self, subagent: &str) -> Option<&SubagentCall> {
        let mut calls = self.outline.subagent_calls.iter().filter(|call| call.subagent == subagent);
        calls.find(|call| self.count(Range::single(call.number)) > 0)
    }

    /// The threads among the shown messages.
    pub fn threads(&self) -> &Threads {
        self.threads.get_or_init(|| Threads::new(self.shown(Range::ALL)))
    }
}

/// The parts of sorted `ranges` that lie `within` another.
pub(super) fn clipped(ranges: &[Range], within: Range) -> impl DoubleEndedIterator<Item = Range> {
    let ranges = &ranges[ranges.partition_point(|range| range.last < within.first)..];
    let ranges = &ranges[..ranges.partition_point(|range| range.first <= within.last)];
    ranges
        .iter()
        .map(move |range| Range { first: range.first.max(within.first), last: range.last.min(within.last) })
}
