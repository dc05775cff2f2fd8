//! Lends the text of messages, and reads a log again if the cache turns out to have lost it.

use std::sync::{Arc, OnceLock};

use super::blocks::{Block, BlockFile};
use super::reader::{LogReader, Summary};
use super::{Cache, Outline};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::file::SourceFile;
use crate::base::fingerprint;
use crate::logs::folder;
use crate::redact::KnownSecrets;
use crate::transcript::{Message, Number, Range, Relation};

/// A transcript under the name that citations use.
pub struct NamedTranscript {
    pub name: String,
    /// The name that its file alone would give it, which differs for a subagent.
    pub file_name: String,
    /// Whether that name may have been made from its title or one of its prompts.
    pub name_may_quote_log: bool,
    /// Whether its title may still say what its owner has taken out of a prompt.
    pub has_edited_prompt: bool,
    /// Its file, relative to the site's root.
    pub path: String,
    pub parent: Option<String>,
    /// The transcript in which this one begins, if it was forked or reverted.
    pub earlier: Option<String>,
    pub outline: Arc<Outline>,
    /// Changes whenever its header, its messages or their numbers do.
    pub revision: u64,
    lender: Arc<MessageSource>,
    /// Which of its log's transcripts it is.
    position: usize,
    /// The first number as it is stored and as the settings have it, if they differ.
    renumbering: Option<(Number, Number)>,
}

pub(super) struct StoredLog {
    pub summary: Summary,
    pub blocks: BlockFile,
}

/// A stored log, and all that is needed to read it again.
pub(super) struct MessageSource {
    pub log: Arc<StoredLog>,
    family: Arc<[SourceFile]>,
    /// Which of `family` the log is.
    position: usize,
    reader: Arc<LogReader>,
    read_again: OnceLock<BlockFile>,
}

impl NamedTranscript {
    /// With `first`, its messages are numbered from that.
    pub(super) fn new(
        name: String,
        lender: &Arc<MessageSource>,
        position: usize,
        first: Option<Number>,
    ) -> Self {
        let (outline, blocks) = &lender.log.summary.transcripts[position];
        let mut outline = Arc::clone(outline);
        let stored_first = outline.extent().map(|extent| extent.first);
        let renumbering = stored_first.zip(first).filter(|(stored, wanted)| stored != wanted);
        if let Some(renumbering) = renumbering {
            Arc::make_mut(&mut outline).renumber(|number| renumbered(number, renumbering));
        }
        Self {
            name,
            file_name: folder::name_of(lender.file().name()),
            name_may_quote_log: lender.log.summary.name_may_quote_log,
            has_edited_prompt: lender.log.summary.has_edited_prompt,
            path: lender.file().path.clone(),
            parent: None,
            earlier: None,
            revision: fingerprint::of(&(&outline.header, checksum(blocks), renumbering)),
            outline,
            lender: Arc::clone(lender),
            position,
            renumbering,
        }
    }

    /// The redacted messages in `range`, published or not. Pages and the index must not come here,
    /// and cannot: an [`Archive`](crate::archive::Archive) lends only what is published.
    pub fn read(&self, range: Range) -> Result<Vec<Message>, Diagnostic> {
        let mut messages = self.lender.read(self.blocks(range))?;
        if let Some(renumbering) = self.renumbering {
            for message in &mut messages {
                message.renumber(|number| renumbered(number, renumbering));
            }
        }
        Ok(messages)
    }

    /// One message. A repeat has no text of its own, so it gives its original.
    pub fn read_original(&self, number: Number) -> Result<Option<Message>, Diagnostic> {
        let Some(outline) = self.outline.message(number) else { return Ok(None) };
        Ok(self.read(Range::single(outline.repeats.unwrap_or(number)))?.pop())
    }

    /// Its log, which is not redacted.
    pub fn file(&self) -> &SourceFile {
        self.lender.file()
    }

    /// Whether a model started it, and so wrote what stands as the user's messages.
    pub fn is_prompted_by_model(&self) -> bool {
        self.outline.header.parent.is_some() && self.outline.header.relation != Some(Relation::EarlierPart)
    }

    /// Changes whenever the messages in `range` do. It costs no reading.
    pub fn fingerprint(&self, range: Range) -> u64 {
        fingerprint::of(&(checksum(self.blocks(range)), self.renumbering))
    }

    fn blocks(&self, range: Range) -> &[Block] {
        let (_, blocks) = &self.lender.log.summary.transcripts[self.position];
        &blocks[self.outline.positions(range)]
    }
}

fn renumbered(number: Number, (stored_first, first): (Number, Number)) -> Number {
    first.saturating_add(number - stored_first)
}

/// Each block holds its message's number, so the order of the checksums adds nothing.
fn checksum(blocks: &[Block]) -> u64 {
    blocks.iter().fold(0, |sum, block| sum.wrapping_add(block.checksum))
}

impl MessageSource {
    pub fn new(
        log: Arc<StoredLog>,
        family: &Arc<[SourceFile]>,
        position: usize,
        reader: &Arc<LogReader>,
    ) -> Self {
        let (family, reader) = (Arc::clone(family), Arc::clone(reader));
        Self { log, family, position, reader, read_again: OnceLock::new() }
    }

    pub fn file(&self) -> &SourceFile {
        &self.family[self.position]
    }

    fn read(&self, blocks: &[Block]) -> Result<Vec<Message>, Diagnostic> {
        if self.read_again.get().is_none()
            && let Some(messages) = self.log.blocks.read(blocks)
        {
            return Ok(messages);
        }
        self.read_again.get_or_init(|| self.read_log_again()).read(blocks).ok_or_else(|| {
            Diagnostic::new(
                Code::UnreadableFile,
                &self.file().path,
                "this log changed while it was being read",
            )
            .hint("run the command again")
        })
    }

    /// Other threads block on `read_again` while this runs, so using rayon here could deadlock.
    fn read_log_again(&self) -> BlockFile {
        self.log.blocks.discard();
        let mut secrets = KnownSecrets::default();
        if self.family.len() > 1 {
            for file in self.family.iter() {
                secrets.extend(&self.reader.read(file, &KnownSecrets::default(), &Cache::default()).secrets);
            }
        }
        self.reader.read(self.file(), &secrets, &Cache::default()).blocks
    }
}
