//! The chapters of a conversation: those that the settings give, or else those that its own breaks do.
//!
//! They rest on published messages alone, and not on where the articles are, so that they tell nothing of
//! what is withheld and a new article does not move them.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use jiff::Timestamp;

use super::{Archive, LinkedTranscript, TranscriptId};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::config::{self, ChapterSetting};
use crate::markdown;
use crate::skim;
use crate::store::MessageOutline;
use crate::text::{excerpt, word};
use crate::transcript::{Kind, Number, Range};

/// More chapters than this no longer make a table of contents that can be read at a glance.
const MOST_CHAPTERS: usize = 30;
const FEWEST_MESSAGES: usize = 4;
/// A stretch with no break of its own is cut into lengths of no fewer messages than this.
const FEWEST_WITHOUT_BREAK: usize = 500;
const LONG_PAUSE_SECONDS: i64 = 60 * 60;

#[derive(Hash)]
pub struct Chapter {
    /// Counts from 1.
    pub number: usize,
    /// From the settings.
    pub title: Option<String>,
    /// For a chapter with no title, the first thing that a person asked for in it.
    pub request: Option<String>,
    /// From its first shown message to its last.
    pub range: Range,
    /// The earliest and the latest time of those messages.
    pub times: Option<(Timestamp, Timestamp)>,
}

impl Archive {
    /// In order. A transcript has none unless it has a series, or chapters in the settings.
    pub fn chapters(&self, id: TranscriptId) -> &[Chapter] {
        let transcript = &self[id];
        transcript.chapters.get_or_init(|| {
            let settings = self.config.transcripts.chapters(&transcript.citation_name);
            if !settings.is_empty() {
                chapters(transcript, &chosen_starts(transcript, settings))
            } else if !transcript.series.is_empty() {
                chapters(transcript, &natural_starts(transcript))
            } else {
                Vec::new()
            }
        })
    }

    /// The chapter that has a shown message.
    pub fn chapter_of(&self, id: TranscriptId, number: Number) -> Option<&Chapter> {
        self.chapters(id).iter().find(|chapter| chapter.range.contains(number))
    }

    /// Reports the chapters in the settings that have no message, and so would be left out in silence.
    pub(super) fn check_chapters(&self, problems: &mut Vec<Diagnostic>) {
        for transcript in &self.transcripts {
            let settings = self.config.transcripts.chapters(&transcript.name);
            for (position, chapter) in settings.iter().enumerate() {
                let last = settings.get(position + 1).map_or(Number::MAX, |next| next.from - 1);
                if !transcript.outline.within(Range { first: chapter.from, last }).is_empty() {
                    continue;
                }
                let (name, from) = (&transcript.name, chapter.from);
                let message = format!("the chapter from {from} has no message of `{name}`");
                let hint = match transcript.outline.extent() {
                    Some(Range { first, last }) => format!("its messages run from {first} to {last}"),
                    None => format!("`{name}` has no messages"),
                };
                problems.push(Diagnostic::new(Code::UnusedConfig, config::FILE, message).hint(hint));
            }
        }
    }
}

impl LinkedTranscript {
    /// What a person asked for in a shown message, unless that is as little as "go on" or only a paste.
    pub fn request(&self, message: &MessageOutline) -> Option<String> {
        const FEWEST_WORDS: usize = 4;
        const MOST_BYTES: usize = 110;
        if !message.is_request {
            return None;
        }
        // A log that cannot be read fails the build at its own pages.
        let message = self.read_one(message.number).ok()??;
        let text = message.texts().next()?;
        let line = skim::typed_line(text)?;
        // A line such as "Carry out this plan:" says little without what follows it.
        let words = match text.find(&line) {
            Some(start) if line.ends_with(':') => markdown::plain_start(&text[start..], MOST_BYTES),
            _ => excerpt::plain(&line, MOST_BYTES),
        };
        if word::count(&words) < FEWEST_WORDS { None } else { Some(words) }
    }
}

/// Where a chapter starts, and its title.
type ChapterStart<'a> = (Number, Option<&'a str>);

