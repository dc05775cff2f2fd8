//! What a redacted message says, for comparing one in a log with one that is stored.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::texts;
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
        for text in parts.into_iter().flat_map(texts::of_part) {
            comparable.push(&text);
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
            self.pieces.push(normalised(text));
        }
    }

    /// Whether every piece of `other` is within one of these.
    pub fn includes(&self, other: &Self) -> bool {
        self.has_each(other, |own, piece| own.contains(piece))
    }

    /// Whether each piece of `other` has one here that `fits` it. Two versions of a message have their
    /// pieces in much the same order, so each search starts where the last one ended.
    pub fn has_each(&self, other: &Self, fits: impl Fn(&str, &str) -> bool) -> bool {
        let mut last = 0;
        for piece in &other.pieces {
            let mut positions = (last..self.pieces.len()).chain(0..last);
            match positions.find(|position| fits(&self.pieces[*position], piece)) {
                Some(position) => last = position,
                None => return false,
            }
        }
        true
    }

    /// Whether the two have the same pieces, in any order and any number of times.
    pub fn has_same_pieces(&self, other: &Self) -> bool {
        BTreeSet::from_iter(&self.pieces) == BTreeSet::from_iter(&other.pieces)
    }

    /// Whether this may be `stored` as it was before something was blanked out of it, or since it
    /// has grown.
    pub fn may_continue(&self, stored: &Self) -> bool {
        self.role == stored.role && self.has_each(stored, starts_like)
    }

    pub fn has_placeholder(&self) -> bool {
        self.placeholders() > 0
    }

    /// How many placeholders there are.
    pub fn placeholders(&self) -> usize {
        self.pieces.iter().map(|piece| piece.matches("‹redacted:").count()).sum()
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().flat_map(|piece| piece.split_whitespace())
    }
}

/// `text` as a terminal would show it, and without the counters of its placeholders.
pub fn normalised(text: &str) -> String {
    placeholder::without_counters(&ansi::plain(text))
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
