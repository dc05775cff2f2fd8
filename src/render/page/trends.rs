//! The page across incidents: when they happen, what about, how long they take and what recurs.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::Date;
use tera::Context;

use super::chart::{Chart, Plot, Row, Value};
use super::timeline::FigureView;
use crate::archive::problems::{self, Problem};
use crate::archive::{Article, figures, hypotheses, route, timeline};
use crate::base::{display, slug};
use crate::content::front_matter::{EventKind, Verdict};
use crate::render::abridged::Abridged;
use crate::render::view::{CurrentPage, LinkView, ListedLink};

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
        by_month(view, &incidents),
        by_tag(view, &incidents),
        by_severity(view, &incidents),
        by_time(view, &times),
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

/// A row that counts some incidents and leads to each, and their number.
fn listing<'a>(view: &CurrentPage<'a>, label: &str, incidents: &[&'a Article]) -> (Row<'a>, usize) {
    let Abridged { shown: mut links, more } =
        Abridged::new(incidents.iter().map(|incident| view.link(incident).into()), incidents.len());
    if more > 0 {
        links.push(ListedLink::more(more, view.href(route::INCIDENTS)));
    }
    (Row { links, ..counted(label.to_owned(), incidents.len()) }, incidents.len())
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

fn by_month<'a>(view: &CurrentPage<'a>, incidents: &[&Problem<'a>]) -> Chart<'a> {
    let (mut by_month, mut undated) = (BTreeMap::<Date, Vec<_>>::new(), Vec::new());
    for Problem { head, .. } in incidents {
        match head.date {
            Some(when) => by_month.entry(when.date.first_of_month()).or_default().push(*head),
            None => undated.push(*head),
        }
    }
    let (mut columns, mut groups) = (Vec::new(), Vec::new());
    if let (Some(&first), Some(&last)) = (by_month.keys().next(), by_month.keys().next_back()) {
        let months = (0..MOST_MONTHS).filter_map(|back| last.checked_sub(back.months()).ok());
        for month in months.filter(|month| *month >= first) {
            let (name, heads) =
                (month.strftime("%b %Y").to_string(), by_month.remove(&month).unwrap_or_default());
            columns.insert(0, (name.clone(), heads.len()));
            groups.push((name, heads));
        }
        groups.push(("Earlier".into(), by_month.into_values().rev().flatten().collect()));
        groups.push(("No date".into(), undated));
    }
    groups.retain(|(_, heads)| !heads.is_empty());
    let rows: Vec<_> = groups.iter().map(|(label, heads)| listing(view, label, heads).0).collect();
    Chart {
        id: "by-month",
        title: "By month",
        note: if rows.is_empty() { "No incident has a date.".into() } else { String::new() },
        plot: Plot::columns(&columns),
        headings: &["Month", "Incidents"],
        rows,
    }
}

fn by_tag<'a>(view: &CurrentPage<'a>, incidents: &[&Problem<'a>]) -> Chart<'a> {
    let mut counts = BTreeMap::new();
    for incident in incidents {
        for name in incident.tags() {
            counts.entry(slug::fold(name)).or_insert((name, Vec::new())).1.push(incident.head);
        }
    }
    let mut counts: Vec<_> = counts.into_values().collect();
    counts.sort_by_key(|(_, heads)| Reverse(heads.len()));
    let note = match counts.len() {
        0 => "No incident has a tag.".into(),
        all => cut_short(all, "tag") + "An incident has its cases’ tags too.",
    };
    let row = |(name, heads): (&'a str, Vec<&'a Article>)| {
        let (row, count) = listing(view, name, &heads);
        (Row { url: Some(view.tag(name).url), ..row }, count)
    };
    let (plot, rows) = bars_and_rows(counts.into_iter().take(MOST_RANKED).map(row).collect());
    Chart { id: "by-tag", title: "By tag", note, plot, headings: &["Tag", "Incidents"], rows }
}

/// `SEV-1` and `sev1` are one severity.
fn by_severity<'a>(view: &CurrentPage<'a>, incidents: &[&Problem<'a>]) -> Chart<'a> {
    const GRAVEST_FIRST: [&str; 8] =
        ["blocker", "critical", "high", "major", "medium", "moderate", "minor", "low"];
    let (mut counts, mut unrated) = (BTreeMap::new(), Vec::new());
    for incident in incidents {
        let Some(name) = incident.severity() else {
            unrated.push(incident.head);
            continue;
        };
        let key = slug::fold(name).replace([' ', '-', '_'], "");
        let rank = GRAVEST_FIRST.iter().position(|known| *known == key);
        counts.entry((rank, key)).or_insert((name, Vec::new())).1.push(incident.head);
    }
    let mut counts: Vec<_> = counts.into_values().collect();
    let note = if counts.is_empty() { "No incident has a severity.".into() } else { String::new() };
    if counts.len() > MOST_RANKED {
        let others = counts.drain(MOST_RANKED..).flat_map(|(_, heads)| heads).collect();
        counts.push(("Others", others));
    }
    if !counts.is_empty() && !unrated.is_empty() {
        counts.push(("Not given", unrated));
    }
    let (plot, rows) = bars_and_rows(counts.iter().map(|(name, heads)| listing(view, name, heads)).collect());
    Chart { id: "by-severity", title: "By severity", note, plot, headings: &["Severity", "Incidents"], rows }
}

const NO_TIMES: &str = "No timeline has a clock time for its symptom and for a root cause or a fix after it.";

fn by_time<'a>(view: &CurrentPage<'a>, times: &[Times<'a>]) -> Chart<'a> {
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
    let mut heads: [Vec<&Article>; BANDS.len()] = Default::default();
    for (head, seconds) in times {
        for (milestone, seconds) in seconds.iter().enumerate() {
            let Some(seconds) = seconds else { continue };
            let band = BANDS.partition_point(|(_, limit)| limit <= seconds);
            counts[band][milestone] += 1;
            if heads[band].last().is_none_or(|last| last.id != head.id) {
                heads[band].push(head);
            }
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
        rows.push(Row {
            cells: counts.map(display::thousands).into(),
            ..listing(view, &label, &heads[band]).0
        });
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
    let recurrences = problems::recurring_errors(problems);
    let note = match recurrences.len() {
        0 => "No error is quoted in two incidents.".into(),
        all => {
            cut_short(all, "error")
                + "Errors in the text and the symptoms of any case. An incident counts once."
        }
    };
    let first = recurrences.iter().take(MOST_RANKED);
    let (plot, rows) = bars_and_rows(first.map(|error| listing(view, error.text, &error.problems)).collect());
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
        let mut row = Row {
            links: vec![view.link(head).into()],
            ..counted(merged.current.written.claim.clone(), messages)
        };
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
