//! Each claim is held against the messages that stand behind it.
//!
//! A kind of claim has a module, which says what the [`evidence`] shows. A claim is contradicted only where
//! the log says otherwise. A match proves nothing about a sentence, so only a quotation or a block is reported
//! as found. Results are remembered for a whole article, until its claims or its transcripts change.

mod block;
mod evidence;
mod meant;
mod name;
mod number;
mod outcome;
mod quotation;
mod speaker;
mod status;
mod wrong_message;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use self::evidence::{CitedMessage, ClaimEvidence};
pub use self::meant::{Meant, meant_message, problem_of};
pub(super) use self::quotation::QuotationHolders;
use super::{Context, Findings};
use crate::archive::claim_result::{ClaimResult, ClaimResults, Contradiction, MessagePlace};
use crate::archive::{Article, Cited};
use crate::base::diagnostic::{Code, Diagnostic, Severity, Span};
use crate::base::fingerprint;
use crate::config::ClaimFindings;
use crate::content::body::claims::{CitationScope, Claim, ClaimKind, acceptance};

/// The results of each article, by a fingerprint of all that they depend on.
pub(super) type KnownResults = HashMap<u64, Arc<ClaimResults>>;

/// A claim, with all that is needed to check it.
struct ClaimCheck<'a> {
    claim: &'a Claim,
    scope: CitationScope,
    /// The messages that the claim cites. Never empty.
    cited: &'a [CitedMessage],
    evidence: &'a ClaimEvidence<'a>,
}

/// What some messages show of a name, a number or a block.
enum Presence {
    /// The claim is there, and not by chance. A block gives its place, which its page links to.
    Exact(Option<MessagePlace>),
    /// Something like the claim is there: too much for a finding, and too little to point to this message.
    Loose,
    Absent,
}

pub fn check(context: &Context, findings: &mut Findings) {
    if let Err(unreadable_log) = run(context, findings) {
        findings.problems.push(unreadable_log);
    }
}

fn run(context: &Context, findings: &mut Findings) -> Result<(), Diagnostic> {
    findings.claim_results = results(context)?;

    let mut contradicted = Vec::new();
    for (article, results) in context.archive.articles.iter().zip(&findings.claim_results) {
        for (position, contradiction) in results.contradictions() {
            contradicted.push((article, &article.document.body.claims.list[position], contradiction));
        }
    }
    let holders = quotation::holders(context, &contradicted)?;
    let report =
        |((article, claim, contradiction), holder)| problem(context, article, claim, contradiction, holder);
    findings.problems.par_extend(contradicted.into_par_iter().zip(holders).map(report));
    Ok(())
}

/// The results of every article, from the memo where it has them.
fn results(context: &Context) -> Result<Vec<Arc<ClaimResults>>, Diagnostic> {
    /// Quotations are sought for many articles at once, since they may cite one long range. To take all of a
    /// large site's would take too much memory.
    const AT_ONCE: usize = 2000;
    let articles = &context.archive.articles;
    let keys: Vec<_> = articles.par_iter().map(|article| key(context, article)).collect();
    let mut known = context.memo.claim_results.get();

    let (mut new_keys, mut new_articles) = (Vec::new(), Vec::new());
    for (key, article) in keys.iter().zip(articles) {
        if !known.contains_key(key) {
            new_keys.push(*key);
            new_articles.push(article);
        }
    }
    if !new_articles.is_empty() {
        let updated = Arc::make_mut(&mut known);
        for (keys, articles) in new_keys.chunks(AT_ONCE).zip(new_articles.chunks(AT_ONCE)) {
            let of_quotations = quotation::judge(context, articles)?;
            let judge_rest = |(article, results): (&&Article, _)| judge(context, article, results);
            let judged: Vec<_> =
                articles.par_iter().zip(of_quotations).with_max_len(8).map(judge_rest).collect();
            for (key, results) in keys.iter().zip(judged) {
                updated.insert(*key, Arc::new(results?));
            }
        }
        // A result that is no longer in use may quote words that have since been taken out of a log.
        let in_use: foldhash::HashSet<_> = keys.iter().collect();
        updated.retain(|key, _| in_use.contains(key));
        context.memo.claim_results.set(Arc::clone(&known));
    }
    Ok(keys.iter().map(|key| Arc::clone(&known[key])).collect())
}

