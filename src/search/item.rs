//! The text of one thing that can be found.

use std::borrow::Cow;

use borsh::{BorshDeserialize, BorshSerialize};
use serde_json::Value;

use super::on_page;
use super::recall::SequelEvent;
use crate::archive::conclusions::{FIX, ROOT_CAUSE, SYMPTOM};
use crate::archive::timeline::MarkOrigin;
use crate::archive::{Archive, Article, hypotheses};
use crate::content::body::Passage;
use crate::text::excerpt;
use crate::transcript::{Message, Number};

/// The label of the section that has an article's symptoms. Recall knows the section by it.
pub const SYMPTOMS_LABEL: &str = "Symptoms:";
/// A symptom's words are indexed again with this prefix, so that recall can find them apart from the text.
pub const SYMPTOM_PREFIX: &str = "symptom_";
/// Of a longer text, only the two ends are read for a phrase or a snippet.
pub const LONGEST_READ: usize = 512 * 1024;

#[derive(BorshSerialize, BorshDeserialize)]
pub struct SearchItem<'a> {
    pub head: ItemHead,
    /// An item has at least one section.
    pub sections: Vec<ItemSection<'a>>,
    /// What an article has in code spans and quotation marks, since its plain text does not show where those end.
    pub quotations: Vec<String>,
}

#[derive(BorshSerialize, BorshDeserialize)]
pub enum ItemHead {
    Article { address: String, title: String },
    Hypothesis { address: String, title: String },
    Message { number: Number, author: Option<String>, events: Vec<SequelEvent> },
}

/// Part of an item that a result can lead to.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct ItemSection<'a> {
    /// Empty for the top of the page.
    pub anchor: String,
    /// Starts a snippet, and is not indexed.
    pub label: String,
    pub heading: String,
    pub pieces: Vec<Cow<'a, str>>,
    /// Whether a browser can read it from the item's page. An item's sections of that kind stand together.
    pub is_on_page: bool,
}

impl ItemHead {
    /// Its words that are searched: a title, or a message's author.
    pub fn text(&self) -> &str {
        match self {
            Self::Article { title, .. } | Self::Hypothesis { title, .. } => title,
            Self::Message { author, .. } => author.as_deref().unwrap_or_default(),
        }
    }
}

impl<'a> SearchItem<'a> {
    pub fn message(message: &'a Message) -> Self {
        let (shown, mut others) = on_page::split(message);
        for call in message.calls() {
            push_numbers(&call.input, &mut others);
        }
        let mut sections = vec![ItemSection { is_on_page: !shown.is_empty(), ..ItemSection::new("", shown) }];
        if !others.is_empty() {
            sections.push(ItemSection::new("", others));
        }
        let (author, events) = (message.author_name().map(str::to_owned), SequelEvent::all_in(message));
        Self {
            head: ItemHead::Message { number: message.number, author, events },
            sections,
            quotations: Vec::new(),
        }
    }

    pub fn article(archive: &Archive, article: &'a Article) -> Self {
        let front = &article.document.front;
        let mut sections =
            vec![ItemSection::new("", Vec::from_iter(front.summary.as_deref().map(Cow::from)))];
        let (body, nodes) = (&article.document.body, article.document.body.nodes());
        let is_on_page = on_page::has_body(body, &nodes);
        let mut section = ItemSection { is_on_page, ..ItemSection::default() };
        let label = |position| archive.written_label(article.citation(position));
        let mut quotations = Vec::new();
        for passage in body.labelled_passages(nodes, label) {
            push_quotations(&passage, &mut quotations);
            if let Some(anchor) = passage.heading {
                sections.push(section);
                section = ItemSection { anchor, heading: passage.text, is_on_page, ..ItemSection::default() };
            } else {
                section.pieces.push(passage.text.into());
            }
        }
        if !section.heading.is_empty() || !section.pieces.is_empty() {
            sections.push(section);
        }

        let mut notes = Vec::new();
        for mark in article.marks() {
            match (mark.origin, mark.note) {
                (MarkOrigin::Key(_), Some(note)) if mark.is_retracted() => {
                    sections.push(ItemSection::labelled(
                        "Retracted:",
                        "casebook-timeline",
                        vec![note.into()],
                    ));
                }
                (MarkOrigin::Key(_), Some(note)) => notes.push(note.into()),
                _ => {}
            }
        }
        if !notes.is_empty() {
            sections.push(ItemSection::new("casebook-timeline", notes));
        }
        sections.extend(fields(article));
        for (label, names) in [("Files:", &article.code.files), ("Commits:", &article.code.commits)] {
            if !names.is_empty() {
                sections.push(ItemSection::labelled(label, "", names.iter().map(Cow::from).collect()));
            }
        }
        // Tags say what an article is about, so they count as a heading does.
        if !front.tags.is_empty() {
            sections.push(ItemSection {
                heading: front.tags.join(", "),
                ..ItemSection::labelled("Tags: ", "", Vec::new())
            });
        }
        if !front.authors.is_empty() {
            sections.push(ItemSection::labelled("Authors:", "", vec![front.authors.join(", ").into()]));
        }
        // A snippet may be cut from anywhere, so only the title can warn of all that the text says.
        let mut title = article.document.title.clone();
        if article.superseded_by.is_some() {
            title.push_str(" (superseded)");
        }
        Self { head: ItemHead::Article { address: article.address(), title }, sections, quotations }
    }

