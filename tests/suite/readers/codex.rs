use serde_json::{Value, json};

use super::{calls, site_with};
use crate::logs::codex::{self, item, meta, output, record, says};
use crate::logs::{lines, outline, with};
use crate::site::{Site, files_in, has, lacks};

const SESSIONS: &str = "../home/.codex/sessions/2026/03";

/// A rollout whose ordinals start at `first`.
fn rollout(first: usize, records: &[Value]) -> String {
    let numbered = records.iter().zip(first..).map(|(record, ordinal)| {
        with(
            record.clone(),
            json!({"ordinal": ordinal, "timestamp": format!("2026-03-09T11:00:{ordinal:02}Z")}),
        )
    });
    lines(&numbered.collect::<Vec<_>>())
}

fn original() -> String {
    rollout(
        0,
        &[
            meta("one"),
            says("user", "It hangs."),
            says("assistant", "A full pipe."),
            says("user", "Withdrawn."),
        ],
    )
}

/// A thread that goes on from the first `end` records of the log `base`.
fn continuation(id: &str, base: &str, end: usize, text: &str) -> String {
    let header = json!({"id": id, "history_base": {"thread_id": base, "end_ordinal_exclusive": end}});
    rollout(end, &[record("session_meta", header), says("user", text)])
}

#[test]
fn a_fork_is_imported_with_the_part_that_it_kept() {
    let site = Site::new();
    site.write(&format!("{SESSIONS}/08/rollout-a-one.jsonl"), original());
    site.write(&format!("{SESSIONS}/09/rollout-b-two.jsonl"), continuation("two", "one", 3, "Use a file."));
    for (source, name) in
        [("codex".to_owned(), "listed"), (format!("{SESSIONS}/09/rollout-b-two.jsonl"), "named")]
    {
        site.run(&["import", &source, "--session", "two", "--name", name]).exits(0);
        assert_eq!(outline(&site, name), ["1 user: Use a file."]);
        assert_eq!(
            outline(&site, &format!("{name}--earlier-one")),
            ["1 user: It hangs.", "2 assistant: A full pipe."]
        );
    }
    site.run(&["build", "--strict"]).exits(0);
    has(&site.page("transcripts/named/0/"), "Begins in <a href=\"../../../transcripts/named--earlier-one/\"");
    has(&site.page("transcripts/named--earlier-one/"), "Earlier part of");
}

#[test]
fn a_thread_that_was_reverted_twice_is_listed_once_and_imported_whole() {
    let site = Site::new();
    site.write(&format!("{SESSIONS}/09/rollout-a-one.jsonl"), original());
    site.write(&format!("{SESSIONS}/09/rollout-b-one_two.jsonl"), continuation("one", "one", 3, "Second."));
    site.write(&format!("{SESSIONS}/09/rollout-c-one_three.jsonl"), continuation("one", "two", 5, "Third."));
    assert_eq!(site.run(&["import", "--list"]).exits(0).stdout.lines().count(), 1);
    site.run(&["import", "codex", "--name", "t"]).exits(0);
    assert_eq!(outline(&site, "t"), ["1 user: Third."]);
    assert_eq!(outline(&site, "t--earlier-two"), ["1 user: Second."]);
    assert_eq!(outline(&site, "t--earlier-two--earlier-one").len(), 2);
}

#[test]
fn a_missing_beginning_is_reported_and_a_raw_one_is_linked() {
    let site = Site::new();
    site.write("../fork.jsonl", continuation("two", "one", 3, "Use a file."));
    site.run(&["import", "../fork.jsonl"]).exits(0).says("warning: `fork` was forked or reverted");

    let site = Site::new();
    site.write("content/transcripts/fork.jsonl", continuation("two", "one", 3, "Use a file."));
    assert_eq!(site.run(&["build", "--strict"]).exits(0).codes(), ["missing-history"]);
    has(&site.page("transcripts/fork/"), "Begins in a log that is not included");
    site.write("content/transcripts/start.jsonl", original());
    assert_eq!(site.build().codes(), [""; 0]);
    has(&site.page("transcripts/fork/"), "Begins in <a href=\"../../transcripts/start/\"");
}

