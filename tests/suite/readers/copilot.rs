//! Copilot's command-line tool, and its chats in VS Code. The first test of each pins its counting
//! rule, which can never change.

use serde_json::{Value, json};

use super::{calls, field, site_with};
use crate::logs::copilot::{event, request, start};
use crate::logs::{lines, outline, with};
use crate::site::{Site, has};

#[test]
fn the_command_line_tool_numbers_prompts_replies_and_compactions_of_the_main_agent() {
    let site = site_with(&[
        start("s", "/work"),
        event("system.message", json!({"content": "You are an agent."})),
        event("user.message", json!({"content": "Why?", "transformedContent": "<time/> Why?"})),
        event("user.message", json!({"content": "A skill", "source": "skill-pdf"})),
        event("assistant.message", json!({"content": ""})),
        event("hook.start", json!({})),
        event("assistant.message", json!({"content": "Inner", "parentToolCallId": "t"})),
        with(event("user.message", json!({"content": "Other"})), json!({"agentId": "helper"})),
        event("session.compaction_complete", json!({"success": false})),
        event("session.compaction_complete", json!({"success": true, "summaryContent": "So far"})),
        event("assistant.message", json!({"content": "Done"})),
        event("abort", json!({})),
        event("some.new_event", json!({})),
    ]);
    let expected = [
        "1 user: Why?",
        "2 user (synthetic): injected A skill",
        "3 assistant:",
        "4 system (compaction): So far",
        "5 assistant (aborted): Done",
    ];
    assert_eq!(outline(&site, "log"), expected);
    assert_eq!(outline(&site, "log--t"), ["1 assistant: Inner"]);
}

#[test]
fn results_are_paired_by_id_and_say_how_the_call_ended() {
    let call = |id: &str| json!({"toolCallId": id, "name": "bash", "arguments": {"command": "make"}});
    let done = |id: &str, fields| event("tool.execution_complete", with(json!({"toolCallId": id}), fields));
    let site = site_with(&[
        start("s", "/work"),
        event("assistant.message", json!({"toolRequests": [call("a"), call("b"), call("c")]})),
        event("tool.execution_start", json!({"toolCallId": "a"})),
        done("b", json!({"success": false, "error": {"message": "The user rejected this tool call."}})),
        done("a", json!({"success": true, "result": {"content": "no rule\n<exited with exit code 2>"}})),
    ]);
    let ends: Vec<_> = calls(&site, "log").iter().map(|call| json!([call["status"], call["exit"]])).collect();
    assert_eq!(json!(ends), json!([[null, 2], ["declined", null], ["running", null]]));
}

#[test]
fn what_autopilot_or_the_editor_sent_is_not_the_persons() {
    let sent = |text: &str| event("user.message", json!({"content": text, "isAutopilotContinuation": true}));
    let site = site_with(&[start("s", "/work"), sent("Go on."), sent("")]);
    assert_eq!(outline(&site, "log"), ["1 user (synthetic): injected Go on.", "2 user (synthetic):"]);

    let notice = with(request("a", "`make` ended", "Good."), json!({"isSystemInitiated": true}));
    let site = site_with(&[json!({"requests": [notice]})]);
    assert_eq!(outline(&site, "log"), ["1 user (synthetic): injected `make` ended", "2 assistant: Good."]);
}

#[test]
fn a_command_that_the_person_ran_is_in_the_next_message_with_its_status() {
    let run = |id: &str| {
        event(
            "tool.user_requested",
            json!({"toolCallId": id, "toolName": "local_shell", "arguments": {"command": id}}),
        )
    };
    let done =
        |id: &str, result| event("tool.execution_complete", json!({"toolCallId": id, "result": result}));
    let site = site_with(&[
        start("s", "/work"),
        run("du"),
        done("du", json!({"content": "41G", "contents": [{"type": "shell_exit", "exitCode": 1}]})),
        run("make"),
        event("user.message", json!({"content": "Why?"})),
        done("make", json!({"content": "<exited with exit code 2>"})),
        event("assistant.message", json!({"content": "Logs."})),
        run("top"),
    ]);
    let expected = [
        "1 user: local_shell -> 41G | Why? | local_shell -> <exited with exit code 2>",
        "2 assistant: Logs. | local_shell -> running",
    ];
    assert_eq!(outline(&site, "log"), expected);
    assert_eq!(endings(&site), json!([["du", null, 1], ["make", null, 2], ["top", "running", null]]));
}

