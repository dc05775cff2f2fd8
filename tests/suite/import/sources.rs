//! Where conversations come from: standard input, databases and the tools' own folders.

use std::fs::{self, File};

use rusqlite::{Connection, params};
use serde_json::json;

use super::{STORED, letters, numbered, stored_files};
use crate::logs::{claude, codex, gemini, lines, outline, with};
use crate::site::{Run, Site, lacks};

const DATABASE: &str = "../home/.local/share/opencode/opencode.db";

/// An opencode that is still running, so that its rows are all in the write-ahead log.
struct Opencode(Connection);

impl Opencode {
    fn start(site: &Site) -> Self {
        let connection = Connection::open(site.write(DATABASE, "").path(DATABASE)).unwrap();
        // A query of a credential table would fail, since it is a view of nothing.
        let schema = "PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0;
            CREATE TABLE session (id, title, parent_id, time_updated);
            CREATE TABLE message (id, session_id, time_created, data);
            CREATE TABLE part (id, message_id, session_id, data);
            CREATE VIEW credential AS SELECT * FROM missing;
            CREATE VIEW account AS SELECT * FROM missing;";
        connection.execute_batch(schema).unwrap();
        Self(connection)
    }

    fn session(&self, id: &str, title: &str, parent: Option<&str>, day: i64) -> &Self {
        self.0
            .execute("INSERT INTO session VALUES (?, ?, ?, ?)", params![id, title, parent, day * 86_400_000])
            .unwrap();
        self
    }

    fn says(&self, session: &str, text: &str, time: i64) -> &Self {
        let (id, info) =
            (format!("msg_{text}"), json!({"role": "user", "time": {"created": time}}).to_string());
        let part = json!({"type": "text", "text": text}).to_string();
        self.0.execute("INSERT INTO message VALUES (?, ?, ?, ?)", params![id, session, time, info]).unwrap();
        self.0.execute("INSERT INTO part VALUES ('prt_1', ?, ?, ?)", params![id, session, part]).unwrap();
        self
    }

    /// Version 2 keeps the old tables, and copies the session under the same IDs.
    fn upgrade(&self, session: &str, texts: &[&str]) {
        let schema = "CREATE TABLE session_v2 AS SELECT * FROM session;
            CREATE TABLE session_message (id, session_id, type, seq, data);";
        self.0.execute_batch(schema).unwrap();
        for (text, seq) in texts.iter().zip(1..) {
            let data = json!({"text": text, "time": {"created": seq}}).to_string();
            let row = params![format!("msg_{text}"), session, seq, data];
            self.0.execute("INSERT INTO session_message VALUES (?, ?, 'user', ?, ?)", row).unwrap();
        }
    }
}

