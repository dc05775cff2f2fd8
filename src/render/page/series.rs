//! What a case's page says of its series: its neighbours, its chapter and its position.
//!
//! "Article 12 of 3,000" would change on every page with each new article, so `static/series.js` works that
//! out from the series' list of places.

use serde::Serialize;

use super::{chapter, contents};
use crate::archive::{Archive, Article, CasePlace, route};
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
        places_script: route::series_places(&archive[place.transcript].name),
    })
}

/// All that [`position`] shows beyond the case's card, for the page's fingerprint.
pub fn inputs(archive: &Archive, case: &Article) -> Option<u64> {
    let place = case.place?;
    let neighbours = archive.neighbours(place).map(|other| {
        let other = other?;
        let at = other.place.map(|place| place.number);
        Some((&other.document.slug, &other.document.title, at, chapter_number(archive, other)))
    });
    Some(fingerprint::of(&(neighbours, chapter_link(archive, place), progress(archive, place))))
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
