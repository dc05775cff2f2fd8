//! A site's inputs, on disk and in an editor's unsaved buffers, turned into snapshots.
//!
//! Every front gets its site from here. A [`Workspace`] remembers what it has read and checked, so
//! the next snapshot costs what has changed.

mod documents;
mod inputs;
pub mod listing;
mod pictures;
#[cfg(test)]
mod properties;
mod shards;
mod snapshot;
mod theme;
mod verdicts;
pub mod watch;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::documents::Documents;
pub use self::inputs::SiteInputs;
pub use self::listing::Listing;
pub use self::snapshot::{Answer, LogSnapshot, Site, Snapshot};
use self::verdicts::VerdictFiles;
use crate::archive::{Audience, Sources};
use crate::base::checkout::Checkout;
use crate::base::diagnostic::Diagnostic;
use crate::base::file::SourceFile;
use crate::base::progress::Progress;
use crate::base::{fingerprint, read};
use crate::check::{Hints, Memo};
use crate::config::{self, Config};
use crate::content::Document;
use crate::logs::folder;
use crate::render::Host;
use crate::search::forget_stale;
use crate::store::{Cache, Store, Transcripts};

pub struct Workspace {
    /// Where the pages will be read from.
    pub host: Host,
    /// Replaces the `base_url` in `site.toml`.
    pub base_url: Option<String>,
    root: PathBuf,
    cache: Cache,
    progress: Arc<Progress>,
    /// Unsaved text, by the path of the file that it stands in for.
    buffers: BTreeMap<String, Arc<str>>,
    documents: Documents,
    verdicts: VerdictFiles,
    store: Store,
    /// The last transcripts, and a fingerprint of the files that they came from.
    transcripts: Option<(u64, Arc<Transcripts>)>,
    pictures: pictures::Pictures,
    theme: theme::LastTheme,
    memo: Arc<Memo>,
}

