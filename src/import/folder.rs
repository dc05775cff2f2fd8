//! The folder of transcripts, held by one import at a time.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::log_file;
use crate::base::file::SourceFile;
use crate::base::lock::FileLock;
use crate::logs::folder::{FOLDER, is_side_file, name_of};
use crate::transcript::formats::casebook::{self, ConflictMarker};
use crate::transcript::{Range, json};
use crate::workspace::listing;

/// The lock's file, in the site's root. It is hidden, so a build that runs meanwhile does not read it.
const LOCK: &str = ".casebook-import-lock";
/// Starts the name of a file that is being written.
const TEMPORARY: &str = ".import";
const RANDOM_LETTERS: usize = 6;

pub struct Folder {
    root: PathBuf,
    /// The logs that were there when it was locked, by their transcripts' names.
    found: HashMap<String, Vec<SourceFile>>,
    _lock: FileLock,
}

/// A transcript that an import wrote, as far as its header tells.
pub struct ImportedHeader {
    pub name: String,
    pub id: Option<String>,
    pub numbers: String,
    /// The numbers that it keeps. With no ranges, it keeps every message.
    pub ranges: Vec<Range>,
}

impl Folder {
    /// Calls `on_wait` before it waits for another import.
    pub fn lock(root: &Path, on_wait: impl Fn()) -> Result<Self> {
        let path = root.join(LOCK);
        let lock = FileLock::acquire(&path, on_wait)
            .with_context(|| format!("cannot write `{}`", path.display()))?;
        let mut folder = Self { root: root.to_owned(), found: HashMap::new(), _lock: lock };
        folder.remove_leftovers();
        for file in folder.logs() {
            folder.found.entry(name_of(file.name())).or_default().push(file);
        }
        Ok(folder)
    }

    /// Nobody else is writing, so a temporary file is that of an import that was killed.
    fn remove_leftovers(&self) {
        for entry in WalkDir::new(self.root.join(FOLDER)).into_iter().flatten() {
            let name = entry.file_name().to_string_lossy();
            let letters = name.strip_prefix(TEMPORARY).unwrap_or_default();
            if letters.len() == RANDOM_LETTERS && letters.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    /// `path` is relative to the site's root.
    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    /// Where the transcript with this name is stored, if it is: in the usual place, or wherever below the
    /// folder its owner has moved it.
    pub fn stored_path(&self, name: &str) -> Option<String> {
        let usual = format!("{FOLDER}{name}.jsonl");
        if self.path(&usual).symlink_metadata().is_ok() {
            return Some(usual);
        }
        let is_stored = |file: &&SourceFile| {
            file.extension() == "jsonl" && casebook::is_own_format(&log_file::start(&file.location))
        };
        Some(self.named(name).iter().find(is_stored)?.path.clone())
    }

    /// The logs, raw or imported, that had this name before the import began.
    pub fn named(&self, name: &str) -> &[SourceFile] {
        self.found.get(name).map_or(&[], Vec::as_slice)
    }

    /// The files that are transcripts, raw or imported.
    fn logs(&self) -> Vec<SourceFile> {
        let mut files = listing::files(&self.root, FOLDER, &mut Vec::new());
        files.retain(|file| !is_side_file(file));
        files
    }

    /// The imported conversations that a person started.
    pub fn imported(&self) -> Vec<ImportedHeader> {
        let mut imported = Vec::new();
        for file in self.logs().iter().filter(|file| file.extension() == "jsonl") {
            let Ok(opened) = File::open(&file.location) else { continue };
            let mut lines = io::BufReader::new(opened).lines().map_while(Result::ok);
            let Some(line) = lines.find(|line| ConflictMarker::of(line).is_none()) else { continue };
            let header = json::opening(&line);
            if header["casebook"].exists() && !file.name().contains("--") {
                let (id, numbers) = (header["id"].string(), header["numbers"].text().to_owned());
                let ranges = serde_json::from_value(header["ranges"].to_value()).unwrap_or_default();
                imported.push(ImportedHeader { name: name_of(file.name()), id, numbers, ranges });
            }
        }
        imported
    }

    /// Writes beside the target and renames, so that the file is either old or new, and never partial.
    pub fn write(&self, path: &str, content: &[u8]) -> Result<()> {
        // A symbolic link stays, and the file that it leads to is replaced.
        let target = dunce::canonicalize(self.path(path)).unwrap_or_else(|_| self.path(path));
        if fs::read(&target).is_ok_and(|old| old == content) {
            return Ok(());
        }
        let write = || {
            let folder = target.parent().unwrap_or(&self.root);
            fs::create_dir_all(folder)?;
            let mut builder = tempfile::Builder::new();
            let mut temporary = builder
                .prefix(TEMPORARY)
                .rand_bytes(RANDOM_LETTERS)
                .make_in(folder, |path| File::create_new(path))?;
            if let Ok(old) = target.metadata() {
                temporary.as_file().set_permissions(old.permissions())?;
            }
            temporary.write_all(content)?;
            temporary.as_file().sync_all()?;
            temporary.persist(&target).map(drop).map_err(|failure| failure.error)
        };
        write().with_context(|| format!("cannot write `{}`", target.display()))
    }
}
