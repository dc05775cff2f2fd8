//! What counts as one message in each format, and who is said to have written it. Citations depend
//! on the numbers here: if one moves, change the code and never the test.

use serde_json::{Value, json};

use crate::html::{links, message, text, texts};
use crate::logs::{claude, codex, gemini, lines, messages, opencode, outline, with};
use crate::site::{Site, has};

/// The file's name says nothing about its format.
fn site_with(log: impl AsRef<[u8]>) -> Site {
    let site = Site::new();
    site.write("content/transcripts/chat.log", log);
    site
}

#[track_caller]
fn read(log: impl AsRef<[u8]>) -> Vec<String> {
    outline(&site_with(log), "chat")
}

#[track_caller]
fn read_codex(records: &[Value]) -> Vec<String> {
    read(lines(&[codex::meta("main")]) + &lines(records))
}

#[track_caller]
fn read_gemini(records: &[Value]) -> Vec<String> {
    read(lines(&[gemini::header("main")]) + &lines(records))
}

#[test]
fn opencode_1_counts_empty_entries_and_repeated_ids() {
    let empty = opencode::entry("REDACTED", "assistant", 2, json!([{"type": "step-start"}]));
    let log = opencode::export(
        "ses_1",
        &[opencode::says("REDACTED", 9, "a"), empty, opencode::says("REDACTED", 1, "b")],
    );
    assert_eq!(read(log), ["1 user: a", "2 assistant:", "3 user: b"]);
}

#[test]
fn opencode_1_tells_synthetic_text_from_typed_text() {
    let parts =
        json!([{"type": "text", "text": "file", "synthetic": true}, {"type": "text", "text": "why?"}]);
    let log = opencode::export("ses_1", &[opencode::entry("a", "user", 1, parts)]);
    assert_eq!(read(log), ["1 user: injected file | why?"]);
}

#[test]
fn opencode_2_counts_everything_but_idle_and_switches() {
    let log = [
        opencode::flat("a", "model-switched", json!({})),
        opencode::flat("b", "user", json!({"text": "why?"})),
        opencode::flat("c", "assistant", json!({"content": [{"type": "text", "text": "because"}]})),
        opencode::flat("d", "idle", json!({})),
        opencode::flat("e", "compaction", json!({"summary": "so far"})),
        opencode::flat("f", "synthetic", json!({"text": "go on"})),
        opencode::flat("g", "shell", json!({"command": "ls", "output": "src"})),
        opencode::flat("h", "hologram", json!({})),
    ];
    assert_eq!(
        read(opencode::export("ses_1", &log)),
        [
            "1 user: why?",
            "2 assistant: because",
            "3 system (compaction): so far",
            "4 user (synthetic): injected go on",
            "5 user: shell -> src",
            "6 system: unknown hologram"
        ]
    );
}

#[test]
fn claude_code_counts_a_reply_once_at_its_first_line() {
    let log = [
        claude::line("file-history-snapshot", json!({})),
        claude::user("why?"),
        claude::calls("r1", "c1", "First"),
        claude::calls("r1", "c2", "Second"),
        claude::result("c2", "two"),
        claude::line("progress", json!({})),
        claude::user("hurry"),
        claude::says("r1", "wait"),
        claude::result("c1", "one"),
        claude::says("r2", "because"),
    ];
    assert_eq!(
        read(lines(&log)),
        [
            "1 user: why?",
            "2 assistant: First -> one | Second -> two | wait",
            "3 user: hurry",
            "4 assistant: because"
        ]
    );
}

#[test]
fn claude_code_counts_a_queued_prompt_once_and_a_notification_not_at_all() {
    let log = [
        claude::line("queue-operation", json!({"content": "also this"})),
        claude::queued("prompt", "also this"),
        claude::queued("task-notification", "job ended"),
        claude::says("r1", "ok"),
    ];
    assert_eq!(read(lines(&log)), ["1 user: also this", "2 assistant: injected job ended | ok"]);
}

