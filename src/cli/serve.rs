use std::collections::HashSet;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::sync::watch;

use super::Exit;
use crate::base::diagnostic::{Diagnostic, report};
use crate::base::terminal;
use crate::check;
use crate::serve::{Listener, Server};
use crate::workspace::watch::{Method, Watcher};
use crate::workspace::{Snapshot, Workspace};

/// Show the site and its drafts in a browser, and reload on save
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook serve --open
  casebook serve --port 8000 --poll

It listens on loopback only, and writes no pages. Ctrl-C ends it.")]
pub struct Args {
    /// The port [default: 4100, or the next free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Open the site in the default browser
    #[arg(long)]
    open: bool,
    /// Look for changes four times a second, where file events do not work (NFS, WSL, Docker)
    #[arg(long)]
    poll: bool,
}

/// The server, and how many of the watcher's snapshots it has been given.
struct Serving {
    server: Server,
    saves: u64,
}

impl Args {
    pub fn run(&self, mut workspace: Workspace) -> Result<Exit> {
        let listener = Listener::bind(self.port)?;
        let watcher =
            Watcher::new(workspace.root(), if self.poll { Method::Polling } else { Method::Events })?;
        let mut url = Some(listener.url.clone());
        let serving = Arc::new(Mutex::new(Serving { server: listener.start()?, saves: 0 }));
        let awaiting_hints = add_hints_in_background(Arc::clone(&serving))?;
        let mut printed = HashSet::new();
        let mut templates = Vec::new();
        watcher.run(&mut workspace, |workspace, listing| {
            let started = Instant::now();
            let mut snapshot = workspace.quick_snapshot(listing);
            // A template may fail on pages that are not open, so an edit to one is tried on them all.
            if templates != listing.templates {
                snapshot = snapshot.with_template_problems();
                templates =
                    if snapshot.sound_site().is_some() { listing.templates.clone() } else { Vec::new() };
            }
            let mut serving = lock(&serving);
            serving.saves += 1;
            serving.server.update(&snapshot);
            let elapsed = started.elapsed().as_millis();

            let problems = snapshot.problems();
            // Problems with a slow hint are left for the hints' thread to print, so that each is printed
            // once.
            let is_complete = |problem: &&Diagnostic| !check::has_slow_hint(problem);
            print_news(problems.iter().filter(is_complete), &mut printed);
            let tally = report::tally(problems);
            match snapshot.sound_site().map(|site| super::contents(&site.archive)) {
                Some(contents) => {
                    let with_problems = tally.map(|tally| format!(", with {tally}")).unwrap_or_default();
                    terminal::status(
                        if url.is_some() { "Built" } else { "Rebuilt" },
                        &format!("{contents} in {elapsed} ms{with_problems}"),
                    );
                }
                None => terminal::failure(&format!(
                    "the site has {}; waiting for the next save",
                    tally.unwrap_or_default()
                )),
            }
            if let Some(url) = url.take() {
                self.announce(&url);
            }
            awaiting_hints.send_replace(Some((serving.saves, snapshot)));
        });
        Ok(Exit::Success)
    }

    fn announce(&self, url: &str) {
        // Serving goes on even if nobody reads the output.
        let _ = terminal::results(|out| writeln!(out, "Serving at {url} (Ctrl-C ends it)"));
        let opener = match std::env::consts::OS {
            "macos" => "open",
            "windows" => "explorer",
            _ => "xdg-open",
        };
        if self.open
            && Command::new(opener).arg(url).stdout(Stdio::null()).stderr(Stdio::null()).spawn().is_err()
        {
            terminal::note(&format!("Cannot run `{opener}`, so open that address yourself."));
        }
    }
}

/// Prints the errors, and the warnings and notes that were not `printed` last time. The same old ones
/// after every save would bury the new.
fn print_news<'a>(problems: impl Iterator<Item = &'a Diagnostic> + Clone, printed: &mut HashSet<Diagnostic>) {
    terminal::site_diagnostics(
        problems.clone().filter(|problem| problem.is_error() || !printed.contains(*problem)),
    );
    *printed = problems.cloned().collect();
}

/// Starts a thread that finds the hints which a quick snapshot lacks, and shows them unless there has
/// been another save since. The channel takes a snapshot with its count of saves, and holds only the latest.
fn add_hints_in_background(serving: Arc<Mutex<Serving>>) -> Result<watch::Sender<Option<(u64, Snapshot)>>> {
    /// The page that was saved is being asked for just now, and should not have to share the processor.
    const HEAD_START: Duration = Duration::from_millis(100);
    let (sender, mut receiver) = watch::channel(None::<(u64, Snapshot)>);
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    // On the common pool, a search of every transcript would hold up the next save.
    let own_pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    std::thread::spawn(move || {
        let mut printed = HashSet::new();
        while runtime.block_on(receiver.changed()).is_ok() {
            std::thread::sleep(HEAD_START);
            let Some((saves, quick)) = receiver.borrow_and_update().clone() else { continue };
            let full = own_pool.install(|| quick.with_full_hints());
            let mut serving = lock(&serving);
            if serving.saves != saves {
                continue;
            }
            if full.problems() != quick.problems() {
                serving.server.update(&full);
            }
            print_news(full.problems().iter().filter(|problem| check::has_slow_hint(problem)), &mut printed);
        }
    });
    Ok(sender)
}

fn lock(serving: &Mutex<Serving>) -> MutexGuard<'_, Serving> {
    serving.lock().expect("no thread panics with the lock")
}
