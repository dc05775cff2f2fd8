//! What recall needs in the browser beyond the search index: the grammar, and each article's conclusions.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::conclusions::{self, RecalledConclusions};
use super::error_match;
use crate::archive::{Archive, Article};
use crate::base::{fingerprint, json};
use crate::search::catalogue::Id;
use crate::search::corpus::{BatchSource, Corpus};
use crate::search::files::IndexDestination;
use crate::search::layout::{self, BatchGroup};
use crate::text::error_line::grammar::{GRAMMAR, Grammar};
use crate::text::excerpt::Window;

const KIND: &str = "conclusions";

/// The hash in each file's name, by the fingerprint of what the file was made from.
pub type FileHashes = BTreeMap<u64, String>;

/// Recall's entry in the manifest.
#[derive(Serialize)]
pub struct RecallManifest {
    grammar: Grammar,
    window: Window,
    /// The first ID in each file of conclusions.
    starts: Vec<Id>,
    /// Those files' hashes, end to end.
    conclusions: String,
}

/// A file is an array of these.
#[derive(Serialize)]
struct ConclusionsEntry<'a> {
    title: &'a str,
    url: String,
    /// The address of its incident.
    incident: Option<String>,
    #[serde(flatten)]
    conclusions: RecalledConclusions,
}

/// Writes the files of conclusions, apart from those of `earlier` that still hold.
pub fn write(
    corpus: &Corpus,
    earlier: &FileHashes,
    destination: &IndexDestination,
) -> (RecallManifest, FileHashes) {
    let groups = layout::conclusions(corpus);
    let inputs = conclusions::fingerprints(corpus.archive);
    let write = |group| write_group(corpus.archive, group, &inputs, earlier, destination);
    let files: Vec<_> = groups.par_iter().map(write).collect();
    let manifest = RecallManifest {
        grammar: GRAMMAR,
        window: error_match::WINDOW,
        starts: groups.iter().map(|group| group.batches[0].ids.start).collect(),
        conclusions: files.iter().map(|(_, hash)| hash.as_str()).collect(),
    };
    (manifest, files.into_iter().collect())
}

/// Gives the fingerprint of the file's inputs, and the hash in its name.
fn write_group(
    archive: &Archive,
    group: &BatchGroup,
    inputs: &[u64],
    earlier: &FileHashes,
    destination: &IndexDestination,
) -> (u64, String) {
    let mut articles: Vec<&Article> = Vec::new();
    for batch in &group.batches {
        if let BatchSource::Article(article) = batch.source {
            articles.push(&archive[article]);
        }
    }
    let inputs: Vec<_> = articles.iter().map(|article| inputs[article.id.position()]).collect();
    let fingerprint = fingerprint::of(&inputs);
    if let Some(hash) = earlier.get(&fingerprint)
        && destination.keeps(KIND, [hash].into_iter())
    {
        return (fingerprint, hash.clone());
    }

    let mut entries = Vec::new();
    for article in articles {
        entries.push(ConclusionsEntry {
            title: &article.document.title,
            url: article.address(),
            incident: article.incident.map(|incident| archive[incident].address()),
            conclusions: RecalledConclusions::of(archive, article),
        });
    }
    (fingerprint, destination.store(KIND, group.batches[0].key, json::to_string(&entries).as_bytes()))
}
