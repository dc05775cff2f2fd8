//! Documents in the cache. All but its text comes into memory with a document, and the text is lent.

use std::sync::{Arc, OnceLock};

use borsh::{BorshDeserialize, BorshSerialize};
use foldhash::HashMap;

use crate::base::diagnostic::{Diagnostic, Source};
use crate::base::file::SourceFile;
use crate::base::{fingerprint, read};
use crate::config::Config;
use crate::content::Document;
use crate::content::body::Packed;
use crate::redact::Redactor;
use crate::store::{Block, Cache, OpenFile};

/// The cache keeps documents in this many files. One for each would be slow to write, and one for
/// all would be written whole after every edit.
const SHARDS: u64 = 32;
const PREFIX: &str = "documents-";

/// A document, and the problems that parsing it found.
#[derive(BorshSerialize, BorshDeserialize)]
pub(super) struct Parsing {
    pub document: Document,
    pub problems: Vec<Diagnostic>,
    /// While its file has this stamp, it need not be read to be recognised.
    pub stamp: Option<u64>,
}

/// Parses documents under one version of the settings, and keeps them in the cache.
pub(super) struct Shards {
    config: Arc<Config>,
    /// A fingerprint of the settings.
    settings: u64,
    cache: Cache,
    /// Made on first use, since compiling its patterns is wasted when every document is in the cache.
    redactor: OnceLock<Redactor>,
}

/// The name of the shard that the document at `path` belongs in.
pub(super) fn name_of(path: &str) -> String {
    format!("{PREFIX}{}", fingerprint::of(&path) % SHARDS)
}

/// Takes the document at `path` out of the cache, with the others in its shard.
pub(super) fn remove_from(cache: &Cache, path: &str) {
    let own = name_of(path);
    cache.retain(PREFIX, |name| name != own);
}

impl Shards {
    pub fn new(config: &Arc<Config>, settings: u64, cache: Cache) -> Arc<Self> {
        Arc::new(Self { config: Arc::clone(config), settings, cache, redactor: OnceLock::new() })
    }

    pub fn retain(&self, wanted: impl Fn(&str) -> bool) {
        self.cache.retain(PREFIX, wanted);
    }

    pub fn parse(&self, source: Source) -> Parsing {
        let redactor = self.redactor.get_or_init(|| Redactor::new(&self.config.redact));
        let mut problems = Vec::new();
        let document = Document::parse(source, &self.config, redactor, &mut problems);
        Parsing { document, problems, stamp: None }
    }

    /// What a shard has for each of `files`, by path, whether or not the file has changed since. Also says
    /// whether it holds anything else.
    pub fn read(self: &Arc<Self>, name: &str, files: &[&SourceFile]) -> (HashMap<String, Parsing>, bool) {
        let mut found = HashMap::default();
        let Some(((settings, stored), open)) = self.cache.open::<(u64, Vec<(Parsing, Block)>)>(name) else {
            return (found, false);
        };
        let count = stored.len();
        for (mut parsing, block) in stored {
            let path = parsing.document.source.path.clone();
            if settings == self.settings
                && let Ok(position) = files.binary_search_by(|file| file.path.cmp(&path))
            {
                self.lend(&mut parsing.document, files[position], &open, block);
                found.insert(path, parsing);
            }
        }
        let has_others = found.len() < count;
        (found, has_others)
    }

    /// Makes a shard of these documents, which then lend their text from it.
    pub fn write(self: &Arc<Self>, name: &str, mut documents: Vec<(&SourceFile, &mut Parsing)>) {
        let (mut bytes, mut blocks) = (Vec::new(), Vec::new());
        for (_, parsing) in &mut documents {
            let packed = &mut parsing.document.body.packed;
            // This also closes the old file, which Windows would otherwise refuse to replace.
            *packed = Packed::Held(packed.bytes().into());
            let Ok(block) = Block::new(bytes.len(), &packed.bytes()) else { return };
            blocks.push(block);
            bytes.extend_from_slice(&packed.bytes());
        }
        let stored: Vec<_> = documents.iter().map(|(_, parsing)| &**parsing).zip(&blocks).collect();
        self.cache.put_with_blocks(name, &bytes, &(self.settings, stored));

        // What is read back is also smaller than what was parsed, since it has no spare room.
        let files: Vec<_> = documents.iter().map(|(file, _)| *file).collect();
        let (mut read_back, _) = self.read(name, &files);
        for (file, parsing) in documents {
            if let Some(same) = read_back.remove(&file.path)
                && same.document.revision == parsing.document.revision
            {
                *parsing = same;
            }
        }
    }

    fn lend(
        self: &Arc<Self>,
        document: &mut Document,
        file: &SourceFile,
        open: &Arc<OpenFile>,
        block: Block,
    ) {
        let (shards, file, open) = (Arc::clone(self), file.clone(), Arc::clone(open));
        let (revision, parsed_again) = (document.revision, OnceLock::new());
        document.body.packed = Packed::Lent(Box::new(move || {
            let parse_again = || parsed_again.get_or_init(|| shards.parse_again(&file, revision)).clone();
            open.read(block).unwrap_or_else(parse_again)
        }));
    }

    /// The packed text of a document whose shard turns out to be damaged.
    fn parse_again(&self, file: &SourceFile, revision: u64) -> Vec<u8> {
        remove_from(&self.cache, &file.path);
        // The text is gone only if the disk fails and the author saves in the same run. To stop is then
        // better than to publish a page without it.
        let Some(source) = source_at(file, revision) else {
            panic!("`{}` changed while its copy in the cache was damaged; run the command again", file.path);
        };
        self.parse(source).document.body.packed.bytes().into_owned()
    }
}

/// A document's file, unless it has changed since it had this revision.
pub(super) fn source_at(file: &SourceFile, revision: u64) -> Option<Source> {
    read::source(file, &mut Vec::new()).filter(|source| Document::revision_of(source) == revision)
}
