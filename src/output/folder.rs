//! The only code that writes or deletes in the output folder.
//!
//! Changed files are first written to a staging folder, and moved into place only when the whole
//! build has succeeded. A move is atomic, so no reader ever sees half a file. The manifest names
//! a file before it is moved in, so after a crash the next build still knows what is its own.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use anyhow::{Context, Result, bail};
use borsh::{BorshDeserialize, BorshSerialize};
use rayon::prelude::*;

use super::guard;
use crate::base::file::{self, MANIFEST};
use crate::base::windows;

/// Marks the folder as casebook's, and is locked during a build.
pub const LOCK: &str = ".casebook-lock";
const STAGING: &str = ".casebook-staging";

/// An output folder, locked for one build. Dropping it without [`Output::commit`] changes nothing.
pub struct Output {
    folder: PathBuf,
    /// What earlier builds wrote.
    owned: BTreeSet<String>,
    files: Mutex<Vec<PlannedFile>>,
    failure: OnceLock<anyhow::Error>,
    _lock: fs::File,
}

struct PlannedFile {
    path: String,
    /// False for a file that the output folder already has with this content.
    is_staged: bool,
}

/// A file as a build left it.
#[derive(Clone, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct WrittenFile {
    pub path: String,
    pub length: u64,
    /// The file's stamp in the output folder. A staged file has none yet, since moving it changes the stamp.
    stamp: Option<u64>,
}

impl Output {
    /// Refuses a folder that is not casebook's to fill, and waits for any other build in it.
    pub fn open(root: &Path, folder: &Path) -> Result<Self> {
        let folder = guard::check(root, folder)?;
        let failed = || format!("cannot write to `{}`", folder.display());
        fs::create_dir_all(&folder).with_context(failed)?;
        guard::refuse_link(&folder.join(LOCK))?;
        let lock = lock(&folder.join(LOCK)).with_context(failed)?;

        let staging = folder.join(STAGING);
        missing_is_fine(fs::remove_dir_all(&staging)).with_context(failed)?;
        fs::create_dir(&staging).with_context(failed)?;
        let owned = read_manifest(&folder)?;
        Ok(Self { folder, owned, files: Mutex::default(), failure: OnceLock::new(), _lock: lock })
    }

    /// Adds a file to this build. `path` is relative, with `/` between folders. After a failure
    /// nothing more is written, and [`Output::commit`] reports it.
    pub fn stage(&self, path: String, content: &[u8]) -> Option<WrittenFile> {
        if self.failure.get().is_some() {
            return None;
        }
        match self.try_stage(path, content) {
            Ok(file) => Some(file),
            Err(error) => {
                let _ = self.failure.set(error);
                None
            }
        }
    }

    fn try_stage(&self, path: String, content: &[u8]) -> Result<WrittenFile> {
        if !guard::stays_inside(&path) {
            bail!("refusing to write `{path}`, which is not a path inside the output folder");
        }
        if cfg!(windows)
            && let Some(name) = windows::reserved_name(&path)
        {
            bail!("cannot write `{path}`, since Windows cannot store the name `{name}`; rename its source");
        }
        let target = self.folder.join(&path);
        let existing = target.symlink_metadata().ok().filter(|about| !about.is_dir());
        let is_unlisted = existing.is_some() && !self.owned.contains(&path);
        // A file that is renamed only in letter case must be written again, since its old name is removed as
        // stale.
        let is_respelled = is_unlisted && self.owns_in_another_letter_case(&path);
        let is_same = !is_respelled
            && existing.as_ref().is_some_and(|about| about.len() == content.len() as u64)
            && fs::read(&target).is_ok_and(|old| old == content);
        if is_unlisted && !is_respelled && !is_same && !guard::KEPT.contains(&path.as_str()) {
            bail!(
                "`{}` is in the way, and casebook did not write it; move it, or put it in `static/`",
                target.display()
            );
        }
        if !is_same {
            self.write_staged(&path, content)
                .with_context(|| format!("cannot write `{}`", target.display()))?;
        }
        let planned = PlannedFile { path: path.clone(), is_staged: !is_same };
        self.files.lock().expect("no thread panics with the lock").push(planned);
        let stamp = if is_same { existing.as_ref().map(file::stamp) } else { None };
        Ok(WrittenFile { path, length: content.len() as u64, stamp })
    }

    /// On Windows and macOS, `logo.png` may be the file that an earlier build wrote as `Logo.png`.
    fn owns_in_another_letter_case(&self, path: &str) -> bool {
        let real = |path: &str| dunce::canonicalize(self.folder.join(path)).ok();
        let folded = path.to_lowercase();
        self.owned.iter().any(|owned| owned.to_lowercase() == folded && real(owned) == real(path))
    }

    /// Keeps the files that an earlier build wrote for a page, if they are all as it left them.
    pub fn keep(&self, files: &[WrittenFile]) -> bool {
        let is_there = |file: &WrittenFile| {
            self.owned.contains(&file.path) && file.stamp.is_some() && self.stamp_of(file) == file.stamp
        };
        if !files.iter().all(is_there) {
            return false;
        }
        let kept = files.iter().map(|file| PlannedFile { path: file.path.clone(), is_staged: false });
        self.files.lock().expect("no thread panics with the lock").extend(kept);
        true
    }

