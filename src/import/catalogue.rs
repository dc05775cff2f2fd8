//! The conversations that a source offers.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::conversation::{Conversation, ConversationLoader};
use super::database::Database;
use super::filter::ThreadLink;
use super::project::Project;
use super::session::Session;
use super::{discover, export, log_file};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::{ansi, display, slug};
use crate::logs::folder::stem;
use crate::redact::Redactor;
use crate::text::excerpt;
use crate::transcript::Transcript;
use crate::transcript::formats::{self, Reading};

pub struct SessionCatalogue<'a> {
    redactor: &'a Redactor,
    /// Newest first.
    sessions: Vec<Session>,
    /// When the source is a single log, what it holds.
    single: Option<Reading>,
    /// Whether they come from the tools' own folders, which hold those of every project.
    pub is_of_tools: bool,
    /// The files that might have been logs, and hold no conversation.
    pub passed_over: Vec<PathBuf>,
    pub problems: Vec<Diagnostic>,
}

/// A session as it was read, with the problems that reading it met.
pub struct LoadedConversation {
    /// Absent if any part of it could not be read.
    pub conversation: Option<Conversation>,
    pub problems: Vec<Diagnostic>,
    /// The redacted IDs of the earlier parts that could not be found.
    pub missing: Vec<String>,
}

impl<'a> SessionCatalogue<'a> {
    /// `source` is a path, `-` or a tool's name. With none, every tool's folder is looked in.
    /// With `wanted`, as for [`Self::find`], other conversations may be left out.
    pub fn open(source: Option<&Path>, wanted: Option<&str>, redactor: &'a Redactor) -> Result<Self> {
        let Some(path) = source else { return Self::of_tools(None, wanted, redactor) };
        let tool = discover::TOOLS.iter().find(|tool| path.as_os_str() == tool.name);
        let mut catalogue = Self::empty(redactor);
        if tool.is_none_or(|tool| tool.yields_to_path && path.exists()) {
            catalogue.add_path(path)?;
        }
        match tool {
            Some(tool) if catalogue.sessions.is_empty() => Self::of_tools(Some(tool.name), wanted, redactor),
            _ => Ok(catalogue.sorted()),
        }
    }

    /// The conversations in the usual folders of the tool with this name, or of every tool.
    pub fn of_tools(name: Option<&str>, wanted: Option<&str>, redactor: &'a Redactor) -> Result<Self> {
        let (mut logs, mut of_other_sessions) = (Vec::new(), Vec::new());
        let mut places = Vec::new();
        for tool in discover::TOOLS.iter().filter(|tool| name.is_none_or(|name| name == tool.name)) {
            for place in (tool.places)() {
                for log in (tool.logs)(&place) {
                    let is_other =
                        tool.name == "claude" && wanted.is_some_and(|id| is_of_other_session(&log, id));
                    if is_other { &mut of_other_sessions } else { &mut logs }.push(log);
                }
                places.push(place.display().to_string());
            }
        }
        let mut catalogue = Self { is_of_tools: true, ..Self::empty(redactor) };
        catalogue.add(&logs)?;
        if wanted.is_some_and(|id| catalogue.has_one_with_id(id)) {
            catalogue.add_called(of_other_sessions)?;
        } else {
            catalogue.add(&of_other_sessions)?;
        }
        if catalogue.sessions.is_empty() {
            let places = display::list(places.iter().map(String::as_str));
            bail!("found no conversations in {places}; name a log file or a database");
        }
        Ok(catalogue.sorted())
    }

    /// Whether [`Self::find`] can choose by ID alone, and so needs no other conversation's title.
    fn has_one_with_id(&self, wanted: &str) -> bool {
        self.sessions.iter().any(|session| session.id == wanted)
            || self.offered().iter().filter(|session| session.id.starts_with(wanted)).count() == 1
    }

    /// Adds those of `logs` that are named after a subagent which a session here calls. A resumed or
    /// forked session calls subagents that were logged under another session's ID.
    fn add_called(&mut self, mut logs: Vec<PathBuf>) -> Result<()> {
        loop {
            let called: HashSet<_> =
                self.sessions.iter().flat_map(|session| &session.called).map(String::as_str).collect();
            let is_called = |log: &mut PathBuf| {
                let name = log.file_name().unwrap_or_default().to_string_lossy();
                stem(&name).strip_prefix("agent-").is_some_and(|id| called.contains(id))
            };
            let next: Vec<_> = logs.extract_if(.., is_called).collect();
            if next.is_empty() {
                return Ok(());
            }
            self.add(&next)?;
        }
    }

    fn empty(redactor: &'a Redactor) -> Self {
        Self {
            redactor,
            sessions: Vec::new(),
            single: None,
            is_of_tools: false,
            passed_over: Vec::new(),
            problems: Vec::new(),
        }
    }

    fn sorted(mut self) -> Self {
        self.sessions.sort_by_key(|session| Reverse((session.updated.or(session.started), session.messages)));
        self
    }

