//! Shapes that each tool writes, and that are easy to misread.

mod accounts;
mod claude_code;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod damage;
mod gemini;
mod markdown;
mod opencode;
mod others;
mod pi;
mod threads;
mod unreadable;

use serde_json::Value;

use crate::logs::{lines, messages};
use crate::site::Site;

/// A site that has these records as the raw log `log`.
fn site_with(records: &[Value]) -> Site {
    let site = Site::new();
    site.write("content/transcripts/log.jsonl", lines(records));
    site
}

/// One field of every message of `log`, as a list.
#[track_caller]
fn field(site: &Site, key: &str) -> Value {
    messages(site, "log").iter().map(|message| message[key].clone()).collect()
}

/// Every call in a transcript.
#[track_caller]
fn calls(site: &Site, name: &str) -> Vec<Value> {
    let parts =
        messages(site, name).into_iter().flat_map(|message| message["parts"].as_array().cloned()).flatten();
    parts.filter(|part| part["type"] == "tool").collect()
}

/// Writes a case that quotes `words` from a message of `log`, and gives the codes that `check` reports.
#[track_caller]
fn quoting(site: &Site, words: &str, number: u32) -> String {
    site.write("content/cases/a.md", format!("It says \"{words}\" [msg log:{number}]."));
    site.run(&["check"]).exits(0).codes().join(" ")
}
