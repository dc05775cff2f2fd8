//! Gives a time to each row of a timeline in the text.
//!
//! What a row leaves out comes from the other rows, then from the day that the text states, and last from
//! the article's date. Where two readings are both likely, the row gets no time, and nor does any row that depends on it.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use super::carry::{self, CarriedTime};
use crate::archive::Article;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::display;
use crate::content::body::timeline::{StatedDays, TextTimeline};
use crate::text::time::{CalendarDay, Clock, Day, HalfOfDay, When, WrittenTime, Zone};

const HOUR: i64 = 3600;
/// A row that goes back by no more than this is out of order, and not on the next day.
const SLACK: i64 = HOUR;
/// A row that goes back by more than the slack is on the next day, if it then follows within this.
const LONGEST_NIGHT: i64 = 18 * HOUR;
/// `1:10` after `12:50` is in the afternoon, because it then follows within this.
const LONGEST_STEP_ON_A_DIAL: i64 = 3 * HOUR;

/// Why a row has no time.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    Unreadable,
    Elapsed,
    NoDay,
    UnclearDay,
    NoSuchDay,
    DayOrMonth,
    GoesBack,
    HalfOfDay,
    SeveralZones,
    UnclearZone(String),
}

/// The time of each row. `date` is the article's.
pub fn place(timeline: &TextTimeline, date: Option<Date>, site_zone: &TimeZone) -> Vec<Result<When, Fault>> {
    let mut times = Vec::with_capacity(timeline.rows.len());
    for rows in timeline.rows.chunk_by(|a, b| a.section == b.section) {
        let direction = if carry::is_newest_first(rows) { -1 } else { 1 };
        let mut placer = Placer {
            site_zone,
            direction,
            reference: date,
            is_from_rows: false,
            year: None,
            named_day: date,
            day: date.ok_or(Fault::NoDay),
            last: None,
        };
        placer.start_on(&timeline.stated_days);
        let rows = carry::carry(rows, direction);
        let mut placed: Vec<_> = rows.iter().map(|row| placer.place(row)).collect();
        doubt_assumed_day(&rows, &mut placed, direction);
        times.append(&mut placed);
    }
    times
}

/// The rows above the first day that the section names were put on a day from outside it. If that is later
/// than the one that it names, it was the wrong day.
fn doubt_assumed_day(rows: &[CarriedTime], placed: &mut [Result<When, Fault>], direction: i64) {
    let names_day = |row: &CarriedTime| {
        !row.days_above.is_empty() || row.time.as_ref().is_some_and(|time| time.day.is_some())
    };
    let Some(first_named) = rows.iter().position(names_day) else { return };
    let (assumed, named) = placed.split_at_mut(first_named);
    if let Some(next) = named.iter().flatten().next()
        && assumed.iter().flatten().any(|when| days_between(when.date, next.date) * direction < 0)
    {
        for time in assumed.iter_mut().filter(|time| time.is_ok()) {
            *time = Err(Fault::UnclearDay);
        }
    }
}

/// A note for each run of rows that have no time for the same reason.
pub fn report(article: &Article, problems: &mut Vec<Diagnostic>) {
    // This runs for every article on each save, and most need not have their document read.
    if article.row_times.iter().all(Result::is_ok) {
        return;
    }
    let rows: Vec<_> = article.document.body.timeline.rows.iter().zip(&article.row_times).collect();
    for run in rows.chunk_by(|(_, one), (_, other)| one == other) {
        let (row, Err(fault)) = run[0] else { continue };
        let (reason, hint) = match fault {
            Fault::Unreadable => (
                "the time cannot be read".into(),
                "start it with a time such as `15:36` or `2026-03-09 15:36`",
            ),
            Fault::Elapsed => (
                "its time seems to count from an event, and not to be a time of day".into(),
                "write the time of day, with its date or its zone",
            ),
            Fault::UnclearDay => (
                "the day that it is on, or that the text gives above it, is not clear".into(),
                "write its date in full, as `2026-03-09 15:36`",
            ),
            Fault::HalfOfDay => ("it could be AM or PM".into(), "write which, or use a 24-hour clock"),
            Fault::SeveralZones => (
                "it names no time zone, and the rows below it name several".into(),
                "write its zone, or a line such as `All times in UTC`",
            ),
            Fault::NoDay => (
                "nothing says which day or year it is in".into(),
                "write its date in full, or give the file a `date`",
            ),
            Fault::NoSuchDay => ("its date does not exist".into(), "write it as `2026-03-09`"),
            Fault::DayOrMonth => {
                ("the numbers of its date could be in another order".into(), "write it as `2026-03-09`")
            }
            Fault::GoesBack => (
                "it is earlier than the row above, and may be on the same day or the next".into(),
                "write its date, or its time on a 24-hour clock",
            ),
            Fault::UnclearZone(name) => (
                format!("`{name}` does not name one time zone"),
                "write an offset such as `UTC+05:30` or a name such as `Asia/Kolkata`, or set the site's `timezone`",
            ),
        };
        let left_out = match run.len() - 1 {
            0 => "this row is".to_owned(),
            more => format!("this row and {} below it are", display::count(more, "row")),
        };
        let message = format!("{left_out} left out of the drawn timeline: {reason}");
        let problem = article.document.source.diagnostic(Code::UnreadRow, row.span.clone(), message);
        problems.push(problem.hint(hint));
    }
}

