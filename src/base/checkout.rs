//! The working tree of the git repository around a site. Nothing here reads history, or a file's content.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::file;

/// The top of the repository that `folder` is in.
pub fn top_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

pub struct Checkout {
    pub top: PathBuf,
    /// The site's folder from the top, such as `kb/`. It is empty if the site is at the top.
    pub site: String,
    /// The names at the top, which settle most questions without a look at the disk.
    names: HashSet<OsString>,
}

impl Checkout {
    /// `site` is canonical.
    pub fn around(site: &Path) -> Option<Self> {
        let top = top_of(site)?;
        let entries = fs::read_dir(top).into_iter().flatten().flatten();
        let names = entries.map(|entry| entry.file_name()).filter(|name| name != ".git").collect();
        let site = if site == top { String::new() } else { file::relative(top, site) + "/" };
        Some(Self { top: top.to_owned(), site, names })
    }

    /// Whether a file or a folder is at `path`, which is [tidy](tidy_path).
    pub fn has(&self, path: &str) -> bool {
        let first = path.split('/').next().unwrap_or_default();
        self.names.contains(std::ffi::OsStr::new(first)) && self.top.join(path).symlink_metadata().is_ok()
    }
}

/// A path with `/` between its folders, and with no `.` or `..`. `None` if it climbs above its start, or
/// names nothing.
pub fn tidy_path(path: &str) -> Option<String> {
    let mut segments = Vec::new();
    for segment in path.split(['/', '\\']) {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()?),
            _ => segments.push(segment),
        }
    }
    let root = if path.starts_with(['/', '\\']) { "/" } else { "" };
    if segments.is_empty() { None } else { Some(format!("{root}{}", segments.join("/"))) }
}

/// Whether a path from any system starts at a disk's root or at a home folder.
pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.starts_with("~/") || matches!(path.get(1..3), Some(":/" | ":\\"))
}
