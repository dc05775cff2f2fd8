use std::io::{self, Read};

use anyhow::{Context, Result, bail};

use super::Exit;
use crate::base::{limits, terminal};
use crate::query;
use crate::search::Scope;
use crate::workspace::{Answer, Workspace};

/// Say whether a case has seen an error, and what it found
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook recall 'sqlite3.OperationalError: database is locked'
  cargo test 2>&1 | casebook recall -
  casebook recall --json - < trace.txt
  casebook recall --file src/pool.py")]
pub struct Args {
    /// A line of an error or a whole stack trace, or `-` to read it from standard input
    #[arg(required_unless_present_any = ["file", "hook"])]
    text: Vec<String>,
    /// List the cases about this file or folder of the repository
    #[arg(long, value_name = "PATH", conflicts_with = "text")]
    file: Option<String>,
    /// Read an agent's hook event from standard input, and answer if a case has its command's error
    #[arg(long, conflicts_with_all = ["text", "file", "json"])]
    pub hook: bool,
    /// Look in drafts and unpublished messages too
    #[arg(long)]
    all: bool,
    /// Print the cases as an array of objects
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn scope(&self) -> Scope {
        if self.all { Scope::All } else { Scope::Published }
    }

    pub fn run(&self, mut workspace: Workspace) -> Result<Exit> {
        if let Some(path) = &self.file {
            return self.run_for_file(workspace, path);
        }
        let text = if self.text == ["-"] { standard_input()? } else { self.text.join(" ") };
        let Answer { obstacles, results } = query::recall(&mut workspace, self.scope(), &text)?;
        workspace.abandon();
        terminal::site_diagnostics(&obstacles);
        let Some(recollection) = results else { return Ok(Exit::SiteHasErrors) };

        if self.json {
            terminal::results(|out| writeln!(out, "{:#}", serde_json::json!(recollection.cases)))?;
            for uncited in &recollection.uncited {
                terminal::note(&format!("Not yet written up: {uncited}"));
            }
        } else {
            terminal::results(|out| write!(out, "{recollection}"))?;
        }
        if recollection.cases.is_empty() && !self.all {
            terminal::note("`--all` looks in drafts and unpublished messages too.");
        }
        Ok(if obstacles.is_empty() { Exit::Success } else { Exit::SiteHasErrors })
    }

    fn run_for_file(&self, mut workspace: Workspace, path: &str) -> Result<Exit> {
        let Answer { obstacles, results } = query::recall_file(&mut workspace, self.scope(), path)?;
        workspace.abandon();
        terminal::diagnostics(&obstacles);
        let Some(cases) = results else { return Ok(Exit::SiteHasErrors) };

        let blocks: Vec<_> = cases.iter().map(ToString::to_string).collect();
        terminal::results(|out| match &blocks[..] {
            _ if self.json => writeln!(out, "{:#}", serde_json::json!(cases)),
            [] => writeln!(out, "No case is about this file."),
            _ => write!(out, "{}", blocks.join("\n")),
        })?;
        if cases.is_empty() && !self.all {
            terminal::note("`--all` looks in drafts too.");
        }
        Ok(if obstacles.is_empty() { Exit::Success } else { Exit::SiteHasErrors })
    }
}

/// Reads standard input. Bytes that are not UTF-8 are replaced, since it may be any command's output.
fn standard_input() -> Result<String> {
    let mut bytes = Vec::new();
    let mut input = io::stdin().take(limits::DOCUMENT_BYTES as u64 + 1);
    input.read_to_end(&mut bytes).context("cannot read standard input")?;
    if bytes.len() > limits::DOCUMENT_BYTES {
        let limit = limits::size(limits::DOCUMENT_BYTES);
        bail!("standard input is larger than the limit of {limit}; pass only the part with the error");
    }
    if bytes.is_empty() {
        bail!("standard input is empty; a pipe needs `2>&1` to carry a command's errors");
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
