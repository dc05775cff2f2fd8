//! Secrets and markup, planted in every field of every format and followed to every output.

use regex::Regex;
use serde_json::{Value, json};

use crate::exports::{chatgpt, claude_ai, slack};
use crate::html::{attributes, prose, text};
use crate::logs::{claude, codex, copilot, cursor, gemini, lines, opencode, pi, with};
use crate::site::{Site, files_in, has, lacks};

const MARKUP: &str =
    "\"'></title></script></pre><x-planted onclick=a()> [b](javascript:a()) ![c](https://example.org/c.png)";

/// The part of a token after its prefix. It is in lower case, as it would be in the search index.
fn body(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..18).flat_map(|_| [random.lowercase(), random.digit(10)]).collect()
}

fn token(seed: u64) -> String {
    ["gh", "p_", &body(seed)].concat()
}

/// A log in each format, by the format's name. It is an array of its lines, or else text in which `§`
/// marks each field.
fn logs() -> Vec<(&'static str, Value)> {
    let mut logs = agents_logs();
    logs.extend(editors_logs());
    logs.extend(chats_logs());
    logs.extend(markdown_logs());
    logs
}

fn agents_logs() -> Vec<(&'static str, Value)> {
    let unknown = json!({"type": "hologram", "depth": "a"});
    let input = json!({"command": "a", "filePath": "a", "nested": [{"key": "a"}]});
    let done = json!({"status": "completed", "input": input, "output": "a", "title": "a", "metadata": {"diff": "a"}});
    let failed = json!({"status": "error", "input": input, "error": "a"});
    let parts = json!([
        {"type": "text", "text": "a"}, {"type": "reasoning", "text": "a"}, unknown,
        {"type": "file", "filename": "a", "mime": "a", "url": "file:///a"},
        {"type": "tool", "tool": "edit", "state": done}, {"type": "tool", "tool": "bash", "state": failed},
    ]);
    let error = json!({"name": "a", "data": {"message": "a"}});
    let first =
        json!({"info": {"id": "m", "role": "assistant", "modelID": "a", "error": error}, "parts": parts});
    let state = json!({"status": "completed", "input": input, "content": [{"type": "text", "text": "a"}]});
    let content = json!([{"type": "text", "text": "a"}, {"type": "tool", "name": "bash", "state": state}]);
    let second = [
        opencode::flat("a", "user", json!({"text": "a"})),
        opencode::flat("b", "assistant", json!({"model": {"id": "a"}, "content": content})),
        opencode::flat("c", "compaction", json!({"summary": "a"})),
        opencode::flat("d", "shell", json!({"command": "a", "output": "a"})),
    ];
    let export = |messages: Value| json!([{"info": {"id": "s", "title": "a"}, "messages": messages}]);
    let response = json!([{"functionResponse": {"response": {"output": "a"}}}]);
    let calls = json!([{"name": "glob", "args": input, "status": "success", "result": response}]);
    let step = json!({"model": "a", "thoughts": [{"subject": "a", "description": "a"}], "toolCalls": calls});
    let call = json!({"id": "c", "function": {"name": "run", "arguments": "a"}});
    let spawn = json!({"thread_spawn": {"agent_path": "a"}});
    // A subagent whose parent is missing would not be published.
    let own = include_str!("fixtures/version-1.jsonl").replace(",\"parent\":\"ses_absent\"", "");
    let own = own.lines();
    vec![
        ("casebook's own format", own.map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()),
        ("opencode 1", export(json!([first]))),
        ("opencode 2", export(json!(second))),
        (
            "Claude Code",
            json!([
                claude::user("a"),
                claude::reply("r", json!({"type": "thinking", "thinking": "a"})),
                claude::calls("r", "c", "Bash"),
                claude::result("c", "a"),
                claude::queued("prompt", "a"),
                claude::line("custom-title", json!({"customTitle": "a"})),
            ]),
        ),
        (
            "Codex",
            json!([
                codex::record("session_meta", json!({"id": "s", "source": {"subagent": spawn}})),
                codex::record("turn_context", json!({"model": "a"})),
                codex::says("user", "a"),
                codex::item(json!({"type": "reasoning", "summary": [{"type": "summary_text", "text": "a"}]})),
                codex::calls("c", "shell"),
                codex::output("c", "a"),
                codex::record("inter_agent_communication", json!({"author": "a", "content": "a"})),
                codex::record("compacted", json!({"message": "a"})),
            ]),
        ),
        (
            "Gemini CLI",
            json!([
                with(gemini::header("s"), json!({"summary": "a"})),
                gemini::entry("a", "user", "a"),
                with(gemini::entry("b", "gemini", "a"), step),
            ]),
        ),
        (
            "a `messages` array",
            json!([{"title": "a", "system": "a", "messages": [
                {"role": "user", "content": "a"},
                {"role": "assistant", "content": [unknown], "tool_calls": [call]},
                {"role": "tool", "tool_call_id": "c", "content": "a"},
            ]}]),
        ),
        ("text with `[user]` and `[assistant]` lines", json!("§\n[user] §\n[tool] §\n")),
    ]
}

