//! The geometry of a bar chart, and the table beside it. The SVG itself is a template.
//!
//! As in a timeline's drawing, horizontal positions are percentages and vertical ones pixels.

use serde::Serialize;

use super::axis::rounded;
use crate::base::display;
use crate::content::front_matter::EventKind;
use crate::render::view::ListedLink;
use crate::text::excerpt;

#[derive(Serialize)]
pub struct Chart<'a> {
    pub id: &'static str,
    pub title: &'static str,
    /// How to read it, or with no rows, how to fill it.
    pub note: String,
    pub plot: Plot,
    pub headings: &'static [&'static str],
    pub rows: Vec<Row<'a>>,
}

/// A row of the table.
#[derive(Default, Serialize)]
pub struct Row<'a> {
    pub label: String,
    pub url: Option<String>,
    /// What the row counts.
    pub links: Vec<ListedLink<'a>>,
    pub cells: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct Plot {
    height: u32,
    bars: Vec<ChartBar>,
    texts: Vec<ChartText>,
    /// Where columns stand.
    baseline: Option<u32>,
    /// For the legend.
    kinds: Vec<EventKind>,
}

#[derive(Serialize)]
struct ChartBar {
    x: f64,
    y: u32,
    width: f64,
    height: u32,
    kind: Option<EventKind>,
}

#[derive(Serialize)]
struct ChartText {
    x: f64,
    y: u32,
    anchor: &'static str,
    text: String,
    is_value: bool,
}

pub struct Value {
    pub amount: u64,
    pub text: String,
    pub kind: Option<EventKind>,
}

impl Value {
    pub fn count(count: usize) -> Self {
        Self { amount: count as u64, text: display::thousands(count), kind: None }
    }
}

impl Plot {
    /// Bars that run to the right, in groups under a label, all on one scale from zero.
    pub fn bars(groups: &[(String, Vec<Value>)]) -> Self {
        /// The rest of the width is for the longest bar's value.
        const WIDEST: f64 = 74.0;
        const THINNEST: f64 = 0.4;
        const LONGEST_LABEL: usize = 44;
        let values = || groups.iter().flat_map(|(_, values)| values);
        let most = values().map(|value| value.amount).max().unwrap_or(0).max(1);
        let mut plot = Self { kinds: values().filter_map(|value| value.kind).collect(), ..Self::default() };
        plot.kinds.sort();
        plot.kinds.dedup();
        for (label, values) in groups {
            plot.height += 20;
            plot.text(0.0, plot.height - 6, "start", excerpt::clip(label, LONGEST_LABEL), false);
            for Value { amount, text, kind } in values {
                let mut width = rounded(*amount as f64 / most as f64 * WIDEST);
                if *amount > 0 {
                    width = width.max(THINNEST);
                    plot.bars.push(ChartBar { x: 0.0, y: plot.height, width, height: 11, kind: *kind });
                }
                plot.text(rounded(width + 1.5), plot.height + 10, "start", text.clone(), true);
                plot.height += 15;
            }
            plot.height += 4;
        }
        plot
    }

    /// Columns that stand side by side. Only as many as fit are labelled, counting back from the last.
    pub fn columns(columns: &[(String, usize)]) -> Self {
        const TALLEST: u32 = 120;
        const BASELINE: u32 = TALLEST + 20;
        const FEWEST_SLOTS: usize = 4;
        const MOST_LABELS: usize = 4;
        let slot = 100.0 / columns.len().max(FEWEST_SLOTS) as f64;
        let most = columns.iter().map(|(_, count)| *count).max().unwrap_or(0).max(1);
        let mut plot = Self { height: BASELINE + 22, baseline: Some(BASELINE), ..Self::default() };
        for (position, (label, count)) in columns.iter().enumerate() {
            let (left, middle) = (position as f64 * slot, rounded((position as f64 + 0.5) * slot));
            if *count > 0 {
                let height = ((count * TALLEST as usize / most) as u32).max(1);
                let (x, width) = (rounded(left + slot * 0.15), rounded(slot * 0.7));
                plot.bars.push(ChartBar { x, y: BASELINE - height, width, height, kind: None });
                plot.text(middle, BASELINE - height - 5, "middle", display::thousands(*count), true);
            }
            if (columns.len() - 1 - position).is_multiple_of(columns.len().div_ceil(MOST_LABELS)) {
                let (x, anchor) = match middle {
                    ..8.0 => (rounded(left), "start"),
                    92.0.. => (rounded(left + slot), "end"),
                    _ => (middle, "middle"),
                };
                plot.text(x, BASELINE + 16, anchor, label.clone(), false);
            }
        }
        plot
    }

    fn text(&mut self, x: f64, y: u32, anchor: &'static str, text: String, is_value: bool) {
        self.texts.push(ChartText { x, y, anchor, text, is_value });
    }
}
