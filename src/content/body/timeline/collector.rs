//! Goes down one section, and tells its rows from their details and from what introduces them.

use super::clock::{has_clock, says_elapsed, starts_with_clock};
use super::sections::{TimelineSection, names_plan};
use super::table::Columns;
use super::{TimelineRow, label, stated_day};
use crate::base::diagnostic::Span;
use crate::content::body::fields::{self, FieldName};
use crate::content::body::{Body, Passage, Spanned};
use crate::text::excerpt;
use crate::text::state::has_word;
use crate::text::time::{DELIMITERS, Day, WrittenTime, Zone};

const NOTE_BYTES: usize = 600;

/// `zone` is that of the rows that name none.
pub fn collect(
    body: &Body,
    nodes: &[Spanned],
    section: &TimelineSection,
    zone: Option<Zone>,
) -> Vec<TimelineRow> {
    let passages = section.passages;
    let timed_paragraphs =
        passages.iter().filter(|passage| is_paragraph(passage) && starts_with_clock(&passage.text));
    let mut collector = RowCollector {
        body,
        nodes,
        section: section.id,
        zone,
        days_above: Vec::new(),
        usual_day: None,
        is_elapsed: false,
        has_timed_paragraphs: timed_paragraphs.count() > 1,
        last_timed_heading: passages
            .iter()
            .rposition(|passage| passage.heading.is_some() && starts_with_clock(&passage.text)),
        is_under_row: false,
        columns: None,
        rows: Vec::new(),
    };
    collector.introduce(section.heading);
    collector.read(passages);
    // A block of code is the timeline itself only if nothing else is. Beside rows, it is a log that they quote.
    if collector.rows.is_empty() {
        for block in passages.iter().filter(|passage| passage.is_code && !passage.is_excerpt) {
            if block.text.lines().filter(|line| starts_with_clock(line)).count() > 1 {
                collector.paragraph(block, &[]);
            }
        }
    }
    collector.rows
}

struct RowCollector<'a> {
    body: &'a Body,
    nodes: &'a [Spanned],
    section: &'a str,
    zone: Option<Zone>,
    days_above: Vec<Day>,
    /// From "On 9 March unless noted": the day that rows go back to after one that names another.
    usual_day: Option<Day>,
    /// Whether the clocks are said to count from an event.
    is_elapsed: bool,
    has_timed_paragraphs: bool,
    /// Its position among the passages.
    last_timed_heading: Option<usize>,
    /// Whether the last heading is a row, so that what has no time below it is its detail.
    is_under_row: bool,
    /// The columns of the table that is being read, if it has a time column.
    columns: Option<Columns>,
    rows: Vec<TimelineRow>,
}

/// One row as it is written.
struct RowText<'a> {
    passage: &'a Passage,
    /// `None` if it cannot be read.
    time: Option<WrittenTime>,
    /// Its part of the passage, and the parts of that which make its note.
    whole: Span,
    words: Vec<Span>,
}

impl<'a> RowText<'a> {
    /// The row in a part of a passage, if that starts with a time or an attempt at one.
    fn starting(passage: &'a Passage, whole: Span) -> Option<Self> {
        let text = &passage.text[whole.clone()];
        let (time, length) = match WrittenTime::starting(text) {
            Some((time, length)) => (Some(time), length),
            None => (None, WrittenTime::attempt_in(text)?),
        };
        let words = whole.start + length..whole.end;
        Some(Self { passage, time, whole, words: vec![words] })
    }

    fn of(passage: &'a Passage) -> Option<Self> {
        Self::starting(passage, 0..passage.text.len())
    }

    /// For what stands among rows, and has no time at all: "Later that day: resolved".
    fn untimed(passage: &'a Passage) -> Self {
        let words = passage.text.find(": ").map_or(0, |colon| colon + 2)..passage.text.len();
        Self { passage, time: None, whole: 0..passage.text.len(), words: vec![words] }
    }

