//! Reports an article that spells out a secret which is redacted in a message that it cites.
//!
//! No secret is stored, so the value cannot be looked up. It is known by its place: the article has the words
//! that stand around a placeholder, and between them something that looks like a secret.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::{Context, Findings};
use crate::archive::{Article, Cited, TranscriptId};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::redact::pasted::{Gap, Pasted, Words};
use crate::transcript::{Number, Range};

type MessageId = (TranscriptId, Number);

pub fn check(context: &Context, findings: &mut Findings) {
    if let Err(unreadable_log) = find(context, findings) {
        findings.problems.push(unreadable_log);
    }
}

fn find(context: &Context, findings: &mut Findings) -> Result<(), Diagnostic> {
    let articles = &context.archive.articles;
    let cited: Vec<_> = articles.par_iter().map(|article| cited_with_secrets(context, article)).collect();
    let gaps = read_gaps(context, cited.iter().flatten().copied().collect())?;
    let pasted: Vec<_> =
        articles.par_iter().zip(&cited).map(|(article, cited)| pasted_in(article, cited, &gaps)).collect();

    for (article, pasted) in articles.iter().zip(pasted) {
        for (value, message) in pasted {
            if !is_shown_in_cited_messages(context, article, &value)? {
                findings.problems.push(error(context, article, &value, message));
                findings.pasted.push(Pasted::new(&article.document.source.path, value));
            }
        }
    }
    Ok(())
}

/// The cited messages in which a secret has been redacted. Finding them reads no text.
fn cited_with_secrets(context: &Context, article: &Article) -> BTreeSet<MessageId> {
    let mut messages = BTreeSet::new();
    for (_, Cited { transcript, range }) in article.references() {
        let Some(transcript) = transcript else { continue };
        let numbers = &context.archive[transcript].outline.with_secrets;
        for &number in &numbers[numbers.partition_point(|number| *number < range.first)..] {
            if number > range.last {
                break;
            }
            messages.insert((transcript, number));
        }
    }
    messages
}

/// The words around each placeholder in some messages. Each is read once, however many articles cite it.
fn read_gaps(
    context: &Context,
    messages: BTreeSet<MessageId>,
) -> Result<BTreeMap<MessageId, Vec<Gap>>, Diagnostic> {
    let read = |(transcript, number)| {
        let mut gaps = Vec::new();
        for message in context.transcript(transcript).read(Range::single(number))? {
            for text in message.readable() {
                gaps.extend(Gap::all_in(&text));
            }
        }
        Ok(((transcript, number), gaps))
    };
    // Gathered in order first, so that the same unreadable log is reported on every run.
    messages.into_par_iter().map(read).collect::<Vec<_>>().into_iter().collect()
}

/// Each value that fills a gap, and the first message that has such a gap.
fn pasted_in(
    article: &Article,
    cited: &BTreeSet<MessageId>,
    gaps: &BTreeMap<MessageId, Vec<Gap>>,
) -> BTreeMap<String, MessageId> {
    let mut pasted = BTreeMap::new();
    if cited.is_empty() {
        return pasted;
    }
    for text in article.document.published_texts() {
        let words = Words::new(&text);
        for message in cited {
            for value in words.filling(&gaps[message]) {
                pasted.entry(value.to_owned()).or_insert(*message);
            }
        }
    }
    pasted
}

/// Whether a cited message shows `value` unredacted. If so, it is not the secret: the same words may occur
/// once around a secret and once around something harmless.
fn is_shown_in_cited_messages(context: &Context, article: &Article, value: &str) -> Result<bool, Diagnostic> {
    for (_, cited) in article.references() {
        for message in context.read(cited)? {
            if message.readable().iter().any(|text| text.contains(value)) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn error(context: &Context, article: &Article, value: &str, (transcript, number): MessageId) -> Diagnostic {
    let cited = Cited { transcript: Some(transcript), range: Range::single(number) };
    let message = format!(
        "this spells out a secret that is redacted in {}",
        context.archive.label(cited, Some(article))
    );
    let source = &article.document.source;
    let problem = match source.span_of(value) {
        Some(span) => source.diagnostic(Code::PastedSecret, span, message),
        None => Diagnostic::new(Code::PastedSecret, &source.path, message),
    };
    problem.hint("write `…` in its place, wherever the file has it; if it has been committed or published, change the secret too")
}
