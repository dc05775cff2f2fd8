//! A timeline as a list.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;

use crate::archive::timeline::{MarkOrigin, TimelineEntry, TimelineMark};
use crate::archive::{Archive, Article, Spending, figures};
use crate::base::display;
use crate::content::front_matter::{EventKind, RemarkKey};
use crate::render::Rendered;
use crate::render::html::{Html, escape};
use crate::render::message::gist::{Gist, Length};
use crate::render::prose::{self, Marks};
use crate::render::spending::SpendingView;
use crate::render::view::{CurrentPage, LinkView, Time};

#[derive(Serialize)]
pub struct TimelineEntryView<'a> {
    id: String,
    /// These three are a reference's, unless the moment is outside any transcript. They are spelled out since
    /// `flatten` would copy every key of every entry.
    label: Option<String>,
    url: Option<String>,
    preview: Option<String>,
    time: Option<Time>,
    /// Whether its date differs from that of the last entry with a time.
    starts_day: bool,
    /// Whether it is the first authored entry of its day.
    starts_authored_day: bool,
    kind: Option<EventKind>,
    /// The kinds that have not been retracted.
    kinds: Vec<EventKind>,
    /// Whether `kind` and `note` have been taken back.
    retracted: bool,
    /// Whether its note is a superseded case's account, with no kind to say if that still holds.
    superseded: bool,
    authored: bool,
    note: Option<&'a str>,
    note_html: Option<Html>,
    /// What other authors noted about the same message.
    other_notes: Vec<&'a str>,
    other_notes_html: Vec<Html>,
    retracted_notes_html: Vec<Html>,
    message: Option<Gist>,
    /// The articles that mark or cite it.
    sources: Vec<LinkView<'a>>,
    /// How far it is from the entry before, if that is far: `212 messages, 3 h`.
    gap: Option<String>,
}

pub fn entry_id(position: usize) -> String {
    format!("event-{}", position + 1)
}

/// The `id` that a marker of the drawing leads to. The list beside a case with a drawing has only what the
/// author marked, so there a bare citation leads to its paragraph.
pub fn entry_target(view: &CurrentPage, entry: &TimelineEntry, position: usize) -> String {
    if entry.marks.is_empty()
        && let Some(mention) = entry.mentions.first()
        && !mention.article.is_incident()
        && let Some(id) = view.link_to_origin(mention.article, mention.origin).url.strip_prefix('#')
    {
        return id.to_owned();
    }
    entry_id(position)
}

/// An entry that has only a date has an empty `clock` and `zone`.
pub fn time_of(view: &CurrentPage, entry: &TimelineEntry) -> Option<Time> {
    if let Some(time) = entry.time {
        return Some(view.time(time));
    }
    let day = entry.day?;
    let date = day.strftime("%-d %b %Y").to_string();
    Some(Time { iso: day.to_string(), date, clock: String::new(), zone: String::new() })
}

fn note_html(view: &CurrentPage, mark: &TimelineMark) -> Rendered<Html> {
    let note = mark.note.unwrap_or_default();
    match mark.origin {
        MarkOrigin::Key(position) => {
            prose::remark(view, mark.article, RemarkKey::Note(position), note, Marks::Shown)
        }
        MarkOrigin::Row(_) => Ok(Html(escape(note))),
    }
}

