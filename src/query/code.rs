//! Recall's answers about the repository: the cases on a file, and which cases are stale.

use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::search::{audience, obstacles, would_leak};
use crate::archive::code::Ground;
use crate::base::checkout::{Checkout, tidy_path};
use crate::base::file;
use crate::config::Config;
use crate::repository::{History, Staleness};
use crate::search::{RecalledCase, Scope};
use crate::store::Transcripts;
use crate::workspace::{Answer, Workspace};

/// Gives each case the reasons why it is stale, if the site at `root` is in a repository.
pub(super) fn mark_stale(
    cases: &mut [RecalledCase],
    root: &Path,
    transcripts: &Transcripts,
    config: &Config,
) {
    if let Some(history) = Checkout::around(root).map(History::new) {
        cases.par_iter_mut().for_each(|case| {
            case.stale = Staleness::of(&case.ground, transcripts, &config.timezone, &history).reasons;
        });
    }
}

/// The cases about a file, under any name that it has had, or about any file in a folder. The newest come
/// first, and the superseded last. Only a path outside the repository is an `Err`.
pub fn recall_file(workspace: &mut Workspace, scope: Scope, path: &str) -> Result<Answer<Vec<RecalledCase>>> {
    let history = Checkout::around(workspace.root()).map(History::new);
    let path = match &history {
        Some(history) => from_top(path, history),
        None => tidy_path(path),
    };
    let path = path.context("that is no file of the repository; give its path from here, or from the top")?;
    let mut names = history.as_ref().and_then(|history| history.former_names(&path).ok()).unwrap_or_default();
    names.push(path);
    let is_meant = |file: &&str| names.iter().any(|name| Path::new(file).starts_with(name));

    let snapshot = workspace.snapshot(&workspace.list(), audience(scope));
    let Some(site) = snapshot.site() else {
        return Ok(Answer { obstacles: snapshot.errors().cloned().collect(), results: None });
    };
    let obstacles = obstacles(&snapshot);
    if obstacles.iter().any(would_leak) {
        return Ok(Answer { obstacles, results: None });
    }
    let mut found = Vec::new();
    for article in site.archive.listed_articles() {
        let ground = Ground::of(&site.archive, article);
        let mut files: Vec<_> = ground.files.iter().map(String::as_str).collect();
        files.extend(history.iter().flat_map(|history| edited_files(&ground, &site.transcripts, history)));
        if let Some(matched) = files.into_iter().find(is_meant) {
            let mut case = RecalledCase::of(&site.archive, article);
            matched.clone_into(&mut case.matched);
            found.push((article, case));
        }
    }
    found.sort_by_key(|(article, _)| (article.superseded_by.is_some(), std::cmp::Reverse(article.date)));
    let mut cases: Vec<_> = found.into_iter().map(|(_, case)| case).collect();
    mark_stale(&mut cases, workspace.root(), &site.transcripts, &site.archive.config);
    Ok(Answer { obstacles, results: Some(cases) })
}

/// The files that the cited messages edit, whether or not they are still there.
fn edited_files<'a>(ground: &Ground, transcripts: &'a Transcripts, history: &History) -> Vec<&'a str> {
    let mut files = Vec::new();
    for cited in &ground.cited {
        let work = &transcripts.all[cited.transcript].outline.work;
        let folder = history.project_folder(work);
        let edits = cited.ranges.iter().flat_map(|range| work.edits(*range));
        files.extend(edits.filter_map(|(_, path)| folder.path_from_top(path)));
    }
    files
}

/// A path from the current folder, or else from the top of the repository, as a path from the top.
fn from_top(path: &str, history: &History) -> Option<String> {
    let top = &history.checkout.top;
    // The top is canonical, and the folder that a path names may be reached through a link.
    let whole = file::resolve_folder(Path::new(path)).ok().filter(|whole| whole.starts_with(top));
    let from_here = whole.and_then(|whole| tidy_path(&file::relative(top, &whole)));
    let as_written = tidy_path(path).filter(|_| Path::new(path).is_relative());
    let candidates = [from_here, as_written];
    let known = candidates.iter().flatten().find(|path| history.ever_had(path));
    known.or(candidates.iter().flatten().next_back()).cloned()
}
