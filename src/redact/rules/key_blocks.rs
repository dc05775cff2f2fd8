//! Private keys. A block goes whole, with whatever stands between its lines.

use super::KeywordHit;
use crate::base::diagnostic::Span;
use crate::redact::finding::{PRIVATE_KEY, SecretMatches};
use crate::redact::{encoded, lines, shape};

pub const KEYWORDS: &[&str] = &["private key", "secret key block", "static key v1", "private-lines:"];

/// How much may stand between two lines of a key: margins, headers, a note that lines were cut.
const WIDEST_GAP: usize = 400;
/// How far from its first line a key's last line is looked for.
const LONGEST_KEY: usize = 32 * 1024;

pub fn find<'a>(hit: KeywordHit<'a>, found: &mut SecretMatches<'a>) {
    let text = hit.text;
    let span = if hit.keyword() == "Private-Lines:" {
        body_after(text, hit.end).map(|end| hit.start..end)
    } else if let Some(begin) = marker(hit, "BEGIN") {
        block_end(text, begin.end).map(|end| begin.start..end)
    } else if let Some(end) = marker(hit, "END") {
        body_before(text, end.start).map(|start| start..end.end)
    } else {
        None
    };
    if let Some(span) = span {
        found.sure(&text[span], PRIVATE_KEY);
    }
}

/// The `-----BEGIN RSA PRIVATE KEY-----` or the like that the keyword is part of.
fn marker(hit: KeywordHit, word: &str) -> Option<Span> {
    let label =
        lines::trailing(lines::behind(hit.text, hit.start, 40), |c| c.is_ascii_alphanumeric() || c == ' ');
    let start = hit.start - label.len();
    let dashes = lines::trailing(lines::behind(hit.text, start, 5), |c| c == '-').len();
    if dashes < 3 || !label.trim_start().starts_with(word) {
        return None;
    }
    let rest = lines::ahead(hit.text, hit.end, 12);
    let closing = rest.strip_prefix(" BLOCK").unwrap_or(rest);
    let closing = closing.strip_prefix(" -").unwrap_or(closing);
    let end = hit.end + (rest.len() - closing.len()) + lines::leading(closing, |c| c == '-').len().min(5);
    Some(start - dashes..end)
}

/// Where the block ends whose first line ends at `from`. Without a body, it is only a mention.
fn block_end(text: &str, from: usize) -> Option<usize> {
    let body_end = body_after(text, from);
    let near = lines::ahead(text, from, LONGEST_KEY);
    let inside = near.split("BEGIN ").next().unwrap_or(near);
    let closing =
        ["--END ", "-- END "].iter().find_map(|opening| Some(inside.find(opening)? + opening.len()));
    let Some(label) = closing else { return body_end };
    // A key is wrapped narrowly, or made up for a test, if its lines are short.
    let first = inside.trim_start_matches(char::is_whitespace);
    let has_body = body_end.is_some()
        || lines::leading(first, encoded::is_digit).len() >= 6
        || runs(inside).next().is_some();
    let words = lines::leading(&inside[label..], |c| c.is_ascii_alphanumeric() || c == ' ');
    let dashes = lines::leading(&inside[label + words.len()..], |c| c == '-').len().min(5);
    has_body.then(|| (from + label + words.len() + dashes).max(body_end.unwrap_or(0)))
}

/// The end of the last line of key material that follows on from `from`.
fn body_after(text: &str, from: usize) -> Option<usize> {
    let mut last: Option<Span> = None;
    loop {
        let at = last.as_ref().map_or(from, |run| run.end);
        let near = lines::ahead(text, at, WIDEST_GAP);
        let near = ["--END", "-- END", "BEGIN "]
            .iter()
            .fold(near, |near, marker| near.split(marker).next().unwrap_or(near));
        let Some(run) = runs(near).next() else { break };
        let start = lines::span_in(text, run).start;
        last = Some(start..start + lines::leading(&text[start..], is_key_digit).len());
    }
    // The last line is short if the key was cut, or ends there.
    let is_cut_line = |line: &&str| !line.is_empty() && line.chars().all(is_key_digit);
    let (model, end) = match &last {
        Some(run) => (lines::before(text, run.start), run.end),
        None => (lines::before(text, from), from),
    };
    let cut_line =
        lines::below_line(text, model, end).next().map(|line| line.text.trim()).filter(is_cut_line);
    match cut_line {
        Some(line) if last.is_some() || line.len() >= 6 => Some(lines::span_in(text, line).end),
        _ => last.map(|run| run.end),
    }
}

