//! Counts, lists and lengths of time, as messages and pages show them.

/// `1 case`, `14,000 messages`.
pub fn count(number: usize, noun: &str) -> String {
    let plural = match (number, noun.strip_suffix("is")) {
        (1, _) => noun.to_owned(),
        (_, Some(stem)) => format!("{stem}es"),
        (_, None) => format!("{noun}s"),
    };
    format!("{} {plural}", thousands(number))
}

/// `14,000`.
pub fn thousands(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1000), number % 1000),
    }
}

/// `` `a`, `b`, `c` ``, cut short when there are many.
pub fn list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const MOST: usize = 10;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(MOST).map(|name| format!("`{name}`")).collect();
    match names.count() {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}

/// A length of time to at most two units: `40 s`, `12 min`, `3 h 5 min`, `2 d 4 h`.
pub fn duration(seconds: u64) -> String {
    let pair = |large: u64, unit: &str, small: u64, subunit: &str| match small {
        0 => format!("{large} {unit}"),
        _ => format!("{large} {unit} {small} {subunit}"),
    };
    let minutes = (seconds + 30) / 60;
    let hours = (minutes + 30) / 60;
    match minutes {
        _ if seconds < 60 => format!("{seconds} s"),
        ..60 => format!("{minutes} min"),
        60..1440 => pair(minutes / 60, "h", minutes % 60, "min"),
        _ => pair(hours / 24, "d", hours % 24, "h"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts() {
        assert_eq!(count(1, "case"), "1 case");
        assert_eq!(count(1_014_000, "message"), "1,014,000 messages");
        assert_eq!(count(0, "hypothesis"), "0 hypotheses");
    }

    #[test]
    fn durations() {
        let shown = [40, 3590, 11_100, 187_200].map(duration);
        assert_eq!(shown, ["40 s", "1 h", "3 h 5 min", "2 d 4 h"]);
    }
}
