//! `import --latest`, and the project in `--list`.

use std::fs;

use rusqlite::Connection;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::numbered;
use crate::logs::{claude, codex, copilot, cursor, gemini, lines, pi, with};
use crate::site::{Run, Site, has, lacks};

/// Makes a folder in the home folder, and gives its path as a tool that runs there would see it.
pub fn folder(site: &Site, name: &str) -> String {
    let path = site.outside("home").join(name);
    fs::create_dir_all(&path).unwrap();
    dunce::canonicalize(path).unwrap().to_str().unwrap().to_owned()
}

/// Writes a conversation of one prompt, which is also its ID, where `tool` keeps them.
pub fn converse(site: &Site, tool: &str, project: &str, id: &str, day: u8) {
    let cwd = folder(site, project);
    let time = json!({"timestamp": format!("2026-03-{day:02}T09:00:00Z")});
    match tool {
        "claude" => {
            let line = with(with(claude::user(id), time), json!({"sessionId": id, "cwd": cwd}));
            site.write(&format!("../home/.claude/projects/p/{id}.jsonl"), lines(&[line]));
        }
        "codex" => {
            let meta = codex::record("session_meta", json!({"id": id, "cwd": cwd}));
            let log = lines(&[meta, with(codex::says("user", id), time)]);
            site.write(&format!("../home/.codex/sessions/{id}.jsonl"), log);
        }
        "gemini" => {
            let hash: String = Sha256::digest(&cwd).iter().map(|byte| format!("{byte:02x}")).collect();
            let header = with(gemini::header(id), json!({"projectHash": hash}));
            let log = lines(&[header, with(gemini::entry("1", "user", id), time)]);
            site.write(&format!("../home/.gemini/tmp/{hash}/chats/{id}.jsonl"), log);
        }
        "cursor" => {
            let stamp = format!("<timestamp>Day, Mar {day}, 2026, 9:00 AM (UTC)</timestamp>");
            let log = lines(&[cursor::says("user", &format!("{stamp}<user_query>{id}</user_query>"))]);
            let project = cwd.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
            let project = format!("../home/.cursor/projects/{}", project.trim_matches('-'));
            site.write(&format!("{project}/agent-transcripts/{id}/{id}.jsonl"), log);
        }
        "copilot" => {
            let prompt = with(copilot::event("user.message", json!({"content": id})), time);
            let log = lines(&[copilot::start(id, &cwd), prompt]);
            site.write(&format!("../home/.copilot/session-state/{id}/events.jsonl"), log);
        }
        "pi" => {
            let log = lines(&[pi::header(id, &cwd), with(pi::says("user", id), time)]);
            site.write(&format!("../home/.pi/agent/sessions/--p--/{id}.jsonl"), log);
        }
        _ => {
            let database = format!("{}/opencode.db", folder(site, ".local/share/opencode"));
            let rows = format!(
                r#"CREATE TABLE IF NOT EXISTS session (id, title, parent_id, time_updated, directory);
                CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, data);
                CREATE TABLE IF NOT EXISTS part (id, message_id, data);
                INSERT INTO session VALUES ('{id}', '{id}', NULL, {day}, '{cwd}');
                INSERT INTO message VALUES ('{id}', '{id}', 1, '{{"role":"user"}}');
                INSERT INTO part VALUES ('{id}', '{id}', '{{"type":"text","text":"{id}"}}');"#
            );
            Connection::open(database).unwrap().execute_batch(&rows).unwrap();
        }
    }
}

fn latest(site: &Site, tool: &str, from: &str) -> Run {
    let mut command = site.command(&["import", tool, "--latest", "--name", "chat", "--root"]);
    command.arg(site.path("")).current_dir(folder(site, from)).output().unwrap().into()
}

#[test]
fn each_tools_newest_conversation_of_this_project_is_taken() {
    for tool in ["claude", "codex", "gemini", "opencode", "cursor", "copilot", "pi"] {
        let site = Site::new();
        converse(&site, tool, "shop", "old", 1);
        converse(&site, tool, "shop", "new", 2);
        converse(&site, tool, "shop-two", "other", 3);
        latest(&site, tool, "shop/notes").exits(0);
        assert_eq!(numbered(&site), "1new", "{tool}");
    }
}

