//! The files of verdicts, and what a verdict outlasts.

use std::fs;

use serde_json::json;

use super::{CASE, TEXT, VERDICTS, answer, judged_site, record, site, stored, unread};
use crate::site::{Site, has, lacks};
use crate::skim::user;

const LOG: &str = "content/transcripts/t.jsonl";

#[test]
fn rewrapping_and_edits_elsewhere_keep_a_verdict() {
    let site = judged_site();
    let edited =
        TEXT.replace("drain test broke", "drain\n*test*  broke").replace("\n\n", "\n\nA new remark.\n\n");
    site.write(CASE, format!("# A title\n\nMail ann@corp.io.\n\n{edited}"));
    site.write(LOG, site.read(LOG).replace("The mirror", "A mirror") + &user("More.").to_string());
    assert_eq!(unread(&site).len(), 0);
}

#[test]
fn a_change_to_the_sentence_or_its_messages_drops_its_verdict_alone() {
    for (path, old, new) in [
        (CASE, "broke", "never broke"),
        (CASE, "[msg 3]", "[msg 3, 4]"),
        (LOG, "got 7", "got 8"),
        (LOG, "\"exit\":1", "\"exit\":0"),
    ] {
        let site = judged_site();
        site.run(&["check"]).says("1 verified");
        has(&site.read(path), old);
        site.write(path, site.read(path).replacen(old, new, 1));
        site.run(&["check"]).says("3 cited, 0 verified, 2 disputed");

        record(&site, &answer(&unread(&site)[0], "not-shown", "")).exits(0);
        assert_eq!(stored(&site, VERDICTS).len(), 3, "the stale line goes");
    }
}

#[test]
fn what_changes_the_meaning_of_the_same_words_drops_a_verdict() {
    let table = "| Tool | Failed |\n|---|---|\n| go | 1 [msg 3] |\n";
    let why =
        "---\nhypotheses:\n  - { claim: It is DNS, settled: 3, verdict: ruled-out, why: It broke }\n---\n";
    for (text, old, new) in [
        ("It did not pass [msg 3].", "not", "~~not~~"),
        ("It did not pass [msg 3].", "not", "<del>not</del>"),
        (table, "Failed", "Passed"),
        (why, "DNS", "the timer"),
        (why, "ruled-out", "confirmed"),
    ] {
        let site = site();
        site.write(CASE, text);
        record(&site, &answer(&unread(&site)[0], "supported", "FAIL: TestDrain")).exits(0);
        site.write(CASE, text.replace(old, new));
        assert_eq!(unread(&site).len(), 1, "{new}");
        if old == "not" {
            has(&super::packet(&site), "It did ~~not~~ pass");
        }
    }
}

#[test]
fn a_placeholder_may_be_numbered_anew() {
    let site = Site::new();
    let write = |earlier: &str| {
        site.transcript("t", [user(earlier), user("Ask bob@corp.io now.")]);
        site.write(CASE, format!("{earlier}\n\nThey named bob@corp.io [msg 2]."));
    };
    write("Hello.");
    record(&site, &answer(&unread(&site)[0], "supported", "Ask ‹redacted:email:1› now.")).exits(0);
    write("Hello ann@corp.io.");
    site.run(&["check"]).says("1 verified");
}

#[test]
fn a_renamed_case_keeps_its_verdicts_and_its_file_follows() {
    let site = judged_site();
    let lines = site.read(VERDICTS);
    fs::rename(site.path(CASE), site.path("content/t/b.md")).unwrap();
    site.run(&["check"]).says("1 verified, 2 disputed");
    site.run(&["verify", "--with", "false"]).exits(0);
    assert_eq!(site.read("content/verdicts/t/b.jsonl"), lines);
    assert!(!site.path(VERDICTS).exists());
}

#[test]
fn a_new_case_under_the_old_name_does_not_cost_a_renamed_one_its_verdicts() {
    let site = judged_site();
    site.write("content/t/b.md", TEXT).write(CASE, "Another [msg 1].");
    record(&site, &answer(&unread(&site)[0], "not-shown", "")).exits(0);
    site.run(&["check", "content/t/b.md"]).says("1 verified, 2 disputed");
}

#[test]
fn after_a_merge_of_both_sides_the_doubt_stands() {
    let site = site();
    let id = &unread(&site)[0];
    let mut sides = Vec::new();
    for (verdict, quote) in [("supported", "TestDrain"), ("not-shown", "")] {
        record(&site, &answer(id, verdict, quote)).exits(0);
        sides.push(site.read(VERDICTS));
    }
    for merged in [sides.concat(), format!("{}{}", sides[1], sides[0])] {
        site.write(VERDICTS, merged).run(&["check"]).exits(0).says("0 verified, 1 disputed");
    }
}

#[test]
fn a_verdict_written_by_hand_needs_its_quote_too() {
    let site = judged_site();
    site.write(VERDICTS, site.read(VERDICTS).replace("FAIL: TestDrain", "all is well"));
    site.run(&["check"]).says("0 verified");
}

#[test]
fn a_damaged_or_newer_file_is_an_error_and_is_never_written_over() {
    let site = judged_site();
    let sound = site.read(VERDICTS);
    for (text, problem) in [
        (sound.replace("\"contradicted\"", "\"maybe\""), "a.jsonl:3"),
        (sound.replace("\"casebook_verdicts\":1", "\"casebook_verdicts\":2"), "upgrade casebook"),
        (sound.split_once('\n').unwrap().1.to_owned(), "starts with"),
        (format!("{sound}<<<<<<< HEAD\n"), "merge-conflict"),
    ] {
        site.write(VERDICTS, &text);
        site.run(&["check", CASE]).exits(1).says(problem);
        site.run(&["verify", "--record", "answers.txt", "--by", "Script"]).exits(1);
        assert_eq!(site.read(VERDICTS), text);
    }
}

#[test]
fn what_a_reader_wrote_is_redacted_when_it_is_stored_and_again_when_it_is_read() {
    let site = site();
    let token = ["ghp", "Zq81LmXc04TrVb7yNw2KdHs95PfJe3AuGi6o"].join("_");
    let line = json!({"id": unread(&site)[0], "verdict": "not-shown", "why": format!("See {token}."), "quote": token});
    lacks(&record(&site, &line.to_string()).exits(0).stderr, &token);
    lacks(&site.read(VERDICTS), &token);

    site.write(
        VERDICTS,
        site.read(VERDICTS).replace("See ", &format!("See {token} ")).replace("Script", &token),
    );
    let printed =
        site.build().says("See ‹redacted").stderr + &site.run(&["review", "--format", "json"]).stdout;
    lacks(&printed, &token);
    for (path, content) in site.output() {
        lacks(&String::from_utf8_lossy(&content), &token);
        lacks(&path, "verdicts");
    }
}

#[test]
fn verdicts_in_version_1_of_the_format_always_hold() {
    let site = Site::new();
    site.write(LOG, include_str!("../fixtures/verdicts-1/log.jsonl"));
    site.write(CASE, include_str!("../fixtures/verdicts-1/case.md"));
    site.write(VERDICTS, include_str!("../fixtures/verdicts-1/verdicts.jsonl"));
    site.run(&["check"]).exits(0).says("Sentences: 8 cited, 6 verified, 2 disputed");
}
