//! Quick fixes, each applied to see that its finding goes.

use serde_json::{Value, json};

use super::editor::{Editor, each};
use super::{FRONT, site};

fn actions(editor: &mut Editor, text: &str) -> Vec<Value> {
    assert!(!editor.change(text).is_empty(), "no finding in {text}");
    editor.ask_with("codeAction", json!({"context": {"diagnostics": []}})).as_array().unwrap().clone()
}

/// The text after the fix whose title starts so, and the codes that it then gets.
#[track_caller]
fn apply(editor: &mut Editor, text: &str, title: &str) -> (String, Vec<String>) {
    let actions = actions(editor, text);
    let Some(action) = actions.iter().find(|action| action["title"].as_str().unwrap().starts_with(title))
    else {
        panic!("no `{title}` among {:?} for {text}", each(&actions, "title"))
    };
    assert_eq!(action["diagnostics"].as_array().unwrap().len(), 1);
    let fixed = editor.edited(&action["edit"]["changes"][&editor.uri][0]);
    let left = editor.change(&fixed);
    (fixed, each(&left, "code").into_iter().map(str::to_owned).collect())
}

#[track_caller]
fn fixes(editor: &mut Editor, title: &str, body: &str, fixed: &str) {
    assert_eq!(apply(editor, &format!("{FRONT}{body}"), title), (format!("{FRONT}{fixed}"), Vec::new()));
}

#[test]
fn a_citation_of_any_form_moves_to_the_message_that_has_the_words() {
    let site = site();
    let mut editor = Editor::on_case(&site, "");
    for (wrong, right) in [
        ("[msg 3]", "[msg 4]"),
        ("[msg gpu:10-12]", "[msg gpu:4]"),
        ("<msg id=\"3\">", "<msg id=\"4\">"),
        ("in message 3", "in message 4"),
        ("in [step 3](msg:3 \"3\")", "in [step 3](msg:4 \"3\")"),
        ("[msg net:1]", "[msg gpu:4]"),
    ] {
        let [body, fixed] =
            [wrong, right].map(|citation| format!("🔥 It read \"a page ‸fault in the driver\" {citation}."));
        fixes(&mut editor, "Cite msg 4", &body, &fixed.replace('‸', ""));
    }
    let other = "It read \"the switch drops jumbo frames\"";
    fixes(
        &mut editor,
        "Cite msg net:1",
        &format!("{} [msg 3].", other.replace("sw", "‸sw")),
        &format!("{other} [msg net:1]."),
    );
    fixes(&mut editor, "Cite msg 2", "It ran `dmesg ‸| tail` [msg 3].", "It ran `dmesg | tail` [msg 2].");
    fixes(
        &mut editor,
        "Cite msg 4 as well",
        "It read \"the training job hangs\" and \"a page ‸fault in the driver\" [msg 1].",
        "It read \"the training job hangs\" and \"a page fault in the driver\" [msg 1, 4].",
    );
}

#[test]
fn a_misquotation_or_a_wrong_name_gives_way_to_the_real_one() {
    let site = site();
    let mut editor = Editor::on_case(&site, "");
    for (title, body, fixed) in [
        (
            "Quote",
            "It read \"a page ‸error in the driver,\" [msg 4].",
            "It read \"a page fault in the driver,\" [msg 4].",
        ),
        (
            "Quote",
            "It read \"**a** page ‸fault in the kernel\" [msg 4].",
            "It read \"a page fault in the driver\" [msg 4].",
        ),
        (
            "Quote",
            "It said \"I … ‸reproduce the failure\" [msg 3].",
            "It said \"I can't reproduce the failure\" [msg 3].",
        ),
        (
            "Quote",
            "It read \"There is a ‸page … the kernel every night\" [msg 4].",
            "It read \"There is a page … the driver every night\" [msg 4].",
        ),
        (
            "Quote",
            "It read \"with the ‸key and retry the upload\" [msg 5].",
            "It read \"with … and retry the upload\" [msg 5].",
        ),
        (
            "Quote",
            "It began [msg 1]:\n\n> The training ‸run hangs\n> after an hour.\n",
            "It began [msg 1]:\n\n> The training job hangs after an hour.\n",
        ),
        (
            "Write",
            "The log has `amdgpu_ring_‸timeuot` [msg 2].",
            "The log has `amdgpu_ring_timeout` [msg 2].",
        ),
        (
            "Write",
            "It printed [msg 2]:\n\n```\nAMD-Vi: Event logged IO_PAGE_FAULT domain=0x000a\namdgpu_ring_timeout ‸on queue 7\n```\n",
            "It printed [msg 2]:\n\n```\nAMD-Vi: Event logged IO_PAGE_FAULT domain=0x000a\namdgpu_ring_timeout on queue 3\n```\n",
        ),
    ] {
        fixes(&mut editor, title, body, fixed);
    }
    let invented = actions(&mut editor, &format!("{FRONT}It read \"bananas ‸ripen in the dark\" [msg 4]."));
    assert_eq!(each(&invented, "title"), ["Accept this quotation as it is"]);
}

