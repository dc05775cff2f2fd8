//! `check --fix`.

use serde_json::json;

use crate::lsp::site;
use crate::site::{Site, lacks};

const CASE: &str = "content/cases/a.md";
const FRONT: &str = "---\ntranscript: gpu\n---\n";
const MISPLACED: &str = "It read \"a page fault in the driver\" [msg 20].";

#[track_caller]
fn is_left_alone(site: &Site, text: &str) {
    site.write(CASE, text);
    let run = site.run(&["check", "--fix"]);
    assert!(!run.codes().is_empty(), "no finding in {text}");
    lacks(&run.stderr, "Fixed");
    assert_eq!(site.read(CASE), text);
}

#[test]
fn sure_fixes_are_made_and_printed_and_no_other_byte_changes() {
    let site = site();
    let text = |number: u32| {
        let body = format!(
            "🔥 It read \"a page fault in the driver\" [msg {number}].\n\n\
             On-call wrote \"page fault in the driver every night\" ([message {number}](msg:{number})).\n"
        );
        format!("\u{feff}{FRONT}{body}").replace('\n', "\r\n")
    };
    site.write(CASE, text(20)).write("content/cases/b.md", text(20));
    site.run(&["check", "--fix", "--strict", CASE])
        .exits(0)
        .says("Fixed content/cases/a.md:4:45: Cite msg 4 in place of msg 20\n")
        .says("no problems");
    assert_eq!([CASE, "content/cases/b.md"].map(|path| site.read(path)), [text(4), text(20)]);
    lacks(&site.run(&["check", "--fix", CASE]).exits(0).stderr, "Fixed");
}

#[test]
fn what_has_no_one_sure_answer_is_left_and_so_are_quoted_words() {
    let site = site();
    let twice = json!({"role": "user", "text": "The lease is lost on every restart of disk_sda1."});
    site.transcript("twice", [twice.clone(), json!({"role": "user", "text": "Other words."}), twice]);
    for body in [
        // Words of a quotation, or lines of a block.
        "It read \"a page error in the driver\" [msg 4].",
        "It said \"I … reproduce the failure\" [msg 3].",
        "It read \"`amdgpu_ring_timeuot` on queue 3\" [msg 2].",
        "The log has 'an `amdgpu_ring_timeuot` on queue' [msg 2].",
        "It printed [msg 2]:\n\n```\nAMD-Vi: Event logged IO_PAGE_FAULT domain=0x000a\namdgpu_ring_timeout on queue 7\n```",
        // Two messages have the words, or one in another transcript.
        "It read \"lease is lost on every restart\" [msg twice:2].",
        "It read \"the switch drops jumbo frames\" [msg 3].",
        // The citation is right for another claim, or two claims want different messages.
        "It read \"the training job hangs\" and \"a page fault in the driver\" [msg 1].",
        "It read \"the training job hangs\" and \"a page fault in the driver\" [msg 20].",
        // The new message would contradict the speaker.
        "The user wrote \"reproduce the failure on the spare host\" [msg 1].",
        // The citation may stand behind other words, or is itself some of the author's words.
        "The disk was cleared [msg 20], although it read \"a page fault in the driver\".",
        "It rebooted and printed \"a page fault in the driver\" [msg 20].",
        "It was rebooted. It read \"a page fault in the driver\". [msg 20]",
        "Message 20 read \"a page fault in the driver\".",
        // The author may mean a misspelt name, and a name is too little to move a citation by.
        "The bug was the misspelt `amdgpu_ring_timeuot` [msg 2].",
        "It ran `make check` [msg 3].",
        // A range, and a name that may be another thing.
        "It read \"a page fault in the driver\" [msg 20-22].",
        "The log has `disk_sdb1` [msg twice:1].",
    ] {
        is_left_alone(&site, &format!("{FRONT}{body}\n"));
    }
}

#[test]
fn a_fix_publishes_no_message() {
    let site = site();
    site.settings("[transcripts]\npublish = \"cited\"");
    is_left_alone(&site, &format!("{FRONT}{MISPLACED}"));
}

#[test]
fn results_on_standard_output_are_of_the_fixed_site() {
    let site = site();
    site.write(CASE, format!("{FRONT}{MISPLACED}"));
    site.run(&["check", "--fix", "--stdin", CASE]).exits(2);
    assert_eq!(site.run(&["check", "--fix", "--format", "json"]).exits(0).says("Fixed").stdout, "[]\n");
}

#[cfg(unix)]
#[test]
fn a_file_keeps_its_permissions_and_its_link_and_a_read_only_one_is_refused() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let site = site();
    site.write("notes/a.md", format!("{FRONT}{MISPLACED}")).write("content/cases/b.md", "B.");
    symlink(site.path("notes/a.md"), site.path(CASE)).unwrap();
    let set_mode = |mode| std::fs::set_permissions(site.path(CASE), PermissionsExt::from_mode(mode)).unwrap();

    set_mode(0o440);
    site.run(&["check", "--fix"]).exits(2).says("cannot fix `content/cases/a.md`: it is read-only");
    set_mode(0o640);
    site.run(&["check", "--fix", CASE]).exits(0).says("Fixed");
    assert!(site.path(CASE).is_symlink() && site.read("notes/a.md").ends_with("[msg 4]."));
    assert_eq!(site.path(CASE).metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
