//! Where a value ends, and whether it is a literal or code that fetches one.

use super::name;
use crate::redact::finding::MASK;
use crate::redact::{lines, shape};

/// The contents of the string literal that `text` starts with. It ends with the line if it is never closed.
pub fn quoted(text: &str) -> Option<&str> {
    let prefix = lines::leading(lines::ahead(text, 0, 3), |c| "bBrRfuLNE@$".contains(c));
    let text = &text[prefix.len()..];
    let opening = text.chars().next()?;
    let closing = match opening {
        '"' | '\'' | '`' => opening,
        '“' => '”',
        '‘' => '’',
        _ => return None,
    };
    let inner =
        text.strip_prefix("\"\"\"").or(text.strip_prefix("'''")).unwrap_or(&text[opening.len_utf8()..]);
    Some(up_to_quote(inner, closing))
}

/// `text` up to the first `mark`, or all of it.
pub fn up_to<'a>(text: &'a str, mark: &str) -> &'a str {
    text.split_once(mark).map_or(text, |(start, _)| start)
}

/// `text` up to the first `quote` that is not escaped, by a backslash or by being doubled.
pub fn up_to_quote(text: &str, quote: char) -> &str {
    let mut characters = text.char_indices().peekable();
    while let Some((at, c)) = characters.next() {
        let next = characters.peek().map(|(_, next)| *next);
        let is_doubled =
            c == '\'' && quote == c && next == Some(c) && text[at + 2..].starts_with(char::is_alphanumeric);
        if is_doubled || (c == '\\' && (quote == '"' || next == Some('\\'))) {
            characters.next();
        } else if c == quote || c == '\n' {
            return &text[..at];
        }
    }
    text
}

/// The string literals in a piece of code.
pub fn literals(code: &str) -> impl Iterator<Item = &str> {
    let mut rest = code;
    std::iter::from_fn(move || {
        let literal = quoted(&rest[rest.find(['"', '\''])?..])?;
        rest = rest.get(lines::span_in(rest, literal).end + 1..).unwrap_or_default();
        Some(literal)
    })
}

/// The bare word that `text` starts with. `before` is its line so far, which may have opened a string.
pub fn word<'a>(text: &'a str, before: &str) -> &'a str {
    for (at, c) in text.char_indices() {
        let rest = &text[at + c.len_utf8()..];
        let ends_word = match c {
            '"' | '\'' | '`' => {
                before.contains(c)
                    || !rest.starts_with(char::is_alphanumeric)
                    || text[..at].ends_with(['(', '['])
            }
            // A line break or a quote may be escaped twice over, and so may a sign inside the value.
            '\\' => rest.trim_start_matches('\\').chars().next().is_none_or(|next| "nrtu\"' ".contains(next)),
            '<' => rest.starts_with('/'),
            _ => c.is_whitespace() || (c.is_control() && c != MASK) || "，。、；）”’".contains(c),
        };
        if ends_word {
            return &text[..at];
        }
    }
    text
}

/// A word up to where the next field of a list starts, as in `a;Database=b` or `a,user:b`.
pub fn up_to_next_field(word: &str) -> &str {
    let starts_field = |at: &usize| {
        let rest = &word[at + 1..];
        let name = lines::leading(rest, |c| c.is_ascii_alphabetic() || "_-".contains(c));
        let is_last_of_word =
            word[*at..].starts_with(';') && name.len() == rest.len() && !shape::is_random(name);
        name.len() >= 2 && (rest[name.len()..].starts_with(['=', ':']) || is_last_of_word)
    };
    word.match_indices([';', ',', '&']).map(|(at, _)| at).find(starts_field).map_or(word, |end| &word[..end])
}

/// A word without the punctuation of the sentence or the brackets that it stands in.
pub fn without_closing_punctuation(word: &str) -> &str {
    let mut word = word;
    loop {
        let is_unopened = |(open, close): (char, char)| word.ends_with(close) && !word.contains(open);
        let is_bracket = [('(', ')'), ('[', ']'), ('{', '}'), ('<', '>')].into_iter().any(is_unopened);
        if !is_bracket && !word.ends_with([',', ';', '.']) {
            return word;
        }
        word = &word[..word.len() - 1];
    }
}

/// A value is judged by as much of it as is in reach. This is all of it.
pub fn whole<'a>(text: &'a str, value: &'a str) -> &'a str {
    if value.len() < lines::REACH / 2 {
        return value;
    }
    let span = lines::span_in(text, value);
    let rest = match text[..span.start].chars().next_back() {
        Some(quote @ ('"' | '\'')) => return up_to_quote(&text[span.start..], quote),
        _ => without_closing_punctuation(word(&text[span.end..], "\"'`")),
    };
    &text[span.start..span.end + rest.len()]
}

