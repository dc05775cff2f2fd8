use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;

use super::Exit;
use crate::archive::Audience;
use crate::base::diagnostic::report;
use crate::base::{display, terminal};
use crate::config;
use crate::output::{self, Builder, Built};
use crate::query;
use crate::render::Host;
use crate::workspace::watch::{Method, Watcher};
use crate::workspace::{Listing, Workspace};

/// Write the archive as static files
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
    /// Build again on every save, until Ctrl-C
    #[arg(long)]
    watch: bool,
    /// With --watch, look for changes four times a second, where file events do not work
    #[arg(long, requires = "watch")]
    poll: bool,
    /// Print the time that each stage took
    #[arg(long)]
    timings: bool,
}

impl Args {
    pub fn run(&self, mut workspace: Workspace) -> Result<Exit> {
        workspace.host = if self.offline { Host::Disk } else { Host::Server };
        workspace.base_url.clone_from(&self.base_url);
        let folder = self.out.clone().unwrap_or_else(|| workspace.root().join("public"));
        let mut builder = Builder::new(&workspace, &folder, self.strict);
        if !self.watch {
            let listing = workspace.list();
            let outcome = self.build(&mut workspace, &listing, &mut builder, &folder);
            workspace.abandon();
            return outcome;
        }
        output::check_folder(workspace.root(), &folder)?;
        let watcher =
            Watcher::new(workspace.root(), if self.poll { Method::Polling } else { Method::Events })?;
        watcher.run(&mut workspace, |workspace, listing| {
            if let Err(error) = self.build(workspace, listing, &mut builder, &folder) {
                terminal::failure(&format!("{error:#}"));
            }
        });
        Ok(Exit::Success)
    }

    fn audience(&self) -> Audience {
        if self.drafts { Audience::Reviewer } else { Audience::Public }
    }

    fn build(
        &self,
        workspace: &mut Workspace,
        listing: &Listing,
        builder: &mut Builder,
        folder: &Path,
    ) -> Result<Exit> {
        let started = Instant::now();
        let progress = workspace.progress();
        let is_rebuild = builder.has_written();
        let (snapshot, built) = progress.show_during(|| {
            let snapshot = workspace.snapshot(listing, self.audience());
            let built =
                if is_rebuild { builder.write_all_but_index(&snapshot) } else { builder.write(&snapshot) };
            (snapshot, built)
        });
        if self.timings {
            terminal::note(&progress.timings());
        }
        let Built { snapshot, changed } =
            built.inspect_err(|_| terminal::site_diagnostics(snapshot.problems()))?;
        terminal::site_diagnostics(snapshot.problems());
        let (Some(site), Some(changed)) = (snapshot.site(), changed) else {
            terminal::failure(&format!(
                "nothing was written, because of {}",
                super::causes(snapshot.problems())
            ));
            return Ok(Exit::SiteHasErrors);
        };

        if !self.drafts && !self.watch {
            query::prepare_search(site, listing);
        }
        let (contents, seconds) = (super::contents(&site.archive), started.elapsed().as_secs_f64());
        let mut status = format!("{contents} into {} in {seconds:.2} s", super::shown(folder));
        if self.watch {
            status += &format!(" ({} changed)", display::count(changed, "file"));
        }
        if let Some(tally) = report::tally(snapshot.problems()) {
            status += &format!(", with {tally}");
        }
        terminal::status("Built", &status);

        if is_rebuild && let Built { snapshot: indexed, changed: None } = builder.write(&snapshot)? {
            terminal::site_diagnostics(
                indexed.problems().iter().filter(|problem| !snapshot.problems().contains(problem)),
            );
            terminal::failure("the search index was not updated");
            return Ok(Exit::SiteHasErrors);
        }
        Ok(Exit::Success)
    }
}