#[test]
fn claude_code_numbers_what_the_client_wrote_and_says_so() {
    let log = [
        with(claude::user("a skill"), json!({"isMeta": true})),
        claude::line("system", json!({"subtype": "compact_boundary"})),
        with(claude::user("so far"), json!({"isCompactSummary": true})),
        claude::user("[Request interrupted by user]"),
        claude::user("<local-command-stdout>ok</local-command-stdout>"),
    ];
    assert_eq!(
        read(lines(&log)),
        [
            "1 user (synthetic): injected a skill",
            "2 user (summary): so far",
            "3 user (synthetic): injected [Request interrupted by user]",
            "4 user (synthetic): injected <local-command-stdout>ok</local-command-stdout>"
        ]
    );
}

#[test]
fn claude_code_keeps_what_was_typed_wherever_it_is() {
    let log = [
        claude::user("<system-reminder>r</system-reminder>why?"),
        claude::user("<command-name>/review</command-name><command-args>12</command-args>"),
        claude::calls("r1", "c1", "Run"),
        claude::user(
            json!([{"type": "tool_result", "tool_use_id": "c1", "content": "no"}, {"type": "text", "text": "stop"}]),
        ),
    ];
    assert_eq!(
        read(lines(&log)),
        [
            "1 user: injected <system-reminder>r</system-reminder> | why?",
            "2 user: /review 12",
            "3 assistant: Run -> no | interjection stop"
        ]
    );
}

#[test]
fn claude_code_gives_sidechain_lines_to_their_subagent() {
    let site = site_with(lines(&[
        claude::user("why?"),
        claude::of_agent("a1", claude::user("look")),
        claude::says("r1", "ok"),
    ]));
    assert_eq!(outline(&site, "chat"), ["1 user: why?", "2 assistant: ok"]);
    assert_eq!(outline(&site, "chat--a1"), ["1 user (synthetic): look"]);
}

#[test]
fn a_codex_step_ends_at_an_output_a_prompt_or_a_compaction() {
    let log = [
        codex::says("user", "why?"),
        codex::item(json!({"type": "reasoning", "summary": [{"type": "summary_text", "text": "hm"}]})),
        codex::calls("c1", "first"),
        codex::calls("c2", "second"),
        codex::output("c1", "one"),
        codex::output("c2", "two"),
        codex::says("assistant", "a"),
        codex::says("assistant", "b"),
        codex::says("user", "and?"),
        codex::says("assistant", "c"),
        codex::record(
            "compacted",
            json!({"message": "", "replacement_history": [codex::says("user", "why?")["payload"]]}),
        ),
        codex::says("assistant", "d"),
    ];
    assert_eq!(
        read_codex(&log),
        [
            "1 user: why?",
            "2 assistant: reasoning hm | first -> one | second -> two",
            "3 assistant: a | b",
            "4 user: and?",
            "5 assistant: c",
            "6 system (compaction):",
            "7 assistant: d"
        ]
    );
}

#[test]
fn codex_developer_items_and_events_are_neither_counted_nor_shown() {
    let log = [
        codex::item(json!({"type": "additional_tools", "role": "developer", "tools": []})),
        codex::says("user", "why?"),
        codex::record("event_msg", json!({"type": "user_message", "message": "why?"})),
        codex::says("assistant", "a"),
        codex::says("developer", "rules"),
        codex::record("event_msg", json!({"type": "agent_message", "message": "a"})),
        codex::record("hologram", json!({})),
        codex::says("assistant", "b"),
    ];
    assert_eq!(read_codex(&log), ["1 user: why?", "2 assistant: a | b"]);
}

#[test]
fn codex_numbers_injected_user_items_and_says_so() {
    let mut labelled = codex::says("user", "plugins");
    labelled["payload"]["internal_chat_message_metadata_passthrough"] =
        json!({"content_item_kinds": ["plugins.list"]});
    let log = [
        codex::says("user", "<environment_context>x</environment_context>"),
        codex::says("user", "# AGENTS.md instructions"),
        labelled,
        codex::says("user", "<div> is misplaced"),
    ];
    assert_eq!(
        read_codex(&log),
        [
            "1 user (synthetic): injected <environment_context>x</environment_context>",
            "2 user (synthetic): injected # AGENTS.md instructions",
            "3 user (synthetic): injected plugins",
            "4 user: <div> is misplaced"
        ]
    );
}

