//! What looks like a secret or a person's details, and was not redacted. `audit` lists these.

use super::rules::emails;
use super::rules::named::name;
use super::{encoded, lines, placeholder, shape};
use crate::base::diagnostic::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SuspectSpan {
    pub span: Span,
    pub kind: SuspectKind,
    /// From 1 to 9. Higher is more worrying.
    pub weight: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SuspectKind {
    RandomString,
    Email,
    InternalHost,
}

/// The suspects in redacted text, in order and not overlapping.
pub fn find(text: &str) -> Vec<SuspectSpan> {
    let text = placeholder::masked(text);
    let mut suspects = Vec::new();
    let mut add = |part: &str, kind, weight| {
        suspects.push(SuspectSpan { span: lines::span_in(&text, part), kind, weight })
    };
    for address in emails::addresses(&text).filter(|address| is_personal(address)) {
        add(address, SuspectKind::Email, 4);
    }
    for word in text.split(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c)) {
        let host = word.trim_matches(['.', '-']);
        if is_internal_host(host) && !text[lines::span_in(&text, host).end..].starts_with(['(', '_']) {
            add(host, SuspectKind::InternalHost, 3);
        }
    }
    for word in
        text.split(|c: char| !encoded::is_digit(c) && !"_-".contains(c)).filter(|word| word.len() >= 16)
    {
        // A path or an address is judged a part at a time, and base64 whole.
        let is_base64 = shape::is_base64(word);
        for part in word.split(|c| c == '/' && !is_base64) {
            if let Some(weight) = weight_as_secret(&text, part) {
                add(part, SuspectKind::RandomString, weight);
            }
        }
    }
    suspects.sort_by_key(|suspect| (suspect.span.start, std::cmp::Reverse(suspect.span.end)));
    suspects.dedup_by(|next, kept| next.span.start < kept.span.end);
    suspects
}

fn is_personal(address: &str) -> bool {
    let domain = address.rsplit('@').next().unwrap_or(address);
    let is_reserved =
        domain.rsplit('.').take(2).any(|label| shape::is_among(label, "example test invalid localhost"));
    !is_reserved && !address.contains("noreply") && !address.contains("no-reply")
}

fn is_internal_host(host: &str) -> bool {
    let Some((name, ending)) = host.rsplit_once('.') else { return false };
    if host.contains(char::is_uppercase)
        || host.ends_with("docker.internal")
        || host.ends_with("google.internal")
    {
        return false;
    }
    // `settings.local` and `java.internal` are a file and a package. A host's name has more to it.
    let is_host_like = name.contains(['-', '.']) || shape::has_digit(name);
    let is_code = shape::is_among(name.split('.').next().unwrap_or(name), "com org java jdk self this env");
    let has_inner_label =
        name.split('.').skip(1).any(|label| shape::is_among(label, "corp internal intranet"));
    !is_code
        && (shape::is_among(ending, "corp lan intranet")
            || (shape::is_among(ending, "internal local") && is_host_like)
            || (has_inner_label && shape::is_among(ending, "com net org io"))
            || host.ends_with(".ts.net")
            || host.ends_with(".rds.amazonaws.com"))
}

