//! Checks that a name or a command in backticks is in the cited messages.

use std::collections::BTreeSet;

use memchr::memmem;

use super::evidence::CitedMessage;
use super::{ClaimCheck, Presence, contradiction};
use crate::archive::claim_result::{Contradiction, MessagePlace, Remedy};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::content::body::claims::{CitationScope, ClaimKind, NameClaim};
use crate::redact::placeholder;
use crate::text::{english, excerpt};
use crate::transcript::{Piece, Voice};

pub fn look_for(name: &NameClaim, messages: &[CitedMessage]) -> Presence {
    // Two secrets of one kind look alike once they are redacted, so a placeholder says nothing either way.
    if placeholder::find(&name.text).next().is_some() {
        return Presence::Loose;
    }
    // Authors write a function as `drain()` and a folder as `src/`, but the log may have other text after the
    // name.
    let text = name.text.trim_end_matches("()").trim_end_matches('/');
    let parts: Vec<_> = text
        .split_whitespace()
        .map(|part| part.trim_matches(['"', '\'']))
        // A backslash alone only continues the line.
        .filter(|part| !part.is_empty() && *part != "\\")
        .collect();

    let has_name = |source: &CitedMessage| {
        let mut pieces = source.pieces.iter().filter(|piece| may_show(name, piece, source));
        pieces.any(|piece| find(&piece.text, &parts, name.is_command).is_some())
    };
    if messages.iter().any(has_name) {
        Presence::Exact(None)
    } else if messages.iter().any(|source| is_loosely_in(name, source)) {
        Presence::Loose
    } else {
        Presence::Absent
    }
}

/// Whether a piece can bear the name out. If a command is said to have been run, the model's prose about it
/// does not count.
fn may_show(name: &NameClaim, piece: &Piece, source: &CitedMessage) -> bool {
    !name.is_run || piece.voice != Voice::Said || source.has_fenced_call
}

/// Where `text` has `parts` side by side, with only space, quotation marks and backslashes between.
fn find(text: &str, parts: &[&str], is_command: bool) -> Option<Span> {
    let (first, later) = parts.split_first()?;
    'starts: for start in memmem::find_iter(text.as_bytes(), first) {
        let mut end = start + first.len();
        for part in later {
            let rest = text[end..].trim_start_matches(|c: char| c.is_whitespace() || "\"'\\".contains(c));
            let next = text.len() - rest.len();
            if !rest.starts_with(part) || (next == end && cuts_word(text, end)) {
                continue 'starts;
            }
            end = next + part.len();
        }
        if starts_whole(text, start) && ends_whole(text, start..end, is_command) {
            return Some(start..end);
        }
    }
    None
}

fn starts_whole(text: &str, start: usize) -> bool {
    let is_in_flag =
        text[start..].starts_with('-') && text[..start].ends_with(|c: char| c == '-' || is_word_character(c));
    !cuts_word(text, start) && !is_in_flag
}

/// Whether the match at `span` ends where a name does. `pnpm lint` is not in `pnpm lint:fix`, nor `--force`
/// in `--force-with-lease`.
fn ends_whole(text: &str, span: Span, is_command: bool) -> bool {
    let (name, after) = (&text[span.clone()], &text[span.end..]);
    let joins_word = |marks: &[char]| {
        after.strip_prefix(marks).is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
    };
    if cuts_word(text, span.end) {
        is_short_hash(name)
    } else if is_command {
        let is_in_path =
            name.ends_with(['.', '/']) && after.starts_with(|c: char| is_word_character(c) || c == '/');
        !joins_word(&['-', ':', '/', '.']) && !is_in_path
    } else {
        !(name.starts_with('-') && joins_word(&['-']))
    }
}

/// Whether `text` may be the first digits of a hash, which may match the start of a longer word.
fn is_short_hash(text: &str) -> bool {
    // Git abbreviates a hash to no fewer digits by default.
    const FEWEST_DIGITS: usize = 7;
    let is_hex = text.bytes().all(|byte| byte.is_ascii_hexdigit());
    text.len() >= FEWEST_DIGITS && is_hex && text.contains(char::is_alphabetic)
}

fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn cuts_word(text: &str, at: usize) -> bool {
    text[..at].ends_with(is_word_character) && text[at..].starts_with(is_word_character)
}

