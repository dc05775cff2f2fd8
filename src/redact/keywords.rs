//! The one pass over all text. Rules run only where it finds one of their keywords.
//!
//! A table is looked up by the last three bytes read. An Aho-Corasick automaton gives the same hits,
//! but each of its steps must wait for the one before, and every command would have to build it.

use std::sync::LazyLock;

use super::rules::{self, Rule};
use crate::base::diagnostic::Span;

/// Five bits of each of three bytes. They tell letters apart, but not their cases.
const SLOTS: usize = 1 << 15;

struct KeywordTable {
    /// For each slot, a bit for each byte that may come next. It dismisses most words at once.
    fourths: Vec<u32>,
    /// For each slot, a position in `groups`. The first group is empty.
    slots: Vec<u16>,
    groups: Vec<Vec<(&'static str, Rule)>>,
}

fn next_slot(slot: usize, byte: u8) -> usize {
    (slot << 5 | usize::from(byte & 31)) % SLOTS
}

static TABLE: LazyLock<KeywordTable> = LazyLock::new(|| {
    let mut table = KeywordTable { fourths: vec![0; SLOTS], slots: vec![0; SLOTS], groups: vec![Vec::new()] };
    for (keyword, rule) in rules::keywords() {
        let bytes = keyword.as_bytes();
        // Any byte may follow a keyword of two.
        let thirds = bytes.get(2).map_or(0..=31, |third| *third..=*third);
        for third in thirds {
            let slot = [bytes[0], bytes[1], third].into_iter().fold(0, next_slot);
            table.fourths[slot] |= bytes.get(3).map_or(u32::MAX, |fourth| 1 << (fourth & 31));
            let group = &mut table.slots[slot];
            if *group == 0 {
                *group = table.groups.len() as u16;
                table.groups.push(Vec::new());
            }
            table.groups[usize::from(*group)].push((keyword, rule));
        }
    }
    table
});

/// Each keyword in the text, in any letter case and in order, and the rule that it belongs to.
pub fn find(text: &str) -> Vec<(Span, Rule)> {
    let KeywordTable { fourths, slots, groups } = &*TABLE;
    let fourths = &fourths[..SLOTS];
    let bytes = text.as_bytes();
    let mut hits = Vec::new();
    let [first, second, third, rest @ ..] = bytes else { return hits };
    let mut slot = [*first, *second, *third].into_iter().fold(0, next_slot);
    for (start, byte) in rest.iter().enumerate() {
        if fourths[slot] >> (byte & 31) & 1 != 0 {
            add_matches(bytes, start, &groups[usize::from(slots[slot])], &mut hits);
        }
        slot = next_slot(slot, *byte);
    }
    add_matches(bytes, rest.len(), &groups[usize::from(slots[slot])], &mut hits);
    hits
}

#[cold]
fn add_matches(text: &[u8], start: usize, group: &[(&str, Rule)], hits: &mut Vec<(Span, Rule)>) {
    for (keyword, rule) in group {
        let span = start..start + keyword.len();
        if text.get(span.clone()).is_some_and(|written| written.eq_ignore_ascii_case(keyword.as_bytes())) {
            hits.push((span, *rule));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_keyword_is_found_in_either_case() {
        for (keyword, _) in rules::keywords() {
            for written in [keyword.to_ascii_lowercase(), keyword.to_ascii_uppercase()] {
                let hits = find(&format!("é {written}="));
                assert!(hits.iter().any(|(span, _)| *span == (3..3 + keyword.len())), "{written}");
            }
        }
    }

    #[test]
    #[ignore = "needs a folder of logs in CASEBOOK_LOGS"]
    fn benchmark() {
        use aho_corasick::{AhoCorasick, AhoCorasickKind};

        use crate::base::benchmark;

        let mut builder = AhoCorasick::builder();
        builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::DFA));
        let automaton = builder.build(rules::keywords().iter().map(|(keyword, _)| keyword)).unwrap();
        let theirs = |text: &str| automaton.find_overlapping_iter(text).count();
        benchmark::compare("Keywords", &benchmark::logs(), |text| find(text).len(), theirs);
    }
}
