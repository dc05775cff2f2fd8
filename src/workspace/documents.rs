//! The files under `content/` that are not among the transcripts. Each is read on its own, in
//! parallel, and a bad one never hides the problems of another.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::base::diagnostic::{Code, Diagnostic, Source};
use crate::base::file::SourceFile;
use crate::base::{display, fingerprint, read};
use crate::config::Config;
use crate::content::Document;
use crate::content::body::Syntax;
use crate::logs;
use crate::redact::Redactor;
use crate::store::Cache;
use crate::text::state::is_among;
use crate::transcript::formats;

/// The cache keeps documents in this many records. One for each would be slow to write, and one for
/// all would be written whole after every edit.
const SHARDS: u64 = 64;
const CACHE_PREFIX: &str = "documents-";

/// What one file turned out to be.
enum ContentFile {
    Document(Arc<Document>),
    Attachment,
    Unreadable,
}

/// A document, and the problems that parsing it found.
type Parsing = (Document, Vec<Diagnostic>);

/// Remembers each file, so that reading them all again costs only what has changed.
#[derive(Default)]
pub(super) struct Documents {
    /// A fingerprint of the settings that the files were read with.
    settings: u64,
    files: HashMap<SourceFile, (ContentFile, Vec<Diagnostic>)>,
}

impl Documents {
    /// The documents and the attachments among `files`, in their order.
    pub fn load(
        &mut self,
        files: &[&SourceFile],
        config: &Config,
        settings: u64,
        cache: &Cache,
        problems: &mut Vec<Diagnostic>,
    ) -> (Vec<Arc<Document>>, Vec<SourceFile>) {
        if self.settings != settings {
            *self = Self { settings, files: HashMap::default() };
        }
        let changed: Vec<_> = files.iter().copied().filter(|file| !self.files.contains_key(file)).collect();
        if self.files.len() + changed.len() > files.len() {
            let current: HashSet<_> = files.iter().copied().collect();
            self.files.retain(|file, _| current.contains(file));
        }
        // Only the first load uses the cache, so that a later save does not wait for it to be written.
        let cache = if self.files.is_empty() { cache } else { &Cache::default() };
        let reader = DocumentLoader { config, settings, cache, redactor: OnceLock::new() };
        let mut shards = BTreeMap::<u64, Vec<&SourceFile>>::new();
        for file in changed {
            shards.entry(shard_of(&file.path)).or_default().push(file);
        }
        let names: Vec<_> = shards.keys().map(|shard| cache_name(*shard)).collect();
        cache.retain(CACHE_PREFIX, |name| names.iter().any(|wanted| wanted == name));
        self.files
            .par_extend(shards.into_par_iter().flat_map_iter(|(shard, files)| reader.shard(shard, &files)));

        let (mut documents, mut attachments) = (Vec::new(), Vec::new());
        for &file in files {
            let (content, found) = &self.files[file];
            problems.extend(found.iter().cloned());
            match content {
                ContentFile::Document(document) => documents.push(Arc::clone(document)),
                ContentFile::Attachment => attachments.push(file.clone()),
                ContentFile::Unreadable => {}
            }
        }
        problems.extend(skipped_write_ups(&attachments));
        (documents, attachments)
    }
}

/// Takes the document at `path` out of the cache, with the others in its shard.
pub(super) fn remove_from(cache: &Cache, path: &str) {
    let own = cache_name(shard_of(path));
    cache.retain(CACHE_PREFIX, |name| name != own);
}

fn shard_of(path: &str) -> u64 {
    fingerprint::of(&path) % SHARDS
}

fn cache_name(shard: u64) -> String {
    format!("{CACHE_PREFIX}{shard}")
}

struct DocumentLoader<'a> {
    config: &'a Config,
    settings: u64,
    cache: &'a Cache,
    /// Made on first use, since compiling its patterns is wasted when every document is in the cache.
    redactor: OnceLock<Redactor>,
}

