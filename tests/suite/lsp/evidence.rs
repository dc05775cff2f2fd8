//! Hover, inlay hints, definitions and references.

use serde_json::json;

use super::editor::{self, Editor};
use super::{CASE, site, token};
use crate::site::{files_in, has, lacks};

fn hover(editor: &mut Editor, body: &str) -> String {
    editor.change_body(body);
    editor.ask("hover")["contents"]["value"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn hover_shows_the_message_behind_any_reference() {
    let site = site();
    site.settings("[transcripts]\npublish = \"cited\"");
    let mut editor = Editor::on_case(&site, "");
    let first = "msg 1 · user · 2026-03-09 14:00:00 UTC\nThe training job hangs after an hour.";
    for body in
        ["‸[msg 1]", "[msg 1]‸", "In mess‸age 1, it", "[the ‸start](msg:1)", "[msg 2, ‸1]", "[msg 2]‸[msg 1]"]
    {
        assert_eq!(hover(&mut editor, body), first, "{body}");
    }
    assert_eq!(hover(&mut editor, "Not ‸here [msg 1]"), "");
    assert_eq!(hover(&mut editor, "[msg ‸99]"), "");
    has(&hover(&mut editor, "[msg ‸4]"), "msg 4 · on-call\n");
    has(&hover(&mut editor, "[msg ‸6]"), "synthetic: text that the tool inserted");
    has(&hover(&mut editor, "[msg ‸net:1]"), "msg net:1 · user\nThe switch");
    has(&hover(&mut editor, "[msg ‸7-12]"), "Step 9 is done.\n\nand 3 more messages");
    has(&hover(&mut editor, "[msg ‸5]"), "Log in with ‹redacted:");
    let calls = hover(&mut editor, "[msg ‸2]");
    has(&calls, "$ dmesg | tail\n│ AMD-Vi: Event logged IO_PAGE_FAULT");
    has(
        &calls,
        "└ exit 0\n$ make check\n│ a\n│ b\n│ c\n│ …\n│ f\n│ g\n│ error: no rule to make target\n└ exit 2",
    );

    for key in [
        "subject: ‸1",
        "timeline:\n  - { msg: ‸1 }",
        "hypotheses:\n  - claim: A\n    settled: ‸1",
        "summary: See [msg ‸1]",
    ] {
        editor.change(&format!("---\ntranscript: gpu\n{key}\n---\n"));
        assert_eq!(editor.ask("hover")["contents"]["value"], first, "{key}");
    }
}

#[test]
fn hover_on_a_claim_shows_its_verdict_and_the_matching_words() {
    let site = site();
    let mut editor = Editor::on_case(&site, "");
    assert_eq!(
        hover(&mut editor, "It read \"a page ‸fault in the driver\" [msg 4]."),
        "Found · in msg 4\nmsg 4, on-call:\nThere is «a page fault in the driver» every night."
    );
    let wrong = hover(&mut editor, "The log has `amdgpu_ring_‸timeuot` [msg 2].");
    has(&wrong, "Contradicted · name-not-found\n`amdgpu_ring_timeuot` is not in msg 2");
    has(&wrong, "«amdgpu_ring_timeout»");
    assert_eq!(hover(&mut editor, "The log has `amdgpu_ring_‸timeout` [msg 2]."), "");
}

#[test]
fn a_logs_markup_stays_inside_the_fence() {
    let site = site();
    let mut editor = Editor::with(&site, json!({"textDocument": {"hover": {"contentFormat": ["markdown"]}}}));
    editor.open(&site.path(CASE), "");
    let shown = hover(&mut editor, "[msg ‸6]");
    assert!(shown.starts_with("**msg 6** · user"), "{shown}");
    assert!(shown.ends_with("\n````text\nContinue.\n```\n![x](http://localhost/x.png)\n````"), "{shown}");
}

#[test]
fn inlay_hints_give_the_speaker_and_the_first_words_within_the_range() {
    let site = site();
    let mut editor = Editor::on_case(&site, "🔥 [msg 2], [msg 99] and message 4, [msg 5].\n\nLater [msg 1].");
    let range = json!({"start": {"line": 0, "character": 0}, "end": {"line": 6, "character": 0}});
    let hints = editor.ask_with("inlayHint", json!({"range": range}));
    let hints = hints.as_array().unwrap();
    let labels = editor::each(hints, "label");
    assert_eq!(
        labels[..2],
        ["assistant: Checking the kernel log.", "on-call: There is a page fault in the driver…"]
    );
    has(labels[2], "user: Log in with ‹redacted:");
    assert_eq!(hints.len(), 3);
    assert!(editor.text[..editor.offset(&hints[0]["position"])].ends_with("🔥 [msg 2]"));
}

#[test]
fn a_definition_is_a_private_redacted_file_outside_the_site_that_goes_at_the_end() {
    let site = site();
    let before = files_in(&site.path(""));
    let mut editor = Editor::on_case(&site, "See [msg ‸4-5].");
    let path = editor::path(&editor.ask("definition")["uri"]);
    let text = std::fs::read_to_string(&path).unwrap();
    assert_eq!(text, site.run(&["show", "gpu:4-5"]).stdout);
    has(&text, "Log in with ‹redacted:");
    lacks(&text, &token());
    assert_eq!(editor::path(&editor.ask("definition")["uri"]), path);
    assert_eq!(files_in(&site.path("")), before);
    #[cfg(unix)]
    for (private, mode) in [(path.as_path(), 0o400), (path.ancestors().nth(2).unwrap(), 0o700)] {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(private.metadata().unwrap().permissions().mode() & 0o777, mode);
    }

    // A file does not outlast the settings that it was redacted with.
    site.settings("[redact]\npatterns = [\"driver\"]");
    editor.notify("textDocument/didSave", json!({"textDocument": {"uri": editor.uri}}));
    let new_path = editor::path(&editor.ask("definition")["uri"]);
    lacks(&std::fs::read_to_string(&new_path).unwrap(), "driver");
    assert!(!path.exists());
    editor.wait();
    assert!(!new_path.exists());
}

#[cfg(unix)]
#[test]
fn no_message_is_written_into_a_temporary_folder_that_is_in_the_site() {
    let site = site();
    site.write("static/tmp/keep.txt", "");
    let mut command = site.command(&["lsp"]);
    command.env("TMPDIR", site.path("static/tmp"));
    let mut editor = Editor::spawn(command);
    editor.request("initialize", json!({"capabilities": {}}));
    editor.open(&site.path(CASE), &format!("{}[msg 1]", super::FRONT));
    let at = json!({"textDocument": {"uri": editor.uri}, "position": {"line": 5, "character": 2}});
    has(&editor.request("textDocument/definition", at)["error"].to_string(), "set `TMPDIR`");
    assert_eq!(files_in(&site.path("static")).len(), 1);
}

#[test]
fn references_are_all_that_cite_the_message_saved_or_not() {
    let site = site();
    site.write("content/cases/b.md", "---\r\ndraft: true\r\n---\r\n🔥 [msg gpu:3-5], not [msg gpu:6].");
    site.write("content/incidents/c.md", "---\ntranscript: gpu\ntimeline:\n  - msg: 4\n---\n");
    let mut editor = Editor::on_case(&site, "See [msg ‸4], not [msg net:1].");
    let mut places = Vec::new();
    for found in
        editor.ask_with("references", json!({"context": {"includeDeclaration": true}})).as_array().unwrap()
    {
        let (name, range) = (editor::path(&found["uri"]).file_name().unwrap().to_owned(), &found["range"]);
        let (start, end) = (&range["start"], &range["end"]);
        places.push(format!(
            "{}:{}:{}-{}",
            name.display(),
            start["line"],
            start["character"],
            end["character"]
        ));
    }
    assert_eq!(places, ["a.md:5:4-11", "b.md:3:3-16", "c.md:3:9-10"]);
}
