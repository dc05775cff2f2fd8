//! The little English that claims are read with. Text in another language matches none of it, and so
//! makes fewer claims.

/// Words that say nothing of what a sentence is about.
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

/// `word` is in lower case, here and below.
pub fn is_function_word(word: &str) -> bool {
    FUNCTION_WORDS.binary_search(&word).is_ok()
}

pub fn is_negation(word: &str) -> bool {
    const WORDS: [&str; 12] = [
        "no", "not", "never", "cannot", "nobody", "nothing", "none", "neither", "nor", "without", "unable",
        "hardly",
    ];
    WORDS.contains(&word) || word.ends_with("n't") || word.ends_with("n’t")
}

/// What the forms of one word share: `test` of "tests" and "testing". Unrelated words may share it too.
pub fn stem(word: &str) -> &str {
    const LONGEST: usize = 6;
    const SHORTEST: usize = 3;
    let mut stem = word;
    for ending in ["'s", "ing", "ed", "es", "s", "e"] {
        if let Some(rest) = word.strip_suffix(ending)
            && rest.len() >= SHORTEST
        {
            stem = rest;
            break;
        }
    }
    &stem[..stem.floor_char_boundary(LONGEST)]
}

/// The words of a text in lower case, with `maxRefCount` and `max_ref_count` each cut in three.
pub fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in text.split(|c: char| !c.is_alphabetic()) {
        let mut start = 0;
        let mut follows_lower_case = false;
        for (at, c) in run.char_indices() {
            if follows_lower_case && c.is_uppercase() {
                words.push(run[start..at].to_lowercase());
                start = at;
            }
            follows_lower_case = c.is_lowercase();
        }
        if start < run.len() {
            words.push(run[start..].to_lowercase());
        }
    }
    words
}

/// The stems of the words that say what a text is about, in order and with repeats.
pub fn stems(text: &str) -> Vec<String> {
    let mut stems = Vec::new();
    for word in words(text) {
        if word.len() > 1 && !is_function_word(&word) {
            stems.push(stem(&word).to_owned());
        }
    }
    stems
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_function_words_are_in_order() {
        assert!(FUNCTION_WORDS.is_sorted());
    }

    #[test]
    fn forms_of_a_word_share_a_stem() {
        assert_eq!(stems("The files of a `maxFileCount`, filed"), ["fil", "max", "fil", "count", "fil"]);
    }
}
