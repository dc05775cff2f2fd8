//! The messages that one article's claims are held against. Each is read once.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::ops::Deref;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::number::LogNumber;
use crate::archive::claim_result::MessagePlace;
use crate::archive::{Article, Cited, Origin, TranscriptId};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::check::Context;
use crate::store::NamedTranscript;
use crate::text::english;
use crate::transcript::{Message, Number, Piece, Range, Role};

/// The most messages that a claim may cite and still be checked. In more, nearly any name or number turns up
/// by chance.
const MOST_MESSAGES: usize = 60;

pub struct ClaimEvidence<'a> {
    context: &'a Context<'a>,
    pub article: &'a Article,
    read: RefCell<HashMap<(TranscriptId, Number), Rc<MessageText>>>,
}

/// A message, and the reference that leads to its transcript.
#[derive(Clone)]
pub struct CitedMessage {
    pub origin: Origin,
    text: Rc<MessageText>,
}

/// A message with its text split into pieces, and what the checks have worked out from that text so far.
pub struct MessageText {
    pub transcript: TranscriptId,
    pub message: Message,
    pub pieces: Vec<Piece<'static>>,
    /// Whether it is in a subagent's transcript, where the "user" is the model that started it.
    pub is_of_subagent: bool,
    /// Whether it may run a command without a tool call. Some agents write one in a fenced block, and are
    /// given its output as the next message.
    pub has_fenced_call: bool,
    pub numbers: OnceCell<Vec<LogNumber>>,
    stems: OnceCell<HashSet<String>>,
    lower_case: OnceCell<String>,
}

impl<'a> ClaimEvidence<'a> {
    pub fn new(context: &'a Context<'a>, article: &'a Article) -> Self {
        Self { context, article, read: RefCell::default() }
    }

    /// The messages that some references lead to. There are none if they are too many, or if a broken
    /// reference could have been the one that was meant.
    pub fn cited(&self, origins: &[Origin]) -> Result<Vec<CitedMessage>, Diagnostic> {
        let ranges = self.article.ranges(origins);
        let count = |(_, transcript, range): &(Origin, TranscriptId, Range)| {
            self.transcript(*transcript).outline.within(*range).len()
        };
        if ranges.iter().map(count).sum::<usize>() > MOST_MESSAGES {
            return Ok(Vec::new());
        }
        let mut sources = Vec::new();
        let mut seen = BTreeSet::new();
        for (origin, transcript, range) in ranges {
            for message in self.transcript(transcript).outline.within(range) {
                if seen.insert((transcript, message.number)) {
                    sources.extend(self.read(origin, transcript, message.number, 1)?);
                }
            }
        }
        Ok(sources)
    }

    /// The other messages within `reach` of those cited, the nearest first. They are read as they are reached.
    pub fn nearby(
        &self,
        cited: &[CitedMessage],
        reach: Number,
    ) -> impl Iterator<Item = Result<CitedMessage, Diagnostic>> {
        /// One read of several messages costs much less than a read of each.
        const RUN: Number = 8;
        let mut seen: BTreeSet<_> =
            cited.iter().map(|source| (source.transcript, source.message.number)).collect();
        let mut order = Vec::new();
        for distance in 1..=reach {
            for source in cited {
                let number = source.message.number;
                for other in [number.saturating_sub(distance), number.saturating_add(distance)] {
                    if seen.insert((source.transcript, other)) {
                        order.push((source.origin, source.transcript, other));
                    }
                }
            }
        }
        order
            .into_iter()
            .filter_map(|(origin, transcript, number)| self.read(origin, transcript, number, RUN).transpose())
    }

