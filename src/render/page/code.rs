//! An article's files and commits.

use serde::Serialize;
use tera::Context;

use crate::archive::{Archive, Article};

/// As much of a commit's ID as hosts show.
const SHOWN_OF_ID: usize = 12;

#[derive(Serialize)]
struct CodeLink<'a> {
    name: &'a str,
    url: Option<String>,
}

pub fn insert(archive: &Archive, article: &Article, context: &mut Context) {
    let files = article.code.files.iter().map(|path| CodeLink { name: path, url: archive.file_url(path) });
    context.insert("files", &files.collect::<Vec<_>>());
    let commits = article.code.commits.iter().map(|id| CodeLink {
        name: id.get(..SHOWN_OF_ID).filter(|start| start.is_ascii()).unwrap_or(id),
        url: archive.commit_url(id),
    });
    context.insert("commits", &commits.collect::<Vec<_>>());
}
