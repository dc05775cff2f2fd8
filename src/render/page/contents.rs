//! The contents of a series: one page, and for a long series a page or more for each chapter too.

use serde::Serialize;
use tera::Context;

use super::chapter::{self, ChapterView};
use super::strip::{Strip, StripBars, StripSpan};
use super::{Page, catalogue, inputs};
use crate::archive::{Archive, Article, Chapter, LinkedTranscript, SeriesEntry, TranscriptId, route};
use crate::base::fingerprint;
use crate::render::OutputFile;
use crate::render::view::{Card, CurrentPage, LinkView, Pager, Time};
use crate::transcript::{Number, Range};

/// Articles on one page of a chapter.
const PER_PAGE: usize = 250;
/// How many of a chapter's articles the first page of a long series lists.
const SAMPLE: usize = 4;

/// A series, as its contents and any list show it.
#[derive(Serialize)]
pub struct SeriesView<'a> {
    name: &'a str,
    title: &'a str,
    url: String,
    /// Its first article.
    start_url: String,
    transcript_url: String,
    article_count: usize,
    chapter_count: usize,
    /// Of the conversation, published or not.
    message_count: usize,
    published_count: usize,
    started: Option<Time>,
    ended: Option<Time>,
    strip: Option<SeriesStrip>,
}

#[derive(Serialize)]
struct SeriesStrip {
    first: Number,
    last: Number,
    width: u64,
    articles: StripBars,
}

#[derive(Serialize)]
pub struct ContentsChapter<'a> {
    #[serde(flatten)]
    chapter: ChapterView,
    /// Where all its articles are listed.
    url: String,
    article_count: usize,
    articles: Vec<ContentsEntry<'a>>,
    incidents: Vec<LinkView<'a>>,
    /// The identifiers and files that its articles have most, beside the rest of a long series.
    names: Vec<&'a str>,
}

#[derive(Serialize)]
struct ContentsEntry<'a> {
    #[serde(flatten)]
    card: Card<'a>,
    /// Only the first article about a message has one.
    id: Option<String>,
    /// The last thing that a person asked for since the article before.
    request: Option<ContentsRequest>,
}

#[derive(Serialize)]
struct ContentsRequest {
    number: Number,
    url: String,
    text: String,
}

#[derive(Serialize)]
struct ContentsIncident<'a> {
    #[serde(flatten)]
    link: LinkView<'a>,
    range: String,
    #[serde(flatten)]
    span: StripSpan,
}

#[derive(Serialize)]
struct LinkedChapter {
    #[serde(flatten)]
    chapter: ChapterView,
    url: String,
}

pub fn pages(archive: &Archive, id: TranscriptId) -> Vec<Page> {
    let mut pages = vec![Page::Series(id)];
    if archive[id].has_long_series() {
        for (position, chapter) in archive.chapters(id).iter().enumerate() {
            let count = page_count(&archive[id], chapter);
            pages.extend((1..=count).map(|number| Page::Chapter(id, position, number)));
        }
    }
    pages
}

fn page_count(transcript: &LinkedTranscript, chapter: &Chapter) -> usize {
    transcript.series_within(chapter.range).len().div_ceil(PER_PAGE)
}

/// The line of the contents that lists the first article about message `at`.
pub fn address_of_entry(transcript: &LinkedTranscript, chapter: &Chapter, at: Number) -> String {
    if !transcript.has_long_series() {
        return format!("{}#m{at}", route::series(&transcript.name));
    }
    let before = transcript.series_within(chapter.range).partition_point(|entry| entry.at < at);
    format!("{}#m{at}", route::chapter(&transcript.name, chapter.number, before / PER_PAGE + 1))
}

/// Where all of a chapter's articles are listed.
fn address_of_chapter(transcript: &LinkedTranscript, chapter: &Chapter) -> String {
    if transcript.has_long_series() && page_count(transcript, chapter) > 0 {
        route::chapter(&transcript.name, chapter.number, 1)
    } else {
        format!("{}#chapter-{}", route::series(&transcript.name), chapter.number)
    }
}

