//! What an article's page says of a series: a case's neighbours, chapter and position, and the part of it
//! that tells of an incident.
//!
//! "Article 12 of 3,000" would change on every page with each new article, so `static/series.js` works that
//! out from the series' list of places.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{chapter, contents};
use crate::archive::{Archive, Article, CasePlace, TranscriptId, route, timeline};
use crate::base::fingerprint;
use crate::render::view::{CurrentPage, LinkView, PlaceView};
use crate::transcript::{Number, Range};

#[derive(Serialize)]
pub struct SeriesPosition<'a> {
    #[serde(flatten)]
    place: PlaceView<'a>,
    previous_link: Option<NeighbourLink<'a>>,
    next_link: Option<NeighbourLink<'a>>,
    chapter: Option<ChapterLink>,
    #[serde(flatten)]
    progress: SeriesProgress,
    places_script: String,
    /// Other incidents than its own, between whose first and last message its place lies.
    during: Vec<LinkView<'a>>,
}

#[derive(Serialize)]
struct NeighbourLink<'a> {
    #[serde(flatten)]
    link: LinkView<'a>,
    at: Option<Number>,
    /// The number of its chapter, if that is another.
    chapter: Option<usize>,
}

#[derive(Hash, Serialize)]
struct ChapterLink {
    number: usize,
    title: Option<String>,
    /// Leads to the case's own line in the contents.
    url: String,
    is_only: bool,
}

#[derive(Hash, Serialize)]
struct SeriesProgress {
    /// How far through the conversation its place is.
    percent: usize,
    /// How many earlier cases have the same place.
    rank: usize,
}

#[derive(Hash, Serialize)]
pub struct SeriesStretch<'a> {
    /// Of the series.
    title: &'a str,
    /// Leads to the line of the contents at which the stretch begins.
    url: String,
    range: String,
    article_count: usize,
}

pub fn position<'a>(view: &CurrentPage<'a>, case: &'a Article) -> Option<SeriesPosition<'a>> {
    let (archive, place) = (view.archive, case.place?);
    let [previous_link, next_link] = archive.neighbours(place).map(|other| {
        let other = other?;
        let chapter =
            chapter_number(archive, other).filter(|number| Some(*number) != chapter_number(archive, case));
        Some(NeighbourLink { link: view.link(other), at: other.place.map(|place| place.number), chapter })
    });
    Some(SeriesPosition {
        place: view.place(place),
        previous_link,
        next_link,
        chapter: chapter_link(archive, place).map(|link| ChapterLink { url: view.href(&link.url), ..link }),
        progress: progress(archive, place),
        during: during(archive, case, place).map(|incident| view.link(incident)).collect(),
        places_script: route::series_places(&archive[place.transcript].name),
    })
}

/// The articles of each series that are about an incident's messages, or about those between them.
pub fn stretches<'a>(view: &CurrentPage<'a>, incident: &Article) -> Vec<SeriesStretch<'a>> {
    let stretches = find_stretches(view.archive, incident).into_iter();
    stretches.map(|stretch| SeriesStretch { url: view.href(&stretch.url), ..stretch }).collect()
}

/// Each `url` is an address, which no page has made relative yet.
fn find_stretches<'a>(archive: &'a Archive, incident: &Article) -> Vec<SeriesStretch<'a>> {
    let references = timeline::contributors(archive, incident).into_iter().flat_map(Article::references);
    let transcripts: BTreeSet<_> = references.filter_map(|(_, cited)| cited.transcript).collect();
    let stretch = |id: TranscriptId| {
        let span = archive.incident_spans(id).iter().find(|span| span.incident == incident.id)?;
        let entries = archive[id].series_within(span.range);
        let at = entries.first()?.at;
        Some(SeriesStretch {
            title: &archive[id].title,
            url: contents::address_of_entry(&archive[id], archive.chapter_of(id, at)?, at),
            range: span.range.to_string(),
            article_count: entries.len(),
        })
    };
    transcripts.into_iter().filter(|id| !archive[*id].series.is_empty()).filter_map(stretch).collect()
}

fn during<'a>(archive: &'a Archive, case: &Article, place: CasePlace) -> impl Iterator<Item = &'a Article> {
    const MOST: usize = 3;
    let spans = archive.incident_spans(place.transcript).iter().rev();
    let around =
        spans.filter(move |span| span.range.contains(place.number) && case.incident != Some(span.incident));
    around.take(MOST).map(|span| &archive[span.incident])
}

/// All that this module shows beyond the article's card, for the page's fingerprint.
pub fn inputs(archive: &Archive, case: &Article) -> Option<u64> {
    if case.is_incident() {
        return Some(fingerprint::of(&find_stretches(archive, case)));
    }
    let place = case.place?;
    let neighbours = archive.neighbours(place).map(|other| {
        let other = other?;
        let at = other.place.map(|place| place.number);
        Some((&other.document.slug, &other.document.title, at, chapter_number(archive, other)))
    });
    let during: Vec<_> = during(archive, case, place).map(|incident| incident.document.revision).collect();
    Some(fingerprint::of(&(neighbours, during, chapter_link(archive, place), progress(archive, place))))
}

fn chapter_number(archive: &Archive, case: &Article) -> Option<usize> {
    let place = case.place?;
    Some(archive.chapter_of(place.transcript, place.number)?.number)
}

/// Its `url` is an address, which no page has made relative yet.
fn chapter_link(archive: &Archive, place: CasePlace) -> Option<ChapterLink> {
    let chapter = archive.chapter_of(place.transcript, place.number)?;
    Some(ChapterLink {
        number: chapter.number,
        title: chapter::title(chapter),
        url: contents::address_of_entry(&archive[place.transcript], chapter, place.number),
        is_only: archive.chapters(place.transcript).len() == 1,
    })
}

fn progress(archive: &Archive, place: CasePlace) -> SeriesProgress {
    let transcript = &archive[place.transcript];
    let so_far = transcript.outline.within(Range { first: 0, last: place.number }).len();
    SeriesProgress {
        percent: (so_far * 100).div_ceil(transcript.outline.messages.len()),
        rank: place.position - transcript.series.partition_point(|entry| entry.at < place.number),
    }
}