/// Goes down the rows of one section, and carries from each what the next may leave out.
struct Placer<'a> {
    site_zone: &'a TimeZone,
    /// 1 if time runs down the page, and -1 if it runs up.
    direction: i64,
    /// The last date that was known, which a date with no year is near.
    reference: Option<Date>,
    /// Whether `reference` came from the timeline, and not from the article.
    is_from_rows: bool,
    /// The year of a subheading that no date has followed yet.
    year: Option<i16>,
    /// The last day that was written out, which "the next day" counts from.
    named_day: Option<Date>,
    /// The day of a row that names none, or why there is no such day.
    day: Result<Date, Fault>,
    /// The row above, if it is on `day` and has a clock.
    last: Option<(Timestamp, Clock)>,
}

impl Placer<'_> {
    /// Takes the day that the text states for its incident in place of the article's date. If the opening only
    /// mentions another day, either could be meant.
    fn start_on(&mut self, StatedDays { outright, told, mentioned }: &StatedDays) {
        let dates_of = |days: &[Day]| {
            let mut dates: Vec<_> = days.iter().map(|day| self.date_named(*day)).collect();
            dates.dedup();
            dates
        };
        let (told, mentioned) = (dates_of(told), dates_of(mentioned));
        self.day = match (outright, &told[..]) {
            (Some(day), _) => self.date_named(*day),
            _ if told.contains(&self.day) || (told.is_empty() && mentioned.is_empty()) => return,
            (None, [only]) if !mentioned.contains(&self.day) => only.clone(),
            (None, []) if mentioned.contains(&self.day) => return,
            _ => Err(Fault::UnclearDay),
        };
        self.named_day = self.day.clone().ok();
        self.reference = self.named_day.or(self.reference);
    }

    fn place(&mut self, row: &CarriedTime) -> Result<When, Fault> {
        for day in &row.days_above {
            self.turn_to(*day);
        }
        let unreadable = || row.doubt.clone().unwrap_or(Fault::Unreadable);
        let WrittenTime { day, clock, zone } = row.time.as_ref().ok_or_else(unreadable)?;
        let day_before = self.day.clone();
        let last = self.last;
        if let Some(day) = day {
            self.turn_to(*day);
        }
        if let Some(doubt) = &row.doubt {
            return Err(doubt.clone());
        }
        let date = self.day.clone()?;
        let Some(clock) = *clock else { return When::on(date, self.site_zone).ok_or(Fault::NoSuchDay) };

        let zone = match zone {
            Some(zone) => zone.resolve(date, self.site_zone).ok_or_else(|| match zone {
                Zone::Unclear(name) => Fault::UnclearZone(name.clone()),
                _ => Fault::Unreadable,
            })?,
            None => self.site_zone.clone(),
        };
        let time = match last {
            Some(last) if day.is_none() => self.following(last, clock, &zone),
            // The day is certain, but the row above may still say which half of it is meant.
            Some(last) if day_before == Ok(date) => self
                .following(last, clock, &zone)
                .filter(|time| zone.to_datetime(*time).date() == date)
                .or_else(|| at(date, clock, &zone).next()),
            _ => at(date, clock, &zone).next(),
        };
        let Some(time) = time else {
            (self.day, self.last) = (Err(Fault::GoesBack), None);
            return Err(Fault::GoesBack);
        };
        let when = When::at(time, &zone);
        (self.day, self.reference, self.is_from_rows) = (Ok(when.date), Some(when.date), true);
        self.last = Some((time, clock));
        Ok(when)
    }

    /// Moves to a day that is written out. If it is not clear which, the rows below have no day.
    fn turn_to(&mut self, day: Day) {
        if let Day::InYear(year) = day {
            self.year = Some(year);
            if !self.is_from_rows && self.day.as_ref().is_ok_and(|day| day.year() == year) {
                return;
            }
        }
        (self.day, self.last) = (self.date_named(day), None);
        if day != Day::Next {
            self.named_day = self.day.clone().ok();
        }
        if let Ok(date) = self.day {
            (self.reference, self.is_from_rows, self.year) = (Some(date), true, None);
        }
    }

    fn date_named(&self, day: Day) -> Result<Date, Fault> {
        match day {
            Day::Calendar(written) => self.date_of(written),
            Day::Weekday(weekday) => self.on_weekday(weekday).ok_or(Fault::NoDay),
            Day::Next => self.named_day.and_then(|day| day.tomorrow().ok()).ok_or(Fault::NoDay),
            Day::InYear(_) => Err(Fault::NoDay),
            Day::Unknown => Err(Fault::UnclearDay),
        }
    }

    fn date_of(&self, written: CalendarDay) -> Result<Date, Fault> {
        /// Of the readings of `03/04` or `03/04/26`, one is meant if it alone is within this many days of the reference.
        const NEAR: i64 = 14;
        let mut dates = match (written.year.or(self.year), self.reference) {
            (Some(year), _) => written.readings(|month, day| Date::new(year, month, day).ok()),
            (None, Some(reference)) => written.readings(|month, day| self.with_year(month, day, reference)),
            (None, None) => return Err(Fault::NoDay),
        };
        if dates.is_empty() {
            return Err(Fault::NoSuchDay);
        }
        if dates.len() > 1 || written.has_short_year {
            dates.retain(|date| {
                self.reference.is_some_and(|reference| days_between(reference, *date).abs() <= NEAR)
            });
        }
        match dates[..] {
            [only] => Ok(only),
            _ => Err(Fault::DayOrMonth),
        }
    }

    /// The date in the year of `reference`, unless New Year plainly lies between the two.
    fn with_year(&self, month: i8, day: i8, reference: Date) -> Option<Date> {
        const MONTH: i64 = 31;
        const HALF_A_YEAR: i64 = 183;
        let in_year = |step: i64| Date::new(reference.year() + step as i16, month, day).ok();
        let mut neighbours = [-1, 1].into_iter().filter_map(in_year);
        if let Some(near) = neighbours.find(|date| days_between(reference, *date).abs() <= MONTH) {
            return Some(near);
        }
        let same_year = in_year(0)?;
        let onward = self.onward();
        if days_between(reference, same_year) * onward < -HALF_A_YEAR {
            in_year(onward)
        } else {
            Some(same_year)
        }
    }

    fn on_weekday(&self, weekday: i8) -> Option<Date> {
        let (from, onward) = (self.day.clone().ok()?, self.onward());
        let mut week = (0..7).filter_map(|days: i64| from.checked_add((days * onward).days()).ok());
        week.find(|date| date.weekday().to_monday_zero_offset() == weekday)
    }

    /// Which way to look from the reference. A case is written after what it tells of.
    fn onward(&self) -> i64 {
        if self.is_from_rows { self.direction } else { -1 }
    }

    /// When the clock next shows this time after the row above, unless that is in doubt.
    fn following(
        &self,
        (last, last_clock): (Timestamp, Clock),
        clock: Clock,
        zone: &TimeZone,
    ) -> Option<Timestamp> {
        let date = zone.to_datetime(last).date();
        let next_day = date.checked_add(self.direction.days()).ok()?;
        let step = |time: Timestamp| (time.as_second() - last.as_second()) * self.direction;
        let soonest = |hours: &[i8]| {
            let mut times = Vec::new();
            for date in [date, next_day] {
                times.extend(hours.iter().flat_map(|hour| at(date, Clock { hour: *hour, ..clock }, zone)));
            }
            times.retain(|time| step(*time) >= -SLACK);
            // An hour comes twice when the clocks go back. Take the one that keeps the rows in order.
            times
                .into_iter()
                .min_by_key(|time| (step(*time).abs() > 2 * SLACK, step(*time) < 0, step(*time).abs()))
        };

        let as_written = soonest(&[clock.hour])?;
        if clock.half == HalfOfDay::Unknown && last_clock.half != HalfOfDay::Implied {
            let on_a_dial = soonest(&[clock.hour, (clock.hour + 12) % 24])?;
            if on_a_dial != as_written {
                return (step(on_a_dial) <= LONGEST_STEP_ON_A_DIAL).then_some(on_a_dial);
            }
        }
        let is_same_day = zone.to_datetime(as_written).date() == date;
        (is_same_day || step(as_written) <= LONGEST_NIGHT).then_some(as_written)
    }
}

/// The moments at which a zone's clocks show a time: two, in the hour after they go back.
fn at(date: Date, clock: Clock, zone: &TimeZone) -> impl Iterator<Item = Timestamp> + use<> {
    let mut moments = [None, None];
    if let Some(time) = clock.time() {
        let ambiguous = zone.to_ambiguous_timestamp(date.to_datetime(time));
        moments = [ambiguous.compatible().ok(), ambiguous.later().ok()];
    }
    moments.into_iter().flatten()
}

pub fn days_between(from: Date, to: Date) -> i64 {
    from.duration_until(to).as_hours() / 24
}
