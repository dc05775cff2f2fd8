//! A time of day, as it is written: `15:36:07`, `3pm`, `14h30`, or a range of two.

use std::sync::LazyLock;

use borsh::{BorshDeserialize, BorshSerialize};
use jiff::civil::Time;
use regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Clock {
    /// From 0 to 23.
    pub hour: i8,
    pub minute: i8,
    pub second: Option<i8>,
    pub half: HalfOfDay,
}

/// What a clock says about which half of the day it is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum HalfOfDay {
    /// It has AM or PM.
    Written,
    /// It can only be a 24-hour clock, such as `08:40` or `20:40`.
    Implied,
    /// It may be in either half, as `8:40` may. Its `hour` is the one that is written.
    Unknown,
}

const CLOCK: &str = r"(?<hour>[0-9]{1,2})
    (?:[:h](?<minute>[0-9]{2})(?::(?<second>[0-9]{2})(?:[.,][0-9]+)?)?)?
    (?:\s?(?<half>[ap])(?:m(?-u:\b)|\.m\.))?";

static RANGE_END: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"(?xi)^\s?(?:[-–—→]|to|until)\s?~?{CLOCK}")).expect("the pattern is valid")
});

impl Clock {
    /// The clock that `text` starts with, and the text after it.
    pub(super) fn starting(text: &str) -> Option<(Self, &str)> {
        static START: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(&format!("(?xi)^{CLOCK}")).expect("the pattern is valid"));
        let parts = START.captures(text)?;
        let number = |name| parts.name(name)?.as_str().parse::<i8>().ok();
        let (hour, minute) = (number("hour")?, number("minute"));
        let is_on_a_dial = (1..=12).contains(&hour) && !text.starts_with('0');
        let mut clock = Self {
            hour,
            minute: minute.unwrap_or(0),
            second: number("second"),
            half: if is_on_a_dial { HalfOfDay::Unknown } else { HalfOfDay::Implied },
        };
        match parts.name("half") {
            Some(half) => clock = clock.in_half(half.as_str().eq_ignore_ascii_case("p"))?,
            None if minute.is_none() => return None,
            None => {}
        }
        clock.time()?;
        Some((clock, &text[parts[0].len()..]))
    }

    /// `None` if there is no such time, as with `25:00`.
    pub fn time(self) -> Option<Time> {
        Time::new(self.hour, self.minute, self.second.unwrap_or(0), 0).ok()
    }

    /// Takes AM or PM from the end of a range that `rest` starts with, as in `4:00–4:30 PM`.
    pub(super) fn with_half_of_range(self, rest: &str) -> Option<Self> {
        let Some(end) = RANGE_END.captures(rest) else { return Some(self) };
        let Some(half) = end.name("half").filter(|_| self.half != HalfOfDay::Written) else {
            return Some(self);
        };
        // In `11:50–12:10 PM`, noon lies between the two.
        let is_same_half = self.hour % 12 <= end["hour"].parse::<i8>().ok()? % 12;
        self.in_half(half.as_str().eq_ignore_ascii_case("p") == is_same_half)
    }

    /// `15:00 PM` is only redundant, but `15:00 AM` is no time.
    fn in_half(self, is_pm: bool) -> Option<Self> {
        let hour = match (self.hour, is_pm) {
            (..=12, false) => self.hour % 12,
            (..=12, true) => self.hour % 12 + 12,
            (_, true) => self.hour,
            (_, false) => return None,
        };
        Some(Self { hour, half: HalfOfDay::Written, ..self })
    }
}

/// Whether the author meant a clock here, even if it is `25:00` or `23:5x`.
pub(super) fn is_attempted(text: &str) -> bool {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^[0-9]{1,2}(?::[0-9x?]|h[0-9]{2}|\s?[ap](?:m(?-u:\b)|\.m\.))")
            .expect("the pattern is valid")
    });
    START.is_match(text)
}

/// The text after a clock, less the end of a range. The number in `10:00–05` is one, and that in
/// `10:00 - 5 hosts fail` is not.
pub(super) fn without_range_end(text: &str) -> &str {
    let Some(end) = RANGE_END.captures(text) else { return text };
    let after = &text[end[0].len()..];
    let is_clock = end.name("minute").is_some() || end.name("half").is_some();
    let is_tight = end["hour"].len() == 2
        && !end[0].contains(' ')
        && !after.trim_start_matches(':').starts_with(char::is_alphanumeric);
    if is_clock || is_tight { after } else { text }
}
