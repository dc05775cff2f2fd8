//! Whether words have a clock, and what it counts from.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::time::WrittenTime;

pub fn starts_with_clock(text: &str) -> bool {
    WrittenTime::starting(text).is_some_and(|(time, _)| time.clock.is_some())
}

pub fn has_clock(text: &str) -> bool {
    text.split(' ').any(starts_with_clock)
}

/// Whether some words say that the times count from an event: "Times are minutes after the deploy".
pub fn says_elapsed(words: &str) -> bool {
    static ELAPSED: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?xi-u)
            (?:^|\(|\b(?:are|time|times)\s)(?:elapsed|relative|offsets?\sfrom) | elapsed\stime
          | (?:^|[(\s])(?:mm?:ss|min:sec|t\s?\+(?:[\s)]|$))
          | (?:^|\(|\b(?:in|are|as)\s)(?:minutes|seconds)(?:\sand\sseconds|:seconds)?\s(?:after|since|from|into)\b
          | \btimes?\s(?:are\s)?since\b";
        Regex::new(pattern).expect("the pattern is valid")
    });
    ELAPSED.is_match(words)
}
