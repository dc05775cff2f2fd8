//! The ways of writing a reference to a message, found in a run of prose.
//!
//! This is syntax only: whether the message exists is for the archive to say.

use std::sync::LazyLock;

use borsh::{BorshDeserialize, BorshSerialize};
use regex::{Captures, Regex};

use crate::base::diagnostic::Span;
use crate::base::edit::Edit;
use crate::transcript::{Number, Range};

pub const LABEL_START: &str = "msg ";

/// A message or a range, as the author named it.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Reference {
    pub transcript: Option<String>,
    pub target: Target,
}

#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Target {
    /// A number or a range as written, which may even run backwards.
    Numbers(Range),
    /// The ID that the recording tool gave, or its start.
    Id(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Form {
    /// `[msg 12]` or `<msg id=12>`.
    Label,
    /// `[words](msg:12)`.
    Link,
    /// `![msg 12]`, alone in a paragraph.
    Embed,
    /// "message 12". It may be no citation at all, so it is never an error.
    Prose,
}

/// Something in a run of text that is, or was meant to be, a citation.
#[derive(Debug, PartialEq, Eq)]
pub enum Scanned {
    /// Each reference comes with the bytes that name it.
    Label {
        span: Span,
        references: Vec<(Reference, Span)>,
    },
    Prose {
        span: Span,
        reference: Reference,
    },
    Malformed {
        span: Span,
    },
}

impl Scanned {
    pub fn span(&self) -> &Span {
        let (Self::Label { span, .. } | Self::Prose { span, .. } | Self::Malformed { span }) = self;
        span
    }
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

impl Reference {
    /// Reads `6191`, `160-180`, `gpu-hang:6191` or an ID.
    pub fn parse(text: &str) -> Option<Self> {
        let (transcript, target) = match text.rsplit_once(':') {
            Some((name, target)) => (Some(name.trim()), target.trim()),
            None => (None, text.trim()),
        };
        let is_name =
            |name: &str| !name.is_empty() && !name.contains(|c: char| c.is_whitespace() || c == ':');
        if !transcript.is_none_or(is_name) {
            return None;
        }
        Some(Self { transcript: transcript.map(str::to_owned), target: Target::parse(target)? })
    }

    /// The reference as a label: `msg gpu-hang:6191`, or `msg 6191` if it names no transcript.
    pub fn label(&self) -> String {
        match &self.transcript {
            Some(name) => self.target.label_in(name),
            None => self.target.label(),
        }
    }
}

impl Target {
    /// A label without a transcript's name. A document's text has only such labels, since a name may
    /// turn out to be one that must not go out. Pages get the name from the archive.
    pub fn label(&self) -> String {
        format!("{LABEL_START}{self}")
    }

    pub fn label_in(&self, transcript: &str) -> String {
        format!("{LABEL_START}{transcript}:{self}")
    }

    fn parse(text: &str) -> Option<Self> {
        const DASHES: [char; 6] = ['-', '‐', '‑', '–', '—', '−'];
        let number = |text: &str| {
            let digits = text.trim().trim_start_matches('#');
            // Parsing alone would accept a leading `+`.
            if digits.starts_with('+') { None } else { digits.parse::<Number>().ok() }
        };
        let (first, last) =
            text.split_once(DASHES).or_else(|| text.split_once(" to ")).unwrap_or((text, text));
        if let (Some(first), Some(last)) = (number(first), number(last)) {
            return Some(Self::Numbers(Range { first, last }));
        }
        // An ordinary word is not an ID, so that "[msg queue]" stays prose.
        let is_token = text.starts_with(|c: char| c.is_ascii_alphanumeric())
            && text.ends_with(|c: char| c != '-')
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        let is_hex = text.len() >= 6 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_no_word = is_hex || text.contains(|c: char| c.is_ascii_digit() || c == '_');
        if is_token && is_no_word { Some(Self::Id(text.to_owned())) } else { None }
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Numbers(range) => range.fmt(f),
            Self::Id(id) => f.write_str(id),
        }
    }
}

/// The edits that take the transcripts' names out of the labels and `[words](msg:…)` links in `text`.
pub fn name_removals(text: &str) -> Vec<Edit> {
    static LINK: LazyLock<Regex> = LazyLock::new(|| regex(r"[(<]msg:([^\s:()<>]+:)"));
    let names = LINK.captures_iter(text).filter_map(|link| link.get(1));
    let mut removals: Vec<_> = names.map(|name| Edit::removal(name.range())).collect();
    for found in scan(text, false) {
        let Scanned::Label { references, .. } = found else { continue };
        for (_, span) in references {
            if let Some(colon) = text[span.clone()].rfind(':') {
                removals.push(Edit::removal(span.start..span.start + colon + 1));
            }
        }
    }
    removals.sort_by_key(|removal| removal.span.start);
    removals.dedup_by(|next, kept| next.span.start < kept.span.end);
    removals
}

/// Every citation in `text`, in order and without overlap. With `prose_citations`, "message 12" is one.
pub fn scan(text: &str, prose_citations: bool) -> Vec<Scanned> {
    static KEYWORD: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i-u)[\[<]msg|message"));
    let mut found: Vec<Scanned> = Vec::new();
    for keyword in KEYWORD.find_iter(text) {
        let start = keyword.start();
        if found.last().is_some_and(|last| start < last.span().end) {
            continue;
        }
        match text.as_bytes()[start] {
            b'[' => found.extend(bracket(text, start)),
            b'<' => found.extend(tag(text, start)),
            _ if prose_citations => mention(text, start, &mut found),
            _ => {}
        }
    }
    found
}

fn bracket(text: &str, start: usize) -> Option<Scanned> {
    static BRACKET: LazyLock<Regex> = LazyLock::new(|| regex(r"^\[(?i-u:msgs?)(?:\s+|:\s*)([^\[\]]+)\]"));
    let parts = BRACKET.captures(&text[start..])?;
    if let Some(label) = label(start, &parts) {
        return Some(label);
    }
    // Brackets that start with a number were meant as a citation, so report them.
    if parts[1].starts_with(|c: char| c.is_ascii_digit()) {
        return Some(Scanned::Malformed { span: start..start + parts[0].len() });
    }
    None
}

fn tag(text: &str, start: usize) -> Option<Scanned> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        regex(r#"^<(?i-u:msg\s+id)\s*=\s*["'“”]?([^"'“”<>/]+)["'“”]?\s*/?>(?:</(?i-u:msg)>)?"#)
    });
    static ATTEMPT: LazyLock<Regex> = LazyLock::new(|| regex(r"^<(?i-u:msg)[\s:]+[^<>0-9]{0,8}[0-9][^<>]*>"));
    if let Some(parts) = TAG.captures(&text[start..])
        && let Some(label) = label(start, &parts)
    {
        return Some(label);
    }
    let attempt = ATTEMPT.find(&text[start..])?;
    Some(Scanned::Malformed { span: start..start + attempt.end() })
}

