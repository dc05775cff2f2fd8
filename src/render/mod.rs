//! The archive as files. Any page renders alone, so pages render in parallel and on demand.
//!
//! Rust builds views, which are plain data; the markup around them lives in `templates/`.

mod abridged;
mod claim_mark;
mod code;
mod html;
mod markup;
mod message;
mod page;
mod prose;
mod spending;
mod theme;
mod view;

use std::collections::BTreeSet;
use std::sync::OnceLock;

pub use html::{Html, escape};
pub use markup::write as write_markup;
pub use message::EMBEDDED_MESSAGES;
pub use page::Page;
pub use theme::Theme;
pub use view::{Date, Time};

use crate::archive::{Archive, ArticleId};
use crate::base::diagnostic::Diagnostic;
use crate::content::front_matter::Tree;

/// Only a site's own templates, or a log that changes meanwhile, can make rendering fail.
pub type Rendered<T> = Result<T, Diagnostic>;

/// A file of the site, at a path relative to the output folder.
pub struct OutputFile {
    pub path: String,
    pub content: Vec<u8>,
}

/// Where the pages will be read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Host {
    Server,
    /// `file://`, where a link to a folder does not lead to its `index.html`.
    Disk,
}

pub struct Renderer<'a> {
    archive: &'a Archive,
    theme: &'a Theme,
    host: Host,
    /// The `site` variable, converted once.
    site: tera::Value,
    overviews: Vec<page::SharedOverview>,
    /// The fingerprint of the whole archive, which several pages share.
    whole_archive: OnceLock<u64>,
    /// [`Archive::unresolved`], which each file of cards needs.
    unresolved: OnceLock<BTreeSet<ArticleId>>,
}

impl<'a> Renderer<'a> {
    pub fn new(archive: &'a Archive, theme: &'a Theme, host: Host) -> Self {
        let config = &archive.config;
        let site = serde_json::json!({
            "title": config.title,
            "description": config.description,
            "base_url": config.base_url,
            "has_custom_css": theme.statics.contains_key("custom.css"),
            "sections": archive.sections(),
            "timezone": config.timezone.iana_name().unwrap_or("UTC"),
            "extra": Tree::from_toml(&config.extra.clone().into()).to_json(),
        });
        Self {
            archive,
            theme,
            host,
            site: tera::Value::from_serializable(&site),
            overviews: vec![page::SharedOverview::new(); archive.transcripts.len()],
            whole_archive: OnceLock::new(),
            unresolved: OnceLock::new(),
        }
    }

    /// Changes whenever the settings, the theme or the navigation do, and so every page might.
    pub fn revision(&self) -> u64 {
        crate::base::fingerprint::of(&(self.archive.revision, self.theme.revision, self.archive.sections()))
    }

    /// A page that is opened from disk may load a script, but may not read a file. There, this gives a
    /// script that hands over the file's text under `name`.
    pub fn as_script(&self, name: &str, file: &OutputFile) -> Option<OutputFile> {
        if self.host != Host::Disk {
            return None;
        }
        let text = String::from_utf8_lossy(&file.content);
        let content = page::script(name, &text.trim_start_matches('\u{feff}'));
        Some(OutputFile { path: format!("{}.js", file.path), content })
    }

    /// What a link to a folder must end with.
    fn index_file(&self) -> &'static str {
        if self.host == Host::Disk { "index.html" } else { "" }
    }
}