/// The start of the first line of key material that leads up to `to`.
fn body_before(text: &str, to: usize) -> Option<usize> {
    let mut first = None;
    loop {
        let near = lines::behind(text, first.unwrap_or(to), WIDEST_GAP);
        let near = near.rsplit("-----").next().unwrap_or(near);
        let Some(run) = runs(near).next() else { break };
        let inside = lines::span_in(text, run).start;
        first = Some(inside - lines::trailing(&text[..inside], encoded::is_digit).len());
    }
    // The text may start in the middle of a line, however short that leaves it.
    let above = text[..first.unwrap_or(to)].trim_end();
    let is_cut_line = (1..76).contains(&above.len()) && above.chars().all(is_key_digit);
    if is_cut_line { Some(0) } else { first }
}

fn runs(text: &str) -> impl Iterator<Item = &str> {
    let is_material =
        |run: &&str| run.len() >= 20 && !shape::is_path(run) && (shape::is_random(run) || is_filler(run));
    text.split(|c| !is_key_digit(c)).filter(is_material)
}

/// Keys hold stretches of zeros, which base64 writes as `AAAA`.
fn is_filler(run: &str) -> bool {
    run.as_bytes()
        .windows(4)
        .any(|four| four.iter().all(|byte| *byte == four[0] && byte.is_ascii_alphabetic()))
}

fn is_key_digit(c: char) -> bool {
    encoded::is_digit(c) || c == '='
}

/// Whether base64 that starts like this is a private key without its first line.
pub fn is_encoded_key(opening: &str) -> bool {
    if !opening.starts_with(['M', 'b']) {
        return false;
    }
    match encoded::decode(opening).as_deref() {
        // In DER, a sequence that starts with version 0 or 1. Certificates and public keys do not.
        Some([0x30, 0x82, _, _, rest @ ..] | [0x30, 0x81, _, rest @ ..] | [0x30, ..=0x80, rest @ ..]) => {
            matches!(rest, [2, 1, 0 | 1, 0x30 | 2 | 4, ..])
        }
        Some(bytes) => bytes.starts_with(b"openssh-key-v1"),
        None => false,
    }
}

/// Whether a key that was found lacks its start or its end, so that more of it may stand elsewhere.
pub fn is_cut(key: &str) -> bool {
    key.contains("BEGIN ") != key.contains("END ")
}

/// Lines that are as wide as a key's and belong to no block: the middle of a key that was read in parts.
pub fn find_loose_lines<'a>(text: &'a str, found: &mut SecretMatches<'a>) {
    let mut read = 0;
    let mut is_in_other_block = false;
    for run in encoded::runs(text) {
        if run.start < read {
            continue;
        }
        let skipped = &text[read..run.start];
        if let Some(marker) = skipped.rfind("-----BEGIN").max(skipped.rfind("-----END")) {
            is_in_other_block = skipped[marker..].starts_with("-----BEGIN");
        }
        read = run.end;
        let line = &text[run.clone()];
        if matches!(line.len(), 64 | 70)
            && !is_in_other_block
            && !shape::is_hex(line)
            && shape::is_random(line)
        {
            let start = body_before(text, run.start).unwrap_or(run.start);
            read = body_after(text, run.start).unwrap_or(run.end);
            found.sure(&text[start..read], PRIVATE_KEY);
        }
    }
}
