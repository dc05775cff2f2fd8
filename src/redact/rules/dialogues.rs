//! A password in a dialogue with a server or a program: a wire protocol, or a script that answers a prompt.

use super::KeywordHit;
use super::named::value;
use crate::redact::finding::{Certainty, PASSWORD, SecretMatches};
use crate::redact::{encoded, lines, shape};

/// The last keyword is "Password:" in base64, with which a mail server asks for one.
#[rustfmt::skip]
pub const KEYWORDS: &[&str] = &[
    "auth\r", "auth\n", "auth ", "auth\"", "authenticate ", "login ", "pass ", "identify ", "setuser ", "user default ", " on >",
    "assword", "assphrase", "ugfzc3dvcmq6",
];

pub fn find<'a>(hit: KeywordHit<'a>, found: &mut SecretMatches<'a>) {
    let passwords = match hit.keyword().trim_end_matches(['\r', '\n', ' ', '"']) {
        "AUTH" | "auth" | "AUTHENTICATE" if hit.starts_word() => Vec::from_iter(after_auth(hit)),
        "LOGIN" if hit.starts_word() => Vec::from_iter(last_argument(hit, 2..=2)),
        "PASS" if is_after_user(hit) => Vec::from_iter(last_argument(hit, 1..=1)),
        "IDENTIFY" => Vec::from_iter(last_argument(hit, 1..=2)),
        "SETUSER" | "setuser" | "user default" | " on >" => in_access_rule(hit),
        "assword" | "assphrase" => Vec::from_iter(answer_to_prompt(hit)),
        "UGFzc3dvcmQ6" => Vec::from_iter(encoded_reply(hit)),
        _ => Vec::new(),
    };
    for password in passwords {
        if password.len() >= 4 && !shape::is_stand_in(password) && !shape::is_common_word(password) {
            found.add(password, PASSWORD, Certainty::Placed.or_sure_if(shape::is_password_like(password)));
        }
    }
}

/// Redis's `AUTH [user] password`, and the `AUTH PLAIN base64` of mail servers.
fn after_auth(hit: KeywordHit<'_>) -> Option<&str> {
    if hit.keyword().ends_with(['\r', '\n']) {
        return last_bulk_string(hit);
    }
    if hit.keyword().ends_with('"') {
        // `MONITOR` quotes each word, after the client's address in brackets.
        hit.before().strip_suffix("] \"")?;
        return value::literals(hit.after().strip_prefix(' ')?.split([',', ':']).next()?).take(2).last();
    }
    let is_typed = hit.before().ends_with("> ");
    if hit.keyword() == "auth " && !is_typed {
        return None;
    }
    let last = last_argument(hit, 1..=2)?;
    let is_sasl = ["PLAIN ", "XOAUTH2 "].iter().any(|mechanism| hit.after().starts_with(mechanism));
    if is_sasl {
        return (last.len() >= 12 && last.contains(char::is_lowercase)).then_some(last);
    }
    let is_mechanism = !last.contains(char::is_lowercase);
    let is_at_redis_prompt = is_typed && hit.before().contains(":63");
    (!is_mechanism && (is_at_redis_prompt || shape::is_password_like(last))).then_some(last)
}

/// Redis sends each word on a line of its own, after a line with `$` and its length.
fn last_bulk_string(hit: KeywordHit<'_>) -> Option<&str> {
    let mut lines = lines::ahead(hit.text, hit.end, 320).split(['\r', '\n']).filter(|line| !line.is_empty());
    let mut last = None;
    for _ in 0..2 {
        let length = lines.next().and_then(|line| line.rsplit_once('$')?.1.parse::<usize>().ok());
        let (Some(length), Some(line)) = (length, lines.next()) else { break };
        let word = line.rsplit(' ').next().unwrap_or(line);
        last = Some(if line.len() == length { line } else { value::word(word, "\"") });
    }
    last
}

/// The last word of a command that fills its line, if it has the right number of arguments.
fn last_argument(hit: KeywordHit<'_>, counts: std::ops::RangeInclusive<usize>) -> Option<&str> {
    let mut line = hit.after().split('\\').next()?;
    if hit.before().matches('"').count() % 2 == 1 {
        line = line.split('"').next()?;
    }
    let words: Vec<_> = line.split_ascii_whitespace().take(3).collect();
    let last = words.last()?.trim_matches(['"', '\'']);
    let is_statement = words.iter().any(|word| shape::is_among(word, "password with failed plain cram-md5"))
        && !hit.keyword().starts_with("AUTH");
    let is_keyword = !last.contains(char::is_lowercase) || last.ends_with([';', ',']);
    let is_tagged =
        hit.keyword() != "LOGIN " || shape::has_digit(hit.before().trim_end().rsplit(' ').next()?);
    let is_field = hit.keyword() == "LOGIN " && last.contains('=');
    (counts.contains(&words.len()) && is_tagged && !is_statement && !is_keyword && !is_field).then_some(last)
}

/// FTP and POP3 send `USER` and then `PASS`. A test runner's `PASS` follows no user.
fn is_after_user(hit: KeywordHit) -> bool {
    hit.starts_word() && lines::behind(hit.text, hit.start, 240).contains("USER ")
}

/// Redis's `ACL SETUSER name on >password`.
fn in_access_rule(hit: KeywordHit<'_>) -> Vec<&str> {
    if !hit.keyword().to_ascii_lowercase().contains("user") && !hit.before().contains("user ") {
        return Vec::new();
    }
    let rules = lines::first(lines::ahead(hit.text, hit.start, 240)).split(' ');
    let passwords = rules.filter_map(|rule| rule.trim_start_matches(['"', '\'', '\\']).strip_prefix('>'));
    passwords
        .map(|password| value::word(password, "\"'"))
        .filter(|password| !password.starts_with(['/', '&']))
        .collect()
}

/// `expect "password:"`, and then `send "VALUE\r"`.
fn answer_to_prompt(hit: KeywordHit<'_>) -> Option<&str> {
    let earlier = lines::behind(hit.text, hit.start, 80);
    if !earlier.contains("expect") && !earlier.contains("read_until") {
        return None;
    }
    let following = lines::ahead(hit.text, hit.end, 160);
    let (between, call) = following.split_once("send").or(following.split_once(".write"))?;
    let argument = call.trim_start_matches("line").trim_start_matches([' ', '(', '-']);
    if between.matches('\n').count() > 2 {
        return None;
    }
    let answer = value::quoted(argument)?;
    answer.split("\\r").next()?.split("\\n").next()
}

/// The base64 that ends the line below.
fn encoded_reply(hit: KeywordHit<'_>) -> Option<&str> {
    let line = lines::ahead(hit.text, hit.end, 240).lines().skip(1).find(|line| !line.is_empty())?;
    let reply = line.trim_end().rsplit(' ').next()?;
    encoded::decode_text(reply).map(|_| reply)
}