fn editors_logs() -> Vec<(&'static str, Value)> {
    let input = json!({"command": "a"});
    let shell = json!({"type": "tool_use", "name": "Shell", "input": input});
    let request = json!({"toolCallId": "c", "name": "bash", "arguments": input});
    let terminal = |line: Value| {
        let data = json!({"commandLine": line, "terminalCommandOutput": {"text": "a"}});
        json!({"kind": "toolInvocationSerialized", "toolSpecificData": data})
    };
    let response = json!([
        {"kind": "thinking", "value": "a"}, {"value": "a"},
        {"kind": "inlineReference", "inlineReference": {"path": "/a"}},
        {"kind": "toolInvocationSerialized", "toolCallId": "c", "toolId": "a", "invocationMessage": "a"},
        {"kind": "toolInvocationSerialized", "subAgentInvocationId": "c", "toolId": "a", "invocationMessage": "a"},
        terminal(json!({"original": "a", "userEdited": "b"})), terminal(json!({"original": "a", "toolEdited": "b"})),
    ]);
    let rounds = json!([{"toolCalls": [{"id": "c", "name": "run_in_terminal", "arguments": "a"}]}]);
    let metadata = json!({"toolCallRounds": rounds, "toolCallResults": {"c": {"content": [{"value": "a"}]}}});
    let result = json!({"metadata": metadata, "errorDetails": {"message": "a"}});
    let asked =
        with(copilot::request("r", "a", ""), json!({"modelId": "a", "response": response, "result": result}));
    let says = |message: Value| json!({"type": "message", "message": message});
    let step = json!([{"type": "thinking", "thinking": "a"}, {"type": "toolCall", "id": "c", "name": "a", "arguments": input}]);
    vec![
        (
            "Cursor",
            json!([cursor::says("user", "a"), {"role": "assistant", "message": {"content": [shell]}}]),
        ),
        (
            "Cursor's exported Markdown",
            json!(
                "# §\n_Exported on 3/9/2026 from Cursor (2.2)_\n\n---\n\n**User**\n\n§\n\n---\n\n**Cursor**\n\n§\n"
            ),
        ),
        (
            "Copilot CLI",
            json!([
                copilot::start("s", "/a"),
                copilot::event(
                    "tool.user_requested",
                    json!({"toolCallId": "u", "toolName": "a", "arguments": input})
                ),
                copilot::event("user.message", json!({"content": "a"})),
                copilot::event(
                    "assistant.message",
                    json!({"content": "a", "reasoningText": "a", "toolRequests": [request]})
                ),
                copilot::event(
                    "tool.execution_complete",
                    json!({"toolCallId": "c", "success": true, "result": {"content": "a"}})
                ),
                copilot::event(
                    "session.compaction_complete",
                    json!({"success": true, "summaryContent": "a"})
                ),
            ]),
        ),
        ("Copilot in VS Code", json!([{"responderUsername": "a", "customTitle": "a", "requests": [asked]}])),
        (
            "pi",
            json!([
                pi::header("s", "/a"),
                pi::says("user", "a"),
                says(json!({"role": "assistant", "model": "a", "errorMessage": "a", "content": step})),
                says(json!({"role": "toolResult", "toolCallId": "c", "content": "a"})),
                says(json!({"role": "bashExecution", "command": "a", "output": "a"})),
                {"type": "compaction", "summary": "a"},
                {"type": "session_info", "name": "a"},
            ]),
        ),
    ]
}

