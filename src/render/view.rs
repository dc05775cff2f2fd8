//! The archive as seen from one page, and the small values that many templates share.
//!
//! Field names in views are template variables, which sites depend on: add, but never rename.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::abridged::Abridged;
use super::html::Html;
use super::{Renderer, Theme, prose};
use crate::archive::route;
use crate::archive::{Archive, Article, CasePlace, Cited, Origin};
use crate::base::{display, slug};
use crate::content::Purpose;
use crate::content::front_matter::RemarkKey;
use crate::transcript::{Kind, Number};

const DATE_FORMAT: &str = "%-d %b %Y";

/// Makes every link relative to the page, so that one build works under any path.
pub struct CurrentPage<'a> {
    pub renderer: &'a Renderer<'a>,
    pub archive: &'a Archive,
    pub theme: &'a Theme,
    /// The page's own.
    pub address: String,
    /// From the page to the site's root.
    pub root: String,
    /// Whether any view so far links to a message that has a preview.
    pub has_citations: Cell<bool>,
    /// The messages whose previews the page must hold.
    previewed: RefCell<BTreeSet<Cited>>,
}

#[derive(Serialize)]
pub struct LinkView<'a> {
    pub title: &'a str,
    pub url: String,
}

/// An item of a list that may be cut short.
#[derive(Serialize)]
pub struct ListedLink<'a> {
    pub title: Cow<'a, str>,
    pub url: String,
    /// Whether it stands for the items that are left out.
    pub is_more: bool,
}

impl ListedLink<'_> {
    /// The last item of a list that was cut short, which leads to the whole of it. It is an item
    /// like the others, so that a template which knows nothing of such lists still shows it.
    pub fn more(count: usize, url: String) -> Self {
        Self { title: format!("and {} more", display::thousands(count)).into(), url, is_more: true }
    }
}

impl<'a> From<LinkView<'a>> for ListedLink<'a> {
    fn from(LinkView { title, url }: LinkView<'a>) -> Self {
        Self { title: title.into(), url, is_more: false }
    }
}

/// Cited messages, outside any prose.
#[derive(PartialEq, Serialize)]
pub struct ReferenceView {
    pub label: String,
    pub url: Option<String>,
    pub preview: Option<String>,
}

#[derive(Serialize)]
pub struct Date {
    /// `2026-03-09`.
    pub iso: String,
    /// `9 Mar 2026`.
    pub text: String,
}

impl From<jiff::civil::Date> for Date {
    fn from(date: jiff::civil::Date) -> Self {
        Self { iso: date.to_string(), text: date.strftime(DATE_FORMAT).to_string() }
    }
}

/// In the site's time zone.
#[derive(Serialize)]
pub struct Time {
    pub iso: String,
    pub date: String,
    pub clock: String,
    /// Such as `CET`, or `UTC-03` for a zone that has no name.
    pub zone: String,
}

impl Time {
    pub fn new(time: Timestamp, zone: &TimeZone) -> Self {
        let (local, info) = (zone.to_datetime(time), zone.to_offset_info(time));
        let name = info.abbreviation();
        Self {
            zone: if name.starts_with(['+', '-']) { format!("UTC{name}") } else { name.to_owned() },
            iso: format!("{time:.0}"),
            date: local.strftime(DATE_FORMAT).to_string(),
            clock: format!("{:.0}", local.time()),
        }
    }
}

/// A case or an incident in a list.
#[derive(Serialize)]
pub struct Card<'a> {
    pub r#type: &'static str,
    pub slug: &'a str,
    pub title: &'a str,
    pub url: String,
    pub date: Option<Date>,
    pub updated: Option<Date>,
    pub summary: &'a str,
    pub summary_html: Html,
    pub authors: &'a [String],
    pub tags: Vec<ListedLink<'a>>,
    pub tag_count: usize,
    pub status: Option<&'a str>,
    pub severity: Option<&'a str>,
    pub draft: bool,
    pub superseded: bool,
    pub incident: Option<LinkView<'a>>,
    pub case_count: usize,
    pub series: Option<PlaceView<'a>>,
}

