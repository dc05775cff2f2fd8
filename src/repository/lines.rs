//! Whether the lines that were added to a file are still in it.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};

use super::history::{FileFate, History, Revision};
use crate::redact::placeholder;
use crate::transcript::changes::FileEdit;

/// A line with fewer words, such as `}` or `break`, is in any file.
const FEWEST_WORDS: usize = 2;

/// The lines that some edits leave added to one file, each by its [`tokens`].
#[derive(Default)]
pub struct AddedLines(BTreeMap<String, String>);

/// What became of the lines that were added to one file.
#[derive(Default)]
pub struct LineFates {
    pub present: usize,
    /// Each with the revision that took it out.
    pub removed: Vec<(String, Revision)>,
    /// How many are in no commit. They were undone, reformatted or never merged.
    pub never_seen: usize,
}

impl AddedLines {
    pub fn apply(&mut self, edit: &FileEdit) {
        let removed: Vec<_> = edit.removed.iter().map(|line| tokens(line)).collect();
        for line in &removed {
            self.0.remove(line);
        }
        for line in &edit.added {
            let words = line.split(|c| !is_in_word(c)).filter(|word| !word.is_empty());
            let key = tokens(line);
            // A line that is both removed and added was only moved or indented.
            if words.count() >= FEWEST_WORDS
                && placeholder::find(line).next().is_none()
                && !removed.contains(&key)
            {
                self.0.insert(key, line.trim().to_owned());
            }
        }
    }

    pub fn fates(&self, file: &FileFate, history: &History) -> Result<LineFates> {
        let mut text = String::new();
        let path = history.checkout.top.join(file.last_name());
        if file.exists && path.is_file() {
            let bytes = fs::read(path).with_context(|| format!("cannot read `{}`", file.last_name()))?;
            text = tokens(&String::from_utf8_lossy(&bytes));
        }
        let mut missing: Vec<_> = self.0.iter().filter(|(key, _)| !text.contains(*key)).collect();
        let mut fates = LineFates { present: self.0.len() - missing.len(), ..LineFates::default() };
        if missing.is_empty() {
            return Ok(fates);
        }
        for (revision, diff) in history.diffs(&file.names)? {
            let side = |sign| {
                tokens(
                    &diff.lines().filter_map(|line| line.strip_prefix(sign)).collect::<Vec<_>>().join("\n"),
                )
            };
            let (removed, added) = (side('-'), side('+'));
            let taken_out =
                missing.extract_if(.., |(key, _)| removed.contains(*key) && !added.contains(*key));
            fates.removed.extend(taken_out.map(|(_, line)| (line.clone(), revision.clone())));
        }
        Ok(LineFates { never_seen: missing.len(), ..fates })
    }
}

impl LineFates {
    /// How many of the lines the branch has, or once had.
    pub fn landed(&self) -> usize {
        self.present + self.removed.len()
    }
}

/// A text's words and signs, each between two spaces. So a line is found however it is indented or wrapped,
/// and `limit = 3` is not found in `limit = 30`.
fn tokens(text: &str) -> String {
    let mut tokens = String::with_capacity(2 * text.len());
    let mut is_after_word = false;
    for c in text.chars() {
        if !c.is_whitespace() {
            if !(is_after_word && is_in_word(c)) {
                tokens.push(' ');
            }
            tokens.push(c);
        }
        is_after_word = is_in_word(c);
    }
    tokens + " "
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
