//! Decides where it is safe to write.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::folder::LOCK;
use crate::base::file::{MANIFEST, resolve};

/// What hosting and file managers keep in an output folder. These are never deleted, and a folder
/// that holds nothing else counts as empty.
pub const KEPT: [&str; 3] = [".git", "CNAME", ".DS_Store"];
const SOURCE_FOLDERS: [&str; 4] = ["content", "templates", "static", ".git"];

/// The real path of `folder`, if a build may fill it. `root` is canonical.
pub fn check(root: &Path, folder: &Path) -> Result<PathBuf> {
    let real =
        resolve(folder).with_context(|| format!("cannot use `{}` as the output folder", folder.display()))?;
    let refuse = |reason: &str| {
        bail!("refusing to build into `{}`: {reason}; choose another folder with `--out`", folder.display())
    };
    if root.starts_with(&real) {
        return refuse("it holds the site itself");
    }
    if let Some(source) = SOURCE_FOLDERS
        .iter()
        .find(|source| resolve(&root.join(source)).is_ok_and(|source| real.starts_with(source)))
    {
        return refuse(&format!("it is part of the site's `{source}/`"));
    }
    if !real.exists() {
        return Ok(real);
    }
    let entries = fs::read_dir(&real)
        .with_context(|| format!("cannot use `{}` as the output folder", folder.display()))?;
    let foreign = entries
        .flatten()
        .map(|entry| entry.file_name())
        .filter(|name| !KEPT.iter().any(|kept| name == kept))
        .min();
    match foreign {
        Some(name) if ![LOCK, MANIFEST].iter().any(|mark| real.join(mark).exists()) => {
            refuse(&format!("casebook did not make it, and it holds `{}`", name.display()))
        }
        _ => Ok(real),
    }
}

/// Whether `path` leads into the output folder, and not into its `.git`, which macOS and Windows also open as
/// `.GIT`.
pub fn stays_inside(path: &str) -> bool {
    let mut components = Path::new(path).components().peekable();
    let is_plain =
        |component| matches!(component, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    components.peek().is_some() && components.all(is_plain)
}

/// Refuses a symbolic link among the folders of `paths`, since it would carry a write or a removal out of the
/// output folder.
pub fn refuse_linked_folders<'a>(output: &Path, paths: impl Iterator<Item = &'a str>) -> Result<()> {
    let folders: BTreeSet<_> =
        paths.flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end])).collect();
    folders.into_iter().try_for_each(|folder| refuse_link(&output.join(folder)))
}

pub fn refuse_link(path: &Path) -> Result<()> {
    if path.is_symlink() {
        bail!("refusing to write through the symbolic link `{}`; remove it", path.display());
    }
    Ok(())
}