pub fn list<'a>(
    view: &CurrentPage<'a>,
    article: &'a Article,
    entries: &[TimelineEntry<'a>],
) -> Rendered<Vec<TimelineEntryView<'a>>> {
    let (mut last_date, mut last_authored_date) = (None, None);
    let length = if article.is_incident() { Length::BRIEF } else { Length::ASIDE };
    // Where a case has marked entries, the built-in theme lists only those.
    let is_only_marks = !view.theme.is_customised
        && !article.is_incident()
        && entries.iter().any(|entry| !entry.marks.is_empty());
    let mut views = Vec::new();
    for (position, entry) in entries.iter().enumerate() {
        if is_only_marks && entry.marks.is_empty() {
            continue;
        }
        let time = time_of(view, entry);
        let (mut starts_day, mut starts_authored_day) = (false, false);
        if let Some(time) = &time {
            starts_day = last_date.as_ref() != Some(&time.date);
            last_date = Some(time.date.clone());
            if !entry.marks.is_empty() {
                starts_authored_day = last_authored_date != last_date;
                last_authored_date.clone_from(&last_date);
            }
        }
        let (mut other_notes, mut other_notes_html, mut retracted_notes_html) =
            (Vec::new(), Vec::new(), Vec::new());
        let mut seen = HashSet::from([entry.note()]);
        for mark in &entry.marks {
            let Some(note) = mark.note.filter(|_| seen.insert(mark.note)) else { continue };
            if mark.is_retracted() {
                retracted_notes_html.push(note_html(view, mark)?);
            } else {
                other_notes.push(note);
                other_notes_html.push(note_html(view, mark)?);
            }
        }
        let message = match entry.cited {
            Some(cited) => view.archive.read_first(cited)?,
            None => None,
        };
        views.push(TimelineEntryView {
            id: entry_id(position),
            label: entry.cited.map(|cited| view.archive.label(cited, Some(article))),
            url: entry.cited.and_then(|cited| view.cited(cited)),
            preview: entry.cited.and_then(|cited| view.preview_id(cited)),
            time,
            starts_day,
            starts_authored_day,
            kind: entry.kind(),
            kinds: entry.kinds(),
            retracted: entry.is_retracted(),
            superseded: entry.note_and_author().is_some_and(|(_, author)| {
                author.id != article.id && author.superseded_by.is_some() && entry.kind().is_none()
            }),
            authored: !entry.marks.is_empty(),
            note: entry.note(),
            note_html: match entry.noted_by() {
                Some(mark) => Some(note_html(view, mark)?),
                None => entry.note().map(|sentence| Html(escape(sentence))),
            },
            other_notes,
            other_notes_html,
            retracted_notes_html,
            message: message.map(|message| Gist::new(&message, length)),
            sources: sources(view, article, entry),
            gap: if position == 0 { None } else { gap(&entries[position - 1], entry) },
        });
    }
    Ok(views)
}

/// The articles that cite an entry, and then those, other than the page's own, that only mark it.
fn sources<'a>(view: &CurrentPage<'a>, article: &Article, entry: &TimelineEntry<'a>) -> Vec<LinkView<'a>> {
    let mut sources = Vec::new();
    let mut citing = BTreeSet::new();
    for mention in &entry.mentions {
        sources.push(view.link_to_origin(mention.article, mention.origin));
        citing.insert(mention.article.id);
    }
    for mark in &entry.marks {
        if mark.article.id != article.id && citing.insert(mark.article.id) {
            sources.push(view.link(mark.article));
        }
    }
    sources
}

fn gap(from: &TimelineEntry, to: &TimelineEntry) -> Option<String> {
    const FEWEST_MESSAGES: u32 = 10;
    const FEWEST_SECONDS: u64 = 20 * 60;
    let figures::Distance { seconds, messages } = figures::distance(from, to);
    if messages.unwrap_or(0) < FEWEST_MESSAGES && seconds.unwrap_or(0) < FEWEST_SECONDS {
        return None;
    }
    let mut parts = Vec::new();
    if let Some(messages @ 2..) = messages {
        parts.push(display::count(messages as usize, "message"));
    }
    if let Some(seconds) = seconds {
        parts.push(display::duration(seconds));
    }
    Some(parts.join(", "))
}

#[derive(Serialize)]
pub struct FigureView {
    pub label: &'static str,
    pub value: String,
    pub detail: Option<String>,
}

/// The figures above a timeline. `articles` are those whose hypotheses count.
pub fn figures(archive: &Archive, entries: &[TimelineEntry], articles: &[&Article]) -> Vec<FigureView> {
    let messages = |count: u32| display::count(count as usize, "message");
    let until = |label, kind| {
        let distance = figures::from_symptom(entries, kind);
        let mut values =
            [distance.seconds.map(display::duration), distance.messages.map(messages)].into_iter().flatten();
        Some(FigureView { label, value: values.next()?, detail: values.next() })
    };
    let spent = figures::spent_on_ruled_out(archive, articles).map(|count| FigureView {
        label: "On ruled-out hypotheses",
        value: messages(count),
        detail: None,
    });
    let figures = [until("To root cause", EventKind::RootCause), until("To fix", EventKind::Fix), spent];
    figures.into_iter().flatten().chain(spending(archive, entries)).collect()
}

fn spending(archive: &Archive, entries: &[TimelineEntry]) -> Vec<FigureView> {
    let Some(spending) = Spending::across(archive, entries) else { return Vec::new() };
    let SpendingView { tokens, detail, cost } = spending.into();
    let mut figures =
        vec![FigureView { label: "Tokens over the timeline", value: tokens, detail: Some(detail) }];
    figures.extend(cost.map(|value| FigureView { label: "Cost over the timeline", value, detail: None }));
    figures
}
