//! Between `file:` URIs and paths.

use std::path::{Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::base::file;
use crate::config;
use crate::content::body::Syntax;
use crate::logs::folder;
use crate::workspace::Listing;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b':');

/// The canonical root of the site that a document or `site.toml` belongs to, and its path from there.
/// Neither the file nor its folder need exist yet.
pub fn place_in_site(uri: &Uri) -> Option<(PathBuf, String)> {
    let given = to_path(uri.as_str())?;
    let existing = given.ancestors().skip(1).find(|folder| folder.is_dir())?;
    let location = existing.canonicalize().ok()?.join(given.strip_prefix(existing).ok()?);
    let root = location.ancestors().find(|folder| folder.join(config::FILE).symlink_metadata().is_ok())?;
    let path = file::relative(root, &location);
    let is_served = path == config::FILE || (is_document(&path) && Listing::takes(&path));
    if is_served { Some((root.to_owned(), path)) } else { None }
}

/// Whether a path from a site's root is that of a case, an incident or an introduction.
pub fn is_document(path: &str) -> bool {
    path.starts_with("content/") && !path.starts_with(folder::FOLDER) && Syntax::of(path).is_some()
}

fn to_path(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    // Any host but `localhost` leaves no leading `/`, and so is refused below.
    let path = match rest.strip_prefix("//") {
        Some(rest) => rest.strip_prefix("localhost").unwrap_or(rest),
        None => rest,
    };
    let path = percent_decode_str(path).decode_utf8().ok()?;
    let after_slash = path.strip_prefix('/')?;
    Some(PathBuf::from(if cfg!(windows) { after_slash } else { &path }))
}

/// The URI of an absolute path.
pub fn of(path: &Path) -> Uri {
    let mut path = path.to_string_lossy().into_owned();
    if cfg!(windows) {
        path = format!("/{}", path.trim_start_matches(r"\\?\").replace('\\', "/"));
    }
    format!("file://{}", utf8_percent_encode(&path, ESCAPED)).parse().expect("all else has been escaped")
}
