//! Where the points of a drawn timeline lie from left to right, as percentages of its width.
//!
//! Points are spaced by time, or by number if fewer than two have a time. A step far longer than the
//! usual one is idle and is cut down, so that a night's sleep does not squeeze the work into a corner.

use std::collections::BTreeMap;

use crate::archive::timeline::TimelineEntry;
use crate::archive::{Cited, figures};
use crate::base::display;

/// The room that is left at each end.
const MARGIN: f64 = 1.5;
/// An idle step is more than this many times as long as the median one.
const IDLE_FACTOR: f64 = 8.0;
/// Every step is widened by this share of the mean one, so that events a second apart stay apart.
const PADDING_SHARE: f64 = 0.6;
/// An idle step is drawn as this share of all the busy ones together.
const IDLE_SHARE: f64 = 0.14;
/// More idle steps than this share the room that this many would get.
const MOST_IDLE_AT_FULL_WIDTH: f64 = 3.0;

pub struct Axis {
    pub unit: Unit,
    /// The position of each point, in order.
    pub xs: Vec<f64>,
    /// The middle of each idle step, and its true length.
    pub idle: Vec<(f64, f64)>,
    by_cited: BTreeMap<Cited, f64>,
}

/// What the steps between points are measured in.
#[derive(Clone, Copy)]
pub enum Unit {
    Seconds,
    Messages,
}

impl Axis {
    /// There must be at least two `points`.
    pub fn new(points: &[TimelineEntry]) -> Self {
        let timed = points.iter().filter(|point| point.time.is_some() || point.day.is_some()).count();
        let unit = if timed >= 2 { Unit::Seconds } else { Unit::Messages };
        let measured: Vec<_> = points.windows(2).map(|pair| unit.measure(&pair[0], &pair[1])).collect();
        let usual = median_step(&measured);
        let steps: Vec<_> = measured.iter().map(|step| step.unwrap_or(usual)).collect();
        let is_idle = |step: f64| step > (IDLE_FACTOR * usual).max(unit.shortest_idle());

        let busy_total: f64 = steps.iter().filter(|step| !is_idle(**step)).sum();
        let idle_count = steps.iter().filter(|step| is_idle(**step)).count();
        let padding = (busy_total / steps.len() as f64 * PADDING_SHARE).max(f64::MIN_POSITIVE);
        let crowding = (idle_count as f64 / MOST_IDLE_AT_FULL_WIDTH).max(1.0);
        let idle_width = (busy_total * IDLE_SHARE).max(2.0 * usual) / crowding;

        let mut offsets = vec![0.0];
        let mut total = 0.0;
        for &step in &steps {
            total += padding + if is_idle(step) { idle_width } else { step };
            offsets.push(total);
        }
        let xs: Vec<_> =
            offsets.iter().map(|offset| rounded(MARGIN + offset / total * (100.0 - 2.0 * MARGIN))).collect();

        let mut idle = Vec::new();
        for (&step, ends) in steps.iter().zip(xs.windows(2)) {
            if is_idle(step) {
                idle.push((rounded(f64::midpoint(ends[0], ends[1])), step));
            }
        }
        let mut by_cited = BTreeMap::new();
        for (point, x) in points.iter().zip(&xs) {
            if let Some(cited) = point.cited {
                by_cited.entry(cited).or_insert(*x);
            }
        }
        Self { unit, xs, idle, by_cited }
    }

    /// One of the points must cite exactly these messages.
    pub fn x_of_cited(&self, cited: Cited) -> f64 {
        self.by_cited[&cited]
    }
}

impl Unit {
    pub fn describe(self, length: f64) -> String {
        match self {
            Self::Seconds => display::duration(length as u64),
            Self::Messages => display::count(length as usize, "message"),
        }
    }

    fn shortest_idle(self) -> f64 {
        match self {
            Self::Seconds => 30.0 * 60.0,
            Self::Messages => 50.0,
        }
    }

    /// The step between two neighbouring points, if it can be measured in this unit.
    fn measure(self, from: &TimelineEntry, to: &TimelineEntry) -> Option<f64> {
        let distance = figures::distance(from, to);
        let transcript = |point: &TimelineEntry| point.cited.map(|cited| cited.transcript);
        match (self, from.day, to.day) {
            (Self::Seconds, Some(from), Some(to)) if from < to => Some(from.duration_until(to).as_secs_f64()),
            (Self::Seconds, ..) if from.time.is_some() && to.time.is_some() => {
                Some(distance.seconds.unwrap_or(0) as f64)
            }
            (Self::Messages, ..) if from.cited.is_some() && transcript(from) == transcript(to) => {
                Some(f64::from(distance.messages.unwrap_or(0)))
            }
            _ => None,
        }
    }
}

/// The median of the steps that have a length, or 1 if none has.
fn median_step(steps: &[Option<f64>]) -> f64 {
    let mut lengths: Vec<_> = steps.iter().flatten().copied().filter(|length| *length > 0.0).collect();
    if lengths.is_empty() {
        return 1.0;
    }
    lengths.sort_by(f64::total_cmp);
    lengths[(lengths.len() - 1) / 2]
}

/// To two decimals, which keeps the markup short.
pub fn rounded(x: f64) -> f64 {
    (x * 100.0).round() / 100.0
}
