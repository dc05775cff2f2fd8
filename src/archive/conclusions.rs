//! Where an article states its symptom, its root cause, its fix and what it ruled out.
//!
//! Each is in its author's own words, from a place that says what it is: a key of the front matter,
//! a mark on the timeline, or a section. Nothing is inferred. Pages and recall both read them here.

use super::timeline::{self, TimelineMark};
use super::{Archive, Article, Cited};
use crate::base::slug;
use crate::content::body::{Heading, Passage};
use crate::content::front_matter::{EventKind, FrontMatter};

/// One kind of conclusion.
pub struct Topic {
    /// As slugs, the keys of front matter that name it.
    keys: &'static [&'static str],
    headings: &'static [&'static str],
    pub kind: EventKind,
}

const CAUSE_NAMES: &[&str] = &["root-cause", "root-causes", "root-cause-analysis", "cause"];
const FIX_NAMES: &[&str] = &["fix", "fixes", "solution", "resolution"];
const RULED_OUT_NAMES: &[&str] = &["ruled-out", "what-was-ruled-out", "what-we-ruled-out", "dead-ends"];

pub const SYMPTOM: Topic =
    Topic { keys: FrontMatter::SYMPTOM_KEYS, headings: &["symptoms", "symptom"], kind: EventKind::Symptom };
pub const ROOT_CAUSE: Topic = Topic { keys: CAUSE_NAMES, headings: CAUSE_NAMES, kind: EventKind::RootCause };
pub const FIX: Topic = Topic { keys: FIX_NAMES, headings: FIX_NAMES, kind: EventKind::Fix };
pub const RULED_OUT: Topic =
    Topic { keys: RULED_OUT_NAMES, headings: RULED_OUT_NAMES, kind: EventKind::DeadEnd };

/// The text under a heading that names a topic.
pub struct Section<'a> {
    article: &'a Article,
    pub heading: &'a Heading,
    pub passages: Vec<Passage>,
}

impl Topic {
    pub fn in_front_matter(&self, article: &Article) -> Vec<String> {
        article.document.front.extra_texts(self.keys)
    }

    /// The article's marks of this kind, apart from those that have since been called a dead end.
    pub fn in_timeline<'a>(&self, article: &'a Article) -> impl Iterator<Item = TimelineMark<'a>> + use<'a> {
        let kind = self.kind;
        article.marks().filter(move |mark| mark.kind == Some(kind) && !mark.is_overruled())
    }

    /// From the topic's heading to the next heading. If a subheading comes first, what is under that.
    pub fn in_section<'a>(&self, article: &'a Article) -> Option<Section<'a>> {
        let body = &article.document.body;
        let position = body.headings.iter().position(|heading| self.is_named_by(&heading.text))?;
        let heading = &body.headings[position];
        let subheading = body.headings.get(position + 1).filter(|next| next.level > heading.level);
        let from_heading =
            body.passages().into_iter().skip_while(|passage| passage.heading.as_ref() != Some(&heading.id));
        let mut below = from_heading.skip(1).peekable();
        if let Some(subheading) = subheading {
            below.next_if(|passage| passage.heading.as_ref() == Some(&subheading.id));
        }
        let passages = below.take_while(|passage| passage.heading.is_none()).collect();
        let section = Section { article, heading, passages };
        let is_empty = section.passages.is_empty() && section.in_heading().is_none();
        if is_empty { None } else { Some(section) }
    }

    /// Whether all that the article rests this conclusion on has since been called a dead end. Its
    /// front matter and its section then tell of that same dead end.
    pub fn is_overruled_in(&self, article: &Article) -> bool {
        if !matches!(self.kind, EventKind::RootCause | EventKind::Fix) || !article.overruled.has_dead_ends() {
            return false;
        }
        if article.marks().any(|mark| mark.kind == Some(self.kind)) {
            return self.in_timeline(article).next().is_none();
        }
        let cited: Vec<_> = self.in_section(article).iter().flat_map(Section::cited).collect();
        !cited.is_empty() && cited.iter().all(|cited| article.overruled.is_dead_end(*cited))
    }

    /// Whether what the article says of this topic is still held to be true.
    pub fn stands_in(&self, article: &Article) -> bool {
        self.kind == EventKind::Symptom || (article.superseded_by.is_none() && !self.is_overruled_in(article))
    }

    /// Whether an incident or any of its cases says anything of this topic that still stands.
    pub fn is_stated(&self, archive: &Archive, incident: &Article) -> bool {
        timeline::contributors(archive, incident).into_iter().any(|article| {
            let says_something = self.in_timeline(article).next().is_some()
                || !self.in_front_matter(article).is_empty()
                || self.in_section(article).is_some();
            says_something && self.stands_in(article)
        })
    }

    /// `Fix`, `3. The fix`, `Fix: a longer timeout` and `Cause and fix` all name the fix.
    fn is_named_by(&self, heading: &str) -> bool {
        let name = slug::segment(heading.split(": ").next().unwrap_or(heading));
        let name = name.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
        name.split("-and-").any(|part| self.headings.contains(&part.strip_prefix("the-").unwrap_or(part)))
    }
}

impl Section<'_> {
    /// The messages that it cites, in order.
    pub fn cited(&self) -> impl Iterator<Item = Cited> {
        let positions = self.passages.iter().flat_map(Passage::citation_positions);
        positions.filter_map(|position| self.article.citation(position).cited)
    }

    /// The words that follow a colon in the heading itself.
    fn in_heading(&self) -> Option<String> {
        let (_, rest) = self.heading.text.split_once(": ")?;
        Some(format!("{}.", rest.trim_end_matches('.')))
    }

    /// The text of each block, as `prose` gives it unless it is code.
    pub fn blocks(&self, prose: impl Fn(&Passage) -> String) -> Vec<String> {
        let text = |passage: &Passage| {
            if passage.is_code { format!("`{}`", passage.text.trim()) } else { prose(passage) }
        };
        self.in_heading().into_iter().chain(self.passages.iter().map(text)).collect()
    }

    /// A section opens with its point, and goes on to detail.
    pub fn opening(&self, prose: impl Fn(&Passage) -> String) -> Vec<String> {
        /// Blocks are taken until they have this many bytes.
        const ENOUGH: usize = 200;
        let (mut blocks, mut bytes) = (self.blocks(prose), 0);
        blocks.retain(|block| {
            let is_needed = bytes < ENOUGH;
            bytes += block.len();
            is_needed
        });
        blocks
    }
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
