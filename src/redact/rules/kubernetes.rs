//! Every value under the `data` or `stringData` of a Kubernetes Secret, in YAML or JSON.

use super::named::value;
use crate::redact::finding::{SECRET, SecretMatches};
use crate::redact::{encoded, lines, shape};

pub const KEYWORDS: &[&str] =
    &["kind: secret", "kind: \"secret", "kind: 'secret", "kind\": \"secret", "kind\":\"secret"];

/// How far from its data an object's `kind` is looked for.
const REACH: usize = 4096;

pub fn find_all<'a>(text: &'a str, found: &mut SecretMatches<'a>) {
    let mut read = 0;
    for (at, _) in text.match_indices("ata") {
        let start = at - lines::trailing(lines::behind(text, at, 12), |c| c.is_ascii_alphabetic()).len();
        let field = &text[start..at + 3];
        if start < read || !matches!(field, "data" | "stringData") {
            continue;
        }
        let Some(rest) = text[at + 3..].trim_start_matches('"').strip_prefix(':') else { continue };
        let start = start - usize::from(text[..start].ends_with('"'));
        let (values, end) = match rest.trim_start_matches(' ').strip_prefix('{') {
            Some(object) => values_in_braces(text, object),
            None => values_below(text, start),
        };
        read = end;
        if kind_of_object(text, start, end) != Some("Secret") {
            continue;
        }
        for secret in values.into_iter().filter(|value| !shape::is_stand_in(value)) {
            let count = found.list.len();
            found.sure(secret, SECRET);
            // The decoded value is what stands elsewhere in the conversation.
            if let (Some(finding), "data") = (found.list.get_mut(count), field)
                && let Some(decoded) = encoded::decode_text(secret)
            {
                finding.value = decoded.trim_end().to_owned();
            }
        }
    }
}

/// The values of the fields up to the closing brace, and where that is.
fn values_in_braces<'a>(text: &'a str, object: &'a str) -> (Vec<&'a str>, usize) {
    let mut values = Vec::new();
    let mut rest = object;
    while let Some(at) = rest.find(['"', '}']).filter(|at| rest[*at..].starts_with('"')) {
        let string = value::up_to_quote(&rest[at + 1..], '"');
        if rest[..at].trim() == ":" {
            values.push(string);
        }
        rest = &rest[at + 1 + string.len()..];
        rest = rest.strip_prefix('"').unwrap_or(rest);
    }
    (values, lines::span_in(text, rest).start)
}

/// The values on the lines that are indented under `start`, and where those lines end.
fn values_below(text: &str, start: usize) -> (Vec<&str>, usize) {
    let mut values = Vec::new();
    let mut end = start + lines::after(text, start).len();
    let mut field_indentation = usize::MAX;
    for line in lines::below(text, start).take_while(|line| line.is_deeper || line.text.trim().is_empty()) {
        let content = line.text.trim();
        if content.is_empty() || content.starts_with('#') {
            continue;
        }
        end = lines::span_in(text, line.text).end;
        let indentation = line.text.len() - line.text.trim_start().len();
        field_indentation = field_indentation.min(indentation);
        // A line that is indented further is part of a value that spans lines.
        let written = match content.split_once(':') {
            Some((_, written)) if indentation == field_indentation => written.trim_start(),
            _ => content,
        };
        if !written.starts_with('#') && !value::up_to(written, " #").chars().all(|c| "|>+- ".contains(c)) {
            let is_field = indentation == field_indentation;
            let bare = if is_field { value::up_to(written, " #").trim_end() } else { written };
            values.push(
                value::quoted(written)
                    .filter(|_| is_field && written.starts_with(['"', '\'']))
                    .unwrap_or(bare),
            );
        }
    }
    (values, end)
}

/// `kubectl` sorts an object's fields, so that `kind` follows `data`. People write it first.
fn kind_of_object(text: &str, start: usize, end: usize) -> Option<&str> {
    let is_boundary = |line: &str| line.ends_with("---");
    let (mut above, mut below) = (lines::behind(text, start, REACH), lines::ahead(text, end, REACH));
    if let Some(line) = above.lines().rfind(|line| is_boundary(line) || line.contains("apiVersion")) {
        above = &above[lines::span_in(above, line).start..];
    }
    if let Some(line) = below.lines().skip(1).find(|line| is_boundary(line) || line.contains("apiVersion")) {
        below = &below[..lines::span_in(below, line).start];
    }
    let above_in_object = above.rsplit("apiVersion").next().unwrap_or(above);
    kinds(above_in_object).next().or(kinds(below).next()).or(kinds(lines::behind(text, start, REACH)).last())
}

fn kinds(text: &str) -> impl Iterator<Item = &str> {
    text.split("kind").skip(1).filter_map(|rest| {
        let kind = rest.trim_start_matches('"').strip_prefix(':')?.trim_start_matches([' ', '"', '\'']);
        Some(lines::leading(kind, char::is_alphabetic))
    })
}
