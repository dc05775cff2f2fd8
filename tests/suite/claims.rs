//! Each kind of claim, held against a short log.

use serde_json::{Value, json};

use crate::html;
use crate::logs::with;
use crate::site::{Site, has, lacks};
use crate::skim::{runs, says, user};

const FAILURE: &str = "\
2026-03-09T10:02:01Z --- FAIL: TestDrain (0.01s)
2026-03-09T10:02:01Z     pool_test.go:281: expected 4 leases, got 7
2026-03-09T10:02:01Z     pool_test.go:282: lease was never renewed
2026-03-09T10:02:02Z FAIL example.org/pool 10.630s";

pub fn site() -> Site {
    let messages = [
        user("The mirror stops after 55006 refs. I can't reproduce the failure on my laptop."),
        says("The buffer holds 10*24 bytes, and the probe reads -5 degrees. I suspect the lease timer."),
        runs("go test ./pool/...", 1, FAILURE),
        runs(
            "cargo clippy --all-targets 2>&1 | tail -3",
            0,
            "error: could not compile `pool` (lib) due to 2 previous errors",
        ),
        runs("grep -rn renew src", 0, "src/pool/lease.go:53:func renewLeaseTimer(maxIdleTime int) {"),
        runs("go test ./pool/... -count=20", 0, "ok  \texample.org/pool\t3.268s"),
        runs("git commit -am fix", 0, "[main 98a36eb5c0] fix\n 2 files changed, 11 insertions(+)"),
        user("Thanks, please restart the worker on 10.0.0.7 tonight."),
    ];
    let timed = |(position, message): (usize, Value)| {
        with(message, json!({"time": format!("2026-03-09T10:{:02}:00Z", position * 7)}))
    };
    let site = Site::new();
    site.transcript("t", messages.into_iter().enumerate().map(timed));
    site
}