fn chats_logs() -> Vec<(&'static str, Value)> {
    let mut code = chatgpt::node("b", "a", "assistant", 2, "");
    code["message"] = with(
        code["message"].take(),
        json!({"recipient": "python", "metadata": {"model_slug": "a"}, "content": {"content_type": "code", "text": "a"}}),
    );
    let nodes = [chatgpt::node("a", "root", "user", 1, "a"), code, chatgpt::node("c", "b", "tool", 3, "a")];
    let blocks = json!([
        {"type": "thinking", "thinking": "a"}, {"type": "text", "text": "a"},
        {"type": "tool_use", "name": "a", "input": {"code": "a"}}, {"type": "tool_result", "name": "a", "content": "a"},
    ]);
    let files =
        json!({"attachments": [{"file_name": "a", "extracted_content": "a"}], "files": [{"file_name": "a"}]});
    let messages = [
        with(claude_ai::says("a", "human", 1, "a"), files),
        with(claude_ai::says("b", "assistant", 2, ""), json!({"content": blocks})),
    ];
    let attachment = json!({"title": "a", "text": "a", "fields": [{"title": "a", "value": "a"}]});
    let shared =
        json!({"user_profile": {"real_name": "a"}, "files": [{"name": "a"}], "attachments": [attachment]});
    let post = |fields: Value| {
        let common = json!({"user": {"login": "a"}, "author_association": "NONE", "created_at": "2026-03-09T11:00:00Z"});
        with(with(common, json!({"body": "a"})), fields)
    };
    let text = |text: &str| json!({"type": "text", "text": text});
    let task = json!([
        {"role": "user", "content": [text("<task>\na\n</task>"), text("<environment_details>")]},
        {"role": "assistant", "modelInfo": {"modelId": "a"}, "content": [text("a"), {"type": "tool_use", "name": "a", "input": {"path": "a"}}]},
        {"role": "user", "content": [text("[a] Result:\na"), text("<feedback>\na\n</feedback>")]},
    ]);
    vec![
        ("Cline or Roo Code", json!([task])),
        ("ChatGPT", json!([chatgpt::conversation("s", "a", &nodes)])),
        ("Claude.ai", json!([claude_ai::conversation("s", "a", &messages)])),
        ("Slack", json!([{"ok": true, "messages": [with(slack::says(1, "U1", "a"), shared)]}])),
        (
            "GitHub",
            json!([post(json!({"title": "a", "comments": 1})), post(json!({"path": "a", "diff_hunk": "a"}))]),
        ),
    ]
}

fn markdown_logs() -> Vec<(&'static str, Value)> {
    let aider = "# aider chat started at 2026-03-09 11:00:00\n\n> §  \n\n#### §  \n\n§\n\n> §  \n";
    let specstory = "<!-- Generated by SpecStory -->\n\n<!-- a Session § (a) -->\n\n# §\n\n_**User**_\n\n§\n\n_**Agent (§)**_\n\n\
        <think><details><summary>a</summary>§</details></think>\n\n§\n\n\
        <tool-use data-tool-type=\"shell\" data-tool-name=\"§\"><details>\n<summary>a</summary>\n§\n\n`§`\n\n```\n§\n```\n</details></tool-use>\n\n\
        Tool use: **a**\n\n<details><summary>§</summary>§</details>\n\n<details>\n  <summary>§</summary>§</details>\n";
    let opencode = "# §\n\n**Session ID:** §\n**Created:** a\n\n---\n\n## User\n\n§\n\n---\n\n## Assistant (a · §)\n\n§\n\n\
        **Tool: §**\n\n**Input:**\n```json\n{\"§\": \"§\"}\n```\n\n**Output:**\n```\n§\n```\n";
    vec![
        ("aider", aider.into()),
        ("SpecStory", specstory.into()),
        ("opencode's exported Markdown", opencode.into()),
    ]
}