    /// An item for each hypothesis that the article states, in order.
    pub fn hypotheses(article: &'a Article) -> Vec<Self> {
        let mut statements = Vec::new();
        // An article's own hypotheses are the first rows of its table.
        for (row, merged) in (1..).zip(hypotheses::merge(&[article])) {
            statements.extend(merged.all().map(|stated| (row, *stated)));
        }
        statements.sort_by_key(|(_, stated)| stated.position);

        let mut items = Vec::new();
        for (row, stated) in statements {
            let (written, source) = (stated.written, &article.document.title);
            let as_written = written.verdict.label();
            let mut title = written.claim.clone();
            let label = match article.overruled.verdict(stated.position) {
                Some(now) => {
                    format!("{}, though once {} in {source}.", now.label(), as_written.to_lowercase())
                }
                None if stated.is_retracted() => {
                    title.push_str(" (verdict retracted)");
                    format!("Retracted, from the superseded {source}.")
                }
                None => format!("{as_written}, in {source}."),
            };
            let why = Vec::from_iter(written.why.as_deref().map(Cow::from));
            items.push(Self {
                head: ItemHead::Hypothesis { address: article.address(), title },
                sections: vec![ItemSection::labelled(&label, &format!("claim-{row}"), why)],
                quotations: Vec::new(),
            });
        }
        items
    }
}

/// The stretches of several words that a passage of prose sets apart.
fn push_quotations(passage: &Passage, quotations: &mut Vec<String>) {
    if passage.is_code {
        return;
    }
    let code = passage.code_spans.iter().map(|span| &passage.text[span.clone()]);
    let quoted = passage.text.split(['"', '“', '”']).skip(1).step_by(2);
    quotations.extend(code.chain(quoted).filter(|text| text.contains(' ')).map(excerpt::one_line));
}

/// The keys of the front matter that its page shows, and the name of an incident that has no file.
fn fields(article: &Article) -> Vec<ItemSection<'static>> {
    let document = &article.document;
    let mut fields = vec![(SYMPTOMS_LABEL.to_owned(), SYMPTOM.in_front_matter(article))];
    for (name, topic) in [("Root cause", ROOT_CAUSE), ("Fix", FIX)] {
        let texts = topic.in_front_matter(article);
        let stands = texts.is_empty() || topic.stands_in(article);
        fields.push((if stands { format!("{name}:") } else { format!("{name}, retracted:") }, texts));
    }
    fields.extend(document.front.facts().map(|(name, text)| (format!("{name}:"), vec![text])));
    for (label, value) in [("Status:", &document.front.status), ("Severity:", &document.front.severity)] {
        fields.push((label.to_owned(), Vec::from_iter(value.clone())));
    }
    if !document.has_file() {
        fields.push(("Name:".to_owned(), vec![document.slug.clone()]));
    }
    fields.retain(|(_, texts)| !texts.is_empty());
    let section = |(label, texts): (String, Vec<String>)| {
        ItemSection::labelled(&label, "", texts.into_iter().map(Cow::from).collect())
    };
    fields.into_iter().map(section).collect()
}

impl<'a> ItemSection<'a> {
    fn new(anchor: &str, pieces: Vec<Cow<'a, str>>) -> Self {
        Self { anchor: anchor.to_owned(), pieces, ..Self::default() }
    }

    fn labelled(label: &str, anchor: &str, pieces: Vec<Cow<'a, str>>) -> Self {
        Self { label: label.to_owned(), ..Self::new(anchor, pieces) }
    }

    /// What a snippet is cut from.
    pub fn text(&self) -> String {
        const END: usize = LONGEST_READ / 2;
        let mut text = self.label.clone() + &self.heading;
        text.reserve(self.pieces.iter().map(|piece| piece.len().min(LONGEST_READ) + 1).sum());
        for piece in &self.pieces {
            if !text.is_empty() {
                text.push('\n');
            }
            if piece.len() > LONGEST_READ {
                text.push_str(&piece[..piece.floor_char_boundary(END)]);
                text.push_str("\n…\n");
                text.push_str(&piece[piece.floor_char_boundary(piece.len() - END)..]);
            } else {
                text.push_str(piece);
            }
        }
        text
    }
}

/// The numbers in a call's input, such as a port or a process ID.
fn push_numbers(input: &Value, pieces: &mut Vec<Cow<str>>) {
    match input {
        Value::Number(number) => pieces.push(number.to_string().into()),
        Value::Array(items) => items.iter().for_each(|item| push_numbers(item, pieces)),
        Value::Object(fields) => fields.values().for_each(|item| push_numbers(item, pieces)),
        Value::Null | Value::Bool(_) | Value::String(_) => {}
    }
}
