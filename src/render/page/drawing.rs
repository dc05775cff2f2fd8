//! The geometry of a drawn timeline. The SVG itself is a template.
//!
//! Horizontal positions are percentages and vertical ones pixels, so the drawing stretches with
//! the page while its markers and labels keep their size.

use std::collections::BTreeSet;

use serde::Serialize;

use super::axis::{Axis, rounded};
use super::hypotheses::HypothesisStanding;
use super::timeline::{entry_target, time_of};
use crate::archive::timeline::{self, TimelineEntry};
use crate::archive::{Article, Cited, TranscriptId, hypotheses};
use crate::content::Purpose;
use crate::content::front_matter::{EventKind, Verdict};
use crate::render::view::{CurrentPage, Time};
use crate::text::excerpt;

/// The widths, in pixels, at which markers must not overlap.
const INCIDENT_WIDTH: f64 = 860.0;
const CASE_WIDTH: f64 = 700.0;
const LABEL_HEIGHT: u32 = 22;
const BAR_ROW: u32 = 34;
/// With more entries than this, markers are smaller and the drawing is never squeezed.
const DENSE: usize = 50;

#[derive(Serialize)]
pub struct Drawing {
    height: u32,
    dense: bool,
    /// The kinds that its markers have, for the legend.
    kinds: BTreeSet<Option<EventKind>>,
    /// What the legend calls a marker that has no kind.
    plain_label: &'static str,
    has_retracted: bool,
    /// The site's, if a row of the text is drawn, which may be written in another.
    zone: Option<String>,
    lanes: Vec<Lane>,
    bars: Vec<Bar>,
    /// Idle stretches that were shortened.
    breaks: Vec<Label>,
    ticks: Vec<Label>,
    axis_y: u32,
}

#[derive(Serialize)]
struct Lane {
    name: String,
    label_y: u32,
    y: u32,
    markers: Vec<Marker>,
}

#[derive(Serialize)]
struct Marker {
    /// Its entry's position in the timeline.
    #[serde(skip)]
    position: usize,
    x: f64,
    y: u32,
    scale: f64,
    /// Whether the Tab key stops at it. A keyboard reaches the other entries in the list below.
    is_stop: bool,
    kind: Option<EventKind>,
    retracted: bool,
    /// The `id` of its entry in the list.
    target: String,
    title: String,
}

#[derive(Serialize)]
struct Bar {
    x: f64,
    width: f64,
    y: u32,
    label: Label,
    verdict: Verdict,
    standing: HypothesisStanding,
    is_settled: bool,
    /// The `id` of its row in the table.
    target: String,
}

#[derive(Serialize)]
struct Label {
    x: f64,
    text: String,
    /// `start`, `middle` or `end`.
    anchor: &'static str,
}

pub fn draw(view: &CurrentPage, article: &Article) -> Option<Drawing> {
    let points = timeline::entries_with_hypotheses(view.archive, article);
    if points.len() < 2 {
        return None;
    }
    let axis = Axis::new(&points);
    let breaks = breaks(&axis);
    let members = members(&points, &axis);
    let is_dense = members.len() > DENSE;
    let width = if article.document.purpose == Purpose::Incident { INCIDENT_WIDTH } else { CASE_WIDTH };

    // Each lane and bar is drawn at `y`, and moves it down by its own height.
    let mut y = if breaks.is_empty() { 0 } else { LABEL_HEIGHT };
    let mut lanes = Vec::new();
    let tracks = tracks(&members);
    for (track, members) in &tracks {
        let name = match track {
            Track::Transcript(transcript) => &view.archive[*transcript].name,
            Track::Unlinked => "messages",
            Track::Outside if tracks.len() == 1 => "events",
            Track::Outside => "outside the transcripts",
        };
        lanes.push(lane(view, name, members, is_dense, width, &mut y));
    }
    let bars = bars(view, article, &axis, &mut y);
    let has_plain_row = members.iter().any(|member| member.kind.is_none() && member.entry.cited.is_none());
    let has_clock = points.iter().any(|point| point.time.is_some());
    Some(Drawing {
        height: y + LABEL_HEIGHT + 4,
        dense: is_dense,
        kinds: members.iter().map(|member| member.kind).collect(),
        plain_label: if has_plain_row { "Event" } else { "Cited" },
        has_retracted: members.iter().any(|member| member.entry.is_retracted()),
        zone: view.archive.config.timezone.iana_name().filter(|_| has_clock).map(str::to_owned),
        lanes,
        bars,
        breaks,
        ticks: ticks(view, &points, &axis.xs),
        axis_y: y + 4,
    })
}

impl Drawing {
    /// For a file with no hidden text. `places` has the `id` that each entry's markers lead to, if any.
    pub fn without_tooltips(mut self, places: &[Option<String>]) -> Self {
        for marker in self.lanes.iter_mut().flat_map(|lane| &mut lane.markers) {
            marker.target = places[marker.position].clone().unwrap_or_else(|| "casebook-timeline".into());
            marker.title = format!("event {}", marker.position + 1);
        }
        self
    }
}

