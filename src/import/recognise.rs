//! Finds which messages of a log were given a number by an earlier import.
//!
//! Taking a new message for an old one loses it. Taking an old one for new brings back whatever its
//! owner cut out of it. So the surest signs are tried first, and a message that is as it was written
//! is never taken for one that says something else.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::hash::Hash;

use super::incoming::{IncomingTranscript, LoggedMessage};
use super::stored::{Edited, StoredMessage, StoredTranscript};
use super::{edits, migration};
use crate::logs::ledger::MessageKey;
use crate::logs::ledger::comparable::ComparableText;
use crate::transcript::formats::{chatgpt, cline, codex, github, slack};
use crate::transcript::{Message, Number, Role};

pub struct Recognised {
    /// For each message of the log, the number that it had.
    pub numbers: Vec<Option<Number>>,
    /// How many are, or start like, a stored message. That shows whether this is the same conversation.
    pub alike: usize,
    /// The most that `alike` could be.
    pub possible: usize,
    /// The stored messages that seem to have an edit which their keys do not show.
    pub likely_edited: Vec<Number>,
}

pub fn recognise(stored: &StoredTranscript, incoming: &IncomingTranscript) -> Recognised {
    let log = &incoming.log;
    let candidates = candidates(stored, incoming);
    let mut matcher = Matcher {
        stored,
        log,
        numbers: vec![None; log.len()],
        unmatched: candidates.clone(),
        own_ids: own_ids(stored, log),
    };
    let source = incoming.header.source.as_deref();
    if stored.header.source.is_none() && source == Some(cline::NAME) {
        matcher.by_position();
    }
    matcher.by_id();
    matcher.by_repeated_id();
    matcher.by_text();
    matcher.by_size();
    // Having no plain words says less about a message than its place does.
    matcher.by_old_key(migration::has_plain_words);
    matcher.by_time();
    matcher.by_time_in_other_role();
    let guesses = matcher.by_place(&candidates);
    matcher.by_old_key(|_| true);
    let alike = matcher.numbers.iter().flatten().count() - guesses + matcher.count_changed();
    let likely_edited = matcher.release_changed(source);
    Recognised { numbers: matcher.numbers, alike, possible: log.len().min(candidates.len()), likely_edited }
}

/// The numbers that a message of the log may have had.
fn candidates(stored: &StoredTranscript, incoming: &IncomingTranscript) -> BTreeMap<Number, MessageKey> {
    let mut candidates = stored.ledger.0.clone();
    candidates.retain(|_, key| {
        *key != MessageKey::RETIRED && !migration::is_no_message(*key, &stored.header, &incoming.header)
    });
    candidates
}

/// The IDs that stand for one message. Scrubbed logs give many messages the same one.
fn own_ids(stored: &StoredTranscript, log: &[LoggedMessage]) -> HashSet<[u8; 6]> {
    let mut uses: BTreeMap<[u8; 6], [usize; 2]> = BTreeMap::new();
    for logged in log.iter().filter(|logged| logged.key.has_id()) {
        uses.entry(logged.key.id).or_default()[0] += 1;
    }
    for key in stored.ledger.0.values().filter(|key| key.has_id()) {
        uses.entry(key.id).or_default()[1] += 1;
    }
    uses.into_iter().filter(|(_, counts)| counts.iter().all(|count| *count <= 1)).map(|(id, _)| id).collect()
}

struct Matcher<'a> {
    stored: &'a StoredTranscript,
    log: &'a [LoggedMessage],
    numbers: Vec<Option<Number>>,
    unmatched: BTreeMap<Number, MessageKey>,
    own_ids: HashSet<[u8; 6]>,
}

impl<'a> Matcher<'a> {
    /// A task of Cline's that was stored as a plain `messages` array has the same numbers, but other
    /// roles and parts. Its prompts and results show how far it is still the same task.
    fn by_position(&mut self) {
        let stored = self.stored;
        let agrees = |(logged, number): (&LoggedMessage, &Number)| {
            let line = stored.lines.get(number).filter(|line| line.edited != Edited::Yes)?;
            (logged.message.role != Role::Assistant)
                .then(|| line.comparable.includes(&ComparableText::spoken(&logged.message)))
        };
        let agreement: Vec<_> = self.log.iter().zip(stored.ledger.0.keys()).map(agrees).collect();
        // A message that cannot be compared goes with the last one that can, or else with the first.
        let mut is_same = agreement.iter().flatten().next() != Some(&false);
        for (position, (agrees, number)) in agreement.iter().zip(stored.ledger.0.keys()).enumerate() {
            is_same = agrees.unwrap_or(is_same);
            if is_same {
                self.settle(position, *number);
            }
        }
    }