#[test]
fn no_fix_breaks_the_front_matter() {
    let site = site();
    site.transcript(
        "net",
        [json!({"role": "user", "text": "The switch drops frames: jumbo ones, under load."})],
    );
    let mut editor = Editor::on_case(&site, "");
    let text = |summary: &str| format!("---\nsummary: {summary}\n---\n");
    let sentence = "It read “the switch ‸loses frames jumbo ones” [msg net:1]";
    assert_eq!(each(&actions(&mut editor, &text(sentence)), "title"), ["Accept this quotation as it is"]);
    let (fixed, left) = apply(&mut editor, &text(&format!("'{sentence}'")), "Quote");
    assert_eq!(
        (fixed, left),
        (text("'It read “The switch drops frames: jumbo ones” [msg net:1]'"), Vec::new())
    );
}

#[test]
fn accepting_takes_away_that_one_finding() {
    let site = site();
    let mut editor = Editor::on_case(&site, "");
    let two = "It read \"bananas ripen in the dark\" and \"plums ‸ripen in the sun\" [msg 4].";
    let (fixed, left) = apply(&mut editor, &format!("{FRONT}{two}"), "Accept");
    assert!(fixed.ends_with("sun\" <!-- allow quote-not-found --> [msg 4]."), "{fixed}");
    assert_eq!(left, ["quote-not-found"]);
    let found = editor.change(&fixed);
    assert_eq!(editor.marked(&found[0]), "bananas ripen in the dark");

    let block = "- It printed [msg 2]:\n\n  ```\n  AMD-Vi: Event logged IO_PAGE_FAULT domain=0x000a\n  amdgpu_ring_timeout on ‸queue 7\n  ```";
    fixes(
        &mut editor,
        "Accept",
        block,
        &format!("{}\n  <!-- allow block-differs -->", block.replace('‸', "")),
    );
    for text in [
        format!("{FRONT}The log has `amdgpu_ring_‸timeuot` [msg 2]."),
        format!("{FRONT}It began [msg 1]:\n\n> Bananas ‸ripen in\n> the dark.\n"),
        "---\ntranscript: gpu\ntimeline:\n  - { msg: 2, note: \"The log has `amdgpu_ring_‸timeuot`\" }\n---\n".into(),
    ] {
        assert_eq!(apply(&mut editor, &text, "Accept").1, [""; 0], "{text}");
    }
}

#[test]
fn a_fix_says_when_it_would_publish_a_message() {
    let site = site();
    site.settings("[transcripts]\npublish = \"cited\"\ncontext = 0");
    let mut editor = Editor::on_case(&site, "");
    let offered = actions(&mut editor, &format!("{FRONT}It read \"a page ‸fault in the driver\" [msg 20]."));
    assert_eq!(offered[0]["title"], "Cite msg 4 in place of msg 20, which publishes it");
    assert_eq!(offered[0]["isPreferred"], false);
}

#[test]
fn a_readers_disagreement_is_shown_and_can_be_accepted() {
    let site = site();
    site.write("content/cases/a.md", format!("{FRONT}It was rolled back [msg 4]."));
    crate::verify::dispute_all(&site);
    let mut editor = Editor::on_case(&site, "");
    let accepted = "It was rolled back [msg 4]. <!-- allow reader-disagrees -->";
    fixes(&mut editor, "Accept this sentence", "It was ‸rolled back [msg 4].", accepted);
}
