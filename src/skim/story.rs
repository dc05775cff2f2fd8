//! The story of some messages, in a bounded space however many they are: what `show --outline` prints.
//!
//! It is told in the most detail that fits. First the texts get shorter, then the model's remarks
//! go, and then the moments give way to episodes.

use std::fmt::Write;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::Selection;
use super::entry::StoryEntry;
use super::episode::{self, Episode, EpisodeDetail, StoryTotals};
use super::moment::{self, Moment, MomentEvent};
use crate::base::{display, json};
use crate::text::excerpt;
use crate::transcript::{Message, Part};

/// The most bytes that a story takes, which is about 3,000 tokens.
const MOST_BYTES: usize = 12_000;

/// The widths of an entry's texts to try, in bytes: first with the model's remarks, and then without.
const WIDTHS_WITH_REMARKS: [usize; 3] = [700, 440, 280];
const WIDTHS: [usize; 5] = [440, 280, 200, 140, 100];

/// With this many episodes, asking twice for the outline of one narrows 14,000 messages to about 55.
const MOST_EPISODES: usize = 16;
/// An episode of this many moments can usually be told whole.
const MOMENTS_IN_EPISODE: usize = 50;

/// These fields are the output of `casebook show --outline --json`. One of the two lists is empty.
#[derive(Serialize)]
pub struct Story {
    pub transcript: String,
    pub title: Option<String>,
    #[serde(flatten)]
    pub totals: StoryTotals,
    pub entries: Vec<StoryEntry>,
    pub episodes: Vec<Episode>,
    #[serde(skip)]
    zone: TimeZone,
}

impl Story {
    /// The story in as much detail as its plain text has.
    pub fn of(selection: &Selection) -> Self {
        Self::fitted(selection, |story| story.to_text().len())
    }

    /// The story as plain text.
    pub fn text(selection: &Selection) -> String {
        Self::of(selection).to_text()
    }

    /// The story as a line of JSON. Its keys take space, so it may have less detail than the text.
    pub fn json(selection: &Selection) -> String {
        let write = |story: &Self| json::to_string(story) + "\n";
        write(&Self::fitted(selection, |story| write(story).len()))
    }

    /// The most detailed story that fits, where `size` gives the bytes that one would take.
    pub fn fitted(selection: &Selection, size: impl Fn(&Self) -> usize) -> Self {
        let with_remarks = moment::all(selection);
        let mut moments = with_remarks.clone();
        moments.retain(|moment| !matches!(moment.event, MomentEvent::Remark(_)));
        // A compaction may take two messages, and counts once.
        moments.dedup_by(|later, earlier| {
            matches!(later.event, MomentEvent::Compaction) && moment::absorb(earlier, later)
        });
        let mut story = Self {
            transcript: selection.name.clone(),
            title: selection.header.title.as_deref().map(|title| excerpt::plain(title, 120)),
            totals: StoryTotals::new(&selection.messages, &moments),
            entries: Vec::new(),
            episodes: Vec::new(),
            zone: selection.zone.clone(),
        };

        let attempts = [(with_remarks, &WIDTHS_WITH_REMARKS[..]), (moments.clone(), &WIDTHS[..])];
        for (moments, widths) in attempts {
            let moments = moment::merged(moments);
            // Most long stories have no room even for the citations.
            if moments.len() * StoryEntry::shortest_line(selection) > MOST_BYTES {
                continue;
            }
            for width in widths {
                let entries = moments.iter().map(|moment| StoryEntry::new(moment, selection, *width));
                let Some(entries) = if_room_for(entries, StoryEntry::least_bytes) else { continue };
                story.entries = entries;
                if size(&story) <= MOST_BYTES {
                    return story;
                }
            }
        }

        story.entries.clear();
        let least_bytes = |episode: &Episode| episode.entries.iter().map(StoryEntry::least_bytes).sum();
        for details in details(&moments).chunk_by(|a, b| a.episodes == b.episodes) {
            let ranked = episode::all(selection, &moments, details[0].episodes);
            for detail in details {
                let episodes = ranked.iter().map(|episode| episode.told(selection, *detail));
                let Some(episodes) = if_room_for(episodes, least_bytes) else { continue };
                story.episodes = episodes;
                if size(&story) <= MOST_BYTES {
                    return story;
                }
            }
        }
        story
    }

