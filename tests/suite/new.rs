//! `casebook new`.

use serde_json::{Value, json};

use crate::logs::with;
use crate::site::{Site, has, lacks};
use crate::skim::{calls, edits, runs, says, user};

#[test]
fn a_new_case_is_a_draft_with_five_sections() {
    let site = Site::new();
    let run = site.run(&["new", "Pool hangs", "--incident", "outage"]).exits(0);
    assert_eq!(run.stdout.replace('\\', "/"), "content/cases/pool-hangs.md\n");
    let text = site.read("content/cases/pool-hangs.md");
    let headings: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("## ")).collect();
    assert_eq!(headings, ["Symptom", "Investigation", "Root cause", "Fix", "Lessons"]);
    site.build();
    assert_eq!(site.archive()["cases"], json!([]));
    site.run(&["build", "--drafts", "--strict"]).exits(0);
    assert_eq!(site.archive()["cases"][0]["incident"], "outage");
    assert!(site.archive()["cases"][0]["date"].is_string());
}

#[test]
fn any_title_survives() {
    for title in ["Bug #12: \"it\" hangs", "null", "true", "1.10", "[x] & *y*", "连接池", "Two  spaces"] {
        let site = Site::new();
        site.run(&["new", title]).exits(0);
        site.run(&["build", "--drafts", "--strict"]).exits(0);
        let built = site.archive()["cases"][0]["title"].as_str().unwrap().to_owned();
        assert!(built.split_whitespace().eq(title.split_whitespace()), "{built}");
    }
}

#[test]
fn the_prompts_and_failed_commands_of_the_range_are_cited() {
    let call = |command, exit| json!({"role": "assistant", "parts": [{"type": "tool", "name": "bash", "input": {"command": command}, "exit": exit}]});
    let prompt = |text| json!({"role": "user", "text": text});
    let compaction = json!({"role": "user", "kind": "compaction"});
    let site = Site::new();
    site.transcript(
        "t",
        [
            prompt("Before"),
            compaction,
            prompt("Why does it hang?"),
            call("ls", 0),
            call("make `x`", 2),
            prompt("After"),
        ],
    );
    site.run(&["new", "A", "--from", "t:2-5"]).exits(0);
    let text = site.read("content/cases/a.md");
    for part in ["subject: 3", "Why does it hang?", "make `x`", "exit status 2"] {
        has(&text, part);
    }
    site.run(&["build", "--drafts", "--strict"]).exits(0);
    let archive = site.archive();
    let cited = archive["cases"][0]["citations"].as_array().unwrap().iter().map(|place| &place["number"]);
    assert_eq!(cited.collect::<Vec<_>>(), [3, 5]);
}

/// The draft made from these messages, which must pass the strictest checks.
#[track_caller]
fn draft(messages: impl IntoIterator<Item = Value>) -> String {
    let site = Site::new();
    site.settings("timezone = \"Asia/Tokyo\"").transcript("t", messages);
    site.run(&["new", "A", "--from", "t"]).exits(0);
    assert_eq!(site.run(&["check", "--strict"]).exits(0).codes(), [""; 0]);
    site.read("content/cases/a.md")
}

#[test]
fn a_draft_has_the_error_the_commands_the_files_and_the_account() {
    let traceback = "Traceback (most recent call last):\n  File \"pool.py\", line 9\nKeyError: 'lease'";
    let text = draft([
        with(user("Why does the pool hang?"), json!({"time": "2026-03-09T23:00:00Z"})),
        calls(
            json!({"name": "read", "input": {"path": "gone.py"}, "status": "error", "output": "No such file"}),
        ),
        runs("pytset", 127, "bash: pytset: command not found"),
        runs("cd /srv/app && pytest", 1, &format!("collecting\n{traceback}\ndone")),
        edits("/srv/app/src/db/pool.py"),
        runs("pytest -q", 0, "4 passed in 0.1s"),
        says(
            "## Cause\n\nThe `lease` in [pool.py](/srv/app/pool.py) was **never** renewed.\n\n```py\nrenew()\n```",
        ),
    ]);
    for part in [
        "date: 2026-03-10\n",
        "  - { msg: 4, kind: symptom, note: \"`pytest` failed with exit status 1\" }\n  - { msg: 5, kind: fix }\n",
        &format!(
            "`pytest` failed with exit status 1 [msg 4]:\n\n```text\n{traceback}\n```\n\n## Investigation"
        ),
        "- `pytset` failed with exit status 127 [msg 3]:",
        "closing account [msg 7]:\n\n> **Cause**\n>\n> The `lease` in pool.py was **never** renewed.\n",
        "- `src/db/pool.py` [msg 5]\n\nAfter the last change, `pytest -q` passed [msg 6].",
    ] {
        has(&text, part);
    }
    lacks(&text, "gone.py");
    lacks(&text, "kind: root-cause");
}

