//! What holds for every format, whatever the messages say and however the log is damaged.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{FORMATS, read};
use crate::base::arbitrary;

const PIECES: &[&str] =
    &["\"", "\\", "\\ud83d", "{", "}", "[", "]", ",", ":", "null", "<b>", " [user]", "\t"];

/// What a person asks, what the model answers, and what its one call prints.
type Turn = [String; 3];

fn turns(random: &mut Rng) -> Vec<Turn> {
    let count = random.usize(1..4);
    (0..count).map(|_| [(); 3].map(|()| format!("a{}z", arbitrary::text(random, PIECES)))).collect()
}

/// The same turns in each format, in the order of [`FORMATS`], with the numbers that a turn takes.
fn logs(turns: &[Turn]) -> [(String, usize); FORMATS.len()] {
    let each = |records: &dyn Fn(&str, &Turn) -> Vec<Value>| -> Vec<Value> {
        turns.iter().enumerate().flat_map(|(index, turn)| records(&format!("id{index}"), turn)).collect()
    };
    let lines = |header: Value, records: Vec<Value>| -> String {
        [header].iter().chain(&records).map(|record| format!("{record}\n")).collect()
    };
    let export =
        |messages: Vec<Value>| format!("{:#}", json!({"info": {"id": "ses_1"}, "messages": messages}));
    let text = |text: &str| json!({"type": "text", "text": text});

    let own = each(&|_, [asked, said, output]| {
        vec![
            json!({"role": "user", "text": asked}),
            json!({"role": "assistant", "parts": [text(said), {"type": "tool", "name": "run", "output": output}]}),
        ]
    });
    let opencode1 = each(&|_, [asked, said, output]| {
        let call = json!({"type": "tool", "tool": "run", "state": {"status": "completed", "output": output}});
        vec![
            json!({"info": {"role": "user"}, "parts": [text(asked)]}),
            json!({"info": {"role": "assistant"}, "parts": [text(said), call]}),
        ]
    });
    let opencode2 = each(&|_, [asked, said, output]| {
        vec![
            json!({"type": "user", "text": asked}),
            json!({"type": "assistant", "content": [text(said)]}),
            json!({"type": "shell", "command": "ls", "output": output}),
        ]
    });
    let codex = each(&|id, [asked, said, output]| {
        let items = [
            json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": asked}]}),
            json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": said}]}),
            json!({"type": "function_call", "call_id": id, "name": "run", "arguments": "{}"}),
            json!({"type": "function_call_output", "call_id": id, "output": output}),
        ];
        items.map(|item| json!({"type": "response_item", "payload": item})).into()
    });
    let gemini = each(&|id, [asked, said, output]| {
        let result = json!([{"functionResponse": {"id": id, "response": {"output": output}}}]);
        let call = json!({"id": id, "name": "run", "status": "success", "result": result});
        vec![
            json!({"id": format!("{id}-asked"), "type": "user", "content": asked}),
            json!({"id": id, "type": "gemini", "content": said, "toolCalls": [call]}),
        ]
    });
    let claude_code = each(&|id, [asked, said, output]| {
        let line = |role: &str, content: Value| json!({"type": role, "sessionId": "s", "message": {"id": id, "role": role, "content": content}});
        vec![
            line("user", json!(asked)),
            line("assistant", json!([text(said), {"type": "tool_use", "id": id, "name": "run"}])),
            line("user", json!([{"type": "tool_result", "tool_use_id": id, "content": output}])),
        ]
    });
    let messages = each(&|id, [asked, said, output]| {
        vec![
            json!({"role": "user", "content": asked}),
            json!({"role": "assistant", "content": said, "tool_calls": [{"id": id, "function": {"name": "run"}}]}),
            json!({"role": "tool", "tool_call_id": id, "content": output}),
        ]
    });
    let plain = turns
        .iter()
        .map(|[asked, said, output]| format!("[user] {asked}\n[assistant]\n{said}\n[tool] {output}\n"));
    // The formats that follow keep no results, or none apart, so the output is a further reply.
    let spoken: Vec<_> =
        turns.iter().flat_map(|turn| turn.iter().zip(["user", "assistant", "assistant"])).collect();
    let each_spoken = |record: &dyn Fn(usize, &str, &str) -> Value| -> Vec<Value> {
        spoken.iter().enumerate().map(|(index, (said, role))| record(index, said, role)).collect()
    };
    let time = |index: usize| format!("2026-03-09T11:{index:02}:00Z");
    let cursor = each_spoken(&|_, said, role| json!({"role": role, "message": {"content": [text(said)]}}));
    let markdown: String = spoken.iter().map(|(said, _)| format!("\n---\n\n**User**\n\n{said}\n")).collect();
    let copilot =
        each_spoken(&|_, said, role| json!({"type": format!("{role}.message"), "data": {"content": said}}));
    let vscode = each(&|id, [asked, said, output]| {
        let response = json!([{"kind": "thinking", "value": output}, {"value": said}]);
        vec![
            json!({"kind": 2, "k": ["requests"], "v": [{"requestId": id, "message": {"text": asked}, "response": response}]}),
        ]
    });
    let pi =
        each_spoken(&|_, said, role| json!({"type": "message", "message": {"role": role, "content": said}}));
    let chatgpt = each_spoken(
        &|index, said, role| json!({"message": {"author": {"role": role}, "create_time": index, "content": {"content_type": "text", "parts": [said]}}}),
    );
    let chatgpt: Value =
        chatgpt.into_iter().enumerate().map(|(index, node)| (index.to_string(), node)).collect();
    let claude_ai =
        each_spoken(&|index, said, _| json!({"sender": "human", "created_at": time(index), "text": said}));
    // These two would read the text as markup, which a file's name and a diff are not.
    let slack = each_spoken(
        &|index, said, _| json!({"type": "message", "ts": format!("{index}.000100"), "files": [{"name": said}]}),
    );
    let github = each_spoken(
        &|index, said, _| json!({"author_association": "NONE", "created_at": time(index), "diff_hunk": said}),
    );
    let cline = each_spoken(&|_, said, role| match role {
        "user" => {
            json!({"role": role, "content": [text(&format!("<task>\n{said}\n</task>")), text("<environment_details>")]})
        }
        _ => json!({"role": role, "content": [text(said)]}),
    });
    let in_markdown = |user: &str, assistant: &str| -> String {
        spoken
            .iter()
            .map(|(said, role)| format!("{}\n\n{said}\n\n", if *role == "user" { user } else { assistant }))
            .collect()
    };
    let quoted = |mark: &str, text: &str| -> String {
        text.split('\n').map(|line| format!("{mark} {line}  \n")).collect()
    };
    let aider: String = turns
        .iter()
        .map(|[asked, said, output]| {
            format!("\n{}\n{said}\n\n{}", quoted("####", asked), quoted(">", output))
        })
        .collect();
    [
        (lines(json!({"casebook": 1}), own), 2),
        (export(opencode1), 2),
        (export(opencode2), 3),
        (lines(json!({"type": "session_meta", "payload": {"id": "s"}}), codex), 2),
        (lines(json!({"sessionId": "s", "projectHash": "0f"}), gemini), 2),
        (lines(json!({"type": "summary", "summary": "Title", "leafUuid": "u"}), claude_code), 2),
        (lines(json!({"type": "turn_ended"}), cursor), 3),
        (Value::from(cline).to_string(), 3),
        (Value::from(messages).to_string(), 3),
        (format!("# Title\n_Exported on 3/9/2026 from Cursor (2.2)_\n{markdown}"), 3),
        (plain.collect(), 3),
        (lines(json!({"type": "session.start", "data": {}}), copilot), 3),
        (lines(json!({"kind": 0, "v": {}}), vscode), 2),
        (lines(json!({"type": "session", "id": "s", "cwd": "/"}), pi), 3),
        (json!({"mapping": chatgpt}).to_string(), 3),
        (json!({"chat_messages": claude_ai}).to_string(), 3),
        (json!({"ok": true, "messages": slack}).to_string(), 3),
        (Value::from(github).to_string(), 3),
        (format!("# aider chat started at 2026-03-09 11:00:00\n\n{aider}"), 2),
        (format!("<!-- Generated by SpecStory -->\n\n{}", in_markdown("_**User**_", "_**Agent**_")), 3),
        (
            format!(
                "# T\n\n**Session ID:** ses_1\n**Created:** now\n\n{}",
                in_markdown("---\n\n## User", "---\n\n## Assistant")
            ),
            3,
        ),
    ]
}

