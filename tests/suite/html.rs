//! Built pages, read as a visitor would: their words, and where their links lead.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;

use crate::site::Site;

/// The value of an attribute in every tag that has it. Text that only looks like a tag is escaped,
/// so it never matches.
pub fn attributes(html: &str, name: &str) -> Vec<String> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new("<[a-zA-Z][^<>]*>").unwrap());
    let opening = format!(" {name}=\"");
    let value = |tag: regex::Match| Some(unescape(tag.as_str().split_once(&opening)?.1.split_once('"')?.0));
    TAG.find_iter(html).filter_map(value).collect()
}

/// The words that show, with each run of white space as one space.
pub fn text(html: &str) -> String {
    static TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new("<[^<>]*>").unwrap());
    unescape(&TAG.replace_all(html, "")).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The words in each element whose name matches a pattern, such as `h2` or `t[hd]`.
pub fn texts(html: &str, name: &str) -> Vec<String> {
    let element = Regex::new(&format!("(?s)<{name}(?: [^<>]*)?>(.*?)</{name}>")).unwrap();
    element.captures_iter(html).map(|parts| text(&parts[1])).collect()
}

fn unescape(html: &str) -> String {
    [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#39;", "'"), ("&#x27;", "'"), ("&amp;", "&")]
        .iter()
        .fold(html.to_owned(), |html, (reference, character)| html.replace(reference, character))
}

/// The inside of the first element with this name that has `mark` in its opening tag.
#[track_caller]
pub fn element<'a>(html: &'a str, name: &str, mark: &str) -> &'a str {
    let tags = Regex::new(&format!("</?{name}(?: [^<>]*)?>")).unwrap();
    let mut tags = tags.find_iter(html).skip_while(|tag| !tag.as_str().contains(mark));
    let start = tags.next().unwrap_or_else(|| panic!("no <{name} {mark}> in:\n{html}")).end();
    let mut depth = 1;
    let closing = tags.find(|tag| {
        depth += if tag.as_str().starts_with("</") { -1 } else { 1 };
        depth == 0
    });
    &html[start..closing.unwrap().start()]
}

/// Where `href` leads from the page at `address`, relative to the site's root. A link that climbs
/// out of the site keeps its `..`.
pub fn resolve(address: &str, href: &str) -> String {
    let (path, rest) = href.split_at(href.find(['?', '#']).unwrap_or(href.len()));
    if path.is_empty() {
        return format!("{address}{rest}");
    } else if path.contains(':') || path.starts_with('/') {
        return href.to_owned();
    }
    let mut segments: Vec<_> = address.split('/').collect();
    segments.pop();
    for segment in path.split('/') {
        match segment {
            "." => {}
            ".." if segments.last().is_some_and(|last| *last != "..") => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    percent_decode_str(&(segments.join("/") + rest)).decode_utf8_lossy().into_owned()
}

/// Where each link in part of the page at `address` leads.
pub fn links(address: &str, html: &str) -> Vec<String> {
    attributes(html, "href").iter().map(|href| resolve(address, href)).collect()
}

/// The author's text on a built page.
#[track_caller]
pub fn prose(site: &Site, address: &str) -> String {
    element(&site.page(address), "div", "class=\"prose").to_owned()
}

/// One message on its transcript's page.
#[track_caller]
pub fn message(site: &Site, transcript: &str, number: u32) -> String {
    let page = site.page(&format!("transcripts/{transcript}/{}/", number / 100 * 100));
    element(&page, "article", &format!("id=\"m{number}\"")).to_owned()
}
