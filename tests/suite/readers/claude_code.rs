use serde_json::{Value, json};

use super::{calls, quoting, site_with};
use crate::logs::claude::{self, line, of_agent, result, says, user};
use crate::logs::{lines, messages, outline, with};
use crate::site::{Site, files_in, has, lacks};

/// Gives each line a `uuid`, and the line before it as its parent.
fn linked(records: Vec<Value>) -> Vec<Value> {
    let link = |(at, record): (usize, Value)| {
        with(record, json!({"uuid": format!("u{}", at + 1), "parentUuid": format!("u{at}")}))
    };
    records.into_iter().enumerate().map(link).collect()
}

fn attached(attachment: Value) -> Value {
    line("attachment", json!({"attachment": attachment}))
}

#[test]
fn replayed_lines_show_once_and_a_replayed_prompt_points_to_its_original() {
    let first = linked(vec![
        user("Why does the pager keep ringing?"),
        claude::calls("r1", "c", "Run"),
        result("c", "out"),
        says("r2", "A stale alert."),
    ]);
    let site = site_with(&[&first[..], &first, &[user("Thanks.")]].concat());
    assert_eq!(
        outline(&site, "log"),
        [
            "1 user: Why does the pager keep ringing?",
            "2 assistant: Run -> out",
            "3 assistant: A stale alert.",
            "4 user (repeat):",
            "5 user: Thanks."
        ]
    );
    assert_eq!(quoting(&site, "does the pager keep ringing", 4), "");

    site.settings("[transcripts.named.log]\nfirst = 101").write("content/cases/a.md", "");
    site.build();
    assert_eq!(messages(&site, "log")[3]["repeats"], 101);
    has(&site.page("transcripts/log/100/"), "<a href=\"#m101\">message 101</a> again");
}

#[test]
fn a_repeat_whose_original_a_range_leaves_out_is_stored_whole() {
    let first = linked(vec![user("Why does the pager keep ringing?"), says("r1", "A stale alert.")]);
    let site = Site::new();
    site.write("../log.jsonl", lines(&[&first[..], &first, &[user("Thanks.")]].concat()));
    let import = ["import", "../log.jsonl", "--range", "3-4"];
    site.run(&import).exits(0);
    site.run(&import).exits(0).says("(0 new");
    assert_eq!(outline(&site, "log"), ["3 user: Why does the pager keep ringing?", "4 user: Thanks."]);
    site.run(&["import", "../log.jsonl", "--range", "1-2"]).exits(0).says("(2 new");
    assert_eq!(messages(&site, "log").len(), 4);
}

#[test]
fn lines_that_a_scrubber_gave_one_uuid_are_not_replays() {
    for uuid in ["REDACTED", "0"] {
        let scrubbed = with(user("go on"), json!({"uuid": uuid, "parentUuid": uuid}));
        let shown = outline(&site_with(&[scrubbed.clone(), scrubbed]), "log");
        assert!(shown[1].ends_with("go on"), "{shown:?}");
    }
}

fn with_saved_output(path: &str) -> Vec<Value> {
    let stub = format!(
        "<persisted-output>\nOutput too large (60KB). Full output saved to: {path}\n\nPreview (first 2KB):\nstart\n...\n</persisted-output>"
    );
    vec![user("Test it."), claude::calls("r1", "c", "Bash"), result("c", &stub)]
}

#[test]
fn a_saved_output_is_read_and_redacted_raw_and_on_import() {
    let log = with_saved_output("C:\\elsewhere\\main\\tool-results\\big.txt");
    let output = "start\nthe last test timed out on 10.9.8.7";
    let site = site_with(&log);
    site.write("content/transcripts/log/tool-results/big.txt", output);
    site.write("../main.jsonl", lines(&log)).write("../main/tool-results/big.txt", output);
    site.run(&["import", "../main.jsonl"]).exits(0);
    for name in ["log", "main"] {
        assert_eq!(
            calls(&site, name)[0]["output"],
            "start\nthe last test timed out on ‹redacted:private-address:1›"
        );
    }
    assert_eq!(quoting(&site, "the last test timed out", 2), "");
}

#[test]
fn a_saved_output_is_sought_in_the_sessions_own_folder_only() {
    let site = Site::new();
    site.write("../private.txt", "private").write("../other/tool-results/private.txt", "private");
    site.write("../main/tool-results/another.txt", "");
    #[cfg(unix)]
    std::os::unix::fs::symlink(site.outside("private.txt"), site.outside("main/tool-results/link.txt"))
        .unwrap();
    let paths =
        ["private.txt", "other/tool-results/private.txt", "main/tool-results/../../private.txt", "link.txt"];
    for (path, name) in paths.iter().zip(["a", "b", "c", "d"]) {
        site.write("../main.jsonl", lines(&with_saved_output(&site.outside(path).to_string_lossy())));
        site.run(&["import", "../main.jsonl", "--name", name]).exits(0);
        let call = &calls(&site, name)[0];
        has(call["output"].as_str().unwrap(), "<persisted-output>");
        assert_eq!(call["preview"], true);
    }
    site.build();
    has(&site.page("transcripts/a/0/"), "This is only a preview");
    has(&site.run(&["show", "a"]).stdout, "only a preview");
}