#[test]
fn every_message_is_counted_and_keeps_its_text() {
    for mut random in arbitrary::seeds(60) {
        let turns = turns(&mut random);
        for (log, numbers) in logs(&turns) {
            let messages =
                read(&log).unwrap_or_else(|problem| panic!("{problem:?}\n{log}")).transcript.messages;
            assert_eq!(messages.len(), turns.len() * numbers, "{log}");
            for (turn, messages) in turns.iter().zip(messages.chunks(numbers)) {
                let shown: Vec<_> = messages.iter().flat_map(|message| message.readable()).collect();
                assert!(turn.iter().all(|text| shown.iter().any(|piece| piece == text)), "{shown:?}\n{log}");
            }
        }
    }
}

#[test]
fn a_damaged_log_is_read_or_refused_with_a_hint() {
    for mut random in arbitrary::seeds(40) {
        for (log, _) in logs(&turns(&mut random)) {
            let cut = log[..log.floor_char_boundary(random.usize(..log.len()))].to_owned();
            for log in (0..5).map(|_| arbitrary::damaged(&mut random, &log, PIECES)).chain([cut]) {
                match read(&log) {
                    Ok(reading) => {
                        assert!(reading.transcript.messages.is_sorted_by(|a, b| a.number < b.number), "{log}")
                    }
                    Err(problem) => assert!(
                        problem.hint.is_some() && problem.offset.is_none_or(|at| at <= log.len()),
                        "{log}"
                    ),
                }
            }
        }
    }
}