pub fn describe<'a>(view: &CurrentPage<'a>, id: TranscriptId) -> SeriesView<'a> {
    let (transcript, chapters) = (&view.archive[id], view.archive.chapters(id));
    let times = || chapters.iter().filter_map(|chapter| chapter.times);
    let strip = |strip: Strip| SeriesStrip {
        first: strip.first,
        last: strip.last,
        width: strip.width(),
        articles: strip.bars(transcript.series.iter().map(|entry| entry.at), 1),
    };
    SeriesView {
        name: &transcript.name,
        title: &transcript.title,
        url: view.href(&route::series(&transcript.name)),
        start_url: view.link(&view.archive[transcript.series[0].case]).url,
        transcript_url: view.href(&route::transcript(&transcript.name)),
        article_count: transcript.series.len(),
        chapter_count: chapters.len(),
        message_count: transcript.outline.messages.len(),
        published_count: transcript.published_count(),
        started: times().map(|(started, _)| started).min().map(|time| view.time(time)),
        ended: times().map(|(_, ended)| ended).max().map(|time| view.time(time)),
        strip: Strip::of(transcript).map(strip),
    }
}

/// The chapters, without their articles and incidents.
pub fn bare_chapters<'a>(view: &CurrentPage<'a>, id: TranscriptId) -> Vec<ContentsChapter<'a>> {
    view.archive.chapters(id).iter().map(|chapter| contents_chapter(view, id, chapter)).collect()
}

/// Fills `context` for the first page, and gives the script from which an article learns its position.
pub fn front(view: &CurrentPage, id: TranscriptId, context: &mut Context) -> OutputFile {
    let transcript = &view.archive[id];
    let mut names = names(view.archive, id).into_iter();
    let mut chapters = Vec::new();
    for chapter in view.archive.chapters(id) {
        let listed = listed_on_front(transcript, chapter);
        let articles = if transcript.has_long_series() {
            let card = |entry: &SeriesEntry| view.card(&view.archive[entry.case]);
            listed.iter().map(|entry| ContentsEntry { card: card(entry), id: None, request: None }).collect()
        } else {
            entries(view, transcript, chapter, &listed, None)
        };
        chapters.push(ContentsChapter {
            articles,
            incidents: incidents_of(view.archive, id, chapter).map(|incident| view.link(incident)).collect(),
            names: names.next().unwrap_or_default(),
            ..contents_chapter(view, id, chapter)
        });
    }
    let mut drawn = Vec::new();
    if let Some(strip) = Strip::of(transcript) {
        for span in view.archive.incident_spans(id) {
            let link = view.link(&view.archive[span.incident]);
            drawn.push(ContentsIncident {
                link,
                range: span.range.to_string(),
                span: strip.span(span.range),
            });
        }
    }
    context.insert("series", &describe(view, id));
    context.insert("is_long", &transcript.has_long_series());
    context.insert("chapters", &chapters);
    context.insert("incidents", &drawn);

    let places: Vec<_> = transcript.series.iter().map(|entry| entry.at).collect();
    OutputFile { path: route::series_places(&transcript.name), content: catalogue::script("places", &places) }
}

/// A short series lists every article with its summary, and needs no names.
fn names(archive: &Archive, id: TranscriptId) -> Vec<Vec<&str>> {
    if archive[id].has_long_series() { archive.names_by_chapter(id) } else { Vec::new() }
}

/// All of a chapter's articles, or in a long series a few from across it.
fn listed_on_front(transcript: &LinkedTranscript, chapter: &Chapter) -> Vec<SeriesEntry> {
    let all = transcript.series_within(chapter.range);
    if transcript.has_long_series() && all.len() > SAMPLE {
        (0..SAMPLE).map(|step| all[step * all.len() / SAMPLE]).collect()
    } else {
        all.to_vec()
    }
}

/// Fills `context` for page `number`, from 1, of the chapter at `position`.
pub fn chapter_page(
    view: &CurrentPage,
    id: TranscriptId,
    position: usize,
    number: usize,
    context: &mut Context,
) {
    let (transcript, chapters) = (&view.archive[id], view.archive.chapters(id));
    let chapter = &chapters[position];
    let all = transcript.series_within(chapter.range);
    let before = &all[..(number - 1) * PER_PAGE];
    let listed = &all[before.len()..all.len().min(number * PER_PAGE)];
    let shown = ContentsChapter {
        articles: entries(view, transcript, chapter, listed, before.last().map(|entry| entry.at)),
        incidents: incidents_of(view.archive, id, chapter).map(|incident| view.link(incident)).collect(),
        ..contents_chapter(view, id, chapter)
    };
    // Other chapters' counts of articles are left out, so that a new article there leaves this page alone.
    let link = |other: &Chapter| LinkedChapter {
        chapter: chapter::describe(view, transcript, other),
        url: view.href(&address_of_chapter(transcript, other)),
    };
    let has_articles = |other: &&Chapter| page_count(transcript, other) > 0;
    let page_link = |page: usize| {
        ((page + 1).to_string(), view.href(&route::chapter(&transcript.name, chapter.number, page + 1)))
    };
    context.insert("chapter", &shown);
    context.insert(
        "series",
        &LinkView { title: &transcript.title, url: view.href(&route::series(&transcript.name)) },
    );
    context.insert("chapters", &chapters.iter().map(link).collect::<Vec<_>>());
    context.insert("previous", &chapters[..position].iter().rfind(has_articles).map(link));
    context.insert("next", &chapters[position + 1..].iter().find(has_articles).map(link));
    context.insert("pager", &Pager::new(number - 1, page_count(transcript, chapter), page_link));
}

