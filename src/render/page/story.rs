//! What `show --outline` prints, for a transcript's front page, told from the published messages alone.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::archive::{LinkedTranscript, route};
use crate::render::Rendered;
use crate::render::view::{CurrentPage, LinkView, Time};
use crate::skim::{Selection, Story, StoryEntry};
use crate::transcript::Range;

/// A story that is told whole has one episode, with no `range`.
#[derive(Serialize)]
pub struct EpisodeView<'a> {
    range: Option<String>,
    url: Option<String>,
    time: Option<Time>,
    messages: usize,
    prompts: usize,
    failures: usize,
    entries: Vec<StoryEntryView<'a>>,
}

#[derive(Serialize)]
struct StoryEntryView<'a> {
    r#type: &'static str,
    author: Option<String>,
    range: String,
    url: String,
    text: String,
    detail: Option<String>,
    subagent: Option<LinkView<'a>>,
}

pub fn episodes<'a>(view: &CurrentPage<'a>, transcript: &LinkedTranscript) -> Rendered<Vec<EpisodeView<'a>>> {
    let subagents = view.archive.subagents(transcript);
    let mut names = BTreeMap::new();
    for subagent in &subagents {
        if let Some(id) = &subagent.outline.header.id {
            names.insert(id.clone(), subagent.name.clone());
        }
    }
    // A long transcript is read a page at a time, so that it is never in memory whole.
    let mut messages = Vec::with_capacity(transcript.len());
    for first in transcript.pages() {
        for mut message in transcript.read(route::page_of(*first))? {
            Story::keep_what_is_told(&mut message);
            messages.push(message);
        }
    }
    let story = Story::of(&Selection {
        name: transcript.name.clone(),
        header: transcript.outline.header.clone(),
        messages,
        subagents: names,
        zone: view.archive.config.timezone.clone(),
    });

    let entry_views = |entries: Vec<StoryEntry>| -> Vec<_> {
        entries.into_iter().map(|entry| entry_view(view, transcript, &subagents, entry)).collect()
    };
    let mut parts: Vec<_> =
        story.episodes.into_iter().map(|episode| (episode.totals, episode.entries)).collect();
    let is_whole = !story.entries.is_empty();
    if is_whole {
        parts.push((story.totals, story.entries));
    }
    let mut episodes = Vec::new();
    for (totals, entries) in parts {
        let range = match (totals.first, totals.last) {
            (Some(first), Some(last)) if !is_whole => Some(Range { first, last }),
            _ => None,
        };
        episodes.push(EpisodeView {
            range: range.map(|range| range.to_string()),
            url: range.map(|range| view.href(&route::messages(&transcript.name, Range::single(range.first)))),
            time: totals.started.map(|time| view.time(time)),
            messages: totals.messages,
            prompts: totals.prompts,
            failures: totals.failures,
            entries: entry_views(entries),
        });
    }
    Ok(episodes)
}

fn entry_view<'a>(
    view: &CurrentPage,
    transcript: &LinkedTranscript,
    subagents: &[&'a LinkedTranscript],
    entry: StoryEntry,
) -> StoryEntryView<'a> {
    let StoryEntry { r#type, author, first, last, text, mut detail, .. } = entry;
    let mut subagent = None;
    if r#type == "subagent"
        && let Some(name) = detail.take()
        && let Some(started) = subagents.iter().find(|subagent| subagent.name == name)
    {
        subagent = Some(LinkView { title: &started.title, url: view.href(&started.opening_address()) });
    }
    let spot = route::Spot { words: detail.as_deref().unwrap_or_default(), ..route::Spot::default() };
    let address = route::spot(&transcript.name, first, &spot);
    StoryEntryView {
        r#type,
        author,
        range: Range { first, last }.to_string(),
        url: view.href(&address),
        text,
        detail,
        subagent,
    }
}
