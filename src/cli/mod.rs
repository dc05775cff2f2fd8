//! The command line: a thin file for each command.

mod arguments;
mod audit;
mod backlog;
mod build;
mod check;
mod ci;
mod completions;
mod export;
mod guide;
mod help;
mod hook;
mod import;
mod init;
mod interrupt;
mod lsp;
mod mcp;
mod new;
mod publish;
mod recall;
mod review;
mod search;
mod serve;
mod show;
mod stale;
mod verify;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::{FromArgMatches, Parser, Subcommand};

use crate::archive::Archive;
use crate::base::diagnostic::{Diagnostic, Severity, report};
use crate::base::{checkout, display, file, terminal};
use crate::store::Cache;
use crate::workspace::Workspace;
use crate::{config, repository};

/// Builds an archive of debugging cases, with every citation linked to its message
#[derive(Parser)]
#[command(
    name = "casebook",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  casebook init kb               Start a site in kb/
  casebook serve --root kb       Read it in a browser while you write
  casebook build --root kb       Write the archive to kb/public/
  casebook show gpu-hang:6191    Print a message with its number
  casebook help import           Learn more of one command

Exit status: 0 for success, 1 for errors in the site, 2 for wrong usage or any other failure."
)]
pub struct Cli {
    /// The site's folder [default: the nearest with a site.toml from here upwards, or else the repository's one site]
    #[arg(long, global = true, value_name = "DIR", display_order = 100)]
    root: Option<PathBuf>,
    /// Read everything anew, and neither use nor change the cache
    #[arg(long, global = true, display_order = 101)]
    no_cache: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Args),
    Build(build::Args),
    Serve(serve::Args),
    Check(check::Args),
    Verify(verify::Args),
    Review(review::Args),
    Import(import::Args),
    Backlog(backlog::Args),
    Guide(guide::Args),
    New(new::Args),
    Show(show::Args),
    Search(search::Args),
    Recall(recall::Args),
    Stale(stale::Args),
    Audit(audit::Args),
    Publish(publish::Args),
    Export(export::Args),
    Mcp(mcp::Args),
    Lsp(lsp::Args),
    Completions(completions::Args),
}

/// How a command ended, when nothing outside the site went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success,
    SiteHasErrors,
}

impl Cli {
    /// Reads the program's arguments. It exits if they are wrong, or ask for help or the version.
    pub fn from_arguments() -> Self {
        let matches = help::command().get_matches_from(arguments::arguments());
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }

    pub fn run(self) -> Result<Exit> {
        let mut cache = Cache::default();
        let mut workspace = || -> Result<Workspace> {
            let root = find_root(self.root.as_deref())?;
            if !self.no_cache {
                cache = Cache::of_site(&root);
            }
            Ok(Workspace::new(&root, cache.clone()))
        };
        let outcome = match &self.command {
            Command::Init(args) => args.run(self.root.as_deref()),
            Command::Build(args) => args.run(workspace()?),
            Command::Check(args) => args.run(workspace()?),
            Command::Verify(args) => args.run(workspace()?),
            Command::Review(args) => args.run(workspace()?),
            Command::Import(args) => args.run(workspace()),
            Command::Backlog(args) => args.run(workspace()?),
            Command::Serve(args) => args.run(workspace()?),
            Command::Guide(args) => args.run(),
            Command::New(args) => args.run(workspace()?),
            Command::Show(args) => args.run(workspace()?),
            Command::Search(args) => args.run(workspace()?),
            Command::Recall(args) if args.hook => {
                Ok(hook::run(self.root.as_deref(), self.no_cache, args.scope()))
            }
            Command::Recall(args) => args.run(workspace()?),
            Command::Stale(args) => args.run(workspace()?),
            Command::Audit(args) => args.run(workspace()?),
            Command::Publish(args) => args.run(workspace()?),
            Command::Export(args) => args.run(workspace()?),
            Command::Mcp(args) => args.run(workspace()?),
            Command::Lsp(args) => args.run(self.no_cache),
            Command::Completions(args) => args.run(),
        };
        cache.trim();
        outcome
    }
}

/// The site's folder, as a canonical path.
fn find_root(given: Option<&Path>) -> Result<PathBuf> {
    let start = given.unwrap_or(Path::new("."));
    let folder = dunce::canonicalize(start).with_context(|| format!("cannot open `{}`", start.display()))?;
    match given {
        None => site_around(&folder),
        Some(_) if is_site(&folder) => Ok(folder),
        Some(given) => {
            bail!("there is no `site.toml` in `{0}`; start a site with `casebook init {0}`", given.display())
        }
    }
}

fn is_site(folder: &Path) -> bool {
    folder.join(config::FILE).symlink_metadata().is_ok()
}

/// The nearest site from `folder` upwards, or else the one site of the repository that it is in.
fn site_around(folder: &Path) -> Result<PathBuf> {
    const ADVICE: &str = "name a site with `--root`, or start one with `casebook init`";
    if let Some(site) = folder.ancestors().find(|folder| is_site(folder)) {
        return Ok(site.to_owned());
    }
    let Some(top) = checkout::top_of(folder) else {
        bail!("there is no `site.toml` in this folder or above it; {ADVICE}");
    };
    let sites =
        repository::sites_in(top).context("cannot look for this repository's site; name it with `--root`")?;
    match &sites[..] {
        [] => bail!(
            "there is no `site.toml` in this folder or above it, and no site in this repository; {ADVICE}"
        ),
        [only] => Ok(only.clone()),
        several => {
            let choices: String = several.iter().map(|site| format!("\n  --root {}", shown(site))).collect();
            bail!("this repository has {} sites; choose one:{choices}", several.len())
        }
    }
}

/// Prints a problem that ends a command.
fn stop_at(problem: &Diagnostic) -> Exit {
    terminal::diagnostics([problem]);
    Exit::SiteHasErrors
}

/// What an archive holds, in words: `5 cases, 3 incidents and 114 messages`.
fn contents(archive: &Archive) -> String {
    let messages = archive.transcripts.iter().map(crate::archive::LinkedTranscript::len).sum();
    format!(
        "{}, {} and {}",
        display::count(archive.cases.len(), "case"),
        display::count(archive.incidents.len(), "incident"),
        display::count(messages, "message")
    )
}

/// What failed a command, in words: `2 errors and 1 warning`. Notes are left out, since they fail nothing.
fn causes(problems: &[Diagnostic]) -> String {
    let mut causes = problems.to_vec();
    causes.retain(|problem| problem.severity != Severity::Note);
    report::tally(&causes).unwrap_or_default()
}

/// Paths from the site's root. Each may be written from the current folder, or from the root as diagnostics
/// write it.
fn paths_from_root(root: &Path, paths: &[PathBuf]) -> Vec<String> {
    let absolute = |path: &PathBuf| {
        // A case that is a symbolic link is known by the link's name.
        let is_link = path.is_symlink() && path.is_file();
        let found = if is_link { file::resolve_folder(path) } else { dunce::canonicalize(path) };
        found.unwrap_or_else(|_| root.join(path))
    };
    paths.iter().map(|path| file::relative(root, &absolute(path))).collect()
}

/// A path as short as it can be written from the current folder.
fn shown(path: &Path) -> String {
    match dunce::canonicalize(".") {
        Ok(here) if path.starts_with(&here) => file::relative(&here, path),
        _ => path.display().to_string(),
    }
}