/// Whether a bare word, with the line `after` it, is a call, an index or a path to a field.
pub fn is_code(word: &str, after: &str) -> bool {
    is_call(word, after) || (word.contains(['.', ':', '>']) && is_reference(word))
}

/// `get(…)`, `env[…]` or `Option<…>`. A password may hold a bracket, but seldom ends with its pair.
pub fn is_call(word: &str, after: &str) -> bool {
    let Some(open) = word.find(['(', '[', '<']) else { return false };
    let callee = word[..open].trim_end_matches('!');
    let is_named = !callee.is_empty()
        && is_path_of_names(callee)
        && (callee.contains('.') || !is_generated_name(callee));
    let arguments = word[open + 1..].trim_end_matches([',', ';', '?', '!', ':', '.']);
    let is_closed =
        arguments.ends_with([')', ']', '>']) || arguments.contains(").") || arguments.contains("].");
    let is_plain = !arguments.contains(['@', '#', '%', '^']);
    is_named && is_plain && (arguments.is_empty() || is_closed || after.contains([')', ']', '>']))
}

/// An abbreviation can make a name look random, as in `getM2MToken`, but a key holds no telling word
/// after its prefix.
fn is_generated_name(word: &str) -> bool {
    let is_telling = |word: &str| word.len() >= 5 && name::is_telling_word(word);
    word.split('_').chain([word]).any(|part| shape::is_random(part) && !shape::words(part).any(is_telling))
}

fn is_path_of_names(word: &str) -> bool {
    let is_name = |name: &str| {
        let name = name.trim_start_matches(['$', '@', '&', '*', '!']).trim_end_matches(['?', '!']);
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    word.split("->").flat_map(|part| part.split("::")).flat_map(|part| part.split('.')).all(is_name)
}

/// Whether a bare word is a variable, a field or a type, going by the words that programs use.
pub fn is_reference(word: &str) -> bool {
    const CODE_WORDS: &str = "arg args argv attrs body cfg conf config context ctx data default dto entered env environ field form \
                              given hash hashed import input line local module new options opts os param params parsed payload \
                              process props raw req request res response result self settings stored str string this type \
                              types user val value values var vars";
    if !is_path_of_names(word) || is_generated_name(word) {
        return false;
    }
    let is_numbered = word.bytes().filter(u8::is_ascii_digit).count() > 1 && !shape::is_technical(word);
    let is_code_word = |word| name::is_telling_word(word) || shape::is_among(word, CODE_WORDS);
    let is_dotted = word.contains('.')
        && word.starts_with(char::is_lowercase)
        && word.split('.').any(|name| name.len() <= 2 || shape::words(name).count() > 1);
    let ends_in_number = word.ends_with(|c: char| c.is_ascii_digit()) && !word.contains('.');
    let is_secret_field = !word.starts_with(char::is_uppercase)
        && word.rsplit_once('.').is_some_and(|(_, field)| {
            !shape::has_digit(field) && shape::words(field).any(name::is_telling_word)
        });
    is_secret_field
        || word.contains("::")
        || word.contains("->")
        || (!is_numbered && !ends_in_number && (is_dotted || shape::words(word).any(is_code_word)))
}

/// Whether words are a label or a remark, and no passphrase.
pub fn is_sentence(words: &str) -> bool {
    let is_remark = |word: &str| {
        let word = word.trim_matches(|c: char| c.is_ascii_punctuation());
        shape::is_common_word(word) || name::is_telling_word(word)
    };
    words.split_whitespace().any(is_remark)
}

/// Whether it is a passphrase with hyphens, such as `correct-horse-battery-staple`.
pub fn is_phrase(value: &str) -> bool {
    let is_word = |word: &str| {
        word.len() >= 3
            && word.chars().all(char::is_alphabetic)
            && !shape::is_common_word(word)
            && !name::is_telling_word(word)
    };
    value.split('-').count() >= 3 && value.split('-').all(is_word)
}

/// `NAME=value`, as against base64 that ends with its padding or a password with a sign in it.
pub fn is_assignment(line: &str) -> bool {
    match line.trim_end_matches('=').split_once('=') {
        Some((name, _)) => shape::is_identifier(&name.replace(['.', ' ', '-'], "_")),
        None => false,
    }
}

/// Whether the value is words about a key, such as `expired-token` or `sk-test123`, where a service would have issued one.
pub fn describes_key(value: &str) -> bool {
    let is_fake = shape::words(value).any(|word| shape::is_among(word, shape::FAKE));
    let is_described = shape::is_label(value) && shape::words(value).any(name::is_telling_word);
    (is_fake || is_described) && !shape::is_random(value)
}
