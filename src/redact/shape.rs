//! What a value looks like, whatever it stands beside: random, a password, a path, a blank.

use super::lines;

/// The words by which a value in a test or an example says that it is one.
pub const FAKE: &str = "dummy example fake invalid mock sample test wrong";

/// Whether `word` is one of the words of `list`, in any letter case.
pub fn is_among(word: &str, list: &str) -> bool {
    let (word, list) = (word.as_bytes(), list.as_bytes());
    let Some(first) = word.first() else { return false };
    // Every rule asks this of long lists, so only the places with the right first letter are tried.
    for start in memchr::memchr2_iter(first.to_ascii_lowercase(), first.to_ascii_uppercase(), list) {
        let end = start + word.len();
        let starts_word = start == 0 || list[start - 1] == b' ';
        let ends_word = end == list.len() || (end < list.len() && list[end] == b' ');
        if starts_word && ends_word && list[start..end].eq_ignore_ascii_case(word) {
            return !word.contains(&b' ');
        }
    }
    false
}

/// The words and numbers of a name in any spelling: `dbHTTPPort_2` has `db`, `HTTP`, `Port` and `2`.
pub fn words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let is_small = |c: char| c.is_alphabetic() && !c.is_ascii_uppercase();
        let capitals = lines::leading(rest, |c| c.is_ascii_uppercase()).len();
        let small = lines::leading(&rest[capitals..], is_small).len();
        let length = match (capitals, small) {
            (0, 0) => lines::leading(rest, char::is_numeric).len(),
            (2.., 1..) => capitals - 1,
            _ => capitals + small,
        };
        let word;
        (word, rest) = rest.split_at(length);
        (!word.is_empty()).then_some(word)
    })
}

pub fn has_digit(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_digit())
}

pub fn is_mixed(value: &str) -> bool {
    has_digit(value) && value.contains(char::is_alphabetic)
}

/// Whether a machine made it up: it falls into scraps where a name would fall into words.
pub fn is_random(value: &str) -> bool {
    let characters = value.bytes().filter(u8::is_ascii_alphanumeric).count();
    let letters = value.bytes().filter(u8::is_ascii_alphabetic).count();
    let is_in_groups = characters >= 12 && words(value).count() * 2 > characters && letters * 4 > characters;
    is_in_groups || value.split(['-', '_', '.', '/', ' ', ':', '=', ',']).any(is_random_run)
}

/// Whether all of it could be a generated key: one long word, random but for a short prefix.
pub fn is_key_like(value: &str) -> bool {
    let is_in_key = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.+/=".contains(&byte);
    // A shorter value looks random by chance, and a longer one is more likely encoded data than a key.
    if !(16..=512).contains(&value.len()) || !value.bytes().all(is_in_key) {
        return false;
    }
    if is_uuid(value) {
        return true;
    }
    if value.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return (is_hex(value.trim_start_matches("0x")) && is_mixed(value)) || is_random(value);
    }
    let is_elsewhere = is_file_name(value) || is_address(value) || (value.contains('/') && !is_base64(value));
    if is_elsewhere || !is_random(value) {
        return false;
    }
    let is_name = |part: &&str| part.len() >= 3 && !is_random(part) && words(part).any(is_long_word);
    let in_names: usize = value.split(['-', '_', '.']).filter(is_name).map(str::len).sum();
    in_names * 3 < value.len()
}

fn is_long_word(word: &str) -> bool {
    word.len() >= 3 && is_pronounceable(word)
}

/// Whether a word with slashes is base64, and no path. A path has words or hashes between its slashes.
pub fn is_base64(word: &str) -> bool {
    let is_folder = |part: &str| {
        let is_hash = part.len() >= 7 && is_hex(part);
        is_hash || (part.len() >= 5 && part.bytes().all(|byte| byte.is_ascii_lowercase()))
    };
    !word.contains(['-', '_', '.'])
        && word.contains(|c: char| c.is_ascii_uppercase())
        && !word.split('/').any(is_folder)
        && words(word).count() * 3 > word.len()
}

fn is_random_run(run: &str) -> bool {
    if run.len() < 8 || !run.is_ascii() {
        return false;
    }
    let scraps = words(run).count();
    let letters = run.bytes().filter(u8::is_ascii_alphabetic).count();
    let in_words: usize = words(run).filter(|word| is_pronounceable(word)).map(str::len).sum();
    let oddities = words(run).filter(|word| !is_pronounceable(word)).count();
    let is_scattered = oddities >= 3 && oddities * 7 >= run.len();
    // Names that are run together, such as `transporthttp`, are hard to say too, but seldom long.
    let is_unspeakable = run.len() >= if scraps == 1 { 16 } else { 12 } && in_words * 2 < run.len();
    // A time, such as `20260504T093000Z`, is a few long numbers.
    (is_scattered || is_unspeakable) && (scraps >= 5 || letters * 2 >= run.len())
}

fn is_pronounceable(word: &str) -> bool {
    let is_vowel = |c: char| "aeiouyAEIOUY".contains(c);
    word.len() >= 2
        && word.matches(is_vowel).count() * 6 >= word.len()
        && word.split(is_vowel).all(|consonants| consonants.len() < 6)
}

