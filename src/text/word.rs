//! What a word is, in any script. Search and redaction split text their own way, for speed.

use crate::base::diagnostic::Span;

/// Whether `c` is a character of Chinese or Japanese. `static/words.js` has the same ranges.
pub fn is_han_or_kana(c: char) -> bool {
    matches!(c,
        '\u{3041}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}' | '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}'
        | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2fa1f}')
}

/// Whether `c` can carry text that nobody sees, as a tag character can, or show text in another order than it has.
pub fn is_hidden(c: char) -> bool {
    matches!(c, '\u{202d}' | '\u{202e}' | '\u{e0000}'..='\u{e01ef}')
}

/// Whether `c` is a letter or a digit of a script that sets its words apart with spaces. Thai, Lao, Chinese
/// and Japanese do not, and Korean joins a particle to the word before it.
pub fn is_spaced(c: char) -> bool {
    c.is_alphanumeric() && !matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..)
}

pub fn any_in(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
}

/// About how many words a text has. Chinese and Japanese have some two characters to a word.
pub fn count(text: &str) -> usize {
    let spaced = text.split_whitespace().filter(|word| any_in(word)).count();
    spaced.max(text.matches(is_han_or_kana).count() / 2)
}

/// Where the first word is: letters and digits, with the marks inside `can't`, `e.g` and `1,274`.
pub fn first(text: &str) -> Option<Span> {
    let start = text.find(char::is_alphanumeric)?;
    let rest = &text[start..];
    for (at, c) in rest.char_indices() {
        let joins = matches!(c, '\'' | '’' | '.' | ',' | '_')
            && rest[at + c.len_utf8()..].starts_with(char::is_alphanumeric);
        if !c.is_alphanumeric() && !joins {
            return Some(start..start + at);
        }
    }
    Some(start..text.len())
}

/// The words of a text, as they are written.
pub fn split(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(span) = first(text) {
        words.push(&text[span.clone()]);
        text = &text[span.end..];
    }
    words
}

/// Whether `text` has `word`, which is in ASCII, in any letter case.
pub fn is_in(text: &str, word: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric()).any(|other| other.eq_ignore_ascii_case(word))
}

/// A word as it is compared: in lower case, with a straight apostrophe.
pub fn fold(word: &str) -> String {
    if word.is_ascii() { word.to_ascii_lowercase() } else { word.to_lowercase().replace('’', "'") }
}

/// The runs of letters in a text, in lower case, with `maxRefCount` and `max_ref_count` each cut in three.
pub fn parts(text: &str) -> Vec<String> {
    let mut parts = Vec::new();
    for run in text.split(|c: char| !c.is_alphabetic()) {
        let mut start = 0;
        let mut follows_lower_case = false;
        for (at, c) in run.char_indices() {
            if follows_lower_case && c.is_uppercase() {
                parts.push(run[start..at].to_lowercase());
                start = at;
            }
            follows_lower_case = c.is_lowercase();
        }
        if start < run.len() {
            parts.push(run[start..].to_lowercase());
        }
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_is_part_of_a_word_only_inside_it() {
        assert_eq!(
            split("It 'can’t' read 1,274 rows, e.g."),
            ["It", "can’t", "read", "1,274", "rows", "e.g"]
        );
    }

    #[test]
    fn words_are_counted_without_spaces_too() {
        assert_eq!(["one - two", "缺页错误发生"].map(count), [2, 3]);
    }
}
