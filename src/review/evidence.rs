//! The parts of the cited messages that bear on a sentence.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::archive::claim_result::{ClaimResult, MessagePlace};
use crate::archive::{Article, Cited, LinkedClaim, Origin, TranscriptId};
use crate::base::ansi;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::text::{english, excerpt};
use crate::transcript::{Message, Number, Range, ToolCall, Voice};
use crate::workspace::Site;

/// The most excerpts shown for one sentence.
const MOST_EXCERPTS: usize = 4;
/// Of a longer range, only the start is searched for the message that bears on the sentence.
const MOST_READ: usize = 200;

/// An excerpt from one message.
#[derive(Serialize)]
pub struct Evidence {
    /// As the article would cite it: `msg 12`.
    pub label: String,
    pub transcript: String,
    pub number: Number,
    /// The author's name, or else the role.
    pub speaker: String,
    /// The call that the excerpt is from, or else the first few of the message.
    pub calls: Vec<CallSummary>,
    pub text: String,
}

#[derive(Serialize)]
pub struct CallSummary {
    pub tool: String,
    /// Its command line, or else what the tool was given.
    pub input: String,
    pub exit: Option<i64>,
    /// Whether it passed, by its status and its output together. `None` where neither tells.
    pub passed: Option<bool>,
}

/// The excerpts for a sentence: first what the checks found, and then the likeliest line of each other
/// message or range that is cited.
pub fn gather(
    site: &Site,
    article: &Article,
    sources: &[Origin],
    claims: &[LinkedClaim],
    sentence: &str,
) -> Result<Vec<Evidence>, Diagnostic> {
    let mut results: Vec<_> = claims.iter().filter_map(|claim| claim.result).collect();
    results.sort_by_key(|result| matches!(result, ClaimResult::Supported(..)));
    let mut places: Vec<MessagePlace> = Vec::new();
    for place in results.into_iter().filter_map(ClaimResult::place).filter(|place| !place.spans.is_empty()) {
        let is_same_piece = |other: &&mut MessagePlace| {
            other.piece == place.piece && article.message_at(other) == article.message_at(place)
        };
        match places.iter_mut().find(is_same_piece) {
            Some(other) => other.add_spans(&place.spans),
            None => places.push(place.clone()),
        }
    }

    let mut stems: BTreeSet<_> = english::stems(sentence).into_iter().collect();
    // What a case calls a failure, a program calls an error.
    if stems.contains("fail") {
        stems.insert("error".to_owned());
    }
    for &origin in sources.iter().take(MOST_EXCERPTS) {
        let Some(cited @ Cited { transcript: Some(transcript), range }) = article.cited(origin) else {
            continue;
        };
        if !places.iter().any(|place| article.message_at(place).is_some_and(|shown| shown.overlaps(cited))) {
            places.extend(likeliest(&read(site, transcript, range)?, &stems, origin));
        }
    }

    let mut evidence: Vec<Evidence> = Vec::new();
    let mut shown = BTreeSet::new();
    let mut found = Vec::new();
    for place in places {
        let Some(cited @ Cited { transcript: Some(transcript), range }) = article.message_at(&place) else {
            continue;
        };
        let Some(message) = read(site, transcript, range)?.pop() else { continue };
        let result = result_of_command(&message, &place);
        found.push((result.is_some(), result.unwrap_or(place), cited, transcript, message));
    }
    found.sort_by_key(|(is_result, ..)| *is_result);
    for (_, place, cited, transcript, message) in found {
        if !shown.insert((cited, place.piece)) || evidence.len() == MOST_EXCERPTS {
            continue;
        }
        let pieces = message.pieces();
        let piece = pieces.get(place.piece);
        let calls: Vec<_> = match piece.and_then(|piece| piece.call) {
            Some(position) => message.calls().skip(position).take(1).collect(),
            None => message.calls().take(3).collect(),
        };
        let stretches = piece.map(|piece| place.excerpt(&piece.text)).unwrap_or_default();
        evidence.push(Evidence {
            label: site.archive.label(cited, Some(article)),
            transcript: site.archive[transcript].name.clone(),
            number: message.number,
            speaker: speaker(&message),
            calls: calls.into_iter().map(CallSummary::new).collect(),
            text: stretches.iter().map(|stretch| stretch.text).collect::<String>().trim().to_owned(),
        });
    }
    Ok(evidence)
}

/// For a place in what a command was given, the line of its output that says how it went. The command
/// itself is printed above any excerpt.
fn result_of_command(message: &Message, place: &MessagePlace) -> Option<MessagePlace> {
    let pieces = message.pieces();
    let position = pieces.get(place.piece).filter(|piece| piece.voice != Voice::Output)?.call?;
    let call = message.calls().nth(position).filter(|call| call.command().is_some())?;
    let piece =
        pieces.iter().position(|piece| piece.call == Some(position) && piece.voice == Voice::Output)?;
    Some(MessagePlace { piece, spans: Vec::from_iter(call.outcome.line()), ..place.clone() })
}

/// The messages in `range`, published or not, as the checks read them. A repeat gives its original.
fn read(site: &Site, transcript: TranscriptId, range: Range) -> Result<Vec<Message>, Diagnostic> {
    let stored = &site.transcripts.all[transcript.position()];
    let mut messages = Vec::new();
    for outline in stored.outline.within(range).iter().take(MOST_READ) {
        messages.extend(stored.read(Range::single(outline.repeats.unwrap_or(outline.number)))?);
    }
    Ok(messages)
}

/// The line that has most of the sentence's words, or else the start of the first message.
fn likeliest(messages: &[Message], stems: &BTreeSet<String>, origin: Origin) -> Option<MessagePlace> {
    let mut best = MessagePlace { origin, number: messages.first()?.number, piece: 0, spans: Vec::new() };
    let mut most_shared = 0;
    for message in messages {
        for (position, piece) in message.pieces().iter().enumerate() {
            for span in lines(&piece.text) {
                let own: BTreeSet<_> = english::stems(&piece.text[span.clone()]).into_iter().collect();
                let shared = own.intersection(stems).count();
                if shared > most_shared {
                    most_shared = shared;
                    best =
                        MessagePlace { origin, number: message.number, piece: position, spans: vec![span] };
                }
            }
        }
    }
    Some(best)
}

/// The spans of a text's lines. A long line is cut up, or it would match the most words by its length alone.
fn lines(text: &str) -> Vec<Span> {
    const LONGEST: usize = 300;
    let (mut spans, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let rest = &text[start..text.ceil_char_boundary(start + LONGEST)];
        let is_last = start + rest.len() == text.len();
        let last_space = if is_last { None } else { rest.rfind(' ') };
        let length = rest.find('\n').or(last_space).map_or(rest.len(), |at| at + 1);
        spans.push(start..start + length);
        start += length;
    }
    spans
}

fn speaker(message: &Message) -> String {
    match (&message.author, message.meaning()) {
        (Some(author), _) if author.is_bot => format!("{} (bot)", author.name),
        (Some(author), _) => author.name.clone(),
        (None, Some(meaning)) => format!("{} ({meaning})", message.role.name()),
        (None, None) => message.role.name().to_owned(),
    }
}

impl CallSummary {
    fn new(call: &ToolCall) -> Self {
        const LONGEST: usize = 160;
        let input = call.command().unwrap_or_else(|| call.subject());
        Self {
            tool: call.name.clone(),
            input: excerpt::clip(&ansi::plain(&input), LONGEST),
            exit: call.exit,
            passed: call.outcome.has_passed(),
        }
    }
}