/// Whether it is words and numbers with signs between them, as folders, branches and tickets are named:
/// `user-prompt-submit`, `ADR-001`, `project:4`.
pub fn is_label(value: &str) -> bool {
    let is_plain = |part: &str| {
        part.chars().all(char::is_alphabetic) || part.chars().all(char::is_numeric) || is_technical(part)
    };
    let parts = || value.split(['-', '_', '.', '/', ':']);
    parts().count() > 1 && parts().all(is_plain) && !is_random(value)
}

/// Whether a folder, a type or a variable might well be called this.
pub fn is_name_like(value: &str) -> bool {
    let is_word = value.chars().all(char::is_alphanumeric) && (!has_digit(value) || is_technical(value));
    is_label(value) || (is_word && !is_random(value))
}

/// Whether it is what a person would choose as a password, and no word, name or number.
pub fn is_password_like(value: &str) -> bool {
    let is_other = is_path(value) || is_address(value) || is_file_name(value) || is_stand_in(value);
    if value.len() < 6 || value.contains(char::is_whitespace) || !value.is_ascii() || is_other {
        return false;
    }
    if is_random(value) {
        return true;
    }
    let inner = &value[1..value.len() - 1];
    let has_symbol = inner.contains(['!', '@', '#', '$', '%', '^', '&']);
    let is_snake_case =
        value.contains('_') && (is_constant_name(value) || !value.contains(char::is_uppercase));
    let is_code = value.contains(['(', '[', '{', '<', '=', '\\', '|'])
        || value.contains("::")
        || value.contains(">/")
        || value.contains(">&")
        || (value.contains('/') && value.contains('.') && is_label(value));
    let has_word = words(value).any(|word| word.len() >= 3 && !has_digit(word));
    has_word && !is_code && (has_symbol || (has_digit(value) && !is_snake_case && !is_technical(value)))
}

/// Whether its digits belong to a term such as `OAuth2` or `sha256`, or to a measure such as `30days`.
pub fn is_technical(value: &str) -> bool {
    const NUMBERED: &str = "aes argon ascii auth base bcrypt blake chacha cp ecdsa ed es float hs http int ipv iso \
                            latin line log md oauth pbkdf pkcs python rfc rs rsa sha ssl step tls tlsv uint utf v win x";
    const UNITS: &str = "bit bits byte bytes char character characters chars day days digit digits hour hours \
                         min minute minutes ms sec second seconds";
    let words: Vec<_> = words(value).collect();
    let is_term = |pair: &[&str]| {
        (has_digit(pair[1]) && is_among(pair[0], NUMBERED))
            || (has_digit(pair[0]) && is_among(pair[1], UNITS))
    };
    words.windows(2).any(is_term)
}

/// A reference to a secret, or a blank where one was or should go.
pub fn is_stand_in(value: &str) -> bool {
    const OPENINGS: [&str; 16] = [
        "${",
        "$(",
        "{{",
        "#{",
        "%(",
        "%{",
        "<%",
        "<|",
        "$env:",
        "[redacted",
        "[hidden",
        "[filtered",
        "[masked",
        "(sensitive",
        "op://",
        "arn:",
    ];
    const BLANKS: &str =
        "redacted masked hidden true false null none nil undefined yes no n/a todo tbd %s %v %q";
    let opens_with =
        |opening: &&str| value.get(..opening.len()).is_some_and(|start| start.eq_ignore_ascii_case(opening));
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        let name = name.split(['.', '/', ':', '[', '-']).next().unwrap_or(name);
        name.len() <= 1 || is_constant_name(name) || (is_identifier(name) && !is_random(name))
    });
    let is_bracketed = [('<', '>'), ('{', '}'), ('%', '%')].into_iter().any(|(open, close)| {
        let Some(inner) = value.strip_prefix(open) else { return false };
        (inner.ends_with(close) && !is_random(inner)) || is_identifier(inner)
    });
    is_variable
        || is_bracketed
        || OPENINGS.iter().any(opens_with)
        || value.chars().all(|c| "*xX.…•●-_ ".contains(c))
        || value.contains("****")
        || value
            .split_once("${")
            .is_some_and(|(_, rest)| rest.starts_with(char::is_alphabetic) && rest.contains('}'))
        || is_among(value, BLANKS)
        || ["[A-Z", "[a-z", "[0-9", "[^[", "[^\\", "(.+)", "(.*)"].iter().any(|class| value.contains(class))
        || is_sample(value)
}

/// Whether the value shows that it is made up or cut short, as `test-api-key`, `ghp_xxxx` and `sk-4f...9a` do.
fn is_sample(value: &str) -> bool {
    let has = |list| value.split(|c: char| !c.is_alphanumeric()).any(|part| is_among(part, list));
    let is_blank = has("placeholder redacted xxx your") || value.to_ascii_lowercase().contains("xxxx");
    let is_called_fake = (has(FAKE) || has("here")) && has("key password secret token");
    let is_to_be_filled_in = is_constant_name(value) && has("change key password replace secret token");
    let is_prefix =
        value.trim_end_matches('*').ends_with(['-', '_']) && is_label(value.trim_end_matches('*'));
    let is_cut_short = value.len() <= 20 && (is_prefix || value.contains("..."));
    let is_filler =
        value.len() >= 16 && value.trim_end_matches('=').bytes().all(|byte| byte == value.as_bytes()[0]);
    is_cut_short || is_filler || ((is_blank || is_called_fake || is_to_be_filled_in) && !is_random(value))
}

