//! Names turned into parts of URLs. Published links depend on these rules.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Lower case, in one Unicode form: macOS writes `é` in a file name as two code points.
pub fn fold(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_lowercase().nfc().collect() }
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || is_combining_mark(c)
}

/// One segment of a slug: each run of anything but letters and digits becomes one hyphen.
pub fn segment(text: &str) -> String {
    let folded = fold(text);
    folded.split(|c| !is_letter(c)).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

/// A heading or a label as a slug, to compare with a list of names. A [`segment`] would keep the parts of an
/// emoji that count as letters.
pub fn name(text: &str) -> String {
    if text.is_ascii() { segment(text) } else { segment(&text.replace(['\u{fe0f}', '\u{20e3}', 'ℹ'], "")) }
}

/// A slug that keeps its `/`. It has no empty, `.` or `..` segment, so it cannot leave a folder.
pub fn path(text: &str) -> String {
    text.split('/').map(segment).filter(|segment| !segment.is_empty()).collect::<Vec<_>>().join("/")
}

/// A heading's anchor, as GitHub would write it, so that links made there keep working.
pub fn anchor(text: &str) -> String {
    let keep = |c: char| match c {
        ' ' => Some('-'),
        '-' | '_' => Some(c),
        _ => is_letter(c).then_some(c),
    };
    fold(text.trim()).chars().filter_map(keep).collect()
}

const SYMBOLS: [(char, &str); 7] = [
    ('+', "plus"),
    ('#', "sharp"),
    ('.', "dot"),
    ('/', "slash"),
    ('&', "ampersand"),
    (':', "colon"),
    ('_', "underscore"),
];

/// A tag's slug. It depends on that tag alone, and two tags share one only if they differ in
/// nothing but letter case: symbols are spelled out, a space is `_`, and what would still be
/// ambiguous gets a hash.
pub fn tag(text: &str) -> String {
    const LONGEST: usize = 100;
    let folded = fold(text);
    let spelled = |c: char| SYMBOLS.iter().find(|(symbol, _)| *symbol == c).map(|(_, name)| *name);

    let mut slug = String::new();
    let mut lossless =
        !folded.split(|c| !is_letter(c)).any(|word| SYMBOLS.iter().any(|(_, name)| *name == word));
    let mut after_letter = false;
    let mut rest = folded.chars().peekable();
    while let Some(c) = rest.next() {
        let between_letters = after_letter && rest.peek().copied().is_some_and(is_letter);
        match (c, spelled(c)) {
            _ if is_letter(c) => slug.push(c),
            ('-', _) if between_letters => slug.push('-'),
            (' ', _) if between_letters => slug.push('_'),
            (_, name) => {
                if after_letter {
                    slug.push('-');
                }
                slug.extend(name.into_iter().flat_map(|name| [name, "-"]));
                lossless &= name.is_some();
            }
        }
        after_letter = is_letter(c);
    }
    let slug = slug.trim_end_matches('-');
    if lossless && slug.len() <= LONGEST {
        return slug.to_owned();
    }
    let stem = if slug.is_empty() { "tag" } else { &slug[..slug.floor_char_boundary(LONGEST)] };
    format!("{stem}--{:08x}", xxhash_rust::xxh3::xxh3_64(folded.as_bytes()) >> 32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_keep_letters_of_any_script() {
        assert_eq!(path("GPU/NCCL hang (2)"), "gpu/nccl-hang-2");
        assert_eq!(path("Cafe\u{301}/障害_報告"), "café/障害-報告");
        assert_eq!(path("../../etc//passwd"), "etc/passwd");
    }

    #[test]
    fn tags_spell_out_symbols() {
        let slugs = ["C", "C++", "c#", ".NET", "node.js", "dead-end", "data loss"].map(tag);
        assert_eq!(slugs, ["c", "c-plus-plus", "c-sharp", "dot-net", "node-dot-js", "dead-end", "data_loss"]);
    }

    #[test]
    fn different_tags_never_share_a_slug() {
        let tags = [
            "c++",
            "c-plus-plus",
            "a b",
            "a-b",
            "a_b",
            "a--b",
            "a!b",
            "a?b",
            "🔥",
            "💥",
            "-a",
            "a",
            "a+ b",
            "a+b",
        ];
        let slugs: std::collections::BTreeSet<_> = tags.iter().map(|name| tag(name)).collect();
        assert_eq!(slugs.len(), tags.len(), "{slugs:?}");
    }
}
