//! The part of an article's text that is about one topic.

use std::sync::LazyLock;

use regex::Regex;

use super::AuthorText;
use super::topic::{Naming, naming};
use crate::archive::{Article, Cited};
use crate::content::body::{Heading, Passage};
use crate::text::state;

/// The text under a heading that names a topic, with its subsections. Near the top, a block that opens with
/// such a label serves too.
pub struct TopicSection<'a> {
    article: &'a Article,
    /// The `id` of its heading, which is empty for a labelled block.
    pub id: &'a str,
    /// The words that follow a colon in its heading, or its label.
    lead: Option<AuthorText>,
    passages: Vec<Passage>,
    /// The headings among `passages`.
    subheadings: &'a [Heading],
}

/// Something that was tried or suspected, and why it was given up.
pub struct Idea {
    pub text: AuthorText,
    pub reason: Option<String>,
}

impl<'a> TopicSection<'a> {
    /// Of several headings that have one of the `names`, the plainest counts, and then the highest.
    pub fn find(article: &'a Article, names: &[&str]) -> Option<Self> {
        let body = &article.document.body;
        let headings = body.headings.iter().enumerate();
        let named = headings
            .filter_map(|(position, heading)| Some((naming(&heading.text, names)?, heading.level, position)));
        let Some((_, level, position)) = named.min() else { return Self::labelled(article, names) };
        let heading = &body.headings[position];
        let later = &body.headings[position + 1..];
        let (subheadings, after) = later.split_at(later.iter().take_while(|next| next.level > level).count());

        let end = after.first().map(|next| &next.id);
        let from_heading =
            body.passages().into_iter().skip_while(|passage| passage.heading.as_ref() != Some(&heading.id));
        let passages =
            from_heading.skip(1).take_while(|passage| end.is_none() || passage.heading.as_ref() != end);
        let lead = heading
            .text
            .split_once(": ")
            .filter(|(label, _)| !label.starts_with(':'))
            .map(|(_, rest)| format!("{}.", rest.trim_end_matches('.')).as_str().into());
        Some(Self { article, id: &heading.id, lead, passages: passages.collect(), subheadings })
    }

    /// A block such as `**Resolution:** We rolled back.`, with the list inside it or the one that it introduces.
    fn labelled(article: &'a Article, names: &[&str]) -> Option<Self> {
        let body = &article.document.body;
        let mut blocks =
            body.labelled_blocks.iter().filter(|block| naming(&block.label, names) == Some(Naming::Plain));
        // Several are about several problems.
        let (Some(block), None) = (blocks.next(), blocks.next()) else { return None };
        let mut passages = body.passages().into_iter().skip(block.passage);
        let first = passages.next()?;
        let mut lead = words_of(article, &first);
        for text in [&mut lead.plain, &mut lead.with_labels] {
            // The next line may be another field.
            let mut lines = text.split_once(':')?.1.trim().lines();
            let own: Vec<_> =
                lines.next().into_iter().chain(lines.take_while(|line| !line.contains(": "))).collect();
            *text = own.join(" ");
        }
        let is_inside = |next: &Passage| {
            next.list_depth > first.list_depth && (first.opens_item || lead.plain.is_empty())
        };
        let passages = passages.take_while(is_inside).collect();
        Some(Self {
            article,
            id: "",
            lead: Some(lead).filter(|lead| !lead.plain.is_empty()),
            passages,
            subheadings: &[],
        })
    }

    /// The passages up to the next heading. If the section opens with subheadings, they are those under the first
    /// that does not tell of a failed attempt, and that subheading is given too.
    fn first_part(&self) -> (Option<&Passage>, &[Passage]) {
        for part in self.passages.chunk_by(|_, next| next.heading.is_none()) {
            match part {
                _ if part.iter().all(|passage| passage.heading.is_some() || passage.is_prompt()) => {}
                [first, ..] if first.heading.is_none() => return (None, part),
                [subheading, rest @ ..] if !is_set_aside(&subheading.text) => {
                    return (Some(subheading), rest);
                }
                _ => {}
            }
        }
        (None, &[])
    }

    /// The messages that its first part cites, in order.
    pub fn cited(&self) -> impl Iterator<Item = Cited> {
        let positions = self.first_part().1.iter().flat_map(Passage::citation_positions);
        positions.filter_map(|position| self.article.citation(position).cited)
    }

