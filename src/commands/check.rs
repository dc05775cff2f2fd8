use std::path::Path;

use anyhow::Result;

use super::Outcome;
use crate::diagnostic::report;
use crate::pipeline::{self, Options};
use crate::terminal;

/// Report every problem, in drafts too, and write nothing
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook check
  casebook check --strict")]
pub struct Args {
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
}

impl Args {
    pub fn run(&self, root: &Path) -> Result<Outcome> {
        let (site, mut problems) = pipeline::prepare(root, &Options::WITH_DRAFTS);
        if let Some(site) = &site {
            site.try_templates(&mut problems)?;
        }
        terminal::diagnostics(&problems);
        let tally = report::tally(&problems).unwrap_or_else(|| "no problems".into());
        let Some(site) = site.filter(|_| !super::fails(&problems, self.strict)) else {
            terminal::failure(&format!("the site has {tally}"));
            return Ok(Outcome::SiteHasErrors);
        };
        terminal::status("Checked", &format!("{}: {tally}", super::contents(&site.archive)));
        Ok(Outcome::Success)
    }
}
