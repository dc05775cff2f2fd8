use anyhow::Result;

use super::Exit;
use crate::base::terminal;
use crate::guide::GUIDE;

/// Print how to write a good case, in two pages
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook guide | less")]
pub struct Args {}

impl Args {
    pub fn run(&self) -> Result<Exit> {
        terminal::results(|out| out.write_all(GUIDE.as_bytes()))?;
        Ok(Exit::Success)
    }
}
