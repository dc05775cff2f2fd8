//! What an incident's page says was concluded, how long that took, and what was taken back.

use regex::Regex;
use serde_json::{Value, json};

use crate::crawl::assert_no_dead_links;
use crate::html::{text, texts};
use crate::site::{Site, has, lacks};

/// `chat` is on 9 March 2026 from 11:01, `old` is a year earlier, and `untimed` has no times.
fn site() -> Site {
    let site = Site::new();
    let old = (1..=9)
        .map(|minute| json!({"role": "user", "text": "old", "time": format!("2025-03-09T10:0{minute}:00Z")}));
    site.chat("chat", 60).transcript("old", old);
    site.transcript("untimed", (0..60).map(|_| json!({"role": "user", "text": "untimed"})));
    site
}

fn incident(site: &Site, front: &str) {
    site.write("content/incidents/x.md", format!("---\ntitle: X\n{front}\n---\n"));
}

fn case(site: &Site, name: &str, front: &str, body: &str) {
    let text = format!("---\ntitle: Case {name}\nincident: x\ntranscript: chat\n{front}\n---\n{body}");
    site.write(&format!("content/cases/{name}.md"), text);
}

/// The incident's page, and its part of `archive.json`.
fn build(site: &Site) -> (String, Value) {
    site.run(&["build", "--strict"]).exits(0);
    assert_no_dead_links(&site.path("public"));
    (site.page("incidents/x/"), site.archive()["incidents"][0].take())
}

/// The first line in the box of one kind.
pub fn finding(page: &str, kind: &str) -> Option<String> {
    let pattern = Regex::new(&format!("(?s)<div class=\"finding\" data-kind=\"{kind}\">.*?</div>")).unwrap();
    Some(texts(pattern.find(page)?.as_str(), "p").remove(0))
}

fn seconds(data: &Value) -> Value {
    json!([data["figures"]["seconds_to_root_cause"], data["figures"]["seconds_to_fix"]])
}

fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

const STORY: &str = "timeline:\n- { msg: 10, kind: symptom, note: Stalls }\n\
    - { msg: 40, kind: root-cause, note: Cache off }\n- { msg: 50, kind: fix, note: Cache on }";

#[test]
fn figures_start_at_the_symptom_and_background_dates_nothing() {
    let site = site();
    incident(&site, &format!("transcript: chat\n{STORY}"));
    case(&site, "a", "", "As a year ago [msg old:5] and [msg old:6], it stalls [msg 2].");
    let (page, data) = build(&site);
    assert_eq!(seconds(&data), json!([1800, 2400]));
    assert_eq!(texts(&page, "dd")[..2], ["30 min 30 messages", "40 min 40 messages"]);
    assert_eq!([&data["date"], &site.archive()["cases"][0]["date"]], ["2026-03-09"; 2]);
    assert_eq!(finding(&page, "symptom").unwrap(), "Stalls msg 10");
}

#[test]
fn a_case_with_no_transcript_is_dated_by_the_one_that_it_cites_most() {
    let site = site();
    site.write("content/cases/a.md", "As in [msg old:5], it stalls [msg chat:2].").build();
    assert_eq!(site.archive()["cases"][0]["date"], "2026-03-09");
}

#[test]
fn with_no_symptom_before_it_a_finding_has_no_figure() {
    for timeline in ["[{ msg: 40, kind: fix }]", "[{ msg: 40, kind: fix }, { msg: 50, kind: symptom }]"] {
        let site = site();
        case(&site, "a", &format!("timeline: {timeline}"), "[msg 2]");
        let (page, data) = build(&site);
        assert_eq!(seconds(&data), json!([null, null]));
        lacks(&page, "To fix");
    }
}

#[test]
fn a_bare_date_keeps_its_place_in_the_list_and_has_no_clock() {
    let site = site();
    let timeline =
        "[{ msg: 4, kind: symptom }, { msg: 31, kind: root-cause }, { at: 2026-03-09, kind: fix }]";
    case(&site, "a", &format!("timeline: {timeline}"), "");
    let (page, data) = build(&site);
    assert_eq!(column(&data["timeline"], "kind"), json!(["symptom", "root-cause", "fix"]));
    assert_eq!(
        [&data["timeline"][2]["time"], &data["timeline"][2]["date"]],
        [&Value::Null, &json!("2026-03-09")]
    );
    assert_eq!(seconds(&data), json!([27 * 60, null]));
    lacks(&(text(&page) + &text(&site.page("cases/a/"))), "00:00");
}

