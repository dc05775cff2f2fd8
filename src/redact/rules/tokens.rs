//! Tokens that are known by a provider's mark, whatever stands around them.

use super::KeywordHit;
use super::providers::{AWS_KEY_IDS, Provider, TokenForm};
use crate::redact::finding::{SECRET, SecretMatches};
use crate::redact::{encoded, lines, shape};

pub fn find<'a>(hit: KeywordHit<'a>, provider: &Provider, mark: &str, found: &mut SecretMatches<'a>) {
    if hit.keyword() != mark || (provider.form == TokenForm::Prefix && !hit.starts_word()) {
        return;
    }
    let is_body = |c: char| c.is_ascii_alphanumeric() || provider.symbols.contains(c);
    let sample = lines::leading(lines::ahead(hit.text, hit.end, lines::REACH), is_body).trim_end_matches('.');
    if sample.len() < provider.shortest || !is_token(hit, provider, sample) {
        return;
    }
    let end = hit.end + lines::leading(&hit.text[hit.end..], is_body).trim_end_matches(['.', ',', ':']).len();
    let start = match provider.form {
        TokenForm::Unique | TokenForm::Prefix => hit.start,
        TokenForm::Infix if mark == ":AA" => {
            hit.start - lines::trailing(hit.before(), |c| c.is_ascii_digit()).len()
        }
        TokenForm::Infix => hit.start - lines::trailing(hit.before(), |c| c != '=' && is_body(c)).len(),
        TokenForm::Address => hit.end,
    };
    found.sure(&hit.text[start..end], provider.kind);
    if provider.marks == AWS_KEY_IDS {
        find_aws_secret(lines::ahead(hit.text, end, 120), found);
    }
}

fn is_token(hit: KeywordHit, provider: &Provider, body: &str) -> bool {
    if provider.kind == "jwt" {
        // A header alone is only JSON. One that lists certificates runs past what was sampled.
        let mut parts = body.split('.');
        return parts.next().is_some_and(|header| header.len() >= 8) && parts.any(|part| part.len() >= 8)
            || (body.len() == lines::REACH && body.starts_with("hbGci"));
    }
    // Within base64, a short mark turns up by chance after a `+` or a `/`.
    let is_inside_base64 = || {
        let run = lines::trailing(hit.before(), encoded::is_digit);
        hit.keyword().chars().all(encoded::is_digit) && run.len() >= 16 && shape::is_random(run)
    };
    if provider.marks == AWS_KEY_IDS {
        return body.len() == 16 && !body.contains(char::is_lowercase) && !is_inside_base64();
    }
    match provider.form {
        TokenForm::Unique | TokenForm::Address => true,
        // Three letters or fewer are no evidence, unless the length is exact too.
        TokenForm::Prefix if hit.keyword().len() <= 3 && hit.keyword().chars().all(char::is_alphanumeric) => {
            body.len() == provider.shortest && shape::is_random(body) && !is_inside_base64()
        }
        TokenForm::Prefix | TokenForm::Infix => is_made_up(body) && !is_inside_base64(),
    }
}

/// Tells a token's body from the rest of a name, as in `sk-learn-compatible-estimator`.
fn is_made_up(body: &str) -> bool {
    // An article's address ends with its title and a hash.
    if body
        .split('-')
        .filter(|part| part.len() >= 3 && part.bytes().all(|byte| byte.is_ascii_lowercase()))
        .count()
        >= 4
    {
        return false;
    }
    let is_unbroken =
        |run: &str| run.len() >= 20 && (shape::has_digit(run) || shape::words(run).count() == 1);
    let is_numbered = |run: &str| run.len() >= 8 && run.bytes().filter(u8::is_ascii_digit).count() >= 4;
    let is_in_groups =
        body.len() >= 30 && shape::is_mixed(body) && !body.contains(|c: char| c.is_lowercase() || c == '_');
    shape::is_random(body)
        || is_in_groups
        || body.split(['-', '_', '.']).any(|run| is_unbroken(run) || is_numbered(run))
}

/// The secret half of an AWS key has no mark, but it is forty characters long and follows the ID.
fn find_aws_secret<'a>(following: &'a str, found: &mut SecretMatches<'a>) {
    for run in following.split(|c| !encoded::is_digit(c)) {
        if run.len() == 40 && !shape::is_hex(run) && shape::is_random(run) {
            found.sure(run, SECRET);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::providers::PROVIDERS;
    use super::*;
    use crate::redact::tests::{random, redact};

    #[test]
    fn each_row_finds_a_token_of_its_own_form() {
        for provider in PROVIDERS {
            for mark in provider.marks.split(' ') {
                let body = match provider.kind {
                    "jwt" => format!("{0}.{0}.{0}", random(20)),
                    _ if provider.marks == AWS_KEY_IDS => random(16).to_uppercase(),
                    _ => random(provider.shortest),
                };
                let (token, kept) = match provider.form {
                    TokenForm::Unique | TokenForm::Prefix => (format!("{mark}{body}"), ""),
                    TokenForm::Infix => (format!("123456789{mark}{body}"), ""),
                    TokenForm::Address => (format!("{mark}{body}"), mark),
                };
                let expected = format!("failed with ({kept}‹redacted:{}:1›).", provider.kind);
                assert_eq!(redact(&format!("failed with ({token}).")), expected, "{mark}");
            }
        }
    }
}