fn listed(site: &Site, arguments: &[&str]) -> Vec<String> {
    let rows = site.run(&[&["import", "--list"], arguments].concat()).exits(0).stdout;
    rows.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn standard_input_needs_a_name() {
    let site = Site::new();
    site.write("../log", letters("ab"));
    let piped = |arguments| {
        Run::from(site.command(arguments).stdin(File::open(site.outside("log")).unwrap()).output().unwrap())
    };
    piped(&["import", "-"]).exits(2).says("--name");
    piped(&["import", "-", "--name", "chat"]).exits(0);
    assert_eq!(numbered(&site), "1a 2b");
}

#[test]
fn a_missing_source_and_an_empty_home_are_explained() {
    let site = Site::new();
    site.run(&["import", "cluade"]).exits(2).says("claude");
    site.run(&["import", "codex"]).exits(2).says(".codex");
}

#[test]
fn a_database_is_read_with_its_log_in_order_of_time_and_left_unchanged() {
    let site = Site::new();
    let opencode = Opencode::start(&site);
    opencode.session("ses_1", "Chat", None, 1).says("ses_1", "a", 2).says("ses_1", "z", 1);
    let files = || {
        [DATABASE, &format!("{DATABASE}-wal")]
            .map(|path| fs::metadata(site.path(path)).unwrap().modified().unwrap())
    };
    let before = files();
    site.run(&["import", DATABASE, "--name", "chat"]).exits(0);
    assert_eq!(numbered(&site), "1z 2a");
    assert_eq!(files(), before);
}

#[test]
fn an_upgrade_that_shifts_positions_moves_no_number() {
    let site = Site::new();
    let opencode = Opencode::start(&site);
    opencode
        .session("ses_1", "Chat", None, 1)
        .says("ses_1", "a", 1)
        .says("ses_1", "b", 2)
        .says("ses_1", "c", 3);
    site.run(&["import", "opencode", "--name", "chat"]).exits(0);
    opencode.upgrade("ses_1", &["a", "c", "d", "e"]);
    assert_eq!(listed(&site, &["opencode"]), ["ses_1 1970-01-02 00:00 4 Chat"]);
    site.run(&["import", "opencode"]).exits(0);
    assert_eq!(numbered(&site), "1a 2b 3c 4d 5e");
}

#[test]
fn a_conversation_keeps_its_name_when_its_title_changes() {
    let site = Site::new();
    let opencode = Opencode::start(&site);
    opencode.session("ses_1", "Chat", None, 1).says("ses_1", "a", 1);
    site.run(&["import", "opencode", "--name", "chat"]).exits(0);
    opencode.0.execute("UPDATE session SET title = 'Renamed'", []).unwrap();
    site.run(&["import", "opencode"]).exits(0);
    assert_eq!(stored_files(&site), ["chat.jsonl"]);
}

#[test]
fn one_of_several_sessions_is_chosen_by_the_start_of_its_id() {
    let site = Site::new();
    let opencode = Opencode::start(&site);
    opencode.session("ses_ab", "Chat", None, 1).says("ses_ab", "a", 1);
    opencode.session("ses_cd", "Newer", None, 2).says("ses_cd", "b", 1).says("ses_cd", "c", 2);
    opencode.session("kid", "Helper", Some("ses_ab"), 3).says("kid", "d", 1);
    assert_eq!(
        listed(&site, &["opencode"]),
        ["ses_cd 1970-01-03 00:00 2 Newer", "ses_ab 1970-01-02 00:00 1 Chat"]
    );

    site.run(&["import", "opencode"]).exits(2).says("--session");
    site.run(&["import", "opencode", "--session", "ses_"]).exits(2).says("ses_cd");
    site.run(&["import", "opencode", "--session", "ses_x"]).exits(2).says("--list");
    site.run(&["import", "opencode", "--session", "ses_a", "--name", "chat"]).exits(0);
    assert_eq!(stored_files(&site), ["chat--kid.jsonl", "chat.jsonl"]);
    lacks(&site.read(STORED), "Newer");
}

#[test]
fn another_programs_database_is_refused() {
    let site = Site::new();
    Connection::open(site.outside("other.db")).unwrap().execute("CREATE TABLE orders (id)", []).unwrap();
    site.run(&["import", "../other.db"]).exits(2).says("not opencode's");
}

#[test]
fn each_tools_usual_folder_is_found() {
    let site = Site::new();
    let prompt = with(claude::user("From Claude"), json!({"timestamp": "2026-03-10T09:00:00Z"}));
    site.write("../home/.claude/projects/p/main.jsonl", lines(&[prompt]));
    site.write(
        "../home/.claude/projects/p/main/subagents/agent-kid.jsonl",
        lines(&[claude::of_agent("kid", claude::user("Look"))]),
    );
    site.write(
        "../home/.codex/sessions/2026/03/09/rollout-x.jsonl",
        lines(&[codex::meta("x"), codex::says("user", "From Codex")]),
    );
    let entry = with(gemini::entry("a", "user", "From Gemini"), json!({"timestamp": "2026-03-11T09:00:00Z"}));
    site.write("../home/.gemini/tmp/p/chats/session-g.jsonl", lines(&[gemini::header("g"), entry]));

    let rows = [
        "g 2026-03-11 09:00 1 From Gemini",
        "main 2026-03-10 09:00 1 From Claude",
        "x 2026-03-09 11:00 1 From Codex",
    ];
    assert_eq!(listed(&site, &[]), rows);
    for (tool, row) in ["gemini", "claude", "codex"].into_iter().zip(rows) {
        assert_eq!(listed(&site, &[tool]), [row]);
    }
    site.run(&["import", "claude", "--name", "from-claude"]).exits(0);
    assert_eq!(outline(&site, "from-claude--kid"), ["1 user (synthetic): Look"]);
}

#[test]
fn a_tools_own_variable_moves_its_folder() {
    for (tool, variable, path, log) in [
        ("claude", "CLAUDE_CONFIG_DIR", "projects/p/a.jsonl", lines(&[claude::user("a")])),
        (
            "codex",
            "CODEX_HOME",
            "archived_sessions/a.jsonl",
            lines(&[codex::meta("x"), codex::says("user", "a")]),
        ),
        (
            "gemini",
            "GEMINI_CLI_HOME",
            ".gemini/tmp/p/chats/a.jsonl",
            lines(&[gemini::header("g"), gemini::entry("1", "user", "a")]),
        ),
    ] {
        let site = Site::new();
        let mut command =
            site.write(&format!("../moved/{path}"), log).command(&["import", tool, "--name", "chat"]);
        Run::from(command.env(variable, site.outside("moved")).output().unwrap()).exits(0);
        assert_eq!(numbered(&site), "1a");
    }
}
