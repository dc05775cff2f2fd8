//! What pages work out for the reader: figures, gaps, related cases and the drawn timeline.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::json;

use crate::html::{attributes, element, links, text, texts};
use crate::site::{Site, has, lacks};

/// The page of an incident about the transcript `chat`, with this front matter and text.
fn incident(site: &Site, front: &str, body: &str) -> String {
    site.write("content/incidents/hang.md", format!("---\ntranscript: chat\n{front}\n---\n{body}"));
    site.run(&["build", "--strict"]).exits(0);
    site.page("incidents/hang/")
}

fn timed(count: i64) -> Site {
    let site = Site::new();
    site.chat("chat", count);
    site
}

fn untimed(count: usize) -> Site {
    let site = Site::new();
    site.transcript("chat", vec![json!({"role": "user", "text": "text"}); count]);
    site
}

/// Front matter that marks these messages.
fn marks(marks: &[(u32, &str)]) -> String {
    let entries: Vec<_> =
        marks.iter().map(|(number, kind)| format!("{{msg: {number}, kind: {kind}}}")).collect();
    format!("timeline: [{}]", entries.join(", "))
}

fn figures(page: &str) -> Vec<String> {
    texts(page, "dt")
        .iter()
        .zip(texts(page, "dd"))
        .map(|(label, value)| format!("{label}: {value}"))
        .collect()
}