#[test]
fn vs_codes_chats_are_found_with_their_projects() {
    let site = Site::new();
    let settings = match std::env::consts::OS {
        "macos" => "Library/Application Support",
        "windows" => "AppData/Roaming",
        _ => ".config",
    };
    let chat =
        |id: &str| json!({"sessionId": id, "requests": [copilot::request("r", id, "Yes")]}).to_string();
    let user = format!("../home/{settings}/Code - Insiders/User");
    let path = folder(&site, "my shop").replace(' ', "%20").replace('\\', "/");
    site.write(
        &format!("{user}/workspaceStorage/0f/workspace.json"),
        json!({"folder": format!("file:///{}", path.trim_start_matches('/'))}).to_string(),
    );
    site.write(&format!("{user}/workspaceStorage/0f/chatSessions/a.json"), chat("shop"));
    site.write(&format!("{user}/workspaceStorage/0f/other-extension/a.json"), chat("unrelated"));
    site.write(&format!("{user}/globalStorage/emptyWindowChatSessions/b.json"), chat("nowhere"));
    let listed = site.run(&["import", "--list"]).exits(0).stdout;
    has(&listed, "nowhere");
    lacks(&listed, "unrelated");
    latest(&site, "copilot", "my shop").exits(0);
    assert_eq!(numbered(&site), "1shop 2 assistant: Yes");
}

#[test]
#[cfg(target_os = "linux")]
fn a_remote_windows_chat_is_found_with_its_project() {
    let hex = |text: &str| text.bytes().map(|byte| format!("{byte:02x}")).collect::<String>();
    for case in 0..6 {
        let site = Site::new();
        let shop = folder(&site, "shop");
        let from_windows = json!({"hostPath": format!("//wsl.localhost/Ubuntu{shop}").replace('/', "\\")});
        let addresses = [
            format!("vscode-remote://wsl%2Bubuntu{shop}"),
            format!("vscode-remote://ssh-remote%2Bbox{shop}"),
            format!("vscode-remote://dev-container%2B{}/workspaces/shop", hex(&shop)),
            format!("vscode-remote://dev-container%2B{}/workspaces/shop", hex(&from_windows.to_string())),
            format!("vscode-remote://dev-container%2B{}@ssh-remote%2Bbox{shop}", hex("/elsewhere")),
            format!("file://wsl%24/Ubuntu{shop}"),
        ];
        let store = "../home/c/AppData/Roaming/Code/User/workspaceStorage/0f";
        let chat = json!({"sessionId": "s", "requests": [copilot::request("r", "shop", "Yes")]});
        site.write(&format!("{store}/workspace.json"), json!({"folder": addresses[case]}).to_string())
            .write(&format!("{store}/chatSessions/a.json"), chat.to_string());
        for (from, status) in [("other", 2), ("shop", 0)] {
            let mut command = site.command(&["import", "copilot", "--latest", "--name", "chat", "--root"]);
            command.env("WSL_DISTRO_NAME", "Ubuntu").env("PATH", folder(&site, "c/AppData/Local/bin"));
            Run::from(command.arg(site.path("")).current_dir(folder(&site, from)).output().unwrap())
                .exits(status);
        }
        assert_eq!(numbered(&site), "1shop 2 assistant: Yes", "{}", addresses[case]);
    }
}

#[test]
fn pis_sessions_are_found_in_the_folder_that_was_chosen_and_in_the_usual_one() {
    let site = Site::new();
    converse(&site, "pi", "shop", "usual", 1);
    site.write("../home/logs/a.jsonl", lines(&[pi::header("chosen", "/shop"), pi::says("user", "Why?")]));
    for chosen in [folder(&site, "logs"), "~/logs".into()] {
        let mut command = site.command(&["import", "pi", "--list"]);
        let listed =
            Run::from(command.env("PI_CODING_AGENT_SESSION_DIR", chosen).output().unwrap()).exits(0).stdout;
        has(&listed, "chosen");
        has(&listed, "usual");
    }
}

