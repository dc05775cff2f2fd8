//! A day, as it is written: `2026-03-09`, `9th March`, `03/04`, `Monday` or `the next day`.

use std::sync::LazyLock;

use borsh::{BorshDeserialize, BorshSerialize};
use jiff::civil::Date;
use regex::{Captures, Regex};

use super::{DateError, clock};
use crate::text::english;
use crate::text::state::is_among;

#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Day {
    Calendar(CalendarDay),
    /// Counted from Monday, which is 0.
    Weekday(i8),
    /// "The next day".
    Next,
    /// A heading that gives the year alone.
    InYear(i16),
    /// Words such as "Day 3", "two weeks later" or `10. März`, which mean another day, but not one that is known.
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
    /// It is written as `03/04/26`, where the year could be first too.
    pub has_short_year: bool,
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
                  | {ordinal}(?:\s+of|\.)?(?:\s|{joint}){MONTH}{gap}{year}
                )(?:T|(?-u:\b))
              | (?<in_words>{MONTH}\.?\s+{ordinal} | {ordinal}(?:\s+of|\.)?[\s-]{MONTH})(?-u:\b)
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

    /// Whether the day comes before the month, if it is in digits that can be read in only one way.
    pub fn has_day_first(self) -> Option<bool> {
        (self.may_swap && !self.has_short_year && (self.month > 12) != (self.day > 12))
            .then_some(self.month > 12)
    }

    /// The same digits, now that their order is known.
    pub fn in_order(self, has_day_first: bool) -> Self {
        let (month, day) =
            if has_day_first && self.may_swap { (self.day, self.month) } else { (self.month, self.day) };
        Self { month, day, may_swap: false, ..self }
    }
}

impl Day {
    /// The date, if it is written in full and has one reading.
    pub fn date(self) -> Result<Date, DateError> {
        let Self::Calendar(written @ CalendarDay { year: Some(year), has_short_year: false, .. }) = self
        else {
            return Err(DateError::Invalid);
        };
        match written.readings(|month, day| Date::new(year, month, day).ok())[..] {
            [] => Err(DateError::Invalid),
            [only] => Ok(only),
            [one, other, ..] => Err(DateError::Ambiguous(one, other)),
        }
    }

    /// The day that `text` starts with, and the text after it.
    pub fn starting(text: &str) -> Option<(Self, &str)> {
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

    /// The first date in `text`.
    pub fn first_in(text: &str) -> Option<Self> {
        Self::all_in(text).map(|(day, _)| day).find(|day| matches!(day, Self::Calendar(_)))
    }

    /// The days in `text`, each with its start. Among other words, digits with no year may be anything
    /// (`5/6 hosts`), and so may a short word in lower case (`sat`, `2 may fail`).
    pub fn all_in(text: &str) -> impl Iterator<Item = (Self, usize)> {
        let is_sure = |parts: &Captures| {
            let has_capital =
                |name| parts.name(name).is_none_or(|words| words.as_str().contains(char::is_uppercase));
            parts.name("in_digits").is_none() && has_capital("weekday") && has_capital("in_words")
        };
        let days = IN_TEXT.captures_iter(text).filter(is_sure);
        days.filter_map(|parts| Some((Self::from_parts(&parts)?, parts.get_match().start())))
    }

    /// The day in the value of a line such as `Date: 2026-03-09`.
    pub fn in_value(value: &str) -> Option<Self> {
        Self::first_in(value).or_else(|| is_attempted(value).then_some(Self::Unknown))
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
        (tells_of_another_day(text) || is_attempted(text)).then_some(Self::Unknown)
    }

    /// What a row whose time cannot be read still says about the day of the rows below it.
    pub fn in_unreadable(text: &str) -> Option<Self> {
        let opening = opening_words(text);
        if let Some((day, rest)) = Self::starting(&opening) {
            // The digits may be the start of something else: `Mar 9–10`, `11/03/202`, `March 09:00` or `3/4 fail`.
            let goes_on =
                rest.trim_start_matches(['-', '–', '/', ':']).starts_with(|c: char| c.is_ascii_digit());
            let is_bare_digits =
                matches!(day, Self::Calendar(CalendarDay { year: None, may_swap: true, .. }));
            return Some(if goes_on || is_bare_digits { Self::Unknown } else { day });
        }
        // What stands before a clock may be a day, as in "Dienstag 14:00", unless it is a word such as "before".
        let words: Vec<_> = opening.split(' ').collect();
        let precedes_clock = words.windows(2).any(|pair| {
            let word = pair[0].to_lowercase();
            let is_plain = english::is_function_word(&word) || word == "until" || word.ends_with(':');
            clock::is_attempted(pair[1]) && word.contains(char::is_alphanumeric) && !is_plain
        });
        let is_day =
            precedes_clock || tells_of_another_day(&opening) || names_day(&opening) || is_attempted(&opening);
        is_day.then_some(Self::Unknown)
    }

    /// The day that a sentence moves the story on to, as "The next morning, …" and "Two days later, …" do.
    pub fn moved_to(sentence: &str) -> Option<Self> {
        match Self::starting(sentence) {
            Some((Self::Next, _)) => Some(Self::Next),
            _ => tells_of_another_day(&opening_words(sentence)).then_some(Self::Unknown),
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
            (Some(month), &[day]) => Self::Calendar(CalendarDay {
                year,
                month: month + 1,
                day,
                may_swap: false,
                has_short_year: false,
            }),
            (None, &[month, day]) => Self::Calendar(CalendarDay {
                year,
                month,
                day,
                may_swap: !is_year_first,
                has_short_year: false,
            }),
            (None, &[month, day, year]) => {
                let year = Some(2000 + i16::from(year));
                Self::Calendar(CalendarDay { year, month, day, may_swap: true, has_short_year: true })
            }
            _ => Self::Unknown,
        })
    }
}

