//! Reads one log file into transcripts. Its diagnostics are redacted too, since they may quote the log.

pub mod folder;
pub mod ledger;
pub mod name;
pub mod side_files;

use std::io::{self, Read};

use ruzstd::decoding::StreamingDecoder;

use crate::base::diagnostic::{Code, Diagnostic, Excerpt, Place};
use crate::base::file::SourceFile;
use crate::base::limits::{self, LINE_BYTES, TRANSCRIPT_BYTES};
use crate::base::read;
use crate::redact::Redactor;
use crate::transcript::LogProblem;
use crate::transcript::formats::{self, Reading, codex};

pub const SQLITE: &[u8] = b"SQLite format 3\0";
pub const ZIP: &[u8] = b"PK\x03\x04";
/// How many bytes at the start of a file tell its format.
pub const ENOUGH_TO_DETECT: u64 = 256 * 1024;
const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";

/// Reads a log that lies in a site.
pub fn read(
    path: &str,
    bytes: Vec<u8>,
    redactor: &Redactor,
    problems: &mut Vec<Diagnostic>,
) -> Option<Reading> {
    try_read(path, bytes, formats::read, redactor, problems).map_err(|problem| problems.push(problem)).ok()
}

/// Reads a log that is being imported. With `end`, only the records before that ordinal are read, as for the
/// earlier part of a forked Codex thread.
pub fn read_for_import(
    path: &str,
    bytes: Vec<u8>,
    end: Option<i64>,
    redactor: &Redactor,
    problems: &mut Vec<Diagnostic>,
) -> Option<Reading> {
    let parse =
        |text: &str| formats::read_for_import(end.map_or(text, |end| codex::before_ordinal(text, end)));
    try_read(path, bytes, parse, redactor, problems).map_err(|problem| problems.push(problem)).ok()
}

fn try_read(
    path: &str,
    bytes: Vec<u8>,
    parse: impl Fn(&str) -> Result<Reading, LogProblem>,
    redactor: &Redactor,
    problems: &mut Vec<Diagnostic>,
) -> Result<Reading, Diagnostic> {
    /// The most warnings to report for one log. Finding the line of each costs a pass over the text.
    const MOST_WARNINGS: usize = 20;
    if bytes.starts_with(SQLITE) {
        return Err(database(path));
    }
    if bytes.starts_with(ZIP)
        && let Some(problem) = refusal_of_export(path, &bytes)
    {
        return Err(problem);
    }
    let bytes = if bytes.starts_with(ZSTD) { decompress(path, &bytes)? } else { bytes };
    check_line_lengths(path, &bytes).map_err(|problem| refusal_of_export(path, &bytes).unwrap_or(problem))?;
    let mut encoding = Vec::new();
    let text = &read::decode(path, bytes, &mut encoding)?;
    let mut reading = parse(text).map_err(|problem| diagnostic(path, text, problem, redactor))?;
    for warning in reading.warnings.drain(..).rev().take(MOST_WARNINGS).rev() {
        let warning = diagnostic(path, text, warning, redactor);
        // Drop any warning about the encoding on the same line, since a line that was cut may end inside a
        // character.
        let line = |problem: &Diagnostic| problem.place.as_ref().map(|place| place.line);
        encoding.retain(|problem| line(problem) != line(&warning));
        problems.push(warning);
    }
    problems.append(&mut encoding);
    Ok(reading)
}

/// Refuses a line that is over the limit. This runs before decoding and parsing, each of which may copy the
/// line.
fn check_line_lengths(path: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
    if bytes.len() <= LINE_BYTES {
        return Ok(());
    }
    let mut start = 0;
    for end in memchr::memchr2_iter(b'\n', b'\r', bytes).chain([bytes.len()]) {
        if end - start > LINE_BYTES {
            let message = format!("this line is longer than the limit of {}", limits::size(LINE_BYTES));
            let line = 1 + memchr::memchr_iter(b'\n', &bytes[..start]).count();
            let problem = Diagnostic::new(Code::LimitExceeded, path, message).hint(
                "shorten the output or picture that it holds; if it is a whole export, indent it with `jq .`",
            );
            return Err(Diagnostic {
                place: Some(Box::new(Place { line, column: 1, excerpt: None })),
                ..problem
            });
        }
        start = end + 1;
    }
    Ok(())
}

