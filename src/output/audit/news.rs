//! What a publish adds to a branch, and what it withdraws.
//!
//! The branch's own pages and data say what is out already. No record is kept there for this, so it
//! works on a branch that any release published, and gives nothing more away.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use anyhow::Result;
use regex::bytes::Regex;
use serde_json::Value;

use super::Audit;
use crate::archive::Archive;
use crate::archive::route;
use crate::output::git::RemoteBranch;
use crate::transcript::{Number, Range};

#[derive(Default)]
pub struct News {
    /// The slugs of the cases that the branch lacks. `incidents` is the same for incidents.
    pub(super) cases: Vec<String>,
    pub(super) incidents: Vec<String>,
    /// The transcripts that the branch lacks, by the names that citations use.
    pub(super) transcripts: Vec<String>,
    pub(super) messages: usize,
    /// Whether only a mention in prose publishes one of those messages.
    pub has_mentioned_messages: bool,
    /// The values of the suspects that are nowhere on the branch.
    pub(super) suspects: BTreeSet<String>,
    /// The addresses of the cases, incidents and transcripts that only the branch has.
    pub(super) withdrawn_pages: Vec<String>,
    /// The messages that only the branch has, by the name of their transcript.
    pub(super) withdrawn_messages: BTreeMap<String, Vec<Range>>,
}

impl News {
    pub fn new(archive: &Archive, audit: &Audit, branch: &RemoteBranch) -> Result<Self> {
        let suspects = audit.suspects.iter().flat_map(|group| &group.values);
        let values: Vec<_> = suspects.map(|suspect| suspect.value.as_str()).collect();
        let finder = AhoCorasick::new(&values)?;
        let mut news =
            Self { suspects: values.iter().map(|value| value.to_string()).collect(), ..Self::default() };

        let mut addresses = BTreeSet::new();
        let mut messages: BTreeMap<String, BTreeSet<Number>> = BTreeMap::new();
        branch.read_published(|path, content| {
            if path == route::ARCHIVE_JSON {
                addresses = listed_addresses(content);
            }
            if let Some(name) = transcript_of_page(path) {
                messages.entry(name.to_owned()).or_default().extend(message_numbers(content));
            }
            if news.suspects.is_empty() {
                return;
            }
            let text = if path.ends_with(".html") { &*without_highlighting(content) } else { content };
            for found in finder.find_overlapping_iter(text) {
                if stands_alone(text, found.range()) {
                    news.suspects.remove(values[found.pattern()]);
                }
            }
        })?;

        for (articles, new) in [(&archive.cases, &mut news.cases), (&archive.incidents, &mut news.incidents)]
        {
            for article in articles.iter().map(|id| &archive[*id]) {
                if !addresses.remove(&article.address()) {
                    new.push(article.document.slug.clone());
                }
            }
        }
        for transcript in archive.listed_transcripts().map(|transcript| &archive[transcript]) {
            let was_listed = addresses.remove(&route::transcript(&transcript.name));
            let mut on_branch = messages.remove(&transcript.name).unwrap_or_default();
            if !was_listed && on_branch.is_empty() {
                news.transcripts.push(transcript.citation_name.clone());
            }
            let mentioned = archive.published_by_prose(transcript);
            for message in transcript.published().flatten() {
                if !on_branch.remove(&message.number) {
                    news.messages += 1;
                    news.has_mentioned_messages |= mentioned.binary_search(&message.number).is_ok();
                }
            }
            news.withdraw(&transcript.citation_name, on_branch);
        }
        for (name, numbers) in messages {
            news.withdraw(&name, numbers);
        }
        news.withdrawn_pages = addresses.into_iter().collect();
        Ok(news)
    }

    fn withdraw(&mut self, transcript: &str, numbers: BTreeSet<Number>) {
        if !numbers.is_empty() {
            let ranges = self.withdrawn_messages.entry(transcript.to_owned()).or_default();
            ranges.extend(numbers.into_iter().map(Range::single));
            Range::join(ranges);
        }
    }

    pub fn has_transcripts(&self) -> bool {
        !self.transcripts.is_empty()
    }

    pub fn has_suspects(&self) -> bool {
        !self.suspects.is_empty()
    }

    pub fn withdraws_anything(&self) -> bool {
        !self.withdrawn_pages.is_empty() || !self.withdrawn_messages.is_empty()
    }
}

/// The cases, incidents and transcripts in an `archive.json`. If a site has replaced that file with
/// its own, every case and incident counts as new.
fn listed_addresses(archive_json: &[u8]) -> BTreeSet<String> {
    let data: Value = serde_json::from_slice(archive_json).unwrap_or_default();
    let mut addresses = BTreeSet::new();
    for list in ["cases", "incidents", "transcripts"] {
        for entry in data[list].as_array().into_iter().flatten() {
            addresses.extend(entry["url"].as_str().map(str::to_owned));
        }
    }
    addresses
}

/// The transcript's name, if `path` is one of its pages of messages.
fn transcript_of_page(path: &str) -> Option<&str> {
    let folders = path.strip_prefix(route::TRANSCRIPTS)?.strip_suffix("/index.html")?;
    folders.split_once('/').map(|(name, _)| name)
}

/// The numbers of the messages on a page, from their anchors. Citations lead to `#m12`, so every theme has
/// those.
fn message_numbers(page: &[u8]) -> impl Iterator<Item = Number> {
    static ANCHOR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)<[a-z][^<>]*\sid=["']?m([0-9]+)["'\s>]"#).expect("the pattern is valid")
    });
    ANCHOR.captures_iter(page).filter_map(|anchor| str::from_utf8(&anchor[1]).ok()?.parse().ok())
}

/// The spans that colour code may split a value.
fn without_highlighting(page: &[u8]) -> Cow<'_, [u8]> {
    static SPAN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)</?span[^<>]*>").expect("the pattern is valid"));
    SPAN.replace_all(page, b"")
}

/// Whether the match at `span` is a whole value. `an@example.org` within `ian@example.org` is not.
fn stands_alone(content: &[u8], span: std::ops::Range<usize>) -> bool {
    let continues_before = match content[..span.start] {
        // The index writes a line break as `\n`, and that `n` is no part of the value.
        [.., b'\\', b'n' | b't'] | [] => false,
        [.., last] => last.is_ascii_alphanumeric(),
    };
    !continues_before && !content.get(span.end).is_some_and(u8::is_ascii_alphanumeric)
}
