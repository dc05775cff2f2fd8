//! The little English that claims, related cases and search rely on. Text in another language matches none
//! of it, and so makes fewer claims. Each function that takes a word takes it [folded](word::fold).

use rust_stemmers::{Algorithm, Stemmer};

use super::word;

/// Words that say nothing of what a sentence is about. `static/words.js` has the same list.
#[rustfmt::skip]
const FUNCTION_WORDS: &[&str] = &[
    "a", "about", "after", "again", "against", "all", "already", "also", "an", "and", "any", "are", "around", "as",
    "at", "be", "because", "been", "before", "being", "between", "both", "but", "by", "can", "could", "did", "do",
    "does", "down", "each", "every", "for", "from", "had", "has", "have", "he", "her", "here", "his", "how", "i",
    "if", "in", "into", "is", "it", "it's", "its", "just", "less", "more", "my", "no", "not", "now", "of", "on",
    "once", "one", "only", "or", "other", "our", "out", "over", "own", "per", "same", "she", "should", "since",
    "so", "some", "still", "than", "that", "the", "their", "them", "then", "there", "these", "they", "this",
    "those", "through", "to", "too", "under", "up", "very", "was", "we", "were", "what", "when", "where", "whether",
    "which", "while", "who", "why", "will", "with", "without", "would", "you", "your",
];

pub fn is_function_word(word: &str) -> bool {
    FUNCTION_WORDS.binary_search(&word).is_ok()
}

pub fn is_negation(word: &str) -> bool {
    const WORDS: [&str; 12] = [
        "no", "not", "never", "cannot", "nobody", "nothing", "none", "neither", "nor", "without", "unable",
        "hardly",
    ];
    WORDS.contains(&word) || word.ends_with("n't")
}

/// Whether the word sets aside what follows it, as "instead" does.
pub fn is_contrast(word: &str) -> bool {
    ["instead", "rather", "unlike"].contains(&word)
}

/// Whether the word has only the letters from a to z.
pub fn is_plain(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_lowercase())
}

/// What the forms of one word share: `test` of "tests" and "testing". `static/words.js` stems alike.
pub fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

/// The stems of the words that say what a text is about, in order and with repeats.
pub fn stems(text: &str) -> Vec<String> {
    let parts = word::parts(text);
    parts.iter().filter(|part| part.len() > 1 && !is_function_word(part)).map(|part| stem(part)).collect()
}

/// The singulars that a word may be the plural of, and its plural. `static/words.js` has the same rules.
pub fn inflections(word: &str) -> Vec<String> {
    if word.len() < 3 || !word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_') {
        return Vec::new();
    }
    let hisses = |stem: &str| ["s", "x", "z", "ch", "sh"].iter().any(|ending| stem.ends_with(ending));
    let plural = match word.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ => format!("{word}{}", if hisses(word) { "es" } else { "s" }),
    };
    let singulars = [
        word.strip_suffix("ies").map(|stem| format!("{stem}y")),
        word.strip_suffix("es").filter(|stem| hisses(stem)).map(str::to_owned),
        word.strip_suffix('s').filter(|stem| !stem.ends_with('s')).map(str::to_owned),
    ];
    singulars.into_iter().flatten().filter(|singular| singular.len() >= 2).chain([plural]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_function_words_are_in_order() {
        assert!(FUNCTION_WORDS.is_sorted());
    }

    #[test]
    fn the_browser_has_the_same_function_words() {
        let script = std::fs::read_to_string("static/words.js").unwrap();
        let list = script.split_once("FUNCTION_WORDS").unwrap().1.split('`').nth(1).unwrap();
        assert_eq!(Vec::from_iter(list.split_whitespace()), FUNCTION_WORDS);
    }

    /// The browser's tests hold `static/words.js` to the same list.
    #[test]
    fn the_shared_words_have_the_listed_stems() {
        for line in std::fs::read_to_string("tests/stems.txt").unwrap().lines() {
            let (expected, words) = line.split_once(": ").unwrap();
            for word in words.split(' ') {
                assert_eq!(stem(word), expected, "{word}");
            }
        }
    }

    #[test]
    fn forms_of_a_word_share_a_stem() {
        assert_eq!(stems("The files of a `maxFileCount`, filed"), ["file", "max", "file", "count", "file"]);
        assert_eq!(stems("retries, retried; running, runs"), ["retri", "retri", "run", "run"]);
    }
}
