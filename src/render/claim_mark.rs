//! The link after a quotation that was found, the mark after a sentence that is verified or disputed, and their
//! previews.

use serde::Serialize;

use super::Rendered;
use super::html::Html;
use super::view::CurrentPage;
use crate::archive::claim_result::{ClaimResult, MessagePlace};
use crate::archive::sentences::{SentenceCounts, SentenceStanding};
use crate::archive::{Article, Cited, route};
use crate::base::diagnostic::Code;
use crate::base::{ansi, fingerprint};
use crate::content::verdicts::Judgement;
use crate::text::excerpt;
use crate::transcript::{Message, Piece, Role, Voice};

#[derive(Serialize)]
struct MarkView {
    /// Of the element that holds its preview.
    id: String,
    /// Whether the page must hold that element.
    holds_preview: bool,
    kind: &'static str,
    /// `found in msg 12`.
    verified: String,
    #[serde(flatten)]
    place: PlaceView,
}

#[derive(Serialize)]
struct SentenceMarkView<'a> {
    /// Of the mark itself, which the line under the title links to.
    anchor: String,
    /// Of the element that holds its preview.
    id: String,
    is_disputed: bool,
    /// The deciding words, or else the first cited message.
    url: Option<String>,
    /// The reader. With none, a rule disputes the sentence.
    by: Option<&'a str>,
    verdict: Option<Judgement>,
    why: String,
    place: Option<PlaceView>,
}

/// Some words in a message.
#[derive(Serialize)]
struct PlaceView {
    url: Option<String>,
    /// `msg 12`.
    label: String,
    role: Role,
    author: Option<String>,
    call: Option<CallView>,
    excerpt: Vec<StretchView>,
}

#[derive(Serialize)]
struct StretchView {
    text: String,
    is_match: bool,
}

/// The call that the words are in.
#[derive(Serialize)]
struct CallView {
    name: String,
    subject: String,
    exit: Option<i64>,
    failed: bool,
}

/// What the line under a title says.
#[derive(Serialize)]
pub struct SentencesView {
    #[serde(flatten)]
    counts: SentenceCounts,
    /// The anchor of each disputed sentence's mark.
    disputes: Vec<String>,
}

impl SentencesView {
    pub fn new(article: &Article) -> Self {
        let is_disputed = |statement: &usize| article.sentence_standing(*statement).is_disputed();
        let disputed = (0..article.statements().len()).filter(is_disputed);
        let disputes = disputed.map(|statement| element_id("sentence", article, statement)).collect();
        Self { counts: SentenceCounts::of([article]), disputes }
    }
}

pub struct MarkWriter<'a> {
    view: &'a CurrentPage<'a>,
    article: &'a Article,
    /// Neighbouring marks mostly rest on one message.
    last_read: Option<(Cited, Message)>,
}

impl<'a> MarkWriter<'a> {
    pub fn new(view: &'a CurrentPage<'a>, article: &'a Article) -> Self {
        Self { view, article, last_read: None }
    }

    /// Empty, unless the claim was found in a message that the archive shows.
    pub fn of_claim(&mut self, position: usize) -> Rendered<Html> {
        let claim = self.article.claim(position);
        let Some(ClaimResult::Found(place)) = claim.result else { return Ok(Html::default()) };
        // The built-in theme fetches a mark's preview.
        let has_preview = self.view.theme.holds_previews || self.view.theme.is_customised;
        let Some(place) = self.place(place, has_preview)? else { return Ok(Html::default()) };
        let mark = MarkView {
            id: element_id("mark", self.article, position),
            holds_preview: self.view.theme.holds_previews,
            kind: claim.written.kind.name(),
            verified: format!("found in {}", place.label),
            place,
        };
        self.view.theme.component("mark", &mark, None)
    }