/// Reads the list of references in the first group of `parts`. An item that names no transcript takes
/// the transcript of the item before it.
fn label(start: usize, parts: &Captures) -> Option<Scanned> {
    static SEPARATOR: LazyLock<Regex> =
        LazyLock::new(|| regex(r"(?:\s*[,;]\s*(?:and\s+)?|\s+and\s+)(?i:msg\s+)?|$"));
    let list = parts.get(1)?;
    let mut references: Vec<(Reference, Span)> = Vec::new();
    let mut from = 0;
    for separator in SEPARATOR.find_iter(list.as_str()) {
        let mut reference = Reference::parse(&list.as_str()[from..separator.start()])?;
        if reference.transcript.is_none() {
            reference.transcript = references.last().and_then(|(previous, _)| previous.transcript.clone());
        }
        references.push((reference, start + list.start() + from..start + list.start() + separator.start()));
        from = separator.end();
    }
    Some(Scanned::Label { span: start..start + parts[0].len(), references })
}

/// Words after which "message 404" is about some other kind of message.
const OTHER_MESSAGES: &[&str] = &[
    "error",
    "warning",
    "log",
    "status",
    "exit",
    "failure",
    "commit",
    "http",
    "kernel",
    "syslog",
    "debug",
    "icmp",
    "protocol",
    "handshake",
    "control",
    "kafka",
    "queue",
    "per",
];
/// Words before which a number is a quantity, as in "sent the message 3 times".
const UNITS: &[&str] = &[
    "times",
    "ms",
    "s",
    "second",
    "seconds",
    "minute",
    "minutes",
    "hour",
    "hours",
    "day",
    "days",
    "bytes",
    "kb",
    "mb",
    "lines",
    "characters",
    "tokens",
    "percent",
];

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|other| word.eq_ignore_ascii_case(other))
}

