//! What checks, reviews and pages make of verdicts.

use serde_json::{Value, json};

use super::{CASE, TEXT, answer, judged_site, record, site, unread};
use crate::html;
use crate::site::{has, lacks};

const PAGE: &str = "cases/t/a/";

#[test]
fn a_reader_who_disagrees_gives_a_warning_with_the_reason() {
    let site = judged_site();
    site.settings("[checks]\nclaims = \"off\"");
    let run = site.run(&["check", "--strict"]).exits(1);
    assert_eq!(run.codes(), ["reader-disagrees"; 2]);
    run.says("Script found that the cited messages contradict this: So it reads.")
        .says("a.md:1:31")
        .says("do not show");
}

#[test]
fn an_accepted_disagreement_is_neither_disputed_nor_verified() {
    let site = judged_site();
    site.write(CASE, TEXT.replace("[msg 2].", "[msg 2]. <!-- allow reader-disagrees -->"));
    site.run(&["check"]).says("a.md:3:1").says("1 verified, 1 disputed");
    site.write(CASE, format!("---\nallow: [reader-disagrees]\n---\n{TEXT}"));
    site.run(&["check", "--strict"]).exits(0).says("1 verified, 0 disputed");
}

#[test]
fn a_site_may_require_a_verdict_on_every_cited_sentence() {
    let site = site();
    site.run(&["check", "--strict"]).exits(0);
    site.settings("[checks]\nverify = \"required\"");
    assert_eq!(site.run(&["check", "--strict"]).exits(1).codes(), ["not-verified"; 3]);
    record(&site, &answer(&unread(&site)[0], "supported", "TestDrain")).exits(0);
    site.write(CASE, TEXT.replace("[msg 7].", "[msg 7]. <!-- allow not-verified -->"));
    assert_eq!(site.run(&["check"]).says("a.md:1:31").codes(), ["not-verified"]);
}

#[test]
fn a_page_has_no_tick_and_no_line_until_there_is_something_to_say() {
    let site = site();
    site.write(
        CASE,
        "None of the 55,006 refs made `go test ./pool/...` print \"lease was never renewed\" [msg 1, 3].",
    );
    site.build();
    let page = site.page(PAGE);
    assert_eq!(html::attributes(&page, "data-claim"), ["quotation"]);
    has(&page, "aria-label=\"found in msg 3\"");
    for absent in ["✓", " tick", "Verified", "claim-counts"] {
        lacks(&page, absent);
    }
}

#[test]
fn a_page_marks_each_sentence_and_links_to_the_disputed_ones() {
    let site = site();
    site.build();
    record(&site, &super::right_answers(&site).concat().replace("So it reads.", "<b>No</b>")).exits(0);
    site.build();
    let page = site.page(PAGE);
    assert_eq!([" tick\"", " disputed\""].map(|class| page.matches(class).count()), [1, 2]);
    let preview = html::element(&page, "template", "id=\"verdict-");
    has(preview, "Supported, says Script");
    has(preview, "<mark>FAIL: TestDrain</mark>");
    has(&page, "&lt;b&gt;No");

    let line = html::element(&page, "p", "claim-counts");
    has(line, "1 of 3 cited sentences");
    let anchors = html::attributes(line, "href");
    assert_eq!(anchors.len(), 2);
    for anchor in anchors {
        has(&page, &format!("id=\"{}\" class=\"mark sentence disputed", &anchor[1..]));
    }
    assert_eq!(site.archive()["cases"][0]["sentences"], json!({"cited": 3, "verified": 1, "disputed": 2}));
}

#[test]
fn a_rule_disputes_a_sentence_whatever_a_reader_says_and_gives_away_nothing_uncited() {
    let site = site();
    site.settings("[transcripts]\npublish = \"cited\"\ncontext = 0");
    site.write(CASE, "It is `renewLeaseTimer`, which takes `maxIdleTime` [msg 3].");
    record(&site, &answer(&unread(&site)[0], "supported", "TestDrain"))
        .exits(0)
        .says("0 verified, 1 disputed");
    site.build();
    let page = site.page(PAGE);
    has(&page, "Disputed by an automatic check");
    for absent in [" tick\"", "lease.go", "msg 5"] {
        lacks(&page, absent);
    }
}

#[test]
fn in_a_review_only_a_reader_makes_a_sentence_supported() {
    let site = judged_site();
    site.write(CASE, format!("{TEXT}\nIt printed \"lease was never renewed\" [msg 3]."));
    let entries: Vec<Value> =
        serde_json::from_str(&site.run(&["review", "--format", "json"]).stdout).unwrap();
    let verdicts: Vec<_> =
        entries.iter().map(|entry| json!([entry["verdict"], entry["reader"]["by"]])).collect();
    assert_eq!(
        json!(verdicts),
        json!([
            ["contradicted", "Script"],
            ["not-shown", "Script"],
            ["not-checkable", null],
            ["supported", "Script"]
        ])
    );
    has(&site.run(&["review"]).stdout, "“lease was never renewed”: found in msg 3");
}
