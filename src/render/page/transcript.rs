//! A transcript's front page, and its pages of messages.

use serde::Serialize;
use tera::Context;

use super::{contents, overview};
use crate::archive::{LinkedTranscript, TranscriptId, route};
use crate::config::Publish;
use crate::render::message::{BacklinkView, MessageWriter, NumberGap, Surroundings, ThreadView, gist};
use crate::render::spending::SpendingView;
use crate::render::view::{CurrentPage, LinkView, ListedLink, Pager, Time};
use crate::render::{OutputFile, Rendered, abridged};
use crate::transcript::{Number, Range, Relation};

#[derive(Serialize)]
pub struct TranscriptView<'a> {
    name: &'a str,
    title: &'a str,
    url: String,
    /// Leads to its first message.
    opening_url: String,
    source: Option<&'a str>,
    message_count: usize,
    /// Fewer than `message_count` in the author's view of a transcript that is published in part.
    published_count: usize,
    /// More than `message_count` in the public's view of such a transcript.
    total_count: usize,
    first: Option<Number>,
    last: Option<Number>,
    started: Option<Time>,
    /// How many of its shown messages have a failure, and how many of its subagents' do.
    failure_count: usize,
    subagent_failure_count: usize,
    /// Whether this page leaves out the figures that change with what is published.
    omits_figures: bool,
    /// The contents of its series.
    series_url: Option<String>,
    spending: Option<SpendingView>,
    /// For a subagent, the call that started it.
    parent: Option<LinkView<'a>>,
    /// What it is to its parent, if it is no subagent.
    relation: Option<Relation>,
    /// Whether it was forked or reverted, and so begins in another transcript.
    is_continuation: bool,
    /// That transcript, if it is published.
    earlier: Option<LinkView<'a>>,
}

/// A page of messages, as the front page lists it.
#[derive(Serialize)]
struct PageRow {
    range: String,
    url: String,
    time: Option<Time>,
    /// The first thing that a person said on it.
    prompt: Option<String>,
    citations: usize,
}

/// The nearest messages of some sort that are on other pages.
#[derive(Serialize)]
struct Neighbours {
    previous: Option<Number>,
    next: Option<Number>,
}

/// An article that cites the transcript, as the front page lists it.
#[derive(Serialize)]
struct Citer<'a> {
    #[serde(flatten)]
    link: LinkView<'a>,
    /// The numbers that it cites, such as `4–9`.
    ranges: Vec<String>,
}

pub fn describe<'a>(view: &CurrentPage<'a>, transcript: &'a LinkedTranscript) -> TranscriptView<'a> {
    let listed = |id: Option<TranscriptId>| id.map(|id| &view.archive[id]).filter(|other| other.is_listed());
    let front_page = |transcript: &LinkedTranscript| view.href(&route::transcript(&transcript.name));
    let link_to_call = |parent: &'a LinkedTranscript| {
        let url = match transcript.outline.header.id.as_deref().and_then(|id| parent.call_of(id)) {
            Some(call) => {
                let at = format!("call-{}", call.position + 1);
                view.href(&route::spot(
                    &parent.name,
                    call.number,
                    &route::Spot { at: &at, ..route::Spot::default() },
                ))
            }
            None => front_page(parent),
        };
        LinkView { title: &parent.title, url }
    };
    let extent = transcript.shown_extent(Range::ALL);
    TranscriptView {
        name: &transcript.name,
        title: &transcript.title,
        url: front_page(transcript),
        opening_url: view.href(&transcript.opening_address()),
        source: transcript.outline.header.source.as_deref(),
        message_count: transcript.len(),
        published_count: transcript.published_count(),
        total_count: transcript.outline.messages.len(),
        first: extent.map(|extent| extent.first),
        last: extent.map(|extent| extent.last),
        started: transcript.started().map(|time| view.time(time)),
        omits_figures: false,
        failure_count: transcript.failures().len(),
        subagent_failure_count: view.archive.failures_of_subagents(transcript),
        series_url: (!transcript.series.is_empty()).then(|| view.href(&route::series(&transcript.name))),
        spending: transcript.spending().map(SpendingView::from),
        parent: listed(transcript.parent).map(link_to_call),
        relation: transcript.outline.header.relation,
        is_continuation: transcript.outline.header.earlier.is_some(),
        earlier: listed(transcript.earlier)
            .map(|earlier| LinkView { title: &earlier.title, url: front_page(earlier) }),
    }
}

