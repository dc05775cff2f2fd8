//! Works out the files that an import changes, and then writes them.

use std::collections::HashSet;
use std::{fs, io};

use anyhow::{Context, Result, anyhow};

use super::conflict::{self, RetiredNumber};
use super::conversation::Conversation;
use super::filter::MessageFilter;
use super::folder::Folder;
use super::incoming::IncomingTranscript;
use super::merge;
use super::request::Request;
use super::restore::Restorer;
use super::stored::StoredTranscript;
use crate::base::read;
use crate::config::Config;
use crate::logs::folder::FOLDER;
use crate::redact::{KnownSecrets, Redactor, placeholder};
use crate::store::subagent_name;
use crate::transcript::formats::casebook;
use crate::transcript::{Attachment, Message, Number, Part};

/// What an import did to one transcript.
#[derive(Default)]
pub struct ImportReport {
    pub path: String,
    pub messages: usize,
    pub added: usize,
    pub completed: usize,
    /// Stored messages from which a newly known secret was taken.
    pub scrubbed: usize,
    /// Stored messages in which something that had been replaced needlessly was put back.
    pub restored: usize,
    /// Whether the file had a merge conflict, which is now settled.
    pub had_conflict: bool,
    pub retired: Vec<RetiredNumber>,
    /// Stored messages that were left as they are, though the log says something else.
    pub differing: Vec<Number>,
    pub outside_range: usize,
    /// Placeholders in the lines that were added or completed.
    pub redactions: usize,
    pub pictures_stored: usize,
    pub pictures_left_out: usize,
    /// The name as it may be printed, if it holds a secret.
    pub hidden_name: Option<String>,
}

/// Gives a report for the conversation, and then one for each transcript that belongs to it.
/// `is_public` says that `name` may go out, which a new file's header then records.
pub fn import(
    Request { config, redactor, filter, .. }: &Request,
    folder: &Folder,
    name: &str,
    is_public: bool,
    conversation: Conversation,
) -> Result<Vec<ImportReport>> {
    let (incoming, secrets) = IncomingTranscript::new(conversation, redactor);
    let mut plan = ImportPlan {
        folder,
        config,
        redactor,
        public_name: is_public.then_some(name),
        secrets,
        restorer: Restorer::default(),
        called: HashSet::new(),
        files: Vec::new(),
        reports: Vec::new(),
    };
    let pairing = plan.pair(name, FOLDER, incoming)?;
    plan.add(pairing, filter)?;
    // A parent is planned after its children, so it never refers to a file that is not there.
    for (path, content) in &plan.files {
        folder.write(path, content)?;
    }
    plan.reports.reverse();
    Ok(plan.reports)
}

struct ImportPlan<'a> {
    folder: &'a Folder,
    config: &'a Config,
    redactor: &'a Redactor,
    public_name: Option<&'a str>,
    /// The secrets that were found anywhere in the conversation.
    secrets: KnownSecrets,
    restorer: Restorer,
    /// The IDs of the subagents that a stored message starts.
    called: HashSet<String>,
    /// Paths are relative to the site's root.
    files: Vec<(String, Vec<u8>)>,
    reports: Vec<ImportReport>,
}

/// A picture in a message, and where it is to be kept, relative to the transcript.
struct PendingPicture {
    message: Number,
    file: String,
    bytes: Vec<u8>,
}

/// A transcript of the log, under its frozen numbers, with what the site has of it.
struct Pairing {
    name: String,
    stored: StoredTranscript,
    is_new: bool,
    /// Its children are in `children`.
    incoming: IncomingTranscript,
    children: Vec<Self>,
    report: ImportReport,
}

/// The folder that a path is in, with a `/` at its end.
fn folder_of(path: &str) -> &str {
    path.trim_end_matches(|c| c != '/')
}

