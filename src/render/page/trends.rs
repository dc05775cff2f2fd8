//! The page across incidents: when they happen, what about, how long they take and what recurs.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::Date;
use tera::Context;

use super::chart::{Chart, Plot, Row, Value};
use super::timeline::FigureView;
use crate::archive::problems::{self, Problem};
use crate::archive::{Article, figures, hypotheses, timeline};
use crate::base::{display, slug};
use crate::content::front_matter::{EventKind, Verdict};
use crate::render::view::{CurrentPage, LinkView};

const MOST_MONTHS: i64 = 24;
const MOST_RANKED: usize = 10;
const MILESTONES: [EventKind; 2] = [EventKind::RootCause, EventKind::Fix];

/// An incident, and the seconds from its symptom to each of the [`MILESTONES`].
type Times<'a> = (&'a Article, [Option<u64>; 2]);

pub fn page(view: &CurrentPage, context: &mut Context) {
    let archive = view.archive;
    let problems = archive.problems();
    let incidents: Vec<_> = problems.iter().filter(|problem| problem.is_incident()).collect();
    let mut times = Vec::new();
    for Problem { head, .. } in &incidents {
        let entries = timeline::entries(archive, head);
        times.push((*head, MILESTONES.map(|kind| figures::from_symptom(&entries, kind).seconds)));
    }
    let charts = [
        by_month(&incidents),
        by_tag(view, &incidents),
        by_severity(&incidents),
        by_time(&times),
        longest(view, &times),
        errors(view, &problems),
        dead_ends(view, &problems),
    ];
    context.insert("total", &incidents.len());
    context.insert("lone_cases", &(incidents.len() - archive.incidents.len()));
    context.insert("figures", &medians(&times));
    context.insert("charts", &charts);
}

fn medians(times: &[Times]) -> Vec<FigureView> {
    let mut figures = Vec::new();
    for (milestone, label) in ["Median to root cause", "Median to fix"].into_iter().enumerate() {
        let mut seconds: Vec<_> = times.iter().filter_map(|(_, seconds)| seconds[milestone]).collect();
        seconds.sort_unstable();
        if !seconds.is_empty() {
            let median = seconds[(seconds.len() - 1) / 2].midpoint(seconds[seconds.len() / 2]);
            let detail = format!("of {}", display::count(seconds.len(), "incident"));
            figures.push(FigureView { label, value: display::duration(median), detail: Some(detail) });
        }
    }
    figures
}

fn counted<'a>(label: String, count: usize) -> Row<'a> {
    Row { label, cells: vec![display::thousands(count)], ..Row::default() }
}

/// A bar for each row, with its count.
fn bars_and_rows(counts: Vec<(Row, usize)>) -> (Plot, Vec<Row>) {
    let groups: Vec<_> =
        counts.iter().map(|(row, count)| (row.label.clone(), vec![Value::count(*count)])).collect();
    (Plot::bars(&groups), counts.into_iter().map(|(row, _)| row).collect())
}

/// Says so if a ranking is cut short, and else nothing.
fn cut_short(all: usize, noun: &str) -> String {
    if all > MOST_RANKED {
        format!("The first {MOST_RANKED} of {}. ", display::count(all, noun))
    } else {
        String::new()
    }
}

fn by_month<'a>(incidents: &[&Problem]) -> Chart<'a> {
    let mut counts: BTreeMap<Date, usize> = BTreeMap::new();
    for when in incidents.iter().filter_map(|incident| incident.head.date) {
        *counts.entry(when.date.first_of_month()).or_default() += 1;
    }
    let undated = incidents.len() - counts.values().sum::<usize>();
    let name = |month: Date| month.strftime("%b %Y").to_string();

    let mut columns = Vec::new();
    if let (Some(first), Some(last)) = (counts.keys().next(), counts.keys().next_back()) {
        let months = (0..MOST_MONTHS).rev().filter_map(|back| last.checked_sub(back.months()).ok());
        for month in months.filter(|month| month >= first) {
            columns.push((name(month), counts.get(&month).copied().unwrap_or(0)));
        }
    }
    let earlier = incidents.len() - undated - columns.iter().map(|(_, count)| count).sum::<usize>();
    let mut rows: Vec<_> = columns.iter().rev().cloned().collect();
    if !rows.is_empty() {
        rows.extend([("Earlier".to_owned(), earlier), ("No date".to_owned(), undated)]);
    }
    rows.retain(|(_, count)| *count > 0);
    Chart {
        id: "by-month",
        title: "By month",
        note: if rows.is_empty() { "No incident has a date.".into() } else { String::new() },
        plot: Plot::columns(&columns),
        headings: &["Month", "Incidents"],
        rows: rows.into_iter().map(|(label, count)| counted(label, count)).collect(),
    }
}

