use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::Exit;
use crate::archive::Article;
use crate::archive::claim_result::Counts;
use crate::base::diagnostic::{self, report};
use crate::base::file;
use crate::base::terminal;
use crate::fix::{self, AppliedFix};
use crate::output::{self, CheckDepth};
use crate::workspace::{Listing, Workspace};

/// Report every problem, in drafts too, and write nothing unless with --fix
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook check
  casebook check --fix
  casebook check --strict --format github
  casebook check --format json | jq '.[].code'")]
pub struct Args {
    /// Fail on warnings too, and on whatever else in the site would fail `build --strict`
    #[arg(long)]
    strict: bool,
    /// How to print the problems
    #[arg(long, value_enum, default_value_t = ReportFormat::Human)]
    format: ReportFormat,
    /// Check as if this file of the site held what is on standard input, as for an unsaved buffer
    #[arg(long, value_name = "FILE")]
    stdin: Option<PathBuf>,
    /// First make the fixes that have one sure answer, and print them. No quotation's words are changed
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
            let text = io::read_to_string(io::stdin()).context("cannot read standard input")?;
            workspace.set_buffer(&path_in_site(root, path)?, Some(&text));
        }
        if self.fix {
            fix::apply_sure(&mut workspace, |AppliedFix { file, line, column, title }| {
                terminal::status("Fixed", &format!("{file}:{line}:{column}: {title}"));
            })?;
        }
        let depth = if self.strict { CheckDepth::Output } else { CheckDepth::Templates };
        let snapshot = output::check(&workspace.read(&workspace.list()), depth);
        if self.timings {
            terminal::note(&workspace.progress().timings());
        }
        workspace.abandon();
        let problems = snapshot.problems();
        // GitHub wants paths from the root of the repository.
        let repository = root.ancestors().find(|folder| folder.join(".git").exists());
        let path = |file: &str| {
            repository.map_or_else(
                || super::shown(&root.join(file)),
                |repository| file::relative(repository, &root.join(file)),
            )
        };
        let printed = terminal::results(|out| match self.format {
            ReportFormat::Human => {
                terminal::diagnostics(problems);
                Ok(())
            }
            ReportFormat::Json => writeln!(out, "{}", report::json(problems)),
            ReportFormat::Github => problems
                .iter()
                .try_for_each(|problem| writeln!(out, "{}", report::github(problem, &path(&problem.file)))),
        });

        let tally = report::tally(problems).unwrap_or_else(|| "no problems".into());
        let outcome = match snapshot.site() {
            Some(site) if !diagnostic::fail(problems, self.strict) => {
                terminal::status("Checked", &format!("{}: {tally}", super::contents(&site.archive)));
                printed.map(|()| Exit::Success)
            }
            _ => {
                terminal::failure(&format!("the site has {tally}"));
                Ok(Exit::SiteHasErrors)
            }
        };
        let articles = snapshot.site().into_iter().flat_map(|site| &site.archive.articles);
        let counts: Counts = articles.map(Article::claim_counts).sum();
        if counts != Counts::default() {
            terminal::note(&format!("Claims: {counts}"));
        }
        outcome
    }
}

/// A file's path from the site's root. The file need not exist, but its folder must.
fn path_in_site(root: &Path, path: &Path) -> Result<String> {
    let absolute = std::path::absolute(path)?;
    let folder = absolute.parent().unwrap_or(&absolute);
    let folder = folder.canonicalize().with_context(|| format!("cannot open `{}`", folder.display()))?;
    let relative = file::relative(root, &folder.join(absolute.file_name().unwrap_or_default()));
    if !Listing::takes(&relative) {
        bail!("`{}` is no part of the site; name `site.toml` or a file under `content/`", path.display());
    }
    Ok(relative)
}