    /// `10:00 was the deadline` may be a sentence, and `10:00 Alert fires` or `10:00 - alert fires` is not.
    fn is_set_apart(&self) -> bool {
        let (time, words) = self.passage.text.split_at(self.words[0].start);
        time.trim_end().ends_with(DELIMITERS) || !words.starts_with(char::is_lowercase)
    }
}

impl RowCollector<'_> {
    fn read(&mut self, passages: &[Passage]) {
        let mut position = 0;
        let mut is_in_plan = false;
        while let Some(passage) = passages.get(position) {
            let below = &passages[position + 1..];
            let mut length = 1;
            if passage.heading.is_some() {
                is_in_plan = names_plan(&passage.text) && RowText::of(passage).is_none();
                self.subheading(passage, below, self.last_timed_heading > Some(position));
            } else if is_in_plan || passage.is_code || (self.is_under_row && passage.block_quote.is_some()) {
                // None of these tells what happened when.
            } else if passage.is_table_head {
                self.table_head(passage, below.first());
            } else if passage.is_row {
                self.table_row(passage);
            } else if passage.list_depth > 0 {
                length += below
                    .iter()
                    .take_while(|next| next.list_depth > 0 && !next.is_row && next.heading.is_none())
                    .count();
                self.list(&passages[position..position + length]);
            } else {
                self.paragraph(passage, below);
            }
            position += length;
        }
    }

    /// Takes what a heading, or a line that serves as one, says about the rows below it.
    fn introduce(&mut self, words: &str) {
        if let Some(day) = Day::in_heading(words) {
            self.turn_to(day, words);
        }
        self.zone = Zone::in_heading(words).or(self.zone.take());
        self.is_elapsed |= says_elapsed(words);
    }

    /// `words` are those that name the day.
    fn turn_to(&mut self, day: Day, words: &str) {
        self.days_above.push(day);
        self.usual_day = has_word(words, "unless except").then_some(day);
    }

    /// `precedes_row` says whether a later subheading has a clock.
    fn subheading(&mut self, passage: &Passage, below: &[Passage], precedes_row: bool) {
        let is_among_rows = self.is_under_row && Day::in_heading(&passage.text).is_none();
        let count = self.rows.len();
        match RowText::of(passage) {
            Some(row) => self.add(row, below),
            None if is_among_rows
                && !heads_rows(below)
                && (precedes_row || passage.text.starts_with(|c: char| c.is_ascii_digit())) =>
            {
                self.add(RowText::untimed(passage), &[]);
            }
            None => self.introduce(&passage.text),
        }
        self.is_under_row = self.rows.len() > count;
    }

    fn table_head(&mut self, head: &Passage, first_row: Option<&Passage>) {
        self.columns = Columns::find(head, first_row);
        self.days_above.extend(self.columns.as_ref().and_then(|columns| columns.day_in_head));
    }

    fn table_row(&mut self, passage: &Passage) {
        let Some(columns) = &self.columns else { return };
        let (cell, words, is_elapsed) =
            (columns.time_text(passage), columns.words(passage), columns.is_elapsed);
        let mut time = WrittenTime::in_cell(&cell);
        if let Some(time) = &mut time {
            time.zone = time.zone.take().or_else(|| columns.zone.clone());
        }
        if time.is_none() && words.is_empty() {
            // A row with one cell is a subheading.
            self.introduce(&cell);
            return;
        }
        let is_unreadable = time.is_none();
        if self.push(RowText { passage, time, whole: 0..passage.text.len(), words }, None)
            && let Some(row) = self.rows.last_mut()
        {
            row.is_elapsed |= is_elapsed;
        }
        if is_unreadable {
            self.days_above.extend(Day::in_unreadable(&cell));
        }
    }

    /// Reads a list with those inside it. Beside rows, an item with no time is a row that cannot be read. Under
    /// a row, or in a list that has none, it is a detail.
    fn list(&mut self, passages: &[Passage]) {
        let items = || passages.iter().filter(|passage| passage.opens_item);
        // Rows that have their times among their words cannot be read, and must not go unnoticed.
        let has_times_inside =
            self.rows.is_empty() && items().filter(|item| has_clock(&item.text)).count() > 1;
        let has_rows = has_times_inside || items().any(|item| RowText::of(item).is_some());
        let mut row_depth = None;
        for (position, item) in
            passages.iter().enumerate().filter(|(_, item)| item.opens_item && !item.is_code)
        {
            row_depth = row_depth.filter(|depth| *depth < item.list_depth);
            let is_inside = |next: &&Passage| next.list_depth > item.list_depth || !next.opens_item;
            let inside = &passages[position + 1..];
            // The first few say whether the item has words below it, or rows.
            let inside = &inside[..inside.iter().take(2).take_while(is_inside).count()];
            let count = self.rows.len();
            if let Some(row) = RowText::of(item) {
                self.add(row, inside);
            } else if row_depth.is_some() || self.is_under_row {
                continue;
            } else if heads_rows(inside) || Zone::declared_in(&item.text).is_some() {
                self.introduce(&item.text);
            } else if let Some(day) = day_of_field(&item.text) {
                self.days_above.push(day);
            } else if has_rows {
                self.add(RowText::untimed(item), &[]);
            }
            if self.rows.len() > count {
                row_depth = row_depth.or(Some(item.list_depth));
            }
        }
    }

    /// Reads a paragraph whose lines are rows. A line that has no time continues the row before it.
    fn paragraph(&mut self, passage: &Passage, below: &[Passage]) {
        let mut found: Vec<RowText> = Vec::new();
        let mut start = 0;
        let is_list = self.has_timed_paragraphs
            || passage.text.lines().filter(|line| starts_with_clock(line)).count() > 1;
        for line in passage.text.split_inclusive('\n') {
            let end = start + line.len();
            // Where rows are set apart, a line that merely starts with a time was wrapped there by chance.
            let needs_no_delimiter = is_list && found.first().is_none_or(|first| !first.is_set_apart());
            let row =
                RowText::starting(passage, start..end).filter(|row| needs_no_delimiter || row.is_set_apart());
            if let Some(row) = row {
                found.push(row);
            } else if let Some(row) = found.last_mut() {
                (row.whole.end, row.words[0].end) = (end, end);
            } else if self.is_under_row {
                return;
            } else if !self.lead_in(line) {
                // The paragraph is prose, so any later line that starts with a time does so by chance.
                self.prose(passage);
                return;
            }
            start = end;
        }
        let count = found.len();
        for (position, row) in found.into_iter().enumerate() {
            self.add(row, if position + 1 == count { below } else { &[] });
        }
    }

    /// Takes in a line that introduces rows, and says whether it is one.
    fn lead_in(&mut self, line: &str) -> bool {
        const LONGEST_SUBHEADING: usize = 32;
        let line = line.trim();
        let is_subheading = line.len() <= LONGEST_SUBHEADING && !line.ends_with('.');
        let is_lead_in = Zone::declared_in(line).is_some() || is_subheading || line.ends_with(':');
        if is_lead_in {
            self.introduce(line);
        } else {
            self.days_above.extend(day_of_field(line));
        }
        is_lead_in
    }

    /// Takes the day from a paragraph between rows that says when they happened.
    fn prose(&mut self, passage: &Passage) {
        self.is_elapsed |= self.rows.is_empty() && says_elapsed(&passage.text);
        for sentence in passage.sentences() {
            let sentence = &passage.text[sentence];
            let moves_on = || Day::moved_to(sentence).filter(|_| !self.rows.is_empty());
            if let Some(day) = stated_day::told_in(sentence).or_else(moves_on) {
                self.turn_to(day, sentence);
            }
        }
    }

    /// Adds a row that is no table's. If it has no words of its own, it takes those that are `below` it.
    fn add(&mut self, row: RowText, below: &[Passage]) {
        let text = &row.passage.text[row.whole.clone()];
        let is_over_rows = row.time.as_ref().is_none_or(|time| time.clock.is_none()) && heads_rows(below);
        if is_over_rows && row.passage.heading.is_some() {
            self.introduce(text);
            return;
        }
        let day = if row.time.is_none() { Day::in_unreadable(text) } else { None };
        let is_day_over_rows = is_over_rows && row.time.is_some();
        let mut details =
            below.iter().take_while(|next| next.heading.is_none() && RowText::of(next).is_none());
        let detail = details.find(|next| !next.is_code && !next.is_row).filter(|_| !is_day_over_rows);
        self.push(row, detail);
        self.days_above.extend(day);
    }

    /// Says whether it is a row after all, and not a day over the rows below.
    fn push(
        &mut self,
        RowText { passage, mut time, whole, words }: RowText,
        detail: Option<&Passage>,
    ) -> bool {
        let mut citations: Vec<_> = passage.citations_in(&whole).map(|(position, _)| *position).collect();
        let mut parts = Vec::new();
        for span in words {
            let part = excerpt::clip(&passage.without_labels(self.body, span), NOTE_BYTES);
            let is_only_citation = part.starts_with("[msg ") && part.find(']') == Some(part.len() - 1);
            if part.contains(char::is_alphanumeric) && !is_only_citation {
                parts.push(part);
            }
        }
        let zone = parts.first().and_then(|words| Zone::declared_in(words));
        let is_aside = |part: &String| part.starts_with('(') && part.ends_with(')');
        if let Some(detail) = detail.filter(|_| zone.is_none() && parts.iter().all(is_aside)) {
            parts = vec![excerpt::clip(&detail.plain(self.body), NOTE_BYTES)];
            citations.extend(detail.citation_positions());
        }
        // A day with no clock and no words, or none but a zone, is a subheading.
        if let Some(WrittenTime { day: Some(day), clock: None, .. }) = time
            && (parts.is_empty() || zone.is_some())
            && citations.is_empty()
        {
            self.zone = zone.or(self.zone.take());
            self.turn_to(day, &passage.text[whole]);
            return false;
        }
        let has_own_day = time.as_ref().is_some_and(|time| time.day.is_some());
        let has_own_zone = time.as_ref().is_some_and(|time| time.zone.is_some());
        if let Some(time) = &mut time {
            time.zone = time.zone.take().or_else(|| self.zone.clone());
        }
        let text = parts.join(" · ");
        let label::Labelled { kind, note, says_only_when } = label::read(&text);
        self.rows.push(TimelineRow {
            section: self.section.to_owned(),
            days_above: std::mem::take(&mut self.days_above),
            time,
            is_elapsed: self.is_elapsed && !has_own_day && !has_own_zone,
            kind,
            note: excerpt::clip(note, NOTE_BYTES),
            says_only_when,
            citations,
            span: self.source_span(passage, &whole),
        });
        self.days_above.extend(self.usual_day.filter(|_| has_own_day));
        true
    }

    /// Where the first piece of text in a row is written.
    fn source_span(&self, passage: &Passage, row: &Span) -> Span {
        let after = passage.pieces.partition_point(|(start, _)| *start <= row.start);
        match passage.pieces.get(after.saturating_sub(1)) {
            Some((_, node)) => self.nodes[*node].1.clone(),
            None => 0..0,
        }
    }
}

fn is_paragraph(passage: &Passage) -> bool {
    passage.heading.is_none() && passage.list_depth == 0 && !passage.is_row && !passage.is_code
}

/// Whether the next thing with a time is a table, or has a clock that needs a day from above.
fn heads_rows(below: &[Passage]) -> bool {
    for (position, passage) in below.iter().enumerate().filter(|(_, passage)| !passage.is_code) {
        if passage.is_table_head {
            return true;
        }
        if let Some((time, _)) = WrittenTime::starting(&passage.text) {
            // A heading after some words is the next row, and not one inside this.
            return time.day.is_none() && (passage.heading.is_none() || position == 0);
        }
        if passage.heading.is_some() {
            break;
        }
    }
    false
}

/// The day of a line such as `Start time: 2026-03-09 10:00`.
fn day_of_field(line: &str) -> Option<Day> {
    match fields::in_line(line)? {
        (FieldName::Date | FieldName::IncidentDate, value) => Day::in_value(value),
        _ => None,
    }
}
