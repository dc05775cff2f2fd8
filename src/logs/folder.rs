//! The folder `content/transcripts/`: which of its files are logs, and what they are called.

use std::path::Path;

use super::{side_files, starts_like_log};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::file::SourceFile;
use crate::base::slug;
use crate::config::{self, Config};

pub const FOLDER: &str = "content/transcripts/";

/// Whether a file in the folder is something other than a log: a note, a picture, or something
/// that a tool keeps beside its logs.
pub fn is_side_file(file: &SourceFile) -> bool {
    let name = file.name().to_ascii_lowercase();
    if is_read_with_log(file) || name.ends_with("-wal") || name.ends_with("-shm") {
        return true;
    }
    // A README is a note even if it starts like a log, since it may show an example of one.
    let is_note = name == "readme" || (name.starts_with("readme.") && !name.contains(".json"));
    is_note || ((name.starts_with("readme") || is_in_session_folder(file)) && !starts_like_log(file))
}

/// Whether a file may be read as part of some log.
fn is_read_with_log(file: &SourceFile) -> bool {
    file.is_picture()
        || file.name() == side_files::THREAD_NAMES
        || file.name().to_ascii_lowercase().ends_with(".meta.json")
        || file.path.contains("/tool-results/")
}

/// Claude Code keeps workflows and notes in a folder that is named like the session's log.
fn is_in_session_folder(file: &SourceFile) -> bool {
    let is_agent = file.name().starts_with("agent-") && file.name().contains(".jsonl");
    let mut folders = file.location.ancestors().skip(1).take(file.path[FOLDER.len()..].matches('/').count());
    let is_session = |folder: &Path| {
        folder.join("subagents/workflows").is_dir()
            || ["jsonl", "jsonl.zst"].iter().any(|ending| folder.with_added_extension(ending).is_file())
    };
    !is_agent && folders.any(is_session)
}

/// The name that a file gives its transcript.
pub fn name_of(file_name: &str) -> String {
    slug::segment(stem(file_name))
}

/// A file's name or path without `.json`, `.jsonl.zst` or the like.
pub fn stem(file_name: &str) -> &str {
    let name = file_name.strip_suffix(".zst").unwrap_or(file_name);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Reports settings that name no transcript. The name is most likely mistyped, and what they were meant to
/// keep back would then go out.
pub fn check_settings(config: &Config, names: &[&str], problems: &mut Vec<Diagnostic>) {
    for (key, settings) in &config.transcripts.named {
        if names.contains(&key.as_str()) || names.contains(&slug::segment(key).as_str()) {
            continue;
        }
        let table = format!("`[transcripts.named.{key}]`");
        let problem = if config.transcripts.is_restriction(settings) {
            let message = format!("{table} limits what is published, but names no transcript");
            Diagnostic::new(Code::UnusedRestriction, config::FILE, message)
        } else {
            Diagnostic::new(Code::UnusedConfig, config::FILE, format!("{table} names no transcript"))
        };
        let otherwise = "correct the name, or remove the table once the log and its subagents are gone";
        problems.push(problem.suggest(key, names.iter().copied(), otherwise));
    }
}