#[test]
fn a_torn_event_and_raw_line_breaks_cost_no_message() {
    let whole =
        |kind: &str, data| with(event(kind, data), json!({"id": "e", "timestamp": "2026-03-09T11:00:00Z"}));
    let requests = json!([{"toolCallId": "c", "name": "fetch"}]);
    let reply =
        whole("assistant.message", json!({"messageId": "a", "content": "Look", "toolRequests": requests}));
    let result = whole("tool.execution_complete", json!({"toolCallId": "c", "result": {"content": "a\nb"}}));
    let import = |site: &Site, torn_id: &str| {
        let torn = format!(r#"{{"type":"assistant.message","data":{{"messageId":"{torn_id}","content":"Lo"#);
        let rest = lines(&[reply.clone(), result.clone()]).replace("\\n", "\n");
        site.write("../log.jsonl", format!("{}\n{torn}{rest}", start("s", "/work")));
        site.run(&["import", "../log.jsonl", "--name", "log"])
    };
    let site = Site::new();
    assert_eq!(import(&site, "a").exits(0).codes(), ["skipped-damage"]);
    assert_eq!(outline(&site, "log"), ["1 assistant: Look | fetch -> a\nb"]);
    assert_eq!(import(&Site::new(), "lost").exits(1).codes(), ["damaged-transcript"]);
}

/// The command, status and exit status of each call.
fn endings(site: &Site) -> Value {
    calls(site, "log")
        .iter()
        .map(|call| json!([call["input"]["command"], call["status"], call["exit"]]))
        .collect()
}

/// A chat of one response, in which the model made each call with an ID, a name and a command.
fn chat_with(made: &[(&str, &str, Option<&str>)], invocations: &[Value]) -> Site {
    let (mut calls, mut results) = (Vec::new(), json!({}));
    for (position, (id, name, command)) in made.iter().enumerate() {
        let id = format!("{id}__vscode-{position}");
        calls.push(json!({"id": id, "name": name, "arguments": json!({"command": command}).to_string()}));
        results[id] = json!({"content": [{"value": "ok"}]});
    }
    let metadata = json!({"toolCallRounds": [{"toolCalls": calls}], "toolCallResults": results});
    let fields = json!({"response": invocations, "result": {"metadata": metadata}});
    site_with(&[json!({"requests": [with(request("a", "Why?", ""), fields)]})])
}

fn invocation(id: &str) -> Value {
    json!({"kind": "toolInvocationSerialized", "toolCallId": id, "toolId": "other"})
}

fn terminal(id: &str, line: Value, exit: Option<i64>) -> Value {
    let data = json!({"commandLine": line, "terminalCommandState": {"exitCode": exit}});
    with(invocation(id), json!({"toolSpecificData": data}))
}

#[test]
fn a_subagent_takes_no_ending_from_the_other_calls_of_its_response() {
    let made = [
        ("a", "runSubagent", None),
        ("b", "run_in_terminal", Some("make")),
        ("c", "not_shown", None),
        ("d", "run_in_terminal", Some("rm -r data")),
    ];
    // Older releases give an invocation an ID of its own.
    for (prefix, mark) in
        [("", json!({"subAgentInvocationId": "a"})), ("own-", json!({"fromSubAgent": true}))]
    {
        let run = |id: &str, command: &str, exit| {
            terminal(&format!("{prefix}{id}"), json!({"original": command}), exit)
        };
        let invocations = [
            invocation(&format!("{prefix}a")),
            with(run("inner", "make", Some(1)), mark),
            run("b", "make", Some(3)),
            with(run("d", "rm -r data", None), json!({"isConfirmed": {"type": 5}})),
        ];
        let expected = json!([
            [null, null, null],
            ["make", null, 1],
            ["make", null, 3],
            [null, null, null],
            ["rm -r data", "declined", null]
        ]);
        assert_eq!(endings(&chat_with(&made, &invocations)), expected, "{prefix}");
    }
}

#[test]
fn the_command_that_is_shown_is_the_one_that_ran() {
    for (edits, ran) in [
        (json!({"toolEdited": "make all", "userEdited": "make unit"}), "make unit"),
        (json!({"toolEdited": " make all"}), "make all"),
        (
            json!({"toolEdited": "sandbox -c 'cd a && make all'", "isSandboxWrapped": true}),
            "cd a && make all",
        ),
    ] {
        let proposed = "cd a && make all";
        let line = with(json!({"original": proposed}), edits);
        let site = chat_with(&[("a", "run_in_terminal", Some(proposed))], &[terminal("a", line, Some(0))]);
        let input = &calls(&site, "log")[0]["input"];
        assert_eq!(input["command"], ran);
        assert_eq!(input["proposedCommand"], json!((ran != proposed).then_some(proposed)));
    }
}

#[test]
fn vs_code_gives_each_request_two_numbers_even_once_it_is_removed() {
    let add = |request: Value| json!({"kind": 2, "k": ["requests"], "v": [request]});
    let site = site_with(&[
        json!({"kind": 0, "v": {"responderUsername": "GitHub Copilot", "requests": [request("a", "one", "")]}}),
        json!({"kind": 1, "k": ["inputState", "inputText"], "v": "an unsent draft"}),
        add(request("b", "two", "cut")),
        json!({"kind": 2, "k": ["requests", 1, "response"], "i": 0, "v": [{"value": "tw"}, {"value": "o!"}]}),
        with(add(request("c", "three", "")), json!({"i": 1})),
        json!({"kind": 1, "k": ["requests", 1, "response"], "v": [{"value": "three!"}]}),
        add(request("b", "two", "back")),
        json!({"kind": 2, "k": ["requests"], "i": 2}),
        json!({"kind": 3, "k": ["requests", 0, "response"]}),
    ]);
    let expected = [
        "1 user: one",
        "2 assistant:",
        "3 user: two",
        "4 assistant: back",
        "5 user: three",
        "6 assistant: three!",
    ];
    assert_eq!(outline(&site, "log"), expected);
    assert_eq!(field(&site, "abandoned"), json!([null, null, true, true, null, null]));
}

#[test]
fn vs_codes_export_has_its_prose_once_and_its_calls_in_place() {
    let response = json!([
        {"value": "See "},
        {"kind": "inlineReference", "inlineReference": {"path": "/work/stock.py"}},
        {"value": "."},
        {"kind": "prepareToolInvocation"},
        {"kind": "toolInvocationSerialized", "toolSpecificData": {"terminalCommandState": {"exitCode": 1}}},
        {"value": "It fails."},
    ]);
    let call = json!({"id": "t", "name": "run_in_terminal", "arguments": "{\"command\":\"make\"}"});
    let tree = json!({"content": [{"value": {"node": {"children": [{"text": "no "}, {"text": "rule"}]}}}]});
    let metadata =
        json!({"toolCallRounds": [{"response": "See", "toolCalls": [call]}], "toolCallResults": {"t": tree}});
    let asked =
        with(request("a", "Why?", ""), json!({"response": response, "result": {"metadata": metadata}}));
    let site = site_with(&[json!({"requests": [asked], "responderUsername": "GitHub Copilot"})]);
    assert_eq!(
        outline(&site, "log")[1],
        "2 assistant: See `stock.py`. | run_in_terminal -> no rule | It fails."
    );
    has(&site.run(&["show", "log", "--failed"]).exits(0).stdout, "$ make");
}

#[test]
fn a_change_to_a_request_that_is_not_there_is_refused() {
    let start = json!({"kind": 0, "v": {"requests": [request("a", "one", "")]}});
    for path in [
        json!(["requests", 4, "response"]),
        [json!("requests")].into_iter().chain(vec![json!(0); 9000]).collect(),
    ] {
        let site = site_with(&[start.clone(), json!({"kind": 1, "k": path, "v": []})]);
        assert_eq!(site.run(&["check"]).exits(1).says("log.jsonl:2").codes(), ["damaged-transcript"]);
    }
}
