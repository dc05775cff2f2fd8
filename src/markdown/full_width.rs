//! Lets bold start or end at full-width punctuation, as in `**結論：**設定`.
//!
//! CommonMark wants a space outside such a mark, and Chinese and Japanese have none. So the parser is
//! shown a noncharacter of the same length in the punctuation's place, which it takes for a letter.

use std::sync::LazyLock;

use regex::Regex;

/// Unicode keeps the 32 code points from here for a program's internal use.
const FIRST_SUBSTITUTE: u32 = 0xFDD0;
/// Each of these marks takes three bytes, as its substitute does.
const PUNCTUATION: [char; 32] = [
    '、', '。', '，', '．', '：', '；', '！', '？', '（', '）', '「', '」', '『', '』', '【', '】', '《',
    '》', '〈', '〉', '〔', '〕', '［', '］', '“', '”', '‘', '’', '…', '～', '〜', '％',
];

/// `text` with substitutes for the punctuation next to `**`, or `None` if it needs none.
pub fn mask(text: &str) -> Option<String> {
    static STARS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\*{2,}").expect("the pattern is valid"));
    if text.is_ascii() {
        return None;
    }
    let mut masked = None;
    for stars in STARS.find_iter(text) {
        let before = text[..stars.start()].chars().next_back().unwrap_or(' ');
        let after = text[stars.end()..].chars().next().unwrap_or(' ');
        let (at, substitute) = match (substitute_for(before), substitute_for(after)) {
            (Some(substitute), _) if after.is_alphanumeric() => {
                (stars.start() - before.len_utf8(), substitute)
            }
            (_, Some(substitute)) if before.is_alphanumeric() => (stars.end(), substitute),
            _ => continue,
        };
        let masked = masked.get_or_insert_with(|| text.to_owned());
        masked.replace_range(at..at + substitute.len_utf8(), substitute.encode_utf8(&mut [0; 4]));
    }
    // A substitute that the text has already would be unmasked with the others.
    masked.filter(|_| !has_substitute(text))
}

fn has_substitute(text: &str) -> bool {
    text.contains(|c| unmask(c) != c)
}

pub fn unmask(c: char) -> char {
    let position = u32::from(c).wrapping_sub(FIRST_SUBSTITUTE);
    PUNCTUATION.get(position as usize).copied().unwrap_or(c)
}

fn substitute_for(c: char) -> Option<char> {
    let position = PUNCTUATION.iter().position(|known| *known == c)?;
    char::from_u32(FIRST_SUBSTITUTE + position as u32)
}
