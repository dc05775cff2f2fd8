//! The order of the results. `static/search-ranking.js` does the same in the browser.
//!
//! A write-up needs only one word of the query, since people remember a problem loosely. A message needs
//! them all, unless nothing has them all. In either group the best items are read, and those in which the
//! words stand together come first.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;

use super::catalogue::Id;
use super::filter::IdFilter;
use super::index::{SearchError, SearchIndex};
use super::item::SearchItem;
use super::phrase::{Closeness, Phrase};
use super::query::{ParsedQuery, WordMask};
use super::score::{Scores, Terms};
use super::spelling::{self, Respelling};
use crate::archive::route;
use crate::store::Transcripts;

/// Limits on the items that are read to find a phrase. A browser fetches the whole page that has an item, so
/// what counts most is on how many pages the items are.
const MOST_READ: usize = 500;
const MOST_WRITE_UP_PAGES: usize = 96;
const MOST_CITED_PAGES: usize = 8;
const MOST_MESSAGE_PAGES: usize = 24;
/// Pages are read this many at a time, until enough of their items have the phrase to fill a screen.
const PAGES_AT_ONCE: usize = 8;
const ENOUGH_FOUND: usize = 15;
/// The index has the text of hypotheses, and this many count as a page.
const HYPOTHESES_PER_PAGE: Id = 16;
/// Where this many write-ups have every word and one has the phrase, messages are too far down to be read.
const MANY_WRITE_UPS: usize = 100;
/// The most messages that go before the write-ups, for having the very words that none of those has.
const MOST_LEADING: usize = 3;
/// Nearly every write-up has some word of a query. Where messages follow, a partial match is kept only in
/// this many first places, and in fewer if a name or a pasted line has been found as it is.
const PLACES_FOR_PARTIAL: usize = 10;
const PLACES_BESIDE_LITERAL: usize = 3;

pub struct Ranking {
    pub hits: Vec<RankedItem>,
    pub respellings: Vec<Respelling>,
    pub terms: Terms,
    pub phrase: Phrase,
}

#[derive(Clone, Copy)]
pub struct RankedItem {
    pub id: Id,
    /// For a write-up that owes its place to a message that it cites, that message.
    pub through: Option<Id>,
    /// Whether it lacks some word of the query.
    pub is_partial: bool,
    closeness: Closeness,
    /// Orders the items of one group that are equally close.
    merit: u64,
}

impl RankedItem {
    /// Sorts the best first.
    fn order(&self) -> (Reverse<(Closeness, u64)>, Id) {
        (Reverse((self.closeness, self.merit)), self.id)
    }
}

pub fn rank(
    index: &SearchIndex,
    transcripts: &Transcripts,
    text: &str,
    filter: &IdFilter,
) -> Result<Ranking, SearchError> {
    let mut query = ParsedQuery::new(text);
    let mut scores = Scores::new(index, &query)?;
    let (text, respellings) = spelling::respell(index, text, &query, &scores)?;
    if !respellings.is_empty() {
        query = ParsedQuery::new(&text);
        scores = Scores::new(index, &query)?;
    }
    let phrase = Phrase::new(&text);
    let ranker = Ranker { index, transcripts, filter, query: &query, scores: &scores, phrase: &phrase };

    let mut write_ups = ranker.write_ups();
    let mut messages = ranker.messages(write_ups.iter().any(|write_up| !write_up.is_partial));
    ranker.find_phrase(&mut write_ups, &mut messages)?;
    let write_ups = ranker.with_citing(write_ups, &messages);
    messages.retain(|message| filter.shows(message.id));
    let hits = arrange(write_ups, messages, phrase.is_literal);
    Ok(Ranking { hits, respellings, terms: scores.terms, phrase })
}

struct Ranker<'a> {
    index: &'a SearchIndex,
    transcripts: &'a Transcripts,
    filter: &'a IdFilter<'a>,
    query: &'a ParsedQuery,
    scores: &'a Scores,
    phrase: &'a Phrase,
}

