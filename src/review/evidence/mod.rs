//! What a reader is shown of the messages that a sentence cites, as plain data.
//!
//! [`layout`] turns a message into lines, and [`choice`] picks those that fit in a [`Room`]. A packet, a review
//! and a person at a terminal differ only in their room.

mod choice;
mod export;
mod layout;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use jiff::Timestamp;

use self::layout::MessageLayout;
use crate::archive::claim_result::{ClaimResult, MessagePlace};
use crate::archive::{Article, Cited, TranscriptId};
use crate::base::diagnostic::Diagnostic;
use crate::transcript::{Number, Part, Range};
use crate::workspace::Site;

/// One message, cut to fit. All its text is redacted, and has no control characters but tabs.
pub struct Evidence {
    /// As the article would cite it: `msg 12`.
    pub label: String,
    pub transcript: String,
    pub number: Number,
    /// The author's name, or else the role, with what the message really is if nobody typed it.
    pub speaker: String,
    pub time: Option<Timestamp>,
    /// In the message's order, without the parts of which no line is shown.
    pub parts: Vec<EvidencePart>,
    pub parts_left_out: usize,
    /// Whether the message has reasoning, and all of that is kept back.
    pub withholds_reasoning: bool,
}

/// A call with what it was given and what it printed, or else one text.
pub struct EvidencePart {
    pub call: Option<CallSummary>,
    pub texts: Vec<EvidenceText>,
}

#[derive(Clone)]
pub struct CallSummary {
    pub tool: String,
    /// The start of its command line, or else its file or what it looks for.
    pub input: String,
    pub exit: Option<i64>,
    /// Whether it passed, by its status and its output together. `None` where neither tells.
    pub passed: Option<bool>,
    /// How it ended, in words: `exit 1`, `declined`, `completed`.
    pub ending: String,
}

pub struct EvidenceText {
    pub kind: TextKind,
    pub lines: Vec<EvidenceLine>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum TextKind {
    /// What the sender said, typed or pasted.
    Prose,
    Reasoning,
    /// What a program put into the conversation, or the name of an attachment.
    Inserted,
    /// What a person typed or chose during a step of the model.
    Answer,
    /// Why the step failed.
    Error,
    Command,
    /// The file that a call reads, writes or edits.
    File,
    Diff,
    /// Anything else that a call was given, under its name.
    Argument(String),
    Output,
}

pub enum EvidenceLine {
    /// A line, or part of a long one with `…` where it is cut.
    Shown(String),
    /// So many lines are left out here.
    LeftOut(usize),
}

/// How much evidence one sentence may have.
#[derive(Clone, Copy)]
pub struct Room {
    /// Of more messages than this, those with most of the sentence's words are shown.
    pub messages: usize,
    /// Roughly, for each message.
    pub bytes: usize,
}

type MessageKey = (TranscriptId, Number);

/// The lines that are to be shown of some messages. The choices for several sentences can be joined, so that a
/// message which they share is shown once.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ChosenLines(BTreeMap<MessageKey, BTreeSet<usize>>);

/// Chooses the evidence for one article's sentences, and reads each message once, published or not.
pub struct EvidenceFinder<'a> {
    site: &'a Site,
    article: &'a Article,
    layouts: HashMap<MessageKey, MessageLayout>,
    shows_reasoning: bool,
    with_reasoning_withheld: BTreeSet<MessageKey>,
}

impl ChosenLines {
    pub fn message_count(&self) -> usize {
        self.0.len()
    }

    pub fn join(&mut self, other: &Self) {
        for (message, lines) in &other.0 {
            self.0.entry(*message).or_default().extend(lines);
        }
    }
}

impl<'a> EvidenceFinder<'a> {
    pub fn new(site: &'a Site, article: &'a Article) -> Self {
        Self {
            site,
            article,
            layouts: HashMap::default(),
            shows_reasoning: true,
            with_reasoning_withheld: BTreeSet::new(),
        }
    }

    pub fn without_reasoning(site: &'a Site, article: &'a Article) -> Self {
        Self { shows_reasoning: false, ..Self::new(site, article) }
    }

    /// Chooses the lines for the statement at `position`, which reads `text`. A reader's deciding words and the
    /// places that the rules found come first.
    pub fn choose(&mut self, position: usize, text: &str, room: Room) -> Result<ChosenLines, Diagnostic> {
        self.choose_among(self.cited(position), self.pinned(position)?, text, room)
    }