#[test]
fn what_was_pasted_is_not_quoted_as_the_users_words() {
    let paste = "❯ ./deploy --all\nuploading\nerror: bucket is read-only";
    let text = draft([user(&format!("{paste}\n\nWhat went wrong here?")), user(paste), user("$ ls\na b")]);
    has(&text, "The user wrote: \"What went wrong here?\" [msg 1].");
    has(&text, "[msg 1]:\n\n```text\nerror: bucket is read-only\n```");
    has(&text, "The user sent `$ ls` [msg 3].");
    assert_eq!(text.matches("The user wrote").count(), 1);

    let text = draft([user("At night we get this error: upstream closed the connection early")]);
    has(&text, "\"At night we get this error:\" [msg 1]");
    has(&text, "```text\nupstream closed the connection early\n```");
}

#[test]
fn a_failure_that_an_edit_caused_is_not_the_symptom() {
    let text = draft([user("Add a flag"), edits("a.c"), runs("make", 2, "a.c:1:1: error: stray brace")]);
    let (symptom, rest) = text.split_once("## Investigation").unwrap();
    lacks(symptom, "stray brace");
    has(rest, "stray brace");
    lacks(&text, "kind: fix");
}

#[test]
fn a_draft_of_a_long_log_stays_short_and_says_where_the_rest_is() {
    let text = draft((1..=500).map(|number| user(&format!("Try plan number {number} next"))));
    has(&text, "casebook show t:42-500 --outline");
    lacks(&text, "[msg 42]");
}

#[test]
fn a_draft_passes_the_checks_whatever_the_prompts_hold() {
    let long_link = format!("Please read all of [the notes](https://example.org/{}) now", "x".repeat(200));
    let token = format!("ghp_{}", "aB3dE6gH9".repeat(4));
    let with_token = format!("Use the token {token} for this");
    let prompts = [
        "See [msg 999] and <msg id=998> and ![msg 997] please",
        "He said \"stop\" and “wait” for a while",
        "1. First of all, __init__ and ~~this~~ | that",
        "> > quoted from somewhere else entirely",
        "```sh\nmake -j8 all > log 2>&1\n```",
        "<script>alert(1)</script> &amp; a back\\slash here\\",
        "Look at message 2 and messages 3 through 4 again",
        "\u{1b}[31mred text in the prompt\u{1b}[0m",
        "wait.... what... is [this] thing[s] … here",
        "# 1. A heading with a number in it",
        "User: is this thing on at all?",
        "[one] [two] [three] [four]",
        "!!!",
        &long_link,
        &with_token,
        &"word ".repeat(100),
        &"连接池".repeat(100),
    ];
    let site = Site::new();
    site.transcript("t", prompts.map(|text| json!({"role": "user", "text": text})));
    site.run(&["new", "A", "--from", "t"]).exits(0);
    lacks(&site.read("content/cases/a.md"), &token);
    site.run(&["check", "--strict"]).exits(0);

    // The same texts as commands, errors, paths and accounts.
    let mut messages = Vec::new();
    for text in prompts {
        let (command, error) = (format!("./run {text}"), format!("error: {text}"));
        draft([runs(&command, 1, &error), edits(text), runs(&command, 0, ""), says(text)]);
        messages.push(says(text));
    }
    draft(messages);
}

#[test]
fn it_never_overwrites_or_takes_the_address_of_a_case() {
    for path in ["content/cases/a.md", "content/cases/a.txt", "content/cases/a/index.md"] {
        let site = Site::new();
        site.write(path, "Mine").run(&["new", "A"]).exits(2).says("exists already");
        assert_eq!(site.read(path), "Mine");
    }
}

#[test]
fn a_refusal_writes_nothing() {
    let site = Site::new();
    site.chat("t", 3);
    for arguments in [
        &["new", "?!"][..],
        &["new", "Index"],
        &["new", "A", "--incident", "?!"],
        &["new", "A", "--from", "gone:1-2"],
        &["new", "A", "--from", "t:7-9"],
    ] {
        site.run(arguments).exits(2);
        assert!(!site.path("content/cases").exists(), "{arguments:?}");
    }
}