    fn by_id(&mut self) {
        let own_ids = self.own_ids.clone();
        let id = |key: MessageKey| own_ids.contains(&key.id).then_some(key.id);
        self.pair(|logged| id(logged.key), |key, _| id(key), |_, _| true);
    }

    /// A repeat may have its original's ID, time and stored text, so only their order tells them apart.
    fn by_repeated_id(&mut self) {
        let repeats = self.log.iter().filter(|logged| logged.message.repeats.is_some());
        let ids: HashSet<_> = repeats.map(|repeat| repeat.key.id).collect();
        let sign = |key: MessageKey| (key.has_id() && ids.contains(&key.id)).then_some((key.id, key.time));
        self.pair(|logged| sign(logged.key), |key, _| sign(key), |_, _| true);
    }

    fn by_text(&mut self) {
        self.pair(
            |logged| Some((logged.key.time, &logged.comparable)),
            |key, line| Some((key.time, &line?.comparable)),
            |_, _| true,
        );
    }

    /// A message that was edited, deleted or left out is known by the key of what it said.
    fn by_size(&mut self) {
        let content = |key: MessageKey| Some((key.time, key.text));
        self.pair(|logged| content(logged.key), |key, _| content(key), |_, _| true);
    }

    /// As [`Self::by_size`], for the keys of the first release.
    fn by_old_key(&mut self, is_tried: impl Fn(&LoggedMessage) -> bool) {
        self.pair(
            |logged| is_tried(logged).then_some((logged.key.time, logged.old_key)),
            |key, _| Some((key.time, key.text)),
            may_be,
        );
    }

    fn by_time(&mut self) {
        let time = |key: MessageKey| key.has_time().then_some(key.time);
        self.pair(|logged| time(logged.key), |key, _| time(key), |_, _| true);
    }

    /// The key of a time includes the role, which changes when a post's author is found to be a bot or
    /// a person.
    fn by_time_in_other_role(&mut self) {
        let time = |logged: &LoggedMessage| {
            let is_bot = logged.message.author.as_ref()?.is_bot;
            let role = if is_bot { Role::User } else { Role::System };
            let in_other_role = Message { time: Some(logged.message.time?), ..Message::new(role) };
            Some(MessageKey::new(&in_other_role, logged.key.text).time)
        };
        self.pair(time, |key, _| Some(key.time), |_, _| true);
    }

