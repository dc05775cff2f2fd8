//! opencode, the Responses API, and what holds for every tool.

use rusqlite::{Connection, params};
use serde_json::{Value, json};

use super::{calls, site_with};
use crate::logs::opencode::{entry, export, flat};
use crate::logs::{claude, codex, gemini, messages, outline, with};
use crate::site::{Site, has, lacks};

fn exported(messages: &[Value]) -> Value {
    export("ses_1", messages).parse().unwrap()
}

#[test]
fn rows_of_content_come_by_ordinal_and_before_what_is_inline() {
    let site = Site::new();
    let database = Connection::open(site.outside("opencode.db")).unwrap();
    let schema = "CREATE TABLE session_v2 (id, title, parent_id, time_updated);
        CREATE TABLE session_message (id, session_id, type, seq, data);
        CREATE TABLE session_part (message_id, session_id, ordinal, type, call_id, data);
        INSERT INTO session_v2 VALUES ('ses_1', 'Slow', NULL, 0);";
    database.execute_batch(schema).unwrap();
    let reply = json!({"content": [{"type": "text", "text": "inline"}]}).to_string();
    database
        .execute("INSERT INTO session_message VALUES ('m', 'ses_1', 'assistant', 0, ?)", [reply])
        .unwrap();
    for ordinal in [10, 2] {
        let row = params![ordinal, json!({"text": format!("row {ordinal}")}).to_string()];
        database.execute("INSERT INTO session_part VALUES ('m', 'ses_1', ?, 'text', NULL, ?)", row).unwrap();
    }
    site.run(&["import", "../opencode.db", "--name", "slow"]).exits(0);
    assert_eq!(outline(&site, "slow"), ["1 assistant: row 2 | row 10 | inline"]);
}

#[test]
fn a_failed_turn_shows_its_error_with_no_new_number() {
    let failed = |message| flat("i", "idle", json!({"outcome": "failed", "error": {"message": message}}));
    let site = site_with(&[exported(&[
        flat("a", "user", json!({"text": "Why?"})),
        failed("no key"),
        flat("b", "assistant", json!({"content": [{"type": "text", "text": "So"}]})),
        failed("overloaded"),
    ])]);
    assert_eq!(outline(&site, "log"), ["1 user: Why?", "2 assistant (error): So"]);
    let errors: Value = messages(&site, "log").iter().map(|message| message["error"].clone()).collect();
    assert_eq!(errors, json!(["no key", "overloaded"]));
    site.build();
    has(&site.page("transcripts/log/0/"), "<p class=\"failure\">no key</p>");
}

#[test]
fn items_of_the_responses_api_are_calls_with_their_results() {
    let site = site_with(&[json!([
        {"role": "user", "content": "Load?"},
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Ask."}]},
        {"type": "function_call", "call_id": "c", "name": "uptime", "arguments": "{\"host\":\"a\"}"},
        {"type": "function_call_output", "call_id": "c", "output": "0.4"},
        {"type": "mcp_call", "name": "ping", "arguments": "{}", "error": "down"},
    ])]);
    assert_eq!(
        outline(&site, "log")[1..],
        [
            "2 assistant: reasoning Ask.",
            "3 assistant: uptime -> 0.4",
            "4 tool: uptime -> 0.4",
            "5 assistant: ping -> down"
        ]
    );
    assert_eq!(calls(&site, "log")[0]["input"], json!({"host": "a"}));
}

#[test]
fn a_call_that_the_person_declined_is_no_failure() {
    let by_claude = "The user doesn't want to proceed with this tool use. The tool use was rejected.";
    let refusal =
        json!([{"type": "tool_result", "tool_use_id": "c", "content": by_claude, "is_error": true}]);
    let by_gemini = json!([{"functionResponse": {"response": {"error": "[Operation Cancelled] Reason: User denied execution."}}}]);
    let cancelled = json!({"toolCalls": [{"name": "replace", "status": "cancelled", "result": by_gemini}]});
    let by_opencode =
        json!({"status": "error", "error": "The user rejected permission to use this specific tool call."});
    let ended =
        codex::record("event_msg", json!({"type": "exec_command_end", "call_id": "c", "exit_code": -1}));
    for log in [
        vec![claude::calls("r", "c", "Bash"), claude::user(refusal)],
        vec![codex::calls("c", "shell"), ended, codex::output("c", "exec command rejected by user")],
        vec![gemini::header("s"), with(gemini::entry("a", "gemini", ""), cancelled)],
        vec![exported(&[entry(
            "a",
            "assistant",
            1,
            json!([{"type": "tool", "tool": "bash", "state": by_opencode}]),
        )])],
    ] {
        let site = site_with(&log);
        assert_eq!(calls(&site, "log")[0]["status"], "declined", "{log:?}");
        site.build();
        let page = site.page("transcripts/log/0/");
        has(&page, "<span class=\"outcome\">declined</span>");
        has(&page, "Errors <span class=\"count\">0</span>");
        lacks(&crate::html::message(&site, "log", 1), "fail");
    }
    let printed = site_with(&[claude::calls("r", "c", "Bash"), claude::result("c", by_claude)]);
    assert_eq!(calls(&printed, "log")[0]["status"], Value::Null);
}

