//! A PIN. The word has other senses, so its value must be a number that is too long for a chip's pin.

use super::KeywordHit;
use crate::redact::finding::{PASSWORD, SecretMatches};
use crate::redact::{lines, shape};

pub const KEYWORDS: &[&str] = &["pin=", "pin:", "pin ", "pin\"", "pin'", "pincode", "pin_code", "pin-value"];

pub fn find<'a>(hit: KeywordHit<'a>, found: &mut SecretMatches<'a>) {
    let name_end = hit.start + hit.keyword().trim_end_matches(['=', ':', ' ', '"', '\'']).len();
    let head = lines::trailing(lines::behind(hit.text, hit.start, 24), |c| c.is_ascii_alphabetic());
    let is_own_word =
        head.is_empty() || (hit.keyword().starts_with('P') && head.ends_with(char::is_lowercase));
    if !is_own_word {
        return;
    }
    let rest = lines::first(lines::ahead(hit.text, name_end, 32));
    let (rest, is_stated) = match rest.strip_prefix(" is ") {
        Some(rest) => (rest, true),
        None => (rest, hit.before().ends_with('-')),
    };
    let link = lines::leading(rest, |c| "\"'`=: ".contains(c));
    let value = lines::leading(&rest[link.len()..], |c| c.is_ascii_alphanumeric() || "._-".contains(c));
    let value = value.trim_end_matches('.');
    let is_number = (4..=12).contains(&value.len()) && value.bytes().all(|byte| byte.is_ascii_digit());
    let is_hardware =
        shape::words(lines::behind(hit.text, hit.start, 12)).any(|word| shape::is_among(word, "gpio led"));
    if is_number && !is_hardware && (is_stated || link.contains(['=', ':'])) {
        found.sure(value, PASSWORD);
    }
}