#[test]
fn an_editors_context_is_inserted_text() {
    let context = "# Context from my IDE setup:\n\n## Open tabs:\n- a.py";
    let typed = "# Plan\n## My request:\nBoth.";
    let site = site_with(&[
        meta("one"),
        says("user", &format!("{context}\n\n## My request for Codex:\nWhy twice?\n")),
        says("user", typed),
    ]);
    assert_eq!(
        outline(&site, "log"),
        [format!("1 user: injected {context} | Why twice?"), format!("2 user: {typed}")]
    );
}

#[test]
fn the_last_name_given_to_a_thread_is_its_title() {
    let names = [("one", "Old name"), ("one", "Full pipe"), ("other", "Unrelated")];
    let index = lines(&names.map(|(id, name)| json!({"id": id, "thread_name": name})));
    let site = Site::new();
    site.write("../home/.codex/session_index.jsonl", &index);
    site.write(&format!("{SESSIONS}/09/rollout-a-one.jsonl"), original());
    site.run(&["import", "codex", "--name", "chat"]).exits(0);
    has(&site.read("content/transcripts/chat.jsonl"), "\"title\":\"Full pipe\"");

    site.write("content/transcripts/raw.jsonl", original())
        .write("content/transcripts/session_index.jsonl", index);
    has(&site.run(&["show", "raw", "--json"]).exits(0).stdout, "\"title\":\"Full pipe\"");
    site.run(&["check", "--strict"]).exits(0);
}

#[test]
fn an_approval_review_is_left_out_unless_it_is_cited() {
    let header =
        json!({"id": "review", "parent_thread_id": "one", "source": {"subagent": {"other": "guardian"}}});
    let review = lines(&[record("session_meta", header), says("user", "Assess this history.")]);
    let site = Site::new();
    site.write(&format!("{SESSIONS}/09/rollout-a-one.jsonl"), original());
    site.write(&format!("{SESSIONS}/09/rollout-b-review.jsonl"), &review);
    site.run(&["import", "codex", "--name", "t"]).exits(0);
    assert_eq!(Vec::from_iter(files_in(&site.path("content/transcripts")).into_keys()), ["t.jsonl"]);

    site.write("content/transcripts/raw.jsonl", review).build();
    assert!(!site.output().values().any(|file| String::from_utf8_lossy(file).contains("Assess")));
    site.write("content/cases/a.md", "See [msg t--review:1].").build();
    has(&site.page("transcripts/t--review/0/"), "Assess");
}

#[test]
fn what_a_subagent_inherited_is_folded_and_is_searched_once() {
    let header = json!({"id": "child", "parent_thread_id": "one", "subagent_history_start_ordinal": 5});
    let child = [
        record("session_meta", header),
        says("user", "It hangs."),
        says("assistant", "A full pipe."),
        says("user", "Delegate."),
        codex::calls("c", "spawn_agent"),
        says("assistant", "My own work."),
    ];
    let site = Site::new();
    site.write("content/transcripts/t.jsonl", original())
        .write("content/transcripts/c.jsonl", rollout(0, &child));
    let shown = outline(&site, "t--child");
    assert_eq!(shown[..2], ["1 user (inherited): It hangs.", "2 assistant (inherited): A full pipe."]);
    assert!(shown[3].starts_with("4 assistant: injected Inherited") && shown[3].ends_with("| My own work."));
    site.build();
    has(&site.page("transcripts/t--child/0/"), "<summary><b>Inherited</b>");
    let found = site.run(&["search", "--all", "pipe"]).exits(0).stdout;
    has(&found, "t:2");
    lacks(&found, "t--child");
}

#[test]
fn a_long_command_and_its_result_name_each_other() {
    let wait = |id| {
        item(
            json!({"type": "function_call", "call_id": id, "name": "write_stdin", "arguments": "{\"session_id\":7}"}),
        )
    };
    let running = "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\n";
    let site = site_with(&[
        meta("one"),
        codex::calls("c1", "exec_command"),
        output("c1", running),
        wait("c2"),
        output("c2", running),
        wait("c3"),
        output("c3", "Wall time: 1 seconds\nProcess exited with code 2\nOutput:\nno rule"),
    ]);
    let calls = calls(&site, "log");
    assert_eq!(calls[0]["continued_in"], 3);
    assert_eq!(
        json!([calls[2]["continues"], calls[2]["exit"]]),
        json!([{"message": 1, "command": "make"}, 2])
    );
    site.build();
    let page = site.page("transcripts/log/0/");
    has(&page, "goes on in <a href=\"#m3\">");
    has(&page, "<b>write_stdin</b> <span class=\"tool-subject\">make</span> <span class=\"outcome\">exit 2");
    has(&page, "started in <a href=\"#m1\">");
}