#[test]
fn a_saved_output_that_turns_up_later_is_filled_in() {
    let site = Site::new();
    let log = [with_saved_output("/x/tool-results/big.json"), vec![says("r2", "So."), user("Yes.")]].concat();
    site.write("../main.jsonl", lines(&log)).run(&["import", "../main.jsonl"]).exits(0);
    site.write("../main/tool-results/big.json", r#"[{"type":"text","text":"start\nend"}]"#);
    site.run(&["import", "../main.jsonl"]).exits(0).says("0 new, 1 completed");
    assert_eq!(outline(&site, "main")[1], "2 assistant: Bash -> start\nend");
}

#[test]
fn attached_files_and_hook_errors_are_inserted_text_with_no_number() {
    let file = json!({"type": "text", "file": {"content": "the disk is nearly full"}});
    let site = site_with(&[
        user("See @df.txt"),
        attached(json!({"type": "file", "filename": "df.txt", "content": file})),
        attached(json!({"type": "task_reminder", "content": "noise"})),
        claude::calls("r1", "c", "Run"),
        result("c", "out"),
        attached(
            json!({"type": "hook_blocking_error", "hookName": "Stop", "blockingError": {"blockingError": "no"}}),
        ),
        attached(
            json!({"type": "hook_non_blocking_error", "hookName": "Stop", "stderr": "refused", "stdout": ""}),
        ),
    ]);
    assert_eq!(
        outline(&site, "log"),
        [
            "1 user: See @df.txt | injected the disk is nearly full",
            "2 assistant: Run -> out | injected no | injected refused"
        ]
    );
    site.build();
    has(&site.page("transcripts/log/0/"), "File df.txt");
}

/// `main` starts `outer`, which starts `inner`. It also starts `stopped`, which is interrupted.
fn write_nested(site: &Site, folder: &str) {
    let main = [
        user("Look."),
        claude::calls("r1", "c1", "Agent"),
        with(result("c1", "done"), json!({"toolUseResult": {"agentId": "outer"}})),
        claude::calls("r2", "c3", "Agent"),
    ];
    let outer =
        [user("Go."), claude::calls("r3", "c2", "Agent"), result("c2", "found\nagentId: inner (to go on)")];
    site.write(&format!("{folder}/main.jsonl"), lines(&main));
    let write = |path: &str, text: String| site.write(&format!("{folder}/main/{path}"), text);
    write("subagents/agent-outer.jsonl", lines(&outer.map(|line| of_agent("outer", line))));
    write("subagents/agent-inner.jsonl", lines(&[of_agent("inner", user("Deeper."))]));
    write("subagents/agent-stopped.jsonl", lines(&[of_agent("stopped", user("Dig."))]));
    write("subagents/agent-stopped.meta.json", json!({"toolUseId": "c3"}).to_string());
    write("subagents/workflows/one/journal.jsonl", lines(&[json!({"type": "started", "agentId": "x"})]));
    write("workflows/scripts/one.js", "await agent()".into());
}

#[test]
fn nested_and_interrupted_subagents_are_linked_and_keep_their_names() {
    let (raw, imported) = (Site::new(), Site::new());
    write_nested(&raw, "content/transcripts");
    write_nested(&imported, "..");
    imported.run(&["import", "../main.jsonl"]).exits(0);
    for site in [raw, imported] {
        assert_eq!(site.run(&["build", "--strict"]).exits(0).codes(), [""; 0]);
        has(&site.page("transcripts/main/0/"), "transcripts/main--stopped/");
        has(&site.page("transcripts/main--outer/0/"), "transcripts/main--inner/");
        has(&site.page("transcripts/main--inner/"), "transcripts/main--outer/0/?at=call-1#m2");
    }
}

#[test]
fn a_range_brings_the_subagents_of_a_subagent() {
    let site = Site::new();
    write_nested(&site, "..");
    site.run(&["import", "../main.jsonl", "--range", "1-2"]).exits(0);
    let files: Vec<_> = files_in(&site.path("content/transcripts")).into_keys().collect();
    assert_eq!(files, ["main--inner.jsonl", "main--outer.jsonl", "main.jsonl"]);
}

#[test]
fn a_running_subagent_is_known_by_its_progress() {
    let progress = line("progress", json!({"parentToolUseID": "c", "data": {"agentId": "busy"}}));
    let site = site_with(&[claude::calls("r1", "c", "Task"), progress]);
    assert_eq!(calls(&site, "log")[0]["subagent"], "busy");
}

#[test]
fn a_result_that_is_logged_before_its_call_is_paired() {
    let site = site_with(&[
        user("Go."),
        result("c", "early"),
        claude::calls("r1", "c", "Run"),
        result("lost", "alone"),
        says("r2", "So."),
    ]);
    assert_eq!(
        outline(&site, "log")[1..],
        ["2 assistant: Run -> early", "3 assistant: result -> alone | So."]
    );
}

#[test]
fn a_slash_command_shows_where_it_was_typed() {
    let command = json!({"subtype": "local_command", "content": "<command-name>/cost</command-name>"});
    let site = site_with(&[user("Go."), says("r1", "Done."), line("system", command), user("Next.")]);
    assert_eq!(outline(&site, "log")[1..], ["2 assistant: Done. | interjection /cost", "3 user: Next."]);
}

#[test]
fn a_conversation_is_listed_by_its_first_request() {
    let log = lines(&[user("<command-name>/clear</command-name>"), user("Slow export"), says("r1", "Hm.")]);
    let site = Site::new();
    let list = site.write("../home/.claude/projects/p/main.jsonl", log).run(&["import", "--list"]).exits(0);
    has(&list.stdout, "Slow export");
    lacks(&list.stdout, "/clear");
}
