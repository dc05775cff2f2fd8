use anyhow::Result;

use super::Exit;
use crate::archive::Audience;
use crate::base::terminal;
use crate::output::audit::{Audit, Detail};
use crate::workspace::Workspace;

/// Say what would go out, what looks private, and what was redacted
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook audit
  casebook audit --all | less
  casebook audit --json | jq '.suspects[].setting'

It masks each suspect, and gives each redaction's place and kind but never its value.")]
pub struct Args {
    /// List every suspect, redaction and file, and not only the top of each list
    #[arg(long)]
    all: bool,
    /// Print everything as one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(&self, mut workspace: Workspace) -> Result<Exit> {
        let snapshot = workspace.snapshot(&workspace.list(), Audience::Public);
        terminal::site_diagnostics(snapshot.problems());
        let Some(site) = snapshot.sound_site() else {
            terminal::failure("nothing would be published, since the site has errors");
            return Ok(Exit::SiteHasErrors);
        };
        let audit = match Audit::new(site) {
            Ok(audit) => audit,
            Err(problem) => return Ok(super::stop_at(&problem)),
        };
        if self.json {
            let json = serde_json::to_string_pretty(&audit)?;
            terminal::results(|out| writeln!(out, "{json}"))?;
        } else {
            let detail = if self.all { Detail::Everything } else { Detail::Brief };
            terminal::results(|out| audit.write(out, detail))?;
        }
        Ok(Exit::Success)
    }
}
