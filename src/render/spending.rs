//! Tokens and cost in words.

use serde::Serialize;

use crate::archive::Spending;
use crate::base::display;

#[derive(Serialize)]
pub struct SpendingView {
    /// All of them, rounded: `1.2M`.
    pub tokens: String,
    /// `40k in, 1.1M cached, 9,120 out`.
    pub detail: String,
    /// `$0.60`.
    pub cost: Option<String>,
}

impl From<Spending> for SpendingView {
    fn from(spending: Spending) -> Self {
        let mut parts = Vec::new();
        for (count, name) in [(spending.input, "in"), (spending.cached, "cached"), (spending.output, "out")] {
            if count > 0 {
                parts.push(format!("{} {name}", rounded(count)));
            }
        }
        Self {
            tokens: rounded(spending.tokens()),
            detail: parts.join(", "),
            cost: dollars(spending.microdollars),
        }
    }
}

fn rounded(count: u64) -> String {
    match count {
        ..10_000 => display::thousands(count as usize),
        10_000..999_500 => format!("{}k", (count + 500) / 1000),
        _ => format!("{:.1}M", count as f64 / 1e6),
    }
}

/// A tool records 0 under a subscription, which is not to say that the work was free.
fn dollars(microdollars: u64) -> Option<String> {
    let cents = (microdollars + 5_000) / 10_000;
    match (microdollars, cents) {
        (0, _) => None,
        (_, 0) => Some("under $0.01".into()),
        _ => Some(format!("${}.{:02}", display::thousands(cents as usize / 100), cents % 100)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_rounded_to_what_a_reader_can_take_in() {
        assert_eq!([9_999, 10_500, 999_499, 999_500].map(rounded), ["9,999", "11k", "999k", "1.0M"]);
        let costs = [0, 4_999, 603_271, 1_234_000_000].map(|cost| dollars(cost).unwrap_or_default());
        assert_eq!(costs, ["", "under $0.01", "$0.60", "$1,234.00"]);
    }
}