#[test]
fn a_script_is_shown_only_if_it_did_more_than_run_its_commands() {
    let step = |script: &str, printed: &str| {
        let ran = json!({"type": "CommandExecution", "id": "e", "command": ["sh", "-c", "ls"], "aggregated_output": "a b", "exit_code": 0});
        let content = ["Script completed\nWall time 0.1 seconds\nOutput:\n", printed]
            .map(|text| json!({"type": "input_text", "text": text}));
        [
            item(json!({"type": "custom_tool_call", "call_id": "c", "name": "exec", "input": script})),
            record("event_msg", json!({"type": "item_completed", "item": ran})),
            item(json!({"type": "custom_tool_call_output", "call_id": "c", "output": content})),
        ]
    };
    let run = "const r = await tools.exec_command({cmd: 'ls'});";
    let steps = [
        step(run, r#"{"exit_code":0,"output":"a b"}"#),
        step(run, "a b"),
        step(run, "2 files"),
        step(&format!("{run} await tools.update_plan({{}})"), "a b"),
    ];
    assert_eq!(
        outline(&site_with(&steps.concat()), "log"),
        [
            "1 assistant: shell -> a b",
            "2 assistant: shell -> a b",
            "3 assistant: exec -> 2 files | shell -> a b",
            "4 assistant: exec ->  | shell -> a b"
        ]
    );
}

#[test]
fn what_the_client_sends_is_inserted_text_and_a_goal_is_the_persons() {
    let context = ["<new_notice>a</new_notice>", "<environment_context>b</environment_context>"];
    let content = context.map(|text| json!({"type": "input_text", "text": text}));
    let wrapped = |source: &str, text: &str| {
        format!("<codex_internal_context source=\"{source}\">\n{text}\n</codex_internal_context>")
    };
    let set = wrapped("user_goal", r#"User set the goal: "Make \"a\" pass""#);
    let reminder = wrapped("goal", "Go on. <objective>Make it pass</objective>");
    let site = site_with(&[
        item(json!({"type": "message", "role": "user", "content": content})),
        says("user", "<recommended_plugins>c</recommended_plugins>"),
        says("user", "<user_story>Mine</user_story>"),
        says("user", &set),
        says("user", &reminder),
    ]);
    let expected = [
        format!("1 user (synthetic): injected {} | injected {}", context[0], context[1]),
        "2 user (synthetic): injected <recommended_plugins>c</recommended_plugins>".into(),
        "3 user: <user_story>Mine</user_story>".into(),
        format!("4 user: injected {set} | Make \"a\" pass"),
        format!("5 user (synthetic): injected {reminder}"),
    ];
    assert_eq!(outline(&site, "log"), expected);
}

#[test]
fn another_agents_message_is_inserted_text_in_either_shape() {
    let mail =
        json!({"author": "/root/scout", "recipient": "/root", "content": "A leak.", "trigger_turn": false});
    for shape in [record("inter_agent_communication", mail.clone()), says("assistant", &mail.to_string())] {
        let site = site_with(&[meta("one"), says("user", "Why?"), shape, says("assistant", "Found.")]);
        assert_eq!(outline(&site, "log"), ["1 user: Why?", "2 assistant: injected A leak. | Found."]);
        has(&site.run(&["show", "log", "--json"]).exits(0).stdout, "Message from the agent scout");
    }
}

#[test]
fn a_subagent_is_titled_by_the_name_of_its_task() {
    let spawn = json!({"parent_thread_id": "one", "agent_path": "/root/check_callers"});
    let header = json!({"id": "child", "source": {"subagent": {"thread_spawn": spawn}}});
    let site = site_with(&[record("session_meta", header), says("assistant", "None.")]);
    has(&site.run(&["show", "log", "--json"]).exits(0).stdout, "\"title\":\"check_callers\"");
}

#[test]
fn a_call_that_the_person_stopped_did_not_complete() {
    for stopped in ["Wall time: 9.1 seconds\naborted by user", "aborted by user after 9.1s"] {
        let site = site_with(&[codex::calls("c", "exec_command"), output("c", stopped)]);
        assert_eq!(calls(&site, "log")[0]["status"], "error");
    }
}
