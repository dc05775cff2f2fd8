//! Dates and times as people write them, in a value such as `date` and in running text.
//!
//! A [`Day`], a [`Clock`] and a [`Zone`] each have one grammar, and a [`WrittenTime`] is any of them
//! together. These say what is written, and so keep a part that is missing or not understood as such.
//! A [`When`] is a place in time, with nothing left open.

mod clock;
mod day;
mod written;
mod zone;

use std::sync::LazyLock;

use borsh::{BorshDeserialize, BorshSerialize};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use regex::Regex;

pub use self::clock::{Clock, HalfOfDay};
pub use self::day::{CalendarDay, Day};
pub use self::written::{DELIMITERS, WrittenTime};
pub use self::zone::Zone;
use crate::base::binary;

/// A moment, and the day on which its writer placed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, BorshSerialize, BorshDeserialize)]
pub struct When {
    #[borsh(serialize_with = "binary::write_json", deserialize_with = "binary::read_json")]
    pub date: Date,
    #[borsh(serialize_with = "binary::write_json", deserialize_with = "binary::read_json")]
    pub time: Timestamp,
    /// Without a clock, `time` is the start of the day, and must not be shown.
    pub has_clock: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum DateError {
    Invalid,
    /// The day could be first or second.
    Ambiguous(Date, Date),
}

impl When {
    pub fn at(time: Timestamp, zone: &TimeZone) -> Self {
        Self { date: zone.to_datetime(time).date(), time, has_clock: true }
    }

    pub fn on(date: Date, zone: &TimeZone) -> Option<Self> {
        Some(Self { date, time: zone.to_timestamp(date.into()).ok()?, has_clock: false })
    }

    /// Reads a whole date and perhaps a clock, which is in `site_zone` unless the text names another.
    pub fn parse(text: &str, site_zone: &TimeZone) -> Result<Self, DateError> {
        let WrittenTime { day, clock, zone } = WrittenTime::in_value(text).ok_or(DateError::Invalid)?;
        let date = day.ok_or(DateError::Invalid)?.date()?;
        let when = || {
            let Some(clock) = clock else { return Self::on(date, site_zone) };
            let zone = match zone {
                Some(zone) => zone.resolve(date, site_zone)?,
                None => site_zone.clone(),
            };
            let time = zone.to_timestamp(date.to_datetime(clock.time()?)).ok()?;
            Some(Self { date, time, has_clock: true })
        };
        when().ok_or(DateError::Invalid)
    }

    /// The date in a name such as `2026-03-09-nccl-hang.md` or `outage_20260309.txt`.
    pub fn in_file_name(name: &str, zone: &TimeZone) -> Option<Self> {
        static DATE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?:^|[^0-9])((?:19|20)[0-9]{2})[-_.]?([0-9]{2})[-_.]?([0-9]{2})(?:[^0-9]|$)")
                .expect("the pattern is valid")
        });
        let (_, numbers) = DATE.captures(name)?.extract::<3>();
        Self::on(numbers.concat().parse().ok()?, zone)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<When, DateError> {
        When::parse(text, &TimeZone::get("Europe/Berlin").unwrap())
    }

    #[test]
    fn usual_spellings_give_the_same_day() {
        for text in [
            "2026-03-09",
            "2026/03/09",
            "2026-3-9",
            "2026-03-09 16:24:00",
            "2026-03-09T23:30:00-08:00",
            "March 9, 2026",
            "9 Mar 2026",
            "Mar. 9th, 2026",
            "Monday, 9 March 2026",
            "09-Mar-2026",
            "Mar-09-2026",
            "2026 03 09",
            "9. March 2026",
            "March 9,2026",
            "[[2026-03-09]]",
            "2026-03-09 16:24:00 +0100",
        ] {
            assert_eq!(parse(text).map(|when| when.date.to_string()), Ok("2026-03-09".into()), "{text}");
        }
    }

    #[test]
    fn a_month_may_be_cut_short_but_not_misspelt() {
        for text in ["Sep 9, 2026", "Sept. 9, 2026", "9 SEPTEMBER 2026", "2026-Sept-09"] {
            assert_eq!(parse(text).map(|when| when.date.to_string()), Ok("2026-09-09".into()), "{text}");
        }
        for text in ["Junk 9, 2026", "Se 9, 2026", "9 Septober 2026"] {
            assert_eq!(parse(text), Err(DateError::Invalid), "{text}");
        }
    }

    #[test]
    fn a_time_is_in_the_sites_zone_unless_it_names_one() {
        for text in [
            "2026-03-09 16:24",
            "2026-03-09T15:24:00.123Z",
            "March 9, 2026 at 4:24 pm",
            "2026-03-09 07:24:00 -0800",
            "2026-03-09 07:24:00 PST",
            "2026-03-09t07:24-08:00",
            "2026-03-09 07:24:00 -08",
            "2026-03-09 07:24:00 -0800 PST",
            "2026-03-09 15:24 utc",
        ] {
            assert_eq!(parse(text).unwrap().time.to_string(), "2026-03-09T15:24:00Z", "{text}");
        }
    }

    #[test]
    fn a_value_and_a_row_agree() {
        for text in [
            "2026-03-09 08:24 PT",
            "9th of March 2026, 16h24",
            "2026-03-10 00:24 Asia/Tokyo",
            "Monday, March 9, 2026, 8:54 p.m. (UTC+5:30)",
            "2026-03-09 16:24 CET",
        ] {
            assert_eq!(parse(text).unwrap().time.to_string(), "2026-03-09T15:24:00Z", "{text}");
            let row = format!("{text} - the alert fires");
            let (written, length) = WrittenTime::starting(&row).unwrap();
            assert_eq!((Some(written), &row[length..]), (WrittenTime::in_value(text), "the alert fires"));
        }
    }

    #[test]
    fn a_name_that_zones_share_means_the_sites_own() {
        let when = When::parse("2026-03-09 10:00 IST", &TimeZone::get("Asia/Kolkata").unwrap());
        assert_eq!(when.unwrap().time.to_string(), "2026-03-09T04:30:00Z");
    }

    #[test]
    fn a_value_leaves_nothing_open_and_nothing_over() {
        for text in [
            "March 9",
            "Monday",
            "16:24",
            "2026-03-09 PT",
            "2026-03-09 16",
            "2026-03-09 14:00-14:10",
            "2026-03-09 16:24 PT or so",
        ] {
            assert_eq!(parse(text), Err(DateError::Invalid), "{text}");
        }
    }

    #[test]
    fn only_a_date_with_two_readings_is_ambiguous() {
        assert!(matches!(parse("03/04/2026"), Err(DateError::Ambiguous(..))));
        assert_eq!(parse("25/12/2026").unwrap().date.to_string(), "2026-12-25");
        for text in ["2026-02-30", "yesterday", "03/04/26", "2026-03-09 25:00", "2026-03-09 16:24 IST"] {
            assert_eq!(parse(text), Err(DateError::Invalid), "{text}");
        }
    }
}
