//! Works out the files that an import changes, and then writes them.

use std::collections::HashSet;
use std::{fs, io};

use anyhow::{Context, Result, anyhow};

use super::conversation::Conversation;
use super::filter::MessageFilter;
use super::folder::Folder;
use super::incoming::IncomingTranscript;
use super::merge;
use super::request::Request;
use super::stored::StoredTranscript;
use crate::base::read;
use crate::config::Config;
use crate::logs::folder::FOLDER;
use crate::redact::{Known, Redactor, placeholder};
use crate::store::subagent_name;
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
        called: HashSet::new(),
        files: Vec::new(),
        reports: Vec::new(),
    };
    plan.add(name, incoming, filter)?;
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
    secrets: Known,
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

fn path_of(name: &str) -> String {
    format!("{FOLDER}{name}.jsonl")
}

impl ImportPlan<'_> {
    fn add(&mut self, name: &str, mut incoming: IncomingTranscript, filter: &MessageFilter) -> Result<()> {
        let path = path_of(name);
        let mut stored = self.stored(&path)?.unwrap_or_else(|| {
            let mut new = StoredTranscript::default();
            new.record.public_name = self.public_name == Some(name);
            new
        });
        let scrubbed = stored.redact(self.redactor, &self.secrets);
        merge::number(&stored, &mut incoming, self.config.transcripts.first(name))
            .with_context(|| format!("cannot import into `{path}`"))?;
        let ranges = filter.ranges(&Vec::from_iter(incoming.log.iter().map(|logged| &logged.message)))?;

        let IncomingTranscript { header, mut log, children, .. } = incoming;
        let pictures: Vec<_> =
            log.iter_mut().flat_map(|logged| name_pictures(name, &mut logged.message)).collect();
        let changes = merge::store(&mut stored, header, log, &ranges);
        let written = [&changes.added[..], &changes.completed].concat();
        let mut report = ImportReport {
            path,
            messages: stored.lines.len(),
            added: changes.added.len(),
            completed: changes.completed.len(),
            scrubbed,
            differing: changes.differing,
            outside_range: changes.outside,
            redactions: written
                .iter()
                .map(|number| placeholder::find(&stored.lines[number].text).count())
                .sum(),
            hidden_name: self.secrets.hidden_in_name(name),
            ..ImportReport::default()
        };
        self.add_pictures(name, &mut stored, pictures, &written, &mut report);
        self.add_children(name, &mut stored, children)?;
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
            let path = format!("{FOLDER}{file}");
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
        mut children: Vec<IncomingTranscript>,
    ) -> Result<()> {
        let calls = parent.lines.values().flat_map(|line| line.message.calls());
        self.called.extend(calls.filter_map(|call| call.subagent.clone()));
        let mut untouched = parent.record.subagents.clone();
        loop {
            let is_wanted = |child: &IncomingTranscript| {
                child
                    .header
                    .id
                    .as_ref()
                    .is_some_and(|id| parent.record.ranges.is_empty() || self.called.contains(id))
            };
            let Some(position) = children.iter().position(is_wanted) else { break };
            let mut child = children.remove(position);
            let id = child.header.id.clone().unwrap_or_default();
            let child_name = subagent_name(name, &id);
            untouched.retain(|other| *other != id);
            if !parent.record.subagents.contains(&id) {
                parent.record.subagents.push(id);
            } else if !self.folder.path(&path_of(&child_name)).exists() {
                // Its owner deleted it.
                continue;
            }
            child.header.parent = Some(parent.header.id.clone().unwrap_or_default());
            self.add(&child_name, child, &MessageFilter::default())?;
        }
        for id in untouched {
            self.scrub(&subagent_name(name, &id))?;
        }
        Ok(())
    }

    /// Takes the secrets that are known now out of a child that the source no longer has.
    fn scrub(&mut self, name: &str) -> Result<()> {
        let path = path_of(name);
        let Some(mut stored) = self.stored(&path)? else { return Ok(()) };
        for id in stored.record.subagents.clone() {
            self.scrub(&subagent_name(name, &id))?;
        }
        let scrubbed = stored.redact(self.redactor, &self.secrets);
        if scrubbed > 0 {
            self.reports.push(ImportReport {
                path: path.clone(),
                messages: stored.lines.len(),
                scrubbed,
                ..ImportReport::default()
            });
            self.files.push((path, stored.into_text().into_bytes()));
        }
        Ok(())
    }

    fn stored(&self, path: &str) -> Result<Option<StoredTranscript>> {
        let bytes = match fs::read(self.folder.path(path)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.with_context(|| format!("cannot read `{path}`"))?,
        };
        let text = read::decode(path, bytes, &mut Vec::new())
            .map_err(|problem| anyhow!("`{path}`: {}", problem.message))?;
        StoredTranscript::parse(path, &text).map(Some)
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
