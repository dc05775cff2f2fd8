//! A run of message numbers, spread over the width of a drawing.

use std::fmt::Write;

use serde::Serialize;

use crate::archive::LinkedTranscript;
use crate::transcript::{Number, Range};

const MOST_BARS: u64 = 200;
const TALLEST: usize = 10;

#[derive(Clone, Copy)]
pub struct Strip {
    pub first: Number,
    pub last: Number,
}

/// How many of some messages fall in each part of a strip.
#[derive(Default, Serialize)]
pub struct StripBars {
    pub count: usize,
    /// SVG path data, in a box that is the strip's width by 10.
    pub path: String,
    /// The first message in each bar, with spaces between, for scripts to lead a click to.
    pub targets: String,
}

/// Where some messages lie on a strip, in percent of its width.
#[derive(Serialize)]
pub struct StripSpan {
    x: f64,
    width: f64,
}

impl Strip {
    /// Over the shown messages, unless there are none.
    pub fn of(transcript: &LinkedTranscript) -> Option<Self> {
        let Range { first, last } = transcript.shown_extent(Range::ALL)?;
        Some(Self { first, last })
    }

    fn length(self) -> u64 {
        u64::from(self.last - self.first) + 1
    }

    /// How many bars wide it is.
    pub fn width(self) -> u64 {
        self.length().min(MOST_BARS)
    }

    /// `numbers` are in order. A bar that has any is at least `shortest` high.
    pub fn bars(self, numbers: impl Iterator<Item = Number>, shortest: usize) -> StripBars {
        let mut bars = vec![0; self.width() as usize];
        let mut targets = Vec::new();
        for number in numbers {
            let bar = &mut bars[(u64::from(number - self.first) * self.width() / self.length()) as usize];
            if *bar == 0 {
                targets.push(number.to_string());
            }
            *bar += 1;
        }
        let most = bars.iter().copied().max().unwrap_or(0);
        let mut path = String::new();
        for (x, &count) in bars.iter().enumerate() {
            if count > 0 {
                let height = shortest + (TALLEST - shortest) * count / most;
                let _ = write!(path, "M{x} {TALLEST}v-{height}h.8v{height}z");
            }
        }
        StripBars { count: bars.iter().sum(), path, targets: targets.join(" ") }
    }

    /// It is never too narrow to see.
    pub fn span(self, range: Range) -> StripSpan {
        const NARROWEST: f64 = 0.5;
        let percent = |messages: f64| (messages * 10_000.0 / self.length() as f64).round() / 100.0;
        let width = percent(f64::from(range.last - range.first) + 1.0).max(NARROWEST);
        StripSpan { x: percent(f64::from(range.first - self.first)).min(100.0 - NARROWEST), width }
    }
}
