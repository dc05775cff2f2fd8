//! A time zone, as it is written: `UTC+5:30`, `-0800`, `CET`, `PT` or `Asia/Tokyo`.

use std::sync::LazyLock;

use borsh::{BorshDeserialize, BorshSerialize};
use jiff::civil::{Date, DateTime};
use jiff::tz::{Offset, TimeZone};
use regex::Regex;

use super::Day;
use super::written::is_delimited;
use crate::text::state::is_among;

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

/// Names for one offset, with the hours east of UTC.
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

const UNCLEAR_NAMES: &str = "AST BST CST GST IST MEZ MESZ WIB";

impl Zone {
    /// The zone that is meant on a day. A name that the site's zone has at some time of the year means that
    /// zone, since people write "CET" in July too. Any other unclear name means none.
    pub fn resolve(&self, date: Date, site_zone: &TimeZone) -> Option<TimeZone> {
        let site_has = |name: &str, times: [DateTime; 2]| {
            let mut moments = times.into_iter().filter_map(|time| site_zone.to_timestamp(time).ok());
            moments.any(|moment| site_zone.to_offset_info(moment).abbreviation() == name)
        };
        let that_day = [date.at(0, 0, 0, 0), date.at(23, 59, 0, 0)];
        let seasons =
            [Date::new(date.year(), 1, 15).ok()?.into(), Date::new(date.year(), 7, 15).ok()?.into()];
        match self {
            Self::Offset(east) => Some(TimeZone::fixed(Offset::from_seconds(*east).ok()?)),
            // On the day when the clocks change, the name tells the two offsets apart.
            Self::Abbreviation(name)
                if name == "GMT" || site_has(name, that_day) || !site_has(name, seasons) =>
            {
                Some(TimeZone::fixed(Offset::constant(hours_east(name)?)))
            }
            Self::Abbreviation(_) => Some(site_zone.clone()),
            Self::Region(name) => TimeZone::get(name).ok(),
            Self::Unclear(name) => site_has(name, seasons).then(|| site_zone.clone()),
        }
    }