#[test]
fn cursors_subagents_come_along_and_are_not_listed() {
    for source in ["cursor", "../home/.cursor/projects/p/agent-transcripts/top/top.jsonl"] {
        let site = Site::new();
        let session = "../home/.cursor/projects/p/agent-transcripts/top";
        site.write(&format!("{session}/top.jsonl"), lines(&[cursor::says("user", "Why?")]));
        site.write(&format!("{session}/subagents/kid.jsonl"), lines(&[cursor::says("user", "Look")]));
        site.run(&["import", source, "--name", "chat"]).exits(0);
        assert_eq!(crate::logs::outline(&site, "chat--kid"), ["1 user (synthetic): Look"]);
    }
}

#[test]
fn a_folder_of_logs_that_has_a_newer_tools_name_is_still_read() {
    let site = Site::new();
    converse(&site, "pi", "shop", "tool", 1);
    has(&site.write("pi/notes.md", "").run(&["import", "pi", "--list"]).exits(0).stdout, "tool");
    site.write("pi/log.jsonl", lines(&[claude::user("folder")]))
        .run(&["import", "pi", "--name", "chat"])
        .exits(0);
    assert_eq!(numbered(&site), "1folder");
}

#[test]
fn a_repository_is_one_project() {
    let site = Site::new();
    folder(&site, "work/shop/.git");
    converse(&site, "claude", "work/shop", "top", 1);
    converse(&site, "claude", "work/shop/api", "inner", 2);
    converse(&site, "claude", "work", "outer", 3);
    latest(&site, "claude", "work/shop/notes").exits(0);
    assert_eq!(numbered(&site), "1inner");
}

#[test]
fn another_projects_conversation_is_never_taken() {
    let site = Site::new();
    folder(&site, ".git");
    converse(&site, "claude", "", "home", 1);
    converse(&site, "claude", "other", "other", 2);
    latest(&site, "claude", "shop").exits(2).says("found 2 conversations, but none").says("--session");
    assert!(!site.path("content/transcripts").exists());
    site.run(&["import", "--latest", "--session", "home"]).exits(2).says("cannot be used with");
}

#[test]
#[cfg(unix)]
fn the_list_ends_each_row_with_its_project_redacted() {
    let site = Site::new();
    let secret = ["gh", "p_", &"Zq7Lm2".repeat(6)].concat();
    converse(&site, "claude", "shop", "a", 4);
    converse(&site, "codex", &format!("x/{secret}"), "b", 3);
    converse(&site, "opencode", "blog", "c", 2);
    site.write("../home/.gemini/tmp/wiki/.project_root", "/srv/wiki").write(
        "../home/.gemini/tmp/wiki/chats/d.jsonl",
        lines(&[gemini::header("d"), gemini::entry("1", "user", "d")]),
    );
    let rows = site.run(&["import", "--list"]).exits(0).stdout;
    for ending in ["/shop\n", "/x/‹redacted:github-token", "/blog\n", "d  /srv/wiki\n"] {
        has(&rows, ending);
    }
    lacks(&rows, &secret);
}

#[test]
fn a_session_of_claude_code_is_found_by_its_id_or_title_with_the_subagents_that_it_calls() {
    let site = Site::new();
    let write = |path: &str, session: &str, records: &[serde_json::Value]| {
        let records = records.iter().map(|record| with(record.clone(), json!({"sessionId": session})));
        site.write(&format!("../home/.claude/projects/p/{path}.jsonl"), lines(&Vec::from_iter(records)));
    };
    let result = with(claude::result("c", "done"), json!({"toolUseResult": {"agentId": "far"}}));
    write("renamed", "aa11", &[claude::user("why?"), claude::calls("r", "c", "Task"), result]);
    write("aa11/subagents/agent-near", "aa11", &[claude::of_agent("near", claude::user("look"))]);
    write("aa22", "aa22", &[claude::user("Another question")]);
    write("aa22/subagents/agent-far", "aa22", &[claude::of_agent("far", claude::user("look"))]);

    let import = |wanted, name| site.run(&["import", "claude", "--session", wanted, "--name", name]);
    import("aa1", "chat").exits(0);
    assert_eq!(super::stored_files(&site), ["chat--far.jsonl", "chat--near.jsonl", "chat.jsonl"]);
    import("aa", "both").exits(2).says("several IDs");
    import("another", "other").exits(0).says("other.jsonl: 1 message");
}