fn gaps(page: &str) -> Vec<String> {
    let gap = Regex::new(r#"<li class="interval">(.*?)</li>"#).unwrap();
    gap.captures_iter(page).map(|parts| parts[1].to_owned()).collect()
}

fn drawing(page: &str) -> &str {
    element(page, "div", "class=\"drawing")
}

#[derive(Debug)]
struct Marker {
    target: String,
    /// A percentage.
    x: f64,
    y: f64,
}

fn markers(page: &str) -> Vec<Marker> {
    let marker = Regex::new(r##"<a href="#(event-\d+)".*?<svg x="([\d.]+)%" y="(\d+)""##).unwrap();
    let read = |parts: regex::Captures| Marker {
        target: parts[1].to_owned(),
        x: parts[2].parse().unwrap(),
        y: parts[3].parse().unwrap(),
    };
    marker.captures_iter(drawing(page)).map(read).collect()
}

#[test]
fn figures_give_time_and_messages_from_the_first_entry() {
    let page = incident(&timed(100), &marks(&[(5, "symptom"), (25, "root-cause"), (95, "fix")]), "");
    assert_eq!(figures(&page), ["To root cause: 20 min 20 messages", "To fix: 1 h 30 min 90 messages"]);
}

#[test]
fn figures_with_no_times_give_messages_alone() {
    let page = incident(&untimed(30), &marks(&[(5, "symptom"), (25, "fix")]), "");
    assert_eq!(figures(&page), ["To fix: 20 messages"]);
}

#[test]
fn a_figure_with_nothing_to_count_from_is_left_out() {
    let page = incident(&timed(10), &marks(&[(5, "root-cause"), (6, "evidence")]), "");
    assert_eq!(figures(&page), [""; 0]);
}

#[test]
fn overlapping_ruled_out_hypotheses_count_each_message_once() {
    let front = "hypotheses:
  - {claim: A, raised: 2, settled: 10, verdict: ruled-out}
  - {claim: B, raised: 6, settled: 14, verdict: ruled-out}
  - {claim: C, raised: 14, settled: 20, verdict: confirmed}";
    assert_eq!(figures(&incident(&timed(20), front, "")), ["On ruled-out hypotheses: 12 messages"]);
}

#[test]
fn a_superseded_cases_root_cause_is_not_the_incidents() {
    let site = timed(20);
    let case = |front: String| format!("---\nincident: hang\n{front}\n---\nText.");
    site.write("content/cases/old.md", case(format!("superseded_by: new\n{}", marks(&[(3, "root-cause")]))));
    site.write("content/cases/new.md", case(marks(&[(11, "root-cause")])));
    let page = incident(&site, &marks(&[(1, "symptom")]), "");
    assert_eq!(figures(&page), ["To root cause: 10 min 10 messages"]);
    lacks(&text(element(&page, "div", "class=\"finding\"")), "msg 3");
}

#[test]
fn only_a_long_gap_is_named() {
    let page = incident(&timed(200), "", "One [msg 1]. Two [msg 4]. Three [msg 184].");
    assert_eq!(gaps(&page), ["180 messages, 3 h"]);
}

#[test]
fn a_gap_with_no_times_is_in_messages() {
    assert_eq!(gaps(&incident(&untimed(20), "", "One [msg 1]. Two [msg 13].")), ["12 messages"]);
}

#[test]
fn a_night_between_neighbours_is_a_gap_in_time_alone() {
    let site = Site::new();
    let times = ["2026-03-09T20:00:00Z", "2026-03-10T08:00:00Z"];
    site.transcript("chat", times.map(|time| json!({"role": "user", "time": time, "text": "text"})));
    assert_eq!(gaps(&incident(&site, "", "One [msg 1]. Two [msg 2].")), ["12 h"]);
}

#[test]
fn a_cases_timeline_names_each_day_once() {
    let site = Site::new();
    let times = ["2026-03-09T20:00:00Z", "2026-03-09T21:00:00Z", "2026-03-10T08:00:00Z"];
    site.transcript("chat", times.map(|time| json!({"role": "user", "time": time, "text": "text"})));
    site.write("content/cases/chat/a.md", "See [msg 1, 2, 3].").build();
    let items = texts(element(&site.page("cases/chat/a/"), "nav", "casebook-timeline"), "li");
    let days: Vec<_> = items.iter().enumerate().filter(|(_, item)| item.ends_with("2026")).collect();
    assert_eq!(days, [(0, &"9 Mar 2026".to_owned()), (3, &"10 Mar 2026".to_owned())]);
}

#[test]
fn related_cases_come_most_in_common_first() {
    let site = timed(10);
    site.chat("other", 10);
    for (name, cited) in [("a", "1, 2, 3"), ("b", "3"), ("c", "1, 2"), ("d", "9"), ("e", "other:1")] {
        site.write(&format!("content/cases/chat/{name}.md"), format!("See [msg {cited}]."));
    }
    site.build();
    let page = site.page("cases/chat/a/");
    let related = element(&page, "nav", "cite the same messages");
    assert_eq!(links("cases/chat/a/", related), ["cases/chat/c/", "cases/chat/b/"]);
    assert_eq!(texts(related, "span"), ["2 in common", "1 in common"]);
    lacks(&site.page("cases/chat/d/"), "cite the same messages");
}

#[test]
fn a_case_links_to_the_others_of_its_incident() {
    let site = Site::new();
    for (name, incident) in [("a", "hang"), ("b", "hang"), ("c", "crash")] {
        site.write(&format!("content/cases/{name}.md"), format!("---\nincident: {incident}\n---\nText."));
    }
    site.build();
    assert_eq!(links("cases/a/", element(&site.page("cases/a/"), "nav", "in this incident")), ["cases/b/"]);
}

#[test]
fn one_event_is_not_drawn() {
    lacks(&incident(&timed(3), "", "One [msg 1]."), "class=\"drawing");
}

#[test]
fn three_events_span_the_drawing_and_link_to_their_entries() {
    let page = incident(&timed(20), &marks(&[(1, "symptom"), (5, "root-cause"), (20, "fix")]), "");
    let [first, second, third] = &markers(&page)[..] else { panic!("{page}") };
    assert!(first.x < 5.0 && (20.0..50.0).contains(&second.x) && third.x > 95.0, "{:?}", markers(&page));
    assert_eq!(attributes(drawing(&page), "data-kind"), ["symptom", "root-cause", "fix"]);
    has(&text(element(&page, "li", &format!("id=\"{}\"", second.target))), "msg 5");
    assert_eq!(
        texts(element(&page, "figcaption", "legend"), "span")[1..],
        ["Symptom", "Root cause", "Fix", "Times in UTC"]
    );
}

#[test]
fn three_hundred_events_do_not_overlap() {
    let events: Vec<_> = (1..=300).map(|number| (number, "evidence")).collect();
    let page = incident(&timed(300), &marks(&events), "");
    let markers = markers(&page);
    let ids: BTreeSet<_> = attributes(&page, "id").into_iter().collect();
    assert_eq!(markers.len(), 300);
    assert!(markers.is_sorted_by(|a, b| a.x < b.x));
    // A small marker is at most 12 px across, and a dense drawing is at least 860 px wide.
    for (position, a) in markers.iter().enumerate() {
        assert!(ids.contains(&a.target) && a.y < 200.0, "{a:?}");
        for b in &markers[position + 1..] {
            assert!((b.x - a.x) * 8.6 >= 11.9 || (b.y - a.y).abs() >= 12.0, "{a:?} overlaps {b:?}");
        }
    }
}

#[test]
fn in_a_crowd_the_root_cause_stays_on_the_line() {
    let body: String = (1..=200).map(|number| format!("See [msg {number}].\n\n")).collect();
    let markers = markers(&incident(&timed(200), &marks(&[(101, "root-cause")]), &body));
    assert!(markers.iter().all(|marker| marker.y >= markers[100].y));
    assert!(markers[99].y > markers[100].y);
}

#[test]
fn with_no_times_the_drawing_runs_on_numbers() {
    let page = incident(&untimed(21), "", "See [msg 1, 11, 21].");
    assert_eq!(markers(&page)[1].x.round() as u32, 50);
    assert_eq!(texts(drawing(&page), "text"), ["chat", "msg 1", "msg 11", "msg 21"]);
}

#[test]
fn an_idle_stretch_is_shortened_and_labelled() {
    let page = incident(&timed(610), "", "See [msg 1, 2, 3, 4, 604, 605, 606, 607].");
    let markers = markers(&page);
    assert!(markers[4].x - markers[3].x < 30.0, "{markers:?}");
    assert!(texts(drawing(&page), "text").contains(&"10 h".into()));
}

#[test]
fn each_transcript_has_a_lane() {
    let site = timed(5);
    site.chat("retry", 5);
    let page = incident(&site, "", "See [msg 1, 2] and [msg retry:4].");
    let markers = markers(&page);
    assert_eq!(texts(drawing(&page), "text")[..2], ["chat", "retry"]);
    assert!(markers[2].y > markers[1].y);
}

#[test]
fn a_bar_runs_from_raised_to_settled_or_to_the_edge() {
    let front = "hypotheses:
  - {claim: The disk, raised: 1, settled: 11, verdict: ruled-out}
  - {claim: The cable, raised: 11, verdict: open}";
    let page = incident(&timed(21), front, "See [msg 1, 11, 21].");
    let span = |row: &str| {
        let bar = element(drawing(&page), "a", row).split_once("<rect").unwrap().1;
        let percent =
            |name| attributes(&format!("<rect{bar}"), name)[0].trim_end_matches('%').parse::<f64>().unwrap();
        [percent("x"), percent("x") + percent("width")].map(|x| x as u32)
    };
    assert_eq!([span("#claim-1"), span("#claim-2")], [[1, 50], [50, 100]]);
    has(element(&page, "tr", "id=\"claim-2\""), "The cable");
}

#[test]
fn the_overview_counts_a_summary_with_the_largest_number() {
    let site = Site::new();
    site.transcript("chat", [json!({"number": u32::MAX, "role": "user", "kind": "summary", "text": "text"})]);
    site.build();
    has(&text(element(&site.page("transcripts/chat/"), "figure", "casebook-overview")), "Compactions 1");
}
