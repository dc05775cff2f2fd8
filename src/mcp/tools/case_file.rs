//! The file of a case or an incident that an argument names. No path here is ever opened: it is
//! only compared with those that the workspace has listed.

use std::path::Path;

use anyhow::{Result, bail};

use crate::base::{diagnostic, display, limits};
use crate::content::body::Syntax;
use crate::logs::folder;
use crate::workspace::{Listing, Snapshot, Workspace};

/// The file, from the site's root, that has this path, slug or address.
pub fn find(root: &Path, snapshot: &Snapshot, name: &str) -> Result<String> {
    let path = from_root(root, name);
    let articles = snapshot.site().map_or(&[][..], |site| &site.archive.articles);
    // Leave out the incidents that have no file.
    let articles = || articles.iter().filter(|article| article.document.has_file());
    let files = || articles().map(|article| article.document.source.path.as_str());
    // A file that cannot be read has no article, but is known from its problem.
    if files().any(|file| file == path) || snapshot.problems().iter().any(|problem| problem.file == path) {
        return Ok(path);
    }

    let mut named = Vec::new();
    for article in articles() {
        if article.document.slug == name || article.address().trim_matches('/') == name.trim_matches('/') {
            named.push(article.document.source.path.as_str());
        }
    }
    match (&named[..], diagnostic::nearest(&path, files())) {
        ([only], _) => Ok((*only).to_owned()),
        ([], Some(nearest)) => bail!("there is no case or incident `{name}`; did you mean `{nearest}`?"),
        ([], None) => bail!("there is no case or incident `{name}`; the site has {}", display::list(files())),
        _ => bail!("`{name}` is the slug of {}; name one by its file", display::list(named)),
    }
}

/// Runs `work` on the name of a file. With `text`, the workspace holds that as the file's unsaved content
/// until `work` returns.
pub fn with_unsaved<T>(
    workspace: &mut Workspace,
    file: Option<&str>,
    text: Option<&str>,
    work: impl FnOnce(&mut Workspace, Option<&str>) -> Result<T>,
) -> Result<T> {
    let Some(text) = text else { return work(workspace, file) };
    if text.len() > limits::DOCUMENT_BYTES {
        bail!("`text` is larger than the limit of {}", limits::size(limits::DOCUMENT_BYTES));
    }
    let path = from_root(workspace.root(), file.unwrap_or("content/cases/unsaved.md"));
    let is_document =
        path.starts_with("content/") && !path.starts_with(folder::FOLDER) && Syntax::of(&path).is_some();
    if !is_document || !Listing::takes(&path) {
        bail!(
            "with `text`, `file` must be the path that it would be saved at, such as `content/cases/pool.md`"
        );
    }
    workspace.set_buffer(&path, Some(text));
    let outcome = work(workspace, Some(&path));
    workspace.set_buffer(&path, None);
    outcome
}

/// `path` from the site's root. It may be given from there, from the current folder, from `~/`, or in full.
fn from_root(root: &Path, path: &str) -> String {
    let absolute = match (path.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => std::path::absolute(path).unwrap_or_default(),
    };
    // Resolve only the folders, since the site may be reached through a link and the file need not exist.
    let site =
        absolute.ancestors().find(|folder| dunce::canonicalize(folder).is_ok_and(|folder| folder == root));
    match site {
        Some(site) if !path.starts_with("content/") => crate::base::file::relative(site, &absolute),
        _ => path.to_owned(),
    }
}
