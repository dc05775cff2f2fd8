//! The small files that tie the index together, and the only ones that hold IDs: the manifest, and
//! a file of links for each span of IDs. Every build makes them anew.

use std::collections::BTreeMap;

use serde::Serialize;

use super::catalogue::{Id, Ids};
use super::corpus::{BatchSource, Corpus};
use super::files::{self, IndexDestination, PartFiles};
use super::layout::BatchGroup;
use super::{recall, snippet};
use crate::base::{json, slug};
use crate::text::excerpt::Window;

/// How many items each file of links covers.
const LINKS_SPAN: Id = 8192;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Manifest<'a> {
    count: Id,
    starts: [Id; 3],
    /// Each one's name and title, and where its IDs start and end.
    transcripts: Vec<(&'a str, &'a str, Id, Id)>,
    /// Each one's slug and name.
    tags: Vec<(&'a str, &'a str)>,
    parts: &'a [ListedPart],
    links_span: Id,
    /// The files' hashes, end to end.
    links: String,
    /// How much of a text a snippet shows.
    window: Window,
    recall: recall::files::RecallManifest,
}

#[derive(Serialize)]
pub struct ListedPart {
    /// Which IDs its items have: how many to skip and how many to take, in turn.
    ids: Vec<Id>,
    bounds: Vec<String>,
    /// The shards' hashes, end to end.
    terms: String,
    /// The hash of the file that lists its words, if its items are write-ups.
    words: Option<String>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct SpanLinks {
    /// The first ID in each file of texts that has any of the span's items.
    text_starts: Vec<Id>,
    /// Those files' hashes, end to end.
    texts: String,
    /// By ID, the positions in the manifest of an article's or a hypothesis's tags.
    tags: BTreeMap<Id, Vec<usize>>,
    /// In order of article, three numbers for each citation: the step from the previous article, the
    /// first message's place in the span, and how many messages there are.
    citations: Vec<Id>,
}

impl ListedPart {
    pub fn new(groups: &[BatchGroup], PartFiles { shards, words }: &PartFiles) -> Self {
        let mut ids = Vec::new();
        let mut end = 0;
        for run in groups.iter().flat_map(BatchGroup::ids) {
            match ids.last_mut() {
                Some(taken) if run.start == end => *taken += run.end - run.start,
                _ => ids.extend([run.start - end, run.end - run.start]),
            }
            end = run.end;
        }
        let bounds = shards.iter().map(|shard| shard.bound.clone()).collect();
        let terms = shards.iter().map(|shard| shard.hash.as_str()).collect();
        Self { ids, bounds, terms, words: words.clone() }
    }
}

/// Gives the manifest's hash. `texts` has the items and the hash of each file of texts, in order of ID.
pub fn write(
    corpus: &Corpus,
    parts: &[ListedPart],
    texts: &[(Ids, &str)],
    recall: recall::files::RecallManifest,
    destination: &IndexDestination,
) -> String {
    let catalogue = &corpus.catalogue;
    let mut links: Vec<SpanLinks> =
        (0..catalogue.count.div_ceil(LINKS_SPAN)).map(|_| SpanLinks::default()).collect();
    add_texts(&mut links, texts);
    add_tags(&mut links, corpus);
    add_citations(&mut links, corpus);
    let store = |(seed, links)| destination.store("links", seed, json::to_string(links).as_bytes());

    let mut transcripts = Vec::new();
    for transcript in &catalogue.transcripts {
        transcripts.push((&*transcript.name, &*transcript.title, transcript.ids.start, transcript.ids.end));
    }
    let manifest = json::to_string(&Manifest {
        count: catalogue.count,
        starts: catalogue.starts,
        transcripts,
        tags: corpus.archive.tags.iter().map(|tag| (&*tag.slug, &*tag.name)).collect(),
        parts,
        links_span: LINKS_SPAN,
        links: (0..).zip(&links).map(store).collect(),
        window: snippet::WINDOW,
        recall,
    });

    let hash = files::hash(0, manifest.as_bytes());
    (destination.write)(
        files::path("manifest", &hash),
        files::script("manifest", &hash, manifest.as_bytes()),
    );
    hash
}

fn add_texts(links: &mut [SpanLinks], texts: &[(Ids, &str)]) {
    for (ids, hash) in texts {
        for span in spans(ids) {
            links[span].text_starts.push(ids.start);
            links[span].texts.push_str(hash);
        }
    }
}

fn add_tags(links: &mut [SpanLinks], corpus: &Corpus) {
    let archive = corpus.archive;
    for batch in &corpus.batches {
        let (BatchSource::Article(article) | BatchSource::Hypotheses(article)) = batch.source else {
            continue;
        };
        let slugs = archive.tags_with_cases(&archive[article]).map(|name| slug::tag(name));
        let tags: Vec<_> =
            slugs.filter_map(|slug| archive.tags.binary_search_by(|tag| tag.slug.cmp(&slug)).ok()).collect();
        if !tags.is_empty() {
            for id in batch.ids.clone() {
                links[(id / LINKS_SPAN) as usize].tags.insert(id, tags.clone());
            }
        }
    }
}

fn add_citations(links: &mut [SpanLinks], corpus: &Corpus) {
    let mut citations: Vec<_> = corpus.catalogue.citations().collect();
    citations.sort_by_key(|citation| citation.article);
    let mut previous_articles = vec![0; links.len()];
    for citation in citations {
        for span in spans(&citation.messages) {
            let span_start = span as Id * LINKS_SPAN;
            let start = citation.messages.start.max(span_start);
            let end = citation.messages.end.min(span_start + LINKS_SPAN);
            let step = citation.article - previous_articles[span];
            links[span].citations.extend([step, start - span_start, end - start]);
            previous_articles[span] = citation.article;
        }
    }
}

/// The positions of the spans that hold any of `ids`.
fn spans(ids: &Ids) -> std::ops::Range<usize> {
    (ids.start / LINKS_SPAN) as usize..ids.end.div_ceil(LINKS_SPAN) as usize
}
