//! The conversations that a source offers, and one of them read with its subagents.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use jiff::Timestamp;
use rayon::prelude::*;

use super::database::Database;
use super::discover;
use crate::diagnostic::Diagnostic;
use crate::limits::TRANSCRIPT_BYTES;
use crate::load::{log, text};
use crate::redact::Redactor;
use crate::transcript::formats::{Numbering, Reading};
use crate::transcript::{Message, Transcript};

/// A conversation that could be imported. Its text is not redacted yet.
#[derive(Clone, Debug)]
pub struct Session {
    pub id: String,
    pub title: String,
    pub parent: Option<String>,
    pub updated: Option<Timestamp>,
    pub messages: usize,
    pub location: Location,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    /// A log, or with `-`, standard input.
    File(PathBuf),
    Database {
        path: PathBuf,
        is_version_2: bool,
    },
}

/// A conversation as its tool recorded it, with those that it started.
pub struct Conversation {
    pub transcript: Transcript,
    pub numbering: Numbering,
    pub subagents: Vec<Self>,
}

pub struct Catalogue<'a> {
    redactor: &'a Redactor,
    /// Newest first.
    sessions: Vec<Session>,
    /// When the source is a single log, what it holds.
    single: Option<Reading>,
    pub problems: Vec<Diagnostic>,
}

impl<'a> Catalogue<'a> {
    /// `source` is a path, `-` or a tool's name. With none, every tool's folder is looked in.
    pub fn open(source: Option<&Path>, redactor: &'a Redactor) -> Result<Self> {
        let mut catalogue = Self { redactor, sessions: Vec::new(), single: None, problems: Vec::new() };
        let tools: Vec<_> = discover::TOOLS
            .into_iter()
            .filter(|tool| source.is_none_or(|source| source.as_os_str() == *tool))
            .collect();
        match source.filter(|_| tools.is_empty()) {
            None => {
                catalogue.add(&tools.iter().flat_map(|tool| discover::logs(tool)).collect::<Vec<_>>())?;
                if catalogue.sessions.is_empty() {
                    let places: Vec<_> = tools
                        .iter()
                        .flat_map(|tool| discover::places(tool))
                        .map(|place| place.display().to_string())
                        .collect();
                    bail!(
                        "found no conversations in {}; name a log file or a database",
                        crate::words::list(places.iter().map(String::as_str))
                    );
                }
            }
            Some(path) if path.is_dir() => catalogue.add(&discover::logs_in(path, usize::MAX))?,
            Some(path) if is_database(path) => catalogue.add(&[path.to_owned()])?,
            Some(path) if path == "-" || path.exists() => catalogue.add_single(path)?,
            Some(path) => bail!(
                "there is no file `{}`, and it is not one of {}",
                path.display(),
                crate::words::list(discover::TOOLS)
            ),
        }
        catalogue.sessions.sort_by_key(|session| std::cmp::Reverse(session.updated));
        Ok(catalogue)
    }

    /// Adds the conversations in these files. One that cannot be read is passed over with a
    /// problem noted, unless it is simply not a log.
    fn add(&mut self, paths: &[PathBuf]) -> Result<()> {
        use crate::diagnostic::Code::{EmptyTranscript, UnknownFormat};
        let look = |path: &PathBuf| {
            if is_database(path) {
                return Ok((Database::open(path)?.sessions(path)?, Vec::new()));
            }
            let mut problems = Vec::new();
            let session = read_file(path, self.redactor, &mut problems)
                .map(|reading| describe(&reading.transcript, path));
            problems.retain(|problem| {
                problem.is_error() && ![EmptyTranscript, UnknownFormat].contains(&problem.code)
            });
            Ok((Vec::from_iter(session.filter(|session| session.messages > 0)), problems))
        };
        for (sessions, problems) in paths.par_iter().map(look).collect::<Result<Vec<_>>>()? {
            self.sessions.extend(sessions);
            self.problems.extend(problems);
        }
        Ok(())
    }

    /// Adds one log, and those near it that may be its subagents'.
    fn add_single(&mut self, path: &Path) -> Result<()> {
        let Some(reading) = read_file(path, self.redactor, &mut self.problems) else { return Ok(()) };
        if path != "-" {
            let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
            let own_folders = [
                path.file_stem().map(PathBuf::from),
                reading.transcript.header.id.as_ref().map(|id| crate::slug::segment(id).into()),
            ];
            let own_folders = own_folders
                .into_iter()
                .flatten()
                .filter(|name| !name.as_os_str().is_empty())
                .map(|name| folder.join(name))
                .filter(|own| own.is_dir());
            let mut near: Vec<_> = own_folders.flat_map(|own| discover::logs_in(&own, usize::MAX)).collect();
            let wanted: Vec<_> = reading.transcript.subagents().collect();
            near.extend(
                discover::logs_in(folder, 1)
                    .into_iter()
                    .filter(|other| wanted.iter().any(|id| mentions(other, id))),
            );
            near.sort();
            near.dedup();
            near.retain(|other| other.file_name() != path.file_name());
            self.add(&near)?;
            self.sessions.retain(|session| session.parent.is_some());
        }
        self.sessions.push(Session { parent: None, ..describe(&reading.transcript, path) });
        self.single = Some(reading);
        Ok(())
    }

    /// The conversations that a person started.
    pub fn offered(&self) -> Vec<&Session> {
        self.sessions.iter().filter(|session| session.parent.is_none()).collect()
    }

    pub fn is_single_log(&self) -> bool {
        self.single.is_some()
    }

