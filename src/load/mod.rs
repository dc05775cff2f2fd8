//! The first stage, and the only one that reads a site's files. Each file is read on its own, in
//! parallel, and a bad one never hides the problems of another.

pub mod log;
pub mod scan;
pub mod text;
pub mod transcripts;

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

pub use scan::File;
pub use transcripts::Named;

use crate::config::{self, Config};
use crate::content::Document;
use crate::content::body::Syntax;
use crate::diagnostic::{Diagnostic, Source};
use crate::redact::Redactor;

/// A site as its files give it, before anything is linked.
#[derive(Default)]
pub struct Sources {
    pub config: Arc<Config>,
    /// In order of path.
    pub documents: Vec<Arc<Document>>,
    /// In order of name.
    pub transcripts: Vec<Named>,
    /// The names of transcripts that could not be read, so that citing one is not a second error.
    pub unreadable: Vec<String>,
    /// Everything else under `content/`.
    pub attachments: Vec<File>,
    pub templates: Vec<Source>,
    pub statics: Vec<File>,
}

/// What one file under `content/` turned out to be.
enum Loaded {
    Document(Arc<Document>),
    Transcripts(Vec<Named>),
    Attachment,
    Unreadable,
}

pub fn config(root: &Path, problems: &mut Vec<Diagnostic>) -> Option<Config> {
    let file = scan::files(root, config::FILE, problems).pop();
    if file.is_none() && problems.is_empty() {
        problems.push(text::unreadable(config::FILE, &std::io::ErrorKind::NotFound.into()));
    }
    Config::parse(&text::source(&file?, problems)?, problems)
}

/// Reads the site at `root`, which is canonical.
pub fn site(root: &Path, config: Config, problems: &mut Vec<Diagnostic>) -> Sources {
    let redactor = Redactor::new(&config.redact);
    let files = scan::files(root, "content", problems);
    let read = |file: &File| {
        let mut problems = Vec::new();
        (read(file, &config, &redactor, &mut problems), problems)
    };
    // One file a task, since sizes differ by orders of magnitude.
    let results: Vec<_> = files.par_iter().with_max_len(1).map(read).collect();

    let mut sources = Sources::default();
    for (file, (loaded, found)) in files.into_iter().zip(results) {
        problems.extend(found);
        match loaded {
            Loaded::Document(document) => sources.documents.push(document),
            Loaded::Transcripts(none) if none.is_empty() => {
                sources.unreadable.push(transcripts::name_of(file.name()))
            }
            Loaded::Transcripts(some) => sources.transcripts.extend(some),
            Loaded::Attachment => sources.attachments.push(file),
            Loaded::Unreadable => {}
        }
    }
    sources.transcripts = transcripts::name_all(sources.transcripts, &config, problems);
    let names: Vec<_> = sources
        .transcripts
        .iter()
        .map(|named| &named.name)
        .chain(&sources.unreadable)
        .map(String::as_str)
        .collect();
    transcripts::check_settings(&config, &names, problems);

    let templates = scan::files(root, "templates", problems);
    sources.templates = templates.iter().filter_map(|file| text::source(file, problems)).collect();
    sources.statics = scan::files(root, "static", problems);
    Sources { config: Arc::new(config), ..sources }
}

fn read(file: &File, config: &Config, redactor: &Redactor, problems: &mut Vec<Diagnostic>) -> Loaded {
    if file.path.starts_with(transcripts::FOLDER) {
        if transcripts::is_side_file(file) {
            return Loaded::Attachment;
        }
        return Loaded::Transcripts(transcripts::read(file, config, redactor, problems));
    }
    if Syntax::of(&file.path).is_some() {
        let document = text::source(file, problems)
            .map(|source| Document::parse(redactor.source(source), config, problems));
        return document.map_or(Loaded::Unreadable, |document| Loaded::Document(Arc::new(document)));
    }
    if ["db", "sqlite", "sqlite3"].contains(&file.extension().as_str()) {
        problems.push(log::database(&file.path));
    }
    Loaded::Attachment
}

pub fn is_picture(file: &File) -> bool {
    ["png", "jpg", "jpeg", "gif", "webp", "avif", "svg", "bmp"].contains(&file.extension().as_str())
}
