//! The identifiers and files in a document.
//!
//! Ordinary words are no clue, however rare: cases that were started from one template share them.

use super::{ClueKind, ClueTally};
use crate::text::{english, word};

/// Shorter identifiers, such as `user_id` and `created_at`, are in every program.
const SHORTEST_RARE_IDENTIFIER: usize = 11;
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

pub fn in_prose(text: &str, tally: &mut ClueTally) {
    for token in tokens(text) {
        if !add_file(token, tally) && (token.contains('_') || token.contains("::") || is_error_code(token)) {
            add_identifier(token, tally);
        }
    }
}

/// Reads what an author puts in backticks.
pub fn in_code(text: &str, tally: &mut ClueTally) {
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
        }
    }
}

/// Most names in a block are its language's and its libraries', so only constants and codes count.
pub fn in_block(text: &str, tally: &mut ClueTally) {
    for token in tokens(text) {
        let is_constant = token.contains('_') && !token.contains(char::is_lowercase);
        if is_constant || is_error_code(token) {
            add_identifier(token, tally);
        }
    }
}

/// What may be a name in a text, without its addresses and its redacted parts.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let is_inside = |c: char| word::is_spaced(c) || matches!(c, '_' | '.' | '/' | ':' | '-');
    // Most of a text is words in lower case, so those are passed over first.
    let is_word = |stretch: &str| english::is_plain(stretch.trim_end_matches(['.', ',']));
    let may_have_name =
        move |stretch: &&str| !is_word(stretch) && !stretch.contains("://") && !stretch.contains('‹');
    let stretches = text.split_whitespace().filter(may_have_name);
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
    if is_error_code(token) || (token.len() >= SHORTEST_RARE_IDENTIFIER && !is_exception) {
        tally.add(ClueKind::Identifier, &token.to_lowercase(), token);
    }
}

/// `E0308`, `ORA-00942` or `CVE-2024-3094`.
fn is_error_code(token: &str) -> bool {
    const FEWEST_DIGITS: usize = 4;
    let number = token.trim_start_matches(|c: char| c.is_ascii_uppercase());
    number.len() < token.len()
        && number.chars().all(|c| c.is_ascii_digit() || c == '-')
        && number.matches(|c: char| c.is_ascii_digit()).count() >= FEWEST_DIGITS
}
