//! Lines near the top such as `Status: Resolved`, which many templates have in place of front matter.

use borsh::{BorshDeserialize, BorshSerialize};
use jiff::tz::TimeZone;

use super::{Body, Passage};
use crate::base::slug;
use crate::content::front_matter::{FrontMatter, private};
use crate::text::excerpt;
use crate::text::state::{has_word, is_among};
use crate::text::time::{Day, When};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FieldName {
    Date,
    IncidentDate,
    Status,
    Severity,
}

/// A block near the top that opens with a label, as `**Resolution:** We rolled back.` does.
#[derive(Debug, BorshSerialize, BorshDeserialize)]
pub struct LabelledBlock {
    pub label: String,
    /// Its position among the body's passages.
    pub passage: usize,
}

impl FieldName {
    fn of(label: &str) -> Option<Self> {
        const LONGEST: usize = 40;
        const INCIDENT_DATES: &str = "incident-date date-of-incident date-of-the-incident outage-date when start \
            start-time start-date started incident-start";
        if label.len() > LONGEST {
            return None;
        }
        match slug::name(label.split('(').next()?).as_str() {
            "date" => Some(Self::Date),
            "status" | "incident-status" => Some(Self::Status),
            "severity" | "incident-severity" => Some(Self::Severity),
            name => is_among(name, INCIDENT_DATES).then_some(Self::IncidentDate),
        }
    }
}

/// The name and the value of a line such as `Date: 2026-03-09`, or of a table's row that has them in two cells.
pub fn in_line(line: &str) -> Option<(FieldName, &str)> {
    let (label, value) = line.split_once([':', '：', '·'])?;
    Some((FieldName::of(label)?, value.trim_start_matches([' ', '·']).trim()))
}

/// Gives the front matter what it lacks and the top of the text states, and the body its labelled blocks.
pub fn apply(body: &mut Body, passages: &[Passage], zone: &TimeZone, front: &mut FrontMatter) {
    const LONGEST_LABEL: usize = 40;
    let top = top(body, passages);
    let mut fields = Vec::new();
    for (position, passage) in top.iter().enumerate() {
        let next = top.get(position + 1).filter(|next| next.heading.is_none() && !next.is_code);
        // A block quote below the first lines quotes something, such as a response.
        if passage.is_code || (passage.block_quote.is_some() && position > 1) {
            continue;
        } else if passage.heading.is_some() {
            fields.extend(FieldName::of(&passage.text).zip(next.map(|next| next.text.trim())));
        } else if passage.is_table_head && passage.cells.len() > 2 {
            // A table with one row has the names above their values. In a longer one they are about its rows.
            let is_last = top.get(position + 2).is_none_or(|after| !after.is_row);
            if let Some(row) = next.filter(|_| is_last) {
                let field = |column| Some((FieldName::of(passage.cell(column))?, row.cell(column)));
                fields.extend((0..passage.cells.len()).filter_map(field));
            }
        } else if passage.is_row {
            fields.extend(in_line(&passage.text).filter(|_| passage.cells.len() == 2));
        } else {
            let parts =
                passage.text.lines().flat_map(|line| line.split(" | ")).flat_map(|part| part.split(" · "));
            fields.extend(parts.filter_map(in_line));
            if let Some((label, _)) =
                passage.text.split_once(':').filter(|(label, _)| label.len() <= LONGEST_LABEL)
            {
                body.labelled_blocks.push(LabelledBlock { label: label.to_owned(), passage: position });
            }
        }
    }

    let value_of = |wanted| fields.iter().find(|(name, _)| *name == wanted).map(|(_, value)| *value);
    let date_of = |name| date_in(value_of(name)?, zone);
    front.date = front.date.or_else(|| date_of(FieldName::Date)).or_else(|| date_of(FieldName::IncidentDate));
    // `Status: 503` is a response's.
    let status = value_of(FieldName::Status).filter(|value| !value.starts_with(|c: char| c.is_ascii_digit()));
    if let (None, Some(status)) = (&front.status, status) {
        front.draft |= private::is_in_status(status);
        front.status = as_badge(status);
    }
    // The reason for a severity often follows it. A status is kept whole, since the rest may be a reservation.
    let severity = value_of(FieldName::Severity).and_then(|value| value.split(['—', '–', ';']).next());
    front.severity =
        front.severity.take().or_else(|| as_badge(severity?.split(" (").next()?.split(" - ").next()?));
}

/// The passages before the first heading that is about the problem. Further down, `Status: Pending` is evidence.
fn top<'a>(body: &Body, passages: &'a [Passage]) -> &'a [Passage] {
    const MOST_PASSAGES: usize = 60;
    const ABOUT_THE_TEXT: &str =
        "summary overview metadata details information author authors date status severity";
    let passages = &passages[..passages.len().min(MOST_PASSAGES)];
    // A heading that opens the text and outranks the others is a second title.
    let has_title = match &body.headings[..] {
        [first, rest @ ..] if passages.first().is_some_and(|passage| passage.heading.is_some()) => {
            let is_above_rest = !rest.is_empty() && rest.iter().all(|heading| heading.level > first.level);
            is_above_rest || has_word(&first.text, "incident postmortem mortem outage")
        }
        _ => false,
    };
    let ends = |(position, passage): &(usize, &Passage)| {
        let is_title = *position == 0 && has_title;
        let is_about_text =
            || passage.text.split(' ').count() <= 2 && has_word(&passage.text, ABOUT_THE_TEXT);
        passage.heading.is_some() && !is_title && !is_about_text()
    };
    &passages[..passages.iter().enumerate().find(ends).map_or(passages.len(), |(position, _)| position)]
}

fn date_in(value: &str, zone: &TimeZone) -> Option<When> {
    When::parse(value, zone).ok().or_else(|| When::on(Day::first_in(value)?.date().ok()?, zone))
}

/// A value that is short enough to show as a label, and is no blank in a template.
fn as_badge(value: &str) -> Option<String> {
    const LONGEST: usize = 60;
    let text = excerpt::one_line(value.trim_end_matches('.'));
    let is_fit =
        text.len() <= LONGEST && text.contains(char::is_alphanumeric) && !text.starts_with(['{', '<', '[']);
    is_fit.then_some(text)
}
