//! Which parts of a text are a timeline of what happened.

use std::collections::HashMap;

use super::clock::starts_with_clock;
use crate::base::slug;
use crate::content::body::{Body, Passage};
use crate::text::state::is_among;
use crate::text::time::{Day, WrittenTime};

pub struct TimelineSection<'a> {
    pub id: &'a str,
    pub heading: &'a str,
    pub passages: &'a [Passage],
}

pub fn names_timeline(heading: &str) -> bool {
    let heading = heading.to_lowercase();
    ["timeline", "chronology", "sequence of events", "key events"].iter().any(|name| heading.contains(name))
        || heading.starts_with("time line")
}

/// Whether a heading is over work that is still to be done. "Timeline of the planned maintenance" is not.
pub fn names_plan(heading: &str) -> bool {
    const PLANS: &str = "action-items corrective-actions next-steps follow-up-actions follow-up-work future-work \
        planned-work planned-fixes planned-changes roadmap timeline-for-fixes timeline-for-remediation";
    const BESIDE_TIMELINE: &str = "planned proposed expected estimated target tentative future upcoming \
        implementation remediation project delivery";
    let name = slug::name(heading);
    let words: Vec<_> = name.split('-').collect();
    let qualifies_timeline = words.windows(2).any(|pair| {
        (pair[1] == "timeline" && is_among(pair[0], BESIDE_TIMELINE))
            || (pair[0] == "timeline" && is_among(pair[1], BESIDE_TIMELINE))
    });
    qualifies_timeline || words.last() == Some(&"plan") || PLANS.split(' ').any(|plan| name.contains(plan))
}

/// The sections whose heading names a timeline, each with its subsections and with the days that are headed at
/// its own level. If the title names one, its section ends at the first heading that is no day.
pub fn find<'a>(body: &'a Body, title: &'a str, passages: &'a [Passage]) -> Vec<TimelineSection<'a>> {
    let mut sections = Vec::new();
    let mut rest = passages;
    if names_timeline(title) && !names_plan(title) {
        let ends = |passage: &Passage| passage.heading.is_some() && !heads_day(&passage.text);
        let (own, after) = rest.split_at(rest.iter().position(ends).unwrap_or(rest.len()));
        sections.push(TimelineSection { id: "", heading: title, passages: own });
        rest = after;
    }
    if !body.headings.iter().any(|heading| names_timeline(&heading.text)) {
        if sections.is_empty() {
            sections.extend(in_story(passages));
        }
        return sections;
    }
    let levels: HashMap<_, _> = body.headings.iter().map(|heading| (&heading.id, heading.level)).collect();
    let level = |passage: &Passage| levels.get(passage.heading.as_ref()?).copied();
    while let Some((first, after)) = rest.split_first() {
        rest = after;
        let Some(id) = &first.heading else { continue };
        // A heading that opens the text may be its title, over all the rest.
        let is_plan =
            names_plan(&first.text) && (names_timeline(&first.text) || after.len() + 1 < passages.len());
        if !is_plan && !names_timeline(&first.text) {
            continue;
        }
        let ends = |passage: &Passage| {
            passage.heading.is_some()
                && level(passage) <= level(first)
                && (is_plan || names_timeline(&passage.text) || !heads_day(&passage.text))
        };
        let (own, after) = rest.split_at(rest.iter().position(ends).unwrap_or(rest.len()));
        if !is_plan {
            sections.push(TimelineSection { id, heading: &first.text, passages: own });
        }
        rest = after;
    }
    sections
}

/// The sections such as "Leadup" in which some templates tell the story, if they tell it as a list of times.
fn in_story(passages: &[Passage]) -> impl Iterator<Item = TimelineSection<'_>> {
    const HEADINGS: &str = "leadup lead-up what-happened events response";
    let is_timed = |passage: &&Passage| passage.opens_item && starts_with_clock(&passage.text);
    passages.chunk_by(|_, next| next.heading.is_none()).filter_map(move |section| {
        let (heading, passages) = section.split_first()?;
        let id = heading.heading.as_ref()?;
        let is_story =
            is_among(&slug::name(&heading.text), HEADINGS) && passages.iter().filter(is_timed).count() > 1;
        is_story.then_some(TimelineSection { id, heading: &heading.text, passages })
    })
}

/// Whether a heading opens with a day or a time, as "Day 2" and "Feb 21, 13:00" do.
fn heads_day(heading: &str) -> bool {
    WrittenTime::starting(heading).is_some() || Day::in_unreadable(heading).is_some()
}
