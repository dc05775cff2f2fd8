//! What a tool keeps outside its log: long outputs, which call started which subagent, and titles.
//!
//! A log names these files, and a log is not trusted. So only a file's name is taken from it, and
//! that is looked for in the conversation's own folder alone.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::base::limits::{LINE_BYTES, TRANSCRIPT_BYTES};
use crate::base::{file, read};
use crate::transcript::formats::{Numbering, Reading, claude_code, codex, cursor};
use crate::transcript::{Message, Part, Picture, Transcript, json};

/// Where Codex keeps the names of threads.
pub const THREAD_NAMES: &str = "session_index.jsonl";

/// The folder in which Cursor keeps the logs of one project.
pub const CURSOR_LOGS: &str = "agent-transcripts";

/// Reads the side files of one log.
#[derive(Default)]
pub struct SideFiles {
    /// Every path that was looked at, with its stamp at the time, so that the cache can tell when to read the
    /// log again.
    pub consulted: BTreeMap<PathBuf, Option<u64>>,
}

/// Codex's own folder, if one of the `folders` above a log is where it keeps logs.
pub fn codex_home<'a>(folders: &[&'a Path]) -> Option<&'a Path> {
    let holds_logs = |folder: &Path| folder.ends_with("sessions") || folder.ends_with("archived_sessions");
    folders.windows(2).find(|pair| holds_logs(pair[0])).map(|pair| pair[1])
}

impl SideFiles {
    /// Adds what the side files hold to a reading of the file `log`. None is sought above `top`.
    pub fn complete(&mut self, reading: &mut Reading, log: &Path, top: &Path) {
        if reading.numbering == Numbering::Stored {
            return;
        }
        let folders: Vec<_> = log.ancestors().skip(1).take_while(|folder| folder.starts_with(top)).collect();
        match reading.transcript.header.source.as_deref() {
            Some(claude_code::NAME) => {
                for session in self.session_folders(&reading.transcript, log, &folders) {
                    for transcript in reading.transcripts_mut() {
                        self.add_saved_outputs(transcript, &session);
                        self.link_subagents(transcript, &session);
                    }
                }
            }
            Some(codex::NAME) => self.name_thread(&mut reading.transcript, &folders),
            Some(cursor::NAME) => identify_by_place(&mut reading.transcript, log, &folders),
            _ => {}
        }
    }

    /// Reads the pictures that `import` put beside a transcript. One that is missing, or is not in
    /// the transcript's folder, shows as left out.
    pub fn add_pictures(&mut self, transcript: &mut Transcript, log: &Path) {
        for part in transcript.messages.iter_mut().flat_map(|message| &mut message.parts) {
            if let Part::File(attachment) = part
                && let Some(path) = &attachment.file
            {
                attachment.picture = self.picture(log, path);
            }
        }
    }

    fn picture(&mut self, log: &Path, path: &str) -> Option<Picture> {
        let folder = dunce::canonicalize(log.parent()?).ok()?;
        self.consult(&folder.join(path));
        let location = dunce::canonicalize(folder.join(path)).ok()?;
        if !location.starts_with(&folder) || !location.is_file() {
            return None;
        }
        self.consult(&location);
        Picture::new(read::limited(path, fs::File::open(location).ok()?, 0, TRANSCRIPT_BYTES).ok()?)
    }

    fn consult(&mut self, path: &Path) {
        self.consulted.entry(path.to_owned()).or_insert_with(|| file::settled_stamp(path));
    }

    /// The folders that may hold a Claude Code session's side files. Such a folder lies beside the session's
    /// log, and holds the logs of its subagents.
    fn session_folders(&mut self, transcript: &Transcript, log: &Path, folders: &[&Path]) -> Vec<PathBuf> {
        let header = &transcript.header;
        if header.parent.is_some()
            && let Some(pair) = folders.windows(2).find(|pair| pair[0].ends_with("subagents"))
        {
            return vec![pair[1].to_owned()];
        }
        let Some(beside) = folders.first() else { return Vec::new() };
        let stem = log.file_name().and_then(OsStr::to_str).and_then(|name| name.split(".jsonl").next());
        let id = header.parent.as_deref().or(header.id.as_deref());
        let mut sessions: Vec<_> =
            [stem, id].into_iter().flatten().filter_map(|name| self.child(beside, name)).collect();
        sessions.dedup();
        sessions
    }

