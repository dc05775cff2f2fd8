//! Problems as they are typed.

use serde_json::{Value, json};

use super::editor::{Editor, each, uri};
use super::{CASE, FRONT, site, token};
use crate::site::{has, lacks};

#[test]
fn they_follow_the_unsaved_text_and_go_when_it_is_closed() {
    let site = site();
    site.write(CASE, format!("{FRONT}Fine."));
    let mut editor = Editor::on_case(&site, "Fine.");
    let found = editor.change_body("See [msg 99].");
    assert_eq!(each(&found, "code"), ["unknown-message"]);
    assert_eq!((editor.marked(&found[0]), &found[0]["severity"]), ("[msg 99]", &json!(1)));
    has(found[0]["message"].as_str().unwrap(), "has no message 99\nhelp: its messages run from 1 to 25");
    assert!(editor.change_body("See [msg 9].").is_empty());

    editor.change_body("See [msg 99].");
    editor.notify("textDocument/didClose", json!({"textDocument": {"uri": editor.uri}}));
    editor.until(<[_]>::is_empty);
    assert_eq!(site.read(CASE), format!("{FRONT}Fine."));
}

#[test]
fn ranges_are_exact_in_both_encodings_with_emoji_crlf_and_a_secret_on_the_line() {
    let site = site();
    let body = format!("🔥 é {} 障 [msg 99] 🔥 \"nobody 🔥 wrote these words\" [msg ‸1].\n", token());
    for (encodings, mark) in [(json!(["utf-16"]), ""), (json!(["utf-16", "utf-8"]), "\u{feff}")] {
        let mut editor = Editor::with(&site, json!({"general": {"positionEncodings": encodings}}));
        let body = body.replace("] 🔥", "]. 🔥");
        let found = editor.open(&site.path(CASE), &format!("{mark}{FRONT}{body}").replace('\n', "\r\n"));
        let marked: Vec<_> = found.iter().map(|problem| editor.marked(problem)).collect();
        assert_eq!(marked, [&token(), "[msg 99]", "nobody 🔥 wrote these words"]);
        lacks(&json!(found).to_string(), &token());
        let hover = editor.ask("hover");
        assert_eq!(editor.marked(&hover), "[msg 1]");
    }
}

#[test]
fn after_a_pause_they_are_those_of_check() {
    let site = site();
    // Only the site as it is published lacks the page that the link leads to.
    site.settings("[transcripts]\npublish = \"cited\"");
    let text = "---\ntranscript: gpu\ntimeline:\n  - { msg: 1, kind: symtom }\n---\n\n\
        It said \"a page fault in the driver\" [msg 3].\n\nSee [the other log](../transcripts/net.jsonl).\n";
    let path = "content/incidents/hang.md";
    site.write(path, text);
    let checked: Vec<Value> =
        serde_json::from_str(&site.run(&["--no-cache", "check", "--format", "json"]).stdout).unwrap();
    assert_eq!(each(&checked, "code"), ["unknown-kind", "quote-not-found", "dead-link"]);

    let mut editor = Editor::with(&site, json!({}));
    assert_eq!(editor.open(&site.path(path), text).len(), 2);
    let found = editor.until(|found| each(found, "code") == each(&checked, "code"));
    for (shown, checked) in found.iter().zip(&checked) {
        assert_eq!(shown["code"], checked["code"]);
        assert_eq!(
            shown["message"],
            each([checked], "message")[0].to_owned() + "\nhelp: " + each([checked], "hint")[0]
        );
        assert_eq!(shown["range"]["start"]["line"].as_i64().unwrap() + 1, checked["line"]);
    }
    has(each(&found, "message")[1], "but in msg 4");
}

#[test]
fn they_follow_a_transcript_on_disk() {
    let site = site();
    let mut editor = Editor::with(&site, json!({"workspace": {"inlayHint": {"refreshSupport": true}}}));
    assert_eq!(editor.open(&site.path(CASE), &format!("{FRONT}See [msg 30].")).len(), 1);
    site.chat("gpu", 30);
    editor.until(<[_]>::is_empty);
    editor.wait_for(|message| message["method"] == "workspace/inlayHint/refresh");

    // A log that cannot be read leaves citations unchecked, so its error is shown though it is not open.
    site.write("content/transcripts/gpu.jsonl", "");
    let problem =
        editor.wait_for(|message| message["params"]["diagnostics"][0]["code"] == "empty-transcript");
    has(problem["params"]["uri"].as_str().unwrap(), "content/transcripts/gpu.jsonl");
}

#[test]
fn settings_are_checked_as_typed_and_take_effect_when_saved() {
    let site = site();
    let hiding = "[redact]\npatterns = [\"training\"]";
    site.settings(hiding);
    let mut editor = Editor::on_case(&site, "See [msg 1].");
    let hover =
        json!({"textDocument": {"uri": uri(&site.path(CASE))}, "position": {"line": 5, "character": 6}});

    assert!(editor.open(&site.path("site.toml"), &site.read("site.toml")).is_empty());
    let found = editor.change("title = \"🔥\"\n[transcripts.named.gone]\ntitle = \"A\"\n");
    assert_eq!(each(&found, "code"), ["unused-config"]);
    let found = editor.change("title = \"🔥\"\ntitel = 3\n");
    assert_eq!(each(&found, "code"), ["unknown-config-key"]);
    assert_eq!(editor.marked(&found[0]), "titel");
    assert!(editor.change("title = \"Test\"\n").is_empty());
    has(&editor.ask_with("hover", hover.clone()).to_string(), "The ‹redacted:");

    // Mistyped settings may have been meant to redact something, so no message is shown.
    site.settings(&hiding.replace("patterns", "paterns"));
    editor.notify("textDocument/didSave", json!({"textDocument": {"uri": editor.uri}}));
    assert!(editor.ask_with("hover", hover.clone()).is_null());
    site.settings("");
    editor.notify("textDocument/didSave", json!({"textDocument": {"uri": editor.uri}}));
    has(&editor.ask_with("hover", hover).to_string(), "The training job");
}
