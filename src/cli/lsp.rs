use anyhow::Result;

use super::Exit;
use crate::lsp::{self, Ending};
use crate::store::Cache;

/// Run the language server, which shows evidence in an editor
#[derive(clap::Args)]
#[command(after_help = "\
An editor starts this, and speaks the Language Server Protocol on its standard input and output.
It finds each file's site by itself, so `--root` has no effect.

Examples:
  casebook lsp")]
pub struct Args {
    /// Has no effect. Some editors pass it to every server
    #[arg(long)]
    stdio: bool,
}

impl Args {
    pub fn run(&self, no_cache: bool) -> Result<Exit> {
        match lsp::serve(if no_cache { |_| Cache::default() } else { Cache::of_site })? {
            Ending::Orderly => Ok(Exit::Success),
            // The protocol asks for status 1 after an exit with no `shutdown`, and this outcome gives that
            // status.
            Ending::Abrupt => Ok(Exit::SiteHasErrors),
        }
    }
}