    /// The session with this ID, or the only one whose ID starts so.
    pub fn find(&self, id: &str) -> Result<&Session> {
        let mut matches: Vec<_> = self.sessions.iter().filter(|session| session.id.starts_with(id)).collect();
        if matches.iter().any(|session| session.parent.is_none())
            && matches.iter().all(|session| session.id != id)
        {
            matches.retain(|session| session.parent.is_none());
        }
        match matches.iter().find(|session| session.id == id).map_or(&matches[..], std::slice::from_ref) {
            [only] => Ok(only),
            [] => bail!("no conversation has an ID that starts with `{id}`; `--list` shows them"),
            many => bail!(
                "`{id}` is the start of several IDs: {}",
                crate::words::list(many.iter().map(|session| session.id.as_str()))
            ),
        }
    }

    /// Reads a session and its subagents. If any cannot be read, there is none, and a problem.
    pub fn read(mut self, session: &Session) -> Result<(Option<Conversation>, Vec<Diagnostic>)> {
        // What is wrong with other logs is no reason to refuse this one, unless they lie beside it.
        if !self.is_single_log() {
            self.problems.clear();
        }
        self.sessions.retain(|other| other.parent.is_some() && other.id != session.id);
        let is_the_single = session.parent.is_none();
        let reading = match self.single.take().filter(|_| is_the_single) {
            Some(reading) => Some(reading),
            None => self.reading(session)?,
        };
        let conversation = reading.map(|reading| self.with_subagents(reading)).transpose()?;
        Ok((conversation.filter(|_| !self.problems.iter().any(Diagnostic::is_error)), self.problems))
    }

    fn reading(&mut self, session: &Session) -> Result<Option<Reading>> {
        Ok(match &session.location {
            Location::File(path) => read_file(path, self.redactor, &mut self.problems),
            Location::Database { path, is_version_2 } => {
                let export = Database::open(path)?
                    .export(session, *is_version_2)
                    .map_err(|error| anyhow!("cannot read `{}`: {error}", path.display()))?;
                log::read(
                    &format!("{} ({})", path.display(), session.id),
                    export.into_bytes(),
                    self.redactor,
                    &mut self.problems,
                )
            }
        })
    }

    /// Each session is taken from the catalogue as it is read, so none is read twice.
    fn with_subagents(&mut self, reading: Reading) -> Result<Conversation> {
        let Reading { transcript, subagents, numbering, .. } = reading;
        let mut subagents: Vec<_> = subagents
            .into_iter()
            .map(|transcript| Conversation { transcript, numbering, subagents: Vec::new() })
            .collect();
        let called: Vec<_> = transcript.subagents().collect();
        // Called ones first, so that a subagent's subagent is claimed by the one that called it.
        let next = |sessions: &[Session]| {
            let named_parent = || {
                sessions
                    .iter()
                    .position(|session| session.parent.is_some() && session.parent == transcript.header.id)
            };
            sessions.iter().position(|session| called.contains(&session.id.as_str())).or_else(named_parent)
        };
        while let Some(position) = next(&self.sessions) {
            let session = self.sessions.remove(position);
            self.sessions.retain(|copy| copy.id != session.id);
            if let Some(reading) = self.reading(&session)? {
                subagents.push(self.with_subagents(reading)?);
            }
        }
        Ok(Conversation { transcript, numbering, subagents })
    }
}

fn read_file(path: &Path, redactor: &Redactor, problems: &mut Vec<Diagnostic>) -> Option<Reading> {
    let name = if path == "-" { "standard input".into() } else { path.display().to_string() };
    let bytes = if path == "-" {
        text::read_limited(&name, std::io::stdin().lock(), 0, TRANSCRIPT_BYTES)
    } else {
        let length = path.metadata().map_or(0, |about| about.len().min(TRANSCRIPT_BYTES as u64) as usize);
        fs::File::open(path)
            .map_err(|error| text::unreadable(&name, &error))
            .and_then(|file| text::read_limited(&name, file, length, TRANSCRIPT_BYTES))
    };
    log::read(&name, bytes.map_err(|problem| problems.push(problem)).ok()?, redactor, problems)
}

fn describe(transcript: &Transcript, path: &Path) -> Session {
    let first_prompt = || {
        transcript
            .messages
            .iter()
            .filter(|message| message.is_prompt())
            .flat_map(Message::texts)
            .next()
            .map(str::to_owned)
    };
    let header = &transcript.header;
    Session {
        id: header
            .id
            .clone()
            .unwrap_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy().into_owned()),
        title: header.title.clone().or_else(first_prompt).unwrap_or_default(),
        parent: header.parent.clone(),
        updated: transcript
            .messages
            .iter()
            .filter_map(|message| message.time)
            .max()
            .or_else(|| path.metadata().ok()?.modified().ok()?.try_into().ok()),
        messages: transcript.messages.len(),
        location: Location::File(path.to_owned()),
    }
}

/// The first bytes of a file. A pipe has none to spare.
fn head(path: &Path, length: u64) -> Vec<u8> {
    let mut head = Vec::new();
    if path.is_file() {
        let _ = fs::File::open(path).and_then(|file| file.take(length).read_to_end(&mut head));
    }
    head
}

fn is_database(path: &Path) -> bool {
    head(path, log::SQLITE.len() as u64) == log::SQLITE
}

/// Whether a file is named after a conversation, or opens with its ID.
fn mentions(path: &Path, id: &str) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().contains(id))
        || memchr::memmem::find(&head(path, 1024), id.as_bytes()).is_some()
}
