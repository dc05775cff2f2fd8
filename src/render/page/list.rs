//! The home page, and the lists of cases, incidents, series, transcripts and tags.

use serde::Serialize;
use tera::Context;

use super::contents::{self, SeriesView};
use super::portions::{self, Portion};
use super::{Page, family, inputs};
use crate::archive::{Archive, ArticleId, LinkedTranscript, Tag, TranscriptId, route};
use crate::base::{fingerprint, slug};
use crate::render::view::{Card, CurrentPage, Date, Pager};
use crate::render::{Rendered, prose};
use crate::text::excerpt;

/// How many pages of a list are numbered 1, 2 and so on. A new item changes all of these.
const COUNTED_PAGES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    Cases,
    Incidents,
    Series,
    Transcripts,
    Tags,
    /// The articles of the tag at this index.
    Tag(usize),
}

#[derive(Serialize)]
struct TagView<'a> {
    title: &'a str,
    url: String,
    count: usize,
}

impl List {
    pub fn all(archive: &Archive) -> impl Iterator<Item = Self> + use<> {
        [Self::Cases, Self::Incidents, Self::Transcripts, Self::Tags]
            .into_iter()
            .chain((!archive.series.is_empty()).then_some(Self::Series))
            .chain((0..archive.tags.len()).map(Self::Tag))
    }

    pub fn address(self, archive: &Archive) -> String {
        match self {
            Self::Cases => route::CASES.into(),
            Self::Incidents => route::INCIDENTS.into(),
            Self::Series => route::SERIES.into(),
            Self::Transcripts => route::TRANSCRIPTS.into(),
            Self::Tags => route::TAGS.into(),
            Self::Tag(index) => route::tag(&archive.tags[index].slug),
        }
    }

    pub fn title(self, archive: &Archive) -> &str {
        match self {
            Self::Cases => "Cases",
            Self::Incidents => "Incidents",
            Self::Series => "Series",
            Self::Transcripts => "Transcripts",
            Self::Tags => "Tags",
            Self::Tag(index) => &archive.tags[index].name,
        }
    }

    pub fn template(self) -> &'static str {
        match self {
            Self::Series => "series-list.html",
            Self::Transcripts => "transcripts.html",
            Self::Tags => "tags.html",
            _ => "list.html",
        }
    }

    fn articles(self, archive: &Archive) -> &[ArticleId] {
        match self {
            Self::Cases => &archive.listed_cases,
            Self::Incidents => &archive.incidents,
            Self::Tag(index) => &archive.tags[index].articles,
            Self::Series | Self::Transcripts | Self::Tags => &[],
        }
    }

    fn per_page(self) -> usize {
        if self == Self::Tags { 200 } else { 20 }
    }

    fn keys(self, archive: &Archive) -> Vec<u64> {
        match self {
            Self::Series => archive.series.iter().map(|id| portions::key(&archive[*id].name)).collect(),
            Self::Transcripts => family::heads(archive).map(|head| portions::key(&head.name)).collect(),
            Self::Tags => archive.tags.iter().map(|tag| portions::key(&tag.slug)).collect(),
            _ => self.articles(archive).iter().map(|id| portions::article_key(&archive[*id])).collect(),
        }
    }

    /// An empty list still has a page, which says how to fill it. Past the counted pages, `page/9/` leads to
    /// the page with the item that a ninth page of equal ones would start with.
    pub fn pages(self, archive: &Archive) -> Vec<Page> {
        let size = self.per_page();
        let mut pages = Vec::new();
        for portion in portions::cut(&self.keys(archive), size, COUNTED_PAGES) {
            for first in portion.items().filter(|item| item % size == 0 && item / size >= COUNTED_PAGES) {
                pages.push(Page::ListRedirect(self, portion.clone(), first / size + 1));
            }
            pages.push(Page::List(self, portion));
        }
        pages
    }

    pub fn page_address(self, archive: &Archive, number: usize) -> String {
        route::list_page(&self.address(archive), number)
    }

    /// A page that is not counted goes by its first item, since its place among the pages keeps changing.
    fn label(self, archive: &Archive, portion: &Portion) -> String {
        const LONGEST_NAME: usize = 16;
        let first = portion.items().start;
        let name = match self {
            _ if portion.is_counted() => return portion.number().to_string(),
            _ if portion.number() == portions::LAST => "Last",
            Self::Series => &archive[archive.series[first]].title,
            Self::Transcripts => family::heads(archive).nth(first).map_or("", |head| &head.name),
            Self::Tags => &archive.tags[first].name,
            _ => match archive[self.articles(archive)[first]].date {
                Some(when) => return Date::from(when.date).text,
                None => "Undated",
            },
        };
        excerpt::clip(name, LONGEST_NAME)
    }

    fn pager(self, view: &CurrentPage, portion: &Portion) -> Option<Pager> {
        Pager::new(portion.position, portion.count(), |position| {
            let other = portion.at(position);
            (self.label(view.archive, &other), view.href(&self.page_address(view.archive, other.number())))
        })
    }

    fn total(self, archive: &Archive) -> usize {
        match self {
            Self::Cases => archive.cases.len(),
            Self::Series => archive.series.len(),
            Self::Transcripts => archive.listed_transcripts().len(),
            Self::Tags => archive.tags.len(),
            _ => self.articles(archive).len(),
        }
    }

    /// All that a later page of articles shows. Other pages are few, and have no fingerprint.
    pub fn inputs(self, view: &CurrentPage, portion: &Portion) -> Option<u64> {
        let archive = view.archive;
        let articles = self.articles(archive).get(portion.items()).filter(|_| portion.position > 0)?;
        let cards: Vec<_> = articles.iter().map(|id| inputs::card(archive, &archive[*id])).collect();
        // The built-in theme gives the total only on the first page.
        let total = view.theme.is_customised.then(|| self.total(archive));
        Some(fingerprint::of(&(self.title(archive), cards, self.pager(view, portion), total)))
    }

    pub fn page(self, view: &CurrentPage, portion: &Portion, context: &mut Context) -> Rendered<()> {
        let archive = view.archive;
        let shown = portion.items();
        match self {
            Self::Transcripts => {
                let heads = family::heads(archive).skip(shown.start).take(shown.len());
                let families: Vec<_> = heads.map(|head| family::describe(view, head)).collect();
                let items: Vec<_> = families.iter().flat_map(family::Family::transcripts).collect();
                context.insert("items", &items);
                context.insert("families", &families);
            }
            Self::Series => context.insert("items", &series(view, &archive.series[shown])),
            Self::Tags => context.insert("items", &tags(view, archive.tags[shown].iter())),
            _ => context.insert("items", &cards(view, &self.articles(archive)[shown])),
        }
        context.insert("pager", &self.pager(view, portion));
        let tag = if let Self::Tag(_) = self { Some(self.title(archive)) } else { None };
        context.insert("facet", &tag.map(slug::fold));
        let mut long_series = Vec::new();
        if self == Self::Cases && portion.position == 0 {
            long_series.extend(archive.series.iter().filter(|id| archive[**id].has_long_series()));
        }
        context.insert("series", &series(view, &long_series));
        context.insert("total", &self.total(archive));
        context.insert("tag", &tag);
        introduce(view, context)
    }
}

