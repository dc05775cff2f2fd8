use anyhow::{Context, Result, bail};

use super::Exit;
use crate::archive::code::ArticleCode;
use crate::base::diagnostic::Span;
use crate::base::edit::{self, Edit};
use crate::base::{ansi, file, slug, terminal};
use crate::content::{self, Purpose};
use crate::query;
use crate::redact::Redactor;
use crate::repository;
use crate::skim::draft::NewCase;
use crate::text::excerpt;
use crate::workspace::Workspace;

/// Start a case, as a draft
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  casebook new \"NCCL hangs at start-up\"
  casebook new \"NCCL hangs at start-up\" --from gpu-hang:6190-6210 --incident iommu-p2p")]
pub struct Args {
    /// The case's title, which also names its file
    title: String,
    /// Fill it from these messages: the error, the commands that failed and passed, the files changed
    /// and the model's closing account, all cited
    #[arg(long, value_name = "NAME[:LIST]")]
    from: Option<String>,
    /// The incident that it belongs to
    #[arg(long, value_name = "SLUG")]
    incident: Option<String>,
}

impl Args {
    pub fn run(&self, mut workspace: Workspace) -> Result<Exit> {
        let mut problems = Vec::new();
        let Some(config) = workspace.config(&mut problems) else {
            terminal::diagnostics(&problems);
            return Ok(Exit::SiteHasErrors);
        };
        let slug = slug_for(&self.title, &Redactor::new(&config.redact));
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
        let documents = workspace.documents();
        if let Some(other) =
            documents.iter().find(|other| other.purpose == Purpose::Case && other.slug == slug)
        {
            let path = super::shown(&workspace.root().join(&other.source.path));
            bail!("`{path}` exists already, with the slug `{slug}`; choose another title");
        }
        let mut selected = None;
        let mut code = ArticleCode::default();
        if let Some(argument) = &self.from {
            if let Some(logs) = workspace.log_snapshot(&mut problems) {
                selected = query::select(&logs, argument, &mut problems)?;
                if let Some(selection) = &selected {
                    code = repository::code_of(workspace.root(), &logs.transcripts, selection);
                }
            }
            terminal::diagnostics(&problems);
            if selected.is_none() {
                return Ok(Exit::SiteHasErrors);
            }
        }
        let incident = self.incident.as_deref();
        let ArticleCode { files, commits } = &code;
        let text =
            NewCase { title: &self.title, incident, source: selected.as_ref(), files, commits }.text(&config);

        let path = workspace.root().join(format!("content/cases/{slug}.md"));
        if path.symlink_metadata().is_ok() {
            bail!("`{}` exists already; choose another title", super::shown(&path));
        }
        let staged =
            file::stage(&path, &text).with_context(|| format!("cannot write `{}`", path.display()))?;
        staged.persist_noclobber(&path).with_context(|| format!("cannot write `{}`", path.display()))?;
        terminal::results(|out| writeln!(out, "{}", super::shown(&path)))?;
        Ok(Exit::Success)
    }
}

/// A file's name becomes its address and is never redacted, so a title's secrets are left out.
fn slug_for(title: &str, redactor: &Redactor) -> String {
    let title = ansi::plain(title);
    let is_unquoted = |span: &Span| title[..span.start].matches(['"', '“', '”']).count().is_multiple_of(2);
    let secrets = redactor.secrets(&title, is_unquoted);
    let gaps: Vec<_> =
        secrets.into_iter().map(|secret| Edit { span: secret.span, text: " ".into() }).collect();
    slug::segment(&excerpt::clip(&edit::apply(&title, &gaps), 80))
}
