//! A timeline as a list.

use serde::Serialize;

use crate::archive::Article;
use crate::archive::timeline::Entry;
use crate::content::front_matter::EventKind;
use crate::render::message::gist::{Gist, Length};
use crate::render::view::{Link, Time, Viewpoint};

#[derive(Serialize)]
pub struct EntryView<'a> {
    id: String,
    /// `msg 12`, unless the entry is a moment outside any transcript.
    label: Option<String>,
    url: Option<String>,
    time: Option<Time>,
    kind: Option<EventKind>,
    authored: bool,
    note: Option<&'a str>,
    /// What other authors noted about the same message.
    other_notes: Vec<&'a str>,
    message: Option<Gist<'a>>,
    /// The articles that mark or cite it.
    sources: Vec<Link<'a>>,
}

pub fn entry_id(position: usize) -> String {
    format!("event-{}", position + 1)
}

pub fn list<'a>(view: &Viewpoint<'a>, article: &'a Article, entries: &[Entry<'a>]) -> Vec<EntryView<'a>> {
    let entry = |(position, entry): (usize, &Entry<'a>)| {
        let mut notes: Vec<_> = entry.marks.iter().filter_map(|mark| mark.note).collect();
        notes.dedup();
        let mut sources: Vec<_> = entry
            .mentions
            .iter()
            .map(|mention| view.link_to_origin(mention.article, mention.origin))
            .collect();
        let only_marks = entry.marks.iter().map(|mark| mark.article).filter(|marker| marker.id != article.id);
        sources.extend(
            only_marks
                .filter(|marker| entry.mentions.iter().all(|mention| mention.article.id != marker.id))
                .map(|marker| view.link(marker)),
        );
        EntryView {
            id: entry_id(position),
            label: entry.cited.map(|cited| view.label(cited, Some(article))),
            url: entry.cited.and_then(|cited| view.cited(cited)),
            time: entry.time.map(|time| view.time(time)),
            kind: entry.kind(),
            authored: !entry.marks.is_empty(),
            note: entry.note(),
            other_notes: notes.into_iter().skip(1).collect(),
            message: entry
                .cited
                .and_then(|cited| view.archive.message(cited))
                .map(|message| Gist::new(message, Length::BRIEF)),
            sources,
        }
    };
    entries.iter().enumerate().map(entry).collect()
}
