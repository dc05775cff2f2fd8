//! `casebook recall`. What matches is listed in `tests/recall-cases.json`, which the browser's tests
//! assert too.

use std::fs::File;

use serde_json::{Value, json};

use crate::site::{Run, Site, has, lacks};

const LOCKED: &str = "sqlite3.OperationalError: database is locked";

fn shared() -> (Site, Vec<Value>) {
    let cases: Value = serde_json::from_str(include_str!("../recall-cases.json")).unwrap();
    let site = Site::new();
    let line = |line: &Value| line.as_str().map_or(line.to_string(), str::to_owned) + "\n";
    for (path, lines) in cases["site"].as_object().unwrap() {
        site.write(path, lines.as_array().unwrap().iter().map(line).collect::<String>());
    }
    (site, cases["questions"].as_array().unwrap().clone())
}

#[track_caller]
fn recall(site: &Site, arguments: &[&str]) -> Vec<Value> {
    serde_json::from_str(&site.run(&[&["recall", "--json"], arguments].concat()).exits(0).stdout).unwrap()
}

fn piped(site: &Site, input: &[u8]) -> Run {
    std::fs::write(site.outside("input"), input).unwrap();
    site.command(&["recall", "-"]).stdin(File::open(site.outside("input")).unwrap()).output().unwrap().into()
}

/// The root cause, the fix and what was ruled out, for a case with this front matter and text.
fn conclusions(site: &Site, front: &str, text: &str) -> Value {
    site.write("content/cases/a.md", format!("---\ntitle: A\n{front}\n---\n    {LOCKED}\n\n{text}\n"));
    let case = &recall(site, &[LOCKED])[0];
    json!([case["root_cause"], case["fix"], case["ruled_out"]])
}

fn published_index(site: &Site) -> String {
    site.build();
    let files = site.output().into_iter().filter(|(path, _)| path.starts_with("search/"));
    files.map(|(_, content)| String::from_utf8(content).unwrap()).collect()
}