#[test]
fn a_time_beside_a_log_with_none_keeps_the_story_in_order() {
    let site = site();
    let timeline = "timeline:\n- { at: 2026-03-10 07:00, kind: note }\n- { msg: 4, kind: symptom }\n\
        - { at: 2026-03-10 08:00, kind: evidence }\n- { msg: 31, kind: root-cause }";
    incident(&site, &format!("transcript: untimed\n{timeline}"));
    case(&site, "a", "timeline: [{ at: 2026-03-10 09:00, kind: fix }]", "");
    let (_, data) = build(&site);
    assert_eq!(
        column(&data["timeline"], "kind"),
        json!(["note", "symptom", "evidence", "root-cause", "fix"])
    );
    assert_eq!(seconds(&data), json!([null, null]));
    assert_eq!(
        [&data["figures"]["messages_to_root_cause"], &data["figures"]["messages_to_fix"]],
        [&json!(27), &Value::Null]
    );
}

#[test]
fn a_superseded_cases_conclusions_are_retracted_everywhere() {
    let site = site();
    let wrong = "superseded_by: right\nroot_cause: overloaded resolver\n\
        timeline: [{ msg: 10, kind: symptom, note: Timeouts }, { msg: 30, kind: root-cause, note: Overload }]\n\
        hypotheses:\n- { claim: Too few replicas, raised: 20, settled: 30, verdict: confirmed }\n\
        - { claim: The table is full, raised: 12, settled: 18, verdict: ruled-out }";
    case(&site, "wrong", wrong, "## Fix\n\nMore replicas.");
    case(&site, "right", "timeline: [{ msg: 50, kind: root-cause, note: Drops }]", "");
    let (page, data) = build(&site);
    assert_eq!(finding(&page, "root-cause").unwrap(), "Drops msg chat:50");
    assert_eq!(finding(&page, "fix"), None);
    assert_eq!(seconds(&data), json!([2400, null]));
    assert_eq!(column(&data["timeline"], "retracted"), json!([false, true, false]));
    assert_eq!(column(&data["hypotheses"], "retracted"), json!([true, true]));
    lacks(&page, "On ruled-out hypotheses");
    for page in [&page, &site.page("cases/wrong/")] {
        has(page, "<title>Retracted: Root cause, msg chat:30: Overload</title>");
        has(page, "aria-label=\"Retracted: Too few replicas\"");
        has(page, "<s>Overload</s>");
    }
    has(&site.page("cases/wrong/"), "<s>overloaded resolver</s>");
    for page in [&page, &site.page("hypotheses/")] {
        lacks(page, "data-verdict=\"confirmed\"");
        lacks(page, "data-verdict=\"ruled-out\"");
    }
    let found = site.run(&["search", "replicas"]).exits(0).stdout;
    has(&found, "Too few replicas (verdict retracted)");
    has(&found, "Case wrong (superseded)");
    lacks(&found, "Confirmed");
}

#[test]
fn a_fix_that_the_incident_calls_a_dead_end_is_no_fix() {
    let site = site();
    incident(&site, "timeline: [{ msg: 10, kind: symptom }, { msg: 50, kind: dead-end, note: No good }]");
    let front = "symptoms: the widget frobnicator stalls\ntimeline: [{ msg: 50, kind: fix, note: Restart }]";
    case(&site, "a", front, "## Fix\n\nRestart it.");
    case(&site, "b", "", "## Fix\n\nRestart it again [msg 50].");
    let (page, data) = build(&site);
    assert_eq!(finding(&page, "fix"), None);
    assert_eq!(seconds(&data), json!([null, null]));
    has(&page, "<s>Restart</s>");
    has(&site.page("cases/a/"), "<s>Restart</s>");
    has(&site.run(&["search", "restart"]).stdout, "Case a");
    has(&site.run(&["recall", "the widget frobnicator stalls"]).stdout, "Fix         (not stated)");

    // The case's page follows the incident's file.
    incident(&site, "");
    assert_eq!(finding(&build(&site).0, "fix").unwrap(), "Restart msg 50");
    lacks(&site.page("cases/a/"), "<s>");
}

#[test]
fn one_claim_with_two_verdicts_is_one_row() {
    let site = site();
    case(
        &site,
        "a",
        "date: 2026-03-09\nhypotheses: [{ claim: Disk is full, raised: 12, verdict: confirmed }]",
        "",
    );
    case(
        &site,
        "b",
        "date: 2026-03-10\nhypotheses: [{ claim: disk is full., settled: 14, verdict: ruled-out }]",
        "",
    );
    case(&site, "c", "date: 2026-03-11\nhypotheses: [{ claim: Disk is full }]", "");
    site.write("content/cases/other.md", "---\nhypotheses: [{ claim: Disk is full }]\n---\n");
    let (page, data) = build(&site);
    let [only] = &data["hypotheses"].as_array().unwrap()[..] else { panic!("{data}") };
    assert_eq!(
        json!([only["verdict"], only["raised"]["number"], only["settled"]["number"]]),
        json!(["ruled-out", 12, 14])
    );
    has(&text(&page), "was confirmed in Case a");
    has(&site.page("cases/a/"), "<tr id=\"claim-1\" data-verdict=\"ruled-out\">");
    // The same words about another problem are another claim.
    assert_eq!(site.page("hypotheses/").matches("<tr id=").count(), 2);
    has(&site.run(&["search", "disk"]).stdout, "Ruled out, though once confirmed in Case a.");
}

