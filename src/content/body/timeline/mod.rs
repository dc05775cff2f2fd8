//! A timeline that is written in the text, as a table or a list under a heading that says so.
//!
//! This reads what each row says, and leaves the text as it is. A row may leave out its day, which
//! can depend on the messages that the case cites, so `archive/timeline/rows.rs` gives the rows their times.

mod label;
mod table;

use std::collections::HashMap;

use borsh::{BorshDeserialize, BorshSerialize};

use self::table::Columns;
use super::{Body, Passage, Spanned};
use crate::base::diagnostic::Span;
use crate::content::front_matter::EventKind;
use crate::text::excerpt;
use crate::text::time::{DELIMITERS, Day, WrittenTime, Zone};

const NOTE_BYTES: usize = 600;

#[derive(Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct TextTimeline {
    pub rows: Vec<TimelineRow>,
    /// From the title, or from a line such as `Date: 2026-03-09`.
    pub stated_day: Option<Day>,
}

#[derive(Debug, BorshSerialize, BorshDeserialize)]
pub struct TimelineRow {
    /// The `id` of the heading of its section, which is empty for the title.
    pub section: String,
    /// The days that were named since the row before, as by a subheading.
    pub days_above: Vec<Day>,
    /// `None` if its time cannot be read.
    pub time: Option<WrittenTime>,
    pub kind: Option<EventKind>,
    pub note: String,
    /// Whether the note is a bare label such as "Root cause identified", which says when but not what.
    pub is_only_label: bool,
    /// Positions among the body's citations.
    pub citations: Vec<usize>,
    pub span: Span,
}

/// Reads a body's timeline. `title` is the page's, which may be a heading that has been taken out of the
/// passages.
pub fn read(body: &Body, title: &str, passages: &[Passage], nodes: &[Spanned]) -> TextTimeline {
    let sections = sections(body, title, passages);
    if sections.is_empty() {
        return TextTimeline::default();
    }
    let mut rows = Vec::new();
    let zone_of_document = declared_zone(passages);
    for TimelineSection { id, heading, passages } in sections {
        let mut collector = RowCollector {
            body,
            nodes,
            section: id,
            zone: declared_zone(passages).or_else(|| zone_of_document.clone()),
            days_above: Vec::new(),
            columns: None,
            has_time_column: false,
            rows: Vec::new(),
        };
        collector.note_day_and_zone(heading);
        collector.read(passages);
        // A list with no time in it is a plan or a story, so its rows are not reported as unreadable.
        if collector.has_time_column || collector.rows.iter().any(|row| row.time.is_some()) {
            rows.append(&mut collector.rows);
        }
    }
    let stated_day = lines(passages).find_map(Day::in_field).or_else(|| Day::first_in(title));
    TextTimeline { rows, stated_day }
}

struct TimelineSection<'a> {
    id: &'a str,
    heading: &'a str,
    passages: &'a [Passage],
}

pub(super) fn names_timeline(heading: &str) -> bool {
    let heading = heading.to_lowercase();
    heading.contains("timeline") || heading.starts_with("time line")
}

/// The sections whose heading names a timeline, each with its subsections. If the title names one,
/// its section ends at the first heading that is no day.
fn sections<'a>(body: &'a Body, title: &'a str, passages: &'a [Passage]) -> Vec<TimelineSection<'a>> {
    let mut sections = Vec::new();
    let mut rest = passages;
    if names_timeline(title) {
        let ends = |passage: &Passage| passage.heading.is_some() && Day::in_heading(&passage.text).is_none();
        let (own, after) = rest.split_at(rest.iter().position(ends).unwrap_or(rest.len()));
        sections.push(TimelineSection { id: "", heading: title, passages: own });
        rest = after;
    }
    if !body.headings.iter().any(|heading| names_timeline(&heading.text)) {
        return sections;
    }
    let levels: HashMap<_, _> = body.headings.iter().map(|heading| (&heading.id, heading.level)).collect();
    let level = |passage: &Passage| levels.get(passage.heading.as_ref()?).copied();
    while let Some((first, after)) = rest.split_first() {
        rest = after;
        let Some(id) = first.heading.as_ref().filter(|_| names_timeline(&first.text)) else { continue };
        let ends = |passage: &Passage| passage.heading.is_some() && level(passage) <= level(first);
        let (own, after) = rest.split_at(rest.iter().position(ends).unwrap_or(rest.len()));
        sections.push(TimelineSection { id, heading: &first.text, passages: own });
        rest = after;
    }
    sections
}

fn lines(passages: &[Passage]) -> impl Iterator<Item = &str> {
    passages.iter().filter(|passage| !passage.is_code).flat_map(|passage| passage.text.lines())
}

/// The zone that the first line such as "All times in CET" names, above the rows or below them.
fn declared_zone(passages: &[Passage]) -> Option<Zone> {
    lines(passages).find_map(Zone::declared_in)
}

/// Reads one section from top to bottom.
struct RowCollector<'a> {
    body: &'a Body,
    nodes: &'a [Spanned],
    section: &'a str,
    /// The zone of the rows that name none.
    zone: Option<Zone>,
    days_above: Vec<Day>,
    /// The columns of the table that is being read, if it has a time column.
    columns: Option<Columns>,
    has_time_column: bool,
    rows: Vec<TimelineRow>,
}