#[test]
fn codex_exit_statuses_are_read_from_each_shape_of_output() {
    for output in
        [r#"{"output":"no","metadata":{"exit_code":2}}"#, "Exit code: 2\nWall time: 1 seconds\nOutput:\nno"]
    {
        let site =
            site_with(lines(&[codex::meta("main"), codex::calls("c", "shell"), codex::output("c", output)]));
        let call = &messages(&site, "chat")[0]["parts"][0];
        assert_eq!(json!([call["exit"], call["output"]]), json!([2, "no"]));
    }
}

#[test]
fn early_codex_has_no_envelopes() {
    let log = [
        json!({"id": "main", "timestamp": "2025-08-01T10:00:00Z"}),
        json!({"record_type": "state"}),
        codex::says("user", "why?")["payload"].clone(),
        codex::says("assistant", "because")["payload"].clone(),
    ];
    assert_eq!(read(lines(&log)), ["1 user: why?", "2 assistant: because"]);
}

#[test]
fn every_frame_of_a_zstd_log_is_read() {
    let frame = |records: &[Value]| {
        ruzstd::encoding::compress_to_vec(
            lines(records).as_bytes(),
            ruzstd::encoding::CompressionLevel::Fastest,
        )
    };
    let log = [frame(&[codex::meta("main"), codex::says("user", "a")]), frame(&[codex::says("user", "b")])]
        .concat();
    let site = Site::new();
    site.write("content/transcripts/chat.jsonl.zst", &log);
    assert_eq!(outline(&site, "chat"), ["1 user: a", "2 user: b"]);
    assert_eq!(site_with(&log[..log.len() - 9]).run(&["check"]).exits(1).codes(), ["damaged-transcript"]);
}

#[test]
fn gemini_counts_an_id_where_it_first_appears_and_skips_results() {
    let response = json!([{"functionResponse": {"response": {"output": "one"}}}]);
    let calls = json!({"toolCalls": [{"name": "glob", "status": "success", "result": response}]});
    let log = [
        gemini::entry("a", "user", "why?"),
        gemini::entry("b", "gemini", "wait"),
        gemini::entry("c", "info", "update ready"),
        with(gemini::entry("b", "gemini", "wait"), calls),
        gemini::entry("d", "user", response),
    ];
    let expected = ["1 user: why?", "2 assistant: wait | glob -> one", "3 system (synthetic): update ready"];
    assert_eq!(read_gemini(&log), expected);
    assert_eq!(read(format!("{:#}", with(gemini::header("main"), json!({"messages": log})))), expected);
}

#[test]
fn a_gemini_rewind_removes_nothing_and_a_new_history_adds_nothing() {
    let log = [
        gemini::entry("a", "user", "why?"),
        json!({"$rewindTo": "a"}),
        gemini::entry("b", "user", "how?"),
        json!({"$set": {"messages": [gemini::entry("x", "user", "so far"), gemini::entry("y", "user", "how?")]}}),
        gemini::entry("c", "gemini", "so"),
    ];
    assert_eq!(
        read_gemini(&log),
        [
            "1 user: why?",
            "2 user: injected The conversation was rewound here, by 1 message. | how?",
            "3 assistant: injected so far | so"
        ]
    );
}

#[test]
fn gemini_tells_typed_text_from_its_expansion() {
    let log = [
        gemini::entry("a", "user", "<session_context>x</session_context>"),
        with(
            gemini::entry("b", "user", json!([{"text": "see @a"}, {"text": "body"}])),
            json!({"displayContent": "see @a"}),
        ),
    ];
    assert_eq!(
        read_gemini(&log),
        [
            "1 user (synthetic): injected <session_context>x</session_context>",
            "2 user: see @a | injected body"
        ]
    );
}

#[test]
fn each_element_of_an_openai_array_counts_in_any_container() {
    let call = json!({"id": "c", "function": {"name": "run", "arguments": "{not json"}});
    let log = [
        json!({"role": "system", "content": "rules"}),
        json!({"role": "assistant", "content": null, "tool_calls": [call]}),
        json!({"role": "tool", "tool_call_id": "c", "content": "one"}),
    ];
    for log in [
        json!(log).to_string(),
        json!({"messages": log}).to_string(),
        json!({"history": log}).to_string(),
        lines(&log),
    ] {
        assert_eq!(read(log), ["1 system: rules", "2 assistant: run -> one", "3 tool: run -> one"]);
    }
}

#[test]
fn an_anthropic_result_is_not_the_users_and_the_system_prompt_has_no_number() {
    let log = json!({"system": "rules", "messages": [
        {"role": "user", "content": "why?"},
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "hm"}, {"type": "tool_use", "id": "c", "name": "run"}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "one"}]},
    ]});
    assert_eq!(
        read(log.to_string()),
        ["1 user: injected rules | why?", "2 assistant: reasoning hm | run -> one", "3 tool: run -> one"]
    );
}