/// A fingerprint of all that an article's results depend on.
pub(super) fn key(context: &Context, article: &Article) -> u64 {
    let document = &article.document;
    let is_off = context.archive.config.checks.claims == ClaimFindings::Off;
    let mut hasher = fingerprint::running();
    (document.body.claims_revision, &document.front.allow, is_off).hash(&mut hasher);
    for (origin, Cited { transcript, range }) in article.references() {
        // The name is part of the key, since a finding spells it out for any transcript but the article's own.
        let stored = transcript.map(|id| context.transcript(id));
        let known_as = stored.map(|stored| (stored.revision, &stored.name, article.transcript == transcript));
        (origin, range, known_as).hash(&mut hasher);
    }
    hasher.finish()
}

/// Completes `results`, which has an entry for each claim and is filled in for the quotations.
fn judge(
    context: &Context,
    article: &Article,
    mut results: Vec<Option<ClaimResult>>,
) -> Result<ClaimResults, Diagnostic> {
    let claims = &article.document.body.claims;
    let is_off = context.archive.config.checks.claims == ClaimFindings::Off;
    let evidence = ClaimEvidence::new(context, article);
    for (position, statement) in claims.statements.iter().enumerate() {
        let positions = claims.of_statement(position);
        if !is_off {
            judge_statement(
                &claims.list[positions.clone()],
                statement.scope,
                &evidence,
                &mut results[positions],
            )?;
        }
    }
    for (result, claim) in results.iter_mut().zip(&claims.list) {
        if let Some(ClaimResult::Contradicted(contradiction)) = result
            && (article.document.front.allow.contains(&contradiction.code)
                || (is_off && !always_warns(claim, contradiction)))
        {
            *result = None;
        }
    }
    apply_acceptances(article, &mut results);
    Ok(ClaimResults::new(results))
}

fn judge_statement(
    claims: &[Claim],
    scope: CitationScope,
    evidence: &ClaimEvidence,
    results: &mut [Option<ClaimResult>],
) -> Result<(), Diagnostic> {
    let mut specifics = wrong_message::Specifics::default();
    for (position, claim) in claims.iter().enumerate() {
        if matches!(claim.kind, ClaimKind::Quotation(_)) {
            specifics.count_quotation(results[position].as_ref());
            continue;
        }
        let cited = evidence.cited(&claim.sources)?;
        if cited.is_empty() {
            continue;
        }
        let check = ClaimCheck { claim, scope, cited: &cited, evidence };
        results[position] = match (&claim.kind, look_for(claim, &cited, evidence)) {
            (ClaimKind::Speaker(act), _) => speaker::contradict(act, &check)?.map(ClaimResult::from),
            (ClaimKind::Outcome(outcome), Presence::Exact(..) | Presence::Loose) => {
                outcome::contradict(outcome, &check).map(ClaimResult::from)
            }
            (_, Presence::Exact(place)) => {
                specifics.found.push(claim);
                place.map(ClaimResult::Found)
            }
            (_, Presence::Absent) if !claim.is_tentative => {
                specifics.missing.push((position, claim));
                contradict(&check)?.map(ClaimResult::from)
            }
            _ => None,
        };
    }
    wrong_message::judge(&specifics, scope, evidence, results)
}

/// Looks for a claim in some messages. Quotations and speakers are checked elsewhere, and always give
/// `Loose`.
fn look_for(claim: &Claim, messages: &[CitedMessage], evidence: &ClaimEvidence) -> Presence {
    match &claim.kind {
        ClaimKind::Block(block) => block::look_for(block, messages),
        ClaimKind::Name(name) => name::look_for(name, messages),
        ClaimKind::Number(figure) => {
            status::look_for(figure, messages).unwrap_or_else(|| number::look_for(figure, messages, evidence))
        }
        ClaimKind::Outcome(outcome) => outcome::look_for(outcome, messages),
        ClaimKind::Quotation(_) | ClaimKind::Speaker(_) => Presence::Loose,
    }
}

