//! A problem's symptom, root cause, fix and dead ends. They are decided here, and pages and recall only
//! read them.
//!
//! Each is in its author's words, from a place that says what it is. Of those places, the first that
//! has something to say counts: front matter, entries of `timeline`, a section, the rows of a timeline in
//! the text, and last a section such as "Impact" that a template has in its place.

mod dead_ends;
mod section;
mod topic;

pub use self::dead_ends::{DeadEnd, dead_ends};
use self::section::TopicSection;
pub use self::topic::{FIX, ROOT_CAUSE, SYMPTOM, Topic};
use super::timeline::{self, MarkOrigin, Mention, TimelineEntry, TimelineMark};
use super::{Archive, Article, ArticleId, Cited};
use crate::base::slug;
use crate::content::front_matter::EventKind;
use crate::text::state;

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
    /// What its author calls it, if that is not quite the topic: "Contributing factors".
    pub title: Option<&'static str>,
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
    /// With the `id` of its heading, which is empty if it has only a label.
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
    if let Some(conclusion) = standing().find_map(|article| in_section(article, topic.in_section(article)?)) {
        return vec![conclusion];
    }
    let mut rows = on_timeline(topic, entries, has_words);
    if topic.kind == EventKind::Fix {
        // The last is the one that held.
        rows.drain(..rows.len().saturating_sub(1));
    }
    if !rows.is_empty() {
        return rows;
    }
    let marks = on_timeline(topic, entries, |_| true);
    if marks.iter().all(|conclusion| conclusion.text.is_none())
        && let Some(conclusion) = standing().find_map(|article| in_substitute(topic, article))
    {
        return vec![conclusion];
    }
    marks
}

fn in_front_matter(topic: &Topic, article: &Article) -> Option<Vec<Conclusion>> {
    let mut conclusions = Vec::new();
    for text in topic.in_front_matter(article).iter().filter(|text| !state::is_placeholder(text)) {
        let (text, origin) = (Some(text.as_str().into()), ConclusionOrigin::FrontMatter);
        conclusions.push(Conclusion { text, article: article.id, origin, cited: None, title: None });
    }
    if conclusions.is_empty() { None } else { Some(conclusions) }
}

fn in_section(article: &Article, section: TopicSection) -> Option<Conclusion> {
    let (text, cited) = (Some(section.opening()?), section.cited().next());
    let origin = ConclusionOrigin::Section(section.id.to_owned());
    Some(Conclusion { text, article: article.id, origin, cited, title: None })
}

/// A section that stands in for the topic's own. If that is there and says "TBD", nothing does.
fn in_substitute(topic: &Topic, article: &Article) -> Option<Conclusion> {
    let named = |title: &'static str| Some((title, TopicSection::find(article, &[&slug::segment(title)])?));
    let (title, section) = topic.substitutes.iter().copied().find_map(named)?;
    if topic.in_section(article).is_some() || !topic.in_front_matter(article).is_empty() {
        return None;
    }
    let mut conclusion = in_section(article, section)?;
    conclusion.title = Some(title);
    conclusion.text.as_mut()?.with_labels.insert_str(0, &format!("{title}: "));
    Some(conclusion)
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
            title: None,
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
    &archive[article.last_word]
}
