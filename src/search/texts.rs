//! The files of texts, which say what each item is called and where its text is, or else hold that text.

use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock};

use rayon::prelude::*;

use super::catalogue::{Id, Ids};
use super::corpus::{Batch, Corpus};
use super::files::{IndexDestination, push_json};
use super::item::{ItemHead, SearchItem};
use super::layout::{self, BatchGroup};
use crate::base::diagnostic::Diagnostic;
use crate::base::fingerprint;

const KIND: &str = "texts";

/// Where a browser reads the text of results.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TextSource {
    /// From their pages, so the index holds only what those do not show.
    Pages,
    /// From the index. A page that is opened from disk may not fetch another, and nothing says where a site's
    /// own templates put the text.
    Index,
}

pub struct TextFile {
    pub ids: Ids,
    /// Of what the file was made from.
    pub fingerprint: u64,
    pub hash: String,
}

/// Writes the files that have changed. Batches that are read for their terms are not read again for this.
pub struct TextWriter<'a> {
    corpus: &'a Corpus<'a>,
    source: TextSource,
    destination: &'a IndexDestination<'a>,
    /// In order of ID.
    files: Vec<PendingFile<'a>>,
}

struct PendingFile<'a> {
    group: BatchGroup<'a>,
    fingerprint: u64,
    /// By their first ID, the entries of the batches that have been read, until all have.
    entries: Mutex<BTreeMap<Id, Vec<u8>>>,
    /// Set once the file is kept or written.
    hash: OnceLock<String>,
}

impl<'a> TextWriter<'a> {
    /// `earlier` has the hashes of the last run's files, by their fingerprints.
    pub fn new(
        corpus: &'a Corpus,
        source: TextSource,
        earlier: &BTreeMap<u64, String>,
        destination: &'a IndexDestination,
    ) -> Self {
        let keep = |group: BatchGroup<'a>| {
            let fingerprint = fingerprint::of(&(group.fingerprint, source));
            let hash = match earlier.get(&fingerprint) {
                Some(hash) if destination.keeps(KIND, [hash].into_iter()) => hash.clone().into(),
                _ => OnceLock::new(),
            };
            PendingFile { group, fingerprint, entries: Mutex::default(), hash }
        };
        Self { corpus, source, destination, files: layout::texts(corpus).into_par_iter().map(keep).collect() }
    }

    /// Takes in a batch, and writes its file if that waited for no other.
    pub fn observe(&self, batch: &Batch, items: &[SearchItem]) {
        let begun = self.files.partition_point(|file| file.group.batches[0].ids.start <= batch.ids.start);
        let file = &self.files[begun - 1];
        let mut all = file.entries.lock().expect("no thread panics with the lock");
        if file.hash.get().is_some() {
            return;
        }
        all.insert(batch.ids.start, entries(items, self.source));
        if all.len() == file.group.batches.len() {
            let joined = Vec::from_iter(std::mem::take(&mut *all).into_values()).join(&b',');
            let data = [b"[", joined.as_slice(), b"]"].concat();
            file.hash.get_or_init(|| self.destination.store(KIND, file.group.batches[0].key, &data));
        }
    }

    /// Reads what is still missing, and gives every file in order of ID.
    pub fn finish(self) -> Result<Vec<TextFile>, Diagnostic> {
        let finish = |file: &PendingFile| {
            let batches = &file.group.batches;
            for batch in batches.iter().take_while(|_| file.hash.get().is_none()) {
                self.corpus.read(batch, |items| self.observe(batch, items))?;
            }
            Ok(TextFile {
                ids: batches[0].ids.start..batches[batches.len() - 1].ids.end,
                fingerprint: file.fingerprint,
                hash: file.hash.get().expect("every batch has been observed").clone(),
            })
        };
        self.files.par_iter().map(finish).collect()
    }
}

/// Some items for a file of texts, which is an array of them.
///
/// An item is `[number, author, events, section, …]` for a message, or else `[address, title, quotations,
/// section, …]`. A section is `[anchor, text]`, and one `null` stands for all those that are to be read from the
/// page. A message that has nothing else is only its number.
fn entries(items: &[SearchItem], source: TextSource) -> Vec<u8> {
    let mut data = Vec::new();
    for item in items {
        let mut sections = Vec::new();
        for section in &item.sections {
            if source == TextSource::Index || !section.is_on_page {
                sections.push(Some((&section.anchor, section.text())));
            } else if sections.last() != Some(&None) {
                sections.push(None);
            }
        }
        if !data.is_empty() {
            data.push(b',');
        }
        match &item.head {
            ItemHead::Message { number, author: None, events } if events.is_empty() && sections == [None] => {
                push_json(&mut data, number);
                continue;
            }
            ItemHead::Message { number, author, events } => push_json(&mut data, &(number, author, events)),
            ItemHead::Article { address, title } | ItemHead::Hypothesis { address, title } => {
                push_json(&mut data, &(address, title, &item.quotations));
            }
        }
        // The sections go inside the head's closing bracket.
        data.pop();
        for section in &sections {
            data.push(b',');
            push_json(&mut data, section);
        }
        data.push(b']');
    }
    data
}