    fn stamp_of(&self, file: &WrittenFile) -> Option<u64> {
        self.folder.join(&file.path).symlink_metadata().ok().as_ref().map(file::stamp)
    }

    /// Moves the build into place, and removes what earlier builds wrote and this one did not.
    /// Stamps the `written` files, and gives the number of files written or removed.
    pub fn commit<'a>(mut self, written: impl Iterator<Item = &'a mut WrittenFile>) -> Result<usize> {
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        let mut files = std::mem::take(self.files.get_mut().expect("no thread panics with the lock"));
        // Pages go last, so that none refers to a script or a picture that is not there yet.
        files.sort_unstable_by(|a, b| {
            (a.path.ends_with(".html"), &a.path).cmp(&(b.path.ends_with(".html"), &b.path))
        });
        let current: BTreeSet<&str> = files.iter().map(|file| file.path.as_str()).collect();
        let stale: Vec<&str> =
            self.owned.iter().map(String::as_str).filter(|path| !current.contains(path)).collect();
        let changed: Vec<_> =
            files.iter().filter(|file| file.is_staged).map(|file| file.path.as_str()).collect();
        guard::refuse_linked_folders(&self.folder, changed.iter().chain(&stale).copied())?;

        if current.iter().any(|path| !self.owned.contains(*path)) {
            self.write_manifest(current.iter().chain(&stale).copied().collect())?;
        }
        // Stale files go first, since one may be where a folder is now needed.
        for path in stale.iter().filter(|path| guard::stays_inside(path) && !guard::KEPT.contains(path)) {
            self.remove(path)?;
        }
        let mut moved = BTreeSet::new();
        for path in &changed {
            self.move_in(path, &mut moved)
                .with_context(|| format!("cannot write `{}`", self.folder.join(path).display()))?;
        }
        if !stale.is_empty() {
            self.write_manifest(current)?;
        }

        let unstamped: Vec<_> = written.filter(|file| file.stamp.is_none()).collect();
        unstamped.into_par_iter().for_each(|file| file.stamp = self.stamp_of(file));
        Ok(changed.len() + stale.len())
    }

    /// The staging folder has the same layout as the output.
    fn write_staged(&self, path: &str, content: &[u8]) -> io::Result<()> {
        let staged = self.folder.join(STAGING).join(path);
        match fs::write(&staged, content) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                fs::create_dir_all(staged.with_file_name(""))?;
                fs::write(&staged, content)
            }
            written => written,
        }
    }

    /// Moves a staged file into place. If the output lacks one of its folders, that folder is moved whole and
    /// added to `moved`, so that its other files are skipped.
    fn move_in<'a>(&self, path: &'a str, moved: &mut BTreeSet<&'a str>) -> io::Result<()> {
        let folders = || path.match_indices('/').map(|(end, _)| &path[..end]);
        if folders().any(|folder| moved.contains(folder)) {
            return Ok(());
        }
        let outermost = folders().find(|folder| !self.folder.join(folder).exists()).unwrap_or(path);
        moved.insert(outermost);
        let (staged, target) = (self.folder.join(STAGING).join(outermost), self.folder.join(outermost));
        windows::retry_while_in_use(|| fs::rename(&staged, &target))
    }

    fn write_manifest(&self, paths: BTreeSet<&str>) -> Result<()> {
        self.write_staged(MANIFEST, &serde_json::to_vec_pretty(&paths)?)
            .and_then(|()| self.move_in(MANIFEST, &mut BTreeSet::new()))
            .with_context(|| format!("cannot write `{}`", self.folder.join(MANIFEST).display()))
    }

    /// Removes a file, and the folders that it leaves empty.
    fn remove(&self, path: &str) -> Result<()> {
        let target = self.folder.join(path);
        if !target.is_dir() {
            missing_is_fine(windows::retry_while_in_use(|| fs::remove_file(&target)))
                .with_context(|| format!("cannot remove `{}`", target.display()))?;
        }
        for folder in target.ancestors().skip(1) {
            if folder == self.folder || fs::remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        // If this fails, the next build clears the folder.
        let _ = fs::remove_dir_all(self.folder.join(STAGING));
    }
}

/// The files that casebook wrote in `folder`, apart from the manifest itself.
pub fn read_manifest(folder: &Path) -> Result<BTreeSet<String>> {
    let path = folder.join(MANIFEST);
    match fs::read(&path) {
        Ok(manifest) => serde_json::from_slice(&manifest).with_context(|| {
            format!("`{}` is damaged; delete the output folder and build again", path.display())
        }),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(BTreeSet::new()),
        Err(error) => Err(error).with_context(|| format!("cannot read `{}`", path.display())),
    }
}

/// Waits for the lock, which lasts until the file is closed.
fn lock(path: &Path) -> io::Result<fs::File> {
    // Windows cannot lock a file that is open only for appending.
    let file = fs::File::options().create(true).write(true).truncate(false).open(path)?;
    match file.lock() {
        // Some network file systems cannot lock, which is no reason not to build.
        Err(error) if error.kind() != ErrorKind::Unsupported => Err(error),
        _ => Ok(file),
    }
}

fn missing_is_fine(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(()),
        result => result,
    }
}