#[test]
fn plain_text_counts_markers_at_the_start_of_a_line() {
    assert_eq!(
        read("A title\n[system] rules\n[user]\n[assistant]: a\n [user] b\n[note] c\n[tool] d\n"),
        ["1 system: rules", "2 user:", "3 assistant: a\n [user] b\n[note] c", "4 tool: d"]
    );
}

#[test]
fn an_unknown_part_shows_folded_with_its_type() {
    let part = json!({"type": "hologram", "depth": 42});
    for log in [
        opencode::export("ses_1", &[opencode::entry("a", "assistant", 1, json!([part]))]),
        opencode::export("ses_1", &[opencode::flat("a", "assistant", json!({"content": [part]}))]),
        lines(&[claude::line("novelty", json!({})), claude::reply("r1", part.clone())]),
        lines(&[codex::meta("main"), codex::item(part.clone()), codex::says("assistant", "a")]),
        lines(&[gemini::header("main"), gemini::entry("a", "gemini", json!([part]))]),
        json!([{"role": "assistant", "content": [part]}]).to_string(),
    ] {
        let site = site_with(&log);
        site.run(&["build", "--strict"]).exits(0);
        let html = message(&site, "chat", 1);
        has(&texts(&html, "summary").concat(), "hologram");
        has(&text(&html), "\"depth\": 42");
    }
}