/// Logs with the shapes that take the most care to read.
const AWKWARD_LOGS: [&str; 6] = [
    include_str!("../../../tests/suite/fixtures/released/claude/log.jsonl"),
    include_str!("../../../tests/suite/fixtures/released/codex/log.jsonl"),
    include_str!("../../../tests/suite/fixtures/released/gemini/log.jsonl"),
    include_str!("../../../tests/suite/fixtures/released/opencode/log.jsonl"),
    include_str!("../../../tests/suite/fixtures/released/responses/log.jsonl"),
    include_str!("../../../tests/suite/fixtures/released/share/log.jsonl"),
];

/// Some value within `value`, or itself.
fn pick<'a>(random: &mut Rng, value: &'a mut Value) -> &'a mut Value {
    let count = value.as_array().map_or(0, Vec::len) + value.as_object().map_or(0, serde_json::Map::len);
    if count == 0 || random.u8(..6) == 0 {
        return value;
    }
    let position = random.usize(..count);
    match value {
        Value::Array(items) => pick(random, &mut items[position]),
        Value::Object(fields) => pick(random, fields.values_mut().nth(position).unwrap()),
        other => other,
    }
}

/// `log` with records repeated or moved, and with values swapped or damaged.
fn shuffled(random: &mut Rng, log: &str) -> String {
    let mut records: Vec<Value> = log.lines().filter_map(|line| line.parse().ok()).collect();
    for _ in 0..random.usize(1..6) {
        let [from, to] = [(); 2].map(|()| random.usize(..records.len()));
        let mut other = records[from].clone();
        match random.u8(..4) {
            0 => records.insert(to, other),
            1 => records.swap(from, to),
            2 => *pick(random, &mut records[to]) = pick(random, &mut other).take(),
            _ => {
                let value = pick(random, &mut records[to]);
                *value = arbitrary::damaged(random, value.as_str().unwrap_or_default(), PIECES).into();
            }
        }
    }
    records.iter().map(|record| format!("{record}\n")).collect()
}

#[test]
fn records_in_any_order_and_shape_point_only_to_messages_that_exist() {
    for mut random in arbitrary::seeds(150) {
        for log in AWKWARD_LOGS {
            let mut log = shuffled(&mut random, log);
            if random.bool() {
                log = arbitrary::damaged(&mut random, &log, &["\0\0", "\n", "{\"", "é"]);
            }
            let Ok(reading) = read(&log) else { continue };
            let transcript = &reading.transcript;
            for message in &transcript.messages {
                let started = message.calls().filter_map(|call| Some(call.continues.as_ref()?.message));
                let continued = message.calls().filter_map(|call| call.continued_in);
                for number in started.chain(continued).chain(message.repeats) {
                    assert!(transcript.messages.iter().any(|message| message.number == number), "{log}");
                }
            }
        }
    }
}
