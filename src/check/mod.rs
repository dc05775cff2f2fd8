//! Warnings about claims that are well formed, and probably wrong.
//!
//! Each kind of check is a module with one function, named in [`CHECKS`]. A check reads the linked
//! archive, and changes nothing but its [`Findings`].

mod claims;
mod compaction;
mod hypotheses;
mod memo;
mod pasted_secrets;
mod subject;
mod verdicts;

use std::sync::Arc;

use rayon::prelude::*;

pub use self::claims::{Meant, meant_message, problem_of, wrong_span};
pub use self::memo::Memo;
pub use self::verdicts::{FoundQuote, SentenceIds, find_quote};
use crate::archive::claim_result::ClaimResults;
use crate::archive::sentences::LinkedVerdict;
use crate::archive::{Archive, Cited, TranscriptId};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::content::verdicts::Verdicts;
use crate::redact::pasted::{self, Pasted};
use crate::store::{NamedTranscript, Transcripts};
use crate::transcript::{Kind, Message};

type CheckFunction = fn(&Context, &mut Findings);

/// Every check. They run in parallel, so their order means nothing.
#[rustfmt::skip]
const CHECKS: &[CheckFunction] = &[
    claims::check,
    verdicts::check,
    subject::check,
    compaction::check,
    hypotheses::check,
    pasted_secrets::check,
];

/// What a check may look at.
pub struct Context<'a> {
    pub archive: &'a Archive,
    /// The transcripts that the archive was linked from, with their unpublished messages too.
    pub transcripts: &'a Transcripts,
    pub verdicts: &'a Verdicts,
    pub memo: &'a Memo,
    pub hints: Hints,
}

/// How much a check may spend on a hint. Which problems are found never depends on this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hints {
    Full,
    /// Someone is waiting for a page, so a hint that takes a search of every transcript is left out.
    Quick,
}

#[derive(Default)]
pub struct Findings {
    pub problems: Vec<Diagnostic>,
    /// The results of each article's claims, in the archive's order. Only the check of claims fills this.
    claim_results: Vec<Arc<ClaimResults>>,
    /// The verdicts that hold in each article, likewise. Empty for a site that has none.
    verdicts: Vec<Vec<LinkedVerdict>>,
    /// The secrets that articles spell out, which no problem may show.
    pub pasted: Vec<Pasted>,
}

pub fn run(context: &Context) -> Findings {
    let run_one = |check: &CheckFunction| {
        let mut findings = Findings::default();
        check(context, &mut findings);
        findings
    };
    let mut all = Findings::default();
    for findings in CHECKS.par_iter().map(run_one).collect::<Vec<_>>() {
        all.problems.extend(findings.problems);
        all.claim_results.extend(findings.claim_results);
        all.verdicts.extend(findings.verdicts);
        all.pasted.extend(findings.pasted);
    }
    pasted::hide(&all.pasted, &mut all.problems);
    // Forget all results of claims, since one may quote the pasted secret and they go into the cache.
    if !all.pasted.is_empty() {
        context.memo.claim_results.set(Arc::default());
    }
    if context.hints == Hints::Full {
        context.memo.save();
    }
    all
}

/// Whether a problem may be worded differently with [`Hints::Quick`].
pub fn has_slow_hint(problem: &Diagnostic) -> bool {
    problem.code == Code::QuoteNotFound
}

impl Findings {
    /// Records the results and the verdicts in the archive, so that its pages show the marks.
    pub fn mark(&self, archive: &mut Archive) {
        for (article, claim_results) in archive.articles.iter_mut().zip(&self.claim_results) {
            article.claim_results = Arc::clone(claim_results);
        }
        for (article, verdicts) in archive.articles.iter_mut().zip(&self.verdicts) {
            article.verdicts.clone_from(verdicts);
        }
    }
}

impl Context<'_> {
    /// A transcript with all its messages, published or not.
    fn transcript(&self, id: TranscriptId) -> &NamedTranscript {
        &self.transcripts.all[id.position()]
    }

    /// The cited messages, published or not. There are none if the document has no transcript.
    fn read(&self, cited: Cited) -> Result<Vec<Message>, Diagnostic> {
        match cited.transcript {
            Some(transcript) => self.transcript(transcript).read(cited.range),
            None => Ok(Vec::new()),
        }
    }

    /// The kind of the one message that is cited. A range has none, since it may pass over anything.
    fn kind(&self, cited: Cited) -> Option<Kind> {
        if cited.range.end().is_some() {
            return None;
        }
        self.archive.outline(cited)?.kind
    }
}
