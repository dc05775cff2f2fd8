//! What a reader is given: instructions, the case, the sentences to judge and the messages that they cite.

use std::collections::BTreeSet;

use anyhow::Result;

use super::write_up::WriteUp;
use super::{ArticleSentences, CitedSentence, unreadable};
use crate::archive::{Article, Cited};
use crate::base::display;
use crate::content::verdicts::SentenceId;
use crate::review::evidence::{ChosenLines, EvidenceFinder, Room};
use crate::review::text::{self, TextLine};
use crate::text::quoted::{CLOSING_TAG, OPENING_TAG, disarmed};
use crate::workspace::Site;

pub const INSTRUCTIONS: &str = include_str!("instructions.md");

/// What a packet has for each `@`. Even with their tools off, Claude Code and Gemini CLI take `@name` in a
/// prompt for a local file, and send that file to their provider.
pub(super) const INERT_AT: &str = "＠";

const MOST_BYTES: usize = 64_000;
/// A model that has to write more answers than this starts to skip some.
const MOST_SENTENCES: usize = 60;
/// Most messages fit whole in this. A sentence that cites more than a packet holds gets less.
const ROOM: Room = Room { messages: 100, bytes: 8000 };

pub struct Packet {
    pub ids: BTreeSet<SentenceId>,
    /// The case, the sentences, and then each message. The first line of each says which it is.
    pub blocks: Vec<String>,
}

impl Packet {
    pub fn text(&self) -> String {
        let blocks: Vec<_> = self.blocks.iter().map(|block| disarmed(block).replace('@', INERT_AT)).collect();
        format!(
            "{INSTRUCTIONS}\n{OPENING_TAG}\n{}\n{CLOSING_TAG}\n\n{}\n",
            blocks.join("\n\n"),
            self.request()
        )
    }

    /// The last words, since a model heeds those more than what came 60 kB before.
    pub fn request(&self) -> String {
        format!(
            "Now answer with {} of JSON, one for each sentence to judge.",
            display::count(self.ids.len(), "line")
        )
    }
}

/// The packets for an article's sentences that have no verdict. A sentence that is itself longer than a packet
/// is in none.
pub fn all(site: &Site, own: &ArticleSentences) -> Result<Vec<Packet>> {
    if own.unread().next().is_none() {
        return Ok(Vec::new());
    }
    let article = own.article;
    let (write_up, finder) = (WriteUp::new(&article.document), EvidenceFinder::new(site, article));
    let mut packer = Packer { site, article, write_up, finder };
    let mut packets = Vec::new();
    let mut current: Option<PacketDraft> = None;
    for sentence in own.unread() {
        let Some(alone) = packer.alone(sentence)? else { continue };
        current = Some(match current {
            Some(draft) => match packer.joined(&draft, &alone) {
                Some(joined) => joined,
                None => {
                    packets.push(packer.packet(&draft));
                    alone
                }
            },
            None => alone,
        });
    }
    packets.extend(current.map(|draft| packer.packet(&draft)));
    Ok(packets)
}

#[derive(Clone)]
struct PacketDraft {
    /// Where its first sentence is in the write-up.
    start: usize,
    /// Each with its entry in the list.
    sentences: Vec<(SentenceId, String)>,
    chosen: ChosenLines,
}

struct Packer<'a> {
    site: &'a Site,
    article: &'a Article,
    write_up: WriteUp,
    finder: EvidenceFinder<'a>,
}

impl Packer<'_> {
    /// A packet of one sentence, with as much of its evidence as fits.
    fn alone(&mut self, sentence: &CitedSentence) -> Result<Option<PacketDraft>> {
        const FEWEST_BYTES: usize = 400;
        let start = self.write_up.offset_of(&self.article.statements()[sentence.statement]);
        let mut room = ROOM;
        while room.messages > 0 {
            let chosen = self.finder.choose(sentence.statement, &sentence.text, room).map_err(unreadable)?;
            let draft =
                PacketDraft { start, sentences: vec![(sentence.id, self.entry(sentence, &chosen))], chosen };
            let size = self.size(&draft);
            if size <= MOST_BYTES {
                return Ok(Some(draft));
            }
            if room.bytes > FEWEST_BYTES {
                room.bytes = (room.bytes * MOST_BYTES / size * 3 / 4).max(FEWEST_BYTES);
            } else {
                room.messages /= 2;
            }
        }
        Ok(None)
    }

    /// One packet in place of two, if they fit in one.
    fn joined(&self, first: &PacketDraft, second: &PacketDraft) -> Option<PacketDraft> {
        if first.sentences.len() == MOST_SENTENCES
            || second.start > self.write_up.stretch_from(first.start).end
        {
            return None;
        }
        let mut joined = first.clone();
        joined.sentences.extend(second.sentences.iter().cloned());
        joined.chosen.join(&second.chosen);
        if self.size(&joined) <= MOST_BYTES { Some(joined) } else { None }
    }

    fn size(&self, draft: &PacketDraft) -> usize {
        self.packet(draft).text().len()
    }

    fn packet(&self, draft: &PacketDraft) -> Packet {
        let case = &self.write_up.text;
        let stretch = self.write_up.stretch_from(draft.start);
        let heading = if stretch.len() < case.len() { "Part of the write-up" } else { "The write-up" };
        let entries: Vec<_> = draft.sentences.iter().map(|(_, entry)| entry.as_str()).collect();
        let mut blocks = vec![
            format!("=== {heading}\n\n{}", indented(&case[stretch])),
            format!("=== The sentences to judge\n\n{}", entries.join("\n\n")),
        ];
        for evidence in self.finder.evidence(&draft.chosen) {
            let mut block = "=== ".to_owned();
            for TextLine { margin, text } in text::lines(&evidence, &self.site.archive.config.timezone) {
                block.extend([margin, &text, "\n"]);
            }
            blocks.push(block);
        }
        Packet { ids: draft.sentences.iter().map(|(id, _)| *id).collect(), blocks }
    }

    fn entry(&self, sentence: &CitedSentence, chosen: &ChosenLines) -> String {
        let mut labels = Vec::new();
        for (_, transcript, range) in
            self.article.ranges(&self.article.statements()[sentence.statement].sources)
        {
            labels.push(
                self.site.archive.label(Cited { transcript: Some(transcript), range }, Some(self.article)),
            );
        }
        let mut heading = format!("id {}, citing {}", sentence.id, labels.join(", "));
        if BTreeSet::from_iter(self.finder.cited(sentence.statement)).len() > chosen.message_count() {
            heading += &format!(
                " (too many to show: the {} that bear most on it are below)",
                chosen.message_count()
            );
        }
        format!("{heading}:\n{}", indented(&sentence.text))
    }
}

/// An author's text, set in so that no line of it can pass for a heading of the packet.
fn indented(text: &str) -> String {
    let lines: Vec<_> = text
        .lines()
        .map(|line| if line.is_empty() { String::new() } else { format!("    {line}") })
        .collect();
    lines.join("\n")
}
