//! The address of each page, relative to the site's root. Published links depend on these.
//!
//! A page's address ends with `/`, or is empty for the home page.

use std::fmt::Write;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::content::{Document, Purpose};
use crate::text::excerpt;
use crate::transcript::{Number, Range};

pub const CASES: &str = "cases/";
pub const INCIDENTS: &str = "incidents/";
pub const TRANSCRIPTS: &str = "transcripts/";
pub const SERIES: &str = "series/";
pub const TAGS: &str = "tags/";
pub const HYPOTHESES: &str = "hypotheses/";
pub const ACTIONS: &str = "actions/";
pub const TRENDS: &str = "trends/";
pub const SEARCH: &str = "search/";
pub const ARCHIVE_JSON: &str = "archive.json";
pub const FEED: &str = "feed.xml";
pub const SITEMAP: &str = "sitemap.xml";
pub const LLMS: &str = "llms.txt";
pub const NOT_FOUND: &str = "404.html";
pub const SECTIONS: [&str; 9] =
    ["", CASES, INCIDENTS, TRANSCRIPTS, TAGS, HYPOTHESES, ACTIONS, TRENDS, SEARCH];

/// Message numbers on one page of a transcript.
pub const PAGE_WIDTH: Number = 100;

pub fn document(document: &Document) -> String {
    match document.purpose {
        Purpose::Case => [CASES, &document.slug, "/"].concat(),
        Purpose::Incident => [INCIDENTS, &document.slug, "/"].concat(),
        Purpose::Introduction if document.slug.is_empty() => String::new(),
        Purpose::Introduction => format!("{}/", document.slug),
    }
}

/// The purpose and the slug of a case or an incident at `address`.
pub fn split_article(address: &str) -> Option<(Purpose, &str)> {
    let address = address.strip_suffix('/')?;
    match address.strip_prefix(CASES) {
        Some(slug) => Some((Purpose::Case, slug)),
        None => Some((Purpose::Incident, address.strip_prefix(INCIDENTS)?)),
    }
}

pub fn tag(slug: &str) -> String {
    format!("{TAGS}{slug}/")
}

/// Page `number` of the list at `base`, counting from 1.
pub fn list_page(base: &str, number: usize) -> String {
    if number == 1 { base.to_owned() } else { format!("{base}page/{number}/") }
}

/// One of the files that a long file is cut into, such as `llms-7.txt`. The first has the file's own address.
pub fn portion(address: &str, number: usize) -> String {
    match file(address).rsplit_once('.') {
        Some((stem, extension)) if number != 1 => format!("{stem}-{number}.{extension}"),
        _ => address.to_owned(),
    }
}

pub fn series(name: &str) -> String {
    format!("{SERIES}{name}/")
}

/// One page of a chapter of a long series. Both count from 1.
pub fn chapter(name: &str, chapter: usize, page: usize) -> String {
    list_page(&format!("{SERIES}{name}/{chapter}/"), page)
}

/// The script that has the place of each case of a series.
pub fn series_places(name: &str) -> String {
    series(name) + "places.js"
}

pub fn transcript(name: &str) -> String {
    format!("{TRANSCRIPTS}{name}/")
}

/// The transcript's name and what follows it, if `address` is that of a transcript or lies below one.
pub fn split_transcript(address: &str) -> Option<(&str, &str)> {
    address.strip_prefix(TRANSCRIPTS)?.split_once('/')
}

/// The numbers on the page that shows message `number`.
pub fn page_of(number: Number) -> Range {
    let first = number - number % PAGE_WIDTH;
    Range { first, last: first.saturating_add(PAGE_WIDTH - 1) }
}

pub fn transcript_page(name: &str, number: Number) -> String {
    format!("{TRANSCRIPTS}{name}/{}/", page_of(number).first)
}

pub fn messages(name: &str, range: Range) -> String {
    let mut address = transcript_page(name, range.first);
    let _ = match range.end() {
        Some(last) => write!(address, "?to={last}#m{}", range.first),
        None => write!(address, "#m{}", range.first),
    };
    address
}

/// A place within a message, which `static/landing.js` finds and shows. Any field may be empty.
#[derive(Default)]
pub struct Spot<'a> {
    /// The words to mark.
    pub words: &'a str,
    /// The text just before them, which tells them from other copies.
    pub after: &'a str,
    /// The part to look in: `failure`, or `call-N` or `output-N` with the message's calls counted from 1.
    pub at: &'a str,
}

/// A message, and a place within it.
pub fn spot(name: &str, number: Number, spot: &Spot) -> String {
    /// This much holds most quotations, and keeps the address short.
    const MOST_BYTES: usize = 300;
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b' ').remove(b'-').remove(b'.').remove(b'_');
    let mut address = transcript_page(name, number);
    let mut separator = '?';
    for (key, text) in [("q", spot.words), ("after", spot.after), ("at", spot.at)] {
        let text = excerpt::clip(text, MOST_BYTES);
        let value = utf8_percent_encode(text.trim_end_matches('…'), RESERVED).to_string().replace(' ', "+");
        if !value.is_empty() {
            address += &format!("{separator}{key}={value}");
            separator = '&';
        }
    }
    format!("{address}#m{number}")
}

/// Where a picture under `content/` is copied to.
pub fn picture(path: &str) -> String {
    format!("pictures/{}", path.strip_prefix("content/").unwrap_or(path))
}

/// A file's path, made fit for a URL.
pub fn encode(path: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(path, RESERVED).to_string()
}

/// The file that holds the page at `address`.
pub fn file(address: &str) -> String {
    if address.is_empty() || address.ends_with('/') {
        [address, "index.html"].concat()
    } else {
        address.to_owned()
    }
}