/// The contradiction for a claim that is absent from its messages, if they say otherwise. Mere absence may
/// not be enough.
fn contradict(check: &ClaimCheck) -> Result<Option<Contradiction>, Diagnostic> {
    match &check.claim.kind {
        ClaimKind::Block(block) => Ok(block::contradict(block, check)),
        ClaimKind::Name(name) => name::contradict(name, check),
        ClaimKind::Number(figure) if figure.is_status => Ok(status::contradict(figure, check)),
        ClaimKind::Number(figure) => number::contradict(figure, check),
        ClaimKind::Quotation(_) | ClaimKind::Speaker(_) | ClaimKind::Outcome(_) => Ok(None),
    }
}

/// Each `<!-- allow CODE -->` takes away the nearest contradiction with that code in the statements beside it.
fn apply_acceptances(article: &Article, results: &mut [Option<ClaimResult>]) {
    let claims = &article.document.body.claims;
    for (acceptance, beside) in claims.accepted_statements() {
        let at = acceptance.span.start;
        let is_of_kind = |position: &usize| matches!(&results[*position], Some(ClaimResult::Contradicted(found)) if found.code == acceptance.code);
        let distance = |position: &usize| {
            let span = &claims.list[*position].span;
            (span.start > at, span.end.abs_diff(at))
        };
        let nearest = beside
            .iter()
            .flat_map(|statement| claims.of_statement(*statement))
            .filter(is_of_kind)
            .min_by_key(distance);
        if let Some(position) = nearest {
            results[position] = None;
        }
    }
}

fn always_warns(claim: &Claim, contradiction: &Contradiction) -> bool {
    contradiction.code == Code::QuoteNotFound
        && matches!(&claim.kind, ClaimKind::Quotation(quotation) if quotation.is_plain)
}

/// The diagnostic for a contradiction. `holder` is another message that has the words of a quotation which
/// was not found.
fn problem(
    context: &Context,
    article: &Article,
    claim: &Claim,
    contradiction: &Contradiction,
    holder: Option<Cited>,
) -> Diagnostic {
    let Contradiction { code, message, hint, .. } = contradiction;
    let (message, hint) = match holder.map(|holder| context.archive.label(holder, Some(article))) {
        Some(label) => (format!("{message}, but in {label}"), format!("cite `[{label}]`")),
        None => (
            message.clone(),
            format!("{hint}; if it is right as it is, put `{}` after it", acceptance::comment(*code)),
        ),
    };
    let severity = if always_warns(claim, contradiction) { Severity::Warning } else { Severity::Note };
    let problem =
        Diagnostic::new(*code, &article.document.source.path, message).hint(hint).with_severity(severity);
    article
        .document
        .source
        .redact(Diagnostic { span: Some(wrong_span(article, claim, contradiction)), ..problem })
}

/// Where the part of a claim that is wrong is written.
pub fn wrong_span(article: &Article, claim: &Claim, contradiction: &Contradiction) -> Span {
    let within = |text: &String| article.document.source.span_within(text, claim.span.clone());
    contradiction.wrong_text.as_ref().and_then(within).unwrap_or(claim.span.clone())
}

impl ClaimCheck<'_> {
    /// The label of the cited messages: `msg 12`, or `msg 12 or msg 14–16`.
    fn label(&self) -> String {
        self.evidence.label_all(&self.claim.sources)
    }
}

fn contradiction(
    code: Code,
    message: String,
    hint: impl Into<String>,
    place: Option<MessagePlace>,
) -> Contradiction {
    Contradiction { code, message, hint: hint.into(), place, wrong_text: None, remedy: None }
}
