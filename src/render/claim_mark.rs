//! The mark after a supported claim, and its preview of the words that match.

use serde::Serialize;

use super::Rendered;
use super::html::Html;
use super::view::CurrentPage;
use crate::archive::claim_result::{ClaimResult, MessagePlace};
use crate::archive::{Article, Cited, route};
use crate::base::{ansi, fingerprint};
use crate::text::excerpt::{self, Stretch};
use crate::transcript::{Message, Piece, Role, Voice};

#[derive(Serialize)]
struct MarkView<'a> {
    /// Of the element that holds its preview.
    id: String,
    kind: &'static str,
    url: Option<String>,
    /// `msg 12`.
    label: String,
    /// `this command was run in msg 12`.
    verified: String,
    role: Role,
    author: Option<&'a str>,
    call: Option<CallView>,
    excerpt: Vec<Stretch<'a>>,
}

/// The call that the words are in.
#[derive(Serialize)]
struct CallView {
    name: String,
    subject: String,
    exit: Option<i64>,
    failed: bool,
}

pub struct MarkWriter<'a> {
    view: &'a CurrentPage<'a>,
    article: &'a Article,
    /// Neighbouring claims mostly rest on one message.
    last_read: Option<(Cited, Message)>,
}

impl<'a> MarkWriter<'a> {
    pub fn new(view: &'a CurrentPage<'a>, article: &'a Article) -> Self {
        Self { view, article, last_read: None }
    }

    /// Empty, unless the claim is supported by a message that the archive shows.
    pub fn html(&mut self, position: usize) -> Rendered<Html> {
        let (view, article) = (self.view, self.article);
        let claim = article.claim(position);
        let Some(ClaimResult::Supported(proof, place)) = claim.result else { return Ok(Html::default()) };
        let Some(cited) = article.message_at(place) else { return Ok(Html::default()) };
        if self.last_read.as_ref().is_none_or(|(last, _)| *last != cited) {
            self.last_read = view.archive.read_first(cited)?.map(|message| (cited, message));
        }
        let Some((_, message)) = &self.last_read else { return Ok(Html::default()) };

        let pieces = message.pieces();
        let piece = pieces.get(place.piece);
        let call = piece.and_then(|piece| message.calls().nth(piece.call?));
        let label = view.archive.label(cited, Some(article));
        let mark = MarkView {
            // An incident's page also shows the notes of its cases.
            id: format!("mark-{:x}-{position}", fingerprint::of(&article.address()) >> 32),
            kind: claim.written.kind.name(),
            url: cited.transcript.map(|id| view.href(&address(&view.archive[id].name, place, piece))),
            verified: proof.describe(&label),
            role: message.role,
            author: message.author_name(),
            call: call.map(|call| CallView {
                name: call.name.clone(),
                subject: excerpt::clip(&ansi::plain(&call.subject()), 160),
                exit: call.exit,
                failed: call.outcome.is_failure(),
            }),
            excerpt: piece.map(|piece| place.excerpt(&piece.text)).unwrap_or_default(),
            label,
        };
        view.theme.component("mark", &mark, None)
    }
}

/// The address of the very words that support a claim, or else of their call.
fn address(transcript: &str, place: &MessagePlace, piece: Option<&Piece>) -> String {
    let at = match piece {
        Some(Piece { call: Some(call), voice: Voice::Output, .. }) => format!("output-{}", call + 1),
        Some(Piece { call: Some(call), .. }) => format!("call-{}", call + 1),
        _ => String::new(),
    };
    let (after, words) = piece.and_then(|piece| matched(&piece.text, place)).unwrap_or_default();
    route::spot(transcript, place.number, &route::Spot { words, after, at: &at })
}

/// The text that leads up to the first of a place's spans, if it is needed to tell that from an earlier
/// copy, and the span with those that follow it closely.
fn matched<'a>(text: &'a str, place: &MessagePlace) -> Option<(&'a str, &'a str)> {
    const NEAR_BYTES: usize = 40;
    let mut span = place.spans.first()?.clone();
    for next in &place.spans[1..] {
        if next.start <= span.end + NEAR_BYTES {
            span.end = next.end;
        }
    }
    let (before, words) = (text.get(..span.start)?, text.get(span)?);
    if !before.to_lowercase().contains(&words.to_lowercase()) {
        return Some(("", words));
    }
    // Half a word would not be found.
    Some((excerpt::last_words(before, NEAR_BYTES), words))
}
