//! The keys, headings and marks under which one article states a conclusion.

use super::section::TopicSection;
use crate::archive::Article;
use crate::base::slug;
use crate::content::front_matter::{EventKind, FrontMatter};
use crate::text::state::{self, is_among};

/// One kind of conclusion.
pub struct Topic {
    /// As slugs, the keys of front matter that name it.
    keys: &'static [&'static str],
    /// As slugs, the headings that name it.
    headings: &'static [&'static str],
    /// The headings that some templates have in its place. They mean something a little different, so a box
    /// that comes from one has that heading as its title.
    pub(super) substitutes: &'static [&'static str],
    pub kind: EventKind,
}

const RULED_OUT_NAMES: &[&str] = &["ruled-out", "what-was-ruled-out", "what-we-ruled-out", "dead-ends"];

pub const SYMPTOM: Topic = Topic {
    keys: FrontMatter::SYMPTOM_KEYS,
    headings: &["symptoms", "symptom", "initial-symptoms"],
    substitutes: &["Impact", "Problem"],
    kind: EventKind::Symptom,
};
pub const ROOT_CAUSE: Topic = Topic {
    keys: &["root-cause", "root-causes", "root-cause-analysis", "cause"],
    headings: &["root-cause", "root-causes", "cause", "causes"],
    substitutes: &["Contributing factors"],
    kind: EventKind::RootCause,
};
pub const FIX: Topic = Topic {
    keys: &["fix", "fixes", "solution", "resolution"],
    headings: &["resolution", "fix", "fixes", "solution"],
    substitutes: &["Recovery"],
    kind: EventKind::Fix,
};
pub const RULED_OUT: Topic =
    Topic { keys: RULED_OUT_NAMES, headings: RULED_OUT_NAMES, substitutes: &[], kind: EventKind::DeadEnd };

impl Topic {
    pub fn in_front_matter(&self, article: &Article) -> Vec<String> {
        article.document.front.extra_texts(self.keys)
    }

    pub(super) fn in_section<'a>(&self, article: &'a Article) -> Option<TopicSection<'a>> {
        TopicSection::find(article, self.headings)
    }

    /// Whether all that the article rests this conclusion on has since been called a dead end. Its
    /// front matter and its section then tell of that same dead end.
    fn is_overruled_in(&self, article: &Article) -> bool {
        if !matches!(self.kind, EventKind::RootCause | EventKind::Fix) || !article.overruled.has_dead_ends() {
            return false;
        }
        let marks = || article.marks().filter(|mark| mark.kind == Some(self.kind));
        if marks().next().is_some() {
            return marks().all(|mark| mark.is_overruled());
        }
        let cited: Vec<_> = self.in_section(article).iter().flat_map(TopicSection::cited).collect();
        !cited.is_empty() && cited.iter().all(|cited| article.overruled.is_dead_end(*cited))
    }

    /// Whether what the article says of this topic is still held to be true.
    pub fn stands_in(&self, article: &Article) -> bool {
        self.kind == EventKind::Symptom || (article.superseded_by.is_none() && !self.is_overruled_in(article))
    }
}

/// How a heading names a topic, the surest way first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Naming {
    /// `Fix`, `3. The fix` or `🔧 Fix: a longer timeout`.
    Plain,
    /// `Root cause of the outage`, `Blameless root cause` or `Mitigation and resolution`.
    AmongWords,
}

/// How a heading names the topic that has these `names`, if it does. "Attempted fix", "Fix (failed)" and
/// "DNS resolution" do not, so only words that are known to leave the meaning alone may stand beside a name.
pub(super) fn naming(heading: &str, names: &[&str]) -> Option<Naming> {
    const BEFORE: &str = "blameless actual real true final permanent immediate technical underlying primary main \
        incident observed customer user our";
    const AFTER: &str = "of for analysis summary details steps applied implemented";
    const BESIDE: &str = "cause causes root-cause root-causes fix solution resolution symptoms mitigation recovery \
        remediation prevention trigger impact contributing-factors verification";
    // Every heading of every case comes here for each topic, and few have even a word of one.
    let lower = heading.to_ascii_lowercase();
    if !names.iter().any(|name| lower.contains(name.split('-').next().unwrap_or(name))) {
        return None;
    }
    // A code for an emoji that only the author's chat has stays in the heading.
    let heading =
        heading.strip_prefix(':').and_then(|rest| Some(rest.split_once(": ")?.1)).unwrap_or(heading);
    let label = [": ", " — ", " – ", " - "]
        .iter()
        .fold(heading, |label, mark| label.split(mark).next().unwrap_or(label));
    let (label, aside) = label.split_once('(').unwrap_or((label, ""));
    let name = slug::name(&label.replace(['&', '/'], " and "));
    let name = name.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
    let parts: Vec<_> = name.split("-and-").map(|part| part.strip_prefix("the-").unwrap_or(part)).collect();
    let is_name = |part: &str| {
        let mut part = part;
        while let Some((_, rest)) = part.split_once('-').filter(|(word, _)| is_among(word, BEFORE)) {
            part = rest;
        }
        names.iter().filter_map(|name| part.strip_prefix(name)).any(|rest| {
            rest.is_empty()
                || rest
                    .strip_prefix('-')
                    .and_then(|rest| rest.split('-').next())
                    .is_some_and(|word| is_among(word, AFTER))
        })
    };
    let is_named = parts.iter().any(|part| is_name(part))
        && parts.iter().all(|part| is_name(part) || is_among(part, BESIDE));
    if !is_named || state::is_hedge(aside) {
        return None;
    }
    Some(if matches!(parts[..], [only] if names.contains(&only)) {
        Naming::Plain
    } else {
        Naming::AmongWords
    })
}