/// A case's place in its series, as `archive.json` gives it.
#[derive(Hash, Serialize)]
pub struct SeriesData<'a> {
    name: &'a str,
    at: Number,
    /// The slugs of its neighbours.
    previous: Option<&'a str>,
    next: Option<&'a str>,
}

impl<'a> SeriesData<'a> {
    pub fn new(archive: &'a Archive, place: CasePlace) -> Self {
        let [previous, next] = archive.neighbours(place).map(|case| Some(case?.document.slug.as_str()));
        Self { name: &archive[place.transcript].name, at: place.number, previous, next }
    }
}

#[derive(Serialize)]
pub struct PlaceView<'a> {
    #[serde(flatten)]
    data: SeriesData<'a>,
    /// The title and the contents of the series.
    #[serde(flatten)]
    link: LinkView<'a>,
    message_url: Option<String>,
    /// Only the case's own page has a preview of the message.
    preview: Option<String>,
    /// The message's kind, and what that means.
    kind: Option<Kind>,
    meaning: Option<&'static str>,
}

impl<'a> CurrentPage<'a> {
    pub fn new(renderer: &'a Renderer<'a>, address: String) -> Self {
        let root = match address.matches('/').count() {
            0 => "./".to_owned(),
            depth => "../".repeat(depth),
        };
        Self {
            renderer,
            archive: renderer.archive,
            theme: renderer.theme,
            address,
            root,
            has_citations: Cell::new(false),
            previewed: RefCell::default(),
        }
    }

    /// A link to `address`, which may have a query and a fragment.
    pub fn href(&self, address: &str) -> String {
        match address.strip_prefix(&self.address) {
            Some(fragment) if fragment.starts_with('#') => fragment.to_owned(),
            _ => self.href_from_root(address),
        }
    }

    /// Like [`Self::href`], but the same on every page that is as deep as this one.
    pub fn href_from_root(&self, address: &str) -> String {
        let (path, rest) = address.split_at(address.find(['?', '#']).unwrap_or(address.len()));
        let index = if path.is_empty() || path.ends_with('/') { self.renderer.index_file() } else { "" };
        [&self.root, path, index, rest].concat()
    }

    pub fn cited(&self, cited: Cited) -> Option<String> {
        self.archive.address(cited).map(|address| self.href(&address))
    }

    pub fn reference(&self, cited: Cited, article: Option<&Article>) -> ReferenceView {
        ReferenceView {
            label: self.archive.label(cited, article),
            url: self.cited(cited),
            preview: self.preview_id(cited),
        }
    }

    /// The `id` of the element that previews these messages: on this page if the theme wants that, and
    /// otherwise the first message itself, on its own page.
    pub fn preview_id(&self, cited: Cited) -> Option<String> {
        let transcript = &self.archive[cited.transcript?];
        self.has_citations.set(true);
        if !self.theme.holds_previews {
            return Some(format!("m{}", cited.range.first));
        }
        // From the name and not the position, so that adding a transcript changes no other's cases.
        let name = xxhash_rust::xxh3::xxh3_64(transcript.name.as_bytes()) >> 32;
        self.previewed.borrow_mut().insert(cited);
        Some(format!("preview-{}-{}-{name:x}", cited.range.first, cited.range.last))
    }

    pub fn previewed(&self) -> BTreeSet<Cited> {
        self.previewed.borrow().clone()
    }

