//! A log that is being imported, read from wherever it lies.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::limits::TRANSCRIPT_BYTES;
use crate::base::read;
use crate::logs;
use crate::logs::side_files::SideFiles;
use crate::redact::Redactor;
use crate::transcript::formats::{self, Reading, claude_code};

/// `path` may be `-`, for standard input. With `end`, only the records before that ordinal are read.
pub fn read(
    path: &Path,
    end: Option<i64>,
    redactor: &Redactor,
    problems: &mut Vec<Diagnostic>,
) -> Option<Reading> {
    let name = if path == "-" { "standard input".into() } else { path.display().to_string() };
    let mut found = Vec::new();
    let mut reading = match bytes(path, &name) {
        Ok(bytes) => logs::read_for_import(&name, bytes, end, redactor, &mut found),
        Err(problem) => {
            found.push(problem);
            None
        }
    };
    problems.extend(found.into_iter().map(with_hint_for_import));
    if let Some(reading) = &mut reading
        && let Ok(path) = std::path::absolute(path)
        && path.is_file()
    {
        SideFiles::default().complete(reading, &path, Path::new(""));
    }
    reading
}

pub fn bytes(path: &Path, name: &str) -> Result<Vec<u8>, Diagnostic> {
    if path == "-" {
        return read::limited(name, std::io::stdin().lock(), 0, TRANSCRIPT_BYTES);
    }
    let file = fs::File::open(path).map_err(|error| read::unreadable(name, &error))?;
    let length = path.metadata().map_or(0, |about| about.len().min(TRANSCRIPT_BYTES as u64) as usize);
    read::limited(name, file, length, TRANSCRIPT_BYTES)
}

/// The usual hints are for a file in the site, which its owner can move out or delete.
fn with_hint_for_import(problem: Diagnostic) -> Diagnostic {
    let is_about_site = problem.hint.as_deref().is_some_and(|hint| hint.contains("content/transcripts/"));
    let hint = match problem.code {
        Code::UnknownFormat if is_about_site => {
            format!("name a log in one of these formats: {}", formats::names())
        }
        Code::EmptyTranscript => "export the conversation again".into(),
        Code::NotText => {
            "name a log that is UTF-8 text or compressed with zstd; unpack an archive first".into()
        }
        Code::UnreadableFile => "check that it exists and that you may read it".into(),
        Code::DatabaseInContent => "give the database's path, since it cannot be read from a pipe".into(),
        Code::ExportInContent if problem.hint.as_deref() == Some(formats::IMPORT_INSTEAD) => {
            "give the path of the whole export, as a ZIP, a folder or one file; a pipe will not do".into()
        }
        Code::SkippedDamage => "no message's number depends on it".into(),
        _ => return problem,
    };
    problem.hint(hint)
}

/// The first bytes of a file. A pipe has none to spare.
pub fn head(path: &Path, length: u64) -> Vec<u8> {
    let mut head = Vec::new();
    if path.is_file() {
        let _ = fs::File::open(path).and_then(|file| file.take(length).read_to_end(&mut head));
    }
    head
}

/// As much of a file as tells its format.
pub fn start(path: &Path) -> String {
    read::decode("", head(path, logs::ENOUGH_TO_DETECT), &mut Vec::new()).unwrap_or_default()
}

pub fn is_database(path: &Path) -> bool {
    head(path, logs::SQLITE.len() as u64) == logs::SQLITE
}

/// The session that a log of Claude Code's belongs to, which its first lines tell.
pub fn claude_session(path: &Path) -> Option<String> {
    let start = BufReader::new(fs::File::open(path).ok()?.take(logs::ENOUGH_TO_DETECT));
    start.lines().map_while(Result::ok).find_map(|line| claude_code::session_id(&line))
}

/// Whether a file is named after a conversation, or opens with its ID.
pub fn mentions(path: &Path, id: &str) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().contains(id))
        || memchr::memmem::find(&head(path, 1024), id.as_bytes()).is_some()
}
