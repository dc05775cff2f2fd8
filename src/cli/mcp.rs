use std::io::{self, IsTerminal};

use anyhow::Result;

use super::Exit;
use crate::base::terminal;
use crate::mcp;
use crate::workspace::Workspace;

/// Serve the site to an agent over the Model Context Protocol
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  claude mcp add casebook -- casebook mcp --root ~/kb
  codex mcp add casebook -- casebook mcp --root ~/kb
  opencode mcp add casebook -- casebook mcp --root ~/kb
  gemini mcp add --scope user casebook casebook mcp --root ~/kb")]
pub struct Args {}

impl Args {
    pub fn run(&self, workspace: Workspace) -> Result<Exit> {
        if io::stdin().is_terminal() {
            terminal::note(
                "Waiting for an agent's client. `casebook mcp --help` shows how to register with one.",
            );
        }
        mcp::serve(workspace)?;
        Ok(Exit::Success)
    }
}