fn opening_words(text: &str) -> String {
    const WORDS: usize = 4;
    text.split_whitespace().take(WORDS).collect::<Vec<_>>().join(" ")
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

/// Whether `text` starts with a date that cannot be read: `10. März`, `Mrach 10`, `20226-03-10` or `3月10日`.
pub(super) fn is_attempted(text: &str) -> bool {
    const WORDS: usize = 3;
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let first = text.split_whitespace().next().unwrap_or_default().trim_end_matches([':', ',']);
    let parts: Vec<_> = first.split(['-', '/', '年', '月', '日']).filter(|part| !part.is_empty()).collect();
    if parts.iter().all(|part| is_digits(part)) && (parts.len() == 3 || first.contains('月')) {
        return true;
    }
    let is_number = |word: &str| {
        word.trim_end_matches(|c: char| c.is_ascii_lowercase())
            .parse()
            .is_ok_and(|day: u8| (1..=31).contains(&day))
    };
    let words = text.split([' ', ',', '.', '(', ')']).filter(|word| !["", "de", "of"].contains(word));
    let words: Vec<_> = words.take(WORDS).map(|word| word.trim_end_matches(':')).collect();
    words.windows(2).any(|pair| {
        (is_number(pair[0]) && is_like_month(pair[1])) || (is_like_month(pair[0]) && is_number(pair[1]))
    })
}

/// Whether a word may be a month that is misspelt, or in another language.
pub(super) fn is_like_month(word: &str) -> bool {
    const ENGLISH: &str = "january february march april june july august september october november december";
    /// Those that are more than one letter from the English.
    const OTHERS: &str = "janvier enero janeiro gennaio januari febrero fevereiro febbraio mars marzo maart mrz mai mei \
        mayo maio maggio juin junio junho giugno juillet julio julho luglio agosto augustus septiembre setembro \
        settembre octubre outubro ottobre okt noviembre novembro diciembre dezembro dicembre dez";
    let word = word.to_lowercase();
    let is_near = |month| word.len() > 3 && strsim::damerau_levenshtein(&word, month) == 1;
    word.chars().all(char::is_alphabetic)
        && (!word.is_ascii() || is_among(&word, OTHERS) || ENGLISH.split(' ').any(is_near))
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