    /// The zone that `text` starts with, and the text after it.
    pub fn starting(text: &str) -> Option<(Self, &str)> {
        // Among other words, only an offset that some zone has is surely one.
        static BARE_OFFSET: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^[-+−][01][0-9]:?(?:00|30|45)(?-u:\b)").expect("the pattern is valid")
        });
        if let Some(offset) = BARE_OFFSET.find(text) {
            return Some((Self::offset(offset.as_str())?, &text[offset.end()..]));
        }
        if let Some(found) = Self::offset_from_utc(text) {
            return Some(found);
        }
        let word = first_name(text);
        if word.contains('/') && TimeZone::get(word).is_ok() {
            return Some((Self::Region(word.to_owned()), &text[word.len()..]));
        }
        let word = word.split('/').next()?;
        let rest = &text[word.len()..];
        // "10:00 (est.)" is an estimate.
        if word == "est" && rest.starts_with(['.', ')']) {
            return None;
        }
        Some(Self::abbreviated(word)?.or_offset_in(rest))
    }

    /// The zone that follows a clock in a row, even if it is not understood, and the text after it.
    pub(super) fn after_clock(text: &str) -> Option<(Self, &str)> {
        if let Some(found) = Self::starting(text).or_else(|| Self::starting_unknown(text)) {
            return Some(found);
        }
        // "Response time: 3 s" names no zone, and "(Berlin time)" does.
        match Self::in_words(text)? {
            (Self::Unclear(_), rest) if !rest.starts_with(')') => None,
            // Nor does "Pacific region is down".
            (_, rest) if first_name(text).len() + rest.len() == text.len() && !is_delimited(rest) => None,
            found => Some(found),
        }
    }

    /// Reads `UTC+2`, `GMT -7` or `UTC+05:30`. The dash in `UTC - 5 hosts fail` or `UTC–10:30` is no minus.
    fn offset_from_utc(text: &str) -> Option<(Self, &str)> {
        static OFFSET: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^(?i-u:utc|gmt) ?([-+−–])( ?)([0-9]{1,4}(?::[0-9]{2})?)(?-u:\b)")
                .expect("the pattern is valid")
        });
        let (whole, [sign, gap, digits]) = OFFSET.captures(text)?.extract();
        let rest = &text[whole.len()..];
        let is_delimiter = !gap.is_empty() && !rest.is_empty() && !rest.starts_with([')', '.']);
        let is_range = digits.contains(':') && (sign == "–" || rest.starts_with(" UTC"));
        if sign != "+" && (is_delimiter || is_range) {
            return None;
        }
        let offset = Self::offset(&format!("{}{digits}", sign.replace('–', "-")));
        Some((offset.filter(Self::exists).unwrap_or_else(|| Self::Unclear(whole.to_owned())), rest))
    }

    /// An offset that is spelt out beats the name before it: `PST (UTC-7)`. `rest` follows the name.
    fn or_offset_in(self, rest: &str) -> (Self, &str) {
        let beside = rest.trim_start_matches([' ', '(', ',', '/']);
        match Self::offset_from_utc(beside) {
            // In "UTC (UTC+2 here)", the offset is another zone's.
            Some(found) if self != Self::Abbreviation("UTC".into()) => found,
            _ => (self, rest),
        }
    }

    /// Reads a name in words, such as "Pacific", "Eastern Time" or "Sydney time".
    fn in_words(text: &str) -> Option<(Self, &str)> {
        fn without_time(text: &str) -> Option<&str> {
            let text = [" Standard", " Daylight", " Summer"]
                .iter()
                .find_map(|word| text.strip_prefix(word))
                .unwrap_or(text);
            let rest = text.strip_prefix(" time").or_else(|| text.strip_prefix(" Time"))?;
            if rest.starts_with(char::is_alphanumeric) { None } else { Some(rest) }
        }
        for (name, region) in REGIONS.iter().filter(|(name, _)| name.len() > 2) {
            // "Eastern European" is not "Eastern".
            if let Some(rest) = text.strip_prefix(name)
                && !rest.starts_with(char::is_alphanumeric)
                && !rest.starts_with(" Eu")
            {
                return Some(
                    Self::Region((*region).to_owned()).or_offset_in(without_time(rest).unwrap_or(rest)),
                );
            }
        }
        let place = first_name(text);
        let rest = without_time(&text[place.len()..])?;
        let is_place = place.starts_with(char::is_uppercase) && !is_among(place, "Local All The");
        is_place.then(|| Self::Unclear(place.to_owned()).or_offset_in(rest))
    }

    fn exists(&self) -> bool {
        matches!(self, Self::Offset(east) if (-12 * 3600..=14 * 3600).contains(east) && east % (15 * 60) == 0)
    }

    /// The zone that is all of `text`. Nothing else can be meant, so any letter case will do, and so
    /// will an offset of hours alone.
    pub(super) fn whole(text: &str) -> Option<Self> {
        // Go prints an offset and then its name: `+0100 CET`.
        let (first, name) = text.split_once(' ').unwrap_or((text, ""));
        if let Some(offset) = Self::offset(first) {
            // The end of the range `14:00-14:10` is no offset that any zone has.
            return (offset.exists() && name.chars().all(|c| c.is_ascii_alphabetic())).then_some(offset);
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

    /// Lower case will do for a name that is not also a word, as `west` is.
    fn abbreviated(word: &str) -> Option<Self> {
        let is_lower = word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_lowercase());
        let name =
            if is_lower && !is_among(word, "west wet wat ist ast") { &word.to_uppercase() } else { word };
        if let Some((_, region)) = REGIONS.iter().find(|(known, _)| known.len() == 2 && *known == name) {
            return Some(Self::Region((*region).to_owned()));
        }
        if is_among(name, UNCLEAR_NAMES) {
            return Some(Self::Unclear(name.to_owned()));
        }
        hours_east(name).map(|_| Self::Abbreviation(name.to_owned()))
    }

    /// For a word that stands where a zone would, and is shaped like the name of one: `BRT` or `US/Pacfic`.
    pub fn unknown(word: &str) -> Option<Self> {
        const WORDS: &str = "BOT BUT CERT EDIT GET HALT HOST JWT LAST LOST MQTT NAT NEXT NOT OUT POST PUT REST ROOT \
            SENT SET TEST UAT WAIT";
        const AREAS: &str = "Africa America Asia Atlantic Australia Etc Europe Indian Pacific US";
        let is_abbreviation = (3..=4).contains(&word.len())
            && word.bytes().all(|byte| byte.is_ascii_uppercase())
            && (word.ends_with('T') || word.starts_with("UT"))
            && !is_among(word, WORDS);
        let is_region =
            word.split_once('/').is_some_and(|(area, place)| is_among(area, AREAS) && place.len() > 2);
        (is_abbreviation || is_region).then(|| Self::Unclear(word.to_owned()))
    }

    fn starting_unknown(text: &str) -> Option<(Self, &str)> {
        let word = first_name(text);
        Some(Self::unknown(word)?.or_offset_in(&text[word.len()..]))
    }

    /// The first zone that any word of `text` names. One that is understood comes before one that is not.
    fn first_in(text: &str) -> Option<Self> {
        let mut unclear = None;
        let mut after_break = true;
        for (at, c) in text.char_indices() {
            if after_break && c.is_alphabetic() {
                let rest = &text[at..];
                match Self::starting(rest)
                    .or_else(|| Self::in_words(rest))
                    .or_else(|| Self::starting_unknown(rest))
                {
                    Some((zone @ Self::Unclear(_), _)) => unclear = unclear.or(Some(zone)),
                    Some((zone, _)) => return Some(zone),
                    None => {}
                }
            }
            after_break = !c.is_alphanumeric() && !['/', '_'].contains(&c);
        }
        unclear
    }

    /// The zone in a heading such as `Timeline (UTC)`, or in a column's.
    pub fn in_heading(text: &str) -> Option<Self> {
        if let Some(zone) = Self::declared_in(text) {
            return Some(zone);
        }
        let mut in_brackets = text.split(['(', '[']).skip(1).filter_map(|rest| rest.split([')', ']']).next());
        if let Some(zone) = in_brackets.find_map(Self::first_in) {
            return Some(zone);
        }
        let mut word_starts = std::iter::once(0).chain(text.match_indices(' ').map(|(at, _)| at + 1));
        let last_word = text.rsplit(' ').next().unwrap_or_default();
        word_starts.find_map(|at| Some(Self::starting(&text[at..])?.0)).or_else(|| Self::unknown(last_word))
    }

    /// The zone in a sentence such as "All times are in CET" or "Time zone: UTC".
    pub fn declared_in(text: &str) -> Option<Self> {
        const REACH: usize = 80;
        /// The words that may come before the zone's name.
        const FILLER: &str = "are is in the below above here shown given listed expressed noted local approximate \
            approximations approx estimated and";
        static LEAD: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"(?xim-u)
                (?<idiom>\bat\s)?\ball\s(?:the\s)?(?:dates\sand\s)?time(?:s|stamps)\b
              | (?:^|[(.,]\s?|note:\s)time(?:s|stamps)\s(?:are|in|below|shown|given|listed)\b
              | ^time\s?zone\s?(?::|is\b)";
            Regex::new(pattern).expect("the pattern is valid")
        });
        static END: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\.[ \n]|\n[0-9]").expect("the pattern is valid"));
        let mut leads = LEAD.captures_iter(text).filter(|lead| lead.name("idiom").is_none());
        leads.find_map(|lead| {
            let rest = &text[lead.get_match().end()..];
            let rest = &rest[..rest.floor_char_boundary(REACH)];
            let rest = END.split(rest).next().unwrap_or_default();
            if let Some(zone) = Self::first_in(rest) {
                return Some(zone);
            }
            // A name that is not understood must not be read as the site's zone.
            let words =
                rest.split(|c: char| !c.is_alphanumeric() && c != '/').filter(|word| !word.is_empty());
            let mut words = words.skip_while(|word| is_among(&word.to_lowercase(), FILLER));
            let name = words.next()?;
            let is_name = name.starts_with(char::is_uppercase) || words.next() == Some("time");
            let is_day = Day::starting(&rest[rest.find(name)?..]).is_some();
            (is_name && !is_day && !is_among(name, "AM PM HH")).then(|| Self::Unclear(name.to_owned()))
        })
    }
}

/// The start of `text`, as far as it could be one name such as `America/New_York`.
fn first_name(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && !['/', '_'].contains(&c)).next().unwrap_or_default()
}

fn hours_east(abbreviation: &str) -> Option<i8> {
    ABBREVIATIONS.iter().find(|(name, _)| *name == abbreviation).map(|(_, hours)| *hours)
}
