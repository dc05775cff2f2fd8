//! Importing onto what releases wrote: the first from logs that it misread, and in `size-keys-*` the
//! second, whose keys are of today's kind. Users have such files: if a test here fails, change the code
//! and never the fixtures.

use serde_json::Value;

use super::{STORED, delete, edit};
use crate::logs::{messages, outline};
use crate::site::{Run, Site, files_in, has, lacks};

/// A site with the fixture `name` stored as `chat`, and its source outside.
fn site_with(name: &str) -> Site {
    let site = Site::new();
    let folder =
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suite/fixtures/released").join(name);
    for (path, content) in files_in(&folder) {
        site.write(&if path == "stored.jsonl" { STORED.to_owned() } else { format!("../{path}") }, content);
    }
    site
}

#[track_caller]
fn import_again(site: &Site) -> Run {
    site.run(&["import", "../log.jsonl", "--name", "chat"]).exits(0)
}

#[test]
fn no_number_moves_and_a_further_import_changes_nothing() {
    let first = ["claude", "codex", "cursor", "early-result", "gemini", "opencode", "responses", "share"];
    for name in first.into_iter().chain(["size-keys-claude", "size-keys-codex", "size-keys-text"]) {
        let site = site_with(name);
        let identities = || -> Vec<_> {
            messages(&site, "chat")
                .iter()
                .map(|message| ["number", "id", "time"].map(|key| message[key].clone()))
                .collect()
        };
        let before: Vec<[Value; 3]> = identities();
        import_again(&site).says("(0 new");
        assert_eq!(identities(), before, "{name}");
        let once = site.read(STORED);
        import_again(&site).says("(0 new)");
        assert_eq!(site.read(STORED), once, "{name}");
    }
}

#[test]
fn what_was_stored_empty_is_filled_in() {
    let site = site_with("share");
    import_again(&site);
    assert_eq!(
        outline(&site, "chat"),
        [
            "1 user: The job never ends.",
            "2 assistant: `SIGSTOP`?",
            "3 user: 0x13",
            "4 assistant: It was stopped."
        ]
    );

    let site = site_with("opencode");
    import_again(&site);
    assert_eq!(outline(&site, "chat")[1], "2 assistant: A lock is held.");
    assert_eq!(messages(&site, "chat")[2]["error"], "The quota ran out.");
}

#[test]
fn cursors_lines_that_are_no_messages_keep_the_numbers_that_they_got() {
    let site = site_with("cursor");
    let more = crate::logs::cursor::says("user", "Thanks.");
    site.write("../log.jsonl", format!("{}{more}\n", site.read("../log.jsonl")));
    import_again(&site);
    assert_eq!(
        outline(&site, "chat"),
        [
            "1 user: The job never ends.",
            "2 assistant: Shell -> unrecorded",
            "3 system: unknown turn_ended",
            "4 user: 0x13",
            "5 assistant: It was stopped.",
            "6 system: unknown turn_ended",
            "7 user: Thanks."
        ]
    );
}

#[test]
fn what_was_cut_short_doubled_or_marked_wrongly_is_put_right() {
    let site = site_with("claude");
    import_again(&site);
    assert_eq!(
        outline(&site, "chat"),
        [
            "1 user: Read @notes.txt and test. | injected port 80 is taken",
            "2 assistant: Bash -> first\nlast swordfish",
            "3 assistant: One test fails.",
            "4 user (repeat):",
            "5 assistant: Bash -> The user doesn't want to proceed with this tool use.",
            "6 user: Stop."
        ]
    );
    assert_eq!(messages(&site, "chat")[4]["parts"][0]["status"], "declined");

    let site = site_with("gemini");
    import_again(&site);
    let stored = messages(&site, "chat");
    assert_eq!(
        [&stored[1]["parts"][1]["exit"], &stored[1]["parts"][1]["status"]],
        [&Value::Null, &"error".into()]
    );
    assert_eq!([&stored[2]["repeats"], &stored[3]["repeats"]], [1, 2]);
}

