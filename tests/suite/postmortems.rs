//! What an ordinary postmortem's page says: its boxes, its status and its dead ends.

use serde_json::{Value, json};

use crate::conclusions::finding;
use crate::html::{prose, text, texts};
use crate::site::{Site, has, lacks};
use crate::text_timelines::cases;

/// Builds an incident from each text, and gives their pages.
fn incidents<'a>(site: &Site, texts: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut count = 0;
    for text in texts {
        site.write(
            &format!("content/incidents/{count}.md"),
            format!("---\ntitle: A\ndate: 2026-03-09\n---\n{text}\n"),
        );
        count += 1;
    }
    site.run(&["build", "--strict"]).exits(0);
    (0..count).map(|number| site.page(&format!("incidents/{number}/"))).collect()
}

#[track_caller]
fn assert_boxes(kind: &str, table: &[(&str, Option<&str>)]) {
    for (page, (text, expected)) in
        incidents(&Site::new(), table.iter().map(|(text, _)| *text)).iter().zip(table)
    {
        assert_eq!(finding(page, kind).as_deref(), *expected, "{text}");
    }
}

#[test]
fn a_heading_may_have_more_words_that_leave_its_meaning_alone() {
    assert_boxes(
        "root-cause",
        &[
            ("## Root cause of the outage\nA.", Some("A.")),
            ("## :seedling: Blameless root cause\nA.", Some("A.")),
            ("## 🔍 Root Cause(s) & Trigger\nA.", Some("A.")),
            ("## Root cause identification: The Five Whys\nB.\n## Root causes\nA.", Some("A.")),
            ("**Root Causes:** A leak.\n\n**Trigger:** Load.", Some("A leak.")),
            ("## :our_logo: Root cause\n*Name the\ncause*\n\nWhy was that?\n\n*A* leak.", Some("A leak.")),
            ("## Root cause\n*Name the cause*\n\n> Or ask.", None),
            ("## Timeline\n- 10:00 Root cause is identified and a fix is written", None),
            ("## Possible root causes\nA.", None),
            ("## Root cause (suspected)\nA.", None),
            ("## Root cause\nUnknown.\n## Contributing factors\nA.", None),
        ],
    );
    assert_boxes(
        "fix",
        &[
            ("## Mitigation and resolution\nA.", Some("A.")),
            ("## 🛠️ Fix\nA.", Some("A.")),
            ("## Notes\n### Fix\nB.\n## Solution\nA.", Some("A.")),
            (
                "- **Resolution**:\n  - Rolled back\n  - Pinned it\n- **Review**: none",
                Some("Rolled back; Pinned it"),
            ),
            ("## DNS resolution\nA.\n## Attempted fix\nB.\n## The fix broke it\nC.", None),
        ],
    );
}

#[test]
fn a_box_from_a_heading_that_means_something_else_has_that_title() {
    let text = "## Impact\nA.\n## Contributing Factors\nB.\n## Recovery\nC.";
    let page = incidents(&Site::new(), [text].into_iter()).remove(0);
    assert_eq!(texts(&page, "h2")[..3], ["Impact", "Contributing factors", "Recovery"]);
    assert_eq!(finding(&page, "root-cause").unwrap(), "B.");
}

#[test]
fn the_fix_box_has_what_was_done_in_prose_or_is_not_there() {
    let resolved = "## Timeline\n- 10:00 Resolved: error rate back to baseline\n";
    assert_boxes(
        "fix",
        &[
            (&format!("{resolved}## Resolution and recovery\nRolled back."), Some("Rolled back.")),
            (resolved, None),
            ("## Timeline\n- 10:00 Fix: restart\n- 11:00 Fix: rollback", Some("rollback")),
            ("## Fix\n```mermaid\ngraph TD\n```\n| a | b |\n|-|-|\n| c | d |", None),
            ("## Fix\nBefore:\n```\na\n```\nWe raised the limit.", Some("We raised the limit.")),
            (
                "## Fix\nRaise the limit on each host:\n```\na\n```\nThat is all.",
                Some("Raise the limit on each host…"),
            ),
            ("## Fix\n### First attempt\nA restart.\n### Then\nA rollback.", Some("A rollback.")),
            ("## Fix\n### Step 1: Stop\nA.\n### Step 2: Start\nB.", Some("Step 1: Stop; Step 2: Start")),
            ("## Timeline\n- 10:00 Fix deployed to production", None),
            ("## Fix\nNone yet. We restart it daily.", None),
            ("## Fix\nNone of the hosts keeps the flag now.", Some("None of the hosts keeps the flag now.")),
        ],
    );
}

