//! A site in `kb/` of a code repository.

mod code;
mod recall;
mod stale;

use std::fs;

use serde_json::{Value, json};

use crate::site::{Run, Site, has, lacks};

const POOL: &str = "def take():\n    timeout = 3\n    return connect(timeout)\n";
const FIXED: &str = "def take():\n    timeout = 30\n    return connect(timeout)\n";
const CASE: &str = "kb/content/cases/pool.md";

/// The scratch site's folder is the top of the repository.
fn repository() -> Site {
    let site = Site::new();
    fs::remove_file(site.path("site.toml")).unwrap();
    site.write("../home/.gitconfig", "[user]\nname = Test\nemail = test@example.org\n");
    site.write("src/pool.py", POOL).write("README.md", "The shop");
    site.write("kb/site.toml", "title = \"Test\"\n").write("kb/content/index.md", "Cases");
    git(&site, "init -q -b main");
    commit(&site, 1);
    site
}

#[track_caller]
fn git_on(site: &Site, day: u8, line: &str) -> String {
    let mut git = site.program("git");
    git.args(line.split(' '));
    git.env("GIT_COMMITTER_DATE", format!("2026-03-{day:02}T12:00:00Z"));
    Run::from(git.output().unwrap()).exits(0).stdout.trim().to_owned()
}

#[track_caller]
fn git(site: &Site, line: &str) -> String {
    git_on(site, 1, line)
}

/// Commits everything on that day of March, and gives the short ID.
fn commit(site: &Site, day: u8) -> String {
    git(site, "add -A");
    git_on(site, day, &format!("commit -q -m Day{day}"));
    git(site, "rev-parse --short HEAD")
}

fn call(name: &str, input: Value, output: &str) -> Value {
    json!({"role": "assistant", "parts": [{"type": "tool", "name": name, "input": input, "output": output}]})
}

fn edit(path: &str, old: &str, new: &str) -> Value {
    call("Edit", json!({"file_path": path, "old_string": old, "new_string": new}), "")
}

/// The edit that makes [`FIXED`] of [`POOL`].
fn fix() -> Value {
    edit("/home/dev/shop/src/pool.py", "    timeout = 3", "    timeout = 30")
}

fn commits(id: &str) -> Value {
    call(
        "Bash",
        json!({"command": "git commit -am 'Wait for the pool'"}),
        &format!("[work {id}] Wait for the pool"),
    )
}

/// Writes the transcript `chat`, and a case that cites it.
fn write_case(site: &Site, messages: &[Value], front: &str, text: &str) {
    site.write(
        "kb/content/transcripts/chat.jsonl",
        format!("{{\"casebook\":1}}\n{}", crate::logs::lines(messages)),
    );
    site.write(CASE, format!("---\ntitle: The pool hangs\ntranscript: chat\n{front}\n---\n{text}\n"));
}

#[test]
fn a_command_finds_the_repositorys_one_site_from_any_folder() {
    let site = repository();
    site.write(".gitignore", "/vendor/").write("vendor/kb/site.toml", "").write("vendor/kb/content/a.md", "");
    site.write("src/site.toml.d/x", "").write("tools/site.toml", "");
    Run::from(site.command(&["build"]).current_dir(site.path("src")).output().unwrap()).exits(0);
    assert!(site.path("kb/public/index.html").exists());

    site.run(&["init", "ops/kb"]).exits(0);
    site.run(&["check"]).exits(2).says("2 sites").says("--root kb").says("--root ops/kb");
}

#[test]
fn a_new_site_keeps_its_transcripts_out_of_searches_and_diffs() {
    let site = repository();
    site.run(&["init", "notes"]).exits(0).says("`notes/AGENTS.md`");
    has(&site.read("notes/AGENTS.md"), "`notes/content/transcripts/`");
    assert_eq!(site.read("notes/.ignore"), "/content/transcripts/\n");

    site.write("notes/content/transcripts/deep/a.jsonl", "timeout in a log\n");
    commit(&site, 2);
    for line in ["grep timeout", "show"] {
        lacks(&git(&site, line), "timeout in a log");
    }
}