fn mention(text: &str, start: usize, found: &mut Vec<Scanned>) {
    static FIRST: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"^(?i-u:message(?<plural>s)?)\s+(?<open>\()?(?:(?:(?i-u:at)\s+)?(?i-u:index|indices|indexes|number)\s+|#)?(?<number>[0-9]+)",
        )
    });
    static NEXT: LazyLock<Regex> = LazyLock::new(|| regex(r"^(?:,?\s+(?:and|or)\s+|,\s+)(?<number>[0-9]+)"));

    let before = &text[..start];
    let previous = || before.trim_end().rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let is_word_start = !before.ends_with(|c: char| c.is_alphanumeric() || "_-/.".contains(c));
    if !is_word_start || is_among(previous(), OTHER_MESSAGES) {
        return;
    }
    let Some(first) = FIRST.captures(&text[start..]) else { return };
    let is_plural = first.name("plural").is_some();
    let number_start = |parts: &Captures| parts.name("number").map_or(0, |number| number.start());
    let Some((range, mut end)) = numbers(text, start + number_start(&first), is_plural) else { return };
    if first.name("open").is_some() {
        if text[end..].starts_with(')') {
            end += 1;
        } else if !is_plural {
            return;
        }
    }

    let reference = |range| Reference { transcript: None, target: Target::Numbers(range) };
    found.push(Scanned::Prose { span: start..end, reference: reference(range) });
    while is_plural && let Some(next) = NEXT.captures(&text[end..]) {
        let at = end + number_start(&next);
        let Some((range, next_end)) = numbers(text, at, true) else { return };
        found.push(Scanned::Prose { span: at..next_end, reference: reference(range) });
        end = next_end;
    }
}