impl Workspace {
    /// `root` is canonical.
    pub fn new(root: &Path, cache: Cache) -> Self {
        Self {
            host: Host::Server,
            base_url: None,
            root: root.to_owned(),
            progress: Arc::default(),
            buffers: BTreeMap::new(),
            documents: Documents::default(),
            verdicts: VerdictFiles::default(),
            store: Store::new(root, cache.clone()),
            transcripts: None,
            pictures: pictures::Pictures::default(),
            theme: theme::LastTheme::default(),
            memo: Arc::new(Memo::new(&cache)),
            cache,
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    pub fn progress(&self) -> Arc<Progress> {
        Arc::clone(&self.progress)
    }

    /// Has `text` stand in for the file at `path`, which need not exist. `None` goes back to the disk.
    pub fn set_buffer(&mut self, path: &str, text: Option<&str>) {
        match text {
            Some(text) => self.buffers.insert(path.to_owned(), text.into()),
            None => self.buffers.remove(path),
        };
    }

    /// The site's files as they are now.
    pub fn list(&self) -> Listing {
        let mut listing = self.progress.stage("listing", || Listing::scan(&self.root));
        for (path, text) in &self.buffers {
            listing.insert(SourceFile::unsaved(&self.root, path, Arc::clone(text)));
        }
        listing
    }

    /// The site that these files make.
    pub fn snapshot(&mut self, listing: &Listing, audience: Audience) -> Snapshot {
        self.read(listing).snapshot(audience, Hints::Full)
    }

    /// The site as its author sees it, for a front with someone waiting. It has every problem, but
    /// lacks the hints that are slow to find until [`Snapshot::with_full_hints`] adds them.
    pub fn quick_snapshot(&mut self, listing: &Listing) -> Snapshot {
        Arc::clone(&self.memo).with_priority(|| self.read(listing).snapshot(Audience::Author, Hints::Quick))
    }

    /// Reads the files, so that snapshots can be made of them without the workspace.
    pub fn read(&mut self, listing: &Listing) -> SiteInputs {
        let progress = self.progress();
        let mut problems = listing.problems.clone();
        let mut last_theme = std::mem::take(&mut self.theme);
        let (mut sources, mut theme_problems) = (None, Vec::new());
        let mut theme = progress.stage("reading", || {
            // Templates are parsed on this thread, since Tera recurses and a pool's threads have smaller stacks.
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| sources = self.read_sources(listing, &mut problems));
                last_theme.load(listing, &mut theme_problems)
            })
        });
        self.theme = last_theme;
        if sources.is_some() {
            problems.append(&mut theme_problems);
        } else {
            theme = None;
        }
        SiteInputs {
            sources,
            problems,
            theme,
            host: self.host,
            cache: self.cache.clone(),
            memo: Arc::clone(&self.memo),
            progress,
        }
    }

    /// The settings alone, unless they have errors.
    pub fn config(&self, problems: &mut Vec<Diagnostic>) -> Option<Config> {
        let listed = listing::files(&self.root, config::FILE, problems);
        Some(self.read_config(&listed, problems)?.0)
    }

    /// The transcripts alone, for a front that needs no case. `problems` gets those of the settings.
    pub fn log_snapshot(&mut self, problems: &mut Vec<Diagnostic>) -> Option<LogSnapshot> {
        let config = self.config(problems)?;
        let mut unlisted = Vec::new();
        let files = listing::files(&self.root, folder::FOLDER.trim_end_matches('/'), &mut unlisted);
        let mut transcripts = self.store.load(&files, &config, &self.progress);
        forget_stale(&self.cache, &config, &transcripts);
        transcripts.problems.append(&mut unlisted);
        Some(LogSnapshot { config, transcripts })
    }

    /// The cases, incidents and introductions alone, drafts and all, unless the settings have errors.
    pub fn documents(&mut self) -> Vec<Arc<Document>> {
        let (listing, problems) = (self.list(), &mut Vec::new());
        let Some((config, settings)) = self.read_config(&listing.settings, problems) else {
            return Vec::new();
        };
        let (_, files) = listing.logs_and_other_content();
        self.documents.load(&files, &Arc::new(config), settings, &self.cache, problems).0
    }

    fn read_sources(&mut self, listing: &Listing, problems: &mut Vec<Diagnostic>) -> Option<Sources> {
        let (mut config, settings) = self.read_config(&listing.settings, problems)?;
        if self.base_url.is_some() {
            config.base_url.clone_from(&self.base_url);
        }
        let config = Arc::new(config);
        let (log_files, other_files) = listing.logs_and_other_content();
        let (verdict_files, other_files): (Vec<_>, Vec<_>) =
            other_files.into_iter().partition(|file| crate::content::verdicts::is_file(&file.path));
        let verdicts = Arc::new(self.verdicts.load(&verdict_files, &config, settings, problems));

        let inputs = fingerprint::of(&(settings, log_files));
        let unchanged = self.transcripts.take().filter(|(last_inputs, _)| *last_inputs == inputs);
        let load_transcripts = || match unchanged {
            Some((_, transcripts)) => transcripts,
            None => {
                let transcripts = self.store.load(log_files, &config, &self.progress);
                forget_stale(&self.cache, &config, &transcripts);
                Arc::new(transcripts)
            }
        };
        let load_documents = || self.documents.load(&other_files, &config, settings, &self.cache, problems);
        let (transcripts, (documents, mut attachments)) = rayon::join(load_transcripts, load_documents);
        self.transcripts = Some((inputs, Arc::clone(&transcripts)));
        problems.extend(transcripts.problems.iter().cloned());
        attachments.extend(transcripts.side_files.iter().cloned());
        attachments.sort_unstable_by(|a, b| a.path.cmp(&b.path));

        Some(Sources {
            revision: fingerprint::of(&(settings, self.host, &self.base_url)),
            config,
            documents,
            verdicts,
            transcripts,
            picture_sizes: Arc::new(self.pictures.measure(attachments.iter().chain(&listing.statics))),
            attachments,
            statics: listing.statics.clone(),
            checkout: Checkout::around(&self.root),
        })
    }

    /// The settings, and a fingerprint of their text.
    fn read_config(&self, listed: &[SourceFile], problems: &mut Vec<Diagnostic>) -> Option<(Config, u64)> {
        if listed.is_empty() && !problems.iter().any(|problem| problem.file == config::FILE) {
            problems.push(read::unreadable(config::FILE, &std::io::ErrorKind::NotFound.into()));
        }
        let source = read::source(listed.first()?, problems)?;
        let config = Config::parse(&source, problems)?;
        self.cache.clear_unless_made_with(&config.redact);
        Some((config, fingerprint::of(&source.text)))
    }

    /// Lets go of the workspace at the end of a command without freeing it. Freeing every case takes
    /// time, and the system takes the memory back at once.
    pub fn abandon(self) {
        std::mem::forget(self.documents);
    }
}
