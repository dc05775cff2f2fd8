//! E-mail addresses.

use crate::redact::finding::{EMAIL, SecretMatches};
use crate::redact::{lines, shape};

pub fn find<'a>(text: &'a str, found: &mut SecretMatches<'a>) {
    for address in addresses(text) {
        found.sure(address, EMAIL);
    }
}

/// The addresses that may be a person's.
pub fn addresses(text: &str) -> impl Iterator<Item = &str> {
    memchr::memchr_iter(b'@', text.as_bytes()).filter_map(|at| address_at(text, at))
}

fn address_at(text: &str, at: usize) -> Option<&str> {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || ('À'..='ɏ').contains(&c);
    let mut local = lines::trailing(lines::behind(text, at, 64), |c| is_in_word(c) || "._%+-".contains(c));
    if text[..at - local.len()].ends_with('\\') {
        local = local.strip_prefix(['n', 'r', 't']).unwrap_or(local);
    }
    let local = local.trim_start_matches(|c| !is_in_word(c));
    let domain = lines::leading(lines::ahead(text, at + 1, 255), |c| is_in_word(c) || ".-".contains(c));
    let domain = domain.trim_end_matches(['.', '-']);
    let (name, ending) = domain.rsplit_once('.')?;
    let is_domain = !name.is_empty() && ending.len() >= 2 && ending.chars().all(char::is_alphabetic);
    // `icon@2x.png`, `getty@tty1.service` and `x@self.weights` only look like addresses.
    let is_other = shape::is_file_name(domain)
        || shape::is_among(ending, "service socket timer gif webp")
        || name == "self";
    let is_login = lines::before(text, at).trim_end_matches(|c| c > ' ' && c != '/').ends_with("://");
    let is_nobody = local.is_empty() || shape::is_among(local, "git noreply no-reply");
    (is_domain && !is_other && !is_login && !is_nobody)
        .then(|| &text[at - local.len()..at + 1 + domain.len()])
}