#[test]
fn a_subagent_and_the_call_that_started_it_link_to_each_other() {
    let started_by_gemini = json!({"toolCalls": [{"name": "agent", "status": "success", "agentId": "kid"}]});
    let codex_child =
        json!({"id": "kid", "source": {"subagent": {"thread_spawn": {"parent_thread_id": "main"}}}});
    for (parent, child) in [
        (
            opencode::export("main", &[opencode::says("a", 1, "why?"), opencode::delegates("b", 2, "kid")]),
            opencode::child("kid", "main"),
        ),
        (
            lines(&[
                claude::user("why?"),
                claude::calls("r1", "c", "Agent"),
                with(claude::result("c", "done"), json!({"toolUseResult": {"agentId": "kid"}})),
            ]),
            lines(&[claude::of_agent("kid", claude::user("Look"))]),
        ),
        (
            lines(&[
                codex::meta("main"),
                codex::says("user", "why?"),
                codex::calls("c", "spawn_agent"),
                codex::output("c", r#"{"agent_id":"kid"}"#),
            ]),
            lines(&[codex::record("session_meta", codex_child), codex::says("user", "Look")]),
        ),
        (
            lines(&[
                gemini::header("main"),
                gemini::entry("a", "user", "why?"),
                with(gemini::entry("b", "gemini", ""), started_by_gemini),
            ]),
            lines(&[
                with(gemini::header("kid"), json!({"kind": "subagent"})),
                gemini::entry("a", "user", "Look"),
            ]),
        ),
    ] {
        let site = site_with(&parent);
        site.write("content/transcripts/other.log", child).build();
        assert_eq!(outline(&site, "chat--kid"), ["1 user (synthetic): Look"], "{parent}");
        let down = links("transcripts/chat/0/", &message(&site, "chat", 2));
        assert!(down.iter().any(|link| link.starts_with("transcripts/chat--kid/")), "{down:?}");
        let address = "transcripts/chat--kid/";
        let up = links(address, &site.page(address));
        assert!(
            up.iter().any(|link| link.starts_with("transcripts/chat/0/") && link.ends_with("#m2")),
            "{up:?}"
        );
    }
}

/// Makes one line of a log. Its `text` is unique, and its `id` is one of a few.
type RandomLine = fn(&mut fastrand::Rng, &str, &str) -> String;

fn any_of<const N: usize>(random: &mut fastrand::Rng, records: [Value; N]) -> String {
    records[random.usize(..N)].to_string()
}

#[test]
fn cutting_a_log_at_any_line_keeps_the_numbers_before_the_cut() {
    const LINES: usize = 24;
    let formats: [(String, RandomLine); 5] = [
        (claude::user("start").to_string(), |random, text, id| {
            any_of(
                random,
                [
                    claude::user(text),
                    claude::says(id, text),
                    claude::says("REDACTED", text),
                    claude::calls(text, id, "Run"),
                    claude::result(id, "out"),
                    claude::queued("prompt", text),
                    claude::queued("task-notification", "note"),
                    claude::of_agent(id, claude::user(text)),
                    claude::line("system", json!({"subtype": "turn_duration"})),
                ],
            )
        }),
        (lines(&[codex::meta("main")]) + &codex::says("user", "start").to_string(), |random, text, id| {
            any_of(
                random,
                [
                    codex::says("user", text),
                    codex::says("assistant", text),
                    codex::says("developer", text),
                    codex::calls(id, text),
                    codex::output(id, "out"),
                    codex::record("compacted", json!({"message": text})),
                    codex::record("event_msg", json!({"type": "turn_aborted"})),
                    codex::record("event_msg", json!({"type": "thread_rolled_back"})),
                ],
            )
        }),
        (
            lines(&[gemini::header("main")]) + &gemini::entry("0", "user", "start").to_string(),
            |random, text, id| {
                any_of(
                    random,
                    [
                        gemini::entry(text, "user", text),
                        gemini::entry(id, "gemini", id),
                        gemini::entry(text, "user", json!([{"functionResponse": {}}])),
                        json!({"$rewindTo": id}),
                        json!({"$set": {"messages": [gemini::entry(text, "user", "so far")]}}),
                    ],
                )
            },
        ),
        (json!({"role": "user", "content": "start"}).to_string(), |random, text, id| {
            any_of(
                random,
                [
                    json!({"role": "user", "content": text}),
                    json!({"role": "assistant", "content": text, "tool_calls": [{"id": id}]}),
                    json!({"role": "tool", "id": text, "tool_call_id": id, "content": "out"}),
                ],
            )
        }),
        ("[user] start".to_owned(), |random, text, _| {
            format!("{}{text}", ["[user] ", "[assistant] ", "[tool] ", "", " [user] "][random.usize(..5)])
        }),
    ];
    // A message may grow after a cut, so it is known by its role and the first mark in it.
    let mark = regex::Regex::new("mark[0-9]+").unwrap();
    let identity = |message: &Value| {
        let first = mark.find(&message.to_string()).map(|found| found.as_str().to_owned());
        (message["number"].clone(), message["role"].clone(), first)
    };
    for seed in 0..3 {
        let mut random = fastrand::Rng::with_seed(seed);
        for (opening, line) in &formats {
            let mut log = format!("{opening}\n");
            let site = site_with(&log);
            let mut before = Vec::new();
            for position in 0..LINES {
                let id = format!("id{}", random.u8(..3));
                log += &(line(&mut random, &format!("mark{position}"), &id) + "\n");
                let now: Vec<_> = messages(site.write("content/transcripts/chat.log", &log), "chat")
                    .iter()
                    .map(identity)
                    .collect();
                assert!(now.starts_with(&before), "seed {seed}: {before:?} became {now:?} in\n{log}");
                before = now;
            }
        }
    }
}