#[test]
fn a_fix_that_is_still_to_come_resolves_nothing() {
    let site = Site::new();
    for (name, text) in
        [("a", "# A\n## Fix\nTBD"), ("b", "---\nfix: None yet\n---\n"), ("c", "# C\n## Fix\nA rollback.")]
    {
        site.write(&format!("content/incidents/{name}.md"), text);
    }
    site.build();
    assert_eq!(site.read("public/catalogue/cards.js").matches("\"unresolved\":true").count(), 2);
}

#[test]
fn lines_near_the_top_count_as_front_matter() {
    let all = json!(["2026-07-06", "Resolved", "High"]);
    let table = [
        (
            "# A\n**Date**: July 6, 2026\n**Status:** Resolved\n**Severity**: High (latent) — none lost",
            all.clone(),
        ),
        ("# A\n- Date: 2026-07-06 | Status: Resolved | Severity: High", all.clone()),
        ("# A\n| | |\n|-|-|\n| Date | 2026-07-06 |\n| Status | Resolved |\n| Severity | High |", all.clone()),
        ("# A\n| Date | Status | Severity |\n|-|-|-|\n| 2026-07-06 | Resolved | High |", all.clone()),
        ("# A\n## Date\n2026-07-06\n## Status\nResolved\n## Summary\nSeverity: High", all),
        (
            "---\ndate: 2026-01-01\nstatus: open\n---\nDate: 2026-07-06\nStatus: Resolved",
            json!(["2026-01-01", "open", null]),
        ),
        ("# A\nDate: 03/04/2026\nStatus: 503\n## Symptom\nStatus: Pending", json!([null, null, null])),
    ];
    let texts: Vec<_> = table.iter().map(|(text, _)| text.to_string()).collect();
    let site = Site::new();
    site.write("content/cases/draft.md", "# Unfinished\n\n**Status:** Draft");
    let found = cases(&site, &texts);
    assert_eq!(found.len(), table.len());
    for (case, (text, expected)) in found.iter().zip(&table) {
        assert_eq!(&json!([case["date"], case["status"], case["severity"]]), expected, "{text}");
    }
}

#[test]
fn each_subheading_or_top_level_item_that_was_ruled_out_is_one_idea() {
    let site = Site::new();
    site.write(
        "content/cases/a.md",
        "# A\n## Ruled out\nWe looked.\n### DNS\nIt is fast.\n- Twice\n#### How\n### Disk\n## Cause\nB.",
    );
    site.write(
        "content/cases/b.md",
        "# B\n## Ruled out\n- Locks\n  - None is held\n- Load\n\nThe real cause was a leak.",
    );
    site.build();
    let page = site.page("hypotheses/");
    assert_eq!(texts(&page, "th")[4..], ["DNSA", "DiskA", "LocksB", "LoadB"]);
    has(&text(&page), "It is fast. Twice");
    has(&text(&page), "None is held");
    lacks(&page, "real cause");
}

#[test]
fn a_chain_of_corrections_ends_at_its_last_case_and_a_loop_ends() {
    let site = Site::new();
    for (name, next) in [("a", "b"), ("b", "c"), ("d", "b"), ("x", "y"), ("y", "z"), ("z", "y")] {
        let error = format!("`KeyError: shard mapping entry missing for {name}_{name}`");
        site.write(&format!("content/cases/{name}.md"), format!("---\nsuperseded_by: {next}\n---\n{error}"));
    }
    site.write("content/cases/c.md", "Last.");
    for (name, last) in [("a", "c"), ("d", "c"), ("x", "z"), ("y", "z"), ("z", "y")] {
        let error = format!("KeyError: shard mapping entry missing for {name}_{name}");
        let found: Value = serde_json::from_str(&site.run(&["recall", "--json", &error]).stdout).unwrap();
        let own =
            found.as_array().unwrap().iter().find(|case| case["url"] == format!("cases/{name}/")).unwrap();
        assert_eq!(own["superseded_by"]["url"], format!("cases/{last}/"));
    }
}

#[test]
fn write_ups_in_other_formats_get_one_note() {
    let site = Site::new();
    for name in ["a.pdf", "b.html.md.erb", "Outage of v1.2 today", "LICENSE", "plot.png", "data.csv"] {
        site.write(&format!("content/cases/{name}"), "x");
    }
    let run = site.run(&["build", "--strict"]).exits(0).says("2 other files: `a.pdf`, `b.html.md.erb`");
    assert_eq!(run.codes(), ["skipped-file"]);
}