#[test]
fn replies_that_are_mostly_unread_get_a_note_that_fails_nothing() {
    let reply = |id, content: Value| flat(id, "assistant", json!({"content": content}));
    let [said, empty, unknown] =
        [json!([{"type": "text", "text": "a"}]), json!([]), json!([{"type": "hologram"}])];
    let unanswered = ["a", "b", "c"].map(claude::user).to_vec();
    for log in [
        vec![exported(&[reply("a", said.clone()), reply("b", empty.clone()), reply("c", unknown)])],
        unanswered,
    ] {
        let site = site_with(&log);
        assert_eq!(site.run(&["check", "--strict"]).exits(0).says("1 note").codes(), ["newer-format"]);
        has(&site.run(&["check", "--format", "json"]).stdout, "\"severity\": \"note\"");
        has(&site.run(&["check", "--format", "github"]).stdout, "::notice ");
        site.write("../new.jsonl", site.read("content/transcripts/log.jsonl"));
        site.run(&["import", "../new.jsonl"]).exits(0).says("may be newer than this casebook");
    }
    let site = site_with(&[exported(&[reply("a", said), reply("b", empty)])]);
    assert_eq!(site.run(&["check"]).exits(0).codes(), [""; 0]);
}

#[test]
fn a_log_whose_name_starts_with_readme_is_read_and_a_note_is_not() {
    let site = Site::new();
    site.chat("readme-rewrite", 2);
    site.write("content/transcripts/README.md", "Write lines such as\n[user] hello");
    site.write("content/transcripts/readme-first.txt", "Logs go here.");
    site.run(&["check", "--strict"]).exits(0).says("2 messages");
    assert_eq!(outline(&site, "readme-rewrite").len(), 2);
}

#[test]
fn a_secret_that_a_subagent_names_is_taken_out_of_its_parent() {
    let secret = ["Zq7", "Lm2Xv9Rt"].concat();
    let parent = crate::logs::lines(&[claude::user(format!("log in with {secret}"))]);
    let child = crate::logs::lines(&[claude::of_agent("a", claude::user(format!("DB_PASSWORD={secret}")))]);
    let site = Site::new();
    for folder in ["content/transcripts", ".."] {
        site.write(&format!("{folder}/main.jsonl"), &parent);
        site.write(&format!("{folder}/main/subagents/agent-a.jsonl"), &child);
    }
    site.run(&["import", "../main.jsonl", "--name", "copy"]).exits(0);
    lacks(&site.read("content/transcripts/copy.jsonl"), &secret);
    assert_eq!(outline(&site, "main"), ["1 user: log in with ‹redacted:password:1›"]);
}

#[test]
fn a_restriction_that_matches_no_transcript_is_an_error() {
    for (settings, code) in [
        ("[transcripts.named.gone]\npublish = \"cited\"", "unused-restriction"),
        ("[transcripts]\nimages = true\n[transcripts.named.gone]\nimages = false", "unused-restriction"),
        ("[transcripts]\npublish = \"cited\"\n[transcripts.named.gone]\ncontext = 0", "unused-restriction"),
        (
            "[transcripts]\npublish = \"cited\"\n[transcripts.named.gone]\npublish = \"cited\"",
            "unused-config",
        ),
        ("[transcripts.named.gone]\ntitle = \"Gone\"", "unused-config"),
    ] {
        let site = Site::new();
        site.settings(settings)
            .write("content/transcripts/gone--a.jsonl", "{\"casebook\":1,\"id\":\"a\",\"parent\":\"x\"}");
        let run = site.run(&["build"]).exits(i32::from(code == "unused-restriction"));
        assert_eq!(run.codes().last(), Some(&code), "{settings}");
    }
}