pub fn home(view: &CurrentPage, context: &mut Context) -> Rendered<()> {
    const RECENT: usize = 6;
    const MOST_SERIES: usize = 12;
    const COMMON_TAGS: usize = 24;
    let archive = view.archive;
    let recent = |articles: &[ArticleId]| cards(view, &articles[..articles.len().min(RECENT)]);
    let mut common: Vec<_> = archive.tags.iter().collect();
    common.sort_by_key(|tag| std::cmp::Reverse(tag.articles.len()));
    context.insert("incidents", &recent(&archive.incidents));
    // A series has a card of its own, so its cases may not take most of the room for recent ones.
    let has_room = |case: &ArticleId| {
        archive[*case].place.is_none_or(|place| archive[place.transcript].series.len() <= RECENT / 2)
    };
    let cases: Vec<_> = archive.listed_cases.iter().copied().filter(has_room).take(RECENT).collect();
    context.insert("cases", &recent(&cases));
    let mut longest = archive.series.clone();
    longest.sort_by_key(|id| std::cmp::Reverse(archive[*id].series.len()));
    longest.truncate(MOST_SERIES);
    context.insert("series", &series(view, &longest));
    context.insert("tags", &tags(view, common.into_iter().take(COMMON_TAGS)));
    context.insert(
        "counts",
        &serde_json::json!({
            "cases": archive.cases.len(),
            "incidents": archive.incidents.len(),
            "series": archive.series.len(),
            "transcripts": archive.listed_transcripts().len(),
            "messages": archive.transcripts.iter().map(LinkedTranscript::len).sum::<usize>(),
        }),
    );
    introduce(view, context)
}

fn cards<'a>(view: &CurrentPage<'a>, articles: &[ArticleId]) -> Vec<Card<'a>> {
    articles.iter().map(|article| view.card(&view.archive[*article])).collect()
}

fn series<'a>(view: &CurrentPage<'a>, transcripts: &[TranscriptId]) -> Vec<SeriesView<'a>> {
    transcripts.iter().map(|transcript| contents::describe(view, *transcript)).collect()
}

fn tags<'a>(view: &CurrentPage, tags: impl Iterator<Item = &'a Tag>) -> Vec<TagView<'a>> {
    tags.map(|tag| TagView {
        title: &tag.name,
        url: view.href(&route::tag(&tag.slug)),
        count: tag.articles.len(),
    })
    .collect()
}

fn introduce(view: &CurrentPage, context: &mut Context) -> Rendered<()> {
    let introduction = view.archive.introduction(&view.address);
    context.insert("heading", &introduction.and_then(|article| article.document.front.title.as_ref()));
    context.insert("introduction", &introduction.map(|article| prose::html(view, article)).transpose()?);
    Ok(())
}