    fn add_path(&mut self, path: &Path) -> Result<()> {
        if path.is_dir() {
            self.add_folder(path)
        } else if log_file::is_database(path) {
            self.add(&[path.to_owned()])
        } else if path != "-" && export::is_export(path) {
            self.sessions = export::sessions(path, self.redactor, &mut self.problems);
            Ok(())
        } else if path == "-" || path.exists() {
            self.add_single(path)
        } else {
            let tools = display::list(discover::tool_names());
            bail!("there is no file `{}`, and it is not one of {tools}", path.display())
        }
    }

    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        self.sessions = export::channels(folder, self.redactor, &mut self.problems);
        let mut logs = discover::logs_in(folder, usize::MAX);
        logs.extend(discover::markdown_logs_in(folder));
        if !self.sessions.is_empty() {
            logs.retain(|path| !export::is_part_of_slack(path));
        }
        self.add(&logs)?;
        // With nothing else to offer, a file such as an export's manifest tells what to get instead.
        if self.sessions.is_empty()
            && let Some(path) = logs.iter().find(|path| formats::is_unreadable(&log_file::start(path)))
        {
            log_file::read(path, None, self.redactor, &mut self.problems);
        }
        Ok(())
    }

    /// Adds the conversations in these files. One that cannot be read is passed over with a
    /// problem noted, unless it is simply not a log.
    fn add(&mut self, paths: &[PathBuf]) -> Result<()> {
        let look = |path: &PathBuf| {
            if log_file::is_database(path) {
                return Ok((Database::open(path)?.sessions(path)?, Vec::new()));
            }
            let mut problems = Vec::new();
            let sessions = if export::is_export(path) {
                export::sessions(path, self.redactor, &mut problems)
            } else {
                let reading = log_file::read(path, None, self.redactor, &mut problems);
                Vec::from_iter(reading.map(|reading| Session::of_log(&reading, path)))
            };
            let not_logs = [Code::EmptyTranscript, Code::UnknownFormat, Code::ExportInContent];
            problems.retain(|problem| problem.is_error() && !not_logs.contains(&problem.code));
            Ok((sessions.into_iter().filter(|session| session.messages > 0).collect(), problems))
        };
        let found: Vec<(Vec<Session>, _)> = paths.par_iter().map(look).collect::<Result<_>>()?;
        for (path, (sessions, problems)) in paths.iter().zip(found) {
            if sessions.is_empty() && problems.is_empty() {
                self.passed_over.push(path.clone());
            }
            self.sessions.extend(sessions.into_iter().filter(|session| !session.is_approval_review));
            self.problems.extend(problems);
        }
        Ok(())
    }

    /// Adds one log, and those near it that may be its subagents'.
    fn add_single(&mut self, path: &Path) -> Result<()> {
        let Some(reading) = log_file::read(path, None, self.redactor, &mut self.problems) else {
            return Ok(());
        };
        if path != "-" {
            self.add(&near(path, &reading.transcript))?;
            self.sessions.retain(|session| session.parent.is_some());
        }
        self.sessions.push(Session { parent: None, ..Session::of_log(&reading, path) });
        self.single = Some(reading);
        Ok(())
    }

    /// The conversations that a person started, each once.
    pub fn offered(&self) -> Vec<&Session> {
        let mut newest = HashMap::<&str, &Session>::new();
        let mut offered = Vec::new();
        for session in self.sessions.iter().filter(|session| session.parent.is_none()) {
            let first = *newest.entry(&session.id).or_insert(session);
            if std::ptr::eq(first, session) || !first.supersedes(session) {
                offered.push(session);
            }
        }
        offered
    }

    pub fn is_single_log(&self) -> bool {
        self.single.is_some()
    }

    /// The conversation of this project that was active last.
    pub fn latest(&self, project: &Project) -> Result<&Session> {
        let offered = self.offered();
        let mut own = project.sessions(&offered);
        // A database lists a session as soon as it is opened.
        own.retain(|session| session.messages > 0);
        match own.first() {
            Some(latest) => Ok(latest),
            None => bail!(
                "found {}, but none that took place in `{}`; run this in the project's folder, with `--root` for the site, or see them with `--list` and choose one with `--session ID`",
                display::count(offered.len(), "conversation"),
                self.redactor.text(&project.root.to_string_lossy())
            ),
        }
    }

    /// The session with this ID or title, or the only one whose ID or title starts so.
    pub fn find(&self, wanted: &str) -> Result<&Session> {
        if let Some(exact) = self.sessions.iter().find(|session| session.id == wanted) {
            return Ok(exact);
        }
        let mut by_id = self.offered();
        by_id.retain(|session| session.id.starts_with(wanted));
        if by_id.is_empty() {
            by_id.extend(self.sessions.iter().filter(|session| session.id.starts_with(wanted)));
        }
        let plain = |title: &str| excerpt::clip(title.trim_start_matches('#'), usize::MAX).to_lowercase();
        let title = plain(wanted.trim_end_matches('…'));
        let mut by_title = self.offered();
        by_title.retain(|session| !title.is_empty() && plain(session.description()).starts_with(&title));
        let has_whole_title = by_title.iter().any(|session| plain(session.description()) == title);
        if has_whole_title {
            by_title.retain(|session| plain(session.description()) == title);
        }
        match (&by_id[..], &by_title[..]) {
            ([only], _) | ([], [only]) => Ok(only),
            (_, [only]) if has_whole_title => Ok(only),
            ([], []) => {
                bail!("no conversation has an ID or a title that starts with `{wanted}`; `--list` shows them")
            }
            ([], several) => bail!("`{wanted}` fits several titles; choose one by its ID: {}", ids(several)),
            (several, _) => bail!("`{wanted}` is the start of several IDs: {}", ids(several)),
        }
    }

    /// The channel that a thread is in.
    pub fn with_thread(&self, thread: &ThreadLink) -> Result<&Session> {
        let offered = self.offered();
        if let Some(named) = offered.iter().find(|session| Some(&session.id) == thread.channel.as_ref()) {
            return Ok(named);
        }
        match &export::channels_with(&offered, thread.sent)[..] {
            [only] => Ok(only),
            [] => bail!("no Slack channel there has a message from {}, which `--thread` names", thread.sent),
            several => {
                bail!("several channels have that message; choose one with `--session`: {}", ids(several))
            }
        }
    }

    /// Reads a session with all that belongs to it.
    pub fn into_conversation(mut self, session: &Session) -> Result<LoadedConversation> {
        let Some(single) = self.single.take() else { return self.read(session) };
        // What is wrong with the logs that lie beside a single one is a reason to refuse it.
        let problems = std::mem::take(&mut self.problems);
        self.load(session, session.parent.is_none().then_some(single), problems)
    }

    /// Like [`Self::into_conversation`], for one of many.
    pub fn read(&self, session: &Session) -> Result<LoadedConversation> {
        self.load(session, None, Vec::new())
    }

    /// `reading` is the session's own log, if that has been read.
    fn load(
        &self,
        session: &Session,
        reading: Option<Reading>,
        problems: Vec<Diagnostic>,
    ) -> Result<LoadedConversation> {
        let subagents = self.sessions.iter().filter(|other| other.parent.is_some() && other.id != session.id);
        let mut loader = ConversationLoader {
            redactor: self.redactor,
            subagents: subagents.collect(),
            problems,
            missing: Vec::new(),
            visited: Vec::new(),
        };
        let reading = match reading {
            Some(reading) => Some(reading),
            None => loader.read(session)?,
        };
        let mut conversation =
            reading.map(|reading| loader.gather(reading, &session.location)).transpose()?;
        if loader.problems.iter().any(Diagnostic::is_error) {
            conversation = None;
        }
        let missing = loader.missing.iter().map(|id| ansi::plain(&self.redactor.text(id)).into_owned());
        Ok(LoadedConversation { conversation, missing: missing.collect(), problems: loader.problems })
    }
}

