//! Copies a conversation into a site: redacted, in casebook's own format, with its numbers frozen.
//!
//! Every file is worked out before the first is written, so a refusal changes nothing.

pub mod catalogue;
mod database;
mod discover;
mod ledger;
mod merge;
mod stored;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use self::catalogue::Conversation;
use self::stored::Stored;
use crate::config::Config;
use crate::load::transcripts::{FOLDER, subagent_name};
use crate::redact::{Redactor, placeholder};
use crate::transcript::formats::Numbering;
use crate::transcript::{Attachment, Message, Part, Range};

pub struct Importer<'a> {
    root: &'a Path,
    config: &'a Config,
    redactor: &'a Redactor,
    files: Vec<(PathBuf, Vec<u8>)>,
    reports: Vec<Report>,
}

/// What an import did to one transcript.
#[derive(Default)]
pub struct Report {
    pub path: String,
    pub messages: usize,
    pub added: usize,
    pub completed: usize,
    pub outside_range: usize,
    /// Placeholders in the lines that were written.
    pub redactions: usize,
    pub pictures_stored: usize,
    pub pictures_left_out: usize,
}

impl<'a> Importer<'a> {
    pub fn new(root: &'a Path, config: &'a Config, redactor: &'a Redactor) -> Self {
        Self { root, config, redactor, files: Vec::new(), reports: Vec::new() }
    }

    /// Gives a report for the conversation, and then one for each subagent.
    pub fn import(
        mut self,
        name: &str,
        conversation: Conversation,
        range: Option<Range>,
    ) -> Result<Vec<Report>> {
        self.plan(name, conversation, range)?;
        // A parent is planned after its subagents, so it never refers to a file that is not there.
        self.files.iter().try_for_each(|(path, content)| write_atomically(path, content))?;
        self.reports.reverse();
        Ok(self.reports)
    }

    fn plan(&mut self, name: &str, conversation: Conversation, range: Option<Range>) -> Result<()> {
        let Conversation { mut transcript, numbering, subagents } = conversation;
        let path = format!("{FOLDER}{name}.jsonl");
        let mut stored = self.stored(&path)?;
        if numbering == Numbering::Counted {
            transcript.number_from(self.config.transcripts.first(name));
        }
        let mut numbered = merge::number(&stored, transcript, numbering, self.redactor)
            .with_context(|| format!("cannot import into `{path}`"))?;
        if let Some(range) =
            range.filter(|range| !numbered.messages.iter().any(|(message, _)| range.contains(message.number)))
        {
            let numbers = || numbered.messages.iter().map(|(message, _)| message.number);
            bail!(
                "the conversation has no messages in {range}; its numbers run from {} to {}",
                numbers().min().unwrap_or(0),
                numbers().max().unwrap_or(0)
            );
        }
        let pictures: Vec<_> =
            numbered.messages.iter_mut().flat_map(|(message, _)| name_pictures(name, message)).collect();
        let changes = merge::store(&mut stored, numbered, range);

        let written = || changes.added.iter().chain(&changes.completed);
        let mut report = Report {
            messages: stored.lines.len(),
            added: changes.added.len(),
            completed: changes.completed.len(),
            outside_range: changes.outside,
            redactions: written().map(|number| placeholder::find(&stored.lines[number].text).count()).sum(),
            path,
            ..Report::default()
        };
        // Once pictures are being stored, one that is missing was deleted on purpose.
        let (stores, has_stored) = (self.config.transcripts.exposure(name).images, stored.record.pictures);
        stored.record.pictures |= stores;
        for (number, file, bytes) in pictures {
            let target = self.root.join(FOLDER).join(&file);
            let is_due = stored.lines.get(&number).is_some_and(|line| line.text.contains(&file))
                && (!has_stored || written().any(|new| *new == number));
            if is_due && !target.exists() {
                *(if stores { &mut report.pictures_stored } else { &mut report.pictures_left_out }) += 1;
                self.files.extend(stores.then_some((target, bytes)));
            }
        }

        for subagent in subagents {
            self.plan_subagent(name, &mut stored, subagent)?;
        }
        self.files.push((self.root.join(&report.path), stored.into_text().into_bytes()));
        self.reports.push(report);
        Ok(())
    }

    fn plan_subagent(
        &mut self,
        parent_name: &str,
        parent: &mut Stored,
        mut subagent: Conversation,
    ) -> Result<()> {
        let Some(id) = subagent.transcript.header.id.as_deref().map(|id| self.redactor.text(id)) else {
            return Ok(());
        };
        let name = subagent_name(parent_name, &id);
        let is_called = parent
            .lines
            .values()
            .flat_map(|line| line.message.calls())
            .any(|call| call.subagent.as_ref() == Some(&id));
        let is_known = parent.record.subagents.contains(&id);
        let was_deleted = is_known && !self.root.join(format!("{FOLDER}{name}.jsonl")).exists();
        if was_deleted || !(is_called || parent.record.ranges.is_empty()) {
            return Ok(());
        }
        parent.record.subagents.extend((!is_known).then_some(id));
        subagent.transcript.header.parent = Some(parent.header.id.clone().unwrap_or_default());
        self.plan(&name, subagent, None)
    }

    fn stored(&self, path: &str) -> Result<Stored> {
        let bytes = match fs::read(self.root.join(path)) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Stored::default()),
            read => read.with_context(|| format!("cannot read `{path}`"))?,
        };
        let text = crate::load::text::decode(path, bytes, &mut Vec::new())
            .map_err(|problem| anyhow::anyhow!("`{path}`: {}", problem.message))?;
        Stored::parse(path, &text)
    }
}

/// Gives each picture its place beside the transcript. The place is recorded even when pictures
/// are off, so that turning them on and importing again needs no message to be rewritten.
fn name_pictures(name: &str, message: &mut Message) -> Vec<(crate::transcript::Number, String, Vec<u8>)> {
    let mut pictures = Vec::new();
    for part in &mut message.parts {
        if let Part::File(attachment) = part
            && let Attachment { file, picture: Some(picture), .. } = &mut **attachment
        {
            let path =
                format!("{name}.pictures/{}-{}.{}", message.number, pictures.len() + 1, picture.extension);
            pictures.push((message.number, file.insert(path).clone(), picture.bytes.to_vec()));
        }
    }
    pictures
}

/// Writes beside the target and renames, so that the file is either old or new, and never partial.
fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == content) {
        return Ok(());
    }
    let write = || {
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // The name is hidden, so a build that runs meanwhile does not read it.
        let mut temporary =
            tempfile::Builder::new().prefix(".import").make_in(folder, |path| fs::File::create_new(path))?;
        temporary.write_all(content)?;
        temporary.as_file().sync_all()?;
        temporary.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().with_context(|| format!("cannot write `{}`", path.display()))
}
