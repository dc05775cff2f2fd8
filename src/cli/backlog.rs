use anyhow::Result;

use super::Exit;
use crate::base::terminal;
use crate::query;
use crate::workspace::{Answer, Workspace};

/// List the debugging in the logs that deserves a case and has none
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook import claude --all --since 2026-03-01
  casebook backlog
  casebook backlog --limit 50 --json")]
pub struct Args {
    /// The most errors to list
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: usize,
    /// Print them as an array of objects
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(&self, mut workspace: Workspace) -> Result<Exit> {
        let Answer { obstacles, results } = query::backlog(&mut workspace);
        workspace.abandon();
        terminal::site_diagnostics(&obstacles);
        let Some(entries) = results else { return Ok(Exit::SiteHasErrors) };

        let (shown, rest) = entries.split_at(self.limit.min(entries.len()));
        if self.json {
            terminal::results(|out| writeln!(out, "{:#}", serde_json::json!(shown)))?;
        } else {
            let blocks: Vec<_> = shown.iter().map(ToString::to_string).collect();
            terminal::results(|out| write!(out, "{}", blocks.join("\n")))?;
        }
        if entries.is_empty() {
            terminal::note(
                "No debugging is waiting for a case. `casebook import --all` brings in conversations.",
            );
        } else if !rest.is_empty() {
            terminal::note(&format!("\nAnd {} more, which `--limit` shows.", rest.len()));
        }
        Ok(if obstacles.is_empty() { Exit::Success } else { Exit::SiteHasErrors })
    }
}