    /// Empty, unless the statement is verified or disputed.
    pub fn of_statement(&mut self, position: usize) -> Rendered<Html> {
        let (view, article) = (self.view, self.article);
        let standing = article.sentence_standing(position);
        let (given, why, place) = match standing {
            SentenceStanding::Unverified => return Ok(Html::default()),
            SentenceStanding::Verified(verdict) => (Some(&verdict.given), String::new(), &verdict.place),
            SentenceStanding::ReaderDisputes(verdict) => {
                (Some(&verdict.given), self.with_public_names(&verdict.given.why), &verdict.place)
            }
            SentenceStanding::RuleDisputes(finding) => (None, fault(finding.code).to_owned(), &finding.place),
        };
        let place = match place {
            Some(place) => self.place(place, true)?,
            None => None,
        };
        let mut cited =
            article.statements()[position].sources.iter().filter_map(|origin| article.cited(*origin));
        let mark = SentenceMarkView {
            anchor: element_id("sentence", article, position),
            id: element_id("verdict", article, position),
            is_disputed: standing.is_disputed(),
            url: place
                .as_ref()
                .map_or_else(|| cited.find_map(|cited| view.cited(cited)), |place| place.url.clone()),
            by: given.map(|given| given.by.as_str()),
            verdict: given.map(|given| given.judgement),
            why,
            place,
        };
        view.theme.component("sentence_mark", &mark, None)
    }

    /// `None` unless the archive shows the message. Only a preview needs the call and the excerpt.
    fn place(&mut self, place: &MessagePlace, has_preview: bool) -> Rendered<Option<PlaceView>> {
        let (view, article) = (self.view, self.article);
        let Some(cited) = article.message_at(place) else { return Ok(None) };
        if self.last_read.as_ref().is_none_or(|(last, _)| *last != cited) {
            self.last_read = view.archive.read_first(cited)?.map(|message| (cited, message));
        }
        let Some((_, message)) = &self.last_read else { return Ok(None) };

        let pieces = message.pieces();
        let piece = pieces.get(place.piece);
        let previewed = piece.filter(|_| has_preview);
        let call = previewed.and_then(|piece| message.calls().nth(piece.call?));
        let stretches = previewed.into_iter().flat_map(|piece| place.excerpt(&piece.text));
        Ok(Some(PlaceView {
            url: cited.transcript.map(|id| view.href(&address(&view.archive[id].name, place, piece))),
            label: view.archive.label(cited, Some(article)),
            role: message.role,
            author: message.author_name().map(str::to_owned),
            call: call.map(|call| CallView {
                name: call.name.clone(),
                subject: excerpt::clip(&ansi::plain(&call.subject()), 160),
                exit: call.exit,
                failed: call.outcome.is_failure(),
            }),
            excerpt: stretches
                .map(|own| StretchView { text: own.text.to_owned(), is_match: own.is_match })
                .collect(),
        }))
    }

    /// A reader knew each transcript by the author's name for it, which may be one that does not go out.
    fn with_public_names(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for transcript in self.article.references().filter_map(|(_, cited)| cited.transcript) {
            let transcript = &self.view.archive[transcript];
            if transcript.name != transcript.citation_name {
                text = text.replace(&transcript.citation_name, &transcript.name);
            }
        }
        text
    }
}

/// An `id` that is unique on any page. An incident's page also shows the notes of its cases.
fn element_id(kind: &str, article: &Article, position: usize) -> String {
    format!("{kind}-{:x}-{position}", fingerprint::of(&article.address()) >> 32)
}

/// What a rule has against a sentence. The finding's own words are for the author: they may name a message or a
/// transcript that does not go out.
fn fault(code: Code) -> &'static str {
    match code {
        Code::QuoteNotFound => "A quotation is not in the cited messages.",
        Code::QuoteMisleads => "A quotation drops a negation or changes a sign.",
        Code::BlockDiffers => "A line of the block differs from the cited messages.",
        Code::NameNotFound => "A name or a command is not in the cited messages.",
        Code::NumberNotFound => "A figure is not in the cited messages.",
        Code::WrongSpeaker => "The cited message is from someone else.",
        Code::WrongOutcome => "The cited run went the other way.",
        _ => "Its details are in another message than the one that it cites.",
    }
}

/// The address of the very words at a place, or else of their call.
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
