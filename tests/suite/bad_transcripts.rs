//! Logs that were cut, piped, damaged or never logs at all.

use serde_json::{Value, json};

use crate::logs::{claude, codex, gemini, opencode, outline};
use crate::site::{Run, Site};

fn site_with(log: impl AsRef<[u8]>) -> Site {
    let site = Site::new();
    site.write("content/transcripts/chat.json", log);
    site
}

fn check(log: impl AsRef<[u8]>) -> Run {
    site_with(log).run(&["check"])
}

/// Each JSON Lines format as four lines, of which the last three are the prompts `a`, `b` and `c`.
fn logs() -> [[String; 4]; 4] {
    let log = |header: Value, prompt: fn(&str) -> Value| {
        [header, prompt("a"), prompt("b"), prompt("c")].map(|line| line.to_string())
    };
    [
        log(json!({"casebook": 1}), |text| json!({"role": "user", "text": text})),
        log(claude::line("system", json!({})), |text| claude::user(text)),
        log(codex::meta("main"), |text| codex::says("user", text)),
        log(gemini::header("main"), |text| gemini::entry(text, "user", text)),
    ]
}

#[test]
fn a_lone_surrogate_keeps_its_message_and_its_number() {
    for [header, a, b, c] in logs() {
        let log = [header, a, b.replace("\"b\"", r#""b\udcb2""#), c].join("\n");
        assert_eq!(outline(&site_with(log), "chat"), ["1 user: a", "2 user: b\u{fffd}", "3 user: c"]);
    }
}

#[test]
fn in_plain_text_a_surrogates_escape_stays_as_typed() {
    assert_eq!(outline(&site_with(r"[user] why \udcb2?"), "chat"), [r"1 user: why \udcb2?"]);
}

#[test]
fn blank_lines_and_two_records_on_a_line_work() {
    for [header, a, b, c] in logs() {
        let site = site_with(format!("\n{header}\n\n{a}{b}\n \n{c}"));
        site.run(&["check", "--strict"]).exits(0);
        assert_eq!(outline(&site, "chat"), ["1 user: a", "2 user: b", "3 user: c"]);
    }
}

#[test]
fn a_last_line_that_stops_inside_a_character_is_one_warning() {
    for [header, a, b, _] in logs() {
        let site = site_with([format!("{header}\n{a}\n{b}\n{{\"text\":\"").as_bytes(), b"\xe9\x9a"].concat());
        assert_eq!(site.run(&["check"]).exits(0).says("chat.json:4:").codes(), ["partial-line"]);
        assert_eq!(outline(&site, "chat"), ["1 user: a", "2 user: b"]);
    }
}

#[test]
fn a_damaged_line_in_the_middle_is_an_error_with_its_number() {
    for [header, a, b, c] in logs() {
        let run = check(format!("{header}\n{a}\n{}\n{c}\n", &b[..b.len() / 2])).exits(1);
        assert_eq!(run.says("chat.json:3:").says("shift").codes(), ["damaged-transcript"]);
    }
}

#[test]
fn an_export_cut_by_a_pipe_says_to_redirect_it() {
    let long = "word ".repeat(20_000);
    for log in [
        opencode::export("ses_1", &[opencode::says("a", 1, &long)]),
        opencode::export("ses_1", &[opencode::flat("a", "user", json!({"text": long}))]),
        json!({"messages": [{"role": "user", "content": long}]}).to_string(),
    ] {
        check(&log[..65_536]).exits(1).says("65536 bytes").says("redirect").says("do not pipe");
        assert_eq!(check(format!("{}\r\n", &log[..65_536])).exits(1).codes(), ["truncated-export"]);
    }
}

#[test]
fn what_is_no_log_says_what_to_do() {
    check("").exits(1).says("export the conversation again");
    check("time,level\n1,warn\n").exits(1).says("convert it to one of");
    check("SQLite format 3\0").exits(1).says("casebook import");
    Site::new()
        .write("content/opencode.db", "SQLite format 3\0")
        .run(&["check"])
        .exits(1)
        .says("casebook import");
}

#[test]
fn a_log_outside_the_transcripts_folder_is_pointed_out() {
    let site = Site::new();
    site.write("content/log.jsonl", "{\"role\":\"user\",\"content\":\"hi\"}\n")
        .write("content/data.json", "{\"a\":1}");
    assert_eq!(site.build().says("content/log.jsonl").codes(), ["misplaced-transcript"]);
}

#[test]
fn a_picture_among_the_transcripts_is_not_copied_out_by_a_link() {
    let site = Site::new();
    site.write("content/transcripts/p.svg", "<svg/>")
        .write("content/cases/a.md", "![a](../transcripts/p.svg)");
    assert_eq!(site.build().codes(), ["missing-picture"]);
    assert!(site.output().keys().all(|path| !path.ends_with("p.svg")));
}
