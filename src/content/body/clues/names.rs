//! The identifiers, files and rare words in a document.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::{ClueKind, ClueTally};
use crate::text::{english, word};

/// Shorter identifiers, such as `user_id` and `created_at`, are in every program.
const SHORTEST_RARE_IDENTIFIER: usize = 11;
const SHORTEST_WORD: usize = 5;
const SHORTEST_ACRONYM: usize = 3;
/// Anything longer is a hash, or a sentence in a script that has no spaces.
const LONGEST_NAME: usize = 80;

#[rustfmt::skip]
const EXTENSIONS: &[&str] = &[
    "c", "cc", "cfg", "conf", "cpp", "cs", "css", "csv", "cu", "ex", "go", "h", "hpp", "html", "ini", "java", "js",
    "json", "jsx", "kt", "lock", "log", "lua", "md", "mjs", "php", "proto", "py", "rb", "rs", "scala", "service", "sh",
    "so", "sql", "swift", "tf", "toml", "ts", "tsx", "txt", "vue", "xml", "yaml", "yml", "zig",
];
/// Files that most projects have, and names such as `Node.js` that are not files at all.
#[rustfmt::skip]
const STOCK_FILES: &[&str] = &[
    "__init__", "agents", "app", "cargo", "changelog", "claude", "config", "docker-compose", "index", "lib", "main",
    "mod", "next", "node", "package", "package-lock", "pyproject", "readme", "requirements", "settings", "setup",
    "test", "tsconfig", "types", "util", "utils", "vue",
];

#[derive(Default)]
pub struct NameCollector {
    /// How many words of the prose are long enough to be rare, and how many of those are common.
    long_words: usize,
    common_words: usize,
}

impl NameCollector {
    pub fn prose(&mut self, text: &str, tally: &mut ClueTally) {
        for token in tokens(text) {
            if add_file(token, tally) {
                continue;
            }
            if token.contains('_') || token.contains("::") || is_error_code(token) {
                add_identifier(token, tally);
            } else {
                for word in token.split(['.', '/', '-', ':']) {
                    self.word(word, tally);
                }
            }
        }
    }

    /// What an author puts in backticks.
    pub fn code(&mut self, text: &str, tally: &mut ClueTally) {
        for token in tokens(text) {
            if add_file(token, tally) {
                continue;
            }
            let has_hump = token
                .as_bytes()
                .windows(2)
                .any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
            let is_whole_name = token == text && token.contains(['-', '/']);
            if token.contains(['_', '.', ':']) || has_hump || is_whole_name || is_error_code(token) {
                add_identifier(token, tally);
            } else {
                self.word(token, tally);
            }
        }
    }

    /// Most names in a block are its language's and its libraries', so only constants and codes count.
    pub fn block(&mut self, text: &str, tally: &mut ClueTally) {
        for token in tokens(text) {
            let is_constant = token.contains('_') && !token.contains(char::is_lowercase);
            if is_constant || is_error_code(token) {
                add_identifier(token, tally);
            }
        }
    }

    fn word(&mut self, word: &str, tally: &mut ClueTally) {
        let shortest = if is_acronym(word) { SHORTEST_ACRONYM } else { SHORTEST_WORD };
        if word.len() < shortest || !word.starts_with(char::is_alphabetic) {
            return;
        }
        let lower = word.to_lowercase();
        self.long_words += 1;
        if english::is_function_word(&lower) || is_common(&lower) {
            self.common_words += 1;
        } else {
            tally.add(ClueKind::Word, &english::stem(&lower), word);
        }
    }

    /// Weighs the words against the whole text. In another language than English, all would pass for rare.
    pub fn finish(self, tally: &mut ClueTally) {
        const FEWEST_TO_TELL_LANGUAGE: usize = 20;
        const MOST_IN_SHORT_TEXT: usize = 100;
        let is_english =
            self.long_words < FEWEST_TO_TELL_LANGUAGE || self.common_words * 3 >= self.long_words;
        tally.clues.retain(|(clue, _)| is_english || clue.kind != ClueKind::Word || is_acronym(&clue.text));
        for (clue, uses) in &mut tally.clues {
            if self.long_words > MOST_IN_SHORT_TEXT
                && clue.kind == ClueKind::Word
                && *uses == 1
                && !is_acronym(&clue.text)
            {
                clue.kind = ClueKind::PassingWord;
            }
        }
    }
}

/// The names and words in a text, without its addresses and its redacted parts.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let is_inside = |c: char| word::is_spaced(c) || "_./:-".contains(c);
    let stretches =
        text.split_whitespace().filter(|stretch| !stretch.contains("://") && !stretch.contains('‹'));
    let tokens = stretches.flat_map(move |stretch| stretch.split(move |c| !is_inside(c)));
    tokens
        .map(|token| token.trim_matches(['.', '/', ':', '-']))
        .filter(|token| token.len() <= LONGEST_NAME && token.contains(char::is_alphabetic))
}

/// Says whether the token is a file's name or path, perhaps with a line number.
fn add_file(token: &str, tally: &mut ClueTally) -> bool {
    let path = token.split(':').next().unwrap_or(token);
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let Some((stem, extension)) = name.rsplit_once('.') else { return false };
    if !EXTENSIONS.contains(&extension) {
        return false;
    }
    let folder = folder.rsplit('/').next().unwrap_or_default();
    if !STOCK_FILES.contains(&stem.to_lowercase().as_str()) {
        tally.add(ClueKind::File, &format!("/{name}"), name);
    } else if !["", "src"].contains(&folder) {
        tally.add(ClueKind::File, &format!("/{folder}/{name}"), &format!("{folder}/{name}"));
    }
    true
}

fn add_identifier(token: &str, tally: &mut ClueTally) {
    // This is the tag of an excerpt, which any case may speak of.
    if token == "conversation_data" {
        return;
    }
    let is_exception = token.ends_with("Error") || token.ends_with("Exception");
    let is_rare = is_error_code(token) || (token.len() >= SHORTEST_RARE_IDENTIFIER && !is_exception);
    let kind = if is_rare { ClueKind::Identifier } else { ClueKind::Word };
    tally.add(kind, &english::stem(&token.to_lowercase()), token);
}

/// `E0308`, `ORA-00942` or `CVE-2024-3094`.
fn is_error_code(token: &str) -> bool {
    const FEWEST_DIGITS: usize = 4;
    let number = token.trim_start_matches(|c: char| c.is_ascii_uppercase());
    number.len() < token.len()
        && number.chars().all(|c| c.is_ascii_digit() || c == '-')
        && number.matches(|c: char| c.is_ascii_digit()).count() >= FEWEST_DIGITS
}

fn is_acronym(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit())
}

/// Whether a word in lower case is a form of one in `common_words.txt`.
fn is_common(word: &str) -> bool {
    static STEMS: LazyLock<HashSet<String>> =
        LazyLock::new(|| include_str!("common_words.txt").split_whitespace().map(english::stem).collect());
    let is_known = |form: &str| STEMS.contains(&english::stem(form));
    // The stemmer leaves these endings on a short word, so "runner" is looked up as "runned".
    let is_form = |word: &str| {
        let mut roots =
            ["er", "ers", "est", "able", "ment", "al"].iter().filter_map(|end| word.strip_suffix(end));
        is_known(word) || roots.any(|root| is_known(&format!("{root}ed")))
    };
    is_form(word)
        || ["re", "un", "mis", "pre", "over"]
            .iter()
            .any(|start| word.strip_prefix(start).is_some_and(is_form))
}