/// Each text is a case of its own. What is expected of it is the codes of its findings, or else `found`
/// for each link to a quotation or a block, or else nothing.
#[track_caller]
fn expect_in(site: &Site, cases: &[(&str, &str)]) {
    for (index, (text, _)) in cases.iter().enumerate() {
        site.write(&format!("content/t/c{index}.md"), text);
    }
    site.build();
    let problems: Vec<Value> =
        serde_json::from_str(&site.run(&["check", "--format", "json"]).stdout).unwrap();
    let mut surprises = Vec::new();
    for (index, (text, expected)) in cases.iter().enumerate() {
        let own = problems.iter().filter(|problem| problem["file"] == format!("content/t/c{index}.md"));
        let mut found: Vec<_> = own.map(|problem| problem["code"].as_str().unwrap().to_owned()).collect();
        found.retain(|code| code != "redacted-text");
        if found.is_empty() {
            let marks = html::attributes(&site.page(&format!("cases/t/c{index}/")), "data-claim");
            found = vec!["found".to_owned(); marks.len()];
        }
        if found.join(" ") != *expected {
            surprises.push(format!("{text}\n  gave {found:?}, not {expected:?}"));
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}

#[track_caller]
fn expect(cases: &[(&str, &str)]) {
    expect_in(&site(), cases);
}

fn check(text: &str) -> String {
    site().write("content/t/a.md", text).run(&["check"]).exits(0).stderr
}

#[test]
fn words_that_mislead_get_no_mark() {
    let cases = [
        (r#"The user said "I suspect the lease timer" [msg 2]."#, "wrong-speaker"),
        (r#"The user's whole reply was "I suspect the lease timer" [msg 2]."#, "wrong-speaker"),
        (r#"The assistant said "I suspect the lease timer" [msg 2]."#, "found"),
        (r#"The user said they would "suspect the lease timer" [msg 2]."#, "wrong-speaker"),
        ("> I suspect the lease timer.\n> — the user, [msg 2]", "wrong-speaker"),
        (r#"They wrote "I … reproduce the failure" [msg 1]."#, "quote-misleads"),
        (r#"It says "the buffer holds 1024 bytes" [msg 2]."#, "quote-misleads"),
        (r#"It says "the buffer holds 10\*24 bytes" [msg 2]."#, "found"),
        (r#"It says "the probe reads 5 degrees" [msg 2]."#, "quote-not-found"),
        (r#"It says "5 degrees. I suspect the lease" [msg 2]."#, "quote-misleads"),
    ];
    expect(&cases);
}

#[test]
fn what_redaction_hides_gets_no_mark() {
    let site = site();
    site.write("content/t/a.md", "They said \"restart the worker on 10.0.0.9\", that is `10.0.0.9` [msg 8].")
        .build();
    lacks(&site.page("cases/t/a/"), "data-claim");
}

#[test]
fn quotations_of_every_form_are_checked() {
    expect(&[
        (r#"It printed "never renewed" [msg 3]."#, "found"),
        (r#"It printed "always renewed" [msg 3]."#, "quote-not-found"),
        (r#"It printed "lease was never renewed." ([msg 3]) Nobody saw."#, "found"),
        (r#"It printed "lease was always renewed." ([msg 3]) Nobody saw."#, "quote-not-found"),
        (r#"It printed "lease was always renewed". Nobody saw. [msg 3]"#, "quote-not-found"),
        (
            r#"It would hang, and the log has "lease was always renewed". Nobody saw. [msg 3]"#,
            "quote-not-found",
        ),
        ("In [msg 2]:\n\n<conversation_data>\nI suspect the lease timer.\n</conversation_data>", "found"),
        (
            "In [msg 2]:\n\n<conversation_data>\nI blame the lease timer.\n</conversation_data>",
            "quote-not-found",
        ),
        ("---\nsummary: It printed \"lease was always renewed\" [msg 3].\n---\nText.", "quote-not-found"),
        (
            "---\ntimeline:\n  - { msg: 3, note: 'It printed \"lease was always renewed\"' }\n---\nText.",
            "quote-not-found",
        ),
    ]);
}

#[test]
fn a_block_may_lose_lines_and_prefixes_but_not_change() {
    let block = |lines: &str| format!("The run printed this [msg 3]:\n\n```\n{lines}\n```");
    let altered = block("--- FAIL: TestDrain (0.01s)\n    pool_test.go:281: expected 4 leases, got 9");
    expect(&[
        (&block("--- FAIL: TestDrain (0.01s)\n...\nFAIL example.org/pool 10.630s"), "found"),
        (&block("expected 4 leases, got 7\nlease was never renewed"), "found"),
        (&altered, "block-differs"),
        (&block("for lease in leases:\n    lease.renew()"), ""),
    ]);
    let report = check(&altered);
    has(&report, "a.md:5:5");
    has(&report, "the line there is `pool_test.go:281: expected 4 leases, got 7`");
}

#[test]
fn names_and_commands() {
    expect(&[
        ("It is `renewLeaseTimer()` in `pool/lease.go` [msg 5].", ""),
        ("It is `renewLeaseTimeout` [msg 5].", "name-not-found"),
        ("It went in as `98a36eb` [msg 7].", ""),
        ("It went in as `98a36ec` [msg 7].", "name-not-found"),
        ("They ran `go test ./pool/...` [msg 3].", ""),
        ("They ran `go test -race ./pool/...` [msg 3].", "name-not-found"),
        ("We should add `renewLeaseTimeout` beside it [msg 5].", ""),
        ("It is there [msg 5]. Go has `context.WithDeadline` for this.", ""),
    ]);
    has(&check("It is `renewLeaseTimeout` [msg 5]."), "the nearest there is `renewLeaseTimer`");
}

#[test]
fn a_name_that_a_nearby_message_has_in_any_form_is_no_finding() {
    let site = Site::new();
    let mut messages = vec![says("Nothing yet."); 60];
    messages[30] = runs("CARGO_LOG=1 cargo test --all", 0, "impl LeasePool { fn drain_größe() }");
    site.transcript("t", messages);
    expect_in(
        &site,
        &[
            ("It is `leasepool` [msg 1].", ""),
            ("It is `LeasePool::drain_größe()` [msg 60].", ""),
            ("It is `Lease*::drain…` [msg 1].", ""),
            ("It is `cargo test <some_long_filter>` [msg 1].", ""),
            ("It is `LeasePool::refill` [msg 1].", "name-not-found"),
        ],
    );
}

#[test]
fn numbers_allow_for_rounding_units_and_times() {
    expect(&[
        ("It stops after 55k refs [msg 1].", ""),
        ("It stops after 55,006 refs [msg 1].", ""),
        ("It stops after 65,006 refs [msg 1].", "number-not-found"),
        ("It took 10.6 s [msg 3].", ""),
        ("It took 16.0 s [msg 3].", "number-not-found"),
        ("There were eleven insertions [msg 7].", ""),
        ("There were twelve insertions [msg 7].", "number-not-found"),
        ("The first run came 14 minutes later [msg 1, 3].", ""),
        ("The first run came 25 minutes later [msg 1, 3].", ""),
        ("The commit came 25 minutes later [msg 6, 7].", "number-not-found"),
        ("That is 69% faster [msg 6].", ""),
        ("Clippy had two targets [msg 4].", ""),
        ("It ended with exit status 1 [msg 3].", ""),
        ("It ended with exit status 2 [msg 3].", "number-not-found"),
    ]);
}

#[test]
fn what_a_log_says_in_another_form_is_no_finding() {
    let site = Site::new();
    let output =
        "// The cap stops a client from\n// queueing names.\n51 passing (9s)\n1 failing\n1 test failed";
    let result = json!({"role": "user", "kind": "synthetic", "text": "8.2"});
    site.transcript("t", [runs("make test", 1, output), says("```sh\npython3 divide.py\n```"), result]);
    expect_in(
        &site,
        &[
            (r#"It says "stops a client from queueing names" [msg 1]."#, "found"),
            ("There are 52 tests [msg 1].", ""),
            ("It ran `python3 divide.py` [msg 2].", ""),
        ],
    );
}

#[test]
fn speakers() {
    expect(&[
        ("The user asked for a restart [msg 8].", ""),
        ("The assistant asked for a restart of the worker [msg 8].", "wrong-speaker"),
        ("The user committed the fix [msg 7].", "wrong-speaker"),
        ("The assistant ignored the request for a restart [msg 8].", ""),
    ]);
}

#[test]
fn a_quotation_is_from_the_author_that_it_is_given_to() {
    let site = Site::new();
    let post = |author, text| json!({"role": "user", "author": author, "text": text});
    site.transcript(
        "t",
        [
            post("On-call", "The replica is four hours behind."),
            post("Database Lead", "Fail over before the disk fills."),
            post("On-call", "You said: fail over before the disk fills."),
        ],
    );
    expect_in(
        &site,
        &[
            (r#"On-call wrote "the replica is four hours behind" [msg 1]."#, "found"),
            (r#"The database lead then wrote "the replica is four hours behind" [msg 1]."#, "wrong-speaker"),
            (r#""The replica is four hours behind," Database Lead wrote [msg 1]."#, "wrong-speaker"),
            ("> The replica is four hours behind.\n> — Database Lead, [msg 1]", "wrong-speaker"),
            (r#"On-call wrote "fail over before the disk fills" [msg 1-3]."#, "found"),
            (r#"Someone wrote "the replica is four hours behind" [msg 1]."#, "found"),
        ],
    );
    site.run(&["check"]).says("is given to Database Lead, but in msg 1 it is from On-call");
}

#[test]
fn outcomes_follow_the_status_and_the_output() {
    expect(&[
        ("The tests failed [msg 3].", ""),
        ("The tests passed [msg 3].", "wrong-outcome"),
        ("The tests failed [msg 6].", "wrong-outcome"),
        ("Two of the pool's leases failed [msg 6].", ""),
        ("Clippy passed [msg 4].", "wrong-outcome"),
        ("The tests should have passed [msg 3].", ""),
        ("The tests failed [msg 3], and later they passed [msg 6].", ""),
    ]);
}

#[test]
fn the_message_that_was_meant_is_named() {
    let text = "It is `renewLeaseTimer`, which takes `maxIdleTime` [msg 3].";
    expect(&[(text, "wrong-message")]);
    has(&check(text), "are not in msg 3, but in msg 5");
}

#[test]
fn the_setting_makes_notes_warnings_or_nothing() {
    let site = site();
    site.write("content/t/a.md", "The tests passed [msg 3].");
    site.run(&["check", "--strict"]).exits(0).says("note[wrong-outcome]");
    site.settings("[checks]\nclaims = \"warn\"");
    site.run(&["check", "--strict"]).exits(1).says("warning[wrong-outcome]");
    site.settings("[checks]\nclaims = \"off\"");
    assert!(site.run(&["check", "--strict"]).exits(0).codes().is_empty());

    site.write("content/t/a.md", r#"It printed "lease was always renewed" [msg 3]."#);
    site.run(&["check", "--strict"]).exits(1).says("warning[quote-not-found]");
    site.settings("[checks]\nclaims = \"loud\"");
    site.run(&["check"]).exits(1).says("invalid-config");
}

#[test]
fn a_new_site_warns() {
    let site = Site::new();
    site.run(&["init", "fresh"]).exits(0);
    has(&site.read("fresh/site.toml"), "claims = \"warn\"");
}

#[test]
fn a_comment_accepts_one_finding() {
    let question = r#"So "why did nobody look at it" [msg 3]?"#;
    let comment = "<!-- allow quote-not-found -->";
    expect(&[
        (&format!("{question} {comment}"), ""),
        (&format!("{comment}\n{question}"), ""),
        (&format!("{question} {comment}\n\n{question}"), "quote-not-found"),
        (&format!("{question} <!-- allow wrong-outcome -->"), "quote-not-found"),
        (&format!("{question} `{comment}`"), "quote-not-found"),
        ("Text. <!-- allow dead-link -->", "unknown-code"),
    ]);
}

#[test]
fn the_counts_are_printed_stored_and_shown() {
    let site = site();
    let text = "It printed \"never renewed\" [msg 3]. The tests passed [msg 3]. It took 10.6 s [msg 3].";
    site.write("content/t/a.md", text);
    assert!(site.run(&["check"]).stderr.ends_with("Sentences: 3 cited, 0 verified, 1 disputed\n"));
    site.build();
    assert_eq!(
        site.archive()["cases"][0]["claims"],
        json!({"supported": 1, "contradicted": 1, "not_checkable": 1})
    );
    has(&site.page("cases/t/a/"), "1 sentence disputed");
}

#[test]
fn a_mark_leads_to_the_match_wherever_it_is() {
    let site = Site::new();
    let filler = "compiling a dependency\n".repeat(2000);
    site.transcript("t", [runs("make", 2, &format!("{filler}undefined symbol <renew_lease>\n{filler}"))]);
    site.write("content/t/a.md", "It printed \"undefined symbol\" [msg 1].").build();
    let page = site.page("cases/t/a/");
    has(&page, "found in msg 1");
    has(&page, "transcripts/t/0/?q=undefined+symbol&amp;at=output-1#m1");
}

#[test]
fn front_matter_has_citations_and_code() {
    let site = site();
    let front = "summary: See `renewLeaseTimer` [msg 5] and [msg 99].\nhypotheses:\n  - { claim: A, why: 'It fails [msg 3]' }";
    site.write("content/t/a.md", format!("---\n{front}\n---\nText."));
    assert_eq!(site.run(&["build", "--strict"]).exits(0).codes(), ["dangling-citation"]);
    let page = site.page("cases/t/a/");
    has(&page, "<code>renewLeaseTimer</code>");
    for message in ["transcripts/t/0/#m5", "transcripts/t/0/#m3"] {
        assert!(html::links("cases/t/a/", &page).iter().any(|link| link == message), "{message}");
    }
}

#[test]
fn a_mention_of_no_message_is_a_finding_beside_mentions_that_resolve() {
    expect(&[("See message 2, and then message 99.", "dangling-citation"), ("Kafka lost message 99.", "")]);
}

#[test]
fn a_finding_follows_its_transcript_through_the_cache() {
    let site = Site::new();
    site.write("content/t/a.md", "The tests passed [msg 1].");
    for (exit, codes) in [(0, vec![]), (1, vec!["wrong-outcome"]), (0, vec![])] {
        site.transcript("t", [runs("make test", exit, "")]);
        assert_eq!(site.run(&["check"]).codes(), codes);
    }
}

#[test]
fn a_near_name_is_found_among_thousands_of_others() {
    let site = Site::new();
    let others: String = (0..5000).map(|number| format!("compileUnit{number}\n")).collect();
    site.transcript("t", [runs("nm pool", 0, &format!("{others}renewLeaseTimer"))]);
    site.write("content/t/a.md", "It is `renewLeaseTimeout` [msg 1].");
    site.run(&["check"]).says("the nearest there is `renewLeaseTimer`");
}

#[test]
fn named_files_and_folders_are_all_that_is_reported() {
    let site = site();
    site.write("content/t/a.md", "The tests passed [msg 3].")
        .write("content/t/more/b.md", "Gone [msg t:99].");
    let run = site.run(&["check", "./content/t/a.md"]).exits(0).says("The rest of the site has errors");
    assert_eq!(run.codes(), ["wrong-outcome"]);
    assert_eq!(site.run(&["check", "content/t/more"]).exits(1).codes(), ["unknown-message"]);
    assert_eq!(site.run(&["check", "."]).exits(1).codes().len(), 2);
    site.run(&["check", "content/t/c.md"]).exits(2).says("the site has no file at `content/t/c.md`");

    // A case whose log cannot be read has not been checked.
    site.write("content/transcripts/t.jsonl", "");
    site.run(&["check", "content/t/a.md"]).exits(1).says("empty-transcript");
}

#[test]
fn a_disputed_note_or_summary_is_marked_wherever_it_is_shown() {
    let site = Site::new();
    site.transcript("t", [runs("make", 2, "undefined symbol")]);
    let front = "---\ntranscript: t\nincident: i\nsummary: It said \"the disk was full today\" [msg 1].\ntimeline:\n\
        - { msg: 1, kind: root-cause, note: 'It printed \"no route to the host\".' }\n\
        - { msg: 1, kind: fix, note: 'It printed \"all of the tests passed\".' }\n---\nText.";
    site.write("content/cases/a.md", front).build();
    has(html::element(&site.page("cases/"), "article", "card"), ">disputed<");
    has(html::element(&site.page("incidents/i/"), "div", "class=\"finding\""), ">disputed<");

    let page = site.page("cases/a/");
    let anchors = html::attributes(html::element(&page, "p", "claim-counts"), "href");
    assert_eq!(anchors.len(), 3);
    for anchor in anchors {
        has(&page, &format!("id=\"{}\"", &anchor[1..]));
    }
}