fn weight_as_secret(text: &str, word: &str) -> Option<u8> {
    /// What the IDs of messages, calls and requests start with.
    const ID_PREFIXES: &str = "agent call chatcmpl ctc evt fc file gen item msg prt req resp rs run ses sha1 sha256 sha384 sha512 \
                               srvtoolu task thread tool toolu tooluse ws";
    const ID_WORDS: &str = "checksum commit digest etag fingerprint h hash id ids integrity nonce rev revision rsa ed sha signature \
                            sum trace uuid";
    let longest = word.split(['-', '_']).max_by_key(|run| run.len())?;
    let is_id =
        word.contains(['_', '-']) && word.split(['_', '-']).any(|part| shape::is_among(part, ID_PREFIXES));
    if longest.len() < 16 || is_id || !shape::is_random(longest) || !shape::is_mixed(longest) {
        return None;
    }
    let span = lines::span_in(text, word);
    let before = lines::before(text, span.start);
    let near: Vec<_> = shape::words(lines::behind(before, before.len(), 48))
        .filter(|word| !shape::has_digit(word))
        .collect();
    let is_near_telling_word =
        near.iter().any(|word| name::is_telling_word(word) || shape::is_among(word, "login connect"));
    let is_labelled_as_id =
        near.last().is_some_and(|word| shape::is_among(word, ID_WORDS)) || before.ends_with("base64,");
    let is_in_file_name = before.ends_with('/')
        && shape::is_file_name(lines::leading(lines::after(text, span.start), |c| {
            c.is_ascii_alphanumeric() || "._-".contains(c)
        }));
    if is_labelled_as_id || is_in_file_name {
        return None;
    }
    if is_near_telling_word {
        // A commit is mentioned near such words, but is not what they are given.
        let is_given = before.trim_end_matches(['"', '\'', ' ']).ends_with(['=', ':', '(', ',']);
        let is_commit = shape::is_commit_hash(longest) && !is_given;
        return (!is_commit).then_some(if shape::is_hex(longest) { 6 } else { 8 });
    }
    if shape::is_hex(longest) {
        return is_placed_as_key(before, longest).then_some(4);
    }
    // Keys are seldom this long, and data often is.
    Some(if word.len() > 200 || before.ends_with('/') { 2 } else { 5 })
}

/// Hexadecimal is nearly always a hash. It may be a key as a call's argument, in a query, or as the last
/// field of a word that starts with another long number, as a token with several parts does.
fn is_placed_as_key(before: &str, hex: &str) -> bool {
    let word = lines::trailing(before, |c| c > ' ' && !"\"'".contains(c));
    let is_argument = before.ends_with("(\"") || before.ends_with("('");
    let is_in_query = word.contains('?') && word.ends_with('=');
    let is_later_field = word.ends_with(':') && word.split(':').any(shape::is_key_like);
    hex.len() >= 32 && (is_later_field || (!shape::is_commit_hash(hex) && (is_argument || is_in_query)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::redact::tests::random;

    fn found(text: &str) -> Vec<(&str, SuspectKind)> {
        find(text).into_iter().map(|suspect| (&text[suspect.span], suspect.kind)).collect()
    }

    #[test]
    fn each_kind_is_found_in_order() {
        let secret = random(32);
        assert_eq!(
            found(&format!("ops@shop.dev saw {secret} on db-2.eu.internal.")),
            [
                ("ops@shop.dev", SuspectKind::Email),
                (secret.as_str(), SuspectKind::RandomString),
                ("db-2.eu.internal", SuspectKind::InternalHost)
            ]
        );
    }

    #[test]
    fn a_telling_word_nearby_adds_weight() {
        let weight = |lead: &str| find(&format!("{lead} {}", random(32)))[0].weight;
        assert!(weight("the key that I pasted,") > weight("it printed"));
    }

    #[test]
    fn hexadecimal_is_a_suspect_where_a_key_would_stand() {
        let digits = "9c1b7d5e0f3a2c4b6d8e9f013fce3b5b8f2d4e6a";
        let short = &digits[..32];
        for (before, hex) in [("track.login(x=\"", digits), ("Maps('", short), ("/geo?q=1&app=", short)] {
            assert_eq!(found(&format!("{before}{hex}")), [(hex, SuspectKind::RandomString)], "{before}");
        }
        assert_eq!(found(&format!("{digits}::agent:{short}")), [(short, SuspectKind::RandomString)]);
        assert_eq!(found(&format!("the token bug came with {digits}")), []);
    }

    #[test]
    fn a_path_with_a_hash_in_it_is_no_base64() {
        assert_eq!(
            found("https://github.com/Ann/shop/blob/9c1b7d5e0f3a2c4b6d8e9f013fce3b5b8f2d4e6a/README"),
            []
        );
    }

    #[test]
    fn identifiers_and_nobodys_details_are_left_out() {
        let id = random(24);
        let text = format!(
            "3fce3b5b8f2d4e6a9c1b7d5e0f3a2c4b6d8e9f01 8a525d27-37a4-4a12-8523-a3ea345290cf toolu_{id} sha512-{id} \
             request_id={id} a@example.com noreply@shop.dev git@github.com:a/b host.docker.internal .env.local \
             ‹redacted:private-address:1› src/components/UserProfileSettingsPanel2.tsx"
        );
        assert_eq!(found(&text), []);
    }
}
