//! Transcripts in casebook's own format and from opencode 1, and their pages.

use serde_json::{Value, json};

use crate::crawl::assert_no_dead_links;
use crate::html::{attributes, links, message, text};
use crate::site::{Site, has, lacks};

/// Users store this format. If a test of this file fails, change the code and never the file.
const VERSION_1: &str = include_str!("fixtures/version-1.jsonl");

fn records(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// One key of each message, as `show --json` gives it.
fn shown(site: &Site, name: &str, key: &str) -> Value {
    let records = records(&site.run(&["show", name, "--json"]).exits(0).stdout);
    records[1..].iter().map(|record| record[key].clone()).collect()
}

fn numbers_on(site: &Site, address: &str) -> Vec<u32> {
    attributes(&site.page(address), "id").iter().filter_map(|id| id.strip_prefix('m')?.parse().ok()).collect()
}

fn opencode(messages: Value) -> Site {
    let site = Site::new();
    let export = json!({"info": {"id": "ses_1", "title": "An export"}, "messages": messages});
    site.write("content/transcripts/chat.json", format!("{export:#}"));
    site
}

#[test]
fn version_1_is_read_and_written_with_every_field() {
    let site = Site::new();
    site.write("content/transcripts/frozen.jsonl", VERSION_1);
    assert_eq!(records(&site.run(&["show", "frozen", "--json"]).exits(0).stdout), records(VERSION_1));
}

#[test]
fn version_1_shows_what_it_holds() {
    let site = Site::new();
    site.settings("[transcripts.named.frozen]\npublish = \"all\"");
    site.write("content/transcripts/frozen.jsonl", VERSION_1).run(&["build", "--strict"]).exits(0);
    for (number, expected) in [
        (0, &["system", "A system prompt"][..]),
        (1, &["A question", "A reminder", "trace.log"]),
        (2, &["A thought", "make check", "A failure", "exit 2"]),
        (3, &["before", "after", "Which host?", "The second"]),
        (4, &["chart", "points"]),
        (10, &["compaction", "nobody typed it"]),
        (11, &["summary", "A summary"]),
        (12, &["Task from the parent agent", "Go on"]),
        (13, &["aborted"]),
        (14, &["error", "Overloaded"]),
        (15, &["no result"]),
    ] {
        let words = text(&message(&site, "frozen", number));
        expected.iter().for_each(|part| has(&words, part));
    }
    assert_no_dead_links(&site.path("public"));
}

#[test]
fn only_the_role_is_required() {
    let site = Site::new();
    let bare = json!({"role": "user"});
    site.transcript("chat", [bare.clone(), json!({"role": "user", "number": 7, "later": 1}), bare]).build();
    assert_eq!(shown(&site, "chat", "number"), json!([1, 7, 8]));
    has(&text(&message(&site, "chat", 1)), "empty");
}

#[test]
fn numbers_must_rise() {
    let site = Site::new();
    site.transcript("chat", [5, 5].map(|number| json!({"role": "user", "number": number})));
    assert_eq!(site.run(&["build"]).exits(1).says("chat.jsonl:3:").codes(), ["damaged-transcript"]);
}

#[test]
fn a_later_version_is_refused() {
    let site = Site::new();
    site.write("content/transcripts/chat.jsonl", "{\"casebook\":2}\n");
    assert_eq!(site.run(&["build"]).exits(1).says("upgrade").codes(), ["unknown-format"]);
}

#[test]
fn a_half_written_last_line_is_left_out() {
    let site = Site::new();
    site.write("content/transcripts/chat.jsonl", "{\"casebook\":1}\n{\"role\":\"user\"}\n{\"role\":\"us");
    assert_eq!(site.build().codes(), ["partial-line"]);
    assert_eq!(site.archive()["transcripts"][0]["messages"], 1);
}

#[test]
fn a_page_holds_a_hundred_numbers() {
    let site = Site::new();
    site.chat("chat", 200).build();
    assert_eq!(numbers_on(&site, "transcripts/chat/0/"), Vec::from_iter(1..100));
    assert_eq!(numbers_on(&site, "transcripts/chat/100/"), Vec::from_iter(100..200));
    assert_eq!(numbers_on(&site, "transcripts/chat/200/"), [200]);
}

#[test]
fn an_excerpt_keeps_its_addresses_across_gaps() {
    let site = Site::new();
    site.transcript("chat", [6191, 9000].map(|number| json!({"role": "user", "number": number}))).build();
    let first = "transcripts/chat/6100/";
    assert_eq!(numbers_on(&site, first), [6191]);
    assert!(links(first, &site.page(first)).contains(&"transcripts/chat/9000/".into()));
    assert_no_dead_links(&site.path("public"));
    site.write("content/cases/a.md", "[msg chat:7000]")
        .run(&["build"])
        .exits(1)
        .says("between 6191 and 9000");
}

#[test]
fn markup_in_a_message_is_text() {
    let site = Site::new();
    let markup = "<script>run()</script> <img src=x> Vec<String>";
    let parts = json!([{"type": "text", "text": markup}, {"type": "tool", "name": "x", "output": markup}]);
    site.transcript("chat", [json!({"role": "assistant", "parts": parts})]).build();
    let html = message(&site, "chat", 1);
    assert_eq!(text(&html).matches(markup).count(), 2, "{html}");
    lacks(&html, "<script");
}

#[test]
fn the_log_itself_is_not_published() {
    let site = Site::new();
    site.transcript("My Chat", [json!({"role": "user", "private": "unread field"})]).build();
    assert_eq!(site.archive()["transcripts"][0]["url"], "transcripts/my-chat/");
    site.output().values().for_each(|bytes| lacks(&String::from_utf8_lossy(bytes), "unread field"));
}

#[test]
fn first_shifts_a_raw_log_but_not_casebooks_own_format() {
    let site = opencode(json!([{"info": {"role": "user"}, "parts": []}]));
    site.chat("own", 1).settings("[transcripts.named.chat]\nfirst = 0\n[transcripts.named.own]\nfirst = 0");
    assert_eq!([shown(&site, "chat", "number"), shown(&site, "own", "number")], [json!([0]), json!([1])]);
}

#[test]
fn the_sites_title_for_a_transcript_wins() {
    let site = opencode(json!([]));
    site.build();
    assert_eq!(site.archive()["transcripts"][0]["title"], "An export");
    site.settings("[transcripts.named.chat]\ntitle = \"Ours\"").build();
    assert_eq!(site.archive()["transcripts"][0]["title"], "Ours");
}

#[test]
fn opencode_text_reasoning_and_calls_are_one_message() {
    let state =
        json!({"status": "completed", "input": {"command": "ls"}, "output": "a.c", "metadata": {"exit": 0}});
    let site = opencode(json!([{
        "info": {"id": "msg_a", "role": "assistant", "time": {"created": 1_773_054_000_000_i64, "completed": 1}},
        "parts": [
            {"type": "step-start"},
            {"type": "reasoning", "text": "Thinking"},
            {"type": "text", "text": "Saying"},
            {"type": "tool", "tool": "bash", "state": state},
            {"type": "step-finish"},
        ],
    }]));
    assert_eq!(shown(&site, "chat", "id"), json!(["msg_a"]));
    assert_eq!(shown(&site, "chat", "time"), json!(["2026-03-09T11:00:00Z"]));
    assert_eq!(
        shown(&site, "chat", "parts"),
        json!([[
            {"type": "reasoning", "text": "Thinking"},
            {"type": "text", "text": "Saying"},
            {"type": "tool", "name": "bash", "input": {"command": "ls"}, "output": "a.c", "exit": 0},
        ]])
    );
}

#[test]
fn opencode_messages_that_nobody_typed_keep_their_numbers_and_are_labelled() {
    let site = opencode(json!([
        {"info": {"role": "user", "summary": {"diffs": []}}, "parts": []},
        {"info": {"role": "user"}, "parts": [{"type": "compaction"}]},
        {"info": {"role": "assistant", "summary": true}, "parts": [{"type": "text", "text": "So far"}]},
        {"info": {"role": "user"}, "parts": [{"type": "text", "text": "Go on", "synthetic": true}]},
        {"info": {"role": "assistant", "error": {"name": "MessageAbortedError"}}, "parts": []},
        {"info": {"role": "assistant", "error": {"name": "APIError", "data": {"message": "Busy"}}}, "parts": []},
    ]));
    site.build();
    assert_eq!(
        shown(&site, "chat", "kind"),
        json!([null, "compaction", "summary", "synthetic", "aborted", "error"])
    );
    for (number, label) in (1..).zip(["empty", "compaction", "summary", "synthetic", "aborted", "Busy"]) {
        has(&text(&message(&site, "chat", number)), label);
    }
}

#[test]
fn an_opencode_export_may_start_with_its_banner() {
    let site = opencode(json!([{"info": {"role": "user"}, "parts": [{"type": "text", "text": "Hello"}]}]));
    let path = "content/transcripts/chat.json";
    site.write(path, format!("Exporting session: ses_1\n{}", site.read(path)));
    assert_eq!(shown(&site, "chat", "text"), json!(["Hello"]));
}

#[test]
fn a_cut_off_opencode_export_is_one_error_however_it_is_cited() {
    let site = opencode(json!([{"info": {"role": "user"}, "parts": [{"type": "text", "text": "Hello"}]}]));
    let path = "content/transcripts/chat.json";
    site.write(path, site.read(path).split_once("llo").unwrap().0)
        .write("content/cases/a.md", "[msg chat:1]");
    assert_eq!(site.run(&["build"]).exits(1).codes(), ["truncated-export"]);
}
