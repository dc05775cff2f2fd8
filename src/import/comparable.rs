//! What a redacted message says, for comparing one in a log with one that is stored.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::ansi;
use crate::redact::placeholder;
use crate::transcript::{Message, Part, Role, Status};

/// Each piece of a message's text, without colours and without the counters of placeholders.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ComparableText {
    pub role: Role,
    pub pieces: Vec<String>,
}

impl ComparableText {
    pub fn of(message: &Message) -> Self {
        Self::of_parts(message.role, &message.parts, message.error.as_deref())
    }

    pub fn of_parts<'a>(role: Role, parts: impl IntoIterator<Item = &'a Part>, error: Option<&str>) -> Self {
        let mut comparable = Self { role, pieces: Vec::new() };
        for part in parts {
            match part {
                Part::Text { text }
                | Part::Reasoning { text }
                | Part::Injected { text, .. }
                | Part::Interjection { text } => comparable.push(text),
                Part::Tool(call) => {
                    if !call.input.is_null() {
                        comparable.push(&format!("{} {}", call.name, call.input));
                    }
                    comparable.push(&call.output);
                    for text in call.diff.iter().chain(call.answers.iter().flatten()) {
                        comparable.push(text);
                    }
                }
                Part::File(file) => {
                    comparable.push(&format!("file {}", file.name.as_deref().unwrap_or_default()))
                }
                Part::Unknown { data, .. } => comparable.push(&data.to_string()),
            }
        }
        comparable.push(error.unwrap_or_default());
        comparable
    }

    /// All but what may yet be replaced: the output of a call that is running, and its input if
    /// that is still arriving.
    pub fn settled(message: &Message) -> Self {
        let mut parts = message.parts.clone();
        for part in &mut parts {
            if let Part::Tool(call) = part
                && call.status == Status::Running
            {
                call.output.clear();
                if call.input.as_object().is_none_or(serde_json::Map::is_empty) {
                    call.input.take();
                }
            }
        }
        Self::of_parts(message.role, &parts, message.error.as_deref())
    }

    /// What the sender said in words, or in a tool's own message, its result.
    pub fn spoken(message: &Message) -> Self {
        let is_spoken = |part: &&Part| matches!(part, Part::Text { .. }) || message.role == Role::Tool;
        Self::of_parts(message.role, message.parts.iter().filter(is_spoken), None)
    }

    pub fn push(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.pieces.push(placeholder::without_counters(&ansi::plain(text)));
        }
    }

    /// Whether every piece of `other` is within one of these.
    pub fn includes(&self, other: &Self) -> bool {
        other.pieces.iter().all(|piece| self.pieces.iter().any(|own| own.contains(piece.as_str())))
    }

    /// Whether the two have the same pieces, in any order and any number of times.
    pub fn has_same_pieces(&self, other: &Self) -> bool {
        BTreeSet::from_iter(&self.pieces) == BTreeSet::from_iter(&other.pieces)
    }

    /// Whether this may be `stored` as it was before something was blanked out of it, or since it
    /// has grown.
    pub fn may_continue(&self, stored: &Self) -> bool {
        let is_continued = |piece: &String| self.pieces.iter().any(|own| starts_like(own, piece));
        self.role == stored.role && stored.pieces.iter().all(is_continued)
    }

    pub fn has_placeholder(&self) -> bool {
        self.pieces.iter().any(|piece| piece.contains("‹redacted:"))
    }
}

/// Whether `text` starts with `start`, in which a placeholder or a mask stands for anything.
fn starts_like(text: &str, start: &str) -> bool {
    static BLANK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("‹redacted:[^›]*›|[*#xX]{4,}").expect("the pattern is valid"));
    let mut fragments = BLANK.split(start);
    let Some(mut rest) = text.strip_prefix(fragments.next().unwrap_or_default()) else { return false };
    for fragment in fragments {
        match rest.split_once(fragment) {
            Some((_, after)) => rest = after,
            None => return false,
        }
    }
    true
}