    pub fn link(&self, article: &'a Article) -> LinkView<'a> {
        LinkView { title: &article.document.title, url: self.href(&article.address()) }
    }

    /// A link to the part of an article that refers to a message.
    pub fn link_to_origin(&self, article: &'a Article, origin: Origin) -> LinkView<'a> {
        let anchor = match origin {
            _ if article.document.purpose == Purpose::Introduction
                && !matches!(origin, Origin::Citation(_)) =>
            {
                return self.link(article);
            }
            Origin::Citation(index) => &article.citation(index).written.anchor,
            Origin::Subject => "casebook-subject",
            Origin::Event(_) => "casebook-timeline",
            Origin::Hypothesis(..) => "casebook-hypotheses",
        };
        LinkView {
            title: &article.document.title,
            url: self.href(&format!("{}#{anchor}", article.address())),
        }
    }

    pub fn time(&self, time: Timestamp) -> Time {
        Time::new(time, &self.archive.config.timezone)
    }

    pub fn tag(&self, name: &'a str) -> ListedLink<'a> {
        LinkView { title: name, url: self.href(&route::tag(&slug::tag(name))) }.into()
    }

    pub fn card(&self, article: &'a Article) -> Card<'a> {
        let (document, front) = (&article.document, &article.document.front);
        let url = self.href(&article.address());
        let Abridged { shown: mut tags, more } =
            Abridged::new(front.tags.iter().map(|name| self.tag(name)), front.tags.len());
        if more > 0 {
            tags.push(ListedLink::more(more, url.clone()));
        }
        let summarised = summarised_by(self.archive, article);
        Card {
            r#type: if document.purpose == Purpose::Incident { "incident" } else { "case" },
            slug: &document.slug,
            title: &document.title,
            url,
            date: article.date.map(|when| when.date.into()),
            updated: front.updated.map(|when| when.date.into()),
            summary: summarised.document.summary(),
            summary_html: prose::plain_remark(summarised, RemarkKey::Summary, summarised.document.summary()),
            authors: &front.authors,
            tags,
            tag_count: front.tags.len(),
            status: front.status.as_deref(),
            severity: front.severity.as_deref(),
            draft: front.draft,
            superseded: article.superseded_by.is_some(),
            incident: article.incident.map(|incident| self.link(&self.archive[incident])),
            case_count: article.cases.len(),
            series: article.place.map(|place| self.place(place)),
        }
    }

    pub fn place(&self, place: CasePlace) -> PlaceView<'a> {
        let transcript = &self.archive[place.transcript];
        let kind = self.archive.outline(place.cited()).and_then(|message| message.kind);
        PlaceView {
            data: SeriesData::new(self.archive, place),
            link: LinkView { title: &transcript.title, url: self.href(&route::series(&transcript.name)) },
            message_url: self.cited(place.cited()),
            preview: None,
            kind,
            meaning: kind.map(Kind::meaning),
        }
    }

    pub fn place_with_preview(&self, place: CasePlace) -> PlaceView<'a> {
        PlaceView { preview: self.preview_id(place.cited()), ..self.place(place) }
    }
}

/// An incident with no summary borrows that of its newest case that is not superseded.
pub fn summarised_by<'a>(archive: &'a Archive, article: &'a Article) -> &'a Article {
    if !article.document.summary().is_empty() {
        return article;
    }
    let mut newest_first = article.cases.iter().rev().map(|case| &archive[*case]);
    newest_first.find(|case| case.superseded_by.is_none()).unwrap_or(article)
}

/// Links to the pages near one in a list, and to the first and the last.
#[derive(Hash, Serialize)]
pub struct Pager {
    previous: Option<String>,
    next: Option<String>,
    pages: Vec<PagerItem>,
}

#[derive(Hash, Serialize)]
struct PagerItem {
    label: String,
    url: String,
    current: bool,
    /// Whether pages were left out before this one.
    after_gap: bool,
}

impl Pager {
    /// `page` gives the label and the link for a position. A single page needs no pager.
    pub fn new(current: usize, count: usize, page: impl Fn(usize) -> (String, String)) -> Option<Self> {
        let last = count.checked_sub(1).filter(|last| *last > 0)?;
        let mut shown = vec![0, current.saturating_sub(1), current, (current + 1).min(last), last];
        shown.dedup();
        let item = |(place, &position): (usize, &usize)| {
            let (label, url) = page(position);
            PagerItem {
                label,
                url,
                current: position == current,
                after_gap: place > 0 && position > shown[place - 1] + 1,
            }
        };
        Some(Self {
            previous: current.checked_sub(1).map(|position| page(position).1),
            next: (current < last).then(|| page(current + 1).1),
            pages: shown.iter().enumerate().map(item).collect(),
        })
    }
}