/// Whether the evidence panel may show any message of a page, as cited or as a neighbour of one that is.
pub fn is_near_citation(transcript: &LinkedTranscript, page: Number) -> bool {
    /// As in `static/evidence.js`.
    const NEIGHBOURS: Number = 2;
    let Range { first, last } = route::page_of(page);
    transcript
        .backlinks
        .count(Range { first: first.saturating_sub(NEIGHBOURS), last: last.saturating_add(NEIGHBOURS) })
        > 0
}

/// The first and last numbers shown on a page.
fn shown_on(transcript: &LinkedTranscript, page: Number) -> Range {
    transcript.shown_extent(route::page_of(page)).unwrap_or(Range::single(page))
}

pub fn front(view: &CurrentPage, id: TranscriptId, context: &mut Context) -> Rendered<()> {
    let transcript = &view.archive[id];
    let mut rows = Vec::new();
    for page in transcript.pages() {
        rows.push(row(view, transcript, *page)?);
    }
    let subagents: Vec<_> =
        view.archive.subagents(transcript).into_iter().map(|subagent| describe(view, subagent)).collect();
    // Overlap is greatest where some range starts, so only those messages need counting.
    let backlinks = &transcript.backlinks;
    let mut starts = backlinks.all().iter().map(|backlink| Range::single(backlink.range.first));
    let is_crowded = starts.any(|start| abridged::is_too_long(backlinks.count(start)));

    context.insert("transcript", &describe(view, transcript));
    context.insert("pages", &rows);
    context.insert("outline", &super::story::episodes(view, transcript)?);
    context.insert("chapters", &contents::bare_chapters(view, id));
    context.insert("cited_by", &citers(view, id, is_crowded));
    context.insert("is_crowded", &is_crowded);
    context.insert("subagents", &subagents);
    Ok(())
}

fn row(view: &CurrentPage, transcript: &LinkedTranscript, page: Number) -> Rendered<PageRow> {
    let messages = || transcript.shown(route::page_of(page));
    let request = messages().find(|message| message.is_request);
    let prompt = match request.or_else(|| messages().find(|message| message.is_prompt() && message.has_parts))
    {
        Some(prompt) => transcript.read_one(prompt.number)?,
        None => None,
    };
    Ok(PageRow {
        range: shown_on(transcript, page).to_string(),
        url: view.href(&route::transcript_page(&transcript.name, page)),
        time: messages().find_map(|message| message.time).map(|time| view.time(time)),
        prompt: prompt.map(|prompt| gist::text(&prompt, 140)),
        citations: transcript.backlinks.count(route::page_of(page)),
    })
}

/// The cases of a long series are left to its contents, unless some message sends its reader here for the
/// backlinks that it has no room for.
fn citers<'a>(view: &CurrentPage<'a>, id: TranscriptId, is_crowded: bool) -> Vec<Citer<'a>> {
    let transcript = &view.archive[id];
    let mut citers = Vec::new();
    for of_one_article in transcript.backlinks.all().chunk_by(|a, b| a.article == b.article) {
        let article = &view.archive[of_one_article[0].article];
        let is_in_series = article.place.is_some_and(|place| place.transcript == id);
        if is_in_series && transcript.has_long_series() && !is_crowded {
            continue;
        }
        let mut ranges: Vec<_> = of_one_article.iter().map(|backlink| backlink.range).collect();
        Range::join(&mut ranges);
        citers
            .push(Citer { link: view.link(article), ranges: ranges.iter().map(Range::to_string).collect() });
    }
    citers
}

