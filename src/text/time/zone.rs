//! A time zone, as it is written: `UTC+5:30`, `-0800`, `CET`, `PT` or `Asia/Tokyo`.

use std::sync::LazyLock;

use borsh::{BorshDeserialize, BorshSerialize};
use jiff::civil::Date;
use jiff::tz::{Offset, TimeZone};
use regex::Regex;

#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Zone {
    /// In seconds east of UTC.
    Offset(i32),
    /// One of [`ABBREVIATIONS`].
    Abbreviation(String),
    /// A name in the IANA database.
    Region(String),
    /// A name that several zones have, such as `IST`, or one that casebook does not know.
    Unclear(String),
}

/// Names for one offset all year, with the hours east of UTC.
#[rustfmt::skip]
const ABBREVIATIONS: [(&str, i8); 27] = [
    ("Z", 0), ("UTC", 0), ("GMT", 0), ("WET", 0), ("WEST", 1), ("WAT", 1), ("CET", 1), ("CEST", 2), ("EET", 2),
    ("SAST", 2), ("EEST", 3), ("MSK", 3), ("SGT", 8), ("HKT", 8), ("JST", 9), ("KST", 9), ("AEST", 10),
    ("AEDT", 11), ("NZST", 12), ("NZDT", 13), ("EDT", -4), ("EST", -5), ("CDT", -5), ("MDT", -6), ("MST", -7),
    ("PDT", -7), ("PST", -8),
];

/// Names that follow the clocks in summer.
const REGIONS: [(&str, &str); 7] = [
    ("PT", "America/Los_Angeles"),
    ("Pacific", "America/Los_Angeles"),
    ("MT", "America/Denver"),
    ("CT", "America/Chicago"),
    ("ET", "America/New_York"),
    ("Eastern", "America/New_York"),
    ("Central European", "Europe/Berlin"),
];

const SHARED_NAMES: [&str; 5] = ["AST", "BST", "CST", "GST", "IST"];

impl Zone {
    /// The zone that is meant on a day. An unclear name means the site's zone if that goes by the name
    /// then, and otherwise none.
    pub fn resolve(&self, date: Date, site_zone: &TimeZone) -> Option<TimeZone> {
        match self {
            Self::Offset(east) => Some(TimeZone::fixed(Offset::from_seconds(*east).ok()?)),
            Self::Abbreviation(name) => Some(TimeZone::fixed(Offset::constant(hours_east(name)?))),
            Self::Region(name) => TimeZone::get(name).ok(),
            Self::Unclear(name) => {
                let noon = site_zone.to_timestamp(date.at(12, 0, 0, 0)).ok()?;
                (site_zone.to_offset_info(noon).abbreviation() == name).then(|| site_zone.clone())
            }
        }
    }

