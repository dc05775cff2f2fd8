//! One conversation read from its source, with its subagents and its earlier part.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use super::database::Database;
use super::session::{Location, Session};
use super::{discover, export, log_file};
use crate::base::diagnostic::Diagnostic;
use crate::logs::folder::stem;
use crate::logs::{self, side_files};
use crate::redact::Redactor;
use crate::transcript::formats::{Numbering, Reading};
use crate::transcript::{Message, Relation, Transcript};

/// A conversation as its tool recorded it.
pub struct Conversation {
    pub transcript: Transcript,
    pub numbering: Numbering,
    /// Its subagents, and its earlier part if it has one.
    pub children: Vec<Self>,
}

/// Reads a conversation and those that belong to it.
pub struct ConversationLoader<'a> {
    pub redactor: &'a Redactor,
    /// The subagents that no conversation has claimed yet.
    pub subagents: Vec<&'a Session>,
    pub problems: Vec<Diagnostic>,
    /// The IDs of the earlier parts that could not be found.
    pub missing: Vec<String>,
    /// The logs that have been read as earlier parts, which guards against a circle of them.
    pub visited: Vec<PathBuf>,
}

impl ConversationLoader<'_> {
    pub fn read(&mut self, session: &Session) -> Result<Option<Reading>> {
        match &session.location {
            Location::File(path) => Ok(log_file::read(path, None, self.redactor, &mut self.problems)),
            Location::Export { path, entry } => {
                Ok(export::read(path, entry, self.redactor, &mut self.problems))
            }
            Location::Database { path, is_version_2 } => {
                let export = Database::open(path)?
                    .export(session, *is_version_2)
                    .map_err(|error| anyhow!("cannot read `{}`: {error}", path.display()))?;
                let name = format!("{} ({})", path.display(), session.id);
                Ok(logs::read(&name, export.into_bytes(), self.redactor, &mut self.problems))
            }
        }
    }

    /// The conversation that a person started, from its reading and where that came from.
    pub fn gather(&mut self, reading: Reading, location: &Location) -> Result<Conversation> {
        let mut conversation = self.with_subagents(reading)?;
        loop {
            let called = conversation.called();
            let Some(position) =
                self.subagents.iter().position(|session| called.contains(&session.id.as_str()))
            else {
                break;
            };
            conversation.children.extend(self.claim(position)?);
        }
        if let Location::File(path) = location {
            self.add_earlier_part(&mut conversation, path)?;
        }
        Ok(conversation)
    }

    /// Adds the subagents that are named after this conversation.
    fn with_subagents(&mut self, reading: Reading) -> Result<Conversation> {
        let Reading { transcript, subagents, numbering, .. } = reading;
        let mut children = Vec::new();
        for transcript in subagents {
            children.push(Conversation { transcript, numbering, children: Vec::new() });
        }
        let calls = transcript.messages.iter().flat_map(Message::calls).filter(|call| !call.sibling);
        let called: Vec<_> = calls.filter_map(|call| call.subagent.as_deref()).collect();
        loop {
            // Called ones first, so that a subagent's subagent is claimed by the one that called it.
            let by_call = self.subagents.iter().position(|session| called.contains(&session.id.as_str()));
            let by_parent =
                || self.subagents.iter().position(|session| session.parent == transcript.header.id);
            let Some(position) = by_call.or_else(by_parent) else { break };
            children.extend(self.claim(position)?);
        }
        Ok(Conversation { transcript, numbering, children })
    }

    /// Reads a subagent, and takes it off the list so that it is not read twice.
    fn claim(&mut self, position: usize) -> Result<Option<Conversation>> {
        let session = self.subagents.remove(position);
        self.subagents.retain(|copy| copy.id != session.id);
        self.read(session)?.map(|reading| self.with_subagents(reading)).transpose()
    }

    /// A forked or reverted Codex thread holds only what came after. The rest is in another log.
    fn add_earlier_part(&mut self, conversation: &mut Conversation, log: &Path) -> Result<()> {
        let Some(earlier) = &mut conversation.transcript.header.earlier else { return Ok(()) };
        if conversation.numbering == Numbering::Stored {
            return Ok(());
        }
        self.visited.extend(dunce::canonicalize(log));
        let id = earlier.id.clone();
        // A reverted thread has the ID of its earlier part, and the two must be told apart.
        earlier.id = format!("earlier-{id}");
        let Some(path) = self.find_log(&id, log) else {
            self.missing.push(id);
            return Ok(());
        };
        let Some(mut reading) = log_file::read(&path, earlier.end, self.redactor, &mut self.problems) else {
            return Ok(());
        };
        let header = &mut reading.transcript.header;
        (header.id, header.relation) = (Some(earlier.id.clone()), Some(Relation::EarlierPart));
        header.title = header.title.take().map(|title| format!("{title} (earlier part)"));
        // Whatever it stops in the middle of will never be finished.
        for message in &mut reading.transcript.messages {
            message.unfinished = false;
        }
        conversation.children.push(self.gather(reading, &Location::File(path))?);
        Ok(())
    }

    /// The log with this ID, among those of Codex's folder or else beside `near`.
    fn find_log(&self, id: &str, near: &Path) -> Option<PathBuf> {
        let near = dunce::canonicalize(near).ok()?;
        let folders: Vec<_> = near.ancestors().skip(1).collect();
        let mut beside = discover::logs_in(folders.first()?, 1);
        beside.retain(|path| !self.visited.contains(path));
        let mut all = beside.clone();
        if let Some(home) = side_files::codex_home(&folders) {
            all.extend(
                discover::CODEX_FOLDERS
                    .iter()
                    .flat_map(|name| discover::logs_in(&home.join(name), usize::MAX)),
            );
        }
        all.retain(|path| !self.visited.contains(path));
        let by_name = all.into_iter().find(|path| stem(&path.to_string_lossy()).ends_with(id));
        // A log that was renamed is still known by its header, if it is the first of its thread.
        let is_first_of_thread = |path: &PathBuf| {
            log_file::mentions(path, id)
                && log_file::read(path, None, self.redactor, &mut Vec::new()).is_some_and(|reading| {
                    let header = reading.transcript.header;
                    header.id.as_deref() == Some(id) && header.earlier.is_none_or(|earlier| earlier.id != id)
                })
        };
        by_name.or_else(|| beside.into_iter().find(is_first_of_thread))
    }
}

impl Conversation {
    /// The IDs of the conversations that its calls started, and those that theirs did.
    fn called(&self) -> Vec<&str> {
        let mut called: Vec<_> = self.transcript.subagents().collect();
        for child in &self.children {
            called.extend(child.called());
        }
        called
    }
}
