//! A story that is too long to tell whole, cut into episodes and told by the highlights of each.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use serde::Serialize;

use super::entry::StoryEntry;
use super::moment::{self, FailedCall, Moment, MomentEvent};
use super::{Selection, prompt};
use crate::text::excerpt;
use crate::transcript::{Message, Number};

/// These fields are part of the output of `casebook show --outline --json`.
#[derive(Serialize)]
pub struct Episode {
    /// What to ask for to see more of it: `pool:1-800`.
    pub range: String,
    #[serde(flatten)]
    pub totals: StoryTotals,
    pub entries: Vec<StoryEntry>,
}

/// What a run of messages adds up to.
#[derive(Clone, Default, Serialize)]
pub struct StoryTotals {
    pub first: Option<Number>,
    pub last: Option<Number>,
    pub started: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    pub messages: usize,
    pub prompts: usize,
    pub failures: usize,
    pub edits: usize,
    pub subagents: usize,
    pub compactions: usize,
    pub gaps: usize,
}

impl StoryTotals {
    pub fn new(messages: &[Message], moments: &[Moment]) -> Self {
        let times = || messages.iter().filter_map(|message| message.time);
        let mut totals = Self {
            first: messages.first().map(|message| message.number),
            last: messages.last().map(|message| message.number),
            started: times().min(),
            ended: times().max(),
            messages: messages.len(),
            ..Self::default()
        };
        for moment in moments {
            match moment.event {
                MomentEvent::Prompt(_) => totals.prompts += 1,
                MomentEvent::Failure(_) => totals.failures += 1,
                MomentEvent::Edit(_) => totals.edits += 1,
                MomentEvent::Subagent(_) => totals.subagents += 1,
                MomentEvent::Compaction => totals.compactions += 1,
                MomentEvent::Gap(_) => totals.gaps += 1,
                _ => {}
            }
        }
        totals
    }
}

/// How much to say of episodes.
#[derive(Clone, Copy)]
pub struct EpisodeDetail {
    pub episodes: usize,
    /// The most prompts that an episode shows, and likewise failures and conclusions.
    pub highlights: usize,
    pub width: usize,
}

/// An episode before it is known how much of it can be told. Each list has the most telling moment first.
pub struct RankedEpisode<'a> {
    range: String,
    totals: StoryTotals,
    failures: Vec<Moment<'a>>,
    /// All of them as one.
    edits: Option<Moment<'a>>,
    prompts: Vec<&'a Moment<'a>>,
    conclusions: Vec<&'a Moment<'a>>,
}

impl RankedEpisode<'_> {
    pub fn told(&self, selection: &Selection, detail: EpisodeDetail) -> Episode {
        let most = detail.highlights;
        let mut highlights: Vec<_> = self.failures.iter().take(most).chain(&self.edits).collect();
        highlights.extend(self.prompts.iter().take(most));
        highlights.extend(self.conclusions.iter().take(most));
        highlights.sort_by_key(|moment| moment.first());
        let entries = highlights.into_iter().map(|moment| StoryEntry::new(moment, selection, detail.width));
        Episode { range: self.range.clone(), totals: self.totals.clone(), entries: entries.collect() }
    }
}

/// At most `count` episodes, which together hold every message of the selection.
pub fn all<'a>(selection: &Selection, moments: &'a [Moment<'a>], count: usize) -> Vec<RankedEpisode<'a>> {
    let mut episodes = Vec::new();
    let (mut messages, mut start) = (&selection.messages[..], 0);
    for end in cuts(moments, count).into_iter().chain([moments.len()]) {
        let next = moments.get(end).map(Moment::first);
        let length = messages.partition_point(|message| next.is_none_or(|next| message.number < next));
        let (own_messages, own_moments) = (&messages[..length], &moments[start..end]);
        (messages, start) = (&messages[length..], end);

        let (Some(first), Some(last)) = (own_messages.first(), own_messages.last()) else { continue };
        let range = format!("{}:{}-{}", selection.name, first.number, last.number);
        episodes.push(ranked(range, StoryTotals::new(own_messages, own_moments), own_moments));
    }
    episodes
}

/// The positions at which episodes start, after the first. Each is the most natural break near an
/// even share of the moments, so that every episode is about as far from being told whole.
fn cuts(moments: &[Moment], episodes: usize) -> Vec<usize> {
    let leeway = moments.len() / episodes / 3;
    let mut cuts = Vec::new();
    for episode in 1..episodes {
        let even = episode * moments.len() / episodes;
        let near = (even - leeway).max(1)..(even + leeway + 1).min(moments.len());
        let between_messages = near.filter(|cut| moments[cut - 1].last() < moments[*cut].first());
        cuts.extend(
            between_messages.max_by_key(|cut| (break_rank(&moments[*cut]), Reverse(cut.abs_diff(even)))),
        );
    }
    cuts.dedup();
    cuts
}

/// How well an episode starts at this moment.
fn break_rank(moment: &Moment) -> u64 {
    match moment.event {
        // A longer silence is a better break, and any is better than the rest.
        MomentEvent::Gap(seconds) => seconds,
        MomentEvent::Prompt(_) => 2,
        MomentEvent::Compaction => 1,
        _ => 0,
    }
}

/// The first prompt and the last conclusion rank above the weightiest of the others, and failures rank by
/// how common they are.
fn ranked<'a>(range: String, totals: StoryTotals, moments: &'a [Moment<'a>]) -> RankedEpisode<'a> {
    let (mut prompts, mut conclusions) = (Vec::new(), Vec::new());
    let mut failures = BTreeMap::new();
    let mut edits = None;
    for moment in moments {
        let add_to = |all: &mut Option<Moment<'a>>| match all {
            Some(all) => drop(moment::absorb(all, moment)),
            None => *all = Some(moment.clone()),
        };
        match &moment.event {
            MomentEvent::Prompt(text) | MomentEvent::Task(text) => {
                prompts.push((prompt_weight(text), moment))
            }
            MomentEvent::Conclusion(text) => conclusions.push((text.len(), moment)),
            MomentEvent::Edit(_) => add_to(&mut edits),
            MomentEvent::Failure(failure) => add_to(failures.entry(failure.identity()).or_default()),
            _ => {}
        }
    }
    let mut failures: Vec<_> = failures.into_values().flatten().collect();
    // A command's failure says more about the problem than an edit that did not apply.
    failures.sort_by_key(|moment| {
        let is_command =
            matches!(&moment.event, MomentEvent::Failure(failure) if failure.call.command().is_some());
        (Reverse((is_command, moment.numbers.len())), moment.first())
    });

    // One error that several commands met is shown once.
    let mut seen = HashSet::new();
    failures.retain(|moment| match &moment.event {
        MomentEvent::Failure(FailedCall { error: Some(error), .. }) => {
            seen.insert(excerpt::plain(&error.line, 80))
        }
        _ => true,
    });

    conclusions.reverse();
    let [prompts, conclusions] = [prompts, conclusions].map(|mut texts| {
        if let [_, others @ ..] = &mut texts[..] {
            others.sort_by_key(|(weight, _)| Reverse(*weight));
        }
        texts.into_iter().map(|(_, moment)| moment).collect()
    });
    RankedEpisode { range, totals, failures, edits, prompts, conclusions }
}

/// How much a prompt tells: what the person typed, and any error, but not the bulk of a paste.
fn prompt_weight(text: &str) -> usize {
    const ERROR_WEIGHT: usize = 100;
    let typed = prompt::typed_line(text).map_or(0, |line| line.len());
    if prompt::error(text).is_some() { typed + ERROR_WEIGHT } else { typed }
}