impl DocumentLoader<'_> {
    /// Reads every file of one shard, and parses those that the cache does not have.
    fn shard(&self, shard: u64, files: &[&SourceFile]) -> Vec<(SourceFile, (ContentFile, Vec<Diagnostic>))> {
        let (settings, cached): (u64, Vec<Parsing>) = self.cache.get(&cache_name(shard)).unwrap_or_default();
        let mut earlier = HashMap::default();
        if settings == self.settings {
            earlier.extend(cached.into_iter().map(|parsing| (parsing.0.revision, parsing)));
        }
        let mut is_cache_stale = settings != self.settings;

        let (mut read, mut documents) = (Vec::new(), Vec::new());
        for &file in files {
            if Syntax::of(&file.path).is_none() {
                read.push((
                    file.clone(),
                    (ContentFile::Attachment, Vec::from_iter(attachment_problem(file))),
                ));
                continue;
            }
            let mut problems = Vec::new();
            let Some(source) = read::source(file, &mut problems) else {
                read.push((file.clone(), (ContentFile::Unreadable, problems)));
                continue;
            };
            if formats::is_markdown_log(&source.text) {
                read.push((file.clone(), (ContentFile::Unreadable, vec![logs::misplaced(&file.path)])));
                continue;
            }
            let mut parsing = earlier.remove(&Document::revision_of(&source)).unwrap_or_else(|| {
                let parsing = self.parse(source);
                is_cache_stale |= may_be_cached(file, &parsing);
                parsing
            });
            drop_text(&mut parsing.0, file);
            documents.push((file, parsing, problems));
        }

        if is_cache_stale || !earlier.is_empty() {
            let kept = documents.iter().filter(|(file, parsing, _)| may_be_cached(file, parsing));
            let kept: Vec<&Parsing> = kept.map(|(_, parsing, _)| parsing).collect();
            self.cache.put(&cache_name(shard), &(self.settings, kept));
        }
        for (file, (document, found), mut problems) in documents {
            problems.extend(found);
            read.push((file.clone(), (ContentFile::Document(Arc::new(document)), problems)));
        }
        read
    }

    fn parse(&self, source: Source) -> Parsing {
        let redactor = self.redactor.get_or_init(|| Redactor::new(&self.config.redact));
        let mut problems = Vec::new();
        (Document::parse(source, self.config, redactor, &mut problems), problems)
    }
}

/// Whether a document may go into the cache: nothing in it was redacted, and its text is saved.
fn may_be_cached(file: &SourceFile, (document, _): &Parsing) -> bool {
    document.source.is_as_written() && file.buffer.is_none()
}

fn drop_text(document: &mut Document, file: &SourceFile) {
    let (file, revision) = (file.clone(), document.revision);
    document.source.drop_text(Box::new(move || {
        read::source(&file, &mut Vec::new()).filter(|source| Document::revision_of(source) == revision)
    }));
}

/// One note for all the files among the cases and the incidents that look like write-ups in another format.
fn skipped_write_ups(attachments: &[SourceFile]) -> Option<Diagnostic> {
    const EXTENSIONS: &str = "adoc asciidoc doc docx erb htm html mdx odt org pdf rst rtf textile";
    const OTHER_FILES: &str = "codeowners copying dockerfile gemfile licence license makefile notice readme";
    let is_write_up = |file: &&SourceFile| {
        // What follows the dot in `v1.2 outage` is no extension.
        let extension = file.extension();
        let has_none = extension.is_empty() || extension.contains(' ');
        (file.path.starts_with("content/cases/") || file.path.starts_with("content/incidents/"))
            && (is_among(&extension, EXTENSIONS)
                || (has_none && !is_among(&file.name().to_lowercase(), OTHER_FILES)))
    };
    let skipped: Vec<_> = attachments.iter().filter(is_write_up).collect();
    let (first, others) = skipped.split_first()?;
    let mut message = "this is skipped, because only Markdown and plain text are read".to_owned();
    if !others.is_empty() {
        let names = display::list(others.iter().map(|file| file.name()));
        message += &format!("; so it is with {}: {names}", display::count(others.len(), "other file"));
    }
    let problem = Diagnostic::new(Code::SkippedFile, &first.path, message);
    Some(problem.hint("save each as `.md` or `.txt` to have it read, or move it out of `content/`"))
}

fn attachment_problem(file: &SourceFile) -> Option<Diagnostic> {
    if ["db", "sqlite", "sqlite3"].contains(&file.extension().as_str()) {
        return Some(logs::database(&file.path));
    }
    let is_log = ["json", "jsonl", "zst"].contains(&file.extension().as_str()) && logs::starts_like_log(file);
    is_log.then(|| logs::misplaced(&file.path))
}