/// Which lane an entry is drawn in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Track {
    Transcript(TranscriptId),
    /// Bare numbers, in a document that has no transcript.
    Unlinked,
    Outside,
}

impl Track {
    fn of(entry: &TimelineEntry) -> Self {
        match entry.cited {
            Some(Cited { transcript: Some(transcript), .. }) => Self::Transcript(transcript),
            Some(_) => Self::Unlinked,
            None => Self::Outside,
        }
    }
}

/// One kind of one entry. An entry that is both the root cause and the fix has two markers.
#[derive(Clone, Copy)]
struct MarkedEntry<'a> {
    entry: &'a TimelineEntry<'a>,
    /// In the timeline's list.
    position: usize,
    x: f64,
    kind: Option<EventKind>,
}

fn members<'a>(points: &'a [TimelineEntry], axis: &Axis) -> Vec<MarkedEntry<'a>> {
    let listed = points.iter().zip(&axis.xs).filter(|(point, _)| !point.is_only_of_hypothesis());
    let mut members = Vec::new();
    for (position, (entry, &x)) in listed.enumerate() {
        members.push(MarkedEntry { entry, position, x, kind: entry.kind() });
        let further = entry.kinds().into_iter().skip(1);
        members.extend(further.map(|kind| MarkedEntry { entry, position, x, kind: Some(kind) }));
    }
    members
}

/// The members of each lane, with the lanes in order of first appearance.
fn tracks<'a>(members: &[MarkedEntry<'a>]) -> Vec<(Track, Vec<MarkedEntry<'a>>)> {
    let mut tracks: Vec<(Track, Vec<MarkedEntry>)> = Vec::new();
    for &member in members {
        let track = Track::of(member.entry);
        match tracks.iter_mut().find(|(known, _)| *known == track) {
            Some((_, members)) => members.push(member),
            None => tracks.push((track, vec![member])),
        }
    }
    tracks
}

/// Markers that would overlap in a drawing of this `width` stack up below the lane's line.
fn lane(
    view: &CurrentPage,
    name: &str,
    members: &[MarkedEntry],
    is_dense: bool,
    width: f64,
    y: &mut u32,
) -> Lane {
    let size: u32 = if is_dense { 12 } else { 18 };
    let xs: Vec<_> = members.iter().map(|member| member.x).collect();
    let weights: Vec<_> = members.iter().map(Weight::of).collect();
    let rows = stack(&xs, &weights, f64::from(size) / width * 100.0);
    let label_y = *y + LABEL_HEIGHT - 7;
    let line_y = *y + LABEL_HEIGHT + size / 2;
    let row_count = rows.iter().max().map_or(0, |last| last + 1);
    *y += LABEL_HEIGHT + row_count * size + 6;

    let mut markers = Vec::new();
    for ((member, weight), row) in members.iter().zip(weights).zip(rows) {
        let is_small = is_dense && weight != Weight::Finding;
        markers.push(Marker {
            position: member.position,
            x: member.x,
            y: line_y + row * size,
            scale: if is_small { 0.7 } else { 1.0 },
            is_stop: !is_small && weight != Weight::Cited,
            kind: member.kind,
            retracted: member.entry.is_retracted(),
            target: entry_target(view, member.entry, member.position),
            title: marker_title(view, member),
        });
    }
    Lane { name: name.to_owned(), label_y, y: line_y, markers }
}

fn marker_title(view: &CurrentPage, &MarkedEntry { entry, kind, .. }: &MarkedEntry) -> String {
    let label = entry.cited.map(|cited| view.archive.label(cited, None));
    let of_kind = entry.standing_marks().filter(|mark| mark.kind == kind).find_map(|mark| mark.note);
    let note = of_kind.or_else(|| entry.note()).map(|note| excerpt::clip(note, 140));
    match (label, note) {
        (Some(label), Some(note)) => format!("{label}: {note}"),
        (Some(label), None) => label,
        (None, Some(note)) if !note.is_empty() => note,
        (None, _) => "Event".into(),
    }
}

/// How much a marker matters, most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    Finding,
    Marked,
    Cited,
}

impl Weight {
    fn of(member: &MarkedEntry) -> Self {
        match member.kind {
            Some(EventKind::RootCause | EventKind::Fix) if !member.entry.is_retracted() => Self::Finding,
            Some(_) => Self::Marked,
            None => Self::Cited,
        }
    }
}