/// A chapter for each start that has a shown message before the next.
fn chapters(transcript: &LinkedTranscript, starts: &[ChapterStart]) -> Vec<Chapter> {
    /// Each request that is tried costs a reading of its message.
    const MOST_TRIED: usize = 20;
    let mut chapters = Vec::new();
    for (position, &(first, title)) in starts.iter().enumerate() {
        let last = starts.get(position + 1).map_or(Number::MAX, |(next, _)| next - 1);
        let Some(range) = transcript.shown_extent(Range { first, last }) else { continue };
        let times = || transcript.shown(range).filter_map(|message| message.time);
        let mut requests = transcript.shown(range).filter(|message| message.is_request).take(MOST_TRIED);
        chapters.push(Chapter {
            number: position + 1,
            title: title.map(str::to_owned),
            request: if title.is_some() { None } else { requests.find_map(|one| transcript.request(one)) },
            range,
            times: times().min().zip(times().max()),
        });
    }
    chapters
}

/// Any messages before the first chapter of the settings are a chapter with no title.
fn chosen_starts<'a>(transcript: &LinkedTranscript, settings: &'a [ChapterSetting]) -> Vec<ChapterStart<'a>> {
    let mut starts = Vec::new();
    if transcript.outline.extent().is_some_and(|extent| extent.first < settings[0].from) {
        starts.push((0, None));
    }
    starts.extend(settings.iter().map(|chapter| (chapter.from, Some(chapter.title.as_str()))));
    starts
}

/// The strongest breaks that leave every chapter a fair length, and then even cuts in what is still long.
fn natural_starts(transcript: &LinkedTranscript) -> Vec<ChapterStart<'static>> {
    let messages = &transcript.outline.messages;
    let published: Vec<_> =
        messages.iter().enumerate().filter(|(_, message)| transcript.is_published(message.number)).collect();
    // A power of two seldom changes as the conversation grows, so its earlier chapters stay.
    let shortest = messages.len().div_ceil(MOST_CHAPTERS).next_power_of_two().max(FEWEST_MESSAGES);

    // These are positions in `messages`. The last chapter may still be growing, and so may be short.
    let mut starts = BTreeSet::from([published.first().map_or(0, |(position, _)| *position)]);
    let mut cut_at = |position: usize, room: usize| {
        let has_room = starts.range((position + 1).saturating_sub(room)..position + room).next().is_none();
        if has_room && position + FEWEST_MESSAGES <= messages.len() {
            starts.insert(position);
        }
    };
    let mut breaks = Vec::new();
    for pair in published.windows(2) {
        let ((_, before), (position, message)) = (pair[0], pair[1]);
        let strength = break_strength(before, message);
        if strength >= LONG_PAUSE_SECONDS {
            breaks.push((Reverse(strength), position));
        }
    }
    breaks.sort_unstable();
    for (_, position) in breaks {
        cut_at(position, shortest);
    }

    let length = shortest.max(FEWEST_WITHOUT_BREAK);
    for stretch in published.chunk_by(|(a, _), (b, _)| a / (2 * length) == b / (2 * length)) {
        let first_half = &stretch[..stretch.len() / 2];
        let (position, _) = first_half.iter().find(|(_, message)| message.is_request).unwrap_or(&stretch[0]);
        cut_at(*position, length);
    }

    starts.pop_first();
    let later = starts.into_iter().map(|position| messages[position].number);
    std::iter::once(0).chain(later).map(|number| (number, None)).collect()
}

/// How well a chapter starts at `message`: the seconds of silence before it, and more for a compaction.
fn break_strength(before: &MessageOutline, message: &MessageOutline) -> i64 {
    let pause = match (before.time, message.time) {
        (Some(before), Some(after)) => (after.as_second() - before.as_second()).max(0),
        _ => 0,
    };
    let is_compaction = matches!(message.kind, Some(Kind::Compaction | Kind::Summary));
    if is_compaction { pause + LONG_PAUSE_SECONDS } else { pause }
}
