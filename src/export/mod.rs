//! One case, or an incident with its cases, as one file for someone outside.
//!
//! Nothing is in the file that its sender cannot see. [`view`] lists what goes in, [`text`] makes an author's
//! text stand alone, and [`notes`] numbers the evidence. A template then lays those out.

mod markdown;
mod notes;
mod picture;
mod text;
mod view;

use std::sync::Arc;

use anyhow::{Result, bail};

pub use self::markdown::ISSUE_CHARACTERS;
use self::text::ExportWriter;
use crate::archive::{Archive, Article, Audience, timeline};
use crate::base::diagnostic::Diagnostic;
use crate::base::{display, slug};
use crate::content::{Document, Purpose};
use crate::output::audit::Audit;
use crate::text::word;
use crate::workspace::Site;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum ExportFormat {
    /// One page with its styles, pictures and drawn timeline
    Html,
    /// Text for an issue or a chat
    Markdown,
}

pub struct Export {
    pub text: String,
    pub audit: Audit,
    /// How many of the site's pictures the format could not hold.
    pub pictures_left_out: usize,
    /// The pictures that hold, or may hold, more than they show.
    pub doubtful_pictures: Vec<String>,
}

/// Drafts are read only if `path` asks for one, so that none goes out among an incident's cases. An incident
/// that has no file is a draft if all its cases are.
pub fn audience(documents: &[Arc<Document>], path: &str) -> Audience {
    let is_asked_for = |document: &&Arc<Document>| {
        let incident = document.front.incident.as_ref();
        document.source.path == path
            || incident.is_some_and(|name| slug::path(name.written.for_lookup()) == path)
    };
    let mut asked_for = documents.iter().filter(is_asked_for);
    if asked_for.all(|document| document.front.draft) { Audience::Reviewer } else { Audience::Public }
}

/// The case or incident in the file at `path`, and then its cases. An incident that has no file is found by
/// its name.
pub fn articles<'a>(archive: &'a Archive, path: &str) -> Result<Vec<&'a Article>> {
    let name = |article: &'a Article| {
        let document = &article.document;
        if document.has_file() { document.source.path.as_str() } else { document.slug.as_str() }
    };
    match archive.listed_articles().find(|article| name(article) == path) {
        Some(incident) if incident.document.purpose == Purpose::Incident => {
            Ok(timeline::contributors(archive, incident))
        }
        Some(case) => Ok(vec![case]),
        None => bail!(
            "there is no case or incident at `{path}`; the site has {}",
            display::list(archive.listed_articles().map(name))
        ),
    }
}

/// `articles` is what [`articles`] gave.
pub fn export(site: &Site, articles: &[&Article], format: ExportFormat) -> Result<Export, Diagnostic> {
    let mut writer = ExportWriter::new(site, articles, format);
    let context = view::context(&mut writer)?;
    let template = match format {
        ExportFormat::Html => "export.html",
        ExportFormat::Markdown => "export.md",
    };
    Ok(Export {
        text: site.renderer().export(template, context)?.replace(word::is_hidden, "\u{fffd}"),
        audit: Audit::of_export(site, articles, &writer.sent)?,
        pictures_left_out: writer.pictures_left_out,
        doubtful_pictures: writer.doubtful_pictures,
    })
}
