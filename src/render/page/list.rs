//! The home page, and the lists of cases, incidents, series, transcripts and tags.

use serde::Serialize;
use tera::Context;

use super::contents::{self, SeriesView};
use super::family;
use crate::archive::{Archive, ArticleId, LinkedTranscript, Tag, TranscriptId, route};
use crate::base::slug;
use crate::render::view::{Card, CurrentPage, Pager};
use crate::render::{Rendered, prose};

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

    fn len(self, archive: &Archive) -> usize {
        match self {
            Self::Series => archive.series.len(),
            Self::Transcripts => family::heads(archive).count(),
            Self::Tags => archive.tags.len(),
            _ => self.articles(archive).len(),
        }
    }

    fn per_page(self) -> usize {
        if self == Self::Tags { 200 } else { 20 }
    }

    /// An empty list still has a page, which says how to fill it.
    pub fn page_count(self, archive: &Archive) -> usize {
        self.len(archive).div_ceil(self.per_page()).max(1)
    }

    /// `number` counts from 1.
    pub fn page(self, view: &CurrentPage, number: usize, context: &mut Context) -> Rendered<()> {
        let archive = view.archive;
        let shown = (number - 1) * self.per_page()..self.len(archive).min(number * self.per_page());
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
        let link = |position: usize| {
            ((position + 1).to_string(), view.href(&route::list_page(&self.address(archive), position + 1)))
        };
        context.insert("pager", &Pager::new(number - 1, self.page_count(archive), link));
        let tag = if let Self::Tag(_) = self { Some(self.title(archive)) } else { None };
        context.insert("facet", &tag.map(slug::fold));
        let mut long_series = Vec::new();
        if self == Self::Cases && number == 1 {
            long_series.extend(archive.series.iter().filter(|id| archive[**id].has_long_series()));
        }
        context.insert("series", &series(view, &long_series));
        let total = match self {
            Self::Cases => archive.cases.len(),
            Self::Transcripts => archive.listed_transcripts().len(),
            _ => self.len(archive),
        };
        context.insert("total", &total);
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
    let mut cases = archive.listed_cases.clone();
    cases.retain(|case| {
        archive[*case].place.is_none_or(|place| archive[place.transcript].series.len() <= RECENT / 2)
    });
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
