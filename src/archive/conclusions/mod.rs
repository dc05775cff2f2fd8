//! A problem's symptom, root cause, fix and dead ends. They are decided here, and pages and recall only
//! read them.
//!
//! Each is in its author's words, from a place that says what it is. Of those places, the first that
//! has something to say counts: front matter, entries of `timeline`, a section, and last the rows of a
//! timeline in the text.

mod dead_ends;
mod topic;

pub use self::dead_ends::{DeadEnd, dead_ends};
pub use self::topic::{FIX, ROOT_CAUSE, SYMPTOM, Topic};
use super::timeline::{self, MarkOrigin, Mention, TimelineEntry, TimelineMark};
use super::{Archive, Article, ArticleId, Cited};
use crate::content::front_matter::EventKind;

/// Nothing in these has been retracted. All of one list come from the same kind of place.
pub struct Conclusions {
    pub symptoms: Vec<Conclusion>,
    pub root_causes: Vec<Conclusion>,
    pub fixes: Vec<Conclusion>,
}

#[derive(Clone)]
pub struct Conclusion {
    /// `None` for an entry on the timeline that says when, but not what.
    pub text: Option<AuthorText>,
    /// The article that states it.
    pub article: ArticleId,
    pub origin: ConclusionOrigin,
    pub cited: Option<Cited>,
}

#[derive(Clone)]
pub enum ConclusionOrigin {
    FrontMatter,
    Timeline {
        /// The position among the [`timeline::entries`], if the conclusion is an incident's.
        entry: usize,
        /// The position under the key `timeline`, if the text is a `note` there.
        note: Option<usize>,
    },
    /// With the `id` of its heading.
    Section(String),
}

/// An author's words, for use away from where they are written.
#[derive(Clone)]
pub struct AuthorText {
    /// For a page, which links to the cited message itself.
    pub plain: String,
    /// For plain text, which needs each `[msg 12]`.
    pub with_labels: String,
}

impl From<&str> for AuthorText {
    fn from(text: &str) -> Self {
        Self { plain: text.to_owned(), with_labels: text.to_owned() }
    }
}

impl Archive {
    /// An incident's conclusions come from it and all its cases. A case's come from it and its incident,
    /// and from the incident's other cases only where those two say nothing.
    pub fn conclusions<'a>(&'a self, article: &'a Article) -> &'a Conclusions {
        article.conclusions.get_or_init(|| {
            let Some(incident) = article.incident.map(|incident| &self[incident]) else {
                let articles = timeline::contributors(self, article);
                return Conclusions::new(&articles, &timeline::entries(self, article));
            };
            let entries = timeline::entries_of(self, &[incident, article]);
            let mut own = Conclusions::new(&[article, incident], &entries);
            let shared = self.conclusions(incident);
            for (own, shared) in [
                (&mut own.symptoms, &shared.symptoms),
                (&mut own.root_causes, &shared.root_causes),
                (&mut own.fixes, &shared.fixes),
            ] {
                if own.iter().all(|conclusion| conclusion.text.is_none()) {
                    own.clone_from(shared);
                }
            }
            own
        })
    }
}

impl Conclusions {
    /// The first of `articles` is the one that they are for. The rest follow from oldest to newest.
    fn new(articles: &[&Article], entries: &[TimelineEntry]) -> Self {
        // The first case to be written saw the symptom, and the last one knows most about the rest.
        let mut newest_first = articles.to_vec();
        newest_first[1..].reverse();
        Self {
            symptoms: resolve(&SYMPTOM, articles, entries),
            root_causes: resolve(&ROOT_CAUSE, &newest_first, entries),
            fixes: resolve(&FIX, &newest_first, entries),
        }
    }
}

/// Where several of `articles` use the same kind of place, the first counts.
fn resolve(topic: &Topic, articles: &[&Article], entries: &[TimelineEntry]) -> Vec<Conclusion> {
    let standing = || articles.iter().filter(|article| topic.stands_in(article));
    let is_authored = |mark: &TimelineMark| matches!(mark.origin, MarkOrigin::Key(_));
    let has_words = |mark: &TimelineMark| mark.own_words().is_some();

    if let Some(conclusions) = standing().find_map(|article| in_front_matter(topic, article)) {
        return conclusions;
    }
    if !on_timeline(topic, entries, |mark| is_authored(mark) && has_words(mark)).is_empty() {
        return on_timeline(topic, entries, is_authored);
    }
    if let Some(conclusion) = standing().find_map(|article| in_section(topic, article)) {
        return vec![conclusion];
    }
    let rows = on_timeline(topic, entries, has_words);
    if rows.is_empty() { on_timeline(topic, entries, |_| true) } else { rows }
}

fn in_front_matter(topic: &Topic, article: &Article) -> Option<Vec<Conclusion>> {
    let mut conclusions = Vec::new();
    for text in topic.in_front_matter(article) {
        let (text, origin) = (Some(text.as_str().into()), ConclusionOrigin::FrontMatter);
        conclusions.push(Conclusion { text, article: article.id, origin, cited: None });
    }
    if conclusions.is_empty() { None } else { Some(conclusions) }
}

fn in_section(topic: &Topic, article: &Article) -> Option<Conclusion> {
    let section = topic.in_section(article)?;
    let cited = section.cited().next();
    let origin = ConclusionOrigin::Section(section.heading.id.clone());
    Some(Conclusion { text: Some(section.opening()), article: article.id, origin, cited })
}

/// One conclusion for each entry that has a standing mark of the topic for which `counts` is true.
fn on_timeline(
    topic: &Topic,
    entries: &[TimelineEntry],
    counts: impl Fn(&TimelineMark) -> bool,
) -> Vec<Conclusion> {
    /// A postmortem may list every alert, and the first few say enough.
    const MOST_SYMPTOMS: usize = 3;
    let mut conclusions = Vec::new();
    for (position, entry) in entries.iter().enumerate() {
        let marks = entry.standing_marks().filter(|mark| mark.kind == Some(topic.kind) && counts(mark));
        let Some(mark) = marks.min_by_key(|mark| mark.own_words().is_none()) else { continue };
        let (text, note) = match (mark.origin, mark.own_words()) {
            (MarkOrigin::Key(key), Some(words)) => (Some(words), Some(key)),
            (MarkOrigin::Key(_), None) => (citing_sentence(entry), None),
            (MarkOrigin::Row(_), words) => (words, None),
        };
        conclusions.push(Conclusion {
            text: text.map(AuthorText::from),
            article: mark.article.id,
            origin: ConclusionOrigin::Timeline { entry: position, note },
            cited: entry.cited,
        });
    }
    if topic.kind == EventKind::Symptom {
        conclusions.truncate(MOST_SYMPTOMS);
    }
    conclusions
}

/// The words for a mark that has no note. The note of another mark would be about another topic.
fn citing_sentence<'a>(entry: &TimelineEntry<'a>) -> Option<&'a str> {
    let mut standing = entry.mentions.iter().filter(|mention| mention.article.superseded_by.is_none());
    standing.find_map(Mention::sentence)
}

/// The end of the chain of cases that supersede this one. A chain that loops ends before it repeats.
pub fn last_word<'a>(archive: &'a Archive, article: &'a Article) -> &'a Article {
    let mut chain = vec![article.id];
    let mut last = article;
    while let Some(next) = last.superseded_by
        && !chain.contains(&next)
    {
        chain.push(next);
        last = &archive[next];
    }
    last
}
