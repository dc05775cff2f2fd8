//! The files under `content/` that are not among the transcripts. Each is read on its own, in
//! parallel, and a bad one never hides the problems of another.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::shards::{self, Parsing, Shards};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::file::SourceFile;
use crate::base::{display, read};
use crate::config::Config;
use crate::content::Document;
use crate::content::body::Syntax;
use crate::logs;
use crate::store::Cache;
use crate::text::state::is_among;
use crate::transcript::formats;

/// What one file turned out to be.
enum ContentFile {
    Document(Arc<Document>),
    Attachment,
    Unreadable,
}

struct LoadedFile {
    file: SourceFile,
    content: ContentFile,
    problems: Vec<Diagnostic>,
}

/// Remembers each file, so that reading them all again costs only what has changed.
#[derive(Default)]
pub(super) struct Documents {
    /// A fingerprint of the settings that the files were read with.
    settings: u64,
    /// In order of path.
    files: Vec<LoadedFile>,
}

impl Documents {
    /// The documents and the attachments among `files`, which are in order of path.
    pub fn load(
        &mut self,
        files: &[&SourceFile],
        config: &Arc<Config>,
        settings: u64,
        cache: &Cache,
        problems: &mut Vec<Diagnostic>,
    ) -> (Vec<Arc<Document>>, Vec<SourceFile>) {
        if self.settings != settings {
            *self = Self { settings, files: Vec::new() };
        }
        let mut earlier = std::mem::take(&mut self.files).into_iter().peekable();
        let mut by_shard = BTreeMap::<String, Vec<&SourceFile>>::new();
        for &file in files {
            // Drop the files up to this one that have changed or are gone.
            while earlier.next_if(|loaded| loaded.file != *file && loaded.file.path <= file.path).is_some() {}
            match earlier.next_if(|loaded| loaded.file == *file) {
                Some(unchanged) => self.files.push(unchanged),
                None => by_shard.entry(shards::name_of(&file.path)).or_default().push(file),
            }
        }
        // Only the first load uses the cache, so that a later save does not wait for it to be written.
        let cache = if self.files.is_empty() { cache.clone() } else { Cache::default() };
        let shards = Shards::new(config, settings, cache);
        shards.retain(|name| by_shard.contains_key(name));
        // Shards are handed out singly, so that a thread which has finished with the logs can still take some.
        let by_shard = Vec::from_iter(by_shard).into_par_iter().with_max_len(1);
        self.files.par_extend(by_shard.flat_map_iter(|(name, files)| load_shard(&shards, &name, &files)));
        self.files.sort_by(|a, b| a.file.path.cmp(&b.file.path));

        let (mut documents, mut attachments) = (Vec::new(), Vec::new());
        for LoadedFile { file, content, problems: found } in &self.files {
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

/// Reads the files of one shard, apart from those that the cache has as they are.
fn load_shard(shards: &Arc<Shards>, name: &str, files: &[&SourceFile]) -> Vec<LoadedFile> {
    let (mut cached, mut is_stale) = shards.read(name, files);
    let (mut loaded, mut documents) = (Vec::new(), Vec::new());
    for &file in files {
        if Syntax::of(&file.path).is_none() {
            let problems = Vec::from_iter(attachment_problem(file));
            loaded.push(LoadedFile { file: file.clone(), content: ContentFile::Attachment, problems });
            continue;
        }
        let version = |parsing: &Parsing| (parsing.document.revision, parsing.stamp);
        let earlier = cached.remove(&file.path);
        let earlier_version = earlier.as_ref().map(version);
        let mut problems = Vec::new();
        let parsing = load_document(shards, file, earlier, &mut problems);
        is_stale |= earlier_version != parsing.as_ref().filter(|new| may_be_cached(file, new)).map(version);
        match parsing {
            Some(parsing) => documents.push((file, parsing, problems)),
            None => {
                loaded.push(LoadedFile { file: file.clone(), content: ContentFile::Unreadable, problems })
            }
        }
    }

    if is_stale {
        let all = documents.iter_mut().map(|(file, parsing, _)| (*file, parsing));
        shards.write(name, all.filter(|(file, parsing)| may_be_cached(file, parsing)).collect());
    }
    for (file, Parsing { mut document, problems: found, .. }, mut problems) in documents {
        problems.extend(found);
        let (own_file, revision) = (file.clone(), document.revision);
        document.source.drop_text(Box::new(move || shards::source_at(&own_file, revision)));
        loaded.push(LoadedFile {
            file: file.clone(),
            content: ContentFile::Document(Arc::new(document)),
            problems,
        });
    }
    loaded
}

/// `earlier` is what the cache has for the file. `problems` gets those of reading it, and not of parsing it.
fn load_document(
    shards: &Shards,
    file: &SourceFile,
    earlier: Option<Parsing>,
    problems: &mut Vec<Diagnostic>,
) -> Option<Parsing> {
    if earlier.as_ref().is_some_and(|earlier| earlier.stamp == Some(file.stamp)) {
        return earlier;
    }
    let source = read::source(file, problems)?;
    if formats::is_markdown_log(&source.text) {
        *problems = vec![logs::misplaced(&file.path)];
        return None;
    }
    let earlier = earlier.filter(|earlier| earlier.document.revision == Document::revision_of(&source));
    let parsing = earlier.unwrap_or_else(|| shards.parse(source));
    // A file with a problem in its bytes is read each time, so that the problem is reported each time.
    let stamp = (file.is_settled && problems.is_empty()).then_some(file.stamp);
    Some(Parsing { stamp, ..parsing })
}

/// Whether a document may go into the cache: nothing in it was redacted, and its text is saved.
fn may_be_cached(file: &SourceFile, parsing: &Parsing) -> bool {
    parsing.document.source.is_as_written() && file.buffer.is_none()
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
