//! Credentials in an address that have no telling name.

use super::KeywordHit;
use crate::redact::finding::{MASK, PASSWORD, SECRET, SecretMatches};
use crate::redact::{lines, shape};

pub const KEYWORDS: &[&str] = &["://", "@tcp(", "@unix(", ":thin:", ":oci:", "?code=", "&code="];

pub fn find<'a>(hit: KeywordHit<'a>, found: &mut SecretMatches<'a>) {
    let is_in_address = |c: char| (c > ' ' || c == MASK) && !"\"`".contains(c);
    let password = match hit.keyword() {
        "://" => return find_in_url(lines::leading(hit.after(), is_in_address), found),
        // OAuth's one-time codes, and the keys of Azure's functions.
        "?code=" | "&code=" => {
            let code = lines::leading(hit.after(), |c| c.is_ascii_alphanumeric() || "_-./%=~".contains(c));
            if code.len() >= 20 && shape::is_random(code) {
                found.sure(code, SECRET);
            }
            return;
        }
        // Go's MySQL driver writes an address with no scheme.
        "@tcp(" | "@unix(" => {
            lines::trailing(hit.before(), is_in_address).split_once(':').map(|(_, password)| password)
        }
        _ => oracle_password(lines::leading(hit.after(), is_in_address)),
    };
    if let Some(password) = password.filter(|password| !shape::is_stand_in(password)) {
        found.sure(password, PASSWORD);
    }
}

/// The password of `user/password@database`.
pub fn oracle_password(login: &str) -> Option<&str> {
    let (user, rest) = login.split_once('/')?;
    let is_user = !user.is_empty() && user.chars().all(|c| c.is_ascii_alphanumeric() || "_#".contains(c));
    is_user.then(|| rest.rsplit_once('@').map_or(rest, |(password, _)| password))
}

fn find_in_url<'a>(url: &'a str, found: &mut SecretMatches<'a>) {
    let Some(credentials) = credentials(url) else { return };
    let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
    // The colon in `${USER:-app}` starts a default, and no password.
    let password = if user.contains("${") && !user.contains('}') {
        password.split_once("}:").unwrap_or_default().1
    } else {
        password
    };
    // `user:password@host` only shows where the two belong.
    let is_pattern = shape::is_among(user, "user username") && shape::is_among(password, "pass password");
    if !is_pattern && !shape::is_stand_in(password) {
        found.sure(password, PASSWORD);
    }
    // A token may stand in the user's place.
    let is_token =
        user.len() >= 20 && !user.contains(['@', '.']) && (shape::is_random(user) || shape::is_hex(user));
    if is_token && (password.is_empty() || password == "x-oauth-basic") {
        found.sure(user, SECRET);
    }
}

/// What stands before the `@` that starts the host.
fn credentials(url: &str) -> Option<&str> {
    let starts_host = |at: &usize| {
        url[at + 1..].starts_with(|c: char| c.is_alphanumeric() || "[$_{<".contains(c) || c == MASK)
    };
    let authority = url.split('/').next().unwrap_or(url);
    if let Some(at) = authority.rfind('@').filter(starts_host) {
        return Some(&url[..at])
            .filter(|credentials| !credentials.split(':').next().unwrap_or_default().contains(['\'', '?']));
    }
    // A `/` in a password is not legal, but people paste one in all the same. A port is no password.
    let (_, start) = authority.split_once(':')?;
    let is_port = start.starts_with(['$', '{', '<'])
        || lines::leading(start, |c| c.is_ascii_alphanumeric()).chars().all(|c| c.is_ascii_digit());
    let at = url.find('@').filter(starts_host)?;
    (!is_port && !authority.starts_with('[') && !url[..at].contains("://")).then(|| &url[..at])
}
