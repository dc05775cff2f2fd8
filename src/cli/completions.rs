use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Exit};
use crate::base::terminal;

/// Print completions for a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook completions bash > ~/.local/share/bash-completion/completions/casebook
  casebook completions zsh > ~/.zfunc/_casebook
  casebook completions fish > ~/.config/fish/completions/casebook.fish")]
pub struct Args {
    shell: Shell,
}

impl Args {
    pub fn run(&self) -> Result<Exit> {
        // The generator panics if a write fails, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "casebook", &mut script);
        terminal::results(|out| out.write_all(&script))?;
        Ok(Exit::Success)
    }
}
