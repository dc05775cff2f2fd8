//! A day, as it is written: `2026-03-09`, `9th March`, `03/04`, `Monday` or `the next day`.

use std::sync::LazyLock;

use borsh::{BorshDeserialize, BorshSerialize};
use jiff::civil::Date;
use regex::{Captures, Regex};

use super::DateError;

#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Day {
    Calendar(CalendarDay),
    /// Counted from Monday, which is 0.
    Weekday(i8),
    /// "The next day".
    Next,
    /// A heading that gives the year alone.
    InYear(i16),
    /// Words such as "Day 3" or "two weeks later", which mean another day but do not say which.
    Unknown,
}

/// A month and a day of it, which need not exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct CalendarDay {
    pub year: Option<i16>,
    month: i8,
    day: i8,
    /// It is written in digits such as `03/04`, where the day could be first or second.
    pub may_swap: bool,
}

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

const MONTH: &str = "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?\
    |sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)";
const WEEKDAY: &str = "(?:mon(?:day)?|tue(?:s|sday)?|wed(?:s|nesday)?|thu(?:r|rs|rsday)?|fri(?:day)?|sat(?:urday)?|sun(?:day)?)";
const YEAR: &str = "(?:19|20)[0-9]{2}";

static IN_TEXT: LazyLock<Regex> = LazyLock::new(|| grammar(YEAR, "-"));
/// A value can only be a date, so it may have any year and be punctuated in any way.
static IN_VALUE: LazyLock<Regex> = LazyLock::new(|| grammar("[0-9]{4}", r"[-/.,\s]+"));

/// `joint` may stand between any two parts of a date that has a year, besides what is usual there.
fn grammar(year: &str, joint: &str) -> Regex {
    let (number, ordinal) = ("[0-9]{1,2}", "[0-9]{1,2}(?:st|nd|rd|th)?");
    let (mark, gap) = (format!("(?:[‑/.]|{joint})"), format!(r"(?:\.?,?(?:\s+|{joint}))"));
    let pattern = format!(
        r"(?xi)(?-u:\b)(?:
            (?:{WEEKDAY}\.?,?\s+)?
            (?:
                (?<with_year>
                    {year}{mark}{number}{mark}{number}
                  | {number}{mark}{number}{mark}{year}
                  | {year}{joint}{MONTH}{joint}{ordinal}
                  | {MONTH}{gap}{ordinal}{gap}{year}
                  | {ordinal}(?:\s+of)?(?:\s|{joint}){MONTH}{gap}{year}
                )(?:T|(?-u:\b))
              | (?<in_words>{MONTH}\.?\s+{ordinal} | {ordinal}(?:\s+of)?[\s-]{MONTH})(?-u:\b)
              | (?<in_digits>{number}/{number}(?:/[0-9]{{2}})? | [0-9]{{2}}-[0-9]{{2}})(?-u:\b)
            )
            (?:\s\({WEEKDAY}\))?
          | (?<weekday>{WEEKDAY})(?-u:\b)
          | (?:the\s)?(?:next|following)\s(?:day|morning)(?-u:\b)
        )"
    );
    Regex::new(&pattern).expect("the pattern is valid")
}

impl CalendarDay {
    /// The dates that it may mean, if `date` makes one of a month and a day.
    pub fn readings(self, date: impl Fn(i8, i8) -> Option<Date>) -> Vec<Date> {
        let mut dates = Vec::from_iter(date(self.month, self.day));
        if self.may_swap && self.month != self.day {
            dates.extend(date(self.day, self.month));
        }
        dates
    }
}

impl Day {
    /// The date, if it is written in full and has one reading.
    pub fn date(self) -> Result<Date, DateError> {
        let Self::Calendar(written @ CalendarDay { year: Some(year), .. }) = self else {
            return Err(DateError::Invalid);
        };
        match written.readings(|month, day| Date::new(year, month, day).ok())[..] {
            [] => Err(DateError::Invalid),
            [only] => Ok(only),
            [one, other, ..] => Err(DateError::Ambiguous(one, other)),
        }
    }

    /// The day that `text` starts with, and the text after it.
    pub(super) fn starting(text: &str) -> Option<(Self, &str)> {
        Self::read(&IN_TEXT, text)
    }

    /// The day that a value such as that of `date` starts with, and the text after it.
    pub(super) fn starting_value(text: &str) -> Option<(Self, &str)> {
        Self::read(&IN_VALUE, text)
    }

