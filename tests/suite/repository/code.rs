//! A case's files and commits, and its links into the repository.

use std::fs;

use serde_json::{Value, json};

use super::{CASE, call, commit, commits, edit, fix, git, repository, write_case};
use crate::site::{Site, files_in, has, lacks};

const HOSTED: &str = "title = \"Test\"\n[repository]\nurl = \"https://example.org/shop.git\"\n";
const PAGE: &str = "kb/public/cases/pool/index.html";

fn built(site: &Site) -> Value {
    site.build();
    serde_json::from_str::<Value>(&site.read("kb/public/archive.json")).unwrap()["cases"][0].take()
}

#[test]
fn files_and_commits_come_from_front_matter_and_cited_messages() {
    let site = repository();
    site.write("kb/site.toml", HOSTED);
    let messages =
        [fix(), commits("abc1234"), edit("/home/dev/shop/README.md", "a", "b"), commits("fed4321")];
    write_case(&site, &messages, "files: [./docs/a b.md]\ncommit: 0012e45", "Fixed in [msg 1-2].");
    let case = built(&site);
    assert_eq!(case["files"], json!(["docs/a b.md", "src/pool.py"]));
    assert_eq!(case["commits"], json!(["0012e45", "abc1234"]));
    for url in ["blob/HEAD/docs/a%20b.md", "blob/HEAD/src/pool.py", "commit/abc1234"] {
        has(&site.read(PAGE).replace("&#x2F;", "/"), &format!("href=\"https://example.org/shop/{url}\""));
    }
    has(&site.run(&["search", "src/pool.py", "--type", "case"]).exits(0).stdout, "The pool hangs");

    fs::remove_file(site.path("src/pool.py")).unwrap();
    assert_eq!(built(&site)["files"], json!(["docs/a b.md"]));
    lacks(&site.read(PAGE), "blob/HEAD/src/pool.py");
}

#[test]
fn nothing_outside_the_repository_is_taken_for_its_file() {
    let site = repository();
    site.write(".claude/settings.json", "{}");
    let outside = [
        "/home/dev/other/README.md",
        "/home/dev/.claude/settings.json",
        "/home/dev/shop/../README.md",
        "../README.md",
    ];
    for path in outside {
        write_case(&site, &[edit(path, "a", "b")], "", "See [msg 1].");
        assert_eq!(built(&site)["files"], json!([]), "{path}");
        write_case(&site, &[edit(path, "a", "b"), fix()], "", "See [msg 1-2].");
        assert_eq!(built(&site)["files"], json!(["src/pool.py"]), "{path}");
    }
    write_case(&site, &[fix()], "files: [/etc/hosts, ../x]\ncommit: soon", "");
    assert_eq!(site.run(&["check", "--strict"]).exits(0).codes(), ["ignored-value"; 3]);
    assert_eq!((&built(&site)["files"], &built(&site)["commits"]), (&json!([]), &json!([])));
}

#[test]
fn only_what_was_done_here_counts() {
    let site = repository();
    let mut refused = edit("/home/dev/shop/README.md", "a", "b");
    refused["parts"][0]["status"] = json!("error");
    let report = "[main abc1234] Try it";
    let messages = [
        fix(),
        refused,
        call("Bash", json!({"command": "cd /tmp/trial && git commit -m 'Try it'"}), report),
        call("Bash", json!({"command": "git init && git commit -m 'Try it'"}), report),
        call("Bash", json!({"command": "cat notes.txt"}), report),
    ];
    write_case(&site, &messages, "", "See [msg 1-5].");
    let case = built(&site);
    assert_eq!((&case["files"], &case["commits"]), (&json!(["src/pool.py"]), &json!([])));
}

#[test]
fn paths_of_windows_and_of_patches_are_matched() {
    let site = repository();
    let patch = |text: &str| call("apply_patch", json!({"input": text}), "");
    for message in [
        edit("C:\\work\\shop\\src\\pool.py", "a", "b"),
        patch("*** Begin Patch\n*** Update File: src/pool.py\n@@\n-a\n+b\n*** End Patch"),
        patch("--- a/src/pool.py\n+++ b/src/pool.py\n@@\n-a\n+b\n"),
    ] {
        write_case(&site, &[message], "", "See [msg 1].");
        assert_eq!(built(&site)["files"], json!(["src/pool.py"]));
    }
}

#[test]
fn a_build_is_the_same_whatever_the_history() {
    let site = repository();
    site.write("src/old.py", "old");
    write_case(&site, &[fix(), edit("/home/dev/shop/src/old.py", "a", "b")], "", "See [msg 1-2].");
    commit(&site, 2);
    git(&site, "rm -q src/old.py");
    site.build();
    let with_history = files_in(&site.path("kb/public"));
    fs::remove_dir_all(site.path(".git")).unwrap();
    git(&site, "init -q");
    site.run(&["build", "--no-cache"]).exits(0);
    assert_eq!(files_in(&site.path("kb/public")), with_history);
}

#[test]
fn a_link_to_a_file_of_the_repository_is_code_or_leads_to_its_host() {
    let site = repository();
    site.write(CASE, "See [the pool](../../../src/pool.py#L2).");
    site.run(&["build", "--strict"]).exits(0);
    has(&site.read(PAGE).replace("&#x2F;", "/"), "<code title=\"src/pool.py\">the pool</code>");

    site.write("kb/site.toml", HOSTED).run(&["build", "--strict"]).exits(0);
    has(
        &site.read(PAGE).replace("&#x2F;", "/"),
        "href=\"https://example.org/shop/blob/HEAD/src/pool.py#L2\"",
    );
    assert!(!files_in(&site.path("kb/public")).keys().any(|path| path.ends_with(".py")));

    site.write("../secret", "")
        .write(CASE, "[a](../../../src/gone.py) [b](../../../../secret) [c](../../../.git/HEAD)");
    assert_eq!(site.run(&["check"]).codes(), ["dead-link"; 3]);
}

#[test]
fn a_hosts_address_may_have_any_shape_but_no_password() {
    let site = repository();
    write_case(&site, &[fix()], "", "See [msg 1].");
    let settings =
        |line: &str| site.write("kb/site.toml", format!("title = \"Test\"\n[repository]\n{line}\n"));
    settings("file_url = \"https://example.org/src/main/{path}\"").build();
    has(&site.read(PAGE).replace("&#x2F;", "/"), "https://example.org/src/main/src/pool.py");
    settings("url = \"https://me:pw@example.org/shop\"").run(&["check"]).exits(1).says("may not have a user");
    settings("commit_url = \"https://example.org/c\"").run(&["check"]).exits(1).says("needs `{commit}`");
}

#[test]
fn a_draft_lists_its_files_and_commits() {
    let site = repository();
    write_case(&site, &[fix(), edit("/home/dev/shop/scratch.py", "a", "b"), commits("12e4567")], "", "");
    site.run(&["new", "Draft", "--from", "chat"]).exits(0);
    has(&site.read("kb/content/cases/draft.md"), "files:\n  - \"src/pool.py\"\ncommits:\n  - \"12e4567\"\n");
    site.run(&["check", "--strict"]).exits(0);
}
