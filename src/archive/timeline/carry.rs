//! What the rows of one section say about each other: their zone, AM or PM, and the order of day and month.

use super::rows::Fault;
use crate::content::body::timeline::TimelineRow;
use crate::text::time::{Clock, Day, HalfOfDay, WrittenTime};

const DAY: i64 = 24 * 60;

/// A row's time, with what the other rows add to it.
pub struct CarriedTime {
    pub days_above: Vec<Day>,
    pub time: Option<WrittenTime>,
    /// Why its clock cannot be used, although it can be read.
    pub doubt: Option<Fault>,
}

/// `direction` is 1 if time runs down the page, and -1 if it runs up.
pub fn carry(rows: &[TimelineRow], direction: i64) -> Vec<CarriedTime> {
    let counts_from_zero = counts_from_zero(rows);
    let mut times = Vec::with_capacity(rows.len());
    for row in rows {
        let is_bare = row.time.as_ref().is_some_and(|time| time.day.is_none() && time.zone.is_none());
        let doubt = (row.is_elapsed || (counts_from_zero && is_bare)).then_some(Fault::Elapsed);
        times.push(CarriedTime { days_above: row.days_above.clone(), time: row.time.clone(), doubt });
    }
    carry_order_of_digits(&mut times);
    carry_zones(&mut times);
    carry_halves(&mut times, direction);
    times
}

/// Whether the first row is at `00:00` and has nothing to show that this is midnight, as a stopwatch would be.
fn counts_from_zero(rows: &[TimelineRow]) -> bool {
    let Some(WrittenTime { day: None, clock: Some(clock), zone: None }) = &rows[0].time else { return false };
    minutes(*clock) == 0 && clock.second.unwrap_or(0) == 0 && clock.half != HalfOfDay::Written
}

/// `10/14/2022` shows how to read `11/03/2022`.
fn carry_order_of_digits(times: &mut [CarriedTime]) {
    let mut days = Vec::new();
    for CarriedTime { days_above, time, .. } in times {
        for day in days_above.iter_mut().chain(time.as_mut().and_then(|time| time.day.as_mut())) {
            if let Day::Calendar(day) = day {
                days.push(day);
            }
        }
    }
    let mut orders: Vec<_> = days.iter().filter_map(|day| day.has_day_first()).collect();
    orders.dedup();
    if let [has_day_first] = orders[..] {
        for day in days {
            *day = day.in_order(has_day_first);
        }
    }
}

/// A row with no zone has that of the row above. The rows above the first zone have it if it is the only one.
fn carry_zones(times: &mut [CarriedTime]) {
    let mut zones: Vec<_> = times.iter().filter_map(|row| row.time.as_ref()?.zone.clone()).collect();
    zones.dedup();
    let has_several = zones.len() > 1;
    let mut zone = if has_several { None } else { zones.pop() };
    for CarriedTime { time, doubt, .. } in times {
        let Some(time) = time.as_mut().filter(|time| time.clock.is_some()) else { continue };
        zone = time.zone.take().or(zone);
        time.zone.clone_from(&zone);
        if zone.is_none() && has_several {
            doubt.get_or_insert(Fault::SeveralZones);
        }
    }
}

/// A clock with no AM or PM is in the half of the day that keeps it next to a neighbour that has one.
fn carry_halves(times: &mut [CarriedTime], direction: i64) {
    let clocks = || times.iter().filter_map(|row| row.time.as_ref()?.clock);
    if !clocks().any(|clock| clock.half == HalfOfDay::Written) {
        return;
    }
    // Among times such as `02:15 PM`, a leading zero does not show that a clock has 24 hours.
    let is_on_a_dial =
        clocks().all(|clock| clock.half == HalfOfDay::Written || (1..=12).contains(&clock.hour));
    let is_open =
        |clock: Clock| clock.half == HalfOfDay::Unknown || (is_on_a_dial && clock.half == HalfOfDay::Implied);

    for day in split_into_days(times) {
        let mut clocks: Vec<_> = day.iter_mut().filter_map(|row| row.time.as_mut()?.clock.as_mut()).collect();
        for position in 1..clocks.len() {
            let (above, clock) = (*clocks[position - 1], *clocks[position]);
            if above.half == HalfOfDay::Written && is_open(clock) {
                *clocks[position] = nearest(clock, above, direction).0;
            }
        }
        for position in (1..clocks.len()).rev() {
            let (clock, below) = (*clocks[position - 1], *clocks[position]);
            if below.half == HalfOfDay::Written && is_open(clock) {
                // Far above `9:00 PM`, `1:00` could as well be twelve hours earlier.
                const SURE_STEP: i64 = 6 * 60;
                let (nearest, step) = nearest(clock, below, -direction);
                if step <= SURE_STEP || nearest.hour < 12 {
                    *clocks[position - 1] = nearest;
                }
            }
        }
        for CarriedTime { time, doubt, .. } in day {
            if is_on_a_dial && time.as_ref().and_then(|time| time.clock).is_some_and(is_open) {
                doubt.get_or_insert(Fault::HalfOfDay);
            }
        }
    }
}

/// The rows, cut wherever a day is named that is not the one before.
fn split_into_days(mut times: &mut [CarriedTime]) -> Vec<&mut [CarriedTime]> {
    let day_of =
        |row: &CarriedTime| row.time.as_ref().and_then(|time| time.day).or(row.days_above.last().copied());
    let mut days = Vec::new();
    while let Some(first) = times.first() {
        let day = day_of(first);
        let length = times.iter().take_while(|row| day_of(row).is_none_or(|own| Some(own) == day)).count();
        let (own, rest) = times.split_at_mut(length);
        days.push(own);
        times = rest;
    }
    days
}

/// The reading of `clock` that comes soonest after `neighbour` in a direction, and how many minutes after.
fn nearest(clock: Clock, neighbour: Clock, direction: i64) -> (Clock, i64) {
    /// A row may be out of order by this much.
    const SLACK: i64 = 60;
    let reading = |hour| {
        let clock = Clock { hour, half: HalfOfDay::Written, ..clock };
        (clock, ((minutes(clock) - minutes(neighbour)) * direction + SLACK).rem_euclid(DAY) - SLACK)
    };
    std::cmp::min_by_key(reading(clock.hour % 12), reading(clock.hour % 12 + 12), |(_, step)| *step)
}

fn minutes(clock: Clock) -> i64 {
    i64::from(clock.hour) * 60 + i64::from(clock.minute)
}

/// Status pages put the newest row first. It takes two steps back, and none forward, to show that.
pub fn is_newest_first(rows: &[TimelineRow]) -> bool {
    let (mut back, mut forward) = (0, 0);
    for pair in rows.windows(2) {
        let (Some(one), Some(other)) = (&pair[0].time, &pair[1].time) else { continue };
        let (Some(from), Some(to)) = (one.clock, other.clock) else { continue };
        let changes_day = !pair[1].days_above.is_empty() || (other.day.is_some() && other.day != one.day);
        let changes_zone = one.zone.is_some() && other.zone.is_some() && one.zone != other.zone;
        let lacks_half = (from.half == HalfOfDay::Written) != (to.half == HalfOfDay::Written);
        if changes_day || changes_zone || lacks_half {
            continue;
        }
        match (minutes(to) - minutes(from)).rem_euclid(DAY) {
            0 => {}
            step if step > DAY / 2 => back += 1,
            _ => forward += 1,
        }
    }
    back >= 2 && forward == 0
}
