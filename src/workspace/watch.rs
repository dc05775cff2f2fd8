//! Notices changes to a site's files.
//!
//! An event is only ever a prompt to list the files again: the listing decides whether anything
//! changed. So it does not matter how an editor saves, or which events a platform drops or repeats.
//! A large site is slow to list, so a saved file is first looked at alone, and the listing follows.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::{Listing, Workspace};
use crate::base::file;
use crate::base::terminal;

/// The events of one save come within this of each other.
const QUIET: Duration = Duration::from_millis(10);
/// The longest that a rebuild waits for events to stop, since those of a growing log never do.
const LONGEST_BATCH: Duration = Duration::from_millis(250);
/// How often to look when polling. It is also how long after a change to look once more, for files
/// that were put in a new folder before that folder was being watched.
const POLL: Duration = Duration::from_millis(250);

enum Signal {
    /// Something happened at this path in the site.
    Event(String),
    /// One of the site's three folders was made, replaced or removed.
    FolderEvent,
    Interrupt,
}

/// Why it is time to look at the files.
#[derive(PartialEq, Eq)]
enum Prompt {
    Timeout,
    /// There were events for these paths alone.
    Files(BTreeSet<String>),
    Folders,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Events,
    Polling,
}

pub struct Watcher {
    root: PathBuf,
    /// Absent when polling.
    events: Option<RecommendedWatcher>,
    signals: Receiver<Signal>,
    /// Keeps the channel open.
    sender: Sender<Signal>,
}

/// Stops the thread that [`Watcher::in_background`] started, when it is dropped.
pub struct Subscription(Sender<Signal>);

impl Drop for Subscription {
    fn drop(&mut self) {
        let _ = self.0.send(Signal::Interrupt);
    }
}

impl Watcher {
    /// `root` is canonical.
    pub fn new(root: &Path, method: Method) -> Result<Self> {
        let watcher = Self::start(root, method);
        on_interrupt(watcher.sender.clone())?;
        Ok(watcher)
    }

    /// Calls `prompt` on another thread whenever the files may have changed. Ctrl-C is left alone.
    pub fn in_background(root: &Path, prompt: impl Fn() + Send + 'static) -> Subscription {
        let mut watcher = Self::start(root, Method::Events);
        let subscription = Subscription(watcher.sender.clone());
        std::thread::spawn(move || {
            let mut look_again = false;
            while let Some(reason) = watcher.wait(look_again) {
                look_again = reason != Prompt::Timeout;
                prompt();
            }
        });
        subscription
    }

    fn start(root: &Path, method: Method) -> Self {
        let (sender, signals) = mpsc::channel();
        let events = match method {
            Method::Events => subscribe(root, sender.clone()).inspect_err(fall_back).ok(),
            Method::Polling => None,
        };
        let mut watcher = Self { root: root.to_owned(), events, signals, sender };
        watcher.watch_folders();
        watcher
    }

    /// Calls `rebuild` now and after each change, until Ctrl-C.
    pub fn run(mut self, workspace: &mut Workspace, mut rebuild: impl FnMut(&mut Workspace, &Listing)) {
        let mut listing = workspace.list();
        rebuild(workspace, &listing);
        let mut look_again = true;
        // No event tells of a change to a file that is only linked to, so such a site is polled as well.
        while let Some(reason) = self.wait(look_again || listing.has_unwatched_link) {
            let was_prompted = reason != Prompt::Timeout;
            // Never twice in a row, or the events of a growing log would put the listing off for ever.
            let shortcut = match &reason {
                Prompt::Files(paths) if !look_again => listing.with_saved(paths),
                _ => None,
            };
            let mut next = shortcut.unwrap_or_else(|| workspace.list());
            // When polling, a save may still be under way, so pause and list the files again.
            if !was_prompted && next != listing {
                std::thread::sleep(QUIET);
                next = workspace.list();
            }
            look_again = was_prompted || next != listing;
            if next != listing {
                listing = next;
                rebuild(workspace, &listing);
            }
        }
    }

    /// Waits until it is time to look at the files. Gives `None` once the watcher is interrupted.
    fn wait(&mut self, look_again: bool) -> Option<Prompt> {
        let mut timeout = if look_again || self.events.is_none() { POLL } else { Duration::MAX };
        let mut first = None;
        let (mut paths, mut has_folder) = (BTreeSet::new(), false);
        while first.is_none_or(|first: Instant| first.elapsed() < LONGEST_BATCH) {
            match self.signals.recv_timeout(timeout) {
                Ok(Signal::Event(path)) => drop(paths.insert(path)),
                Ok(Signal::FolderEvent) => {
                    has_folder = true;
                    self.watch_folders();
                }
                Ok(Signal::Interrupt) | Err(RecvTimeoutError::Disconnected) => return None,
                Err(RecvTimeoutError::Timeout) => break,
            }
            first.get_or_insert_with(Instant::now);
            timeout = QUIET;
        }
        Some(match first {
            None => Prompt::Timeout,
            Some(_) if has_folder => Prompt::Folders,
            Some(_) => Prompt::Files(paths),
        })
    }

    fn watch_folders(&mut self) {
        for folder in Listing::FOLDERS.map(|name| self.root.join(name)) {
            // A folder that is not there yet is noticed through the root.
            if let Some(events) = &mut self.events
                && let Err(error) = events.watch(&folder, RecursiveMode::Recursive)
                && folder.is_dir()
            {
                fall_back(&error);
                self.events = None;
            }
        }
    }
}

/// Watches the root, since an editor replaces `site.toml` and a watch on the file would be lost.
fn subscribe(root: &Path, sender: Sender<Signal>) -> notify::Result<RecommendedWatcher> {
    let site = root.to_owned();
    let signal = move |path: &PathBuf| {
        let path = file::relative(&site, path);
        if Listing::FOLDERS.contains(&path.as_str()) {
            return Some(Signal::FolderEvent);
        }
        if Listing::takes(&path) { Some(Signal::Event(path)) } else { None }
    };
    let handle = move |event: notify::Result<notify::Event>| {
        let signals = match event {
            Ok(event) if !event.need_rescan() => event.paths.iter().filter_map(&signal).collect(),
            _ => vec![Signal::FolderEvent],
        };
        for signal in signals {
            let _ = sender.send(signal);
        }
    };
    // Leave out the events for opening a file, or each build would set off the next.
    let mut watcher =
        RecommendedWatcher::new(handle, notify::Config::default().with_event_kinds(EventKindMask::CORE))?;
    watcher.watch(root, RecursiveMode::NonRecursive)?;
    Ok(watcher)
}

fn fall_back(error: &notify::Error) {
    let advice = match error.kind {
        notify::ErrorKind::MaxFilesWatch => "; on Linux, raise `fs.inotify.max_user_watches`",
        _ => "",
    };
    terminal::note(&format!("File events are not available, so casebook is polling: {error}{advice}"));
}

fn on_interrupt(sender: Sender<Signal>) -> Result<()> {
    ctrlc::set_handler(move || drop(sender.send(Signal::Interrupt))).context("cannot listen for Ctrl-C")
}
