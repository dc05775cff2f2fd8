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
            "date": "2026-01-01",
            "status": null,
            "summary": null,
            "root_cause": "A read cannot wait to become a write",
            "fix": "Use BEGIN IMMEDIATE [msg 1].",
            "ruled_out": ["The timeout is too short"],
            "dead_ends": [],
            "superseded_by": null, "stale": [],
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
  Date        2026-01-01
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
    let run = site.run(&["recall", "--all", "zzz: qqq refuted"]).exits(0);
    assert_eq!(run.stdout, "No case has this error.\n");
    let denial = "No published case has this error. A draft may.\n";
    assert_eq!(site.run(&["recall", "zzz: qqq refuted"]).exits(0).stdout, denial);
    let error = "fatal: refusing to merge unrelated histories";
    let run = site.run(&["recall", error]).exits(0);
    assert!(run.stdout.starts_with(&format!("{denial}\nNot yet written up:\n  [msg log:7] {error}\n")));
    assert_eq!(run.stdout.matches("[msg log:7]").count(), 1);
}

#[test]
fn the_closest_results_follow_no_case_but_are_no_match() {
    let site = Site::new();
    site.transcript(
        "log",
        [json!({"role": "assistant", "text": "The ledger was sealed, so I reopened it."})],
    );
    site.write("content/cases/a.md", "# Old books\n\nWe were sealing a ledger.");
    site.write("content/cases/frames.md", "# Frames\n\nA traceback shows the most recent call.");
    let trace = "Traceback (most recent call last):\nLedgerError: ledger sealed before posting";
    let expected = "\
No case has this error.

The closest results, which may be other problems:
  Old books (case in content/cases/a.md)
    We were sealing a ledger.
  [msg log:1] The ledger was sealed, so I reopened it.
";
    assert_eq!(site.run(&["recall", trace]).exits(0).stdout, expected);
    assert_eq!(recall(&site, &[trace]), [Value::Null; 0]);
    // A message that has the very words goes first, as it does in a search.
    has(
        &site.run(&["recall", "ledger was sealed, so I reop"]).exits(0).stdout,
        "other problems:\n  [msg log:1]",
    );
    lacks(&site.run(&["recall", "We were sealing a ledger"]).exits(0).stdout, "closest");
}

#[test]
fn an_answer_has_its_date_and_status_and_its_summary_unless_it_has_a_cause() {
    let site = Site::new();
    let case = |more| {
        format!("---\ndate: 2026-03-09\nincident: i\nsummary: Two writers met.\n{more}\n---\n    {LOCKED}")
    };
    site.write("content/incidents/i.md", "---\nstatus: mitigated\n---\n")
        .write("content/cases/a.md", case(""));
    let text = site.run(&["recall", LOCKED]).exits(0).stdout;
    has(&text, "  Date        2026-03-09\n  Status      mitigated\n");
    has(&text, "  Summary     Two writers met.\n");
    assert_eq!(published_index(&site).matches("\"status\":\"mitigated\"").count(), 2);

    site.write("content/incidents/i.md", "---\nstatus: resolved\n---\n");
    assert_eq!(published_index(&site).matches("\"status\":\"resolved\"").count(), 2);
    site.write("content/cases/a.md", case("root_cause: A lock"));
    assert_eq!(recall(&site, &[LOCKED])[0]["summary"], Value::Null);
}

/// The message for a step of a shared sequel, such as `fail make test`. Only the first has the error.
fn step_message(position: usize, step: &str) -> Value {
    let error = if position == 0 { LOCKED } else { "error: something else" };
    let call = |call: Value| json!({"role": "assistant", "parts": [call]});
    let run = |command, output, exit| {
        call(
            json!({"type": "tool", "name": "bash", "input": {"command": command}, "output": output, "exit": exit}),
        )
    };
    match step.split_once(' ') {
        Some(("fail", command)) => run(command, error, 1),
        Some(("pass", command)) => run(command, "3 passed in 0.1s", 0),
        Some(("edit", path)) => {
            call(json!({"type": "tool", "name": "write", "input": {"path": path, "content": "x"}}))
        }
        Some((_, text)) => json!({"role": "user", "text": text}),
        None => json!({"role": "user", "text": error}),
    }
}

#[test]
fn an_uncited_message_comes_with_what_followed() {
    let cases: Value = serde_json::from_str(include_str!("../recall-cases.json")).unwrap();
    for case in cases["sequels"].as_array().unwrap() {
        let site = Site::new();
        let steps = case["steps"].as_array().unwrap().iter().enumerate();
        site.transcript("log", steps.map(|(position, step)| step_message(position, step.as_str().unwrap())));
        let mut expected =
            Vec::from_iter(case["edited"].as_str().map(|files| format!("    Then edited  {files}")));
        if let Some(command) = case["passed"][1].as_str() {
            expected.push(format!("    Then passed  [msg log:{}] {command}", case["passed"][0]));
        }
        let text = site.run(&["recall", LOCKED]).exits(0).stdout;
        has(&text, "Not yet written up:\n  [msg log:1]");
        assert_eq!(
            Vec::from_iter(text.lines().filter(|line| line.contains("  Then "))),
            expected,
            "{}",
            case["claim"]
        );
    }
}

#[test]
fn what_followed_is_not_told_across_a_message_that_is_not_published() {
    let site = Site::new();
    let steps = ["fail make test", "say One", "say Two", "edit hushed.c", "pass make test", "say Three"];
    let steps = steps.iter().enumerate().map(|(position, step)| step_message(position, step));
    site.settings("[transcripts]\npublish = \"cited\"\ncontext = 1").transcript("log", steps);
    site.write("content/cases/a.md", "See [msg log:2] and [msg log:6].");
    let text = site.run(&["recall", LOCKED]).exits(0).stdout;
    has(&text, "Not yet written up:\n  [msg log:1]");
    lacks(&text, "Then ");
    lacks(&published_index(&site), "hushed");
    has(&site.run(&["recall", "--all", LOCKED]).exits(0).stdout, "Then edited  hushed.c");
}

#[test]
fn an_error_may_start_with_hyphens_and_a_mistyped_flag_is_still_refused() {
    let (site, _) = shared();
    for words in [&["--- FAIL: TestResume"][..], &["---", "FAIL:", "TestResume"]] {
        has(
            &site.run(&[&["recall"], words, &["--json"]].concat()).exits(0).stdout,
            "\"url\": \"cases/start/\"",
        );
        has(&site.run(&[&["search"], words].concat()).exits(0).stdout, "cases/start/");
    }
    has(&site.run(&["recall", "-bash: frob: command not found"]).exits(0).stdout, "has this error");
    site.run(&["recall", "--jsno", LOCKED]).exits(2).says("--json");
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
    assert_eq!(of(&format!("timeline:{timeline}"), ""), json!(["A", "B", []]));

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
