//! Lists a site's files, in the same order on every machine.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::iter::Either;
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::file::{MANIFEST, SourceFile, is_ignored, relative};
use crate::base::read;
use crate::content::body::Syntax;
use crate::logs::folder::FOLDER;

/// Every file that a site is made from. Two listings are equal only if no file has changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub settings: Vec<SourceFile>,
    pub content: Vec<SourceFile>,
    pub templates: Vec<SourceFile>,
    pub statics: Vec<SourceFile>,
    pub problems: Vec<Diagnostic>,
    /// Whether a symbolic link is broken, or leads out of the [folders](Self::FOLDERS) that are watched.
    pub has_unwatched_link: bool,
}

impl Listing {
    /// A fingerprint of every file's stamp, unless one has changed too lately for its stamp to be trusted.
    pub fn settled_fingerprint(&self) -> Option<u64> {
        let Self { settings, content, templates, statics, problems, has_unwatched_link: _ } = self;
        let files = [settings, content, templates, statics];
        let is_settled = files.iter().copied().flatten().all(|file| file.is_settled);
        is_settled.then(|| crate::base::fingerprint::of(&(files, problems)))
    }

    pub const FOLDERS: [&str; 3] = ["content", "templates", "static"];

    /// `root` is canonical.
    pub fn scan(root: &Path) -> Self {
        let mut problems = Vec::new();
        let mut has_unwatched_link = false;
        let mut list = |path| walk(root, path, &mut problems, &mut has_unwatched_link);
        let settings = list(crate::config::FILE);
        let [content, templates, statics] = Self::FOLDERS.map(list);
        crate::base::diagnostic::sort(&mut problems);
        Self { settings, content, templates, statics, problems, has_unwatched_link }
    }

    /// Whether a file at this path would be part of a site.
    pub fn takes(path: &str) -> bool {
        match path.split_once('/') {
            Some((folder, _)) => Self::FOLDERS.contains(&folder) && !is_ignored(path),
            None => path == crate::config::FILE,
        }
    }

    /// Whether `path` is a file of the site or a folder that holds one, readable or not.
    pub fn has_any_in(&self, path: &str) -> bool {
        let files = [&self.settings, &self.content, &self.templates, &self.statics].into_iter().flatten();
        let mut paths = files.map(|file| &file.path).chain(self.problems.iter().map(|problem| &problem.file));
        paths.any(|file| Path::new(file).starts_with(path))
    }

    /// The listing after some files of `content/` were saved. `None` unless each was listed and is still an
    /// ordinary file, since anything else takes a walk to judge.
    pub(super) fn with_saved(&self, paths: &BTreeSet<String>) -> Option<Self> {
        let mut listing = self.clone();
        for path in paths {
            let position = listing.content.binary_search_by(|file| file.path.cmp(path)).ok()?;
            let file = &mut listing.content[position];
            let about = file.location.symlink_metadata().ok().filter(|about| about.is_file())?;
            *file = SourceFile::on_disk(path.clone(), file.location.clone(), &about);
        }
        Some(listing)
    }

    /// Adds a file, in place of any at its path. One that is no part of a site is left out.
    pub(super) fn insert(&mut self, file: SourceFile) {
        if !Self::takes(&file.path) {
            return;
        }
        let files = match file.path.split('/').next() {
            Some("content") => &mut self.content,
            Some("templates") => &mut self.templates,
            Some("static") => &mut self.statics,
            _ => &mut self.settings,
        };
        match files.binary_search_by(|other| other.path.cmp(&file.path)) {
            Ok(position) => files[position] = file,
            Err(position) => files.insert(position, file),
        }
    }

    /// The files under `content/transcripts/`, and the rest of `content/`.
    pub(super) fn logs_and_other_content(&self) -> (&[SourceFile], Vec<&SourceFile>) {
        let (before, rest) = self.content.split_at(self.content.partition_point(|file| *file.path < *FOLDER));
        let (logs, after) = rest.split_at(rest.partition_point(|file| file.path.starts_with(FOLDER)));
        (logs, before.iter().chain(after).collect())
    }
}

/// The files at or below `path`, if it exists. `root` is canonical.
pub fn files(root: &Path, path: &str, problems: &mut Vec<Diagnostic>) -> Vec<SourceFile> {
    walk(root, path, problems, &mut false)
}

