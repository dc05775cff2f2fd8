use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Exit;
use crate::archive::sentences::SentenceCounts;
use crate::base::diagnostic::{self, report};
use crate::base::{checkout, display, file, limits, read, terminal};
use crate::fix::{self, AppliedFix};
use crate::output::{self, CheckDepth};
use crate::workspace::{Listing, Workspace};

/// Report every problem, in drafts too
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook check
  casebook check content/cases/pool.md
  casebook check --fix
  casebook check --strict --format github
  casebook check --format json | jq '.[].code'")]
pub struct Args {
    /// Report on these files or folders only [default: the whole site]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Fail on warnings too, and on whatever else in the site would fail `build --strict`
    #[arg(long)]
    strict: bool,
    /// How to print the problems
    #[arg(long, value_enum, default_value_t = ReportFormat::Human)]
    format: ReportFormat,
    /// Check as if this file of the site held what is on standard input, as for an unsaved buffer
    #[arg(long, value_name = "FILE")]
    stdin: Option<PathBuf>,
    /// First move each citation that surely names the wrong message, and print it. No word is changed
    #[arg(long, conflicts_with = "stdin")]
    fix: bool,
    /// Print the time that each stage took
    #[arg(long)]
    timings: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ReportFormat {
    /// For reading, on standard error
    Human,
    /// An array of objects, on standard output
    Json,
    /// Annotations for GitHub Actions, on standard output
    Github,
}

impl Args {
    pub fn run(&self, mut workspace: Workspace) -> Result<Exit> {
        let root = &workspace.root().to_owned();
        if let Some(path) = &self.stdin {
            let path = path_in_site(root, path)?;
            match read::stream(&path, io::stdin(), limits::DOCUMENT_BYTES) {
                Ok(text) => workspace.set_buffer(&path, Some(&text)),
                Err(problem) => return Ok(super::stop_at(&problem)),
            }
        }
        let paths = self.paths(&workspace)?;
        let is_named = |path: &str| file::is_among(path, &paths);
        if self.fix {
            fix::apply_sure(&mut workspace, is_named, |AppliedFix { file, line, column, title }| {
                terminal::status("Fixed", &format!("{file}:{line}:{column}: {title}"));
            })?;
        }
        let depth = if self.strict { CheckDepth::Output } else { CheckDepth::Templates };
        let snapshot = output::check(&workspace.read(&workspace.list()), depth);
        if self.timings {
            terminal::note(&workspace.progress().timings());
        }
        workspace.abandon();
        let (problems, others): (Vec<_>, Vec<_>) =
            snapshot.problems().iter().cloned().partition(|problem| snapshot.bears_on(problem, &paths));
        let problems = problems.as_slice();
        // GitHub wants paths from the root of the repository.
        let repository = checkout::top_of(root);
        let path = |file: &str| {
            repository.map_or_else(
                || super::shown(&root.join(file)),
                |repository| file::relative(repository, &root.join(file)),
            )
        };
        let printed = terminal::results(|out| match self.format {
            ReportFormat::Human => {
                terminal::site_diagnostics(problems);
                Ok(())
            }
            ReportFormat::Json => writeln!(out, "{}", report::json(problems)),
            ReportFormat::Github => problems
                .iter()
                .try_for_each(|problem| writeln!(out, "{}", report::github(problem, &path(&problem.file)))),
        });

        let tally = report::tally(problems).unwrap_or_else(|| "no problems".into());
        let named = || display::list(paths.iter().map(String::as_str));
        let outcome = match snapshot.site() {
            Some(site) if !diagnostic::fail(problems, self.strict) => {
                let checked = if paths.is_empty() { super::contents(&site.archive) } else { named() };
                terminal::status("Checked", &format!("{checked}: {tally}"));
                printed.map(|()| Exit::Success)
            }
            Some(_) if !paths.is_empty() => {
                terminal::failure(&format!("{tally} in {}", named()));
                Ok(Exit::SiteHasErrors)
            }
            _ => {
                terminal::failure(&format!("the site has {tally}"));
                Ok(Exit::SiteHasErrors)
            }
        };
        let articles = snapshot.site().into_iter().flat_map(|site| &site.archive.articles);
        let counts = SentenceCounts::of(articles.filter(|article| is_named(&article.document.source.path)));
        if counts != SentenceCounts::default() {
            terminal::note(&format!("Sentences: {counts}"));
        }
        if diagnostic::fail(&others, false) {
            terminal::note("The rest of the site has errors. Run `casebook check` with no file to see them.");
        }
        outcome
    }

    /// The files and folders to report on, from the site's root. There are none for the whole site.
    fn paths(&self, workspace: &Workspace) -> Result<Vec<String>> {
        let paths = super::paths_from_root(workspace.root(), &self.files);
        if paths.is_empty() {
            return Ok(paths);
        }
        let listing = workspace.list();
        for (path, given) in paths.iter().zip(&self.files) {
            if !listing.has_any_in(path) {
                bail!("the site has no file at `{}`", given.display());
            }
        }
        // The root itself is the whole site.
        Ok(if paths.iter().any(String::is_empty) { Vec::new() } else { paths })
    }
}

/// A file's path from the site's root. Neither the file nor its folder need exist.
fn path_in_site(root: &Path, path: &Path) -> Result<String> {
    let relative = file::relative(root, &file::resolve_folder(path)?);
    if !Listing::takes(&relative) {
        bail!("`{}` is no part of the site; name `site.toml` or a file under `content/`", path.display());
    }
    Ok(relative)
}
