//! `casebook import`: what it writes the first time.

mod again;
mod all;
mod changed;
mod conflict;
mod exports;
mod folder;
mod latest;
mod released;
mod restore;
mod sources;

use serde_json::{Value, json};

use crate::html::{attributes, message};
use crate::logs::opencode::{child, delegates, entry, export, says};
use crate::logs::{PNG, PNG_BASE64, outline};
use crate::site::{Run, Site, files_in, has, lacks};

const STORED: &str = "content/transcripts/chat.jsonl";

/// Imports a log from outside the site, as `chat`.
fn try_import(site: &Site, log: &str, options: &[&str]) -> Run {
    site.write("../log.json", log).run(&[&["import", "../log.json", "--name", "chat"], options].concat())
}

#[track_caller]
fn import(site: &Site, log: &str, options: &[&str]) -> Run {
    try_import(site, log, options).exits(0)
}

/// An opencode export with a message for each letter. A letter always has the same ID and time.
fn letters(letters: &str) -> String {
    let message = |letter: char| says(&format!("msg_{letter}"), letter as i64, &letter.to_string());
    export("ses_1", &letters.chars().map(message).collect::<Vec<_>>())
}

/// What `chat` holds, as `1a 2b`.
#[track_caller]
fn numbered(site: &Site) -> String {
    outline(site, "chat").join(" ").replace(" user: ", "")
}

#[track_caller]
fn edit(site: &Site, old: &str, new: &str) {
    has(&site.read(STORED), old);
    site.write(STORED, site.read(STORED).replace(old, new));
}

fn delete(site: &Site, number: u32) {
    let start = format!("{{\"number\":{number},");
    site.write(
        STORED,
        site.read(STORED).split_inclusive('\n').filter(|line| !line.starts_with(&start)).collect::<String>(),
    );
}

fn stored_files(site: &Site) -> Vec<String> {
    files_in(&site.path("content/transcripts")).into_keys().collect()
}

#[test]
fn a_log_becomes_one_file_in_casebooks_own_format() {
    let site = Site::new();
    site.write("../My Log.json", letters("ab"))
        .run(&["import", "../My Log.json"])
        .exits(0)
        .says("2 messages");
    assert_eq!(stored_files(&site), ["my-log.jsonl"]);
    let stored = site.read("content/transcripts/my-log.jsonl");
    let header: Value = serde_json::from_str(stored.lines().next().unwrap()).unwrap();
    assert_eq!(
        json!([header["casebook"], header["title"], header["id"]]),
        json!([1, "A slow build", "ses_1"])
    );
    assert_eq!(outline(&site, "my-log"), ["1 user: a", "2 user: b"]);
}

#[test]
fn every_field_is_redacted_on_import_and_in_a_build() {
    let secret = ["gh", "p_", &"Zq7Lm2".repeat(6)].concat();
    let state = json!({"status": "error", "input": {secret.clone(): [secret]}, "error": secret, "metadata": {"diff": secret, "answers": [[secret]]}});
    let parts = json!([
        {"type": "text", "text": secret},
        {"type": "reasoning", "text": secret},
        {"type": "tool", "tool": "edit", "state": state},
        {"type": "file", "filename": secret},
        {"type": "hologram", "data": secret},
    ]);
    let mut step = entry("a", "assistant", 1, parts);
    step["info"]["error"] = json!({"name": "APIError", "data": {"message": secret}});
    let log = json!({"info": {"id": "ses_1", "title": secret}, "messages": [step]}).to_string();

    let site = Site::new();
    lacks(&import(&site, &log, &[]).stderr, &secret);
    assert_eq!(site.read(STORED).matches("‹redacted:github-token:1›").count(), 11);
    lacks(&site.run(&["import", "../log.json", "--list"]).exits(0).stdout, &secret);
    site.write("content/transcripts/raw.json", log).write("content/cases/a.md", format!("# {secret}"));
    site.write("content/incidents/b.md", &secret).build();
    for (path, content) in site.output() {
        assert!(!String::from_utf8_lossy(&content).contains("Zq7Lm2"), "{path}");
    }
}

#[test]
fn the_sites_redaction_settings_apply() {
    let site = Site::new();
    site.settings("[redact]\nprivate_addresses = false\npatterns = ['T-[0-9]+']\nallow = ['T-0']");
    import(&site, "[user] T-12 T-0 10.1.2.3", &[]);
    assert_eq!(numbered(&site), "1‹redacted:custom:1› T-0 10.1.2.3");
}

#[test]
fn nothing_is_imported_while_the_settings_are_wrong() {
    let site = Site::new();
    try_import(site.settings("[redact]\npaterns = ['a']"), &letters("a"), &[]).exits(1);
    assert_eq!(stored_files(&site), [""; 0]);
}

