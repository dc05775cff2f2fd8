//! Which columns of a table hold the time.

use crate::base::diagnostic::Span;
use crate::base::slug;
use crate::content::body::Passage;
use crate::text::time::{WrittenTime, Zone};

const TIME_WORDS: [&str; 6] = ["time", "times", "timestamp", "datetime", "when", "clock"];
const DAY_WORDS: [&str; 2] = ["date", "day"];
/// A column with one of these words in its heading holds lengths of time or deadlines, and not the times of
/// events.
const OTHER_WORDS: [&str; 10] =
    ["duration", "elapsed", "offset", "relative", "since", "spent", "taken", "to", "due", "target"];
const KIND_WORDS: [&str; 4] = ["kind", "type", "phase", "stage"];
const EVENT_WORDS: [&str; 7] = ["event", "events", "what", "description", "action", "activity", "update"];

pub struct Columns {
    time: usize,
    /// Where the day has a column of its own.
    day: Option<usize>,
    /// The other columns, starting with those most likely to hold a label such as "Root cause".
    words: Vec<usize>,
    pub zone: Option<Zone>,
}

impl Columns {
    /// Finds the columns from a table's head. If no heading names a time, the first column will do if its
    /// first cell is one.
    pub fn find(head: &Passage, first_row: Option<&Passage>) -> Option<Self> {
        let all = 0..head.cells.len();
        let heading = |column| head.text[cell(head, column)].trim();
        let has_word = |column, words: &[&str]| {
            slug::segment(heading(column)).split('-').any(|word| words.contains(&word))
        };
        let is_time = |column: &usize| {
            let is_zone = Zone::starting(heading(*column)).is_some();
            (is_zone || has_word(*column, &TIME_WORDS)) && !has_word(*column, &OTHER_WORDS)
        };
        let is_day = |column: &usize| {
            has_word(*column, &DAY_WORDS) && !is_time(column) && !has_word(*column, &OTHER_WORDS)
        };
        let time_in = |column| {
            let row = first_row.filter(|row| row.is_row && !row.is_table_head)?;
            WrittenTime::in_cell(&row.text[cell(row, column)])
        };

        // Prefer a column of dates to one of numbered days, such as "Day 2".
        let days = || all.clone().filter(is_day);
        let mut day = days().find(|column| time_in(*column).is_some()).or_else(|| days().next());
        let time = match all.clone().find(is_time).or_else(|| day.take()) {
            Some(column) => column,
            None if time_in(0).is_some() && !has_word(0, &OTHER_WORDS) => 0,
            None => return None,
        };
        let mut words: Vec<_> =
            all.clone().filter(|column| *column != time && !is_time(column) && !is_day(column)).collect();
        words.sort_by_key(|column| (!has_word(*column, &KIND_WORDS), !has_word(*column, &EVENT_WORDS)));
        let zone =
            [Some(time), day].into_iter().flatten().find_map(|column| Zone::in_heading(heading(column)));
        Some(Self { time, day, words, zone })
    }

    /// The day's cell and the time's, as one text.
    pub fn time_text(&self, row: &Passage) -> String {
        let cells = self.day.iter().chain([&self.time]).map(|column| row.text[cell(row, *column)].trim());
        cells.collect::<Vec<_>>().join(" ").trim().to_owned()
    }

    /// The other cells that have something in them.
    pub fn words(&self, row: &Passage) -> Vec<Span> {
        let cells = self.words.iter().map(|column| cell(row, *column));
        cells.filter(|span| !row.text[span.clone()].trim().is_empty()).collect()
    }
}

fn cell(row: &Passage, column: usize) -> Span {
    row.cells.get(column).cloned().unwrap_or_default()
}