fn contents_chapter<'a>(view: &CurrentPage<'a>, id: TranscriptId, chapter: &Chapter) -> ContentsChapter<'a> {
    let transcript = &view.archive[id];
    ContentsChapter {
        chapter: chapter::describe(view, transcript, chapter),
        url: view.href(&address_of_chapter(transcript, chapter)),
        article_count: transcript.series_within(chapter.range).len(),
        articles: Vec::new(),
        incidents: Vec::new(),
        names: Vec::new(),
    }
}

fn incidents_of<'a>(
    archive: &'a Archive,
    id: TranscriptId,
    chapter: &Chapter,
) -> impl Iterator<Item = &'a Article> {
    let Range { first, last } = chapter.range;
    let spans = archive.incident_spans(id).iter();
    spans
        .filter(move |span| span.numbers.range(first..=last).next().is_some())
        .map(|span| &archive[span.incident])
}

/// `previous` is the place of the chapter's last article before these.
fn entries<'a>(
    view: &CurrentPage<'a>,
    transcript: &LinkedTranscript,
    chapter: &Chapter,
    listed: &[SeriesEntry],
    mut previous: Option<Number>,
) -> Vec<ContentsEntry<'a>> {
    let mut entries = Vec::new();
    for &SeriesEntry { at, case } in listed {
        let (mut id, mut request) = (None, None);
        if previous != Some(at) {
            id = Some(format!("m{at}"));
            let since = Range { first: previous.map_or(chapter.range.first, |place| place + 1), last: at };
            request = last_request(view, transcript, since);
            // The chapter's title has said it already.
            request.take_if(|request| previous.is_none() && chapter.request.as_ref() == Some(&request.text));
        }
        entries.push(ContentsEntry { card: view.card(&view.archive[case]), id, request });
        previous = Some(at);
    }
    entries
}

fn last_request(view: &CurrentPage, transcript: &LinkedTranscript, range: Range) -> Option<ContentsRequest> {
    transcript.shown(range).rev().find_map(|message| {
        let text = transcript.request(message)?;
        let url = view.href(&route::messages(&transcript.name, Range::single(message.number)));
        Some(ContentsRequest { number: message.number, url, text })
    })
}

/// All that [`front`] shows, for the page's fingerprint.
pub fn front_inputs(archive: &Archive, id: TranscriptId) -> u64 {
    let transcript = &archive[id];
    let mut cards = Vec::new();
    for chapter in archive.chapters(id) {
        let listed = listed_on_front(transcript, chapter);
        cards.extend(listed.iter().map(|entry| inputs::card(archive, &archive[entry.case])));
    }
    let places: Vec<_> = transcript.series.iter().map(|entry| entry.at).collect();
    let spans = archive.incident_spans(id).iter();
    let incidents: Vec<_> =
        spans.map(|span| (archive[span.incident].document.revision, &span.numbers)).collect();
    fingerprint::of(&(transcript.revision, cards, places, incidents, names(archive, id)))
}

/// All that [`chapter_page`] shows on any page of a chapter.
pub fn chapter_inputs(archive: &Archive, id: TranscriptId, position: usize) -> u64 {
    let (transcript, chapters) = (&archive[id], archive.chapters(id));
    let entries = transcript.series_within(chapters[position].range).iter();
    let cards: Vec<_> = entries.map(|entry| inputs::card(archive, &archive[entry.case])).collect();
    let have_pages: Vec<_> = chapters.iter().map(|chapter| page_count(transcript, chapter) > 0).collect();
    let incidents: Vec<_> =
        incidents_of(archive, id, &chapters[position]).map(|one| one.document.revision).collect();
    fingerprint::of(&(transcript.revision, cards, have_pages, incidents))
}