#[test]
fn one_message_may_be_both_root_cause_and_fix() {
    let site = site();
    let timeline = "[{ msg: 20, kind: symptom }, { msg: 30, kind: root-cause, note: Why }, { msg: 30, kind: fix, note: How }]";
    case(&site, "a", &format!("timeline: {timeline}"), "");
    let (page, data) = build(&site);
    assert_eq!(
        [finding(&page, "root-cause").unwrap(), finding(&page, "fix").unwrap()],
        ["Why msg chat:30", "How msg chat:30"]
    );
    assert_eq!(data["timeline"][1]["kinds"], json!(["root-cause", "fix"]));
    assert_eq!(seconds(&data), json!([600, 600]));
    has(&page, "<title>Fix, msg chat:30: How</title>");
}

#[test]
fn without_marks_the_boxes_come_from_front_matter_or_sections() {
    let site = site();
    let body = "## Symptom\n\nIt stalls [msg 4].\n\n## Root cause\n\n### Why\n\nThe cache is off.\n\n## Fix\n\nLater.";
    case(&site, "a", "fix: Turn `wcache` on", body);
    let (page, data) = build(&site);
    let boxes = ["symptom", "root-cause", "fix"].map(|kind| finding(&page, kind).unwrap());
    assert_eq!(boxes, ["It stalls. msg chat:4", "The cache is off.", "Turn wcache on"]);
    assert_eq!(seconds(&data), json!([null, null]));
}

#[test]
fn an_incident_with_no_file_has_a_readable_title() {
    let site = Site::new();
    let names = ["gpu-start-hang", "iommu-p2p", "INC-204", "As written"];
    for (number, name) in names.iter().enumerate() {
        site.write(
            &format!("content/cases/{number}.md"),
            format!("---\ntitle: The GPU hangs\nincident: {name}\n---\n"),
        );
    }
    site.build();
    let titles = column(&site.archive()["incidents"], "title");
    assert_eq!(titles, json!(["As written", "GPU start hang", "INC-204: The GPU hangs", "The GPU hangs"]));
    has(&site.run(&["search", "iommu"]).stdout, "incidents/iommu-p2p/");
}

#[test]
fn search_finds_an_incident_by_its_cases_tag() {
    let site = site();
    incident(&site, "summary: It stalls");
    case(&site, "a", "tags: [nvme]", "");
    has(&site.run(&["search", "stalls", "--tag", "nvme"]).exits(0).stdout, "incidents/x/");
}

const ERROR: &str = "QuotaError: the ledger overflowed";

/// The places that can state a conclusion, in order of precedence.
const PLACES: [&str; 4] = ["key", "entry", "section", "row"];

/// A file that states a symptom, a root cause and a fix in each of `places`, in words such as `key fix`.
fn stating(front: &str, places: &[&str], body: &str) -> String {
    let (mut front, mut body) = (format!("date: 2026-03-09\n{front}\n"), format!("{body}\n\n"));
    for place in places {
        match *place {
            "key" => front += "symptom: key symptom\nroot_cause: key cause\nfix: key fix\n",
            "entry" => {
                front += "timeline:\n- { at: 2026-03-09 09:00, kind: symptom, note: entry symptom }\n\
                    - { at: 2026-03-09 09:10, kind: root-cause, note: entry cause }\n\
                    - { at: 2026-03-09 09:20, kind: fix, note: entry fix }\n";
            }
            "section" => {
                body += "## Symptom\nsection symptom\n## Cause\nsection cause\n## Fix\nsection fix\n"
            }
            _ => {
                body += "## Timeline\n- 08:00 Detected: row symptom\n- 08:10 Root cause: row cause\n\
                    - 08:20 Fix: row fix\n";
            }
        }
    }
    format!("---\n{front}---\n{body}")
}

/// The root cause and the fix that `recall` gives for an error.
fn recalled(site: &Site, error: &str) -> Value {
    let cases: Value = serde_json::from_str(&site.run(&["recall", "--json", error]).exits(0).stdout).unwrap();
    json!([cases[0]["root_cause"], cases[0]["fix"]])
}

