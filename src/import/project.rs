//! The folder that a conversation took place in, and whether that is the project at hand.
//!
//! A log's folder is only ever compared as text, and never opened.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use percent_encoding::percent_decode_str;
use sha2::{Digest, Sha256};

use super::discover::VSCODE_LOGS;
use super::log_file;
use super::session::Session;
use crate::logs::side_files::CURSOR_LOGS;
use crate::transcript::formats::WorkingFolder;
use crate::transcript::json;

/// The project that casebook is being run in.
pub struct Project {
    /// The git repository around the current folder, or else the current folder.
    pub root: PathBuf,
    is_repository: bool,
    /// The current folder and those above it that could be a project, nearest first.
    candidates: Vec<PathBuf>,
}

impl Project {
    pub fn current() -> Result<Self> {
        let here = env::current_dir().context("cannot tell which folder this is")?;
        // The home folder is above every project, and may be a repository of its owner's settings.
        let home = canonical(&env::home_dir().unwrap_or_default());
        // On Windows the current folder is not canonical. It is kept as it is, since logs spell it so too.
        let is_too_wide = |folder: &Path| {
            let folder = canonical(folder);
            home.starts_with(&folder) || folder.parent().is_none()
        };
        let mut candidates = Vec::new();
        for folder in here.ancestors().take_while(|folder| *folder == here || !is_too_wide(folder)) {
            candidates.push(folder.to_owned());
            if !is_too_wide(folder) && folder.join(".git").exists() {
                return Ok(Self { root: folder.to_owned(), is_repository: true, candidates });
            }
        }
        Ok(Self { root: here, is_repository: false, candidates })
    }

    /// Those of `sessions` that took place anywhere in the repository. Outside one, those of the
    /// nearest folder that has any.
    pub fn sessions<'a>(&self, sessions: &[&'a Session]) -> Vec<&'a Session> {
        let matching = |is_wanted: &dyn Fn(&Path) -> bool| -> Vec<&Session> {
            let wanted = sessions.iter().filter(|session| session.project.as_deref().is_some_and(is_wanted));
            wanted.copied().collect()
        };
        if self.is_repository {
            return matching(&|folder| folder.starts_with(&self.root));
        }
        for candidate in &self.candidates {
            let found = matching(&|folder| folder == candidate);
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }
}

fn canonical(folder: &Path) -> PathBuf {
    dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned())
}

/// The path of the folder that the log at `log` says it was written in, if that can be told.
pub fn path_of(folder: &WorkingFolder, log: &Path) -> Option<PathBuf> {
    let hash = match folder {
        WorkingFolder::Path(path) => return Some(path.into()),
        WorkingFolder::Sha256(hash) => hash,
    };
    // A hash cannot be undone, but a guess can be tested. Newer releases of Gemini CLI note the path
    // beside the folder of logs.
    let here = env::current_dir().unwrap_or_default();
    if let Some(guess) = here.ancestors().find(|guess| sha256(guess) == *hash) {
        return Some(guess.to_owned());
    }
    let note = log.ancestors().find(|folder| folder.ends_with("chats"))?.with_file_name(".project_root");
    if !note.is_file() {
        return None;
    }
    Some(fs::read_to_string(note).ok()?.lines().next()?.into())
}

/// The project of a log that names none. Editors keep the logs of each project in a folder of its own.
pub fn by_place(log: &Path) -> Option<PathBuf> {
    if let Some(folder) = log.parent().filter(|folder| folder.ends_with(VSCODE_LOGS)) {
        return vscode_folder(&folder.with_file_name("workspace.json"));
    }
    // Cursor names the folder after the project's path, with hyphens for all but letters and digits.
    // That cannot be undone, so the folders around the current one are tested against it.
    let named = log.ancestors().find(|folder| folder.ends_with(CURSOR_LOGS))?.parent()?.file_name()?;
    let here = env::current_dir().ok()?;
    here.ancestors().find(|guess| ascii_words(guess) == ascii_words(Path::new(named))).map(Path::to_owned)
}

fn ascii_words(path: &Path) -> Vec<String> {
    let path = path.to_string_lossy().to_ascii_lowercase();
    path.split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// VS Code notes the address of the folder that was open, or of the file that lists several.
fn vscode_folder(note: &Path) -> Option<PathBuf> {
    const LONGEST: u64 = 16 * 1024;
    let note = String::from_utf8(log_file::head(note, LONGEST)).ok()?;
    let note = json::opening(&note);
    let address = note["folder"].as_str().or(note["workspace"].as_str())?;
    let (scheme, rest) = address.split_once("://")?;
    let rest = percent_decode_str(rest).decode_utf8().ok()?;
    let (host, path) = rest.split_at(rest.find('/')?);
    let path = match scheme {
        "file" if host.is_empty() => local_path(path),
        "file" => local_path(&format!("//{rest}")),
        // The window was on WSL, on another machine or in a container.
        "vscode-remote" => PathBuf::from(path),
        _ => return None,
    };
    let folder = if note["folder"].exists() { &path } else { path.parent()? };
    let is_in_container = env::current_dir().is_ok_and(|here| here.starts_with(folder));
    Some(folder_of_container(host).filter(|_| !is_in_container).unwrap_or_else(|| folder.to_owned()))
}

/// The folder on the host that a development container was opened from. The container's name holds it
/// in hexadecimal, alone or in JSON.
fn folder_of_container(name: &str) -> Option<PathBuf> {
    let digits = name.strip_prefix("dev-container+")?.split('@').next()?;
    let byte = |at: usize| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
    let text = String::from_utf8((0..digits.len()).step_by(2).map(byte).collect::<Option<_>>()?).ok()?;
    let path = if text.starts_with('{') { json::opening(&text)["hostPath"].string()? } else { text };
    Some(local_path(&path))
}

/// A path that VS Code wrote, as this system spells it.
fn local_path(path: &str) -> PathBuf {
    // Windows calls a folder of WSL `//wsl.localhost/Ubuntu/srv` or `//wsl$/Ubuntu/srv`.
    let slashed = path.replace('\\', "/");
    if !cfg!(windows)
        && let Some(rest) = slashed.strip_prefix("//wsl.localhost/").or(slashed.strip_prefix("//wsl$/"))
        && let Some((_distribution, inside)) = rest.split_once('/')
    {
        return Path::new("/").join(inside);
    }
    // An address has a slash before a drive: `file:///c%3A/work`.
    if path.get(2..3) == Some(":") { path.trim_start_matches('/').into() } else { path.into() }
}

fn sha256(path: &Path) -> String {
    Sha256::digest(path.to_string_lossy().as_bytes()).iter().map(|byte| format!("{byte:02x}")).collect()
}
