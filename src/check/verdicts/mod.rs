//! Gives each cited sentence the verdict that holds for it, and warns where a reader disagrees.

mod id;
mod quote;

use std::collections::BTreeSet;
use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};
use foldhash::HashMap;
use rayon::prelude::*;

pub use self::id::SentenceIds;
pub use self::quote::{FoundQuote, find_quote};
use super::{Context, Findings, claims, memo};
use crate::archive::Article;
use crate::archive::claim_result::MessagePlace;
use crate::archive::sentences::LinkedVerdict;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::fingerprint;
use crate::config::Verification;
use crate::content::body::claims::acceptance;
use crate::content::verdicts::{self, Judgement, ReaderVerdict};

/// For each article, by a fingerprint of all that they depend on, the verdicts that hold.
pub(super) type KnownVerdicts = HashMap<u64, Arc<Vec<HeldVerdict>>>;

/// A verdict that holds. It has no text, since it goes into the cache.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(super) struct HeldVerdict {
    statement: usize,
    /// Its position among the verdicts on the statement's words.
    candidate: usize,
    place: Option<MessagePlace>,
}

pub fn check(context: &Context, findings: &mut Findings) {
    if context.verdicts.all().is_empty() && context.archive.config.checks.verify == Verification::Optional {
        return;
    }
    match all_held(context) {
        Ok(held) => {
            for (article, held) in context.archive.articles.iter().zip(held) {
                findings.verdicts.push(link(context, article, &held, &mut findings.problems));
            }
        }
        Err(unreadable_log) => findings.problems.push(unreadable_log),
    }
}

/// The verdicts that hold in each article, from the memo where it has them.
fn all_held(context: &Context) -> Result<Vec<Arc<Vec<HeldVerdict>>>, Diagnostic> {
    let mut known = context.memo.verdicts.get();
    let of_article = |article: &Article| {
        let candidates: Vec<_> = article
            .statements()
            .iter()
            .map(|statement| context.verdicts.on_words(statement.digest))
            .collect();
        let path = &article.document.source.path;
        let key = fingerprint::of(&(claims::key(context, article), path, &candidates));
        match known.get(&key) {
            Some(held) => Ok((key, Arc::clone(held))),
            None => Ok((key, Arc::new(held_in(context, article, &candidates)?))),
        }
    };
    // Gathered in order first, so that the same unreadable log is reported on every run.
    let all: Vec<Result<_, Diagnostic>> = context.archive.articles.par_iter().map(of_article).collect();
    let all = all.into_iter().collect::<Result<Vec<_>, _>>()?;
    if all.iter().any(|(key, _)| !known.contains_key(key)) {
        let updated = Arc::make_mut(&mut known);
        updated.extend(all.iter().cloned());
        memo::prune(updated, all.iter().map(|(key, _)| *key));
        context.memo.verdicts.set(known);
    }
    Ok(all.into_iter().map(|(_, held)| held).collect())
}

/// `candidates` has the verdicts on the words of each statement.
fn held_in(
    context: &Context,
    article: &Article,
    candidates: &[&[Arc<ReaderVerdict>]],
) -> Result<Vec<HeldVerdict>, Diagnostic> {
    let own_file = verdicts::file_of(&article.document.source.path);
    let mut ids = SentenceIds::new(context.transcripts, article);
    let mut held = Vec::new();
    for (position, (statement, candidates)) in article.statements().iter().zip(candidates).enumerate() {
        if candidates.is_empty() {
            continue;
        }
        let id = ids.of(statement)?;
        let mut current: Vec<_> =
            candidates.iter().enumerate().filter(|(_, verdict)| Some(verdict.id) == id).collect();
        // The article's own file comes first. Where a merge has left two verdicts, the doubt stands.
        current.sort_by_key(|(_, verdict)| (*verdict.file != own_file, verdict.judgement));
        for (candidate, verdict) in current {
            let found = find_quote(context.transcripts, article, statement, verdict.quote.for_lookup())?;
            if found.is_some() || verdict.judgement == Judgement::NotShown {
                let place = found.map(|found| found.place);
                held.push(HeldVerdict { statement: position, candidate, place });
                break;
            }
        }
    }
    Ok(held)
}

/// An article's verdicts as the archive keeps them. `problems` gets the warnings.
fn link(
    context: &Context,
    article: &Article,
    held: &[HeldVerdict],
    problems: &mut Vec<Diagnostic>,
) -> Vec<LinkedVerdict> {
    let statements = article.statements();
    let mut linked = Vec::new();
    for HeldVerdict { statement, candidate, place } in held {
        let given = Arc::clone(&context.verdicts.on_words(statements[*statement].digest)[*candidate]);
        linked.push(LinkedVerdict { statement: *statement, given, place: place.clone(), is_accepted: false });
    }
    let warning = |code, statement: usize, message: String, advice: &str| {
        let hint = format!("{advice}; if it is right as it is, put `{}` after it", acceptance::comment(code));
        article.document.source.diagnostic(code, statements[statement].span.clone(), message).hint(hint)
    };

    let disagrees = |verdict: &LinkedVerdict| verdict.given.judgement != Judgement::Supported;
    let disputed = linked.iter().filter(|verdict| disagrees(verdict)).map(|verdict| verdict.statement);
    let disputed = not_accepted(article, Code::ReaderDisagrees, disputed.collect());
    for verdict in linked.iter_mut().filter(|verdict| disagrees(verdict)) {
        verdict.is_accepted = !disputed.contains(&verdict.statement);
        if !verdict.is_accepted {
            let advice = "correct the sentence, or cite the message that shows it";
            problems.push(warning(
                Code::ReaderDisagrees,
                verdict.statement,
                verdict.given.describe(),
                advice,
            ));
        }
    }

    if context.archive.config.checks.verify == Verification::Required {
        let mut unread: BTreeSet<_> =
            (0..statements.len()).filter(|statement| article.is_cited(&statements[*statement])).collect();
        for verdict in &linked {
            unread.remove(&verdict.statement);
        }
        for statement in not_accepted(article, Code::NotVerified, unread) {
            let message = "no reader has judged this sentence as it and its messages are now".to_owned();
            problems.push(warning(
                Code::NotVerified,
                statement,
                message,
                "run `casebook verify` on this file",
            ));
        }
    }
    linked
}

/// Those of some statements, which each have a finding with `code`, whose finding the author has not accepted.
fn not_accepted(article: &Article, code: Code, mut statements: BTreeSet<usize>) -> BTreeSet<usize> {
    if article.document.front.allow.contains(&code) {
        return BTreeSet::new();
    }
    for (acceptance, beside) in article.document.body.claims.accepted_statements() {
        if acceptance.code == code
            && let Some(nearest) = beside.iter().find(|statement| statements.contains(statement))
        {
            statements.remove(nearest);
        }
    }
    statements
}