#[test]
fn a_message_that_was_edited_or_deleted_is_not_filled_in() {
    let site = site_with("claude");
    edit(&site, "Preview (first 2KB):\\nfirst", "Preview (first 2KB):\\n");
    edit(&site, "\"text\":\"Read @notes.txt and test.\"", "\"text\":\"Test.\"");
    import_again(&site);
    for cut in ["swordfish", "port 80", "@notes.txt"] {
        lacks(&site.read(STORED), cut);
    }

    let site = site_with("share");
    edit(&site, "{\"number\":3,\"role\":\"user\"", "{\"number\":3,\"role\":\"user\",\"text\":\"Mine.\"");
    delete(&site, 2);
    import_again(&site).says("(0 new");
    assert_eq!(
        outline(&site, "chat"),
        ["1 user: The job never ends.", "3 user: Mine.", "4 assistant: It was stopped."]
    );
}

#[test]
fn a_message_that_was_emptied_by_hand_stays_empty() {
    let site = site_with("opencode");
    edit(&site, ",\"text\":\"Why is it stuck?\"", "");
    import_again(&site);
    has(&site.read(STORED), "A lock is held.");
    lacks(&site.read(STORED), "stuck");
}

#[test]
fn a_change_that_an_older_key_cannot_place_is_reported() {
    let site = site_with("claude");
    site.write("../log.jsonl", site.read("../log.jsonl").replace("Stop.", "Stop. 0xff"));
    import_again(&site).says("stay as they are in case you edited them: `6`");
}

#[test]
fn a_result_that_came_before_its_call_moves_to_that_call() {
    let site = site_with("early-result");
    import_again(&site);
    assert_eq!(
        outline(&site, "chat")[1..3],
        ["2 assistant: I will look. | Look -> expired an hour ago", "3 assistant: It is stale."]
    );
}

#[test]
fn what_the_second_release_replaced_needlessly_is_restored() {
    let site = site_with("size-keys-claude");
    edit(&site, "Globex", "the client");
    import_again(&site).says("0 new, 1 completed message, 3 restored messages");
    assert_eq!(
        outline(&site, "chat")[1..],
        [
            "2 assistant: Bash -> privateKey: Uint8Array",
            "3 assistant: It wants a Uint8Array, and gets a string.",
            "4 user: So the client must send a ‹redacted:secret:1›.",
            "5 assistant: Bash -> src/sign.ts"
        ]
    );
}

#[test]
fn a_message_with_no_id_stays_edited_or_deleted_though_less_of_it_is_redacted_now() {
    let site = site_with("size-keys-text");
    edit(&site, "Globex", "The client");
    delete(&site, 4);
    import_again(&site).says("(0 new");
    assert_eq!(
        outline(&site, "chat"),
        [
            "2 user: privateKey: Uint8Array",
            "3 assistant: The client sends no ‹redacted:secret:1›.",
            "5 assistant: Convert it to a Uint8Array.",
            "6 user: Thanks."
        ]
    );
}

#[test]
fn a_placeholder_under_a_key_of_the_first_release_is_never_restored() {
    let site = site_with("claude");
    edit(&site, "@notes.txt", "‹redacted:secret:1›");
    for _ in 0..2 {
        import_again(&site);
        has(&outline(&site, "chat")[0], "Read ‹redacted:secret:1› and test.");
    }
}

#[test]
fn a_goal_that_was_stored_within_its_wrapper_keeps_its_number() {
    let site = site_with("codex-goal");
    import_again(&site).says("(0 new");
    let stored = outline(&site, "chat");
    assert!(stored[0].starts_with("1 user: injected <") && stored[0].ends_with("| Make \"sync\" pass"));
}

#[test]
fn calls_that_were_stored_without_their_endings_get_them() {
    let site = site_with("vscode");
    import_again(&site).says("(0 new");
    let parts = &messages(&site, "chat")[1]["parts"];
    assert_eq!(parts[1]["exit"], 2);
    assert_eq!(parts[2]["status"], "declined");
}
