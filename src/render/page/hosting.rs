//! The files that hosts, feed readers and crawlers look for.

use std::collections::BTreeSet;

use serde::Serialize;
use tera::Context;

use super::Page;
use super::portions::{self, Portion};
use crate::archive::{Archive, Article, Destination, route};
use crate::render::view::CurrentPage;
use crate::render::{Host, OutputFile, Rendered, Renderer};
use crate::text::excerpt;

/// Without it, GitHub Pages runs the output through Jekyll.
pub const NO_JEKYLL: &str = ".nojekyll";

#[derive(Serialize)]
struct FeedItem<'a> {
    title: String,
    url: String,
    summary: String,
    updated: Option<String>,
    authors: &'a [String],
    tags: &'a [String],
}

/// A page's address in full, if the site's is known.
pub fn absolute(archive: &Archive, address: &str) -> Option<String> {
    Some(format!("{}{}", archive.config.base_url.as_ref()?, route::encode(address)))
}

/// The path of the site's root on its host. With no `base_url`, the 404 page must look for it.
pub fn root_path(archive: &Archive) -> &str {
    if let Some(url) = &archive.config.base_url
        && let Some((_, after_scheme)) = url.split_once("://")
        && let Some(start) = after_scheme.find('/')
    {
        return &after_scheme[start..];
    }
    "./"
}

/// Scripts and styles come from the site alone, and so do pictures, unless the page's own
/// article has a remote one.
pub fn content_security_policy(host: Host, article: Option<&Article>) -> String {
    let own = if host == Host::Disk { "'self' file:" } else { "'self'" };
    let mut schemes = BTreeSet::new();
    if let Some(article) = article {
        for link in article.links() {
            if link.written.is_picture
                && let Some(Destination::AsWritten(url)) = link.destination
            {
                schemes.extend(picture_source(url));
            }
        }
    }
    let pictures: String = schemes.into_iter().flat_map(|scheme| [" ", scheme]).collect();
    format!(
        "default-src 'none'; script-src {own}; style-src {own}; font-src {own}; img-src {own}{pictures}; connect-src 'self'; form-action {own}; base-uri 'none'"
    )
}

/// Hosts of pictures redirect freely, so a page that has a remote one allows that scheme.
fn picture_source(url: &str) -> Option<&'static str> {
    match crate::markdown::url::scheme(url).as_deref() {
        Some("data") => Some("data:"),
        Some("http") => Some("http:"),
        Some("https") | None => Some("https:"),
        Some(_) => None,
    }
}

fn feed_item<'a>(archive: &Archive, article: &'a Article, escape: fn(&str) -> String) -> FeedItem<'a> {
    let document = &article.document;
    FeedItem {
        title: escape(&document.title),
        url: absolute(archive, &article.address()).unwrap_or_else(|| article.address()),
        summary: escape(document.summary()),
        updated: last_changed(article).map(|time| format!("{time:.0}")),
        authors: &document.front.authors,
        tags: &document.front.tags,
    }
}

fn last_changed(article: &Article) -> Option<jiff::Timestamp> {
    [article.date, article.document.front.updated].into_iter().flatten().map(|when| when.time).max()
}

/// Atom wants a time for everything. The clock would make each build differ, so what has no date
/// takes that of the newest entry.
pub fn feed(archive: &Archive, context: &mut Context) {
    const NEWEST: usize = 50;
    let mut articles: Vec<_> = archive.listed_articles().collect();
    articles.sort_by_key(|article| std::cmp::Reverse(last_changed(article)));
    let entries: Vec<_> =
        articles.into_iter().take(NEWEST).map(|article| feed_item(archive, article, str::to_owned)).collect();
    context.insert(
        "updated",
        entries.first().and_then(|newest| newest.updated.as_deref()).unwrap_or("1970-01-01T00:00:00Z"),
    );
    context.insert("entries", &entries);
}

#[derive(Serialize)]
struct SitemapItem {
    url: String,
    date: Option<jiff::civil::Date>,
}

impl Renderer<'_> {
    /// A large site's sitemap is an index of several others, which go to `emit`.
    pub(super) fn sitemap(&self, view: &CurrentPage, emit: &dyn Fn(OutputFile)) -> Rendered<Vec<u8>> {
        const PAGES_IN_FILE: usize = 500;
        let items: Vec<_> = self.own_pages().iter().filter_map(|page| self.sitemap_item(page)).collect();
        let render = |portion: &Portion| {
            let mut context = Context::new();
            context.insert("pages", &items[portion.items()]);
            self.html(view, route::SITEMAP, "", "", context)
        };
        let keys: Vec<_> = items.iter().map(|item| portions::key(&item.url)).collect();
        let portions = portions::cut(&keys, PAGES_IN_FILE, 1);
        if let [only] = &portions[..] {
            return render(only);
        }
        let mut urls = Vec::new();
        for portion in &portions {
            // The index has the address that the first portion would.
            let path = route::portion(route::SITEMAP, portion.number() + usize::from(portion.is_counted()));
            urls.push(absolute(self.archive, &path));
            emit(OutputFile { path, content: render(portion)? });
        }
        let mut context = Context::new();
        context.insert("sitemaps", &urls);
        self.html(view, "sitemap-index.xml", "", "", context)
    }

    fn sitemap_item(&self, page: &Page) -> Option<SitemapItem> {
        let date = match page {
            Page::Article(id) => self.archive[*id].document.front.updated.or(self.archive[*id].date),
            Page::Home
            | Page::List(..)
            | Page::Transcript(_)
            | Page::Messages(..)
            | Page::Series(_)
            | Page::Chapter(..)
            | Page::Hypotheses
            | Page::Actions
            | Page::Trends => None,
            _ => return None,
        };
        Some(SitemapItem {
            url: absolute(self.archive, &self.address(page))?,
            date: date.map(|when| when.date),
        })
    }

    /// A site's own template gets every article at once, unless it links to the other files.
    pub(super) fn llms_files(&self) -> Vec<Portion> {
        const ARTICLES_IN_FILE: usize = 250;
        if self.theme.mentions(route::LLMS, "further_files") {
            portions::of_articles(self.archive, ARTICLES_IN_FILE)
        } else {
            portions::whole(self.archive.listed_articles().count())
        }
    }
}

pub fn llms(archive: &Archive, portion: &Portion, context: &mut Context) {
    for (name, is_incident) in [("incidents", true), ("cases", false)] {
        let articles = portion.articles(archive).filter(|article| article.is_incident() == is_incident);
        let items: Vec<_> = articles.map(|article| feed_item(archive, article, markdown_text)).collect();
        context.insert(name, &items);
    }
    let mut further = Vec::new();
    if portion.position == 0 {
        for position in 1..portion.count() {
            let address = route::portion(route::LLMS, portion.at(position).number());
            further.push(absolute(archive, &address).unwrap_or(address));
        }
    }
    context.insert("further_files", &further);
    context.insert("title", &markdown_text(&archive.config.title));
    context.insert("description", &markdown_text(&archive.config.description));
}

/// Text on one line that cannot become a link or a tag.
fn markdown_text(text: &str) -> String {
    excerpt::one_line(text).replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]").replace('<', "&lt;")
}

/// Drops the characters that XML cannot hold even when escaped.
pub fn well_formed(xml: Vec<u8>) -> Vec<u8> {
    let is_forbidden = |c| matches!(c, ..' ' | '\u{fffe}' | '\u{ffff}') && !"\t\n\r".contains(c);
    String::from_utf8_lossy(&xml).replace(is_forbidden, "").into_bytes()
}
