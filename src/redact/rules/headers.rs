//! The HTTP headers that carry credentials, however a tool or a language writes them.

use super::KeywordHit;
use super::named::value;
use crate::redact::finding::{AUTHORIZATION, COOKIE, Certainty, SecretMatches};
use crate::redact::{encoded, lines, shape};

pub const KEYWORDS: &[&str] = &["authorization", "bearer ", "basic ", "cookie"];

pub fn find<'a>(hit: KeywordHit<'a>, found: &mut SecretMatches<'a>) {
    match hit.keyword().to_ascii_lowercase().as_str() {
        "authorization" => {
            if let Some(content) = content(hit.after()) {
                find_credentials(hit.text, content, found);
            }
        }
        "cookie" => {
            if let Some(content) = content(hit.after().strip_prefix('s').unwrap_or(hit.after())) {
                find_cookies(hit.text, content, found);
            }
        }
        "bearer " => {
            let token = credential(hit.after().trim_start());
            let is_made_up = shape::is_random(token) || (token.len() >= 20 && shape::is_mixed(token));
            if token.len() >= 12 && is_made_up && !shape::is_stand_in(token) {
                found.sure(value::whole(hit.text, token), AUTHORIZATION);
            }
        }
        _ => {
            let token = credential(hit.after());
            if token.len() >= 12 && encoded::decode_text(token).is_some_and(|pair| pair.contains(':')) {
                found.sure(token, AUTHORIZATION);
            }
        }
    }
}

/// What follows a header's name and the punctuation that gives it a value.
fn content(after_name: &str) -> Option<&str> {
    let link = lines::leading(after_name, |c| "\"'`[]:=>,( \t".contains(c));
    link.contains([':', '=', '"', '\'']).then(|| &after_name[link.len()..])
}

fn find_credentials<'a>(text: &'a str, content: &'a str, found: &mut SecretMatches<'a>) {
    const SCHEMES: &str =
        "api-key apikey basic bearer bot genieKey key negotiate ntlm splunk sso-key ssws token";
    let (scheme, rest) = content.split_once(' ').unwrap_or_default();
    let rest = rest.trim_start();
    if shape::is_among(scheme, "digest oauth aws4-hmac-sha256") && credential(rest).contains('=') {
        let parameters = lines::leading(rest, |c| !c.is_control() && !"'`".contains(c));
        found.sure(parameters.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '='), AUTHORIZATION);
        return;
    }
    let has_scheme = shape::is_among(scheme, SCHEMES);
    // Any word may be a scheme, if what follows it is random.
    let token = credential(if has_scheme || shape::is_identifier(scheme) && scheme.len() < 16 {
        rest
    } else {
        content
    });
    let is_word =
        token.len() < 16 && shape::is_identifier(token.trim_start_matches('(')) && !shape::is_random(token);
    let is_random = token.len() >= 12 && shape::is_random(token);
    let is_credential = is_random
        || (has_scheme && token.len() >= 6 && !is_word)
        || (token.len() >= 12 && shape::is_password_like(token));
    let is_other = shape::is_stand_in(token)
        || value::describes_key(token)
        || token.contains("://")
        || value::is_code(token, "");
    if is_credential && !is_other {
        found.add(
            value::whole(text, token),
            AUTHORIZATION,
            Certainty::Guess.or_sure_if(is_random || shape::is_mixed(token)),
        );
    }
}

fn credential(text: &str) -> &str {
    let word = lines::leading(text, |c| c.is_ascii_graphic() && !"\"'`\\,;<".contains(c));
    // A search pattern lists its alternatives with bars, but some tokens have one after a number.
    if word.starts_with('|') { "" } else { value::without_closing_punctuation(word) }
}

/// Finds a list of cookies, `a=1; b=2`, at the start of `content`.
pub fn find_cookies<'a>(text: &'a str, content: &'a str, found: &mut SecretMatches<'a>) {
    let start = lines::span_in(text, content).start;
    let (mut end, mut has_value) = (start, false);
    // The line is read to its end, past `content`, since cookies run to kilobytes.
    let mut rest = &text[start..];
    loop {
        let name =
            lines::leading(lines::ahead(rest, 0, 128), |c| c.is_ascii_alphanumeric() || "_.%-".contains(c));
        if name.is_empty() {
            break;
        }
        let Some(written) = rest[name.len()..].strip_prefix('=') else { break };
        let is_plain = |c: char| c > ' ' && !"\"'`\\;".contains(c);
        let quoted = written.strip_prefix('"').map(|inner| lines::leading(inner, is_plain));
        let length = match quoted {
            Some(inner) if !inner.is_empty() && written[1 + inner.len()..].starts_with('"') => {
                inner.len() + 2
            }
            _ => lines::leading(written, is_plain).len(),
        };
        has_value |= !shape::is_stand_in(&written[..length]);
        end = lines::span_in(text, &written[..length]).end;
        let Some(next) = written[length..].strip_prefix(';') else { break };
        rest = next.strip_prefix(' ').unwrap_or(next);
    }
    if has_value {
        found.sure(&text[start..end], COOKIE);
    }
}
