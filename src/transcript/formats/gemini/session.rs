//! A session's changes, applied in such a way that no message is ever taken back.

use std::collections::{HashMap, HashSet};

use super::entry;
use crate::base::{display, fingerprint};
use crate::transcript::formats::common::{SCRUBBED, blocks};
use crate::transcript::json::Json;
use crate::transcript::{Header, Kind, Message, Part, Role, Transcript};

#[derive(Default)]
pub struct GeminiSession {
    header: Header,
    entries: Vec<SessionEntry>,
    /// The position of each entry, by its ID.
    positions: HashMap<String, usize>,
    /// The positions of the entries that the client has in its history now.
    history: Vec<usize>,
    /// Fingerprints of the texts that are shown somewhere.
    said: HashSet<u64>,
    /// What happened since the last message, to open the next.
    notes: Vec<Part>,
}

struct SessionEntry {
    message: Message,
    /// The notes that open it, kept apart since the client may write the entry again.
    notes: Vec<Part>,
    /// Equal in an entry and in a copy of it.
    substance: u64,
    /// Whether it has what only a model's own reply has, and so is no copy.
    is_first_hand: bool,
    /// For a copy, the position of what it copies.
    original: Option<usize>,
}

impl GeminiSession {
    pub fn describe(&mut self, fields: &Json) {
        self.header.id = self.header.id.take().or_else(|| fields["sessionId"].string());
        self.header.title = fields["summary"].string().or(self.header.title.take());
        if fields["kind"].text() == "subagent" {
            self.header.parent = Some(String::new());
        }
    }

    pub fn change(&mut self, line: &Json) {
        if let Some(id) = line["$rewindTo"].as_str() {
            let kept = self.positions.get(id).copied().unwrap_or(0);
            let withdrawn = display::count(self.entries.len() - kept, "message");
            self.notes.extend(Part::injected(&format!("The conversation was rewound here, by {withdrawn}.")));
            self.history.truncate(self.history.partition_point(|position| *position < kept));
        } else if line["id"].exists() {
            self.entry(line);
        } else if line["$patch"].exists() {
            let removed = self.positions_of(line["$patch"]["removeIds"].items().iter());
            if !removed.is_empty() {
                self.replace_history(|position| !removed.contains(&position));
            }
        } else if let Json::Array(history) = &line["$set"]["messages"] {
            self.describe(&line["$set"]);
            let kept = self.positions_of(history.iter().map(|entry| &entry["id"]));
            self.replace_history(|position| kept.contains(&position));
            self.note_unseen(history);
        } else {
            self.describe(if line["$set"].exists() { &line["$set"] } else { line });
        }
    }

    pub fn entry(&mut self, record: &Json) {
        let content = blocks::list(&record["content"]);
        if !content.is_empty() && content.iter().all(|part| part["functionResponse"].exists()) {
            return;
        }
        let mut entry = SessionEntry {
            message: entry::message(record),
            notes: Vec::new(),
            substance: substance(record),
            is_first_hand: ["model", "tokens", "toolCalls"].iter().any(|key| record[*key].exists()),
            original: None,
        };
        self.said.extend(entry.message.texts().map(|text| fingerprint::of(&text)));

        // Where a scrubber gave every entry one ID, only the time tells a new one from a rewrite.
        let id = match record["id"].text() {
            "" | SCRUBBED => {
                let time = record["timestamp"].string().unwrap_or(self.entries.len().to_string());
                format!("{} {time}", record["type"].text())
            }
            id => id.to_owned(),
        };
        if let Some(&position) = self.positions.get(&id) {
            let earlier = &mut self.entries[position];
            entry.notes = std::mem::take(&mut earlier.notes);
            entry.original = if earlier.substance == entry.substance { earlier.original } else { None };
            *earlier = entry;
            return;
        }
        entry.notes = std::mem::take(&mut self.notes);
        if entry.message.role == Role::System && entry.message.parts.is_empty() && !entry.notes.is_empty() {
            entry.message.kind = Some(Kind::Compaction);
        }
        self.positions.insert(id, self.entries.len());
        self.history.push(self.entries.len());
        self.entries.push(entry);
    }

    fn positions_of<'a>(&self, ids: impl Iterator<Item = &'a Json<'a>>) -> HashSet<usize> {
        ids.filter_map(|id| self.positions.get(id.text()).copied()).collect()
    }

    /// To mask old output, the client records its whole history again under new IDs, and then
    /// drops the old ones. So the newest entries are copies if they read like those that go.
    fn replace_history(&mut self, is_kept: impl Fn(usize) -> bool) {
        let mut dropped: HashMap<u64, Vec<usize>> = HashMap::new();
        for &position in self.history.iter().filter(|position| !is_kept(**position)) {
            dropped.entry(self.entries[position].substance).or_default().push(position);
        }
        let mut copies = Vec::new();
        for &position in self.history.iter().rev().take_while(|position| is_kept(**position)) {
            let entry = &self.entries[position];
            if entry.is_first_hand {
                break;
            }
            if let Some(original) = dropped.get_mut(&entry.substance).and_then(Vec::pop) {
                copies.push((position, self.entries[original].original.unwrap_or(original)));
            }
        }
        // A lone prompt that reads like an earlier one was more likely typed again.
        if copies.iter().any(|(copy, _)| self.entries[*copy].message.role == Role::Assistant) {
            for (copy, original) in copies {
                self.entries[copy].original = Some(original);
            }
        }
        self.history.retain(|position| is_kept(*position));
    }

    /// Keeps what a replaced history says that the log does not: the summary of a compression.
    fn note_unseen(&mut self, history: &[Json]) {
        let mut texts = Vec::new();
        for record in history.iter().filter(|record| !self.positions.contains_key(record["id"].text())) {
            let message = entry::message(record);
            texts.extend(
                message.texts().filter(|text| self.said.insert(fingerprint::of(text))).map(str::to_owned),
            );
        }
        self.notes.extend(Part::injected(&texts.join("\n\n")));
    }

    pub fn finish(mut self) -> Transcript {
        let mut messages: Vec<Message> = Vec::with_capacity(self.entries.len());
        for SessionEntry { mut message, notes, original, .. } in self.entries {
            if let Some(original) = original {
                message = message.repeating(original);
            }
            message.parts.splice(0..0, notes);
            messages.push(message);
        }
        if let Some(last) = messages.last_mut() {
            last.parts.append(&mut self.notes);
        }
        Transcript { header: Header { source: Some(super::NAME.into()), ..self.header }, messages }
    }
}

/// What an entry says and which calls it makes. A copy has its calls in `content`, and the
/// original in `toolCalls`.
fn substance(record: &Json) -> u64 {
    let mut said = String::new();
    let mut calls: Vec<_> = record["toolCalls"].items().iter().collect();
    for part in blocks::list(&record["content"]) {
        if part["functionCall"].exists() && !record["toolCalls"].exists() {
            calls.push(&part["functionCall"]);
        } else if !part["thought"].is_true() {
            said.push_str(blocks::text(part).unwrap_or_default());
        }
    }
    let calls: Vec<_> = calls.into_iter().map(|call| (&call["name"], &call["args"])).collect();
    fingerprint::of(&(record["type"].text(), said.trim(), calls))
}