#[test]
fn the_page_and_recall_agree_on_each_place_and_each_precedence() {
    let site = Site::new();
    let mut expected = Vec::new();
    for (position, first) in PLACES.into_iter().enumerate() {
        let mut layouts = vec![(vec![first], vec![]), (vec![], vec![first])];
        for &later in &PLACES[position + 1..] {
            layouts.extend([
                (vec![first, later], vec![]),
                (vec![], vec![first, later]),
                (vec![first], vec![later]),
                (vec![later], vec![first]),
            ]);
        }
        for (in_incident, in_case) in layouts {
            let name = format!("{}-over-{}", in_incident.join("-"), in_case.join("-"));
            let name = name.trim_matches('-').to_owned();
            let error = format!("{ERROR} at {}", name.replace('-', "_"));
            site.write(&format!("content/incidents/{name}.md"), stating("", &in_incident, "Text."));
            let case = stating(&format!("incident: {name}"), &in_case, &format!("    {error}"));
            site.write(&format!("content/cases/{name}.md"), case);
            expected.push((name, error, first));
        }
    }
    site.build();
    let files = site.output().into_iter().filter(|(path, _)| path.starts_with("search/conclusions."));
    let for_browser: String = files.map(|(_, content)| String::from_utf8(content).unwrap()).collect();

    for (name, error, place) in expected {
        let [symptom, cause, fix] = ["symptom", "cause", "fix"].map(|topic| format!("{place} {topic}"));
        let page = site.page(&format!("incidents/{name}/"));
        let boxes = ["symptom", "root-cause", "fix"].map(|kind| finding(&page, kind).unwrap());
        assert_eq!(boxes, [symptom, cause.clone(), fix.clone()], "{name}");
        assert_eq!(recalled(&site, &error), json!([cause, fix]), "{name}");
        let both = format!("\"root_cause\":\"{cause}\",\"fix\":\"{fix}\"");
        has(&for_browser, &format!("\"url\":\"incidents/{name}/\",\"incident\":null,{both}"));
        has(&for_browser, &format!("\"url\":\"cases/{name}/\",\"incident\":\"incidents/{name}/\",{both}"));
    }
}

#[test]
fn a_case_keeps_its_own_conclusion_and_takes_the_rest_from_its_incidents_page() {
    let site = site();
    case(&site, "a", "date: 2026-03-09\nroot_cause: Oldest", &format!("    {ERROR}"));
    case(&site, "b", "date: 2026-03-10\nfix: Older", "");
    case(&site, "c", "date: 2026-03-11\nroot_cause: Newest\nfix: Newest", "");
    let (page, _) = build(&site);
    assert_eq!(["root-cause", "fix"].map(|kind| finding(&page, kind).unwrap()), ["Newest"; 2]);
    assert_eq!(recalled(&site, ERROR), json!(["Oldest", "Newest"]));
}

#[test]
fn a_mark_with_no_words_gives_the_citing_sentence_or_none() {
    let site = site();
    let body = format!("    {ERROR}\n\nThe cache is off [msg 40].\n\n## Timeline\n\n- 12:00 Resolved");
    case(&site, "a", "timeline: [{ msg: 40, kind: root-cause }]", &body);
    let (page, _) = build(&site);
    assert_eq!(finding(&page, "root-cause").unwrap(), "The cache is off. msg chat:40");
    assert_eq!(finding(&page, "fix"), None);
    assert_eq!(recalled(&site, ERROR), json!(["The cache is off.", null]));
}

#[test]
fn the_list_of_hypotheses_and_recall_have_the_same_dead_ends() {
    let site = site();
    let front = "ruled_out: [A full disk, Slow DNS]\n\
        hypotheses: [{ claim: slow DNS, settled: 8, verdict: ruled-out }]\n\
        timeline: [{ msg: 8, kind: dead-end, note: Lookups are fast }, { msg: 9, kind: dead-end, note: A restart }]";
    case(
        &site,
        "a",
        front,
        &format!("    {ERROR}\n\n## Dead ends: retries\n\nWe tried:\n\n- WAL\n\n```\nlog\n```"),
    );
    build(&site);
    let expected = ["slow DNS", "A restart", "A full disk", "retries.", "WAL"];
    let rows = texts(&site.page("hypotheses/"), "tr");
    assert_eq!(rows.len(), 1 + expected.len(), "{rows:?}");
    for (row, dead_end) in rows[1..].iter().zip(expected) {
        has(row, dead_end);
    }
    let cases: Value = serde_json::from_str(&site.run(&["recall", "--json", ERROR]).stdout).unwrap();
    assert_eq!(cases[0]["ruled_out"], json!(["slow DNS", "A full disk", "retries.", "WAL"]));
    // A note tells what happened, and is no claim that was refuted.
    assert_eq!(cases[0]["dead_ends"], json!(["A restart"]));
    has(&site.run(&["recall", ERROR]).stdout, "Dead end    A restart");
}
