//! A site that has files open in the editor.
//!
//! Each change gets a quick snapshot at once. After a pause, the full check that `casebook check` makes
//! follows in the background.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use lsp_types::{PublishDiagnosticsParams, Uri};

use super::background::Background;
use super::client::Client;
use super::diagnostics::{self, Sent};
use super::message_files::MessageFiles;
use super::text::Text;
use super::uri;
use crate::base::diagnostic::{Diagnostic, Source};
use crate::base::read;
use crate::config::{self, Config};
use crate::content::front_matter;
use crate::logs::folder;
use crate::output::{self, CheckDepth};
use crate::query::MessageSearch;
use crate::workspace::watch::{Subscription, Watcher};
use crate::workspace::{Listing, Snapshot, Workspace};

/// How long the files must stay unchanged before the full check starts. It is longer than the gap between two
/// keystrokes.
const PAUSE: Duration = Duration::from_millis(300);

pub struct OpenSite {
    pub workspace: Workspace,
    pub client: Client,
    /// The open files, by path.
    pub files: BTreeMap<String, OpenFile>,
    pub snapshot: Snapshot,
    /// The search of the snapshot's messages, or `None` if there is no site to search.
    pub search: Option<Arc<MessageSearch>>,
    pub message_files: MessageFiles,
    /// Whether the transcripts have changed since the editor was last told.
    pub has_new_messages: bool,
    /// What the snapshot was made from.
    listing: Listing,
    may_have_changed: Arc<AtomicBool>,
    full_check: FullCheck,
    sent: Sent,
    has_unsent_diagnostics: bool,
    background: Background,
    _watcher: Subscription,
}

pub struct OpenFile {
    pub uri: Uri,
    pub version: i32,
    pub text: Text,
    /// The file's transcript when its front matter could last be read, for completion while half-typed YAML
    /// cannot be.
    pub last_transcript: Option<String>,
}

#[derive(Default)]
struct FullCheck {
    /// When the next full check starts. While this is set, the result of a running one is out of date.
    due: Option<Instant>,
    running: Option<Receiver<Snapshot>>,
    /// The problems that only the last full check found, less those of files that have been edited since.
    own_problems: Vec<Diagnostic>,
}

impl OpenSite {
    pub fn new(mut workspace: Workspace, client: Client, background: Background) -> Self {
        let may_have_changed = Arc::new(AtomicBool::new(false));
        let (flag, waker) = (Arc::clone(&may_have_changed), background.clone());
        let watcher = Watcher::in_background(workspace.root(), move || {
            flag.store(true, Ordering::SeqCst);
            waker.wake_server();
        });
        let listing = workspace.list();
        let snapshot = workspace.quick_snapshot(&listing);
        let mut site = Self {
            message_files: MessageFiles::new(workspace.root()),
            workspace,
            client,
            files: BTreeMap::new(),
            snapshot: snapshot.clone(),
            search: None,
            has_new_messages: false,
            listing,
            may_have_changed,
            full_check: FullCheck { due: Some(Instant::now() + PAUSE), ..FullCheck::default() },
            sent: Sent::default(),
            has_unsent_diagnostics: false,
            background,
            _watcher: watcher,
        };
        site.index_messages(&snapshot);
        site
    }

    pub fn set_text(&mut self, path: &str, uri: Uri, version: i32, text: &str) {
        let last_transcript = self.files.remove(path).and_then(|file| file.last_transcript);
        let file = OpenFile { uri, version, text: Text::new(text, self.client.encoding), last_transcript };
        self.files.insert(path.to_owned(), file);
        self.set_buffer(path, Some(text));
    }

    pub fn close(&mut self, path: &str) {
        self.files.remove(path);
        self.set_buffer(path, None);
    }

    fn set_buffer(&mut self, path: &str, text: Option<&str>) {
        // Unsaved settings are never applied: half typed, they would read every log again and might redact
        // too little.
        if path != config::FILE {
            self.workspace.set_buffer(path, text);
            self.suspect_change();
        }
        self.full_check.own_problems.retain(|problem| problem.file != path);
        self.has_unsent_diagnostics = true;
    }

    pub fn suspect_change(&self) {
        self.may_have_changed.store(true, Ordering::SeqCst);
    }

    /// Whether the editor has none of the site's files open, and shows none of its problems.
    pub fn is_idle(&self) -> bool {
        self.files.is_empty() && self.sent.is_empty()
    }

    /// Brings the snapshot up to date with the buffers and the files.
    pub fn refresh(&mut self) {
        if !self.files.is_empty() && self.may_have_changed.swap(false, Ordering::SeqCst) {
            let listing = self.workspace.list();
            if listing != self.listing {
                self.take_snapshot(listing);
            }
        }
        self.finish_full_check();
    }

