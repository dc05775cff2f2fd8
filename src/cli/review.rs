use std::path::PathBuf;

use anyhow::Result;

use super::Exit;
use crate::archive::Audience;
use crate::base::terminal;
use crate::output::git;
use crate::review::{self, markdown};
use crate::workspace::{Answer, Workspace};

/// Print each cited sentence beside its evidence, doubtful first
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook review content/cases/pool.md
  casebook review --since origin/main > comment.md
  casebook review --format json | jq '.[] | select(.verdict == \"contradicted\")'")]
pub struct Args {
    /// Cases, incidents or folders of them [default: all]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Keep only the files that changed since this git revision
    #[arg(long, value_name = "REF")]
    since: Option<String>,
    /// How to print the review
    #[arg(long, value_enum, default_value_t = ReviewFormat::Markdown)]
    format: ReviewFormat,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ReviewFormat {
    /// As much as fits in a comment on GitHub
    Markdown,
    /// Everything, as an array of objects
    Json,
}

impl Args {
    pub fn run(&self, mut workspace: Workspace) -> Result<Exit> {
        let root = workspace.root();
        let paths = super::paths_from_root(root, &self.files);
        let changed = self.since.as_ref().map(|revision| git::changed_since(root, revision)).transpose()?;
        let snapshot = workspace.snapshot(&workspace.list(), Audience::Reviewer);
        let Answer { obstacles, results } = review::review(&snapshot, &paths, changed.as_ref())?;
        workspace.abandon();
        terminal::site_diagnostics(&obstacles);
        let Some(reviewed) = results else { return Ok(Exit::SiteHasErrors) };

        terminal::results(|out| match self.format {
            ReviewFormat::Markdown => write!(out, "{}", markdown::render(&reviewed, markdown::COMMENT_BYTES)),
            ReviewFormat::Json => writeln!(out, "{:#}", review::json::render(&reviewed.entries)),
        })?;
        if obstacles.is_empty() {
            return Ok(Exit::Success);
        }
        terminal::failure("the site has errors, and a file that has one is not reviewed");
        Ok(Exit::SiteHasErrors)
    }
}