impl ImportPlan<'_> {
    /// Pairs `incoming` and its children with their files. A file that is new will be in `new_folder`.
    fn pair(&mut self, name: &str, new_folder: &str, mut incoming: IncomingTranscript) -> Result<Pairing> {
        let path = self.folder.stored_path(name).unwrap_or_else(|| format!("{new_folder}{name}.jsonl"));
        let mut report =
            ImportReport { path, hidden_name: self.secrets.hidden_in_name(name), ..ImportReport::default() };
        let found = self.read(&mut report, incoming.header.title.as_deref())?;
        let is_new = found.is_none();
        let mut stored = found.unwrap_or_default();
        if is_new {
            stored.record.public_name = self.public_name == Some(name);
        }
        merge::number(&mut stored, &mut incoming, self.config.transcripts.first(name))
            .with_context(|| format!("cannot import into `{}`", report.path))?;
        self.restorer.survey(name, &stored, &incoming);

        let mut children = Vec::new();
        for child in std::mem::take(&mut incoming.children) {
            let Some(id) = &child.header.id else { continue };
            children.push(self.pair(&subagent_name(name, id), folder_of(&report.path), child)?);
        }
        Ok(Pairing { name: name.to_owned(), stored, is_new, incoming, children, report })
    }

    fn add(&mut self, pairing: Pairing, filter: &MessageFilter) -> Result<()> {
        let Pairing { name, mut stored, incoming, children, mut report, is_new: _ } = pairing;
        let IncomingTranscript { header, mut log, .. } = incoming;
        let ranges = filter.ranges(&Vec::from_iter(log.iter().map(|logged| &logged.message)))?;
        report.restored = self.restorer.restore(&name, &mut stored, &log);

        let pictures: Vec<_> =
            log.iter_mut().flat_map(|logged| name_pictures(&name, &mut logged.message)).collect();
        let changes = merge::store(&mut stored, header, log, &ranges);
        let written = [&changes.added[..], &changes.completed].concat();
        let mut report = ImportReport {
            messages: stored.lines.len(),
            added: changes.added.len(),
            completed: changes.completed.len(),
            differing: changes.differing,
            outside_range: changes.outside,
            redactions: written
                .iter()
                .map(|number| placeholder::find(&stored.lines[number].text).count())
                .sum(),
            ..report
        };
        self.add_pictures(&name, &mut stored, pictures, &written, &mut report);
        self.add_children(&name, &mut stored, children)?;
        self.files.push((report.path.clone(), stored.into_text().into_bytes()));
        self.reports.push(report);
        Ok(())
    }

    fn add_pictures(
        &mut self,
        name: &str,
        stored: &mut StoredTranscript,
        pictures: Vec<PendingPicture>,
        written: &[Number],
        report: &mut ImportReport,
    ) {
        let (are_kept, were_kept) = (self.config.transcripts.exposure(name).images, stored.record.pictures);
        stored.record.pictures |= are_kept;
        for PendingPicture { message, file, bytes } in pictures {
            let path = format!("{}{file}", folder_of(&report.path));
            let is_shown = stored.lines.get(&message).is_some_and(|line| line.text.contains(&file));
            // Once pictures are being stored, one that is missing was deleted on purpose.
            let is_deleted = were_kept && !written.contains(&message);
            if !is_shown || is_deleted || self.folder.path(&path).exists() {
                continue;
            }
            if are_kept {
                report.pictures_stored += 1;
                self.files.push((path, bytes));
            } else {
                report.pictures_left_out += 1;
            }
        }
    }

    /// With ranges, only the subagents that a kept message starts are wanted, and theirs in turn.
    fn add_children(
        &mut self,
        name: &str,
        parent: &mut StoredTranscript,
        mut children: Vec<Pairing>,
    ) -> Result<()> {
        let calls = parent.lines.values().flat_map(|line| line.message.calls());
        self.called.extend(calls.filter_map(|call| call.subagent.clone()));
        let mut untouched = parent.record.subagents.clone();
        loop {
            let is_wanted = |child: &Pairing| {
                let is_called = child.incoming.header.id.as_ref().is_some_and(|id| self.called.contains(id));
                parent.record.ranges.is_empty() || is_called
            };
            let Some(position) = children.iter().position(is_wanted) else { break };
            let mut child = children.remove(position);
            let id = child.incoming.header.id.clone().unwrap_or_default();
            untouched.retain(|other| *other != id);
            if !parent.record.subagents.contains(&id) {
                parent.record.subagents.push(id);
            } else if child.is_new {
                // Its owner deleted it.
                continue;
            }
            child.incoming.header.parent = Some(parent.header.id.clone().unwrap_or_default());
            self.add(child, &MessageFilter::default())?;
        }
        for id in untouched {
            self.scrub(&subagent_name(name, &id))?;
        }
        Ok(())
    }

    /// Takes the secrets that are known now out of a child that the source no longer has.
    fn scrub(&mut self, name: &str) -> Result<()> {
        let Some(path) = self.folder.stored_path(name) else { return Ok(()) };
        let mut report = ImportReport { path, ..ImportReport::default() };
        let Some(stored) = self.read(&mut report, None)? else { return Ok(()) };
        for id in &stored.record.subagents {
            self.scrub(&subagent_name(name, id))?;
        }
        if report.scrubbed > 0 || report.had_conflict {
            report.messages = stored.lines.len();
            self.files.push((report.path.clone(), stored.into_text().into_bytes()));
            self.reports.push(report);
        }
        Ok(())
    }

    /// The file that `report` is about, if it exists, with any conflict settled and the known secrets
    /// taken out.
    fn read(
        &self,
        report: &mut ImportReport,
        logged_title: Option<&str>,
    ) -> Result<Option<StoredTranscript>> {
        let path = &report.path;
        let location = self.folder.path(path);
        let bytes = match fs::read(&location) {
            // A link that leads nowhere may still stand for frozen numbers.
            Err(error) if error.kind() == io::ErrorKind::NotFound && !location.is_symlink() => {
                return Ok(None);
            }
            read => read.with_context(|| format!("cannot read `{path}`"))?,
        };
        let text = read::decode(path, bytes, &mut Vec::new())
            .map_err(|problem| anyhow!("`{path}`: {}", problem.message))?;
        report.had_conflict =
            casebook::is_own_format(&text) && casebook::first_conflict_marker(&text).is_some();
        let mut stored;
        if report.had_conflict {
            (stored, report.retired) = conflict::settle(path, &text, logged_title)
                .with_context(|| format!("cannot settle the merge conflict in `{path}`"))?;
        } else {
            stored = StoredTranscript::parse(path, &text)?;
        }
        report.scrubbed = stored.redact(self.redactor, &self.secrets);
        Ok(Some(stored))
    }
}

/// Gives each picture its place beside the transcript. The place is recorded even when pictures
/// are off, so that turning them on and importing again needs no message to be rewritten.
fn name_pictures(name: &str, message: &mut Message) -> Vec<PendingPicture> {
    let mut pictures = Vec::new();
    for part in &mut message.parts {
        if let Part::File(attachment) = part
            && let Attachment { file, picture: Some(picture), .. } = &mut **attachment
        {
            let path =
                format!("{name}.pictures/{}-{}.{}", message.number, pictures.len() + 1, picture.extension);
            *file = Some(path.clone());
            pictures.push(PendingPicture {
                message: message.number,
                file: path,
                bytes: picture.bytes.clone(),
            });
        }
    }
    pictures
}
