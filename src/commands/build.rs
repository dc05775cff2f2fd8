use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;

use super::Outcome;
use crate::archive::Drafts;
use crate::diagnostic::report;
use crate::output::Output;
use crate::pipeline::{self, Options};
use crate::render::Host;
use crate::{config, terminal};

/// Write the archive
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook build
  casebook build --strict --base-url https://example.org/kb/
  casebook build --offline --out /media/stick/kb")]
pub struct Args {
    /// Where to write it [default: public/ in the site]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The site's public address, in place of base_url in site.toml
    #[arg(long, value_name = "URL", value_parser = config::parse_base_url)]
    base_url: Option<String>,
    /// Include drafts
    #[arg(long)]
    drafts: bool,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Make a folder that works from file://, with no server
    #[arg(long)]
    offline: bool,
}

impl Args {
    pub fn run(&self, root: &Path) -> Result<Outcome> {
        let started = Instant::now();
        let folder = self.out.clone().unwrap_or_else(|| root.join("public"));
        let options = Options {
            drafts: if self.drafts { Drafts::Include } else { Drafts::Exclude },
            host: if self.offline { Host::Disk } else { Host::Server },
            base_url: self.base_url.clone(),
        };
        let (site, mut problems) = pipeline::prepare(root, &options);
        let mut output = None;
        match &site {
            Some(site) if !super::fails(&problems, self.strict) => {
                let output = output.insert(Output::open(root, &folder)?);
                site.render(&mut problems, |file| output.stage(file.path, &file.content))?;
            }
            Some(site) => site.try_templates(&mut problems)?,
            None => {}
        }

        terminal::diagnostics(&problems);
        let tally = report::tally(&problems);
        let Some((site, output)) = site.zip(output).filter(|_| !super::fails(&problems, self.strict)) else {
            terminal::failure(&format!("nothing was written, because of {}", tally.unwrap_or_default()));
            return Ok(Outcome::SiteHasErrors);
        };
        output.commit()?;
        let warnings = tally.map(|tally| format!(", with {tally}")).unwrap_or_default();
        let seconds = started.elapsed().as_secs_f64();
        terminal::status(
            "Built",
            &format!(
                "{} into {} in {seconds:.2} s{warnings}",
                super::contents(&site.archive),
                super::shown(&folder)
            ),
        );
        Ok(Outcome::Success)
    }
}
