//! `casebook backlog`.

use serde_json::{Value, json};

use crate::site::{Site, has};

const LOCKED: &str = "sqlite3.OperationalError: database is locked";
const POOL: &str = "RuntimeError: connection pool exhausted";

fn step(day: u8, minute: u8, call: Value) -> Value {
    json!({"role": "assistant", "time": format!("2026-03-{day:02}T09:{minute:02}:00Z"), "parts": [call]})
}

fn run(command: &str, output: &str, exit: i64) -> Value {
    json!({"type": "tool", "name": "bash", "input": {"command": command}, "output": output, "exit": exit})
}

fn edit(path: &str) -> Value {
    json!({"type": "tool", "name": "edit", "input": {"path": path, "old_string": "a", "new_string": "b"}})
}

/// A failure, an edit, and the pass after so many minutes.
fn debugging(day: u8, error: &str, minutes: u8) -> Vec<Value> {
    vec![
        step(day, 0, run("pytest tests", error, 1)),
        step(day, 1, edit("pool.py")),
        step(day, minutes, run("pytest tests", "3 passed in 1s", 0)),
    ]
}

fn backlog(site: &Site) -> Vec<Value> {
    serde_json::from_str(&site.run(&["backlog", "--json"]).exits(0).stdout).unwrap()
}

fn ranges(site: &Site) -> Vec<String> {
    backlog(site).iter().map(|entry| entry["range"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn errors_that_recur_come_first_and_then_those_that_took_longest() {
    let site = Site::new();
    site.transcript("quick", debugging(1, "KeyError: 'price'", 5)).transcript("slow", debugging(2, POOL, 25));
    site.transcript("once", debugging(3, LOCKED, 3)).transcript("twice", debugging(4, LOCKED, 4));
    assert_eq!(ranges(&site), ["twice:1-3", "slow:1-3", "quick:1-3"]);

    let first = &backlog(&site)[0];
    assert_eq!((&first["error"], &first["also"]), (&json!(LOCKED), &json!(["once:1-3"])));
    assert_eq!(
        (&first["times"], &first["conversations"], &first["seconds"]),
        (&json!(2), &json!(2), &json!(240))
    );
    let text = site.run(&["backlog"]).exits(0).stdout;
    has(&text, "2 times in 2 conversations, from 2026-03-03 to 2026-03-04");
    has(&text, "casebook new 'sqlite3.OperationalError database is locked' --from twice:1-3");
}

#[test]
fn an_error_that_a_draft_cites_is_left_out_wherever_it_is() {
    let site = Site::new();
    site.transcript("once", debugging(3, LOCKED, 3)).transcript("twice", debugging(4, LOCKED, 4));
    site.transcript("slow", debugging(2, POOL, 25)).transcript("quick", debugging(1, "KeyError: 'price'", 5));
    site.write("content/cases/a.md", "---\ndraft: true\n---\nSee [msg once:1] and [msg slow:2].");
    assert_eq!(ranges(&site), ["quick:1-3"]);
}

#[test]
fn a_slip_is_listed_only_if_it_recurs_and_then_last() {
    let site = Site::new();
    for (name, day) in [("lint-1", 1), ("lint-2", 2)] {
        let lint = |minute, output, exit| step(day, minute, run("npm run lint", output, exit));
        site.transcript(
            name,
            [step(day, 0, edit("a.js")), lint(1, "× Imports are not sorted.", 1), lint(20, "", 0)],
        );
    }
    let mistyped = run("pytest --fast tests", "pytest: error: unrecognized arguments: --fast", 2);
    site.transcript("typo", [step(3, 0, mistyped), step(3, 1, run("pytest tests", "3 passed in 1s", 0))]);
    site.transcript("own", [vec![step(4, 0, edit("pool.py"))], debugging(4, LOCKED, 3)].concat());
    site.transcript("real", debugging(5, POOL, 2));
    assert_eq!(ranges(&site), ["real:1-3", "lint-1:2-3"]);
    assert_eq!(backlog(&site)[1]["slip"], true);
}

#[test]
fn a_stretch_is_known_by_the_error_that_lasted() {
    let site = Site::new();
    let wrong_folder = step(1, 0, run("pytest tests", "ERROR: file or directory not found: tests", 4));
    site.transcript("a", [vec![wrong_folder], debugging(2, POOL, 5)].concat());
    assert_eq!(ranges(&site), ["a:2-4"]);
}

#[test]
fn a_copy_of_a_conversation_is_no_recurrence() {
    let site = Site::new();
    site.transcript("first", debugging(3, LOCKED, 3)).transcript("resumed", debugging(3, LOCKED, 3));
    assert_eq!(backlog(&site)[0]["conversations"], 1);
}

#[test]
fn a_night_away_is_not_time_spent() {
    let site = Site::new();
    let mut messages = debugging(1, LOCKED, 5);
    messages[2] = step(2, 2, run("pytest tests", "3 passed in 1s", 0));
    messages.insert(2, json!({"role": "user", "time": "2026-03-02T09:00:00Z", "text": "Go on"}));
    site.transcript("night", messages);
    assert_eq!(backlog(&site)[0]["seconds"], 180);
}

#[test]
fn a_draft_starts_from_the_error_that_its_range_opens_with() {
    let site = Site::new();
    let mut messages = debugging(1, POOL, 9);
    messages.insert(
        1,
        json!({"role": "user", "text": "It also logs\n\nError: cache directory is empty, ignoring"}),
    );
    messages[3] = step(1, 9, run("pytest tests", POOL, 1));
    site.transcript("a", messages).transcript("b", vec![step(2, 0, run("pytest tests", POOL, 1))]);
    site.run(&["new", "Pool", "--from", "a:1-4"]).exits(0);
    let draft = site.read("content/cases/pool.md");
    has(&draft, "{ msg: 1, kind: symptom");
}
