//! Whether a call failed has one answer, wherever it is shown.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::{Value, json};

use crate::html::{message, text};
use crate::logs::messages;
use crate::lsp::editor::Editor;
use crate::site::{Site, has, lacks};
use crate::skim::{calls, runs, user};

fn json_lines(site: &Site, arguments: &[&str]) -> Vec<Value> {
    let output = site.run(arguments).exits(0).stdout;
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Builds a site that has the transcript `log`, and holds every view of that to one answer. Gives the
/// numbers of the messages in which something failed.
pub fn agreed_failures(site: &Site) -> BTreeSet<u64> {
    site.build();
    let kept = json_lines(site, &["show", "log", "--failed", "--brief", "--json"]);
    let failures: BTreeSet<_> = kept.iter().map(|message| message["number"].as_u64().unwrap()).collect();
    let briefs = json_lines(site, &["show", "log", "--brief", "--json"]);
    let last = briefs.last().unwrap()["number"].as_u64().unwrap();

    assert_eq!(failures_on_pages(site, last), failures);
    has(&text(&site.page("transcripts/log/0/")), &format!("Errors {}", failures.len()));
    assert_eq!(failures_in_outlines(site, last), failures);
    assert_calls_agree(site, &briefs);
    failures
}

fn failures_on_pages(site: &Site, last: u64) -> BTreeSet<u64> {
    let failed = Regex::new(r#"<article class="[^"]*has-failure[^"]*" id="m(\d+)""#).unwrap();
    let mut numbers = BTreeSet::new();
    for first in (0..=last).step_by(100) {
        let page = site.page(&format!("transcripts/log/{first}/"));
        numbers.extend(failed.captures_iter(&page).map(|found| found[1].parse::<u64>().unwrap()));
    }
    numbers
}

fn failures_in_outlines(site: &Site, last: u64) -> BTreeSet<u64> {
    // An entry lists up to six messages, and gives more as a range.
    const STRETCH: u64 = 6;
    let mut numbers = BTreeSet::new();
    for first in (1..=last).step_by(STRETCH as usize) {
        let range = format!("log:{first}-{}", last.min(first + STRETCH - 1));
        let outline = &json_lines(site, &["show", &range, "--outline", "--json"])[0];
        for entry in outline["entries"].as_array().unwrap() {
            if entry["type"] == "failure" || entry["type"] == "stopped" {
                let list = entry["citation"].as_str().unwrap().trim_start_matches("[msg log:");
                let list = list.trim_end_matches(']').split(", ");
                numbers.extend(list.map(|number| number.parse::<u64>().unwrap()));
            }
        }
    }
    numbers
}

/// Holds the page, `review` and hover to `show --brief`, for each message that has just one call.
fn assert_calls_agree(site: &Site, briefs: &[Value]) {
    let mut lone_calls = Vec::new();
    for brief in briefs {
        let parts = brief["parts"].as_array().unwrap().iter();
        if let [call] = Vec::from_iter(parts.filter(|part| part["type"] == "tool"))[..] {
            lone_calls.push((brief["number"].as_u64().unwrap() as u32, call));
        }
    }
    let sentences = lone_calls.iter().map(|(number, _)| format!("See [msg log:{number}].\n\n"));
    site.write("content/cases/all.md", format!("# All\n\n{}", String::from_iter(sentences)));
    let review = site.run(&["review", "content/cases/all.md", "--format", "json"]).exits(0).stdout;
    let review: Vec<Value> = serde_json::from_str(&review).unwrap();
    assert_eq!(review.len(), lone_calls.len());
    let mut editor = Editor::with(site, json!({}));
    editor.open(&site.path("content/cases/all.md"), "");

    for ((number, call), sentence) in lone_calls.into_iter().zip(review) {
        let has_failed = call["failed"] == true;
        assert_eq!(
            message(site, "log", number).contains(" failed\"><p class=\"tool-head\">"),
            has_failed,
            "{number}"
        );
        assert_eq!(sentence["evidence"][0]["calls"][0]["passed"] == false, has_failed, "{number}");

        editor.change(&format!("[msg log:‸{number}]"));
        let hover = editor.ask("hover");
        let ending = hover["contents"]["value"].as_str().unwrap().rsplit('└').next().unwrap();
        if has_failed {
            has(ending, call["result"].as_str().unwrap());
        } else {
            assert!(
                !ending.starts_with(" failed") && !ending.contains("a failure in its output"),
                "{ending}"
            );
        }
    }
}

#[test]
fn every_view_has_the_same_failures() {
    let refused = |output: &str| calls(json!({"name": "edit", "status": "error", "output": output}));
    let site = Site::new();
    site.transcript(
        "log",
        [
            user("Why?"),
            runs("pytest | tail", 0, "E   assert 3 == 4\n1 failed, 3 passed in 0.1s"),
            runs("grep needle src", 1, "Exit code 1"),
            runs("grep -n 'a' src | head )", 1, "zsh: parse error near `)'"),
            runs("cat old.log", 0, "1 failed, 3 passed in 0.1s"),
            runs("mise run lint", 1, "[lint] ERROR task failed\npool.go:3:1: lease is unused\n1 issues:"),
            refused("<tool_use_error>Sibling tool call errored</tool_use_error>"),
            refused("<tool_use_error>File does not exist.</tool_use_error>"),
            calls(json!({"name": "bash", "input": {"command": "rm -r /srv"}, "status": "declined"})),
            json!({"role": "assistant", "kind": "aborted"}),
            runs("pytest", 0, "4 passed in 0.1s"),
        ],
    );
    assert_eq!(agreed_failures(&site), BTreeSet::from([2, 4, 6, 8, 10]));
    has(&text(&message(&site, "log", 2)), "exit 0, a failure in its output");
    has(&text(&message(&site, "log", 7)), "cancelled");
    let outline = site.run(&["show", "log", "--outline"]).stdout;
    has(&outline, "(exit 1)\n    pool.go:3:1: lease is unused\n");
    lacks(&outline, "Sibling");
    has(&site.run(&["show", "log:7", "--brief"]).stdout, "│ cancelled\n");
}

#[test]
fn the_error_is_found_in_the_redacted_output() {
    let token = format!("ghp_{}", "Zx81Qm47Lw93Tb62Hv05Kd38Rn71Yc24Pf59");
    let site = Site::new();
    site.transcript("log", [runs("./push", 1, &format!("using {token}\nfatal: {token} has expired\nbye"))]);
    has(&site.run(&["show", "log", "--brief"]).stdout, "│ exit 1: fatal: ‹redacted:");
    has(&site.run(&["show", "log", "--brief"]).stdout, "› has expired\n");
}

#[test]
fn a_return_code_is_the_status_of_the_command_before_it() {
    let turn = |command: &str, code: i64, output: &str| {
        [
            json!({"role": "assistant", "content": format!("Next:\n\n```bash\n{command}\n```")}),
            json!({"role": "user", "content": format!("<returncode>{code}</returncode>\n<output>\n{output}\n</output>")}),
        ]
    };
    let log =
        [turn("./load", 1, "9 rows are wrong"), turn("grep row data", 1, ""), turn("./load", 0, "done")];
    let site = Site::new();
    site.write("../log.json", json!(log.concat()).to_string());
    site.run(&["import", "../log.json", "--name", "log"]).exits(0);
    assert_eq!(agreed_failures(&site), BTreeSet::from([2]));
    has(
        &site.run(&["show", "log", "--outline"]).stdout,
        "failure: $ ./load (exit 1)\n    9 rows are wrong\n",
    );
    assert_eq!(messages(&site, "log")[1]["kind"], "synthetic");
}

#[test]
fn a_result_that_is_a_message_of_its_own_counts_once() {
    let call = json!({"type": "tool_use", "id": "a", "name": "bash", "input": {"command": "make"}});
    let result = json!({"type": "tool_result", "tool_use_id": "a", "is_error": true, "content": "no rule"});
    let log = json!([{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]);
    let site = Site::new();
    site.write("content/transcripts/log.json", log.to_string());
    assert_eq!(agreed_failures(&site), BTreeSet::from([1]));
}