impl Ranker<'_> {
    fn has_all(&self, id: Id, words: WordMask) -> bool {
        self.scores.items[id as usize].mask & words == words
    }

    fn is_match(&self, id: Id) -> bool {
        self.scores.items[id as usize].mask & self.query.key_words() != 0
            && self.filter.searched.contains(&id)
    }

    /// The write-ups that match by their own words, the best first.
    fn write_ups(&self) -> Vec<RankedItem> {
        let mut ranked = Vec::new();
        for id in self.index.catalogue().write_ups() {
            if self.is_match(id) && self.filter.shows(id) {
                let is_partial = !self.has_all(id, self.query.words & !self.query.fillers);
                let merit = self.scores.share(id, &self.scores.write_up_weights);
                ranked.push(RankedItem { id, through: None, is_partial, closeness: Closeness::Apart, merit });
            }
        }
        ranked.sort_unstable_by_key(RankedItem::order);
        ranked
    }

    /// The messages that match and give a result, the best first.
    fn messages(&self, has_full_write_up: bool) -> Vec<RankedItem> {
        let mut ids: Vec<Id> = self.index.catalogue().messages().collect();
        ids.retain(|id| self.is_match(*id) && (self.filter.shows(*id) || self.filter.is_cited(*id)));
        let is_partial = !has_full_write_up && !ids.iter().any(|id| self.has_all(*id, self.query.words));
        let mut ranked = Vec::new();
        for id in ids {
            if is_partial || self.has_all(id, self.query.words) {
                let merit = self.message_merit(id, is_partial);
                ranked.push(RankedItem { id, through: None, is_partial, closeness: Closeness::Apart, merit });
            }
        }
        ranked.sort_unstable_by_key(RankedItem::order);
        ranked
    }

    /// The rarity of the words that a partial match has, then the number of exact matches, then BM25.
    fn message_merit(&self, id: Id, is_partial: bool) -> u64 {
        let item = self.scores.items[id as usize];
        let (mut coverage, mut exact) = (0, item.exact);
        if is_partial {
            exact = item.exact_words;
            for (bit, weight) in self.scores.message_weights.iter().enumerate() {
                if item.mask & !self.query.numbers & (1 << bit) != 0 {
                    coverage += u64::from(*weight);
                }
            }
        }
        (coverage * 64 + u64::from(exact)) << 24 | u64::from(item.score)
    }

    /// Moves the items in which the words stand together to the front of their group.
    fn find_phrase(
        &self,
        write_ups: &mut [RankedItem],
        messages: &mut [RankedItem],
    ) -> Result<(), SearchError> {
        if self.phrase.is_empty() {
            return Ok(());
        }
        let has_name = |id: Id| self.scores.items[id as usize].has_name;
        let mut found = BTreeMap::new();
        self.read(&self.pages(write_ups.iter(), MOST_WRITE_UP_PAGES), &mut found)?;
        let are_many = write_ups.iter().filter(|write_up| !write_up.is_partial).count() >= MANY_WRITE_UPS;
        if !are_many || !found.values().any(|closeness| *closeness == Closeness::AsTyped) {
            let cited = messages.iter().filter(|message| self.filter.is_cited(message.id));
            self.read(&self.pages(cited, MOST_CITED_PAGES), &mut found)?;
            // The index knows which messages have a whole name. Only part of a longer one has to be looked for.
            if !messages.iter().any(|message| has_name(message.id)) {
                self.read(&self.pages(messages.iter(), MOST_MESSAGE_PAGES), &mut found)?;
            }
        }

        for group in [write_ups, messages] {
            for item in group.iter_mut() {
                let unread = if has_name(item.id) { Closeness::AsTyped } else { Closeness::Apart };
                item.closeness = found.get(&item.id).copied().unwrap_or(unread);
            }
            group.sort_by_key(RankedItem::order);
        }
        Ok(())
    }

    /// The first of the items that have every word but the numbers, page by page.
    fn pages<'i>(&self, items: impl Iterator<Item = &'i RankedItem>, most: usize) -> Vec<Vec<Id>> {
        let catalogue = self.index.catalogue();
        let words = self.query.words & !self.query.numbers;
        let mut pages: Vec<(Id, Vec<Id>)> = Vec::new();
        for &RankedItem { id, .. } in items.filter(|item| self.has_all(item.id, words)).take(MOST_READ) {
            let first = match catalogue.message(id) {
                Some((transcript, number)) => transcript.ids_within(route::page_of(number)).start,
                None => id - id.saturating_sub(catalogue.starts[1]) % HYPOTHESES_PER_PAGE,
            };
            match pages.iter_mut().find(|(other, _)| *other == first) {
                Some((_, ids)) => ids.push(id),
                None => pages.push((first, vec![id])),
            }
        }
        pages.into_iter().take(most).map(|(_, ids)| ids).collect()
    }

    /// Notes in `found` how nearly the items on the first of `pages` have the phrase.
    fn read(&self, pages: &[Vec<Id>], found: &mut BTreeMap<Id, Closeness>) -> Result<(), SearchError> {
        let closeness = |item: &SearchItem| {
            let in_sections = item.sections.iter().map(|section| self.phrase.find(&section.text()).0);
            in_sections.fold(self.phrase.find(item.head.text()).0, Closeness::max)
        };
        let read = |id: Id| Ok((id, self.index.read(self.transcripts, id, closeness)?));
        let mut as_typed = 0;
        for some in pages.chunks(PAGES_AT_ONCE) {
            let more: Vec<_> = some.concat().into_par_iter().map(read).collect::<Result<_, SearchError>>()?;
            as_typed += more.iter().filter(|(_, closeness)| *closeness == Closeness::AsTyped).count();
            found.extend(more);
            if as_typed >= ENOUGH_FOUND {
                break;
            }
        }
        Ok(())
    }

    /// Adds the write-ups that cite one of `messages`, and lets each take the place of the best that it cites.
    fn with_citing(&self, write_ups: Vec<RankedItem>, messages: &[RankedItem]) -> Vec<RankedItem> {
        let mut by_id: BTreeMap<_, _> =
            write_ups.into_iter().map(|write_up| (write_up.id, write_up)).collect();
        for (id, message) in self.best_cited(messages) {
            // A wide citation takes in some partial match by chance, so that counts for half.
            let share = self.scores.share(message.id, &self.scores.message_weights);
            let merit = if message.is_partial { share / 2 } else { share };
            let cited = RankedItem { id, through: Some(message.id), merit, ..*message };
            let own = by_id.entry(id).or_insert(cited);
            let is_better =
                (cited.closeness, !cited.is_partial, cited.merit) > (own.closeness, false, own.merit);
            if cited.closeness > own.closeness || (own.is_partial && is_better) {
                *own = RankedItem { merit: merit.max(own.merit), ..cited };
            }
        }
        let mut ranked: Vec<_> = by_id.into_values().collect();
        ranked.sort_unstable_by_key(RankedItem::order);
        ranked
    }

    /// By the ID of each write-up that cites any of `messages`, the first that it cites.
    fn best_cited<'m>(&self, messages: &'m [RankedItem]) -> BTreeMap<Id, &'m RankedItem> {
        let by_id: BTreeMap<_, _> = messages
            .iter()
            .filter(|message| self.filter.is_cited(message.id))
            .map(|message| (message.id, message))
            .collect();
        let mut best = BTreeMap::new();
        for citation in
            self.index.catalogue().citations().filter(|citation| self.filter.shows(citation.article))
        {
            for (_, message) in by_id.range(citation.messages.clone()) {
                let known = best.entry(citation.article).or_insert(*message);
                if message.order() < known.order() {
                    *known = message;
                }
            }
        }
        best
    }
}

/// Puts the write-ups before the messages, but for a few messages that have the query as no write-up does.
fn arrange(
    mut write_ups: Vec<RankedItem>,
    mut messages: Vec<RankedItem>,
    is_literal: bool,
) -> Vec<RankedItem> {
    let (Some(first_write_up), Some(first_message)) = (write_ups.first(), messages.first()) else {
        return [write_ups, messages].concat();
    };
    let closest = first_write_up.closeness;
    let has_found_literal = is_literal && closest.max(first_message.closeness) > Closeness::Apart;

    let mut hits = Vec::new();
    // A few plain words stand together in many a log, and a write-up that has them all is the better answer.
    if is_literal || write_ups.iter().all(|write_up| write_up.is_partial) {
        let closer = messages.iter().take(MOST_LEADING).filter(|message| message.closeness > closest).count();
        hits.extend(messages.drain(..closer));
    }
    if !messages.is_empty() {
        let places = if has_found_literal { PLACES_BESIDE_LITERAL } else { PLACES_FOR_PARTIAL };
        let later = write_ups.split_off(places.min(write_ups.len()));
        write_ups
            .extend(later.iter().filter(|later| !later.is_partial || later.closeness > Closeness::Apart));
    }
    [hits, write_ups, messages].concat()
}
