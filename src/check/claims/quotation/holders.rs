//! Searches every transcript for the quotations that are not in the messages they cite. A message that has a
//! quotation's words is its *holder*.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};
use foldhash::HashMap;
use rayon::prelude::*;

use super::finder::{QuotationFinder, QuotationSearch};
use super::sieve::Sieve;
use super::wording::QuotationWording;
use super::{SoughtQuotation, batches, reduced};
use crate::archive::{Cited, TranscriptId};
use crate::base::diagnostic::Diagnostic;
use crate::base::fingerprint;
use crate::check::{Context, Hints, Memo, memo};
use crate::store::NamedTranscript;
use crate::transcript::{Number, Range};

/// The messages that hold some quotations. A transcript is known here by its revision.
#[derive(Clone, Default, BorshSerialize, BorshDeserialize)]
pub struct QuotationHolders {
    /// The transcripts in which every one of the quotations has been sought.
    searched: BTreeSet<Revision>,
    /// By a fingerprint of the quotation's text.
    messages: HashMap<u64, Vec<(Revision, Number)>>,
}

type Revision = u64;

impl QuotationHolders {
    /// How many messages of a transcript are known to hold a quotation.
    pub fn count(&self, quotation: &str, transcript: &NamedTranscript) -> usize {
        let messages = self.messages.get(&fingerprint::of(&quotation)).into_iter().flatten();
        messages.filter(|(revision, _)| *revision == transcript.revision).count()
    }
}

/// For each claim, the message that does hold its words: the nearest in a transcript that it cites,
/// or else in the first other transcript that has one.
pub fn of(context: &Context, claims: &[SoughtQuotation]) -> Result<Vec<Option<Cited>>, Diagnostic> {
    if claims.is_empty() {
        return Ok(Vec::new());
    }
    let key = |claim: &SoughtQuotation| fingerprint::of(&claim.quotation.text);
    let quotations: BTreeMap<_, _> =
        claims.iter().map(|claim| (key(claim), claim.quotation.text.as_str())).collect();
    let holders = match context.hints {
        Hints::Full => brought_up_to_date(context, &quotations)?,
        Hints::Quick => context.memo.holders.get(),
    };

    // A revision may stand for several transcripts, since two copies of one log have the same.
    let mut by_revision: HashMap<Revision, Vec<TranscriptId>> = HashMap::default();
    for transcript in context.archive.transcript_ids() {
        by_revision.entry(context.transcript(transcript).revision).or_default().push(transcript);
    }
    let mut in_order = HashMap::default();
    for key in quotations.keys() {
        let mut messages = Vec::new();
        for (revision, number) in holders.messages.get(key).into_iter().flatten() {
            let transcripts = by_revision.get(revision).into_iter().flatten();
            messages.extend(transcripts.map(|transcript| (*transcript, *number)));
        }
        messages.sort_unstable();
        in_order.insert(*key, messages);
    }
    Ok(claims.iter().map(|claim| likeliest(claim, &in_order[&key(claim)])).collect())
}

/// Which of `holders`, which are in order, the author most likely meant.
fn likeliest(claim: &SoughtQuotation, holders: &[(TranscriptId, Number)]) -> Option<Cited> {
    let cited_number = claim.cited[0].2.first;
    let cited_transcripts = claim.cited.iter().map(|(_, transcript, _)| *transcript);
    for transcript in cited_transcripts.chain([holders.first()?.0]) {
        let next = holders.partition_point(|holder| *holder < (transcript, cited_number));
        let neighbours = holders[next.saturating_sub(1)..].iter().take(2);
        let numbers = neighbours.filter(|(held_in, _)| *held_in == transcript).map(|(_, number)| *number);
        if let Some(nearest) = numbers.min_by_key(|number| number.abs_diff(cited_number)) {
            return Some(Cited { transcript: Some(transcript), range: Range::single(nearest) });
        }
    }
    None
}

/// Brings the memo's holders up to date. New quotations are sought in every transcript, and known ones only
/// in new transcripts.
fn brought_up_to_date(
    context: &Context,
    quotations: &BTreeMap<u64, &str>,
) -> Result<Arc<QuotationHolders>, Diagnostic> {
    let mut holders = context.memo.holders.get();
    let transcripts: BTreeMap<Revision, &NamedTranscript> =
        context.transcripts.all.iter().map(|transcript| (transcript.revision, &**transcript)).collect();
    let (old_transcripts, new_transcripts): (Vec<_>, Vec<_>) =
        transcripts.values().copied().partition(|transcript| holders.searched.contains(&transcript.revision));
    let mut new_quotations = quotations.clone();
    new_quotations.retain(|key, _| !holders.messages.contains_key(key));
    if new_transcripts.is_empty() && new_quotations.is_empty() {
        return Ok(holders);
    }

    let QuotationHolders { searched, messages } = Arc::make_mut(&mut holders);
    *searched = transcripts.keys().copied().collect();
    messages.retain(|key, held_in| {
        held_in.retain(|(revision, _)| searched.contains(revision));
        // Forget a quotation that no article has now if there are new transcripts, since it is not sought in
        // those.
        new_transcripts.is_empty() || quotations.contains_key(key)
    });
    messages.extend(new_quotations.keys().map(|key| (*key, Vec::new())));
    for (quotations, transcripts) in [(quotations, &new_transcripts), (&new_quotations, &old_transcripts)] {
        for (key, revision, number) in search(context.memo, quotations, transcripts)? {
            messages.entry(key).or_default().push((revision, number));
        }
    }
    memo::prune(messages, quotations.keys().copied());
    context.memo.holders.set(Arc::clone(&holders));
    Ok(holders)
}

/// The key of a quotation, and a message that holds it.
type HeldAt = (u64, Revision, Number);

/// Every match, in no particular order. Each thread holds one batch of messages at a time.
fn search(
    memo: &Memo,
    quotations: &BTreeMap<u64, &str>,
    transcripts: &[&NamedTranscript],
) -> Result<Vec<HeldAt>, Diagnostic> {
    if quotations.is_empty() || transcripts.is_empty() {
        return Ok(Vec::new());
    }
    let keys: Vec<_> = quotations.keys().copied().collect();
    let wordings: Vec<_> = quotations.values().map(|text| QuotationWording::new(text)).collect();
    let sieve = Sieve::new(&wordings);
    let finder = QuotationFinder::new(&wordings);

    let search_batch = |search: &mut QuotationSearch, (transcript, batch): (&NamedTranscript, Range)| {
        memo.give_way();
        let mut matches = Vec::new();
        for message in transcript.read(batch)? {
            if !sieve.passes(&message) {
                continue;
            }
            for (position, _) in search.take_found(&reduced::of_message(&message)) {
                matches.push((keys[position], transcript.revision, message.number));
                // Go on seeking the quotation, since a later message may be nearer to the one that is cited.
                search.start(position);
            }
        }
        Ok(matches)
    };
    let mut all_batches = Vec::new();
    for &transcript in transcripts {
        all_batches.extend(batches(transcript, Range::ALL).map(|batch| (transcript, batch)));
    }
    // A search is costly to make. `par_bridge` makes one for each thread, where `par_iter` would make many.
    let matches = all_batches.into_iter().par_bridge().map_init(|| finder.search_for_all(), search_batch);
    Ok(matches.collect::<Result<Vec<_>, Diagnostic>>()?.concat())
}