/// Whether the author may have put the name together from the message: `Pool::drain` from a method in an
/// `impl`, a command less some of its arguments, or either with `…`, `*` or `<name>` for a part.
fn is_loosely_in(name: &NameClaim, source: &CitedMessage) -> bool {
    let text = name.text.to_lowercase();
    if name.is_command {
        let parts: Vec<_> = text
            .split_whitespace()
            .filter(|part| !is_hole(part))
            .map(|part| part.trim_matches(['"', '\'']))
            .collect();
        for piece in source.pieces.iter().filter(|piece| may_show(name, piece, source)) {
            let unwrapped = piece.text.replace("\\\n", " ").to_lowercase();
            if unwrapped.lines().any(|line| parts.iter().all(|part| has_argument(line, part))) {
                return true;
            }
        }
        return false;
    }
    let holes = is_hole(&text);
    let parts: Vec<_> = text
        .split(|c: char| !is_word_character(c) && c != '-')
        .filter(|part| part.contains(is_word_character))
        .collect();
    let has_all = |text: &str| {
        parts
            .iter()
            .all(|part| if holes { text.contains(part) } else { find(text, &[part], false).is_some() })
    };
    // All the parts of a path must be in one word, since they mean nothing apart.
    if is_path(&text) {
        source.lower_case().split_whitespace().any(has_all)
    } else {
        has_all(source.lower_case())
    }
}

/// Whether a command line has `argument`: as a word, as the end of a longer path, or on either side of `=`.
fn has_argument(line: &str, argument: &str) -> bool {
    let mut words = line.split(|c: char| c.is_whitespace() || "\"'`;|&()".contains(c));
    words.any(|word| {
        word == argument
            || word
                .strip_suffix(argument)
                .is_some_and(|folder| folder.ends_with(['/', '=']) && argument.len() > 1)
            || word.strip_prefix(argument).is_some_and(|rest| rest.starts_with('=') || rest == "/")
    }) || (argument.contains(['|', '&', ';', '(']) && line.contains(argument))
}

/// A lower-case word that a message must have for the name to be found in it, even loosely. It may be empty.
fn needed_word(name: &NameClaim) -> String {
    let text = name.text.to_lowercase();
    let parts = text.split_whitespace().filter(|part| !is_hole(part));
    let words = parts.flat_map(|part| part.split(|c| !is_word_character(c)));
    words.max_by_key(|word| word.len()).unwrap_or_default().to_owned()
}

/// Whether part of a name stands for anything.
fn is_hole(part: &str) -> bool {
    part.contains(['…', '*', '<', '$']) || part.contains("...")
}

fn is_path(text: &str) -> bool {
    !text.contains(' ') && text.contains('/')
}

pub fn contradict(name: &NameClaim, check: &ClaimCheck) -> Result<Option<Contradiction>, Diagnostic> {
    let likeness =
        if name.is_command { nearest_command(name, check.cited) } else { nearest_name(name, check) };
    let is_like = |least: f64| likeness.as_ref().is_some_and(|nearest| nearest.likeness >= least);
    let is_known = || {
        // A hundred messages may be searched, and most lack even one word of the name.
        let word = needed_word(name);
        let finder = memmem::Finder::new(&word);
        check.evidence.is_known_around(check.cited, |source| {
            finder.find(source.lower_case().as_bytes()).is_some()
                && !matches!(look_for(name, std::slice::from_ref(source)), Presence::Absent)
        })
    };
    let is_wrong = match check.scope {
        // A name in a sentence with no citation may be the author's own knowledge, so only a near miss is
        // wrong.
        CitationScope::Borrowed => is_like(SLIP) && !is_known()?,
        // A name that nearby or other cited messages have is wrong only if the cited ones have a near miss.
        CitationScope::Own => is_like(SLIP) && (name.is_run || !name.is_command) || !is_known()?,
        CitationScope::Closing => !is_known()?,
    };
    if !is_wrong {
        return Ok(None);
    }

    let fault = if name.is_run { "was not run in" } else { "is not in" };
    let message = format!("`{}` {fault} {}", excerpt::clip(&name.text, 80), check.label());
    Ok(Some(match likeness {
        Some(Nearest { text, place, likeness }) => {
            let hint = format!("the nearest there is `{}`", excerpt::clip(&text, 120));
            let remedy = if likeness >= SLIP { Some(Remedy::Write(text)) } else { None };
            Contradiction {
                wrong_text: Some(name.text.clone()),
                remedy,
                ..contradiction(Code::NameNotFound, message, hint, Some(place))
            }
        }
        None => contradiction(
            Code::NameNotFound,
            message,
            "copy it from the log, or cite the message that has it",
            None,
        ),
    }))
}

/// The least likeness at which one name is taken for a slip for the other.
const SLIP: f64 = 0.6;

struct Nearest {
    text: String,
    place: MessagePlace,
    /// From 0 to 1.
    likeness: f64,
}

/// The share of their words that two lists have in common.
fn overlap(a: &BTreeSet<String>, b: &BTreeSet<String>) -> f64 {
    2.0 * a.intersection(b).count() as f64 / (a.len() + b.len()).max(1) as f64
}