#[test]
fn the_shared_questions_give_the_listed_answers() {
    let (site, questions) = shared();
    let mut faults = Vec::new();
    for question in questions {
        let run = site.run(&["recall", "--json", "--", question["text"].as_str().unwrap()]).exits(0);
        let cases: Vec<Value> = serde_json::from_str(&run.stdout).unwrap();
        let urls: Value = cases.iter().map(|case| case["url"].clone()).collect();
        let uncited = run.stderr.matches("Not yet written up").count();
        if urls != question["cases"] || uncited != question["uncited"].as_array().map_or(0, Vec::len) {
            faults.push(format!("{question}\n  gave {urls} and {uncited} uncited"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn json_describes_each_case_and_needs_no_build() {
    let (site, _) = shared();
    assert_eq!(
        recall(&site, &[LOCKED])[1],
        json!({
            "title": "Reservations fail",
            "type": "case",
            "url": "cases/reserve/",
            "file": "content/cases/reserve.md",
            "matched": LOCKED,
            "message": {"citation": "log:1", "url": "transcripts/log/0/#m1"},
            "root_cause": "A read cannot wait to become a write",
            "fix": "Use BEGIN IMMEDIATE [msg 1].",
            "ruled_out": ["The timeout is too short"],
            "superseded_by": null,
        })
    );
    assert!(!site.path("public").exists());
}

#[test]
fn a_trace_is_read_from_standard_input_whatever_its_bytes() {
    let (site, _) = shared();
    let noise = b"collecting \xff\n".repeat(5000);
    let run = piped(&site, &[&noise[..], b"  in reserve\r\n", LOCKED.as_bytes(), b"\r\n"].concat()).exits(0);
    let expected = "\
Reservations fail
  File        content/cases/reserve.md
  Page        cases/reserve/
  Matched     [msg log:1] sqlite3.OperationalError: database is locked
  Root cause  A read cannot wait to become a write
  Fix         Use BEGIN IMMEDIATE [msg 1].
  Ruled out   The timeout is too short

The nightly report
";
    has(&run.stdout, expected);
    has(&run.stdout, "Root cause  (not stated)");
}

#[test]
fn no_case_is_said_plainly_and_uncited_messages_come_apart() {
    let (site, _) = shared();
    let run = site.run(&["recall", "--all", "KeyError: 'no such key anywhere'"]).exits(0);
    assert_eq!(run.stdout, "No case has this error.\n");
    let denial = "No published case has this error. A draft may.\n";
    assert_eq!(site.run(&["recall", "KeyError: 'price'"]).exits(0).stdout, denial);
    let error = "fatal: refusing to merge unrelated histories";
    assert_eq!(
        site.run(&["recall", error]).exits(0).stdout,
        format!("{denial}\nNot yet written up:\n  [msg log:7] {error}\n")
    );
}

#[test]
fn at_most_three_cases_are_given_and_a_long_line_is_cut_around_its_match() {
    let site = Site::new();
    let padding = "and so on ".repeat(60);
    for name in ["a", "b", "c", "d"] {
        site.write(&format!("content/cases/{name}.md"), format!("{padding}`database is locked` {padding}"));
    }
    let cases = recall(&site, &[LOCKED]);
    assert_eq!(cases.len(), 3);
    let matched = cases[0]["matched"].as_str().unwrap();
    has(matched, "database is locked");
    assert!(matched.starts_with('…') && matched.ends_with('…') && matched.len() < 320, "{matched}");
}

#[test]
fn conclusions_come_only_from_places_that_say_what_they_are() {
    let site = Site::new();
    let of = |front: &str, text: &str| conclusions(&site, front, text);
    let vague = "The cause is a lock.\n\n## A fix that failed\n\nWait.\n\n## Fix\n\n<!-- later -->\n\n## Notes\n\nNo.";
    assert_eq!(of("summary: It was a lock", vague), json!([null, null, []]));
    assert_eq!(of("root_cause: A\nfix: [B., C.]\nruled_out: [D]", ""), json!(["A", "B. C.", ["D"]]));
    assert_eq!(
        of(
            "",
            "## 2. Root cause: a lock\n\nIt is held.\n\n## Solution\n\nDrop it.\n\n## Dead ends\n\n- WAL\n- Retries"
        ),
        json!(["a lock. It is held.", "Drop it.", ["WAL", "Retries"]])
    );

    let events = ["root-cause, note: A", "fix, note: B", "dead-end, note: C", "evidence, note: D"];
    let timeline = events.map(|event| format!("\n  - {{ at: 2026-03-09, kind: {event} }}")).concat();
    assert_eq!(of(&format!("timeline:{timeline}"), ""), json!(["A", "B", ["C"]]));

    let hypotheses = "hypotheses:\n  - { claim: A, verdict: confirmed }\n  - { claim: B, verdict: ruled-out }\n  - { claim: C }";
    assert_eq!(of(hypotheses, ""), json!([null, null, ["B"]]));
}

#[test]
fn a_superseded_case_gives_its_successors_conclusions_and_not_its_own() {
    let (site, _) = shared();
    let error = "BlockingIOError: converter stopped responding";
    let superseded = &recall(&site, &[error])[1];
    assert_eq!(superseded["superseded_by"], json!({"title": "Full pipes", "url": "cases/pipes/"}));
    assert_eq!(superseded["root_cause"], "The pipe is full");
    let text = site.run(&["recall", error]).stdout;
    has(&text, "Superseded  by \"Full pipes\" (cases/pipes/)");
    lacks(&text, "An accent");
}

#[test]
fn drafts_and_unpublished_messages_need_all_and_never_reach_the_browser() {
    let site = Site::new();
    site.settings("[transcripts]\npublish = \"cited\"\ncontext = 0");
    let messages =
        [LOCKED, "QuotaError: hushed ledger overflowed"].map(|text| json!({"role": "user", "text": text}));
    site.transcript("log", messages);
    site.write("content/cases/a.md", "---\nincident: i\nsuperseded_by: b\n---\nSee [msg log:1].");
    site.write(
        "content/cases/b.md",
        "---\ndraft: true\nincident: i\nsymptoms: [hushed pager rang]\nroot_cause: hushed\n---\nText.",
    );
    for question in ["QuotaError: hushed ledger overflowed", "hushed pager rang"] {
        lacks(&site.run(&["recall", question]).exits(0).stdout, "hushed");
        has(&site.run(&["recall", "--all", question]).exits(0).stdout, "hushed");
    }
    lacks(&site.run(&["recall", LOCKED]).exits(0).stdout, "hushed");
    lacks(&published_index(&site), "hushed");
}

#[test]
fn an_answer_is_redacted_and_a_secret_is_a_detail() {
    let site = Site::new();
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let error = format!("AuthError: token {token} was revoked upstream");
    site.transcript("log", [json!({"role": "user", "text": error})]);
    site.write("content/cases/a.md", format!("---\nfix: \"Replace {token} \\e[2J\"\n---\nSee [msg log:1]."));
    let text = site.run(&["recall", &error]).exits(0).stdout;
    has(&text, "was revoked upstream");
    has(&text, "Replace ‹redacted:");
    lacks(&text, &token);
    lacks(&text, "\x1b");
    lacks(&published_index(&site), &token);
}

#[test]
fn editing_an_incident_rewrites_the_conclusions_of_its_cases() {
    let (site, _) = shared();
    has(&published_index(&site), "\"root_cause\":\"A read cannot wait");
    site.write("content/incidents/checkout.md", "---\ntranscript: log\nroot_cause: A stale snapshot\n---\n");
    let index = published_index(&site);
    assert_eq!(index.matches("\"root_cause\":\"A stale snapshot").count(), 2);
    lacks(&index, "A read cannot wait");
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let site = Site::new();
    site.run(&["recall", " "]).exits(2).says("the text is empty");
    piped(&site, b"").exits(2).says("standard input is empty");
    piped(&site, &vec![b'x'; 9 << 20]).exits(2).says("larger than the limit of 8 MiB");
    site.settings("[transcripts]\npublish = \"cite\"");
    assert_eq!(site.run(&["recall", LOCKED]).exits(1).says("site.toml").stdout, "");
}