    /// The zone that `text` starts with, and the text after it.
    pub fn starting(text: &str) -> Option<(Self, &str)> {
        // Among other words, only an offset that some zone has is surely one.
        static OFFSET: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"(?xi)^(?:
                (?:utc|gmt)(?<named>(?:[-+−]|\s\+)[01]?[0-9](?::?(?:00|30|45))?)
              | (?<bare>[-+−][01][0-9]:?(?:00|30|45))
            )(?-u:\b)";
            Regex::new(pattern).expect("the pattern is valid")
        });
        if let Some(parts) = OFFSET.captures(text) {
            let offset = parts.name("named").or(parts.name("bare"))?;
            return Some((Self::offset(offset.as_str().trim_start())?, &text[offset.end()..]));
        }
        let is_in_name = |c: char| c.is_alphanumeric() || ['/', '_'].contains(&c);
        let word = text.split(|c| !is_in_name(c)).next()?;
        if word.contains('/') && TimeZone::get(word).is_ok() {
            return Some((Self::Region(word.to_owned()), &text[word.len()..]));
        }
        let word = word.split('/').next()?;
        Some((Self::abbreviated(word)?, &text[word.len()..]))
    }

    /// The zone that is all of `text`. Nothing else can be meant, so any letter case will do, and so
    /// will an offset of hours alone.
    pub(super) fn whole(text: &str) -> Option<Self> {
        // Go prints an offset and then its name: `+0100 CET`.
        let (first, name) = text.split_once(' ').unwrap_or((text, ""));
        if let Some(offset @ Self::Offset(east)) = Self::offset(first) {
            // The end of the range `14:00-14:10` is no offset that any zone has.
            let exists = (-12 * 3600..=14 * 3600).contains(&east) && east % (15 * 60) == 0;
            return (exists && name.chars().all(|c| c.is_ascii_alphabetic())).then_some(offset);
        }
        let text = if text.contains('/') { text.to_owned() } else { text.to_uppercase() };
        match Self::starting(&text) {
            Some((zone, "")) => Some(zone),
            _ => Self::unknown(&text),
        }
    }

    /// Reads `+1`, `-08`, `+5:30` or `-0800`.
    fn offset(text: &str) -> Option<Self> {
        let digits = text.strip_prefix(['+', '-', '−'])?.replacen(':', "", 1);
        let number = i32::from(digits.parse::<u16>().ok()?);
        let (hours, minutes) = if digits.len() <= 2 { (number, 0) } else { (number / 100, number % 100) };
        let east = hours * 3600 + minutes * 60;
        (minutes < 60).then_some(Self::Offset(if text.starts_with('+') { east } else { -east }))
    }

    /// Only capitals will do, since `est` and `West` are also words.
    fn abbreviated(word: &str) -> Option<Self> {
        let word = if word == "utc" { "UTC" } else { word };
        if !word.bytes().all(|byte| byte.is_ascii_uppercase()) {
            return None;
        }
        if let Some((_, region)) = REGIONS.iter().find(|(name, _)| *name == word) {
            return Some(Self::Region((*region).to_owned()));
        }
        if SHARED_NAMES.contains(&word) {
            return Some(Self::Unclear(word.to_owned()));
        }
        hours_east(word).map(|_| Self::Abbreviation(word.to_owned()))
    }

    /// For a word that stands where a zone would, and is shaped like the name of one.
    pub(super) fn unknown(word: &str) -> Option<Self> {
        let is_shaped = (3..=4).contains(&word.len())
            && word.ends_with('T')
            && word.bytes().all(|byte| byte.is_ascii_uppercase());
        is_shaped.then(|| Self::Unclear(word.to_owned()))
    }

    /// The first zone that any word of `text` names.
    fn first_in(text: &str) -> Option<Self> {
        let mut after_break = true;
        for (at, c) in text.char_indices() {
            if after_break && c.is_alphabetic() {
                let rest = &text[at..];
                // "Eastern European" is not "Eastern".
                let is_whole =
                    |name: &str| rest.strip_prefix(name).is_some_and(|after| !after.starts_with(" Eu"));
                if let Some((zone, _)) = Self::starting(rest) {
                    return Some(zone);
                }
                if let Some((_, region)) = REGIONS.iter().find(|(name, _)| name.len() > 2 && is_whole(name)) {
                    return Some(Self::Region((*region).to_owned()));
                }
            }
            after_break = !c.is_alphanumeric() && !['/', '_'].contains(&c);
        }
        None
    }

    /// The zone in a heading such as `Timeline (UTC)`, or in a column's.
    pub fn in_heading(text: &str) -> Option<Self> {
        if let Some(zone) = Self::declared_in(text) {
            return Some(zone);
        }
        let in_brackets = text.split_once('(').and_then(|(_, rest)| rest.split(')').next());
        if let Some(zone) = in_brackets.and_then(|text| Self::first_in(text).or_else(|| Self::unknown(text)))
        {
            return Some(zone);
        }
        text.split([' ', ',']).find_map(|word| Some(Self::starting(word)?.0))
    }

    /// The zone in a line such as "All times are in CET" or "Time zone: UTC".
    pub fn declared_in(line: &str) -> Option<Self> {
        const REACH: usize = 60;
        static LEAD: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"(?xi-u)
                \ball\s(?:the\s)?(?:dates\sand\s)?time(?:s|stamps)\b
              | (?:^|[(.]\s?|note:\s)time(?:s|stamps)\s(?:are|in|below|shown|given)\b
              | ^time\s?zone\s?:";
            Regex::new(pattern).expect("the pattern is valid")
        });
        let rest = &line[LEAD.find(line)?.start()..];
        let rest = &rest[..rest.floor_char_boundary(REACH)];
        if let Some(zone) = Self::first_in(rest) {
            return Some(zone);
        }
        let words: Vec<_> = rest.split(|c: char| !c.is_alphanumeric()).collect();
        for three in words.windows(3) {
            // "In Sydney time" must not be read as the site's.
            if three[1].starts_with(char::is_uppercase) && three[1] != "Local" && three[2] == "time" {
                return Some(Self::Unclear(three[1].to_owned()));
            }
        }
        words.into_iter().find_map(Self::unknown)
    }
}

fn hours_east(abbreviation: &str) -> Option<i8> {
    ABBREVIATIONS.iter().find(|(name, _)| *name == abbreviation).map(|(_, hours)| *hours)
}