fn walk(
    root: &Path,
    path: &str,
    problems: &mut Vec<Diagnostic>,
    has_unwatched_link: &mut bool,
) -> Vec<SourceFile> {
    let start = root.join(path);
    if start.symlink_metadata().is_err() {
        return Vec::new();
    }
    let mut found = Vec::new();
    let mut walk = WalkDir::new(start).follow_links(true).into_iter();
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let path = relative(root, error.path().unwrap_or(root));
                if !is_ignored(&path) {
                    *has_unwatched_link |= error.path().is_some_and(Path::is_symlink);
                    problems.push(unreadable(path, &error));
                }
                continue;
            }
        };
        let path = relative(root, entry.path());
        let is_skipped = is_ignored(&path) || is_vim_probe(&path, &entry);
        let is_link = entry.path_is_symlink() || entry.depth() == 0;
        let mut problem = None;
        if is_skipped {
            problem = skipped_work(&path, &entry);
        } else if is_link && let Ok(target) = dunce::canonicalize(entry.path()) {
            problem = refuse_link(root, &path, &target);
            *has_unwatched_link |= target != entry.path() && !Listing::takes(&relative(root, &target));
        }
        if is_skipped || problem.is_some() {
            problems.extend(problem);
            if entry.file_type().is_dir() {
                walk.skip_current_dir();
            }
        } else if entry.file_type().is_file() {
            found.push((path, entry));
        }
    }
    // Reading each file's metadata is most of the time that a listing takes.
    let describe = |(path, entry): (String, DirEntry)| match entry.metadata() {
        Ok(about) => Either::Left(SourceFile::on_disk(path, entry.into_path(), &about)),
        Err(error) => Either::Right(unreadable(path, &error)),
    };
    let (mut files, failures): (Vec<_>, Vec<_>) = found.into_par_iter().partition_map(describe);
    problems.extend(failures);
    files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    files
}

/// Vim makes an empty file named `4913` to see whether it may write in a folder. Among the cases,
/// a file with no extension is of no use whatever it holds.
fn is_vim_probe(path: &str, entry: &DirEntry) -> bool {
    if entry.file_name() != "4913" || entry.file_type().is_dir() {
        return false;
    }
    let is_among_cases = path.starts_with("content/") && !path.starts_with(FOLDER);
    is_among_cases || !entry.metadata().is_ok_and(|about| about.len() > 0)
}

/// A note for a skipped file or folder that looks like someone's work, such as `.NET hang.md` or
/// `v1.orig/`. It stays skipped, since its name may be what keeps it private.
fn skipped_work(path: &str, entry: &DirEntry) -> Option<Diagnostic> {
    const MADE_BY_TOOLS: [&str; 8] = [".#", "._", "~$", "__macosx", ".git", ".obsidian", ".trash", ".vscode"];
    let name = entry.file_name().to_string_lossy().to_lowercase();
    let is_work =
        |name: &str| Syntax::of(name).is_some() || name.ends_with(".json") || name.ends_with(".jsonl");
    if !path.starts_with("content/") || MADE_BY_TOOLS.iter().any(|start| name.starts_with(start)) {
        return None;
    }
    let holds_work = if entry.file_type().is_dir() {
        let mut inside = WalkDir::new(entry.path()).min_depth(1).max_depth(3).into_iter().flatten();
        inside.any(|entry| is_work(&entry.file_name().to_string_lossy()))
    } else {
        is_work(&name)
    };
    if !holds_work {
        return None;
    }
    let reason =
        if name.starts_with('.') { "starts with a dot" } else { "is like that of an editor's leftover" };
    let problem =
        Diagnostic::new(Code::SkippedFile, path, format!("this is skipped, because its name {reason}"));
    Some(problem.hint("rename it to have it read, or move it out of `content/`"))
}

/// The error for a symbolic link that would get a private file published.
fn refuse_link(root: &Path, path: &str, target: &Path) -> Option<Diagnostic> {
    let logs = Path::new(FOLDER);
    let fault = match target.strip_prefix(root) {
        Err(_) => "outside the site",
        Ok(_) if is_ignored(&relative(root, target)) => "to a hidden file",
        Ok(inside) if path.starts_with("static") && (inside.starts_with("content") || inside == "") => {
            "into `content/`, which would go out unredacted"
        }
        Ok(inside) if path != crate::config::FILE && inside == crate::config::FILE => {
            "to the settings, which may name secrets"
        }
        Ok(_)
            if target.ancestors().any(|folder| {
                folder != root && folder.starts_with(root) && folder.join(MANIFEST).exists()
            }) =>
        {
            "into an earlier build"
        }
        Ok(inside) if inside.starts_with(logs) && !Path::new(path).starts_with(logs) => {
            "into the transcripts"
        }
        Ok(_) => return None,
    };
    let problem = Diagnostic::new(Code::OutsideSite, path, format!("this symbolic link leads {fault}"));
    Some(problem.hint("copy the file to where the link is; for a log, use `casebook import`"))
}

fn unreadable(path: String, error: &walkdir::Error) -> Diagnostic {
    match error.io_error() {
        None => Diagnostic::new(
            Code::UnreadableFile,
            path,
            "this symbolic link leads back to a folder that holds it",
        )
        .hint("remove the link"),
        Some(cause) => read::unreadable(path, cause),
    }
}