#[test]
fn new_refuses_a_slug_that_any_case_has() {
    let site = Site::new();
    site.write("content/cases/Disk Full.md", "Text.")
        .write("content/a.md", "---\nslug: dns\ndraft: true\n---\n");
    site.run(&["new", "Disk full"]).exits(2).says("Disk Full.md` exists already");
    site.run(&["new", "DNS"]).exits(2).says("a.md` exists already");
}

#[test]
fn emoji_codes_show_outside_code_and_quotations() {
    let site = Site::new();
    let body = "# :fire: A\n## :warning: Lead-up\nDone :white_check_mark::rocket: :thinking_face: at 10:100:20, `:x:`, \":x:\", \\:x: :nope:\n> :x:";
    site.write("content/cases/a.md", body).write("content/cases/b.txt", "B\n\nDone :x: now.").build();
    assert_eq!(site.archive()["cases"][0]["title"], "🔥 A");
    let page = prose(&site, "cases/a/");
    assert_eq!(text(&page), "⚠️ Lead-up Done ✅🚀 🤔 at 10:100:20, :x:, \":x:\", :x: :nope: :x:");
    has(&page, "id=\"warning-lead-up\"");
    has(&prose(&site, "cases/b/"), ":x:");
}

#[test]
fn admonitions_are_alerts() {
    let site = Site::new();
    site.chat("chat", 3);
    let body = "+ Item\n\n!!! warning \"Do not\"\n    One [msg chat:1].\n\n    - Two\n\n    ??? tip\n\n        Three\n\n\
        !!! note\n    Four\n\n+ Item\n\n!!! wow\n\n```\n!!! note\n    Code\n```";
    site.write("content/cases/a.md", body)
        .write("content/cases/b.md", "Text\n    !!! bug \"Far\"\n!!! note\n    Tight")
        .build();
    let page = prose(&site, "cases/a/");
    assert_eq!(texts(&page, "li"), ["Item", "Two", "Item"]);
    assert_eq!(texts(&page, "summary"), ["Tip"]);
    for part in [
        "<p class=\"alert-title\">Do not</p>",
        "<p>Three</p>",
        "<p>Four</p>",
        "<p>!!! wow</p>",
        "!!! note\n    Code",
    ] {
        has(&page, part);
    }
    for tag in ["ul", "blockquote", "details"] {
        assert_eq!(
            page.matches(&format!("<{tag}")).count(),
            page.matches(&format!("</{tag}>")).count(),
            "{page}"
        );
    }
    has(&prose(&site, "cases/b/"), "<p>Tight</p>");
    has(&prose(&site, "cases/b/"), "!!! bug");
}

#[test]
fn a_page_has_one_timeline_heading_and_its_times_have_their_zone() {
    let site = Site::new();
    site.settings("timezone = \"America/Sao_Paulo\"");
    let page = incidents(&site, ["## Timeline\n- 10:00 a\n- 11:00 b"].into_iter()).remove(0);
    assert_eq!(texts(&page, "h2"), ["Timeline", "Events in order"]);
    has(&page, "9 Mar 2026 10:00 UTC-03</time>");
}

#[test]
fn the_feed_has_the_day_of_the_last_change() {
    let site = Site::new();
    site.settings("base_url = \"https://example.org/\"");
    site.write("content/cases/a.md", "---\ndate: 2026-01-01\nupdated: 2026-03-01\n---\n");
    site.write("content/cases/b.md", "---\ndate: 2026-02-01\n---\n").build();
    let days = ["03", "03", "02"].map(|month| format!("2026-{month}-01T00:00:00Z"));
    assert_eq!(texts(&site.read("public/feed.xml"), "updated"), days);
}

#[test]
fn a_page_leaves_room_for_an_svg_with_only_a_view_box_and_for_a_static_picture() {
    let site = Site::new();
    site.write("content/cases/a.svg", "<svg viewBox=\"0 0 40 10\"></svg>");
    site.write("content/cases/a.md", "![a](a.svg) ![b](/b.svg)");
    for height in [30, 300] {
        site.write("static/b.svg", format!("<svg width=\"20\" height=\"{height}\"></svg>")).build();
        has(&prose(&site, "cases/a/"), "width=\"1600\" height=\"400\"");
        has(&prose(&site, "cases/a/"), &format!("width=\"20\" height=\"{height}\""));
    }
}