    /// Whether `holds` is true of a message near those cited, or of one that the article cites elsewhere.
    /// An author may take something from there without citing it again.
    pub fn is_known_around(
        &self,
        cited: &[CitedMessage],
        holds: impl Fn(&CitedMessage) -> bool,
    ) -> Result<bool, Diagnostic> {
        const REACH: Number = 40;
        const MOST_REFERENCES: usize = 100;
        for source in self.nearby(cited, REACH) {
            if holds(&source?) {
                return Ok(true);
            }
        }
        for (origin, _) in self.article.references().take(MOST_REFERENCES) {
            if self.cited(&[origin])?.iter().any(&holds) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The numbers and times of the messages that a length of time may be measured from or to: those that
    /// the article cites, their neighbours, and the two ends of the transcript.
    pub fn moments(&self, transcript: TranscriptId) -> Vec<(Number, Timestamp)> {
        const MOST_REFERENCES: usize = 100;
        let outline = &self.transcript(transcript).outline;
        let mut numbers = BTreeSet::new();
        let references = self
            .article
            .references()
            .map(|(_, cited)| cited)
            .filter(|cited| cited.transcript == Some(transcript));
        for range in references.take(MOST_REFERENCES).map(|cited| cited.range).chain(outline.extent()) {
            for end in [range.first, range.last] {
                numbers.extend([end.saturating_sub(1), end, end.saturating_add(1)]);
            }
        }
        numbers.into_iter().filter_map(|number| Some((number, outline.message(number)?.time?))).collect()
    }

    /// The stems of the sentence that some citations are in, without repeats.
    pub fn stems_of_sentence(&self, origins: &[Origin]) -> Vec<String> {
        let citation = origins.iter().find_map(|origin| self.article.citation_at(*origin));
        let stems: BTreeSet<_> =
            citation.iter().flat_map(|citation| english::stems(&citation.sentence)).collect();
        stems.into_iter().collect()
    }

    pub fn label(&self, source: &CitedMessage) -> String {
        let cited =
            Cited { transcript: Some(source.transcript), range: Range::single(source.message.number) };
        self.context.archive.label(cited, Some(self.article))
    }

    pub fn label_all(&self, origins: &[Origin]) -> String {
        label_all(self.context, self.article, &self.article.ranges(origins))
    }

    fn transcript(&self, id: TranscriptId) -> &NamedTranscript {
        self.context.transcript(id)
    }

    /// Reads one message. A repeat has no text of its own, so it gives its original. If the message has not been
    /// read before, the others in its run of `run` numbers are read with it.
    fn read(
        &self,
        origin: Origin,
        transcript: TranscriptId,
        number: Number,
        run: Number,
    ) -> Result<Option<CitedMessage>, Diagnostic> {
        let stored = self.transcript(transcript);
        let Some(outline) = stored.outline.message(number) else { return Ok(None) };
        let number = outline.repeats.unwrap_or(number);
        let mut read = self.read.borrow_mut();
        if !read.contains_key(&(transcript, number)) {
            let first = number - number % run;
            for message in stored.read(Range { first, last: first.saturating_add(run - 1) })? {
                let entry = read.entry((transcript, message.number));
                entry.or_insert_with(|| Rc::new(MessageText::new(transcript, stored, message)));
            }
        }
        Ok(read.get(&(transcript, number)).map(|text| CitedMessage { origin, text: Rc::clone(text) }))
    }
}

/// The labels of some ranges, for a finding: `msg 12 or msg 14–16`.
pub fn label_all(context: &Context, article: &Article, ranges: &[(Origin, TranscriptId, Range)]) -> String {
    const MOST_NAMED: usize = 8;
    if ranges.len() > MOST_NAMED {
        return "the cited messages".to_owned();
    }
    let mut labels = Vec::new();
    for &(_, transcript, range) in ranges {
        labels.push(context.archive.label(Cited { transcript: Some(transcript), range }, Some(article)));
    }
    labels.join(" or ")
}

impl CitedMessage {
    pub fn place(&self, piece: usize, spans: impl IntoIterator<Item = Span>) -> MessagePlace {
        MessagePlace {
            origin: self.origin,
            number: self.message.number,
            piece,
            spans: spans.into_iter().collect(),
        }
    }
}

impl Deref for CitedMessage {
    type Target = MessageText;

    fn deref(&self) -> &MessageText {
        &self.text
    }
}

impl MessageText {
    fn new(transcript: TranscriptId, stored: &NamedTranscript, message: Message) -> Self {
        let own = |piece: Piece| Piece {
            text: piece.text.into_owned().into(),
            voice: piece.voice,
            call: piece.call,
        };
        let next = stored.outline.message(message.number.saturating_add(1));
        let has_fenced_call = next.is_some_and(|next| next.role != Role::Assistant && !next.is_request)
            && message.calls().next().is_none()
            && message.texts().any(|text| text.contains("```"));
        Self {
            has_fenced_call,
            transcript,
            pieces: message.pieces().into_iter().map(own).collect(),
            message,
            is_of_subagent: stored.is_prompted_by_model(),
            numbers: OnceCell::new(),
            stems: OnceCell::new(),
            lower_case: OnceCell::new(),
        }
    }

    /// How many of `stems` are among those of its words.
    pub fn shares(&self, stems: &[String]) -> usize {
        let own = self
            .stems
            .get_or_init(|| self.pieces.iter().flat_map(|piece| english::stems(&piece.text)).collect());
        stems.iter().filter(|stem| own.contains(*stem)).count()
    }

    /// The text of all its pieces in lower case, with a line break after each.
    pub fn lower_case(&self) -> &str {
        self.lower_case
            .get_or_init(|| self.pieces.iter().map(|piece| piece.text.to_lowercase() + "\n").collect())
    }
}
