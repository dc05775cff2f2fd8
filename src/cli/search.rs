use std::io::{self, Write};

use anyhow::Result;

use super::Exit;
use crate::base::terminal::{self, ACCENT, QUIET, STRONG};
use crate::query;
use crate::search::{self, Query, Scope, SearchFilter, SearchResult};
use crate::text::excerpt;
use crate::workspace::{Answer, Workspace};

/// Search as the site does, built or not
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook search import stuck on big feeds
  casebook search IO_PAGE_FAULT
  casebook search --all 'permission denied'    Find a message's number, to cite it
  casebook search timeout --type case --tag network
  casebook search --json -- --no-verify")]
pub struct Args {
    /// Words, an identifier, or a whole line of an error
    #[arg(required = true)]
    query: Vec<String>,
    /// Search drafts and unpublished messages too
    #[arg(long)]
    all: bool,
    /// Keep only results of this type
    #[arg(long, value_parser = search::TYPES)]
    r#type: Option<String>,
    /// Keep only this transcript's messages, and what cites one that matches
    #[arg(long, value_name = "NAME")]
    transcript: Option<String>,
    /// Keep only cases and incidents with this tag, their hypotheses, and the messages that they cite
    #[arg(long)]
    tag: Option<String>,
    /// Print the results as an array of objects
    #[arg(long)]
    json: bool,
    /// The most results to print
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u16).range(1..))]
    limit: u16,
}

impl Args {
    pub fn run(&self, mut workspace: Workspace) -> Result<Exit> {
        let scope = if self.all { Scope::All } else { Scope::Published };
        let filter = SearchFilter {
            r#type: self.r#type.as_deref(),
            tag: self.tag.as_deref(),
            transcript: self.transcript.as_deref(),
        };
        let query = Query { text: &self.query.join(" "), filter, limit: self.limit.into() };
        let Answer { obstacles, results } = query::search(&mut workspace, scope, query)?;
        workspace.abandon();
        terminal::site_diagnostics(&obstacles);
        let Some(results) = results else { return Ok(Exit::SiteHasErrors) };

        let is_filtered = self.r#type.is_some() || self.tag.is_some() || self.transcript.is_some();
        let matches = if is_filtered { "matches with these filters" } else { "matches" };
        if results.is_empty() && self.all {
            terminal::note(&format!("Nothing {matches}."));
        } else if results.is_empty() {
            terminal::note(&format!(
                "Nothing that is published {matches}. `--all` searches drafts and unpublished messages too."
            ));
        } else if let Some(caveat) = search::caveat(&results) {
            terminal::note(&caveat);
        }
        terminal::results(|out| {
            if self.json {
                return writeln!(out, "{:#}", serde_json::json!(results));
            }
            results.iter().try_for_each(|found| print(out, found))
        })?;
        Ok(if obstacles.is_empty() { Exit::Success } else { Exit::SiteHasErrors })
    }
}

fn print(out: &mut dyn Write, found: &SearchResult) -> io::Result<()> {
    let label = found.citation().unwrap_or_else(|| found.r#type.to_owned());
    let title = excerpt::clip(&found.title.replace(char::is_control, " "), 100);
    let closest = if found.partial { " (closest)" } else { "" };
    writeln!(out, "{ACCENT}{label}{ACCENT:#} {STRONG}{title}{STRONG:#}{QUIET}{closest}{QUIET:#}")?;
    write!(out, "  {QUIET}{}{QUIET:#}\n  ", found.url)?;
    if let Some(note) = found.through_note() {
        return writeln!(out, "{note}\n");
    }
    for (piece, is_match) in &found.snippet {
        let style = if *is_match { terminal::MARKED } else { anstyle::Style::new() };
        write!(out, "{style}{piece}{style:#}")?;
    }
    writeln!(out, "\n")
}