/// Whether a log of Claude Code's is plainly neither the session whose ID starts with `wanted`, nor
/// part of it.
fn is_of_other_session(log: &Path, wanted: &str) -> bool {
    !log.file_name().unwrap_or_default().to_string_lossy().contains(wanted)
        && log_file::claude_session(log).is_some_and(|id| !id.starts_with(wanted))
}

fn ids(sessions: &[&Session]) -> String {
    display::list(sessions.iter().map(|session| session.id.as_str()))
}

/// The logs in a folder named after this one, and those beside it that its calls name.
fn near(log: &Path, transcript: &Transcript) -> Vec<PathBuf> {
    let folder = log.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    let mut near = Vec::new();
    let id = transcript.header.id.as_deref().map(slug::segment);
    let wanted: Vec<_> = transcript.subagents().collect();
    // A subagent is known by its parent's ID, or by a call. Without either, a folder of that name is unrelated.
    let may_have_subagents = id.is_some() || !wanted.is_empty();
    for name in log.file_stem().map(Path::new).into_iter().chain(id.as_deref().map(Path::new)) {
        if may_have_subagents && name != "" && folder.join(name).is_dir() {
            near.extend(discover::logs_in(&folder.join(name), usize::MAX));
        }
    }
    // Cursor keeps the log itself in that folder.
    if log
        .file_stem()
        .is_some_and(|stem| std::path::absolute(folder).is_ok_and(|folder| folder.ends_with(stem)))
    {
        near.extend(discover::logs_in(&folder.join("subagents"), 1));
    }
    let is_wanted = |other: &PathBuf| wanted.iter().any(|id| log_file::mentions(other, id));
    near.extend(discover::logs_in(folder, 1).into_iter().filter(is_wanted));
    near.sort();
    near.dedup();
    near.retain(|other| other.file_name() != log.file_name());
    near
}