    fn take_snapshot(&mut self, listing: Listing) {
        if listing.settings != self.listing.settings {
            // The files of messages may hold text that the new settings redact.
            self.message_files.clear();
        }
        self.snapshot = self.workspace.quick_snapshot(&listing);
        self.listing = listing;
        self.full_check.due = Some(Instant::now() + PAUSE);
        self.has_unsent_diagnostics = true;

        let Some(site) = self.snapshot.site() else { return };
        for article in &site.archive.articles {
            let Some(file) = self.files.get_mut(&article.document.source.path) else { continue };
            let zone = &site.archive.config.timezone;
            if article.transcript.is_some() || front_matter::faults(file.text.as_str(), zone) == 0 {
                file.last_transcript = article.transcript.map(|id| site.archive[id].citation_name.clone());
            }
        }
        if !self.search.as_ref().is_some_and(|search| search.is_of(site)) {
            self.has_new_messages = true;
            let saved = self.workspace.quick_snapshot(&Listing::scan(self.workspace.root()));
            self.index_messages(&saved);
        }
    }

    /// Starts to index the messages in the background. `saved` must have no unsaved text, since the index
    /// goes into the cache.
    fn index_messages(&mut self, saved: &Snapshot) {
        self.search = saved.site().map(|site| Arc::new(MessageSearch::new(site)));
        let wanted = self.search.as_ref().map(Arc::downgrade).unwrap_or_default();
        self.background.run(move || {
            // Skip a search that was replaced while this job waited, as happens when a log is growing.
            if let Some(search) = wanted.upgrade() {
                search.prepare();
            }
        });
    }

    /// When the full check is to start, unless it has to wait for the last one.
    pub fn full_check_due(&self) -> Option<Instant> {
        if self.full_check.running.is_none() && !self.files.is_empty() { self.full_check.due } else { None }
    }

    pub fn start_full_check_if_due(&mut self) {
        if self.full_check_due().is_none_or(|due| due > Instant::now()) {
            return;
        }
        let (sender, receiver) = mpsc::channel();
        let inputs = self.workspace.read(&self.workspace.list());
        self.background.run(move || drop(sender.send(output::check(&inputs, CheckDepth::Sources))));
        (self.full_check.due, self.full_check.running) = (None, Some(receiver));
    }

    fn finish_full_check(&mut self) {
        let Some(Ok(checked)) = self.full_check.running.as_ref().map(Receiver::try_recv) else { return };
        self.full_check.running = None;
        if self.full_check.due.is_none() {
            // The hints that the full check found are in the memo now.
            self.snapshot = self.workspace.quick_snapshot(&self.listing);
            self.full_check.own_problems = checked.problems_lacking_in(&self.snapshot);
            self.has_unsent_diagnostics = true;
        }
    }

    /// The diagnostics of each file whose text or problems have changed since the last call.
    pub fn unsent_diagnostics(&mut self) -> Vec<PublishDiagnosticsParams> {
        if !std::mem::take(&mut self.has_unsent_diagnostics) {
            return Vec::new();
        }
        let mut problems = Vec::new();
        let unsaved_settings = self.unsaved_settings();
        for problem in self.snapshot.problems().iter().chain(&self.full_check.own_problems) {
            let is_replaced = unsaved_settings.is_some() && problem.file == config::FILE;
            if self.is_shown(problem) && !is_replaced {
                problems.push(problem.clone());
            }
        }
        if let Some(text) = unsaved_settings {
            problems.extend(self.problems_of_settings(text));
        }
        let all = diagnostics::by_file(self, problems);
        self.sent.news(all)
    }

    /// The problems that `site.toml` would have with this text. Nothing is read with those settings.
    fn problems_of_settings(&self, text: &str) -> Vec<Diagnostic> {
        let mut problems = Vec::new();
        let config = Config::parse(&Source::new(config::FILE, text.to_owned()), &mut problems);
        if let Some((config, site)) = config.zip(self.snapshot.site()) {
            folder::check_settings(&config, &site.transcripts.names(), &mut problems);
        }
        problems
    }

    /// Beside the open files' problems, an error in the settings or in a log is shown, since it
    /// explains why citations are not checked.
    fn is_shown(&self, problem: &Diagnostic) -> bool {
        let affects_all = problem.is_error() && !uri::is_document(&problem.file);
        self.files.contains_key(&problem.file) || (affects_all && !self.files.is_empty())
    }

    /// The editor's text of `site.toml`, unless that is what the snapshot was made from.
    fn unsaved_settings(&self) -> Option<&str> {
        let text = self.files.get(config::FILE)?.text.as_str();
        let saved = self.saved_text(config::FILE);
        if saved.is_some_and(|saved| saved.as_str() == text) { None } else { Some(text) }
    }

    /// The text of `site.toml` or of a document that is not open.
    pub fn saved_text(&self, path: &str) -> Option<Text> {
        let files = if uri::is_document(path) { &self.listing.content } else { &self.listing.settings };
        let file = &files[files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?];
        Some(Text::new(&read::source(file, &mut Vec::new())?.text, self.client.encoding))
    }

    /// The URI of a file, as the editor spells it if the file is open.
    pub fn uri_of(&self, path: &str) -> Uri {
        match self.files.get(path) {
            Some(file) => file.uri.clone(),
            None => uri::of(&self.workspace.root().join(path)),
        }
    }
}