    fn choose_among(
        &mut self,
        cited: impl Iterator<Item = MessageKey>,
        mut pinned: BTreeMap<MessageKey, Vec<String>>,
        text: &str,
        room: Room,
    ) -> Result<ChosenLines, Diagnostic> {
        /// Of a longer range, only the start is searched for the messages that bear on the sentence.
        const MOST_READ: usize = 1000;
        let mut messages: BTreeSet<_> = cited.take(MOST_READ).collect();
        messages.extend(pinned.keys());
        for message in &messages {
            self.lay_out(*message)?;
        }

        let terms = choice::terms_of_sentence(text);
        let mut messages = Vec::from_iter(messages);
        if messages.len() > room.messages {
            let layouts: Vec<_> = messages.iter().map(|message| &self.layouts[message]).collect();
            messages = choice::by_bearing(&layouts, &terms).into_iter().map(|at| messages[at]).collect();
            messages.sort_by_key(|message| !pinned.contains_key(message));
            messages.truncate(room.messages);
        }
        let mut chosen = ChosenLines::default();
        for message in messages {
            let pinned = pinned.remove(&message).unwrap_or_default();
            chosen.0.insert(message, choice::lines(&self.layouts[&message], &pinned, &terms, room.bytes));
        }
        Ok(chosen)
    }

    /// The chosen lines, in the order of their messages.
    pub fn evidence(&self, chosen: &ChosenLines) -> Vec<Evidence> {
        let archive = &self.site.archive;
        let mut evidence = Vec::new();
        for (&(transcript, number), lines) in &chosen.0 {
            let layout = &self.layouts[&(transcript, number)];
            let parts = layout.parts_with(lines);
            let cited = Cited { transcript: Some(transcript), range: Range::single(number) };
            evidence.push(Evidence {
                label: archive.label(cited, Some(self.article)),
                transcript: archive[transcript].name.clone(),
                number,
                speaker: layout.speaker.clone(),
                time: layout.time,
                parts_left_out: layout.part_count() - parts.len(),
                parts,
                withholds_reasoning: self.with_reasoning_withheld.contains(&(transcript, number)),
            });
        }
        evidence
    }

    /// Every message that the statement at `position` cites.
    pub fn cited(&self, position: usize) -> impl Iterator<Item = MessageKey> + use<'a> {
        let (site, article) = (self.site, self.article);
        let ranges = article.ranges(&article.statements()[position].sources).into_iter();
        ranges.flat_map(move |(_, id, range)| messages_of(site, Cited { transcript: Some(id), range }))
    }

    /// By message, the words that a reader or a rule has pointed to.
    fn pinned(&self, position: usize) -> Result<BTreeMap<MessageKey, Vec<String>>, Diagnostic> {
        let article = self.article;
        let mut places: Vec<&MessagePlace> = Vec::new();
        places.extend(article.verdict(position).and_then(|verdict| verdict.place.as_ref()));
        for claim in article.document.body.claims.of_statement(position) {
            places.extend(article.claim_results.get(claim).and_then(ClaimResult::place));
        }

        let mut pinned = BTreeMap::<_, Vec<String>>::new();
        for place in places {
            let Some(transcript) = article.message_at(place).and_then(|cited| cited.transcript) else {
                continue;
            };
            let stored = &self.site.transcripts.all[transcript.position()];
            let Some(message) = stored.read_original(place.number)? else { continue };
            // A place is in the original of a repeat, and the sentence may cite the repeat.
            let is_repeat_of_it = |&(id, number): &MessageKey| {
                id == transcript
                    && stored.outline.message(number).and_then(|own| own.repeats) == Some(place.number)
            };
            let key = self.cited(position).find(is_repeat_of_it).unwrap_or((transcript, place.number));
            let words = pinned.entry(key).or_default();
            if let Some(piece) = message.pieces().get(place.piece) {
                words.extend(
                    place.spans.iter().filter_map(|span| piece.text.get(span.clone())).map(str::to_owned),
                );
            }
        }
        Ok(pinned)
    }

    fn lay_out(&mut self, (transcript, number): MessageKey) -> Result<(), Diagnostic> {
        if !self.layouts.contains_key(&(transcript, number)) {
            let stored = &self.site.transcripts.all[transcript.position()];
            let mut message = stored.read_original(number)?.unwrap_or_default();
            let is_withheld =
                |part: &mut Part| !self.shows_reasoning && matches!(part, Part::Reasoning { .. });
            if message.parts.extract_if(.., is_withheld).count() > 0 {
                self.with_reasoning_withheld.insert((transcript, number));
            }
            self.layouts
                .insert((transcript, number), MessageLayout::new(&message, stored.is_prompted_by_model()));
        }
        Ok(())
    }
}

/// The messages that a reference names, published or not.
fn messages_of(site: &Site, cited: Cited) -> impl Iterator<Item = MessageKey> {
    cited.transcript.into_iter().flat_map(move |transcript| {
        let messages = site.transcripts.all[transcript.position()].outline.within(cited.range);
        messages.iter().map(move |message| (transcript, message.number))
    })
}