impl RowCollector<'_> {
    fn read(&mut self, passages: &[Passage]) {
        for (position, passage) in passages.iter().enumerate() {
            if passage.is_code {
                continue;
            }
            if passage.is_table_head {
                self.columns = Columns::find(passage, passages.get(position + 1));
            } else if passage.is_row {
                self.table_row(passage);
            } else if passage.heading.is_some() {
                self.subheading(passage);
            } else if passage.opens_item {
                self.item(passage);
            } else if passage.list_depth == 0 {
                self.paragraph(passage);
            }
        }
    }

    fn note_day_and_zone(&mut self, heading: &str) {
        self.days_above.extend(Day::in_heading(heading));
        if let Some(zone) = Zone::in_heading(heading) {
            self.zone = Some(zone);
        }
    }

    fn subheading(&mut self, passage: &Passage) {
        match WrittenTime::starting(&passage.text) {
            Some((time, length)) if time.clock.is_some() => {
                self.add_line(passage, time, 0..passage.text.len(), length);
            }
            _ => self.note_day_and_zone(&passage.text),
        }
    }

    fn table_row(&mut self, passage: &Passage) {
        let Some(columns) = &self.columns else { return };
        self.has_time_column = true;
        let (cell, words) = (columns.time_text(passage), columns.words(passage));
        let mut time = WrittenTime::in_cell(&cell);
        if let Some(time) = &mut time {
            time.zone = time.zone.take().or_else(|| columns.zone.clone());
        }
        let is_unreadable = time.is_none();
        if is_unreadable && words.is_empty() {
            // A row with one cell is a subheading.
            self.note_day_and_zone(&cell);
            return;
        }
        self.add(passage, time, 0..passage.text.len(), &words);
        if is_unreadable {
            self.days_above.extend(Day::in_unreadable(&cell));
        }
    }

    /// Reads a list item. One with no time is an unreadable row, unless it is nested under another.
    fn item(&mut self, passage: &Passage) {
        let (text, whole) = (&passage.text, 0..passage.text.len());
        if let Some((time, length)) = WrittenTime::starting(text) {
            self.add_line(passage, time, whole, length);
        } else if let Some(zone) = Zone::declared_in(text) {
            self.zone = Some(zone);
        } else if let Some(day) = Day::in_field(text) {
            self.days_above.push(day);
        } else if passage.list_depth == 1 {
            self.add(passage, None, whole, &[]);
            self.days_above.extend(Day::in_unreadable(text));
        }
    }

    /// Reads a paragraph whose lines are rows. A line that has no time continues the row before it.
    fn paragraph(&mut self, passage: &Passage) {
        let mut found: Vec<(WrittenTime, Span, usize)> = Vec::new();
        let mut start = 0;
        for line in passage.text.split_inclusive('\n') {
            let end = start + line.len();
            let time = WrittenTime::starting(line).filter(|(_, length)| starts_row(line, *length));
            if let Some((time, length)) = time {
                found.push((time, start..end, start + length));
            } else if let Some((_, span, _)) = found.last_mut() {
                span.end = end;
            } else if !self.lead_in(line) {
                // The paragraph is prose, so any later line that starts with a time does so by chance.
                return;
            }
            start = end;
        }
        for (time, span, words_start) in found {
            self.add_line(passage, time, span, words_start);
        }
    }

    /// Takes the day and the zone from a line that introduces rows, and says whether it is one.
    fn lead_in(&mut self, line: &str) -> bool {
        const LONGEST_SUBHEADING: usize = 32;
        let line = line.trim();
        let zone = Zone::declared_in(line);
        let is_subheading = line.len() <= LONGEST_SUBHEADING && !line.ends_with('.');
        let is_lead_in = zone.is_some() || is_subheading || line.ends_with(':');
        if is_lead_in {
            self.days_above.extend(Day::in_heading(line));
        } else {
            self.days_above.extend(Day::in_field(line));
        }
        self.zone = zone.or(self.zone.take());
        is_lead_in
    }

    fn add_line(&mut self, passage: &Passage, time: WrittenTime, whole: Span, words_start: usize) {
        let words = words_start..whole.end;
        self.add(passage, Some(time), whole, &[words]);
    }

    /// Adds a row. `whole` is its part of the passage, and `words` are the parts of that which make its note.
    fn add(&mut self, passage: &Passage, mut time: Option<WrittenTime>, whole: Span, words: &[Span]) {
        let citations: Vec<_> = passage.citations_in(&whole).map(|(position, _)| *position).collect();
        let mut parts = Vec::new();
        for span in words {
            let part = excerpt::clip(&passage.without_labels(self.body, span.clone()), NOTE_BYTES);
            let is_only_citation = part.starts_with("[msg ") && part.find(']') == Some(part.len() - 1);
            if part.contains(char::is_alphanumeric) && !is_only_citation {
                parts.push(part);
            }
        }
        // A day with no clock and no words, or none but a zone, is a subheading.
        let zone = parts.first().and_then(|words| Zone::declared_in(words));
        if let Some(WrittenTime { day: Some(day), clock: None, .. }) = time
            && (parts.is_empty() || zone.is_some())
            && citations.is_empty()
        {
            self.zone = zone.or(self.zone.take());
            self.days_above.push(day);
            return;
        }
        if let Some(time) = &mut time {
            time.zone = time.zone.take().or_else(|| self.zone.clone());
        }
        let text = parts.join(" · ");
        let label::Labelled { kind, note, is_only_label } = label::read(&text);
        self.rows.push(TimelineRow {
            section: self.section.to_owned(),
            days_above: std::mem::take(&mut self.days_above),
            time,
            kind,
            note: excerpt::clip(note, NOTE_BYTES),
            is_only_label,
            citations,
            span: self.source_span(passage, &whole),
        });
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

/// `10:00 was the deadline` is a sentence, and `10:00 Alert fires` or `10:00 - alert fires` is a row.
fn starts_row(line: &str, time_length: usize) -> bool {
    let (time, words) = line.split_at(time_length);
    time.trim_end().ends_with(DELIMITERS) || !words.starts_with(char::is_lowercase)
}
