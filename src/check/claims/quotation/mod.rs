//! Checks that a quotation is in the cited messages, is cut fairly, and is from the speaker that it names.
//!
//! [`seek`] looks for each one in the cited messages, and [`flaws`] then reads the match as it is written.
//! For those that are not there, [`holders`] looks through every transcript, so that the finding can name the
//! message that was meant. Both searches compare [`reduced`] text, and read a message once however many
//! quotations are sought in it.

mod authors;
mod finder;
mod flaws;
mod holders;
mod reduced;
mod seek;
mod sieve;
mod wording;

use self::authors::Authors;
use self::flaws::{Flaw, QuotationMatch, Speaker};
pub use self::holders::QuotationHolders;
use super::{contradiction, evidence};
use crate::archive::claim_result::{ClaimResult, Contradiction};
use crate::archive::{Article, Cited, Origin, TranscriptId};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::check::Context;
use crate::content::body::claims::{Claim, ClaimKind, Quotation};
use crate::redact::{may_hide_kept_value, placeholder};
use crate::store::NamedTranscript;
use crate::text::excerpt;
use crate::transcript::Range;

/// A quotation, and where its article says that it comes from.
struct SoughtQuotation<'a> {
    quotation: &'a Quotation,
    speaker: Speaker<'a>,
    /// The ranges that it cites: in order, without repeats, and never empty.
    cited: Vec<(Origin, TranscriptId, Range)>,
}

impl<'a> SoughtQuotation<'a> {
    fn new(article: &Article, claim: &'a Claim) -> Option<Self> {
        let ClaimKind::Quotation(quotation) = &claim.kind else { return None };
        let cited = article.ranges(&claim.sources);
        let speaker = Speaker { party: quotation.speaker, author: None };
        if cited.is_empty() { None } else { Some(Self { quotation, speaker, cited }) }
    }
}

/// Checks the quotations of some articles. Each article gets an entry for each claim, which is `None` for the
/// other kinds.
pub fn judge(context: &Context, articles: &[&Article]) -> Result<Vec<Vec<Option<ClaimResult>>>, Diagnostic> {
    let (mut results, mut all_sought, mut owners) = (Vec::new(), Vec::new(), Vec::new());
    let mut authors = Authors::default();
    for (owner, article) in articles.iter().enumerate() {
        let claims = &article.document.body.claims.list;
        results.push(vec![None; claims.len()]);
        for (position, claim) in claims.iter().enumerate() {
            if let Some(mut sought) = SoughtQuotation::new(article, claim) {
                let credit = &sought.quotation.credit;
                sought.speaker.author = sought
                    .cited
                    .iter()
                    .find_map(|(_, transcript, _)| authors.credited(context, *transcript, credit));
                all_sought.push(sought);
                owners.push((owner, position, claim));
            }
        }
    }
    let matches = seek::all(context, &all_sought)?;
    for ((sought, found), (owner, position, claim)) in all_sought.iter().zip(matches).zip(owners) {
        results[owner][position] = match found {
            Some(QuotationMatch { place, flaw: None }) if !is_redacted(sought.quotation) => {
                Some(ClaimResult::Found(place))
            }
            _ if claim.is_tentative => None,
            None if may_hide_kept_value(&sought.quotation.text) => None,
            found => contradict(context, articles[owner], sought, found).map(ClaimResult::from),
        };
    }
    Ok(results)
}

/// Whether a quotation has a placeholder. It then gets no mark, since two secrets of one kind look alike once
/// they are redacted.
fn is_redacted(quotation: &Quotation) -> bool {
    placeholder::find(&quotation.text).next().is_some()
}

fn contradict(
    context: &Context,
    article: &Article,
    sought: &SoughtQuotation,
    found: Option<QuotationMatch>,
) -> Option<Contradiction> {
    let words = excerpt::clip(&sought.quotation.text, 60);
    let Some(QuotationMatch { place, flaw }) = found else {
        let message = format!("“{words}” is not in {}", evidence::label_all(context, article, &sought.cited));
        let hint = if is_redacted(sought.quotation) {
            "a placeholder matches only one of its own kind; write `…` in place of the secret"
        } else {
            "copy the words exactly, with `…` for what you leave out"
        };
        return Some(contradiction(Code::QuoteNotFound, message, hint, None));
    };
    let label = context.archive.label(article.message_at(&place)?, Some(article));
    let (code, message, hint) = match flaw? {
        Flaw::UnsureSpeaker => return None,
        Flaw::Speaker { claimed, actual } => (
            Code::WrongSpeaker,
            format!("“{words}” is given to {claimed}, but in {label} it is from {actual}"),
            format!("write “{actual}”"),
        ),
        Flaw::DroppedNegation(word) => (
            Code::QuoteMisleads,
            format!("an ellipsis in “{words}” drops “{word}” from {label}"),
            format!("keep “{word}” in the quotation"),
        ),
        Flaw::Signs(actual) => (
            Code::QuoteMisleads,
            format!("“{words}” has other signs than {label}"),
            format!("the words there are “{}”", excerpt::clip(&actual, 120)),
        ),
    };
    Some(contradiction(code, message, hint, Some(place)))
}

/// For each contradiction that is of a quotation which was not found, a message that does hold its words.
pub fn holders(
    context: &Context,
    contradicted: &[(&Article, &Claim, &Contradiction)],
) -> Result<Vec<Option<Cited>>, Diagnostic> {
    let (mut positions, mut absent) = (Vec::new(), Vec::new());
    for (position, (article, claim, contradiction)) in contradicted.iter().enumerate() {
        if contradiction.code == Code::QuoteNotFound
            && let Some(sought) = SoughtQuotation::new(article, claim)
        {
            positions.push(position);
            absent.push(sought);
        }
    }
    let mut holders = vec![None; contradicted.len()];
    for ((position, sought), holder) in positions.into_iter().zip(&absent).zip(holders::of(context, &absent)?)
    {
        // One or two words turn up in other transcripts by chance, so their holder must be in a cited one.
        let is_cited = |holder: &Cited| {
            sought.cited.iter().any(|(_, transcript, _)| holder.transcript == Some(*transcript))
        };
        holders[position] = holder.filter(|holder| {
            sought.quotation.text.split_whitespace().count() > 2
                || sought.quotation.is_plain
                || is_cited(holder)
        });
    }
    Ok(holders)
}

/// Cuts `range` into batches of messages, each few enough to hold in memory at once.
fn batches(transcript: &NamedTranscript, range: Range) -> impl Iterator<Item = Range> + Send {
    const MESSAGES: usize = 64;
    let batches = transcript.outline.within(range).chunks(MESSAGES);
    batches.map(|batch| Range { first: batch[0].number, last: batch[batch.len() - 1].number })
}