#[test]
fn there_is_a_log_for_every_format() {
    let site = Site::new();
    let refusal = site.write("content/transcripts/a.log", "No log.").run(&["check"]).exits(1).stderr;
    let list = refusal.split_once("one of: ").unwrap().1.lines().next().unwrap();
    let mut formats: Vec<_> = list.split(", ").collect();
    let mut planted: Vec<_> = logs().into_iter().map(|(format, _)| format).collect();
    formats.sort_unstable();
    planted.sort_unstable();
    assert_eq!(planted, formats);
}

/// Appends `planted` to each string for whose key `is_wanted` holds. Each object gets it as a key too.
fn plant(value: &mut Value, key: &str, planted: &str, is_wanted: &mut impl FnMut(&str) -> bool) {
    match value {
        Value::String(text) if is_wanted(key) => *text += &format!(" {planted}"),
        Value::Array(items) => items.iter_mut().for_each(|item| plant(item, key, planted, is_wanted)),
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(key, item)| plant(item, key, planted, is_wanted));
            if ["input", "args", "data"].contains(&key) && is_wanted(key) {
                fields.insert(planted.to_owned(), "a".into());
            }
        }
        _ => {}
    }
}

/// For each format, a log that has it everywhere but in the fields that give the log its shape.
fn planted_throughout(planted: &str) -> Vec<String> {
    let shape = [
        "type",
        "role",
        "status",
        "kind",
        "time",
        "timestamp",
        "commandMode",
        "ts",
        "created_at",
        "sender",
        "content_type",
        "parent",
        "current_node",
    ];
    let log = |(_, mut log): (_, Value)| {
        if let Some(text) = log.as_str() {
            return text.replace('§', planted);
        }
        plant(&mut log, "", planted, &mut |key| !shape.contains(&key));
        lines(log.as_array().unwrap())
    };
    logs().into_iter().map(log).collect()
}

/// For each field of each format, a log that has it there alone. Some can no longer be read.
fn planted_one_by_one(planted: &str) -> Vec<String> {
    let variant = |log: &Value, wanted: usize| {
        if let Some(text) = log.as_str() {
            let (at, mark) = text.match_indices('§').nth(wanted - 1)?;
            return Some([&text[..at], planted, &text[at + mark.len()..]].concat().replace('§', "a"));
        }
        let (mut changed, mut seen) = (log.clone(), 0);
        plant(&mut changed, "", planted, &mut |_| {
            seen += 1;
            seen == wanted
        });
        (changed != *log).then(|| lines(changed.as_array().unwrap()))
    };
    logs().iter().flat_map(|(_, log)| (1..).map_while(move |wanted| variant(log, wanted))).collect()
}

/// Writes the logs, removes those that `check` complains of, and gives what it said.
fn keep_readable(site: &Site, logs: &[String]) -> String {
    let path = |index: usize| format!("content/transcripts/log-{index}.log");
    for (index, log) in logs.iter().enumerate() {
        site.write(&path(index), log);
    }
    let said = site.run(&["check"]).stderr + &site.problems();
    let unreadable: Vec<_> = (0..logs.len()).map(path).filter(|path| said.contains(path)).collect();
    assert!(unreadable.len() < logs.len() / 4, "{said}");
    unreadable.iter().for_each(|path| std::fs::remove_file(site.path(path)).unwrap());
    said
}

