//! A day, a clock and a zone together, any of which may be missing.

use borsh::{BorshDeserialize, BorshSerialize};

use super::{CalendarDay, Clock, Day, Zone, clock, day};

/// What may stand between a time and the words that follow it.
pub const DELIMITERS: [char; 9] = [':', '-', '–', '—', '|', '·', '→', ')', ']'];

/// The parts of a time that are written. It has a day, a clock or both.
#[derive(Clone, Debug, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct WrittenTime {
    pub day: Option<Day>,
    pub clock: Option<Clock>,
    pub zone: Option<Zone>,
}

impl WrittenTime {
    /// The time in a value such as that of `date`: a day, perhaps a clock and then a zone, and nothing else.
    pub fn in_value(text: &str) -> Option<Self> {
        // Obsidian makes a date a link to that day's note.
        let text = text.trim().trim_start_matches("[[").trim_end_matches("]]");
        let (day, mut rest) = Day::starting_value(text)?;
        let mut written = Self { day: Some(day), ..Self::default() };
        if !rest.is_empty() {
            let (clock, after) = Clock::starting(without_filler(rest, &written))?;
            (written.clock, rest) = (Some(clock), after.trim_start().trim_matches(['(', ')']));
        }
        if !rest.is_empty() {
            written.zone = Some(Zone::whole(rest)?);
        }
        Some(written)
    }

    /// The time that a line starts with, and where the words after it start.
    pub fn starting(text: &str) -> Option<(Self, usize)> {
        const LONGEST_DAY: usize = 24;
        let (mut written, rest) = Self::read(text)?;
        // In `14:00, 10. März: it stops`, a day that is not understood follows the clock.
        let beside = rest.trim_start_matches([' ', ',', '(']);
        if written.day.is_none()
            && let Some(end) = beside.find(DELIMITERS).filter(|end| *end <= LONGEST_DAY)
            && day::is_attempted(&beside[..end])
        {
            written.day = Some(Day::Unknown);
        }
        Some((written, text.len() - without_delimiter(rest).len()))
    }

    /// For a line that [starts](Self::starting) with no time that can be read: if it was meant to, where the
    /// words after the attempt start. `10:5x`, `T+5m`, `10. März 14:00` and `before 10:00:` are attempts.
    pub fn attempt_in(text: &str) -> Option<usize> {
        const WORDS: usize = 4;
        let mut end = 0;
        let mut may_be_time = true;
        for word in text.split_inclusive(' ').take(WORDS) {
            end += word.len();
            let (word, rest) = (word.trim_end(), &text[end..]);
            let bare = word.trim_start_matches(['~', '(', '[', '<', '>', '+', '-', 'T']);
            let is_offset = word.starts_with("T+") || word.starts_with("T-");
            let is_clock =
                clock::is_attempted(bare) || (is_offset && bare.starts_with(|c: char| c.is_ascii_digit()));
            let is_set_apart = word.ends_with(':') || rest.starts_with(DELIMITERS);
            if (is_clock && (may_be_time || is_set_apart))
                || (is_set_apart && day::is_attempted(&text[..end]))
            {
                return Some(text.len() - without_delimiter(rest).len());
            }
            let word = word.trim_end_matches([',', '.']);
            let is_month = day::is_like_month(word) || Day::starting(&format!("{word} 1")).is_some();
            may_be_time = is_month || word.starts_with(|c: char| c.is_ascii_digit());
        }
        None
    }

    /// The time in a table's cell that holds nothing else, apart from a remark in brackets or a second time.
    pub fn in_cell(text: &str) -> Option<Self> {
        let (mut written, rest) = Self::read(text)?;
        let remark = rest.trim_matches(|c: char| !c.is_alphanumeric());
        let is_second_time =
            rest.trim_start().starts_with(['-', '–', '—', '→', '/']) || rest.starts_with(" to ");
        if written.clock.is_some() && is_second_time {
            return Some(written);
        }
        if !remark.is_empty() && !rest.trim_start().starts_with('(') {
            return None;
        } else if written.day.is_none() {
            written.day = Day::in_heading(remark);
        }
        Some(written)
    }

