//! opencode's database, turned into the exports that opencode itself would write.
//!
//! The file also holds credentials. It is opened read-only and in place, so that rows still in its
//! write-ahead log are seen, and only the tables of conversations are ever queried.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use base64::Engine;
use regex::Regex;
use rusqlite::{Connection, OpenFlags};
use serde_json::json;

use super::session::{Location, Session};

pub struct Database {
    connection: Connection,
}

/// How many messages a row of each version's table of sessions has.
const COUNT_1: &str = "SELECT count(*) FROM message WHERE session_id = session.id";
const COUNT_2: &str = "SELECT count(*) FROM session_message \
                       WHERE session_id = session_v2.id AND type != 'idle' AND type NOT LIKE '%-switched'";

impl Database {
    pub fn open(path: &Path) -> Result<Self> {
        let open = |name: &Path, flags| {
            let connection = Connection::open_with_flags(name, OpenFlags::SQLITE_OPEN_READ_ONLY | flags)?;
            // One transaction, so that a running opencode cannot change it between two queries.
            connection.execute_batch("BEGIN; SELECT count(*) FROM sqlite_master;").map(|()| connection)
        };
        // In a folder that may not be written to, SQLite needs a promise that there is no log.
        let has_log = Path::new(&format!("{}-wal", path.display())).exists();
        let unchanging =
            format!("file:{}?immutable=1", crate::archive::route::encode(&path.to_string_lossy()));
        let connection = open(path, OpenFlags::empty()).or_else(|error| {
            if has_log { Err(error) } else { open(Path::new(&unchanging), OpenFlags::SQLITE_OPEN_URI) }
        });
        let database = Self {
            connection: connection
                .with_context(|| format!("cannot read the database `{}`", path.display()))?,
        };
        if !database.has("session")? && !database.has("session_v2")? {
            bail!("`{}` is a database, but not opencode's: it has no table of sessions", path.display());
        }
        Ok(database)
    }

    fn has(&self, table: &str) -> Result<bool> {
        Ok(self
            .connection
            .prepare("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?")?
            .exists([table])?)
    }

    /// An upgrade copies each session to the version 2 tables, and only those grow afterwards.
    pub fn sessions(&self, path: &Path) -> Result<Vec<Session>> {
        let mut sessions = Vec::new();
        let mut seen = HashSet::new();
        for (table, count, is_version_2) in [("session_v2", COUNT_2, true), ("session", COUNT_1, false)] {
            if !self.has(table)? {
                continue;
            }
            let has_folder = self.connection.column_exists(None, table, "directory")?;
            let folder = if has_folder { "directory" } else { "NULL" };
            let query =
                format!("SELECT id, title, parent_id, time_updated, ({count}), {folder} FROM {table}");
            let mut statement = self.connection.prepare(&query)?;
            let rows = statement.query_map([], |row| {
                Ok(Session {
                    id: row.get(0)?,
                    title: row.get(1)?,
                    first_request: None,
                    parent: row.get(2)?,
                    called: Vec::new(),
                    is_approval_review: false,
                    is_continuation: false,
                    name_may_quote_log: false,
                    name_source: Default::default(),
                    started: None,
                    updated: jiff::Timestamp::from_millisecond(row.get(3)?).ok(),
                    messages: row.get::<_, u32>(4)? as usize,
                    project: row.get::<_, Option<String>>(5)?.map(Into::into),
                    location: Location::Database { path: path.to_owned(), is_version_2 },
                })
            })?;
            sessions.extend(
                rows.collect::<Result<Vec<_>, _>>()?
                    .into_iter()
                    .filter(|session| seen.insert(session.id.clone())),
            );
        }
        Ok(sessions)
    }

    pub fn export(&self, session: &Session, is_version_2: bool) -> Result<String> {
        let messages =
            if is_version_2 { self.messages_2(&session.id)? } else { self.messages_1(&session.id)? };
        let info = json!({ "id": session.id, "title": session.title, "parentID": session.parent });
        Ok(format!("{{\"info\":{info},\"messages\":[\n{}\n]}}", messages.join(",\n")))
    }

    /// IDs wrap around every two years, so messages are ordered by time first. Parts that were
    /// migrated carry the time of the migration, so they are not.
    fn messages_1(&self, session: &str) -> Result<Vec<String>> {
        let mut parts = self.connection.prepare("SELECT data FROM part WHERE message_id = ? ORDER BY id")?;
        let mut messages = self
            .connection
            .prepare("SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id")?;
        let entries = messages.query_map([session], |row| {
            let id: String = row.get(0)?;
            let parts: Vec<String> = parts.query_map([&id], |row| row.get(0))?.collect::<Result<_, _>>()?;
            Ok(format!(
                "{{\"info\":{},\"parts\":[{}]}}",
                joined(&json!({ "id": id }).to_string(), &row.get::<_, String>(1)?),
                parts.join(",")
            ))
        })?;
        Ok(entries.collect::<Result<_, _>>()?)
    }

    fn messages_2(&self, session: &str) -> Result<Vec<String>> {
        let mut messages = self
            .connection
            .prepare("SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY seq")?;
        let mut parts = self.parts_2(session)?;
        let entries = messages.query_map([session], |row| {
            let id: String = row.get(0)?;
            let own = format!("{{\"parts\":[{}]}}", parts.remove(&id).unwrap_or_default().join(","));
            let columns = json!({ "id": id, "type": row.get::<_, String>(1)? }).to_string();
            Ok(self.with_media(&joined(&columns, &joined(&own, &row.get::<_, String>(2)?))))
        })?;
        Ok(entries.collect::<Result<_, _>>()?)
    }

    /// The content that is kept in rows of its own, by the ID of its message.
    fn parts_2(&self, session: &str) -> Result<HashMap<String, Vec<String>>> {
        let mut parts = HashMap::<String, Vec<String>>::new();
        if !self.has("session_part")? {
            return Ok(parts);
        }
        let query = "SELECT message_id, type, data FROM session_part WHERE session_id = ? ORDER BY ordinal";
        let mut statement = self.connection.prepare(query)?;
        let mut rows = statement.query([session])?;
        while let Some(row) = rows.next()? {
            let columns = json!({ "type": row.get::<_, String>(1)? }).to_string();
            parts.entry(row.get(0)?).or_default().push(joined(&columns, &row.get::<_, String>(2)?));
        }
        Ok(parts)
    }

    /// Puts in the pictures that are stored apart and named by their hash.
    fn with_media(&self, data: &str) -> String {
        static MEDIA: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#""(data|uri)":"media:([0-9a-f]{64})""#).expect("the pattern is valid")
        });
        let inline = |found: &regex::Captures| match self.connection.query_row(
            "SELECT data FROM blob WHERE hash = ?",
            [&found[2]],
            |row| row.get::<_, Vec<u8>>(0),
        ) {
            Ok(bytes) => {
                format!("\"{}\":\"{}\"", &found[1], base64::engine::general_purpose::STANDARD.encode(bytes))
            }
            Err(_) => found[0].to_owned(),
        };
        MEDIA.replace_all(data, inline).into_owned()
    }
}

/// Joins two JSON objects as text, so that the reader is the first to parse a row and meets any
/// lone surrogate or damage in it.
fn joined(first: &str, second: &str) -> String {
    let rest = second.trim_start().strip_prefix('{').unwrap_or(second).trim_start();
    let comma = if rest.starts_with('}') { "" } else { "," };
    format!("{}{comma}{rest}", first.strip_suffix('}').unwrap_or(first))
}
