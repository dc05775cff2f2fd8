//! The keys, headings and marks under which one article states a conclusion.

use std::sync::LazyLock;

use regex::Regex;

use super::AuthorText;
use crate::archive::{Article, Cited};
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
pub(super) struct TopicSection<'a> {
    article: &'a Article,
    pub heading: &'a Heading,
    passages: Vec<Passage>,
}

impl Topic {
    pub fn in_front_matter(&self, article: &Article) -> Vec<String> {
        article.document.front.extra_texts(self.keys)
    }

    /// The text from the topic's heading to the next. If a subheading comes first, the text under that.
    pub(super) fn in_section<'a>(&self, article: &'a Article) -> Option<TopicSection<'a>> {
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
        let section = TopicSection { article, heading, passages };
        let is_empty = section.passages.is_empty() && section.in_heading().is_none();
        if is_empty { None } else { Some(section) }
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

    /// `Fix`, `3. The fix`, `Fix: a longer timeout` and `Cause and fix` all name the fix.
    fn is_named_by(&self, heading: &str) -> bool {
        let name = slug::segment(heading.split(": ").next().unwrap_or(heading));
        let name = name.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
        name.split("-and-").any(|part| self.headings.contains(&part.strip_prefix("the-").unwrap_or(part)))
    }
}

impl TopicSection<'_> {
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

    /// The words in its heading, and then the text of each block for which `counts` is true.
    pub fn blocks(&self, counts: impl Fn(&Passage) -> bool) -> Vec<AuthorText> {
        // A page draws a box around `msg 12`. Plain text needs the brackets that the author wrote.
        static LABEL: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\bmsg (?:\S+:)?[0-9]+(?:[-–][0-9]+)?\b").expect("the pattern is valid")
        });
        let body = &self.article.document.body;
        let mut blocks = Vec::from_iter(self.in_heading().as_deref().map(AuthorText::from));
        for passage in self.passages.iter().filter(|passage| counts(passage)) {
            blocks.push(if passage.is_code {
                format!("`{}`", passage.text.trim()).as_str().into()
            } else {
                let with_labels = LABEL.replace_all(&passage.text, "[$0]").into_owned();
                AuthorText { plain: passage.plain(body), with_labels }
            });
        }
        blocks
    }

    /// Its first blocks. A section opens with its point, and goes on to detail.
    pub fn opening(&self) -> AuthorText {
        /// Blocks are taken until they have this many bytes.
        const ENOUGH: usize = 200;
        let (mut plain, mut with_labels, mut bytes) = (Vec::new(), Vec::new(), 0);
        for block in self.blocks(|_| true) {
            if bytes >= ENOUGH {
                break;
            }
            bytes += block.plain.len();
            plain.push(block.plain);
            with_labels.push(block.with_labels);
        }
        AuthorText { plain: plain.join(" "), with_labels: with_labels.join(" ") }
    }
}