/// Fills `context` for the page of messages that starts at `page`, and gives the files that lie beside it.
pub fn messages<'a>(
    view: &'a CurrentPage<'a>,
    id: TranscriptId,
    page: Number,
    context: &mut Context,
) -> Rendered<Vec<OutputFile>> {
    let transcript = &view.archive[id];
    let range = route::page_of(page);
    let messages = transcript.read(range)?;
    let mut writer = MessageWriter::new(view, transcript);
    let extent = transcript.outline.extent().unwrap_or(range);
    let earlier = page.checked_sub(1).and_then(|last| transcript.shown(Range { first: 0, last }).next_back());
    let mut expected = earlier.map_or(extent.first, |earlier| earlier.number + 1);
    let failed_below = view.archive.calls_of_failed_subagents(transcript);
    let mut above = None;
    let mut views = Vec::new();
    for message in &messages {
        let number = message.number;
        let surroundings = Surroundings {
            gap: number.checked_sub(1).and_then(|last| NumberGap::new(expected, last)),
            has_failed_subagent: failed_below.contains(&number),
            thread: ThreadView::new(view, transcript, number, above)?,
            starts_chapter: view.archive.chapters(id).iter().position(|one| one.range.first == number),
        };
        (expected, above) = (number.saturating_add(1), Some(number));
        views.push(writer.message(message, backlink_views(view, id, number), surroundings));
    }
    context.insert("messages", &views);

    let pages = transcript.pages();
    let position = pages.partition_point(|first| *first < page);
    let link = |position: usize| {
        (
            shown_on(transcript, pages[position]).first.to_string(),
            view.href(&route::transcript_page(&transcript.name, pages[position])),
        )
    };
    let shown = shown_on(transcript, page);
    let ends_early = position + 1 == pages.len() && shown.last < extent.last;
    context.insert("gap", &if ends_early { NumberGap::new(shown.last + 1, extent.last) } else { None });
    context.insert("pager", &Pager::new(position, pages.len(), link));
    context.insert("range", &shown.to_string());
    context.insert("shown", &shown);
    let chapters = view.archive.chapters(id).iter().enumerate();
    let on_page = chapters.filter(|(_, chapter)| chapter.range.overlaps(shown)).map(|(position, _)| position);
    context.insert("chapters_on_page", &on_page.collect::<Vec<_>>());
    let later = pages.get(position + 1).map(|next| shown_on(transcript, *next).first);
    context
        .insert("neighbours", &Neighbours { previous: earlier.map(|earlier| earlier.number), next: later });
    context.insert("failures", &failures_around(transcript, range));
    // A citation that publishes messages changes the figures.
    let omits_figures = overview::loads_rows(transcript) && transcript.exposure.publish == Publish::Cited;
    context.insert("transcript", &TranscriptView { omits_figures, ..describe(view, transcript) });
    Ok(writer.files)
}

fn failures_around(transcript: &LinkedTranscript, page: Range) -> Neighbours {
    let failures = transcript.failures();
    let before = &failures[..failures.partition_point(|number| *number < page.first)];
    let after = &failures[failures.partition_point(|number| *number <= page.last)..];
    Neighbours { previous: before.last().copied(), next: after.first().copied() }
}

/// A link for each paragraph that cites a message. Front matter counts only where the article's
/// text does not cite the message too.
fn backlink_views<'a>(view: &CurrentPage<'a>, id: TranscriptId, number: Number) -> Vec<BacklinkView<'a>> {
    let backlinks = abridged::backlinks(view.archive, id, number);
    let mut views: Vec<BacklinkView> = Vec::new();
    let mut previous_article = None;
    for backlink in backlinks.shown {
        let article = &view.archive[backlink.article];
        let link = view.link_to_origin(article, backlink.origin);
        let sentence = article.citation_at(backlink.origin).map(|citation| citation.sentence.as_str());
        let repeat = previous_article == Some(article.id);
        let is_new_paragraph = sentence.is_some() && views.last().is_none_or(|last| last.url != link.url);
        if !repeat || is_new_paragraph {
            let about_url = article.is_about(id, number).then(|| view.link(article).url);
            views.push(BacklinkView {
                title: link.title.into(),
                url: link.url,
                is_more: false,
                sentence,
                repeat,
                about_url,
            });
        }
        previous_article = Some(article.id);
    }
    if backlinks.more > 0 {
        let url = view.href(&(route::transcript(&view.archive[id].name) + "#casebook-cited-by"));
        let ListedLink { title, url, is_more } = ListedLink::more(backlinks.more, url);
        views.push(BacklinkView { title, url, is_more, sentence: None, repeat: false, about_url: None });
    }
    views
}