    /// Pairs, in order, the log's messages and the numbers that are still unmatched and have the same sign.
    fn pair<Sign: Eq + Hash>(
        &mut self,
        of_logged: impl Fn(&'a LoggedMessage) -> Option<Sign>,
        of_stored: impl Fn(MessageKey, Option<&'a StoredMessage>) -> Option<Sign>,
        accept: impl Fn(&LoggedMessage, Option<&StoredMessage>) -> bool,
    ) {
        /// How many look-alikes to try, which keeps a log of identical messages linear.
        const REACH: usize = 64;
        let lines = &self.stored.lines;
        let mut waiting: HashMap<Sign, VecDeque<Number>> = HashMap::new();
        for (number, key) in &self.unmatched {
            if let Some(sign) = of_stored(*key, lines.get(number)) {
                waiting.entry(sign).or_default().push_back(*number);
            }
        }
        for (position, logged) in self.log.iter().enumerate() {
            if self.numbers[position].is_some() {
                continue;
            }
            let Some(alike) = of_logged(logged).and_then(|sign| waiting.get_mut(&sign)) else { continue };
            let fits =
                |number: &Number| !self.ids_differ(logged, *number) && accept(logged, lines.get(number));
            if let Some(number) =
                alike.iter().take(REACH).position(fits).and_then(|place| alike.remove(place))
            {
                self.settle(position, number);
            }
        }
    }

    /// Two messages that each have an ID of their own are different, however alike they look.
    fn ids_differ(&self, logged: &LoggedMessage, number: Number) -> bool {
        let ids = [logged.key.id, self.stored.ledger.0[&number].id];
        ids[0] != ids[1] && ids.iter().all(|id| self.own_ids.contains(id))
    }

    fn settle(&mut self, position: usize, number: Number) {
        self.numbers[position] = Some(number);
        self.unmatched.remove(&number);
    }

    /// With no ID and no time, a message that reads differently now is known by the one before it.
    /// Says how many of those are guesses, which no stored text bears out.
    fn by_place(&mut self, ledger: &BTreeMap<Number, MessageKey>) -> usize {
        let mut guesses = 0;
        for (position, logged) in self.log.iter().enumerate() {
            let next = match position.checked_sub(1).map(|before| self.numbers[before]) {
                None => ledger.first_key_value(),
                Some(Some(before)) => ledger.range(before..).nth(1),
                Some(None) => None,
            };
            let Some((&number, &key)) = next else { continue };
            let is_open = self.numbers[position].is_none() && self.unmatched.contains_key(&number);
            if !is_open || key.has_time() || self.ids_differ(logged, number) {
                continue;
            }
            let line = self.stored.lines.get(&number);
            let was_unfinished = self.stored.record.unfinished.contains_key(&number);
            let is_sure = match line {
                Some(line) if line.edited == Edited::Yes => migration::is_blank(key, logged),
                Some(line) => {
                    migration::was_unread(key, line, logged)
                        || has_grown(line, &logged.comparable, was_unfinished)
                }
                None => was_unfinished || migration::is_blank(key, logged),
            };
            // The key of a message that is not here to compare may be from other redaction rules.
            let is_hidden = line.is_none_or(|line| {
                line.edited == Edited::Yes && line.comparable.role == logged.comparable.role
            });
            let may_have_other_key =
                was_unfinished || key.text.is_current() || logged.comparable.has_placeholder();
            let is_likely = (is_hidden && may_have_other_key)
                || line.is_some_and(|line| {
                    edits::is_unseen(key.text, line, logged) || edits::is_masked_by_redaction(line, logged)
                });
            if is_sure || is_likely {
                self.settle(position, number);
                guesses += usize::from(!is_sure);
            }
        }
        guesses
    }

    /// How many unmatched messages of the log start like the unmatched message that is stored in their place.
    fn count_changed(&self) -> usize {
        const SHARED_START: usize = 8;
        let start = |comparable: &ComparableText| {
            comparable.pieces.concat().chars().take(SHARED_START).collect::<String>()
        };
        let mut count = 0;
        for ((logged, known), number) in self.log.iter().zip(&self.numbers).zip(self.stored.ledger.0.keys()) {
            if known.is_none()
                && self.unmatched.contains_key(number)
                && let Some(line) = self.stored.lines.get(number)
            {
                count += usize::from(start(&line.comparable) == start(&logged.comparable));
            }
        }
        count
    }

    /// A message that says something else under an old ID or time is stored too, with a new number.
    /// Gives the numbers of those that stay, since it may be their owner who changed them.
    fn release_changed(&mut self, source: Option<&str>) -> Vec<Number> {
        let mut likely_edited = Vec::new();
        for (known, logged) in self.numbers.iter_mut().zip(self.log) {
            let Some(line) = known.and_then(|number| self.stored.lines.get(&number)) else { continue };
            if line.edited != Edited::No || line.comparable == logged.comparable {
                continue;
            }
            let number = line.message.number;
            if edits::is_unseen(self.stored.ledger.0[&number].text, line, logged) {
                likely_edited.push(number);
                continue;
            }
            let (old, new) = (ComparableText::spoken(&line.message), ComparableText::spoken(&logged.message));
            if is_only_read_anew(source, line, logged)
                || new.may_continue(&old)
                || new.includes(&old)
                || old.includes(&new)
            {
                continue;
            }
            if edits::is_masked_by_redaction(line, logged) && !logged.is_edited_at_source() {
                likely_edited.push(number);
            } else {
                *known = None;
            }
        }
        likely_edited
    }
}

/// Whether a message differs from its stored line because casebook now reads more of it, and not
/// because it was edited at its source.
fn is_only_read_anew(source: Option<&str>, line: &StoredMessage, logged: &LoggedMessage) -> bool {
    let is_marked_edited = logged.is_edited_at_source();
    match source {
        // An edit there is a new message, with an ID of its own.
        Some(chatgpt::NAME) => true,
        Some(slack::NAME) => !is_marked_edited,
        // GitHub does not mark every edit, and only `<pre>` was ever stored in another way.
        Some(github::NAME) => !is_marked_edited && line.message.texts().any(|text| text.contains("</pre>")),
        // What the person answered may have been stored within a result.
        Some(cline::NAME) => line.comparable.includes(&ComparableText::spoken(&logged.message)),
        // A goal was stored within the client's wrapper, which the message still has as inserted text.
        Some(codex::NAME) => logged.comparable.includes(&ComparableText::spoken(&line.message)),
        _ => false,
    }
}

/// Whether a message of the log whose key fits may be the message on this line, or one that is not stored.
fn may_be(logged: &LoggedMessage, line: Option<&StoredMessage>) -> bool {
    line.is_none_or(|line| {
        line.edited != Edited::No || logged.comparable.may_continue(&ComparableText::settled(&line.message))
    })
}

/// Whether `new` is the stored message with more to it, or with less of it redacted.
pub fn has_grown(line: &StoredMessage, new: &ComparableText, was_unfinished: bool) -> bool {
    let old = ComparableText::settled(&line.message);
    // A finished message may gain a part, but a word more makes it another message.
    let is_whole = was_unfinished || old.has_placeholder() || new.has_each(&old, |own, piece| own == piece);
    is_whole && (was_unfinished || !old.pieces.is_empty()) && new.may_continue(&old)
}
