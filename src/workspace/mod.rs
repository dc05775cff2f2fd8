//! A site's inputs, on disk and in an editor's unsaved buffers, turned into snapshots.
//!
//! Every front gets its site from here. A [`Workspace`] remembers what it has read and checked, so
//! the next snapshot costs what has changed.

mod documents;
mod editing;
mod fix;
pub mod listing;
mod message_search;
mod pictures;
mod review;
mod search;
mod selection;
mod snapshot;
pub mod watch;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::documents::Documents;
pub use self::fix::Change;
pub use self::listing::Listing;
pub use self::message_search::MessageSearch;
pub use self::search::Answer;
pub use self::snapshot::{Site, Snapshot};
use crate::archive::{self, Audience, Sources};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::file::SourceFile;
use crate::base::progress::Progress;
use crate::base::{fingerprint, limits, text};
use crate::check::{self, Hints, Memo};
use crate::config::{self, Config};
use crate::logs::folder;
use crate::render::{Host, Theme};
use crate::search::forget_stale;
use crate::store::{Cache, Store, Transcripts};

/// What a snapshot is for.
#[derive(Clone, Debug, Hash)]
pub struct Options {
    pub audience: Audience,
    pub host: Host,
    /// Replaces the one in `site.toml`.
    pub base_url: Option<String>,
}

impl From<Audience> for Options {
    fn from(audience: Audience) -> Self {
        Self { audience, host: Host::Server, base_url: None }
    }
}

pub struct Workspace {
    root: PathBuf,
    cache: Cache,
    progress: Arc<Progress>,
    /// Unsaved text, by the path of the file that it stands in for.
    buffers: BTreeMap<String, Arc<str>>,
    documents: Documents,
    store: Store,
    /// The last transcripts, and a fingerprint of the files that they came from.
    transcripts: Option<(u64, Arc<Transcripts>)>,
    pictures: pictures::Pictures,
    memo: Arc<Memo>,
}

impl Workspace {
    /// `root` is canonical.
    pub fn new(root: &Path, cache: Cache) -> Self {
        Self {
            root: root.to_owned(),
            progress: Arc::default(),
            buffers: BTreeMap::new(),
            documents: Documents::default(),
            store: Store::new(root, cache.clone()),
            transcripts: None,
            pictures: pictures::Pictures::default(),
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

    /// What the checks remember, for [`Snapshot::with_full_hints`].
    pub fn memo(&self) -> Arc<Memo> {
        Arc::clone(&self.memo)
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
    pub fn snapshot(&mut self, listing: &Listing, options: impl Into<Options>) -> Snapshot {
        self.snapshot_with(listing, options.into(), Hints::Full)
    }

    /// The site as its author sees it, for a front with someone waiting. It has every problem, but
    /// lacks the hints that are slow to find until [`Snapshot::with_full_hints`] adds them.
    pub fn quick_snapshot(&mut self, listing: &Listing) -> Snapshot {
        self.snapshot_with(listing, Audience::Author.into(), Hints::Quick)
    }

    fn snapshot_with(&mut self, listing: &Listing, options: Options, hints: Hints) -> Snapshot {
        let progress = self.progress();
        let mut problems = listing.problems.clone();
        let Some(sources) = progress.stage("reading", || self.read(listing, &options, &mut problems)) else {
            return Snapshot::new(None, problems);
        };
        let snapshot = assemble(&sources, listing, &options, hints, &self.memo, &progress, problems);
        // Such a secret is known only now, when its document has been cached.
        for problem in snapshot.problems().iter().filter(|problem| problem.code == Code::PastedSecret) {
            documents::remove_from(&self.cache, &problem.file);
        }
        snapshot
    }

    /// The settings alone, unless they have errors.
    pub fn config(&self, problems: &mut Vec<Diagnostic>) -> Option<Config> {
        let listed = listing::files(&self.root, config::FILE, problems);
        Some(self.read_config(&listed, problems)?.0)
    }

    /// The transcripts alone, for a front that needs no case. Their problems are among them.
    pub fn transcripts(&mut self, config: &Config) -> Transcripts {
        let mut problems = Vec::new();
        let files = listing::files(&self.root, folder::FOLDER.trim_end_matches('/'), &mut problems);
        let mut transcripts = self.store.load(&files, config, &self.progress);
        forget_stale(&self.cache, config, &transcripts);
        transcripts.problems.append(&mut problems);
        transcripts
    }

    fn read(
        &mut self,
        listing: &Listing,
        options: &Options,
        problems: &mut Vec<Diagnostic>,
    ) -> Option<Sources> {
        let (mut config, settings) = self.read_config(&listing.settings, problems)?;
        if options.base_url.is_some() {
            config.base_url.clone_from(&options.base_url);
        }
        let (log_files, other_files) = listing.logs_and_other_content();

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
            revision: fingerprint::of(&(settings, options)),
            config: Arc::new(config),
            documents,
            transcripts,
            picture_sizes: Arc::new(self.pictures.measure(&attachments)),
            attachments,
            statics: listing.statics.clone(),
        })
    }

    /// The settings, and a fingerprint of their text.
    fn read_config(&self, listed: &[SourceFile], problems: &mut Vec<Diagnostic>) -> Option<(Config, u64)> {
        if listed.is_empty() && !problems.iter().any(|problem| problem.file == config::FILE) {
            problems.push(text::unreadable(config::FILE, &std::io::ErrorKind::NotFound.into()));
        }
        let source = text::source(listed.first()?, problems)?;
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

/// Links and checks what has been read. `problems` are those that reading found.
fn assemble(
    sources: &Sources,
    listing: &Listing,
    options: &Options,
    hints: Hints,
    memo: &Memo,
    progress: &Progress,
    mut problems: Vec<Diagnostic>,
) -> Snapshot {
    let mut archive = progress.stage("linking", || archive::link(sources, options.audience, &mut problems));
    let context = check::Context { archive: &archive, transcripts: &sources.transcripts, memo, hints };
    let findings = progress.stage("checking", || check::run(&context));
    findings.mark(&mut archive);
    problems.extend(findings.problems);
    // Last, so that diagnostics use the names that the author knows.
    if options.audience != Audience::Author {
        archive.withhold_names(&mut problems);
        archive.check_addresses(&sources.statics, &mut problems);
    }

    let theme = progress.stage("templates", || read_theme(listing, &mut problems));
    let transcripts = Arc::clone(&sources.transcripts);
    let site = theme.map(|theme| Site { archive, theme, transcripts, host: options.host });
    if let Some(site) = &site {
        site.renderer().check_paths(&mut problems);
    }
    sources.drop_accepted(options.audience, &mut problems);
    crate::redact::pasted::hide(&findings.pasted, &mut problems);
    Snapshot::new(site, problems)
}

fn read_theme(listing: &Listing, problems: &mut Vec<Diagnostic>) -> Option<Theme> {
    let templates: Vec<_> =
        listing.templates.iter().filter_map(|file| text::source(file, problems)).collect();
    let mut own_assets = BTreeMap::new();
    for file in &listing.statics {
        let Some(name) = Theme::asset_replaced_by(&file.path) else { continue };
        match text::bytes(file, limits::DOCUMENT_BYTES) {
            Ok(content) => drop(own_assets.insert(name, content)),
            Err(problem) => problems.push(problem),
        }
    }
    Theme::new(&templates, own_assets, &listing.statics, problems)
}