    /// The entry of `folder` with this name, unless the name is a path or the entry a symbolic link.
    fn child(&mut self, folder: &Path, name: &str) -> Option<PathBuf> {
        if Path::new(name).file_name() != Some(OsStr::new(name)) {
            return None;
        }
        let path = folder.join(name);
        self.consult(&path);
        if path.symlink_metadata().ok()?.is_symlink() { None } else { Some(path) }
    }

    fn add_saved_outputs(&mut self, transcript: &mut Transcript, session: &Path) {
        let Some(folder) = self.child(session, "tool-results") else { return };
        for call in transcript.messages.iter_mut().flat_map(Message::calls_mut).filter(|call| call.preview) {
            if let Some(name) = claude_code::saved_file(&call.output)
                && let Some(text) = self.child(&folder, name).and_then(|path| read(&path))
            {
                let output = claude_code::saved_output(name, text);
                call.stub = Some(std::mem::replace(&mut call.output, output));
                call.preview = false;
            }
        }
    }

    /// Links calls to the subagents that they started. `agent-ID.meta.json` names the call for the subagent
    /// `ID`.
    fn link_subagents(&mut self, transcript: &mut Transcript, session: &Path) {
        let calls = transcript.messages.iter_mut().flat_map(Message::calls_mut);
        let unlinked: Vec<_> = calls.filter(|call| call.id.is_some() && call.subagent.is_none()).collect();
        if unlinked.is_empty() {
            return;
        }
        let Some(folder) = self.child(session, "subagents") else { return };

        let mut agents = HashMap::new();
        for entry in WalkDir::new(folder).sort_by_file_name().into_iter().flatten() {
            self.consult(entry.path());
            let name = entry.file_name().to_string_lossy();
            if let Some(agent) = name.strip_prefix("agent-").and_then(|rest| rest.strip_suffix(".meta.json"))
                && entry.file_type().is_file()
                && let Some(text) = read(entry.path())
                && let Some(call) = json::opening(&text)["toolUseId"].string()
            {
                agents.insert(call, agent.to_owned());
            }
        }
        for call in unlinked {
            if let Some(agent) = call.id.as_ref().and_then(|id| agents.get(id)) {
                call.link_sibling(agent);
            }
        }
    }

    fn name_thread(&mut self, transcript: &mut Transcript, folders: &[&Path]) {
        let header = &mut transcript.header;
        let mut places = folders.first().copied().into_iter().chain(codex_home(folders));
        if let Some(index) = places.find_map(|folder| read(&self.child(folder, THREAD_NAMES)?))
            && let Some(name) = header.id.as_deref().and_then(|id| codex::thread_name(&index, id))
        {
            header.title = Some(name);
        }
    }
}

/// Takes a Cursor transcript's ID and parent from its path: `ID/ID.jsonl`, or under `ID/subagents/` for a
/// subagent.
fn identify_by_place(transcript: &mut Transcript, log: &Path, folders: &[&Path]) {
    let Some(id) = log.file_stem().and_then(OsStr::to_str) else { return };
    match folders {
        [own, session, ..] if own.ends_with("subagents") => {
            cursor::identify(transcript, id, session.file_name().and_then(OsStr::to_str));
        }
        [own, ..] if own.ends_with(id) || own.ends_with(CURSOR_LOGS) => {
            cursor::identify(transcript, id, None)
        }
        _ => {}
    }
}

fn read(path: &Path) -> Option<String> {
    if !path.is_file() {
        return None;
    }
    let bytes = read::limited("", fs::File::open(path).ok()?, 0, LINE_BYTES).ok()?;
    // Not `read::decode`, which would change the carriage returns that terminal output needs.
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