pub fn is_path(value: &str) -> bool {
    if ["./", "../", "~/"].iter().any(|start| value.starts_with(start)) || value.get(1..3) == Some(":\\") {
        return true;
    }
    // Base64 has slashes too, but the first folder of a path is a word.
    let Some((folder, _)) = value.strip_prefix('/').and_then(|rest| rest.split_once('/')) else {
        return false;
    };
    let is_word = folder.len() >= 2
        && words(folder).count() <= 2
        && !folder[folder.ceil_char_boundary(1)..].contains(char::is_uppercase);
    is_word && !value.contains(['+', '='])
}

pub fn is_file_name(value: &str) -> bool {
    const ENDINGS: &str = "asp aspx c cfg conf cpp crt cs css csv env go gpg h htm html ini java jks jpg js json jsp jsx key \
                           log md p12 pem pfx php png pub py rb rs sh sql svg tf toml ts tsx txt vue xml yaml yml";
    let name = value.trim_end_matches(|c: char| c.is_ascii_digit() || c == ':');
    [value, name]
        .iter()
        .any(|name| name.rsplit_once('.').is_some_and(|(_, ending)| is_among(ending, ENDINGS)))
}

/// A URL, a host or an e-mail address.
pub fn is_address(value: &str) -> bool {
    let has_scheme = value
        .split_once("://")
        .is_some_and(|(scheme, _)| scheme.chars().all(|c| c.is_ascii_alphanumeric() || c == '+'));
    let host = value.split([':', '/']).next().unwrap_or(value);
    let ending = host.rsplit_once('.').map_or(host, |(_, ending)| ending);
    has_scheme || is_among(ending, "com net org io dev local localhost internal example") && host.len() > 3
}

/// `1.2.3`, `^5.0.0-beta.2`.
pub fn is_version(value: &str) -> bool {
    let numbers = lines::leading(value.trim_start_matches(['^', '~', '>', '=', 'v']), |c| {
        c.is_ascii_digit() || c == '.'
    });
    numbers.matches('.').count() == 2 && numbers.len() <= 12 && value.len() < 24 && !numbers.starts_with('.')
}

pub fn is_identifier(value: &str) -> bool {
    !value.is_empty() && value.chars().all(|c| c.is_ascii_alphabetic() || c == '_')
}

/// `DB_PASSWORD`, `S3_KEY`.
pub fn is_constant_name(value: &str) -> bool {
    let is_allowed =
        |c: char| c.is_ascii_uppercase() || c == '_' || (c.is_ascii_digit() && value.contains('_'));
    value.starts_with(|c: char| c.is_ascii_uppercase()) && value.chars().all(is_allowed)
}

pub fn is_hex(value: &str) -> bool {
    value.chars().all(|c| c.is_ascii_hexdigit())
}

pub fn is_commit_hash(value: &str) -> bool {
    is_hex(value) && matches!(value.len(), 7..=12 | 40)
}

pub fn is_uuid(value: &str) -> bool {
    value.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && value.split('-').all(is_hex)
}

/// Types, keywords, and the words that follow "password:" in prose and in prompts.
pub fn is_common_word(value: &str) -> bool {
    const TYPES: &str = "any array bool boolean buffer byte bytes char int int32 int64 integer number object option \
                         optional str string text uint32 uint64 unknown varchar";
    const STATES: &str = "accepted auto changed denied disabled done empty enabled error expired fail failed found include \
                          incorrect invalid mismatch missing off ok omit on passed present provided rejected required \
                          same-origin set skipped success unchanged unset updated valid wrong";
    const GLUE: &str = "a an and are argument as at await be by can cannot does field flag for from has if in input is it \
                        must new no not of or parameter please should that the this to value was when will with your";
    [TYPES, STATES, GLUE].iter().any(|list| is_among(value, list))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::arbitrary;

    #[test]
    fn a_name_falls_into_words_in_any_spelling() {
        assert_eq!(words("dbHTTPPort_2.é-KEY").collect::<Vec<_>>(), ["db", "HTTP", "Port", "2", "é", "KEY"]);
    }

    #[test]
    fn nearly_all_made_up_strings_are_random_and_names_are_not() {
        let is_missed = |mut random: fastrand::Rng| {
            !is_random(&(0..24).map(|_| random.alphanumeric()).collect::<String>())
        };
        assert!(arbitrary::seeds(1000).map(is_missed).filter(|is_missed| *is_missed).count() <= 10);
        for name in [
            "OAuth2Client",
            "x86_64-linux-gnu",
            "getUserByIdOrNull",
            "20260504T093000Z",
            "created_at_2024",
            "transporthttp",
        ] {
            assert!(!is_random(name), "{name}");
        }
    }
}
