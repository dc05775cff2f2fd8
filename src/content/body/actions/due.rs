//! The day by which an action is to be done.

use std::sync::LazyLock;

use jiff::ToSpan;
use jiff::civil::Date;
use regex::Regex;

use crate::base::diagnostic::{Code, Diagnostic, Source, Span};
use crate::text::time::{CalendarDay, Day};

pub struct WrittenDue {
    day: Day,
    text: String,
    /// Where its action is written.
    place: Span,
}

impl WrittenDue {
    /// The day after the word "due".
    pub(super) fn in_task(prose: &str, place: &Span) -> Option<Self> {
        // The calendar is how Obsidian's Tasks writes it.
        static DUE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?:(?i-u:\bdue(?: date| by| on)?\b):*|📅) *").expect("the pattern is valid")
        });
        DUE.find_iter(prose).find_map(|word| Self::starting(&prose[word.end()..], place))
    }

    /// The day that `text` starts with. Digits that are none are kept, so that they get a note.
    pub(super) fn starting(text: &str, place: &Span) -> Option<Self> {
        let (day, written) = match Day::starting(text) {
            Some((day, rest)) if !rest.starts_with(['-', '/']) => (day, &text[..text.len() - rest.len()]),
            _ if text.starts_with(|c: char| c.is_ascii_digit()) => (Day::Unknown, text.split(' ').next()?),
            _ => return None,
        };
        Some(Self { day, text: written.to_owned(), place: place.clone() })
    }

    /// `written_on` is the document's date. A day that leaves something out is the next such day from then.
    pub fn settle(
        &self,
        written_on: Option<Date>,
        source: &Source,
        problems: &mut Vec<Diagnostic>,
    ) -> Option<Date> {
        let date = self.day.date().ok().or_else(|| self.next_from(written_on?));
        if date.is_none() {
            let span = match source.text[self.place.clone()].find(&self.text) {
                Some(at) => self.place.start + at..self.place.start + at + self.text.len(),
                None => self.place.clone(),
            };
            let message = format!("`{}` is not read as one date, so this action has none", self.text);
            problems
                .push(source.diagnostic(Code::IgnoredDate, span, message).hint("write it as `2026-04-01`"));
        }
        date
    }

    fn next_from(&self, written_on: Date) -> Option<Date> {
        match self.day {
            Day::Calendar(written @ CalendarDay { year: None, .. }) => {
                // An action may have been due shortly before the text was written.
                let earliest = written_on.checked_sub(2.months()).ok()?;
                let next = |month, day| {
                    let mut dates =
                        (0..2).filter_map(|years| Date::new(earliest.year() + years, month, day).ok());
                    dates.find(|date| *date >= earliest)
                };
                if let [only] = written.readings(next)[..] { Some(only) } else { None }
            }
            Day::Weekday(weekday) => {
                let mut week = written_on.series(1.day()).skip(1).take(7);
                week.find(|date| date.weekday().to_monday_zero_offset() == weekday)
            }
            _ => None,
        }
    }
}