#[test]
fn first_is_baked_in() {
    let site = Site::new();
    import(site.settings("[transcripts.named.chat]\nfirst = 0"), &letters("ab"), &[]);
    import(site.settings("[transcripts.named.chat]\nfirst = 50"), &letters("abc"), &[]);
    assert_eq!(numbered(&site), "0a 1b 2c");
}

#[test]
fn casebooks_own_format_keeps_its_numbers() {
    let site = Site::new();
    import(&site, "{\"casebook\":1}\n{\"number\":70,\"role\":\"user\",\"text\":\"a\"}", &[]);
    assert_eq!(numbered(&site), "70a");
}

#[test]
fn a_range_keeps_its_numbers_until_another_widens_it() {
    let site = Site::new();
    import(&site, &letters("abcd"), &["--range", "2-3"]);
    import(&site, &letters("xabcde"), &[]).says("4 messages outside the range");
    assert_eq!(numbered(&site), "2b 3c");
    import(&site, &letters("xabcde"), &["--range", "4-5"]);
    assert_eq!(numbered(&site), "2b 3c 4d 5x");
}

#[test]
fn a_range_with_no_messages_is_refused() {
    let site = Site::new();
    try_import(&site, &letters("ab"), &["--range", "8-9"]).exits(2).says("1 to 2");
    assert_eq!(stored_files(&site), [""; 0]);
}

#[test]
fn a_raw_log_in_the_site_is_not_overwritten() {
    let site = Site::new();
    try_import(site.write(STORED, letters("a")), &letters("ab"), &[]).exits(2).says("raw log");
    assert_eq!(site.read(STORED), letters("a"));
}

#[test]
fn pictures_are_counted_until_they_are_turned_on_and_then_stored() {
    let file = json!([{"type": "file", "url": format!("data:image/png;base64,{PNG_BASE64}")}]);
    let log = export("ses_1", &[entry("a", "user", 1, file)]);
    let site = Site::new();
    import(&site, &log, &[]).says("Left out 1 picture");
    assert_eq!(stored_files(&site), ["chat.jsonl"]);
    lacks(&site.read(STORED), PNG_BASE64);

    import(site.settings("[transcripts]\nimages = true"), &log, &[]);
    let picture = site.path("content/transcripts/chat.pictures/1-1.png");
    assert_eq!(std::fs::read(&picture).unwrap(), PNG);
    site.build();
    assert_eq!(attributes(&message(&site, "chat", 1), "src").len(), 1);

    std::fs::remove_file(picture).unwrap();
    import(&site, &log, &[]);
    assert_eq!(stored_files(&site), ["chat.jsonl"]);
}

fn with_subagent(site: &Site) -> String {
    site.write("../other.json", child("kid", "ses_1"));
    export("ses_1", &[says("a", 1, "why?"), delegates("b", 2, "kid")])
}

#[test]
fn a_subagent_comes_along_and_stays_deleted() {
    let site = Site::new();
    import(&site, &with_subagent(&site), &[]);
    site.build();
    has(&message(&site, "chat", 2), "chat--kid/");
    std::fs::remove_file(site.path("content/transcripts/chat--kid.jsonl")).unwrap();
    import(&site, &with_subagent(&site), &[]);
    assert_eq!(stored_files(&site), ["chat.jsonl"]);
}

#[test]
fn a_range_takes_only_the_subagents_that_it_calls() {
    let site = Site::new();
    import(&site, &with_subagent(&site), &["--range", "1"]);
    assert_eq!(stored_files(&site), ["chat.jsonl"]);
    import(&site, &with_subagent(&site), &["--range", "2"]);
    assert_eq!(stored_files(&site), ["chat--kid.jsonl", "chat.jsonl"]);
}

#[test]
fn a_refusal_of_one_file_writes_none() {
    let site = Site::new();
    let log = with_subagent(&site);
    try_import(site.write("content/transcripts/chat--kid.jsonl", "[user] raw"), &log, &[]).exits(2);
    assert_eq!(stored_files(&site), ["chat--kid.jsonl"]);
}

#[test]
fn a_folder_named_like_a_log_that_can_have_no_subagents_is_not_read() {
    let site = Site::new();
    site.write("../notes/other.jsonl", "{\"casebook\":1}\n{\"role\":\n{\"role\":\"user\",\"text\":\"a\"}\n");
    let run = site.write("../notes.txt", "[user] hi\n[assistant] hello").run(&["import", "../notes.txt"]);
    lacks(&run.exits(0).stderr, "other.jsonl");
}

#[test]
fn allowing_a_users_name_puts_it_back_in_a_flattened_path_too() {
    let site = Site::new();
    let reply = "see /home/builder/x and projects/-home-builder-shop/";
    site.write("../notes.txt", format!("[user] hi\n[assistant] {reply}"));
    site.run(&["import", "../notes.txt"]).exits(0);
    site.settings("redact.allow = ['builder']").run(&["import", "../notes.txt"]).exits(0).says("2 messages");
    has(&site.read("content/transcripts/notes.jsonl"), reply);
}