fn decompress(path: &str, mut compressed: &[u8]) -> Result<Vec<u8>, Diagnostic> {
    let damaged = |cause: &dyn std::fmt::Display| {
        Diagnostic::new(Code::DamagedTranscript, path, format!("the zstd compression is damaged: {cause}"))
            .hint("copy the log again")
    };
    let mut bytes = Vec::new();
    // A log that was appended to holds several frames.
    while !compressed.is_empty() {
        let frame = StreamingDecoder::new(&mut compressed).map_err(|error| damaged(&error))?;
        let room = TRANSCRIPT_BYTES - bytes.len();
        frame.take(room as u64 + 1).read_to_end(&mut bytes).map_err(|error| match error.kind() {
            io::ErrorKind::OutOfMemory => read::unreadable(path, &error),
            _ => damaged(&error),
        })?;
        if bytes.len() > TRANSCRIPT_BYTES {
            let limit = limits::size(TRANSCRIPT_BYTES);
            let message = format!("the file decompresses to more than the limit of {limit}");
            return Err(Diagnostic { message, ..read::too_large(path, TRANSCRIPT_BYTES) });
        }
    }
    Ok(bytes)
}

/// The diagnostic for a log that lies among the cases, where it would otherwise be passed over in silence or
/// published whole.
pub fn misplaced(path: &str) -> Diagnostic {
    let message = "this is a log, but is not among the transcripts, so it is not read";
    Diagnostic::new(Code::MisplacedTranscript, path, message)
        .hint("move it to `content/transcripts/`, or out of the site and use `casebook import`")
}

pub fn starts_like_log(file: &SourceFile) -> bool {
    file.name().ends_with(".jsonl.zst")
        || read::decode(&file.path, start_of(file), &mut Vec::new())
            .is_ok_and(|start| formats::is_log(&start))
}

fn start_of(file: &SourceFile) -> Vec<u8> {
    let mut start = Vec::new();
    let opened = std::fs::File::open(&file.location);
    let _ = opened.and_then(|opened| opened.take(ENOUGH_TO_DETECT).read_to_end(&mut start));
    start
}

/// What kind of export these bytes are the start of, if any.
pub fn export_in(bytes: &[u8]) -> Option<&'static str> {
    if bytes.starts_with(ZIP) {
        return Some("a ZIP, which may hold a whole account or workspace");
    }
    let start = bytes[..bytes.len().min(ENOUGH_TO_DETECT as usize)].to_vec();
    let start = read::decode("", start, &mut Vec::new()).ok()?;
    formats::is_account_export(&start).then_some("the export of a whole account")
}

/// The bytes of a log in the site. If the file is too large because it is an export, the error says to import
/// it.
pub fn bytes(file: &SourceFile) -> Result<Vec<u8>, Diagnostic> {
    read::bytes(file, TRANSCRIPT_BYTES)
        .map_err(|problem| refusal_of_export(&file.path, &start_of(file)).unwrap_or(problem))
}

fn refusal_of_export(path: &str, bytes: &[u8]) -> Option<Diagnostic> {
    let LogProblem { code, message, hint, .. } = formats::refusal(export_in(bytes)?);
    Some(Diagnostic { hint, ..Diagnostic::new(code, path, message) })
}

pub fn database(path: &str) -> Diagnostic {
    Diagnostic::new(
        Code::DatabaseInContent,
        path,
        "this is a database, which may hold credentials as well as conversations",
    )
    .hint("move it out of the site, then run `casebook import PATH --list` to pick a conversation from it")
}

pub fn diagnostic(path: &str, text: &str, problem: LogProblem, redactor: &Redactor) -> Diagnostic {
    /// A longer line is not searched for secrets, and so is not shown.
    const LONGEST_QUOTED: usize = 16 * 1024;
    let place = problem.offset.map(|offset| {
        let offset = text.floor_char_boundary(offset);
        let start = text[..offset].rfind('\n').map_or(0, |end| end + 1);
        let line = text[start..].lines().next().unwrap_or_default();
        // A line that was cut may end in part of a secret, too short to recognise.
        let is_cut = matches!(problem.code, Code::PartialLine | Code::TruncatedExport | Code::SkippedDamage)
            || offset == start + line.len()
            || line.contains('\0');
        let is_safe = !is_cut && line.len() <= LONGEST_QUOTED && redactor.text(line) == line;
        let excerpt = is_safe.then(|| Excerpt::new(line, offset - start..offset - start + 1));
        Box::new(Place { excerpt, ..Place::after(&text[..offset]) })
    });
    Diagnostic {
        place,
        hint: problem.hint,
        ..Diagnostic::new(problem.code, path, redactor.text(&problem.message))
    }
}
