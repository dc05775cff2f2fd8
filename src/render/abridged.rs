//! The lists that many pages repeat, and that are cut short when they grow very long.
//!
//! Shown whole, each would make the output grow with the square of the input. A page and its
//! fingerprint both take the list from here.

use crate::archive::{Archive, Article, ArticleId, Backlink, TranscriptId};
use crate::transcript::{Number, Range};

/// A list of up to this many items is shown whole.
const LONGEST_WHOLE: usize = 50;
/// How many items of a longer list are shown.
const SHOWN_OF_LONGER: usize = 20;

pub struct Abridged<T> {
    pub shown: Vec<T>,
    /// How many items are left out.
    pub more: usize,
}

impl<T> Abridged<T> {
    /// Takes from `items`, which has `count` of them, only those that are shown.
    pub fn new(items: impl Iterator<Item = T>, count: usize) -> Self {
        let shown = if is_too_long(count) { SHOWN_OF_LONGER } else { count };
        Self { shown: items.take(shown).collect(), more: count - shown }
    }

    pub fn count(&self) -> usize {
        self.shown.len() + self.more
    }
}

pub fn is_too_long(count: usize) -> bool {
    count > LONGEST_WHOLE
}

/// The other cases of a case's incident, oldest first.
pub fn siblings(archive: &Archive, case: &Article) -> Abridged<ArticleId> {
    let cases = case.incident.map_or(&[][..], |incident| &archive[incident].cases);
    let others = cases.iter().copied().filter(|other| *other != case.id);
    Abridged::new(others, cases.len().saturating_sub(1))
}

/// The backlinks to one message, in order of article and then of origin. Those of the articles that are
/// about the message come first, and are the last to be left out.
pub fn backlinks(archive: &Archive, id: TranscriptId, number: Number) -> Abridged<&Backlink> {
    let transcript = &archive[id];
    let message = Range::single(number);
    let starting_here =
        || transcript.backlinks.to(message).take_while(|backlink| backlink.range.first == number);
    let is_about = |backlink: &Backlink| archive[backlink.article].is_about(id, number);
    let is_first = |backlink: &&Backlink| backlink.range.first == number && is_about(backlink);
    let others = transcript.backlinks.to(message).filter(|backlink| !is_first(backlink));
    let mut backlinks =
        Abridged::new(starting_here().filter(is_first).chain(others), transcript.backlinks.count(message));
    backlinks.shown.sort_unstable_by_key(|link| (!is_about(link), link.article, link.origin));
    backlinks
}
