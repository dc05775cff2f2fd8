use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::Exit;
use crate::base::{display, file, terminal};
use crate::config;
use crate::export::{self, Export, ExportFormat, ISSUE_CHARACTERS};
use crate::workspace::Workspace;

/// Write one case or incident as one file, with its evidence
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook export content/cases/pool.md --out pool.html
  casebook export content/incidents/outage.md --format markdown | gh issue create -t Outage -F -

What you see in the file is all that it holds. Read it before you send it.")]
pub struct Args {
    /// A case or an incident, or the name of an incident that has no file
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// The kind of file [default: markdown if --out ends in .md, and otherwise html]
    #[arg(long, value_enum)]
    format: Option<ExportFormat>,
    /// Where to write it [default: standard output]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Export a draft, or text that the audit suspects
    #[arg(long)]
    yes: bool,
}

impl Args {
    pub fn run(&self, mut workspace: Workspace) -> Result<Exit> {
        let out = self.out.as_deref().map(|out| place_for(out, workspace.root())).transpose()?;
        let path = super::paths_from_root(workspace.root(), std::slice::from_ref(&self.file)).remove(0);
        let audience = export::audience(&workspace.documents(), &path);
        let snapshot = workspace.snapshot(&workspace.list(), audience);
        let articles = snapshot.site().map(|site| export::articles(&site.archive, &path));

        let mut files = vec![path.clone()];
        let with_files = articles.iter().flatten().flatten().filter(|article| article.document.has_file());
        files.extend(with_files.map(|article| article.document.source.path.clone()));
        let mut problems = snapshot.problems().to_vec();
        problems.retain(|problem| snapshot.bears_on(problem, &files));
        terminal::diagnostics(&problems);
        let is_sound = !problems.iter().any(|problem| problem.is_error());
        let (true, Some(site), Some(articles)) = (is_sound, snapshot.site(), articles) else {
            terminal::failure(&format!("nothing was exported, because of {}", super::causes(&problems)));
            return Ok(Exit::SiteHasErrors);
        };

        let articles = articles?;
        let exported = match export::export(site, &articles, self.format()) {
            Ok(exported) => exported,
            Err(problem) => return Ok(super::stop_at(&problem)),
        };
        exported.audit.write_for_export(&mut anstream::stderr())?;
        let drafts = articles.iter().filter(|article| article.document.front.draft).count();
        for place in &exported.doubtful_pictures {
            terminal::warning(&format!("`{place}` may hold more than it shows, and a PNG of it would not"));
        }
        let (suspects, pictures) = (exported.audit.suspect_count(), exported.doubtful_pictures.len());
        self.refuse_unless_confirmed(&[
            (drafts, "draft"),
            (suspects, "suspect"),
            (pictures, "doubtful picture"),
        ])?;
        self.warn_of_limits(&exported);

        let Some(out) = out else {
            terminal::results(|out| out.write_all(exported.text.as_bytes()))?;
            return Ok(Exit::Success);
        };
        let written = file::stage(&out, &exported.text).and_then(|staged| Ok(staged.persist(&out)?));
        written.with_context(|| format!("cannot write `{}`", super::shown(&out)))?;
        terminal::status("Exported", &format!("{}; read it before you send it", super::shown(&out)));
        Ok(Exit::Success)
    }

    fn format(&self) -> ExportFormat {
        let extension = self.out.as_deref().and_then(Path::extension).unwrap_or_default();
        let is_markdown = extension.eq_ignore_ascii_case("md") || extension.eq_ignore_ascii_case("markdown");
        self.format.unwrap_or(if is_markdown { ExportFormat::Markdown } else { ExportFormat::Html })
    }

    fn refuse_unless_confirmed(&self, doubts: &[(usize, &str)]) -> Result<()> {
        let mut found = Vec::new();
        for &(number, noun) in doubts.iter().filter(|(number, _)| *number > 0) {
            found.push(display::count(number, noun));
        }
        if !self.yes && !found.is_empty() {
            bail!(
                "nothing was exported, since it has {}; to send it as it is, add `--yes`",
                found.join(" and ")
            );
        }
        Ok(())
    }

    fn warn_of_limits(&self, exported: &Export) {
        if exported.pictures_left_out > 0 {
            let pictures = display::count(exported.pictures_left_out, "picture");
            terminal::warning(&format!(
                "Markdown cannot hold its {pictures}; attach by hand, or export HTML"
            ));
        }
        let excess = exported.text.chars().count().saturating_sub(ISSUE_CHARACTERS);
        if self.format() == ExportFormat::Markdown && excess > 0 {
            let (excess, most) = (display::count(excess, "character"), display::thousands(ISSUE_CHARACTERS));
            terminal::warning(&format!(
                "it is {excess} too long for an issue on GitHub, which takes {most}; attach it as a file"
            ));
        }
    }
}

/// `out` as an absolute path, unless writing there would replace or add to the site's sources.
fn place_for(out: &Path, root: &Path) -> Result<PathBuf> {
    if out.is_dir() || out.file_name().is_none() {
        bail!("`{}` is a folder; give `--out` the name of a file", out.display());
    }
    let place = file::resolve_folder(out)?;
    // On macOS and Windows, a name in another letter case leads to the same file.
    let existing = file::resolve(&place)?;
    let mut sources = ["content", "static", "templates", config::FILE].iter().map(|source| root.join(source));
    if sources.any(|source| place.starts_with(&source) || existing.starts_with(&source)) {
        bail!("`{}` is among the site's sources; write the export somewhere else", out.display());
    }
    Ok(place)
}
