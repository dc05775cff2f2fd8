use std::path::Path;

use anyhow::Result;

use super::Outcome;
use crate::archive::Audience;
use crate::audit::Audit;
use crate::pipeline::Pipeline;
use crate::terminal;

/// List what would be published, and what was redacted
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook audit
  casebook audit | grep -v ': user'    Leave out the user names in paths

It gives each redaction's place and kind, and never its value.")]
pub struct Args;

impl Args {
    pub fn run(&self, root: &Path) -> Result<Outcome> {
        let mut pipeline = Pipeline::new(root, Audience::Public);
        let prepared = pipeline.prepare(&pipeline.scan());
        terminal::diagnostics(&prepared.problems);
        let Some(site) = prepared.sound() else {
            terminal::failure("nothing would be published, since the site has errors");
            return Ok(Outcome::SiteHasErrors);
        };
        terminal::results(|out| Audit::new(site).write_all(out))?;
        Ok(Outcome::Success)
    }
}
