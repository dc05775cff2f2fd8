//! Incidents, their timelines and their hypotheses.

use serde_json::{Value, json};

use crate::crawl::assert_no_dead_links;
use crate::html::{links, text};
use crate::site::{Site, has};

fn with_case(front: &str, body: &str) -> Site {
    let site = Site::new();
    site.chat("chat", 20);
    site.write("content/cases/chat/a.md", format!("---\nincident: hang\n{front}\n---\n{body}"));
    site
}

/// Some keys of each entry of the incident's timeline.
fn timeline(site: &Site, keys: &[&str]) -> Value {
    site.run(&["build", "--strict"]).exits(0);
    assert_no_dead_links(&site.path("public"));
    let entries = site.archive()["incidents"][0]["timeline"].take();
    let pick = |entry: &Value| keys.iter().map(|key| entry[key].clone()).collect::<Value>();
    entries.as_array().unwrap().iter().map(pick).collect()
}

#[test]
fn an_incident_exists_once_a_case_names_it() {
    let site = with_case("", "Text.");
    site.build();
    let archive = site.archive();
    assert_eq!(archive["cases"][0]["incident"], "hang");
    assert_eq!(archive["incidents"][0]["cases"], json!(["chat/a"]));
    assert!(links("incidents/hang/", &site.page("incidents/hang/")).contains(&"cases/chat/a/".into()));
    assert!(links("cases/chat/a/", &site.page("cases/chat/a/")).contains(&"incidents/hang/".into()));
}

#[test]
fn an_incidents_file_gives_its_title_labels_and_text() {
    let site = with_case("", "");
    let file = "---\ntitle: It hangs\nstatus: watching\nseverity: SEV 2\n---\nThe story.";
    site.write("content/incidents/2026/Hang.md", file).build();
    assert_eq!(site.archive()["incidents"].as_array().unwrap().len(), 1);
    for words in ["It hangs", "watching", "SEV 2", "The story."] {
        has(&text(&site.page("incidents/hang/")), words);
    }
}

#[test]
fn the_timeline_merges_the_citations_of_every_case() {
    let site = with_case("", "[msg 9] and [msg 3-5]");
    site.write("content/cases/chat/b.md", "---\nincident: hang\n---\n[msg 9] and [msg 7]");
    assert_eq!(timeline(&site, &["number", "last"]), json!([[3, 5], [7, null], [9, null]]));
}

#[test]
fn an_entry_has_the_authors_note_or_else_the_citing_sentence() {
    let site = with_case(
        "timeline:\n  - { msg: 2, kind: root-cause, note: Authored }",
        "Before. It is here [msg 2]. It is fixed in message 4. After.",
    );
    assert_eq!(
        timeline(&site, &["time", "kind", "note"]),
        json!([
            ["2026-03-09T11:02:00Z", "root-cause", "Authored"],
            ["2026-03-09T11:04:00Z", null, "It is fixed in message 4."],
        ])
    );
}

#[test]
fn the_incidents_note_comes_before_a_cases() {
    let site = with_case("timeline: [{ msg: 2, kind: dead-end, note: Case }]", "");
    site.write("content/incidents/hang.md", "---\ntimeline: [{ msg: 2, kind: fix, note: Incident }]\n---\n");
    assert_eq!(timeline(&site, &["transcript", "kind", "note"]), json!([["chat", "fix", "Incident"]]));
}

#[test]
fn a_moment_outside_any_transcript_falls_into_place() {
    let site = with_case("timeline: [{ at: 2026-03-09 12:05, note: Rolled out }]", "[msg 2] [msg 9]");
    site.settings("timezone = \"Europe/Berlin\"");
    assert_eq!(timeline(&site, &["number"]), json!([[2], [null], [9]]));
    has(&site.page("incidents/hang/"), "Rolled out");
}

#[test]
fn transcripts_interleave_by_time() {
    let site = with_case("", "[msg 2] [msg 9] [msg other:5]");
    site.chat("other", 5);
    assert_eq!(timeline(&site, &["transcript", "number"]), json!([["chat", 2], ["other", 5], ["chat", 9]]));
}

#[test]
fn one_transcript_stays_in_order_when_its_clock_does_not() {
    let site = with_case("", "[msg 3] [msg 2] [msg 1]");
    let times = [json!("2026-03-09T12:00:00Z"), Value::Null, json!("2026-03-09T08:00:00Z")];
    site.transcript("chat", times.map(|time| json!({"role": "user", "time": time})));
    assert_eq!(timeline(&site, &["number"]), json!([[1], [2], [3]]));
}

#[test]
fn a_key_takes_a_number_a_name_and_number_or_an_id() {
    let site = with_case("timeline:\n  - msg: 1\n  - msg: chat:2\n  - msg: msg_chat00003", "");
    assert_eq!(timeline(&site, &["number"]), json!([[1], [2], [3]]));
}

#[test]
fn a_draft_case_adds_nothing() {
    let site = with_case("", "[msg 1]");
    site.write("content/cases/chat/b.md", "---\nincident: hang\ndraft: true\n---\n[msg 2]");
    assert_eq!(timeline(&site, &["number"]), json!([[1]]));
}

#[test]
fn an_incident_gathers_its_cases_hypotheses() {
    let site = with_case(
        "hypotheses:\n  - { claim: A lock, raised: 2, settled: 4, verdict: ruled-out, why: None is held }\n  - claim: DNS",
        "",
    );
    site.build();
    let hypotheses = &site.archive()["incidents"][0]["hypotheses"];
    assert_eq!([&hypotheses[0]["claim"], &hypotheses[0]["verdict"]], ["A lock", "ruled-out"]);
    assert_eq!([&hypotheses[1]["claim"], &hypotheses[1]["verdict"]], ["DNS", "open"]);
    let page = site.page("incidents/hang/");
    has(&page, "None is held");
    assert!(links("incidents/hang/", &page).contains(&"transcripts/chat/0/#m4".into()));
    assert_no_dead_links(&site.path("public"));
}