/// A case and an incident that have it in every key and in their text, and that embed `log-0`.
fn write_articles(site: &Site, planted: &str) {
    let value = json!(format!("a {planted} b"));
    let source = format!(
        "---\ntitle: {value}\nsummary: {value}\nauthors: [{value}]\ntags: [{value}]\nstatus: {value}\n\
         severity: {value}\nticket: {value}\ndate: 2026-03-09\ntranscript: log-0\nsubject: 2\n\
         timeline: [{{ msg: 1, kind: root-cause, note: {value} }}]\n\
         hypotheses: [{{ claim: {value}, why: {value}, raised: 1, settled: 3, verdict: ruled-out }}]\n---\n\
         See `{planted}` in [msg 1-4].\n\n## In `{planted}`\n\n![msg 3]\n\n```\n{planted}\n```\n\n\
         <conversation_data>\n{planted}\n</conversation_data>\n"
    );
    site.settings("base_url = \"https://example.org/\"");
    site.write("content/cases/a.md", source.replacen("---\n", &format!("---\nincident: {value}\n"), 1));
    site.write("content/incidents/b.md", source);
}

#[track_caller]
fn assert_clean(place: &str, bytes: &[u8]) {
    let (text, secret) = (String::from_utf8_lossy(bytes).to_lowercase(), body(1));
    assert!(!text.contains(&secret[..10]) && !text.contains(&secret[26..]), "the secret is in {place}");
}

#[track_caller]
fn assert_folder_clean(site: &Site, folder: &str) {
    for (path, bytes) in files_in(&site.path(folder)) {
        assert_clean("a file's name", path.as_bytes());
        assert_clean(&path, &bytes);
    }
}

#[track_caller]
fn assert_says_nothing(site: &Site, arguments: &[&str], status: i32) -> String {
    let run = site.run(arguments).exits(status);
    let said = run.stdout + &run.stderr;
    assert_clean(&said, said.as_bytes());
    said
}

#[test]
fn a_secret_in_any_one_field_of_a_log_is_in_no_output_or_diagnostic() {
    let site = Site::new();
    let said = keep_readable(&site, &planted_one_by_one(&token(1)));
    assert_clean(&said, said.as_bytes());
    assert_says_nothing(&site, &["build"], 0);
    assert_folder_clean(&site, "public");
}

#[test]
fn a_secret_in_articles_and_the_messages_they_cite_is_in_nothing_written_or_printed() {
    let site = Site::new();
    for (index, log) in planted_throughout(&token(1)).iter().enumerate() {
        site.write(&format!("content/transcripts/log-{index}.log"), log);
    }
    write_articles(&site, &token(1));
    site.write("content/cases/c.txt", format!("A title {0}\n\nSee {0} and [a](dead-{0}.md).", token(1)));
    has(&assert_says_nothing(&site, &["build"], 0), "dead-link");
    assert_folder_clean(&site, "public");
    has(&site.read("public/feed.xml"), "‹redacted:github-token:1›");
    for command in
        ["audit", "show log-0", "show log-1 --json", "search --all redacted", "check --format json"]
    {
        assert_says_nothing(&site, &command.split(' ').collect::<Vec<_>>(), 0);
    }
    assert_eq!(crate::search::urls(&site, &["--all", &body(1)]), [""; 0]);
}

#[test]
fn a_secret_is_in_nothing_that_import_writes() {
    for log in planted_throughout(&token(1)) {
        let site = Site::new();
        std::fs::write(site.outside("log"), log).unwrap();
        assert_says_nothing(&site, &["import", "../log"], 0);
        assert_folder_clean(&site, "");
        let written = files_in(&site.path("content")).into_values().flatten().collect();
        has(&String::from_utf8(written).unwrap(), "‹redacted:github-token:1›");
    }
}

