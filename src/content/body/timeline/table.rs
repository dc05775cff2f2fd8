//! Which columns of a table hold the time.

use super::clock::says_elapsed;
use crate::base::diagnostic::Span;
use crate::content::body::Passage;
use crate::text::state;
use crate::text::time::{Day, WrittenTime, Zone};

const TIME_WORDS: &str = "time times timestamp datetime when clock";
const DAY_WORDS: &str = "date day";
/// A column with one of these words in its heading holds lengths of time or deadlines, and not the times of
/// events.
const OTHER_WORDS: &str = "duration elapsed offset relative since spent taken to due target";
const KIND_WORDS: &str = "kind type phase stage";
const EVENT_WORDS: &str = "event events what description action activity update";

pub struct Columns {
    time: usize,
    /// Where the day has a column of its own.
    day: Option<usize>,
    /// The other columns, starting with those most likely to hold a label such as "Root cause".
    words: Vec<usize>,
    pub zone: Option<Zone>,
    /// From a heading such as `Date (2021)` or `Time (9 March)`.
    pub day_in_head: Option<Day>,
    /// Whether the only times are lengths of time since some event.
    pub is_elapsed: bool,
}

impl Columns {
    /// Finds the columns from a table's head. If no heading names a time, the first column will do if its
    /// first cell is one.
    pub fn find(head: &Passage, first_row: Option<&Passage>) -> Option<Self> {
        let all = 0..head.cells.len();
        let heading = |column| head.cell(column);
        let has_word = |column, words| state::has_word(heading(column), words);
        let is_time = |column: &usize| {
            let is_zone =
                Zone::starting(heading(*column)).is_some() || Zone::unknown(heading(*column)).is_some();
            (is_zone || has_word(*column, TIME_WORDS)) && !has_word(*column, OTHER_WORDS)
        };
        let is_day = |column: &usize| {
            has_word(*column, DAY_WORDS) && !is_time(column) && !has_word(*column, OTHER_WORDS)
        };
        let time_in = |column| {
            let row = first_row.filter(|row| row.is_row && !row.is_table_head)?;
            WrittenTime::in_cell(row.cell(column))
        };

        // Prefer a column of dates to one of weekdays or of numbered days, such as "Day 2".
        let days = || all.clone().filter(is_day);
        let has_dates = |column: &usize| {
            matches!(time_in(*column), Some(WrittenTime { day: Some(Day::Calendar(_)), .. }))
        };
        let mut day = days().find(has_dates).or_else(|| days().next());
        let is_elapsed = |column| says_elapsed(heading(column)) || has_word(column, "offset since");
        let times = || all.clone().filter(is_time);
        let of_day = times().find(|column| !is_elapsed(*column)).or_else(|| day.take());
        let time = match of_day.or_else(|| all.clone().find(|column| is_elapsed(*column))) {
            Some(column) => column,
            None if time_in(0).is_some() && !has_word(0, OTHER_WORDS) => 0,
            None => return None,
        };
        let mut words: Vec<_> =
            all.clone().filter(|column| *column != time && !is_time(column) && !is_day(column)).collect();
        words.sort_by_key(|column| (!has_word(*column, KIND_WORDS), !has_word(*column, EVENT_WORDS)));
        let zone =
            [Some(time), day].into_iter().flatten().find_map(|column| Zone::in_heading(heading(column)));
        let day_in_head =
            [day, Some(time)].into_iter().flatten().find_map(|column| Day::in_heading(heading(column)));
        Some(Self { time, day, words, zone, day_in_head, is_elapsed: is_elapsed(time) })
    }

    /// The day's cell and the time's, as one text.
    pub fn time_text(&self, row: &Passage) -> String {
        let cells = self.day.iter().chain([&self.time]).map(|column| row.cell(*column));
        cells.collect::<Vec<_>>().join(" ").trim().to_owned()
    }

    /// The other cells that have something in them.
    pub fn words(&self, row: &Passage) -> Vec<Span> {
        let cells = self.words.iter().filter_map(|column| row.cells.get(*column).cloned());
        cells.filter(|span| !row.text[span.clone()].trim().is_empty()).collect()
    }
}