    /// Drops from a message what no story tells, which is most of it.
    pub fn keep_what_is_told(message: &mut Message) {
        message.parts.retain(|part| !matches!(part, Part::Reasoning { .. } | Part::Injected { .. }));
        for call in message.calls_mut().filter(|call| call.outcome.line().is_none()) {
            call.output = String::new();
        }
    }

    /// The story as plain text, without advice on what to ask for next.
    pub fn account(&self) -> String {
        let mut text = self.transcript.clone();
        if let Some(title) = &self.title {
            let _ = write!(text, ": {title}");
        }
        let _ = writeln!(text, "\n{}", self.summary(&self.totals));
        for (position, entry) in self.entries.iter().enumerate() {
            // A blank line sets each turn apart.
            let follows_gap = position > 0 && self.entries[position - 1].r#type == "gap";
            if position == 0 || (matches!(entry.r#type, "user" | "gap") && !follows_gap) {
                text.push('\n');
            }
            let _ = writeln!(text, "{entry}");
        }
        for episode in &self.episodes {
            let _ = writeln!(text, "\n== {} == {}", episode.range, self.summary(&episode.totals));
            for entry in &episode.entries {
                let _ = writeln!(text, "{entry}");
            }
        }
        text
    }

    fn to_text(&self) -> String {
        let mut text = self.account();
        let _ = match &self.episodes[..] {
            [] => Ok(()),
            [only] => writeln!(text, "\nThese are highlights. Next: casebook show {} --brief", only.range),
            [first, ..] => writeln!(
                text,
                "\nThese are highlights. Next, outline an episode's range: casebook show {} --outline",
                first.range
            ),
        };
        text
    }

    /// `40 messages, 2 prompts, 1 failure; 2026-03-09 11:01 UTC, for 39 min`.
    fn summary(&self, totals: &StoryTotals) -> String {
        let mut summary = display::count(totals.messages, "message");
        let counts = [
            (totals.prompts, "prompt"),
            (totals.failures, "failure"),
            (totals.edits, "edit"),
            (totals.subagents, "subagent"),
            (totals.compactions, "compaction"),
            (totals.gaps, "long gap"),
        ];
        for (count, noun) in counts.into_iter().filter(|(count, _)| *count > 0) {
            let _ = write!(summary, ", {}", display::count(count, noun));
        }
        if let (Some(started), Some(ended)) = (totals.started, totals.ended) {
            let _ = write!(summary, "; {}", self.time(started));
            let seconds = ended.as_second().abs_diff(started.as_second());
            if seconds > 0 {
                let _ = write!(summary, ", for {}", display::duration(seconds));
            }
        }
        summary
    }

    fn time(&self, time: Timestamp) -> String {
        time.to_zoned_datetime(self.zone.clone()).strftime("%F %R %Z").to_string()
    }
}

/// All the `parts`, unless they cannot fit. Those after the one that shows it are never made.
fn if_room_for<T>(parts: impl Iterator<Item = T>, least_bytes: impl Fn(&T) -> usize) -> Option<Vec<T>> {
    let (mut all, mut room) = (Vec::new(), MOST_BYTES);
    for part in parts {
        room = room.checked_sub(least_bytes(&part))?;
        all.push(part);
    }
    Some(all)
}

/// The levels of detail to try for episodes, richest first. There are no more episodes than it takes
/// to tell each one whole, so that the space goes to their highlights.
fn details(moments: &[Moment]) -> Vec<EpisodeDetail> {
    let episodes = moments.len().div_ceil(MOMENTS_IN_EPISODE).clamp(2, MOST_EPISODES);
    let mut details = Vec::new();
    for highlights in [12, 9, 7, 5, 4, 3, 2] {
        details.push(EpisodeDetail { episodes, highlights, width: 150 });
    }
    for (highlights, width) in [(2, 110), (1, 220), (1, 150)] {
        details.push(EpisodeDetail { episodes, highlights, width });
    }
    for most in [MOST_EPISODES, 12, 8, 4] {
        details.push(EpisodeDetail { episodes: episodes.min(most), highlights: 1, width: 90 });
    }
    // This is for a transcript whose very name takes up much of the space.
    details.push(EpisodeDetail { episodes: 2, highlights: 0, width: 60 });
    details
}
