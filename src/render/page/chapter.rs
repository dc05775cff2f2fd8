//! A chapter as any page names it.

use serde::Serialize;

use super::strip::{Strip, StripSpan};
use crate::archive::{Chapter, LinkedTranscript, TranscriptId, route};
use crate::render::view::{CurrentPage, Time};
use crate::transcript::Range;

/// It holds nothing that a new article changes, since every page of messages shows it.
#[derive(Serialize)]
pub struct ChapterView {
    number: usize,
    /// From the settings, or else its first request in quotation marks, or else its messages.
    title: String,
    range: String,
    messages_url: String,
    started: Option<Time>,
    ended: Option<Time>,
    #[serde(flatten)]
    span: Option<StripSpan>,
}

pub fn all(view: &CurrentPage, id: TranscriptId) -> Vec<ChapterView> {
    view.archive.chapters(id).iter().map(|chapter| describe(view, &view.archive[id], chapter)).collect()
}

pub fn describe(view: &CurrentPage, transcript: &LinkedTranscript, chapter: &Chapter) -> ChapterView {
    ChapterView {
        number: chapter.number,
        title: title(chapter).unwrap_or_else(|| format!("Messages {}", chapter.range)),
        range: chapter.range.to_string(),
        messages_url: view
            .href_from_root(&route::messages(&transcript.name, Range::single(chapter.range.first))),
        started: chapter.times.map(|(started, _)| view.time(started)),
        ended: chapter.times.map(|(_, ended)| view.time(ended)),
        span: Strip::of(transcript).map(|strip| strip.span(chapter.range)),
    }
}

pub fn title(chapter: &Chapter) -> Option<String> {
    chapter.title.clone().or_else(|| Some(format!("“{}”", chapter.request.as_ref()?)))
}