#[test]
fn an_error_on_a_line_with_a_secret_does_not_show_it() {
    let site = Site::new();
    let secret = token(1);
    let cut = format!("{{\"casebook\":1}}\n{{\"role\":\"user\",\"text\":\"{}", &secret[..20]);
    site.write("content/transcripts/cut.jsonl", cut)
        .write(
            "content/transcripts/bad.jsonl",
            format!("{{\"casebook\":1}}\n{{\"a\":\"{secret}\" b}}\n{{}}\n"),
        )
        .write("content/cases/a.md", format!("---\ndate: {secret}\n---\n{secret} [msg absent:1]"))
        .write("content/cases/b.md", format!("---\ntitle: [{secret}\n---\n"));
    for format in ["human", "json", "github"] {
        assert_says_nothing(&site, &["check", "--format", format], 1);
    }
}

#[test]
fn a_quotation_that_holds_a_secret_verifies() {
    let site = Site::new();
    let line = |secret: &str| format!("the server refused {secret} with a bad credentials error");
    site.transcript("chat", [token(2), line(&token(1))].map(|text| json!({"role": "user", "text": text})));
    let codes = |secret: &str| {
        site.write("content/cases/a.md", format!("It says \"{}\" [msg chat:2].", line(secret)));
        site.build().codes().join(" ")
    };
    assert_eq!(codes(&token(1)), "redacted-text");
    has(&text(&prose(&site, "cases/a/")), "refused ‹redacted:github-token:1› with");
    assert_eq!(codes("nobody at all"), "quote-not-found");
}

#[test]
fn the_audit_gives_each_redactions_place_and_kind() {
    let site = Site::new();
    let texts = [format!("{} {}", token(1), token(2)), "plain".into(), token(1)];
    site.settings("[transcripts]\npublish = \"cited\"\ncontext = 0")
        .transcript("chat", texts.map(|text| json!({"role": "user", "text": text})))
        .write("content/cases/a.md", format!("[msg chat:1-2]\n\n{}", token(1)));
    let audit = assert_says_nothing(&site, &["audit"], 0);
    has(&audit, "chat: 2 of 3 messages (1");
    has(&audit, "  msg 1: github-token ×2\n  msg 3: github-token (not published)\n");
    has(&audit, "content/cases/a.md\n  line 3: github-token\n");
    has(&audit, "Redacted in those: github-token ×3.");
    assert!(!site.path("public").exists());
}

