//! The files that hosts, feed readers and crawlers look for.

use std::collections::BTreeSet;

use serde::Serialize;
use tera::Context;

use super::Page;
use crate::archive::{Archive, Article, Destination, route};
use crate::render::{Host, Renderer};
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

pub fn sitemap(renderer: &Renderer, context: &mut Context) {
    /// The most that one sitemap may hold. Pages of messages come last, and are the ones left out.
    const MOST: usize = 50_000;
    let mut pages = renderer.own_pages();
    pages.retain(|page| {
        matches!(
            page,
            Page::Home
                | Page::List(..)
                | Page::Article(_)
                | Page::Transcript(_)
                | Page::Messages(..)
                | Page::Series(_)
                | Page::Chapter(..)
                | Page::Hypotheses
                | Page::Actions
                | Page::Trends
        )
    });
    pages.sort_by_key(|page| matches!(page, Page::Messages(..)));
    let url = |page: &Page| {
        let date = if let Page::Article(id) = page {
            let article = &renderer.archive[*id];
            article.document.front.updated.or(article.date).map(|when| when.date)
        } else {
            None
        };
        serde_json::json!({ "url": absolute(renderer.archive, &renderer.address(page)), "date": date })
    };
    context.insert("pages", &pages.iter().take(MOST).map(url).collect::<Vec<_>>());
}

pub fn llms(archive: &Archive, context: &mut Context) {
    for (name, ids) in [("incidents", &archive.incidents), ("cases", &archive.cases)] {
        context.insert(
            name,
            &ids.iter().map(|id| feed_item(archive, &archive[*id], markdown_text)).collect::<Vec<_>>(),
        );
    }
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
