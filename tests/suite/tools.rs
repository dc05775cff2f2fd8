//! Tool calls, their output and pictures on a transcript's page.

use serde_json::{Value, json};

use crate::html::{attributes, message, resolve, text, texts};
use crate::logs::{PNG, PNG_BASE64, with};
use crate::site::{Site, has, lacks};

const PAGE: &str = "transcripts/chat/0/";

fn built(part: Value) -> Site {
    let site = Site::new();
    site.transcript("chat", [json!({"role": "assistant", "parts": [part]})]).build();
    site
}

fn call(name: &str, input: Value, rest: Value) -> String {
    message(&built(with(json!({"type": "tool", "name": name, "input": input}), rest)), "chat", 1)
}

/// The words that show before anything is unfolded.
fn unfolded(html: &str) -> String {
    let folded = regex::Regex::new("(?s)</summary>.*?</details>").unwrap();
    text(&folded.replace_all(html, " "))
}

#[test]
fn a_shell_call_shows_its_command_output_and_exit_status() {
    for (name, input) in [
        ("Bash", json!({"command": "make all"})),
        ("exec_command", json!({"cmd": "make all"})),
        ("shell", json!({"command": ["bash", "-lc", "make all"]})),
    ] {
        let html = call(name, input, json!({"output": "**no** <rule>", "exit": 2}));
        assert_eq!(texts(&html, "pre"), ["make all", "**no** <rule>"]);
        has(&unfolded(&html), "exit 2");
    }
}

#[test]
fn an_edit_and_a_patch_show_as_diffs() {
    let edit = json!({"file_path": "a.c", "old_string": "same\nold\n", "new_string": "same\nnew\n"});
    let patch = json!("*** Begin Patch\n*** Update File: a.c\n@@\n same\n-old\n+new\n*** End Patch");
    for html in [call("Edit", edit, json!({})), call("apply_patch", patch, json!({}))] {
        has(&unfolded(&html), "a.c");
        has(&unfolded(&html), "same -old +new");
    }
}

#[test]
fn a_read_shows_its_path_and_folds_the_file() {
    let html = call("read", json!({"filePath": "src/a.c"}), json!({"output": "int main"}));
    has(&unfolded(&html), "src/a.c");
    lacks(&unfolded(&html), "int main");
    has(&text(&html), "int main");
}

#[test]
fn a_write_shows_the_file_and_not_its_json() {
    let html = call("Write", json!({"file_path": "a.txt", "content": "one\n\"two\""}), json!({}));
    assert_eq!(texts(&html, "pre"), ["one \"two\""]);
}

#[test]
fn a_todo_list_shows_each_item_with_its_state() {
    let todos =
        json!([{"content": "Bisect", "status": "completed"}, {"content": "Fix", "status": "in_progress"}]);
    let html = call("TodoWrite", json!({"todos": todos}), json!({}));
    assert_eq!(texts(&html, "li"), ["completed: Bisect", "in progress: Fix"]);
}

#[test]
fn a_question_shows_its_options_and_the_answer_unfolded() {
    let input = json!({"questions": [{"question": "Which host?", "options": [{"label": "Staging"}, {"label": "Live"}]}]});
    let shown = unfolded(&call("question", input, json!({"answers": [["My laptop"]]})));
    ["Which host?", "Staging", "Live", "My laptop"].iter().for_each(|words| has(&shown, words));
}

#[test]
fn any_other_input_shows_as_json() {
    for name in ["lookup", "Edit"] {
        assert_eq!(texts(&call(name, json!({"depth": 2}), json!({})), "pre"), ["{ \"depth\": 2 }"]);
    }
}

#[test]
fn colours_and_progress_lines_are_resolved() {
    let html = call("run", Value::Null, json!({"output": "10%\r99%\rdone\n\x1b[31mFAILED\x1b[0m now"}));
    assert_eq!(texts(&html, "pre"), ["done FAILED now"]);
    has(&html, ">FAILED</span> now");
}

fn numbered_lines(count: usize) -> String {
    (1..=count).map(|number| format!("line {number}.\n")).collect()
}

#[test]
fn long_output_is_folded_between_its_start_and_its_end() {
    let html = call("run", Value::Null, json!({"output": numbered_lines(100)}));
    ["line 1.", "line 100."].iter().for_each(|line| has(&unfolded(&html), line));
    lacks(&unfolded(&html), "line 50.");
    has(&text(&html), "line 50.");
}

#[test]
fn reasoning_is_folded_and_a_sites_own_template_has_its_start_and_its_end() {
    let site = built(json!({"type": "reasoning", "text": numbered_lines(100)}));
    lacks(&unfolded(&message(&site, "chat", 1)), "line 50.");
    let template = "{% set part = messages[0].parts[0] %}{{ part.start }} {{ part.end }}";
    site.write("templates/messages.html", template).build();
    let page = site.page("transcripts/chat/0/");
    ["line 1.", "line 100."].iter().for_each(|line| has(&page, line));
    lacks(&page, "line 50.");
}

#[test]
fn the_whole_of_a_50000_line_output_is_in_a_redacted_side_file() {
    let output = numbered_lines(50_000);
    let site =
        built(json!({"type": "tool", "name": "run", "output": output.replace("line 25000.", "10.1.2.3")}));
    let html = message(&site, "chat", 1);
    assert!(html.len() < 10_000);
    has(&text(&html), "line 50000.");
    let href = attributes(&html, "href").into_iter().find(|href| href.ends_with(".txt")).unwrap();
    let whole = site.read(&format!("public/{}", resolve(PAGE, &href)));
    assert!(
        whole.trim_start_matches('\u{feff}') == output.replace("line 25000.", "‹redacted:private-address:1›")
    );
}

fn with_picture(settings: &str, mime: &str, data: &str) -> Site {
    let site = Site::new();
    let log = json!([{"role": "user", "content": [{"type": "image", "source": {"media_type": mime, "data": data}}]}]);
    site.settings(settings).write("content/transcripts/chat.json", log.to_string()).build();
    site
}

#[test]
fn a_picture_is_withheld_with_a_note_that_says_why() {
    let site = with_picture("", "image/png", PNG_BASE64);
    has(&text(&message(&site, "chat", 1)), "Pictures cannot be redacted");
    for (path, content) in site.output() {
        assert!(content != PNG && !String::from_utf8_lossy(&content).contains(PNG_BASE64), "{path}");
    }
}

#[test]
fn a_published_picture_is_a_file_that_loads_lazily() {
    let site = with_picture("[transcripts]\nimages = true", "image/png", PNG_BASE64);
    let html = message(&site, "chat", 1);
    assert_eq!(attributes(&html, "loading"), ["lazy"]);
    assert_eq!(site.output()[&resolve(PAGE, &attributes(&html, "src")[0])], PNG);
}

#[test]
fn an_svg_is_never_published_whatever_it_claims_to_be() {
    let site = with_picture("[transcripts]\nimages = true", "image/png", "PHN2Zy8+");
    assert_eq!(attributes(&message(&site, "chat", 1), "src"), [""; 0]);
}