/// The number or range at `start` and where it ends, unless it is part of a quantity.
fn numbers(text: &str, start: usize, is_plural: bool) -> Option<(Range, usize)> {
    static NUMBERS: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"^(?<first>[0-9]{1,3}(?:,[0-9]{3})+(?-u:\b)|[0-9]+)(?:(?:[-–]|\s+through\s+|(?<loose>\s+(?:to|-|–)\s+))(?<last>[0-9]{1,3}(?:,[0-9]{3})+(?-u:\b)|[0-9]+))?",
        )
    });
    let parts = NUMBERS.captures(&text[start..])?;
    let read = |name| {
        let digits = parts.name(name)?;
        let number: Number = digits.as_str().replace(',', "").parse().ok()?;
        Some((number, start + digits.end()))
    };
    let (first, first_end) = read("first")?;
    // "Sent message 3 to 40 workers" is not a range.
    let may_be_range = is_plural || parts.name("loose").is_none();
    let (last, end) = match read("last") {
        Some((last, end)) if may_be_range && last > first => (last, end),
        _ => (first, first_end),
    };

    let mut after = text[end..].chars();
    let runs_on = match after.next() {
        Some('.' | ':' | '/' | '-' | ',') => after.next().is_some_and(|c| c.is_ascii_digit()),
        Some(c) => c.is_alphanumeric() || "%_".contains(c),
        None => false,
    };
    let next_word =
        text[end..].trim_start_matches(' ').split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let is_quantity = runs_on || is_among(next_word, UNITS);
    if is_quantity { None } else { Some((Range { first, last }, end)) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::arbitrary;

    /// What was matched, and what it names.
    fn cited(text: &str) -> Vec<String> {
        let describe = |found: Scanned| {
            let names = match &found {
                Scanned::Label { references, .. } => {
                    references.iter().map(|(reference, _)| reference.label()).collect::<Vec<_>>().join(" + ")
                }
                Scanned::Prose { reference, .. } => reference.label(),
                Scanned::Malformed { .. } => "malformed".into(),
            };
            format!("{} = {names}", &text[found.span().clone()])
        };
        scan(text, true).into_iter().map(describe).collect()
    }

    #[test]
    fn labels() {
        for (text, meaning) in [
            ("[msg 6191]", "msg 6191"),
            ("[MSG\u{a0}7]", "msg 7"),
            ("<msg id=6191>", "msg 6191"),
            ("<Msg ID=\"6191\"/>", "msg 6191"),
            ("[msg 160-180]", "msg 160–180"),
            ("[msg 160 — 180]", "msg 160–180"),
            ("[msg 3, 7]", "msg 3 + msg 7"),
            ("[msg other:12, 14-15]", "msg other:12 + msg other:14–15"),
            ("[msg msg_2ac6053a4001Lw]", "msg msg_2ac6053a4001Lw"),
            ("[msg 8a525d27-37a4]", "msg 8a525d27-37a4"),
            ("[msg 12-]", "malformed"),
            ("<msg 12>", "malformed"),
        ] {
            assert_eq!(cited(&format!("See {text}.")), [format!("{text} = {meaning}")]);
        }
    }

    #[test]
    fn prose_mentions() {
        for (text, meaning) in [
            ("Message 178", "msg 178"),
            ("messages 160 through 180", "msg 160–180"),
            ("messages 160 to 180", "msg 160–180"),
            ("message (13681)", "msg 13681"),
            ("message (index 6205)", "msg 6205"),
            ("message index 1194", "msg 1194"),
            ("message at index 13353", "msg 13353"),
            ("message\u{a0}at\u{a0}index\u{a0}4", "msg 4"),
            ("message 6,205", "msg 6205"),
        ] {
            assert_eq!(cited(&format!("In {text}, it fails.")), [format!("{text} = {meaning}")]);
        }
        assert_eq!(cited("messages 3, 5 and 7."), ["messages 3 = msg 3", "5 = msg 5", "7 = msg 7"]);
        assert_eq!(cited("message 3 and 7 others"), ["message 3 = msg 3"]);
    }

    const PIECES: &[&str] = &[
        "[msg ",
        "<msg id=",
        "message ",
        "messages ",
        "]",
        ">",
        "(",
        ")",
        "index ",
        "7",
        "4294967296",
        ", ",
        " and ",
        " to ",
        "-",
        "–",
        ":",
        "\"",
    ];

    /// The text between spans is kept as it is, so a span out of order would lose some.
    #[test]
    fn spans_are_in_order_and_hold_their_references() {
        for mut random in arbitrary::seeds(2000) {
            let text = arbitrary::text(&mut random, PIECES);
            let mut from = 0;
            for found in scan(&text, true) {
                let span = found.span();
                assert!(
                    from <= span.start && text.get(span.clone()).is_some_and(|cited| !cited.is_empty()),
                    "{text:?}"
                );
                from = span.end;
                let Scanned::Label { references, .. } = &found else { continue };
                assert!(!references.is_empty(), "{text:?}");
                for (reference, item) in references {
                    assert!(span.start < item.start && item.end < span.end, "{text:?}");
                    assert_eq!(
                        Reference::parse(&text[item.clone()]).unwrap().target,
                        reference.target,
                        "{text:?}"
                    );
                }
            }
        }
    }

    #[test]
    fn a_label_is_found_in_any_surroundings() {
        for mut random in arbitrary::seeds(1000) {
            let [before, after] = [(); 2].map(|()| arbitrary::text(&mut random, &PIECES[2..]));
            let label = format!("msg {}", random.u32(..));
            let text = format!("{before}[{label}]{after}");
            assert!(cited(&text).contains(&format!("[{label}] = {label}")), "{text:?}");
        }
    }

    #[test]
    fn ordinary_prose_is_left_alone() {
        for text in [
            "error message 404",
            "3 messages",
            "sent the message 3 times",
            "send_message 4",
            "message 2.5",
            "message 12ms",
            "[msg queue]",
            "[msgpack 2]",
            "a message (3 words long)",
            "message 2026-03-09",
        ] {
            assert_eq!(cited(text), [""; 0], "{text}");
        }
    }
}