    /// Its first prose, unless it has none or that only holds the place. A section opens with its point, and goes
    /// on to detail.
    pub fn opening(&self) -> Option<AuthorText> {
        /// Blocks are taken until they have this many bytes.
        const ENOUGH: usize = 200;
        /// A subheading or a lead-in with fewer words, such as "Why" or "Before:", says nothing by itself.
        const FEWEST_WORDS: usize = 3;
        let is_telling = |text: &AuthorText| text.plain.split_whitespace().count() >= FEWEST_WORDS;
        let (subheading, mut passages) = self.first_part();
        let mut blocks = Vec::from_iter(self.lead.clone());
        blocks.extend(subheading.map(|heading| words_of(self.article, heading)).filter(is_telling));
        if let Some(steps) = self.steps() {
            (blocks, passages) = (steps, &[]);
        }
        let mut is_cut_short = false;
        for passage in passages.iter().skip_while(|passage| passage.is_prompt()) {
            let ends_in_colon = blocks.last().is_some_and(|last| last.plain.ends_with(':'));
            if !is_prose(passage) {
                // What follows code, a table or a quotation leans on it.
                let has_more = blocks.len() > 1;
                blocks.pop_if(|last| ends_in_colon && (has_more || !is_telling(last)));
                if blocks.is_empty() {
                    continue;
                }
                break;
            }
            if blocks.iter().map(|block| block.plain.len()).sum::<usize>() >= ENOUGH {
                is_cut_short = passage.list_depth > 0;
                break;
            }
            blocks.push(words_of(self.article, passage));
        }
        if state::is_placeholder(&blocks.first()?.plain) {
            return None;
        }
        let plain = joined(blocks.iter().map(|block| &block.plain), is_cut_short);
        Some(AuthorText {
            plain,
            with_labels: joined(blocks.iter().map(|block| &block.with_labels), is_cut_short),
        })
    }

    /// If the section is made of numbered parts, such as "Step 1: Scale down", their headings. One would mislead.
    fn steps(&self) -> Option<Vec<AuthorText>> {
        let first = self
            .subheadings
            .first()
            .filter(|_| self.passages.first().is_some_and(|first| first.heading.is_some()))?;
        let is_numbered =
            |text: &str| text.split(' ').take(2).any(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        let mut steps = Vec::new();
        for heading in self.subheadings.iter().filter(|heading| heading.level == first.level) {
            if is_numbered(&heading.text)
                && heading.text.split(' ').count() > 2
                && !is_set_aside(&heading.text)
            {
                steps.push(heading.text.as_str().into());
            }
        }
        (steps.len() > 1).then_some(steps)
    }

    /// Each subheading, top-level item or table row is one idea, and what follows it is the reason.
    pub fn ideas(&self) -> Vec<Idea> {
        let top_level = self.subheadings.iter().map(|heading| heading.level).min();
        let mut subheadings = self.subheadings.iter();
        let mut ideas = Vec::from_iter(self.lead.clone().map(|text| Idea { text, reason: None }));
        let mut is_under_subheading = false;
        // Whether the passage may give the reason for the last idea.
        let mut is_open = !ideas.is_empty();
        for passage in self.passages.iter().filter(|passage| !passage.is_code && !passage.is_table_head) {
            let words = words_of(self.article, passage);
            if let Some(id) = &passage.heading {
                // An empty heading has no passage.
                if subheadings.find(|heading| heading.id == *id).map(|heading| heading.level) == top_level {
                    ideas.push(Idea { text: words, reason: None });
                    (is_under_subheading, is_open) = (true, true);
                }
            } else if !is_under_subheading && passage.is_row {
                let (idea, reason) = words.plain.split_once(" · ").unwrap_or((&words.plain, ""));
                ideas.push(Idea {
                    text: idea.into(),
                    reason: Some(reason.to_owned()).filter(|reason| !reason.is_empty()),
                });
                is_open = false;
            } else if !is_under_subheading && passage.opens_item && passage.list_depth == 1 {
                ideas.push(Idea { text: words, reason: None });
                is_open = true;
            } else if let Some(idea) = ideas.last_mut().filter(|_| is_open && is_prose(passage)) {
                // A paragraph after a list is about the whole list.
                is_open = is_under_subheading || passage.list_depth > 0;
                if is_open {
                    let reason = idea.reason.get_or_insert_default();
                    reason.extend([if reason.is_empty() { "" } else { " " }, &words.plain]);
                }
            }
        }
        ideas.retain(|idea| !state::is_placeholder(&idea.text.plain));
        ideas
    }
}

fn is_prose(passage: &Passage) -> bool {
    !passage.is_code
        && !passage.is_row
        && !passage.is_only_links
        && !passage.is_alert_title
        && !passage.is_quoted()
}

/// Whether a subheading is over something other than the answer, as "First attempt (did not work)" is.
fn is_set_aside(subheading: &str) -> bool {
    state::tells_of_failure(subheading)
        || state::has_word(subheading, "attempt attempted option alternative alternatives")
}

fn words_of(article: &Article, passage: &Passage) -> AuthorText {
    // A page draws a box around `msg 12`. Plain text needs the brackets that the author wrote.
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\bmsg (?:\S+:)?[0-9]+(?:[-–][0-9]+)?\b").expect("the pattern is valid")
    });
    let with_labels = LABEL.replace_all(passage.text.trim(), "[$0]").into_owned();
    AuthorText { plain: passage.plain(&article.document.body).trim().to_owned(), with_labels }
}

/// Blocks as one text. A list's items seldom end in a stop, and a lead-in may have lost what it led into.
fn joined<'t>(blocks: impl Iterator<Item = &'t String>, is_cut_short: bool) -> String {
    let mut text = String::new();
    for block in blocks {
        if !text.is_empty() {
            text += if text.ends_with(['.', ':', ';', ',', '?', '!', '。']) { " " } else { "; " };
        }
        text += block;
    }
    match text.strip_suffix(':') {
        Some(lead_in) => format!("{lead_in}…"),
        None if is_cut_short => text + " …",
        None => text,
    }
}
