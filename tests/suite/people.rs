//! Conversations of several people: how they are named, and how they are kept from being named.

use serde_json::{Value, json};

use crate::exports::slack::{replies, says, workspace};
use crate::exports::zip;
use crate::html::{attributes, element, message, text};
use crate::logs::{messages, outline};
use crate::site::{Site, has, lacks};

const REDACTED: &str = "[redact]\npeople = true";

#[track_caller]
fn import(site: &Site, day: &[Value], options: &[&str]) {
    site.write("../export.zip", zip(&workspace(&[day])));
    site.run(&[&["import", "../export.zip", "--session", "ops", "--name", "ops"], options].concat()).exits(0);
}

fn conversation() -> [Value; 4] {
    [
        says(0, "U3", "Paging <@U2>"),
        replies(1, 0, "U1", "Is the dba around?"),
        replies(2, 0, "U2", "Thanks porter. On it."),
        says(3, "U1", "Over to Storage Warden"),
    ]
}

/// Each message as `AUTHOR: TEXT`, with a person's label as `P1`.
#[track_caller]
fn dialogue(site: &Site) -> Vec<String> {
    let line = |message: &Value| {
        format!("{}: {}", message["author"].as_str().unwrap(), message["text"].as_str().unwrap())
    };
    messages(site, "ops")
        .iter()
        .map(|message| line(message).replace("‹redacted:person:", "P").replace('›', ""))
        .collect()
}

const LABELLED: [&str; 4] =
    ["Pager: Paging @P1", "P2: Is the P1 around?", "P1: Thanks P2. On it.", "P2: Over to P1"];

#[track_caller]
fn assert_names_nobody(text: &str) {
    for name in ["porter", "warden", "on-call"] {
        lacks(&text.to_lowercase(), name);
    }
}

#[test]
fn each_person_has_one_label_as_an_author_and_in_the_text() {
    let site = Site::new();
    import(site.settings(REDACTED), &conversation(), &[]);
    assert_eq!(dialogue(&site), LABELLED);
    assert_names_nobody(&site.read("content/transcripts/ops.jsonl"));
}

#[test]
fn the_setting_applies_to_what_was_imported_before_it() {
    let site = Site::new();
    import(&site, &conversation(), &[]);
    site.build();
    site.settings(REDACTED).build();
    assert_eq!(dialogue(&site), LABELLED);
    for content in site.output().values() {
        assert_names_nobody(&String::from_utf8_lossy(content));
    }
    import(&site, &conversation(), &[]);
    assert_eq!(dialogue(&site), LABELLED);
    assert_names_nobody(&site.read("content/transcripts/ops.jsonl"));
}

#[test]
fn a_label_stays_with_its_person_when_a_later_export_starts_elsewhere() {
    let site = Site::new();
    import(site.settings(REDACTED), &[says(0, "U2", "a"), says(1, "U1", "b"), says(2, "U2", "c")], &[]);
    let later = [says(1, "U1", "b"), says(2, "U2", "c"), says(3, "U9", "<@U1>?"), says(4, "U2", "d")];
    import(&site, &later, &[]);
    assert_eq!(dialogue(&site), ["P1: a", "P2: b", "P1: c", "P3: @P2?", "P1: d"]);
}

#[test]
fn someone_who_wrote_only_outside_the_range_is_still_taken_out() {
    let site = Site::new();
    import(&site, &conversation(), &["--range", "3"]);
    import(site.settings(REDACTED), &conversation(), &[]);
    assert_eq!(dialogue(&site), ["P1: Thanks P2. On it."]);
}

#[test]
fn allow_keeps_a_person_or_an_ordinary_word() {
    let site = Site::new();
    site.settings(&format!("{REDACTED}\nallow = ['Storage Warden', 'night']"));
    import(&site, &[says(0, "U2", "Night, was it at night?"), says(1, "U1", "Yes, Warden")], &[]);
    assert_eq!(dialogue(&site), ["Storage Warden: P1, was it at night?", "P1: Yes, Warden"]);
}

#[test]
fn a_raw_logs_names_and_mentions_are_replaced() {
    let site = Site::new();
    let comment = json!({"author": {"login": "dba"}, "authorAssociation": "NONE", "createdAt": "2026-03-09T11:00:00Z", "body": "@on-call `@cache`"});
    site.settings(REDACTED)
        .write("content/transcripts/issue.json", json!({"comments": [comment]}).to_string());
    site.write(
        "content/transcripts/api.json",
        json!([{"role": "user", "name": "dba", "content": "dba here"}]).to_string(),
    );
    assert_eq!(outline(&site, "issue"), ["1 user: @‹redacted:person:2› `@cache`"]);
    assert_eq!(outline(&site, "api"), ["1 user: ‹redacted:person:1› here"]);
}

#[track_caller]
fn audited(site: &Site) -> Value {
    let audit: Value = serde_json::from_str(&site.run(&["audit", "--json"]).exits(0).stdout).unwrap();
    let row = |person: &Value| {
        json!([person["name"], person["messages"], person["places"].as_array().unwrap().len()])
    };
    audit["people"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn the_audit_lists_those_who_would_be_named() {
    let site = Site::new();
    import(&site, &conversation(), &[]);
    assert_eq!(audited(&site), json!([["Storage Warden", 1, 4], ["Night Porter", 2, 2]]));
    has(&site.run(&["audit"]).stdout, "Night Porter  in ops:2, ops:4; wrote 2 messages");

    site.write("content/cases/a.md", "A page went out [msg ops:1].");
    site.settings("[transcripts]\npublish = 'cited'\ncontext = 0");
    assert_eq!(audited(&site), json!([["Storage Warden", 0, 1]]));
    site.settings(REDACTED);
    assert_eq!(audited(&site), json!([]));

    site.write("content/cases/a.md", "A page went out.\n\nPorter took it.");
    has(&site.run(&["audit"]).stdout, "Night Porter  in content/cases/a.md:3");
}

#[test]
fn pages_timelines_show_and_search_name_the_author() {
    let site = Site::new();
    import(&site, &conversation(), &[]);
    site.write("content/incidents/a.md", "A page went out [msg ops:1], and was taken [msg ops:2].").build();
    has(&text(&message(&site, "ops", 1)), "Pager bot");
    let reply = message(&site, "ops", 2);
    has(&text(&reply), "Night Porter in reply to message 1");
    assert!(attributes(&reply, "href").iter().any(|href| href.ends_with("#m1")));
    has(&text(&site.page("transcripts/ops/")), "Night Porter: Is the dba");

    let incident = site.page("incidents/a/");
    has(element(&incident, "ol", "class=\"timeline\""), "Night Porter");

    let shown = site.run(&["show", "ops"]).exits(0).stdout;
    has(&shown, "[msg ops:1] system (Pager, a bot)");
    has(&shown, "[msg ops:2] user (Night Porter)  in reply to 1");
    has(&site.run(&["search", "night", "around"]).exits(0).stdout, "message 2, by Night Porter");
}

#[test]
fn a_reply_does_not_lead_to_an_opener_that_is_unpublished() {
    let site = Site::new();
    import(site.settings("[transcripts]\npublish = 'cited'\ncontext = 0"), &conversation(), &[]);
    site.write("content/cases/a.md", "It was taken [msg ops:2].").build();
    for content in site.output().values() {
        let content = String::from_utf8_lossy(content);
        lacks(&content, "#m1\"");
        lacks(&content, "Pager");
    }
}
