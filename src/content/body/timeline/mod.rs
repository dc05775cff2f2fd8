//! A timeline that is written in the text, as a table or a list under a heading that says so.
//!
//! This reads what each row says, and leaves the text as it is. A row may leave out its day, which
//! can depend on the messages that the case cites, so `archive/timeline/rows.rs` gives the rows their times.

mod clock;
mod collector;
mod label;
mod sections;
mod stated_day;
mod table;

use borsh::{BorshDeserialize, BorshSerialize};

pub use self::sections::{names_plan, names_timeline};
pub use self::stated_day::StatedDays;
use super::{Body, Passage, Spanned};
use crate::base::diagnostic::Span;
use crate::content::front_matter::EventKind;
use crate::text::time::{Day, WrittenTime, Zone};

#[derive(Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct TextTimeline {
    pub rows: Vec<TimelineRow>,
    pub stated_days: StatedDays,
}

#[derive(Debug, BorshSerialize, BorshDeserialize)]
pub struct TimelineRow {
    /// The `id` of the heading of its section, which is empty for the title.
    pub section: String,
    /// The days that were named since the row before, as by a subheading.
    pub days_above: Vec<Day>,
    /// `None` if its time cannot be read.
    pub time: Option<WrittenTime>,
    /// Whether its clock is said to count from an event, and so is no time of day.
    pub is_elapsed: bool,
    pub kind: Option<EventKind>,
    pub note: String,
    /// Whether it does not say what the cause or the fix was, as "Root cause found" and "Resolved: all is well" do not.
    pub says_only_when: bool,
    /// Positions among the body's citations.
    pub citations: Vec<usize>,
    pub span: Span,
}

/// Reads a body's timeline. `title` is the page's, which may be a heading that has been taken out of the
/// passages. `has_date` says whether the front matter has a `date`.
pub fn read(
    body: &Body,
    title: &str,
    has_date: bool,
    passages: &[Passage],
    nodes: &[Spanned],
) -> TextTimeline {
    let sections = sections::find(body, title, passages);
    if sections.is_empty() {
        return TextTimeline::default();
    }
    let zone_of_document = declared_zone(passages);
    let mut rows = Vec::new();
    for section in &sections {
        let zone = declared_zone(section.passages).or_else(|| zone_of_document.clone());
        rows.extend(collector::collect(body, nodes, section, zone));
    }
    TextTimeline { rows, stated_days: StatedDays::find(body, title, has_date, passages) }
}

/// The zone that the first sentence such as "All times in CET" names, above the rows or below them.
fn declared_zone(passages: &[Passage]) -> Option<Zone> {
    passages.iter().filter(|passage| !passage.is_code).find_map(|passage| Zone::declared_in(&passage.text))
}