/// The simple command in the cited calls that is most like the one that is claimed.
fn nearest_command(name: &NameClaim, cited: &[CitedMessage]) -> Option<Nearest> {
    let parts =
        |text: &str| text.split([' ', ':']).filter(|part| !part.is_empty()).map(str::to_owned).collect();
    let claimed = parts(&name.text);
    let mut nearest: Option<Nearest> = None;
    for source in cited {
        for (position, piece) in source.pieces.iter().enumerate() {
            for command in commands(piece) {
                let likeness = overlap(&claimed, &parts(command));
                if !command.is_empty() && nearest.as_ref().is_none_or(|nearest| likeness > nearest.likeness) {
                    let start = command.as_ptr().addr() - piece.text.as_ptr().addr();
                    let place = source.place(position, std::iter::once(start..start + command.len()));
                    nearest = Some(Nearest { text: command.to_owned(), place, likeness });
                }
            }
        }
    }
    nearest
}

/// The simple commands in a call, or after the prompts of a terminal that a person pasted.
fn commands<'a>(piece: &'a Piece) -> Vec<&'a str> {
    let lines = match piece.voice {
        Voice::Command => piece.text.lines().collect(),
        Voice::Typed => piece.text.lines().filter_map(|line| line.strip_prefix(['$', '❯'])).collect(),
        _ => Vec::new(),
    };
    let commands = lines.into_iter().flat_map(|line| line.split([';', '|', '&']));
    commands.map(|command| command.trim().trim_end_matches(" 2>").trim_end()).collect()
}

/// The name in the cited messages that is most like the claimed one. Other names in the same statement are
/// left out, since the author knows them to be different things.
fn nearest_name(name: &NameClaim, check: &ClaimCheck) -> Option<Nearest> {
    const LEAST: f64 = 0.45;
    const LONGEST: usize = 120;
    /// Stemming and aligning two names is dear, and a log may hold any number that are somewhat alike.
    const MOST_COMPARED: usize = 200;
    if name.text.contains(' ') || name.text.len() > LONGEST {
        return None;
    }
    let claims = &check.evidence.article.document.body.claims;
    let in_statement = &claims.list[claims.of_statement(check.claim.statement)];
    let mut seen: BTreeSet<&str> = BTreeSet::new();
    for claim in in_statement {
        if let ClaimKind::Name(other) = &claim.kind {
            seen.insert(&other.text);
        }
    }
    // Candidates are cut where the claimed name would be, so that a path is compared with paths.
    let is_inside = |c: char| is_word_character(c) || ("-./".contains(c) && name.text.contains(c));
    let claimed_words: BTreeSet<_> = english::stems(&name.text).into_iter().collect();
    let pairs = letter_pairs(&name.text);
    let lengths = name.text.len() / 2..=2 * name.text.len();

    let mut nearest: Option<Nearest> = None;
    let mut compared = 0;
    for source in check.cited {
        for (position, piece) in source.pieces.iter().enumerate() {
            for candidate in piece.text.split(|c| !is_inside(c)).filter(|word| word.len() >= *lengths.start())
            {
                let candidate = tail_like(candidate.trim_end_matches('.'), &name.text);
                if !lengths.contains(&candidate.len())
                    || !has_much_of(candidate, pairs)
                    || name.text.contains(candidate)
                    || !seen.insert(candidate)
                {
                    continue;
                }
                compared += 1;
                if compared > MOST_COMPARED {
                    return nearest;
                }
                let spelling = strsim::normalized_damerau_levenshtein(&name.text, candidate);
                let likeness = if claimed_words.len() > 1 {
                    // For a name of several words, shared words count for more than similar spelling.
                    overlap(&claimed_words, &english::stems(candidate).into_iter().collect())
                        .max(spelling - 0.2)
                } else {
                    spelling - 0.2
                };
                if likeness >= LEAST && nearest.as_ref().is_none_or(|nearest| likeness > nearest.likeness) {
                    let start = candidate.as_ptr().addr() - piece.text.as_ptr().addr();
                    let place = source.place(position, std::iter::once(start..start + candidate.len()));
                    nearest = Some(Nearest { text: candidate.to_owned(), place, likeness });
                }
            }
        }
    }
    nearest
}

/// The pairs of neighbouring bytes in a name, as a set of bits. Letter case is ignored, and pairs may share a bit.
fn letter_pairs(name: &str) -> u128 {
    let bit = |pair: &[u8]| (u32::from(pair[0] | 32) * 31 + u32::from(pair[1] | 32)) % u128::BITS;
    name.as_bytes().windows(2).fold(0, |pairs, pair| pairs | 1 << bit(pair))
}

/// Whether `candidate` has a third of a name's [`letter_pairs`], which is a cheap first test of likeness.
fn has_much_of(candidate: &str, pairs: u128) -> bool {
    3 * (letter_pairs(candidate) & pairs).count_ones() >= pairs.count_ones()
}

/// The end of `path` that has as many segments as `model`.
fn tail_like<'a>(path: &'a str, model: &str) -> &'a str {
    let cut = path.rmatch_indices('/').nth(model.matches('/').count());
    cut.map_or(path, |(at, _)| &path[at + 1..])
}
