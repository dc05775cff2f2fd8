//! How an import treats the site's folder, and what it tells about files outside it.

use std::process::Stdio;

use super::{STORED, import, letters, numbered, stored_files, try_import, with_subagent};
use crate::logs::opencode::{export, says};
use crate::site::{Site, files_in, lacks};

#[test]
fn imports_at_the_same_time_all_take_effect() {
    let site = Site::new();
    let start = |letter: char| {
        let log = format!("../{letter}.json");
        let mut command =
            site.write(&log, letters(&letter.to_string())).command(&["import", &log, "--name", "chat"]);
        command.stderr(Stdio::null()).spawn().unwrap()
    };
    let imports: Vec<_> = "abcdefgh".chars().map(start).collect();
    for mut import in imports {
        assert!(import.wait().unwrap().success());
    }
    let mut stored: Vec<_> = numbered(&site).matches(char::is_alphabetic).map(str::to_owned).collect();
    stored.sort();
    assert_eq!(stored.concat(), "abcdefgh");
    assert_eq!(Vec::from_iter(files_in(&site.path("")).into_keys()), [STORED, "site.toml"]);
}

#[cfg(unix)]
#[test]
fn importing_again_keeps_the_files_mode() {
    use std::os::unix::fs::PermissionsExt;
    let site = Site::new();
    import(&site, &letters("a"), &[]);
    std::fs::set_permissions(site.path(STORED), PermissionsExt::from_mode(0o600)).unwrap();
    import(&site, &letters("ab"), &[]);
    assert_eq!(site.path(STORED).metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_transcript_that_was_moved_is_added_to_where_it_is() {
    let site = Site::new();
    import(&site, &export("ses_1", &[says("a", 1, "why?")]), &[]);
    site.write("content/transcripts/2026/chat.jsonl", site.read(STORED).replace("\"public_name\":true,", ""));
    std::fs::remove_file(site.path(STORED)).unwrap();
    for _ in 0..2 {
        import(&site, &with_subagent(&site), &[])
            .says("2026/chat.jsonl: 2 messages")
            .says("2026/chat--kid.jsonl");
        assert_eq!(stored_files(&site), ["2026/chat--kid.jsonl", "2026/chat.jsonl"]);
    }
    lacks(&site.read("content/transcripts/2026/chat.jsonl"), "public_name");
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_stays_and_its_target_is_added_to() {
    let site = Site::new();
    import(&site, &letters("a"), &[]);
    site.write("logs/chat.jsonl", site.read(STORED));
    std::fs::remove_file(site.path(STORED)).unwrap();
    std::os::unix::fs::symlink("../../logs/chat.jsonl", site.path(STORED)).unwrap();
    import(&site, &letters("ab"), &[]);
    assert!(site.path(STORED).is_symlink());
    assert_eq!(numbered(&site), "1a 2b");

    std::fs::remove_file(site.path("logs/chat.jsonl")).unwrap();
    try_import(&site, &letters("ab"), &[]).exits(2).says("cannot read");
}

#[test]
fn what_a_killed_import_left_is_cleared() {
    let site = Site::new();
    site.write("content/transcripts/.importA1b2C3", "half")
        .write("content/transcripts/.import-notes", "mine");
    site.write(".casebook-import-lock", "");
    import(&site, &letters("a"), &[]);
    assert_eq!(stored_files(&site), [".import-notes", "chat.jsonl"]);
}

#[test]
fn a_conversation_under_a_second_name_gets_a_warning() {
    for (log, other) in [
        (letters("ab"), letters("ab").replace("ses_1", "ses_2")),
        ("[user] a\n[user] b".into(), "[user] a\n[user] c".into()),
    ] {
        let site = Site::new();
        lacks(&import(&site, &log, &[]).stderr, "warning");
        site.run(&["import", "../log.json", "--name", "twin"]).exits(0).says("in the site as `chat` already");
        lacks(
            &site.write("../other.json", other).run(&["import", "../other.json"]).exits(0).stderr,
            "warning",
        );
    }
}

#[test]
fn a_refusal_does_not_speak_of_the_file_as_if_it_were_in_the_site() {
    for log in ["", "no log", "\0\0\0 binary"] {
        let run = try_import(&Site::new(), log, &[]).exits(1).says("help: ");
        for words in ["content/transcripts", "out of the site", "delete the file"] {
            lacks(&run.stderr, words);
        }
    }
}