    /// Reads a time that words may follow, with its parts in any order. Words that only might be a part,
    /// as in `10:18 May 5 hosts be down?`, are one if a delimiter or a surer part follows them.
    fn read(text: &str) -> Option<(Self, &str)> {
        let mut written = Self::default();
        let mut rest = text;
        let mut sure = None;
        loop {
            let start = without_filler(rest, &written);
            let mut is_sure = true;
            if written.clock.is_none() && clock::is_attempted(start) {
                let (clock, zone, after) = read_clock(start)?;
                (written.clock, written.zone, rest) = (Some(clock), zone, after);
            } else if let (None, Some((day, after))) = (written.day, day_at(start, &written)) {
                (written.day, rest) = (Some(day), without_part_of_day(after));
                let has_year = matches!(day, Day::Calendar(CalendarDay { year: Some(_), .. }));
                is_sure =
                    is_delimited(rest) || (has_year && written.clock.is_none() && rest.starts_with(' '));
            } else if let (Some(_), None) = (written.clock, &written.zone)
                && let Some((zone, after)) =
                    Zone::after_clock(rest.trim_start_matches([' ', '\u{a0}', ',', '(', '[']))
            {
                (written.zone, rest) = (Some(zone), clock::without_range_end(after));
            } else {
                return sure;
            }
            if is_sure {
                sure = Some((written.clone(), rest));
            }
        }
    }
}

/// Reads a clock, with any zone that is joined to it. Of a range such as `14:00–14:10`, it gives the start.
fn read_clock(text: &str) -> Option<(Clock, Option<Zone>, &str)> {
    let (clock, mut rest) = Clock::starting(text)?;
    // `10:00-11:00` is a range, and `10:00:00-11:00` or `10:00+11:00` has an offset.
    let may_be_west = clock.second.is_some() && !rest.get(6..).is_some_and(|after| after.starts_with(':'));
    let mut zone = None;
    if let Some((joined, after)) = Zone::starting(rest).filter(|_| may_be_west || !rest.starts_with('-')) {
        (zone, rest) = (Some(joined), after);
    } else if rest.starts_with(|c: char| c.is_ascii_alphanumeric()) {
        return None;
    }
    Some((clock.with_half_of_range(rest)?, zone, clock::without_range_end(rest)))
}

/// Passes over what stands before a part or between two, such as `~`, a comma or "at".
fn without_filler<'a>(text: &'a str, so_far: &WrittenTime) -> &'a str {
    const WORDS: [&str; 9] =
        ["at ", "on ", "about ", "around ", "approx. ", "approx ", "approximately ", "ca. ", "c. "];
    let awaits_clock = so_far.day.is_some() && so_far.clock.is_none();
    let is_filler =
        |c: char| c.is_whitespace() || "~≈,@[(".contains(c) || (awaits_clock && DELIMITERS.contains(&c));
    let text = text.trim_start_matches(is_filler);
    for word in WORDS {
        if text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word)) {
            return text[word.len()..].trim_start_matches(is_filler);
        }
    }
    text
}

/// The day that `text` starts with. A dash may stand between a clock and its date, but then the date
/// must surely be one, as the numbers in `10:00 - 50-60` are not.
fn day_at<'a>(text: &'a str, so_far: &WrittenTime) -> Option<(Day, &'a str)> {
    let after_dash = text.trim_start_matches(['-', '–', '—', '/', ' ']);
    if so_far.clock.is_none() || after_dash.len() == text.len() {
        return Day::starting(text);
    }
    match Day::starting(after_dash)? {
        (Day::Calendar(CalendarDay { year: None, may_swap: true, .. }) | Day::Weekday(_), _) => None,
        found => Some(found),
    }
}

/// "Monday morning" is a day with no clock.
fn without_part_of_day(text: &str) -> &str {
    let words = text.trim_start_matches([',', ' ']);
    ["morning", "afternoon", "evening", "night"]
        .iter()
        .find_map(|part| words.strip_prefix(part))
        .unwrap_or(text)
}

/// Whether a delimiter or the end of the line comes next. The dash in `Mar 9–10` is none.
pub(super) fn is_delimited(rest: &str) -> bool {
    match rest.trim_start_matches(' ').strip_prefix(DELIMITERS) {
        Some(after) => !after.starts_with(|c: char| c.is_ascii_digit()),
        None => rest.trim().is_empty() || rest.starts_with(" ("),
    }
}

/// The words after a time, less the delimiter before them. The dashes of `--force` and `-1` stay.
fn without_delimiter(rest: &str) -> &str {
    let rest = rest.trim_start_matches([')', ']', ':', ',', '.']).trim_start();
    let after = rest.trim_start_matches(DELIMITERS);
    if rest.starts_with('-')
        && !after.starts_with(char::is_whitespace)
        && !after.starts_with(char::is_uppercase)
    {
        return rest;
    }
    after.trim_start()
}
