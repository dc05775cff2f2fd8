//! A password that is known by following a user's name, with no name of its own.

use super::KeywordHit;
use super::calls::is_chosen;
use super::named::value;
use crate::redact::finding::{PASSWORD, SecretMatches};
use crate::redact::{lines, shape};

pub const KEYWORDS: &[&str] = &["identified ", "login", "log in ", "sign in ", "creds", "credentials"];

pub fn find<'a>(hit: KeywordHit<'a>, found: &mut SecretMatches<'a>) {
    let rest = hit.after();
    if hit.keyword().eq_ignore_ascii_case("identified ") {
        if let Some(password) =
            identified_by(hit.keyword(), rest).filter(|password| !shape::is_stand_in(password))
        {
            found.sure(password, PASSWORD);
        }
    } else if let Some(password) = in_pair(rest).filter(|password| is_chosen(password)) {
        found.sure(password, PASSWORD);
    }
}

/// SQL's `IDENTIFIED BY 'VALUE'` and `IDENTIFIED WITH plugin BY 'VALUE'`. Oracle needs no quotes.
fn identified_by<'a>(keyword: &str, rest: &'a str) -> Option<&'a str> {
    let by = rest.split(' ').take(3).find(|word| shape::is_among(word, "by as"))?;
    let rest = rest[lines::span_in(rest, by).end..].trim_start();
    let bare = value::without_closing_punctuation(value::word(rest, ""));
    let is_statement = keyword.starts_with("ID") || rest.contains(';');
    match value::quoted(rest) {
        Some(literal) => {
            (rest.starts_with('\'') && by.eq_ignore_ascii_case("by") || is_statement).then_some(literal)
        }
        None => (is_statement && shape::is_password_like(bare)).then_some(bare),
    }
}

/// "Log in with admin / VALUE", "credentials: admin:VALUE".
fn in_pair(rest: &str) -> Option<&str> {
    let words: Vec<_> = rest.strip_prefix(':').unwrap_or(rest).split(' ').take(9).collect();
    if !words[0].is_empty() && !shape::is_among(words[0], "with as using") {
        return None;
    }
    let unquoted = |word| value::without_closing_punctuation(word).trim_matches(['`', '"', '\'']);
    if let Some(pair) = words.windows(2).find(|pair| pair[0] == "/") {
        return Some(unquoted(pair[1]));
    }
    let is_introduced = |pair: &&[&str]| {
        pair[0].ends_with(':')
            || pair[0].is_empty() && rest.starts_with(':')
            || shape::is_among(pair[0], "with as using are is")
    };
    let (user, password) =
        words.windows(2).filter(is_introduced).find_map(|pair| unquoted(pair[1]).split_once([':', '/']))?;
    (!user.is_empty() && !password.contains('/') && (user.contains('@') || !user.contains('.')))
        .then_some(password)
}