    fn read<'a>(grammar: &Regex, text: &'a str) -> Option<(Self, &'a str)> {
        const LONGEST: usize = 64;
        let parts = grammar.captures(&text[..text.floor_char_boundary(LONGEST)])?;
        let whole = parts.get(0)?;
        if whole.start() > 0 {
            return None;
        }
        Some((Self::from_parts(&parts)?, &text[whole.end()..]))
    }

    /// The first date in `text`. Among other words, digits with no year may be anything: `5/6 hosts`.
    pub fn first_in(text: &str) -> Option<Self> {
        let surely_days = IN_TEXT.captures_iter(text).filter(|parts| parts.name("in_digits").is_none());
        surely_days.filter_map(|parts| Self::from_parts(&parts)).find(|day| matches!(day, Self::Calendar(_)))
    }

    /// The day of a line such as `Date: 2026-03-09`.
    pub fn in_field(line: &str) -> Option<Self> {
        const NAMES: [&str; 8] = [
            "date",
            "incident date",
            "date of incident",
            "date of the incident",
            "when",
            "start",
            "start time",
            "started",
        ];
        let (name, value) = line.split_once([':', '·'])?;
        let name = name.split('(').next()?.trim();
        let is_date = NAMES.iter().any(|known| name.eq_ignore_ascii_case(known));
        if is_date { Self::first_in(value) } else { None }
    }

    /// What a heading says about the day of the rows below it.
    pub fn in_heading(text: &str) -> Option<Self> {
        static YEAR_ALONE: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = format!(r"(?i)(?:^|\()(?:{MONTH}\s)?({YEAR})(?:$|[):])");
            Regex::new(&pattern).expect("the pattern is valid")
        });
        let text = text.trim();
        let leading = Self::starting(text)
            .filter(|(day, rest)| !matches!(day, Self::Calendar(_)) || !rest.contains(char::is_alphanumeric));
        if let Some(day) = Self::first_in(text).or(leading.map(|(day, _)| day)) {
            return Some(day);
        }
        if let Some(parts) = YEAR_ALONE.captures(text) {
            return Some(Self::InYear(parts[1].parse().ok()?));
        }
        tells_of_another_day(text).then_some(Self::Unknown)
    }

    /// What a row whose time cannot be read still says about the day of the rows below it.
    pub fn in_unreadable(text: &str) -> Option<Self> {
        const WORDS: usize = 4;
        let opening = text.split_whitespace().take(WORDS).collect::<Vec<_>>().join(" ");
        match Self::starting(&opening) {
            Some((day, rest)) if !rest.starts_with(['-', '–']) => Some(day),
            Some(_) => Some(Self::Unknown),
            None if tells_of_another_day(&opening) || names_day(&opening) => Some(Self::Unknown),
            None => None,
        }
    }

    fn from_parts(parts: &Captures) -> Option<Self> {
        if let Some(name) = parts.name("weekday") {
            return Some(Self::Weekday(position_in(&WEEKDAYS, name.as_str())?));
        }
        match ["with_year", "in_words", "in_digits"].iter().find_map(|form| parts.name(form)) {
            Some(date) => Self::from_date(date.as_str()),
            None => Some(Self::Next),
        }
    }

    /// Sorts the words of a date by their shape: four digits are its year, and a name is its month.
    fn from_date(text: &str) -> Option<Self> {
        let (mut year, mut named_month, mut numbers) = (None, None, Vec::new());
        let mut is_year_first = false;
        for word in text.split(|c: char| !c.is_alphanumeric()) {
            let digits = word.trim_end_matches(char::is_alphabetic);
            match digits.len() {
                0 => named_month = named_month.or(position_in(&MONTHS, word)),
                4 => (year, is_year_first) = (digits.parse().ok(), numbers.is_empty()),
                _ => numbers.push(digits.parse().ok()?),
            }
        }
        Some(match (named_month, &numbers[..]) {
            (Some(month), &[day]) => {
                Self::Calendar(CalendarDay { year, month: month + 1, day, may_swap: false })
            }
            (None, &[month, day]) => {
                Self::Calendar(CalendarDay { year, month, day, may_swap: !is_year_first })
            }
            // Any of the three numbers in `03/04/05` could be the year.
            _ => Self::Unknown,
        })
    }
}

/// Which of `names`, each of three letters, `word` starts with.
fn position_in(names: &[&str], word: &str) -> Option<i8> {
    let start = word.get(..3)?;
    names.iter().position(|name| start.eq_ignore_ascii_case(name))?.try_into().ok()
}

/// Bare digits do not count, since `23:12-23:2x` has some that look like a date.
fn names_day(text: &str) -> bool {
    IN_TEXT.captures_iter(text).any(|parts| parts.name("in_digits").is_none())
}

fn tells_of_another_day(text: &str) -> bool {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?xi-u)\b(?:
            (?:day|week)\s(?:[-+]?[0-9]+|one|two|three|four|five)
          | (?:days?|weeks?|months?|nights?)\s(?:later|earlier|before|after)
          | (?:next|following|previous|prior|last|second|third)\s(?:day|week|month|night|morning|evening)
          | yesterday | tomorrow | t\s?[-+]\s?[0-9]+\s?(?:d|days?|w|weeks?)
        )\b";
        Regex::new(pattern).expect("the pattern is valid")
    });
    WORDS.is_match(text)
}