/// The row of each marker. Those that matter most choose first, and so sit on the lane's line.
/// Once every row is taken, a marker goes where it overlaps least.
fn stack(xs: &[f64], weights: &[Weight], width: f64) -> Vec<u32> {
    const MOST_ROWS: usize = 12;
    let mut order: Vec<_> = (0..xs.len()).collect();
    order.sort_by_key(|marker| weights[*marker]);
    // The positions in each row, from left to right.
    let mut taken: [Vec<f64>; MOST_ROWS] = Default::default();
    let mut rows = vec![0; xs.len()];
    for marker in order {
        let x = xs[marker];
        let place_in = |row: &[f64]| row.partition_point(|other| *other < x);
        let overlap = |row: &[f64]| {
            let neighbours = row[place_in(row).saturating_sub(1)..].iter().take(2);
            neighbours.map(|other| width - (x - other).abs()).fold(0.0, f64::max)
        };
        let row =
            (0..MOST_ROWS).min_by(|a, b| overlap(&taken[*a]).total_cmp(&overlap(&taken[*b]))).unwrap_or(0);
        taken[row].insert(place_in(&taken[row]), x);
        rows[marker] = row as u32;
    }
    rows
}

/// A bar for each hypothesis that cites a message. One that is still open runs to the edge.
fn bars(view: &CurrentPage, article: &Article, axis: &Axis, y: &mut u32) -> Vec<Bar> {
    const THINNEST: f64 = 0.8;
    let hypotheses = hypotheses::merge(&timeline::contributors(view.archive, article));
    let mut bars = Vec::new();
    for (position, merged) in hypotheses.iter().enumerate() {
        let (written, raised, settled) = (merged.current.written, merged.raised(), merged.settled());
        let standing = HypothesisStanding::of(merged);
        let Some(first) = raised.or(settled) else { continue };
        let start = axis.x_of_cited(first);
        let end = match settled {
            Some(settled) => axis.x_of_cited(settled),
            None if standing == HypothesisStanding::Verdict(Verdict::Open) => 100.0,
            None => start,
        };
        // An author may have a hypothesis settled before it is raised.
        let left = start.min(end);
        let right = start.max(end).max(left + THINNEST);
        *y += BAR_ROW;
        bars.push(Bar {
            x: left,
            width: rounded(right - left),
            y: *y - 12,
            label: bar_label(&format!("{}: {}", standing.label(), written.claim), left, right),
            verdict: written.verdict,
            standing,
            is_settled: settled.is_some(),
            target: format!("claim-{}", position + 1),
        });
    }
    bars
}

/// The label starts with the bar if it fits there on the narrowest drawing. If not, it runs towards
/// the wider side, and is cut to fit that.
fn bar_label(text: &str, left: f64, right: f64) -> Label {
    let characters_in = |room: f64| (room * 0.95) as usize;
    let fits = text.chars().count() <= characters_in(100.0 - left);
    let (x, anchor, room) =
        if fits || left <= 100.0 - right { (left, "start", 100.0 - left) } else { (right, "end", right) };
    Label { x: rounded(x), text: excerpt::clip(text, characters_in(room)), anchor }
}

/// A mark for each idle stretch. It says how long the stretch was, unless the last text is too near.
fn breaks(axis: &Axis) -> Vec<Label> {
    const SPACING: f64 = 11.0;
    let mut breaks = Vec::new();
    let mut last_text_x = f64::NEG_INFINITY;
    for &(x, length) in &axis.idle {
        let mut text = String::new();
        if x - last_text_x > SPACING {
            text = axis.unit.describe(length);
            last_text_x = x;
        }
        breaks.push(Label { x, text, anchor: anchor_at(x) });
    }
    breaks
}

/// Times or numbers under some of the points, far enough apart to read.
fn ticks(view: &CurrentPage, points: &[TimelineEntry], xs: &[f64]) -> Vec<Label> {
    const SPACING: f64 = 19.0;
    let mut ticks: Vec<Label> = Vec::new();
    let mut last_date = String::new();
    for (position, (point, &x)) in points.iter().zip(xs).enumerate() {
        let is_inner = position > 0 && position + 1 < points.len();
        let crowds_previous = ticks.last().is_some_and(|previous| x - previous.x < SPACING);
        let crowds_last = is_inner && 100.0 - x < SPACING;
        if crowds_previous || crowds_last {
            continue;
        }
        let text = match (time_of(view, point), point.cited) {
            (Some(Time { date, clock, .. }), _) => {
                let day = date.rsplit_once(' ').map_or(date.as_str(), |(day, _year)| day);
                let text = match clock.get(..5) {
                    Some(minute) if date == last_date => minute.to_owned(),
                    Some(minute) => format!("{day} {minute}"),
                    None => day.to_owned(),
                };
                last_date = date;
                text
            }
            (None, Some(cited)) => format!("msg {}", cited.range.first),
            (None, None) => String::new(),
        };
        ticks.push(Label { x, text, anchor: anchor_at(x) });
    }
    ticks
}

fn anchor_at(x: f64) -> &'static str {
    match x {
        ..6.0 => "start",
        94.0.. => "end",
        _ => "middle",
    }
}