#[test]
fn a_draft_does_not_quote_a_password_that_its_transcript_keeps_as_made_up() {
    let site = Site::new();
    let write = json!({"type": "tool", "name": "Write", "input": {"file_path": "seed.py", "content": "password = \"admin123\""}});
    let login = json!({"type": "tool", "name": "bash", "input": {"command": "DB_PASSWORD=admin123 ./login"},
        "output": "Error: login refused for password=admin123", "exit": 1});
    site.transcript("seed", [write, login].map(|call| json!({"role": "assistant", "parts": [call]})));
    has(&site.run(&["show", "seed:2"]).stdout, "admin123");

    site.run(&["new", "Login", "--from", "seed"]).exits(0);
    let text = site.read("content/cases/login.md");
    has(&text, "`DB_PASSWORD=‹redacted:password:1› ./login`");
    has(&text, "<!-- What was seen");
    lacks(&text, "admin123");
    site.run(&["check"]).exits(0).says("no problems");
}

#[test]
fn a_secret_in_the_title_is_not_in_the_files_name() {
    let site = Site::new();
    let run = site.run(&["new", "Timeouts from 10.4.0.7 at night"]).exits(0);
    assert_eq!(run.stdout.replace('\\', "/"), "content/cases/timeouts-from-at-night.md\n");
}

#[test]
#[cfg(unix)]
fn a_full_disk_leaves_no_file_behind() {
    let site = Site::new();
    let before = crate::site::files_in(&site.path(""));
    for arguments in ["new A", "init inner"] {
        // With the signal ignored, a write past the limit fails as it does on a full disk.
        let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {arguments}");
        let mut shell = std::process::Command::new("/bin/sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_casebook")]).current_dir(site.path("")).env_clear();
        shell.env("HOME", site.outside("home"));
        crate::site::Run::from(shell.output().unwrap()).exits(2).says("cannot write");
        assert_eq!(crate::site::files_in(&site.path("")), before);
    }
    site.run(&["init", "inner"]).exits(0);
    site.run(&["check", "--strict", "--root", "inner"]).exits(0).says("1 case");
}

/// The draft of a transcript of these messages, which must pass the checks of claims.
fn checked_draft(messages: impl IntoIterator<Item = Value>) -> String {
    let site = Site::new();
    site.settings("[checks]\nclaims = \"warn\"").transcript("t", messages);
    site.run(&["new", "A", "--from", "t"]).exits(0);
    site.run(&["check", "--strict"]).exits(0);
    site.read("content/cases/a.md")
}

#[test]
fn a_command_that_the_person_saw_fail_is_the_proof_of_the_fix() {
    let text = checked_draft([
        user("npm run lint fails, can you make it stop?"),
        edits("lint.json"),
        runs("make", 0, ""),
        runs("npm run lint", 0, "Checked 3 files."),
    ]);
    has(&text, "{ msg: 2, kind: fix }");
    has(&text, "After the last change, `npm run lint` passed [msg 4].");
    lacks(&text, "`make`");
}

#[test]
fn notes_and_commits_after_a_fix_are_not_taken_for_it() {
    let text = checked_draft([
        user("The pool hangs"),
        edits("pool.py"),
        runs("pytest", 0, "4 passed in 0.1s"),
        edits("CHANGELOG.md"),
        runs("git commit -am Fix", 1, "error: no name was given"),
        runs("git commit -am Fix", 0, ""),
        edits("/srv/.claude/projects/p/memory/MEMORY.md"),
    ]);
    has(&text, "{ msg: 2, kind: fix }");
    has(&text, "{ msg: 3, kind: evidence,");
    lacks(&text, "After the last change");
    lacks(&text, "MEMORY.md");
}

#[test]
fn a_continued_command_and_a_quoted_link_pass_the_checks() {
    let text = checked_draft([
        user("$ go run ./cmd/sync \\\n  --protocol v2"),
        says("The new test in [auth_test.go](/srv/app/auth_test.go) covers the refresh."),
    ]);
    has(&text, "go run ./cmd/sync \\`");
    has(&text, "> The new test in auth_test.go covers the refresh.");
}

#[test]
fn a_draft_of_a_thread_names_who_wrote_what() {
    let from = |author: &str, text| with(user(text), json!({"author": author}));
    let text = checked_draft([
        from("on-call", "The disk on the primary is full again"),
        from("database team", "It is the write-ahead log, I think"),
        from("# [msg 99] <b>", "Archiving has stopped since the upgrade"),
    ]);
    has(&text, "on-call wrote: \"The disk on the primary is full again\" [msg 1].");
    has(&text, "- database team wrote: ");
    lacks(&text, "The user");
}