#[track_caller]
fn assert_inert(site: &Site) {
    let handler = Regex::new(r#"<[a-z][^<>"]*(?:"[^"]*"[^<>"]*)* on[a-z]+="#).unwrap();
    for (path, bytes) in site.output() {
        let content = String::from_utf8_lossy(&bytes);
        // Browsers show a `.txt` file as text.
        assert!(path.ends_with(".txt") || !content.contains("<x-planted"), "{path}");
        if path.ends_with(".html") {
            assert!(!handler.is_match(&content), "{path}");
            assert!(attributes(&content, "href").iter().all(|url| !url.contains("javascript:")), "{path}");
            assert!(attributes(&content, "src").iter().all(|url| !url.contains("//")), "{path}");
        }
    }
}

#[test]
fn markup_in_any_one_field_of_a_log_is_text() {
    let site = Site::new();
    keep_readable(&site, &planted_one_by_one(MARKUP));
    site.build();
    assert_inert(&site);
}

#[test]
fn markup_in_articles_and_the_messages_they_cite_is_text() {
    let site = Site::new();
    site.write("content/transcripts/log-0.log", &planted_throughout(MARKUP)[0]);
    write_articles(&site, MARKUP.split(" [b]").next().unwrap());
    site.write("content/cases/links.md", "[a](javascript:a()) <a href=\" JavaScript:a()\">b</a>");
    if cfg!(unix) {
        site.write("content/cases/<x-planted onclick=a()>.md", "a").chat("<x-planted onclick=a()>", 1);
    }
    site.build();
    assert_inert(&site);
    has(&text(&site.page("cases/a/")), "<x-planted onclick=a()>");
    assert!(!site.read("public/llms.txt").contains("<x-planted"));
}

#[test]
fn a_drawing_in_a_transcript_is_not_published_even_with_pictures_on() {
    use base64::Engine;
    let svg = "<svg xmlns=\"http://www.w3.org/2000/svg\"><script>a()</script></svg>";
    let data = base64::engine::general_purpose::STANDARD.encode(svg);
    let inline = json!({"type": "file", "mime": "image/png", "url": format!("data:image/png;base64,{data}")});
    let beside = json!({"type": "file", "mime": "image/svg+xml", "file": "a.svg"});
    let site = Site::new();
    site.settings("[transcripts]\nimages = true")
        .write(
            "content/transcripts/a.json",
            opencode::export("s", &[opencode::entry("m", "user", 1, json!([inline]))]),
        )
        .write("content/transcripts/a.svg", svg)
        .transcript("b", [json!({"role": "user", "parts": [beside]})])
        .build();
    for (path, bytes) in site.output() {
        let content = String::from_utf8_lossy(&bytes);
        assert!(!content.contains("<script>a()") && !content.contains(&data), "{path}");
    }
}

#[test]
fn an_import_warns_of_a_secret_in_the_name_without_printing_it() {
    let log = |texts: &[&str]| {
        let entry = |(n, text): (usize, &&str)| {
            opencode::entry(&format!("m{n}"), "user", n as _, json!([{"type": "text", "text": text}]))
        };
        opencode::export("s", &texts.iter().enumerate().map(entry).collect::<Vec<_>>())
    };
    let import = ["import", "../log.json", "--name", "why-hb47tnwqx93r-fails"];
    let site = Site::new();
    site.write("../log.json", log(&["why Hb47tnWqx93r fails"]));
    lacks(&site.run(&import).exits(0).stderr, "holds a secret");

    site.write("../log.json", log(&["why Hb47tnWqx93r fails", "DB_PASSWORD=Hb47tnWqx93r"]));
    let run = site.run(&import).exits(0).says("the name `why-…-fails` holds a secret");
    lacks(&(run.stdout + &run.stderr).to_lowercase(), "hb47");

    let renamed = site.path("content/transcripts/login.jsonl");
    std::fs::rename(site.path("content/transcripts/why-hb47tnwqx93r-fails.jsonl"), renamed).unwrap();
    let run = site.run(&["import", "../log.json", "--name", "login"]).exits(0).says("(0 new)");
    lacks(&run.stderr, "warning");
}

/// A site in which message 2 holds a password that only message 1 names.
fn site_with_case(body: &str) -> Site {
    let said = |text: &str| json!({"role": "user", "text": text});
    let texts = ["DB_PASSWORD=Hb47tnWqx93r", "login with Hb47tnWqx93r failed", "login with guest2024 failed"];
    let site = Site::new();
    site.transcript("db", texts.map(said));
    site.write("content/cases/a.md", format!("---\ntitle: A\ntranscript: db\n---\n{body}\n"));
    site
}

#[test]
fn a_secret_pasted_from_a_cited_message_stops_the_build_and_is_not_shown() {
    for body in [
        "See [msg 2].\n\n```\nlogin with Hb47tnWqx93r failed\n```",
        "It said \"login with Hb47tnWqx93r failed\" [msg 2], as [noted](gone.md) in [msg 99].",
        "See [msg 1-3]:\n\n> login with\n> Hb47tnWqx93r failed",
    ] {
        let site = site_with_case(body);
        // The second run finds everything in the cache.
        for arguments in [&["build"][..], &["check"], &["check", "--format", "json"]] {
            let run = site.run(arguments).exits(1);
            let printed = run.stdout + &run.stderr;
            has(&printed, "pasted-secret");
            has(&printed, "redacted in msg 2");
            lacks(&printed.to_lowercase(), "hb47");
        }
        assert!(site.output().is_empty());
    }
}

#[test]
fn a_stand_in_or_what_a_cited_message_shows_is_no_pasted_secret() {
    for value in ["<password>", "…", "xxxxxxxx", "guest2024"] {
        let site =
            site_with_case(&format!("See [msg 2] and [msg 3].\n\n```\nlogin with {value} failed\n```"));
        lacks(&site.build().stderr, "pasted-secret");
    }
}