fn by_tag<'a>(view: &CurrentPage<'a>, incidents: &[&Problem<'a>]) -> Chart<'a> {
    let mut counts = BTreeMap::new();
    for name in incidents.iter().flat_map(|incident| incident.tags()) {
        counts.entry(slug::fold(name)).or_insert((name, 0)).1 += 1;
    }
    let mut counts: Vec<(&str, usize)> = counts.into_values().collect();
    counts.sort_by_key(|(_, count)| Reverse(*count));
    let note = match counts.len() {
        0 => "No incident has a tag.".into(),
        all => cut_short(all, "tag") + "An incident has its cases’ tags too.",
    };
    let row = |(name, count): (&'a str, usize)| {
        (Row { url: Some(view.tag(name).url), ..counted(name.into(), count) }, count)
    };
    let (plot, rows) = bars_and_rows(counts.into_iter().take(MOST_RANKED).map(row).collect());
    Chart { id: "by-tag", title: "By tag", note, plot, headings: &["Tag", "Incidents"], rows }
}

/// `SEV-1` and `sev1` are one severity.
fn by_severity<'a>(incidents: &[&Problem]) -> Chart<'a> {
    const GRAVEST_FIRST: [&str; 8] =
        ["blocker", "critical", "high", "major", "medium", "moderate", "minor", "low"];
    let mut counts = BTreeMap::new();
    for name in incidents.iter().filter_map(|incident| incident.severity()) {
        let key = slug::fold(name).replace([' ', '-', '_'], "");
        let rank = GRAVEST_FIRST.iter().position(|known| *known == key);
        counts.entry((rank, key)).or_insert((name, 0)).1 += 1;
    }
    let mut counts: Vec<(&str, usize)> = counts.into_values().collect();
    let unrated = incidents.len() - counts.iter().map(|(_, count)| count).sum::<usize>();
    let note = if counts.is_empty() { "No incident has a severity.".into() } else { String::new() };
    if counts.len() > MOST_RANKED {
        let others = counts.drain(MOST_RANKED..).map(|(_, count)| count).sum();
        counts.push(("Others", others));
    }
    if !counts.is_empty() && unrated > 0 {
        counts.push(("Not given", unrated));
    }
    let (plot, rows) =
        bars_and_rows(counts.into_iter().map(|(name, count)| (counted(name.into(), count), count)).collect());
    Chart { id: "by-severity", title: "By severity", note, plot, headings: &["Severity", "Incidents"], rows }
}

const NO_TIMES: &str = "No timeline has a clock time for its symptom and for a root cause or a fix after it.";

fn by_time<'a>(times: &[Times]) -> Chart<'a> {
    const HOUR: u64 = 3600;
    const BANDS: [(&str, u64); 6] = [
        ("Under 15 min", HOUR / 4),
        ("15 min to 1 h", HOUR),
        ("1 to 4 h", 4 * HOUR),
        ("4 h to 1 d", 24 * HOUR),
        ("1 to 7 d", 7 * 24 * HOUR),
        ("7 d or more", u64::MAX),
    ];
    let mut counts = [[0; 2]; BANDS.len()];
    for (milestone, seconds) in times.iter().flat_map(|(_, seconds)| seconds.iter().enumerate()) {
        if let Some(seconds) = seconds {
            counts[BANDS.partition_point(|(_, limit)| limit <= seconds)][milestone] += 1;
        }
    }
    let is_used = |counts: &[usize; 2]| *counts != [0, 0];
    let used = counts.iter().position(is_used).unwrap_or(0)
        ..counts.iter().rposition(is_used).map_or(0, |last| last + 1);
    let (mut groups, mut rows) = (Vec::new(), Vec::new());
    for band in used {
        let (label, counts) = (BANDS[band].0.to_owned(), counts[band]);
        let value = |(count, kind)| Value { kind: Some(kind), ..Value::count(count) };
        groups.push((label.clone(), counts.into_iter().zip(MILESTONES).map(value).collect()));
        rows.push(Row { label, cells: counts.map(display::thousands).into(), ..Row::default() });
    }
    Chart {
        id: "by-time",
        title: "Time to root cause and to fix",
        note: if rows.is_empty() { NO_TIMES } else { "How many incidents took how long, from the symptom." }
            .into(),
        plot: Plot::bars(&groups),
        headings: &["Time", "To root cause", "To fix"],
        rows,
    }
}

fn longest<'a>(view: &CurrentPage<'a>, times: &[Times<'a>]) -> Chart<'a> {
    let mut timed: Vec<_> = times.iter().filter(|(_, seconds)| *seconds != [None, None]).collect();
    timed.sort_by_key(|(_, [root_cause, fix])| Reverse(root_cause.max(fix)));
    let (mut groups, mut rows) = (Vec::new(), Vec::new());
    for (incident, seconds) in timed.iter().take(MOST_RANKED) {
        let LinkView { title, url } = view.link(incident);
        let value = |(seconds, kind): (&Option<u64>, EventKind)| {
            seconds.map(|amount| Value { amount, text: display::duration(amount), kind: Some(kind) })
        };
        groups.push((title.to_owned(), seconds.iter().zip(MILESTONES).filter_map(value).collect()));
        let cells = seconds.map(|seconds| seconds.map(display::duration).unwrap_or_default()).into();
        rows.push(Row { label: title.into(), url: Some(url), links: Vec::new(), cells });
    }
    Chart {
        id: "longest",
        title: "The longest incidents",
        note: if rows.is_empty() { NO_TIMES.into() } else { cut_short(timed.len(), "timed incident") },
        plot: Plot::bars(&groups),
        headings: &["Incident", "To root cause", "To fix"],
        rows,
    }
}

fn errors<'a>(view: &CurrentPage<'a>, problems: &[Problem<'a>]) -> Chart<'a> {
    const MOST_LINKS: usize = 5;
    let recurrences = problems::recurring_errors(problems);
    let note = match recurrences.len() {
        0 => "No error is quoted in two incidents.".into(),
        all => {
            cut_short(all, "error")
                + "Errors in the text and the symptoms of any case. An incident counts once."
        }
    };
    let mut counts = Vec::new();
    for recurrence in recurrences.iter().take(MOST_RANKED) {
        let count = recurrence.problems.len();
        let links = recurrence.problems.iter().take(MOST_LINKS).map(|head| view.link(head)).collect();
        counts.push((Row { links, ..counted(recurrence.text.into(), count) }, count));
    }
    let (plot, rows) = bars_and_rows(counts);
    Chart { id: "errors", title: "Errors that recur", note, plot, headings: &["Error", "Times"], rows }
}

fn dead_ends<'a>(view: &CurrentPage<'a>, problems: &[Problem<'a>]) -> Chart<'a> {
    let archive = view.archive;
    let mut costs = Vec::new();
    for problem in problems {
        for merged in hypotheses::merge(&problem.articles) {
            if merged.current.standing_verdict() == Some(Verdict::RuledOut)
                && let Some(messages) = figures::spent_on(archive, std::slice::from_ref(&merged))
            {
                costs.push((messages as usize, problem.head, merged));
            }
        }
    }
    costs.sort_by_key(|(messages, ..)| Reverse(*messages));
    let note = match costs.len() {
        0 => "No hypothesis that was ruled out says where it was raised and where it was settled.".into(),
        all => {
            cut_short(all, "dead end")
                + "Messages from where a hypothesis was raised to where it was ruled out."
        }
    };
    let mut counts = Vec::new();
    for (messages, head, merged) in costs.into_iter().take(MOST_RANKED) {
        let [raised, settled] =
            [merged.raised(), merged.settled()].map(|cited| archive.outline(cited?)?.time);
        let seconds = raised.zip(settled).map(|(raised, settled)| settled.as_second() - raised.as_second());
        let time =
            seconds.filter(|seconds| *seconds > 0).map(|seconds| display::duration(seconds.unsigned_abs()));
        let mut row =
            Row { links: vec![view.link(head)], ..counted(merged.current.written.claim.clone(), messages) };
        row.cells.push(time.unwrap_or_default());
        counts.push((row, messages));
    }
    let (plot, rows) = bars_and_rows(counts);
    Chart {
        id: "dead-ends",
        title: "The dead ends that cost most",
        note,
        plot,
        headings: &["Hypothesis", "Messages", "Time"],
        rows,
    }
}
