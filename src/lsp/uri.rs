//! Between `file:` URIs and paths.

use std::path::{Component, Path, PathBuf, Prefix};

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
    let location = file::resolve_folder(&to_path(uri)?).ok()?;
    let root = location.ancestors().find(|folder| folder.join(config::FILE).symlink_metadata().is_ok())?;
    let path = file::relative(root, &location);
    let is_served = path == config::FILE || (is_document(&path) && Listing::takes(&path));
    if is_served { Some((root.to_owned(), path)) } else { None }
}

/// Whether a path from a site's root is that of a case, an incident or an introduction.
pub fn is_document(path: &str) -> bool {
    path.starts_with("content/") && !path.starts_with(folder::FOLDER) && Syntax::of(path).is_some()
}

fn to_path(uri: &Uri) -> Option<PathBuf> {
    if !uri.scheme()?.eq_lowercase("file") {
        return None;
    }
    let decode = |text| percent_decode_str(text).decode_utf8().ok();
    let host = decode(uri.authority().map_or("", |authority| authority.as_str()))?;
    let path = decode(uri.path().as_str())?;
    let path = match &*host {
        // A URI has a slash before a drive: `file:///c%3A/work`.
        "" | "localhost" if cfg!(windows) && path.get(2..3) == Some(":") => PathBuf::from(path.get(1..)?),
        "" | "localhost" => PathBuf::from(&*path),
        // Only Windows has paths for the files of another host.
        _ if cfg!(windows) => PathBuf::from(format!("//{host}{path}")),
        _ => return None,
    };
    path.is_absolute().then_some(path)
}

/// The URI of an absolute path.
pub fn of(path: &Path) -> Uri {
    let mut address = String::new();
    for component in path.components() {
        match component {
            Component::Prefix(prefix) => address = start_of_address(prefix.kind()),
            Component::RootDir => {}
            name => address += &format!("/{}", name.as_os_str().display()),
        }
    }
    format!("file://{}", utf8_percent_encode(&address, ESCAPED)).parse().expect("all else has been escaped")
}

/// What follows `file://` for a drive or a network share of Windows.
fn start_of_address(prefix: Prefix) -> String {
    match prefix {
        Prefix::Disk(letter) | Prefix::VerbatimDisk(letter) => format!("/{}:", char::from(letter)),
        Prefix::UNC(host, share) | Prefix::VerbatimUNC(host, share) => {
            format!("{}/{}", host.display(), share.display())
        }
        Prefix::Verbatim(device) | Prefix::DeviceNS(device) => format!("//./{}", device.display()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(uri: &str) -> Option<PathBuf> {
        to_path(&uri.parse().unwrap())
    }

    #[test]
    fn a_share_is_named_by_its_host_and_a_drive_by_its_letter() {
        assert_eq!(start_of_address(Prefix::VerbatimUNC("nas".as_ref(), "team".as_ref())), "nas/team");
        assert_eq!(start_of_address(Prefix::VerbatimDisk(b'C')), "/C:");
    }

    #[test]
    #[cfg(unix)]
    fn only_a_local_file_has_a_path() {
        for uri in ["file:///kb/a%20%23.md", "file://localhost/kb/a%20%23.md", "file:/kb/a%20%23.md"] {
            assert_eq!(path(uri), Some("/kb/a #.md".into()), "{uri}");
        }
        for uri in ["file://nas/kb/a.md", "file:a.md", "untitled:/kb/a.md"] {
            assert_eq!(path(uri), None, "{uri}");
        }
        assert_eq!(of(Path::new("/kb/a #.md")).as_str(), "file:///kb/a%20%23.md");
    }

    #[test]
    #[cfg(windows)]
    fn drives_and_shares_go_both_ways() {
        for (uri, plain, canonical) in [
            ("file:///C:/kb/a.md", r"C:\kb\a.md", r"\\?\C:\kb\a.md"),
            ("file://nas/team/a.md", r"\\nas\team\a.md", r"\\?\UNC\nas\team\a.md"),
            ("file://wsl%24/Ubuntu/a.md", r"\\wsl$\Ubuntu\a.md", r"\\?\UNC\wsl$\Ubuntu\a.md"),
        ] {
            assert_eq!(path(uri), Some(plain.into()));
            assert_eq!(of(Path::new(plain)).as_str(), uri);
            assert_eq!(of(Path::new(canonical)).as_str(), uri);
        }
        assert_eq!(path("file:///c%3A/kb/a.md"), Some(r"C:\kb\a.md".into()));
        assert_eq!(path("file:////nas/team/a.md"), Some(r"\\nas\team\a.md".into()));
    }
}
