use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use jiff::Timestamp;

use super::{Outcome, show};
use crate::content::{self, scaffold};
use crate::{load, slug, terminal, words};

/// Start a case, as a draft
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook new \"NCCL hangs at start-up\"
  casebook new \"NCCL hangs at start-up\" --from gpu-hang:6190-6210 --incident iommu-p2p")]
pub struct Args {
    /// The case's title, which also names its file
    title: String,
    /// Cite the prompts and failed commands among these messages, as starting points
    #[arg(long, value_name = "NAME:A-B")]
    from: Option<String>,
    /// The incident that it belongs to
    #[arg(long, value_name = "SLUG")]
    incident: Option<String>,
}

impl Args {
    pub fn run(&self, root: &Path) -> Result<Outcome> {
        let slug = slug::segment(&words::clip(&self.title, 80));
        if let Some(fault) = content::slug_fault(&slug) {
            bail!("{fault}; choose another title");
        }
        if slug == "index" {
            bail!("`index.md` introduces the list of cases; choose another title");
        }
        if let Some(fault) = self.incident.as_deref().and_then(|name| content::slug_fault(&slug::path(name)))
        {
            bail!("{fault}; choose another `--incident`");
        }
        let selection = match self.from.as_deref().map(|messages| show::select(root, messages)).transpose()? {
            Some(None) => return Ok(Outcome::SiteHasErrors),
            selection => selection.flatten(),
        };
        let zone = load::config(root, &mut Vec::new()).unwrap_or_default().timezone;
        let text = scaffold::case(&scaffold::Outline {
            title: &self.title,
            date: zone.to_datetime(Timestamp::now()).date(),
            incident: self.incident.as_deref(),
            source: selection
                .as_ref()
                .map(|(selected, range)| (selected.name.as_str(), selected.transcript.within(*range))),
        });

        let folder = root.join("content/cases");
        let path = folder.join(format!("{slug}.md"));
        let same_slug = [".md", ".markdown", ".txt", "/index.md"]
            .map(|ending| folder.join(format!("{slug}{ending}")))
            .into_iter()
            .find(|other| other.exists());
        let created = fs::create_dir_all(&folder).and_then(|()| {
            if same_slug.is_some() {
                Err(ErrorKind::AlreadyExists.into())
            } else {
                fs::File::create_new(&path)
            }
        });
        match created.and_then(|mut file| file.write_all(text.as_bytes())) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                bail!("`{}` exists already; choose another title", super::shown(&same_slug.unwrap_or(path)))
            }
            written => written.with_context(|| format!("cannot write `{}`", path.display()))?,
        }
        terminal::results(|out| writeln!(out, "{}", super::shown(&path)))?;
        Ok(Outcome::Success)
    }
}
